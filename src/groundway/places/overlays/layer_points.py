"""A user's scored points, read once and kept in order of latitude, so that a brief looks at few of them."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from groundway.core.errors import InputError
from groundway.core.files import readable_file
from groundway.core.geo.arrays import Floats
from groundway.core.geo.frame import Box
from groundway.core.geo.sphere import wrap_deg
from groundway.maps.vectors import VECTOR_SUFFIXES, read_vectors

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
POINT_SUFFIXES = (*_TABLE_SUFFIXES, *VECTOR_SUFFIXES)

_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")  # or three decimals: the table's decimal mark tells
_DECIMAL_COMMA = re.compile(r"^-?0,\d|\d,(\d{1,2}|\d{4,})$")

PointTable = tuple[Floats, Floats, dict[str, list[str]]]  # latitudes, longitudes, and each other column's cells


@dataclass(frozen=True)
class LayerPoints:
    lat: Floats
    lon: Floats
    values: Floats  # NaN for a blank
    extent: Box

    def values_in(self, area: Any) -> Floats:
        west, south, _, north = area.bounds
        band = slice(self.lat.searchsorted(south), self.lat.searchsorted(north, side="right"))
        lon = west + wrap_deg(self.lon[band] - west)  # an area's longitudes may pass ±180
        return np.asarray(self.values[band][shapely.contains_xy(area, lon, self.lat[band])])

    def extent_meets(self, area: Any) -> bool:
        return bool(self.extent.contains(area.centroid.y, area.centroid.x))


def read_point_table(path: Path, what: str) -> PointTable:
    """From a table or a GIS file. `what` names it in errors."""
    table = (_read_table if path.suffix.lower() in _TABLE_SUFFIXES else _read_vector)(path, what)
    if not len(table[0]):
        raise InputError(f"The {what} {path.name} has no points. Give a file with at least one.")
    return table


def load_points(path: Path, column: str | None, name: str, *, counting: bool) -> LayerPoints:
    """With `counting` and no column, every point has the value 1. Else a column with the layer's `name` serves."""
    status = readable_file(path, "layer").stat()
    return _loaded(path, column, name, counting, (status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=8)
def _loaded(path: Path, column: str | None, name: str, counting: bool, _version: tuple[int, int]) -> LayerPoints:
    lat, lon, columns = read_point_table(path, "layer")
    column = column or (name if name in columns and not counting else None)
    values = np.ones(len(lat)) if counting and column is None else column_values(path, columns, column)
    order = np.argsort(lat, kind="stable")
    return LayerPoints(lat[order], lon[order], values[order], Box.around(lat, lon))


def column_values(path: Path, columns: dict[str, list[str]], wanted: str | None) -> Floats:
    if wanted is None:
        numeric = [name for name, cells in columns.items() if _numbers(cells)[1] is None and any(cells)]
        if len(numeric) != 1:
            raise InputError(
                f"The layer {path.name} has {len(numeric)} columns of numbers ({', '.join(numeric) or 'none'}). "
                "Add ,column=NAME to choose one, or ,statistic=count to count the points."
            )
        return _numbers(columns[numeric[0]])[0]
    name = next((name for name in columns if name.strip().casefold() == wanted.strip().casefold()), None)
    if name is None:
        raise InputError(f"The layer {path.name} has no column {wanted!r}. Choose one of: {', '.join(columns)}.")
    values, unreadable = _numbers(columns[name])
    if unreadable is not None:
        raise InputError(f"The column {name} of {path.name} holds {unreadable[:40]!r}, not a number. Mend or blank it.")
    return values


def _numbers(cells: list[str]) -> tuple[Floats, str | None]:
    """The cells as numbers, and the first that is neither a number nor blank."""
    from groundway.tracks.tables.numbers import is_blank, numbers

    values = numbers(cells)
    return values, next((cells[row] for row in np.flatnonzero(np.isnan(values)) if not is_blank(cells[row])), None)


def _read_table(path: Path, what: str) -> PointTable:
    from groundway.tracks.points import read_points

    lat, lon, columns = [], [], dict[str, list[str]]()
    for row in read_points(path, distances=False):
        if row.error:
            raise InputError(f"Line {row.line} of the {what} {path.name} can't be used: {row.error}")
        lat.append(row.lat)
        lon.append(row.lon)
        for name, cell in row.columns.items():
            columns.setdefault(name, []).append(_ungrouped(cell, row.decimal_mark))
    return np.array(lat, float), np.array(lon, float), columns


def _read_vector(path: Path, what: str) -> PointTable:
    """A line or a polygon stands at a point on it."""
    shapes, records = read_vectors(path, what)
    placed = np.flatnonzero(~shapely.is_missing(shapes))
    lon, lat = shapely.get_coordinates(shapely.point_on_surface(shapes[placed])).T
    names = dict.fromkeys(name for record in records for name in record)
    return lat, lon, {name: _texts([records[row].get(name) for row in placed]) for name in names}


def _texts(column: list[Any]) -> list[str]:
    """A column that was joined from a spreadsheet holds its numbers as text, such as "1,250"."""
    cells = ["" if cell is None else str(cell) for cell in column]
    has_decimal_comma = any(_DECIMAL_COMMA.search(cell) for cell in cells)
    return [_ungrouped(cell, "," if has_decimal_comma else ".") for cell in cells]


def _ungrouped(cell: str, decimal_mark: str | None) -> str:
    is_grouped = decimal_mark and _THOUSANDS.fullmatch(cell) and decimal_mark not in cell
    return cell[:-4] + cell[-3:] if is_grouped else cell
