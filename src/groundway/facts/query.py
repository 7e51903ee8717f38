"""A question asks for a value and a claim states one: both hold the same typed query.

These are pydantic models, so their JSON schema serves MCP, HTTP and a model that reads a question.
"""

import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Ask = Literal[
    "count", "list", "nearest", "exists", "nearer", "open", "attribute", "commonest", "figure", "cluster", "summary"
]
Attribute = Literal["kind", "street", "cuisine", "wheelchair", "opening_hours", "direction"]
Day = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
Figure = Literal[
    "residents", "density", "people_per_building", "buildings", "building_density", "coverage", "open_share",
    "footprint", "total_footprint", "area", "road_length", "road_density", "walk", "depth", "pois", "reachable",
    "destinations", "poi_rate", "poi_density", "moran", "building_moran", "estimate",
]  # fmt: skip
Topic = Literal[
    "overview", "location", "daily_needs", "no_car", "transport", "family", "older", "students", "tourists", "quiet",
    "nightlife", "food", "eating_out", "shopping", "health", "education", "sport", "culture", "green", "walkability",
    "urban_form", "dogs", "wheelchair",
]  # fmt: skip
Whole = Literal["residents", "area", "buildings", "streets"]
Relation = Literal["=", "<", "<=", ">", ">="]
Amount = Literal["none", "lack", "hardly", "few", "one", "some", "several", "many", "swarm"]
Level = Literal[-2, -1, 0, 1, 2]

WALK_M_PER_MIN = 80
M2_A_KM2 = 1e6
# What a rate is taken of: the figure, and how much of it.
WHOLES: dict[Whole, tuple[Figure, float]] = {
    "residents": ("residents", 1000),
    "area": ("area", M2_A_KM2),
    "buildings": ("buildings", 1),
    "streets": ("road_length", 1000),
}

Text = Annotated[str, Field(min_length=1, max_length=200)]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class When(_Frozen):
    """When a place is open. With no `days`, any one day will do; with no `time`, any hour of the day."""

    days: tuple[Day, ...] = Field(
        default=(), description="Open on each of these days, or on one of them with `any_day`."
    )
    any_day: bool = False
    in_days: int | None = Field(default=None, ge=0, le=7, description="0 is today and 1 tomorrow, at the place.")
    time: datetime.time | None = Field(default=None, description="Open at this local time, as HH:MM.")
    until: datetime.time | None = Field(
        None, description="Open until this time: without a break from `time`, if given."
    )
    after: datetime.time | None = Field(default=None, description="Open at some time after this one.")
    before: datetime.time | None = Field(default=None, description="Open at some time before this one.")
    now: bool = False
    always: bool = Field(default=False, description="Open all 24 hours: of `days`, or else of every day.")


class Selection(_Frozen):
    """Which places are meant. Every condition must hold; with none, all destinations are meant."""

    kinds: tuple[Text, ...] = Field(
        default=(), max_length=40, description="Any of these: a kind such as cafe, or key=value."
    )
    name: Text | None = Field(default=None, description="A place's name or brand.")
    cuisine: Text | None = Field(default=None, description="An OpenStreetMap cuisine, such as italian or sushi.")
    wheelchair: bool | None = Field(default=None, description="Mapped as accessible by wheelchair, or as not.")
    street: Text | None = Field(default=None, description="On this street.")
    open: When | None = None
    osm_id: Text | None = Field(default=None, description="One very place from an earlier result, such as node/123.")

    @property
    def is_particular(self) -> bool:
        """Whether it means a certain place or chain, and not any of a kind."""
        return bool(self.name or self.osm_id)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def selection(self) -> "Selection":
        """Without what a query adds."""
        return Selection(**{name: getattr(self, name) for name in Selection.model_fields})


