"""One gap laid out on a plane: its ends, the fixes around them and the pace that they show."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.core.geo.frame import Box, Frame, metres_per_degree
from groundway.core.geo.segments import norm, segment_at
from groundway.core.geo.sphere import LatLon, wrap_deg
from groundway.core.kernels import kernel
from groundway.graph.matching.anchors import heading_at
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
    ends: Floats
    straight_m: float
    paced_m: float | None  # how far the pace on either side would have gone in the gap's time
    pace_spread: float

    @classmethod
    def of(cls, gap: Gap) -> "GapLayout":
        (start_lat, start_lon), (end_lat, end_lon) = gap.start, gap.end
        frame = Frame(LatLon((start_lat + end_lat) / 2, wrap_deg(start_lon + wrap_deg(end_lon - start_lon) / 2)))
        lead_in, time_in = _lead(gap.before, slice(-_LEAD_FIXES, None), frame)
        lead_out, time_out = _lead(gap.after, slice(_LEAD_FIXES, None, -1), frame)
        pace = _pace([(lead_in, time_in), (lead_out, time_out)], gap.duration_s) if gap.duration_s else (None, 1.0)
        ends = np.concatenate([lead_in[-1:], lead_out[-1:]])
        return cls(gap, frame, lead_in, lead_out, ends, math.dist(*ends.tolist()), *pace)

    @cached_property
    def headings(self) -> list[tuple[float, float, float]]:
        """Of each lead as it reaches the gap."""
        return [heading_at(lead.data, len(lead) - 1) for lead in (self.lead_in, self.lead_out)]  # type: ignore[arg-type]

    @cached_property
    def hidden_steps(self) -> float:
        """How many steps the device would have recorded in the gap."""
        sides = (self.gap.before.time_s[-8:].tolist(), self.gap.after.time_s[:8].tolist())
        intervals = [later - earlier for side in sides for earlier, later in pairwise(side) if later > earlier]
        if self.gap.duration_s and intervals:
            return float(self.gap.duration_s / _median(intervals))
        return self.straight_m / max(self.step_m, 1.0)

    @cached_property
    def step_m(self) -> float:
        """The usual distance between fixes near the gap."""
        steps = [math.dist(*pair) for lead in (self.lead_in, self.lead_out) for pair in pairwise(lead[-8:].tolist())]
        return min(_median(steps), _MAX_STEP_M) if steps else 10.0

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
        return min(max(math.sqrt(self.longest_m() ** 2 - self.straight_m**2) / 2, _MIN_MARGIN_M), _MAX_MARGIN_M)

    def box(self, margin_m: float) -> Box:
        (lat, lon), start, end = self.frame.origin, self.gap.start, self.gap.end
        east_m, north_m = map(float, metres_per_degree(max(abs(start.lat), abs(end.lat))))
        up = abs(end.lat - start.lat) / 2 + margin_m / north_m
        across = abs(wrap_deg(end.lon - start.lon)) / 2 + min(margin_m / east_m, 180.0)
        return Box(max(lat - up, -90.0), lon - across, min(lat + up, 90.0), lon + across)


def _median(values: list[float]) -> float:
    values = sorted(values)
    return (values[len(values) // 2] + values[(len(values) - 1) // 2]) / 2


def _lead(fixes: Fixes, part: slice, frame: Frame) -> tuple[Floats, Floats]:
    return frame.to_xy(fixes.lat[part], fixes.lon[part]), fixes.time_s[part].copy()


def _pace(leads: list[tuple[Floats, Floats]], duration_s: float) -> tuple[float | None, float]:
    """The distance that the pace beside the gap would cover in its time, and the spread of that guess's logarithm."""
    window_s = min(max(duration_s, _PACE_WINDOW_S[0]), _PACE_WINDOW_S[1])
    sides = [_travel(*lead, window_s) for lead in leads]
    quarters = [(metres, seconds / 4) for parts, seconds in sides if seconds > 0 for metres in parts.tolist()]
    metres, seconds = sum(part[0] for part in quarters), sum(part[1] for part in quarters)
    if not metres > 0:
        return None, _MAX_SPREAD
    speed = metres / seconds
    unsteadiness = math.sqrt(sum(part_s * (part_m / part_s / speed - 1) ** 2 for part_m, part_s in quarters) / seconds)
    # A short lead says little, however steady it is.
    unsteadiness += 0.3 * max(0.0, 1 - seconds / duration_s)
    return speed * duration_s, min(_MIN_SPREAD + 0.5 * unsteadiness, _MAX_SPREAD)


@kernel
def _travel(lead: Floats, time_s: Floats, window_s: float) -> tuple[Floats, float]:
    """The metres in each quarter of the last `window_s` of a lead, and the seconds that it has of them."""
    last, metres = len(lead) - 1, np.zeros(4)
    fixes, back_s = [last], [0.0]
    for fix in range(last - 1, -1, -1):
        if back_s[-1] < window_s and not math.isnan(time_s[fix]):
            fixes.append(fix)
            back_s.append(max(back_s[-1], abs(time_s[fix] - time_s[last])))
    seconds = min(window_s, back_s[-1])
    # Steps of a few seconds, because GPS jitter lengthens a line that is sampled every second.
    steps, x0, y0 = int(seconds / 20) + 1, lead[last, 0], lead[last, 1]
    for step in range(4 * steps if seconds > 0 else 0):
        at, part = segment_at(back_s, (step + 1) * seconds / (4 * steps))
        x = lead[fixes[at], 0] + part * (lead[fixes[at + 1], 0] - lead[fixes[at], 0])
        y = lead[fixes[at], 1] + part * (lead[fixes[at + 1], 1] - lead[fixes[at], 1])
        metres[step // steps] += norm(x - x0, y - y0)
        x0, y0 = x, y
    return metres, seconds
