"""One gap laid out on a plane: its ends, the fixes around them and the pace that they show."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.lines import distances_along, points_at
from groundway.repair.method import Fixes, Gap

_LEAD_FIXES = 600
_MAX_STEP_M = 250.0
_LONGEST_TOUR = 2.5  # times the straight line
_PACE_WINDOW_S = (60.0, 600.0)  # the pace is taken over the gap's own duration on each side, within these bounds
_MIN_SPREAD, _MAX_SPREAD = 0.05, 0.5
_MIN_MARGIN_M, _MAX_MARGIN_M = 250.0, 8000.0


@dataclass(frozen=True, eq=False)
class GapLayout:
    gap: Gap
    frame: Frame
    lead_in: Floats  # the fixes before the gap, in travel order
    lead_out: Floats  # the fixes after it, in reverse, so that both leads run towards the gap
    straight_m: float
    paced_m: float | None  # how far the pace on either side would have gone in the gap's time
    pace_spread: float

    @classmethod
    def of(cls, gap: Gap) -> "GapLayout":
        frame = Frame(Box.around([gap.start.lat, gap.end.lat], [gap.start.lon, gap.end.lon]).centre)
        lead_in, time_in = _lead(gap.before, slice(-_LEAD_FIXES, None), frame)
        lead_out, time_out = _lead(gap.after, slice(_LEAD_FIXES, None, -1), frame)
        pace = _pace([(lead_in, time_in), (lead_out, time_out)], gap.duration_s) if gap.duration_s else (None, 1.0)
        return cls(gap, frame, lead_in, lead_out, float(np.hypot(*(lead_in[-1] - lead_out[-1]))), *pace)

    @property
    def ends(self) -> Floats:
        return np.array([self.lead_in[-1], self.lead_out[-1]])

    @cached_property
    def hidden_steps(self) -> float:
        """How many steps the device would have recorded in the gap."""
        times = (self.gap.before.time_s[-8:], self.gap.after.time_s[:8])
        intervals = np.concatenate([np.diff(time_s) for time_s in times])
        intervals = intervals[intervals > 0]
        if self.gap.duration_s and len(intervals):
            return self.gap.duration_s / float(np.median(intervals))
        return self.straight_m / max(self.step_m, 1.0)

    @cached_property
    def step_m(self) -> float:
        """The usual distance between fixes near the gap."""
        steps = np.concatenate([np.diff(distances_along(lead[-8:])) for lead in (self.lead_in, self.lead_out)])
        return min(float(np.median(steps)), _MAX_STEP_M) if len(steps) else 10.0

    @property
    def pace_trust(self) -> float:
        """0 to 1. A gap that lasted far longer than its distance needs more likely holds a stop than a tour."""
        if self.paced_m is None:
            return 0.0
        return min(max(2 - self.paced_m / (_LONGEST_TOUR * (self.straight_m + 100)), 0.0), 1.0)

    def longest_m(self) -> float:
        """The length of the longest likely path."""
        expected_m = self.gap.length_m or (self.paced_m or 0.0) * min(2 * self.pace_trust, 1.0)
        return max(1.55 * self.straight_m, 1.2 * expected_m, self.straight_m + 500)

    def margin_m(self) -> float:
        """How far to either side of the straight line a likely path can stray."""
        return float(np.clip(np.sqrt(self.longest_m() ** 2 - self.straight_m**2) / 2, _MIN_MARGIN_M, _MAX_MARGIN_M))

    def box(self, margin_m: float) -> Box:
        return Box.around(*self.frame.to_lat_lon(self.ends), margin_m)


def _lead(fixes: Fixes, part: slice, frame: Frame) -> tuple[Floats, Floats]:
    return frame.to_xy(fixes.lat[part], fixes.lon[part]), fixes.time_s[part]


def _pace(leads: list[tuple[Floats, Floats]], duration_s: float) -> tuple[float | None, float]:
    """The distance that the pace beside the gap would cover in its time, and the spread of that guess's logarithm."""
    window_s = float(np.clip(duration_s, *_PACE_WINDOW_S))
    metres, seconds = np.hstack([_travel(*lead, window_s) for lead in leads])
    if not metres.sum() > 0:
        return None, _MAX_SPREAD
    speed = metres.sum() / seconds.sum()
    unsteadiness = np.sqrt(np.average((metres / np.maximum(seconds, 1e-9) / speed - 1) ** 2, weights=seconds))
    # A short lead says little, however steady it is.
    unsteadiness += 0.3 * max(0.0, 1 - seconds.sum() / duration_s)
    return float(speed * duration_s), float(min(_MIN_SPREAD + 0.5 * unsteadiness, _MAX_SPREAD))


def _travel(lead: Floats, time_s: Floats, window_s: float) -> Floats:
    """Metres and seconds in each quarter of the last `window_s` of a lead."""
    timed = np.isfinite(time_s)
    lead, back_s = lead[timed][::-1], np.maximum.accumulate(np.abs(time_s[timed][::-1] - time_s[-1]))
    seconds = min(window_s, back_s[-1])
    # Steps of a few seconds, because GPS jitter lengthens a line that is sampled every second.
    steps = int(seconds / 20) + 1
    along = distances_along(points_at(lead, np.linspace(0, seconds, 4 * steps + 1), back_s))
    return np.array([np.diff(along[::steps]), np.full(4, seconds / 4)])
