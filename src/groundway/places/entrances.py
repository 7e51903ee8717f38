"""Where places are entered: from a point on a way, by a short, straight, unobstructed step."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from groundway.core.geo.arrays import Bools, Floats, Ints, Objects
from groundway.core.geo.frame import Box
from groundway.core.geo.lines import distances_along
from groundway.graph.network import Network
from groundway.maps.access import Tags, Trait
from groundway.places.obstacles import BLOCKED, CLEAR, OWN_FENCE, Obstacles
from groundway.places.way_pieces import PIECE_M, Feet, WayPieces, pairs_within, point_tree

MAX_STEP_M = 100
# How much farther than its nearest way a place is still entered from. Streets lie at various offsets around an area.
_POINT_SLACK_M, _AREA_SLACK_M = 10, 25
# A fence this near to a place is its own, and has a gate somewhere, mapped or not.
_POINT_FENCE_M, _AREA_FENCE_M = 1.0, 3.0
_FRONT_YARD_M = 10  # so has one this near to a place in a building, if there is no other way in
_BESIDE_DECK_M = 15
_SPACING_M = 10
_HALVINGS = 8  # find where a piece crosses an outline to within 8 cm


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

    def joined(self, *others: "_Steps") -> "_Steps":
        return _Steps(*map(np.concatenate, zip(self, *others, strict=True)))


def spacing_m(area_m2: Floats) -> Floats:
    """Between the entrances along a way that runs in or beside an area."""
    return np.asarray(np.maximum(np.sqrt(area_m2) / 20, _SPACING_M))


def is_ground(network: Network) -> Bools:
    """For each edge, whether it is one of the map's own, and neither a bridge nor a tunnel."""
    return np.asarray(~_is_deck(network) & (network.traits & Trait.ADDED == 0))


def _is_deck(network: Network) -> Bools:
    return np.asarray((network.traits & Trait.BRIDGE > 0) | network.is_underground)


def find_entrances(network: Network, pieces: WayPieces, rows: Ints) -> Entrances:
    """Of these rows of the store's `pois`. One that nothing leads to has none."""
    pois = network.store.pois
    tag_sets, which = pois.distinct_tags(rows)
    shapes = network.frame.project(pois.geometries(rows))
    return _Approaches(network, pieces, shapes, [tag_sets[number] for number in which]).entrances()


def point_entrances(network: Network, pieces: WayPieces, xy: Floats) -> Entrances:
    """Of points on the network's plane that the map doesn't hold."""
    return _Approaches(network, pieces, shapely.points(xy), [{}] * len(xy)).entrances()


