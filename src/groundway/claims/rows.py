"""Files of claims and of questions: JSON Lines, however they were saved."""

import json
import math
from typing import Any, BinaryIO

from groundway.core.errors import InputError, LimitError
from groundway.core.files import PathLike, readable_file

MAX_FILE_BYTES = 100_000_000


def read_rows(path: PathLike, key: str) -> list[dict[str, Any]]:
    """Every row, once all are known to hold text under `key`. Blank lines are passed over."""
    file = readable_file(path, f"{key}s file")
    with file.open("rb") as stream:
        text = read_text(stream, str(file))
    # Not splitlines(), which also cuts at characters that JSON allows inside a string.
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    rows = [_row(line, key, f"{file}, line {number}") for number, line in enumerate(lines, 1) if line.strip()]
    if not rows:
        raise InputError(f'{file} holds no rows. Write one JSON object a line, such as {{"{key}": "..."}}.')
    return rows


def read_text(stream: BinaryIO, source: str = "The input") -> str:
    """UTF-8, UTF-16 or UTF-32 text, with or without a byte order mark."""
    content = stream.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise LimitError(f"{source} is over {MAX_FILE_BYTES // 10**6} MB. Split it into smaller parts.")
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise InputError(f"{source} is not Unicode text (byte {error.start}). Save it as UTF-8.") from error


def _row(line: str, key: str, where: str) -> dict[str, Any]:
    remedy = f'Write one JSON object a line, such as {{"{key}": "..."}}.'
    try:
        # NaN is not JSON, though pandas and Python write it; null is what it means.
        row = json.loads(line.strip().lstrip("\ufeff"), parse_constant=lambda _: None, parse_float=_finite)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not JSON ({getattr(error, 'msg', 'too long or too deep')}). {remedy}") from error
    if not isinstance(row, dict) or not isinstance(row.get(key), str):
        raise InputError(f'{where} has no text under "{key}". {remedy}')
    return row


def _finite(digits: str) -> float | None:
    value = float(digits)
    return value if math.isfinite(value) else None
