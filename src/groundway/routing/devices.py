"""A route as a file for a phone, a watch or a bicycle computer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.core.geo.sphere import cumulative_m, steps_m
from groundway.render.markup import escape
from groundway.routing.course import Course
from groundway.routing.directions import Direction


@dataclass(frozen=True, eq=False)
class DeviceRoute:
    name: str
    activity: str
    points: Floats  # rows of (lat, lon)
    directions: Sequence[Direction]
    course: Course

    def gpx(self, description: str) -> str:
        """The line as a track, which devices follow exactly, and the directions as a route."""
        stops = [(step.lat, step.lon, step.instruction) for step in self.directions] + [(*self.points[-1], "Arrive")]
        turns = [
            f'<rtept lat="{lat:.7f}" lon="{lon:.7f}"><name>{escape(words)}</name></rtept>' for lat, lon, words in stops
        ]
        heights = [f"<ele>{m:.1f}</ele>" if np.isfinite(m) else "" for m in self._at_points(self.course.height_m)]
        line = [
            f'<trkpt lat="{lat:.7f}" lon="{lon:.7f}">{height}</trkpt>'
            for (lat, lon), height in zip(self.points.tolist(), heights, strict=True)
        ]
        parts = [
            '<?xml version="1.0" encoding="UTF-8"?>',
            '<gpx version="1.1" creator="groundway" xmlns="http://www.topografix.com/GPX/1/1">',
            f"<metadata><name>{self.name}</name><desc>{escape(description)}</desc></metadata>",
            *("<rte><name>Directions</name>", *turns, "</rte>"),
            *(f"<trk><name>{self.name}</name><type>{self.activity}</type><trkseg>", *line, "</trkseg></trk>"),
            "</gpx>\n",
        ]
        return "\n".join(parts)

    def with_cues(self, format: Literal["fit", "tcx"], name: str) -> bytes:
        """A course with a cue at each turn, paced by the route's own times."""
        from groundway.tracks.export.courses import Cue, course_bytes

        starts_m = np.cumsum([0, *(step.length_m for step in self.directions)])
        starts_m = starts_m * steps_m(*self.points.T).sum() / max(starts_m[-1], 1e-9)
        cues = [
            Cue(at_m, step.turn, step.street, step.instruction)
            for at_m, step in zip(starts_m[1:], self.directions[1:], strict=False)
        ]
        heights_m, elapsed_s = self._at_points(self.course.height_m), self._at_points(self.course.elapsed_s)
        lat, lon = self.points.T
        return course_bytes(
            format, lat, lon, cues, name=name, sport=self.activity, elevation_m=heights_m, elapsed_s=elapsed_s
        )

    def _at_points(self, values: Floats) -> Floats:
        along_m, at_m = cumulative_m(*self.points.T), self.course.at_m
        return np.asarray(np.interp(along_m * at_m[-1] / max(along_m[-1], 1e-9), at_m, values))
