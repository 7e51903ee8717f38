"""GeoJSON Features. Positions are given latitude first, as everywhere else here, and written longitude first."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Feature = dict[str, Any]


def feature(geometry: dict[str, Any] | None, /, **properties: Any) -> Feature:
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def point_feature(lat: float, lon: float, /, **properties: Any) -> Feature:
    return feature({"type": "Point", "coordinates": [lon, lat]}, **properties)


def line_feature(lat: ArrayLike, lon: ArrayLike, /, **properties: Any) -> Feature:
    """To the centimetre. A single point comes twice, since a line needs two."""
    points = np.column_stack([lon, lat]).round(7).tolist()
    return feature({"type": "LineString", "coordinates": points * 2 if len(points) == 1 else points}, **properties)
