"""What a query finds, and what that makes of an assertion."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from groundway.facts.query import Assertion, Query

if TYPE_CHECKING:
    from groundway.places.place import Place

Outcome = Literal["supported", "contradicted", "unchecked"]
# Why a finding is unknown, or only a part of the truth.
Unknown = Literal[
    "totals_only",  # the brief lists no places, only their counts
    "not_held",  # the brief doesn't hold this kind, name or figure
    "beyond_reach",  # the walk asked about is longer than the one searched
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
    holds: bool | None = None  # of exists, nearer, open, and a summary's criterion
    text: str | None = None  # an attribute, a compass point or a location
    level: int | None = None  # a figure's size, from -2 to 2
    places: "tuple[Place, ...]" = ()  # nearest first
    beyond: "Place | None" = None  # the nearest match past the walk, where none is within it
    undecided: "tuple[Place, ...]" = ()  # would match but for hours, cuisine or access that are not mapped
    origin: "Place | None" = None
    within_m: float | None = None  # the walk that was counted over, or searched
    unknown: Unknown | None = None
    field: str | None = None  # where in a brief's JSON it stands
    parts: "tuple[Finding, ...]" = ()  # the two sides of a comparison, or a summary's facts


@dataclass(frozen=True)
class Verdict:
    """`absent` says that the claim speaks of something that the map lacks, and not of a wrong figure."""

    assertion: Assertion
    outcome: Outcome
    finding: Finding
    absent: bool = False
