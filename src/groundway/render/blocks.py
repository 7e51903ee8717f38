"""The parts of a report, and their Markdown, CSV and plain-text forms. Every string in a block is plain text."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from groundway.core.csv_files import csv_text

Feature = Mapping[str, Any]
Cell = str | int | float | None
Series = Mapping[str, Sequence[float | None]]

UNKNOWN = "–"
_FIGURE = re.compile(r"[-+−±]?\d[\d,.]*( ?(%|k?m²?|s|min|h|×))?( ?[±(\[][-+±\d,.%–−)\] to]*)?")


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Table:
    """None is shown as a dash, and is an empty cell in CSV."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def numeric_columns(self) -> set[int]:
        worded = {i for row in self.rows for i, cell in enumerate(row) if not _is_figure(cell)}
        return set(range(1, len(self.header))) - worded


@dataclass(frozen=True)
class BarChart:
    """One bar for each label and series: side by side, or end to end. `errors` are half-widths, by series."""

    title: str
    labels: Sequence[str]
    series: Series
    stacked: bool = False
    unit: str = ""
    maximum: float | None = None
    errors: Series = field(default_factory=dict)

    def table(self) -> Table:
        names = [f"{name} ({self.unit})" if self.unit else name for name in self.series]
        return Table(["", *names], list(zip(self.labels, *self.series.values(), strict=True)))


@dataclass(frozen=True)
class RadarChart:
    """One outline for each series, with a value from 0 to 1 on each axis."""

    title: str
    axes: Sequence[str]
    series: Series

    def table(self) -> Table:
        return Table(["", *self.axes], [[name, *values] for name, values in self.series.items()])


@dataclass(frozen=True)
class LineChart:
    """One filled line, such as heights along a route. `points` are (x, y), by rising x; a y of None is unknown."""

    title: str
    points: Sequence[tuple[float, float | None]]
    x_unit: str
    y_unit: str
    least_range: float = 0.0  # of y, so that noise doesn't look like mountains


@dataclass(frozen=True)
class MapFigure:
    features: Sequence[Feature]
    basemap: Sequence[Feature] = ()
    caption: str = ""


Block = Heading | Text | Table | BarChart | RadarChart | LineChart | MapFigure


def cell_text(cell: Cell) -> str:
    if cell is None or (isinstance(cell, float) and not math.isfinite(cell)):
        return UNKNOWN
    if isinstance(cell, float):
        return f"{cell:,.1f}".removesuffix(".0") if abs(cell) >= 10 else f"{cell:.3g}"
    return str(cell)


def to_markdown(blocks: Iterable[Block]) -> str:
    """Charts become their tables, and maps are left out."""
    parts = []
    for block in _without_pictures(blocks):
        if isinstance(block, Table):
            parts.append(_markdown_table(block))
        else:
            prefix = "#" * block.level + " " if isinstance(block, Heading) else ""
            parts.append(prefix + re.sub(r"^([#=+-])", r"\\\1", _markdown(block.text)))
    return "\n\n".join(parts) + "\n"


def to_text(blocks: Iterable[Block]) -> str:
    """For a terminal. Charts become their tables, and maps are left out."""
    text, after_heading = "", False
    for block in _without_pictures(blocks):
        text += "\n" if after_heading else "\n\n"
        text += _text_table(block) if isinstance(block, Table) else block.text
        after_heading = isinstance(block, Heading)
    return text.strip("\n")


def to_csv(table: Table) -> str:
    return csv_text(map(_known, row) for row in (table.header, *table.rows))


def _known(cell: Cell) -> Cell:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _is_figure(cell: Cell) -> bool:
    return not isinstance(cell, str) or cell in ("", "-", UNKNOWN, "unknown") or bool(_FIGURE.fullmatch(cell))


def _without_pictures(blocks: Iterable[Block]) -> Iterable[Heading | Text | Table]:
    for block in blocks:
        if isinstance(block, BarChart | RadarChart):
            yield from (Heading(block.title, level=3), block.table())
        elif not isinstance(block, LineChart | MapFigure):
            yield block


def _markdown(text: str) -> str:
    return (
        re.sub(r"[\\`*\[\]|~]|\b_|_\b", r"\\\g<0>", " ".join(text.split())).replace("&", "&amp;").replace("<", "&lt;")
    )


def _markdown_table(table: Table) -> str:
    numeric = table.numeric_columns()
    rule = ["---:" if i in numeric else "---" for i in range(len(table.header))]
    header, *rows = ([_markdown(cell_text(cell)) for cell in row] for row in (table.header, *table.rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def _text_table(table: Table) -> str:
    shown = [table.header, *table.rows] if any(table.header) else table.rows
    rows = [[" ".join(cell_text(cell).split()) for cell in row] for row in shown]
    columns, numeric = max(map(len, rows), default=0), table.numeric_columns()
    widths = [max(len(row[i]) for row in rows if i < len(row)) for i in range(columns)]
    padded = ([(c.rjust if i in numeric else c.ljust)(widths[i]) for i, c in enumerate(row)] for row in rows)
    return "\n".join("  ".join(row).rstrip() for row in padded)
