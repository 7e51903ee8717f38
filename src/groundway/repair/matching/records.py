"""What `match` found, as JSON: the lines of `--json`, and the schemas of the web and MCP."""

from collections.abc import Mapping
from typing import Any, Literal

from typing_extensions import TypedDict  # pydantic takes no other before Python 3.12

from groundway.core.geo.activities import Activity
from groundway.core.geo.geojson import feature
from groundway.repair.records import TotalsRecord
from groundway.tracks.analysis.activity import ActivitySource

# off_map: the track follows no way there, and is kept as recorded. break: nothing was recorded, and nothing is drawn.
UnmatchedKind = Literal["off_map", "break"]


class StreetRecord(TypedDict):
    """One pass along one OSM way. Times are UTC, and include any stop on it. Null is unknown."""

    osm_id: str
    name: str | None
    road_class: str
    forward: bool  # in the direction in which the way is drawn
    length_m: float
    start_time: str | None
    end_time: str | None
    duration_s: float | None
    speed_kmh: float | None


class UnmatchedRecord(TypedDict):
    """A stretch that is not on the network, between two points that count from 1."""

    kind: UnmatchedKind
    start_point: int
    end_point: int
    length_m: float
    reason: str


class FixRecord(TypedDict):
    """Where one point lies on the path. `street` is a place in `streets`. Off the network both it and the offset
    are null, and the position is the recorded one."""

    lat: float
    lon: float
    offset_m: float | None
    street: int | None


class MatchRecord(TypedDict):
    """One track. `length_m` is that of `geometry`: `matched_m` on the network, and the rest as recorded."""

    track_id: str | None
    points_read: int
    activity: Activity
    activity_source: ActivitySource
    length_m: float
    matched_m: float
    median_offset_m: float | None
    totals: TotalsRecord
    unmatched: list[UnmatchedRecord]
    streets: list[StreetRecord]
    fixes: list[FixRecord]
    geometry: dict[str, Any]
    format_version: int


def as_feature(record: Mapping[str, Any]) -> dict[str, Any]:
    """A track's record as a GeoJSON Feature. That of a file with an `error` has no geometry."""
    properties = {name: value for name, value in record.items() if name not in ("geometry", "gaps")}
    return feature(record.get("geometry"), **properties)
