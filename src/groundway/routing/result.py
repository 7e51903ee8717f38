"""A planned route, and the forms that it is shown and saved in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic_core import to_jsonable_python

from groundway.core.errors import InputError
from groundway.core.files import PathLike, refuse_overwrite, write_atomically
from groundway.core.geo.activities import Activity
from groundway.core.geo.arrays import Floats
from groundway.core.geo.frame import Box
from groundway.language.wishes.preference import Preference
from groundway.maps.store import MapStore
from groundway.render.blocks import Block, Heading, Table, Text, to_text
from groundway.render.markup import escape
from groundway.render.results import Result
from groundway.routing.directions import Direction
from groundway.routing.gains import Gain
from groundway.routing.options import Method

_SUFFIXES = (".gpx", ".geojson", ".json", ".html")
_MAP_MARGIN_M = 400.0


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

    `status` is "met", or "partly met" with the reasons among the `notes`. A round trip has `asked_length_m` and no
    `shortest_length_m`; its gains compare it with a plain round trip.
    """

    format_version: Literal[1] = 1
    status: Literal["met", "partly met"]
    activity: Activity
    method: Method
    length_m: float
    shortest_length_m: float | None
    extra_m: float | None
    asked_length_m: float | None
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
    """A planned route. `points` are its line, as rows of (lat, lon)."""

    points: Floats = field(repr=False)
    _drawing: Drawing = field(repr=False)

    @property
    def title(self) -> str:
        return (
            f"{self.activity.capitalize()} {'round trip' if self.asked_length_m else 'route'}, {self.length_m:,.0f} m"
        )

    def to_dict(self) -> dict[str, Any]:
        """A GeoJSON Feature."""
        properties = {each.name: getattr(self, each.name) for each in fields(RouteProperties)}
        return _line_feature(self.points, **to_jsonable_python(properties))

    def features(self) -> list[dict[str, Any]]:
        """GeoJSON Features with a `role` and a `label`, in drawing order."""
        drawing = self._drawing
        other = "The model's own line" if self.model_plan else "Another candidate"
        lines = [_line_feature(line, role="alternative", label=other) for line in drawing.alternatives]
        if not np.array_equal(drawing.plain, self.points):
            lines.append(_line_feature(drawing.plain, role="shortest", label=self._plain_heading))
        lines.append(_line_feature(self.points, role="route", label=self.title))
        places = [_point_feature(lat, lon, role="poi", label=label) for label, lat, lon in drawing.places]
        return [*lines, *places, _point_feature(*self.points[0], role="origin", label="Start")]

    def blocks(self, *, notes: bool = True) -> list[Block]:
        """Internal: the report, before it becomes text or HTML."""
        blocks: list[Block] = [Text(self._comparison)]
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
        """The line as a track, which devices follow exactly, and the directions as a route."""
        turns = [
            f'<rtept lat="{step.lat:.7f}" lon="{step.lon:.7f}"><name>{escape(step.instruction)}</name></rtept>'
            for step in self.directions
        ]
        line = [f'<trkpt lat="{lat:.7f}" lon="{lon:.7f}"/>' for lat, lon in self.points.tolist()]
        arrival = f'<rtept lat="{self.points[-1, 0]:.7f}" lon="{self.points[-1, 1]:.7f}"><name>Arrive</name></rtept>'
        about = escape(f"{self.preference}. Map data {self.credit}")
        parts = [
            '<?xml version="1.0" encoding="UTF-8"?>',
            '<gpx version="1.1" creator="groundway" xmlns="http://www.topografix.com/GPX/1/1">',
            f"<metadata><name>{self.title}</name><desc>{about}</desc></metadata>",
            *("<rte><name>Directions</name>", *turns, arrival, "</rte>"),
            *(f"<trk><name>{self.title}</name><type>{self.activity}</type><trkseg>", *line, "</trkseg></trk>"),
            "</gpx>\n",
        ]
        return "\n".join(parts)

    def write(self, path: PathLike) -> None:
        """Save as GPX, GeoJSON or a map page, by the suffix."""
        checked_output(path, [self._drawing.map_path])
        super().write(path)

    def _writers(self) -> Mapping[str, Callable[[Path], None]]:
        shared = super()._writers()
        return {**shared, ".geojson": shared[".json"], ".gpx": lambda path: write_atomically(path, self.to_gpx())}

    @property
    def _plain_heading(self) -> str:
        return "Plain round trip" if self.asked_length_m else "Shortest"

    @property
    def _comparison(self) -> str:
        if self.asked_length_m:
            return f"{self.length_m / self.asked_length_m - 1:+.0%} on the {self.asked_length_m:,.0f} m asked for."
        if not (self.extra_m and self.shortest_length_m):
            return "This is the shortest route."
        longer = f"{self.extra_m:,.0f} m ({self.extra_m / self.shortest_length_m:.0%}) longer"
        return f"{longer} than the shortest route, {self.shortest_length_m:,.0f} m."


def checked_output(path: PathLike, inputs: Sequence[PathLike | None]) -> None:
    """Raise before the work if a route may not be written here."""
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise InputError(f"Can't write a route as {Path(path).name!r}. End the name in one of: {', '.join(_SUFFIXES)}.")
    refuse_overwrite(path, inputs)


def _amount(amount: float, share: float | None) -> str:
    return f"{amount:,.0f}" if share is None else f"{amount:,.0f} ({share:.0%})"


def _line_feature(points: Floats, **properties: Any) -> dict[str, Any]:
    geometry = {"type": "LineString", "coordinates": points[:, ::-1].round(7).tolist()}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def _point_feature(lat: float, lon: float, **properties: Any) -> dict[str, Any]:
    geometry = {"type": "Point", "coordinates": [round(float(lon), 7), round(float(lat), 7)]}
    return {"type": "Feature", "geometry": geometry, "properties": properties}
