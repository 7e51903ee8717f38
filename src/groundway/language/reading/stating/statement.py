"""What one phrase of a text puts forward, and how that is decided."""

from dataclasses import dataclass, replace
from typing import Any

from groundway.facts.query import Amount, Assertion, Query, Relation
from groundway.language.reading.mentions.attaching import SCARCE
from groundway.language.reading.parsing.meaning import Meaning, Part

ROUND_THE_CORNER_M = 300  # "on the doorstep" is right within this walk,
NOT_ROUND_THE_CORNER_M = 500  # and wrong beyond this one
NEXT_DOOR_M = 80  # one place is "next to" another within this


@dataclass(frozen=True)
class Test:
    """Words are right if any of `proofs` holds, and wrong if all of `disproofs` fail.

    The two differ where words are vague or were not read. "Three cheap bars" is wrong if there are under three bars,
    but is never shown to be right. With neither, `about` still says what to show as evidence.
    """

    about: Assertion
    proofs: tuple[Assertion, ...] = ()
    disproofs: tuple[Assertion, ...] = ()
    anywhere: bool = False  # it says that there is such a place, but not that it is within the walk
    hint: bool = False  # a word such as "calm", on which the figure only bears

    @classmethod
    def any_of(cls, *readings: Assertion) -> "Test":
        return cls(readings[0], readings, readings)

    def denied(self) -> "Test":
        return Test(_denied(self.about), tuple(map(_denied, self.disproofs)), tuple(map(_denied, self.proofs)))


@dataclass(frozen=True)
class Statement:
    start: int
    end: int
    anchor: int  # where its noun stands, which decides the claim that it belongs to
    test: Test
    patterns: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    parts: tuple[Part, ...] = ()  # all that it accounts for


def exactly(query: Query, **stated: Any) -> Test:
    return Test.any_of(Assertion(query=query, **stated))


def nearby(query: Query, said: Meaning, amount: Amount | None = None) -> Test:
    wide = exactly(query, amount=amount)
    is_close = said.get("near") == "close"
    if query.stated_m or not (is_close or (query.origin and "near" in said)):
        return wide
    within_m = NEXT_DOOR_M if is_close and query.origin else ROUND_THE_CORNER_M
    close = exactly(query.but(within_m=within_m), amount=amount)
    if amount in SCARCE:
        return replace(close, proofs=wide.proofs)
    is_far = is_close and amount is None
    return replace(exactly(query.but(within_m=NOT_ROUND_THE_CORNER_M)) if is_far else wide, proofs=close.proofs)


def bounded(assertion: Assertion, relation: Relation, **changes: Any) -> Assertion:
    assert assertion.number
    number = assertion.number.model_copy(update={"relation": relation, **changes})
    return assertion.model_copy(update={"number": number})


def _denied(assertion: Assertion) -> Assertion:
    return assertion.model_copy(update={"negated": not assertion.negated})
