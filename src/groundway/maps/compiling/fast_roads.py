"""Keeps walkers off fast roads, ramps and road tunnels that have no sidewalk, wherever they can do without them."""

from dataclasses import dataclass

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.frame import Box
from groundway.core.geo.graphs import Links, cheapest, pieces
from groundway.maps.access import ROAD_CLASSES, Trait
from groundway.maps.connections import arc_ends, parted
from groundway.maps.container import Arrays
from groundway.maps.grid import UNITS_PER_DEGREE, rows_within

# These are judgements, checked by drawing what they close in Las Palmas, Monaco, Porto Alegre and Andorra.
_LONGEST_BLOCK_M = 150  # a road of unknown speed with side streets this close is a town's street, or an underpass
_LONGEST_SPLIT_M = 600  # more one-way road, ramp and tunnel than this in one piece is an expressway
_SETTLEMENT_M = 200  # less way than this is a driveway or a lay-by
_DETOUR_FACTOR, _DETOUR_M = 2, 2000  # the longest way round that is asked of a walker
_LONGEST_RUN_M = 4000


@dataclass(frozen=True)
class _Graph:
    starts: Ints
    length_m: Floats

    def pieces(self, edges: Bools) -> Ints:
        """Each node's piece."""
        return pieces(self.starts[::2][edges], self.starts[1::2][edges], self.starts.max() + 1)

    def metres_at_nodes(self, piece: Ints, edges: Bools) -> Floats:
        """How much of these edges each node's piece has."""
        return np.asarray(np.bincount(piece[self.starts[::2]], self.length_m * edges, len(piece))[piece])

    def touched(self, edges: Bools) -> Bools:
        return np.asarray(np.bincount(self.starts, edges.repeat(2)) > 0)

    def runs(self, edges: Bools, stops: Bools | None = None) -> tuple[Ints, Floats]:
        """For each edge, the number and length of its piece of `edges`, which doesn't reach past a node in `stops`."""
        graph = self if stops is None else _Graph(parted(self.starts, stops[self.starts]), self.length_m)
        piece, first = graph.pieces(edges), graph.starts[::2]
        return piece[first], graph.metres_at_nodes(piece, edges)[first]


def roads_to_keep_off(streets: Arrays, starts: Ints, walked: Bools) -> Bools:
    """Which of the `walked` edges to close. `starts` is each arc's first node."""
    graph, traits = _Graph(starts, streets["length_m"]), streets["traits"]
    fast, doubtful = (walked & (traits & trait > 0) for trait in (Trait.FAST, Trait.MAYBE_FAST))
    if not (fast | doubtful).any():
        return fast
    fast |= doubtful & (graph.runs(doubtful, graph.touched(walked & ~fast & ~doubtful))[1] > _LONGEST_BLOCK_M)
    divided = fast & (traits & (Trait.ONEWAY | Trait.LINK | Trait.UNDERGROUND) > 0)
    expressway = divided & (graph.runs(divided)[1] > _LONGEST_SPLIT_M)
    bypassed = _bypassed(graph, streets, fast & ~expressway, walked & ~fast)
    closed = expressway | bypassed
    piece = graph.pieces(walked & ~closed)
    lived_on = walked & ~closed & (streets["road_class"] != ROAD_CLASSES.index("service"))
    must_join = (graph.metres_at_nodes(piece, lived_on) >= _SETTLEMENT_M) | (
        graph.touched(bypassed) & graph.touched(walked & ~closed)
    )
    closed[closed] = ~_lifelines(piece[starts[closed.repeat(2)]], graph.length_m[closed], np.unique(piece[must_join]))
    return closed


def _bypassed(graph: _Graph, streets: Arrays, roads: Bools, safe: Bools) -> Bools:
    """The stretches of `roads` whose ends are also joined by a safe way that is not far round."""
    piece = graph.pieces(safe)
    settled = graph.metres_at_nodes(piece, safe) >= _SETTLEMENT_M
    between = roads | (safe & ~settled[graph.starts[::2]])
    run = graph.runs(between, settled)[0]
    run_m = np.bincount(run, graph.length_m * roads)
    arcs = np.flatnonzero(roads.repeat(2) & settled[graph.starts])
    arcs = arcs[np.argsort(run[arcs >> 1], kind="stable")]
    bypassed = []
    for ends in np.split(arcs, np.flatnonzero(np.diff(run[arcs >> 1])) + 1):
        nodes = np.unique(graph.starts[ends])
        if len(nodes) < 2 or np.ptp(piece[nodes]) or (length_m := run_m[run[ends[0] >> 1]]) > _LONGEST_RUN_M:
            continue
        limit_m = _DETOUR_FACTOR * length_m + _DETOUR_M
        lon, lat = streets["bounds"][ends >> 1].reshape(-1, 2).T / UNITS_PER_DEGREE
        near = rows_within(streets["cell"], streets["bounds"], Box.around(lat, lon, limit_m / 2))
        if _are_within(graph, near[safe[near]], nodes, limit_m):
            bypassed.append(run[ends[0] >> 1])
    return np.asarray(roads & np.isin(run, bypassed))


def _are_within(graph: _Graph, edges: Ints, nodes: Ints, limit_m: float) -> bool:
    """Whether walks of up to `limit_m` along `edges` lead from the first of `nodes` to all the others."""
    used, starts = np.unique(graph.starts.reshape(-1, 2)[edges].ravel(), return_inverse=True)
    links = Links.between(starts, arc_ends(starts), graph.length_m[edges].repeat(2), len(used))
    nodes = used.searchsorted(nodes)
    return bool(np.isfinite(cheapest(links, Links.to_each(nodes[:1]), limit_m).cost[nodes]).all())


def _lifelines(starts: Ints, length_m: Floats, places: Ints) -> Bools:
    """Few edges that join all the `places` that can be joined: Mehlhorn's Steiner tree."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    ends, size = arc_ends(starts), max(starts.max(initial=0), places.max(initial=0)) + 1
    cost, previous, nearest = cheapest(Links.between(starts, ends, length_m.repeat(2), size), Links.to_each(places))
    first, last = starts[::2], ends[::2]
    borders = np.flatnonzero(nearest[first] != nearest[last])
    borders = borders[np.argsort((cost[first] + length_m + cost[last])[borders])]
    pairs, rank = np.unique(np.sort([nearest[first[borders]], nearest[last[borders]]], axis=0), True, axis=1)
    needed, on_way = np.zeros(len(length_m), bool), np.zeros(size, bool)
    if len(borders):
        tree = minimum_spanning_tree(coo_array((rank + 1, pairs.astype(np.int32)), shape=(len(places), len(places))))
        needed[borders[tree.data.astype(int) - 1]] = True
    for end in np.append(first[needed], last[needed]):
        node = end
        while node < size:
            on_way[node], node = True, previous[node]
    leads_on = on_way[ends] & (previous[ends] == starts)
    return np.asarray(needed | leads_on[::2] | leads_on[1::2])
