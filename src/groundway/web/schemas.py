"""What version 1 of the API takes and gives. Within a version, fields are added but never removed."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from groundway.core.geo.activities import Activity
from groundway.web.settings import LIMITS

LARGEST_DETOUR = 3

Latitude = Annotated[float, Field(ge=-90, le=90, examples=[60.1699])]
Longitude = Annotated[float, Field(ge=-180, le=180, examples=[24.9445])]
Words = Annotated[str, Field(min_length=1, max_length=LIMITS.text_characters)]
ModelName = Annotated[str | None, Field(max_length=500, description="One of the `models` in /config.")]
BriefFields = Annotated[dict[str, Any], Field(description="A brief, as /brief or `groundway brief --json` gives it.")]
Features = Annotated[list[dict[str, Any]], Field(description="GeoJSON features to draw, each with a `role`.")]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Point(_Request):
    lat: Latitude
    lon: Longitude


class BriefRequest(Point):
    distance_m: float = Field(800, ge=1, le=LIMITS.brief_distance_m)
    block_depth_m: float = Field(40, ge=1, le=LIMITS.block_depth_m)
    features: bool = Field(False, description="Also return the geometry.")


class CheckRequest(_Request):
    brief: BriefFields
    text: Words = Field(description="Statements or questions about the place.")


class AskRequest(_Request):
    question: Words
    brief: BriefFields | None = Field(None, description="The brief that a new conversation is about.")
    after: str | None = Field(None, max_length=64, description="Instead of a brief: the `id` of the answer to follow.")
    persona: str = Field("general", max_length=64, description="One of the `personas` in /config.")
    model: ModelName = None
    guard: bool = True
    seed: int | None = Field(None, ge=0, lt=2**31)


class RouteRequest(_Request):
    start: Point
    end: Point | None = None
    prefer: str | None = Field(None, max_length=500, examples=["past cafés, away from traffic"])
    activity: Activity | None = None
    max_detour: float | None = Field(None, ge=1, le=LARGEST_DETOUR)
    length_m: float | None = Field(None, ge=100, le=LIMITS.route_m, description="Instead of an end: a round trip.")
    model: ModelName = None


class Choice(_Request):
    candidate: int | None = Field(ge=0, description="A `candidate` of the gap, or null to leave it open.")


class _Result(BaseModel):
    model_config = ConfigDict(extra="allow")


class MapFacts(_Result):
    name: str
    bounds: list[float] = Field(description="South, west, north, east.")
    data_date: str | None


class Config(_Result):
    version: str
    map: MapFacts
    models: list[str]
    personas: list[str]
    activities: list[str]
    limits: dict[str, int]


class Place(_Result):
    name: str
    kind: str
    lat: float
    lon: float


class BriefResult(_Result):
    id: str
    title: str
    brief: BriefFields
    features: Features


class Premise(_Result):
    text: str
    verdict: Literal["supported", "contradicted"]
    field: str | None
    evidence: str | None


class Claim(_Result):
    text: str
    start: int = Field(description="In Unicode code points, as is `end`.")
    end: int
    label: Literal["T", "F", "R", "H"]
    verdict: Literal["supported", "contradicted", "unchecked"]
    field: str | None
    evidence: str | None


class CheckResult(_Result):
    claims: list[Claim]
    premises: list[Premise]
    premise: Literal["contradicted", "supported", "none"]


class AskResult(CheckResult):
    id: str
    text: str
    own_words: str = Field(description="The model's words alone, which the claims' positions refer to.")
    corrections: list[str]
    model: str | None
    truncated: bool


class Gap(_Result):
    start_time: str | None
    end_time: str | None
    status: Literal["filled", "open", "failed"]
    reason: str
    length_m: float | None
    confidence: float | None
    candidate: int | None
    alternatives: list[dict[str, Any]]


class FilledTrack(_Result):
    track_id: str | None
    points_read: int
    activity: str
    gaps: list[Gap]


class FillResult(_Result):
    id: str
    name: str
    notes: list[str]
    tracks: list[FilledTrack]
    features: Features


class RouteResult(_Result):
    id: str
    route: dict[str, Any] = Field(description="The GeoJSON Feature that `groundway route --json` prints.")
    features: Features
