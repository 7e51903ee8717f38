"""Where places are entered: from a point on a way, by a short, straight, unobstructed step."""

from typing import NamedTuple

import numpy as np
import shapely

from groundway.core.geo.arrays import Bools, Floats, Ints, Objects, ranges
from groundway.core.geo.frame import Box
from groundway.graph.network import Network
from groundway.maps.access import Trait
from groundway.places.catchments.contents import valid
from groundway.places.obstacles import BLOCKED, CLEAR, OWN_FENCE, Obstacles

MAX_STEP_M = 100
# How much farther than its nearest way a place is still entered from. Streets lie at various offsets around an area.
_POINT_SLACK_M, _AREA_SLACK_M = 10, 25
# A fence this near to a place is its own, and has a gate somewhere, mapped or not.
_POINT_FENCE_M, _AREA_FENCE_M = 1, 3
_BESIDE_DECK_M = 15
_SPACING_M = 10  # between the points of a way that are tried


class Entrances(NamedTuple):
    """Ways in. `place` counts the rows that were asked for, and `edge` the network's edges."""

    place: Ints
    edge: Ints
    along_m: Floats
    step_m: Floats


class _Steps(NamedTuple):
    place: Ints
    edge: Ints
    along_m: Floats
    step_m: Floats
    hindrance: Ints

    def where(self, wanted: Bools) -> "_Steps":
        return _Steps(*(column[wanted] for column in self))  # type: ignore[arg-type]


def spacing_m(area_m2: Floats) -> Floats:
    """Between the entrances along a way that runs in or beside an area."""
    return np.asarray(np.maximum(np.sqrt(area_m2) / 20, _SPACING_M))


