"""One GeoJSON line, and the arrays in its properties that have a value for each vertex."""

import json
from itertools import pairwise
from typing import Any

import numpy as np

from groundway.core.geo.arrays import Ints
from groundway.tracks.document import Readings
from groundway.tracks.log import make_log
from groundway.tracks.options import ReadOptions
from groundway.tracks.repair import Repair
from groundway.tracks.tables.numbers import is_true, numbers
from groundway.tracks.tables.positions import check_axes
from groundway.tracks.tables.ratings import is_rating, rated_accuracy_m
from groundway.tracks.tables.sensors import plain
from groundway.tracks.tables.times import read_times

Json = dict[str, Any]

PER_VERTEX = "coordinateProperties"  # as togeojson and gpx.studio name it
_TIME_KEYS = ("times", "coordtimes", "timestamps", "time", "timestamp", "datetimes")


def properties_of(feature: Json) -> Json:
    return feature.get("properties") or {}


def as_cell(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def typed_like(cell: str, sample: object) -> Any:
    return None if not cell else cell if sample is None or isinstance(sample, str) else json.loads(cell)


def feature_bytes(collection: Json) -> bytes:
    return (json.dumps(collection, ensure_ascii=False) + "\n").encode("utf-8", "backslashreplace")


class Line:
    def __init__(self, feature: Json, geometry: Json, options: ReadOptions) -> None:
        self.feature, self._geometry, self._swapped = feature, geometry, options.swap_axes
        self._multi = geometry["type"] == "MultiLineString"
        parts = geometry["coordinates"] if self._multi else [geometry["coordinates"]]
        self._sizes = [len(part) for part in parts]
        self._vertices = [vertex for part in parts for vertex in part]
        properties = properties_of(feature)
        # By whether the array is under PER_VERTEX, and its key.
        self._arrays = {
            (nested, key): values
            for nested, source in ((False, properties), (True, properties.get(PER_VERTEX) or {}))
            for key, value in source.items()
            if (values := self._flattened(value)) is not None
        }
        self._time_key = next((key for name in _TIME_KEYS for key in self._arrays if plain(key[1]) == name), None)
        lon, lat, height, fourth = ([[*vertex, None, None][axis] for vertex in self._vertices] for axis in range(4))
        self._time_values = self._arrays[self._time_key] if self._time_key else fourth
        self._times = read_times([as_cell(value) for value in self._time_values], options)
        north, east = (np.array(axis, float) for axis in ((lon, lat) if self._swapped else (lat, lon)))
        check_axes(north, east)
        ratings = [(key, [*map(as_cell, values)]) for (_, key), values in self._arrays.items() if is_rating(key)]
        self.log = make_log(
            north,
            east,
            time_s=self._times.seconds,
            elevation_m=np.array(height, float),
            segment=np.repeat(np.arange(len(parts)), self._sizes),
            filled=[is_true(as_cell(value)) for value in self._arrays.get((True, "filled"), ())] or False,
            accuracy_m=rated_accuracy_m(ratings, len(north)),
            track_id=as_cell(properties.get("track_id", properties.get("id", feature.get("id")))),
            name=as_cell(properties.get("name")),
            sport=as_cell(properties.get("sport") or properties.get("activity") or properties.get("type")),
        )

    def _flattened(self, value: object) -> list[Any] | None:
        if not isinstance(value, list):
            return None
        if [len(part) if isinstance(part, list) else None for part in value] == self._sizes:
            return [item for part in value for item in part]
        return value if len(value) == len(self._vertices) else None

    def readings(self, rows: Ints) -> Readings:
        found: Readings = {}
        for key, values in self._arrays.items():
            if key not in (self._time_key, (True, "filled")):
                cells = [as_cell(values[row]) for row in rows.tolist()]
                textual = any(isinstance(value, str | list | dict | bool) for value in values)
                found[key[1]] = np.array([cell or None for cell in cells], object) if textual else numbers(cells)
        return found

    def repaired(self, feature: Json, rows: Ints, repair: Repair) -> Json:
        """A copy of `feature` with this line filled, and each of its arrays kept in step."""
        records, new = rows[repair.record].tolist(), repair.new.tolist()
        arrays = {
            key: [None if is_new else values[record] for record, is_new in zip(records, new, strict=True)]
            for key, values in self._arrays.items()
        }
        arrays[True, "filled"] = repair.after.filled.tolist()
        vertices = [self._vertices[record] for record in records]
        for row in np.flatnonzero(repair.new | repair.placed).tolist():
            vertices[row] = self._vertex(repair, row, vertices[row])
        for record, run in repair.new_runs():
            decimals = repair.time_decimals(run)
            for row in run[np.isfinite(repair.after.time_s[run])].tolist():
                text = self._times.spelled(float(repair.after.time_s[row]), decimals, rows[record])
                time = typed_like(text, self._time_values[rows[record]])
                if self._time_key:
                    arrays[self._time_key][row] = time
                else:
                    vertices[row] = [*[*vertices[row], 0][:3], time]
        return self._with(feature, rows[repair.record], vertices, arrays)

    def _vertex(self, repair: Repair, row: int, old: list[Any]) -> list[Any]:
        log = repair.after
        vertex = [round(float(log.lon[row]), 7), round(float(log.lat[row]), 7)][:: -1 if self._swapped else 1]
        height = [round(float(log.elevation_m[row]), 2)] if np.isfinite(log.elevation_m[row]) else []
        return vertex + (height if repair.new[row] else old[2:] or height)

    def _with(
        self, feature: Json, places: Ints, vertices: list[Any], arrays: dict[tuple[bool, str], list[Any]]
    ) -> Json:
        """`places` gives the vertex of the file that each value is, or follows."""
        order = np.argsort(places, kind="stable")
        edges = np.searchsorted(places[order], np.cumsum([0, *self._sizes])).tolist()
        vertices = [vertices[row] for row in order.tolist()]
        arrays = {key: [values[row] for row in order.tolist()] for key, values in arrays.items()}

        def in_parts(values: list[Any]) -> list[Any]:
            return [values[start:end] for start, end in pairwise(edges)] if self._multi else values

        properties = dict(properties_of(feature))
        properties[PER_VERTEX] = dict(properties.get(PER_VERTEX) or {})
        for (nested, key), values in arrays.items():
            holder = properties[PER_VERTEX] if nested else properties
            was_flat = len(holder.get(key, ())) == len(self._vertices)
            holder[key] = values if was_flat else in_parts(values)
        geometry = self._geometry | {"coordinates": in_parts(vertices)}
        if members := feature["geometry"].get("geometries"):
            members = [geometry if member is self._geometry else member for member in members]
            geometry = feature["geometry"] | {"geometries": members}
        return feature | {"properties": properties, "geometry": geometry}
