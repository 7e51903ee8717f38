"""Where a track may leave the network at one end of a gap, from matching the fixes that lead up to it."""

import math
from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Floats, Ints
from groundway.core.geo.segments import lengths_along, nearest_on, norm
from groundway.core.kernels import helper, kernel
from groundway.graph.matching.viterbi import NOISE_M, Moves, Place, State, chain_to
from groundway.graph.network import Network

_LOOK_BACK_M = (110.0, 35.0, 0.0)  # the fixes that are matched, by distance before the end
_MAX_LOOK_BACK_M = 450.0
_SNAP_M = 50.0
MAX_SNAP_M = 250.0  # only where nothing is nearer
_EDGES_PER_FIX = 8
_HEADING_BASE_M = 10.0  # shorter steps are mostly GPS noise
_DETOUR_M = 25.0  # this much extra travel between two fixes is as unlikely as one unit of misfit
_MOST_MISFIT = 8.0  # the cap allows for a link that the map lacks
_HOPELESS = 4.0  # a match that fits its own fix this much worse than the best is dropped
_LONGEST_LINK = 3  # times the way that the fixes went
# The columns of a table of matches. A match is one fix on one arc, which heads into the gap.
FIX, ARC, OFFSET_M, MISFIT, ALONG_M, DISTANCE_M, HEADING_MISFIT, BACK_M, RIGHT_EAST, RIGHT_NORTH, RIGHTWARD_M = range(
    11
)


class Anchors(NamedTuple):
    """The last fix's matches, each with the chain of earlier ones that leads to it."""

    matches: Floats  # of all the fixes
    last: Floats  # its last rows. A heading's misfit is 0 along the track's, and 2 against it
    lead_misfit: Floats  # how much worse the earlier fixes match each anchor than the best one
    states: list[State]
    rows: dict[tuple[int, int], int]  # by fix and arc

    def chain(self, anchor: int) -> Floats:
        return self.matches[[self.rows[state.fix, state.arc] for state in chain_to(self.states[anchor])]]


def anchors(network: Network, vertices: tuple[Floats, Ints], lead_in: Floats, lead_out: Floats) -> list[Anchors]:
    """Viterbi over a few fixes of each lead; every state of the last fix is kept.

    Both leads run towards the gap, so the arcs of the second point against the travel.
    """
    turn_cost = np.where(network.turns.is_u_turn, 3.0, np.square(network.turns.angle_deg / 120))
    per_m = np.where(network.legal, 0.0, 0.5 / _DETOUR_M)
    return [
        _matched(Moves(network, rates, turn_cost), _matches(network.length_m, *vertices, lead))
        for lead, rates in ((lead_in, per_m), (lead_out, per_m.reshape(-1, 2)[:, ::-1].ravel()))
    ]


def _matched(moves: Moves, matches: Floats) -> Anchors:
    places: dict[int, list[Place]] = {}
    rows, back_m = {}, {}
    for row, (fix, arc, offset_m, misfit, from_end_m) in enumerate(matches[:, :DISTANCE_M].tolist()):
        places.setdefault(fix, []).append((int(arc), offset_m, misfit))
        rows[fix, arc], back_m[fix] = row, from_end_m
    states: list[State] = []
    for fix, here in places.items():
        states = _advance(moves, states, fix, here, back_m[states[0].fix] - back_m[fix] if states else 0.0)
    last = matches[len(matches) - len(states) :]
    return Anchors(matches, last, np.array([state.cost for state in states]) - last[:, MISFIT], states, rows)


def _advance(moves: Moves, earlier: list[State], fix: int, places: list[Place], step_m: float) -> list[State]:
    """A state for every place, which costs its own misfit and how much harder it is to reach than the easiest."""
    if not earlier:
        return [State(misfit, arc, offset_m, fix) for arc, offset_m, misfit in places]
    limit = min(state.cost for state in earlier) + _LONGEST_LINK * step_m / _DETOUR_M + 2 * _MOST_MISFIT
    links = moves.advance(earlier, fix, [(arc, at_m, 0.0) for arc, at_m, _ in places], _DETOUR_M, _MOST_MISFIT, limit)
    least = min((link.cost for link in links if link), default=None)
    unlinked = 0.0 if least is None else _MOST_MISFIT
    return [
        State(link.cost - (least or 0) + misfit, arc, offset_m, fix, link.earlier)
        if link
        else State(unlinked + misfit, arc, offset_m, fix)
        for link, (arc, offset_m, misfit) in zip(links, places, strict=True)
    ]


