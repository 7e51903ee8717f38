"""Where a track lost its way, as against where it stopped, paused, or was only sampled sparsely."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Literal

import numpy as np

from groundway.core.errors import InputError
from groundway.core.geo.activities import Activity
from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.sphere import distance_m, steps_m
from groundway.tracks.analysis.activity import LIMITS
from groundway.tracks.analysis.bad_fixes import FAULTS, GoodFixes, find_faults
from groundway.tracks.analysis.pace import Speeds, low_quantile, usual_interval_s
from groundway.tracks.clock import coarse_tick_s
from groundway.tracks.track import Track

# dropout: the fixes stop, and resume elsewhere. break: a new segment starts elsewhere. jump: the position leaps with
# no time to do it in. outliers: only bad fixes cover the stretch. replaced: the user named it.
GapKind = Literal["dropout", "break", "jump", "outliers", "replaced"]

_SILENCE_S = 5
_SILENCE_INTERVALS = 4  # three fixes missed in a row
_UNTIMED_STEPS = 6  # with no clock, a gap is this many usual steps long
_UNTIMED_BREAK_M = 1000  # with no speed to judge by, segments farther apart than this are separate outings
_NEIGHBOURS = 20  # steps on each side that show what is usual
_MOST_STRAYS = 3  # with more bad fixes than this left in it, a filled gap would be a zigzag
_LONGEST_SKIP_S, _SKIP_M = 20, 40
_PARKED_S, _PARKED_DRIFT_M = 2 * 3600, 200  # a receiver that wakes after hours may be this far out


@dataclass(frozen=True)
class Thresholds:
    """What counts as a gap, and which gaps are filled. None leaves the choice to the track and its activity."""

    min_gap_m: float = 80.0
    min_gap_s: float | None = None
    max_gap_m: float | None = None
    max_gap_s: float | None = None
    max_speed_m_s: float | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is not None and not value > 0:
                raise InputError(f"`{field.name}` is {value:g}. Give a number above 0.")


@dataclass(frozen=True)
class Hole:
    """A gap between the track's points `start` and `end`. Any points between them are bad fixes, or to be replaced."""

    start: int
    end: int
    kind: GapKind
    straight_m: float
    duration_s: float | None  # None without a clock; zero or less where the clock stood still or ran backwards
    pace_m_s: float = 0.0  # of the fixes on its faster side


@dataclass(frozen=True, eq=False)
class Inspection:
    holes: tuple[Hole, ...]
    faults: Ints  # for each point, `GOOD` or its place in `FAULTS`
    trusted: Ints  # the recorded points that are neither bad nor to be replaced
    speeds: Speeds  # between those
    interval_s: float | None  # the usual time between fixes, where the clock shows it
    step_m: float  # the usual distance between them
    coarse_clock: bool  # it ticks more slowly than the fixes come

    @property
    def spikes(self) -> Bools:
        return np.asarray(self.faults == FAULTS.index("spike"))


def inspect_track(
    track: Track, activity: Activity, thresholds: Thresholds, replace: Sequence[tuple[int, int]] = ()
) -> Inspection:
    """Find the bad fixes, then the gaps between the others. `replace` holds the points either side of named runs."""
    interval_s = usual_interval_s(track.time_s)
    time_s = track.time_s if interval_s else np.full(len(track), np.nan)
    max_speed_m_s = thresholds.max_speed_m_s or LIMITS[activity].max_speed_m_s
    kept, spared = np.ones(len(track), bool), track.filled.copy()
    for start, end in replace:
        kept[start + 1 : end], spared[[start, end]] = False, True
    faults, good = find_faults(
        track,
        time_s,
        kept,
        spared,
        max_speed_m_s=max_speed_m_s,
        interval_s=interval_s or math.nan,
        roams=activity == "other",
    )
    steps = _Steps(track, good, faults, time_s, interval_s, thresholds, max_speed_m_s)
    kinds = {int(step): steps.kind_of(int(step)) for step in steps.suspects()}
    kinds.update({int(np.searchsorted(good.rows, start)): "replaced" for start, _ in replace})
    holes = tuple(steps.hole(step, kind) for step, kind in sorted(kinds.items()) if kind)
    trusted, coarse = good.rows[~track.filled[good.rows]], steps.tick_s is not None
    return Inspection(holes, faults, trusted, good.speeds, None if coarse else interval_s, steps.step_m, coarse)


def untimed(track: Track) -> Track:
    return dataclasses.replace(track, time_s=np.full(len(track), np.nan))


def has_planners_clock(track: Track) -> bool:
    """Whether the times only say how long each leg would take at a set speed, as in a FIT or TCX course."""
    metres, seconds = steps_m(track.lat, track.lon), np.diff(track.time_s)
    if len(seconds) < 3 or not (seconds >= 0).all():
        return False
    long = seconds >= max(low_quantile(seconds), _SILENCE_S)  # rounding to whole seconds blurs the others' speeds
    speeds = metres[long] / seconds[long]
    if len(speeds) < 3 or not _spread(speeds) < min(0.15, _spread(seconds) / 2):
        return False
    # A steady rider's smart logger can look the same, but for a dropout that cuts a corner, and so seems slow.
    return bool((speeds[metres[long] >= Thresholds.min_gap_m] > 0.85 * np.median(speeds)).all())


