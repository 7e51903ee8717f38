"""Streets, water, green and buildings as GeoJSON, to draw under a result with no tile server."""

from typing import Any

import numpy as np
import shapely

from groundway.core.geo.arrays import Objects
from groundway.core.geo.frame import Box
from groundway.maps.access import ROAD_CLASSES
from groundway.maps.store import MapStore
from groundway.maps.themes import area_kind

_STREET_KINDS = {
    **dict.fromkeys(["motorway", "trunk", "primary", "secondary", "tertiary"], "major"),
    **dict.fromkeys(["unclassified", "residential", "living_street", "road", "busway", "pedestrian"], "street"),
    **dict.fromkeys(["service", "track", "cycleway", "path", "footway", "steps"], "path"),
    "rail": "rail",
}
_KIND_OF_CLASS = np.array([_STREET_KINDS.get(name, "") for name in ROAD_CLASSES], object)
_PIXELS_ACROSS = 4000


def basemap(store: MapStore, box: Box, *, max_features: int = 15_000) -> list[dict[str, Any]]:
    """Features with `kind` and `name`, in drawing order. A wide view drops buildings, then paths, then streets."""
    streets, buildings = store.streets.within(box), store.buildings.within(box)
    kinds = _KIND_OF_CLASS[store.streets.road_class[streets]]
    if len(streets) + len(buildings) > max_features:
        buildings = buildings[:0]
    shown = kinds != ""
    for minor in ("path", "street"):
        if shown.sum() > max_features and (shown & (kinds != minor)).any():
            shown &= kinds != minor
    streets, kinds = streets[shown], kinds[shown]
    longest = np.argsort(-store.streets.length_m[streets], kind="stable")[:max_features]
    streets, kinds = streets[longest], kinds[longest]
    return [
        *_areas(store, box, max_features // 3),
        *_features(store.buildings.geometries(buildings), ["building"] * len(buildings), [""] * len(buildings), box),
        *_features(store.streets.geometries(streets), kinds, store.streets.values(streets, "name"), box),
    ]


def _areas(store: MapStore, box: Box, limit: int) -> list[dict[str, Any]]:
    rows = store.areas.within(box)
    tag_sets, which = store.areas.distinct_tags(rows)
    kinds = np.array([area_kind(tags) for tags in tag_sets], object)[which]
    is_line = (kinds == "coast") | (kinds == "river")
    drawn = np.flatnonzero(is_line | ((store.areas.area_m2[rows] > 0) & (kinds != "beach")))
    drawn = drawn[np.lexsort((-store.areas.area_m2[rows[drawn]], kinds[drawn] != "coast"))][:limit]
    rows, kinds = rows[drawn], kinds[drawn]
    shapes = store.areas.geometries(rows)
    sea = [polygon for half in box.halves() for polygon in _sea(shapes[kinds == "coast"], half)]
    return [
        *_features(np.array(sea, object), ["water"] * len(sea), [""] * len(sea), box),
        *_features(shapes, kinds, store.areas.values(rows, "name"), box),
    ]


def _sea(coast: Objects, box: Box) -> list[Any]:
    """The parts of the box that have coastline only on their landward side. OSM draws land to the left."""
    frame = shapely.box(box.west, box.south, box.east, box.north)
    lines = shapely.get_parts(shapely.intersection(coast, frame))
    lines = lines[shapely.length(lines) > 0]
    if not len(lines):
        return []
    middle, ahead = (
        shapely.get_coordinates(shapely.line_interpolate_point(lines, share, normalized=True))
        for share in (0.5, 0.5001)
    )
    rightward = (ahead - middle)[:, ::-1] * [1, -1]
    rightward *= 1e-7 / np.hypot(*rightward.T)[:, None]
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all([*lines, frame.exterior])]))
    return [
        face
        for face in faces
        if shapely.contains_xy(face, middle + rightward).any()
        and not shapely.contains_xy(face, middle - rightward).any()
    ]


def _features(shapes: Objects, kinds: Any, names: Any, box: Box) -> list[dict[str, Any]]:
    features = []
    for half in box.halves():
        clipped = shapely.clip_by_rect(shapes, half.west, half.south, half.east, half.north)
        simple = shapely.simplify(clipped, (box.north - box.south) / _PIXELS_ACROSS, preserve_topology=False)
        rounded = shapely.transform(simple, lambda points: points.round(6))
        features += [
            {"type": "Feature", "geometry": shape.__geo_interface__, "properties": {"kind": kind, "name": name}}
            for shape, kind, name in zip(rounded, kinds, names, strict=True)
            if not shape.is_empty
        ]
    return features
