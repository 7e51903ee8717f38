"""Fixes that are neither travel nor evidence, and what is wrong with each."""

from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.frame import Frame
from groundway.core.geo.sphere import LatLon, steps_m
from groundway.tracks.analysis.drift import drift_at_stays, lone_fixes
from groundway.tracks.analysis.pace import Speeds
from groundway.tracks.analysis.runs import runs_of
from groundway.tracks.analysis.spikes import find_spikes
from groundway.tracks.clock import coarse_tick_s
from groundway.tracks.track import Track

# poor: the file itself rates it so, or as invalid. spike: it leaves the track and comes back. frozen: it repeats the
# last position while the traveller moves on. drift: it wanders while the traveller stays.
Fault = Literal["poor", "spike", "frozen", "drift"]
FAULTS: tuple[Fault, ...] = get_args(Fault)
GOOD = -1

_POOR_M, _POOR_TIMES = 50, 4  # a poor fix is rated at least this bad, and this many times the track's good ones
_SMALLEST_HOP_M, _HOP_PACES, _LONGEST_HOP_RUN, _HOP_STEPS, _AROUND = 15, 1.6, 5, 1.6, 4
_FROZEN_REPEATS, _SMALLEST_THAW_M, _THAW_PACES = 2, 25, 2.5
_PARKED_M, _PARKED_S = 80, 120
_NEIGHBOURS = 10


class BadRun(NamedTuple):
    """The points from `first` to `last`, both included."""

    kind: Fault
    first: int
    last: int


class GoodFixes(NamedTuple):
    rows: Ints
    lat: Floats
    lon: Floats
    time_s: Floats
    metres: Floats
    seconds: Floats
    speeds: Speeds
    pace_m_s: float  # 0 if it shows none

    @classmethod
    def of(cls, track: Track, time_s: Floats, rows: Ints) -> "GoodFixes":
        lat, lon, time_s = track.lat[rows], track.lon[rows], time_s[rows]
        speeds = Speeds.of(lat, lon, time_s)
        return cls(rows, lat, lon, time_s, steps_m(lat, lon), np.diff(time_s), speeds, speeds.pace_m_s() or 0.0)


def find_faults(
    track: Track, time_s: Floats, kept: Bools, spared: Bools, *, max_speed_m_s: float, interval_s: float, roams: bool
) -> tuple[Ints, GoodFixes]:
    """For each point, `GOOD` or its place in `FAULTS`; and the good ones among the `kept`, as the `spared` all are.

    One who `roams`, as on a pitch or in a pool, may cover real ground in one small place.
    """
    faults = np.where(_poorly_rated(track.accuracy_m) & kept & ~spared, FAULTS.index("poor"), GOOD).astype(np.int8)
    fixes = GoodFixes.of(track, time_s, np.flatnonzero(kept & (faults == GOOD)))
    is_timed = interval_s > 0 and not coarse_tick_s(fixes.lat, fixes.lon, fixes.time_s)
    step_s = interval_s if is_timed else 0.0
    # The surest evidence goes first, and each test sees only the fixes that the earlier ones left.
    tests: list[tuple[Fault, bool, Callable[[GoodFixes], Bools]]] = [
        (
            "spike",
            True,
            lambda f: find_spikes(f.lat, f.lon, f.time_s, max_speed_m_s=max_speed_m_s, interval_s=interval_s),
        ),
        ("frozen", True, lambda f: _frozen(f, step_s)),
        ("drift", is_timed, lambda f: lone_fixes(f.lat, f.lon, f.metres, f.seconds, interval_s, f.pace_m_s)),
        ("drift", is_timed and not roams, lambda f: drift_at_stays(f.lat, f.lon, f.time_s, f.metres, f.pace_m_s)),
        ("spike", True, lambda f: _hops(f, step_s)),
    ]
    for fault, applies, test in tests:
        if applies and len(fixes.rows) > 2 and (bad := test(fixes) & ~spared[fixes.rows]).any():
            faults[fixes.rows[bad]] = FAULTS.index(fault)
            fixes = GoodFixes.of(track, time_s, fixes.rows[~bad])
    return faults, fixes


def bad_runs(faults: Ints) -> list[BadRun]:
    """In order, each under its commonest fault."""
    return [BadRun(FAULTS[np.bincount(faults[a:b]).argmax()], a, b - 1) for a, b in runs_of(faults != GOOD)]


