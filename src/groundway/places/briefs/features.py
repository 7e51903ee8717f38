"""A brief's geometry as GeoJSON features. Each has a `role`; those from the map have an `osm_id`."""

import json
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely

from groundway.maps.rasters import split_at_antimeridian
from groundway.places.briefs.geometry import Evidence
from groundway.places.briefs.surroundings import Surroundings
from groundway.places.catchments.clusters import CELL_M
from groundway.places.catchments.contents import valid

Feature = dict[str, Any]

_SHUT_IN = "no way at its level leads within 100 m of it, but across water, a railway, a motorway or a wall"


def drawn_features(evidence: Evidence) -> list[Feature]:
    start = evidence.starts[0]
    circle = shapely.Point(start.xy).buffer(evidence.distance_m, quad_segs=32)
    circle_label = (
        f"{evidence.distance_m:g} m in a straight line: {circle.area / evidence.area.area:.1f} times the area"
    )
    streets = shapely.multilinestrings(evidence.street_lines) or shapely.MultiLineString()
    moves = [shapely.LineString([(0, 0), start.xy])] if start.moved_m >= 1 else []
    return [
        _catchment(evidence),
        *_features(evidence, [circle], [{"role": "circle", "label": circle_label}]),
        *_features(evidence, [shapely.line_merge(streets)], [{"role": "reached"}]),
        *_pois(evidence),
        *_features(evidence, moves, [{"role": "origin", "label": f"Moved {start.moved_m:.0f} m"} for _ in moves]),
        *_features(evidence, [shapely.Point(0, 0)], [{"role": "origin", "label": "Chosen point"}]),
    ]


def audit_features(evidence: Evidence) -> list[Feature]:
    starts = [{"role": "start", "name": start.street, "moved_m": round(start.moved_m, 1)} for start in evidence.starts]
    features = [
        _catchment(evidence),
        *_features(evidence, [shapely.Point(0, 0)], [{"role": "origin"}]),
        *_features(evidence, shapely.points([start.xy for start in evidence.starts]), starts),
        *_streets(evidence),
        *_pois(evidence),
        *_buildings(evidence),
    ]
    if evidence.surroundings:
        features += [*_nearest(evidence, evidence.surroundings), *_cluster_cells(evidence, evidence.surroundings)]
    return features


def _catchment(evidence: Evidence) -> Feature:
    label = f"Within {evidence.distance_m:g} m on foot"
    properties = {"role": "catchment", "label": label, "area_m2": round(evidence.area.area, 1)}
    return _features(evidence, [evidence.area], [properties])[0]


def _streets(evidence: Evidence) -> list[Feature]:
    pairs = zip(evidence.street_way_ids.tolist(), evidence.street_lengths_m.tolist(), strict=True)
    properties = [{"role": "reached", "osm_id": f"way/{way}", "length_m": round(metres, 2)} for way, metres in pairs]
    return _features(evidence, evidence.street_lines, properties)


def _pois(evidence: Evidence) -> list[Feature]:
    table, pois = evidence.store.pois, evidence.pois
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
    if around := evidence.surroundings:
        walks = (around.walk_m, around.step_m, around.is_destination.tolist())
        for entry, walk_m, step_m, is_destination in zip(properties, *walks, strict=True):
            reachable = bool(walk_m.round() <= evidence.distance_m)
            reason = None if reachable else _SHUT_IN if math.isnan(step_m) else "the walk is longer than the distance"
            entry |= {"destination": is_destination, "reachable": reachable, "reason": reason}
            entry |= {"walk_m": _metres(walk_m), "step_m": _metres(step_m)}
            entry["label"] += "" if reachable else ", not reachable"
    return _features(evidence, shapely.points(pois.xy), properties)


def _buildings(evidence: Evidence) -> list[Feature]:
    table, buildings = evidence.store.buildings, evidence.buildings
    columns = (buildings.counted.tolist(), buildings.area_m2.round(1).tolist(), buildings.inside_m2.round(1).tolist())
    properties = [
        {"role": "building", "osm_id": osm_id, "counted": counted, "area_m2": area_m2, "inside_m2": inside_m2}
        for osm_id, counted, area_m2, inside_m2 in zip(table.osm_ids(buildings.rows), *columns, strict=True)
    ]
    return _features(evidence, evidence.frame.project(table.geometries(buildings.rows)), properties)


def _nearest(evidence: Evidence, surroundings: Surroundings) -> list[Feature]:
    found = {need: place for need, place in surroundings.nearest.items() if place}
    properties = [
        {"role": "nearest", "osm_id": place.osm_id, "name": place.name, "category": need, "walk_m": place.walk_m}
        for need, place in found.items()
    ]
    return _features(
        evidence, [shapely.Point(evidence.frame.to_xy(*each.point)) for each in found.values()], properties
    )


def _cluster_cells(evidence: Evidence, surroundings: Surroundings) -> list[Feature]:
    features = []
    for layer, clusters in surroundings.clusters.items():
        for kind in ("hot", "cold", "outlier") if clusters else ():
            centres = surroundings.grid.centres(getattr(clusters, kind))
            cells = shapely.box(*(centres - CELL_M / 2).T, *(centres + CELL_M / 2).T)
            features += _features(
                evidence, cells, [{"role": "cluster", "category": layer, "kind": kind} for _ in cells]
            )
    return features


def _metres(value: float) -> float | None:
    return round(float(value), 1) if math.isfinite(value) else None


def _features(evidence: Evidence, shapes: Any, properties: Iterable[dict[str, Any]]) -> list[Feature]:
    in_degrees = evidence.frame.unproject(np.asarray(shapes, object))
    for row in np.flatnonzero(np.abs(shapely.bounds(in_degrees)[:, ::2]).max(axis=1) > 180):
        in_degrees[row] = shapely.union_all(split_at_antimeridian(in_degrees[row]))  # as RFC 7946 asks
    rounded = shapely.transform(in_degrees, lambda points: points.round(8))
    is_area = shapely.get_dimensions(rounded) == 2
    rounded[is_area] = shapely.orient_polygons(valid(rounded[is_area]))
    texts = shapely.to_geojson(rounded)
    return [
        {"type": "Feature", "geometry": json.loads(text), "properties": entry}
        for text, entry in zip(texts, properties, strict=True)
    ]
