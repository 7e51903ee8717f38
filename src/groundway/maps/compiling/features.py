"""Collects one layer of points, lines and polygons, measuring them in batches and keeping their shapes on disk."""

from array import array
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from groundway.core.geo.arrays import Objects, offsets_of
from groundway.core.geo.frame import metres_per_degree
from groundway.maps.compiling.tag_table import TagTable
from groundway.maps.container import Arrays
from groundway.maps.grid import UNITS_PER_DEGREE, cell_keys
from groundway.maps.store import OSM_TYPES

_BATCH = 10_000


class FeatureCollector:
    def __init__(self, layer: str, tag_table: TagTable, scratch: Path) -> None:
        self._layer, self._tag_table = layer, tag_table
        self._shapes_path = scratch / layer
        self._ids, self._types, self._tag_sets = array("q"), array("B"), array("I")
        self._pending: list[bytes] = []
        self._pending_rings: list[bool] = []
        self._batches: list[Arrays] = []

    def add(self, osm_type: str, osm_id: int, tag_set: int, wkb: bytes, *, is_ring: bool = False) -> None:
        """`is_ring` says that `wkb` is a closed line around an area."""
        self._ids.append(osm_id)
        self._types.append(OSM_TYPES.index(osm_type))
        self._tag_sets.append(tag_set)
        self._pending.append(wkb)
        self._pending_rings.append(is_ring)
        if len(self._pending) == _BATCH:
            self._flush()

    def finish(self) -> Arrays:
        self._flush()
        columns = {name: np.concatenate([batch.pop(name) for batch in self._batches]) for name in [*self._batches[0]]}
        offsets = offsets_of(columns.pop("wkb_size"))
        columns |= {
            "wkb_span": np.column_stack([offsets[:-1], offsets[1:]]),
            "cell": cell_keys(columns["bounds"]),
            "osm_id": np.asarray(self._ids),
            "osm_type": np.asarray(self._types),
            "tag_set": np.asarray(self._tag_sets),
        }
        order = np.argsort(columns["cell"], kind="stable")
        if self._layer == "buildings":
            order = order[columns["area_m2"][order] > 0]
        columns = {name: column[order] for name, column in columns.items()}
        shapes = np.memmap(self._shapes_path, np.uint8, "r") if offsets[-1] else np.zeros(0, np.uint8)
        return {**columns, **self._tag_table.name_index(columns["tag_set"]), "wkb": shapes}

    def _flush(self) -> None:
        shapes = shapely.from_wkb(np.array(self._pending, object))
        rings = np.array(self._pending_rings, bool) & (shapely.get_num_coordinates(shapes) >= 4)
        shapes[rings] = _polygons(shapes[rings])
        self._pending, self._pending_rings = [], []
        marks = shapely.centroid(shapes) if self._layer == "buildings" else shapely.point_on_surface(shapes)
        lon, lat = shapely.get_x(marks), shapely.get_y(marks)
        records = shapely.to_wkb(shapes)
        with self._shapes_path.open("ab") as file:
            file.write(b"".join(records))
        self._batches.append(
            {
                "lat": lat,
                "lon": lon,
                "area_m2": (shapely.area(shapes) * np.multiply(*metres_per_degree(lat))).astype(np.float32),
                "bounds": np.rint(shapely.bounds(shapes) * UNITS_PER_DEGREE).astype(np.int32),
                "wkb_size": np.fromiter(map(len, records), np.int64),
            }
        )


def _polygons(rings: Objects) -> Objects:
    points, owners = shapely.get_coordinates(rings, return_index=True)
    polygons: Objects = shapely.polygons(shapely.linearrings(points, indices=owners)) if len(rings) else rings
    broken = ~shapely.is_valid(polygons)
    polygons[broken] = shapely.make_valid(polygons[broken], method="structure")
    return polygons


def relation_shape(outer: list[bytes], inner: list[bytes], *, whole: bool) -> Any:
    """The area of a multipolygon from its member lines; the outer lines themselves if they don't close."""
    outer_lines, inner_lines = (shapely.from_wkb(np.array(lines, object)) for lines in (outer, inner))

    def enclosed(lines: Objects) -> Any:
        return shapely.make_valid(shapely.build_area(shapely.union_all(lines)))

    # With every member present, nesting decides and wrong roles do no harm. Without, a hole could pass for the area.
    area = enclosed(np.append(outer_lines, inner_lines)) if whole else enclosed(outer_lines) - enclosed(inner_lines)
    return area if area.area > 0 else shapely.multilinestrings(outer_lines)
