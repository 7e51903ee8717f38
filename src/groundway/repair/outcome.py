"""What became of a track and of each of its gaps."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

import numpy as np

from groundway.core.errors import InputError
from groundway.core.geo.activities import Activity
from groundway.repair.method import Candidate
from groundway.repair.records import FORMAT_VERSION, GapRecord, GapStatus, PathRecord, TrackRecord
from groundway.repair.timing import insertions_along
from groundway.tracks.analysis.activity import ActivitySource
from groundway.tracks.analysis.gaps import GapKind, Hole, Inspection
from groundway.tracks.track import Insertion, Track

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class FilledGap:
    """One gap. `candidates` are the ways across it that were found, best first, and `chosen` indexes the one used."""

    status: GapStatus
    reason: str
    activity: Activity
    start_time: datetime | None
    end_time: datetime | None
    hole: Hole = field(repr=False)
    candidates: tuple[Candidate, ...] = field(default=(), repr=False)
    chosen: int | None = None

    @property
    def kind(self) -> GapKind:
        return self.hole.kind

    @property
    def straight_m(self) -> float:
        return self.hole.straight_m

    @property
    def path(self) -> Candidate | None:
        return None if self.chosen is None else self.candidates[self.chosen]

    @property
    def alternatives(self) -> tuple[Candidate, ...]:
        return tuple(candidate for candidate in self.candidates if candidate is not self.path)

    @property
    def length_m(self) -> float | None:
        return self.path.length_m if self.path else None

    @property
    def confidence(self) -> float | None:
        """The chance that the path is right. None if the gap is open, or if its method measures no such chance."""
        return self.path.confidence if self.path else None

    def choose(self, candidate: int | None) -> "FilledGap":
        if candidate is None:
            return replace(self, status="open", reason="left open by choice", chosen=None)
        if not 0 <= candidate < len(self.candidates):
            raise InputError(f"This gap has {len(self.candidates)} candidates, counted from 0, so no {candidate}.")
        if candidate == self.chosen:
            return self
        return replace(self, status="filled", reason=f"candidate {candidate}, by choice", chosen=candidate)

    def to_dict(self) -> GapRecord:
        return {
            "start_time": _iso(self.start_time),
            "end_time": _iso(self.end_time),
            "status": self.status,
            "reason": self.reason,
            **_described(self.path, self.chosen),
            "kind": self.kind,
            "activity": self.activity,
            "start_point": self.hole.start + 1,
            "end_point": self.hole.end + 1,
            "straight_m": round(self.straight_m, 1),
            "alternatives": [
                _described(candidate, number)
                for number, candidate in enumerate(self.candidates)
                if number != self.chosen
            ],
        }


@dataclass(frozen=True)
class FilledTrack:
    activity: Activity
    activity_source: ActivitySource
    gaps: tuple[FilledGap, ...]
    track: Track = field(repr=False)
    inspection: Inspection = field(repr=False)

    @property
    def track_id(self) -> str | None:
        return self.track.track_id

    @property
    def added_m(self) -> float:
        """The length of the paths that fill its gaps."""
        return sum(gap.length_m or 0.0 for gap in self.gaps)

    def insertions(self) -> list[Insertion]:
        return [
            insertion
            for gap in self.gaps
            if gap.path
            for insertion in insertions_along(gap.path, gap.hole, self.track, self.inspection)
        ]

    def to_dict(self) -> TrackRecord:
        return {
            "track_id": self.track_id,
            "points_read": len(self.track),
            "activity": self.activity,
            "activity_source": self.activity_source,
            "added_m": round(self.added_m, 1),
            "outlier_points": (np.flatnonzero(self.inspection.spikes) + 1).tolist(),
            "gaps": [gap.to_dict() for gap in self.gaps],
            "format_version": FORMAT_VERSION,
        }


def moment_of(time_s: float) -> datetime | None:
    try:
        return _EPOCH + timedelta(milliseconds=round(time_s * 1000))
    except (ValueError, OverflowError):  # unknown, or beyond the calendar
        return None


def _iso(moment: datetime | None) -> str | None:
    if moment is None:
        return None
    return moment.isoformat(timespec="milliseconds" if moment.microsecond else "seconds").replace("+00:00", "Z")


def _described(path: Candidate | None, number: int | None) -> PathRecord:
    return {
        "length_m": round(path.length_m, 1) if path else None,
        "confidence": round(float(path.confidence), 3) if path and path.confidence is not None else None,
        "path_kind": path.kind if path else None,
        "streets": list(path.streets) if path else [],
        "candidate": number,
    }