def speed_limit_m_s(hole: Hole, activity: Activity, thresholds: Thresholds) -> float:
    """The activity's limit, up to doubled where the fixes beside the gap show a faster ride than the label says."""
    limit = LIMITS[activity].max_speed_m_s
    return thresholds.max_speed_m_s or min(max(limit, 2 * hole.pace_m_s), 2 * limit)


def why_left_open(
    hole: Hole, activity: Activity, thresholds: Thresholds, *, keep_breaks: bool, clean: bool = False
) -> str | None:
    """The reason not to look for a way across, if there is one."""
    limits = LIMITS[activity]
    max_gap_m, max_gap_s = thresholds.max_gap_m or limits.max_gap_m, thresholds.max_gap_s or limits.max_gap_s
    if hole.kind == "break" and hole.duration_s is None:
        max_gap_m = thresholds.max_gap_m or _UNTIMED_BREAK_M
    max_speed_m_s = speed_limit_m_s(hole, activity, thresholds)
    if hole.kind == "break" and keep_breaks:
        return "a break between segments, kept as asked"
    if activity == "other":
        return "no way: this sport follows no mapped way, so any path would be invented (`activity` names a network)"
    if hole.kind == "outliers" and not clean:
        return (
            f"only bad fixes were recorded here (`clean` redraws them, as does `replace` {hole.start + 2}..{hole.end})"
        )
    if hole.duration_s is not None:
        if hole.duration_s <= 0:
            return "impossible speed: the clock stands still or runs backwards here"
        speed = hole.straight_m / hole.duration_s
        if speed > max_speed_m_s:
            return (
                f"impossible speed: {speed * 3.6:,.0f} km/h in a straight line, and the limit for {activity} is "
                f"{max_speed_m_s * 3.6:,.0f} (`max_speed_m_s`, `activity`, or `replace` for bad fixes)"
            )
        slowest, fastest = limits.break_speeds_m_s
        if hole.kind == "break" and not slowest <= speed <= (thresholds.max_speed_m_s or fastest):
            return f"a deliberate pause: {speed * 3.6:,.1f} km/h across this break between segments is not {activity}"
        if hole.duration_s > max_gap_s:
            return f"too long: {hole.duration_s:,.0f} s, and the limit is {max_gap_s:,.0f} s (`max_gap_s`)"
    if hole.straight_m > max_gap_m:
        return f"too long: {hole.straight_m:,.0f} m, and the limit is {max_gap_m:,.0f} m (`max_gap_m`)"
    return None


def sensor_length_m(track: Track, hole: Hole) -> float | None:
    """The distance across a gap by the file's odometer, if a wheel or foot sensor kept it counting."""
    counted_m = float(track.odometer_m[hole.end] - track.odometer_m[hole.start])
    # With no sensor, a device adds nothing or the straight line. Across bad fixes it adds their zigzag.
    if hole.end > hole.start + 1 or not counted_m > 1.03 * hole.straight_m + 10:
        return None
    sides = (slice(max(0, hole.start - 100), hole.start + 1), slice(hole.end, hole.end + 101))
    by_gps = np.concatenate([steps_m(track.lat[side], track.lon[side]) for side in sides])
    by_odometer = np.concatenate([np.diff(track.odometer_m[side]) for side in sides])
    moving = (by_gps > 1) & np.isfinite(by_odometer) & (by_gps < Thresholds.min_gap_m + 5 * low_quantile(by_gps))
    # An odometer that ticks in whole kilometres, or in other units, disagrees with the fixes around the gap.
    if not moving.any() or np.mean(by_odometer[moving] > 0) < 0.5:
        return None
    return counted_m if 0.85 < by_odometer[moving].sum() / by_gps[moving].sum() < 1.15 else None


