"""A whole run of fixes on the network: the stretches that follow it, and where on them each fix lies."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints, offsets_of, ranges
from groundway.core.geo.lines import distances_along, nearest_on_segments, points_at
from groundway.graph.matching.nearby import Nearby, edges_near
from groundway.graph.matching.viterbi import Moves, Place, State, chain_to
from groundway.graph.network import Network

_OFF = -1  # the arc of a state that is on no way
_PLACES_PER_FIX = 8
_cost, _second = itemgetter(0), itemgetter(1)

# Costs are negative log likelihoods. The numbers were set by the mismatch on recorded drives (benchmarks/match.py).
_SPACING_M = 25.0  # nearer fixes add nothing
_DRIFT_M, _DRIFT_S = 40.0, 14.0  # a receiver's error takes both to change, and closer fixes count only in part
_LEAST_WEIGHT = 0.05
_TAILS = 1.3  # errors follow Student's t, so that a long lean to one side can't outweigh the network's own shape
_RADIUS_M, _FAR_M = 60.0, 150.0  # of the ways that a fix may be on; the second for a lone fix among sparse ones
_DETOUR_M = 60.0  # between two fixes, this much travel plus their own distance costs 1
_PROMPT_DETOUR_M, _DETOUR_M_S = 20.0, 5.0  # or less, where they are only seconds apart
_TURNING_M_S, _MOST_HASTE = 10.0, 9.0  # above this speed, turns cost more with its square
_UNTIMED_M_S = 8.0
_OFF_WAY = 4.8  # each fix that is on no way: as bad as being 50 m from one
_OFF_PER_M = 0.03  # as `fill` prices a free line
_LEAVING = 8.0  # leaving the network, and again joining it
# A leg beside a stretch off the network is no match if its fixes are this far away, and their way this much unlike it.
_PASSING_M, _IN_STEP = 20.0, 0.15
_U_TURN = 5.0  # in the middle of an edge
# A chain that is this much worse than the best is dropped. After a long step, later fixes can overturn less.
_SLACK, _SPARSE_SLACK, _SPARSE_M = 14.0, 9.0, 600.0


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
class _Leg:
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
        network = self.network
        lat, lon, offsets = network.store.streets.chained_points(network.rows[self.arcs >> 1], self.arcs & 1)
        vertices = network.frame.to_xy(lat, lon)
        on_plane = distances_along(vertices)
        # Stored lengths and the plane differ slightly, which would add up along a day's drive.
        along_m = np.interp(on_plane, on_plane[offsets], self.arc_ends_m)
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


def match_fixes(network: Network, moves: Moves, points: Floats, time_s: Floats, noise_m: Floats) -> list[PlacedLeg]:
    """The likeliest legs. Points between them are off the network. A point with infinite noise is no evidence."""
    fixes = _spaced(points, np.flatnonzero(np.isfinite(noise_m)))
    if not len(network) or not len(fixes):
        return []
    steps = _steps(points[fixes], time_s[fixes])
    states, off = list[State](), State(0.0, _OFF, 0.0, -1)
    places = _places(network, points[fixes], noise_m[fixes], steps.weight)
    for fix, here, step in zip(
        fixes.tolist(), places, zip(*(column.tolist() for column in steps), strict=True), strict=True
    ):
        states, off = _advance(moves, states, off, fix, here, *step)
    legs = [leg.placed(points) for leg in _legs(network, chain_to(min([*states, off], key=_cost)))]
    return list(_followed(legs, points, np.isfinite(noise_m)))


def _followed(legs: list[PlacedLeg], points: Floats, usable: Bools) -> Iterator[PlacedLeg]:
    """Without the legs that a track off the network only passes near, as when it crosses a street."""
    ends = [(leg.first, leg.first + len(leg.xy)) for leg in legs]
    for number, (leg, (start, stop)) in enumerate(zip(legs, ends, strict=True)):
        turns_round = (number and ends[number - 1][1] > start) or (
            number + 1 < len(legs) and ends[number + 1][0] < stop
        )
        is_part = usable[:start].any() or usable[stop:].any()
        own, placed = points[start:stop][usable[start:stop]], leg.xy[usable[start:stop]]
        in_step = abs(np.ptp(leg.along_m) - (own_m := distances_along(own)[-1])) < _IN_STEP * own_m
        if turns_round or not is_part or in_step or np.median(np.hypot(*(placed - own).T)) < _PASSING_M:
            yield leg


def _spaced(points: Floats, usable: Ints) -> Ints:
    """Each fix that is far enough from the last one taken, each where the track turns back, and the very last."""
    taken, last = [], complex(math.inf)
    for fix, place in zip(usable.tolist(), (points[usable, 0] + 1j * points[usable, 1]).tolist(), strict=True):
        if abs(place - last) >= _SPACING_M:
            taken.append(fix)
            last = place
    steps = np.diff(points[taken], axis=0)
    for turn in np.flatnonzero((steps[:-1] * steps[1:]).sum(axis=1) < 0).tolist():
        around = usable[slice(*np.searchsorted(usable, [taken[turn], taken[turn + 2]]))]
        taken.append(around[np.argmax(points[around] @ (steps[turn] - steps[turn + 1]))])
    return np.union1d(np.array(taken, np.int64), usable[-1:])


class _Steps(NamedTuple):
    """The way to each fix from the one before."""

    metres: Floats
    unit_m: Floats  # the travel that costs 1
    haste: Floats  # what its turns' costs are multiplied by
    weight: Floats  # of the fix as evidence, up to 1
    point: Any  # the fix, as a complex number


def _steps(points: Floats, time_s: Floats) -> _Steps:
    metres, seconds = np.diff(distances_along(points), prepend=0), np.diff(time_s, prepend=time_s[0])
    seconds = np.where(seconds > 0, seconds, metres / _UNTIMED_M_S + 1e-9)
    news = np.minimum(metres / _DRIFT_M, seconds / _DRIFT_S)
    weight = np.maximum(news, np.roll(news, -1)).clip(_LEAST_WEIGHT, 1)
    weight[[0, -1]] = 1  # or the path would shrink from its ends
    haste = ((metres / seconds / _TURNING_M_S) ** 2).clip(1, _MOST_HASTE)
    return _Steps(
        metres,
        np.minimum(_DETOUR_M + metres, _PROMPT_DETOUR_M + _DETOUR_M_S * seconds),
        haste,
        weight,
        points[:, 0] + 1j * points[:, 1],
    )


def _places(network: Network, points: Floats, noise_m: Floats, weights: Floats) -> Iterator[list[Place]]:
    """For each point, both directions of each edge near it."""
    near = edges_near(network, points, _RADIUS_M, _PLACES_PER_FIX)
    has_edges = np.bincount(near.point + 1, minlength=len(points) + 2) > 0
    if len(stray := np.flatnonzero(~has_edges[1:-1] & (has_edges[:-2] | has_edges[2:]) & (weights == 1))):
        far = edges_near(network, points[stray], _FAR_M, _PLACES_PER_FIX)
        both: list[Any] = [
            np.concatenate(pair) for pair in zip(near, far._replace(point=stray[far.point]), strict=True)
        ]
        near = Nearby(*(column[np.argsort(both[0], kind="stable")] for column in both))
    misfit = _TAILS * np.log1p((near.distance_m / noise_m[near.point]) ** 2) * weights[near.point]
    arcs = (2 * near.edge[:, None] + [0, 1]).ravel()
    offsets_m = np.column_stack([near.along_m, network.length_m[near.edge] - near.along_m]).ravel()
    columns = arcs.data, offsets_m.data, np.repeat(misfit, 2).data
    for start, end in pairwise((2 * np.searchsorted(near.point, np.arange(len(points) + 1))).tolist()):
        yield list(zip(*(column[start:end] for column in columns), strict=True))


def _advance(
    moves: Moves,
    states: list[State],
    off: State,
    fix: int,
    places: list[Place],
    step_m: float,
    unit_m: float,
    haste: float,
    weight: float,
    point: complex,
) -> tuple[list[State], State]:
    """The states at a fix that are worth keeping, and the one that is off the network."""
    best, slack = min(states, key=_cost, default=off), _SLACK if step_m < _SPARSE_M else _SPARSE_SLACK
    straight, leaving = step_m * (_OFF_PER_M + 1 / unit_m), _LEAVING * (off.fix >= 0)
    source, cost = min((off, off.cost), (best, best.cost + leaving), key=_second)
    # Where no way links two fixes, the track has left the network between them and joined it again.
    joined = cost + straight + leaving
    limit = joined + max((place[2] for place in places), default=0)
    linked = moves.advance(
        [*states, *_turned(moves, states, best.cost + slack)],
        fix,
        places,
        unit_m,
        slack,
        limit,
        haste,
        (point, _RADIUS_M),
    )
    later = [
        state if state and state.cost <= joined + misfit else State(joined + misfit, arc, offset_m, fix, source)
        for state, (arc, offset_m, misfit) in zip(linked, places, strict=True)
    ]
    ceiling = min(later, key=_cost).cost + slack if later else 0
    off = State(cost + straight + _OFF_WAY * weight, _OFF, 0.0, fix, source)
    return [state for state in later if state.cost < ceiling], off


def _turned(moves: Moves, states: list[State], ceiling: float) -> list[State]:
    """The same places, facing the other way."""
    return [
        State(state.cost + _U_TURN, state.arc ^ 1, moves.length_m[state.arc >> 1] - state.offset_m, state.fix, state)
        for state in states
        if state.cost + _U_TURN < ceiling
    ]


def _legs(network: Network, chain: list[State]) -> Iterator[_Leg]:
    starts = [at for at, state in enumerate(chain) if state.by_way is None]
    for start, end in pairwise([*starts, len(chain)]):
        if (states := chain[start:end])[0].arc != _OFF:
            arcs = np.array([states[0].arc, *(arc for state in states for arc in state.by_way or ())])
            on_arc = np.cumsum([len(state.by_way or ()) for state in states])
            before_m = np.concatenate([[0.0], np.cumsum(network.length_m[arcs >> 1])])[on_arc]
            along_m = before_m + [state.offset_m for state in states]
            along_m = np.maximum.accumulate(along_m).clip(max=along_m[-1])  # it ends where the next leg may turn round
            yield _Leg(network, arcs, np.array([state.fix for state in states]), along_m)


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
