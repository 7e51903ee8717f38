"""Files in and out. The library reads and writes paths, so each passes through a scratch folder."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from starlette.responses import Response

from groundway.core.errors import InputError
from groundway.core.text import plain_name

_MEDIA_TYPE = "application/octet-stream"
A_FILE: dict[int | str, dict[str, Any]] = {200: {"description": "The file.", "content": {_MEDIA_TYPE: {}}}}


@contextmanager
def uploaded(name: str, content: bytes) -> Iterator[Path]:
    """The upload as a file, for as long as it is read. Errors don't show where it lay."""
    with TemporaryDirectory() as folder:
        path = Path(folder, _harmless_name(name))
        path.write_bytes(content)
        try:
            yield path
        except InputError as error:
            error.args = (str(error).replace(str(path), path.name),)
            raise


def written(name: str, write: Callable[[Path], None]) -> Response:
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        write(path)
        return attachment(name, path.read_bytes())


def attachment(name: str, content: bytes) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name)}"
    return Response(content, media_type=_MEDIA_TYPE, headers={"Content-Disposition": disposition})


def file_name(title: str, suffix: str) -> str:
    """Such as la-condamine-600-m.json."""
    return f"{plain_name(title)[:60].strip().replace(' ', '-')}.{suffix}"


def _harmless_name(name: str) -> str:
    """The name still hints at the activity and names the download, but can point nowhere."""
    return re.sub(r"[^\w .()-]", "_", re.split(r"[/\\]", name)[-1])[-56:].strip(". ") or "track"
