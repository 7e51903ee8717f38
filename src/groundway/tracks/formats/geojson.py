"""GeoJSON: lines, with times and sensors in arrays beside their coordinates, or one point a feature."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from groundway.core.errors import InputError
from groundway.core.json_files import values_in
from groundway.core.text import decoded
from groundway.tracks.document import Chunks, Document, Readings, Waypoint
from groundway.tracks.formats.geojson_lines import Json, Line, as_cell, feature_bytes, properties_of, typed_like
from groundway.tracks.options import ReadOptions
from groundway.tracks.repair import Repair
from groundway.tracks.tables.numbers import number
from groundway.tracks.tables.table import Table

_AXES = ("longitude", "latitude", "elevation")


def read_geojson(data: bytes, options: ReadOptions) -> Document:
    try:
        collection = _collection([value for _, value in values_in(decoded(data, options.encoding)[0], "It")])
        lines, points = (_of_type(collection, *kinds) for kinds in (("LineString", "MultiLineString"), ("Point",)))
        if points and not lines:
            return _Points(collection, options)
        drawn = _Lines(collection, lines, points, options)
        return _timed_points(collection, drawn, options) or drawn
    except (TypeError, KeyError, IndexError, AttributeError, ValueError, OverflowError, RecursionError) as error:
        raise InputError("Its features or coordinates are not laid out as GeoJSON's. Export it again.") from error


def _timed_points(collection: Json, drawn: Document, options: ReadOptions) -> Document | None:
    """The points, if they have the times and the lines only join them up, as many exporters write a track."""
    places = {(point.lat, point.lon) for point in drawn.waypoints()}
    if not drawn.logs or not all(
        np.isnan(log.time_s).all() and places.issuperset(zip(log.lat, log.lon, strict=True)) for log in drawn.logs
    ):
        return None
    points = _Points(collection, options)
    points.notes.append("Its timed points were read as the track. The line through them stays as it is.")
    return points if points.time_columns else None


def _collection(values: list[Any]) -> Json:
    """Any GeoJSON as a FeatureCollection."""
    if len(values) == 1 and isinstance(values[0], dict) and "features" in values[0]:
        return values[0]
    items = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    if not all(isinstance(item, dict) and item.keys() & {"geometry", "coordinates", "geometries"} for item in items):
        raise InputError("It is JSON, but not GeoJSON. Export the track as GeoJSON, GPX or CSV.")
    features = [
        item if "geometry" in item else {"type": "Feature", "properties": {}, "geometry": item} for item in items
    ]
    return {"type": "FeatureCollection", "features": features}


def _of_type(collection: Json, *kinds: str) -> list[tuple[Json, Json]]:
    """Each geometry of these kinds that has coordinates, after its feature."""
    return [
        (feature, geometry)
        for feature in collection["features"]
        for geometry in (feature.get("geometry") or {}).get("geometries", [feature.get("geometry") or {}])
        if geometry.get("type") in kinds and geometry.get("coordinates")
    ]


def _waypoint(feature: Json, point: Json) -> Waypoint:
    lon, lat = (number(as_cell(value)) for value in point["coordinates"][:2])
    return Waypoint(lat, lon, *(as_cell(properties_of(feature).get(key)) for key in ("name", "description")))


class _Lines(Document):
    def __init__(
        self, collection: Json, lines: list[tuple[Json, Json]], points: list[tuple[Json, Json]], options: ReadOptions
    ) -> None:
        super().__init__()
        self._collection = collection
        self._lines = [Line(feature, geometry, options) for feature, geometry in lines]
        for line in self._lines:
            self.add(line.log)
        self._waypoints = [_waypoint(feature, geometry) for feature, geometry in points]

    def readings(self) -> list[Readings]:
        return [line.readings(rows) for line, rows in zip(self._lines, self.rows, strict=True)]

    def waypoints(self) -> list[Waypoint]:
        return self._waypoints

    def rewrite(self, repairs: Sequence[Repair]) -> Chunks:
        redone: dict[int, Json] = {}
        for line, rows, repair in zip(self._lines, self.rows, repairs, strict=True):
            if repair.changes_anything:
                redone[id(line.feature)] = line.repaired(redone.get(id(line.feature), line.feature), rows, repair)
        features = [redone.get(id(feature), feature) for feature in self._collection["features"]]
        return [feature_bytes(self._collection | {"features": features})]


class _Points(Table):
    """Point features as a table, whose first three columns are the coordinates."""

    def __init__(self, collection: Json, options: ReadOptions) -> None:
        self._collection = collection
        self._features = [
            feature
            for feature in collection["features"]
            if not feature.get("geometry") or feature["geometry"].get("type") == "Point"
        ]
        places = [
            [*((feature.get("geometry") or {}).get("coordinates") or ()), *[None] * 3] for feature in self._features
        ]
        self._keys = list(dict.fromkeys(key for feature in self._features for key in properties_of(feature)))
        options.check_table(len(places), len(self._keys))
        cells = [[as_cell(place[axis]) for place in places] for axis in range(3)]
        cells += [[as_cell(properties_of(feature).get(key)) for feature in self._features] for key in self._keys]
        header = [*_AXES[:2], _AXES[2] if any(cells[2]) else "", *self._keys]
        super().__init__(header, cells, replace(options, lat_column="2", lon_column="1"))

    def rewrite(self, repairs: Sequence[Repair]) -> Chunks:
        mark = "filled" if self.filled_column is None else self.header[self.filled_column]
        if self.filled_column is None and mark in self._keys:
            mark = "groundway_filled"
        made = {id(old): [old | {"properties": {mark: False} | properties_of(old)}] for old in self._features}
        for rows, repair in zip(self.rows, repairs, strict=True):
            for record, row in repair.placed_rows():
                old = self._features[rows[record]]
                geometry = self._feature(self.placed_row(rows, repair, record, row), old, mark)["geometry"]
                made[id(old)][0] = old | {"geometry": geometry, "properties": properties_of(old) | {mark: True}}
            for record, run in repair.new_runs():
                old = self._features[rows[record]]
                new = [self._feature(cells, old, mark) for cells in self.new_rows(rows, repair, record, run)]
                newest_first = rows[record + 1] < rows[record]
                made[id(self._features[min(rows[record : record + 2])])] += new[::-1] if newest_first else new
        features = [feature for old in self._collection["features"] for feature in made.get(id(old), [old])]
        return [feature_bytes(self._collection | {"features": features})]

    def _feature(self, cells: list[str], like: Json, mark: str) -> Json:
        """A new feature, whose properties have the types of those in `like`."""
        coordinates = [value for value in map(number, cells[:3]) if not math.isnan(value)]
        properties = {
            key: typed_like(cell, properties_of(like).get(key)) for key, cell in zip(self._keys, cells[3:], strict=True)
        }
        geometry = {"type": "Point", "coordinates": coordinates}
        return {"type": "Feature", "properties": properties | {mark: True}, "geometry": geometry}
