"""Drift: fixes that wander or scatter while the traveller stays in one place."""

import numpy as np

from groundway.core.geo.arrays import Bools, Floats
from groundway.core.geo.frame import Frame
from groundway.core.geo.sphere import LatLon, distance_m
from groundway.tracks.analysis.pace import SPAN_S
from groundway.tracks.analysis.runs import runs_of

# A stay keeps within this radius (root mean square) for these seconds and fixes. 0.3 m/s is too fast for each.
_STAYS = ((120, 10, 8.0), (300, 21, 18.0))
_FEWEST_FIXES = 10
# Fixes scattered about one spot lie 0.8 of a step from it. Ten steps of travel, even out and back, lie at 1.45 or more.
_SCATTER_STEPS = 1.1
# A random walk's steps keep no course, and it spreads by 0.46 steps times the root of their number.
_AIMLESS, _FEWEST_WANDERING, _WANDER_STEPS = 0.1, 20, 0.5
_ON_COURSE = 0.7
# Exercise keeps its course or its speed at each stride. The middle half of random steps spans 0.77 of their median.
_STRIDE_S, _EXERCISE_M_S, _STEADY = 3, 1.0, 0.4
_DRIVING_M_S, _LONGEST_BURST_S = 3.0, 180
_WIDEST_SCATTER_M, _FASTEST_SCATTER_M_S, _NARROW_SCATTER_M = 250, 4.0, 100
_LEAST_DRIFT_M = 50  # less may be a walker looking round
_LONE_FIXES, _IDLE_S, _IDLE_M_S, _FARTHEST_LONE_FIX_M = 5, 60, 0.5, 1000


def lone_fixes(lat: Floats, lon: Floats, metres: Floats, seconds: Floats, interval_s: float, pace_m_s: float) -> Bools:
    """Short bursts of fixes between long silences that lead nowhere, as a phone's guesses indoors do."""
    drift = np.zeros(len(lat), bool)
    idle_m_s = min(max(0.6 * pace_m_s, _IDLE_M_S), 2 * _IDLE_M_S)
    idle = (seconds >= max(_IDLE_S, 4 * interval_s)) & (metres < np.minimum(idle_m_s * seconds, _FARTHEST_LONE_FIX_M))
    steps = np.flatnonzero(idle)
    burst = max(_LONE_FIXES, _LONGEST_BURST_S / interval_s)
    for group in np.split(steps, np.flatnonzero(np.diff(steps) > burst) + 1) if len(steps) > 1 else ():
        start, end = group[0], group[-1] + 1
        direct_m = distance_m(lat[start], lon[start], lat[end], lon[end])
        # From shop to shop it is the other way round: the bursts are the travel, and the silences end where they began.
        in_bursts_m = distance_m(lat[group[:-1] + 1], lon[group[:-1] + 1], lat[group[1:]], lon[group[1:]]).sum()
        drift[start + 1 : end] = metres[group].sum() > max(2 * direct_m + _LEAST_DRIFT_M, in_bursts_m)
    return drift


def drift_at_stays(lat: Floats, lon: Floats, time_s: Floats, metres: Floats, pace_m_s: float) -> Bools:
    """The fixes of each stay but its first and last, where they add distance that nobody travelled."""
    drift = np.zeros(len(lat), bool)
    if len(lat) <= _FEWEST_FIXES:
        return drift
    xy = Frame(LatLon(lat[0], lon[0])).to_xy(lat, lon)
    clock = np.nan_to_num(np.fmax.accumulate(time_s - np.nanmin(time_s)))
    least_m = _LEAST_DRIFT_M if pace_m_s < _DRIVING_M_S else _LEAST_DRIFT_M / 2
    for first, last in runs_of(_staying(xy, clock)):
        # The first and last scattered fixes are no better than the rest, so the ends lie one further, if near.
        near_m = 1.5 * metres[first:last].max()
        start = first - int(first > 0 and metres[first - 1] <= near_m)
        end = last + int(last < len(metres) and metres[last] <= near_m)
        off_m = np.hypot(*(xy[start : end + 1] - np.median(xy[first : last + 1], axis=0)).T)
        # The windows take in some of the way there and back, which is steady, and on course or far from the middle.
        steady = metres[start:end] <= 2 * pace_m_s * np.diff(clock[start : end + 1]).clip(max=15) + 3
        far = off_m > 1.5 * np.median(off_m)
        on_course = _courses(xy[start : end + 1])[1][:-2] > _ON_COURSE
        paced = metres[start:end] <= 2 * pace_m_s * np.diff(clock[start : end + 1]) + 3
        arriving = _leading((steady[:-1] & far[1:-1]) | (paced[:-1] & on_course))
        leaving = _leading(((steady[1:] & far[1:-1]) | (paced[1:] & on_course))[::-1])
        start, end = start + arriving, end - leaving
        if end > start + 3 and metres[start:end].sum() > off_m[arriving] + off_m[-1 - leaving] + least_m:
            drift[start + 1 : end] = not _is_travel(xy[start : end + 1], clock[start : end + 1])
    return drift