class Query(Selection):
    """One question about the places around a point, or about its brief. Distances are walks along streets.

    | `ask` | Finds |
    |---|---|
    | `count`, `exists` | how many are within the walk; the nearest beyond it if there is none |
    | `list` | those within the walk, nearest first |
    | `nearest` | the `nth` nearest (and `limit` - 1 more), with its walk in metres and minutes |
    | `nearer` | which is nearer: this selection or `other` |
    | `open` | whether the nearest match is open at `open`. Under any other `ask`, `open` picks the places. |
    | `attribute` | the `attribute` of the nearest match |
    | `commonest` | the kinds with most places, among `kinds` if given |
    | `figure` | one of the brief's own figures; for `estimate`, that of the user's `layer` |
    | `cluster` | where `figure` (destinations or coverage) gathers |
    | `summary` | a few facts on a `topic`, and how many of its criteria are met |

    A `count` with `other` counts both, to compare them.
    """

    ask: Ask = "list"
    within_m: float | None = Field(
        default=None, gt=0, le=100_000, description="The longest walk. Default: the brief's."
    )
    within_min: float | None = Field(
        default=None, gt=0, le=1_000, description="The same in minutes, at the brief's pace."
    )
    origin: Selection | None = Field(
        default=None, description="Walk from here: a name, an address, or the nearest of a kind."
    )
    nth: int = Field(default=1, ge=1, le=100, description="2 is the second nearest.")
    limit: int | None = Field(default=None, ge=1, le=1_000, description="How many places to give.")
    other: Selection | None = Field(default=None, description="What to compare with.")
    farther: bool = Field(default=False, description="For `nearer`: the question is which is farther.")
    per: Whole | None = Field(
        default=None, description="A count or a figure per 1,000 residents, km², building or km of street."
    )
    attribute: Attribute | None = None
    figure: Figure | None = None
    layer: Text | None = Field(default=None, description="A layer among the brief's estimates.")
    topic: Topic | None = None

    @property
    def stated_m(self) -> float | None:
        """The longest walk that it sets, in metres at the usual pace."""
        return self.within_min * WALK_M_PER_MIN if self.within_min else self.within_m

    @property
    def asks_hours(self) -> bool:
        """Whether `open` is what is asked of one place, and so picks no places."""
        return self.ask == "open" or self.attribute == "opening_hours"

    def without_asked_hours(self) -> Self:
        return self.but(open=None) if self.asks_hours else self

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        needs = {"nearer": "other", "open": "open", "attribute": "attribute", "figure": "figure", "summary": "topic"}
        if (needed := needs.get(self.ask)) and getattr(self, needed) is None:
            raise ValueError(f"a query that asks for {self.ask} needs `{needed}`")
        if self.within_m is not None and self.within_min is not None:
            raise ValueError("give `within_m` or `within_min`, not both")
        return self


class Number(_Frozen):
    """A figure as it was stated: "about 300", "5 to 7 minutes", "over 7,000"."""

    value: float
    upper: float | None = Field(default=None, description="The top of a range.")
    relation: Relation = "="
    rough: bool = Field(default=False, description="Stated as approximate.")
    step: float = Field(default=0.0, ge=0, description="The last place written: 1000 for 7,000, and 0.1 for 0.2.")
    minutes: bool = Field(
        default=False, description="A walk in minutes. Else metres, a count, or the figure's own unit."
    )


class Assertion(_Frozen):
    """What a claim says that its query finds.

    | `query.ask` | States | Example |
    |---|---|---|
    | `count`, `list` | `number` or `amount` | 12 pharmacies within 100 m; few cafés |
    | `count` with `other` | `number`, the ratio of the counts | more bars than cafés is `> 1`; twice as many is 2 |
    | `exists` | nothing more | there is a pharmacy; Spar is within 300 m; Spar is a bakery (`name` and `kinds`) |
    | `nearest` | `number`, `subject` or both | the nearest school is 300 m away; Spar is the nearest supermarket |
    | `nearer` | nothing more | the selection is nearer than `other` |
    | `open` | nothing more | Spar is open on Sundays |
    | `attribute` | `text` | a kind, a street, a cuisine, yes or no for wheelchair, north or northeast |
    | `attribute` of `opening_hours` | `opens`, `closes` or both, on the days of `query.open` | Spar closes at 21:00 |
    | `commonest` | `subject` | cafés are the commonest |
    | `figure` | `number` or `level` | 7,000 residents; densely populated |
    | `cluster` | `text`, a compass point, or nothing | the shops gather in the west |
    | `summary` | nothing more | it suits life without a car |
    """

    query: Query
    number: Number | None = None
    amount: Amount | None = Field(default=None, description="A vague count. swarm is 'on every corner'.")
    level: Level | None = Field(default=None, description="A vague size, from -2 (very low) to 2 (very high).")
    subject: Selection | None = Field(default=None, description="What is said to be the nearest, or the commonest.")
    text: Text | None = None
    opens: datetime.time | None = None
    closes: datetime.time | None = None
    negated: bool = Field(default=False, description="The claim denies all this.")
