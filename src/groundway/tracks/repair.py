"""Insertions merged into a log: which records get a position, and which points are new. The same for every format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from groundway.core.errors import InputError
from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.sphere import cumulative_m, wrap_deg
from groundway.tracks.log import Log
from groundway.tracks.odometer import correct_odometer
from groundway.tracks.track import Insertion

# Records this close, in time or along the way, draw the path themselves. Points between them would only put holes
# in the sensor data.
_DENSE_S = 2.0
_DENSE_M = 25.0
_SAME_MOMENT_S = 0.5


@dataclass(frozen=True, eq=False)
class Repair:
    """A log before and after filling. The other arrays have one value for each row of `after`."""

    before: Log
    after: Log
    record: Ints  # the record of `before` that the row is or, for a new row, follows
    new: Bools
    placed: Bools  # an existing record that was given a position

    @property
    def changes_anything(self) -> bool:
        return bool(self.new.any() or self.placed.any())

    def new_runs(self) -> Iterator[tuple[int, Ints]]:
        """Each record that new rows follow, with those rows."""
        rows = np.flatnonzero(self.new)
        for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1):
            if len(run):
                yield int(self.record[run[0]]), run

    def placed_rows(self) -> Iterator[tuple[int, int]]:
        """Each record that was given a position, with its row."""
        return ((int(self.record[row]), int(row)) for row in np.flatnonzero(self.placed))

    def gained_elevation(self, row: int) -> bool:
        return bool(np.isnan(self.before.elevation_m[self.record[row]]) and np.isfinite(self.after.elevation_m[row]))

    def time_decimals(self, run: Ints) -> int:
        """The fewest decimals of a second with which a run's times still rise strictly between its neighbours."""
        times = self.after.time_s[run[0] - 1 : run[-1] + 2]
        for decimals in (0, 3):
            rounded = np.concatenate([times[:1], times[1:-1].round(decimals), times[-1:]])
            if not (np.diff(rounded) < 5e-4).any():
                return decimals
        return 6


class _Path(NamedTuple):
    """An inferred path with both its ends, by a clock: time or, in a track without times, distance."""

    clock: Floats
    lat: Floats
    lon: Floats  # unwrapped, so that interpolation works across the antimeridian
    elevation_m: Floats
    along_m: Floats
    timed: bool

    def at(self, clock: Floats) -> Floats:
        """Rows of latitude, longitude and elevation."""
        lat, lon, height = (np.interp(clock, self.clock, values) for values in (self.lat, self.lon, self.elevation_m))
        return np.array([lat, np.where(np.abs(lon) > 180, wrap_deg(lon), lon), height])


def repair(log: Log, insertions: Sequence[Insertion], *, whole_seconds: bool = False) -> Repair:
    """Merge `insertions` into `log`. No record is dropped: one inside a gap moves onto the path, at its own time."""
    moves: list[tuple[slice, Floats]] = []  # some records, and their latitudes, longitudes and elevations
    follows: list[Ints] = [np.empty(0, np.int64)]
    additions: list[Floats] = [np.empty((4, 0))]
    spans = []
    for insertion in _in_order(insertions, len(log.fixes)):
        first, last = log.fixes[np.clip([insertion.start, insertion.end], 0, len(log.fixes) - 1)].tolist()
        spans.append((first, last))
        if insertion.start < 0 or insertion.end == len(log.fixes):
            end, inner = (last, slice(first, last)) if insertion.start < 0 else (first, slice(first + 1, last + 1))
            moves.append((inner, np.array(np.broadcast_arrays(log.lat[end], log.lon[end], log.elevation_m[inner]))))
            continue
        path = _path(log, first, last, insertion)
        clock = _record_clock(log.time_s[first : last + 1], path)
        inner, found = slice(first + 1, last), path.at(clock[1:-1])
        found[2] = np.where(np.isnan(log.elevation_m[inner]), found[2], log.elevation_m[inner])
        moves.append((inner, found))
        slots, points = _new_points(path, clock, whole_seconds)
        if insertion.add_points:
            follows.append(first + slots)
            additions.append(points)
    after, record, new = _with_points(log, np.concatenate(follows), np.hstack(additions))
    row_of, placed = np.flatnonzero(~new), np.zeros(len(after), bool)
    for inner, places in moves:
        rows = row_of[inner]
        after.lat[rows], after.lon[rows], after.elevation_m[rows] = places
        after.accuracy_m[rows], after.filled[rows], placed[rows] = np.nan, True, True
    correct_odometer(log, after, row_of, spans)
    return Repair(log, after, record, new, placed)


