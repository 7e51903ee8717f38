"""The position columns of a table, in whatever notation, and new positions written in that same notation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from groundway.errors import InputError
from groundway.geo.arrays import Floats
from groundway.tracks.options import ReadOptions
from groundway.tracks.tables.columns import chosen_columns, columns_for, listed, words
from groundway.tracks.tables.numbers import degrees, degrees_like, is_blank, numbers

Cells = Sequence[Sequence[str]]  # column by column

SEMICIRCLES_PER_DEGREE = 2**31 / 180
PAIR = re.compile(r"(-?\d+(?:\.\d+)?)°?(?:\s*[,;]\s*|\s+)(-?\d+(?:\.\d+)?)")
_NMEA_ANGLE = re.compile(r"\s*\d{4,5}[.,]\d+\s*")


@dataclass(frozen=True)
class Axis:
    """Where and how one coordinate is written."""

    column: int
    hemispheres: str  # "NS" or "EW"
    per_degree: float = 1.0
    pair_part: int | None = None  # 1 or 2, if the cell holds both coordinates
    side_column: int | None = None  # a column of N and S, or E and W
    minutes: bool = False  # as ddmm.mmmm

    def read(self, cells: Cells) -> Floats:
        column = cells[self.column]
        if self.pair_part:
            column = [match[self.pair_part] if (match := PAIR.search(cell)) else "" for cell in column]
        values = numbers(column, degrees) / self.per_degree
        if self.minutes:
            values = values // 100 + values % 100 / 60
        if self.side_column is not None:
            negative = [cell.strip().upper() == self.hemispheres[1] for cell in cells[self.side_column]]
            values = np.where(negative, -np.abs(values), values)
        return values

    def write(self, row: list[str], value: float, like: Sequence[str], decimal_mark: str) -> None:
        if self.side_column is not None:
            row[self.side_column], value = self.hemispheres[int(value < 0)], abs(value)
        if self.pair_part:
            cell = row[self.column] if PAIR.search(row[self.column]) else like[self.column]
            start, end = next(PAIR.finditer(cell)).span(self.pair_part)
            row[self.column] = f"{cell[:start]}{value:.7f}{cell[end:]}"
        elif self.minutes:
            whole, minutes = divmod(round(value * 60, 5), 60)
            row[self.column] = f"{whole:02.0f}{minutes:08.5f}".replace(".", decimal_mark)
        elif self.per_degree != 1:
            row[self.column] = str(round(value * self.per_degree))
        else:
            value = value % 360 if degrees(like[self.column]) > 180 else value  # longitudes from 0 to 360
            row[self.column] = degrees_like(like[self.column], value, self.hemispheres, decimal_mark)


def find_axes(header: Sequence[str], cells: Cells, options: ReadOptions) -> tuple[Axis, Axis]:
    """Latitude and longitude."""
    lats, lons = (
        columns_for(header, role) if given is None else chosen_columns(header, given, f"--{role}-column")
        for role, given in (("lat", options.lat_column), ("lon", options.lon_column))
    )
    lat = next(iter(lats), None)
    lon = next((column for column in lons if column != lat), None)
    if lat is not None and lon is not None:
        if options.swap_axes:
            lat, lon = lon, lat
        return _axis(header, cells, lat, "NS"), _axis(header, cells, lon, "EW")
    for column in [*lats, *columns_for(header, "pair")]:
        if sample := next((cell for cell in cells[column] if PAIR.search(cell)), None):
            lon_first = sample.lstrip().upper().startswith(("POINT", "SRID")) or bool(
                re.match(r"lo?ng?lat", "".join(words(header[column])))
            )
            lat_part = 2 if lon_first != options.swap_axes else 1
            return Axis(column, "NS", pair_part=lat_part), Axis(column, "EW", pair_part=3 - lat_part)
    raise InputError(
        f"No latitude and longitude columns were found among {listed(header) or 'its lines'}. "
        "Name them with --lat-column and --lon-column."
    )


def _axis(header: Sequence[str], cells: Cells, column: int, hemispheres: str) -> Axis:
    sample = [cell for cell in cells[column][:: len(cells[column]) // 200 + 1] if not is_blank(cell)]
    named, per_degree = set(words(header[column])), 1.0
    if (np.abs(numbers(sample, degrees)) > 360).any():
        if named & {"semicircles", "position"}:
            per_degree = SEMICIRCLES_PER_DEGREE
        per_degree = 1e7 if "e7" in named else 1e6 if "e6" in named else per_degree
    sides = {cell.strip().upper() for cell in cells[column + 1][:200]} - {""} if column + 1 < len(header) else set()
    if sides and sides <= set(hemispheres):
        minutes = bool(sample) and sum(bool(_NMEA_ANGLE.fullmatch(cell)) for cell in sample) > len(sample) / 2
        return Axis(column, hemispheres, per_degree, side_column=column + 1, minutes=minutes)
    return Axis(column, hemispheres, per_degree)


def check_axes(lat: Floats, lon: Floats) -> None:
    """Refuse coordinates that are mostly off the globe, and say what they look like."""
    given = np.isfinite(lat) & np.isfinite(lon) & ((lat != 0) | (lon != 0))
    lat, lon = lat[given], lon[given]
    off = (np.abs(lat) > 90) | (np.abs(lon) > 360)
    if off.sum() <= len(off) / 2:
        return
    example = f"{lat[off][0]:.10g}, {lon[off][0]:.10g}"
    if abs(lat[off][0]) <= 180 and abs(lon[off][0]) <= 90:
        raise InputError(f"Latitude and longitude look swapped, as in {example}. Read them with --swap-axes.")
    raise InputError(
        f"Positions such as {example} are not degrees of latitude and longitude. Export them as WGS 84 (EPSG:4326), "
        "or name other columns with --lat-column and --lon-column."
    )


def decimal_mark_of(cells: Cells, axis: Axis) -> str:
    return "," if not axis.pair_part and any("," in cell for cell in cells[axis.column][:1000]) else "."
