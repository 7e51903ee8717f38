"""Points, distances and bearings on the globe. Functions take numbers or arrays, in degrees."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from groundway.core.errors import InputError
from groundway.core.geo.arrays import Floats

EARTH_RADIUS_M = 6_371_008.8
_COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
_NUMBER = r"\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*"
_LAT_LON = re.compile(rf"\s*\(?{_NUMBER},{_NUMBER}\)?\s*")


class LatLon(NamedTuple):
    """A WGS 84 position in degrees."""

    lat: float
    lon: float


def checked_point(lat: float, lon: float) -> LatLon:
    if not (-90 <= lat <= 90 and -180 <= lon <= 180):
        raise InputError(f"{lat},{lon} is not on Earth. Give latitude (-90 to 90) first, then longitude (-180 to 180).")
    return LatLon(float(lat), float(lon))


def parse_point(text: str) -> LatLon | None:
    """The point that `text` spells as LAT,LON; None if it is something else, such as a name."""
    match = _LAT_LON.fullmatch(text.replace("−", "-"))
    return checked_point(float(match[1]), float(match[2])) if match else None


def wrap_deg(angle: Any) -> Any:
    """An angle, or a longitude, brought into [-180, 180)."""
    return (angle + 180.0) % 360.0 - 180.0


def distance_m(lat1: ArrayLike, lon1: ArrayLike, lat2: ArrayLike, lon2: ArrayLike) -> Any:
    """Haversine distance."""
    phi1, phi2, turn = np.radians(lat1), np.radians(lat2), np.radians(np.subtract(lon2, lon1))
    chord = np.sin((phi2 - phi1) / 2) ** 2 + np.cos(phi1) * np.cos(phi2) * np.sin(turn / 2) ** 2
    return 2 * EARTH_RADIUS_M * np.arcsin(np.sqrt(np.minimum(chord, 1.0)))


def steps_m(lat: Floats, lon: Floats) -> Floats:
    """The distance from each point of a line to the next."""
    return np.asarray(distance_m(lat[:-1], lon[:-1], lat[1:], lon[1:]))


def cumulative_m(lat: Floats, lon: Floats) -> Floats:
    """The distance along a line from its start to each point."""
    return np.concatenate([[0.0], steps_m(lat, lon).cumsum()])


def bearing_deg(lat1: ArrayLike, lon1: ArrayLike, lat2: ArrayLike, lon2: ArrayLike) -> Any:
    """The initial bearing, clockwise from north, in [0, 360)."""
    phi1, phi2, turn = np.radians(lat1), np.radians(lat2), np.radians(np.subtract(lon2, lon1))
    north = np.cos(phi1) * np.sin(phi2) - np.sin(phi1) * np.cos(phi2) * np.cos(turn)
    return np.degrees(np.arctan2(np.sin(turn) * np.cos(phi2), north)) % 360


def compass(bearing: float) -> str:
    """The nearest of the eight winds: "north", "northeast" and so on."""
    return _COMPASS[round(bearing / 45) % 8]


def great_circle(start: LatLon, end: LatLon, count: int) -> tuple[Floats, Floats]:
    """Latitudes and longitudes of `count` evenly spaced points, both ends included."""
    phi, heading = np.radians(start.lat), np.radians(bearing_deg(*start, *end))
    arc = np.linspace(0, distance_m(*start, *end) / EARTH_RADIUS_M, count)
    sin_lat = (np.sin(phi) * np.cos(arc) + np.cos(phi) * np.sin(arc) * np.cos(heading)).clip(-1, 1)
    turn = np.arctan2(np.sin(heading) * np.sin(arc) * np.cos(phi), np.cos(arc) - np.sin(phi) * sin_lat)
    lat, lon = np.degrees(np.arcsin(sin_lat)), wrap_deg(start.lon + np.degrees(turn))
    lat[[0, -1]], lon[[0, -1]] = (start.lat, end.lat), (start.lon, end.lon)
    return lat, lon
