"""Drift: fixes that wander or scatter while the traveller stays in one place."""

import numpy as np

from groundway.core.geo.arrays import Bools, Floats
from groundway.core.geo.frame import Frame
from groundway.core.geo.sphere import LatLon, distance_m
from groundway.tracks.analysis.runs import runs_of

# A stay keeps within this radius (root mean square) for this long. Walking at 0.3 m/s is already too fast for each.
_STAYS = ((120, 8.0), (300, 18.0))
_FEWEST_FIXES = 10
# Fixes scattered about one spot lie 0.8 of a step from it. Ten steps of travel, even out and back, lie at 1.45 or more.
_SCATTER_STEPS = 1.1
_WIDEST_SCATTER_M, _FASTEST_SCATTER_M_S, _NARROW_SCATTER_M = 250, 4.0, 60
_LEAST_DRIFT_M = 50  # less may be someone looking round, and is not worth moving recorded fixes for
_LONE_FIXES, _IDLE_S, _IDLE_M_S, _FARTHEST_LONE_FIX_M = 5, 60, 0.5, 1000


def lone_fixes(lat: Floats, lon: Floats, metres: Floats, seconds: Floats, interval_s: float) -> Bools:
    """A few fixes between long silences that lead nowhere, as a phone's guesses indoors do."""
    drift = np.zeros(len(lat), bool)
    idle = (seconds >= max(_IDLE_S, 4 * interval_s)) & (metres < np.minimum(_IDLE_M_S * seconds, _FARTHEST_LONE_FIX_M))
    steps = np.flatnonzero(idle)
    for group in np.split(steps, np.flatnonzero(np.diff(steps) > _LONE_FIXES) + 1) if len(steps) > 1 else ():
        start, end = group[0], group[-1] + 1
        direct_m = distance_m(lat[start], lon[start], lat[end], lon[end])
        drift[start + 1 : end] = metres[start:end].sum() > 2 * direct_m + _LEAST_DRIFT_M
    return drift


def drift_at_stays(lat: Floats, lon: Floats, time_s: Floats, metres: Floats, pace_m_s: float) -> Bools:
    """The fixes of each stay but its first and last, where they add distance that nobody travelled."""
    drift = np.zeros(len(lat), bool)
    if len(lat) <= _FEWEST_FIXES:
        return drift
    xy, clock = (
        Frame(LatLon(lat[0], lon[0])).to_xy(lat, lon),
        np.nan_to_num(np.fmax.accumulate(time_s - np.nanmin(time_s))),
    )
    for first, last in runs_of(_staying(xy, clock, metres)):
        # The first and last scattered fixes are no better than the rest, so the ends lie one further, if near.
        near_m = 1.5 * metres[first:last].max()
        start = first - int(first > 0 and metres[first - 1] <= near_m)
        end = last + int(last < len(metres) and metres[last] <= near_m)
        off_m = np.hypot(*(xy[start : end + 1] - np.median(xy[first : last + 1], axis=0)).T)
        # The windows take in some of the way there and back, which is steady and far from the middle.
        steady = metres[start:end] <= 2 * pace_m_s * np.diff(clock[start : end + 1]).clip(max=15) + 3
        far = off_m > 1.5 * np.median(off_m)
        arriving, leaving = int(np.argmin(steady & far[1:])), int(np.argmin((steady & far[:-1])[::-1]))
        start, end = start + arriving, end - leaving
        if metres[start:end].sum() > off_m[arriving] + off_m[-1 - leaving] + _LEAST_DRIFT_M:
            drift[start + 1 : end] = True
    return drift


def _staying(xy: Floats, clock: Floats, metres: Floats) -> Bools:
    """Which steps lie in some window of time that shows no travel."""
    count = len(xy)
    x, y, along = *xy.T, np.concatenate([[0], metres.cumsum()])
    sums = np.zeros((3, count + 1))
    np.cumsum([x, y, x * x + y * y], axis=1, out=sums[:, 1:])
    cover = np.zeros(count + 1, int)
    for duration_s, stay_m in _STAYS:
        last = np.maximum(np.searchsorted(clock, clock + duration_s), np.arange(count) + _FEWEST_FIXES - 1)
        first = np.flatnonzero(last < count)
        last = last[first]
        mean_x, mean_y, mean_square = (sums[:, last + 1] - sums[:, first]) / (last + 1 - first)
        radius_m = np.sqrt(np.maximum(mean_square - mean_x**2 - mean_y**2, 0))
        path_m, seconds = along[last] - along[first], clock[last] - clock[first]
        # Calls all over a town are scattered too, but far apart and at a vehicle's speed.
        widest_m = np.where(path_m < _FASTEST_SCATTER_M_S * seconds, _WIDEST_SCATTER_M, _NARROW_SCATTER_M)
        scattered = radius_m <= np.minimum(_SCATTER_STEPS * path_m / (last - first), widest_m)
        # A silence lengthens a window without showing any stay in it.
        still = scattered | ((radius_m <= stay_m) & (seconds < 5 * duration_s))
        cover += np.bincount(first[still], minlength=count + 1) - np.bincount(last[still], minlength=count + 1)
    return np.asarray(cover.cumsum()[:-2] > 0)
