"""Delimited text split into a header and rows, whatever its separator, encoding or title lines."""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice, zip_longest
from typing import NamedTuple

import numpy as np

from groundway.core.errors import InputError, LimitError
from groundway.core.files import PathLike
from groundway.core.geo.arrays import Ints
from groundway.core.text import decoded, read_text
from groundway.tracks.options import ReadOptions
from groundway.tracks.tables.columns import position_columns
from groundway.tracks.tables.numbers import degrees
from groundway.tracks.tables.positions import find_pair
from groundway.tracks.tables.sensors import plain
from groundway.tracks.tables.texts import BLOCK, Texts

MAX_COLUMNS = 1000
_SEPARATORS = (",", ";", "\t", "|", " ")
_HEADER_WITHIN_LINES = 200
# A spreadsheet that opened a file with the wrong separator saves each line as one quoted cell.
_WRAPPED = re.compile(r'^"((?:[^"]|"")*+)"([\r\n]*)$')
_DIGIT = re.compile(r"\d")
_ODD_LINE = re.compile(r'\0(?:"?[#/`]|[^\d\0]*\0)')  # perhaps a comment, or no data
_CHUNK_CHARACTERS = 1 << 18

Row = tuple[range, list[str]]  # the lines that it takes, and its cells


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table and the lines it came from."""

    lines: Texts  # with their line ends
    separator: str
    header: list[str]  # "1", "2" and so on if the file has none
    header_lines: range
    encoding: str = "utf_8"

    def rows(self, start: int | None = None) -> Iterator[Row]:
        """Each row below the header, or from the line `start` on, that has content."""
        for lines, cells in _records(self.lines, self.separator, start or self.header_lines.stop):
            if len(cells) > MAX_COLUMNS:
                raise LimitError(f"Line {lines.stop} has more cells than the limit of {MAX_COLUMNS:,}. Remove some.")
            if "".join(cells).strip(" \t\x1a\xa0") and not _is_comment(cells) and cells != self.header:
                yield lines, cells

    def body(self, options: ReadOptions) -> "Body":
        """All the rows, checked to be one table within the limits."""
        columns, shapes, count, at = (
            [Texts() for _ in self.header],
            [np.empty((3, 0), np.int32)],
            0,
            self.header_lines.stop,
        )
        while at < len(self.lines):
            if block := self._plain_block(at):
                shape = np.arange(at, at + len(block[0])) * np.array([[1], [1], [0]]) + [[0], [0], [len(block)]]
            elif rows := list(islice(self.rows(at), BLOCK)):
                self._check_one_table(rows if count else dropwhile(_has_no_digits, rows), options)
                shape = np.array([(lines[0], lines[-1], len(cells)) for lines, cells in rows]).T
                block = list(zip_longest(*(cells for _, cells in rows), fillvalue=""))
            else:
                break
            options.check_table(count + len(block[0]), max(len(columns), len(block)))
            columns += [Texts([""] * count) for _ in block[len(columns) :]]
            for number, column in enumerate(columns):
                column.extend(block[number] if number < len(block) else [""] * len(block[0]))
            shapes.append(shape.astype(np.int32))
            count, at = count + len(block[0]), int(shape[1, -1]) + 1
        if len(columns) >= len(self.header) + 2:
            self.check_widths(list(islice(self.rows(), 100)))
        return Body([column.compact() for column in columns], *np.hstack(shapes))

    def _plain_block(self, start: int) -> list[Sequence[str]] | None:
        """The columns of many lines at once, if each line is one row of one width."""
        text, mark = self.lines.raw(start, start + BLOCK), self.separator
        if mark == " " or _ODD_LINE.search(f"\0{text}") or not text.endswith("\n\0"):
            return None
        if '"' in text:
            return self._quoted_block(text[:-1].split("\0"))
        text = text.replace("\r\n", "\n") if "\r" in text else text
        cells = text.replace("\n\0", f"{mark}\0{mark}").split(mark)[:-1]
        step = cells.index("\0") + 1
        if "\r" in text or step > MAX_COLUMNS or cells[step - 1 :: step] != ["\0"] * text.count("\0"):
            return None
        return None if self.header[0] in cells[::step] else [cells[column::step] for column in range(step - 1)]

    def _quoted_block(self, lines: list[str]) -> list[Sequence[str]] | None:
        try:
            rows = list(csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True))
            columns: list[Sequence[str]] = list(zip(*rows, strict=True))
        except (csv.Error, ValueError):
            return None
        return columns if len(rows) == len(lines) and len(columns) <= MAX_COLUMNS and self.header not in rows else None

    def columns(self, rows: Sequence[Row]) -> list[Sequence[str]]:
        """The rows' cells, column by column, with the header's on top."""
        return list(zip_longest(self.header, *(cells for _, cells in rows), fillvalue=""))

    def check_widths(self, rows: Sequence[Row]) -> None:
        """Refuse decimal commas between comma separators, which would read as other numbers in other columns."""
        split = [
            cells
            for _, cells in rows
            if len(cells) >= len(self.header) + 2 and cells[-1].strip() and not any("." in cell for cell in cells)
        ]
        if self.separator == "," and len(split) > len(rows) / 2:
            raise InputError(
                "Rows have more cells than the header: commas seem to be both separator and decimal mark. "
                "Save it with semicolons between the cells, or with decimal points."
            )

    def _check_one_table(self, rows: Iterable[Row], options: ReadOptions) -> None:
        """Refuse a second header below some data: the cells below it would be read as the first one's columns."""
        names = [plain(name) for name in self.header]
        for lines, cells in filter(_has_no_digits, rows):
            differs = any(plain(cell) != name for cell, name in zip(cells, names, strict=False))
            named = position_columns([*map(_if_a_name, cells)], options) if differs else None
            if named and len(named[0]) == 2 and not named[1]:
                raise InputError(
                    f"Line {lines.start + 1} begins another table, with other columns. Save each as a file of its own."
                )


