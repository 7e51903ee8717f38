"""GPX 1.0 and 1.1. A file without track points is read by its routes."""

import re
from collections.abc import Sequence

import numpy as np

from groundway.tracks.content import HEAD_BYTES
from groundway.tracks.document import Chunks, Waypoint
from groundway.tracks.formats.markup import (
    FILLED_MARK,
    Snippet,
    edited,
    elements,
    read_xml,
    text_of,
)
from groundway.tracks.formats.point_elements import PointElements
from groundway.tracks.formats.points_xml import PointsXml, Scan, TrackEnd
from groundway.tracks.options import ReadOptions
from groundway.tracks.repair import Repair
from groundway.tracks.tables.numbers import degrees
from groundway.tracks.tables.times import read_times


class Gpx(PointsXml):
    def __init__(self, data: bytes, options: ReadOptions) -> None:
        super().__init__()
        data, scan = read_xml(data, options, self.notes, "trkpt|rtept|wpt", _scan_tracks)
        if not scan.points and (scan := _scan(data, "rtept", "rte")).points:
            self.notes.append("The file has no track, so its routes were read.")
        elif not scan.points and _is_a_log(logged := _scan(data, "wpt", "trk"), options):
            scan = logged
            self.notes.append("The file has no track, so its closely timed waypoints were read as one.")
        self._load(
            data, scan, [*map(scan.points.attribute, ("lat", "lon")), scan.texts("time"), scan.texts("ele")], options
        )
        # GPX 1.0 has no <extensions>, and takes foreign elements directly.
        self._extensions = None if re.search(rb"""<gpx[^>]*\sversion=["']1\.0""", data[:HEAD_BYTES]) else "extensions"

    def waypoints(self) -> list[Waypoint]:
        found = []
        for name, point in elements(self._data, "wpt", self._tag):
            if name != self._tag:
                lat, lon = degrees(point.get("lat", "")), degrees(point.get("lon", ""))
                found.append(Waypoint(lat, lon, text_of(point, "name"), text_of(point, "desc")))
            point.clear()
        return found

    def rewrite(self, repairs: Sequence[Repair]) -> Chunks:
        return edited(self._data, self._point_edits(repairs))

    def _change(self, point: Snippet, repair: Repair, row: int) -> None:
        for name, value in zip(("lat", "lon"), self._position(repair, row), strict=True):
            point.set_attribute(name, value)
        if repair.gained_elevation(row):
            point.put("ele", f"{repair.after.elevation_m[row]:.1f}")
        point.mark_filled(self._extensions)

    def _new_point(self, like: Snippet, repair: Repair, row: int, time: str) -> str:
        (lat, lon), elevation_m = self._position(repair, row), repair.after.elevation_m[row]
        content = like.element("ele", f"{elevation_m:.1f}") if np.isfinite(elevation_m) else ""
        content += like.element("time", time) if time else ""
        content += like.element(self._extensions, FILLED_MARK) if self._extensions else FILLED_MARK
        return f'<{like.name}{like.declarations} lat="{lat}" lon="{lon}">{content}</{like.name}>'


def _is_a_log(waypoints: Scan, options: ReadOptions) -> bool:
    """Some loggers save every fix as a waypoint. Places that someone marked are fewer, or farther apart in time."""
    steps_s = np.diff(read_times(waypoints.texts("time"), options).seconds)
    return len(steps_s) >= 9 and bool((steps_s >= 0).all() and 0 < np.median(steps_s) <= 60)


def _scan_tracks(data: bytes) -> Scan:
    return _scan(data, "trkpt", "trk")


def _scan(data: bytes, point_tag: str, track_tag: str) -> Scan:
    scan = Scan(point_tag, PointElements(data, point_tag, ["trkseg", track_tag]))
    for name, element in scan.around("trkseg", track_tag) if scan.points else ():
        if name == "trkseg":
            scan.breaks.append(scan.count)
        else:
            title = text_of(element, "name") or text_of(element.getparent(), "metadata", "name")
            # OsmAnd keeps the activity in the file's metadata.
            sport = text_of(element, "type") or text_of(element.getparent(), "metadata", "extensions", "activity")
            scan.tracks.append(TrackEnd(scan.count, title, sport))
    return scan
