"""Fixes that are neither travel nor evidence, and what is wrong with each."""

from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.sphere import distance_m, steps_m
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
_SMALLEST_HOP_M, _HOP_PACES, _LONGEST_HOP_RUN, _HOP_DETOUR = 15, 2.0, 5, 2.0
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
    # One leg may be the slower for a pause in the logging, so the other must be the more sudden.
    sudden = (metres >= _SMALLEST_HOP_M) & (speeds > _HOP_PACES * usual)
    steps, returned = np.flatnonzero((metres >= _SMALLEST_HOP_M) & (speeds > usual)), -1
    for place, out in enumerate(steps.tolist() if sudden.any() and usual > 0 else ()):
        for back in steps[place + 1 : place + 1 + _LONGEST_HOP_RUN].tolist() if out > returned else ():
            if back - out <= _LONGEST_HOP_RUN and (sudden[out] or sudden[back]) and _is_hop(fixes, out, back):
                spikes[out + 1 : back + 1], returned = True, back
                break
    return spikes


def _is_hop(fixes: GoodFixes, out: int, back: int) -> bool:
    legs_m = fixes.metres[[out, back]]
    around = np.concatenate([fixes.metres[max(0, out - _NEIGHBOURS) : out], fixes.metres[back + 1 :][:_NEIGHBOURS]])
    if not len(around) or legs_m.min() < 2 * np.quantile(around, 0.75):
        return False
    direct_m = distance_m(fixes.lat[out], fixes.lon[out], fixes.lat[back + 1], fixes.lon[back + 1])
    return bool(legs_m.sum() > _HOP_DETOUR * direct_m)
