"""Several good and different paths, from one search forwards and one backwards.

These searches are kernels, unlike `Search`'s: on a gap's few streets, SciPy's set-up takes longer than its search,
and importing it longer than a whole track does. They have a heap of their own, since Numba's `heapq` is much slower.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.segments import lengths_along, point_at
from groundway.core.kernels import helper, kernel
from groundway.graph.network import Network

_MIN_NEW_SHARE = 0.04  # of a path's length that must be on edges which no earlier path uses
_SAME_COST = 1e-7  # arcs with the same total lie on the same path


class Found(NamedTuple):
    """A path from the terminal `start` to the terminal `end`."""

    arcs: Ints
    start: int
    end: int
    cost: float
    length_m: float


def diverse_paths(
    network: Network,
    costs: tuple[Floats, Floats],
    starts: Floats,
    ends: Floats,
    *,
    count: int,
    slack: float,
    length_cost: Callable[[Floats], Floats],
    through: Sequence[Bools] = (),
) -> list[Found]:
    """The cheapest path, then the cheapest ones by way of arcs that no earlier path took.

    `costs` are by the metre on each arc, and by the turn. `starts` and `ends` are rows of arc, offset and price; an
    end's arc points back along the path. `length_cost` prices a path's whole length, which a search can't, and is
    never negative. Paths dearer than the best by more than `slack` are left out. Each set of edges to go `through`
    gets paths of its own.
    """
    turns, arc_m, (per_m, per_turn) = network.turns, network.length_m.repeat(2), costs
    graph = (turns.to_arc, turns.offsets, per_turn, per_m, arc_m)
    to_cost, to_m, previous = _tree(*graph, starts, False, np.zeros(len(arc_m)), math.inf)
    best = Found(*_best_path(to_cost, to_m, previous, per_m, arc_m, starts, ends))
    if best.cost == math.inf:
        return []
    best = best._replace(cost=best.cost + length_cost(np.array([best.length_m])).item())
    # The first search tells the second just where to stop, provided that the best path is itself by way of some arc.
    limit = best.cost + slack + _SAME_COST if len(best.arcs) > 2 and not through else math.inf
    from_cost, from_m, following = _tree(*graph, ends, True, to_cost, limit)
    flip = np.arange(len(arc_m)) ^ 1
    cost = to_cost + per_m * arc_m + from_cost[flip]
    reached = np.flatnonzero(cost < limit)
    length_m = to_m + arc_m + from_m[flip]
    cost[reached] += length_cost(length_m[reached])
    paths = {best.arcs.tobytes(): best}
    for edges in (None, *through):
        vias = reached if edges is None else reached[edges[reached >> 1]]
        totals = cost[vias]
        likely = np.flatnonzero(totals <= totals.min(initial=math.inf) + slack)
        likely = likely[totals[likely].argsort(kind="stable")]
        trees = (previous, following, arc_m, length_m, starts, ends)
        arcs, rows = _by_way_of(vias[likely], totals[likely], *trees, best.arcs, count - 1)
        for first, stop, start, end, via in rows.tolist():
            found = Found(arcs[first:stop], start, end, float(cost[via]), float(length_m[via]))
            paths.setdefault(found.arcs.tobytes(), found)
    return list(paths.values())


@kernel
def _tree(
    to_arc: Ints,
    first_turn: Ints,
    per_turn: Floats,
    per_m: Floats,
    arc_m: Floats,
    starts: Floats,
    backwards: bool,
    beyond: Floats,
    limit: float,
) -> tuple[Floats, Floats, Ints]:
    """Dijkstra's search: the cost and the length to the beginning of each arc, and the arc before it.

    Start `n` is arc `len(arc_m) + n`. `backwards`, each arc and turn costs what its reverse does. The search goes
    no farther where the cost, with the least that is still to come `beyond` the arc, is over `limit`.
    """
    size = len(arc_m)
    cost, metres, previous = [math.inf] * (size + len(starts)), [0.0] * (size + len(starts)), [-1] * size
    keys, items, flip = [0.0], [0], 1 if backwards else 0  # a binary heap, from place 1
    for number in range(len(starts)):
        cost[size + number] = starts[number, 2]
        _push(keys, items, starts[number, 2], size + number)
    while len(keys) > 1:
        reached, here = _pop(keys, items)
        if reached > cost[here]:
            continue
        arc = here if here < size else int(starts[here - size, 0])
        rest_m = arc_m[arc] if here < size else max(arc_m[arc] - starts[here - size, 1], 0.0)
        reached += per_m[arc ^ flip] * rest_m
        if here < size and reached + beyond[arc ^ flip] > limit:
            continue
        for turn in range(first_turn[arc], first_turn[arc + 1]):
            onward, priced = to_arc[turn], turn
            if reached >= cost[onward]:
                continue
            if backwards:
                priced = first_turn[onward ^ 1]
                while to_arc[priced] != arc ^ 1:
                    priced += 1
            if reached + per_turn[priced] < cost[onward]:
                cost[onward], metres[onward], previous[onward] = reached + per_turn[priced], metres[here] + rest_m, here
                _push(keys, items, cost[onward], onward)
    return np.array(cost)[:size], np.array(metres)[:size], np.array(previous)


@helper
def _push(keys: list[float], items: list[int], key: float, item: int) -> None:
    place = len(keys)
    keys.append(key)
    items.append(item)
    while place > 1 and keys[place >> 1] > key:
        keys[place], items[place], place = keys[place >> 1], items[place >> 1], place >> 1
    keys[place], items[place] = key, item


@helper
def _pop(keys: list[float], items: list[int]) -> tuple[float, int]:
    least, key, item = (keys[1], items[1]), keys.pop(), items.pop()
    size, place, child = len(keys), 1, 2
    while child < size:
        if child + 1 < size and keys[child + 1] < keys[child]:
            child += 1
        if keys[child] >= key:
            break
        keys[place], items[place], place, child = keys[child], items[child], child, 2 * child
    if size > 1:
        keys[place], items[place] = key, item
    return least


@helper
def _traced(previous: Ints, starts: Floats, arc: int) -> tuple[list[int], int]:
    """The arcs from a reached `arc` back to a start's own, and that start."""
    arcs = [arc]
    while previous[arcs[-1]] < len(previous):
        arcs.append(previous[arcs[-1]])
    start = previous[arcs[-1]] - len(previous)
    arcs.append(int(starts[start, 0]))
    return arcs, start


