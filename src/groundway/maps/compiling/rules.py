"""What follows for each traveller from the streets as a whole: barriers, banned turns, fast roads and islands."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Bools, Ints
from groundway.maps.access import ON_FOOT, PROFILES, ROAD_CLASSES, forward_bit
from groundway.maps.compiling.fast_roads import roads_to_keep_off
from groundway.maps.connections import ISLAND_M, arc_ends, arc_flags, mainland, parted
from groundway.maps.container import Arrays
from groundway.maps.store import Bans

_PUBLISHED_ISLAND_M = 400  # the reference briefs start on any piece but a scrap
_MOST_VIA_EDGES = 100
_LEAST_STREET, _FIRST_PATH = ROAD_CLASSES.index("road"), ROAD_CLASSES.index("cycleway")


class Restriction(NamedTuple):
    ways: tuple[int, ...]  # from, any via ways, to
    via_node: int | None
    only: bool
    modes: int


def add_travel_rules(streets: Arrays, stops: Arrays, restrictions: list[Restriction]) -> Bans:
    """Adds the columns `shut` and `mainland`, and takes fast roads out of `access`.

    `stops` has each `node` that some can't pass, their forward bits as `modes`, and whether it binds `only_paths`.
    """
    node_ids, starts = np.unique(streets["nodes"].ravel(), return_inverse=True)
    streets["shut"] = shut = _shut_ends(streets, node_ids, starts, stops)
    walked = streets["access"] & 3 * forward_bit("walking") > 0
    closed = roads_to_keep_off(streets, parted(starts, arc_flags(shut, "walking")), walked)
    streets["access"][closed] &= ~np.uint32(sum(3 * forward_bit(profile) for profile in ON_FOOT))
    streets["mainland"] = np.zeros_like(shut)
    for profile in PROFILES:
        rows = np.flatnonzero(streets["access"] & 3 * forward_bit(profile))
        nodes = parted(starts.reshape(-1, 2)[rows].ravel(), arc_flags(shut[rows], profile))
        legal, island_m = arc_flags(streets["access"][rows], profile), ISLAND_M
        if profile == "published":
            island_m = _PUBLISHED_ISLAND_M
        leads_out, led_to = mainland(nodes, streets["length_m"][rows], legal, island_m)
        streets["mainland"][rows] |= (forward_bit(profile) * (leads_out + 2 * led_to)).astype(np.uint32)
    resolver = _Restrictions(streets, node_ids, starts)
    return Bans.of([ban for restriction in restrictions for ban in resolver.bans(restriction)])


def _shut_ends(streets: Arrays, node_ids: Ints, starts: Ints, stops: Arrays) -> Ints:
    """For each edge, the forward bits of those who can't pass its first node, and the backward bits for its last."""
    on_way = np.isin(stops["node"], node_ids)
    modes, only_paths = np.zeros(len(node_ids), np.uint32), np.zeros(len(node_ids), bool)
    nodes = node_ids.searchsorted(stops["node"][on_way])
    modes[nodes], only_paths[nodes] = stops["modes"][on_way], stops["only_paths"][on_way]
    kind = streets["road_class"].repeat(2)
    spared = (only_paths[starts] & (kind < _FIRST_PATH)) | _goes_past(starts, kind, len(node_ids))
    shut = np.where(spared, 0, modes[starts])
    return np.asarray(shut[::2] | shut[1::2] << 1, np.uint32)


def _goes_past(starts: Ints, kind: Ints, size: int) -> Bools:
    """The arcs of a street that runs through a junction with lesser ways. A gate drawn there is the lesser way's."""
    best = np.full(size, len(ROAD_CLASSES), kind.dtype)
    np.minimum.at(best, starts, kind)
    is_best = kind == best[starts]
    count = np.bincount(starts, is_best, size)
    return np.asarray(is_best & (kind <= _LEAST_STREET) & ((count >= 2) & (count < np.bincount(starts)))[starts])


class _Restrictions:
    """Turns a restriction, which names ways, into the sequences of arcs that it forbids."""

    def __init__(self, streets: Arrays, node_ids: Ints, starts: Ints) -> None:
        self._node_ids, self._starts, self._ends = node_ids, starts, arc_ends(starts)
        self._way, self._access = streets["osm_id"], streets["access"]
        self._by_way, self._by_node = np.argsort(self._way), np.argsort(starts)
        self._sorted_ways, self._sorted_starts = self._way[self._by_way], starts[self._by_node]

    def bans(self, rule: Restriction) -> Iterator[tuple[tuple[int, ...], int]]:
        routes = [
            route
            for first in self._arcs_of(rule.ways[0])
            if rule.via_node in (None, self._node_ids[self._ends[first]])
            for route in self._routes((first,), set(rule.ways[1:-1]), rule)
        ]
        if not rule.only:
            yield from ((route, rule.modes) for route in routes)
            return
        allowed = {route[:length] for route in routes for length in range(2, len(route) + 1)}
        for route in routes:
            # Where the only turn is closed to someone, the rule would shut them in.
            modes = rule.modes & int(self._access[route[-1] >> 1]) >> (route[-1] & 1)
            others = [(*route[:at], arc) for at in range(1, len(route)) for arc in self._leaving(route[at - 1])]
            yield from ((other, modes) for other in others if modes and other not in allowed)

    def _routes(self, route: tuple[int, ...], via: set[int], rule: Restriction) -> Iterator[tuple[int, ...]]:
        """The continuations of `route` that run along all the via ways, then onto the last way."""
        edges = {arc >> 1 for arc in route}
        is_through = via <= {self._way[arc >> 1] for arc in route[1:]}
        for arc in self._leaving(route[-1]):
            way = self._way[arc >> 1]
            # From a way onto the same way means a U-turn, not going straight on.
            if is_through and way == rule.ways[-1] and (via or way != rule.ways[0] or arc == route[-1] ^ 1):
                yield (*route, arc)
            elif way in via and arc >> 1 not in edges and len(route) < _MOST_VIA_EDGES:
                yield from self._routes((*route, arc), via, rule)

    def _arcs_of(self, way: int) -> list[int]:
        first, last = self._sorted_ways.searchsorted([way, way + 1])
        return [2 * edge + against for edge in self._by_way[first:last].tolist() for against in (0, 1)]

    def _leaving(self, arc: int) -> list[int]:
        first, last = self._sorted_starts.searchsorted([self._ends[arc], self._ends[arc] + 1])
        return list(self._by_node[first:last].tolist())
