"""A model picks among routes that code has found. Its pick stands only if its reason is true to their facts."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel

from groundway.models.asking import Asker, object_schema
from groundway.models.chat import Message
from groundway.planner.reasons import Shown, flaw

LETTERS = "ABCDE"
_LONGEST_REASON = 240
_ROOM_TOKENS = 160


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
