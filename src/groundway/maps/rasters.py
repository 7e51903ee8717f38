"""The cells of a raster under an area, read by window from a file or a URL, in any CRS."""

import math
import os
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import numpy as np
import shapely

from groundway.core import net
from groundway.core.cache import digest
from groundway.core.errors import InputError, LimitError, ServiceError
from groundway.core.files import cache_folder, readable_file
from groundway.core.geo.arrays import Floats
from groundway.core.geo.cells import cell_shares

MAX_WINDOW_CELLS = 25_000_000  # about 600 MB while it is summed


class Cells(NamedTuple):
    """The cells that touch an area. A value is NaN where the raster has no data."""

    values: Floats
    inside: Floats  # the share of each cell that is in the area
    of_area: Floats  # the share of the area that is in each cell

    @classmethod
    def joined(cls, parts: "list[Cells]") -> "Cells":
        return cls(*(np.concatenate([np.zeros(0), *(part[column] for part in parts)]) for column in range(3)))


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def short_name(source: str) -> str:
    """The file's name alone: a folder or a signed URL's token has no place in a brief."""
    return unquote(Path(urlsplit(source).path).name) if is_url(source) else Path(source).name


def read_cells(source: str, area: Any) -> Cells:
    """The first band's cells under `area`, which is in degrees."""
    with open_raster(source) as raster:
        return cells_under(raster, area)


@contextmanager
def open_raster(source: str) -> Iterator[Any]:
    import rasterio

    location = _locate_url(source) if is_url(source) else str(readable_file(source, "raster").absolute())
    location = _unpacked(location, source)
    try:
        with rasterio.Env(**_gdal_options(location)), _open_quietly(location) as raster:
            if raster.crs is None or raster.count == 0:
                raise InputError(f"The raster {short_name(source)} has no CRS or no band. Give a georeferenced raster.")
            yield raster
    except rasterio.errors.RasterioError as error:
        cause = " ".join(str(error.__cause__ or error).replace(location, short_name(source)).split()).rstrip(".")
        kind = ServiceError if is_url(source) else InputError
        raise kind(f"Can't read the raster {short_name(source)}: {cause}. Give a whole, readable GeoTIFF.") from error


def cells_under(raster: Any, area: Any) -> Cells:
    parts = [
        _cells_of_piece(raster, placed, piece.area / area.area)
        for piece in split_at_antimeridian(area)
        for placed in _placements(raster, piece)
    ]
    return Cells.joined(parts)


def split_at_antimeridian(area: Any) -> list[Any]:
    """The parts of a shape whose longitudes may pass ±180, each brought within them."""
    west, _, east, _ = area.bounds
    if west >= -180 and east <= 180:
        return [area]
    pieces = [
        shapely.transform(area & shapely.box(turn - 180, -90, turn + 180, 90), lambda xy, by=turn: xy - (by, 0))
        for turn in (-360, 0, 360)
    ]
    return [
        piece
        for piece in pieces
        if not piece.is_empty and shapely.get_dimensions(piece) == shapely.get_dimensions(area)
    ]


def to_crs(geometry: Any, crs: str) -> Any:
    transformer = from_degrees(crs)
    return shapely.transform(geometry, lambda xy: np.column_stack(transformer.transform(xy[:, 0], xy[:, 1])))


@lru_cache(maxsize=16)
def from_degrees(crs: str, what: str = "raster") -> Any:
    import pyproj

    try:
        return pyproj.Transformer.from_crs("EPSG:4326", crs, always_xy=True)
    except pyproj.exceptions.ProjError as error:
        raise InputError(f"The CRS of the {what} can't be related to latitude and longitude. Reproject it.") from error


def _placements(raster: Any, piece: Any) -> list[Any]:
    """`piece` in the raster's CRS, also a turn east and west where the raster's longitudes run past ±180."""
    placed = to_crs(piece, raster.crs.to_wkt())
    if not np.isfinite(placed.bounds).all():  # beyond the projection's reach
        return []
    wraps = raster.crs.is_geographic and raster.bounds.right - raster.bounds.left <= 360.000001
    turns = (0, -360, 360) if wraps else (0,)
    return [shapely.transform(placed, lambda xy, by=turn: np.add(xy, (by, 0))) for turn in turns]


