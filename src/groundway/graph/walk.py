"""Walking distances from a start, and the parts of streets that they reach."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from groundway.core.geo.arrays import Bools, Floats, Ints, Objects
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.graphs import Links, cheapest, pieces
from groundway.core.geo.lines import distances_along
from groundway.graph.network import Network
from groundway.graph.start import Start, junctions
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


@dataclass(frozen=True)
class Walk:
    """Every node's distance on foot from the nearest start; infinite beyond `limit_m`."""

    network: Network
    box: Box
    starts: Sequence[Start]
    start_edges: Ints
    limit_m: float
    node_m: Floats

    def at(self, edges: Ints, along_m: Floats) -> Floats:
        """The distance on foot to points on edges."""
        first, last = self._end_distances(edges)
        walk_m = np.minimum(first + along_m, last + self.network.length_m[edges] - along_m)
        for start, edge in zip(self.starts, self.start_edges, strict=True):
            walk_m = np.where(edges == edge, np.minimum(walk_m, np.abs(along_m - start.along_m)), walk_m)
        return np.asarray(walk_m)

    def reach(self, distance_m: float, whole: Bools | None = None) -> Stretches:
        """All that is within `distance_m`, cut exactly from both ends of each edge, and all of each `whole` edge."""
        edge, from_m, to_m = self._split_at_starts()
        onward_m = np.maximum(distance_m - self.at(edge, from_m), 0)
        backward_m = np.maximum(distance_m - self.at(edge, to_m), 0)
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
        points = np.column_stack([np.interp(kept, along, axis) for axis in xy.T])
        return np.asarray(shapely.remove_repeated_points(shapely.linestrings(points, indices=owner)))

    def _end_distances(self, edges: Ints) -> tuple[Floats, Floats]:
        return self.node_m[self.network.arc_start[2 * edges]], self.node_m[self.network.arc_end[2 * edges]]

    def _split_at_starts(self) -> Stretches:
        edge = np.concatenate([np.arange(len(self.network)), self.start_edges])
        from_m = np.concatenate([np.zeros(len(self.network)), [start.along_m for start in self.starts]])
        order = np.lexsort((from_m, edge))
        edge, from_m = edge[order], from_m[order]
        is_last = np.append(edge[1:] != edge[:-1], True)
        return Stretches(edge, from_m, np.where(is_last, self.network.length_m[edge], np.roll(from_m, -1)))


def walk_from(store: MapStore, frame: Frame, starts: Sequence[Start], limit_m: float, margin_m: float) -> Walk:
    """Search out to `limit_m`, on a network that reaches `margin_m` farther."""
    box = Box.around(*frame.to_lat_lon(np.array([start.xy for start in starts])), limit_m + margin_m)
    network = Network.around(store, box, "catchment", frame)
    edges = np.searchsorted(network.rows, [start.row for start in starts])
    along_m = np.array([start.along_m for start in starts])
    graph = Links.between(network.arc_start, network.arc_end, np.repeat(network.length_m, 2), len(network.node_ids))
    to_ends_m = np.column_stack([along_m, network.length_m[edges] - along_m]).clip(0)
    to_ends = Links(2 * np.arange(len(edges) + 1), network.arc_start.reshape(-1, 2)[edges].ravel(), to_ends_m.ravel())
    return Walk(network, box, starts, edges, limit_m, cheapest(graph, to_ends, limit_m).cost)


def published_reach(store: MapStore, frame: Frame, start: Start, distance_m: float) -> tuple[Walk, Stretches]:
    """The published rule: a street between two junctions that are both in reach counts whole."""
    for margin_m in WHOLE_STREET_MARGINS_M:
        walk = walk_from(store, frame, [start], distance_m, margin_m)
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
