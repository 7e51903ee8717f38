"""A gap as a sequence of points: some before it, masked slots across it, some after it."""

from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.core.geo.frame import Frame
from groundway.core.geo.lines import distances_along, points_at
from groundway.repair.method import Fixes, Gap

CONTEXT_POINTS = 16  # on each side
MASKED_POINTS = 32
MASKED = slice(CONTEXT_POINTS, CONTEXT_POINTS + MASKED_POINTS)
_SMALLEST_SCALE_M = 50.0


class Sequence(NamedTuple):
    """Positions are in units of `scale_m` from the gap's start, and times in units of the gap's duration."""

    xy: Floats  # the masked slots hold the straight line
    time: Floats
    frame: Frame
    scale_m: float


def to_sequence(gap: Gap) -> Sequence:
    frame, scale_m = Frame(gap.start), max(gap.straight_m, _SMALLEST_SCALE_M)
    backwards = Fixes(gap.before.lat[::-1], gap.before.lon[::-1], gap.before.time_s[::-1])
    before_xy, before_time = _context(backwards, frame, scale_m, gap.duration_s)
    after_xy, after_time = _context(gap.after, frame, scale_m, gap.duration_s)
    shares = slot_shares()
    xy = np.vstack([before_xy[::-1], shares[:, None] * after_xy[0], after_xy])
    return Sequence(xy, np.concatenate([-before_time[::-1], shares, 1 + after_time]), frame, scale_m)


def true_slots(sequence: Sequence, hidden: Fixes) -> Floats:
    """Where the masked slots really were: evenly spaced along the hidden line, which includes the gap's ends."""
    line = sequence.frame.to_xy(hidden.lat, hidden.lon) / sequence.scale_m
    return points_at(line, slot_shares() * distances_along(line)[-1])


def slot_shares() -> Floats:
    return np.linspace(0, 1, MASKED_POINTS + 2)[1:-1]


def _context(outward: Fixes, frame: Frame, scale_m: float, duration_s: float | None) -> tuple[Floats, Floats]:
    """Even points over one gap's length of track, and how long before or after the gap each was passed."""
    line = frame.to_xy(outward.lat, outward.lon) / scale_m
    along = distances_along(line)
    stops = np.linspace(0, min(along[-1], 1.0), CONTEXT_POINTS)
    elapsed = np.abs(np.interp(stops, along, outward.time_s) - outward.time_s[0]) / (duration_s or np.nan)
    # A track without times is taken to move at an even pace.
    return points_at(line, stops, along), np.where(np.isfinite(elapsed), elapsed, stops).clip(0, 4)