class _Approaches:
    """A place's doors are its point, or points all along its outline. A step leads from a way to a door."""

    def __init__(self, network: Network, pieces: WayPieces, shapes: Objects, tags: Sequence[Tags]) -> None:
        self._network, self._pieces, self._shapes = network, pieces, shapes
        self._is_point = shapely.get_dimensions(self._shapes) == 0
        self._spacing_m = spacing_m(shapely.area(shapes))
        self._slack_m = np.where(self._is_point, _POINT_SLACK_M, _AREA_SLACK_M)
        self._fence_m = np.where(self._is_point, _POINT_FENCE_M, _AREA_FENCE_M)
        self._is_mapped = np.array([*map(bool, tags)], bool)
        self._doors, self._owner = _doors(shapes, self._spacing_m)
        self._on_rails = np.array(["railway" in each or "public_transport" in each for each in tags], bool)
        self._is_stop = np.array([each.get("highway") == "bus_stop" for each in tags], bool)
        self._layer = np.array([each.get("layer") for each in tags], object)
        self._is_deck = _is_deck(network)
        # A scrap of unconnected path, or a scenario's link, leads to a door too, but must not hide the street.
        self._is_ground = is_ground(network)
        self._is_main = self._is_ground & ~network.on_island
        self._nearest_m = np.full(len(shapes), np.inf)
        np.minimum.at(self._nearest_m, self._owner, pieces.roughly_nearest(self._doors, self._is_main, MAX_STEP_M)[0])
        self._obstacles = Obstacles(network, self._doors, MAX_STEP_M)

    def entrances(self) -> Entrances:
        inside = self._inside()
        nearest_m = np.minimum(self._least(inside, inside.step_m, np.inf), self._nearest_m)
        steps = self._near_enough(inside.joined(self._square_off(np.minimum(nearest_m + self._slack_m, MAX_STEP_M))))
        shut_in = (self._least(steps, steps.hindrance, BLOCKED) > CLEAR) & np.isfinite(
            self._least(steps, steps.step_m, np.inf)
        )
        doors = np.flatnonzero(shut_in[self._owner])
        steps = steps.joined(self._round_walls(doors), self._through_gates(doors))
        steps = steps.joined(self._through_front_yards(steps, shut_in))
        steps = steps.where(steps.hindrance <= self._least(steps, steps.hindrance, OWN_FENCE)[steps.place])
        return Entrances(*self._near_enough(steps)[:4])

    def _least(self, steps: _Steps, values: Floats | Ints, most: float) -> Floats:
        """Of each place's steps from the main network or, if that is out of its range, from any way on the ground."""
        least, is_remote = np.full(len(self._shapes), float(most)), np.isinf(self._nearest_m)[steps.place]
        main = np.where(is_remote, self._is_ground[steps.edge], self._is_main[steps.edge])
        np.minimum.at(least, steps.place[main], values[main].astype(float))
        return least

    def _near_enough(self, steps: _Steps) -> _Steps:
        """A bridge or a tunnel leads only to a stop on it, or to something on its own layer."""
        allowed_m = np.minimum(self._least(steps, steps.step_m, np.inf) + self._slack_m, MAX_STEP_M)
        usable = steps.step_m <= allowed_m[steps.place] + 1e-6
        deck = np.flatnonzero(usable & self._is_deck[steps.edge])
        place, streets = steps.place[deck], self._network.rows[steps.edge[deck]]
        is_level = self._layer[place] == self._network.store.streets.values(streets, "layer")
        usable[deck] = (is_level | self._is_stop[place]) & (steps.step_m[deck] <= _BESIDE_DECK_M)
        return steps.where(usable)

    def _inside(self) -> _Steps:
        """An area is entered wherever a way runs into it, and all along the ways in it."""
        areas = np.flatnonzero(shapely.get_dimensions(self._shapes) == 2)
        shapely.prepare(self._shapes[areas])
        low, high = np.hsplit(shapely.bounds(self._shapes[areas]), 2)
        area, piece = self._pieces.around((low + high) / 2, np.hypot(*(high - low).T) / 2)
        place = areas[area]

        def is_in(pairs: Ints, share: Floats) -> Bools:
            return np.asarray(
                shapely.intersects_xy(self._shapes[place[pairs]], self._pieces.at(piece[pairs], share)[0])
            )

        first, last = (is_in(np.arange(len(piece)), np.full(len(piece), share)) for share in (0.0, 1.0))
        crossing, within = np.flatnonzero(first != last), np.flatnonzero(first & last)
        inner, outer = last[crossing].astype(float), first[crossing].astype(float)
        for _ in range(_HALVINGS):
            found = is_in(crossing, middle := (inner + outer) / 2)
            inner, outer = np.where(found, middle, inner), np.where(found, outer, middle)
        within = within[self._spaced(place[within], piece[within], np.zeros(len(within)), np.zeros(len(within)))]
        pairs, share = np.append(crossing, within), np.append(inner, np.zeros(len(within)))
        along_m, nothing = self._pieces.at(piece[pairs], share)[1], np.zeros(len(pairs), int)
        return _Steps(place[pairs], self._pieces.edge[piece[pairs]], along_m, nothing.astype(float), nothing + CLEAR)

    def _square_off(self, within_m: Floats) -> _Steps:
        """To each door, from the nearest point of each way that it fronts on.

        A way beyond those is behind the houses opposite, or on another terrace of the hillside.
        """
        feet = self._pieces.near(self._doors, within_m[self._owner])
        edge, front_m = self._pieces.edge[feet.piece], np.full(len(self._doors), np.inf)
        is_front = self._is_main & (self._network.traits & Trait.SQUARE == 0)  # a square is open to the ways beyond it
        np.minimum.at(front_m, feet.point, np.where(is_front[edge], feet.apart_m, np.inf))
        tried = _least_of_runs(feet.point * len(self._network) + edge, feet.apart_m)
        return self._steps(feet, tried[feet.apart_m[tried] <= front_m[feet.point[tried]] + _POINT_SLACK_M + 1e-6])

    def _round_walls(self, doors: Ints) -> _Steps:
        """From any way in range, at any angle."""
        feet = self._pieces.near(self._doors[doors], np.full(len(doors), MAX_STEP_M))
        return self._steps(feet._replace(point=doors[feet.point]), np.arange(len(feet.point)), PIECE_M)

    def _through_gates(self, doors: Ints) -> _Steps:
        """From the way that is nearest to a gate, to the gate, and on to the place's nearest door."""
        gates = self._obstacles.gates(self._doors[doors], MAX_STEP_M)
        door, gate = pairs_within(point_tree(gates), self._doors[doors], MAX_STEP_M)
        door, order = doors[door], np.argsort(pairs := self._owner[doors[door]] * len(gates) + gate, kind="stable")
        best = order[_least_of_runs(pairs[order], np.hypot(*(self._doors[door] - gates[gate]).T)[order])]
        used, gate = np.unique(gate[best], return_inverse=True)
        feet = self._pieces.near(gates[used], np.full(len(used), MAX_STEP_M))
        off_ground = ~self._is_ground[self._pieces.edge[feet.piece]]
        nearest, foot_of = _least_of_runs(feet.point, np.where(off_ground, 1e9, feet.apart_m)), np.full(len(used), -1)
        foot_of[feet.point[nearest]] = nearest
        door, nearest = door[best][foot_of[gate] >= 0], foot_of[gate][foot_of[gate] >= 0]
        gates, piece = gates[used[feet.point[nearest]]], feet.piece[nearest]
        place, (xy, along_m) = self._owner[door], self._pieces.at(piece, feet.share[nearest])
        is_cut_off = self._hindrance(place, xy, gates) == BLOCKED
        hindrance = np.where(is_cut_off, BLOCKED, self._hindrance(place, gates, self._doors[door]))
        step_m = feet.apart_m[nearest] + np.hypot(*(self._doors[door] - gates).T)
        return _Steps(place, self._pieces.edge[piece], along_m, step_m, hindrance)

    def _through_front_yards(self, found: _Steps, shut_in: Bools) -> _Steps:
        """To a point in a building that nothing else leads to. Mappers draw a plot's wall, and seldom its gate."""
        walled_in = (
            shut_in & self._is_point & self._is_mapped & (self._least(found, found.hindrance, BLOCKED) == BLOCKED)
        )
        doors = np.flatnonzero(walled_in[self._owner])
        doors = doors[np.array([*map(self._is_indoors, doors.tolist())], bool)]
        self._fence_m[self._owner[doors]] = _FRONT_YARD_M
        return self._round_walls(doors)

    def _is_indoors(self, door: int) -> bool:
        buildings, (lat, lon) = self._network.store.buildings, self._network.frame.to_lat_lon(self._doors[door])
        return bool(shapely.intersects_xy(buildings.geometries(buildings.within(Box.around(lat, lon))), lon, lat).any())

    def _steps(self, feet: Feet, tried: Ints, least_spacing_m: float = 0) -> _Steps:
        """From these feet to their doors, less those that lie close to a shorter one."""
        place, step_m = self._owner[feet.point[tried]], feet.apart_m[tried]
        tried = tried[self._spaced(place, feet.piece[tried], feet.share[tried], step_m, least_spacing_m)]
        door, piece = feet.point[tried], feet.piece[tried]
        xy, along_m = self._pieces.at(piece, feet.share[tried])
        hindrance = self._hindrance(self._owner[door], xy, self._doors[door])
        return _Steps(self._owner[door], self._pieces.edge[piece], along_m, feet.apart_m[tried], hindrance)

    def _spaced(self, place: Ints, piece: Ints, share: Floats, step_m: Floats, least_spacing_m: float = 0) -> Ints:
        """The shortest step to each place from each stretch of each way."""
        stretch = self._pieces.at(piece, share)[1] // np.maximum(self._spacing_m[place], least_spacing_m)
        keys = (place * len(self._network) + self._pieces.edge[piece]) * 2**16 + stretch.astype(int)
        order = np.argsort(keys, kind="stable")
        return np.asarray(order[_least_of_runs(keys[order], step_m[order])])

    def _hindrance(self, place: Ints, start: Floats, end: Floats) -> Ints:
        return self._obstacles.hindrance(start, end, self._fence_m[place], self._on_rails[place])


def _doors(shapes: Objects, spacing_m: Floats) -> tuple[Floats, Ints]:
    """Points right on each outline, so that a step to one meets its fence; and whose they are. Curves are thinned."""
    xy, owner = shapely.get_coordinates(shapely.segmentize(shapes, spacing_m), return_index=True)
    along_m = distances_along(xy)
    stretch = (along_m - along_m[owner.searchsorted(owner)]) // spacing_m[owner]
    is_corner = np.diff(along_m, prepend=-np.inf) > spacing_m[owner] / 2
    kept = is_corner | (np.diff(stretch, prepend=-1) != 0) | (np.diff(owner, prepend=-1) != 0)
    return xy[kept], owner[kept]


def _least_of_runs(keys: Ints, values: Floats) -> Ints:
    """Where the least value is in each run of equal keys."""
    is_first = np.diff(keys, prepend=-1) != 0
    run = is_first.cumsum() - 1
    least = np.flatnonzero(values == np.minimum.reduceat(values, np.flatnonzero(is_first))[run])
    return np.asarray(least[np.diff(run[least], prepend=-1) != 0])
