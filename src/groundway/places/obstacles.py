"""What a straight step off the network can't cross: water, railways, expressways, walls, fences and cliffs."""

import numpy as np
import shapely

from groundway.core.geo.arrays import Bools, Floats, Ints, Objects
from groundway.core.geo.frame import Box, Frame
from groundway.graph.network import Network
from groundway.maps.access import ROAD_CLASSES, Tags, Trait, barrier_bits, forward_bit
from groundway.maps.store import MapStore
from groundway.maps.themes import area_kind

CLEAR, OWN_FENCE, BLOCKED = range(3)
_POND_M2 = 500  # smaller water is walked around
_PAST_END_M = 0.5
_ROUNDING_M = 0.001  # a door on the very end of a wall is on it, whatever the plane
_TOUCH_M = 0.3  # a path drawn along a wall is on both of its sides


class Obstacles:
    """Those around some points on a plane. `gates` are where walls and fences open, or end."""

    def __init__(self, network: Network, points: Floats, within_m: float) -> None:
        store, frame = network.store, network.frame
        box = Box.around(*frame.to_lat_lon(points if len(points) else np.zeros((1, 2))), within_m)
        expressways, rails = _transport_rows(store, box)
        lines = frame.project(store.streets.geometries(np.concatenate([rails, expressways])))
        self._shapes = np.concatenate([lines, _water(store, box, frame)])
        self._rail_count = len(rails)
        rows = store.barriers.within(box)
        shapes = frame.project(store.barriers.geometries(rows))
        dimensions = shapely.get_dimensions(shapes)
        self._walls = np.where(dimensions == 2, shapely.boundary(shapes), shapes)[dimensions > 0]
        tag_sets, which = store.barriers.distinct_tags(rows[dimensions == 0])
        is_open = np.array([not barrier_bits(tags) & forward_bit(network.profile) for tags in tag_sets], bool)[which]
        gates = shapely.get_coordinates(shapes[dimensions == 0][is_open])
        self.gates: Floats = np.vstack([gates, _past_free_ends(self._walls, shapes[dimensions == 1])])

    def hindrance(self, start: Floats, end: Floats, own_m: Floats, to_rails: Bools) -> Ints:
        """For each step: CLEAR, BLOCKED, or OWN_FENCE if it meets a wall only within `own_m` of its end.

        Rails don't block a step `to_rails`, such as to a station.
        """
        levels, length_m = np.full(len(start), CLEAR), np.hypot(*(end - start).T)
        real = np.flatnonzero(length_m > _TOUCH_M)
        start, end, length_m, own_m = start[real], end[real], length_m[real], own_m[real]
        heading = (end - start) / length_m[:, None]
        start = start + _TOUCH_M * heading
        steps = shapely.STRtree(_lines(start, end + 0.01 * heading))
        step = steps.query(self._walls, "dwithin", _ROUNDING_M)[1]
        levels[real[step]] = OWN_FENCE
        long = np.unique(step[(length_m > own_m + _TOUCH_M)[step]])
        short_of_end = shapely.STRtree(_lines(start[long], (end - own_m[:, None] * heading)[long]))
        levels[real[long[short_of_end.query(self._walls, predicate="intersects")[1]]]] = BLOCKED
        obstacle, step = steps.query(self._shapes, predicate="intersects")
        # A step that begins or ends in it (a pier, a houseboat, a marina) doesn't cross it.
        inside = [shapely.intersects_xy(self._shapes[obstacle], xy[step]) for xy in (start, end)]
        crosses = ~inside[0] & ~inside[1] & ~(to_rails[real[step]] & (obstacle < self._rail_count))
        levels[real[step[crosses]]] = BLOCKED
        return levels


def _past_free_ends(walls: Objects, lines: Objects) -> Floats:
    """A point just past each end of a line that no other wall goes on from."""
    ends, inward = (shapely.get_point(lines[:, None], points).ravel() for points in ([0, -1], [1, -2]))
    touching = np.bincount(shapely.STRtree(walls).query(ends, "dwithin", 2 * _PAST_END_M)[0], minlength=len(ends))
    free = (touching == 1) & ~shapely.is_closed(lines).repeat(2)
    end, inner = shapely.get_coordinates(ends[free]), shapely.get_coordinates(inward[free])
    return np.asarray(end + _PAST_END_M * (end - inner) / np.maximum(np.hypot(*(end - inner).T), 1e-9)[:, None])


def _lines(start: Floats, end: Floats) -> Objects:
    return np.asarray(shapely.linestrings(np.stack([start, end], axis=1)))


def _transport_rows(store: MapStore, box: Box) -> tuple[Ints, Ints]:
    streets = store.streets
    rows = streets.within(box)
    rows = rows[streets.traits[rows] & (Trait.BRIDGE | Trait.TUNNEL) == 0]
    kind, traits = streets.road_class[rows], streets.traits[rows]
    # One side of a divided road that walkers keep off has a barrier beside it, mapped or not.
    is_divided = (traits & (Trait.ONEWAY | Trait.LINK) == Trait.ONEWAY) & (traits & (Trait.FAST | Trait.MAYBE_FAST) > 0)
    is_divided &= streets.access[rows] & 3 * forward_bit("walking") == 0
    rails = rows[kind == ROAD_CLASSES.index("rail")]
    return rows[is_divided | (kind == ROAD_CLASSES.index("motorway"))], rails[
        streets.values(rails, "railway") != "tram"
    ]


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
