"""The streets of one neighbourhood as a graph of flat arrays, in metres.

Edge `e` has two arcs: `2 * e` runs along its way and `2 * e + 1` against it, so `arc ^ 1` is the way back.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints, Objects, offsets_of, ranges
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.graphs import pieces
from groundway.core.geo.lines import distances_along, nearest_on_segments
from groundway.graph.restrictions import Restrictions
from groundway.maps.access import Profile, Tags, Trait, forward_bit
from groundway.maps.connections import arc_ends, arc_flags, parted
from groundway.maps.grid import UNITS_PER_DEGREE
from groundway.maps.store import MapStore

_USUAL_MOVE_M = 60  # most places are this near a way, so a small search is tried first


class Snap(NamedTuple):
    """A point on an edge, `along_m` from the edge's first node and `distance_m` from what was snapped."""

    edge: int
    along_m: float
    distance_m: float
    xy: Floats
    passed: str | None = None  # why a nearer way was passed over: see `snapping.join`
    extra_m: float = 0.0  # how much nearer that was


@dataclass(frozen=True)
class Turns:
    """Every pair of arcs that meet, sorted by `from_arc`. Those from arc `a` are `offsets[a]:offsets[a + 1]`."""

    offsets: Ints
    from_arc: Ints
    to_arc: Ints
    angle_deg: Floats  # -180 to 180, right is positive
    is_u_turn: Bools


