"""Places side by side."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from groundway.core.errors import InputError
from groundway.core.files import PathLike, refuse_overwrite, user_path, write_atomically
from groundway.places.briefs import tables
from groundway.places.briefs.brief import Brief
from groundway.places.briefs.export import write_briefs_as_table
from groundway.places.briefs.report import figure_blocks, source_blocks, warning_blocks
from groundway.render.blocks import Block, Heading, MapFigure, Text, to_markdown, to_text
from groundway.render.pages import notebook_html, report_page

_TITLE = "Places side by side"
_TEXT_SUFFIXES = (".json", ".html", ".md", ".txt")


@dataclass(frozen=True)
class Comparison:
    briefs: tuple[Brief, ...]

    def __post_init__(self) -> None:
        if len(self.briefs) < 2:
            raise InputError("A comparison needs two briefs or more. Give another place.")

    def to_dict(self) -> dict[str, Any]:
        return {"briefs": [brief.to_dict() for brief in self.briefs]}

    def blocks(self) -> list[Block]:
        """Internal: the report, before it becomes text or HTML."""
        fields, names = [brief.to_dict() for brief in self.briefs], self._names()
        methods = {
            (*(entry["retrieval_method"].get(key) for key in ("network_distance_m", "block_depth_m")),)
            for entry in fields
        }
        blocks: list[Block] = [
            Text(f"{name}: {brief.point.lat},{brief.point.lon}") for name, brief in zip(names, self.briefs, strict=True)
        ]
        if len(methods) > 1:
            blocks.append(Text("The distances or block depths differ, so compare the ratios and not the totals."))
        blocks += figure_blocks(fields, names)
        for name, brief in zip(names, self.briefs, strict=True):
            blocks += warning_blocks(brief.warnings, f"Warnings for {name}")
        return blocks + source_blocks(fields)

    def to_text(self) -> str:
        return to_text(self.blocks())

    def to_html(self) -> str:
        """The table, then a map of each place that has its geometry."""
        maps = [
            MapFigure(brief.features(), brief.basemap(), name)
            for name, brief in zip(self._names(), self.briefs, strict=True)
            if brief._evidence
        ]
        return report_page(_TITLE, [*self.blocks(), *maps])

    def write(self, path: PathLike) -> None:
        """Save as .html, .md, .txt, .json, .jsonl, .csv or .parquet, by the suffix."""
        path = user_path(path)
        check_comparison_path(path)
        refuse_overwrite(path, [name for brief in self.briefs if brief._evidence for name in brief._evidence.inputs])
        match path.suffix.lower():
            case ".json":
                write_atomically(path, json.dumps(self.to_dict(), indent=2, ensure_ascii=False) + "\n")
            case ".html":
                write_atomically(path, self.to_html())
            case ".md":
                write_atomically(path, to_markdown([Heading(_TITLE, level=1), *self.blocks()]))
            case ".txt":
                write_atomically(path, self.to_text() + "\n")
            case _:
                write_briefs_as_table(self.briefs, path)

    def _names(self) -> list[str]:
        return [f"{number}. {brief.title.partition(', ')[0]}" for number, brief in enumerate(self.briefs, 1)]

    def _repr_html_(self) -> str:
        return notebook_html(self.to_html())


def check_comparison_path(path: Path) -> None:
    if path.suffix.lower() not in (*_TEXT_SUFFIXES, *tables.SUFFIXES):
        raise InputError(
            f"A comparison can't be written as {path.name}. "
            f"End the name in {', '.join(_TEXT_SUFFIXES)}, .jsonl, .csv or .parquet."
        )
