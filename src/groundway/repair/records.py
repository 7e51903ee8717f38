"""What `fill` did, as JSON: the lines of `--json`, and the schemas of the web and MCP."""

from typing import Literal

from typing_extensions import TypedDict  # pydantic takes no other before Python 3.12

from groundway.core.geo.activities import Activity
from groundway.repair.method import PathKind
from groundway.tracks.analysis.activity import ActivitySource
from groundway.tracks.analysis.bad_fixes import Fault
from groundway.tracks.analysis.gaps import GapKind

FORMAT_VERSION = 1
# A gap is open when there is a reason not to fill it, and failed when a server, a model or groundway broke down.
GapStatus = Literal["filled", "open", "failed"]


class PathRecord(TypedDict):
    """One way across a gap. For a gap that is not filled, the fields are null or empty.

    `confidence` is the chance that at least 80% of it lies within 10 m of the real way. Paths that share most of
    their length can all be right, so a gap's confidences don't add up to 1. `note` says why one that is more
    confident than the path in use was passed over.
    """

    length_m: float | None
    confidence: float | None
    path_kind: PathKind | None
    streets: list[str]
    candidate: int | None
    note: str | None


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
    stop_s: float | None
    alternatives: list[PathRecord]


class TotalsRecord(TypedDict):
    """Null is unknown: the track has no times, or no heights. The speed is the average while moving."""

    distance_m: float
    elapsed_s: float | None
    moving_s: float | None
    speed_kmh: float | None
    ascent_m: float | None
    descent_m: float | None


class ChangeRecord(TypedDict):
    """The track as it was read, and as it is written. `increase_m` is below zero where cleaning shortened it."""

    before: TotalsRecord
    after: TotalsRecord
    increase_m: float


class BadFixesRecord(TypedDict):
    """A run of bad fixes, both ends included. Only `clean` redraws them."""

    kind: Fault
    first_point: int
    last_point: int
    redrawn: bool


class HintRecord(TypedDict):
    """What became of a hint. `gap` counts from 0, through all the tracks of the file."""

    text: str
    used: bool
    gap: int | None
    note: str


class TrackRecord(TypedDict):
    """A track, and what became of its gaps."""

    track_id: str | None
    points_read: int
    activity: Activity
    activity_source: ActivitySource
    added_m: float
    totals: ChangeRecord
    bad_fixes: list[BadFixesRecord]
    hints: list[HintRecord]
    outlier_points: list[int]
    gaps: list[GapRecord]
    format_version: int
