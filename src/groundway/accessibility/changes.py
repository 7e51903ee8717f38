"""A scenario as coverage takes it. The map doesn't hold the user's own providers, so changes to those are made here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import shapely

from groundway.accessibility.needs import NamedPoints, Need, unknown_kind
from groundway.core.files import PathLike
from groundway.core.geo.arrays import Bools
from groundway.core.geo.sphere import distance_m
from groundway.maps.access import Tags
from groundway.maps.scenarios.reading import FACILITY_M, Change, Scenario, read_scenario
from groundway.places.kinds import is_of_kind, tags_of_kind


class Changes(NamedTuple):
    on_map: Scenario
    own_points: dict[str, NamedPoints]  # by need, as the scenario leaves them
    notes: list[str]


def read_changes(
    source: PathLike | Mapping[str, Any], needs: Sequence[Need], own_points: Mapping[str, NamedPoints]
) -> Changes:
    def tags_for(name: str) -> Tags:
        if tags := tags_of_kind(name):
            return tags
        if name not in map(str.lower, own_points):
            raise unknown_kind(name)
        return {"amenity": name}

    scenario, changed, settled = read_scenario(source, tags_for, is_of_kind), {}, set()
    facilities = [change for change in scenario.changes if change.about != "way"]
    for name, points in own_points.items():
        own, is_open = (
            [each for each in facilities if not each.about or _names(each, name)],
            np.ones(len(points.lat), bool),
        )
        for closure in (change for change in own if change.closes):
            is_open &= ~(shut := _closed_by(closure, points))
            if shut.any() and (closure.about or not closure.shape.area):
                settled.add(id(closure))
        rows = [row for row, kept in zip(zip(*points, strict=True), is_open, strict=True) if kept]
        rows += [(change.label, change.tags.get("name", "new"), *_point(change)) for change in own if not change.closes]
        keys, names, lat, lon = zip(*rows, strict=True) if rows else [()] * 4
        changed[name] = NamedPoints(list(keys), list(names), np.array(lat), np.array(lon))
    on_map = replace(scenario, changes=tuple(change for change in scenario.changes if id(change) not in settled))
    return Changes(on_map, changed, list(_idle_additions(facilities, needs)))


def _names(change: Change, need: str) -> bool:
    return change.kind == need.lower() or (any(map(str.isalnum, need)) and is_of_kind(need, change.tags))


def _point(change: Change) -> tuple[float, float]:
    point = change.shape.point_on_surface()
    return point.y, point.x


def _closed_by(closure: Change, points: NamedPoints) -> Bools:
    if closure.shape.area:
        return np.asarray(shapely.intersects_xy(closure.shape, points.lon, points.lat))
    apart_m = distance_m(points.lat, points.lon, *_point(closure))
    return np.asarray((np.arange(len(apart_m)) == apart_m.argmin()) & (apart_m <= FACILITY_M))


def _idle_additions(facilities: Sequence[Change], needs: Sequence[Need]) -> Iterator[str]:
    for change in facilities:
        if not (change.closes or any(_names(change, need.id) for need in needs)):
            yield f"The place in {change.label} serves none of these needs, so it changes nothing here."
