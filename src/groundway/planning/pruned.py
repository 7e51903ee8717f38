"""A network small enough for a small model: a few different routes, merged into numbered one-way links."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from groundway.maps.search import Path, Search, Terminal
from groundway.planning.road_slice import END, START

MOST_LINKS = 20
_ROUNDS = 10
_PENALTY = 1.6  # on the edges of each route found, so that the next search tries others
_DETOUR, _DETOUR_M = 1.6, 150.0


class Link(NamedTuple):
    from_stop: str
    to_stop: str
    path: Path


class _Piece(NamedTuple):
    """One arc of a route, or part of one at either end."""

    from_node: int | str
    to_node: int | str
    arc: int
    start_m: float
    end_m: float


@dataclass(frozen=True, eq=False)
class PrunedNetwork:
    """Links by number, from 1. Each lies on some legal route from START to END."""

    links: dict[int, Link]
    search: Search

    def faults(self, plan: Sequence[int]) -> list[str]:
        """What keeps a list of link numbers from being a route, in words for the model."""
        found = [f"There is no link {number}." for number in plan if number not in self.links]
        known = [number for number in plan if number in self.links]
        if not known:
            return found or ["The plan is empty."]
        if self.links[known[0]].from_stop != START:
            found.append(f"Link {known[0]} starts at {self.links[known[0]].from_stop}, not at {START}.")
        found += [self._break(first, second) for first, second in pairwise(known) if not self._follows(first, second)]
        if self.links[known[-1]].to_stop != END:
            found.append(f"Link {known[-1]} ends at {self.links[known[-1]].to_stop}, not at {END}.")
        return list(dict.fromkeys(found))

    def mended(self, plan: Sequence[int]) -> list[int]:
        """A whole route through those of the plan's links that can be reached in turn, by the shortest ways."""
        route: list[int] = []
        for wanted in plan:
            if wanted in self.links and wanted not in route:
                route += self._bridge(route, {wanted})
        endings = {number for number, link in self.links.items() if link.to_stop == END}
        return route if route and route[-1] in endings else route + self._bridge(route, endings)

    def path(self, route: Sequence[int]) -> Path:
        parts = [self.links[number].path for number in route]
        arcs = np.concatenate([part.arcs for part in parts])
        return Path(self.search.network, arcs, parts[0].start_m, parts[-1].end_m)

    def _follows(self, first: int | None, second: int) -> bool:
        after = self.links[second]
        if first is None:
            return after.from_stop == START
        before = self.links[first]
        if before.to_stop != after.from_stop:
            return False
        turn = self.search.turn_indices(before.path.arcs[-1:], after.path.arcs[:1])
        return bool(np.isfinite(self.search.turn_cost[turn[0]]))

    def _break(self, first: int, second: int) -> str:
        arrival, departure = self.links[first].to_stop, self.links[second].from_stop
        if arrival == departure:
            return f"The turn from link {first} to link {second} is not allowed."
        return f"Link {first} ends at {arrival}, but link {second} starts at {departure}."

    def _bridge(self, route: list[int], goals: set[int]) -> list[int]:
        """The shortest continuation of `route` that ends with one of `goals`; empty if there is none."""
        queue: list[tuple[float, list[int]]] = [(0.0, [])]
        settled = set()
        while queue:
            length_m, bridge = heapq.heappop(queue)
            last = (route + bridge)[-1] if route or bridge else None
            if bridge and last in goals:
                return bridge
            if last not in settled:
                settled.add(last)
                for number, link in self.links.items():
                    if self._follows(last, number):
                        heapq.heappush(queue, (length_m + link.path.length_m, [*bridge, number]))
        return []


def prune(
    search: Search, starts: Sequence[Terminal], ends: Sequence[Terminal], length_m: float | None = None
) -> PrunedNetwork | None:
    """The shortest route and as many others as fit; None if there is no route. `length_m` widens the detour allowed."""
    shortest = path = search.best_path(starts, ends)
    if shortest is None:
        return None
    longest_m = max(_DETOUR * shortest.length_m, length_m or 0.0) + _DETOUR_M
    pieces, cost_per_m = _pieces(shortest), search.cost_per_m.copy()
    for _ in range(_ROUNDS):
        assert path is not None  # dearer edges close no route
        cost_per_m[np.concatenate([path.arcs, path.arcs ^ 1])] *= _PENALTY
        path = Search(search.network, cost_per_m, search.turn_cost).best_path(starts, ends)
        if path is not None and path.length_m <= longest_m:
            wider = list(dict.fromkeys(pieces + _pieces(path)))
            if len(_chains(wider)) <= MOST_LINKS:
                pieces = wider
    return PrunedNetwork(_links(search, _chains(pieces)), search)


def _pieces(path: Path) -> list[_Piece]:
    network, arcs = path.network, path.arcs.tolist()
    nodes: list[int | str] = [START, *network.arc_end[path.arcs[:-1]].tolist(), END]
    starts = [path.start_m] + [0.0] * (len(arcs) - 1)
    ends = [*network.length_m[path.edges[:-1]].tolist(), path.end_m]
    return list(map(_Piece, nodes, nodes[1:], arcs, starts, ends))


def _chains(pieces: list[_Piece]) -> list[list[_Piece]]:
    """Pieces joined across every node at which routes neither part nor merge."""
    leaving, arriving = defaultdict(list), defaultdict(list)
    for piece in pieces:
        leaving[piece.from_node].append(piece)
        arriving[piece.to_node].append(piece)
    passed = {node for node in leaving if len(leaving[node]) == len(arriving[node]) == 1}
    chains = [[piece] for piece in pieces if piece.from_node not in passed]
    for chain in chains:
        while chain[-1].to_node in passed:
            chain.append(leaving[chain[-1].to_node][0])
    return chains


def _links(search: Search, chains: list[list[_Piece]]) -> dict[int, Link]:
    """Listed by the junction that they leave, so that the choices at each stand together."""
    junctions = list(dict.fromkeys(chain[0].from_node for chain in chains))
    names: dict[int | str, str] = {node: f"J{number}" for number, node in enumerate(junctions)}
    names |= {START: START, END: END}
    links = {}
    for number, chain in enumerate(sorted(chains, key=lambda chain: junctions.index(chain[0].from_node)), 1):
        path = Path(search.network, np.array([piece.arc for piece in chain]), chain[0].start_m, chain[-1].end_m)
        links[number] = Link(names[chain[0].from_node], names[chain[-1].to_node], path)
    return links
