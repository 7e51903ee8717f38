"""GeoJSON with one line a track. Times, marks and sensors are arrays under `coordinateProperties`."""

import math
from collections.abc import Sequence
from typing import Any

from groundway.tracks.document import Document
from groundway.tracks.export.outline import Outline, iso_times, placed_waypoints
from groundway.tracks.formats.geojson_lines import PER_VERTEX, Json, feature_bytes


def geojson_bytes(outlines: Sequence[Outline], source: Document) -> bytes:
    features = [_line(outline.positioned()) for outline in outlines]
    for point in placed_waypoints(source):
        labels = {"name": point.name, "description": point.description}
        features.append(_feature("Point", [float(point.lon), float(point.lat)], labels))
    return feature_bytes({"type": "FeatureCollection", "features": features})


def _line(outline: Outline) -> Json:
    log = outline.log
    # A line needs two vertices, so a lone point is given twice.
    parts = [[*rows] * (2 if len(rows) == 1 else 1) for rows in outline.segments()]

    def shaped(values: Sequence[Any]) -> list[Any]:
        lists = [[values[row] for row in rows] for rows in parts]
        return lists if len(parts) > 1 else lists[0]

    places = zip(log.lon.round(9).tolist(), log.lat.round(9).tolist(), log.elevation_m.round(3).tolist(), strict=True)
    vertices = [place[:2] if math.isnan(place[2]) else place for place in places]
    arrays = {name: [_json_value(value) for value in values.tolist()] for name, values in outline.readings.items()}
    if any(times := iso_times(log.time_s)):
        arrays["times"] = [time or None for time in times]
    arrays["filled"] = log.filled.tolist()
    labels = {"track_id": log.track_id, "name": log.name, "sport": log.sport}
    per_vertex = {name: shaped(values) for name, values in arrays.items()}
    kind = "MultiLineString" if len(parts) > 1 else "LineString"
    return _feature(kind, shaped(vertices), labels | {PER_VERTEX: per_vertex})


def _json_value(value: object) -> object:
    if isinstance(value, float):
        return None if not math.isfinite(value) else int(value) if value.is_integer() else value
    return value if value is None or isinstance(value, str | int) else str(value)


def _feature(kind: str, coordinates: list[Any], properties: Json) -> Json:
    known = {key: value for key, value in properties.items() if value}
    return {"type": "Feature", "properties": known, "geometry": {"type": kind, "coordinates": coordinates}}