def _poorly_rated(accuracy_m: Floats) -> Bools:
    if not (accuracy_m >= _POOR_M).any():
        return np.zeros(len(accuracy_m), bool)
    rated = accuracy_m[np.isfinite(accuracy_m) & (accuracy_m > 0)]
    # A tracker that only ever has its network's guesses must be judged by those. Unrated fixes are the good ones.
    good_m = np.quantile(rated, 0.1) if len(rated) > 9 * np.isnan(accuracy_m).sum() else 0
    poor = accuracy_m >= max(_POOR_M, _POOR_TIMES * good_m)
    return np.asarray(poor & ~poor.all())


def _speeds(fixes: GoodFixes, interval_s: float) -> Floats:
    """Metres a second or, with no clock, metres a step."""
    return np.asarray(fixes.metres / np.fmax(fixes.seconds, interval_s)) if interval_s > 0 else fixes.metres


def _frozen(fixes: GoodFixes, interval_s: float) -> Bools:
    """Repeats of one position that end in a leap. A real stop ends in an ordinary step."""
    frozen, speeds = np.zeros(len(fixes.lat), bool), _speeds(fixes, interval_s)
    leaps = (fixes.metres >= _SMALLEST_THAW_M) & (speeds > 1.5 * fixes.pace_m_s * (interval_s > 0))
    repeats = fixes.metres == 0
    for first, leap in runs_of(repeats) if (leaps[1:] & repeats[:-1]).any() else ():
        if leap - first >= _FROZEN_REPEATS and leap < len(leaps) and leaps[leap]:
            if fixes.metres[leap] < _PARKED_M and fixes.time_s[leap] - fixes.time_s[first] > _PARKED_S:
                continue  # a long stop, and a late first fix after it
            around = np.concatenate([speeds[max(0, first - _NEIGHBOURS) : first], speeds[leap + 1 :][:_NEIGHBOURS]])
            moving = around[around > 0]
            frozen[first + 1 : leap + 1] = len(moving) >= 3 and speeds[leap] > _THAW_PACES * np.median(moving)
    return frozen


def _hops(fixes: GoodFixes, interval_s: float) -> Bools:
    """Spikes too small to be impossible for the activity, but out and back far faster than this traveller goes."""
    spikes, speeds, metres = np.zeros(len(fixes.lat), bool), _speeds(fixes, interval_s), fixes.metres
    usual = fixes.pace_m_s if interval_s > 0 else 3 * np.quantile(metres, 0.85)
    sudden = np.flatnonzero((metres >= _SMALLEST_HOP_M) & (speeds > _HOP_PACES * usual)).tolist() if usual > 0 else []
    for step in sudden:
        # A hop along the way has one long leg, and the other may be no longer than a step.
        others = (other for away in range(1, _LONGEST_HOP_RUN + 1) for other in (step + away, step - away))
        pairs = ((min(step, other), max(step, other)) for other in others if 0 <= other < len(metres))
        if not spikes[step : step + 2].any() and (found := next((p for p in pairs if _is_hop(fixes, *p)), None)):
            spikes[found[0] + 1 : found[1] + 1] = True
    return spikes


def _is_hop(fixes: GoodFixes, out: int, back: int) -> bool:
    """Whether two steps differ from the travel around them by far more than a step, and in opposite ways."""
    first, stop = max(0, out - _AROUND), min(back + _AROUND + 1, len(fixes.metres))
    frame = Frame(LatLon(fixes.lat[out], fixes.lon[out]))
    steps = np.diff(frame.to_xy(fixes.lat[first : stop + 1], fixes.lon[first : stop + 1]), axis=0)
    legs, seconds = [out - first, back - first], np.fmax(np.nan_to_num(fixes.seconds[first:stop], nan=1), 0.1)[:, None]
    if len(steps) < 2 + _AROUND or seconds[legs].max() > 4 * np.median(seconds):  # much may happen in a silence
        return False
    velocities = np.delete(steps / seconds, legs, axis=0)
    away, home = steps[legs] - np.median(velocities, axis=0) * seconds[legs]
    hop_m, step_m = min(np.hypot(*away), np.hypot(*home)), np.median(np.hypot(*np.delete(steps, legs, axis=0).T))
    step_m = max(step_m, fixes.pace_m_s * float(np.median(seconds)))  # in traffic, a burst is no hop
    return bool(hop_m >= max(_SMALLEST_HOP_M, _HOP_STEPS * step_m) and np.hypot(*(away + home)) < 0.6 * hop_m)
