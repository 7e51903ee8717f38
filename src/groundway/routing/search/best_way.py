"""The search for the most rewarding way between two arcs, within a length: an orienteering problem.

Partial routes grow outward in order of length, a few hundred at a time, as arrays. Each remembers its
junctions and the places that it has passed as bits, so that no junction is used twice and no café is counted twice.
A partial route lives only if it beats every earlier one on its arc.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from groundway.core.geo.arrays import Floats, Ints

Bits = NDArray[np.uint64]

# These three bound the work. On Las Palmas walks, twice the rounds take twice the time and gain 0.3%.
_ROUNDS = 120
_PARTIALS_PER_ROUND = 500
_MOST_ROUNDS = 420
_SHORTEST_ROUND_M = 6.0
# A partial route looks this far back, at least, to see whether it is doubling back beside itself.
_LOOK_BACK_M = 45.0
_ARC, _PARENT, _LENGTH, _SCORE = range(4)


@dataclass(frozen=True)
class Corridor:
    """The arcs that a route could use, numbered from 0. The last is a dummy, which pads `onward`."""

    onward: Ints  # (arcs, most turns): the arcs that may follow
    onward_score: Floats  # the same shape: what making that turn and running that arc earns
    length_m: Floats
    remaining_m: Floats  # from the arc's end to the goal, at the least
    junction: Ints  # at the arc's end, from 1; 0 may be used again and again
    beside: Ints  # (arcs, few): junctions a few metres from that one, or 0
    places: Bits  # (arcs, words): the places passed
    word_worth: Floats  # what one place in each word earns
    doubling_back_cost: float


def best_ways(corridor: Corridor, first: int, last: int, limit_m: float) -> list[Ints]:
    """Ways from the end of `first` through `last`, as arcs. Each is longer than the one before, and earns more."""
    search = _Search(corridor, limit_m)
    waiting = np.array([[first], [0], [0.0], [0.0]])
    step_m = max(limit_m / _ROUNDS, _SHORTEST_ROUND_M)
    horizon_m = 0.0
    for _ in range(_MOST_ROUNDS):
        if not waiting.size:
            break
        horizon_m = max(horizon_m, waiting[_LENGTH].min()) + step_m
        due = waiting[_LENGTH] < horizon_m
        partials = search.admit(waiting.compress(due, axis=1))
        waiting = np.concatenate([waiting.compress(~due, axis=1), search.extend(partials)], axis=1)
    arrived = np.flatnonzero(search.arc[: search.count] == last)
    records = np.unique(np.maximum.accumulate(search.score[arrived]), return_index=True)[1]
    return [search.way_to(partial) for partial in arrived[records]]


class _Search:
    def __init__(self, corridor: Corridor, limit_m: float) -> None:
        self.corridor, self.limit_m = corridor, max(limit_m, 1.0)
        most = _MOST_ROUNDS * _PARTIALS_PER_ROUND + 1
        # Partial route 0 is the empty route. The arrays are large, but pages that are never written cost nothing.
        self.count = 1
        self.arc, self.parent = np.zeros(most, np.intp), np.zeros(most, np.intp)
        self.arc[0] = -1
        self.length_m, self.score = np.zeros(most), np.zeros(most)
        self.mark, self.earlier_mark = np.zeros(most, np.intp), np.zeros(most, np.intp)
        self.visited = np.zeros((most, corridor.junction.max() // 64 + 1), np.uint64)
        self.passed = np.zeros((most, corridor.places.shape[1]), np.uint64)
        self.word, self.bit = _word_and_bit(corridor.junction)
        self.beside_word, self.beside_bit = _word_and_bit(corridor.beside)
        self.latest_start_m = (limit_m - corridor.length_m - corridor.remaining_m)[corridor.onward]
        self.best = np.full(len(corridor.length_m), -1e9)
        self.winner = np.zeros(len(corridor.length_m), np.intp)

    def admit(self, offers: Floats) -> slice:
        """Make partial routes of the best offer for each arc, where it beats the arc's record."""
        arcs, score = offers[_ARC].astype(np.intp), offers[_SCORE]
        # Metres saved can still earn, at about a point for the whole limit.
        order = (score - offers[_LENGTH] / self.limit_m).argsort()
        self.winner[arcs[order]] = order
        margin = score - self.best[arcs]
        kept = np.flatnonzero((self.winner[arcs] == np.arange(len(arcs))) & (margin > 1e-9))
        if len(kept) > _PARTIALS_PER_ROUND:
            kept = kept[np.argpartition(-margin[kept], _PARTIALS_PER_ROUND)[:_PARTIALS_PER_ROUND]]
        new = slice(self.count, self.count + len(kept))
        self.count = new.stop
        arcs, parents, length_m = arcs[kept], offers[_PARENT][kept].astype(np.intp), offers[_LENGTH][kept]
        self.arc[new], self.parent[new], self.length_m[new] = arcs, parents, length_m
        self.score[new] = score[kept]
        self.best[arcs] = score[kept]
        self._inherit(new, arcs, parents)
        return new

    def _inherit(self, new: slice, arcs: Ints, parents: Ints) -> None:
        partials = np.arange(new.start, new.stop)
        self.visited[new] = self.visited.take(parents, axis=0)
        self.visited[partials, self.word[arcs]] |= self.bit[arcs]
        self.passed[new] = self.passed.take(parents, axis=0) | self.corridor.places.take(arcs, axis=0)
        marks = self.mark[parents]
        moved_on = self.length_m[new] - self.length_m[marks] >= _LOOK_BACK_M
        self.mark[new] = np.where(moved_on, partials, marks)
        self.earlier_mark[new] = np.where(moved_on, marks, self.earlier_mark[parents])

    def extend(self, new: slice) -> Floats:
        """Offers for every legal next arc from which the goal is still within the limit."""
        corridor, ends, words = self.corridor, self.arc[new], self.visited.shape[1]
        rows, turns = np.nonzero(self.length_m[new, None] <= self.latest_start_m.take(ends, axis=0))
        parents, at = rows + new.start, ends[rows] * corridor.onward.shape[1] + turns
        arcs = corridor.onward.take(at)
        score = self.score[parents] + corridor.onward_score.take(at)
        if len(corridor.word_worth):
            fresh = corridor.places.take(arcs, axis=0) & ~self.passed.take(parents, axis=0)
            score += np.bitwise_count(fresh) @ corridor.word_worth
        unvisited = (self.visited.take(parents * words + self.word[arcs]) & self.bit[arcs]) == 0
        kept = np.flatnonzero(unvisited & (score > self.best[arcs]))
        parents, arcs, score = parents[kept], arcs[kept], score[kept]
        earlier = self.visited.take(self.earlier_mark[parents, None] * words + self.beside_word.take(arcs, axis=0))
        score -= corridor.doubling_back_cost * (earlier & self.beside_bit.take(arcs, axis=0)).any(axis=1)
        return np.array([arcs, parents, self.length_m[parents] + corridor.length_m[arcs], score])

    def way_to(self, partial: int) -> Ints:
        arcs = []
        while partial:
            arcs.append(self.arc[partial])
            partial = self.parent[partial]
        return np.array(arcs[::-1])


def _word_and_bit(junctions: Ints) -> tuple[Ints, Bits]:
    return junctions // 64, (junctions > 0).astype(np.uint64) << (junctions % 64).astype(np.uint64)
