"""The position columns of a table, in whatever notation, and new positions written in that same notation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from groundway.core.errors import InputError
from groundway.core.geo.arrays import Floats
from groundway.tracks.options import ReadOptions
from groundway.tracks.tables.columns import chosen_columns, columns_for, is_sure, listed, words
from groundway.tracks.tables.numbers import degrees, degrees_like, is_blank, numbers
from groundway.tracks.tables.sensors import plain

Cells = Sequence[Sequence[str]]  # column by column

_PER_DEGREE = {"e7": 1e7, "e6": 1e6, "semicircles": 2**31 / 180, "position": 2**31 / 180}  # by a word of the name
_ANGLE = r"""\d(?:[\d.,°º˚'′’"″” ]{0,30}[\d°º˚'′’"″”])?"""
# Both coordinates in one cell: with hemispheres before or after, with decimal commas, and plain.
_PAIRS = (
    re.compile(rf"^\W*([NS] ?{_ANGLE})[,;\s]+([EW] ?{_ANGLE})\W*$"),
    re.compile(rf"^\W*({_ANGLE} ?[NS])[,;\s]*({_ANGLE} ?[EW])\W*$"),
    re.compile(r"^[\s(]*(-?\d+,\d+)(?:[,;]?\s+|;)(-?\d+,\d+)[\s)]*$"),
    re.compile(r"^\D*?(-?\d+(?:\.\d+)?)°?(?:\s*[,;]\s*|\s+)(-?\d+(?:\.\d+)?)(?:\D*$|\s[-\d. ]+\))"),
    re.compile(r"^(?!.*\d:\d\d).*?(?<![\d.-])(-?\d+\.\d+)°?(?:\s*[,;]\s*|\s+)(-?\d+\.\d+)"),
)
_SIDE_NAMES = {"NS": ("ns", "northsouth"), "EW": ("ew", "eastwest")}
_SIDE_WORDS = {word: side[0].upper() for side in ("north", "south", "east", "west") for word in (side, side[0])}
_NMEA_ANGLE = re.compile(r"\s*\d{4,5}[.,]\d+\s*")


def find_pair(cell: str) -> re.Match[str] | None:
    """A cell's two coordinates, as groups 1 and 2."""
    return next(filter(None, (pattern.search(cell) for pattern in _PAIRS)), None)


@dataclass(frozen=True)
class Axis:
    """Where and how one coordinate is written."""

    column: int
    hemispheres: str  # "NS" or "EW"
    per_degree: float = 1.0
    pair_part: int | None = None  # 1 or 2, if the cell holds both coordinates
    side_column: int | None = None  # a column of N and S, or E and W
    minutes: bool = False  # as ddmm.mmmm
    sign: int = 1  # -1 where the header says south or west, and the numbers don't

    def read(self, cells: Cells) -> Floats:
        column = cells[self.column]
        if self.pair_part:
            column = [match[self.pair_part] if (match := find_pair(cell)) else "" for cell in column]
        values = self.sign * numbers(column, degrees) / self.per_degree
        if self.minutes:
            values = values // 100 + values % 100 / 60
        if self.side_column is not None:
            negative = [cell.strip().upper() == self.hemispheres[1] for cell in cells[self.side_column]]
            values = np.where(negative, -np.abs(values), values)
        return values

    def write(self, rows: Sequence[list[str]], values: Floats, like: Sequence[str], decimal_mark: str) -> None:
        values = self.sign * values
        if self.side_column is not None:
            for row, value in zip(rows, values.tolist(), strict=True):
                row[self.side_column] = self.hemispheres[int(value < 0)]
            values = np.abs(values)
        sample = like[self.column]
        if self.pair_part:
            pairs = (find_pair(row[self.column]) or find_pair(sample) for row in rows)
            texts = [self._in_pair(pair, value) for pair, value in zip(pairs, values.tolist(), strict=True)]
        elif self.minutes:
            parts = (divmod(round(value * 60, 5), 60) for value in values.tolist())
            texts = [f"{whole:02.0f}{minutes:08.5f}".replace(".", decimal_mark) for whole, minutes in parts]
        elif self.per_degree != 1:
            texts = [str(round(value * self.per_degree)) for value in values.tolist()]
        else:
            values = values % 360 if degrees(sample) > 180 else values  # longitudes from 0 to 360
            texts = degrees_like(sample, values.tolist(), self.hemispheres, decimal_mark)
        for row, text in zip(rows, texts, strict=True):
            row[self.column] = text

    def _in_pair(self, pair: re.Match[str] | None, value: float) -> str:
        assert pair and self.pair_part
        old, (start, end) = pair[self.pair_part], pair.span(self.pair_part)
        [new] = degrees_like(old, [value], self.hemispheres, "," if "," in old else ".")
        return pair.string[:start] + new + pair.string[end:]


def find_axes(header: Sequence[str], cells: Cells, options: ReadOptions) -> tuple[Axis, Axis]:
    """Latitude and longitude."""
    lats, lons = (
        _likeliest_first(header, cells, role) if given is None else chosen_columns(header, given, f"{role}_column")
        for role, given in (("lat", options.lat_column), ("lon", options.lon_column))
    )
    lat = next(iter(lats), None)
    lon = next((column for column in lons if column != lat), None)
    if lat is not None and lon is not None:
        if options.swap_axes:
            lat, lon = lon, lat
        return _axis(header, cells, lat, "NS"), _axis(header, cells, lon, "EW")
    for column in [*lats, *columns_for(header, "pair")]:
        if sample := next((cell for cell in cells[column] if find_pair(cell)), None):
            lon_first = sample.lstrip().upper().startswith(("POINT", "SRID")) or bool(
                re.match(r"lo?ng?lat", "".join(words(header[column])))
            )
            lat_part = 2 if lon_first != options.swap_axes else 1
            return Axis(column, "NS", pair_part=lat_part), Axis(column, "EW", pair_part=3 - lat_part)
    garbled = any(re.search(r"[\x80-\xff]{3}", name) for name in header)
    raise InputError(
        f"No latitude and longitude columns were found among {listed(header) or 'its lines'}. "
        f"{'Give its `encoding`, such as cp1251 or gbk, or name' if garbled else 'Name'} them with "
        "`lat_column` and `lon_column`."
    )


def _likeliest_first(header: Sequence[str], cells: Cells, role: str) -> list[int]:
    """Between names such as home_lat and drone_lat, the track is in the column that moves."""
    columns = columns_for(header, role)
    if len(columns) < 2 or is_sure(header[columns[0]], role):
        return columns
    variety = {column: len(set(cells[column])) for column in columns}
    return sorted(columns, key=lambda column: 10 * variety[column] < max(variety.values()))


def _axis(header: Sequence[str], cells: Cells, column: int, hemispheres: str) -> Axis:
    sample = [cell for cell in cells[column][:: len(cells[column]) // 200 + 1] if not is_blank(cell)]
    named = set(words(header[column]))
    scale = next((scale for word, scale in _PER_DEGREE.items() if word in named), None)
    per_degree = scale if scale and (np.abs(numbers(sample, degrees)) > 360).any() else 1.0
    if any(re.fullmatch(r"O\s*\d.*|.*[\d°'\"″]\s*O", cell.strip()) for cell in sample if "O" in cell):
        raise InputError("Its longitudes have an O, which is east in some languages and west in others. Write E or W.")
    labelled = [at for at, name in enumerate(header) if plain(name) in _SIDE_NAMES[hemispheres]]
    for side_column in [column + 1] * (column + 1 < len(header)) + labelled:
        sides = {cell.strip().upper() for cell in cells[side_column][:200]} - {""}
        if sides and sides <= set(hemispheres):
            minutes = bool(sample) and sum(bool(_NMEA_ANGLE.fullmatch(cell)) for cell in sample) > len(sample) / 2
            return Axis(column, hemispheres, per_degree, side_column=side_column, minutes=minutes)
    named_sides = {_SIDE_WORDS.get(word.removeprefix("deg")) for word in named} & set(hemispheres)
    negated = named_sides == {hemispheres[1]} and all(re.fullmatch(r"[\d.,\s°º'′\"″]+", cell) for cell in sample)
    return Axis(column, hemispheres, per_degree, sign=-1 if negated else 1)


def check_axes(lat: Floats, lon: Floats) -> None:
    """Refuse coordinates that are mostly off the globe, and say what they look like."""
    given = np.isfinite(lat) & np.isfinite(lon) & ((lat != 0) | (lon != 0))
    lat, lon = lat[given], lon[given]
    off = (np.abs(lat) > 90) | (np.abs(lon) > 360)
    if off.sum() <= len(off) / 2:
        return
    example = f"{lat[off][0]:.10g}, {lon[off][0]:.10g}"
    if abs(lat[off][0]) <= 180 and abs(lon[off][0]) <= 90:
        raise InputError(f"Latitude and longitude look swapped, as in {example}. Set `swap_axes`.")
    raise InputError(
        f"Positions such as {example} are not degrees of latitude and longitude. Export them as WGS 84 (EPSG:4326), "
        "or name other columns with `lat_column` and `lon_column`."
    )


def decimal_mark_of(cells: Cells, axis: Axis) -> str:
    return "," if not axis.pair_part and any("," in cell for cell in cells[axis.column][:1000]) else "."


def read_places(lat: Sequence[str], lon: Sequence[str], options: ReadOptions) -> tuple[Floats, Floats]:
    """Latitudes and longitudes, in a format that says which is which."""
    north, east = (numbers(axis, degrees) for axis in ((lon, lat) if options.swap_axes else (lat, lon)))
    check_axes(north, east)
    return north, east
