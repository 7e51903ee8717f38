"""Places side by side."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from groundway.core.errors import InputError
from groundway.core.files import PathLike
from groundway.places.briefs.brief import Brief
from groundway.places.briefs.outputs import Report, table_writers
from groundway.places.briefs.report import figure_blocks, source_blocks, warning_blocks
from groundway.render.blocks import Block, MapFigure, Text
from groundway.render.pages import report_page


@dataclass(frozen=True)
class Comparison(Report):
    """Two or more `briefs`, with a column for each."""

    briefs: tuple[Brief, ...]
    title = "Places side by side"

    def __post_init__(self) -> None:
        if len(self.briefs) < 2:
            raise InputError("A comparison needs two briefs or more. Give another place.")

    def to_dict(self) -> dict[str, Any]:
        return {"briefs": [brief.to_dict() for brief in self.briefs]}

    def blocks(self) -> list[Block]:
        fields, names = [brief.figures() for brief in self.briefs], self._names()
        methods = {
            (*(entry["retrieval_method"].get(key) for key in ("network_distance_m", "block_depth_m")),)
            for entry in fields
        }
        blocks: list[Block] = [
            Text(f"{name}: {brief.point.lat},{brief.point.lon}") for name, brief in zip(names, self.briefs, strict=True)
        ]
        if len(methods) > 1:
            blocks.append(Text("The distances or block depths differ, so compare the ratios and not the totals."))
        blocks += figure_blocks(fields, [brief.places for brief in self.briefs], names)
        for name, brief in zip(names, self.briefs, strict=True):
            blocks += warning_blocks(brief.warnings, f"Warnings for {name}")
        return blocks + source_blocks(fields)

    def features(self) -> list[dict[str, Any]]:
        return [feature for brief in self.briefs for feature in brief.features()]

    def to_html(self) -> str:
        """The table, then a map of each place that has its geometry."""
        maps = [
            MapFigure(brief.features(), brief.basemap(), name)
            for name, brief in zip(self._names(), self.briefs, strict=True)
            if brief._survey
        ]
        return report_page(self.title, [*self.blocks(), *maps])

    def _writers(self) -> Mapping[str, Callable[[Path], None]]:
        return {**super()._writers(), **table_writers(lambda: self.to_dict()["briefs"])}

    def _inputs(self) -> list[PathLike | None]:
        return [name for brief in self.briefs for name in brief._inputs()]

    def _names(self) -> list[str]:
        return [f"{number}. {brief.title.partition(', ')[0]}" for number, brief in enumerate(self.briefs, 1)]
