"""A file's bytes, unpacked within the limits, and what kind of file they make."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from groundway.core.errors import InputError, LimitError

MAX_BYTES = 1_000_000_000  # on disk and unpacked; a week at 1 Hz is 30 MB of CSV, or 170 MB of TCX with sensors
MAX_PACKING_RATIO = 200  # real tracks shrink 5 to 40 times
HEAD_BYTES = 1 << 16
_ALWAYS_UNPACKED_BYTES = 50_000_000
_TRACK_SUFFIXES = (".gpx", ".fit", ".tcx", ".kml", ".nmea", ".geojson", ".csv")
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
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
                return _unzipped(file, size, head_only)
            if magic.startswith(b"\x1f\x8b"):
                return _read_within(gzip.GzipFile(fileobj=file), size, notes, head_only)
            return _read_within(file, MAX_BYTES, notes, head_only)
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"The archive is damaged or locked ({error}). Unpack it, or fetch it again.") from error
    except OSError as error:
        raise InputError(f"{error.strerror or error}. Check the file.") from error


def _read_within(stream: io.BufferedIOBase, packed_bytes: int, notes: list[str], head_only: bool) -> bytes:
    content = io.BytesIO()
    try:
        while not (head_only and content.tell() >= HEAD_BYTES) and content.write(stream.read1(HEAD_BYTES)):
            _check_unpacked(content.tell(), packed_bytes)
    except EOFError:
        notes.append("The archive is cut off. What comes before the cut was read.")
    return content.getvalue()


def _unzipped(file: io.BufferedReader, size: int, head_only: bool) -> bytes:
    with zipfile.ZipFile(file) as archive:
        names = [name for name in archive.namelist() if not PurePosixPath(name).name.startswith("._")]
        if "xl/workbook.xml" in names or "content.xml" in names:
            raise InputError(_SAVE_AS_CSV)
        tracks = [name for name in names if name.lower().endswith(_TRACK_SUFFIXES)]
        if "doc.kml" in tracks:
            tracks = ["doc.kml"]
        if len(tracks) != 1:
            raise InputError(f"The archive holds {len(tracks)} track files, not one. Unpack it and name the files.")
        _check_unpacked(archive.getinfo(tracks[0]).file_size, size)
        with archive.open(tracks[0]) as member:
            return member.read(HEAD_BYTES if head_only else archive.getinfo(tracks[0]).file_size + 1)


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


def marked_encoding(data: bytes) -> str | None:
    """The encoding shown by a byte-order mark or, for UTF-16 without one, by its zero bytes."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:200]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) < len(head) / 20:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def decoded(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, byte-order mark included, and its encoding. Bytes that fit no character survive as surrogates."""
    encoding = marked_encoding(data) or encoding
    if encoding is None:
        try:
            return codecs.getincrementaldecoder("utf-8")().decode(data), "utf-8"
        except UnicodeDecodeError:
            encoding = "cp1252"
    wide = encoding.lower().replace("-", "").startswith(("utf16", "utf32"))
    return data.decode(encoding, "replace" if wide else "surrogateescape"), encoding


def printable(text: str) -> str:
    """`text` with a replacement character for each byte that `decoded` could not read."""
    return text if text.isascii() else re.sub("[\udc80-\udcff]", "\ufffd", text)


def format_of(data: bytes) -> str:
    """The format, by content alone."""
    if data[8:12] == b".FIT":
        return "fit"
    if data.startswith(b"PAR1"):
        return "parquet"
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(_SAVE_AS_CSV)
    head = decoded(data[:HEAD_BYTES])[0].lstrip("\ufeff \t\r\n\0")
    if not head:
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
    if len(re.findall(r"[\x01-\x08\x0e-\x19]", head[:2000])) > 20:
        raise InputError("It is in no known track format. Give GPX, FIT, TCX, KML, KMZ, NMEA, GeoJSON or CSV.")
    return "csv"
