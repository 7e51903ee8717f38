"""What a route is worth to a preference. One point is about all that a single wish can hope to gain."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from groundway.core.geo.arrays import Floats, Ints
from groundway.graph.relief import Relief
from groundway.graph.search import Path
from groundway.language.wishes.preference import Preference
from groundway.maps.access import STEEPEST_RAMP
from groundway.places.along_ways.features import feature
from groundway.places.along_ways.surroundings import PLACE_REACH_M, Places, Surroundings

# The price of a route's whole length again. Small, but it keeps out detours that gain nothing.
_LENGTH_PRICE = 0.04
# Someone who asks for restaurants and cafés wants as many as can be had of the two together.
_POOLED = ("food", "restaurants", "cafes")
# The first of what a wish can gain is worth more, so that a stretch by the sea beats the twentieth café.
_NOTICEABLE, _SOME_OF_EACH, _ANY_AT_ALL = 0.1, 0.25, 0.75
_ENOUGH_M = 250.0  # of scenery, to have had some: a few minutes' walk
_CLIMBING_WORTH = 2.0  # "flat" also avoids steps, but must not climb a hill to miss a flight
_LEAST_CLIMBING_M = 10.0  # of height; any less is within the error of a raster


@dataclass(frozen=True)
class WayGoal:
    """A wish that is earned by the metre."""

    per_m: Floats  # for each edge of the network
    worth: float

    def earned(self, path: Path) -> float:
        return self.worth * float(self.per_m[path.edges] @ path.metres)


@dataclass(frozen=True)
class PlaceGoal:
    """A wish that is earned once for each place passed. Edge `edges[i]` passes item `items[i]`."""

    places: Places
    edges: Ints
    items: Ints
    worth: float

    def earned(self, path: Path) -> float:
        return self.worth * self.places.count(path.xy)


@dataclass(frozen=True)
class Objective:
    goals: tuple[WayGoal | PlaceGoal, ...]
    reference: Floats  # what the plain route earns on each goal
    reference_m: float
    features: frozenset[str]  # those that the goals stand for

    @property
    def length_price_per_m(self) -> float:
        return _LENGTH_PRICE / self.reference_m

    @property
    def place_goals(self) -> list[PlaceGoal]:
        return [goal for goal in self.goals if isinstance(goal, PlaceGoal)]

    def worth_per_m(self, edge_count: int) -> Floats:
        ways = [goal.worth * goal.per_m for goal in self.goals if isinstance(goal, WayGoal)]
        return np.asarray(sum(ways, np.zeros(edge_count)))

    def gains(self, path: Path) -> Floats:
        return np.asarray(np.array([goal.earned(path) for goal in self.goals]) - self.reference)

    def merit(self, gains: Floats, length_m: float) -> float:
        """Concave, so that some of every wish beats all of one, and a loss weighs more than a gain."""
        concave = np.where(gains > 0, np.log1p(2 * np.abs(gains)) / 2, 3 * gains)
        some = _SOME_OF_EACH * np.clip(gains / _NOTICEABLE, 0, 1)
        enough = [abs(goal.worth) * (_ENOUGH_M if isinstance(goal, WayGoal) else 1) for goal in self.goals]
        some += _ANY_AT_ALL * np.clip((gains + self.reference) / enough, 0, 1)
        return float((concave + some).sum()) - length_m * self.length_price_per_m / 2

    def stressing(self, factors: Floats) -> "Objective":
        goals = tuple(replace(goal, worth=goal.worth * by) for goal, by in zip(self.goals, factors, strict=True))
        return replace(self, goals=goals, reference=self.reference * factors)

    def appeal(self, length_m: Floats) -> Floats:
        """Each edge's worth per metre, where 1 is the rate of a good route. Places are shared among their edges."""
        per_m = self.worth_per_m(len(length_m))
        for goal in self.place_goals:
            rivals = np.bincount(goal.items)[goal.items]
            passed = np.bincount(goal.edges, goal.worth / np.sqrt(rivals), len(length_m))
            per_m = per_m + passed / np.maximum(length_m, PLACE_REACH_M)
        return per_m * self.reference_m


