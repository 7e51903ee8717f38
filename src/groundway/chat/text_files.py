"""Text files as people save them."""

import codecs

from groundway.core.errors import InputError, LimitError
from groundway.core.files import PathLike, readable_file


def read_text(path: PathLike, what: str, *, max_bytes: int) -> str:
    """A file's text with plain line ends, from UTF-8, UTF-16 or Windows-1252. `what` names it in errors."""
    file = readable_file(path, what)
    with file.open("rb") as stream:
        content = stream.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise LimitError(f"The {what} {file} is over {max_bytes:,} bytes. Give a smaller file.")
    text = _decoded(content)
    if text is None or "\0" in text:
        raise InputError(f"The {what} {file} is not text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decoded(content: bytes) -> str | None:
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if wide else ("utf-8-sig", "cp1252"):
        try:
            return content.decode(encoding)
        except UnicodeDecodeError:
            continue
    return None
