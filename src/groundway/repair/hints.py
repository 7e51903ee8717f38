"""What the traveller remembers: read as a wish is, and given to the gap that it fits."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from groundway.core.geo.activities import Activity
from groundway.repair.outcome import FilledGap
from groundway.repair.records import HintRecord
from groundway.tracks.analysis.activity import activity_named

if TYPE_CHECKING:
    from groundway.language.wishes.preference import Reading

_RIDE = re.compile(
    r"\b(?:(?:took|take|caught|rode|got|on) (?:the|an?|my)|by) ((?:cable |chair )?\w+)\b"
    r"(?! (?:st(?:op|ation|reet)|road|lane|line|terminal|path|trail|bridge))",
    re.IGNORECASE,
)
_MET = 0.5
_PER_CONFIDENCE, _PER_LOG_LENGTH = 0.1, 0.05  # beside 1 for each thing met; people remember their long gaps


@dataclass(frozen=True)
class Hint:
    """What the traveller remembers of a gap.

    Attributes:
        text: Such as "along the river, then over Hawthorne Bridge".
        gap: An index into the result's `gaps`. With None, it goes to the gap that it fits best.
    """

    text: str
    gap: int | None = None


def placed(
    hint: Hint, reading: "Reading", gaps: Sequence[FilledGap], retried: Callable[[int], FilledGap] | None
) -> tuple[HintRecord, FilledGap | None]:
    """What became of a hint and, if it was used, its gap as it is now. `retried` fills a gap again with it."""
    wish = reading.preference
    things = [*wish.via, *wish.seek, *wish.not_via, *wish.avoid, *wish.exclude]
    notes = [f"not understood: {', '.join(reading.unknown_words)}"] if reading.unknown_words else []

    def record(gap: int | None, note: str) -> HintRecord:
        return {"text": hint.text, "used": gap is not None, "gap": gap, "note": "; ".join([note, *notes])}

    if retried is None:
        return record(None, "this `method` takes no hints"), None
    if not things and not reading.activity:
        return record(None, "it names no street, place or kind of way that the map has"), None
    numbers = range(len(gaps)) if hint.gap is None else [hint.gap] if 0 <= hint.gap < len(gaps) else []
    if not numbers:
        return record(None, "there is no such gap" if gaps else "the track has no gap"), None
    tried = {number: retried(number) for number in numbers}
    fits = {
        number: fit for number, gap in tried.items() if (fit := _fit(gaps[number], gap, reading, things)) is not None
    }
    if not fits:
        return record(None, _why_unfit(list(tried.values()), things)), None
    best = max(fits, key=lambda number: fits[number])
    met = [thing for thing in things if _met(tried[best]).get(thing, 0) >= _MET]
    kept = [f"{'takes in' if thing in (*wish.via, *wish.seek) else 'avoids'} {_words([thing])}" for thing in met]
    kept += [f"is by {reading.activity}"] if reading.activity else []
    notes[:0] = [f"not used: {_words(rest)}"] if (rest := [thing for thing in things if thing not in met]) else []
    return record(best, f"the path {' and '.join(kept)}"), tried[best]


def vehicle_in(text: str) -> tuple[Activity | None, str]:
    """The vehicle of "I took the bus", and the other words. In a wish, a bus is a stop to pass."""
    for found in _RIDE.finditer(text):
        if vehicle := activity_named(found[1]):
            return vehicle, text[: found.start()] + text[found.end() :]
    return None, text


def _why_unfit(tried: list[FilledGap], things: Sequence[str]) -> str:
    if near := [thing for thing in things if any(thing in _met(gap) for gap in tried)]:
        return f"no likely way in the time agrees with: {_words(near)}"
    unfilled = [gap.reason for gap in tried if not gap.path]
    if len(unfilled) == len(tried) or any(gap.status == "failed" for gap in tried):
        return f"the gap still can't be filled: {unfilled[0]}"
    return f"no gap that can be filled is near: {_words(things)}"


def _words(things: Sequence[str]) -> str:
    return ", ".join(things).replace("_", " ")


def _met(gap: FilledGap) -> Mapping[str, float]:
    return gap.path.clues if gap.path else {}


def _fit(before: FilledGap, after: FilledGap, reading: "Reading", things: Sequence[str]) -> float | None:
    """How well a hint suits a gap; None if not at all."""
    met = [share for thing in things if (share := _met(after).get(thing, 0)) >= _MET]
    if not after.path or not (met or (reading.activity and not (things and before.path))):
        return None
    # A vehicle suits the gap that had no explanation, or was taken for a ride already.
    explains = bool(reading.activity) and (not before.path or before.activity == after.activity)
    return (
        sum(met)
        + explains
        + _PER_CONFIDENCE * (after.confidence or 0)
        + _PER_LOG_LENGTH * math.log1p(after.path.length_m)
    )