def _in_order(insertions: Sequence[Insertion], points: int) -> list[Insertion]:
    ordered, free_from = sorted(insertions, key=lambda insertion: insertion.start), -1
    for insertion in ordered:
        if not free_from <= insertion.start < insertion.end <= points - (insertion.start < 0):
            raise InputError(
                f"Points {insertion.start} to {insertion.end} overlap another stretch, or lie outside a track of "
                f"{points} points. Give stretches that are apart."
            )
        free_from = insertion.end
    return ordered


def _path(log: Log, first: int, last: int, insertion: Insertion) -> _Path:
    def with_ends(name: str) -> Floats:
        return np.concatenate([[getattr(log, name)[first]], getattr(insertion, name), [getattr(log, name)[last]]])

    lat, lon, time_s = with_ends("lat"), np.unwrap(with_ends("lon"), period=360), with_ends("time_s")
    along_m = cumulative_m(lat, lon)
    timed = bool((np.diff(time_s) >= 0).all())
    return _Path(time_s if timed else along_m, lat, lon, with_ends("elevation_m"), along_m, timed)


def _record_clock(time_s: Floats, path: _Path) -> Floats:
    """Where on the path's clock a gap's records lie, ends included. Those without a usable time are spread evenly."""
    start, end = path.clock[[0, -1]]
    if not path.timed:
        return np.linspace(start, end, len(time_s))
    usable = np.flatnonzero((time_s >= start) & (time_s <= end))
    return np.maximum.accumulate(np.interp(np.arange(len(time_s)), usable, time_s[usable]))


def _new_points(path: _Path, records: Floats, whole_seconds: bool) -> tuple[Ints, Floats]:
    """The points to add, as rows of latitude, longitude, elevation and time, and the gap's record that each follows."""
    clock = path.clock[1:-1]
    points = np.array([path.lat, wrap_deg(path.lon), path.elevation_m])[:, 1:-1]
    if whole_seconds and path.timed:
        clock = np.setdiff1d(clock.round(), records.round())
        points = path.at(clock)
    slots = (np.searchsorted(records, clock, side="right") - 1).clip(0, len(records) - 2)
    wanted = np.ones(len(clock), bool)
    if len(records) > 2:
        wanted = np.diff(np.interp(records, path.clock, path.along_m))[slots] > _DENSE_M
        if path.timed:
            wanted &= np.diff(records)[slots] > _DENSE_S
            wanted &= np.minimum(clock - records[slots], records[slots + 1] - clock) >= _SAME_MOMENT_S
    return slots[wanted], np.vstack([points, clock if path.timed else np.full(len(clock), np.nan)])[:, wanted]


def _with_points(log: Log, follows: Ints, points: Floats) -> tuple[Log, Ints, Bools]:
    record = np.insert(np.arange(len(log)), follows + 1, follows)
    new = np.insert(np.zeros(len(log), bool), follows + 1, True)
    arrays = log.arrays(record)
    for name, values in zip(("lat", "lon", "elevation_m", "time_s"), points, strict=True):
        arrays[name][new] = values
    arrays["odometer_m"][new], arrays["accuracy_m"][new], arrays["filled"][new] = np.nan, np.nan, True
    return replace(log, **arrays), record, new
