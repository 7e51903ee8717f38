"""From a legal route to better ones, leg by leg."""

import math
from dataclasses import dataclass

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.graph.search import Path, Search, Terminal
from groundway.routing.search.objective import Objective
from groundway.routing.search.paths import first_terminal, joined, last_terminal, split
from groundway.routing.search.stretches import Stretch, appealing, better_ways

# The search's work is bounded for each leg, so a long route is cut into several.
_MOST_ARCS_A_LEG = 200
_WAYS_MEASURED = 4
_NEGLECTED = 0.05
_MOST_RETRIES = 2
_REST = 0.1  # the other wishes' weight in a retry
# A round trip has a length to use up, so there a metre earns instead of costing.
_LOOP_LENGTH_PRICE = -2.0


@dataclass(frozen=True)
class Candidate:
    path: Path
    gains: Floats
    merit: float


@dataclass(frozen=True)
class Improver:
    """Routes run from one of `starts` to one of `ends`, and are from `least_m` to `limit_m` long."""

    search: Search
    objective: Objective
    starts: list[Terminal]
    ends: list[Terminal]
    limit_m: float
    least_m: float = 0.0

    def rated(self, path: Path) -> Candidate:
        gains = self.objective.gains(path)
        return Candidate(path, gains, self.objective.merit(gains, path.length_m))

    def candidates(self, legs: list[Path]) -> list[Candidate]:
        """The route itself and all that the search made of it. The joints between the given legs stay."""
        found = self._sweep(legs, self.objective)
        gains = max(found, key=lambda candidate: candidate.merit).gains
        if len(gains) > 1:
            # A wish that got nothing may lie the other way from all the rest, so it gets a search of its own.
            for goal in np.flatnonzero(gains < _NEGLECTED)[:_MOST_RETRIES]:
                found += self._sweep(legs, self.objective.stressing(np.where(np.arange(len(gains)) == goal, 1, _REST)))
        return found

    def _sweep(self, legs: list[Path], steering: Objective) -> list[Candidate]:
        found = [self.rated(joined(legs))]
        if len(legs) == 1 and not self.least_m:
            # The search can box itself in where ways are few; the cheapest way at pleasant prices can't.
            pleasant = appealing(self.search, steering, 1.0).best_path(self.starts, self.ends)
            found += [self.rated(pleasant)] if pleasant and pleasant.length_m <= self.limit_m else []
        best = max(found, key=lambda candidate: candidate.merit)
        legs = legs if best is found[0] else [best.path]
        legs = [part for leg in legs for part in split(leg, math.ceil(len(leg.arcs) / _MOST_ARCS_A_LEG))]
        for at in range(len(legs)):
            for way in self._ways(legs, at, steering):
                found.append(self.rated(joined([*legs[:at], way, *legs[at + 1 :]])))
                if found[-1].merit > best.merit:
                    best, legs[at] = found[-1], way
        return found

    def _ways(self, legs: list[Path], at: int, steering: Objective) -> list[Path]:
        """A few ways for one leg, which gets its share of the metres that are left."""
        leg, lengths_m = legs[at], [leg.length_m for leg in legs]
        share = leg.length_m / max(sum(lengths_m[at:]), 1e-9)
        stretch = Stretch(
            leg,
            [first_terminal(leg)] if at else self.starts,
            [last_terminal(leg)] if at < len(legs) - 1 else self.ends,
            leg.length_m + share * (self.limit_m - sum(lengths_m)),
            legs[:at] + legs[at + 1 :],
        )
        ways = better_ways(self.search, steering, stretch, length_price=_LOOP_LENGTH_PRICE if self.least_m else 1.0)
        ways = [way for way in ways if sum(lengths_m) - leg.length_m + way.length_m >= self.least_m]
        spread = np.linspace(len(ways) - 1, 0, min(len(ways), _WAYS_MEASURED), endpoint=False).round().astype(int)
        return [ways[index] for index in dict.fromkeys(spread.tolist())]
