"""Bytes to text, and text to the plain form in which names are compared."""

import re
import unicodedata
from typing import BinaryIO

from groundway.core.errors import InputError, LimitError
from groundway.core.files import PathLike, readable_file

MAX_TEXT_BYTES = 100_000_000
# What editors and spreadsheets save, ranked by likelihood. A few accented names are too little to choose by.
_RANKS = {"utf_8": 0, "utf_16": 0, "utf_32": 0, "cp1252": 1, "latin_1": 2, "utf_16_le": 3, "utf_16_be": 3}
_GARBLED = 2  # on charset-normalizer's scale; UTF-16 read byte by byte scores 4


def decoded(content: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, less any byte-order mark, and the encoding that it was in."""
    from charset_normalizer import from_bytes

    allowed = [encoding] if encoding else list(_RANKS)
    matches = from_bytes(content, cp_isolation=allowed, threshold=10, preemptive_behaviour=False)
    if not matches:
        raise InputError("It is not text in a known encoding. Save it as UTF-8.")
    garbled = _GARBLED if b"\0" in content[:200] else float("inf")
    match = min(matches, key=lambda each: (each.chaos > garbled, _RANKS.get(each.encoding, 0), each))
    return str(match), match.encoding


def read_stream(stream: BinaryIO, what: str, *, max_bytes: int = MAX_TEXT_BYTES) -> str:
    """A stream's text, with plain line ends. `what` names it in errors."""
    content = stream.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise LimitError(f"The {what} is over the limit of {max_bytes:,} bytes. Give a smaller one.")
    try:
        text = decoded(content)[0]
    except InputError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"The {what} is not text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: PathLike, what: str, *, max_bytes: int = MAX_TEXT_BYTES) -> str:
    file = readable_file(path, what)
    with file.open("rb") as stream:
        return read_stream(stream, f"{what} {file}", max_bytes=max_bytes)


def folded(text: str) -> str:
    """Without case or accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return letters if letters.isascii() else "".join(each for each in letters if not unicodedata.combining(each))


def plain_name(name: str) -> str:
    """Without case, accents or punctuation, for matching what people type."""
    return re.sub(r"[\W_]+", " ", folded(name)).strip()
