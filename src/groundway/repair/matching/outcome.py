"""One matched track: its stretches on and off the network, its streets, and each fix's place."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import Any, Literal, NamedTuple

import numpy as np

from groundway.core.geo.activities import Activity
from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.sphere import distance_m, steps_m
from groundway.repair.matching.records import FixRecord, MatchRecord, StreetRecord, UnmatchedKind, UnmatchedRecord
from groundway.repair.outcome import iso_time, totals_record
from groundway.repair.records import FORMAT_VERSION
from groundway.tracks.analysis.activity import ActivitySource
from groundway.tracks.analysis.totals import Totals, totals_of
from groundway.tracks.track import Track

_STOPPED = 1e-6  # the progress at which a stop ends


class Clock(NamedTuple):
    """The time at each known progress along a track: 7.5 is halfway from point 7 to point 8."""

    progress: Floats
    time_s: Floats

    @classmethod
    def of(cls, time_s: Floats, stops_s: Mapping[int, float]) -> "Clock":
        """`stops_s` has the time stood still in the gap after a point. Where is unknown, so it is put at that point."""
        timed, stopped = np.flatnonzero(np.isfinite(time_s)), [point for point, seconds in stops_s.items() if seconds]
        progress = np.concatenate([timed, np.add(stopped, _STOPPED)])
        moments_s = np.concatenate([time_s[timed], [time_s[point] + stops_s[point] for point in stopped]])
        return cls(np.sort(progress), moments_s[np.argsort(progress)])

    def at(self, progress: Floats) -> Floats:
        return np.interp(progress, self.progress, self.time_s) if len(self.time_s) else progress * np.nan


@dataclass(frozen=True)
class StreetPass:
    """One pass along one OSM way. Its times include any stop, and are None in a track without times."""

    osm_id: str
    name: str | None
    road_class: str
    forward: bool
    length_m: float
    start_time: datetime | None
    end_time: datetime | None

    @property
    def duration_s(self) -> float | None:
        return (self.end_time - self.start_time).total_seconds() if self.start_time and self.end_time else None

    @property
    def speed_kmh(self) -> float | None:
        return 3.6 * self.length_m / seconds if (seconds := self.duration_s) else None

    def to_dict(self) -> StreetRecord:
        duration_s, speed_kmh = self.duration_s, self.speed_kmh
        return {
            "osm_id": self.osm_id,
            "name": self.name,
            "road_class": self.road_class,
            "forward": self.forward,
            "length_m": round(self.length_m, 1),
            "start_time": iso_time(self.start_time),
            "end_time": iso_time(self.end_time),
            "duration_s": duration_s and round(duration_s, 1),
            "speed_kmh": speed_kmh and round(speed_kmh, 1),
        }


@dataclass(frozen=True, eq=False)
class Stretch:
    """A piece of the path, between the track's points `start` and `end`, which count from 0.

    `reason` is None on the network. Elsewhere it says why the stretch is kept as recorded, or is a break with no line.
    """

    kind: Literal["matched"] | UnmatchedKind
    start: int
    end: int
    lat: Floats = field(repr=False)
    lon: Floats = field(repr=False)
    progress: Floats = field(repr=False)  # of each vertex, as on a `Clock`
    reason: str | None = None

    @cached_property
    def length_m(self) -> float:
        return float(steps_m(self.lat, self.lon).sum())


@dataclass(frozen=True, eq=False)
class MatchedTrack:
    """A track on the network.

    Attributes:
        stretches: The path in order: on the network, off it, and the breaks where nothing is drawn.
        streets: The OSM ways that it follows, in order.
        lat: For each point of `track`, its place on the path; off the network, where it was recorded.
        lon: Likewise.
        street: For each point, its place in `streets`; -1 off the network.
        error: Why streets could not be fetched for some of it, which is then kept as recorded.
    """

    activity: Activity
    activity_source: ActivitySource
    stretches: tuple[Stretch, ...]
    streets: tuple[StreetPass, ...] = field(repr=False)
    lat: Floats = field(repr=False)
    lon: Floats = field(repr=False)
    street: Ints = field(repr=False)
    track: Track = field(repr=False)
    clock: Clock = field(repr=False)
    error: str | None = None

    @property
    def offset_m(self) -> Floats:
        """How far each point was moved. NaN off the network."""
        return np.where(self.street >= 0, distance_m(self.track.lat, self.track.lon, self.lat, self.lon), np.nan)

    @property
    def length_m(self) -> float:
        """Of the whole path, with what is off the network, and without the breaks."""
        return sum(stretch.length_m for stretch in self.stretches if stretch.kind != "break")

    @property
    def matched_m(self) -> float:
        return sum(stretch.length_m for stretch in self.stretches if stretch.kind == "matched")

    @property
    def totals(self) -> Totals:
        line = self.as_track()[0]
        return totals_of(line.lat, line.lon, line.time_s, line.elevation_m, np.diff(line.segment) > 0)

    def as_track(self) -> tuple[Track, Ints]:
        """The moved points with the path's corners between them, and the point that each is; -1 for a corner."""
        track, stops = self.track, self.clock.progress[self.clock.progress % 1 > 0]
        corners = np.hstack(
            [[self.lat[stops.astype(int)], self.lon[stops.astype(int)], stops], *map(_corners, self.stretches)]
        )
        points = np.flatnonzero(self._on_path())
        lat, lon, progress = np.hstack([[self.lat[points], self.lon[points], points], corners])
        order = np.argsort(progress, kind="stable")
        progress, point = progress[order], np.concatenate([points, np.full(corners.shape[1], -1)])[order]
        time_s, height_m = self.clock.at(progress), _at(progress, track.elevation_m)
        breaks = [stretch.end for stretch in self.stretches if stretch.kind == "break"]
        segment, filled = np.asarray(np.searchsorted(breaks, progress, "right")), (point < 0) | track.filled[point]
        labels = track.track_id, track.name, track.sport
        return Track(lat[order], lon[order], time_s, height_m, time_s * np.nan, segment, filled, *labels), point

    def _on_path(self) -> Bools:
        """Bad fixes are moved onto the network. Off it they have nowhere to go."""
        on_path = self.street >= 0
        for stretch in self.stretches:
            if stretch.kind == "off_map":
                on_path[stretch.progress.astype(int)] = True
        return on_path

    def geometry(self) -> dict[str, Any]:
        """A GeoJSON LineString; a MultiLineString if there are breaks."""
        lines = []
        for is_break, run in groupby(self.stretches, lambda stretch: stretch.kind == "break"):
            if not is_break:
                line = np.vstack([np.column_stack([stretch.lon, stretch.lat]) for stretch in run]).round(7)
                line = line[np.diff(line, axis=0, prepend=np.nan).any(axis=1)].tolist()
                lines.append(line * 2 if len(line) == 1 else line)
        return (
            {"type": "MultiLineString", "coordinates": lines}
            if len(lines) > 1
            else {"type": "LineString", "coordinates": lines[0]}
        )

    def to_dict(self) -> MatchRecord:
        offset_m = self.offset_m
        return {
            "track_id": self.track.track_id,
            "points_read": len(self.track),
            "activity": self.activity,
            "activity_source": self.activity_source,
            "length_m": round(self.length_m, 1),
            "matched_m": round(self.matched_m, 1),
            "median_offset_m": round(float(np.nanmedian(offset_m)), 1) if self.streets else None,
            "totals": totals_record(self.totals),
            "unmatched": [record for stretch in self.stretches if (record := _unmatched(stretch))],
            "streets": [street.to_dict() for street in self.streets],
            "fixes": self._fixes(offset_m),
            "geometry": self.geometry(),
            "format_version": FORMAT_VERSION,
        }

    def _fixes(self, offset_m: Floats) -> list[FixRecord]:
        columns = (
            self.lat.round(7).tolist(),
            self.lon.round(7).tolist(),
            offset_m.round(1).tolist(),
            self.street.tolist(),
        )
        return [
            {"lat": lat, "lon": lon, "offset_m": None if at < 0 else metres, "street": None if at < 0 else at}
            for lat, lon, metres, at in zip(*columns, strict=True)
        ]


def _corners(stretch: Stretch) -> Floats:
    inner = slice(1, -1) if stretch.kind == "matched" else slice(0)
    return np.array([stretch.lat[inner], stretch.lon[inner], stretch.progress[inner]])


def _at(progress: Floats, values: Floats) -> Floats:
    known = np.flatnonzero(np.isfinite(values))
    return np.interp(progress, known, values[known]) if len(known) else np.full(len(progress), np.nan)


def _unmatched(stretch: Stretch) -> UnmatchedRecord | None:
    if stretch.kind == "matched":
        return None
    return {
        "kind": stretch.kind,
        "start_point": stretch.start + 1,
        "end_point": stretch.end + 1,
        "length_m": round(stretch.length_m, 1),
        "reason": stretch.reason or "",
    }
