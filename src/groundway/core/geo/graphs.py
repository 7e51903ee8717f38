"""Cheapest paths and connected pieces of any graph that is held as arrays."""

from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Floats, Ints, offsets_of


class Links(NamedTuple):
    """Those from vertex `v` are `offsets[v]:offsets[v + 1]`. Two may be parallel; an infinite cost closes one."""

    offsets: Ints
    heads: Ints
    costs: Floats

    @classmethod
    def between(cls, tails: Ints, heads: Ints, costs: Floats, size: int) -> "Links":
        # Sorting each tail with its place in the low bits is several times as fast as a stable argsort.
        order = np.sort(tails.astype(np.int64) << 32 | np.arange(len(tails))) & 0xFFFF_FFFF
        return cls(offsets_of(np.bincount(tails, minlength=size)), heads[order], costs[order])

    @classmethod
    def to_each(cls, vertices: Ints) -> "Links":
        """Starts that are right at these vertices."""
        return cls(np.arange(len(vertices) + 1), vertices, np.zeros(len(vertices)))


class Cheapest(NamedTuple):
    """For each vertex. Where none is reached, the cost is infinite and the others are negative."""

    cost: Floats
    previous: Ints  # `len(cost) + n` stands for start n
    start: Ints


def cheapest(graph: Links, starts: Links, limit: float = np.inf) -> Cheapest:
    """Dijkstra's search from all the `starts` at once: extra vertices, each with its own links into the graph."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    size, count = len(graph.offsets) - 1, len(starts.offsets) - 1
    matrix = csr_array(
        (
            np.concatenate([graph.costs, starts.costs], dtype=float),
            np.concatenate([graph.heads, starts.heads], dtype=np.int32),
            np.concatenate([graph.offsets, graph.offsets[-1] + starts.offsets[1:]], dtype=np.int32),
        ),
        shape=(size + count, size + count),
    )
    cost, previous, start = dijkstra(
        matrix, indices=np.arange(size, size + count), min_only=True, return_predecessors=True, limit=min(limit, 1e300)
    )
    return Cheapest(cost[:size], previous[:size], start[:size] - size)


def pieces(tails: Ints, heads: Ints, size: int, *, both_ways: bool = False) -> Ints:
    """Each vertex's connected piece. With `both_ways` links are one-way, and all of a piece reach each other."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(tails), bool), (tails, heads)), shape=(size, size)).tocsr()
    return np.asarray(connected_components(links, directed=both_ways, connection="strong")[1])


def sums_along(parent: Ints, values: Floats) -> Floats:
    """Each vertex's value plus those of all its ancestors. A root's parent is -1."""
    parent, sums = np.append(parent, -1), np.append(values, 0.0)
    while parent.max() >= 0:  # each round doubles how far back the sums reach
        sums, parent = sums + sums[parent], parent[parent]
    return sums[:-1]
