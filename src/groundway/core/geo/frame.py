"""Boxes in degrees, and a plane in metres around one point."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from groundway.core.geo.arrays import Floats
from groundway.core.geo.sphere import LatLon, wrap_deg

_EQUATOR_RADIUS_M = 6_378_137.0
_ECCENTRICITY_SQUARED = 0.00669437999014


def metres_per_degree(lat: ArrayLike) -> tuple[Any, Any]:
    """Metres in a degree of longitude and of latitude, on the WGS 84 ellipsoid."""
    phi = np.radians(lat)
    flattening = 1 - _ECCENTRICITY_SQUARED * np.sin(phi) ** 2
    across = math.radians(_EQUATOR_RADIUS_M) / np.sqrt(flattening)
    return across * np.maximum(np.cos(phi), 1e-6), across * (1 - _ECCENTRICITY_SQUARED) / flattening


class Box(NamedTuple):
    """West is never more than east: a box across the antimeridian runs past 180 or -180."""

    south: float
    west: float
    north: float
    east: float

    @classmethod
    def around(cls, lat: ArrayLike, lon: ArrayLike, pad_m: float = 0.0) -> "Box":
        """The box of one point or of several, widened on every side."""
        lats, lons = np.asarray(lat, float).ravel(), np.asarray(lon, float).ravel()
        south, north, first = float(lats.min()), float(lats.max()), float(lons[0])
        turns = wrap_deg(lons - first)
        east_m, north_m = map(float, metres_per_degree(max(-south, north)))
        pad_lat, pad_lon = float(pad_m) / north_m, min(float(pad_m) / east_m, 180.0)
        west, east = first + float(turns.min()) - pad_lon, first + float(turns.max()) + pad_lon
        return cls(max(south - pad_lat, -90.0), west, min(north + pad_lat, 90.0), east)

    @property
    def centre(self) -> LatLon:
        return LatLon((self.south + self.north) / 2, wrap_deg((self.west + self.east) / 2))

    @property
    def area_km2(self) -> float:
        east_m, north_m = metres_per_degree(self.centre.lat)
        return float((self.east - self.west) * east_m * (self.north - self.south) * north_m / 1e6)

    def contains(self, lat: Any, lon: Any) -> Any:
        return (self.south <= lat) & (lat <= self.north) & ((lon - self.west) % 360 <= self.east - self.west)

    def covers(self, other: "Box") -> bool:
        if not (self.south <= other.south and other.north <= self.north):
            return False
        width = self.east - self.west
        return width >= 360 or (other.west - self.west) % 360 + other.east - other.west <= width

    def halves(self) -> list["Box"]:
        """The same ground as one box within ±180, or two if it crosses the antimeridian."""
        width = self.east - self.west
        if width >= 360:
            return [self._replace(west=-180.0, east=180.0)]
        west = self.west if -180 <= self.west < 180 else wrap_deg(self.west)
        if west + width <= 180:
            return [self._replace(west=west, east=west + width)]
        return [self._replace(west=west, east=180.0), self._replace(west=-180.0, east=west + width - 360)]

    def __str__(self) -> str:
        return f"{self.south:.4f},{wrap_deg(self.west):.4f} to {self.north:.4f},{wrap_deg(self.east):.4f}"


class Frame:
    """Metres east (x) and north (y) of an origin. At 50° of latitude its scale is off by 0.1% at 5 km."""

    def __init__(self, origin: LatLon) -> None:
        self.origin = origin
        self._east_m, self._north_m = map(float, metres_per_degree(origin.lat))

    def to_xy(self, lat: ArrayLike, lon: ArrayLike) -> Floats:
        """Shape (2,) for one point, (n, 2) for arrays."""
        east = np.subtract(lon, self.origin.lon)
        xy = np.empty((*east.shape, 2))
        xy[..., 0] = (east - 360 * np.rint(east / 360)) * self._east_m  # far quicker than a modulo
        xy[..., 1] = np.subtract(lat, self.origin.lat) * self._north_m
        return xy

    def to_lat_lon(self, xy: Floats) -> tuple[Any, Any]:
        return self.origin.lat + xy[..., 1] / self._north_m, wrap_deg(self.origin.lon + xy[..., 0] / self._east_m)

    def project(self, geometry: Any) -> Any:
        """Shapely geometries, one or an array, from longitude and latitude to this plane."""
        import shapely

        return shapely.transform(geometry, lambda points: self.to_xy(points[:, 1], points[:, 0]))

    def unproject(self, geometry: Any) -> Any:
        """The inverse of `project`. Longitudes may pass ±180, so that a shape stays in one piece."""
        import shapely

        scale, origin = np.array([self._east_m, self._north_m]), np.array([self.origin.lon, self.origin.lat])
        return shapely.transform(geometry, lambda points: origin + points / scale)