class Approaches:
    """The ways of one network, and what lies between them and the places in `box`."""

    def __init__(self, network: Network, box: Box) -> None:
        self._network, self._pois = network, network.store.pois
        xy, offsets = network.vertices()
        self.lines: Objects = shapely.linestrings(xy, indices=np.repeat(np.arange(len(network)), np.diff(offsets)))
        self._is_deck = (network.traits & Trait.BRIDGE > 0) | network.is_underground
        # A scrap of unconnected path beside a door leads to it too, but must not hide the street behind it.
        self._is_main = ~self._is_deck & ~network.on_island
        self._all, self._main = shapely.STRtree(self.lines), shapely.STRtree(np.where(self._is_main, self.lines, None))
        self._obstacles = Obstacles(network.store, box, network.frame)

    def entrances(self, rows: Ints) -> Entrances:
        """Of these rows of the store's `pois`. One that nothing leads to has none."""
        shapes = valid(self._network.frame.project(self._pois.geometries(rows)))
        shapely.prepare(shapes)
        slack_m = np.where(shapely.get_dimensions(shapes) == 0, _POINT_SLACK_M, _AREA_SLACK_M)
        steps = self._straight_in(rows, shapes, slack_m)
        shut_in = np.flatnonzero(self._least(steps, steps.hindrance, len(rows), BLOCKED) > CLEAR)
        shut_in = np.intersect1d(shut_in, steps.place[self._is_main[steps.edge]])
        others = [way(rows[shut_in], shapes[shut_in]) for way in (self._round_walls, self._through_gates)]
        steps = _joined(steps, *(each._replace(place=shut_in[each.place]) for each in others))
        steps = steps.where(steps.hindrance <= self._least(steps, steps.hindrance, len(rows), OWN_FENCE)[steps.place])
        allowed_m = np.minimum(self._least(steps, steps.step_m, len(rows), np.inf) + slack_m, MAX_STEP_M)
        return Entrances(*steps.where(steps.step_m <= allowed_m[steps.place] + 1e-6)[:4])

    def _least(self, steps: _Steps, values: Floats | Ints, count: int, most: float) -> Floats:
        """Of each place's steps from the main network."""
        least, main = np.full(count, float(most)), self._is_main[steps.edge]
        np.minimum.at(least, steps.place[main], values[main])
        return least

    def _straight_in(self, rows: Ints, shapes: Objects, slack_m: Ints) -> _Steps:
        """Square off each of the nearest ways. An area is entered wherever a way enters it or passes beside it."""
        nearest_m = np.full(len(rows), np.inf)
        (found, _), apart_m = self._main.query_nearest(
            shapes, max_distance=MAX_STEP_M, return_distance=True, all_matches=False
        )
        nearest_m[found] = apart_m
        place, edge = self._ways_near(rows, shapes, np.minimum(nearest_m + slack_m, MAX_STEP_M))
        pair, doors = self._doors(shapes[place], edge)
        place, edge = place[pair], edge[pair]
        share = np.nan_to_num(shapely.line_locate_point(self.lines[edge], doors, normalized=True))
        # The points of a way that lie past an area all lead to its corner.
        _, distinct = np.unique(pair * 2**20 + np.rint(share * self._network.length_m[edge] * 2), return_index=True)
        return self._steps(rows, shapes, place[distinct], edge[distinct], share[distinct], doors[distinct])

    def _round_walls(self, rows: Ints, shapes: Objects) -> _Steps:
        """From any way in range, at any angle."""
        place, edge = self._ways_near(rows, shapes, np.full(len(rows), MAX_STEP_M))
        pair, share = self._stops(edge, np.maximum(spacing_m(shapely.area(shapes))[place], 2 * _SPACING_M))
        place, edge = place[pair], edge[pair]
        feet = shapely.line_interpolate_point(self.lines[edge], share, normalized=True)
        return self._steps(rows, shapes, place, edge, share, _nearest_points(shapes[place], feet))

    def _through_gates(self, rows: Ints, shapes: Objects) -> _Steps:
        """From the way that is nearest to a gate, to the gate, and on to the place."""
        place, gate = shapely.STRtree(self._obstacles.gates).query(shapes, "dwithin", MAX_STEP_M)
        found, edge = self._main.query_nearest(self._obstacles.gates[gate], max_distance=MAX_STEP_M, all_matches=False)
        place, gates = place[found], self._obstacles.gates[gate[found]]
        share = np.nan_to_num(shapely.line_locate_point(self.lines[edge], gates, normalized=True))
        outside = self._steps(rows, shapes, place, edge, share, gates)
        inside_m, inside = self._legs(rows, shapes, place, gates, _nearest_points(shapes[place], gates))
        hindrance = np.where(outside.hindrance == BLOCKED, BLOCKED, inside)
        return outside._replace(step_m=outside.step_m + inside_m, hindrance=hindrance)

    def _ways_near(self, rows: Ints, shapes: Objects, within_m: Floats | Ints) -> Ints:
        """Pairs of a place and an edge. A bridge or a tunnel leads only to a stop on it, or to its own layer."""
        pairs = self._all.query(shapes, predicate="dwithin", distance=within_m)
        usable = ~self._is_deck[pairs[1]]
        place, edge = pairs[:, ~usable]
        layer, network = self._pois.values(rows[place], "layer"), self._network
        is_on_it = (layer != "") & (layer == network.store.streets.values(network.rows[edge], "layer"))
        is_on_it |= self._pois.values(rows[place], "highway") == "bus_stop"
        usable[~usable] = is_on_it & shapely.dwithin(shapes[place], self.lines[edge], _BESIDE_DECK_M)
        return np.asarray(pairs[:, usable])

    def _doors(self, shapes: Objects, edge: Ints) -> tuple[Ints, Objects]:
        """The points of each shape that its edge leads to, each after the number of its pair."""
        lines, is_point = self.lines[edge], shapely.get_dimensions(shapes) == 0
        points, areas = np.flatnonzero(is_point), np.flatnonzero(~is_point)
        long = areas[shapely.length(shapes[areas]) > 8 * _SPACING_M]
        stop, share = self._stops(edge[long], spacing_m(shapely.area(shapes[long])))
        feet = shapely.line_interpolate_point(lines[long[stop]], share, normalized=True)
        cut = areas[shapely.crosses(shapes[areas], lines[areas])]
        crossings, crossed = shapely.get_coordinates(shapely.intersection(shapes[cut], lines[cut]), return_index=True)
        pairs = [points, areas, cut[crossed], long[stop]]
        closest, passed = _nearest_points(shapes[areas], lines[areas]), _nearest_points(shapes[long[stop]], feet)
        return np.concatenate(pairs), np.concatenate([shapes[points], closest, shapely.points(crossings), passed])

    def _stops(self, edge: Ints, spacing_m: Floats) -> tuple[Ints, Floats]:
        """Even stops on edges, both ends included: which of `edge` each is on, and its share of the way along."""
        gaps = np.maximum(np.ceil(self._network.length_m[edge] / spacing_m), 1).astype(int)
        which = np.repeat(np.arange(len(edge)), gaps + 1)
        return which, ranges(np.zeros_like(gaps), gaps + 1) / gaps[which]

    def _steps(self, rows: Ints, shapes: Objects, place: Ints, edge: Ints, share: Floats, doors: Objects) -> _Steps:
        feet = shapely.line_interpolate_point(self.lines[edge], share, normalized=True)
        return _Steps(place, edge, share * self._network.length_m[edge], *self._legs(rows, shapes, place, feet, doors))

    def _legs(self, rows: Ints, shapes: Objects, place: Ints, starts: Objects, ends: Objects) -> tuple[Floats, Ints]:
        """The length of each straight leg towards a place, and what hinders it."""
        start, end = shapely.get_coordinates(starts), shapely.get_coordinates(ends)
        own_m = np.where(shapely.get_dimensions(shapes) == 0, _POINT_FENCE_M, _AREA_FENCE_M).astype(float)
        on_rails = (self._pois.values(rows, "railway") != "") | (self._pois.values(rows, "public_transport") != "")
        length_m, hindrance = np.hypot(*(end - start).T), np.full(len(place), BLOCKED)
        near = length_m <= MAX_STEP_M
        hindrance[near] = self._obstacles.hindrance(start[near], end[near], own_m[place[near]], on_rails[place[near]])
        return length_m, hindrance


def _joined(*parts: _Steps) -> _Steps:
    return _Steps(*map(np.concatenate, zip(*parts, strict=True)))


def _nearest_points(shapes: Objects, anchors: Objects) -> Objects:
    return np.asarray(shapely.get_point(shapely.shortest_line(shapes, anchors), 0))
