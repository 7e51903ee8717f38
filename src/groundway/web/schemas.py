"""What version 1 of the API takes and gives. Within a version, fields are added but never removed."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from groundway.api.check import Claim, Premise
from groundway.api.fill import TrackRecord
from groundway.api.match import MatchRecord
from groundway.api.places import Place
from groundway.api.query import Query
from groundway.api.route import Preference, RouteActivity, RouteProperties
from groundway.web.settings import LIMITS

Latitude = Annotated[float, Field(ge=-90, le=90, examples=[60.1699])]
Longitude = Annotated[float, Field(ge=-180, le=180, examples=[24.9445])]
Words = Annotated[str, Field(min_length=1, max_length=LIMITS.text_characters)]
Name = Annotated[str, Field(min_length=1, max_length=300)]
ModelName = Annotated[str | None, Field(max_length=500, description="One of the `models` in /config.")]
Walker = Annotated[str | None, Field(max_length=64, description="One of the `walkers` in /config.")]
BriefFields = Annotated[dict[str, Any], Field(description="A brief, as /brief gives it.")]
Features = Annotated[list[dict[str, Any]], Field(description="GeoJSON features to draw, each with a `role`.")]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Point(_Request):
    lat: Latitude
    lon: Longitude


class BriefRequest(Point):
    distance_m: float = Field(800, ge=1, le=LIMITS.brief_distance_m)
    block_depth_m: float = Field(40, ge=1, le=LIMITS.block_depth_m)
    walker: Walker = None
    features: bool = Field(False, description="Also return the geometry.")


class QueryRequest(Point):
    query: Query


class CheckRequest(_Request):
    brief: BriefFields
    text: Words = Field(description="Statements or questions about the place.")


class AskRequest(_Request):
    question: Words
    brief: BriefFields | None = Field(None, description="What the question is about. After the first, it may change.")
    after: str | None = Field(None, max_length=64, description="The `id` of the answer that this question follows.")
    persona: str = Field("general", max_length=64, description="One of the `personas` in /config.")
    model: ModelName = None
    guard: bool = True
    seed: int | None = Field(None, ge=0, lt=2**31)


class RouteRequest(_Request):
    start: Point | Name = Field(description='A point, a name, an address, or a kind such as "the nearest pharmacy".')
    end: Point | Name | None = None
    prefer: Annotated[str, Field(max_length=500)] | None = Field(None, examples=["past cafés, away from traffic"])
    preference: Preference | None = Field(None, description="Instead of `prefer`: a route's `preference`, edited.")
    activity: RouteActivity | None = None
    walker: Walker = None
    max_detour: float | None = Field(None, ge=1, le=LIMITS.max_detour)
    length_m: float | None = Field(None, ge=100, le=LIMITS.route_m, description="Instead of an end: a round trip.")
    model: ModelName = None


class CoverageRequest(_Request):
    need: str = Field(max_length=64, description="One of the `needs` in /config.")
    minutes: float = Field(10, ge=1, le=LIMITS.coverage_minutes)
    walker: Walker = None
    facilities: list[Point] = Field([], max_length=LIMITS.facilities, description="New providers of the need, to try.")


class Choice(_Request):
    candidate: int | None = Field(ge=0, description="A `candidate` of the gap, or null to leave it open.")


class _Result(BaseModel):
    model_config = ConfigDict(extra="allow")


class MapFacts(_Result):
    name: str
    title: str
    bounds: list[float] = Field(description="South, west, north, east.")
    data_date: str | None


class Config(_Result):
    version: str
    map: MapFacts
    models: list[str]
    personas: list[str]
    activities: list[str]
    route_activities: list[str]
    walkers: list[str]
    needs: dict[str, str]
    limits: dict[str, int]


class BriefResult(_Result):
    id: str
    title: str
    brief: BriefFields
    nearest: dict[str, Place | None] = Field(description="Of each daily need.")
    features: Features


class QueryResult(_Result):
    text: str
    reading: str
    value: float | None = Field(description="A count, a walk in metres or a figure. Null is unknown, never zero.")
    holds: bool | None
    places: list[Place]


class CheckResult(_Result):
    claims: list[Claim]
    premises: list[Premise]
    premise: Literal["contradicted", "supported", "none"]


class AskResult(CheckResult):
    id: str
    text: str = Field(description="What to show. Under the guard it holds nothing that was found wrong or unbacked.")
    notes: list[str] = Field(description="Lines to show below it.")
    understood: bool
    places: list[Place]
    own_words: str = Field(description="The model's words alone, unchecked, which the claims' positions refer to.")
    corrections: list[str]
    removed: int
    model: str | None
    truncated: bool


class TracksResult(_Result):
    id: str
    name: str
    notes: list[str]
    features: Features


class FillResult(TracksResult):
    same_format: str = Field(
        description="The suffix that the format `same` gives: gpx, if the input's can't be written."
    )
    tracks: list[TrackRecord]


class MatchResult(TracksResult):
    tracks: list[MatchRecord]


class CoverageResult(_Result):
    id: str
    coverage: dict[str, Any] = Field(description="As the coverage command prints it.")
    features: Features


class RouteFeature(_Result):
    properties: RouteProperties


class RouteResult(_Result):
    id: str
    route: RouteFeature = Field(description="A GeoJSON Feature.")
    features: Features
