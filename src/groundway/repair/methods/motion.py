"""How the traveller moved on each side of a gap, in numbers and in words."""

from dataclasses import dataclass

import numpy as np

from groundway.core.geo.sphere import bearing_deg, compass, cumulative_m, distance_m, wrap_deg
from groundway.repair.method import Fixes, Gap

_WINDOW_M = 150.0  # the stretch that a summary covers
_HEADING_M = 20.0  # over less than this, a heading is mostly GPS noise
_TURN_DEG = 35.0


@dataclass(frozen=True)
class Motion:
    """One side of a gap. What the track doesn't show is None."""

    length_m: float
    duration_s: float | None
    heading_deg: float | None  # next to the gap
    overall_deg: float | None  # over the whole stretch

    def __str__(self) -> str:
        if self.heading_deg is None or self.overall_deg is None:
            return "no movement recorded"
        words = f"{self.length_m:.0f} m"
        if self.duration_s:
            words += f" in {self.duration_s:.0f} s ({3.6 * self.length_m / self.duration_s:.0f} km/h)"
        if abs(wrap_deg(self.heading_deg - self.overall_deg)) < _TURN_DEG:
            return f"{words}, heading {compass(self.heading_deg)}"
        return f"{words}, mostly {compass(self.overall_deg)}, but {compass(self.heading_deg)} next to the gap"


def motion_before(gap: Gap) -> Motion:
    return _motion(Fixes.of(gap.before, slice(None, None, -1)), turned_deg=180.0)


def motion_after(gap: Gap) -> Motion:
    return _motion(gap.after, turned_deg=0.0)


def describe_gap(gap: Gap) -> str:
    """What a model is told of the journey, one fact a line."""
    facts = [f"{gap.straight_m:.0f} m {compass(bearing_deg(*gap.start, *gap.end))} in a straight line"]
    if gap.duration_s is not None:
        facts.append(f"{gap.duration_s:.0f} s")
    if gap.length_m is not None:
        facts.append(f"{gap.length_m:.0f} m travelled")
    return f"Before: {motion_before(gap)}\nGap: {', '.join(facts)}\nAfter: {motion_after(gap)}"


def _motion(outward: Fixes, turned_deg: float) -> Motion:
    """`outward` runs away from the gap; `turned_deg` brings its bearings back to the direction of travel."""
    along = cumulative_m(outward.lat, outward.lon)
    last = min(int(np.searchsorted(along, _WINDOW_M)), len(along) - 1)
    if last > 1 and along[last] > 4 * _WINDOW_M:  # that step is another gap, or a GPS jump
        last -= 1
    lat, lon = outward.lat[: last + 1], outward.lon[: last + 1]
    seconds = abs(float(outward.time_s[last] - outward.time_s[0]))
    duration_s = seconds if seconds > 0 else None
    clear = np.flatnonzero(distance_m(lat[0], lon[0], lat, lon) >= _HEADING_M)
    if not len(clear):
        return Motion(float(along[last]), duration_s, None, None)
    near, far = (bearing_deg(lat[0], lon[0], lat[clear[[0, -1]]], lon[clear[[0, -1]]]) + turned_deg) % 360
    return Motion(float(along[last]), duration_s, float(near), float(far))
