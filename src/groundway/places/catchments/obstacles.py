"""What a straight step off the network can't cross: water, railways and motorways at ground level."""

import numpy as np
import shapely

from groundway.core.geo.arrays import Bools, Ints, Objects
from groundway.core.geo.frame import Box, Frame
from groundway.maps.access import ROAD_CLASSES, Tags, Trait
from groundway.maps.store import MapStore
from groundway.maps.themes import area_kind

_POND_M2 = 500  # smaller water is walked around


class Obstacles:
    def __init__(self, store: MapStore, box: Box, frame: Frame) -> None:
        motorways, rails = _transport_rows(store, box)
        lines = frame.project(store.streets.geometries(np.concatenate([rails, motorways])))
        self._shapes = np.concatenate([lines, _water(store, box, frame)])
        self._rail_count = len(rails)

    def block(self, steps: Objects, to_rails: Bools) -> Bools:
        """Whether each step crosses an obstacle. Rails don't block a step `to_rails`, such as to a station."""
        obstacle, step = shapely.STRtree(steps).query(self._shapes, predicate="intersects")
        # A step that begins or ends in it (a pier, a houseboat, a marina) doesn't cross it.
        ends = [shapely.intersects(self._shapes[obstacle], shapely.get_point(steps[step], end)) for end in (0, 1)]
        crosses = ~ends[0] & ~ends[1] & ~(to_rails[step] & (obstacle < self._rail_count))
        return np.isin(np.arange(len(steps)), step[crosses])


def _transport_rows(store: MapStore, box: Box) -> tuple[Ints, Ints]:
    streets = store.streets
    rows = streets.within(box)
    rows = rows[streets.traits[rows] & (Trait.BRIDGE | Trait.TUNNEL) == 0]
    motorways, rails = (rows[streets.road_class[rows] == ROAD_CLASSES.index(kind)] for kind in ("motorway", "rail"))
    return motorways, rails[streets.values(rails, "railway") != "tram"]


def _water(store: MapStore, box: Box, frame: Frame) -> Objects:
    rows = store.areas.within(box)
    tag_sets, which = store.areas.distinct_tags(rows)
    area_m2 = store.areas.area_m2[rows]
    wanted = np.array([_is_open_water(tags) for tags in tag_sets], bool)[which] & (
        (area_m2 == 0) | (area_m2 > _POND_M2)
    )
    shapes = frame.project(store.areas.geometries(rows[wanted]))
    shapely.prepare(shapes)
    return np.asarray(shapes)


def _is_open_water(tags: Tags) -> bool:
    is_covered = tags.get("tunnel", "no") != "no" or tags.get("covered") == "yes"
    return area_kind(tags) in ("coast", "water", "river") and not is_covered
