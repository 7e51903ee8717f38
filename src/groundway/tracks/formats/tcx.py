"""TCX activities and courses. A second <Track> within a lap is a stopped timer; a new lap is no break."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from groundway.core.geo.arrays import Ints
from groundway.tracks.document import Chunks, Waypoint
from groundway.tracks.formats.markup import (
    FILLED_MARK,
    Edit,
    Snippet,
    edited,
    elements,
    local_name,
    read_xml,
    starts,
    text_of,
)
from groundway.tracks.formats.point_elements import PointElements
from groundway.tracks.formats.points_xml import PointsXml, Scan, TrackEnd
from groundway.tracks.odometer import Totals
from groundway.tracks.options import ReadOptions
from groundway.tracks.repair import Repair
from groundway.tracks.tables.numbers import degrees, number
from groundway.tracks.tables.times import read_times

_FIELDS = ("LatitudeDegrees", "LongitudeDegrees", "Time", "AltitudeMeters", "DistanceMeters")
_TOTALS = ("DistanceMeters", "AvgSpeed")


@dataclass
class _Lap:
    first_point: int
    start: str
    duration_s: float
    start_s: float = np.nan


@dataclass
class _Scan(Scan):
    laps: list[_Lap] = field(default_factory=list)


class Tcx(PointsXml):
    def __init__(self, data: bytes, options: ReadOptions) -> None:
        super().__init__()
        data, scan = read_xml(data, options, self.notes, "Trackpoint", _scan)
        self._load(data, scan, [*map(scan.texts, _FIELDS)], options)
        self._laps = scan.laps
        for lap, start_s in zip(scan.laps, read_times([lap.start for lap in scan.laps], options).seconds, strict=True):
            lap.start_s = self._section_starts_s[lap.first_point] = start_s

    def waypoints(self) -> list[Waypoint]:
        found = []
        for name, point in elements(self._data, "CoursePoint", "Trackpoint"):
            if name == "CoursePoint":
                lat, lon = (degrees(text_of(point, "Position", f"{axis}Degrees")) for axis in ("Latitude", "Longitude"))
                found.append(Waypoint(lat, lon, text_of(point, "Name"), text_of(point, "Notes")))
            point.clear()
        return found

    def rewrite(self, repairs: Sequence[Repair]) -> Chunks:
        return edited(self._data, [*self._point_edits(repairs), *self._lap_edits(repairs)])

    def _changed_rows(self, repair: Repair) -> Ints:
        recounted = np.abs(repair.after.odometer_m - repair.before.odometer_m[repair.record]) > 0
        return np.flatnonzero(repair.placed | (recounted & ~repair.new))

    def _change(self, point: Snippet, repair: Repair, row: int) -> None:
        if repair.placed[row]:
            point.put("Position", self._degrees(point, repair, row), after=["Time"])
            if repair.gained_elevation(row):
                point.put("AltitudeMeters", f"{repair.after.elevation_m[row]:.1f}", after=["Position"])
            point.mark_filled("Extensions")
        odometer_m = repair.after.odometer_m[row]
        if np.isfinite(odometer_m) and odometer_m != repair.before.odometer_m[repair.record[row]]:
            point.put("DistanceMeters", f"{odometer_m:.2f}", after=["Time", "Position", "AltitudeMeters"])

    def _degrees(self, point: Snippet, repair: Repair, row: int) -> str:
        lat, lon = self._position(repair, row)
        return point.element("LatitudeDegrees", lat) + point.element("LongitudeDegrees", lon)

    def _new_point(self, like: Snippet, repair: Repair, row: int, time: str) -> str:
        content = like.element("Time", time) if time else ""
        content += like.element("Position", self._degrees(like, repair, row))
        for name, values in (("AltitudeMeters", repair.after.elevation_m), ("DistanceMeters", repair.after.odometer_m)):
            content += like.element(name, f"{values[row]:.2f}") if np.isfinite(values[row]) else ""
        return f"<{like.name}{like.declarations}>{content}{like.element('Extensions', FILLED_MARK)}</{like.name}>"

    def _lap_edits(self, repairs: Sequence[Repair]) -> Iterator[Edit]:
        if not any(repair.changes_anything for repair in repairs):
            return
        totals_of = _lap_totals(self._data)
        for rows, repair in zip(self.rows, repairs, strict=True):
            span = range(rows.min(), rows.max() + 1)
            numbers = [count for count, lap in enumerate(self._laps) if lap.first_point in span]
            edges = _lap_edges([self._laps[count] for count in numbers], repair.before.time_s[0])
            totals = Totals(repair.before, repair.after)
            for count, start_s, end_s in zip(numbers, edges, edges[1:], strict=False):
                yield from _corrected(totals_of[count], totals, start_s, end_s)


def _scan(data: bytes) -> _Scan:
    scan, lap_start, tracks_in_lap = _Scan("Trackpoint", PointElements(data, "Trackpoint", ["Track", "Lap"])), 0, []
    for name, element in scan.around("Track", "Lap", "Activity", "Course", "FirstSport", "NextSport"):
        count = scan.count
        if name == "Track":
            tracks_in_lap.append(count)
        else:
            if name == "Lap":
                duration_s = number(text_of(element, "TotalTimeSeconds"))
                scan.laps.append(_Lap(lap_start, element.get("StartTime", ""), duration_s))
            else:
                title = text_of(element, "Name") or text_of(element, "Notes")
                scan.tracks.append(TrackEnd(count, title, element.get("Sport", "")))
            scan.breaks += tracks_in_lap[:-1]
            lap_start, tracks_in_lap = count, []
    return scan


def _lap_edges(laps: Sequence[_Lap], first_s: float) -> list[float]:
    """When each lap begins. A course's laps don't say, and follow one another from its first point."""
    edges, following_s = [], first_s
    for lap in laps:
        edges.append(following_s if np.isnan(lap.start_s) else lap.start_s)
        following_s = edges[-1] + lap.duration_s
    return [*edges, np.inf]


def _lap_totals(data: bytes) -> list[dict[str, Snippet]]:
    """Each lap's own distance and average speed elements."""
    offsets = {name: iter(starts(data, name)) for name in _TOTALS}
    laps: list[dict[str, Snippet]] = [{}]
    for name, element in elements(data, *_TOTALS, "Lap", "Trackpoint"):
        if name in _TOTALS:
            offset = next(offsets[name])
            if local_name(element.getparent().tag) in ("Lap", "LX"):
                laps[-1][name] = Snippet(data, offset)
        elif name == "Lap":
            laps.append({})
        element.clear()
    return laps


def _corrected(lap: dict[str, Snippet], totals: Totals, start_s: float, end_s: float) -> Iterator[Edit]:
    old = {name: number(snippet.content) for name, snippet in lap.items()}
    old_m = old.get("DistanceMeters", np.nan)
    if np.isnan(old_m) or (new_m := totals.corrected_m(old_m, start_s, end_s)) == old_m:
        return
    yield lap["DistanceMeters"].with_content(f"{new_m:.2f}")
    if old_m and np.isfinite(old.get("AvgSpeed", np.nan)) and not totals.bridges_pause(start_s, end_s):
        yield lap["AvgSpeed"].with_content(f"{old['AvgSpeed'] * new_m / old_m:.3f}")
