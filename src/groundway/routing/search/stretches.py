"""Better ways for one stretch of a route: the corridor that the stretch may use is cut out and searched."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from groundway.core.geo.arrays import Bools, Floats, Ints, ranges
from groundway.graph.search import Path, Search, Terminal
from groundway.routing.search.best_way import Bits, Corridor, best_ways
from groundway.routing.search.objective import Objective
from groundway.routing.search.paths import junctions, priced, without

_MOST_ARCS = 14_000
# In points, as the objective counts them.
_RIGHT_ANGLE_PRICE = 0.002
_DOUBLING_BACK_PRICE = 0.08
# Two sidewalks of one street are about this close.
_BESIDE_M = 14.0


@dataclass(frozen=True)
class Stretch:
    """`current` is a legal way from one of `starts` to one of `ends`. `others` are the rest of the route."""

    current: Path
    starts: Sequence[Terminal]
    ends: Sequence[Terminal]
    limit_m: float
    others: Sequence[Path] = ()


def appealing(search: Search, objective: Objective, strength: float) -> Search:
    """A search in which pleasant metres are cheap."""
    return priced(search, np.exp(-np.clip(strength * objective.appeal(search.network.length_m), -4.0, 1.5)))


def arcs_within(search: Search, starts: Sequence[Terminal], ends: Sequence[Terminal], limit_m: float) -> Bools:
    """The arcs that lie whole on some legal way of at most `limit_m`."""
    return np.asarray(_cost_through(search, starts, ends, limit_m)[0] <= limit_m)


def better_ways(search: Search, objective: Objective, stretch: Stretch, *, length_price: float = 1.0) -> list[Path]:
    """Ways for the stretch, each longer and more rewarding than the last. None meets itself or the other legs."""
    network = search.network
    if len(stretch.current.arcs) < 2:
        return []
    taken = np.zeros(len(network.node_ids), bool)
    for other in stretch.others:
        taken[junctions(other)] = True
    taken[junctions(stretch.current)] = False
    closed = (taken[network.arc_start] | taken[network.arc_end])[::2]
    closed[[terminal.arc >> 1 for terminal in (*stretch.starts, *stretch.ends)]] = False
    layout = _Layout(without(search, closed), objective, stretch)
    ways = best_ways(layout.corridor(length_price), layout.first, layout.last, stretch.limit_m)
    paths = [layout.path(way) for way in ways]
    return [path for path in paths if len(np.unique(path.arcs)) == len(path.arcs)]


def _cost_through(
    search: Search, starts: Sequence[Terminal], ends: Sequence[Terminal], limit: float = np.inf
) -> tuple[Floats, Floats]:
    """For each arc, the cost of the best way through it, and of that way's part after it."""
    after = search.tree_to(ends, limit).cost.reshape(-1, 2)[:, ::-1].ravel()
    return search.tree_from(starts, limit).cost + search.arc_cost + after, after


