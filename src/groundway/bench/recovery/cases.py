"""A set of cases: one folder a region, each with `cases.jsonl`, its traces and perhaps `map.osm.pbf`."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, field_validator

from groundway.bench.runs.records import placed_rows
from groundway.core.errors import InputError
from groundway.core.files import PathLike, user_path
from groundway.core.geo.activities import Activity
from groundway.core.geo.sphere import steps_m
from groundway.core.json_files import validated
from groundway.maps.sources import Map, open_map
from groundway.planner.road_slice import gap_buffer_m, road_slice
from groundway.repair.method import Fixes, Gap
from groundway.tracks.reading import read_track

CASES_FILE, MAP_FILE = "cases.jsonl", "map.osm.pbf"
_FIRST_GPS_YEAR = 1980  # an earlier time only counts from the start of its track


class CaseRow(BaseModel):
    """One line of `cases.jsonl`. It hides the trace's points strictly between `start` and `end`, counted from 0."""

    format_version: Literal[1] = 1
    id: str
    trace: str
    start: int = Field(ge=0)
    end: int
    activity: Activity
    gap: Literal["small", "large"]
    set: str | None = None
    split: str | None = None
    world_region: str | None = None

    @field_validator("trace")
    @classmethod
    def _inside_its_region(cls, trace: str) -> str:
        # Somebody else's set must not be able to send this machine's other tracks to a model.
        if Path(trace).is_absolute() or ".." in Path(trace).parts:
            raise ValueError("a trace must lie inside its region's folder")
        return trace


@dataclass(frozen=True)
class Case:
    folder: Path
    row: CaseRow

    @property
    def region(self) -> str:
        return self.folder.name

    @property
    def trace_path(self) -> Path:
        return self.folder / self.row.trace

    @property
    def map_path(self) -> Path | None:
        return self.folder / MAP_FILE if (self.folder / MAP_FILE).exists() else None

    def split_trace(self, *, with_length: bool = False) -> tuple[Gap, Fixes]:
        """What a method may see, and the truth with the gap's two ends."""
        trace = read_trace(self.trace_path)
        if not self.row.start + 1 < self.row.end < len(trace.lat):
            raise InputError(
                f"The case {self.row.id} hides no points of {self.trace_path}, which has {len(trace.lat)}. "
                "Correct its start and end."
            )
        return hide(trace, self.row.start, self.row.end, self.row.activity, with_length=with_length)


@dataclass(frozen=True)
class Selection:
    """`sample` is drawn last, from the cases that pass the rest."""

    only: str | None = None  # a regular expression, searched for in case ids
    split: str | None = None
    gap: str | None = None
    activity: str | None = None
    sample: int | None = None
    seed: int = 0
    max_roads: int | None = None  # in the slice that two-stage shows: for a slow model or a small context
    map_path: Path | None = None  # to count those roads, for regions without a map


def read_cases(root: PathLike, selection: Selection | None = None) -> list[Case]:
    root = user_path(root).resolve()
    cases = [
        Case(file.parent, validated(fields, CaseRow, where))
        for file in sorted(root.rglob(CASES_FILE))
        for fields, where in placed_rows(file, "case")
    ]
    if not cases:
        raise InputError(f"{root} holds no {CASES_FILE} with cases. Make a set with: groundway bench recovery build")
    name, count = Counter(case.row.id for case in cases).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} cases in {root} have the id {name}. Give each its own.")
    return _selected(cases, selection or Selection())


def hide(trace: Fixes, start: int, end: int, activity: Activity, *, with_length: bool = False) -> tuple[Gap, Fixes]:
    def copied(rows: slice) -> Fixes:
        # A view would let a method reach the hidden points through its base array.
        return Fixes(trace.lat[rows].copy(), trace.lon[rows].copy(), trace.time_s[rows].copy())

    truth = copied(slice(start, end + 1))
    length_m = float(steps_m(truth.lat, truth.lon).sum()) if with_length else None
    return Gap(activity, copied(slice(start + 1)), copied(slice(end, None)), length_m=length_m), truth


@lru_cache(maxsize=8)
def map_of(path: Path | None) -> Map:
    return open_map(path)


def read_trace(path: Path) -> Fixes:
    return _read_trace(path, path.stat().st_mtime_ns if path.exists() else 0)


def recorded_on(fixes: Fixes) -> date | None:
    times = fixes.time_s[np.isfinite(fixes.time_s)]
    day = datetime.fromtimestamp(float(times[0]), UTC).date() if len(times) else None
    return day if day and day.year >= _FIRST_GPS_YEAR else None


@lru_cache(maxsize=16)
def _read_trace(path: Path, modified_ns: int) -> Fixes:
    track = read_track(path).tracks[0]
    return Fixes(track.lat, track.lon, track.time_s)


def _selected(cases: Sequence[Case], wanted: Selection) -> list[Case]:
    try:
        pattern = re.compile(wanted.only or "")
    except re.error as error:
        raise InputError(f"`only` is not a regular expression: {error}. Correct it.") from error
    kept = [
        case
        for case in cases
        if pattern.search(case.row.id)
        and all(getattr(wanted, key) in (None, getattr(case.row, key)) for key in ("split", "gap", "activity"))
    ]
    if wanted.sample is not None:
        # Ranking by hash makes a smaller sample part of a larger one, on any machine.
        kept.sort(key=lambda case: hashlib.sha256(f"{wanted.seed}:{case.row.id}".encode()).digest())
    kept = list(islice((case for case in kept if _has_few_roads(case, wanted)), wanted.sample))
    if not kept:
        raise InputError(f"None of the {len(cases)} cases is selected. Loosen the options that select them.")
    return kept


def _has_few_roads(case: Case, wanted: Selection) -> bool:
    if wanted.max_roads is None:
        return True
    gap, _ = case.split_trace(with_length=True)
    street_map, buffer_m = map_of(case.map_path or wanted.map_path), gap_buffer_m(gap.length_m or 0.0)
    return len(road_slice(street_map, gap.start, gap.end, gap.activity, buffer_m).roads) <= wanted.max_roads
