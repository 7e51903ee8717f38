"""What became of a track and of each of its gaps."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from groundway.core.errors import InputError
from groundway.core.geo.activities import Activity
from groundway.repair.cleaning import cleanings
from groundway.repair.method import Candidate
from groundway.repair.plausibility import SELF_POWERED, TOO_FAST, Traveller
from groundway.repair.records import (
    FORMAT_VERSION,
    GapRecord,
    GapStatus,
    HintRecord,
    PathRecord,
    TotalsRecord,
    TrackRecord,
)
from groundway.repair.timing import insertions_along
from groundway.tracks.analysis.activity import ActivitySource
from groundway.tracks.analysis.bad_fixes import FAULTS, bad_runs
from groundway.tracks.analysis.gaps import GapKind, Hole, Inspection
from groundway.tracks.analysis.totals import Totals, track_totals
from groundway.tracks.track import Insertion, Track

if TYPE_CHECKING:
    from groundway.language.wishes.preference import Preference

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
    traveller: Traveller | None = field(default=None, repr=False)
    hints: "tuple[Preference, ...]" = field(default=(), repr=False)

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

    @property
    def stop_s(self) -> float:
        """How much of the gap is taken to be a stop, since its path needs far less time."""
        return self.traveller.stop_s(self.path.length_m) if self.path and self.traveller else 0.0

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
            "start_time": iso_time(self.start_time),
            "end_time": iso_time(self.end_time),
            "status": self.status,
            "reason": self.reason,
            **_described(self.path, self.chosen),
            "kind": self.kind,
            "activity": self.activity,
            "start_point": self.hole.start + 1,
            "end_point": self.hole.end + 1,
            "straight_m": round(self.straight_m, 1),
            "stop_s": round(self.stop_s) if self.path else None,
            "alternatives": [
                _described(candidate, number, self._why_not(candidate))
                for number, candidate in enumerate(self.candidates)
                if number != self.chosen
            ],
        }

    def _why_not(self, other: Candidate) -> str | None:
        if self.confidence is None or round(other.confidence or 0, 2) <= round(self.confidence, 2):
            return None
        return f"more confident, but the path in use is: {self.reason}"


@dataclass(frozen=True)
class FilledTrack:
    activity: Activity
    activity_source: ActivitySource
    gaps: tuple[FilledGap, ...]
    track: Track = field(repr=False)
    inspection: Inspection = field(repr=False)
    clean: bool = False
    hints: tuple[HintRecord, ...] = ()

    @property
    def track_id(self) -> str | None:
        return self.track.track_id

    @property
    def added_m(self) -> float:
        """The length of the paths that fill its gaps, which is more than `increase_m`."""
        return sum(gap.length_m or 0.0 for gap in self.gaps)

    @cached_property
    def before(self) -> Totals:
        """The totals of the track as it was read."""
        return self._totals(())

    @cached_property
    def after(self) -> Totals:
        """The totals of the track as it is written."""
        return self._totals(self.insertions()) if self.insertions() else self.before

    def _totals(self, insertions: Sequence[Insertion]) -> Totals:
        poor, time_s = self.inspection.faults == FAULTS.index("poor"), self.track.time_s
        rides = [gap.hole for gap in self.gaps if gap.activity not in SELF_POWERED or gap.reason.startswith(TOO_FAST)]
        ridden = [(time_s[ride.start], time_s[ride.end]) for ride in rides if self.activity in SELF_POWERED]
        return track_totals(self.track, insertions, poor if poor.any() else None, ridden)

    @property
    def increase_m(self) -> float:
        return self.after.distance_m - self.before.distance_m

    def insertions(self) -> list[Insertion]:
        return self._insertions

    @cached_property
    def _insertions(self) -> list[Insertion]:
        made: list[Insertion] = []
        for gap in self.gaps:
            if gap.path:
                made += insertions_along(gap.path, gap.hole, self.track, self.inspection, gap.stop_s, self.clean)
        if self.clean:
            made += cleanings(self.track, self.inspection, {gap.hole.start for gap in self.gaps if gap.path})
        return sorted(made, key=lambda insertion: insertion.start)

    def to_dict(self) -> TrackRecord:
        return {
            "track_id": self.track_id,
            "points_read": len(self.track),
            "activity": self.activity,
            "activity_source": self.activity_source,
            "added_m": round(self.added_m, 1),
            "totals": {
                "before": totals_record(self.before),
                "after": totals_record(self.after),
                "increase_m": round(self.increase_m, 1),
            },
            "bad_fixes": [
                {"kind": run.kind, "first_point": run.first + 1, "last_point": run.last + 1, "redrawn": self.clean}
                for run in bad_runs(self.inspection.faults)
            ],
            "hints": list(self.hints),
            "outlier_points": (np.flatnonzero(self.inspection.spikes) + 1).tolist(),
            "gaps": [gap.to_dict() for gap in self.gaps],
            "format_version": FORMAT_VERSION,
        }


def moment_of(time_s: float) -> datetime | None:
    try:
        return _EPOCH + timedelta(milliseconds=round(time_s * 1000))
    except (ValueError, OverflowError):  # unknown, or beyond the calendar
        return None


def totals_record(totals: Totals) -> TotalsRecord:
    return cast(TotalsRecord, {name: value and round(value, 1) for name, value in vars(totals).items()})


def iso_time(moment: datetime | None) -> str | None:
    if moment is None:
        return None
    return moment.isoformat(timespec="milliseconds" if moment.microsecond else "seconds").replace("+00:00", "Z")


def _described(path: Candidate | None, number: int | None, note: str | None = None) -> PathRecord:
    return {
        "length_m": round(path.length_m, 1) if path else None,
        "confidence": round(float(path.confidence), 3) if path and path.confidence is not None else None,
        "path_kind": path.kind if path else None,
        "streets": list(path.streets) if path else [],
        "candidate": number,
        "note": note,
    }
