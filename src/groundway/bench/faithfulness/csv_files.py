"""Tables as spreadsheets save them."""

import csv
import io
from collections.abc import Sequence

from groundway.core.errors import InputError
from groundway.core.files import PathLike
from groundway.core.text import read_text

MAX_FILE_BYTES = 100_000_000
_HEADER_WITHIN_LINES = 20


def read_table(path: PathLike, columns: Sequence[str], what: str) -> list[tuple[int, dict[str, str]]]:
    """Each row's line number and its cells under `columns`. Any usual separator will do, and a title may come first."""
    text = read_text(path, what, max_bytes=MAX_FILE_BYTES)
    try:
        for separator in ",\t;|":
            reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            for cells in reader:
                header = [cell.strip().casefold() for cell in cells]
                if set(columns) <= set(header):
                    places = {column: header.index(column) for column in columns}
                    return [(reader.line_num, _cells(row, places)) for row in reader if "".join(row).strip()]
                if reader.line_num >= _HEADER_WITHIN_LINES:
                    break
    except csv.Error as error:
        raise InputError(f"The {what} {path} is not a table: {error}. Save it as CSV.") from error
    raise InputError(f"The {what} {path} has no header with the columns {', '.join(columns)}. Put them back.")


def trap_score(cell: str, path: PathLike, line: int) -> float:
    try:
        score = float(cell.replace(",", "."))
    except ValueError:
        score = None
    if score is None or score not in (0, 0.5, 1):
        raise InputError(f"{path}, line {line}, has the trap score {cell!r}. Write 0, 0.5 or 1.")
    return score


def _cells(row: Sequence[str], places: dict[str, int]) -> dict[str, str]:
    return {column: row[place].strip() if place < len(row) else "" for column, place in places.items()}