@helper
def heading_at(lead: Floats, fix: int) -> tuple[float, float, float]:
    """The unit direction of travel at a fix, and the distance that it was measured over."""
    for earlier in range(fix - 1, -1, -1):
        east, north = lead[fix, 0] - lead[earlier, 0], lead[fix, 1] - lead[earlier, 1]
        span_m = norm(east, north)
        if span_m >= _HEADING_BASE_M:
            return east / span_m, north / span_m, span_m
    return 0.0, 0.0, math.inf


@kernel
def _matches(length_m: Floats, xy: Floats, first_vertex: Ints, lead: Floats) -> Floats:
    """Both directions of the edges nearest to each chosen fix. Only where the last has none is more ground searched."""
    table, last = np.empty((2 * _EDGES_PER_FIX * len(_LOOK_BACK_M), 11)), len(lead) - 1
    fixes, fix, back_m = [last], last, 0.0
    for place in range(len(_LOOK_BACK_M) - 2, -1, -1):
        while fix > 0 and back_m < _LOOK_BACK_M[place]:
            back_m, fix = back_m + norm(lead[fix, 0] - lead[fix - 1, 0], lead[fix, 1] - lead[fix - 1, 1]), fix - 1
        if fix != fixes[-1] and back_m <= _MAX_LOOK_BACK_M:
            fixes.append(fix)
    count = before = 0
    for place in range(len(fixes) - 1, -1, -1):
        before, count = count, _add_matches(table, count, length_m, xy, first_vertex, lead, fixes[place], _SNAP_M)
    if count == before:
        count = _add_matches(table, 0, length_m, xy, first_vertex, lead, last, MAX_SNAP_M)
    return table[:count]


@helper
def _add_matches(
    table: Floats, row: int, length_m: Floats, xy: Floats, first_vertex: Ints, lead: Floats, fix: int, radius_m: float
) -> int:
    x, y, last = lead[fix, 0], lead[fix, 1], len(lead) - 1
    heading_east, heading_north, span_m = heading_at(lead, fix)
    trust = 1 / (1 + (span_m / 60) * (span_m / 60))  # between sparse fixes the road may have turned
    least, along_m = math.inf, lengths_along(lead, fix, last)[-1]
    for distance_m, edge, at, part in _nearest_edges(length_m, xy, first_vertex, x, y, radius_m):
        along, step = lengths_along(xy, first_vertex[edge], first_vertex[edge + 1] - 1), at - first_vertex[edge]
        share = min((along[step] + part * (along[step + 1] - along[step])) / max(along[-1], 1e-9), 1.0)
        east, north = xy[at + 1, 0] - xy[at, 0], xy[at + 1, 1] - xy[at, 1]
        east, north = east / max(norm(east, north), 1e-9), north / max(norm(east, north), 1e-9)
        for against in range(2):
            table[row, FIX], table[row, ARC], table[row, DISTANCE_M] = fix, 2 * edge + against, distance_m
            table[row, OFFSET_M] = (1 - share if against else share) * length_m[edge]
            table[row, HEADING_MISFIT] = trust * (1 - heading_east * east - heading_north * north)
            table[row, BACK_M] = norm(lead[last, 0] - x, lead[last, 1] - y)
            table[row, RIGHT_EAST], table[row, RIGHT_NORTH] = north, -east
            table[row, RIGHTWARD_M] = (x - xy[at, 0]) * north - (y - xy[at, 1]) * east
            misfit = norm(1.0, distance_m / NOISE_M) - 1 + 2 * table[row, HEADING_MISFIT]  # as viterbi has it
            table[row, MISFIT], table[row, ALONG_M], least = misfit, along_m, min(least, misfit)
            row, east, north = row + (misfit < least + _HOPELESS), -east, -north
    return row


@helper
def _nearest_edges(
    length_m: Floats, xy: Floats, first_vertex: Ints, x: float, y: float, radius_m: float
) -> list[tuple[float, int, int, float]]:
    """Nearest first: the distance, the edge, its nearest segment's first vertex, and the fraction of that."""
    found = [(radius_m, -1, 0, 0.0)]
    for edge in range(len(length_m)):
        first, reach_m = first_vertex[edge], radius_m + 1.02 * length_m[edge]
        if abs(xy[first, 0] - x) > reach_m or abs(xy[first, 1] - y) > reach_m:
            continue
        best = (math.inf, edge, first, 0.0)
        for at in range(first, first_vertex[edge + 1] - 1):
            distance_m, part = nearest_on(x, y, xy[at, 0], xy[at, 1], xy[at + 1, 0], xy[at + 1, 1])
            if distance_m < best[0]:
                best = (distance_m, edge, at, part)
        place = len(found)
        while place > 0 and best[0] < found[place - 1][0]:
            place -= 1
        if place < min(len(found), _EDGES_PER_FIX):
            found.insert(place, best)
    found.pop()
    while len(found) > _EDGES_PER_FIX:
        found.pop()
    return found
