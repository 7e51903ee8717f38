"""Round trips of a given length: out along a tree of best ways, then home by a second point that makes up the rest."""

from collections.abc import Iterator

import numpy as np

from groundway.core.geo.arrays import Ints
from groundway.core.geo.graphs import sums_along
from groundway.core.geo.lines import headings_deg
from groundway.graph.search import Path, Search, Terminal, Tree
from groundway.routing.search.paths import joined, last_terminal, retraced_m, shunning, u_turns

TOLERANCE = 0.10
AIM = 0.04
_DIRECTIONS = 8
_RETURNS_EACH = 4
_ROUND_ENOUGH = 0.3  # of a circle's area, for the same length


def loop_endings(search: Search, home: list[Terminal], lead: list[Path], length_m: float) -> list[Path]:
    """Ways home from the end of the `lead` legs, or from home if there are none, for a total near `length_m`."""
    onward_only = np.where(search.network.turns.is_u_turn, np.inf, search.turn_cost)
    endings = list(_endings(Search(search.network, search.cost_per_m, onward_only), home, lead, length_m))
    if any(abs(joined([*lead, ending]).length_m / length_m - 1) <= TOLERANCE for ending in endings):
        return endings
    # Where there is only one road, a round trip turns at its end.
    return [*endings, *_endings(search, home, lead, length_m)]


def flaw(loop: Path, length_m: float) -> float:
    """How far a loop is from a good one, in the objective's points. A spur is worse than a near miss."""
    error = abs(loop.length_m / length_m - 1)
    x, y = loop.xy.T
    roundness = 2 * np.pi * abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / max(loop.length_m, 1.0) ** 2
    again_m = retraced_m(loop)
    return float(
        5 * (error > TOLERANCE)
        + 10 * max(error - AIM, 0)
        + 0.3 * (again_m > 0)
        + 10 * again_m / length_m
        + 6 * u_turns(loop)
        + max(_ROUND_ENOUGH - roundness, 0)
    )


def _endings(search: Search, home: list[Terminal], lead: list[Path], length_m: float) -> Iterator[Path]:
    origin = [last_terminal(lead[-1])] if lead else home
    rest_m = length_m - sum(leg.length_m for leg in lead)
    out_m = rest_m - 2 * length_m / 3
    if out_m < length_m / 20:
        yield from _ways_home(shunning(search, lead), origin, home, rest_m)
        return
    for out in _ways_out(shunning(search, lead), origin, out_m):
        onward = shunning(search, [*lead, out])
        for back in _ways_home(onward, [last_terminal(out)], home, rest_m - out.length_m):
            yield joined([out, back])


def _ways_out(search: Search, origin: list[Terminal], out_m: float) -> Iterator[Path]:
    """One way in each direction. It is the first part of a longer way, and so doesn't end in a cul-de-sac."""
    network, tree = search.network, search.tree_from(origin)
    metres = tree.metres(network.length_m)
    reached = np.isfinite(metres) & np.isfinite(search.cost_per_m)
    far_m = min(1.25 * out_m, 0.8 * metres[reached].max(initial=0.0))
    arcs = np.flatnonzero(reached & (metres >= far_m))
    offsets = network.node_xy[network.arc_start[arcs]] - network.node_xy[network.arc_end[origin[0].arc]]
    sector = (headings_deg(offsets) * _DIRECTIONS // 360).astype(int)
    # Cheap for its length and for the distance that it covers, and no longer than it need be.
    dearness = tree.cost[arcs] / np.sqrt((metres[arcs] + 1) * (np.hypot(*offsets.T) + 1))
    order = np.lexsort((dearness, metres[arcs] > 1.2 * far_m, sector))
    for arc in arcs[order[np.unique(sector[order], return_index=True)[1]]]:
        start, way = tree.trace(int(arc))
        kept = np.array(way[: 2 + int((metres[way[2:]] < out_m).sum())])
        yield Path(network, kept, start.offset_m, network.length_m[kept[-1] >> 1] / 2)


def _ways_home(search: Search, origin: list[Terminal], home: list[Terminal], wanted_m: float) -> Iterator[Path]:
    """Ways through a stretch that the tree out and the tree home share: a long one makes a natural detour."""
    network, outward, homeward = search.network, search.tree_from(origin), search.tree_to(home)
    flip = np.arange(len(network.legal)) ^ 1
    arc_m = np.repeat(network.length_m, 2)
    total_m = outward.metres(network.length_m) + arc_m + homeward.metres(network.length_m)[flip]
    shared = _shared_stretches(outward, homeward, flip)
    shared_m = sums_along(shared, arc_m)
    last = np.isfinite(total_m) & np.isfinite(search.cost_per_m)
    last[shared[shared >= 0]] = False
    ends = np.flatnonzero(last)
    error = np.abs(total_m[ends] - wanted_m) / max(wanted_m, 1.0)
    # A short shared stretch is a turn round one block, and back the same way.
    rating = shared_m[ends] / (1 + (error / (1.5 * AIM)) ** 4)
    for arc in {*ends[np.argsort(-rating)[:_RETURNS_EACH]].tolist(), *ends[np.argsort(error)[:1]].tolist()}:
        start, before = outward.trace(arc)
        end, after = homeward.trace(arc ^ 1)
        way = np.concatenate([before, np.array(after[-2::-1], int) ^ 1])
        yield Path(network, way, start.offset_m, arc_m[end.arc] - end.offset_m)


def _shared_stretches(outward: Tree, homeward: Tree, flip: Ints) -> Ints:
    """The arc before each arc, where both trees agree on it; else -1."""
    count = len(flip)
    before = np.where((outward.previous >= 0) & (outward.previous < count), outward.previous, -1)
    return np.where((before >= 0) & (homeward.previous[before ^ 1] == flip), before, -1)
