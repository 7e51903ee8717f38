"""A whole run of fixes on the network: the stretches that follow it, and where on them each fix lies."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Floats, Ints, offsets_of, ranges
from groundway.core.geo.lines import distances_along, nearest_on_segments, points_at
from groundway.graph.matching.nearby import Nearby, edges_near
from groundway.graph.matching.viterbi import Moves, Place, State, chain_to, misfit_of_distance
from groundway.graph.network import Network

_OFF = -1  # the arc of a state that is on no way
_EDGES_PER_FIX = 8
_cost, _second = itemgetter(0), itemgetter(1)

# Costs are in units of misfit. The numbers were set by hand, by the mismatch on recorded drives (benchmarks/match.py).
SPACING_M = 25.0  # nearer fixes add nothing
DRIFT_M = 100.0  # a receiver's error changes over about this distance, so that nearer fixes count only in part
RADIUS_M, FAR_M = 60.0, 150.0  # of the ways that a fix may be on; the second for a lone fix among sparse ones
DETOUR_M = 60.0  # between two fixes, this much travel plus their own distance costs 1
OFF_WAY = 5.0  # each fix that is on no way: as bad as being 47 m from one
OFF_PER_M = 0.03  # as `fill` prices a free line
LEAVING = 8.0  # leaving the network, and again joining it
U_TURN = 5.0  # in the middle of an edge
SLACK = 12.0  # a chain that is this much worse than the best is dropped


class PlacedLeg(NamedTuple):
    """A leg with every point that it passes. Distances count from the beginning of its first arc."""

    network: Network
    arcs: Ints
    arc_ends_m: Floats
    line: Floats  # from its first point to its last
    line_m: Floats
    first: int  # the first point
    xy: Floats  # of that point and those after it, on the line
    along_m: Floats


@dataclass(frozen=True, eq=False)
class Leg:
    """Consecutive arcs that some fixes follow. Distances count from the beginning of the first arc."""

    network: Network
    arcs: Ints
    fixes: Ints  # those that were matched, in order
    along_m: Floats  # of each of them; it never falls

    @property
    def arc_ends_m(self) -> Floats:
        return np.concatenate([[0.0], np.cumsum(self.network.length_m[self.arcs >> 1])])

    def line(self) -> tuple[Floats, Floats]:
        """The vertices of its whole arcs, and the distance to each."""
        vertices, offsets = self.network.vertices(self.arcs >> 1)
        arc = np.repeat(np.arange(len(self.arcs)), np.diff(offsets))
        order = np.arange(len(vertices))
        vertices = vertices[np.where(self.arcs[arc] & 1, offsets[arc] + offsets[arc + 1] - 1 - order, order)]
        on_plane = distances_along(vertices)
        # Stored lengths and the plane differ slightly, which would add up along a day's drive.
        along_m = np.interp(on_plane, on_plane[np.append(offsets[:-1], -1)], self.arc_ends_m)
        once = np.diff(along_m, prepend=-1) > 0
        return vertices[once], along_m[once]

    def placed(self, points: Floats) -> PlacedLeg:
        line, line_m = self.line()
        between = np.arange(self.fixes[0], self.fixes[-1] + 1)
        low_m = self.along_m[np.searchsorted(self.fixes, between, "right") - 1]
        high_m = self.along_m[np.searchsorted(self.fixes, between)]
        along_m = np.maximum.accumulate(_nearest_along(points[between], line, line_m, low_m, high_m))
        cut_m = np.concatenate([along_m[:1], line_m[(line_m > along_m[0]) & (line_m < along_m[-1])], along_m[-1:]])
        path, xy = points_at(line, cut_m, line_m), points_at(line, along_m, line_m)
        return PlacedLeg(self.network, self.arcs, self.arc_ends_m, path, cut_m, int(between[0]), xy, along_m)


def match_fixes(network: Network, moves: Moves, points: Floats, noise_m: Floats) -> list[Leg]:
    """The likeliest legs. Points between them are off the network. A point with infinite noise is no evidence."""
    fixes = _spaced(points, np.flatnonzero(np.isfinite(noise_m)))
    if not len(network) or not len(fixes):
        return []
    steps_m = np.diff(distances_along(points[fixes]), prepend=0)
    weights = (np.maximum(steps_m, np.roll(steps_m, -1)) / DRIFT_M).clip(0.1, 1)
    states, off = list[State](), State(0.0, _OFF, 0.0, -1)
    places = _places(network, points[fixes], noise_m[fixes], weights)
    for fix, here, step_m, weight in zip(fixes.tolist(), places, steps_m.tolist(), weights.tolist(), strict=True):
        states, off = _step(moves, states, off, fix, here, step_m, weight)
    return list(_legs(network, chain_to(min([*states, off], key=lambda state: state.cost))))


def _spaced(points: Floats, usable: Ints) -> Ints:
    """Each fix that is far enough from the last one taken, each where the track turns back, and the very last."""
    taken, last = [], complex(math.inf)
    for fix, place in zip(usable.tolist(), (points[usable, 0] + 1j * points[usable, 1]).tolist(), strict=True):
        if abs(place - last) >= SPACING_M:
            taken.append(fix)
            last = place
    steps = np.diff(points[taken], axis=0)
    for turn in np.flatnonzero((steps[:-1] * steps[1:]).sum(axis=1) < 0).tolist():
        around = usable[slice(*np.searchsorted(usable, [taken[turn], taken[turn + 2]]))]
        taken.append(around[np.argmax(points[around] @ (steps[turn] - steps[turn + 1]))])
    return np.union1d(np.array(taken, np.int64), usable[-1:])


def _places(network: Network, points: Floats, noise_m: Floats, weights: Floats) -> Iterator[list[Place]]:
    """For each point, both directions of each edge near it."""
    near = edges_near(network, points, RADIUS_M, _EDGES_PER_FIX)
    has_edges = np.bincount(near.point + 1, minlength=len(points) + 2) > 0
    if len(stray := np.flatnonzero(~has_edges[1:-1] & (has_edges[:-2] | has_edges[2:]) & (weights == 1))):
        far = edges_near(network, points[stray], FAR_M, _EDGES_PER_FIX)
        both = [np.concatenate(pair) for pair in zip(near, far._replace(point=stray[far.point]), strict=True)]
        near = Nearby(*(column[np.argsort(both[0], kind="stable")] for column in both))
    misfit = misfit_of_distance(near.distance_m, noise_m[near.point]) * weights[near.point]
    arcs = (2 * near.edge[:, None] + [0, 1]).ravel()
    offsets_m = np.column_stack([near.along_m, network.length_m[near.edge] - near.along_m]).ravel()
    columns = arcs.data, offsets_m.data, np.repeat(misfit, 2).data
    for start, end in pairwise((2 * np.searchsorted(near.point, np.arange(len(points) + 1))).tolist()):
        yield list(zip(*(column[start:end] for column in columns), strict=True))


def _step(
    moves: Moves, states: list[State], off: State, fix: int, places: list[Place], step_m: float, weight: float
) -> tuple[list[State], State]:
    """The states at a fix that are worth keeping, and the one that is off the network."""
    unit_m, best = DETOUR_M + step_m, min(states, key=_cost, default=off)
    straight, leaving = step_m * (OFF_PER_M + 1 / unit_m), LEAVING * (off.fix >= 0)
    source, cost = min((off, off.cost), (best, best.cost + leaving), key=_second)
    # Where no way links two fixes, the track has left the network between them and joined it again.
    joined = cost + straight + leaving
    limit = joined + max((place[2] for place in places), default=0)
    linked = moves.advance([*states, *_turned(moves, states, best.cost + SLACK)], fix, places, unit_m, SLACK, limit)
    later = [
        state if state and state.cost <= joined + misfit else State(joined + misfit, arc, offset_m, fix, source)
        for state, (arc, offset_m, misfit) in zip(linked, places, strict=True)
    ]
    ceiling = min(later, key=_cost).cost + SLACK if later else 0
    off = State(cost + straight + OFF_WAY * weight, _OFF, 0.0, fix, source)
    return [state for state in later if state.cost < ceiling], off


def _turned(moves: Moves, states: list[State], ceiling: float) -> list[State]:
    """The same places, facing the other way."""
    return [
        State(state.cost + U_TURN, state.arc ^ 1, moves.length_m[state.arc >> 1] - state.offset_m, state.fix, state)
        for state in states
        if state.cost + U_TURN < ceiling
    ]


def _legs(network: Network, chain: list[State]) -> Iterator[Leg]:
    starts = [at for at, state in enumerate(chain) if state.by_way is None]
    for start, end in pairwise([*starts, len(chain)]):
        if (states := chain[start:end])[0].arc != _OFF:
            arcs = np.array([states[0].arc, *(arc for state in states for arc in state.by_way or ())])
            on_arc = np.cumsum([len(state.by_way or ()) for state in states])
            before_m = np.concatenate([[0.0], np.cumsum(network.length_m[arcs >> 1])])[on_arc]
            along_m = np.maximum.accumulate(before_m + [state.offset_m for state in states])
            yield Leg(network, arcs, np.array([state.fix for state in states]), along_m)


def _nearest_along(points: Floats, line: Floats, line_m: Floats, low_m: Floats, high_m: Floats) -> Floats:
    """How far along a line each point is nearest to it, between its own two bounds."""
    if len(line) < 2:
        return low_m
    first = (np.searchsorted(line_m, low_m, "right") - 1).clip(0, len(line) - 2)
    counts = np.searchsorted(line_m, high_m).clip(first + 1, len(line) - 1) - first
    point, segment = np.repeat(np.arange(len(points)), counts), ranges(first, counts)
    distance_m, part = nearest_on_segments(points[point], line[segment], line[segment + 1])
    nearest = np.lexsort((distance_m, point))[offsets_of(counts)[:-1]]
    along_m = line_m[segment[nearest]] + part[nearest] * np.diff(line_m)[segment[nearest]]
    return along_m.clip(low_m, high_m)
