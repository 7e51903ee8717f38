"""A brief's geometry as GeoJSON features. Each has a `role`; those from the map have an `osm_id`."""

import json
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely

from groundway.core.geo.geojson import Feature, feature, point_feature
from groundway.maps.basemap import basemap
from groundway.maps.rasters import split_at_antimeridian
from groundway.places.briefs.survey import Survey
from groundway.places.catchments.clusters import CELL_M
from groundway.places.catchments.contents import box_of, valid

_GROUPS = {
    "health": ("health",),
    "groceries": ("food_shop",),
    "eating": ("food", "nightlife", "ice_cream"),
    "education": ("education", "library"),
    "transport": ("transit_stop",),
    "outdoors": ("green_space", "playground", "sport", "beach"),
    "sights": ("culture", "sight", "lodging", "place_of_worship"),
}
_SHUT_IN = "no way in reach comes within 100 m of it at its level, but across water, a railway, a motorway or a wall"


def drawn_features(survey: Survey) -> list[Feature]:
    start = survey.starts[0]
    circle = shapely.Point(start.xy).buffer(survey.options.reach_m, quad_segs=32)
    circle_label = (
        f"{survey.options.reach_m:g} m in a straight line: {circle.area / survey.area.area:.1f} times the area"
    )
    streets = shapely.multilinestrings(survey.lines) or shapely.MultiLineString()
    moves = [shapely.LineString([(0, 0), start.xy])] if start.moved_m >= 1 else []
    return [
        _catchment(survey),
        *_features(survey, [circle], [{"role": "circle", "label": circle_label}]),
        *_features(survey, [shapely.line_merge(streets)], [{"role": "reached"}]),
        *(_pois(survey) if survey.options.published else _places(survey)),
        *_features(survey, moves, [{"role": "origin", "label": f"Moved {start.moved_m:.0f} m"} for _ in moves]),
        *_features(survey, [shapely.Point(0, 0)], [{"role": "origin", "label": "Chosen point"}]),
    ]


def drawn_basemap(survey: Survey) -> list[Feature]:
    distance_m = survey.options.reach_m
    circle = shapely.Point(survey.starts[0].xy).buffer(distance_m)
    # A picture is wider than it is high, and has a margin.
    return basemap(survey.store, box_of(survey.area | circle, survey.frame, pad_m=0.7 * distance_m + 150))


def audit_features(survey: Survey) -> list[Feature]:
    starts = [{"role": "start", "name": start.street, "moved_m": round(start.moved_m, 1)} for start in survey.starts]
    features = [
        _catchment(survey),
        *_features(survey, [shapely.Point(0, 0)], [{"role": "origin"}]),
        *_features(survey, shapely.points([start.xy for start in survey.starts]), starts),
        *_streets(survey),
        *_pois(survey),
        *_buildings(survey),
    ]
    return features if survey.options.published else [*features, *_nearest(survey), *_cluster_cells(survey)]


def _catchment(survey: Survey) -> Feature:
    label = f"Within {survey.options.reach_m:g} m on foot"
    properties = {"role": "catchment", "label": label, "area_m2": round(survey.area.area, 1)}
    return _features(survey, [survey.area], [properties])[0]


def _streets(survey: Survey) -> list[Feature]:
    _, from_m, to_m = survey.reached
    pairs = zip(survey.way_ids.tolist(), (to_m - from_m).tolist(), strict=True)
    properties = [{"role": "reached", "osm_id": f"way/{way}", "length_m": round(metres, 2)} for way, metres in pairs]
    return _features(survey, survey.lines, properties)


def _places(survey: Survey) -> list[Feature]:
    """Those within the walk, the least important first so that the others lie on top."""
    features = []
    for place in sorted(survey.places.within, key=lambda place: place.importance):
        group = next((name for name, kinds in _GROUPS.items() if any(map(place.is_a, kinds))), "other")
        about = {"role": "poi", "osm_id": place.osm_id, "name": place.name, "kind": place.what, "walk_m": place.walk_m}
        about["group"] = group if place.importance else "furniture"
        # A stop is named after what stands beside it.
        about["rank"] = (place.walk_m or 0) - 10_000 * (place.importance - 2 * place.is_a("bus_stop"))
        about["label"] = f"{f'{place.name}, ' if place.name else ''}{place.what}, {place.walk_m} m"
        features.append(point_feature(place.lat, place.lon, **about))
    return features


