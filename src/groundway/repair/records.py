"""What `fill` did, as JSON: the lines of `--json`, and the schemas of the web and MCP."""

from typing import Literal

from typing_extensions import TypedDict  # pydantic takes no other before Python 3.12

from groundway.core.geo.activities import Activity
from groundway.repair.method import PathKind
from groundway.tracks.analysis.activity import ActivitySource
from groundway.tracks.analysis.gaps import GapKind

FORMAT_VERSION = 1
# A gap is open when there is a reason not to fill it, and failed when a server, a model or groundway broke down.
GapStatus = Literal["filled", "open", "failed"]


class PathRecord(TypedDict):
    """One way across a gap. For a gap that is not filled, the fields are null or empty."""

    length_m: float | None
    confidence: float | None
    path_kind: PathKind | None
    streets: list[str]
    candidate: int | None


class GapRecord(PathRecord):
    """A gap, with the path that fills it. Points count from 1, and times are UTC."""

    start_time: str | None
    end_time: str | None
    status: GapStatus
    reason: str
    kind: GapKind
    activity: Activity
    start_point: int
    end_point: int
    straight_m: float
    alternatives: list[PathRecord]


class TrackRecord(TypedDict):
    """A track, and what became of its gaps."""

    track_id: str | None
    points_read: int
    activity: Activity
    activity_source: ActivitySource
    added_m: float
    outlier_points: list[int]
    gaps: list[GapRecord]
    format_version: int
