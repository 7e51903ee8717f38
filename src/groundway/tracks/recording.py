"""A file's tracks, and the way back to a file."""

import gzip
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from groundway.core.errors import InputError
from groundway.core.files import PathLike, atomic_path, refuse_overwrite, user_path
from groundway.core.geo.arrays import Ints
from groundway.tracks.document import Chunks, Document, Readings, Waypoint
from groundway.tracks.export.outline import outlines
from groundway.tracks.export.tables import geodataframe
from groundway.tracks.log import Log
from groundway.tracks.naming import checked_format, format_for, name_for
from groundway.tracks.repair import Repair, repair
from groundway.tracks.track import Insertion, Track

Insertions = Sequence[Sequence[Insertion]]
# The module with each format's writer, imported on demand.
_EXPORTS = {"gpx": "markup", "tcx": "markup", "fit": "fit", "geojson": "geojson", "csv": "tables", "parquet": "tables"}


class Redrawn(NamedTuple):
    """A track on another line."""

    track: Track
    point: Ints  # of the old track, for each of the new one's points; -1 for none
    columns: Readings


@dataclass(frozen=True, eq=False)
class Recording:
    """The tracks of one file or data frame. `notes` say what was odd about it, and how that was read."""

    path: Path | None
    format: str  # gpx, fit, tcx, kml, nmea, geojson, csv, parquet, timeline, or frame for data given in Python
    tracks: tuple[Track, ...] = field(repr=False)
    notes: tuple[str, ...]
    _document: Document = field(repr=False)

    def output_name(self, format: str | None = None) -> str:
        """Internal: the name of the filled file: the input's, with another suffix if the format changes."""
        return name_for(self.path.name if self.path else "track", self.format, format)

    def write(self, path: PathLike, insertions: Insertions = ()) -> None:
        """Write the tracks, with one sequence of insertions for each, in the format that the suffix names."""
        path = user_path(path)
        refuse_overwrite(path, [self.path])
        chunks = self._chunks(format_for(path.name, self.format), insertions)
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            file.writelines([gzip.compress(b"".join(chunks), 6, mtime=0)] if path.suffix.lower() == ".gz" else chunks)

    def to_bytes(self, format: str, insertions: Insertions = ()) -> bytes:
        return b"".join(self._chunks(format, insertions))

    def _chunks(self, format: str, insertions: Insertions) -> Chunks:
        format = checked_format(format)
        repairs = self._repairs(insertions, whole_seconds=format == "fit")
        if format == self.format and (chunks := self._document.rewrite(repairs)) is not None:
            return chunks
        writer = getattr(import_module(f"groundway.tracks.export.{_EXPORTS[format]}"), f"{format}_bytes")
        return [writer(outlines(self._document, repairs), self._document)]

    def to_geodataframe(self, insertions: Insertions = ()) -> Any:
        """One row a point, with its time, `filled`, and whatever sensors and columns the source had."""
        return geodataframe(outlines(self._document, self._repairs(insertions)), self._document)

    def redrawn(self, tracks: Sequence[Redrawn]) -> "Recording":
        """Internal: other lines for the tracks, whose points keep their sensors. It has no file of its own to edit."""
        old = [pair for pair in zip(self._document.logs, self._document.readings(), strict=True) if len(pair[0].fixes)]
        kept = [
            {
                name: np.where(new.point < 0, _unknown(values), values[log.fixes[new.point]])
                for name, values in readings.items()
            }
            | new.columns
            for new, (log, readings) in zip(tracks, old, strict=True)
        ]
        document = _Made([Log(**vars(new.track)) for new in tracks], kept, self._document)
        return replace(self, tracks=tuple(new.track for new in tracks), _document=document)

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


class _Made(Document):
    def __init__(self, logs: list[Log], readings: list[Readings], source: Document) -> None:
        super().__init__()
        self.logs, self._readings, self._source, self.zone = logs, readings, source, source.zone

    def readings(self) -> list[Readings]:
        return self._readings

    def waypoints(self) -> list[Waypoint]:
        return self._source.waypoints()


def _unknown(values: Any) -> Any:
    return np.nan if values.dtype.kind == "f" else None