@kernel
def _best_path(
    cost: Floats, metres: Floats, previous: Ints, per_m: Floats, arc_m: Floats, starts: Floats, ends: Floats
) -> tuple[Ints, int, int, float, float]:
    least, best_start, best_end, length_m = math.inf, -1, 0, 0.0
    for end in range(len(ends)):
        arc = int(ends[end, 0]) ^ 1
        offset_m = max(arc_m[arc] - ends[end, 1], 0.0)
        total = cost[arc] + per_m[arc] * offset_m + ends[end, 2]
        if total < least:
            least, best_start, best_end, length_m = total, -1, end, metres[arc] + offset_m
        for start in range(len(starts)):
            ahead_m = offset_m - starts[start, 1]
            total = starts[start, 2] + per_m[arc] * ahead_m + ends[end, 2]
            if int(starts[start, 0]) == arc and ahead_m >= 0 and total < least:
                least, best_start, best_end, length_m = total, start, end, ahead_m
    arcs = [int(ends[best_end, 0]) ^ 1]
    if best_start < 0 and least < math.inf:
        arcs, best_start = _traced(previous, starts, arcs[0])
    arcs.reverse()
    return np.array(arcs), best_start, best_end, least, length_m


@kernel
def _by_way_of(
    vias: Ints,
    totals: Floats,
    previous: Ints,
    following: Ints,
    arc_m: Floats,
    length_m: Floats,
    starts: Floats,
    ends: Floats,
    best: Ints,
    count: int,
) -> tuple[Ints, Ints]:
    """Paths' arcs end to end; and for each path, where its arcs start and stop, its start, its end and its via."""
    used, packed, rows = [False] * (len(arc_m) // 2), [0], np.empty((count, 5), np.int64)
    for place in range(len(best)):
        used[best[place] >> 1] = True
    found = tries = 0
    for place in range(len(vias)):
        via = vias[place]
        if found == count or tries == 4 * (count + 1):
            break
        if used[via >> 1] or (place > 0 and totals[place] - totals[place - 1] < _SAME_COST):
            continue
        (arcs, start), (onward, end) = _traced(previous, starts, via), _traced(following, ends, via ^ 1)
        arcs.reverse()
        for later in range(1, len(onward)):
            arcs.append(onward[later] ^ 1)
        new_m = -(0.0 if used[arcs[0] >> 1] else starts[start, 1]) - (0.0 if used[arcs[-1] >> 1] else ends[end, 1])
        for arc in arcs:
            new_m += 0.0 if used[arc >> 1] else arc_m[arc]
        tries += 1
        if new_m >= _MIN_NEW_SHARE * length_m[via]:
            rows[found, 0], rows[found, 1] = len(packed), len(packed) + len(arcs)
            rows[found, 2], rows[found, 3], rows[found, 4] = start, end, via
            found += 1
            for arc in arcs:
                used[arc >> 1] = True
                packed.append(arc)
    return np.array(packed), rows[:found]


@kernel
def line_of(arcs: Ints, xy: Floats, first_vertex: Ints, first_share: float, last_share: float) -> Floats:
    """The vertices along `arcs`, from a share of the way into the first to a share of the way into the last."""
    count = 1
    for place in range(len(arcs)):
        count += first_vertex[(arcs[place] >> 1) + 1] - first_vertex[arcs[place] >> 1] - 1
    line, at, second, last = np.empty((count, 2)), 0, 0, 0
    for place in range(len(arcs)):
        first, stop = first_vertex[arcs[place] >> 1], first_vertex[(arcs[place] >> 1) + 1]
        for step in range(stop - first):  # each arc begins where the last one ended
            vertex = stop - 1 - step if arcs[place] & 1 else first + step
            line[at + step, 0], line[at + step, 1] = xy[vertex, 0], xy[vertex, 1]
        last, at = at, at + stop - first - 1
        second = at if place == 0 else second
    along = lengths_along(line, 0, count - 1)
    start_m, end_m = along[second] * first_share, along[last] + (along[-1] - along[last]) * last_share
    start, end = point_at(line, 0, along, start_m), point_at(line, 0, along, end_m)
    first, stop = 0, count - 1
    while first + 1 < stop and along[first + 1] <= start_m:
        first += 1
    while stop - 1 > first and along[stop - 1] >= end_m:
        stop -= 1
    (line[first, 0], line[first, 1]), (line[stop, 0], line[stop, 1]) = start, end
    return line[first : stop + 1]