class _Steps:
    """The steps between a track's good fixes."""

    def __init__(
        self,
        track: Track,
        good: GoodFixes,
        faults: Ints,
        time_s: Floats,
        interval_s: float | None,
        thresholds: Thresholds,
        max_speed_m_s: float,
    ) -> None:
        self.track, self.rows, self.time_s, self.thresholds = track, good.rows, time_s, thresholds
        self.interval_s, self.max_speed_m_s = interval_s or math.nan, max_speed_m_s
        self.metres, self.seconds, self.faults = good.metres, good.seconds.copy(), faults
        self.tick_s = coarse_tick_s(track.lat, track.lon, time_s)
        if self.tick_s:  # it can't time a short step, which is then judged by its length
            self.seconds[np.abs(self.seconds) < _SILENCE_INTERVALS * self.tick_s] = np.nan
        self.step_m = low_quantile(self.metres[self.metres > 0])

    def suspects(self) -> Ints:
        inferred = self.track.filled[self.rows]
        # This only spares `kind_of` the ordinary steps of a long, sparse track.
        briefest_s = self.seconds.min(where=self.seconds > 0, initial=self.tick_s or np.inf)
        prompt = self.seconds < (self.thresholds.min_gap_s or max(_SILENCE_S, _SILENCE_INTERVALS * briefest_s))
        ordinary = prompt & (self.metres <= self.max_speed_m_s * np.maximum(self.seconds, self.interval_s))
        ordinary &= np.diff(self.track.segment[self.rows]) == 0
        return np.flatnonzero((self.metres >= self.thresholds.min_gap_m) & ~ordinary & ~inferred[:-1] & ~inferred[1:])

    def hole(self, step: int, kind: GapKind) -> Hole:
        start, end, seconds = int(self.rows[step]), int(self.rows[step + 1]), float(self.seconds[step])
        straight_m = distance_m(self.track.lat[start], self.track.lon[start], self.track.lat[end], self.track.lon[end])
        sides = zip(self._around(self.metres, step, 10), self._around(self.seconds, step, 10), strict=True)
        paces = [low_quantile(side_m[side_s > 0] / side_s[side_s > 0]) for side_m, side_s in sides]
        pace_m_s = max((pace for pace in paces if pace > 0), default=0.0)
        return Hole(start, end, kind, float(straight_m), None if math.isnan(seconds) else seconds, pace_m_s)

    def kind_of(self, step: int) -> GapKind | None:
        start, end = self.rows[step], self.rows[step + 1]
        metres, seconds = self.metres[step], self.seconds[step]
        if self.track.segment[start] != self.track.segment[end]:
            return "break"
        if math.isnan(seconds):
            return "dropout" if self._stands_out(step) and metres > 3 * (end - start) * self.step_m else None
        drifted = (self.faults[start:end] == FAULTS.index("drift")).any()
        if (drifted or seconds > _PARKED_S) and metres < _PARKED_DRIFT_M and self.thresholds.min_gap_s is None:
            return None
        if self._is_silence(step, seconds):
            longest_s = float(np.fmax.reduce(np.diff(self.time_s[start : end + 1]), initial=0))
            is_lost = end == start + 1 or (end - start - 1 <= _MOST_STRAYS and self._is_silence(step, longest_s))
            return "dropout" if is_lost else "outliers"
        too_fast = metres > self.max_speed_m_s * max(seconds, self.interval_s)
        return "jump" if too_fast and self._stands_out(step) else None

    def _around(self, values: Floats, step: int, count: int = _NEIGHBOURS) -> tuple[Floats, Floats]:
        return values[max(0, step - count) : step], values[step + 1 : step + 1 + count]

    def _is_silence(self, step: int, seconds: float) -> bool:
        if self.thresholds.min_gap_s is not None:
            return seconds >= self.thresholds.min_gap_s
        if seconds < _SILENCE_S:
            return False
        nearby = np.concatenate(self._around(self.seconds, step))
        if seconds < _SILENCE_INTERVALS * np.fmin(self.interval_s, low_quantile(nearby[nearby > 0])):
            return False
        sampling = (self._is_sparse_stretch, self._is_logged_by_corners, self._is_logged_by_distance)
        return not any(explains(step, seconds) for explains in sampling)

    def _is_sparse_stretch(self, step: int, seconds: float) -> bool:
        """Whether steps much like this one are common on either side, as when a logger saves its battery."""
        for side_s, side_m in zip(self._around(self.seconds, step), self._around(self.metres, step), strict=True):
            alike = (side_s >= seconds / 2) & (side_m >= min(self.metres[step] / 4, self.thresholds.min_gap_m))
            if alike.sum() >= max(3, len(alike) / 5):
                return True
        return False

    def _is_logged_by_corners(self, step: int, seconds: float) -> bool:
        """A "smart" logger writes every second on a bend, and skips some on each straight."""
        if seconds > _LONGEST_SKIP_S:
            return False
        metres, nearby = (np.concatenate(self._around(values, step, 100)) for values in (self.metres, self.seconds))
        skips = nearby[(nearby >= max(_SILENCE_S, _SILENCE_INTERVALS * self.interval_s)) & (metres >= _SKIP_M)]
        return bool(len(skips) >= max(6, len(nearby) / 10) and seconds <= 2 * np.median(skips))

    def _is_logged_by_distance(self, step: int, _seconds: float) -> bool:
        """A logger that writes every so many metres falls silent at each red light."""
        metres, seconds = (np.concatenate(self._around(values, step)) for values in (self.metres, self.seconds))
        return bool(self.metres[step] < 1.5 * low_quantile(metres) and _spread(metres) < min(0.15, _spread(seconds)))

    def _stands_out(self, step: int) -> bool:
        """Whether a step is far longer than its neighbours, the long ones of a simplified line included."""
        nearby = np.concatenate(self._around(self.metres, step))
        nearby = nearby[nearby > 0]
        if not len(nearby):
            return len(self.metres) > 1
        long_m = np.sort(nearby)[int(0.9 * (len(nearby) - 1))]
        return bool(self.metres[step] >= max(_UNTIMED_STEPS * low_quantile(nearby), 5 * long_m))


def _spread(values: Floats) -> float:
    low, middle, high = np.quantile(values, [0.1, 0.5, 0.9])
    return float((high - low) / middle) if middle > 0 else math.inf
