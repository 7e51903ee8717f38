"""What the tools return: small enough for a model's context, and honest about what was left out."""

from collections.abc import Sequence
from typing import Literal, TypeVar

from pydantic import BaseModel, Field

from groundway.api.fill import ChangeRecord, GapRecord
from groundway.api.places import Place
from groundway.api.route import Direction, Gain, Preference, RouteEnd

Item = TypeVar("Item")


class Result(BaseModel):
    truncated: list[str] = Field(description="What was cut short, and how. Empty if the result is whole.")


class Cuts(list[str]):
    def first(self, count: int, items: Sequence[Item], what: str) -> list[Item]:
        if len(items) > count:
            self.append(f"{what}: only the first {count} of {len(items)} are shown")
        return list(items[:count])


class Gap(GapRecord):
    track_id: str | None


class Filled(Result):
    output: str | None
    points_read: int
    gap_count: int
    filled_count: int
    increase_m: float = Field(description="How much longer the recording became.")
    added_m: float = Field(description="The length of the paths that fill the gaps.")
    totals: list[ChangeRecord] = Field(description="Of each track, before and after.")
    gaps: list[Gap]
    notes: list[str]


class PlaceBrief(Result):
    brief_id: str = Field(description="Give this to the check and query tools.")
    output: str | None
    name: str
    lat: float
    lon: float
    distance_m: float
    residents: int | None = Field(description="Null is unknown, not zero.")
    road_length_m: float
    indicators: dict[str, int | float | None]
    poi_total: int
    poi_by_category: dict[str, int] = Field(description="If this was cut, absence proves nothing: use the query tool.")
    nearest_walk_m: dict[str, int | None] = Field(description="Null: none is mapped within `nearest_limit_m`.")
    nearest_limit_m: float
    warnings: list[str]
    credits: list[str]


class Found(Result):
    text: str = Field(description="The answer, as a sentence.")
    reading: str
    value: float | None = Field(description="A count, a walk in metres or a figure. Null is unknown, not zero.")
    holds: bool | None
    places: list[Place] = Field(description="Nearest first, each with its walk.")
    credits: list[str]


class Finding(BaseModel):
    text: str
    verdict: Literal["supported", "contradicted", "unchecked"]
    field: str | None
    evidence: str


class Checked(Result):
    claim_count: int
    contradicted_count: int
    claims: list[Finding] = Field(description="Contradicted claims come first.")
    premises: list[Finding] = Field(description="What the text's questions take for granted.")


class Planned(Result):
    output: str | None
    status: Literal["met", "partly met"]
    activity: str
    start: RouteEnd
    end: RouteEnd
    length_m: float
    shortest_length_m: float | None
    duration_s: int
    ascent_m: float | None
    descent_m: float | None
    preference: Preference = Field(description="The wish, as it was understood.")
    gains: list[Gain]
    directions: list[Direction]
    notes: list[str]
    credit: str
