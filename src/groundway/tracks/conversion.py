"""A filled document in another format."""

from collections.abc import Sequence
from typing import Any

from groundway.tracks.document import Document
from groundway.tracks.export.fit import fit_bytes
from groundway.tracks.export.geojson import geojson_bytes
from groundway.tracks.export.markup import gpx_bytes, tcx_bytes
from groundway.tracks.export.outline import outlines, placed_waypoints
from groundway.tracks.export.tables import csv_bytes, geodataframe, parquet_bytes
from groundway.tracks.repair import Repair


def converted(document: Document, repairs: Sequence[Repair], format: str) -> bytes:
    tracks = outlines(document, repairs)
    match format:
        case "gpx":
            return gpx_bytes(tracks, placed_waypoints(document))
        case "geojson":
            return geojson_bytes(tracks, placed_waypoints(document))
        case "tcx":
            return tcx_bytes(tracks)
        case "fit":
            return fit_bytes(tracks)
        case "parquet":
            return parquet_bytes(tracks, document.zone)
        case _:
            return csv_bytes(tracks)


def as_frame(document: Document, repairs: Sequence[Repair]) -> Any:
    return geodataframe(outlines(document, repairs), document.zone)
