"""Results that are reports, and the files that they can be saved as."""

import json
from abc import abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from groundway.core.files import PathLike, write_atomically
from groundway.places.briefs.tables import TABLE_SUFFIXES, table_columns, write_table
from groundway.render.blocks import Block, Heading, to_markdown, to_text
from groundway.render.results import Result

if TYPE_CHECKING:
    from groundway.maps.sources import Map

REPORT_SUFFIXES = (".json", ".geojson", ".html", ".md", ".txt", *TABLE_SUFFIXES)


class Report(Result):
    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def blocks(self) -> list[Block]:
        """Internal: the report, before it becomes text or HTML."""

    def to_json(self) -> str:
        """`to_dict()`, as indented text."""
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False, allow_nan=False) + "\n"

    def to_text(self) -> str:
        """A table for the terminal."""
        return to_text([Heading(self.title), *self.blocks()])

    def _writers(self) -> Mapping[str, Callable[[Path], None]]:
        return {
            **super()._writers(),
            ".json": lambda path: write_atomically(path, self.to_json()),
            ".md": lambda path: write_atomically(path, to_markdown([Heading(self.title, level=1), *self.blocks()])),
            ".txt": lambda path: write_atomically(path, self.to_text() + "\n"),
        }


def table_writers(rows: Callable[[], list[dict[str, Any]]]) -> dict[str, Callable[[Path], None]]:
    """By suffix, for a row of JSON for each brief."""

    def write(path: Path) -> None:
        briefs = rows()
        layer_names = dict.fromkeys(name for row in briefs for name in row.get("estimates") or ())
        published = not any("format_version" in row for row in briefs)
        write_table(path, briefs, table_columns(published=published, layer_names=layer_names))

    return dict.fromkeys(TABLE_SUFFIXES, write)


def files_of(street_map: "Map") -> list[PathLike | None]:
    return [street_map.path, street_map.scenario.path if street_map.scenario else None]
