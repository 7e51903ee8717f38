"""What the traveller remembers: read as a wish is, and given to the gap that it fits."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from groundway.repair.outcome import FilledGap
from groundway.repair.records import HintRecord

if TYPE_CHECKING:
    from groundway.language.wishes.preference import Reading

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
        return record(None, "it names no street, place or kind of way"), None
    numbers = range(len(gaps)) if hint.gap is None else [hint.gap] if 0 <= hint.gap < len(gaps) else []
    if not numbers:
        return record(None, "there is no such gap" if gaps else "the track has no gap"), None
    tried = {number: retried(number) for number in numbers}
    fits = {number: fit for number, gap in tried.items() if (fit := _fit(gaps[number], gap, things)) is not None}
    if not fits and (failures := [gap.reason for gap in tried.values() if gap.status == "failed"]):
        return record(None, failures[0]), None
    if not fits:
        near = [thing for thing in things if any(thing in _met(gap) for gap in tried.values())]
        why = f"no likely way in the time agrees with: {', '.join(near)}" if near else None
        return record(None, why or f"no gap that can be filled is near: {', '.join(things or [hint.text])}"), None
    best = max(fits, key=lambda number: fits[number])
    met = _met(tried[best])
    followed = [thing for thing in things if met.get(thing, 0) >= _MET] or [f"travel by {tried[best].activity}"]
    notes[:0] = [f"not used: {', '.join(rest)}"] if (rest := [t for t in things if t not in followed]) else []
    return record(best, f"the path agrees with: {', '.join(followed)}"), tried[best]


def _met(gap: FilledGap) -> Mapping[str, float]:
    return gap.path.clues if gap.path else {}


def _fit(before: FilledGap, after: FilledGap, things: Sequence[str]) -> float | None:
    """How well a hint suits a gap; None if not at all."""
    met = [share for thing in things if (share := _met(after).get(thing, 0)) >= _MET]
    if not after.path or not (met or (before.path is None and after.activity != before.activity)):
        return None
    return sum(met) + _PER_CONFIDENCE * (after.confidence or 0) + _PER_LOG_LENGTH * math.log1p(after.path.length_m)
