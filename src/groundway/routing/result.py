"""A planned route, and the forms that it is shown and saved in."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic_core import to_jsonable_python

from groundway.core.files import PathLike, write_atomically
from groundway.core.geo.arrays import Floats
from groundway.core.geo.frame import Box
from groundway.core.geo.geojson import line_feature, point_feature
from groundway.language.wishes.preference import Preference
from groundway.maps.store import MapStore
from groundway.render.blocks import Block, Heading, LineChart, Table, Text, to_text
from groundway.render.results import Result
from groundway.routing.course import Course
from groundway.routing.devices import DeviceRoute
from groundway.routing.directions import Direction
from groundway.routing.ends import RouteEnd
from groundway.routing.gains import Gain
from groundway.routing.options import Method
from groundway.routing.traveller import RouteActivity

SUFFIXES = (".gpx", ".fit", ".tcx", ".geojson", ".json", ".html")
_MAP_MARGIN_M = 400.0
_LEAST_PROFILE_M = 50.0  # of height, so that a level route looks level


@dataclass(frozen=True)
class Drawing:
    """What is drawn beside the route. Lines are rows of (lat, lon); `places` are (label, lat, lon)."""

    store: MapStore
    map_path: Path | None
    plain: Floats
    alternatives: Sequence[Floats]
    places: Sequence[tuple[str, float, float]]


@dataclass(frozen=True, eq=False, kw_only=True)
class RouteProperties:
    """What is known of a route beside its line: the properties of its GeoJSON Feature.

    Attributes:
        status: "met", or "partly met" with the reasons among the `notes`.
        start: With `end`, what each was taken to be. A round trip ends at its start.
        shortest_length_m: Of the shortest legal route between the same ends. A round trip has `asked_length_m`.
        duration_s: Time on the move, with slopes if there are heights. Waits and traffic are left out.
        ascent_m: With `descent_m`, None unless heights cover the route.
        profile: Pairs of a distance from the start and a height, in metres. Empty without heights.
        start_snap_m: With `end_snap_m`, the step between each place and the line.
        read_by: What read the wish: "vocabulary", "preset", "given" or a model's name.
        gains: Each wish, measured on this route and on the shortest, or on a plain round trip.
        explanation: A model's reason for picking this route.
        model_plan: What the model wrote under the two-stage method, with its checks.
    """

    format_version: Literal[1] = 1
    status: Literal["met", "partly met"]
    activity: RouteActivity
    walker: str | None
    method: Method
    start: RouteEnd
    end: RouteEnd
    length_m: float
    shortest_length_m: float | None
    extra_m: float | None
    asked_length_m: float | None
    duration_s: int
    ascent_m: float | None
    descent_m: float | None
    profile: tuple[tuple[float, float | None], ...] = field(repr=False)
    start_snap_m: float
    end_snap_m: float
    preference: Preference
    read_by: str
    prompt_sha256: str | None
    unknown_words: tuple[str, ...]
    gains: tuple[Gain, ...]
    directions: tuple[Direction, ...] = field(repr=False)
    notes: tuple[str, ...]
    explanation: str | None
    model_plan: dict[str, Any] | None = field(repr=False)
    credit: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Route(RouteProperties, Result):
    """A planned route: the fields of `RouteProperties`, and its line as `points`, in rows of (lat, lon).

    It can be written as GPX, a FIT or TCX course with turn cues, the GeoJSON Feature or a map page.

    Example:
        gw.route(city, (43.7384, 7.4246), prefer="a 3 km run by the sea").write("run.fit")
    """

    points: Floats = field(repr=False)
    _course: Course = field(repr=False)
    _drawing: Drawing = field(repr=False)

    @property
    def title(self) -> str:
        return (
            f"{self.activity.capitalize()} {'round trip' if self.asked_length_m else 'route'}, {self.length_m:,.0f} m"
        )

    def to_dict(self) -> dict[str, Any]:
        """A GeoJSON Feature."""
        properties = {each.name: getattr(self, each.name) for each in fields(RouteProperties)}
        return line_feature(*self.points.T, **to_jsonable_python(properties))

    def features(self) -> list[dict[str, Any]]:
        """GeoJSON Features with a `role` and a `label`, in drawing order."""
        drawing = self._drawing
        other = "The model's own line" if self.model_plan else "Another candidate"
        lines = [line_feature(*line.T, role="alternative", label=other) for line in drawing.alternatives]
        if not np.array_equal(drawing.plain, self.points):
            lines.append(line_feature(*drawing.plain.T, role="shortest", label=self._plain_heading))
        lines.append(line_feature(*self.points.T, role="route", label=self.title))
        places = [
            point_feature(*np.round(point, 7).tolist(), role="poi", label=label) for label, *point in drawing.places
        ]
        return [*lines, *places, point_feature(*self.points[0].tolist(), role="origin", label="Start")]

    def blocks(self, *, notes: bool = True) -> list[Block]:
        """Internal: the report, before it becomes text or HTML."""
        blocks: list[Block] = [*map(Text, self._summary())]
        if self.preference != Preference():
            blocks.append(Text(f"Preference ({self.read_by}): {self.preference}"))
        if self.explanation:
            blocks.append(Text(f"The model's reason: {self.explanation}"))
        if self.gains:
            rows = [
                [gain.label, _amount(gain.route, gain.route_share), _amount(gain.shortest, gain.shortest_share)]
                for gain in self.gains
            ]
            blocks.append(Table(["", "This route", self._plain_heading], rows))
        blocks += [Text(note) for note in self.notes if notes]
        if self.profile:
            heights = [(at_m / 1000, height_m) for at_m, height_m in self.profile]
            blocks.append(LineChart("Height", heights, "km", "m", least_range=_LEAST_PROFILE_M))
        steps = [[step.instruction, f"{step.length_m:,.0f} m"] for step in self.directions]
        return [*blocks, Heading("Directions"), Table(["", ""], [*steps, ["Arrive", ""]])]

    def to_text(self, *, notes: bool = True) -> str:
        return to_text([Heading(self.title), *self.blocks(notes=notes)])

    def to_html(self) -> str:
        from groundway.maps.basemap import basemap
        from groundway.render.pages import map_page

        lat, lon = np.vstack([self.points, self._drawing.plain]).T
        streets = basemap(self._drawing.store, Box.around(lat, lon, _MAP_MARGIN_M))
        return map_page(self.title, self.features(), basemap=streets, blocks=self.blocks(), credits=[self.credit])

    def to_gpx(self) -> str:
        """The line as a track, and the directions as a route."""
        return self._for_devices.gpx(f"{self.preference}. Map data {self.credit}")

    def _inputs(self) -> list[PathLike | None]:
        return [self._drawing.map_path]

    def _writers(self) -> Mapping[str, Callable[[Path], None]]:
        shared, device = super()._writers(), self._for_devices
        return {
            **shared,
            ".geojson": shared[".json"],
            ".gpx": lambda path: write_atomically(path, self.to_gpx()),
            ".fit": lambda path: write_atomically(path, device.with_cues("fit", self._course_name)),
            ".tcx": lambda path: write_atomically(path, device.with_cues("tcx", self._course_name)),
        }

    def _summary(self) -> Iterator[str]:
        if self.start.name or self.end.name or self.start.asked or self.end.asked:
            yield f"From {self.start}." if self.asked_length_m else f"From {self.start} to {self.end}."
        hours, minutes = divmod(max(round(self.duration_s / 60), 1), 60)
        climb = "" if self.ascent_m is None else f", with {self.ascent_m:,.0f} m up and {self.descent_m:,.0f} m down"
        yield f"About {f'{hours} h ' if hours else ''}{minutes} min{climb}. {self._comparison}"

    @property
    def _for_devices(self) -> DeviceRoute:
        return DeviceRoute(self.title, self.activity, self.points, self.directions, self._course)

    @property
    def _course_name(self) -> str:
        """A watch shows only its first few letters."""
        return f"{self.length_m / 1000:.1f}km {self.end.name or ('loop' if self.asked_length_m else self.activity)}"

    @property
    def _plain_heading(self) -> str:
        return "Plain round trip" if self.asked_length_m else "Shortest"

    @property
    def _comparison(self) -> str:
        if self.asked_length_m:
            return f"{self.length_m / self.asked_length_m - 1:+z.0%} on the {self.asked_length_m:,.0f} m asked for."
        if not (self.extra_m and self.shortest_length_m):
            return "This is the shortest route."
        longer = f"{self.extra_m:,.0f} m ({self.extra_m / self.shortest_length_m:.0%}) longer"
        return f"{longer} than the shortest route, {self.shortest_length_m:,.0f} m."


def _amount(amount: float, share: float | None) -> str:
    return f"{amount:,.0f}" if share is None else f"{amount:,.0f} ({share:.0%})"