def _is_travel(xy: Floats, clock: Floats) -> bool:
    """Whether what looks like a stay is a queue that creeps on, laps on a small ground, or a drive round a block."""
    third = len(xy) // 3
    crept_m = np.hypot(*(xy[:third].mean(axis=0) - xy[-third:].mean(axis=0)))
    if crept_m > max(_LEAST_DRIFT_M, 2 * np.median(np.hypot(*(xy - xy.mean(axis=0)).T))):
        return True
    rows = np.flatnonzero(np.diff(clock // _STRIDE_S, prepend=-1))
    metres, onward = _courses(xy[rows])
    slow, usual, fast = (
        np.quantile(metres[:-1] / np.diff(clock[rows]), [0.25, 0.5, 0.75]) if len(rows) > 3 else (0, 0, 0)
    )
    if usual > _DRIVING_M_S and onward.mean() > _AIMLESS:  # fixes that leap this fast keep no course
        return True
    return bool(usual > _EXERCISE_M_S and (fast - slow < _STEADY * usual or np.median(onward) > _ON_COURSE))


def _leading(travel: Bools) -> int:
    """How many of the first steps are travel. One odd step, such as a gap, doesn't end them if five more follow."""
    return next((at for at in np.flatnonzero(~travel).tolist() if travel[at + 1 : at + 6].sum() < 5), 0)


def _staying(xy: Floats, clock: Floats) -> Bools:
    """Which steps lie in some window of time that shows no travel."""
    # Jitter makes any track aimless from one second to the next, so fixes are taken some way apart.
    rows = np.flatnonzero(np.diff(clock // SPAN_S, prepend=-1))
    (x, y), clock, cover = xy[rows].T, clock[rows], np.zeros(len(xy), int)
    sums = np.zeros((5, len(rows) + 1))
    np.cumsum([x, y, x * x + y * y, *_courses(xy[rows])], axis=1, out=sums[:, 1:])
    for duration_s, fewest, stay_m in _STAYS:
        last = np.maximum(np.searchsorted(clock, clock + duration_s), np.arange(len(rows)) + fewest - 1)
        first = np.flatnonzero(last < len(rows))
        last = last[first]
        steps, seconds = last - first, clock[last] - clock[first]
        mean_x, mean_y, mean_square = (sums[:3, last + 1] - sums[:3, first]) / (steps + 1)
        radius_m = np.sqrt(np.maximum(mean_square - mean_x**2 - mean_y**2, 0))
        path_m, is_aimless = sums[3, last] - sums[3, first], sums[4, last - 1] - sums[4, first] < _AIMLESS * steps
        spread = is_aimless * np.where(steps >= _FEWEST_WANDERING, _WANDER_STEPS * np.sqrt(steps), _SCATTER_STEPS)
        # Calls all over a town are scattered too, but far apart and at a vehicle's speed.
        widest_m = np.where(path_m < _FASTEST_SCATTER_M_S * seconds, _WIDEST_SCATTER_M, _NARROW_SCATTER_M)
        still = radius_m <= np.minimum(spread * path_m / steps, widest_m)
        still |= (radius_m <= stay_m) & (seconds < 5 * duration_s)  # a silence shows no stay
        cover += np.bincount(rows[first[still]], minlength=len(xy)) - np.bincount(rows[last[still]], minlength=len(xy))
    return np.asarray(cover.cumsum()[:-1] > 0)


def _courses(xy: Floats) -> tuple[Floats, Floats]:
    """From each fix: the length of the step, and the cosine of the turn that follows it."""
    east, north = np.diff(xy, axis=0, append=xy[[-1, -1]]).T
    metres = np.sqrt(east * east + north * north)
    onward = (east[:-1] * east[1:] + north[:-1] * north[1:]) / np.maximum(metres[:-1] * metres[1:], 1e-9)
    return metres[:-1], onward
