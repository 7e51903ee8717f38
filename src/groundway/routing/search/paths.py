"""Cutting and joining paths, and re-pricing a search."""

from itertools import pairwise

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.graph.search import Path, Search, Terminal

# What an edge costs with none, one or both of its junctions already used.
_SHUN_FACTORS = np.array([1.0, 2.0, 10.0])


def first_terminal(path: Path) -> Terminal:
    return Terminal(int(path.arcs[0]), path.start_m)


def last_terminal(path: Path) -> Terminal:
    return Terminal(int(path.arcs[-1]), path.end_m)


def joined(legs: list[Path]) -> Path:
    """Each leg starts on the arc where the one before it ends."""
    arcs = np.concatenate([legs[0].arcs, *(leg.arcs[1:] for leg in legs[1:])])
    return Path(legs[0].network, arcs, legs[0].start_m, legs[-1].end_m)


def split(path: Path, count: int) -> list[Path]:
    """Up to `count` legs of about equal length, which meet in the middle of an arc."""
    marks = np.searchsorted(np.cumsum(path.metres), np.arange(1, count) * path.length_m / count)
    joints = [(int(at), path.metres[at] / 2) for at in np.unique(marks) if 0 < at < len(path.arcs) - 1]
    stops = [(0, path.start_m), *joints, (len(path.arcs) - 1, path.end_m)]
    return [Path(path.network, path.arcs[a : b + 1], from_m, to_m) for (a, from_m), (b, to_m) in pairwise(stops)]


def junctions(path: Path) -> Ints:
    """The nodes between a path's arcs."""
    return path.network.arc_end[path.arcs[:-1]]


def retraced_m(path: Path) -> float:
    """The metres run on ways that the path had already used. A loop's first and last edge may be one."""
    inner = path.edges[1:-1]
    length_m = path.network.length_m
    again_m = float(length_m[inner].sum() - length_m[np.unique(inner)].sum())
    ends = [0, -1]
    if len(path.arcs) > 1 and path.arcs[0] == path.arcs[-1] ^ 1:
        again_m += float(path.metres[ends].min())
    return again_m + float(path.metres[ends] @ np.isin(path.edges[ends], inner))


def u_turns(path: Path) -> int:
    return int((path.arcs[1:] == path.arcs[:-1] ^ 1).sum())


def priced(search: Search, factor: Floats) -> Search:
    """The same search with each edge's metres multiplied by a factor."""
    return Search(search.network, search.cost_per_m * np.repeat(factor, 2), search.turn_cost)


def without(search: Search, closed: Bools) -> Search:
    return priced(search, np.where(closed, np.inf, 1.0))


def shunning(search: Search, paths: list[Path]) -> Search:
    """A search that keeps off these paths and their junctions where it can."""
    network = search.network
    used = np.zeros(len(network.node_ids), bool)
    for path in paths:
        used[junctions(path)] = True
    ends_used = used[network.arc_start].reshape(-1, 2).sum(axis=1)
    return priced(search, _SHUN_FACTORS[ends_used])
