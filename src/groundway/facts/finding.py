"""What a query finds, and what that makes of an assertion."""

from dataclasses import dataclass
from typing import Literal

from groundway.core.geo.sphere import LatLon, bearing_deg, compass
from groundway.facts.query import WALK_M_PER_MIN, Assertion, Query
from groundway.facts.selecting import serves
from groundway.places.place import Place

Outcome = Literal["supported", "contradicted", "unchecked"]
# Why a finding is unknown, or only a part of the truth.
Unknown = Literal[
    "totals_only",  # the brief lists no places, only their counts
    "not_held",  # the brief doesn't hold this kind or figure
    "beyond_reach",  # the answer lies farther than was searched
    "needs_map",  # another origin, with no map open
    "no_origin",  # the map has no such origin
    "no_place",  # no place matches, so nothing can be said of it
    "not_mapped",  # the place's hours, cuisine or access are not mapped
]


@dataclass(frozen=True)
class Finding:
    """The answer to one query. Where `unknown` is set, `value` is None or only a lower bound, never a zero."""

    query: Query
    value: float | None = None  # a count, a walk in metres, or a figure
    at_most: float | None = None  # what is known from above of a count or a walk that is unknown
    holds: bool | None = None  # of exists, nearer, open, a summary and each of its criteria
    text: str | None = None  # an attribute, a compass point or a location
    level: int | None = None  # a figure's size, from -2 to 2
    places: tuple[Place, ...] = ()  # nearest first
    beyond: Place | None = None  # the nearest match past the walk, where none is within it
    undecided: tuple[Place, ...] = ()  # would match but for hours, cuisine or access that are not mapped
    origin: Place | None = None  # where the walks start, if not at the brief's point
    start: LatLon | None = None
    within_m: float | None = None  # the walk that was counted over, or searched in vain
    map_edge_m: float | None = None  # set where the map ends sooner than that
    speed_m_min: float = WALK_M_PER_MIN
    searched_map: bool = False  # a map was open, and not only a brief
    unknown: Unknown | None = None
    field: str | None = None  # where in a brief's JSON it stands
    parts: "tuple[Finding, ...]" = ()  # the two sides of a comparison, or a summary's facts

    @property
    def sides(self) -> "tuple[Finding, ...]":
        """The two that are weighed by their walks, with the one that was asked for first."""
        return self.parts[::-1] if self.holds == self.query.farther else self.parts

    @property
    def is_one_with_itself(self) -> bool:
        """Both sides are the same place: "Is any supermarket nearer than Spar?"."""
        one, other = (part.places[:1] for part in self.parts)
        return bool(one) and one == other

    @property
    def named(self) -> tuple[Place, ...]:
        """Every place that it rests on, each once."""
        own = (*self.places, *filter(None, [self.beyond]))
        return tuple(dict.fromkeys([*own, *(place for part in self.parts for place in part.named)]))

    @property
    def doubtful(self) -> tuple[Place, ...]:
        """The undecided that keep a count from being exact. An unmapped cuisine is seldom the one asked for."""
        cuisine = self.query.cuisine
        return tuple(place for place in self.undecided if cuisine is None or serves(place, cuisine))

    @property
    def is_mostly_off_map(self) -> bool:
        """The map ends before half the walk, so that what it lacks says little."""
        return self.map_edge_m is not None and 2 * self.map_edge_m < (self.within_m or 0)

    def minutes(self, walk_m: float) -> int:
        return max(1, round(walk_m / self.speed_m_min))

    def direction_of(self, place: Place) -> str | None:
        return compass(float(bearing_deg(*self.start, *place.point))) if self.start else None


@dataclass(frozen=True)
class Verdict:
    """`absent` says that the claim speaks of something that the map lacks, and not of a wrong figure."""

    assertion: Assertion
    outcome: Outcome
    finding: Finding
    absent: bool = False
    subject: Place | None = None  # the place that the claim took for the nearest, or for another kind
