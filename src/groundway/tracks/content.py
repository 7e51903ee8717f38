"""A file's bytes, unpacked within the limits, and what kind of file they make."""

import gzip
import io
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Any

from groundway.core.errors import InputError, LimitError

MAX_BYTES = 1_000_000_000  # on disk and unpacked; a week at 1 Hz is 30 MB of CSV, or 170 MB of TCX with sensors
MAX_PACKING_RATIO = 200  # real tracks shrink 5 to 40 times
HEAD_BYTES = 1 << 16
_ALWAYS_UNPACKED_BYTES = 50_000_000
_TRACK_SUFFIXES = (".gpx", ".fit", ".tcx", ".kml", ".nmea", ".geojson", ".csv")
_NOT_ASCII = bytes([0, *range(128, 256)])
_XML_ROOTS = {"gpx": "gpx", "trainingcenterdatabase": "tcx", "kml": "kml", "document": "kml", "folder": "kml"}
_XML_ROOT = re.compile(r"<!--.*?-->|<(?:[\w.-]+:)?([\w.-]+)[\s/>]", re.DOTALL)
_NMEA = re.compile(r"^[^,;\t\n]{0,40}\$[A-Z]{2}(?:GGA|RMC|GLL|GNS|GS[AV]|VTG|ZDA),|^NMEA,\$", re.MULTILINE)
_SAVE_AS_CSV = "It is a spreadsheet workbook. Save the sheet as CSV."


def unpacked(path: Path, notes: list[str], *, head_only: bool = False) -> bytes:
    """The content of a plain, gzipped or zipped file; with `head_only`, enough of it to tell its format."""
    try:
        size = path.stat().st_size
        if size > MAX_BYTES:
            raise _too_large(f"It is {size / 1e6:,.0f} MB")
        with path.open("rb") as file:
            magic = file.peek(4)[:4]
            if magic == b"PK\x03\x04":
                return _unzipped(file, size, notes, head_only)
            if magic.startswith(b"\x1f\x8b"):
                return _read_within(gzip.GzipFile(fileobj=file), size, notes, head_only)
            return _read_within(file, MAX_BYTES, notes, head_only)
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"The archive is damaged or locked ({error}). Unpack it, or fetch it again.") from error
    except OSError as error:
        raise InputError(f"{error.strerror or error}. Check the file.") from error


def _read_within(stream: Any, packed_bytes: int, notes: list[str], head_only: bool) -> bytes:
    content = io.BytesIO()
    try:
        while not (head_only and content.tell() >= HEAD_BYTES) and content.write(stream.read1(HEAD_BYTES)):
            _check_unpacked(content.tell(), packed_bytes)
    except EOFError:
        notes.append("The archive is cut off. What comes before the cut was read.")
    return content.getvalue()


def _unzipped(file: io.BufferedReader, size: int, notes: list[str], head_only: bool) -> bytes:
    with zipfile.ZipFile(file) as archive:
        names = [name for name in archive.namelist() if not PurePosixPath(name).name.startswith("._")]
        if "xl/workbook.xml" in names or "content.xml" in names:
            raise InputError(_SAVE_AS_CSV)
        tracks = [name for name in names if name.lower().endswith(_TRACK_SUFFIXES)]
        if "doc.kml" in tracks:
            tracks = ["doc.kml"]
        if len(tracks) != 1:
            raise InputError(f"The archive holds {len(tracks)} track files, not one. Unpack it and name the files.")
        return _read_within(archive.open(tracks[0]), size, notes, head_only)


def _check_unpacked(unpacked_bytes: int, packed_bytes: int) -> None:
    if unpacked_bytes > MAX_BYTES:
        raise _too_large("It is too large once unpacked")
    if unpacked_bytes > max(_ALWAYS_UNPACKED_BYTES, packed_bytes * MAX_PACKING_RATIO):
        raise LimitError(
            f"It unpacks to more than the limit of {MAX_PACKING_RATIO} times its size. "
            "If it really is a track, unpack it first."
        )


def _too_large(cause: str) -> LimitError:
    return LimitError(f"{cause}, and the limit is {MAX_BYTES / 1e6:,.0f} MB. Split it into smaller files.")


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
    if re.match(r"(?:(?://|```).*\n\s*)?(?:\x1e?\{|\[\s*[{\[\]])", head):
        return "geojson"
    if _NMEA.search(head):
        return "nmea"
    if len(re.findall(r"[\x01-\x08\x0e-\x19]", head[:2000])) > 20 and data[:2] not in (b"\xff\xfe", b"\xfe\xff"):
        raise InputError("It is in no known track format. Give GPX, FIT, TCX, KML, KMZ, NMEA, GeoJSON or CSV.")
    return "csv"
