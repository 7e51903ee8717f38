"""A track's pace: the speed that it keeps up when it is under way."""

from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.core.geo.sphere import distance_m
from groundway.tracks.clock import coarse_tick_s

SPAN_S = 10  # speeds are taken over this long, so that GPS noise averages out
_MOVING_M_S = 0.4
_PACE_SHARE = 0.85  # of the moving speeds are slower than the pace
_BESIDE_S = 300


class Speeds(NamedTuple):
    """The spans in which a track moves."""

    start_s: Floats
    end_s: Floats
    m_s: Floats

    @classmethod
    def of(cls, lat: Floats, lon: Floats, time_s: Floats) -> "Speeds":
        if coarse_tick_s(lat, lon, time_s):
            ticks = np.flatnonzero(np.diff(time_s, prepend=np.nan) != 0)
            lat, lon, time_s = lat[ticks], lon[ticks], time_s[ticks]
        interval_s = usual_interval_s(time_s)
        stride = int(min(max(SPAN_S / interval_s, 1), max(1, len(lat) // 10))) if interval_s else len(lat) + 1
        lat, lon, time_s = lat[::stride], lon[::stride], time_s[::stride]

        def speeds_over(count: int) -> Floats:
            seconds = time_s[count:] - time_s[:-count]
            metres = distance_m(lat[:-count], lon[:-count], lat[count:], lon[count:])
            return np.asarray(metres / np.where(seconds > 0, seconds, np.nan))

        speeds = speeds_over(1)
        if len(speeds) > 3:
            # An outlier makes two fast steps that cancel out, so the slowest of the spans around it is the true one.
            wide = speeds_over(2)
            wide = np.concatenate([wide[:1], wide, wide[-1:]])
            speeds = np.minimum(speeds, 2 * np.minimum(wide[:-1], wide[1:]))
        moving = speeds > _MOVING_M_S
        return cls(time_s[:-1][moving], time_s[1:][moving], speeds[moving])

    def pace_m_s(self) -> float | None:
        """None if the track has no clock, or hardly moves."""
        return _pace(self.m_s)

    def pace_beside(self, start_s: float, end_s: float) -> float | None:
        """In the minutes before a gap or in those after it, whichever is faster."""
        before = self.m_s[(self.end_s <= start_s) & (self.start_s > start_s - _BESIDE_S)]
        after = self.m_s[(self.start_s >= end_s) & (self.end_s < end_s + _BESIDE_S)]
        return max(_pace(before) or 0.0, _pace(after) or 0.0) or None


def usual_interval_s(time_s: Floats) -> float | None:
    """None if the track has no clock that runs."""
    seconds = np.diff(time_s)
    running = seconds[seconds > 0]
    return low_quantile(running) if len(running) else None


def low_quantile(values: Floats, share: float = 0.5) -> float:
    """Of two steps, one of them a gap, the usual one is the lesser. NaN if there are none."""
    place = int(share * (len(values) - 1))
    return float(np.partition(values, place)[place]) if len(values) else float("nan")


def _pace(speeds: Floats) -> float | None:
    return low_quantile(speeds, _PACE_SHARE) if len(speeds) else None
