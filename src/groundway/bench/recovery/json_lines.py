"""JSON Lines files, as any editor or shell may have saved them."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from groundway.core.errors import InputError
from groundway.core.files import PathLike, readable_file
from groundway.models.structured import first_problem
from groundway.tracks.content import decoded

Row = TypeVar("Row", bound=BaseModel)


def numbered_lines(path: PathLike, what: str) -> Iterator[tuple[str, str]]:
    """Each line that isn't blank, after the words that say where it is."""
    text = decoded(readable_file(path, what).read_bytes())[0].removeprefix("\ufeff")
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if line.strip():
            yield f"Line {number} of the {what} {path}", line.strip()


def parse_line(where: str, line: str, shape: type[Row]) -> Row:
    try:
        return shape.model_validate_json(line)
    except ValidationError as error:
        raise InputError(f"{where} can't be used: {first_problem(error)}. Correct or remove it.") from error


def to_lines(rows: Iterable[Any]) -> str:
    return "".join(json.dumps(row, separators=(",", ":"), allow_nan=False) + "\n" for row in rows)
