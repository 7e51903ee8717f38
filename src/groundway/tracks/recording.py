"""A file's tracks, and the way back to a file."""

import gc
import gzip
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from groundway.core.errors import InputError
from groundway.core.files import PathLike, refuse_overwrite, user_path, write_atomically
from groundway.tracks.document import Document
from groundway.tracks.export.outline import outlines
from groundway.tracks.export.tables import geodataframe
from groundway.tracks.naming import checked_format, format_for, name_for
from groundway.tracks.repair import Repair, repair
from groundway.tracks.track import Insertion, Track

Insertions = Sequence[Sequence[Insertion]]
# The module with each format's writer, imported on demand.
_EXPORTS = {"gpx": "markup", "tcx": "markup", "fit": "fit", "geojson": "geojson", "csv": "tables", "parquet": "tables"}


@dataclass(frozen=True, eq=False)
class Recording:
    """The tracks of one file or data frame. `notes` say what was odd about it, and how that was read."""

    path: Path | None
    format: str  # gpx, fit, tcx, kml, nmea, geojson, csv, parquet, or frame for data given in Python
    tracks: tuple[Track, ...] = field(repr=False)
    notes: tuple[str, ...]
    _document: Document = field(repr=False)

    def memory_bytes(self) -> int:
        """What this recording holds in memory, its file's content included."""
        sizes: dict[int, int] = {}
        waiting: list[Any] = [self]
        while waiting:
            if id(held := waiting.pop()) not in sizes and not (callable(held) or isinstance(held, ModuleType)):
                sizes[id(held)] = sys.getsizeof(held)
                waiting += [held.base] if isinstance(held, np.ndarray) else gc.get_referents(held)
        return sum(sizes.values())

    def output_name(self, format: str | None = None) -> str:
        """Internal: the name of the filled file: the input's, with another suffix if the format changes."""
        return name_for(self.path.name if self.path else "track", self.format, format)

    def write(self, path: PathLike, insertions: Insertions = ()) -> None:
        """Write the tracks, with one sequence of insertions for each, in the format that the suffix names."""
        path = user_path(path)
        refuse_overwrite(path, [self.path])
        content = self.to_bytes(format_for(path.name, self.format), insertions)
        write_atomically(path, gzip.compress(content, 6, mtime=0) if path.suffix.lower() == ".gz" else content)

    def to_bytes(self, format: str, insertions: Insertions = ()) -> bytes:
        format = checked_format(format)
        repairs = self._repairs(insertions, whole_seconds=format == "fit")
        if format == self.format and (content := self._document.rewrite(repairs)) is not None:
            return content
        writer = getattr(import_module(f"groundway.tracks.export.{_EXPORTS[format]}"), f"{format}_bytes")
        return bytes(writer(outlines(self._document, repairs), self._document))

    def to_geodataframe(self, insertions: Insertions = ()) -> Any:
        """One row a point, with its time, `filled`, and whatever sensors and columns the source had."""
        return geodataframe(outlines(self._document, self._repairs(insertions)), self._document)

    def _repairs(self, insertions: Insertions, *, whole_seconds: bool = False) -> list[Repair]:
        if len(insertions) not in (0, len(self.tracks)):
            raise InputError(
                f"Got insertions for {len(insertions)} tracks of {len(self.tracks)}. Give a list for each."
            )
        waiting = iter(insertions)
        return [
            repair(log, next(waiting, ()) if len(log.fixes) else (), whole_seconds=whole_seconds)
            for log in self._document.logs
        ]
