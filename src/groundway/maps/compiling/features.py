"""The tables of points, lines and polygons."""

from pathlib import Path
from typing import Any

import numpy as np
import shapely

from groundway.core.geo.arrays import Ints, Objects, offsets_of
from groundway.core.geo.frame import metres_per_degree
from groundway.maps.compiling.tag_table import TagTable
from groundway.maps.container import Arrays
from groundway.maps.grid import UNITS_PER_DEGREE, cell_keys


def measured(layer: str, shapes: Objects, osm_types: Ints, osm_ids: Ints, tag_sets: Ints) -> Arrays:
    """The columns of some of a layer's features, in no order. `osm_types` are indices into `OSM_TYPES`."""
    kept = shapely.area(shapes) > 0 if layer == "buildings" else ~shapely.is_empty(shapes)
    shapes = shapes[kept]
    marks = shapely.centroid(shapes) if layer == "buildings" else shapely.point_on_surface(shapes)
    lon, lat, records = shapely.get_x(marks), shapely.get_y(marks), shapely.to_wkb(shapes)
    return {
        "lat": lat,
        "lon": lon,
        "area_m2": (shapely.area(shapes) * np.multiply(*metres_per_degree(lat))).astype(np.float32),
        "bounds": np.rint(shapely.bounds(shapes) * UNITS_PER_DEGREE).astype(np.int32),
        "osm_id": osm_ids[kept].astype(np.int64),
        "osm_type": osm_types[kept].astype(np.uint8),
        "tag_set": tag_sets[kept].astype(np.uint32),
        "wkb_size": np.fromiter(map(len, records), np.int64),
        "wkb": np.frombuffer(b"".join(records), np.uint8),
    }


def feature_table(parts: list[Arrays], tag_table: TagTable, scratch: Path | None = None) -> Arrays:
    """Measured parts as one table, sorted by place. With a `scratch` file, their shapes stay out of memory."""
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0] if name != "wkb"}
    offsets = offsets_of(columns.pop("wkb_size"))
    columns |= {"wkb_span": np.column_stack([offsets[:-1], offsets[1:]]), "cell": cell_keys(columns["bounds"])}
    order = np.argsort(columns["cell"], kind="stable")
    columns = {name: column[order] for name, column in columns.items()}
    on_disk = np.memmap(scratch, np.uint8, "w+", shape=int(offsets[-1])) if scratch and offsets[-1] else None
    shapes = np.concatenate([part["wkb"] for part in parts], out=on_disk)
    return {**columns, **tag_table.name_index(columns["tag_set"]), "wkb": shapes}


def polygons(lon_lat: Any, counts: Ints) -> Objects:
    """Valid shapes from closed ways, whose vertices are end to end."""
    shapes: Objects = shapely.polygons(shapely.linearrings(lon_lat, indices=np.arange(len(counts)).repeat(counts)))
    broken = ~shapely.is_valid(shapes)
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure")
    return shapes


def relation_shapes(outer: Objects, inner: Objects, whole: Any) -> Objects:
    """The areas of multipolygons from their member lines; the outer lines themselves where they don't close."""
    # With every member present, nesting decides and wrong roles do no harm. Without, a hole could pass for the area.
    areas = _enclosed(shapely.union(outer, np.where(whole, inner, outer)))
    areas[~whole] = shapely.difference(areas[~whole], _enclosed(shapely.union(inner[~whole], inner[~whole])))
    return np.where(shapely.area(areas) > 0, areas, outer)


def _enclosed(lines: Objects) -> Objects:
    return np.asarray(shapely.make_valid(shapely.build_area(lines)))
