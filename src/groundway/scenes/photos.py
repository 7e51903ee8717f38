"""The user's photos: where each was taken, and the small copy that a model gets."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from groundway.core.errors import InputError
from groundway.core.extras import require
from groundway.core.files import PathLike, readable_file, user_path
from groundway.core.geo.sphere import LatLon, checked_point
from groundway.core.text import plain_name
from groundway.tracks.points import read_points

# HEIC can't be opened, but is listed so that it is reported and not passed over.
_PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".avif", ".heic", ".heif")
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
_FILE_COLUMNS = ("file", "filename", "file name", "photo", "image", "path")
_GPS_DIRECTORY, _LATITUDE, _LONGITUDE = 0x8825, 2, 4  # EXIF's tags; each hemisphere is in the tag before


@dataclass(frozen=True)
class Photo:
    """`point` is its table's, where it has one. `notes` are what that table says of the place."""

    path: Path
    point: LatLon | None = None
    notes: str = ""


def find_photos(sources: Iterable[PathLike], notes_column: str | None = None) -> list[Photo]:
    """From photos, folders of them at any depth, and tables with a file, a lat and a lon in each row."""
    photos: dict[Path, Photo] = {}
    for source in map(user_path, sources):
        if source.is_dir():
            found = _in_folder(source, notes_column)
        elif source.suffix.lower() in _TABLE_SUFFIXES:
            found = _in_table(source, notes_column)
        else:
            found = [Photo(readable_file(source, "photo"))]
        photos |= {each.path.resolve(): each for each in found if each.point or each.path.resolve() not in photos}
    if not photos:
        raise InputError("There are no photos there. Give JPEG, PNG, WebP or TIFF files, a folder of them, or a table.")
    if notes_column and not any(photo.notes for photo in photos.values()):
        raise InputError(f"No table of photos has anything under {notes_column!r}. Check `context_column`.")
    return list(photos.values())


def _in_folder(folder: Path, notes_column: str | None) -> list[Photo]:
    """A photos.csv in it gives the positions of the photos that it lists."""
    paths = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() in _PHOTO_SUFFIXES)
    shown = [Photo(path) for path in paths if not any(part[0] == "." for part in path.relative_to(folder).parts)]
    return [
        *shown,
        *(photo for table in sorted(folder.rglob("photos.csv")) for photo in _in_table(table, notes_column)),
    ]


def _in_table(table: Path, notes_column: str | None) -> list[Photo]:
    photos = []
    for row in read_points(table, distances=False):
        cells = {plain_name(name): cell.strip() for name, cell in row.columns.items()}
        if not (name := next(filter(None, map(cells.get, _FILE_COLUMNS)), None)):
            if row.error:  # neither a photo nor a position: a row of units, or a remark
                continue
            raise InputError(f"Line {row.line} of {table} names no photo. Put each one's path in a column called file.")
        point = None if row.lat is None or row.lon is None else LatLon(row.lat, row.lon)
        photos.append(
            Photo(table.parent / name.replace("\\", "/"), point, cells.get(plain_name(notes_column or ""), ""))
        )
    return photos


def position_of(photo: Photo) -> LatLon:
    if photo.point:
        return photo.point
    with _opened(photo) as image:
        gps = image.getexif().get_ifd(_GPS_DIRECTORY)
    try:
        lat, lon = _degrees(gps, _LATITUDE), _degrees(gps, _LONGITUDE)
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        lat = lon = 0
    if not (abs(lat) > 0 or abs(lon) > 0):  # a camera with no fix writes zeros, or 0/0
        raise InputError("It has no position in its EXIF. List it in a table with the columns file, lat and lon.")
    return checked_point(round(lat, 7), round(lon, 7))


def _degrees(gps: dict[int, Any], tag: int) -> float:
    degrees, minutes, seconds = map(float, gps[tag])
    return (degrees + minutes / 60 + seconds / 3600) * (
        -1 if str(gps.get(tag - 1)).upper().startswith(("S", "W")) else 1
    )


def small_copy(photo: Photo, side_px: int) -> bytes:
    """An upright JPEG with none of the photo's metadata, so that a server learns no position from it."""
    with _opened(photo) as image:
        image.thumbnail((side_px, side_px))
        upright = require("PIL.ImageOps", extra="scenes").exif_transpose(image).convert("RGB")
    upright.info.clear()
    jpeg = io.BytesIO()
    upright.save(jpeg, "JPEG", quality=90)
    return jpeg.getvalue()


@contextmanager
def _opened(photo: Photo) -> Iterator[Any]:
    library = require("PIL.Image", extra="scenes")
    try:
        with library.open(photo.path) as image:
            yield image
    except library.UnidentifiedImageError as error:
        raise InputError("It is not a picture that can be read. Save it as JPEG.") from error
    except (OSError, ValueError, SyntaxError, library.DecompressionBombError) as error:
        raise InputError(f"It can't be read ({getattr(error, 'strerror', None) or error}).") from error
