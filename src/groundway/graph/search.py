"""Cheapest paths between points on a network. The search runs over arcs, so that turns can cost or be banned."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Floats, Ints, offsets_of, ranges
from groundway.core.geo.graphs import Links, cheapest, sums_along
from groundway.core.geo.lines import cut, distances_along
from groundway.graph.network import Network, Snap


class Terminal(NamedTuple):
    """Where a path may begin or end: `offset_m` into an arc, at a price."""

    arc: int
    offset_m: float
    cost: float = 0.0


@dataclass(frozen=True, eq=False)
class Path:
    """Consecutive arcs, from `start_m` into the first to `end_m` into the last."""

    network: Network
    arcs: Ints
    start_m: float
    end_m: float

    @property
    def edges(self) -> Ints:
        return self.arcs >> 1

    @cached_property
    def metres(self) -> Floats:
        """The distance travelled on each arc."""
        metres = self.network.length_m[self.edges]
        metres[-1] = self.end_m
        metres[0] -= self.start_m
        return metres

    @cached_property
    def length_m(self) -> float:
        return float(self.metres.sum())

    @cached_property
    def xy(self) -> Floats:
        network, edges = self.network, self.edges
        lat, lon, offsets = network.store.streets.chained_points(network.rows[edges], self.arcs & 1)
        line = network.frame.to_xy(lat, lon)
        along = distances_along(line)
        # Stored lengths and the plane differ slightly, so the cuts go by share of the arc.
        start_m = along[offsets[1]] * self.start_m / max(network.length_m[edges[0]], 1e-9)
        last_m = along[offsets[-2]]
        end_m = last_m + (along[-1] - last_m) * self.end_m / max(network.length_m[edges[-1]], 1e-9)
        return cut(line, start_m, end_m, along)

    def lat_lon(self) -> tuple[Floats, Floats]:
        return self.network.frame.to_lat_lon(self.xy)

    def street_names(self) -> tuple[str, ...]:
        """In travel order, without repeats in a row."""
        network, edges = self.network, self.edges[self.metres > 0]
        codes = network.store.streets.street_code[network.rows[edges]].tolist()
        names, last_code = [], 0
        for edge, code in zip(edges.tolist(), codes, strict=True):
            if code and code != last_code:
                names.append(network.name(edge))
                last_code = code
        return tuple(names)


def terminals(network: Network, snap: Snap) -> list[Terminal]:
    """Both ways of passing a snapped point. At a junction, every arc that starts or ends there."""
    length = network.length_m
    if 0.01 < snap.along_m < length[snap.edge] - 0.01:
        copies = np.flatnonzero(network.rows == network.rows[snap.edge]).tolist()
        offsets_m = (snap.along_m, length[snap.edge] - snap.along_m)
        return [Terminal(2 * edge + against, offsets_m[against]) for edge in copies for against in (0, 1)]
    node = network.arc_start[2 * snap.edge + (snap.along_m > 0.01)]
    leaving = np.flatnonzero(network.arc_start == node).tolist()
    return [Terminal(arc, 0.0) for arc in leaving] + [Terminal(arc ^ 1, length[arc >> 1]) for arc in leaving]


class Search:
    """One set of costs, for any number of searches. An infinite cost closes an arc or a turn.

    `cost_per_m` has a value for each arc (default: 1 where legal). `turn_cost` has one for each of
    `network.turns` (default: 0 unless banned; U-turns only at dead ends).
    """

    def __init__(self, network: Network, cost_per_m: Floats | None = None, turn_cost: Floats | None = None) -> None:
        self.network = network
        self.cost_per_m = np.where(network.legal, 1.0, np.inf) if cost_per_m is None else cost_per_m
        self.turn_cost = legal_turn_cost(network) if turn_cost is None else turn_cost
        self.arc_cost = self.cost_per_m * np.repeat(np.maximum(network.length_m, 1e-3), 2)

    def tree_from(self, starts: Sequence[Terminal], limit: float = np.inf) -> "Tree":
        """The cheapest cost from any start to the beginning of each arc."""
        return self._grow(starts, self.cost_per_m, self.turn_cost, limit)

    def tree_to(self, ends: Sequence[Terminal], limit: float = np.inf) -> "Tree":
        """The same search run backwards. Its arcs are flipped: `cost[arc ^ 1]` is from the end of `arc` to an end."""
        length, flip = self.network.length_m, np.arange(len(self.arc_cost)) ^ 1
        starts = [Terminal(end.arc ^ 1, length[end.arc >> 1] - end.offset_m, end.cost) for end in ends]
        return self._grow(starts, self.cost_per_m[flip], self.turn_cost[self._mirrored_turns], limit)

    def arrival(self, tree: "Tree", end: Terminal) -> tuple[float, Terminal | None]:
        """The least cost of reaching an end; and the start, if the cheapest one is on that same arc."""
        if not np.isfinite(rate := self.cost_per_m[end.arc]):
            return np.inf, None
        options: list[tuple[float, Terminal | None]] = [(tree.cost[end.arc] + rate * end.offset_m + end.cost, None)]
        options += [
            (start.cost + rate * (end.offset_m - start.offset_m) + end.cost, start)
            for start in tree.starts
            if start.arc == end.arc and start.offset_m <= end.offset_m
        ]
        return min(options, key=lambda option: option[0])

    def best_path(self, starts: Sequence[Terminal], ends: Sequence[Terminal]) -> Path | None:
        tree = self.tree_from(starts)
        options = [(*self.arrival(tree, end), end) for end in ends]
        cost, on_same_arc, end = min(options, key=lambda option: option[0], default=(np.inf, None, Terminal(0, 0)))
        if not np.isfinite(cost):
            return None
        start, arcs = (on_same_arc, [end.arc]) if on_same_arc else tree.trace(end.arc)
        return Path(self.network, np.array(arcs), start.offset_m, end.offset_m)

    def turn_indices(self, from_arcs: Ints, to_arcs: Ints) -> Ints:
        """Where these turns are in `network.turns`."""
        return np.asarray(self.network.turns.offsets[from_arcs] + self._place_at_node[to_arcs])

    @cached_property
    def _place_at_node(self) -> Ints:
        """Each arc's rank among those that leave its node, which is its place in any arriving arc's turns."""
        turns = self.network.turns
        place = np.zeros(len(self.arc_cost), np.int64)
        place[turns.to_arc] = np.arange(len(turns.to_arc)) - turns.offsets[turns.from_arc]
        return place

    @cached_property
    def _mirrored_turns(self) -> Ints:
        return self.turn_indices(self.network.turns.to_arc ^ 1, self.network.turns.from_arc ^ 1)

    def _grow(self, starts: Sequence[Terminal], rate: Floats, turn_cost: Floats, limit: float) -> "Tree":
        turns, arc_m = self.network.turns, np.repeat(self.network.length_m, 2)
        starts = [start for start in starts if np.isfinite(rate[start.arc])]
        arcs = np.array([start.arc for start in starts], np.int64)
        rest_m = np.maximum(arc_m[arcs] - [start.offset_m for start in starts], 0)
        counts = turns.offsets[arcs + 1] - turns.offsets[arcs]
        first_turns = ranges(turns.offsets[arcs], counts)
        first_costs = np.repeat(rate[arcs] * rest_m + [start.cost for start in starts], counts) + turn_cost[first_turns]
        graph = Links(turns.offsets, turns.to_arc, (rate * np.maximum(arc_m, 1e-3))[turns.from_arc] + turn_cost)
        found = cheapest(graph, Links(offsets_of(counts), turns.to_arc[first_turns], first_costs), limit)
        return Tree(found.cost, found.previous, starts)


@dataclass(frozen=True, eq=False)
class Tree:
    cost: Floats  # infinite where unreached
    previous: Ints  # the arc before each arc; `len(cost) + n` stands for start n
    starts: list[Terminal]

    def trace(self, arc: int) -> tuple[Terminal, list[int]]:
        """The start that leads to a reached `arc`, and the arcs from the start's own to `arc`."""
        arcs, arc_count, previous = [], len(self.cost), self.previous.data
        while arc < arc_count:
            arcs.append(arc)
            arc = previous[arc]
        start = self.starts[arc - arc_count]
        return start, [start.arc, *reversed(arcs)]

    def metres(self, length_m: Floats) -> Floats:
        """The length, not the cost, of the way to the beginning of each arc; infinite where there is none."""
        rest_m = [length_m[start.arc >> 1] - start.offset_m for start in self.starts]
        steps_m = np.concatenate([np.repeat(length_m, 2), rest_m])[np.maximum(self.previous, 0)]
        parent = np.where((self.previous >= 0) & (self.previous < len(self.cost)), self.previous, -1)
        return np.where(np.isfinite(self.cost), sums_along(parent, steps_m), np.inf)


def legal_turn_cost(network: Network) -> Floats:
    turns = network.turns
    open_turn = ~network.banned & ~turns.is_u_turn & network.legal[turns.to_arc]
    dead_end = np.bincount(turns.from_arc, open_turn, minlength=len(network.legal)) == 0
    return np.where(open_turn | (turns.is_u_turn & dead_end[turns.from_arc] & ~network.banned), 0.0, np.inf)


def shortest_path(network: Network, start: Snap, end: Snap) -> Path | None:
    """The shortest legal path, keeping to one-way rules, turn restrictions and barriers; None if there is none."""
    return Search(network).best_path(terminals(network, start), terminals(network, end))
