"""A table of places, one a row, read as tolerantly as a track's CSV."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, dropwhile, islice

from groundway.core.errors import InputError
from groundway.core.files import PathLike, readable_file
from groundway.core.geo.sphere import checked_point
from groundway.tracks.content import format_of, naming_the_file, unpacked
from groundway.tracks.options import ReadOptions
from groundway.tracks.tables.numbers import is_blank, is_summary, is_units_row, number
from groundway.tracks.tables.positions import Axis, Cells, check_axes, decimal_mark_of, find_axes
from groundway.tracks.tables.sheet import Row, Sheet, read_sheet

_CHUNK_ROWS = 2000
_DISTANCE = "distance_m"  # and no other: an export's "distance" or "radius" is about something else


@dataclass(frozen=True)
class PointRow:
    """One row: a position, or the `error` that says why it has none."""

    line: int
    lat: float | None
    lon: float | None
    distance_m: float | None  # None if the row gives none
    columns: dict[str, str]  # all the others, as written
    error: str | None = None
    decimal_mark: str | None = None  # as its position shows it, which settles what 1,200 means


def read_points(path: PathLike, options: ReadOptions | None = None, *, distances: bool = True) -> Iterator[PointRow]:
    """The rows in order. What is wrong with the whole file raises at once; a bad row is yielded with its error.

    Without `distances`, a column named distance_m is one like any other.
    """
    path, options = readable_file(path, "points file"), options or ReadOptions()
    with naming_the_file(path):
        data = unpacked(path, options, [])
        if (format := format_of(data)) != "csv":
            raise InputError(f"It is {format.upper()}, not a table. Save the points as CSV with columns lat and lon.")
        sheet = read_sheet(data, options)
        rows = sheet.rows()
        first = list(islice(dropwhile(lambda row: is_units_row(row[1]), rows), _CHUNK_ROWS))
        sheet.check_widths(first)
        reader = _Reader(sheet, first, options, distances)
        if not first:
            raise InputError("It has a header but no rows. Add a row for each point.")
    chunks = chain([first], iter(lambda: list(islice(rows, _CHUNK_ROWS)), []))
    return (point for chunk in chunks for point in reader.points(chunk))


class _Reader:
    """The columns' roles, settled on the first rows."""

    def __init__(self, sheet: Sheet, first: Sequence[Row], options: ReadOptions, distances: bool) -> None:
        self._sheet, header = sheet, [name.strip() for name in sheet.header]
        cells = self._cells(first)
        self._axes: tuple[Axis, Axis] = find_axes(header, cells, options)
        lat, lon = (axis.read(cells) for axis in self._axes)
        if len(first) > 1:
            check_axes(lat, lon)
        self._decimal_mark = decimal_mark_of(cells, self._axes[0])
        names = [name.lower().replace(" ", "_") for name in header] if distances else []
        self._distance = names.index(_DISTANCE) if _DISTANCE in names else None
        taken = {axis.column for axis in self._axes} | {axis.side_column for axis in self._axes}
        taken |= {self._distance}
        self._lat_total, self._count = 0.0, 0
        self._others: dict[str, int] = {}
        for column, name in enumerate(header):
            if name and column not in taken:
                self._others[f"{name}_{column + 1}" if name in self._others else name] = column

    def _cells(self, rows: Sequence[Row]) -> Cells:
        return [column[1:] for column in self._sheet.columns(rows)[: len(self._sheet.header)]]

    def points(self, rows: Sequence[Row]) -> Iterator[PointRow]:
        cells = self._cells(rows)
        lats, lons = (axis.read(cells).tolist() for axis in self._axes)
        for row, ((lines, _), lat, lon) in enumerate(zip(rows, lats, lons, strict=True)):
            texts = [column[row].strip() for column in cells]
            if is_summary(texts, lat, self._lat_total, self._count):
                continue
            if not math.isnan(lat):
                self._lat_total, self._count = self._lat_total + lat, self._count + 1
            others = {name: texts[column] for name, column in self._others.items()}
            try:
                self._check_position(lat, lon, texts)
                yield PointRow(lines.start + 1, lat, lon, self._distance_m(texts), others, None, self._decimal_mark)
            except InputError as error:
                yield PointRow(lines.start + 1, None, None, None, others, str(error))

    def _check_position(self, lat: float, lon: float, texts: Sequence[str]) -> None:
        for name, value, axis in zip(("latitude", "longitude"), (lat, lon), self._axes, strict=True):
            if math.isnan(value):
                fault = "is missing" if is_blank(texts[axis.column]) else f"{texts[axis.column][:40]!r} is not a number"
                raise InputError(f"The {name} {fault}. Give it in degrees.")
        checked_point(lat, lon)

    def _distance_m(self, texts: Sequence[str]) -> float | None:
        if self._distance is None or is_blank(text := texts[self._distance]):
            return None
        unit = re.sub(r"[^a-z]", "", re.sub(r"(?<=\d)e[-+]?\d", "", text.lower()))
        distance_m = number(text, self._decimal_mark) * {"": 1, "m": 1, "km": 1000}.get(unit, math.nan)
        if not 0 < distance_m < math.inf:
            raise InputError(f"The distance {text[:40]!r} is not a positive number. Give it in metres.")
        return distance_m
