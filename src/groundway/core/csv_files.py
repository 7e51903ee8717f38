"""Writing CSV that a spreadsheet shows, and doesn't run."""

import csv
import io
import re
from collections.abc import Iterable
from typing import TextIO

_FORMULA = re.compile(r" *(?!-\d+(\.\d+)?\Z)[=+\-@\t\r]")


def spreadsheet_text(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def write_csv(file: TextIO, rows: Iterable[Iterable[object]]) -> None:
    """None is an empty cell. Open the file with `newline=""`."""
    csv.writer(file).writerows([spreadsheet_text(c) if isinstance(c, str) else c for c in row] for row in rows)


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    write_csv(text, rows)
    return text.getvalue()
