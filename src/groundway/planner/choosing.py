"""A model picks among routes that code has found. Its pick stands only if its reason is true to their facts."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from groundway.models.asking import Asker, object_schema
from groundway.models.chat import Message

LETTERS = "ABCDE"
_LONGEST_REASON = 240
_ROOM_TOKENS = 160
_FIGURE = re.compile(r"(\d+(?:,\d{3})*(?:\.(\d+))?)(\s*(?:km(?!/h)|kilomet))?")
_SHORTEST = re.compile(r"(?:\b(?:is|has|being|having|offers)|'s) the shortest|and the shortest distance", re.I)
# "Most likely" is left alone: it is how the question is put, and says no more than "my choice".
_LIKELIEST = re.compile(r"\b(?:has|having|with|due to|and) the (?:highest|best) (?:likelihood|probability)", re.I)


class Shown(NamedTuple):
    """One route, as the model saw it."""

    facts: str
    length_m: float
    likelihood: float = 0.0


class Choice(NamedTuple):
    """`route` is an index. It is None if the model's pick doesn't stand, and then `reason` says why not."""

    route: int | None
    reason: str


class _Reply(BaseModel):
    choice: str
    reason: str = ""


def choose_route(asker: Asker, instructions: str, background: str, routes: Sequence[Shown]) -> Choice:
    """`background` holds the facts that belong to no one route."""
    offered = dict(zip(LETTERS, routes, strict=False))
    task = "\n".join([background, "Routes:", *(f"{letter}: {route.facts}" for letter, route in offered.items())])
    schema = object_schema(
        choice={"type": "string", "enum": list(offered)}, reason={"type": "string", "maxLength": _LONGEST_REASON}
    )
    reply = asker.ask([Message("system", instructions), Message("user", task)], _Reply, schema, _ROOM_TOKENS)
    letter = reply.choice.strip().upper() if reply else ""
    if reply is None or letter not in offered:
        asker.faults["invented_ids"] += reply is not None
        return Choice(None, f"the reply of {asker.model.name} could not be used")
    if wrong := flaw(reply.reason, letter, offered, background):
        asker.faults["false_reasons"] += 1
        return Choice(None, f"{asker.model.name} chose route {letter} for a false reason ({wrong})")
    return Choice(LETTERS.index(letter), " ".join(reply.reason.split())[:_LONGEST_REASON])


def flaw(reason: str, choice: str, routes: Mapping[str, Shown], background: str) -> str | None:
    """What is wrong with `reason`, if code can tell. `background` holds the facts that belong to no one route."""
    # A figure of a route that the reason doesn't name would pass for a fact of the chosen one.
    named = [route for letter, route in routes.items() if letter == choice or re.search(rf"\w\W+{letter}\b", reason)]
    known = _figures(" ".join([background, *(route.facts for route in named)]))
    known |= {abs(round(route.length_m) - round(routes[choice].length_m)) for route in routes.values()}
    for figure, decimals, is_km in _FIGURE.findall(reason):
        value, unit = float(figure.replace(",", "")), 1000 if is_km else 1
        if all(abs(fact / unit - value) > 0.5 / 10 ** len(decimals) for fact in known):
            return f"{value:g} is not among the measured facts of its choice"
    if _SHORTEST.search(reason) and _least_m(named) > _least_m(list(routes.values())):
        return "its choice is not the shortest"
    if _LIKELIEST.search(reason) and _top_percent(named) < _top_percent(list(routes.values())):
        return "its choice does not have the highest likelihood"
    return None


def _figures(text: str) -> set[float]:
    return {float(figure.replace(",", "")) for figure, _, _ in _FIGURE.findall(text)}


def _least_m(routes: list[Shown]) -> int:
    return min(round(route.length_m) for route in routes)


def _top_percent(routes: list[Shown]) -> int:
    return max(round(100 * route.likelihood) for route in routes)
