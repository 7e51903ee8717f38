"""Walks from or to the nearest of any number of places, in level metres, and the parts of streets that they reach."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from groundway.core.geo.arrays import Bools, Floats, Ints, Objects
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.graphs import Links, cheapest, pieces
from groundway.core.geo.lines import distances_along
from groundway.graph.network import Network
from groundway.graph.start import Start, junctions
from groundway.graph.walkers import PUBLISHED, WALKING, Walker
from groundway.maps.store import MapStore

# How far past the distance to look for the other end of a street that the published rule may count whole.
WHOLE_STREET_MARGINS_M = (300, 1200, 10_000)


class Stretches(NamedTuple):
    """Parts of edges, each from and to a distance along its edge."""

    edge: Ints
    from_m: Floats
    to_m: Floats

    @property
    def length_m(self) -> float:
        return float((self.to_m - self.from_m).sum())


class Sources(NamedTuple):
    """Points on edges. Every walk from or to one is `extra_m` longer, for the step off the network."""

    edge: Ints
    along_m: Floats
    extra_m: Floats


class Spread:
    """The walk from each node `towards` its nearest source, or else from it. Infinite past `limit_m`."""

    def __init__(self, network: Network, sources: Sources, limit_m: float = np.inf, *, towards: bool = True) -> None:
        self.network, self.limit_m = network, limit_m
        self._parts, self._first, self._last = _split_at(network, sources)
        rate = np.where(network.legal, network.pace, np.inf).reshape(-1, 2)[self._parts.edge]
        self._onward, self._backward = rate.T[::-1] if towards else rate.T
        nodes, count, length_m = len(network.node_ids), len(sources.edge), self._parts.to_m - self._parts.from_m
        graph = Links.between(
            np.append(self._first, self._last),
            np.append(self._last, self._first),
            np.append(_level_m(length_m, self._onward), _level_m(length_m, self._backward)),
            nodes + count,
        )
        starts = Links.to_each(nodes + np.arange(count))._replace(costs=sources.extra_m)
        self._walk_m, _, self._source = cheapest(graph, starts, limit_m)
        self.node_m: Floats = self._walk_m[:nodes]

    def at(self, edges: Ints, along_m: Floats) -> Floats:
        """The walk for points on edges."""
        return np.asarray(np.minimum(*self._by_each_end(edges, along_m)[1:]))

    def nearest(self, edges: Ints, along_m: Floats) -> Ints:
        """Which source that walk is from or to; negative where there is none."""
        part, by_first_m, by_last_m = self._by_each_end(edges, along_m)
        source = self._source[np.where(by_first_m <= by_last_m, self._first[part], self._last[part])]
        return np.where(np.isfinite(np.minimum(by_first_m, by_last_m)), source, -1)

    def reach(self, distance_m: float, whole: Bools | None = None) -> Stretches:
        """All that is within `distance_m`, cut exactly from both ends of each edge, and all of each `whole` edge."""
        edge, from_m, to_m = self._parts
        onward_m = np.maximum(distance_m - self._walk_m[self._first], 0) / self._onward
        backward_m = np.maximum(distance_m - self._walk_m[self._last], 0) / self._backward
        met = onward_m + backward_m >= to_m - from_m
        if whole is not None:
            met |= whole[edge]
        starts = np.concatenate([from_m, np.where(met, to_m, to_m - backward_m)])
        ends = np.concatenate([np.where(met, to_m, from_m + onward_m), to_m])
        real = ends - starts > 1e-6
        return Stretches(np.tile(edge, 2)[real], starts[real], ends[real])

    def lines(self, stretches: Stretches) -> Objects:
        """The stretches as Shapely lines on the plane."""
        xy, offsets = self.network.vertices(stretches.edge)
        owner = np.repeat(np.arange(len(stretches.edge)), np.diff(offsets))
        along = distances_along(xy) + owner  # the extra metre keeps an edge's end apart from the next one's start
        first, last = along[offsets[:-1]], along[offsets[1:] - 1]
        length_m = self.network.length_m[stretches.edge]
        scale = (last - first) / length_m
        low, high = first + stretches.from_m * scale, last - (length_m - stretches.to_m) * scale
        kept = np.clip(along, low[owner], high[owner])
        moves = np.diff(kept, prepend=-np.inf) > 0
        moves[offsets[1:] - 1] |= np.bincount(owner, moves) < 2  # a line needs two points
        points = np.column_stack([np.interp(kept[moves], along, axis) for axis in xy.T])
        return np.asarray(shapely.linestrings(points, indices=owner[moves]))

    def _by_each_end(self, edges: Ints, along_m: Floats) -> tuple[Ints, Floats, Floats]:
        """The part that each point is on, and its walk by way of that part's first and last end."""
        _, from_m, to_m = self._parts
        part = self._places.searchsorted(self._edge_places[edges] + np.maximum(along_m, 0), side="right") - 1
        by_first_m = self._walk_m[self._first[part]] + _level_m(along_m - from_m[part], self._onward[part])
        return part, by_first_m, self._walk_m[self._last[part]] + _level_m(to_m[part] - along_m, self._backward[part])

    @cached_property
    def _edge_places(self) -> Floats:
        """Where each edge starts, with all of them laid out in a row a metre apart."""
        return np.append(0, (self.network.length_m + 1).cumsum())

    @cached_property
    def _places(self) -> Floats:
        return np.asarray(self._edge_places[self._parts.edge] + self._parts.from_m)


