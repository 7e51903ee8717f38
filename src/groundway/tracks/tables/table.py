"""Tracks from a table with one point a row: a CSV file, a data frame or GeoJSON points."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from groundway.core.errors import InputError
from groundway.core.geo.arrays import Floats, Ints
from groundway.core.geo.sphere import steps_m
from groundway.tracks.document import Document, Readings
from groundway.tracks.log import Log, is_fix, make_log
from groundway.tracks.options import TIME_UNITS, ReadOptions
from groundway.tracks.repair import Repair
from groundway.tracks.tables.columns import chosen_columns, columns_for, words
from groundway.tracks.tables.grouping import find_id_columns, split_tracks
from groundway.tracks.tables.numbers import (
    decimals_of,
    is_blank,
    is_flag,
    is_summary,
    is_true,
    names_a_summary,
    number,
    numbers,
)
from groundway.tracks.tables.positions import Cells, check_axes, decimal_mark_of, find_axes
from groundway.tracks.tables.ratings import rated_accuracy_m
from groundway.tracks.tables.sensors import plain, sensor_named
from groundway.tracks.tables.stamps import JOINT
from groundway.tracks.tables.texts import taken
from groundway.tracks.tables.time_columns import find_times, is_date_or_zone, second_clock
from groundway.tracks.tables.times import Times, read_times

FOOT_M = 0.3048
_LABEL_WORDS = (("id",), ("name",), ("driver",))
_DISTANCE_UNITS_M = (1.0, 1000.0, 1609.344)


class Table(Document):
    def __init__(
        self,
        header: Sequence[str],
        cells: Cells,
        options: ReadOptions,
        lines: Ints | None = None,
        open_column: int | None = None,
    ) -> None:
        """`lines` numbers the rows in messages. `open_column` is where the last row stops with no line end."""
        super().__init__()
        self.header, self.cells, self._lines = header, cells, lines
        self._axes = find_axes(header, cells, options)
        self._decimal_mark = decimal_mark_of(cells, self._axes[0])
        self._taken = {at for axis in self._axes for at in (axis.column, axis.side_column) if at is not None}
        self._lat, self._lon = self._positions()
        self.time_columns, self._times = find_times(header, cells, self._free(), options)
        if open_column is not None and self._is_cut_off(open_column):
            self._lat[-1] = self._lon[-1] = self._times.seconds[-1] = np.nan
            self.notes.append("The file is cut off. Its last, partial line was not read.")
        self._check_times()
        self._taken |= set(self.time_columns)
        self.filled_column = self._filled_column()
        self._roles = {role: self._take(role) for role in ("elevation", "segment")}
        if self._roles["elevation"] is None and plain(header[self._axes[0].column]) == "y":
            self._roles["elevation"] = self._take("z")  # beside lat and lon, z is an accelerometer's
        self.id_columns = self._ids(options)
        self._roles |= {role: self._first_free(role) for role in ("odometer", "sport", "name")}
        self._read_logs()
        self._labels = self._labels_by_first_row()
        everywhere = set(self._free()).intersection(*self._labels.values()) | set(self.id_columns)
        self.label_columns = {name for name, column in self.other_columns().items() if column in everywhere}

    def _labels_by_first_row(self) -> dict[int, list[int]]:
        """For each track, the columns that say whose it is, as a plate or a driver does beside the id."""
        movers = columns_for(self.header, "mover")
        named = [at for at in self._free() if at in movers or words(self.header[at])[-1:] in _LABEL_WORDS]
        return {
            int(rows[0]): [column for column in named if len(set(self._cells_of(column, rows))) == 1]
            for rows in self.rows
            if len(rows)
        }

    def _free(self) -> list[int]:
        return [column for column in range(len(self.header)) if column not in self._taken]

    def _first_free(self, role: str) -> int | None:
        return next((column for column in columns_for(self.header, role) if column not in self._taken), None)

    def _take(self, role: str) -> int | None:
        if (column := self._first_free(role)) is not None:
            self._taken.add(column)
        return column

    def _where(self, row: int) -> str:
        return f"line {self._lines[row]}" if self._lines is not None else f"row {row + 1}"

    def _positions(self) -> tuple[Floats, Floats]:
        lat, lon = (axis.read(self.cells) for axis in self._axes)
        for row in filter(lambda row: names_a_summary(self.row(row)), range(max(len(lat) - 3, 0), len(lat))):
            above = lat[:row][np.isfinite(lat[:row])]
            if is_summary(self.row(row), lat[row], float(above.sum()), len(above)):
                lat[row] = lon[row] = 0  # no position, and nothing to remark on
        check_axes(lat, lon)
        lon = np.where((lon > 180) & (lon < 360), lon - 360, lon)
        known = is_fix(lat, lon)
        unusable = [
            row
            for row in np.flatnonzero(~known & (lat != 0)).tolist()
            if not all(is_blank(self.cells[axis.column][row]) for axis in self._axes)
        ]
        if unusable:
            self.notes.append(
                f"Rows whose position can't be read count as having none: {len(unusable)}, "
                f"the first at {self._where(unusable[0])}."
            )
        return np.where(known, lat, np.nan), np.where(known, lon, np.nan)

    def _is_cut_off(self, column: int) -> bool:
        """Whether the file stops inside a coordinate or a time, half of which would read as somewhere else."""
        if column not in (*self._taken, *self.time_columns) or len(self._lat) < 3:
            return False
        *above, last = (len(cell.strip()) for cell in self.cells[column][-20:])
        shortest = min(filter(None, above), default=0)
        if column in self.time_columns:
            return last < shortest and not self._times.seconds[-1] >= self._times.seconds[-2]
        *earlier_m, last_m = steps_m(self._lat[-20:], self._lon[-20:])
        return last < shortest - 2 and not last_m <= 3 * np.nan_to_num(earlier_m).max()

    def _check_times(self) -> None:
        if self._times.local and self._times.zone is None:
            self.notes.append("Its times name no zone, and are taken as UTC. Set another with `timezone`.")
        unreadable = [row for row in self._times.unreadable() if np.isfinite(self._lat[row])]
        if not unreadable:
            return
        first = f"{self._times.cells[unreadable[0]].replace(JOINT, ' ')[:40]!r} at {self._where(unreadable[0])}"
        if len(unreadable) > np.isfinite(self._lat).sum() / 2:
            raise InputError(
                f"The time {first} can't be read. Write times like 2024-05-31T14:30:00Z, or set `date_order`, "
                "`time_unit` or `time_column` (none, to go without)."
            )
        self.notes.append(f"Rows whose time can't be read count as having none: {len(unreadable)}, the first {first}.")

    def _filled_column(self) -> int | None:
        for column in reversed(self._free()):
            if plain(self.header[column]) in ("filled", "groundwayfilled") and all(map(is_flag, {*self.cells[column]})):
                self._taken.add(column)
                return column
        return None

    def _ids(self, options: ReadOptions) -> list[int]:
        if options.id_column is not None:
            return chosen_columns(self.header, options.id_column, "id_column")
        return find_id_columns(self.header, self.cells, self._free(), self._lat, self._lon, self._times.seconds)

    def _numbers(self, column: int | None) -> Floats:
        if column is None:
            return np.full(len(self._lat), np.nan)
        return numbers(self.cells[column], partial(number, decimal_mark=self._decimal_mark))

    def _elevation_unit_m(self) -> float:
        column = self._roles["elevation"]
        return FOOT_M if column is not None and {"ft", "feet"} & set(words(self.header[column])) else 1.0

    def _read_logs(self) -> None:
        time_s, odometer = self._times.seconds, self._numbers(self._roles["odometer"])
        elevation_m = self._numbers(self._roles["elevation"]) * self._elevation_unit_m()
        accuracy_m = rated_accuracy_m(((self.header[at], self.cells[at]) for at in self._free()), len(time_s))
        records = np.flatnonzero(np.isfinite(self._lat) | np.isfinite(time_s))
        for track_id, rows in split_tracks(self.cells, self.id_columns, records):
            log = make_log(
                self._lat[rows],
                self._lon[rows],
                time_s=self._times.of_track(rows, self.notes),
                elevation_m=elevation_m[rows],
                odometer_m=odometer[rows],
                segment=self._cells_of(self._roles["segment"], rows) or 0,
                filled=[is_true(cell) for cell in self._cells_of(self.filled_column, rows)] or False,
                accuracy_m=accuracy_m[rows],
                track_id=track_id,
                name=self._only_value(self._roles["name"], rows),
                sport=self._only_value(self._roles["sport"], rows),
            )
            self.add(log, rows)
        self.logs = [replace(log, odometer_m=_in_metres(log.odometer_m, log.lat, log.lon)) for log in self.logs]

    def _cells_of(self, column: int | None, rows: Ints) -> Sequence[str]:
        return [] if column is None else taken(self.cells[column], rows)

    def _only_value(self, column: int | None, rows: Ints) -> str | None:
        values = set(self._cells_of(column, rows)) - {""}
        return values.pop() if len(values) == 1 else None

    def settled(self, options: ReadOptions) -> ReadOptions | None:
        """`options` with this table's guesses spelled out, for more rows like these. None if they leave a doubt."""
        times, order = self._times, options.date_order
        if order is None and times.order != "ymd":
            order, other = times.order, replace(options, date_order="mdy" if times.order == "dmy" else "dmy")
            if np.array_equal(read_times(times.cells, other).seconds, times.seconds, equal_nan=True):
                return None
        time_column, id_column = (
            ",".join(str(column + 1) for column in columns) or "none"
            for columns in (self.time_columns, self.id_columns)
        )
        unit = times.unit if times.unit in TIME_UNITS else None
        return replace(options, time_column=time_column, id_column=id_column, date_order=order, time_unit=unit)

    def other_columns(self) -> dict[str, int]:
        """The columns that a log doesn't hold, each under a name of its own."""
        named: dict[str, int] = {}
        for column in self._free():
            name = self.header[column].strip() or f"column_{column + 1}"
            if any(self.cells[column]):
                named[f"{name}_{column + 1}" if name in named else name] = column
        return named

    def readings(self) -> list[Readings]:
        whole: Readings = {}
        for name, column in self.other_columns().items():
            if sensor_named(name) or (_is_numeric(self.cells[column]) and column not in self.id_columns):
                whole[name] = self._numbers(column)
            else:
                whole[name] = np.array([cell or None for cell in self.cells[column]], object)
        return [{name: values[rows] for name, values in whole.items()} for rows in self.rows]

    def row(self, index: int) -> list[str]:
        return [column[index] for column in self.cells]

    def placed_row(self, rows: Ints, repair: Repair, record: int, row: int) -> list[str]:
        """The cells of a record that has been given a position."""
        cells = self.row(rows[record])
        self._write_positions([cells], repair.after, np.array([row]), self._fix_before(rows, repair.before, record))
        if repair.gained_elevation(row):
            self._write_elevation(cells, repair.after.elevation_m[row], "0.0")
        return cells

    def new_rows(self, rows: Ints, repair: Repair, record: int, run: Ints) -> list[list[str]]:
        """Cells for the new points after a record, in that record's style. Sensor columns stay empty."""
        log, like = repair.after, self._fix_before(rows, repair.before, record)
        shared = [*self.id_columns, *self._labels[rows[0]], self._roles["segment"]]
        shared += [self._roles[role] for role in ("name", "sport") if getattr(log, role)]
        timed = next((at for at in rows[record::-1] if np.isfinite(self._times.seconds[at])), rows[record])
        decimals = repair.time_decimals(run)
        other_clocks = self._other_clocks(rows[record], rows[record + 1])
        ends = [self.row(row) for row in rows[record : record + 2]]
        shared += [at for at in self._free() if ends[0][at] == ends[1][at] and is_date_or_zone(self.header[at])]
        blank = [cell if column in shared else "" for column, cell in enumerate(ends[0])]
        made = [list(blank) for _ in run]
        self._write_positions(made, log, run, like)
        for cells, elevation_m, time_s in zip(
            made, log.elevation_m[run].tolist(), log.time_s[run].tolist(), strict=True
        ):
            if (column := self._roles["elevation"]) is not None:
                self._write_elevation(cells, elevation_m, like[column])
            if math.isfinite(time_s):
                text = self._times.spelled(time_s, decimals, timed, self._decimal_mark)
                for column, part in zip(self.time_columns, text.split(JOINT), strict=False):
                    cells[column] = part
                for column, clock in other_clocks.items():
                    moment_s = float(clock.seconds[0] + time_s - repair.before.time_s[record])
                    cells[column] = clock.spelled(moment_s, decimals, 0, self._decimal_mark)
        return made

    def _other_clocks(self, first: int, last: int) -> dict[int, Times]:
        elapsed_s = self._times.seconds[last] - self._times.seconds[first]
        clocks = {
            column: second_clock(self.header[column], [self.cells[column][first], self.cells[column][last]], elapsed_s)
            for column in columns_for(self.header, "time")
            if column not in self._taken
        }
        return {column: clock for column, clock in clocks.items() if clock}

    def _fix_before(self, rows: Ints, log: Log, record: int) -> list[str]:
        return self.row(rows[log.fixes[np.searchsorted(log.fixes, record, "right") - 1]])

    def _write_positions(self, made: list[list[str]], log: Log, rows: Ints, like: Sequence[str]) -> None:
        for axis, values in zip(self._axes, (log.lat[rows], log.lon[rows]), strict=True):
            axis.write(made, values, like, self._decimal_mark)

    def _write_elevation(self, cells: list[str], elevation_m: float, like: str) -> None:
        if (column := self._roles["elevation"]) is not None and np.isfinite(elevation_m):
            text = f"{elevation_m / self._elevation_unit_m():.{min(decimals_of(like), 3)}f}"
            cells[column] = text.replace(".", self._decimal_mark)


def _is_numeric(column: Sequence[str]) -> bool:
    """True for measurements; false for codes, whose leading zeros or many digits a float would lose."""
    return all(is_blank(cell) or re.fullmatch(r"\s*-?(0|[1-9]\d{0,14})([.,]\d+)?\s*", cell) for cell in set(column))


def _in_metres(distance: Floats, lat: Floats, lon: Floats) -> Floats:
    """A distance column as an odometer, if it only rises and, in some usual unit, keeps pace with the positions."""
    known = np.isfinite(distance) & np.isfinite(lat)
    steps = np.diff(distance[known])
    if len(steps) and (steps >= 0).all():
        length_m = steps_m(lat[known], lon[known]).sum()
        for unit_m in _DISTANCE_UNITS_M:
            if 0.8 * length_m < steps.sum() * unit_m < 1.25 * length_m:
                return distance * unit_m
    return np.full(len(distance), np.nan)
