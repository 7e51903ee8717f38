"""CSV. Every line comes back as it was, with one more cell: `filled`."""

import codecs
import csv
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np

from groundway.core.errors import InputError
from groundway.core.geo.arrays import Floats, Ints
from groundway.tracks.document import Chunks
from groundway.tracks.log import carried_forward
from groundway.tracks.options import ReadOptions
from groundway.tracks.repair import Repair
from groundway.tracks.tables.sensors import plain
from groundway.tracks.tables.sheet import read_sheet
from groundway.tracks.tables.table import Table
from groundway.tracks.tables.texts import BLOCK

_LINE_ENDS = ("\r", "\n")


class Csv(Table):
    def __init__(self, data: bytes, options: ReadOptions, lines_skipped: int = 0) -> None:
        self.sheet = sheet = read_sheet(data, options)
        self._body = body = sheet.body(options)
        header = [*sheet.header, *[""] * (len(body.columns) - len(sheet.header))]
        unfinished = len(body.width) and not sheet.lines[body.last_line[-1]].endswith(_LINE_ENDS)
        last_cell = int(body.width[-1]) - 1 if unfinished else None
        super().__init__(header, body.columns, options, body.first_line + 1 + lines_skipped, last_cell)
        if not len(body.width):
            raise InputError("It has a header but no rows, and so no positions. Export it again.")

    def rewrite(self, repairs: Sequence[Repair]) -> Chunks:
        lines, body = self.sheet.lines, self._body
        end = next((line[len(line.rstrip("\r\n")) :] for line in lines if line.endswith(_LINE_ENDS)), "\n")
        replaced: dict[int, str] = {}
        added: dict[int, list[tuple[float, str]]] = defaultdict(list)
        clock, direction = self._row_clock()
        for rows, repair in zip(self.rows, repairs, strict=True):
            for record, row in repair.placed_rows():
                first, last = body.first_line[rows[record]], body.last_line[rows[record]]
                replaced |= dict.fromkeys(range(first, last + 1), "")
                replaced[first] = self._lines_like([self.placed_row(rows, repair, record, row)], rows[record])[0] + end
            for above, key, text in self._new_lines(rows, repair, clock, direction):
                added[body.last_line[above]].append((key, text + end))
        encode = codecs.getincrementalencoder(self.sheet.encoding)().encode
        for start, text in self._marked_runs({*replaced, *added}, end):
            below = (text for _, text in sorted(added.get(start, ()), key=lambda pair: pair[0]))
            yield encode(replaced.get(start, text) + "".join(below))

    def _marked_runs(self, apart: set[int], end: str) -> Iterator[tuple[int, str]]:
        """The file's lines with the cell `filled`, many at a time but those to keep `apart`, after their number."""
        sheet, body = self.sheet, self._body
        tails = ["", *(sheet.separator * count + "false" for count in range(1, len(self.header) + 2))]
        tail_of = np.zeros(len(sheet.lines), np.int16)
        if self.filled_column is None:
            tail_of[body.last_line] = len(self.header) - body.width + 1
            name = "groundway_filled" if "filled" in map(plain, self.header) else "filled"
            tails.append(sheet.separator * (len(self.header) - len(sheet.header) + 1) + name)
            tail_of[sheet.header_lines[-1:]] = -1
        cuts = {*range(0, len(tail_of), BLOCK), *(np.flatnonzero(np.diff(tail_of)) + 1).tolist(), len(tail_of)}
        for start, stop in pairwise(sorted(cuts | apart | {line + 1 for line in apart})):
            text = sheet.lines.raw(start, stop)
            for line_end in ("\r\n", "\n", "\r", "") if "\r" in text else ("\n", ""):
                text = text.replace(f"{line_end}\0", tails[tail_of[start]] + (line_end or end))
            yield start, text

    def _row_clock(self) -> tuple[Floats | None, int]:
        """If the whole file is sorted by time: the rows' times, signed so that they rise, and that sign."""
        time_s = carried_forward(self._times.seconds)
        for direction in (1, -1):
            if (np.diff(time_s * direction) >= 0).all():
                return time_s * direction, direction
        return None, 1

    def _new_lines(
        self, rows: Ints, repair: Repair, clock: Floats | None, direction: int
    ) -> Iterator[tuple[int, float, str]]:
        """Each new line, with the row that it goes below and a key that orders the lines below one row."""
        newest_first = rows[0] > rows[-1] and (np.diff(rows) < 0).all()
        for record, run in repair.new_runs():
            top, bottom = sorted(rows[record : record + 2].tolist())
            texts = self._lines_like(self.new_rows(rows, repair, record, run), rows[record])
            moments = repair.after.time_s[run] * direction
            places = run if clock is None else clock.searchsorted(moments)
            for row, text, moment, place in zip(run.tolist(), texts, moments.tolist(), places.tolist(), strict=True):
                if clock is not None and math.isfinite(moment):  # keeps interleaved tracks sorted
                    yield min(max(place - 1, top), bottom - 1), moment, text
                else:
                    yield (top, -row, text) if newest_first else (rows[record], row, text)

    def _lines_like(self, rows: list[list[str]], like: int) -> list[str]:
        """Rows marked as filled, quoted throughout if row `like` is."""
        for cells in rows:
            if self.filled_column is None:
                cells.append("true")
            else:
                cells[self.filled_column] = (
                    "1" if self.cells[self.filled_column][like].strip() in ("0", "1") else "true"
                )
        quoted = self.sheet.lines[self._body.first_line[like]].count('"') >= 2 * len(self.header)
        quoting: Any = csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
        lines: list[str] = []
        writer = csv.writer(SimpleNamespace(write=lines.append), delimiter=self.sheet.separator, quoting=quoting)
        writer.writerows([[cell or "NA" for cell in cells] for cells in rows] if self.sheet.separator == " " else rows)
        return [line.removesuffix("\r\n") for line in lines]
