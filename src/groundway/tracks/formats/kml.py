"""KML, and KMZ once unpacked: timed tracks, lines, or a folder of timed points."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from groundway.core.geo.sphere import distance_m
from groundway.tracks.document import Document, Readings, Waypoint
from groundway.tracks.formats.markup import Element, elements, read_xml, text_of
from groundway.tracks.log import Log, make_log
from groundway.tracks.options import ReadOptions
from groundway.tracks.tables.numbers import numbers
from groundway.tracks.tables.positions import read_places
from groundway.tracks.tables.ratings import is_rating, rated_accuracy_m
from groundway.tracks.tables.sensors import sensor_named
from groundway.tracks.tables.times import read_times

_SAME_PLACE_M = 30.0


@dataclass
class _Shape:
    """A placemark's vertices, as texts."""

    name: str = ""
    description: str = ""
    vertices: list[list[str]] = field(default_factory=list)
    times: list[str] = field(default_factory=list)
    parts: list[int] = field(default_factory=list)
    arrays: dict[str, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))

    def add_part(self, vertices: list[list[str]], times: Sequence[str] = ()) -> None:
        self.parts += [len(self.vertices)] * len(vertices)
        self.times += [*times, *[""] * len(vertices)][: len(vertices)]
        self.vertices += vertices

    def columns(self) -> dict[str, list[str]]:
        rows = range(len(self.vertices))
        return {name: [values.get(row, "") for row in rows] for name, values in self.arrays.items()}


@dataclass
class _Shapes:
    tracks: list[_Shape] = field(default_factory=list)
    lines: list[_Shape] = field(default_factory=list)
    folders: dict[Element, list[_Shape]] = field(default_factory=lambda: defaultdict(list))  # of single points


class Kml(Document):
    def __init__(self, data: bytes, options: ReadOptions) -> None:
        super().__init__()
        self._options = options
        _, shapes = read_xml(_with_line_closed(data), options, self.notes, "Placemark|coord|coordinates", _scan)
        series, self._points = _split_points(shapes)
        self._shapes = shapes.tracks or series
        for shape in self._shapes:
            self.add(self._log(shape))
        timed = list(self.logs)
        for shape in shapes.lines:
            line = self._log(shape)
            if not any(_retraces(line, log) for log in timed):
                self._shapes.append(shape)
                self.add(line)

    def _log(self, shape: _Shape) -> Log:
        lon, lat, heights = ([[*vertex, "", "", ""][axis] for vertex in shape.vertices] for axis in range(3))
        height = numbers(heights)
        return make_log(
            *read_places(lat, lon, self._options),
            time_s=read_times(shape.times, self._options).seconds,
            elevation_m=height if np.nan_to_num(height).any() else np.nan,  # all zero means "on the ground"
            segment=shape.parts,
            accuracy_m=rated_accuracy_m(shape.columns().items(), len(lat)),
            name=shape.name,
        )

    def readings(self) -> list[Readings]:
        return [
            {name: numbers(cells)[rows] for name, cells in shape.columns().items()}
            for shape, rows in zip(self._shapes, self.rows, strict=True)
        ]

    def waypoints(self) -> list[Waypoint]:
        axes = (0, 1) if self._options.swap_axes else (1, 0)
        lat, lon = (numbers([[*point.vertices[0], ""][axis] for point in self._points]) for axis in axes)
        return [Waypoint(lat[at], lon[at], point.name, point.description) for at, point in enumerate(self._points)]


def _with_line_closed(data: bytes) -> bytes:
    """In a file cut off inside a line, end the line at its last whole vertex."""
    start = data.rfind(b"<coordinates>")
    if start < 0 or data.find(b"</coordinates>", start) >= 0:
        return data
    return data[: max(start + len(b"<coordinates>"), data.rfind(b" "), data.rfind(b"\n"))] + b"</coordinates>"


def _scan(data: bytes) -> _Shapes:
    shapes = _Shapes()
    for _, placemark in elements(data, "Placemark"):
        name = text_of(placemark, "name")
        track, line, point = _Shape(name), _Shape(name), _Shape(name, text_of(placemark, "description"))
        for part in placemark.iter("{*}Track"):
            for array in part.iter("{*}SimpleArrayData"):
                values = enumerate((value.text or "" for value in array), len(track.vertices))
                track.arrays[array.get("name", "")].update(values)
            vertices = [(coord.text or "").replace(",", " ").split() for coord in part.iterchildren("{*}coord")]
            track.add_part(vertices, [(when.text or "").strip() for when in part.iterchildren("{*}when")])
        for part in placemark.iter("{*}LineString"):
            line.add_part(_vertices(part))
        for part in placemark.iter("{*}Point"):
            time = text_of(placemark, "TimeStamp", "when") or text_of(placemark, "TimeSpan", "begin")
            point.add_part(_vertices(part)[:1], [time])
            for data in placemark.iter("{*}Data", "{*}SimpleData"):
                if sensor_named(data.get("name", "")) or is_rating(data.get("name", "")):
                    point.arrays[data.get("name")][0] = text_of(data, "value") or data.text or ""
        for found, shape in (
            (shapes.tracks, track),
            (shapes.lines, line),
            (shapes.folders[placemark.getparent()], point),
        ):
            if shape.vertices:
                found.append(shape)
        placemark.clear()
    return shapes


def _vertices(geometry: Element) -> list[list[str]]:
    return [vertex.split(",") for vertex in re.sub(r"\s*,\s*", ",", text_of(geometry, "coordinates")).split()]


def _split_points(shapes: _Shapes) -> tuple[list[_Shape], list[_Shape]]:
    """Folders of timed points that are dense enough to be the track itself, and the points that are waypoints."""
    longest = max((len(shape.vertices) for shape in [*shapes.tracks, *shapes.lines]), default=0)
    series, waypoints = [], []
    for points in shapes.folders.values():
        timed = [point for point in points if point.times[0]]
        if len(timed) >= max(2, longest / 2):
            series.append(_Shape())
            series[-1].add_part([point.vertices[0] for point in timed], [point.times[0] for point in timed])
            for row, point in enumerate(timed):
                for name, values in point.arrays.items():
                    series[-1].arrays[name][row] = values[0]
            points = [point for point in points if not point.times[0]]
        waypoints += points
    return series, waypoints


def _retraces(line: Log, log: Log) -> bool:
    """Whether a line only draws a timed track again, as many exporters do."""
    samples = line.fixes[:: len(line.fixes) // 8 + 1]
    return all((distance_m(line.lat[at], line.lon[at], log.lat, log.lon) < _SAME_PLACE_M).any() for at in samples)
