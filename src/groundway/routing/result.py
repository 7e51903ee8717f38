"""A planned route, and the forms that it is shown and saved in."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from groundway.core.errors import InputError
from groundway.core.files import PathLike, refuse_overwrite, write_atomically
from groundway.core.geo.activities import Activity
from groundway.core.geo.arrays import Floats
from groundway.core.geo.frame import Box
from groundway.language.wishes.preference import Preference, Reading
from groundway.maps.store import MapStore
from groundway.render.blocks import Block, Heading, Table, Text, to_text
from groundway.render.markup import escape
from groundway.routing.directions import Direction
from groundway.routing.gains import Gain

FORMAT_VERSION = 1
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
class Route:
    """`status` is "met", or "partly met" with the reasons among the `notes`.

    A round trip has `asked_length_m` and no `shortest_length_m`; its gains compare it with a plain round trip.
    """

    activity: Activity
    method: str
    status: Literal["met", "partly met"]
    points: Floats = field(repr=False)  # rows of (lat, lon)
    length_m: float
    shortest_length_m: float | None
    asked_length_m: float | None
    snap_m: tuple[float, float]  # from the start and the end, as given, to the route
    reading: Reading = field(repr=False)
    gains: tuple[Gain, ...]
    directions: tuple[Direction, ...] = field(repr=False)
    notes: tuple[str, ...]
    explanation: str | None
    model_plan: dict[str, Any] | None = field(repr=False)
    _drawing: Drawing = field(repr=False)

    @property
    def preference(self) -> Preference:
        return self.reading.preference

    @property
    def extra_m(self) -> float | None:
        return None if self.shortest_length_m is None else round(self.length_m - self.shortest_length_m, 1)

    @property
    def title(self) -> str:
        return (
            f"{self.activity.capitalize()} {'round trip' if self.asked_length_m else 'route'}, {self.length_m:,.0f} m"
        )

    def to_dict(self) -> dict[str, Any]:
        """A GeoJSON Feature."""
        return _line_feature(
            self.points,
            format_version=FORMAT_VERSION,
            status=self.status,
            activity=self.activity,
            method=self.method,
            length_m=self.length_m,
            shortest_length_m=self.shortest_length_m,
            extra_m=self.extra_m,
            asked_length_m=self.asked_length_m,
            start_snap_m=self.snap_m[0],
            end_snap_m=self.snap_m[1],
            preference=self.preference.to_dict(),
            read_by=self.reading.reader,
            prompt_sha256=self.reading.prompt_sha256,
            unknown_words=list(self.reading.unknown_words),
            gains=[asdict(gain) for gain in self.gains],
            directions=[asdict(step) for step in self.directions],
            notes=list(self.notes),
            explanation=self.explanation,
            model_plan=self.model_plan,
            credit=self._drawing.store.info.credit,
        )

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
            blocks.append(Text(f"Preference ({self.reading.reader}): {self.preference}"))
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
        store = self._drawing.store
        streets = basemap(store, Box.around(lat, lon, _MAP_MARGIN_M))
        return map_page(self.title, self.features(), basemap=streets, blocks=self.blocks(), credits=[store.info.credit])

    def to_gpx(self) -> str:
        """The line as a track, which devices follow exactly, and the directions as a route."""
        turns = [
            f'<rtept lat="{step.lat:.7f}" lon="{step.lon:.7f}"><name>{escape(step.instruction)}</name></rtept>'
            for step in self.directions
        ]
        line = [f'<trkpt lat="{lat:.7f}" lon="{lon:.7f}"/>' for lat, lon in self.points.tolist()]
        arrival = f'<rtept lat="{self.points[-1, 0]:.7f}" lon="{self.points[-1, 1]:.7f}"><name>Arrive</name></rtept>'
        about = escape(f"{self.preference}. Map data {self._drawing.store.info.credit}")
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
        suffix = checked_output(path, [self._drawing.map_path])
        if suffix == ".gpx":
            write_atomically(path, self.to_gpx())
        elif suffix == ".html":
            write_atomically(path, self.to_html())
        else:
            write_atomically(path, json.dumps(self.to_dict(), allow_nan=False) + "\n")

    def _repr_html_(self) -> str:
        from groundway.render.pages import notebook_html

        return notebook_html(self.to_html())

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


def checked_output(path: PathLike, inputs: Sequence[PathLike | None]) -> str:
    """The suffix of a path that a route may be written to."""
    suffix = Path(path).suffix.lower()
    if suffix not in _SUFFIXES:
        raise InputError(f"Can't write a route as {Path(path).name!r}. End the name in one of: {', '.join(_SUFFIXES)}.")
    refuse_overwrite(path, inputs)
    return suffix


def _amount(amount: float, share: float | None) -> str:
    return f"{amount:,.0f}" if share is None else f"{amount:,.0f} ({share:.0%})"


def _line_feature(points: Floats, **properties: Any) -> dict[str, Any]:
    geometry = {"type": "LineString", "coordinates": points[:, ::-1].round(7).tolist()}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def _point_feature(lat: float, lon: float, **properties: Any) -> dict[str, Any]:
    geometry = {"type": "Point", "coordinates": [round(float(lon), 7), round(float(lat), 7)]}
    return {"type": "Feature", "geometry": geometry, "properties": properties}
