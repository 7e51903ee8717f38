"""Files in and out. The library reads and writes paths, so each passes through a scratch folder."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.responses import Response

from groundway.core.errors import InputError
from groundway.tracks.reading import ReadOptions, read_track
from groundway.tracks.recording import Recording
from groundway.web.settings import LIMITS

_MEDIA_TYPE = "application/octet-stream"
A_FILE: dict[int | str, dict[str, Any]] = {200: {"description": "The file.", "content": {_MEDIA_TYPE: {}}}}


def read_upload(name: str, content: bytes, options: ReadOptions) -> Recording:
    with TemporaryDirectory() as folder:
        path = Path(folder, _plain_name(name))
        path.write_bytes(content)
        try:
            return read_track(path, options=options)
        except InputError as error:
            raise type(error)(str(error).replace(str(path), path.name)) from None


def unpacked_size(content: bytes) -> int:
    """Raises past the limit. A damaged archive is left for the reader to describe."""
    size = len(content)
    with suppress(OSError, EOFError, zlib.error, zipfile.BadZipFile, ValueError, NotImplementedError):
        if content.startswith(b"\x1f\x8b"):
            stream, size = gzip.GzipFile(fileobj=io.BytesIO(content)), 0
            while size <= LIMITS.upload_bytes and (piece := stream.read1(1 << 16)):
                size += len(piece)
        elif content.startswith(b"PK\x03\x04"):
            size = max((member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()), default=0)
    if size > LIMITS.upload_bytes:
        limit = f"{LIMITS.upload_bytes / 1e6:g} MB"
        raise HTTPException(413, f"Unpacked, the track is over the limit of {limit}. Use groundway fill for it.")
    return size


def written(name: str, write: Callable[[Path], None]) -> Response:
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        write(path)
        return attachment(name, path.read_bytes())


def attachment(name: str, content: bytes) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name)}"
    return Response(content, media_type=_MEDIA_TYPE, headers={"Content-Disposition": disposition})


def _plain_name(name: str) -> str:
    """The name still hints at the activity and names the download, but can point nowhere."""
    return re.sub(r"[^\w .()-]", "_", re.split(r"[/\\]", name)[-1])[-56:].strip(". ") or "track"
