"""Banned sequences of arcs, for a search that knows only the arc that it is on.

Where a ban runs by way of other edges, the network gets a copy of each, and whoever has begun the banned sequence
travels on the copies. They are the states of an Aho-Corasick automaton, so bans may overlap.
"""

from dataclasses import dataclass

import numpy as np

from groundway.core.geo.arrays import Bools, Ints, ranges
from groundway.maps.store import Bans

Arcs = tuple[int, ...]


@dataclass(frozen=True)
class Restrictions:
    pairs: Ints  # of arcs, from and to
    longer: list[Arcs]

    @classmethod
    def among(cls, bans: Bans, rows: Ints, bit: int) -> "Restrictions":
        """The bans that bind `bit` and lie wholly on `rows`, whose edges are numbered in that order."""
        found = bans.starting_on(rows)
        found = found[bans.modes[found] & bit > 0]
        if not len(found):
            return cls(np.zeros((0, 2), np.int64), [])
        counts = bans.offsets[found + 1] - bans.offsets[found]
        stored, firsts = bans.arcs[ranges(bans.offsets[found], counts)], counts.cumsum() - counts
        order = np.argsort(rows, kind="stable")
        edges = order[rows.searchsorted(stored >> 1, sorter=order).clip(max=len(rows) - 1)]
        whole, arcs = np.logical_and.reduceat(rows[edges] == stored >> 1, firsts), 2 * edges + (stored & 1)
        longer = [
            tuple(arcs[firsts[at] : firsts[at] + counts[at]].tolist()) for at in np.flatnonzero(whole & (counts > 2))
        ]
        return cls(arcs[firsts[whole & (counts == 2), None] + [0, 1]], longer)

    @property
    def begun(self) -> list[Arcs]:
        """The beginnings of the longer bans. Each needs a copy of its last arc."""
        return sorted({ban[:length] for ban in self.longer for length in range(2, len(ban))})

    def banned(self, offsets: Ints, from_arc: Ints, to_arc: Ints, original: Ints) -> Bools:
        """For each turn. `original` has the arc that each arc is a copy of; the copies' edges come last."""
        if not len(self.pairs) and not self.longer:
            return np.zeros(len(to_arc), bool)
        begun, size = self.begun, len(original)
        banned, is_bound = np.zeros(len(to_arc), bool), np.zeros(size, bool)
        is_bound[self.pairs[:, 0]] = True
        turns, pairs = np.flatnonzero(is_bound[original][from_arc]), set(map(tuple, self.pairs.tolist()))
        taken = zip(original[from_arc[turns]].tolist(), original[to_arc[turns]].tolist(), strict=True)
        banned[turns] = [pair in pairs for pair in taken]
        if not begun or original[-1] == size - 1:
            return banned
        first_copy, longer = size - 2 * len(begun), set(self.longer)
        arc_of = {state: first_copy + 2 * number + (state[-1] & 1) for number, state in enumerate(begun)}
        is_copy = to_arc >= first_copy
        for state, arc in [*arc_of.items(), *((ban[:1], ban[0]) for ban in longer)]:
            for turn in range(offsets[arc], offsets[arc + 1]):
                travelled = (*state, int(original[to_arc[turn]]))
                endings = [travelled[start:] for start in range(len(state))]
                due = next((arc_of[ending] for ending in endings if ending in arc_of), travelled[-1])
                banned[turn] |= to_arc[turn] != due or not longer.isdisjoint(endings)
                is_copy[turn] = False
        return np.asarray(banned | is_copy)
