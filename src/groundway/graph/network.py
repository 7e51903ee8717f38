"""The streets of one neighbourhood as a graph of flat arrays, in metres.

Edge `e` has two arcs: `2 * e` runs along its way and `2 * e + 1` against it, so `arc ^ 1` is the way back.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints, Objects, offsets_of, ranges
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.graphs import pieces
from groundway.core.geo.lines import distances_along, nearest_on_segments
from groundway.core.geo.sphere import wrap_deg
from groundway.maps.access import Profile, Tags, Trait, forward_bit
from groundway.maps.grid import UNITS_PER_DEGREE
from groundway.maps.store import MapStore

ISLAND_M = 400  # a connected piece with less path than this is a mapping leftover, or a yard


class Snap(NamedTuple):
    """A point on an edge, `along_m` from the edge's first node and `distance_m` from what was snapped."""

    edge: int
    along_m: float
    distance_m: float
    xy: Floats
    heading_deg: float  # of the edge there, along its way
    passed: str | None = None  # why a nearer way was passed over: see `snapping.join`
    extra_m: float = 0.0  # how much nearer that was


@dataclass(frozen=True)
class Turns:
    """Every pair of arcs that meet, sorted by `from_arc`. Those from arc `a` are `offsets[a]:offsets[a + 1]`."""

    offsets: Ints
    from_arc: Ints
    to_arc: Ints
    angle_deg: Floats  # -180 to 180, right is positive
    find_banned: Callable[[], Bools] = field(repr=False)

    @cached_property
    def banned(self) -> Bools:
        """By a turn restriction or a barrier."""
        return self.find_banned()

    @property
    def is_u_turn(self) -> Bools:
        return np.asarray(self.to_arc == self.from_arc ^ 1)


