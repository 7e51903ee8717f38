"""CSV. Every line comes back as it was, with one more cell: `filled`."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from groundway.core.errors import InputError
from groundway.core.geo.arrays import Floats, Ints
from groundway.tracks.log import carried_forward
from groundway.tracks.options import ReadOptions
from groundway.tracks.repair import Repair
from groundway.tracks.sensors import plain
from groundway.tracks.tables.sheet import read_sheet
from groundway.tracks.tables.table import Table


class Csv(Table):
    def __init__(self, data: bytes, options: ReadOptions, lines_skipped: int = 0) -> None:
        self.sheet = sheet = read_sheet(data, options)
        rows = list(sheet.rows())
        self._places, self._widths = [place for place, _ in rows], [len(cells) for _, cells in rows]
        options.check_table(len(rows), max([len(sheet.header), *self._widths]))
        cells = sheet.columns(rows)
        header, columns = [column[0] for column in cells], [column[1:] for column in cells]
        sheet.check_widths(rows[:100])
        sheet.check_one_table(rows, options)
        unfinished = bool(rows) and not sheet.lines[self._places[-1][-1]].endswith(("\r", "\n"))
        last_cell = self._widths[-1] - 1 if unfinished else None
        super().__init__(
            header, columns, options, [place.start + 1 + lines_skipped for place in self._places], last_cell
        )
        if not rows:
            raise InputError("It has a header but no rows, and so no positions. Export it again.")

    def rewrite(self, repairs: Sequence[Repair]) -> bytes:
        lines = self._marked_lines()
        end = next((line[len(line.rstrip("\r\n")) :] for line in lines if line.endswith(("\r", "\n"))), "\n")
        if not lines[-1].endswith(("\r", "\n")) and lines[-1]:
            lines[-1] += end
        added: dict[int, list[tuple[float, str]]] = defaultdict(list)
        clock, direction = self._row_clock()
        for rows, repair in zip(self.rows, repairs, strict=True):
            for record, row in repair.placed_rows():
                place = self._places[rows[record]]
                lines[place.start : place.stop] = [""] * len(place)
                lines[place.start] = self._line(self.placed_row(rows, repair, record, row), rows[record]) + end
            for above, key, text in self._new_lines(rows, repair, clock, direction):
                added[self._places[above][-1]].append((key, text + end))
        for line, texts in added.items():
            lines[line] += "".join(text for _, text in sorted(texts, key=lambda pair: pair[0]))
        return "".join(lines).encode(self.sheet.encoding)

    def _marked_lines(self) -> list[str]:
        lines, sheet = list(self.sheet.lines), self.sheet
        if self.filled_column is not None:
            return lines

        def append(line: int, width: int, cell: str) -> None:
            text = lines[line].rstrip("\r\n")
            lines[line] = text + sheet.separator * (len(self.header) - width + 1) + cell + lines[line][len(text) :]

        if sheet.header_lines:
            taken = "filled" in map(plain, self.header)
            append(sheet.header_lines[-1], len(sheet.header), "groundway_filled" if taken else "filled")
        for place, width in zip(self._places, self._widths, strict=True):
            append(place[-1], width, "false")
        return lines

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
            top, bottom = sorted(rows[record : record + 2])
            for row, cells in zip(run, self.new_rows(rows, repair, record, run), strict=True):
                text, moment = self._line(cells, rows[record]), repair.after.time_s[row] * direction
                if clock is not None and np.isfinite(moment):  # keeps interleaved tracks sorted
                    yield min(max(int(np.searchsorted(clock, moment)) - 1, top), bottom - 1), moment, text
                else:
                    yield (top, -row, text) if newest_first else (rows[record], row, text)

    def _line(self, cells: list[str], like: int) -> str:
        """A row marked as filled, quoted throughout if row `like` is."""
        if self.filled_column is None:
            cells = [*cells, "true"]
        else:
            cells[self.filled_column] = "1" if self.cells[self.filled_column][like].strip() in ("0", "1") else "true"
        quoted = self.sheet.lines[self._places[like].start].count('"') >= 2 * len(self.header)
        if self.sheet.separator == " ":
            cells = [cell or "NA" for cell in cells]
        text = io.StringIO()
        quoting: Any = csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
        csv.writer(text, delimiter=self.sheet.separator, quoting=quoting).writerow(cells)
        return text.getvalue().removesuffix("\r\n")
