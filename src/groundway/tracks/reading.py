"""Read tracks from any supported file, recognised by its content, or from a data frame."""

import os
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from groundway.core.errors import InputError
from groundway.core.files import PathLike, readable_file
from groundway.tracks.content import format_of, naming_the_file, unpacked
from groundway.tracks.document import Document
from groundway.tracks.log import Log
from groundway.tracks.naming import name_for
from groundway.tracks.options import ReadOptions
from groundway.tracks.recording import Recording

__all__ = ["ReadOptions", "planned_name", "read_track", "recording_of"]

# Each format's module and reader, imported on demand so that a CSV doesn't wait for lxml.
_READERS = {
    "csv": "csv.Csv",
    "fit": "fit.Fit",
    "geojson": "geojson.read_geojson",
    "gpx": "gpx.Gpx",
    "kml": "kml.Kml",
    "nmea": "nmea.Nmea",
    "parquet": "frames.read_parquet",
    "tcx": "tcx.Tcx",
    "timeline": "timeline.read_timeline",
    "frame": "frames.read_frame",
}


def read_track(source: Any, *, options: ReadOptions | None = None, **settings: Any) -> Recording:
    """Read a track file, which is recognised by its content, or a data frame.

    Args:
        source: A path to GPX, FIT, TCX, KML, KMZ, NMEA, GeoJSON, CSV or Parquet, perhaps gzipped or zipped; or a
            DataFrame, a GeoDataFrame, or a MovingPandas trajectory or collection.
        options: How to read a file that is ambiguous, and the limits on its size.
        **settings: Fields of `ReadOptions`, such as `timezone="Europe/Helsinki"`. They override `options`.

    Returns:
        Its tracks, each in time order, with notes on what was odd. It can be written in any format.

    Example:
        >>> recording = gw.read_track("ride.gpx")
        >>> recording.write("ride.fit")
    """
    options = replace(options or ReadOptions(), **settings)
    if not isinstance(source, str | os.PathLike):
        return recording_of(None, "frame", _parse("frame", source, options), [])
    path, notes = readable_file(source, "track"), list[str]()
    with naming_the_file(path):
        data = unpacked(path, options, notes)
        format = format_of(data)
        return recording_of(path, format, _parse(format, data, options), notes)


def planned_name(path: PathLike, format: str | None = None) -> str:
    """What `read_track(path).output_name(format)` will be, from the file's first bytes alone."""
    path = readable_file(path, "track")
    with naming_the_file(path):
        source_format = format_of(unpacked(path, ReadOptions(), [], head_only=True))
    return name_for(path.name, source_format, format)


def _parse(format: str, content: Any, options: ReadOptions) -> Document:
    module, _, reader = _READERS[format].partition(".")
    document: Document = getattr(import_module(f"groundway.tracks.formats.{module}"), reader)(content, options)
    options.check_points(sum(map(len, document.logs)))
    if not any(len(log.fixes) for log in document.logs):
        raise InputError(_why_no_positions(document))
    return document


def recording_of(path: Path | None, format: str, document: Document, notes: list[str]) -> Recording:
    if any(map(_clock_stands, document.logs)):
        document.logs = [_without_times(log) if _clock_stands(log) else log for log in document.logs]
        notes.append("A track's times don't advance, so it was read as having none.")
    tracks = tuple(log.track() for log in document.logs if len(log.fixes))
    return Recording(path, format, tracks, tuple(dict.fromkeys([*notes, *document.notes])), document)


def _clock_stands(log: Log) -> bool:
    """Whether all times are one placeholder, as route planners write them."""
    times = log.time_s[np.isfinite(log.time_s)]
    return bool(len(times) > 2 and np.ptp(times) < 0.01 and log.along_m[-1] > 0)


def _without_times(log: Log) -> Log:
    return replace(log, time_s=np.full(len(log), np.nan))


def _why_no_positions(document: Document) -> str:
    if document.notes:
        return f"It holds no positions that can be read. {' '.join(document.notes)}"
    if records := sum(map(len, document.logs)):
        return f"Its {records:,} records have no positions, as in an indoor activity. Give a track recorded with GPS."
    if document.waypoints():
        return "It holds waypoints, but no track or route with positions. Export the track itself."
    return "It holds no positions. Give a track recorded with GPS."
