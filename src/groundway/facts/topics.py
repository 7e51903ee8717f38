"""Broad questions, answered by the stated criteria of `topics.toml`."""

import tomllib
from collections.abc import Callable
from dataclasses import replace
from importlib.resources import files

from pydantic import BaseModel, TypeAdapter

from groundway.facts.finding import Finding
from groundway.facts.query import Query, Topic
from groundway.facts.source import Source

# A place suits a topic from this share of the criteria met, and doesn't up to this one.
SUITS_FROM, FAILS_TO = 0.75, 0.4


class Criteria(BaseModel, frozen=True, extra="forbid"):
    """`topics.toml` explains the fields."""

    needs: tuple[Query, ...] = ()
    avoids: tuple[tuple[Query, int], ...] = ()
    facts: tuple[Query, ...] = ()


TOPICS = TypeAdapter(dict[Topic, Criteria]).validate_python(
    tomllib.loads(files(__package__).joinpath("topics.toml").read_text("utf-8"))
)


def summary(query: Query, source: Source, answer: Callable[[Query, Source], Finding]) -> Finding:
    """The topic's findings as `parts`. Of its criteria that are known, `value` are met out of `at_most`."""
    criteria = TOPICS[query.topic or "overview"]

    def found(part: Query) -> Finding:
        within_m = source.limit_m(query) if query.stated_m else part.within_m
        if source.listed is None and part.ask == "exists" and not query.stated_m:
            within_m = None  # totals speak only of the brief's own walk
        return answer(part.but(origin=query.origin, within_m=within_m), source)

    tests = [found(need.but(ask="exists", limit=1)) for need in criteria.needs]
    tests += [_at_most(found(avoided.but(ask="count", limit=1)), most) for avoided, most in criteria.avoids]
    facts = [replace(found(fact), holds=None) for fact in criteria.facts]
    if query.topic == "overview":
        facts += [found(Query(ask="figure", figure="estimate", layer=layer)) for layer in source.layers]
    met = [test.holds for test in tests if test.holds is not None]
    share = sum(met) / len(met) if met and 2 * len(met) >= len(tests) else None
    return Finding(
        query,
        value=sum(met) if met else None,
        at_most=len(met) or None,
        holds=None if share is None or FAILS_TO < share < SUITS_FROM else share >= SUITS_FROM,
        text=", ".join(source.location) or None,
        parts=(*tests, *facts),
        unknown="not_held" if tests and share is None else None,
    )


def _at_most(count: Finding, most: int) -> Finding:
    if count.unknown:
        return replace(count, holds=True if count.at_most is not None and count.at_most <= most else None)
    return replace(count, holds=(count.value or 0) <= most)
