"""Where a track may leave the network at one end of a gap, from matching the fixes that lead up to it."""

import math
from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.core.geo.frame import Box
from groundway.core.geo.lines import distances_along
from groundway.graph.matching.viterbi import Moves, Place, State, chain_to, misfit_of_distance
from groundway.graph.network import Network, Snap

_LOOK_BACK_M = (0.0, 35.0, 110.0)  # the fixes that are matched, by distance before the end
_MAX_LOOK_BACK_M = 450.0
_SNAP_M = 50.0
MAX_SNAP_M = 250.0  # only where nothing is nearer
_EDGES_PER_FIX = 8
_HEADING_BASE_M = 10.0  # shorter steps are mostly GPS noise
_DETOUR_M = 25.0  # this much extra travel between two fixes is as unlikely as one unit of misfit
_MOST_MISFIT = 8.0  # the cap allows for a link that the map lacks
_LONGEST_LINK = 3  # times the way that the fixes went


__all__ = ["MAX_SNAP_M", "Anchor", "anchors", "heading_at_end", "misfit_of_distance"]


class Anchor(NamedTuple):
    """A place and direction on the network, heading into the gap."""

    arc: int
    offset_m: float
    distance_m: float
    heading_misfit: float  # 0 along the track's heading, 2 against it
    lead_misfit: float  # how much worse the earlier fixes match this anchor than the best one
    matches: tuple[tuple[int, Snap, bool], ...]  # for each matched fix: its index, its snap, and if against the way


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
    snaps = network.snaps_of_each(lead[fixes], _SNAP_M, _EDGES_PER_FIX, edges=network.edges_meeting(box))
    if not snaps[-1]:
        return _anchors_at(network, lead, len(lead) - 1, network.snaps(lead[-1], MAX_SNAP_M)[:_EDGES_PER_FIX])
    legal = network.legal.reshape(-1, 2)[:, :: -1 if backwards else 1].ravel()
    turn_cost = np.where(network.turns.is_u_turn, 3.0, (network.turns.angle_deg / 120) ** 2)
    moves = Moves(network, np.where(legal, 0.0, 0.5 / _DETOUR_M), turn_cost)
    states: list[State] = []
    matches = {}
    for fix, near in zip(fixes, snaps, strict=True):
        found = _anchors_at(network, lead, fix, near)
        matches.update({(fix, anchor.arc): anchor.matches[0] for anchor in found})
        step_m = math.dist(lead[fix], lead[states[0].fix]) if states else 0.0
        states = _advance(moves, states, fix, [_place(anchor) for anchor in found], step_m)
    return [
        anchor._replace(
            lead_misfit=state.cost - _place(anchor)[2], matches=tuple(matches[at.fix, at.arc] for at in chain_to(state))
        )
        for anchor, state in zip(found, states, strict=True)
    ]


def _fixes_to_match(lead: Floats) -> list[int]:
    back_m = distances_along(lead[::-1])
    steps_back = np.searchsorted(back_m, _LOOK_BACK_M).clip(max=len(lead) - 1)
    return sorted({len(lead) - 1 - int(step) for step in steps_back if back_m[step] <= _MAX_LOOK_BACK_M})


def _anchors_at(network: Network, lead: Floats, fix: int, snaps: list[Snap]) -> list[Anchor]:
    """Both directions at each snap, judged by this one fix."""
    heading, span_m = heading_at_end(lead[: fix + 1])
    east, north = heading.tolist()
    trust = 1 / (1 + (span_m / 60) ** 2)  # between sparse fixes the road may have turned
    found = []
    for snap in snaps:
        angle = math.radians(snap.heading_deg)
        agreement = east * math.sin(angle) + north * math.cos(angle)
        for against in (False, True):
            offset_m = float(network.length_m[snap.edge]) - snap.along_m if against else snap.along_m
            heading_misfit = trust * (1 + agreement if against else 1 - agreement)
            match = ((fix, snap, against),)
            found.append(Anchor(2 * snap.edge + against, offset_m, snap.distance_m, heading_misfit, 0.0, match))
    return found


def _place(anchor: Anchor) -> Place:
    return anchor.arc, anchor.offset_m, misfit_of_distance(anchor.distance_m) + 2 * anchor.heading_misfit


def _advance(moves: Moves, earlier: list[State], fix: int, places: list[Place], step_m: float) -> list[State]:
    """A state for every place, which costs its own misfit and how much harder it is to reach than the easiest."""
    limit = min((state.cost for state in earlier), default=0) + _LONGEST_LINK * step_m / _DETOUR_M + 2 * _MOST_MISFIT
    links = moves.advance(earlier, fix, [(*place[:2], 0.0) for place in places], _DETOUR_M, _MOST_MISFIT, limit)
    least = min((link.cost for link in links if link), default=None)
    unlinked = 0.0 if least is None else _MOST_MISFIT
    return [
        link._replace(cost=link.cost - (least or 0) + misfit) if link else State(unlinked + misfit, arc, offset_m, fix)
        for link, (arc, offset_m, misfit) in zip(links, places, strict=True)
    ]
