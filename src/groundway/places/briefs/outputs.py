"""The files that one brief, or several side by side, can be saved as."""

import json
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from groundway.core.errors import InputError
from groundway.core.extras import require
from groundway.core.files import PathLike, refuse_overwrite, user_path, write_atomically
from groundway.places.briefs.tables import TABLE_SUFFIXES, table_columns, write_table
from groundway.render.blocks import Block, Heading, to_markdown, to_text
from groundway.render.results import Result

REPORT_SUFFIXES = (".json", ".geojson", ".html", ".md", ".txt", *TABLE_SUFFIXES)
_LIBRARY_OF_SUFFIX = {".gpkg": "geopandas", ".parquet": "pyarrow", ".geoparquet": "pyarrow"}


class Report(Result):
    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def blocks(self) -> list[Block]:
        """Internal: the report, before it becomes text or HTML."""

    @abstractmethod
    def _rows(self) -> list[dict[str, Any]]:
        """Each brief's JSON."""

    @abstractmethod
    def _inputs(self) -> list[PathLike | None]: ...

    def to_json(self) -> str:
        """`to_dict()`, as indented text."""
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False, allow_nan=False) + "\n"

    def to_text(self) -> str:
        """A table for the terminal."""
        return to_text([Heading(self.title), *self.blocks()])

    def write(self, path: PathLike) -> None:
        """Save as .json, .geojson, .html, .md, .txt, .jsonl, .csv, .parquet or (one brief) .gpkg, by the suffix."""
        refuse_overwrite(user_path(path), self._inputs())
        super().write(path)

    def _writers(self) -> Mapping[str, Callable[[Path], None]]:
        return {
            **super()._writers(),
            ".json": lambda path: write_atomically(path, self.to_json()),
            ".md": lambda path: write_atomically(path, to_markdown([Heading(self.title, level=1), *self.blocks()])),
            ".txt": lambda path: write_atomically(path, self.to_text() + "\n"),
            **dict.fromkeys(TABLE_SUFFIXES, self._write_table),
        }

    def _write_table(self, path: Path) -> None:
        rows = self._rows()
        layer_names = dict.fromkeys(name for row in rows for name in row.get("estimates") or ())
        published = not any("format_version" in row for row in rows)
        write_table(path, rows, table_columns(published=published, layer_names=layer_names))


def check_suffix(path: Path, suffixes: Sequence[str]) -> None:
    """Raise before the work, if `path` is in none of these formats, or in one whose library is missing."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"The result can't be written as {path.name}. End the name in one of: {', '.join(suffixes)}.")
    if library := _LIBRARY_OF_SUFFIX.get(path.suffix.lower()):
        require(library, extra="tables")