def objective_for(
    preference: Preference, surroundings: Surroundings, edges: Ints, plain: Path, streets: Sequence[Ints] = ()
) -> Objective:
    """Scale each wish by what these `edges` offer and by what the `plain` route has. `streets` are to be followed."""
    scales = _Scales(surroundings, edges, plain)
    goals: dict[tuple[str, ...], WayGoal | PlaceGoal | None] = {}
    if pooled := tuple(name for name in preference.seek if name in _POOLED):
        goals[pooled] = scales.places(pooled, sought=True)
    for name, stance in preference.stances.items():
        if name == "steep" and surroundings.relief and stance != "seek":
            goals[name,] = scales.climbing(surroundings.relief)
        elif stance != "exclude" and feature(name).measure != "places":
            goals[name,] = scales.ways(name, sought=stance == "seek")
        elif stance != "exclude" and name not in pooled:
            goals[name,] = scales.places((name,), sought=stance == "seek")
    kept = tuple(filter(None, [*map(scales.street, streets), *goals.values()]))
    features = frozenset(name for names, goal in goals.items() if goal for name in names)
    return Objective(kept, np.array([goal.earned(plain) for goal in kept]), max(plain.length_m, 1.0), features)


class _Scales:
    """Makes goals. One that can't change with the route, because the region has none of it, is None."""

    def __init__(self, surroundings: Surroundings, edges: Ints, plain: Path) -> None:
        self._surroundings, self._edges, self._plain = surroundings, edges, plain
        self._length_m = surroundings.network.length_m
        self._pieces = surroundings.pieces(edges)

    def places(self, names: tuple[str, ...], *, sought: bool) -> PlaceGoal | None:
        places = self._surroundings.places(*names)
        lines, points = self._pieces.lines_near(places.xy, PLACE_REACH_M)
        if not len(points):
            return None
        edges, items = np.divmod(
            np.unique(self._edges[lines] * len(places.item) + places.item[points]), len(places.item)
        )
        # Of n places in reach, a good route passes about n ** 0.75.
        worth = 1 / len(np.unique(items)) ** 0.75 if sought else -1 / max(places.count(self._plain.xy), 2)
        return PlaceGoal(places, edges, items, worth)

    def ways(self, name: str, *, sought: bool) -> WayGoal | None:
        wanted, shares = feature(name), self._shares(name)
        if sought and wanted.measure != "condition":
            return self._to_gain(shares)
        if sought:
            # Rewarding the good metres would pad the route with them; it is the bad ones that should shrink.
            return self._to_shed(1 - shares + (self._shares(wanted.opposite) if wanted.opposite else 0), 0.3)
        if name == "main_roads":
            return self._to_shed(shares + 0.3 * (1 - self._shares("quiet")), 0.1)
        return self._to_shed(shares, 0.0)

    def climbing(self, relief: Relief) -> WayGoal:
        """The ends fix ascent less descent, so the least of their sum is the least ascent, whichever way one goes."""
        slope = relief.mean_over_arcs(lambda slope: np.abs(slope) + np.maximum(np.abs(slope) - STEEPEST_RAMP, 0))[::2]
        heights_m = relief.along(self._plain)[1]
        unavoidable_m = np.nan_to_num(abs(heights_m[-1] - heights_m[0]))
        spare_m = float(slope[self._plain.edges] @ self._plain.metres - unavoidable_m)
        return WayGoal(-slope, _CLIMBING_WORTH / max(spare_m, 2 * _LEAST_CLIMBING_M))

    def street(self, edges: Ints) -> WayGoal | None:
        shares = np.zeros(len(self._length_m))
        shares[edges] = 1
        return self._to_gain(shares)

    def _shares(self, name: str) -> Floats:
        shares = np.zeros(len(self._length_m))
        shares[self._edges] = self._surroundings.shares(name, self._edges, self._pieces)
        return shares

    def _to_gain(self, shares: Floats) -> WayGoal | None:
        offered_m = float(shares[self._edges] @ self._length_m[self._edges])
        return (
            WayGoal(shares, 1 / max(min(0.4 * offered_m, 0.7 * self._plain.length_m), _ENOUGH_M)) if offered_m else None
        )

    def _to_shed(self, badness: Floats, least_share: float) -> WayGoal | None:
        if not badness[self._edges].any():
            return None
        plain_m = float(badness[self._plain.edges] @ self._plain.metres)
        return WayGoal(-badness, 1 / max(plain_m, least_share * self._plain.length_m, 20))
