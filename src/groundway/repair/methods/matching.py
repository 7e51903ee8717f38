"""The `linear-hmm` baseline: a straight line, matched to the map as Newson and Krumm (2009) match GPS points."""

from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.graph.network import Network
from groundway.graph.search import Path, Search, Terminal, terminals
from groundway.maps.sources import Map
from groundway.repair.method import Candidate, Gap, Recovery
from groundway.repair.methods.linear import joined, straight_line
from groundway.repair.methods.nearby import network_near
from groundway.repair.methods.routers import Osrm

# Interpolated points stray from the road much more than GPS fixes do, hence the wide noise and spacing.
_NOISE_M = 20.0
_SPACING_M = 50.0
_DETOUR_SCALE_M = 30.0
_LONGEST_DETOUR_M = 1_000.0
_MOST_POINTS = 100  # OSRM's default limit
_MOST_WAYS = 4


class _State(NamedTuple):
    """The best chain of matches that ends at `place`. Its cost is a negative log likelihood."""

    place: Terminal
    cost: float
    places: tuple[Terminal, ...]


def linear_hmm(gap: Gap, street_map: Map, /, *, url: str | None = None) -> Recovery:
    """Our own Viterbi matcher; with `url`, the match service of that OSRM server, as published."""
    lat, lon = straight_line(gap.start, gap.end, max(_SPACING_M, gap.straight_m / (_MOST_POINTS - 1)))
    if url:
        return Osrm(url).match(gap, lat, lon, _NOISE_M)
    network = network_near(gap, street_map)
    if isinstance(network, str):
        return Recovery((), network)
    paths = match(network, network.frame.to_xy(lat, lon))
    if not paths:
        return Recovery((), "no way: the straight line matches no path on the map")
    points = np.column_stack(network.frame.to_lat_lon(np.vstack([path.xy for path in paths])))
    streets = tuple(dict.fromkeys(name for path in paths for name in path.street_names()))
    return Recovery((Candidate(*joined(gap, points), "network", streets=streets),), "a straight line, map-matched")


def match(network: Network, points: Floats) -> list[Path]:
    """The likeliest paths from each point's match to the next. A point with no way near it is passed over.

    Where no match can be reached from the last, the chain is closed and a new one begins.
    """
    search = Search(network)
    chains: list[tuple[Terminal, ...]] = []
    states: list[_State] = []
    last_point = points[0]
    for point in points:
        if not (places := _places(network, point)):
            continue
        reached = _advance(search, states, places, float(np.hypot(*(point - last_point))))
        if states and not reached:
            chains.append(_best(states))
        states, last_point = reached or [_State(place, place.cost, (place,)) for place in places], point
    chains += [_best(states)] if states else []
    legs = [search.best_path([chain[at]], [chain[at + 1]]) for chain in chains for at in range(len(chain) - 1)]
    return [leg for leg in legs if leg is not None]


def _places(network: Network, point: Floats) -> list[Terminal]:
    """Each legal way of passing a nearby way, priced by its distance from the point."""
    return [
        place._replace(cost=0.5 * (snap.distance_m / _NOISE_M) ** 2)
        for snap in network.snaps(point, 3 * _NOISE_M)[:_MOST_WAYS]
        for place in terminals(network, snap)
        if network.legal[place.arc]
    ]


def _advance(search: Search, states: list[_State], places: list[Terminal], straight_m: float) -> list[_State]:
    """One Viterbi step. A move is likely if it is about as long by road as in a straight line."""
    best: dict[Terminal, _State] = {}
    for state in states:
        origin = state.place._replace(cost=0.0)
        to_arcs_m = search.tree_from([origin], limit=straight_m + _LONGEST_DETOUR_M).cost
        for place in places:
            ahead = place.arc == origin.arc and place.offset_m >= origin.offset_m
            road_m = place.offset_m + (-origin.offset_m if ahead else to_arcs_m[place.arc])
            cost = state.cost + place.cost + abs(road_m - straight_m) / _DETOUR_SCALE_M
            if cost < (best[place].cost if place in best else np.inf):
                best[place] = _State(place, cost, (*state.places, place))
    return list(best.values())


def _best(states: list[_State]) -> tuple[Terminal, ...]:
    return min(states, key=lambda state: state.cost).places