class Body(NamedTuple):
    """A table's cells, column by column; and for each row its first line, its last, and how many cells it has."""

    columns: list[Sequence[str]]
    first_line: Ints
    last_line: Ints
    width: Ints


def read_sheet(data: bytes, options: ReadOptions, *, numbered: bool = False) -> Sheet:
    """The table whose header names positions. It may lack one if `numbered`, or if `options` give the columns."""
    text, encoding = decoded(data, options.encoding)
    lines = _lines(text)
    top, numbered = lines[:_HEADER_WITHIN_LINES], numbered or bool(options.lat_column and options.lon_column)
    separator, (place, header) = _find_header(top, options) or _usual_shape(top, numbered)
    return Sheet(lines, separator, header, place, "utf_8_sig" if data.startswith(codecs.BOM_UTF8) else encoding)


def named_rows(path: PathLike, columns: Sequence[str], what: str) -> list[tuple[int, dict[str, str]]]:
    """Each row's line number and its cells under `columns`, in the table whose header has them all."""
    lines = _lines(read_text(path, what))
    for separator in _SEPARATORS:
        for place, header in _records(lines[:_HEADER_WITHIN_LINES], separator, 0):
            if {*map(plain, columns)} <= {*(names := [plain(cell) for cell in header])}:
                places = {column: names.index(plain(column)) for column in columns}
                return [
                    (at.stop, {name: "".join(cells[column : column + 1]).strip() for name, column in places.items()})
                    for at, cells in Sheet(lines, separator, header, place).rows()
                ]
    raise InputError(f"The {what} {path} has no header with the columns {', '.join(columns)}. Put them back.")


def _lines(text: str) -> Texts:
    lines = Texts.of(_line_blocks(text.lstrip("\ufeff").replace("\0", "")))
    if all(_WRAPPED.fullmatch(line) for line in lines[:_HEADER_WITHIN_LINES] if line.strip()):
        return Texts.of([[_WRAPPED.sub(lambda match: match[1].replace('""', '"') + match[2], line) for line in lines]])
    return lines


