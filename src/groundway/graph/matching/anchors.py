"""Where a track may leave the network at one end of a gap, from matching the fixes that lead up to it."""

import math
from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.core.geo.frame import Box
from groundway.core.geo.lines import distances_along
from groundway.graph.network import Network, Snap
from groundway.graph.search import Search, Terminal

_LOOK_BACK_M = (0.0, 35.0, 110.0)  # the fixes that are matched, by distance before the end
_MAX_LOOK_BACK_M = 450.0
_SNAP_M = 50.0
MAX_SNAP_M = 250.0  # only where nothing is nearer
_EDGES_PER_FIX = 8
_HEADING_BASE_M = 10.0  # shorter steps are mostly GPS noise
_NOISE_M = 8.0
_DETOUR_M = 25.0  # this much extra travel between two fixes is as unlikely as one unit of misfit


class Anchor(NamedTuple):
    """A place and direction on the network, heading into the gap."""

    arc: int
    offset_m: float
    distance_m: float
    heading_misfit: float  # 0 along the track's heading, 2 against it
    lead_misfit: float  # how much worse the earlier fixes match this anchor than the best one
    matches: tuple[tuple[int, Snap, bool], ...]  # for each matched fix: its index, its snap, and if against the way


def misfit_of_distance(distance_m: float) -> float:
    """Quadratic near zero and linear far out, since GPS errors have heavy tails."""
    return float((1 + (distance_m / _NOISE_M) ** 2) ** 0.5 - 1)


def heading_at_end(lead: Floats) -> tuple[Floats, float]:
    """The unit direction of travel at the last fix, and the distance that it was measured over."""
    steps = lead[-1] - lead[::-1]
    spans = np.hypot(steps[:, 0], steps[:, 1])
    far_enough = np.flatnonzero(spans >= _HEADING_BASE_M)
    if not len(far_enough):
        return np.zeros(2), np.inf
    return steps[far_enough[0]] / spans[far_enough[0]], float(spans[far_enough[0]])


def anchors(network: Network, lead: Floats, *, backwards: bool = False) -> list[Anchor]:
    """Viterbi over a few of `lead`'s fixes, which run towards the gap; every state of the last is kept.

    With `backwards`, the fixes are those after a gap in reverse order, so arcs point against the travel.
    """
    fixes = _fixes_to_match(lead)
    box = Box.around(*network.frame.to_lat_lon(lead[fixes[0] :]), _SNAP_M)
    edges = network.edges_meeting(box)
    near = network.subset(edges)
    snaps = near.snaps_of_each(lead[fixes], _SNAP_M, _EDGES_PER_FIX)
    if not snaps[-1]:
        far = network.snaps(lead[-1], MAX_SNAP_M)[:_EDGES_PER_FIX]
        return [state for state, _ in _states(network, lead, len(lead) - 1, far)]
    legal = near.legal[np.arange(len(near.legal)) ^ backwards]
    turn_cost = np.where(near.turns.is_u_turn, 3.0, (near.turns.angle_deg / 120) ** 2)
    search = Search(near, np.where(legal, 1.0, 1.5) / _DETOUR_M, turn_cost)
    states: list[tuple[Anchor, float]] = []
    for fix, found in zip(fixes, snaps, strict=True):
        states = _advance(search, states, _states(near, lead, fix, found))
    return [
        Anchor(
            2 * int(edges[s.arc >> 1]) + s.arc % 2, s.offset_m, s.distance_m, s.heading_misfit, s.lead_misfit, s.matches
        )
        for s, _ in states
    ]


def _fixes_to_match(lead: Floats) -> list[int]:
    back_m = distances_along(lead[::-1])
    steps_back = np.searchsorted(back_m, _LOOK_BACK_M).clip(max=len(lead) - 1)
    return sorted({len(lead) - 1 - int(step) for step in steps_back if back_m[step] <= _MAX_LOOK_BACK_M})


def _states(network: Network, lead: Floats, fix: int, snaps: list[Snap]) -> list[tuple[Anchor, float]]:
    """Both directions at each snap, with how badly each fits this one fix."""
    heading, span_m = heading_at_end(lead[: fix + 1])
    east, north = heading.tolist()
    trust = 1 / (1 + (span_m / 60) ** 2)  # between sparse fixes the road may have turned
    states = []
    for snap in snaps:
        angle = math.radians(snap.heading_deg)
        agreement = east * math.sin(angle) + north * math.cos(angle)
        for against in (False, True):
            offset_m = float(network.length_m[snap.edge]) - snap.along_m if against else snap.along_m
            heading_misfit = trust * (1 + agreement if against else 1 - agreement)
            anchor = Anchor(
                2 * snap.edge + against, offset_m, snap.distance_m, heading_misfit, 0.0, ((fix, snap, against),)
            )
            states.append((anchor, misfit_of_distance(snap.distance_m) + 2 * heading_misfit))
    return states


def _advance(
    search: Search, earlier: list[tuple[Anchor, float]], later: list[tuple[Anchor, float]]
) -> list[tuple[Anchor, float]]:
    if not earlier or not later:
        return later
    sources = {Terminal(state.arc, state.offset_m, cost): state for state, cost in earlier}
    tree = search.tree_from(list(sources))
    on_arc = {start.arc: start for start in sources}
    links: list[tuple[float, Terminal | None]] = []
    for state, _ in later:
        rate, start = float(search.cost_per_m[state.arc]), on_arc.get(state.arc)
        cost = float(tree.cost[state.arc]) + rate * state.offset_m
        if start and (direct := start.cost + rate * _forwards(state.offset_m - start.offset_m)) < cost:
            links.append((direct, start))
        else:
            links.append((cost, tree.trace(state.arc)[0] if cost < np.inf else None))
    best = min(cost for cost, _ in links)
    if best == np.inf:
        return later
    advanced = []
    for (state, own), (cost, start) in zip(later, links, strict=True):
        # The cap allows for a link that the map lacks.
        misfit = min(float(cost - best), 8.0)
        matches = (sources[start].matches if start and misfit < 8.0 else ()) + state.matches
        advanced.append(
            (Anchor(state.arc, state.offset_m, state.distance_m, state.heading_misfit, misfit, matches), own + misfit)
        )
    return advanced


def _forwards(step_m: float) -> float:
    """A step backwards along an arc can only be noise, so it counts for more."""
    return step_m if step_m >= 0 else -4 * step_m
