"""Several good and different paths, from one search forwards and one backwards."""

from collections.abc import Callable, Sequence

import numpy as np

from groundway.core.geo.arrays import Bools, Floats
from groundway.graph.search import Path, Search, Terminal, Tree

_MIN_NEW_SHARE = 0.04  # of a path's length that must be on edges which no earlier path uses


def diverse_paths(
    search: Search,
    starts: Sequence[Terminal],
    ends: Sequence[Terminal],
    *,
    count: int,
    slack: float,
    length_cost: Callable[[Floats], Floats],
    through: Sequence[Bools] = (),
) -> list[Path]:
    """The cheapest path, then the cheapest ones by way of arcs that no earlier path took.

    `length_cost` prices a path's whole length, which a search can't. Paths dearer than the best by more than
    `slack` are left out.
    """
    forward = search.tree_from(starts)
    best = search.best_path_in(forward, ends)
    if best is None:
        return []
    length_m = search.network.length_m
    backward = search.tree_to(ends)
    flip = np.arange(len(search.arc_cost)) ^ 1
    arc_m = np.repeat(length_m, 2)
    total = forward.cost + search.arc_cost + backward.cost[flip]
    reached = np.isfinite(total)
    total[reached] += length_cost((forward.metres(length_m) + arc_m + backward.metres(length_m)[flip])[reached])
    paths = [best]
    for allowed in (None, *through):
        costs = total if allowed is None else np.where(np.repeat(allowed, 2), total, np.inf)
        vias = np.flatnonzero(costs <= min(costs.min() + slack, 1e300))
        vias = vias[np.unique(total[vias].round(7), return_index=True)[1]]
        used, wanted = np.zeros(len(length_m), bool), len(paths) + count - 1
        used[best.edges] = True
        tries = 4 * count
        for via in vias.tolist():
            if used[via >> 1]:
                continue
            path = _by_way_of(search, forward, backward, via)
            if path.metres[~used[path.edges]].sum() >= _MIN_NEW_SHARE * path.length_m and not any(np.array_equal(path.arcs, p.arcs) for p in paths):
                paths.append(path)
            used[path.edges] |= path is paths[-1]
            tries -= 1
            if len(paths) == wanted or not tries:
                break
    return paths


def _by_way_of(search: Search, forward: Tree, backward: Tree, via: int) -> Path:
    start, first_half = forward.trace(via)
    end, second_half = backward.trace(via ^ 1)
    arcs = np.array(first_half + [arc ^ 1 for arc in second_half[-2::-1]])
    return Path(search.network, arcs, start.offset_m, search.network.length_m[end.arc >> 1] - end.offset_m)
