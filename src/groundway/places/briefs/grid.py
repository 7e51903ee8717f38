"""Evenly spaced points over an area."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from groundway.core.errors import InputError, LimitError
from groundway.core.geo.frame import Box, metres_per_degree
from groundway.core.geo.sphere import LatLon, checked_point, wrap_deg
from groundway.maps.sources import Map

MAX_POINTS = 5_000_000


@dataclass(frozen=True)
class PointGrid:
    """The centres of square cells over `box`, from its south-west corner by rows; only those in `outline`, if given."""

    box: Box
    outline: Any
    spacing_m: float

    def __post_init__(self) -> None:
        if not 1 <= self.spacing_m < math.inf:
            raise InputError(f"The grid's spacing is {self.spacing_m}. Give metres, 1 or more.")
        if (count := self.box.area_km2 * 1e6 / self.spacing_m**2) > MAX_POINTS:
            raise LimitError(f"The grid has about {count:,.0f} points, over {MAX_POINTS:,}. Widen `spacing_m`.")

    def __iter__(self) -> Iterator[LatLon]:
        south, west, north, east = self.box
        for lat in _stops(south, north, self.spacing_m / metres_per_degree(self.box.centre.lat)[1]):
            lons = wrap_deg(_stops(west, east, self.spacing_m / metres_per_degree(lat)[0]))
            if self.outline is not None:
                lons = lons[shapely.intersects_xy(self.outline, lons, lat)]
            yield from (LatLon(round(float(lat), 6), round(lon, 6)) for lon in lons.tolist())


def area_named(street_map: Map, area: str) -> tuple[Box, Any]:
    """The box of SOUTH,WEST,NORTH,EAST, of "map", or of a boundary on the map; and that boundary's outline."""
    if (box := _parsed_box(area)) is not None:
        return box, None
    store = street_map.store
    if store is not None and area == "map":
        return store.info.bounds, None
    rows = [row for row in store.places.named(area) if store.places.area_m2[row] > 0] if store else []
    if not (store and rows):
        raise InputError(f"The map has no whole boundary named {area!r}. Give the area as SOUTH,WEST,NORTH,EAST.")
    outline = store.places.geometries(np.array([min(rows, key=lambda row: store.places.area_m2[row])]))[0]
    west, south, east, north = outline.bounds
    return Box(south, west, north, east), outline


def _parsed_box(text: str) -> Box | None:
    try:
        south, west, north, east = map(float, text.split(","))
    except ValueError:
        return None
    checked_point(south, west), checked_point(north, east)
    width = (east - west) % 360
    if south >= north or not 0 < width < 180:
        raise InputError(f"{text.strip()} is not a box. Give SOUTH,WEST,NORTH,EAST, the south-west corner first.")
    return Box(south, west, north, west + width)


def _stops(low: float, high: float, step: float) -> Any:
    return np.arange(low + step / 2, high, step) if high - low > step else np.array([(low + high) / 2])
