"""JSON and JSON Lines files of validated rows."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from groundway.chat.text_files import read_text
from groundway.core.errors import InputError
from groundway.core.files import PathLike, write_atomically

MAX_FILE_BYTES = 500_000_000  # the paper's whole grid, labelled, is under 10 MB

Row = TypeVar("Row", bound=BaseModel)

_BLANK = re.compile(r"\s*")


def read_rows(path: PathLike, kind: type[Row], what: str) -> list[Row]:
    """Every object in a file that holds one, a list of them, or one a line."""
    rows = []
    for line, value in json_values(path, what):
        for fields in value if isinstance(value, list) else [value]:
            try:
                rows.append(kind.model_validate(fields))
            except ValidationError as error:
                fault = error.errors()[0]
                place = ".".join(map(str, fault["loc"]))
                cause = f"{place}: {fault['msg']}" if place else fault["msg"]
                raise InputError(f"{path}, line {line}, is not a usable {what} ({cause}). Mend that line.") from error
    if not rows:
        raise InputError(f"{path} holds no {what}. Check the path.")
    return rows


def json_values(path: PathLike, what: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value in a file, with the line that it starts on."""
    text = read_text(path, f"{what} file", max_bytes=MAX_FILE_BYTES)
    decoder, start, end, line = json.JSONDecoder(), 0, 0, 1
    while (blank := _BLANK.match(text, end)) and blank.end() < len(text):
        line += text.count("\n", start, blank.end())
        start = blank.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not JSON from line {line} on ({error}). Mend or remove that line.") from error
        yield line, value


def write_rows(path: PathLike, rows: Iterable[BaseModel]) -> None:
    lines = (json.dumps(row.model_dump(mode="json", exclude_unset=True)) + "\n" for row in rows)
    write_atomically(path, "".join(lines))