def _line_blocks(text: str) -> Iterator[list[str]]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + _CHUNK_CHARACTERS) + 1 or len(text)
        yield io.StringIO(text[start:end], newline="").readlines()
        start = end


def split_line(line: str, separator: str) -> list[str]:
    return next(_records([line], separator, 0))[1]


def _has_no_digits(row: Row) -> bool:
    return not _DIGIT.search("".join(row[1]))


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("#", "//", "```")) and (not any(cells[1:]) or cells[0].startswith(("# ", "// ")))


def _records(lines: Sequence[str], separator: str, start: int) -> Iterator[Row]:
    """Split lines into cells. A quote that is never properly closed spoils its own line only."""
    while start < len(lines):
        if '"' not in (line := lines[start]) and separator != " ":
            cells, count = line.rstrip("\r\n").split(separator), 1
        else:
            cells, count = _quoted_record(lines, separator, start)
        yield range(start, start + count), cells
        start += count


def _quoted_record(lines: Sequence[str], separator: str, start: int) -> tuple[list[str], int]:
    onward = (lines[at] if separator != " " else lines[at].strip() + "\n" for at in range(start, len(lines)))
    reader = csv.reader(onward, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        line = lines[start].rstrip("\r\n")
    if line.count('"') % 2 == 0 and len(line) < csv.field_size_limit():
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True)), 1
    return line.split(separator), 1


def _find_header(lines: Sequence[str], options: ReadOptions) -> tuple[str, Row] | None:
    """The separator, and the row that best names the position columns and has positions below it."""
    found = []
    for separator in sorted(_SEPARATORS, key=lambda mark: -sum(mark in line for line in lines[-9:]) * (mark != " ")):
        for lacks_data, doubt, row in _headers(lines, separator, options):
            if not lacks_data and not doubt:
                return separator, row
            found.append(((lacks_data, doubt, separator == " ", row[0].start), (separator, row)))
    return min(found, key=lambda header: header[0])[1] if found else None


def _headers(lines: Sequence[str], separator: str, options: ReadOptions) -> Iterator[tuple[bool, int, Row]]:
    """Each row that could be the header, after whether no position stands below it and how unsure its names are."""
    for place, cells in _records(lines, separator, 0):
        if len(cells) > MAX_COLUMNS or not (named := position_columns([*map(_if_a_name, cells)], options)):
            continue
        columns, doubt = named
        below = (row for _, row in _records(lines, separator, place.stop) if len(row) > max(columns))
        if len(columns) == 2:
            has_data = any(all(math.isfinite(degrees(row[column])) for column in columns) for row in below)
        elif not (has_data := any(find_pair(row[columns[0]]) for row in below)):
            continue
        yield not has_data, doubt, (place, cells)


def _if_a_name(cell: str) -> str:
    """Spares the search for names all the cells that plainly hold data."""
    return "" if len(cell) > 80 or cell.lstrip(" -")[:1].isdigit() else cell


def _usual_shape(lines: Sequence[str], numbered: bool) -> tuple[str, Row]:
    """The table's shape where no row names a position: enough for columns given by number, or for a clear error."""
    filled = [line for line in lines if line.strip()]
    separator = next((mark for mark in "\t;|," if sum(mark in line for line in filled) > len(filled) / 2), " ")
    rows = list(_records(lines, separator, 0))
    widths = [len(cells) for _, cells in rows if any(cells)] or [0]
    width = max(set(widths), key=lambda width: (widths.count(width), width))
    place, cells = next(((place, cells) for place, cells in rows if len(cells) >= width and any(cells)), (range(0), []))
    if sum(math.isfinite(degrees(cell)) for cell in cells) < 2:
        return separator, (place, cells)
    if not numbered:
        raise InputError(
            "No row names the columns. Add a header, or number them from 1 in `lat_column` and `lon_column`, and "
            "for a track `time_column`."
        )
    names = [str(count + 1) for count in range(len(cells))]
    if cells[-1] in ("true", "false"):
        names[-1] = "filled"
    return separator, (range(place.start, place.start), names)
