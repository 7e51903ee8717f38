"""JSON and JSON Lines files, however they were saved."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from groundway.core.errors import InputError
from groundway.core.files import PathLike
from groundway.core.text import MAX_TEXT_BYTES, read_text

if TYPE_CHECKING:
    from pydantic import BaseModel, ValidationError

Row = TypeVar("Row", bound="BaseModel")

# Files joined by `cat` keep their byte-order marks, and GeoJSON sequences have record separators.
_BETWEEN_VALUES = re.compile(r"[\s\ufeff\x1e\0]*")
# NaN is not JSON, though pandas and Python write it; null is what it means.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


def json_values(path: PathLike, what: str, *, max_bytes: int = MAX_TEXT_BYTES) -> Iterator[tuple[int, Any]]:
    """Each JSON value in a file, after the line that it starts on."""
    return values_in(read_text(path, what, max_bytes=max_bytes), f"The {what} {path}")


def values_in(text: str, where: str) -> Iterator[tuple[int, Any]]:
    start, end, line = 0, 0, 1
    while (blank := _BETWEEN_VALUES.match(text, end)) and blank.end() < len(text):
        line += text.count("\n", start, blank.end())
        start = blank.end()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause, line = getattr(error, "msg", "too long or too deep"), getattr(error, "lineno", line)
            raise InputError(f"{where} is not JSON from line {line} on ({cause}). Mend that line.") from error
        yield line, value


def json_rows(path: PathLike, what: str, *, max_bytes: int = MAX_TEXT_BYTES) -> Iterator[tuple[int, Any]]:
    """Each row, after its line, of a file that holds one, a list of them, or one a line."""
    for line, value in json_values(path, what, max_bytes=max_bytes):
        yield from ((line, row) for row in (value if isinstance(value, list) else [value]))


def validated(fields: Any, shape: type[Row], where: str) -> Row:
    from pydantic import ValidationError

    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{where} can't be used ({first_problem(error)}). Mend or remove it.") from error


def first_problem(error: "ValidationError") -> str:
    """Where and what, without the offending value."""
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {problem['msg']}" if place else problem["msg"]


def to_lines(rows: Iterable[Any]) -> str:
    return "".join(json.dumps(row, separators=(",", ":"), allow_nan=False) + "\n" for row in rows)