class _Layout:
    """A corridor's arcs: whole arcs, then parts that start, then parts that end, then first, last and the dummy."""

    def __init__(self, search: Search, objective: Objective, stretch: Stretch) -> None:
        self._search, self._objective, self._stretch = search, objective, stretch
        self._network = network = search.network
        length_m = np.repeat(network.length_m, 2)
        starts = self._usable(stretch.starts, lambda start: length_m[start.arc] - start.offset_m)
        ends = self._usable(stretch.ends, lambda end: end.offset_m)
        whole, self._after_m = self._whole_arcs(starts, ends)
        self._starts = np.arange(len(starts)) + len(whole)
        self._ends = np.arange(len(ends)) + len(whole) + len(starts)
        self._arcs = np.concatenate([whole, [terminal.arc for terminal in (*starts, *ends)]]).astype(np.intp)
        self._from_m, self._to_m = np.zeros(len(self._arcs)), length_m[self._arcs]
        self._from_m[self._starts] = [start.offset_m for start in starts]
        self._to_m[self._ends] = [end.offset_m for end in ends]
        self._whole_count, self.first, self.last = len(whole), len(self._arcs), len(self._arcs) + 1

    def path(self, way: Ints) -> Path:
        return self._part(way[1:-1])

    def corridor(self, length_price: float) -> Corridor:
        length_m = np.append(self._to_m - self._from_m, [0.0, 0.0, np.inf])
        remaining_m = np.append(self._after_m[self._arcs], [0.0, 0.0, 0.0])
        remaining_m[self._ends] = 0.0
        per_m = self._objective.worth_per_m(len(self._network)) - length_price * self._objective.length_price_per_m
        earns = np.append(per_m[self._arcs >> 1] * length_m[:-3], [0.0, 0.0, 0.0])
        onward, angle_deg = self._onward()
        onward_score = earns[onward] - _RIGHT_ANGLE_PRICE * (angle_deg / 90) ** 2
        return Corridor(
            onward, onward_score, length_m, remaining_m, *self._junctions(), *self._places(), _DOUBLING_BACK_PRICE
        )

    def _part(self, way: Ints) -> Path:
        return Path(self._network, self._arcs[way], float(self._from_m[way[0]]), float(self._to_m[way[-1]]))

    def _usable(self, terminals: Sequence[Terminal], run_m: Callable[[Terminal], float]) -> list[Terminal]:
        """At a junction, the arcs that are really run make those of no length redundant."""
        legal = [terminal for terminal in terminals if np.isfinite(self._search.cost_per_m[terminal.arc])]
        return [terminal for terminal in legal if run_m(terminal) > 0] or legal

    def _whole_arcs(self, starts: list[Terminal], ends: list[Terminal]) -> tuple[Ints, Floats]:
        stretch = self._stretch
        through_m, after_m = _cost_through(self._search, starts, ends, stretch.limit_m)
        inside = through_m <= stretch.limit_m
        if inside.sum() > _MOST_ARCS:
            # The arcs of the cheapest ways hang together, and so does the current way.
            cost = _cost_through(appealing(self._search, self._objective, 1.0), starts, ends)[0]
            inside &= cost <= np.partition(cost[inside], _MOST_ARCS)[_MOST_ARCS]
            inside[stretch.current.arcs] = True
        inside.reshape(-1, 2)[[terminal.arc >> 1 for terminal in (*starts, *ends)]] = False
        return np.flatnonzero(inside), after_m

    def _onward(self) -> tuple[Ints, Floats]:
        """The table of what may follow each arc, and the angle of each turn."""
        turns, dummy = self._network.turns, self.last + 1
        entered_as = np.full(len(self._network.legal), dummy)
        entered = np.concatenate([np.arange(self._whole_count), self._ends])
        entered_as[self._arcs[entered]] = entered
        sources = self._arcs[: self._whole_count + len(self._starts)]
        counts = np.diff(turns.offsets)[sources]
        turn, row = ranges(turns.offsets[sources], counts), np.repeat(np.arange(len(sources)), counts)
        usable = np.isfinite(self._search.turn_cost[turn]) & (entered_as[turns.to_arc[turn]] != dummy)
        turn, row = turn[usable], row[usable]
        counts = np.bincount(row, minlength=1)
        column = ranges(np.zeros_like(counts), counts)
        onward = np.full((dummy + 1, max(counts.max(), len(self._starts), 1)), dummy)
        angle_deg = np.zeros(onward.shape)
        onward[row, column], angle_deg[row, column] = entered_as[turns.to_arc[turn]], turns.angle_deg[turn]
        onward[self.first, : len(self._starts)], onward[self._ends, 0] = self._starts, self.last
        return onward, angle_deg

    def _junctions(self) -> tuple[Ints, Ints]:
        """Each arc's last junction, numbered from 1, and those beside it."""
        network = self._network
        nodes, numbers = np.unique(network.arc_end[self._arcs], return_inverse=True)
        numbers += 1
        # Turn restrictions can force a second pass through a junction.
        passed, times = np.unique(junctions(self._stretch.current), return_counts=True)
        numbers[np.isin(network.arc_end[self._arcs], passed[times > 1])] = 0
        numbers[self._ends] = 0
        xy = network.node_xy[nodes]
        nearest = cKDTree(xy, balanced_tree=False).query(xy, k=[2, 3], distance_upper_bound=_BESIDE_M)[1]
        beside = np.vstack([[0, 0], np.where(nearest < len(nodes), nearest + 1, 0)])
        numbers = np.append(numbers, [0, 0, 0])
        return numbers, beside[numbers]

    def _places(self) -> tuple[Bits, Floats]:
        """A bit for each place that the other legs don't pass; each goal has words of its own."""
        blocks, worth = [np.zeros((self.last + 2, 0), np.uint64)], []
        whole_edges = self._arcs[: self._whole_count] >> 1
        parts = {part: self._part(np.array([part])).xy for part in (*self._starts, *self._ends)}
        for goal in self._objective.place_goals:
            places = goal.places
            first = np.searchsorted(goal.edges, whole_edges)
            counts = np.searchsorted(goal.edges, whole_edges, side="right") - first
            by_parts = [places.item[places.near(line)] for line in parts.values()]
            arcs = np.repeat([*range(self._whole_count), *parts], [*counts, *map(len, by_parts)])
            items = np.concatenate([goal.items[ranges(first, counts)], *by_parts])
            fresh = np.ones(len(places.item), bool)
            for other in self._stretch.others:
                fresh[places.item[places.near(other.xy)]] = False
            arcs, bits = arcs[fresh[items]], np.unique(items[fresh[items]], return_inverse=True)[1]
            blocks.append(np.zeros((self.last + 2, bits.max(initial=-1) // 64 + 1), np.uint64))
            np.bitwise_or.at(blocks[-1], (arcs, bits // 64), np.uint64(1) << (bits % 64).astype(np.uint64))
            worth += [goal.worth] * blocks[-1].shape[1]
        return np.hstack(blocks), np.array(worth)
