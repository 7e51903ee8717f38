"""A network small enough for a small model: a few different routes, merged into one-way links between junctions."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from groundway.graph.search import Path, Search, Terminal
from groundway.planner.road_slice import END, START

MOST_LINKS = 16
_ROUNDS = 10
_PENALTY = 1.6  # on the edges of each route found, so that the next search tries others
_DETOUR, _DETOUR_M = 1.6, 150.0
_LEAST_NEW_M = 40.0  # a route that differs by less only clutters the prompt

_Node = int | str


class _Piece(NamedTuple):
    """One arc of a route, or part of one at either end."""

    from_node: _Node
    to_node: _Node
    arc: int
    start_m: float
    end_m: float


@dataclass(frozen=True, eq=False)
class PrunedNetwork:
    """`links[here][there]` is the path between two junctions. A plan is a list of junctions, from START to END."""

    links: dict[str, dict[str, Path]]
    search: Search

    def faults(self, plan: Sequence[str]) -> list[str]:
        """What keeps a plan from being a legal route, in words for the model. They repeat none of its own text."""
        known = [stop for stop in plan if stop in self.links]
        found = ["Some of those junctions don't exist."] if len(known) < len(plan) else []
        if known[:1] != [START]:
            found.append(f"The route must begin with {START}.")
        for at, (here, there) in enumerate(pairwise(known)):
            if there not in self.links[here]:
                onward = " or ".join(self.links[here])
                found.append(f"{here} leads to {onward}, not to {there}." if onward else f"Nothing follows {END}.")
            elif not self._may_go(known[: at + 1], there):
                found.append(f"The turn from {known[at - 1]} through {here} to {there} is not allowed.")
        if known[-1:] != [END]:
            found.append(f"The route must finish with {END}.")
        return list(dict.fromkeys(found))

    def mended(self, plan: Sequence[str]) -> list[str]:
        """A legal route through those of the plan's junctions that can be reached in turn, by the shortest ways."""
        route = [START]
        for wanted in [*plan, END]:
            if wanted in self.links and wanted not in route:
                longer = self._continued(route, wanted)
                if longer and self._continued(longer, END):
                    route = longer
        return route

    def path(self, route: Sequence[str]) -> Path:
        parts = [self.links[here][there] for here, there in pairwise(route)]
        arcs = np.concatenate([part.arcs for part in parts])
        return Path(self.search.network, arcs, parts[0].start_m, parts[-1].end_m)

    def _may_go(self, route: Sequence[str], there: str) -> bool:
        arrival = self.links[route[-2]].get(route[-1]) if len(route) > 1 else None
        if arrival is None:
            return True
        turn = self.search.turn_indices(arrival.arcs[-1:], self.links[route[-1]][there].arcs[:1])
        return bool(np.isfinite(self.search.turn_cost[turn[0]]))

    def _continued(self, route: list[str], goal: str) -> list[str] | None:
        """`route`, carried on to `goal` by the shortest legal way."""
        queue, settled = [(0.0, route)], set()
        while queue:
            length_m, so_far = heapq.heappop(queue)
            if so_far[-1] == goal:
                return so_far
            if (arrival := tuple(so_far[-2:])) not in settled:
                settled.add(arrival)
                for there, path in self.links[so_far[-1]].items():
                    if self._may_go(so_far, there):
                        heapq.heappush(queue, (length_m + path.length_m, [*so_far, there]))
        return None


def prune(
    search: Search, starts: Sequence[Terminal], ends: Sequence[Terminal], length_m: float | None = None
) -> PrunedNetwork | None:
    """The shortest route and as many others as fit; None if there is no route. `length_m` widens the detour allowed."""
    path = search.best_path(starts, ends)
    if path is None:
        return None
    longest_m = max(_DETOUR * path.length_m, length_m or 0.0) + _DETOUR_M
    pieces, cost_per_m = _pieces(path), search.cost_per_m.copy()
    for _ in range(_ROUNDS):
        cost_per_m[np.concatenate([path.arcs, path.arcs ^ 1])] *= _PENALTY
        path = Search(search.network, cost_per_m, search.turn_cost).best_path(starts, ends) or path
        new_m = path.metres[~np.isin(path.arcs, [piece.arc for piece in pieces])].sum()
        wider = list(dict.fromkeys(pieces + _pieces(path)))
        if path.length_m <= longest_m and new_m >= _LEAST_NEW_M and _is_simple(_chains(wider)):
            pieces = wider
    return PrunedNetwork(_links(search, _chains(pieces)), search)


def _pieces(path: Path) -> list[_Piece]:
    network, arcs = path.network, path.arcs.tolist()
    nodes: list[_Node] = [START, *network.arc_end[path.arcs[:-1]].tolist(), END]
    starts = [path.start_m] + [0.0] * (len(arcs) - 1)
    ends = [*network.length_m[path.edges[:-1]].tolist(), path.end_m]
    return list(map(_Piece, nodes, nodes[1:], arcs, starts, ends))


def _chains(pieces: list[_Piece]) -> list[list[_Piece]]:
    """Pieces joined across every node at which routes neither part nor merge.

    Of chains with the same two ends, those that can be cut are, so that junctions alone name a route.
    """
    leaving, arriving = defaultdict(list), defaultdict(list)
    for piece in pieces:
        leaving[piece.from_node].append(piece)
        arriving[piece.to_node].append(piece)
    passed = {node for node in leaving if len(leaving[node]) == len(arriving[node]) == 1}
    chains = [[piece] for piece in pieces if piece.from_node not in passed]
    for chain in chains:
        while chain[-1].to_node in passed:
            chain.append(leaving[chain[-1].to_node][0])
    result, seen = [], set()
    for chain in sorted(chains, key=len):
        middle = len(chain) // 2 if _ends(chain) in seen else 0
        result += [chain[:middle], chain[middle:]] if middle else [chain]
        seen.add(_ends(chain))
    return sorted(result, key=lambda chain: pieces.index(chain[0]))


def _ends(chain: list[_Piece]) -> tuple[_Node, _Node]:
    return chain[0].from_node, chain[-1].to_node


def _is_simple(chains: list[list[_Piece]]) -> bool:
    return len(chains) <= MOST_LINKS and max(Counter(map(_ends, chains)).values()) == 1


def _links(search: Search, chains: list[list[_Piece]]) -> dict[str, dict[str, Path]]:
    junctions = dict.fromkeys(chain[0].from_node for chain in chains)
    names: dict[_Node, str] = {node: f"J{number}" for number, node in enumerate(junctions)}
    names |= {START: START, END: END}
    links: dict[str, dict[str, Path]] = {name: {} for name in names.values()}
    for chain in chains:
        path = Path(search.network, np.array([piece.arc for piece in chain]), chain[0].start_m, chain[-1].end_m)
        links[names[chain[0].from_node]][names[chain[-1].to_node]] = path
    return links