def _pois(survey: Survey) -> list[Feature]:
    table, pois = survey.store.pois, survey.pois
    columns = (table.osm_ids(pois.rows), table.values(pois.rows, "name"), map(";".join, pois.categories))
    properties: list[dict[str, Any]] = [
        {
            "role": "poi",
            "osm_id": osm_id,
            "name": name or None,
            "category": category,
            "label": f"{name} ({category})" if name else category,
        }
        for osm_id, name, category in zip(*columns, strict=True)
    ]
    if not survey.options.published:
        walks = (survey.poi_walks.walk_m, survey.poi_walks.step_m, survey.is_destination.tolist())
        for entry, walk_m, step_m, is_destination in zip(properties, *walks, strict=True):
            reachable = bool(walk_m.round() <= survey.options.reach_m)
            reason = None if reachable else _SHUT_IN if math.isnan(step_m) else "the walk is longer than the distance"
            entry |= {"destination": is_destination, "reachable": reachable, "reason": reason}
            entry |= {"walk_m": _metres(walk_m), "step_m": _metres(step_m)}
            entry["label"] += "" if reachable else ", not reachable"
    return _features(survey, shapely.points(pois.xy), properties)


def _buildings(survey: Survey) -> list[Feature]:
    table, buildings = survey.store.buildings, survey.buildings
    columns = (buildings.counted.tolist(), buildings.area_m2.round(1).tolist(), buildings.inside_m2.round(1).tolist())
    properties = [
        {"role": "building", "osm_id": osm_id, "counted": counted, "area_m2": area_m2, "inside_m2": inside_m2}
        for osm_id, counted, area_m2, inside_m2 in zip(table.osm_ids(buildings.rows), *columns, strict=True)
    ]
    return _features(survey, survey.frame.project(table.geometries(buildings.rows)), properties)


def _nearest(survey: Survey) -> list[Feature]:
    found = {need: place for need, place in survey.nearest.items() if place}
    properties = [
        {"role": "nearest", "osm_id": place.osm_id, "name": place.name, "category": need, "walk_m": place.walk_m}
        for need, place in found.items()
    ]
    return _features(survey, [shapely.Point(survey.frame.to_xy(*each.point)) for each in found.values()], properties)


def _cluster_cells(survey: Survey) -> list[Feature]:
    features = []
    for layer, clusters in survey.clusters.items():
        for kind in ("hot", "cold", "outlier") if clusters else ():
            centres = survey.grid.centres(getattr(clusters, kind))
            cells = shapely.box(*(centres - CELL_M / 2).T, *(centres + CELL_M / 2).T)
            features += _features(survey, cells, [{"role": "cluster", "category": layer, "kind": kind} for _ in cells])
    return features


def _metres(value: float) -> float | None:
    return round(float(value), 1) if math.isfinite(value) else None


def _features(survey: Survey, shapes: Any, properties: Iterable[dict[str, Any]]) -> list[Feature]:
    in_degrees = survey.frame.unproject(np.asarray(shapes, object))
    for row in np.flatnonzero(np.abs(shapely.bounds(in_degrees)[:, ::2]).max(axis=1) > 180):
        in_degrees[row] = shapely.union_all(split_at_antimeridian(in_degrees[row]))  # as RFC 7946 asks
    rounded = shapely.transform(in_degrees, lambda points: points.round(8))
    is_area = shapely.get_dimensions(rounded) == 2
    rounded[is_area] = shapely.orient_polygons(valid(rounded[is_area]))
    texts = shapely.to_geojson(rounded)
    return [feature(json.loads(text), **entry) for text, entry in zip(texts, properties, strict=True)]
