"""The height of the ground, from rasters: files, a folder or a URL."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from groundway.core.errors import InputError
from groundway.core.files import PathLike, user_path
from groundway.core.geo.arrays import Floats
from groundway.core.geo.sphere import distance_m
from groundway.maps.rasters import from_degrees, is_url, open_raster, short_name

Elevation = PathLike | Sequence[PathLike]

_SUFFIXES = (".tif", ".tiff", ".hgt", ".hgt.zip", ".hgt.gz", ".tif.zip", ".asc", ".img", ".bil", ".dem", ".dt1", ".dt2")
_BLOCK, _MARGIN = 512, 64  # in cells: read together, and read around those so that a void has its rim
_ON_EARTH_M = (-500, 9000)  # anything else stands for no data, whether the file says so or not
_FOOT_M = 0.3048


class _Raster(NamedTuple):
    cell_m: float
    source: str
    changed_ns: int
    crs: str
    to_cells: tuple[float, ...]  # an affine transform
    width: int
    height: int
    west: float | None  # its longitudes start here, if it is in degrees


@dataclass(frozen=True)
class Heights:
    """Make one with `open_heights`. Where rasters overlap, the finest that has a value gives it."""

    name: str
    rasters: tuple[_Raster, ...]

    @property
    def sources(self) -> list[str]:
        """Internal: the rasters' files and URLs."""
        return [raster.source for raster in self.rasters]

    def at(self, lat: ArrayLike, lon: ArrayLike) -> Floats:
        """Metres above the sea; NaN where unknown."""
        return self.with_cell_sizes(lat, lon)[0]

    def with_cell_sizes(self, lat: ArrayLike, lon: ArrayLike) -> tuple[Floats, Floats]:
        """The heights, and the width in metres of the cells that they come from."""
        lats, lons = np.atleast_1d(np.asarray(lat, float)), np.atleast_1d(np.asarray(lon, float))
        height_m, cell_m = np.full(len(lats), np.nan), np.full(len(lats), np.nan)
        placed = {crs: from_degrees(crs).transform(lons, lats) for crs in {raster.crs for raster in self.rasters}}
        for raster in self.rasters:
            if len(asked := np.flatnonzero(np.isnan(height_m))):
                x, y = (np.asarray(axis)[asked] for axis in placed[raster.crs])
                height_m[asked], cell_m[asked] = _sampled(raster, x, y), raster.cell_m
        return height_m, cell_m


def open_heights(elevation: "Elevation | Heights") -> Heights:
    """Open elevation rasters in any CRS: GeoTIFF, or SRTM as it is downloaded.

    Args:
        elevation: A file, a folder or a URL, or several of them.

    Returns:
        The heights, as in `open_heights("N43E007.hgt.zip").at(43.745, 7.401)`.
    """
    if isinstance(elevation, Heights):
        return elevation
    given = [os.fspath(each) for each in ([elevation] if isinstance(elevation, str | os.PathLike) else elevation)]
    if not given:
        raise InputError("No raster is named in `elevation`. Give a file, a folder or a URL.")
    rasters = [_described(source) for each in given for source in _sources(each)]
    return Heights(", ".join(map(short_name, given)), tuple(sorted(rasters)))


def _sources(given: str) -> list[str]:
    if is_url(given):
        return [given]
    path = user_path(given).absolute()
    if not path.is_dir():
        return [str(path)]
    files = [str(file) for file in path.rglob("[!.]*") if file.name.lower().endswith(_SUFFIXES)]
    if not files:
        raise InputError(f"The folder {given} holds no raster of heights. Give one with .tif, .hgt or .hgt.zip files.")
    return files


def _described(source: str) -> _Raster:
    with open_raster(source) as raster:
        if raster.count >= 3 and raster.dtypes[0] == "uint8":
            raise InputError(f"{short_name(source)} is a picture. Give a raster whose cells hold heights in metres.")
        crs, row, column = raster.crs.to_wkt(), raster.height // 2, raster.width // 2
        corners = raster.xy([row, row + 1], [column, column + 1])
        lon, lat = from_degrees(crs).transform(*corners, direction="INVERSE")
        cell_m = float(distance_m(lat[0], lon[0], lat[1], lon[1])) / 2**0.5
        changed_ns = 0 if is_url(source) else Path(source).stat().st_mtime_ns
        west = min(raster.bounds.left, raster.bounds.right) if raster.crs.is_geographic else None
        return _Raster(cell_m, source, changed_ns, crs, tuple(~raster.transform)[:6], raster.width, raster.height, west)


def _sampled(raster: _Raster, x: Floats, y: Floats) -> Floats:
    from scipy.ndimage import map_coordinates

    with np.errstate(invalid="ignore"):  # past a projection's reach, positions are infinite
        x = x if raster.west is None else raster.west + (x - raster.west) % 360
        column, row = np.reshape(raster.to_cells, (2, 3)) @ [x, y, np.ones_like(x)]
    inside = np.flatnonzero((column >= 0) & (column < raster.width) & (row >= 0) & (row < raster.height))
    height_m = np.full(len(x), np.nan)
    block = (row[inside] // _BLOCK * raster.width + column[inside] // _BLOCK).astype(np.int64)
    order = np.argsort(block, kind="stable")
    blocks, firsts = np.unique(block[order], return_index=True)
    for number, points in zip(blocks.tolist(), np.split(inside[order], firsts[1:]), strict=False):
        top, left, values, known = _block(raster, *divmod(number, raster.width))
        cells = [row[points] - top - 0.5, column[points] - left - 0.5]
        total, share = (map_coordinates(grid, cells, float, order=1, mode="nearest") for grid in (values, known))
        height_m[points] = total / np.where(share > 0.25, share, np.nan)  # beside a gap, from the cells that are known
    return height_m


@lru_cache(maxsize=24)
def _block(raster: _Raster, down: int, across: int) -> tuple[int, int, Any, Any]:
    """Its first row and column, its heights (0 where unknown), and 1 for each cell that is known."""
    from rasterio.fill import fillnodata
    from scipy.ndimage import binary_fill_holes

    top, left = max(down * _BLOCK - _MARGIN, 0), max(across * _BLOCK - _MARGIN, 0)
    bottom, right = (
        min((down + 1) * _BLOCK + _MARGIN, raster.height),
        min((across + 1) * _BLOCK + _MARGIN, raster.width),
    )
    with open_raster(raster.source) as file:
        band = file.read(1, window=((top, bottom), (left, right)), masked=True)
        unit_m = _FOOT_M if any(word in (file.units[0] or "").lower() for word in ("ft", "foot", "feet")) else 1
        values = (band.astype(float).filled(np.nan) * file.scales[0] + file.offsets[0]) * unit_m
    measured = (values > _ON_EARTH_M[0]) & (values < _ON_EARTH_M[1])
    values = np.where(measured, values, 0).astype(np.float32)
    # A void within the data is bridged from its rim. Past the data's own edge nothing is made up.
    known = binary_fill_holes(measured)
    if (known != measured).any():
        values = fillnodata(values, measured.astype(np.uint8), max_search_distance=_BLOCK) * known
    return top, left, values, known.astype(np.uint8)
