"""The walk to a point of interest: along the network, then a short, straight, unobstructed step off it."""

from typing import Any, NamedTuple

import numpy as np
import shapely

from groundway.core.geo.arrays import Bools, Floats, Ints, Objects
from groundway.graph.walk import Walk
from groundway.maps.access import Trait
from groundway.places.catchments.contents import valid
from groundway.places.catchments.obstacles import Obstacles

MAX_STEP_M = 100
# How much farther than its nearest way a feature is still entered from. Streets lie at various offsets around an area.
_POINT_SLACK_M, _AREA_SLACK_M, _GATE_SLACK_M = 10, 25, 0.5
_BESIDE_DECK_M = 15
_ENCLOSING = ("fence", "wall", "hedge", "city_wall", "retaining_wall")


class Visits(NamedTuple):
    """For each feature: the whole walk, the part of it that is off the network, and why there is none."""

    walk_m: Floats  # infinite if there is none within the search's limit
    step_m: Floats
    reasons: Objects


class _Pairs(NamedTuple):
    """Ways of getting to features: from which edge, and to which point of the feature."""

    feature: Ints
    edge: Ints
    gate: Objects


class Access:
    """Joins rows of the store's `pois` to one walk."""

    def __init__(self, walk: Walk) -> None:
        network = walk.network
        self._walk, self._pois = walk, network.store.pois
        xy, offsets = network.vertices()
        self._lines = shapely.linestrings(xy, indices=np.repeat(np.arange(len(network)), np.diff(offsets)))
        # A scrap of unconnected path beside a door must not hide the street behind it.
        usable = ~network.on_island | np.isin(network.component, network.component[walk.start_edges])
        off_ground = network.traits & (Trait.BRIDGE | Trait.TUNNEL) > 0
        levelled = np.flatnonzero(off_ground)
        off_ground[levelled] = network.store.streets.values(network.rows[levelled], "tunnel") != "building_passage"
        self._ground = shapely.STRtree(np.where(usable & ~off_ground, self._lines, None))
        self._decks = shapely.STRtree(np.where(usable & off_ground, self._lines, None))
        self._obstacles = Obstacles(network.store, walk.box, network.frame)

    def visit(self, rows: Ints) -> Visits:
        shapes = valid(self._walk.network.frame.project(self._pois.geometries(rows)))
        near, allowed_m = self._ground_pairs(rows, shapes)
        feature, edge = np.hstack([near, self._deck_pairs(rows, shapes)])
        pairs = self._gates(shapes, feature, edge)
        lines = self._lines[pairs.edge]
        along = shapely.line_locate_point(lines, pairs.gate, normalized=True)
        along_m = np.nan_to_num(along) * self._walk.network.length_m[pairs.edge]
        steps = shapely.shortest_line(lines, pairs.gate)
        step_m = shapely.length(steps)
        short = step_m <= allowed_m[pairs.feature] + 1e-6
        blocked = np.zeros(len(steps), bool)
        blocked[short] = self._obstacles.block(steps[short], self._is_on_rails(rows)[pairs.feature[short]])
        return self._best(len(rows), pairs.feature, self._walk.at(pairs.edge, along_m) + step_m, step_m, short, blocked)

    def _ground_pairs(self, rows: Ints, shapes: Objects) -> tuple[Ints, Floats]:
        """Each feature with the ground-level edges that it is entered from, and the longest step that it allows."""
        nearest_m = np.full(len(rows), np.inf)
        (found, _), distances_m = self._ground.query_nearest(
            shapes, max_distance=MAX_STEP_M, return_distance=True, all_matches=False
        )
        nearest_m[found] = distances_m
        slack_m = np.where(shapely.get_dimensions(shapes) == 0, _POINT_SLACK_M, _AREA_SLACK_M).astype(float)
        has_gates = np.isin(self._pois.values(rows, "barrier"), _ENCLOSING) & (nearest_m <= _GATE_SLACK_M)
        slack_m[has_gates] = _GATE_SLACK_M
        allowed_m = np.minimum(nearest_m + slack_m, MAX_STEP_M)
        return self._ground.query(shapes, predicate="dwithin", distance=allowed_m), allowed_m

    def _deck_pairs(self, rows: Ints, shapes: Objects) -> Ints:
        """A bridge or a tunnel leads only to what is on it: a stop, or something on the same layer."""
        feature, edge = pairs = self._decks.query(shapes, predicate="dwithin", distance=_BESIDE_DECK_M)
        network = self._walk.network
        layer = self._pois.values(rows[feature], "layer")
        same_layer = (layer != "") & (layer == network.store.streets.values(network.rows[edge], "layer"))
        return np.asarray(pairs[:, same_layer | (self._pois.values(rows[feature], "highway") == "bus_stop")])

    def _gates(self, shapes: Objects, feature: Ints, edge: Ints) -> _Pairs:
        """A point is its own gate. An area has one wherever an edge enters it, or passes closest from either end."""
        is_point = (shapely.get_type_id(shapes) == shapely.GeometryType.POINT)[feature]
        parts = [_Pairs(feature[is_point], edge[is_point], shapes[feature[is_point]])]
        feature, edge = feature[~is_point], edge[~is_point]
        areas, lines = shapes[feature], self._lines[edge]
        for anchor in (lines, shapely.get_point(lines, 0), shapely.get_point(lines, -1)):
            parts.append(_Pairs(feature, edge, _nearest_points(areas, anchor)))
        for start, start_edge in zip(self._walk.starts, self._walk.start_edges, strict=True):
            here = edge == start_edge
            parts.append(_Pairs(feature[here], edge[here], _nearest_points(areas[here], shapely.Point(start.xy))))
        cut = np.flatnonzero(shapely.intersects(shapely.boundary(areas), lines))
        xy, pair = shapely.get_coordinates(shapely.intersection(areas[cut], lines[cut]), return_index=True)
        parts.append(_Pairs(feature[cut[pair]], edge[cut[pair]], shapely.points(xy)))
        return _Pairs(*map(np.concatenate, zip(*parts, strict=True)))

    def _is_on_rails(self, rows: Ints) -> Bools:
        return np.asarray(
            (self._pois.values(rows, "railway") != "") | (self._pois.values(rows, "public_transport") != "")
        )

    def _best(self, count: int, feature: Ints, walk_m: Floats, step_m: Floats, short: Bools, blocked: Bools) -> Visits:
        reasons = np.full(count, f"no walkable way at its level within {MAX_STEP_M} m", object)
        reasons[feature[short]] = "water, a railway or a motorway lies between it and the nearest way"
        reasons[feature[short & ~blocked]] = f"no walk of up to {self._walk.limit_m:.0f} m leads to it"
        good = np.flatnonzero(short & ~blocked & (walk_m <= self._walk.limit_m))
        good = good[np.argsort(walk_m[good], kind="stable")]
        found, first = np.unique(feature[good], return_index=True)
        visits = Visits(np.full(count, np.inf), np.full(count, np.nan), reasons)
        visits.walk_m[found], visits.step_m[found], reasons[found] = walk_m[good[first]], step_m[good[first]], None
        return visits


def _nearest_points(areas: Objects, anchors: Any) -> Objects:
    return np.asarray(shapely.get_point(shapely.shortest_line(areas, anchors), 0))
