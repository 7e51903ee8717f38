"""One step of map matching: from every place that one fix may have been at, to every place for the next.

Costs are negative log likelihoods. A step is one search from all the earlier places at once, which ends as soon as
no later place can gain from it, so it visits a handful of arcs however large the network is.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from heapq import heappop, heappush
from typing import Any, NamedTuple

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.graph.network import Network

NOISE_M = 8.0
_BACKWARDS = 4  # a step backwards along an arc can only be noise, so it counts this many times


def misfit_of_distance(distance_m: Any) -> Any:
    """Quadratic near zero and linear far out, since GPS errors have heavy tails."""
    return (1 + (distance_m / NOISE_M) ** 2) ** 0.5 - 1


# Where a fix may have been: an arc, how far into it, and how badly that fits the fix.
Place = tuple[int, float, float]


class State(NamedTuple):
    """The cheapest chain of places that ends at this one."""

    cost: float
    arc: int
    offset_m: float
    fix: int
    earlier: "State | None" = None
    by_way: Sequence[int] | None = None  # the arcs entered since `earlier`; None if no way links the two


class Moves:
    """What travel costs on one network, beyond its length: by the metre on each arc, and by the turn."""

    def __init__(self, network: Network, per_m: Floats, per_turn: Floats) -> None:
        self._network, turns = network, network.turns
        # Views, because they index faster than arrays and cost nothing to make.
        self._per_m, self._per_turn, self.length_m = per_m.data, per_turn.data, network.length_m.data
        self._first_turn, self._to_arc = turns.offsets.data, np.ascontiguousarray(turns.to_arc).data

    @cached_property
    def _ends(self) -> tuple[list[complex], float]:
        """Where each arc ends, and the least that a metre costs."""
        x, y = self._network.node_xy[self._network.arc_end].T
        return (x + 1j * y).tolist(), min(self._per_m)

    def advance(
        self,
        earlier: Sequence[State],
        fix: int,
        places: Sequence[Place],
        unit_m: float,
        slack: float,
        limit: float,
        haste: float = 1.0,
        around: tuple[complex, float] | None = None,
    ) -> list[State | None]:
        """The state at each place. Every `unit_m` of travel costs 1, and each turn `haste` times its cost.

        None where reaching a place costs more than `limit`, or `slack` more than the best state does. Given a
        circle `around` the places, the search passes over arcs that end too far from it.
        """
        per_m, per_turn, length_m, first_turn, to_arc = (
            self._per_m, self._per_turn, self.length_m, self._first_turn, self._to_arc,
        )  # fmt: skip
        found: list[State | None] = [None] * len(places)
        rate, wanted = 1 / unit_m, dict[int, list[int]]()
        (ends, least), (centre, radius_m) = self._ends if around else ([], 0.0), around or (0j, 0.0)
        for number, place in enumerate(places):
            wanted.setdefault(place[0], []).append(number)
        # Each entry is the cost at an arc's end, a tie-breaker, the arc, and the entry or the state before it.
        heap: list[tuple[float, int, int, Any]] = []
        for count, state in enumerate(earlier):
            cost, arc, offset_m = state[:3]
            for number in wanted.get(arc, ()):
                _, ahead_m, misfit = places[number]
                step_m = ahead_m - offset_m
                total = cost + misfit + (per_m[arc] + rate) * (step_m if step_m >= 0 else -_BACKWARDS * step_m)
                if (rival := found[number]) is None or total < rival.cost:
                    found[number], limit = State(total, arc, ahead_m, fix, state, ()), min(limit, total + slack)
            if (cost := cost + (per_m[arc] + rate) * (length_m[arc >> 1] - offset_m)) <= limit:
                heappush(heap, (cost, -1 - count, arc, state))
        entered: dict[int, float] = {}
        pushed = 0
        while wanted and heap and (entry := heappop(heap))[0] <= limit:
            cost, _, arc, _ = entry
            if ends and cost + (least + rate) * (abs(ends[arc] - centre) - radius_m) > limit:
                continue
            for turn in range(first_turn[arc], first_turn[arc + 1]):
                onward, reached = to_arc[turn], cost + haste * per_turn[turn]
                if reached > limit or reached >= entered.get(onward, math.inf):
                    continue
                entered[onward], onward_rate = reached, per_m[onward] + rate
                for number in wanted[onward] if onward in wanted else ():  # noqa: SIM401 (quicker)
                    _, ahead_m, misfit = places[number]
                    total = reached + misfit + onward_rate * ahead_m
                    if (rival := found[number]) is None or total < rival.cost:
                        found[number] = State(total, onward, ahead_m, fix, *_traced(entry, onward))
                        limit = min(limit, total + slack)
                if (reached := reached + onward_rate * length_m[onward >> 1]) <= limit:
                    pushed += 1
                    heappush(heap, (reached, pushed, onward, entry))
        return [state if state and state.cost <= limit else None for state in found]


def _traced(entry: Any, last: int) -> tuple[State, list[int]]:
    arcs = [last]
    while entry[1] >= 0:
        arcs.append(entry[2])
        entry = entry[3]
    return entry[3], arcs[::-1]


def chain_to(state: State | None) -> list[State]:
    """The states that lead to this one, and itself."""
    chain = []
    while state:
        chain.append(state)
        state = state.earlier
    return chain[::-1]