class Network:
    """Edges are the store's `rows`. It may hold ways that the profile can't legally use: see `legal`.

    A `strict` one is parted at the barriers that stop the profile. In any other they are only banned turns, since a
    recorded track may show that someone got through.
    """

    def __init__(self, store: MapStore, rows: Ints, profile: Profile, frame: Frame, *, strict: bool = False) -> None:
        self.store, self.rows, self.profile, self.frame, self.strict = store, rows, profile, frame, strict
        streets = store.streets
        self.length_m: Floats = streets.length_m[rows].astype(float)
        self.road_class: Ints = streets.road_class[rows]
        self.traits: Ints = streets.traits[rows]
        self.way_id: Ints = streets.osm_id[rows]
        self.legal = arc_flags(streets.access[rows], profile)
        self.node_ids, starts = np.unique(streets.nodes.take(rows, axis=0).ravel(), return_inverse=True)
        if strict:
            self.node_ids = np.append(self.node_ids, self.node_ids[starts[self._shut]])
        # An index into `node_ids`, where a barrier is once for each of its sides.
        self.arc_start: Ints = parted(starts, self._shut) if strict else starts
        self.arc_end, self._unparted = arc_ends(self.arc_start), starts

    @classmethod
    def around(cls, store: MapStore, box: Box, profile: Profile, frame: Frame | None = None) -> "Network":
        """The strict network of the edges that meet `box` and are open to `profile` in at least one direction."""
        rows, bit = store.streets.within(box), forward_bit(profile)
        rows = rows[store.streets.access[rows] & 3 * bit > 0]
        restrictions = Restrictions.among(store.bans, rows, bit)
        copied = np.array([arcs[-1] for arcs in restrictions.begun], np.int64)
        network = cls(store, np.append(rows, rows[copied >> 1]), profile, frame or Frame(box.centre), strict=True)
        copies = 2 * (len(rows) + np.arange(len(copied))) + (copied & 1)
        network.original[copies], network.original[copies ^ 1], network.legal[copies ^ 1] = copied, copied ^ 1, False
        network._restrictions = restrictions
        return network

    def subset(self, edges: Bools | Ints) -> "Network":
        """It keeps no restriction that runs by way of an edge."""
        network = Network(self.store, self.rows[edges], self.profile, self.frame, strict=self.strict)
        network.pace, network.has_heights = self.pace.reshape(-1, 2)[edges].ravel(), self.has_heights[edges]
        return network

    @cached_property
    def pace(self) -> Floats:
        """For each arc, the level metres that take as long as one of its own. A walker with heights sets it."""
        return np.ones(len(self.legal))

    @cached_property
    def has_heights(self) -> Bools:
        """For each edge, whether its pace comes from known heights."""
        return np.zeros(len(self), bool)

    @cached_property
    def original(self) -> Ints:
        """The arc that each is a copy of: see `restrictions`."""
        return np.arange(len(self.legal))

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

        edges = np.arange(len(self)) if edges is None else edges
        if len(new := edges[shapely.is_missing(self._lines[edges])]):
            xy, offsets = self.vertices(new)
            self._lines[new] = shapely.linestrings(xy, indices=np.arange(len(new)).repeat(np.diff(offsets)))
        return self._lines[edges]

    @cached_property
    def _lines(self) -> Objects:
        """Those that have been asked for."""
        return np.full(len(self), None)

    @cached_property
    def node_xy(self) -> Floats:
        positions = np.empty((len(self.node_ids), 2))
        positions[self.arc_start] = positions[self._unparted] = self.frame.to_xy(*self.store.streets.ends(self.rows))
        return positions

    @cached_property
    def component(self) -> Ints:
        """For each edge, the number of its connected piece, ignoring one-way rules."""
        return pieces(self.arc_start[::2], self.arc_end[::2], len(self.node_ids))[self.arc_start[::2]]

    @cached_property
    def on_island(self) -> Bools:
        """For each edge, whether it lacks a way to or from a large piece of the whole map's network."""
        both = 3 * forward_bit(self.profile)
        return np.asarray(self.store.streets.mainland[self.rows] & both != both)

    @cached_property
    def is_underground(self) -> Bools:
        return np.asarray(self.traits & int(Trait.UNDERGROUND) > 0)

    @cached_property
    def turns(self) -> Turns:
        leaving = np.argsort(self.arc_start, kind="stable")
        degree = np.bincount(self.arc_start, minlength=len(self.node_ids))
        counts = degree[self.arc_end]
        from_arc = np.repeat(np.arange(2 * len(self)), counts)
        to_arc = leaving[ranges(offsets_of(degree)[self.arc_end], counts)]
        heading = self.store.streets.headings_deg.take(self.rows, axis=0).ravel()
        angle = heading[to_arc] - heading[from_arc ^ 1] + 180  # from -180 to 540
        angle -= np.float32(360) * (angle >= 180)
        is_u_turn = self.original[to_arc] == (self.original ^ 1).repeat(counts)
        return Turns(offsets_of(counts), from_arc, to_arc, angle, is_u_turn)

    @cached_property
    def banned(self) -> Bools:
        """For each of `turns`, whether a turn restriction or a barrier forbids it."""
        turns = self.turns
        banned = self._restrictions.banned(turns.offsets, turns.from_arc, turns.to_arc, self.original)
        if self.strict or not self._shut.any():
            return banned
        return np.asarray(banned | self._shut[turns.to_arc] | self._shut[turns.from_arc ^ 1])

    def snaps(self, xy: Floats, radius_m: float) -> list[Snap]:
        """The nearest point of every edge within `radius_m` of `xy`, nearest first."""
        edges = self.edges_meeting(Box.around(*self.frame.to_lat_lon(xy), radius_m))
        vertices, offsets = self.vertices(edges)
        distance, fraction = nearest_on_segments(xy, vertices[:-1], vertices[1:])
        distance[offsets[1:-1] - 1] = np.inf  # from one edge to the next is no segment
        along, owner = distances_along(vertices), np.arange(len(edges)).repeat(np.diff(offsets))
        near = np.flatnonzero(distance <= radius_m)
        near = near[np.argsort(distance[near], kind="stable")]
        at = near[np.sort(np.unique(owner[near], return_index=True)[1])]  # the nearest segment of each edge
        first_m, last_m, edges = along[offsets[owner[at]]], along[offsets[owner[at] + 1] - 1], edges[owner[at]]
        share = (along[at] + fraction[at] * (along[at + 1] - along[at]) - first_m) / np.maximum(last_m - first_m, 1e-9)
        feet = vertices[at] + fraction[at, None] * (vertices[at + 1] - vertices[at])
        along_m = share.clip(0, 1) * self.length_m[edges]
        return list(map(Snap, edges.tolist(), along_m.tolist(), distance[at].tolist(), feet))

    def nearest(self, points: Floats, max_m: float, usable: Bools | None = None) -> tuple[Ints, Floats, Floats, Floats]:
        """For any number of points: the nearest edge (-1 past `max_m`), how far along it, how far off, and where."""
        import shapely

        edge, along_m, off_m = np.full(len(points), -1), np.zeros(len(points)), np.full(len(points), np.inf)
        xy = points.copy()
        for radius_m in sorted({min(_USUAL_MOVE_M, max_m), max_m}):
            if not len(asked := np.flatnonzero(edge < 0)):
                break
            edges = self.edges_meeting(Box.around(*self.frame.to_lat_lon(points[asked]), radius_m))
            edges = edges if usable is None else edges[usable[edges]]
            lines, marks = self.lines(edges), shapely.points(points[asked])
            pairs, off = shapely.STRtree(lines).query_nearest(marks, return_distance=True, all_matches=False)
            (mark, line), off = pairs[:, off <= radius_m], off[off <= radius_m]
            share = np.nan_to_num(shapely.line_locate_point(lines[line], marks[mark], normalized=True))
            found = asked[mark]
            edge[found], along_m[found], off_m[found] = edges[line], share * self.length_m[edges[line]], off
            xy[found] = shapely.get_coordinates(shapely.line_interpolate_point(lines[line], share, normalized=True))
        return edge, along_m, off_m, xy

    def edges_meeting(self, box: Box) -> Ints:
        west, south, east, north = self.store.streets.bounds.take(self.rows, axis=0).T
        meets = np.zeros(len(self), bool)
        for half in box.halves():
            low, left, high, right = (round(side * UNITS_PER_DEGREE) for side in half)
            meets |= (west <= right) & (south <= high) & (east >= left) & (north >= low)
        return np.flatnonzero(meets)

    @cached_property
    def _shut(self) -> Bools:
        """For each arc, whether a barrier is at its start."""
        return arc_flags(self.store.streets.shut[self.rows], self.profile)

    @cached_property
    def _restrictions(self) -> Restrictions:
        return Restrictions.among(self.store.bans, self.rows, forward_bit(self.profile))
