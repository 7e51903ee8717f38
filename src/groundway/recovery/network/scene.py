"""One gap laid out on a plane: its ends, the fixes around them and the pace that they show."""

from dataclasses import dataclass

import numpy as np

from groundway.geo.arrays import Floats
from groundway.geo.frame import Box, Frame
from groundway.geo.lines import distances_along, points_at
from groundway.recovery.method import Fixes, Gap

_LEAD_FIXES = 600
_PACE_WINDOW_S = (60.0, 600.0)  # the pace is taken over the gap's own duration on each side, within these bounds
_MIN_MARGIN_M, _MAX_MARGIN_M = 250.0, 8000.0


@dataclass(frozen=True, eq=False)
class Scene:
    gap: Gap
    frame: Frame
    lead_in: Floats  # the fixes before the gap, in travel order
    lead_out: Floats  # the fixes after it, in reverse, so that both leads run towards the gap
    straight_m: float
    paced_m: float | None  # how far the pace on either side would have gone in the gap's time

    @classmethod
    def of(cls, gap: Gap) -> "Scene":
        frame = Frame(Box.around([gap.start.lat, gap.end.lat], [gap.start.lon, gap.end.lon]).centre)
        lead_in, time_in = _lead(gap.before, slice(-_LEAD_FIXES, None), frame)
        lead_out, time_out = _lead(gap.after, slice(_LEAD_FIXES, None, -1), frame)
        paced_m = None
        if gap.duration_s:
            window_s = float(np.clip(gap.duration_s, *_PACE_WINDOW_S))
            metres, seconds = _travel(lead_in, time_in, window_s) + _travel(lead_out, time_out, window_s)
            paced_m = float(metres / seconds * gap.duration_s) if metres > 0 else None
        return cls(gap, frame, lead_in, lead_out, float(np.hypot(*(lead_in[-1] - lead_out[-1]))), paced_m)

    @property
    def ends(self) -> Floats:
        return np.array([self.lead_in[-1], self.lead_out[-1]])

    def margin_m(self) -> float:
        """How far to either side of the straight line a likely path can stray."""
        expected_m = self.gap.length_m or min(self.paced_m or 0.0, 2.5 * self.straight_m + 1500)
        longest_m = max(1.4 * self.straight_m, 1.1 * expected_m)
        return float(np.clip(np.sqrt(longest_m**2 - self.straight_m**2) / 2, _MIN_MARGIN_M, _MAX_MARGIN_M))

    def box(self, margin_m: float) -> Box:
        return Box.around(*self.frame.to_lat_lon(self.ends), margin_m)


def _lead(fixes: Fixes, part: slice, frame: Frame) -> tuple[Floats, Floats]:
    return frame.to_xy(fixes.lat[part], fixes.lon[part]), fixes.time_s[part]


def _travel(lead: Floats, time_s: Floats, window_s: float) -> Floats:
    """Metres and seconds over the last `window_s` of a lead."""
    timed = np.isfinite(time_s)
    lead, back_s = lead[timed][::-1], np.maximum.accumulate(np.abs(time_s[timed][::-1] - time_s[-1]))
    seconds = min(window_s, back_s[-1])
    # Steps of a few seconds, because GPS jitter lengthens a line that is sampled every second.
    stops = np.linspace(0, seconds, int(seconds / 5) + 2)
    return np.array([distances_along(points_at(lead, stops, back_s))[-1], seconds])