class Network:
    """Edges are the store's `rows`. It may hold ways that the profile can't legally use: see `legal`."""

    def __init__(self, store: MapStore, rows: Ints, profile: Profile, frame: Frame) -> None:
        self.store, self.rows, self.profile, self.frame = store, rows, profile, frame
        self.length_m: Floats = store.streets.length_m[rows].astype(float)
        self.road_class: Ints = store.streets.road_class[rows]
        self.traits: Ints = store.streets.traits[rows]
        self.way_id: Ints = store.streets.osm_id[rows]
        self.node_ids, starts = np.unique(store.streets.nodes.take(rows, axis=0).ravel(), return_inverse=True)
        self.arc_start: Ints = starts  # an index into `node_ids`
        self.arc_end: Ints = starts.reshape(-1, 2)[:, ::-1].ravel()
        bit = forward_bit(profile)
        self.legal: Bools = (store.streets.access[rows, None] & np.array([bit, 2 * bit], np.uint16)).ravel() > 0

    @classmethod
    def around(cls, store: MapStore, box: Box, profile: Profile, frame: Frame | None = None) -> "Network":
        """The edges that meet `box` and are open to `profile` in at least one direction."""
        rows = store.streets.within(box)
        usable = store.streets.access[rows] & 3 * forward_bit(profile) > 0
        return cls(store, rows[usable], profile, frame or Frame(box.centre))

    def subset(self, edges: Bools | Ints) -> "Network":
        return Network(self.store, self.rows[edges], self.profile, self.frame)

    def __len__(self) -> int:
        return len(self.rows)

    def tags(self, edge: int) -> Tags:
        return self.store.streets.tags(self.rows[edge])

    def name(self, edge: int) -> str:
        """The street's name or number; "" if it has neither."""
        tags = self.tags(edge)
        return tags.get("name") or tags.get("ref", "")

    def values(self, key: str) -> Objects:
        """One tag's value for every edge; "" where it is absent."""
        return self.store.streets.values(self.rows, key)

    def vertices(self, edges: Ints | None = None) -> tuple[Floats, Ints]:
        """The vertices of these edges (default: all), end to end, and the offset at which each edge starts."""
        lat, lon, offsets = self.store.streets.points(self.rows if edges is None else self.rows[edges])
        return self.frame.to_xy(lat, lon), offsets

    def lines(self, edges: Ints | None = None) -> Objects:
        """These edges (default: all) as Shapely lines on the plane."""
        import shapely

        xy, offsets = self.vertices(edges)
        return np.asarray(shapely.linestrings(xy, indices=np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))))

    @cached_property
    def node_xy(self) -> Floats:
        xy, offsets = self.vertices()
        positions = np.empty((len(self.node_ids), 2))
        positions[self.arc_start[::2]], positions[self.arc_end[::2]] = xy[offsets[:-1]], xy[offsets[1:] - 1]
        return positions

    @cached_property
    def component(self) -> Ints:
        """For each edge, the number of its connected piece, ignoring one-way rules."""
        return pieces(self.arc_start[::2], self.arc_end[::2], len(self.node_ids))[self.arc_start[::2]]

    @cached_property
    def on_island(self) -> Bools:
        """For each edge, whether its connected piece is tiny."""
        return np.asarray(np.bincount(self.component, self.length_m)[self.component] < ISLAND_M)

    @cached_property
    def is_underground(self) -> Bools:
        tunnel = self.traits & Trait.TUNNEL > 0
        tunnel[tunnel] = self.store.streets.values(self.rows[tunnel], "tunnel") != "building_passage"
        return tunnel

    @cached_property
    def turns(self) -> Turns:
        leaving = np.argsort(self.arc_start, kind="stable")
        degree = np.bincount(self.arc_start, minlength=len(self.node_ids))
        counts = degree[self.arc_end]
        from_arc = np.repeat(np.arange(2 * len(self)), counts)
        to_arc = leaving[ranges(offsets_of(degree)[self.arc_end], counts)]
        heading = self.store.streets.headings_deg.take(self.rows, axis=0).ravel()
        angle = wrap_deg(heading[to_arc] - heading[from_arc ^ 1] + 180)
        offsets = offsets_of(counts)
        return Turns(offsets, from_arc, to_arc, angle, partial(self._banned, offsets, to_arc))

    def snaps(self, xy: Floats, radius_m: float) -> list[Snap]:
        """The nearest point of every edge within `radius_m` of `xy`, nearest first."""
        edges = self.edges_meeting(Box.around(*self.frame.to_lat_lon(xy), radius_m))
        return self.snaps_of_each(xy[None], radius_m, edges=edges)[0]

    def snaps_of_each(
        self, points: Floats, radius_m: float, most: int | None = None, *, edges: Ints | None = None
    ) -> list[list[Snap]]:
        """As `snaps`, for a few points at once and at `most` edges each. It measures all `edges` (default: all)."""
        edges = np.arange(len(self)) if edges is None else edges
        if not len(edges):
            return [[] for _ in points]
        vertices, offsets = self.vertices(edges)
        distance, fraction = nearest_on_segments(points[:, None], vertices[:-1], vertices[1:])
        distance[:, offsets[1:-1] - 1] = np.inf  # from one edge to the next is no segment
        nearest = np.minimum.reduceat(distance, offsets[:-1], axis=1)
        along, first = distances_along(vertices).tolist(), offsets.tolist()

        def snap(point: int, place: int) -> Snap:
            start, end = first[place], first[place + 1] - 1
            at = start + int(distance[point, start:end].argmin())
            part, step = float(fraction[point, at]), vertices[at + 1] - vertices[at]
            metres = along[at] + part * (along[at + 1] - along[at]) - along[start]
            share = min(metres / max(along[end] - along[start], 1e-9), 1.0)
            edge, heading = int(edges[place]), math.degrees(math.atan2(step[0], step[1]))
            return Snap(
                edge,
                share * float(self.length_m[edge]),
                float(nearest[point, place]),
                vertices[at] + part * step,
                heading,
            )

        order = np.argsort(nearest, axis=1, kind="stable")[:, :most]
        return [
            [snap(point, place) for place in places[nearest[point, places] <= radius_m].tolist()]
            for point, places in enumerate(order)
        ]

    def nearest(self, points: Floats, max_m: float, usable: Bools | None = None) -> tuple[Ints, Floats, Floats, Floats]:
        """For any number of points: the nearest edge (-1 past `max_m`), how far along it, how far off, and where."""
        import shapely

        edge, along_m, off_m = np.full(len(points), -1), np.zeros(len(points)), np.full(len(points), np.inf)
        edges = self.edges_meeting(Box.around(*self.frame.to_lat_lon(points), max_m)) if len(points) else edge
        edges = edges if usable is None else edges[usable[edges]]
        lines, marks, xy = self.lines(edges), shapely.points(points), points.copy()
        (found, line), off = shapely.STRtree(lines).query_nearest(marks, max_m, True, all_matches=False)
        share = np.nan_to_num(shapely.line_locate_point(lines[line], marks[found], normalized=True))
        edge[found], along_m[found], off_m[found] = edges[line], share * self.length_m[edges[line]], off
        xy[found] = shapely.get_coordinates(shapely.line_interpolate_point(lines[line], share, normalized=True))
        return edge, along_m, off_m, xy

    def edges_meeting(self, box: Box) -> Ints:
        west, south, east, north = self._bounds
        meets = np.zeros(len(self), bool)
        for half in box.halves():
            low, left, high, right = (round(side * UNITS_PER_DEGREE) for side in half)
            meets |= (west <= right) & (south <= high) & (east >= left) & (north >= low)
        return np.flatnonzero(meets)

    @cached_property
    def _bounds(self) -> Ints:
        return np.ascontiguousarray(self.store.streets.bounds.take(self.rows, axis=0).T)

    def _banned(self, offsets: Ints, to_arc: Ints) -> Bools:
        rules, bit = self.store.turn_rules, forward_bit(self.profile)
        blocked = np.zeros(len(self.node_ids), bool)
        nodes, barriers = _matches(rules.barrier, self.node_ids)
        blocked[nodes[rules.barrier_modes[barriers] & bit > 0]] = True
        banned = blocked[self.arc_start[to_arc]]
        nodes, found = _matches(rules.via, self.node_ids)
        binding = rules.modes[found] & bit > 0
        if not binding.any():
            return banned
        # Pair every rule with the arcs that arrive at its node on its way, then with the turns from those arcs.
        nodes, found = nodes[binding], found[binding]
        arcs, rule = _matches(nodes, self.arc_end)
        on_way = self.way_id[arcs >> 1] == rules.from_way[found[rule]]
        arcs, rule = arcs[on_way], found[rule[on_way]]
        counts = offsets[arcs + 1] - offsets[arcs]
        turn, pair = ranges(offsets[arcs], counts), np.repeat(np.arange(len(arcs)), counts)
        named = self.way_id[to_arc[turn] >> 1] == rules.to_way[rule[pair]]
        # From a way onto the same way means a U-turn, not going straight on.
        named &= (rules.from_way[rule] != rules.to_way[rule])[pair] | (to_arc[turn] == arcs[pair] ^ 1)
        only = rules.only[rule[pair]] > 0
        banned[turn[named & ~only]] = True
        # An "only" rule whose way is not in this network would close the junction.
        only &= np.bincount(pair, named)[pair] > 0
        banned[np.setdiff1d(turn[only], turn[only & named])] = True
        return banned


def _matches(sorted_ids: Ints, ids: Ints) -> tuple[Ints, Ints]:
    """Every pair (i, j) with `ids[i] == sorted_ids[j]`."""
    first = np.searchsorted(sorted_ids, ids)
    counts = np.searchsorted(sorted_ids, ids, side="right") - first
    return np.repeat(np.arange(len(ids)), counts), ranges(first, counts)
