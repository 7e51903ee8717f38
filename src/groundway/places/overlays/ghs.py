"""JRC's GHS-POP tiles: which ones lie under an area, each fetched once and kept in the cache."""

import logging
import math
import os
import shutil
import time
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import shapely

from groundway.core import net
from groundway.core.errors import InputError, ServiceError
from groundway.core.files import atomic_path, cache_folder
from groundway.maps.rasters import Cells, cells_under, open_raster, split_at_antimeridian, to_crs

EPOCHS = range(1975, 2031, 5)
DEFAULT_URL = "https://jeodpp.jrc.ec.europa.eu/ftp/jrc-opendata/GHSL/GHS_POP_GLOBE_R2023A"
_PRODUCT = "GHS_POP_E{}_GLOBE_R2023A_54009_100"
_MOLLWEIDE = "ESRI:54009"
_WEST_M, _NORTH_M, _TILE_M = -18_041_000, 9_000_000, 1_000_000
_MAX_TILE_BYTES = 1_000_000_000  # 10,000 cells square at 8 bytes, uncompressed, is 800 MB
_RETRY_AFTER_S = 300
_SERVICE, _REMEDY = "JRC's GHS-POP server", "Give a raster as `population`."

_log = logging.getLogger(__name__)
# When a URL last failed, and why (None: there is no such tile). It spares a batch a wait at every point.
_misses: dict[str, tuple[float, str | None]] = {}


class Tile(NamedTuple):
    row: int
    column: int

    @classmethod
    def at(cls, x_m: float, y_m: float) -> "Tile":
        return cls(math.floor((_NORTH_M - y_m) / _TILE_M) + 1, math.floor((x_m - _WEST_M) / _TILE_M) + 1)

    @property
    def outline(self) -> Any:
        west, north = _WEST_M + (self.column - 1) * _TILE_M, _NORTH_M - (self.row - 1) * _TILE_M
        return shapely.box(west, north - _TILE_M, west + _TILE_M, north)


def tiles_under(area: Any) -> list[Tile]:
    """The tiles that an area in degrees touches."""
    tiles = set()
    for piece in split_at_antimeridian(area):
        placed = to_crs(piece, _MOLLWEIDE)
        west, south, east, north = placed.bounds
        corners = {Tile.at(x, y) for x in (west, east) for y in (south, north)}
        tiles |= {tile for tile in corners if tile.outline.intersects(placed)}
    return sorted(tiles)


def has_tiles(area: Any, year: int) -> bool:
    """Whether all that lie under an area were fetched before."""
    return all(_tile_file(tile, year).exists() for tile in tiles_under(area))


def tile_files(area: Any, year: int) -> list[Path]:
    return [file for tile in tiles_under(area) if (file := _cached_tile(tile, year))]


def ghs_cells(area: Any, year: int) -> Cells:
    """The cells under `area`, from every tile that it touches. The open sea has no tiles, and so no cells."""
    cells_by_tile = {}
    for wanted in tiles_under(area):
        found = _read_tile(wanted, area, year)
        if found and found[0] != wanted:
            # The numbering is inferred from published tiles, so trust a tile's bounds and correct by the difference.
            found = _read_tile(Tile(2 * wanted.row - found[0].row, 2 * wanted.column - found[0].column), area, year)
            if not found or found[0] != wanted:
                raise ServiceError(f"GHS-POP's tile R{wanted.row}_C{wanted.column} lies elsewhere. {_REMEDY}")
        if found:
            cells_by_tile[wanted] = found[1]
    return Cells.joined(list(cells_by_tile.values()))


def _read_tile(tile: Tile, area: Any, year: int) -> tuple[Tile, Cells] | None:
    """Where the tile of this number really lies, and its cells under `area`."""
    file = _cached_tile(tile, year)
    if file is None:
        return None
    try:
        with open_raster(str(file)) as raster:
            west, south, east, north = raster.bounds
            return Tile.at((west + east) / 2, (south + north) / 2), cells_under(raster, area)
    except InputError as error:
        file.unlink(missing_ok=True)
        raise ServiceError(f"GHS-POP's tile {file.name} is damaged and was discarded. Try again.") from error


def _tile_file(tile: Tile, year: int) -> Path:
    return cache_folder("population") / f"{_PRODUCT.format(year)}_V1_0_R{tile.row}_C{tile.column}.tif"


def _cached_tile(tile: Tile, year: int) -> Path | None:
    product, file = _PRODUCT.format(year), _tile_file(tile, year)
    if file.exists():
        return file
    from filelock import FileLock

    url = f"{os.environ.get('GROUNDWAY_GHS_URL', DEFAULT_URL).rstrip('/')}/{product}/V1-0/tiles/{file.stem}.zip"
    net.ensure_allowed(url, _SERVICE, _REMEDY)
    with FileLock(file.with_suffix(".lock")):  # parallel jobs wait for one download
        return file if file.exists() or _fetch_unless_missed(url, file) else None


def _fetch_unless_missed(url: str, file: Path) -> bool:
    missed_at, reason = _misses.get(url, (-math.inf, None))
    if time.monotonic() - missed_at > _RETRY_AFTER_S:
        try:
            if _fetch(url, file):
                return True
            reason = None
        except ServiceError as error:
            reason = str(error)
        _misses[url] = time.monotonic(), reason
    if reason:
        raise ServiceError(reason)
    return False


def _fetch(url: str, file: Path) -> bool:
    archive_path = file.with_suffix(".zip")
    if not net.download(url, archive_path, service=_SERVICE, remedy=_REMEDY, progress=_log.warning):
        return False
    try:
        with zipfile.ZipFile(archive_path) as archive:
            if archive.getinfo(file.name).file_size > _MAX_TILE_BYTES:
                raise zipfile.BadZipFile("larger than any tile")
            with archive.open(file.name) as packed, atomic_path(file) as scratch, scratch.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
    except (zipfile.BadZipFile, KeyError, zlib.error, EOFError) as error:
        raise ServiceError(f"{_SERVICE} sent something other than the tile {file.name}. {_REMEDY}") from error
    finally:
        archive_path.unlink(missing_ok=True)
    return True
