"""What GPX and TCX share: a run of point elements, split into tracks, with sensors somewhere inside each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.tracks.document import Document, Readings
from groundway.tracks.formats.markup import NAMESPACE, Edit, Element, Snippet, elements, local_name
from groundway.tracks.formats.point_elements import PointElements
from groundway.tracks.log import make_log
from groundway.tracks.options import ReadOptions
from groundway.tracks.repair import Repair
from groundway.tracks.tables.numbers import number, numbers
from groundway.tracks.tables.positions import read_places
from groundway.tracks.tables.ratings import is_rating, rated_accuracy_m
from groundway.tracks.tables.sensors import sensor_named
from groundway.tracks.tables.texts import stripped
from groundway.tracks.tables.times import read_times


class TrackEnd(NamedTuple):
    points_so_far: int
    name: str = ""
    sport: str = ""


@dataclass
class Scan:
    """A document's points, and how they are divided."""

    tag: str
    points: PointElements
    count: int = 0  # of the points that have been passed
    breaks: list[int] = field(default_factory=list)  # the first point of each later segment
    tracks: list[TrackEnd] = field(default_factory=list)

    def around(self, *names: str) -> Iterator[tuple[str, Element]]:
        """The elements with these names, each once it has ended."""
        for name, element in elements(self.points.skeleton(), self.tag, *names):
            if name == self.tag:
                self.count += int(element.get("count", 0))
            else:
                yield name, element
            element.clear()

    def texts(self, name: str) -> Sequence[str]:
        return stripped(self.points.texts(self.points.prefix + name))


class PointsXml(Document):
    def _load(self, data: bytes, scan: Scan, texts: Sequence[Sequence[str]], options: ReadOptions) -> None:
        """`texts` are the points' latitudes, longitudes, times, elevations and, if they have them, distances."""
        self._data, self._tag, self._offsets, count = data, scan.tag, scan.points.starts, len(scan.points)
        self._swapped = options.swap_axes
        self._section_starts_s: dict[int, float] = {}  # when the lap that opens with a point began
        self._times = read_times(texts[2], options)
        if unreadable := self._times.unreadable():
            self.notes.append(
                f"Points whose time can't be read count as having none: {len(unreadable)}, "
                f"the first {texts[2][unreadable[0]].strip()[:40]!r}."
            )
        whole = make_log(
            *read_places(texts[0], texts[1], options),
            time_s=self._times.seconds,
            elevation_m=numbers(texts[3]),
            odometer_m=numbers(texts[4]) if texts[4:] else np.nan,
            segment=np.searchsorted(scan.breaks, np.arange(count), "right"),
            filled=_marked(data, scan.points),
            accuracy_m=_accuracy_m(data, scan.points),
        )
        self._count, first = count, 0
        for end in [*scan.tracks, TrackEnd(count)]:
            if len(rows := np.arange(first, first := end.points_so_far)):
                log = whole.part(slice(rows[0], first), name=end.name, sport=end.sport)
                self.add(replace(log, time_s=self._times.of_track(rows, self.notes)), rows)

    def readings(self) -> list[Readings]:
        whole: Readings = {}
        for index, (_, point) in enumerate(elements(self._data, self._tag)):
            for child in point.iterdescendants():
                if sensor := sensor_named(local_name(child.tag), si_units=True):
                    if sensor not in whole:
                        whole[sensor] = np.full(self._count, np.nan)
                    whole[sensor][index] = number("".join(child.itertext()))
            point.clear()
        return [{name: values[rows] for name, values in whole.items()} for rows in self.rows]

    def _point_edits(self, repairs: Sequence[Repair]) -> Iterator[Edit]:
        if not any(repair.changes_anything for repair in repairs):
            return
        for rows, repair in zip(self.rows, repairs, strict=True):
            for row in self._changed_rows(repair).tolist():
                point = Snippet(self._data, self._offsets.item(rows[repair.record[row]]))
                self._change(point, repair, row)
                yield point.edit()
            for record, run in repair.new_runs():
                yield from self._new_point_edits(rows[record : record + 2].tolist(), repair, run)

    def _new_point_edits(self, ends: list[int], repair: Repair, run: Ints) -> Iterator[Edit]:
        previous, following = (Snippet(self._data, self._offsets.item(point)) for point in ends)
        decimals, newest_first = repair.time_decimals(run), ends[1] == ends[0] - 1
        for row in run.tolist()[:: -1 if newest_first else 1]:
            time_s = float(repair.after.time_s[row])
            time = self._times.spelled(time_s, decimals, ends[0]) if np.isfinite(time_s) else ""
            if time_s >= self._section_starts_s.get(ends[1], np.inf):
                yield following.start, following.start, self._new_point(following, repair, row, time) + following.indent
            else:
                above = following if newest_first else previous
                yield above.end, above.end, above.indent + self._new_point(above, repair, row, time)

    def _position(self, repair: Repair, row: int) -> tuple[str, str]:
        lat, lon = f"{repair.after.lat[row]:.7f}", f"{repair.after.lon[row]:.7f}"
        return (lon, lat) if self._swapped else (lat, lon)

    def _changed_rows(self, repair: Repair) -> Ints:
        return np.flatnonzero(repair.placed)

    def _change(self, point: Snippet, repair: Repair, row: int) -> None:
        raise NotImplementedError

    def _new_point(self, like: Snippet, repair: Repair, row: int, time: str) -> str:
        raise NotImplementedError


def _marked(data: bytes, points: PointElements) -> Bools:
    """The points with our mark, under whatever prefix another program has given it."""
    marked = np.zeros(len(points), bool)
    if NAMESPACE.encode() in data:
        for prefix in set(re.findall(rf"""xmlns(?::([\w.-]+))?\s*=\s*["']{NAMESPACE}["']""".encode(), data)):
            marked |= np.fromiter(map(bool, points.texts(f"{prefix.decode()}:filled".lstrip(":"))), bool)
    return marked


def _accuracy_m(data: bytes, points: PointElements) -> Floats:
    rare = [f"{points.prefix}fix"] * (b"fix>" in data)  # some write it only for "none"
    tags = {tag.rpartition(":")[2]: tag for tag in sorted([*points.usual_tags, *rare])}
    ratings = {name: points.texts(tag) for name, tag in tags.items() if is_rating(name)}
    if "hdop" in ratings and b'creator="OsmAnd' in data[:1000]:  # which writes metres there
        ratings["accuracy"] = ratings.pop("hdop")
    return rated_accuracy_m(ratings.items(), len(points))
