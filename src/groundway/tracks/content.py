"""A file's bytes, unpacked within the limits, and what kind of file they make."""

import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any

import numpy as np

from groundway.core.errors import InputError, LimitError
from groundway.tracks.naming import TRACK_SUFFIXES
from groundway.tracks.options import ReadOptions

MAX_PACKING_RATIO = 200  # real tracks shrink 5 to 40 times
HEAD_BYTES = 1 << 16
_ALWAYS_UNPACKED_BYTES = 5_000_000
# How often one point may bring each of these bytes. Counting them bounds what parsing will cost, before it starts.
_MARKS_A_POINT: dict[str, dict[bytes, int]] = {
    "csv": {b"\n": 1, b"\r": 1},
    "gpx": {b" lat=": 1, b"<": 40},
    "tcx": {b"Trackpoint>": 2, b"<": 40},
    "kml": {b",": 2, b"<": 20},
    "geojson": {b"[": 2, b"{": 4, b",": 30},
    "timeline": {b"latitudeE7": 1, b"{": 30, b"[": 10, b",": 100},
    "nmea": {b"$": 10},
}
_MARKS_OF_A_HEADER = 1000
_NOT_ASCII = bytes([0, *range(128, 256)])
_XML_ROOTS = {"gpx": "gpx", "trainingcenterdatabase": "tcx", "kml": "kml", "document": "kml", "folder": "kml"}
_XML_ROOT = re.compile(r"<!--.*?-->|<(?:[\w.-]+:)?([\w.-]+)[\s/>]", re.DOTALL)
_NMEA = re.compile(r"^[^,;\t\n]{0,40}\$[A-Z]{2}(?:GGA|RMC|GLL|GNS|GS[AV]|VTG|ZDA),|^NMEA,\$", re.MULTILINE)
_SAVE_AS_CSV = "It is a spreadsheet workbook. Save the sheet as CSV."


@contextmanager
def naming_the_file(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{path}: {error}") from error


def unpacked(path: Path, options: ReadOptions, notes: list[str], *, head_only: bool = False) -> bytes:
    """The content of a plain, gzipped or zipped file; with `head_only`, enough of it to tell its format."""
    try:
        _check_size(size := path.stat().st_size, options, f"It is {size / 1e6:,.0f} MB")
        with path.open("rb") as file:
            magic = file.peek(4)[:4]
            packed = magic == b"PK\x03\x04" or magic.startswith(b"\x1f\x8b")
            stream: Any = (
                file if not packed else _member(file) if magic.startswith(b"PK") else gzip.GzipFile(fileobj=file)
            )
            if head_only:
                return next(_chunks(stream, notes), b"")
            if packed and file.seekable():  # a trial run, so that what is refused was never in memory
                sum(map(len, _within_limits(_chunks(stream, []), options, file)))
                stream.seek(0)
            content = io.BytesIO()
            content.writelines(_within_limits(_chunks(stream, notes), options))
            return content.getvalue()
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"The archive is damaged or locked ({error}). Unpack it, or fetch it again.") from error
    except OSError as error:
        raise InputError(f"{error.strerror or error}. Check the file.") from error


def _member(file: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(file)
    names = [name for name in archive.namelist() if not PurePosixPath(name).name.startswith("._")]
    if "xl/workbook.xml" in names or "content.xml" in names:
        raise InputError(_SAVE_AS_CSV)
    tracks = ["doc.kml"] if "doc.kml" in names else [name for name in names if name.lower().endswith(TRACK_SUFFIXES)]
    tracks = [name for name in tracks if not name.lower().endswith(".json")] or tracks  # often a manifest
    if len(tracks) != 1:
        raise InputError(f"The archive holds {len(tracks)} track files, not one. Unpack it and name the files.")
    return archive.open(tracks[0])


def _chunks(stream: Any, notes: list[str]) -> Iterator[bytes]:
    chunk = b""
    try:
        for more in iter(partial(stream.read1, HEAD_BYTES), b""):
            if len(chunk := chunk + more) >= HEAD_BYTES:
                yield chunk
                chunk = b""
    except EOFError:
        notes.append("The archive is cut off. What comes before the cut was read.")
    yield chunk


def _within_limits(chunks: Iterator[bytes], options: ReadOptions, packed: IO[bytes] | None = None) -> Iterator[bytes]:
    head, size, counts = next(chunks), 0, Counter[bytes]()
    marks = _MARKS_A_POINT.get(format_of(head), {})
    for chunk in chain([head], chunks):
        _check_size(size := size + len(chunk), options, "It is too large once unpacked")
        if packed and size > max(_ALWAYS_UNPACKED_BYTES, packed.tell() * MAX_PACKING_RATIO):
            raise LimitError(
                f"It unpacks to more than the limit of {MAX_PACKING_RATIO} times its size. "
                "If it really is a track, unpack it first."
            )
        for mark, a_point in marks.items():
            counts[mark] += _count(chunk, mark)
            options.check_points(counts[mark] / a_point - _MARKS_OF_A_HEADER)
        yield chunk


def _count(chunk: bytes, mark: bytes) -> int:
    """NumPy is ten times as quick at a byte that is common."""
    return int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == mark[0])) if len(mark) == 1 else chunk.count(mark)


def _check_size(size: int, options: ReadOptions, cause: str) -> None:
    if size > options.max_bytes:
        raise LimitError(f"{cause}, and the limit is {options.max_bytes / 1e6:,.0f} MB. Split it into smaller files.")


def format_of(data: bytes) -> str:
    """The format, by content alone."""
    if data[8:12] == b".FIT":
        return "fit"
    if data.startswith(b"PAR1"):
        return "parquet"
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(_SAVE_AS_CSV)
    head = data[:HEAD_BYTES].translate(None, _NOT_ASCII).decode().lstrip()  # each format's marks are ASCII
    if not data[:HEAD_BYTES].strip(b" \t\r\n\0\xef\xbb\xbf\xfe\xff"):
        raise InputError("The file is empty. Export it again.")
    if head.startswith("<") and (root := next(filter(None, _XML_ROOT.findall(head)), None)):
        if root.lower() not in _XML_ROOTS:
            raise InputError(f"It is a <{root}> document, not GPX, TCX or KML. Export the track as one of those.")
        return _XML_ROOTS[root.lower()]
    if head.startswith("<?xml"):
        raise InputError("It is XML, but no document begins in its first 64 kB. Export the track again.")
    if re.match(r'\{\s*"locations"\s*:', head):
        return "timeline"
    if re.match(r"(?:(?://|```).*\n\s*)?(?:\x1e?\{|\[\s*[{\[\]])", head):
        return "geojson"
    if "$" in head and _NMEA.search(head):
        return "nmea"
    if len(re.findall(r"[\x01-\x08\x0e-\x19]", head[:2000])) > 20 and data[:2] not in (b"\xff\xfe", b"\xfe\xff"):
        raise InputError("It is in no known track format. Give GPX, FIT, TCX, KML, KMZ, NMEA, GeoJSON or CSV.")
    return "csv"