class Walk(Spread):
    """The walks from a place, which may have several starts."""

    def __init__(self, network: Network, box: Box, starts: Sequence[Start], limit_m: float) -> None:
        self.box, self.starts = box, starts
        self.start_edges: Ints = np.searchsorted(network.rows, [start.row for start in starts])
        sources = Sources(self.start_edges, *np.array([(start.along_m, start.extra_m) for start in starts]).T)
        super().__init__(network, sources, limit_m, towards=False)


def walk_from(
    store: MapStore, frame: Frame, starts: Sequence[Start], limit_m: float, margin_m: float, walker: Walker = WALKING
) -> Walk:
    """Search out to `limit_m`, on a network that reaches `margin_m` farther."""
    origins = frame.to_lat_lon(np.array([start.xy for start in starts]))
    box = Box.around(*origins, limit_m / walker.least_pace + margin_m)
    return Walk(walker.network(store, box, frame, keeping=[start.row for start in starts]), box, starts, limit_m)


def _split_at(network: Network, sources: Sources) -> tuple[Stretches, Ints, Ints]:
    """The parts of all edges between their nodes and sources, in order, and the vertices at the ends of each.

    The sources are numbered on from the nodes.
    """
    edge = np.append(np.arange(len(network)), sources.edge).astype(np.int64)
    from_m = np.append(np.zeros(len(network)), sources.along_m).clip(0, network.length_m[edge])
    first = np.append(network.arc_start[::2], len(network.node_ids) + np.arange(len(sources.edge)))
    order = np.lexsort((from_m, edge))
    edge, from_m, first = edge[order], from_m[order], first[order]
    is_last = np.diff(edge, append=-1) != 0
    to_m = np.where(is_last, network.length_m[edge], np.roll(from_m, -1))
    return Stretches(edge, from_m, to_m), first, np.where(is_last, network.arc_end[2 * edge], np.roll(first, -1))


def _level_m(metres: Floats, rate: Floats) -> Floats:
    """Standing still costs nothing, even against a one-way rule."""
    return np.asarray(np.multiply(metres, rate, out=np.zeros(len(metres)), where=metres > 1e-6))


def published_reach(store: MapStore, frame: Frame, start: Start, distance_m: float) -> tuple[Walk, Stretches]:
    """The published rule: a street between two junctions that are both in reach counts whole."""
    for margin_m in WHOLE_STREET_MARGINS_M:
        walk = walk_from(store, frame, [start], distance_m, margin_m, PUBLISHED)
        whole, undecided = _whole_streets(walk)
        if not undecided:
            break
    return walk, walk.reach(distance_m, whole)


def _whole_streets(walk: Walk) -> tuple[Bools, bool]:
    """The edges of streets with both ends in reach, and whether a street in reach runs out of the box."""
    network = walk.network
    beyond = ~walk.box.contains(*network.frame.to_lat_lon(network.node_xy))
    is_end = (junctions(network) | beyond)[network.arc_start]
    street = _chains(network, is_end)
    end_nodes, end_streets = network.arc_start[is_end], street[np.flatnonzero(is_end) >> 1]
    ends_reached = np.bincount(end_streets, np.isfinite(walk.node_m[end_nodes]), minlength=len(network))
    return ends_reached[street] == 2, bool((ends_reached[end_streets[beyond[end_nodes]]] > 0).any())


def _chains(network: Network, is_end: Bools) -> Ints:
    """For each edge, the number of the street that it is part of: edges merge through nodes that are not ends."""
    arcs = np.flatnonzero(~is_end)
    pairs = (arcs[np.argsort(network.arc_start[arcs], kind="stable")] >> 1).reshape(-1, 2)
    return pieces(pairs[:, 0], pairs[:, 1], len(network))
