"""What the tools return: small enough for a model's context, and honest about what was left out."""

from collections.abc import Sequence
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field

Item = TypeVar("Item")


class Result(BaseModel):
    truncated: list[str] = Field(description="What was cut short, and how. Empty if the result is whole.")


class Cuts(list[str]):
    def first(self, count: int, items: Sequence[Item], what: str) -> list[Item]:
        if len(items) > count:
            self.append(f"{what}: only the first {count} of {len(items)} are shown")
        return list(items[:count])


class Gap(BaseModel):
    track_id: str | None
    start_time: str | None
    end_time: str | None
    status: Literal["filled", "open", "failed"]
    reason: str
    length_m: float | None
    confidence: float | None = Field(description="The chance, from 0 to 1, that the path is right.")
    streets: list[str]


class Filled(Result):
    output: str | None
    points_read: int
    gap_count: int
    filled_count: int
    added_m: float
    gaps: list[Gap]
    notes: list[str]


class PlaceBrief(Result):
    brief_id: str = Field(description="Give this to the check tool.")
    output: str | None
    name: str
    lat: float
    lon: float
    distance_m: float
    residents: int | None = Field(description="Null is unknown, not zero.")
    road_length_m: float
    indicators: dict[str, int | float | None]
    poi_total: int
    poi_by_category: dict[str, int] = Field(description="Commonest first. If this was cut, absence proves nothing.")
    nearest_walk_m: dict[str, int | None] = Field(description="Null: none is mapped within `nearest_limit_m`.")
    nearest_limit_m: float
    warnings: list[str]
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


class Gain(BaseModel):
    label: str
    unit: Literal["count", "m"]
    route: float
    shortest: float


class Step(BaseModel):
    instruction: str
    length_m: float


class Planned(Result):
    output: str | None
    status: Literal["met", "partly met"]
    activity: str
    length_m: float
    shortest_length_m: float | None
    preference: dict[str, Any] = Field(description="The wish, as it was understood.")
    gains: list[Gain]
    directions: list[Step]
    notes: list[str]
    credit: str