def _cells_of_piece(raster: Any, piece: Any, share_of_area: float) -> Cells:
    to_cells = np.array(~raster.transform).reshape(3, 3)[:2]
    shape = shapely.transform(piece, lambda xy: xy @ to_cells[:, :2].T + to_cells[:, 2])
    left, top, right, bottom = shape.bounds
    left, right = max(math.floor(left), 0), min(math.ceil(right), raster.width)
    top, bottom = max(math.floor(top), 0), min(math.ceil(bottom), raster.height)
    if left >= right or top >= bottom:
        return Cells.joined([])
    if (right - left) * (bottom - top) > MAX_WINDOW_CELLS:
        raise LimitError(f"The catchment spans over {MAX_WINDOW_CELLS:,} cells of the raster. Give a coarser raster.")
    inside = cell_shares(shapely.transform(shape, lambda xy: xy - (left, top)), bottom - top, right - left)
    touched = inside > 0
    band = raster.read(1, window=((top, bottom), (left, right)), masked=True)[touched]
    values = band.astype(float).filled(np.nan) * raster.scales[0] + raster.offsets[0]
    values[~np.isfinite(values)] = np.nan
    return Cells(values, inside[touched], inside[touched] / shape.area * share_of_area)


def _open_quietly(location: str) -> Any:
    import rasterio

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)  # our own error says it
        # A server gets no say in the driver: a VRT could name files of this machine.
        if location.lower().endswith((".hgt", ".hgt.gz")):
            return rasterio.open(location, driver="SRTMHGT")
        return rasterio.open(location, driver="GTiff" if location.startswith("/vsi") else None)


def _unpacked(location: str, source: str) -> str:
    """The raster within an archive. An SRTM tile's place is in that name, which outlasts a renamed download."""
    if location.lower().endswith(".hgt.gz"):
        return f"/vsigzip/{location}"
    if not location.lower().endswith(".zip"):
        return location
    try:
        with zipfile.ZipFile(location) as archive:
            names = [name for name in archive.namelist() if not name.startswith("__MACOSX")]
    except zipfile.BadZipFile as error:
        raise InputError(f"The raster {short_name(source)} is not a whole archive. Download it again.") from error
    rasters = [name for name in names if name.lower().endswith((".hgt", ".tif", ".tiff"))]
    if len(rasters) != 1:
        raise InputError(f"{short_name(source)} holds {len(rasters)} rasters. Unpack it, and give what is in it.")
    return f"/vsizip/{{{location}}}/{rasters[0]}"


def _gdal_options(location: str) -> dict[str, str]:
    options = {"GDAL_HTTP_TIMEOUT": "60", "GDAL_HTTP_USERAGENT": net.USER_AGENT}
    if location.startswith("/vsicurl/"):
        options["GDAL_DISABLE_READDIR_ON_OPEN"] = "EMPTY_DIR"
    elif net.is_offline():
        options["CPL_VSIL_CURL_ALLOWED_FILENAME"] = os.devnull  # a local VRT may name remote sources
    return options


def _locate_url(url: str) -> str:
    """Where GDAL reads `url`: on the server by window, or in the cache if the server can only send whole files."""
    tile = re.fullmatch(r"[\w.-]+\.(hgt|hgt\.gz|zip)", short_name(url), re.IGNORECASE)  # these are read whole
    copy = cache_folder("rasters") / digest(url) / (tile[0] if tile else "raster.tif")
    if copy.exists():
        return str(copy)
    service, remedy = "the raster's server", "Check the URL, or give a file."
    net.ensure_allowed(url, service, remedy)
    if not tile and (final_url := _url_with_ranges(url)):
        return f"/vsicurl/{final_url}"
    if not net.download(url, copy, service=service, remedy=remedy, verify=lambda file: _check_download(file, url)):
        raise ServiceError(f"The server has no raster {short_name(url)} (HTTP 404). {remedy}")
    return str(copy)


@lru_cache(maxsize=16)
def _url_with_ranges(url: str) -> str | None:
    """The URL after redirects, unless its server says that it has the file and offers no byte ranges."""
    remedy = "Check the URL, or give a file."
    reply = net.request("HEAD", url, service="the raster's server", remedy=remedy, headers={"Range": "bytes=0-0"})
    if reply.status_code in (404, 410, 429) or (reply.status_code >= 500 and reply.status_code != 501):
        raise ServiceError(f"The server answered HTTP {reply.status_code} for the raster {short_name(url)}. {remedy}")
    # Other refusals say nothing: a URL signed for GET refuses HEAD.
    whole_only = reply.status_code == 200 and reply.headers.get("accept-ranges") != "bytes"
    return None if whole_only else str(reply.url)


def _check_download(file: Path, url: str) -> None:
    """So that a login page, say, is not kept in the cache as the raster."""
    with file.open("rb") as content:
        start = content.read(2)
    is_tile = file.suffix.lower() == ".hgt" and file.stat().st_size in (2 * 1201**2, 2 * 3601**2)
    if not is_tile and start not in {".zip": [b"PK"], ".gz": [b"\x1f\x8b"], ".tif": [b"II", b"MM"]}.get(
        file.suffix.lower(), []
    ):
        raise ServiceError(
            f"What the server sent as {short_name(url)} is not a GeoTIFF or an SRTM tile. Check the URL."
        )
