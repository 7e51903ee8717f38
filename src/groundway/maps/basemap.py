"""Streets, water, green, buildings and districts as GeoJSON, to draw under a result with no tile server."""

from typing import Any

import numpy as np
import shapely

from groundway.core.geo.arrays import Objects
from groundway.core.geo.frame import Box
from groundway.core.geo.geojson import feature
from groundway.maps.access import ROAD_CLASSES
from groundway.maps.sea import sea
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
_PLACE_RANKS = ("city", "town", "borough", "suburb", "village", "quarter", "neighbourhood", "hamlet")
_MOST_DISTRICTS = 300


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
        *_districts(store, box),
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
    water = [polygon for half in box.halves() for polygon in sea(store, half)]
    return [
        *_features(np.array(water, object), ["water"] * len(water), [""] * len(water), box),
        *_features(shapes, kinds, store.areas.values(rows, "name"), box),
    ]


def _districts(store: MapStore, box: Box) -> list[dict[str, Any]]:
    """Named places as points, the grandest first, since those are the labels to keep."""
    rows = store.places.within(box)
    rows = rows[box.contains(store.places.lat[rows], store.places.lon[rows])]
    ranks = store.places.values(rows, "place")
    rows = np.concatenate([rows[ranks == rank] for rank in _PLACE_RANKS])[:_MOST_DISTRICTS]
    points = shapely.points(store.places.lon[rows], store.places.lat[rows])
    return _features(points, ["district"] * len(rows), store.places.values(rows, "name"), box)


def principal_place(store: MapStore) -> str | None:
    """The name of the grandest place on the map."""
    return next(
        (place["properties"]["name"] for half in store.info.bounds.halves() for place in _districts(store, half)), None
    )


def _features(shapes: Objects, kinds: Any, names: Any, box: Box) -> list[dict[str, Any]]:
    features = []
    for half in box.halves():
        clipped = shapely.clip_by_rect(shapes, half.west, half.south, half.east, half.north)
        simple = shapely.simplify(clipped, (box.north - box.south) / _PIXELS_ACROSS, preserve_topology=False)
        rounded = shapely.transform(simple, lambda points: points.round(6))
        features += [
            feature(shape.__geo_interface__, kind=kind, name=name)
            for shape, kind, name in zip(rounded, kinds, names, strict=True)
            if not shape.is_empty
        ]
    return features
