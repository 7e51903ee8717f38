"""From GeoJSON to pixels: Web Mercator, fitted to a picture."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.core.geo.frame import Box
from groundway.core.geo.sphere import wrap_deg
from groundway.render.blocks import Feature

_METRES_PER_DEGREE = 111_319.5
_MERCATOR_LIMIT_DEG = 85.05
_MARGIN = 1.12
_LEAST_SPAN_DEG = 0.003
_PARTS: dict[str, Callable[[Any], list[Any]]] = {
    "Point": lambda coordinates: [[coordinates]],
    "MultiPoint": lambda coordinates: [[point] for point in coordinates],
    "LineString": lambda coordinates: [coordinates],
    "MultiLineString": list,
    "Polygon": list,
    "MultiPolygon": lambda coordinates: [ring for polygon in coordinates for ring in polygon],
}


def parts(geometry: Mapping[str, Any] | None) -> Iterator[tuple[str, Floats]]:
    """Each "point", "line" and "area" ring of a geometry, as longitudes and latitudes."""
    if not geometry:
        return
    if geometry["type"] == "GeometryCollection":
        for member in geometry["geometries"]:
            yield from parts(member)
        return
    shape = "point" if "Point" in geometry["type"] else "line" if "Line" in geometry["type"] else "area"
    for part in _PARTS[geometry["type"]](geometry["coordinates"]):
        if known := [position[:2] for position in part if len(position) and math.isfinite(position[0] + position[1])]:
            yield shape, np.array(known, float)


def features_box(features: Sequence[Feature]) -> Box | None:
    """The narrowest box around the features, across the antimeridian if that is shorter."""
    arrays = [points for feature in features for _, points in parts(feature.get("geometry"))]
    if not arrays:
        return None
    points = np.concatenate(arrays)
    lons = np.sort(points[:, 0] % 360)
    empty = np.diff(lons, append=lons[0] + 360)
    west = float(wrap_deg(lons[(empty.argmax() + 1) % len(lons)]))
    return Box(float(points[:, 1].min()), west, float(points[:, 1].max()), west + 360 - float(empty.max()))


def _mercator_deg(lat: Any) -> Any:
    return np.degrees(np.arcsinh(np.tan(np.radians(np.clip(lat, -_MERCATOR_LIMIT_DEG, _MERCATOR_LIMIT_DEG)))))


@dataclass(frozen=True)
class View:
    width: int
    height: int
    centre_lon: float
    centre_y: float
    pixels_per_degree: float

    @classmethod
    def fitting(cls, box: Box, width: int, height: int, *, margin: float = _MARGIN) -> "View":
        """With a margin of 1 the box fills the picture exactly, however small it is."""
        bottom, top = float(_mercator_deg(box.south)), float(_mercator_deg(box.north))
        least = _LEAST_SPAN_DEG if margin > 1 else 1e-7
        scale = min(width / max(box.east - box.west, least), height / max(top - bottom, least))
        return cls(width, height, (box.west + box.east) / 2, (bottom + top) / 2, scale / margin)

    @property
    def metres_per_pixel(self) -> float:
        return _METRES_PER_DEGREE / math.cosh(math.radians(self.centre_y)) / self.pixels_per_degree

    def pixels(self, points: Floats) -> Floats:
        """One line, in one piece even if it goes round the back of the world."""
        return self._placed(np.unwrap(wrap_deg(points[:, 0] - self.centre_lon), period=360), points[:, 1])

    def scattered(self, lines: Sequence[Floats]) -> list[Floats]:
        """Many short lines, in one pass."""
        if not lines:
            return []
        points = np.concatenate(lines)
        pixels = self._placed(wrap_deg(points[:, 0] - self.centre_lon), points[:, 1])
        return [pixels[start:end] for start, end in pairwise(accumulate(map(len, lines), initial=0))]

    def _placed(self, east_deg: Floats, lat: Floats) -> Floats:
        offsets = np.column_stack([east_deg, self.centre_y - _mercator_deg(lat)])
        return offsets * self.pixels_per_degree + (self.width / 2, self.height / 2)
