"""The fields of a brief's JSON: its published schema, and the check of a file that is read."""

import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, WithJsonSchema

from groundway.graph.walkers import WALKERS
from groundway.places.place import PlaceList

_Number = Annotated[float, Field(ge=0, strict=True, allow_inf_nan=False)]
_Whole = Annotated[_Number, WithJsonSchema({"type": "integer", "minimum": 0})]
_NOT_PUBLISHED = ("start", "poi_reachable", "poi_destinations", "nearest", "clusters", "estimates", "warnings", "data")


class Method(BaseModel):
    type: str
    network_distance_m: _Number = Field(description="The walk, along streets.")
    block_depth_m: _Number = Field(description="How far the filled area reaches off the streets.")
    note: str


class Location(BaseModel):
    country: str | None
    region: str | None
    city: str | None
    neighbourhood: str | None = None
    source: Literal["map", "Nominatim"] | None = None


class Point(BaseModel):
    lat: float = Field(ge=-90, le=90, strict=True)
    lon: float = Field(ge=-180, le=180, strict=True)


class Population(BaseModel):
    residents: _Whole | None = Field(description="Modelled residents.")
    source: str | None
    caveat: str
    year: _Whole | None = None
    coverage_ratio: _Number | None = Field(None, description="The catchment's share under raster cells with data.")
    reason: str | None = Field(None, description="Why residents are unknown.")


class Indicators(BaseModel):
    """A ratio is null where its divisor is zero or unknown."""

    catchment_area_m2: _Whole
    population_density_per_km2: _Whole | None
    building_count: _Whole = Field(description="Buildings of at least 15 m² whose centroid is inside.")
    building_footprint_m2: _Whole = Field(description="The whole footprints of those buildings.")
    building_coverage_ratio: _Number = Field(description="Footprints clipped to the catchment, over its area.")
    avg_building_footprint_m2: _Whole | None
    people_per_building: _Number | None
    road_density_m_per_km2: _Whole
    poi_per_1000_residents: _Number | None


class Start(Point):
    """Where the walk begins."""

    moved_m: _Whole = Field(description="Straight-line metres from the point that was given.")
    street: str | None
    entrances: "list[Start]" = []


class Walker(BaseModel):
    name: Literal[tuple(WALKERS)]  # type: ignore[valid-type]
    speed_m_min: _Number = Field(ge=1)
    elevation: str | None = Field(description="With heights, walks are in level metres: as long in time on the flat.")


class Nearest(BaseModel):
    limit_m: _Number
    map_edge_m: _Whole | None = Field(description="The walk at which the search met the map's edge, if it did.")
    walk_m: dict[str, _Whole | None] = Field(description="To each daily need; null if none is mapped within limit_m.")


class ClusterLayer(BaseModel):
    morans_i: float
    hot_cells: _Whole
    cold_cells: _Whole
    outlier_cells: _Whole
    hot_direction: str | None = Field(description="Of the largest hot spot from the start: a compass point or centre.")
    hot_distance_m: _Whole | None


class Clusters(BaseModel):
    """Local Moran over a grid of the catchment."""

    cell_m: _Number
    cell_count: _Whole
    seed: _Whole
    permutations: _Whole
    significance: _Number
    correction: str | None = Field(None, description="For testing many cells. Release 0.1.0 made none.")
    layers: dict[str, ClusterLayer | None] = Field(description="Null where it is uniform, or the catchment too small.")


class Estimate(BaseModel):
    """From one of the user's own layers: an estimate, not a count from the map."""

    value: float | None
    statistic: Literal["mean", "median", "sum", "min", "max", "count"]
    count: _Whole = Field(description="Points or cells used.")
    source: str


class Data(BaseModel):
    map_date: str | None
    map_hash: str = Field(description="The start of the map file's SHA-256.")
    credits: list[str]


class BriefFields(BaseModel):
    """Null is unknown, never zero. Fields may be added without a new format_version."""

    model_config = ConfigDict(
        title="groundway spatial brief, version 1",
        json_schema_extra={"dependentRequired": {"format_version": [*_NOT_PUBLISHED]}},
    )

    format_version: Literal[1] = Field(1, description="Absent from published briefs.")
    retrieval_method: Method
    location: Location
    point: Point = Field(description="The point that was asked about.")
    population: Population
    road_length_m: _Whole = Field(description="Walkable ways in reach.")
    poi_total: _Whole = Field(description="Features with amenity, shop or leisure whose point is in the filled area.")
    poi_by_category: dict[str, _Whole] = Field(description="A category that is absent has none mapped.")
    indicators: Indicators
    walker: Walker | None = None
    scenario: str | None = Field(None, description="The file of changes that the map was taken with.")
    start: Start | None = None
    poi_reachable: _Whole | None = Field(None, description="Of poi_total, those within the distance on foot.")
    poi_destinations: _Whole | None = Field(None, description="Of poi_total, open places worth a walk, each once.")
    nearest: Nearest | None = None
    clusters: Clusters | None = None
    estimates: dict[str, Estimate] = {}
    warnings: list[str] = []
    data: Data | None = None
    nearby: PlaceList | None = None
    input: dict[str, str] = Field({}, description="The other columns of this row of a table of points.")


def schema_text() -> str:
    """The JSON Schema that every brief meets, the published ones included."""
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **BriefFields.model_json_schema()}
    return json.dumps(schema, indent=2, ensure_ascii=False) + "\n"


def fault_in(fields: Any) -> str | None:
    """Why `fields` can't serve as a brief, if it can't. A figure that is missing or null is merely unknown."""
    if not isinstance(fields, Mapping):
        return "it is not a JSON object"
    if "error" in fields and "indicators" not in fields:
        return f"it records a point that failed ({fields['error']})"
    for section in ("retrieval_method", "point", "poi_by_category", "indicators"):
        if not isinstance(fields.get(section), Mapping):
            return f"it has no {section} section"
    try:
        BriefFields.model_validate(fields)
    except ValidationError as error:
        for problem in error.errors():
            if problem["loc"][0] in ("point", "nearby") or not (
                problem["type"] == "missing" or problem["input"] is None
            ):
                return f"{'.'.join(map(str, problem['loc']))} is {problem['input']!r:.40} ({problem['msg']})"
    return None
