"""A track's records in travel order, whatever order its file lists them in, and with stray dates set right."""

from bisect import bisect_right

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.sphere import distance_m, steps_m
from groundway.tracks.log import Log, carried_forward

ZIGZAG = 5  # an order of the records is wrong if it makes the way this many times longer than another does
_DAY_S = 86_400
_LEAP_S = 1800  # a clock that is off by less is left to sorting
_ANOTHER_DAY_S, _ANOTHER_ERA_S = 0.5 * _DAY_S, 300 * _DAY_S
_FEW = 20  # records alone on their day are suspect, if they are no more than this
_MOST_STRAYS = 0.25  # of a track's records; more are a second journey
_SAME_PLACE_M = 100

_REDATED = "Some points have a wrong date. It was set right by the points around them."
_UNTIMED = "Some points have a time that can't be right, and count as having none."
_TANGLED = (
    "The clock goes back while the track goes on, so the points were taken in the file's order. "
    "Give `timezone` if summer time ended there, or `id_column` if there are several tracks."
)


def in_travel_order(log: Log, notes: list[str]) -> tuple[Log, Ints]:
    """The log sorted by time, and the place that each of its records had."""
    rows, clock_s = np.arange(len(log)), carried_forward(log.time_s)
    steps_s = np.diff(clock_s)
    if not ((steps_s < 0) | (steps_s > _ANOTHER_DAY_S)).any():
        return log, rows
    rows = rows[:: -1 if np.sign(steps_s).sum() < 0 else 1]
    listed = log.part(rows)
    _mend_strays(listed, notes)
    order = np.argsort(carried_forward(listed.time_s), kind="stable")
    if listed.part(order).along_m[-1] > ZIGZAG * listed.along_m[-1]:
        order = np.arange(len(log))
        notes.append(_TANGLED)
    return listed.part(order), rows[order]


def _mend_strays(log: Log, notes: list[str]) -> None:
    """Change the times of the few fixes that are hours or years away from those that they were recorded among."""
    rows = log.fixes[np.isfinite(log.time_s[log.fixes])]
    sound = _in_step(log.time_s[rows]) if len(rows) > 3 else np.ones(len(rows), bool)
    if sound.all() or sound.mean() < 1 - _MOST_STRAYS:
        return
    journey = _Journey(log, rows[sound])
    for run in _runs(rows[~sound], log.time_s):
        if (time_s := journey.right_times(run)) is not None:
            log.time_s[run] = time_s
            notes.append(_UNTIMED if np.isnan(time_s[0]) else _REDATED)


def _in_step(time_s: Floats) -> Bools:
    """The most times that rise, among those of the era that most are in, and of no day with only a few."""
    ordered = np.sort(time_s)
    eras, days = (
        np.searchsorted(ordered[1:][np.diff(ordered) > apart_s], time_s, "right")
        for apart_s in (_ANOTHER_ERA_S, _ANOTHER_DAY_S)
    )
    sound = eras == np.bincount(eras).argmax()
    if (busy := sound & (np.bincount(days)[days] > _FEW)).mean() >= 1 - _MOST_STRAYS:
        sound = busy
    if (np.diff(time_s[sound]) < -_LEAP_S).any():
        sound[sound] = _longest_rise(time_s[sound].tolist())
    return np.asarray(sound)


def _longest_rise(values: list[float]) -> Bools:
    least_ends: list[float] = []
    lengths = []
    for value in values:
        lengths.append(length := bisect_right(least_ends, value))
        least_ends[length : length + 1] = [value]
    chosen, wanted = np.zeros(len(values), bool), len(least_ends) - 1
    for at in reversed(range(len(values))):
        if lengths[at] == wanted:
            chosen[at], wanted = True, wanted - 1
    return chosen


def _runs(rows: Ints, time_s: Floats) -> list[Ints]:
    """Stray rows that were recorded one after another, as their times and their places in the file both show."""
    steps_s = np.abs(np.diff(time_s[rows]))
    return np.split(rows, np.flatnonzero((np.diff(rows) > 1) | (steps_s > _LEAP_S)) + 1)


class _Journey:
    """The fixes whose times are sound."""

    def __init__(self, log: Log, rows: Ints) -> None:
        self._log, self._rows = log, rows
        self._by_time = rows[np.argsort(log.time_s[rows], kind="stable")]
        self._time_s = log.time_s[self._by_time]
        self._usual_s = float(np.median(np.diff(self._time_s)))

    def right_times(self, run: Ints) -> Floats | None:
        """A run's times moved by whole days, or NaN if only its place in the file is sure. None to leave them."""
        time_s, place = self._log.time_s[run], int(np.searchsorted(self._rows, run[0]))
        beside = self._rows[max(place - 1, 0) : place + 1]
        days = round((self._log.time_s[beside[0]] - time_s[0]) / _DAY_S)
        if days and self._fills_holes(run, time_s + days * _DAY_S):
            return np.asarray(time_s + days * _DAY_S)
        beside_s = self._log.time_s[beside]
        far_off = np.abs(time_s[0] - beside_s).min() > (_LEAP_S if len(beside) == 2 else _ANOTHER_ERA_S)
        at = int(np.searchsorted(self._time_s, time_s[0]))
        if len(beside) == 2:
            fits = bool(np.ptp(beside_s) <= _LEAP_S + np.ptp(time_s))
            fits &= self._detour_m(run, beside) <= self._detour_m(run, self._by_time[max(at - 1, 0) : at + 1])
        else:
            fits = self._detour_m(run, beside) < _SAME_PLACE_M
        return np.full(len(run), np.nan) if far_off and fits else None

    def _fills_holes(self, run: Ints, time_s: Floats) -> bool:
        """Whether at these times the journey lacks fixes, and is near those of the run."""
        after = np.searchsorted(self._time_s, time_s)
        ends = np.array([after - 1, after]).clip(0, len(self._time_s) - 1)
        hole_s = np.abs(self._time_s[ends] - time_s).sum(axis=0)
        lat, lon = self._log.lat[self._by_time[ends]], self._log.lon[self._by_time[ends]]
        off_m = distance_m(lat, lon, self._log.lat[run], self._log.lon[run]).min(axis=0)
        reach_m = _SAME_PLACE_M + distance_m(lat[0], lon[0], lat[1], lon[1])
        reach_m += np.where(ends[0] == ends[1], 2 * steps_m(self._log.lat[run], self._log.lon[run]).sum(), 0)
        is_hole = (hole_s >= 1.5 * self._usual_s) & (hole_s <= _LEAP_S + np.ptp(time_s))
        # Beyond an end it must carry straight on, or it may be a parked tracker's daily report.
        is_hole &= (ends[0] != ends[1]) | (hole_s.min() <= 6 * self._usual_s)
        return bool((is_hole & (off_m <= reach_m)).all())

    def _detour_m(self, run: Ints, beside: Ints) -> float:
        """How much longer the way gets by taking in a run's ends between two fixes, or next to one."""
        lat, lon = self._log.lat, self._log.lon
        to_ends_m = distance_m(lat[beside], lon[beside], lat[run[[0, -1]]], lon[run[[0, -1]]])
        return float(to_ends_m.min() if len(beside) == 1 else to_ends_m.sum() - steps_m(lat[beside], lon[beside])[0])
