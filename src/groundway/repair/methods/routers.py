"""Baselines that ask a routing service for the way between the ends of a gap."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from groundway.core.errors import InputError, ServiceError
from groundway.core.geo.arrays import Floats
from groundway.core.geo.sphere import LatLon
from groundway.core.net import request
from groundway.maps.sources import Map
from groundway.repair.method import Candidate, Gap, Recovery
from groundway.repair.methods.linear import joined
from groundway.repair.methods.motion import motion_after, motion_before

GOOGLE_URL = "https://routes.googleapis.com"
_VALHALLA_COSTING = {
    "walking": "pedestrian", "hiking": "pedestrian", "cycling": "bicycle", "driving": "auto", "bus": "bus",
}  # fmt: skip
OSRM_PROFILES = {"walking": "foot", "hiking": "foot", "cycling": "bike", "driving": "car", "bus": "car"}
_GOOGLE_MODES = {
    "walking": "WALK", "hiking": "WALK", "cycling": "BICYCLE", "driving": "DRIVE", "bus": "DRIVE", "train": "TRANSIT",
}  # fmt: skip
# Answers that mean "there is no way", which is a result. Any other refusal is a failure.
_VALHALLA_NO_ROUTE = (154, 170, 171, 442)
_OSRM_NO_ROUTE = ("NoRoute", "NoSegment", "NoMatch")
_OSRM_BEARING_RANGE_DEG = 60  # Valhalla's default tolerance, so that the two are asked alike
_OSRM_SNAP_M = 200


class Valhalla:
    """Valhalla's route, given the headings at both ends."""

    def __init__(self, url: str | None = None) -> None:
        self.url = _address(url, "Valhalla", "GROUNDWAY_VALHALLA_URL")

    def __call__(self, gap: Gap, street_map: Map, /) -> Recovery:
        return _routed(gap, "Valhalla", _VALHALLA_COSTING, self._route)

    def _route(self, gap: Gap, costing: str) -> Floats | None:
        locations = [
            {"lat": point.lat, "lon": point.lon} | ({} if heading is None else {"heading": heading})
            for point, heading in zip((gap.start, gap.end), _headings(gap), strict=True)
        ]
        body = {"locations": locations, "costing": costing, "directions_type": "none"}
        with _reply("Valhalla", "POST", f"{self.url}/route", json=body) as (status, reply):
            if status == 200:
                return np.vstack([decode_polyline(leg["shape"], 6) for leg in reply["trip"]["legs"]])
            if reply.get("error_code") in _VALHALLA_NO_ROUTE:
                return None
            raise _refusal("Valhalla", status, reply.get("error"))


class Osrm:
    """OSRM's route. A server holds one profile, so `{profile}` in the address becomes car, bike or foot."""

    def __init__(self, url: str | None = None) -> None:
        self.url = _address(url, "OSRM", "GROUNDWAY_OSRM_URL")

    def __call__(self, gap: Gap, street_map: Map, /) -> Recovery:
        return _routed(gap, "OSRM", OSRM_PROFILES, self._route)

    def match(self, gap: Gap, lat: Floats, lon: Floats, noise_m: float) -> Recovery:
        """The match service's path through at most 100 points. The pieces of a broken match are joined in order."""

        def find(_: Gap, profile: str) -> Floats | None:
            radiuses = ";".join([f"{noise_m:g}"] * len(lat))
            return self._ask("match", profile, list(map(LatLon, lat, lon)), radiuses=radiuses, gaps="ignore")

        return _routed(gap, "OSRM", OSRM_PROFILES, find)

    def _route(self, gap: Gap, profile: str) -> Floats | None:
        ends, radiuses = [gap.start, gap.end], f"{_OSRM_SNAP_M};{_OSRM_SNAP_M}"
        bearings = ";".join("" if deg is None else f"{deg},{_OSRM_BEARING_RANGE_DEG}" for deg in _headings(gap))
        # To OSRM a bearing is a demand, not a hint, so a refusal gets a second try without.
        line = self._ask("route", profile, ends, radiuses=radiuses, bearings=bearings)
        return self._ask("route", profile, ends, radiuses=radiuses) if line is None else line

    def _ask(self, service: str, profile: str, points: list[LatLon], **options: str) -> Floats | None:
        where = ";".join(f"{point.lon:.6f},{point.lat:.6f}" for point in points)
        url = f"{self.url.replace('{profile}', profile)}/{service}/v1/{profile}/{where}"
        params = {"overview": "full", "geometries": "polyline6", **options}
        with _reply("OSRM", "GET", url, params=params) as (status, reply):
            if reply.get("code") == "Ok":
                pieces = reply["matchings"] if service == "match" else reply["routes"][:1]
                return np.vstack([decode_polyline(piece["geometry"], 6) for piece in pieces])
            if reply.get("code") in _OSRM_NO_ROUTE:
                return None
            raise _refusal("OSRM", status, reply.get("message"))


class Google:
    """Google's Routes API, with the user's key. The key goes in a header and into no record."""

    def __init__(self, url: str | None = None) -> None:
        self.url = (url or GOOGLE_URL).rstrip("/")
        self._key = os.environ.get("GOOGLE_MAPS_API_KEY", "").strip()
        if not self._key:
            raise InputError("The method google needs your key for the Routes API. Set GOOGLE_MAPS_API_KEY.")

    def __call__(self, gap: Gap, street_map: Map, /) -> Recovery:
        recovery = _routed(gap, "Google", _GOOGLE_MODES, self._route)
        if recovery.candidates and _GOOGLE_MODES[gap.activity] in ("WALK", "BICYCLE"):
            # Google asks that such routes be shown with this warning.
            return Recovery(recovery.candidates, f"{recovery.reason} (in beta for walking and cycling)")
        return recovery

    def _route(self, gap: Gap, mode: str) -> Floats | None:
        origin, destination = (
            {"location": {"latLng": {"latitude": point.lat, "longitude": point.lon}}} for point in (gap.start, gap.end)
        )
        body = {"origin": origin, "destination": destination, "travelMode": mode, "polylineQuality": "HIGH_QUALITY"}
        headers = {"X-Goog-Api-Key": self._key, "X-Goog-FieldMask": "routes.polyline.encodedPolyline"}
        url = f"{self.url}/directions/v2:computeRoutes"
        with _reply("Google", "POST", url, json=body, headers=headers) as (status, reply):
            if status != 200:
                raise _refusal("Google", status, str(reply["error"]["message"]).replace(self._key, "[key]"))
            routes = reply.get("routes")
            return decode_polyline(routes[0]["polyline"]["encodedPolyline"], 5) if routes else None


def decode_polyline(text: str, decimals: int) -> Floats:
    """Rows of (lat, lon) from Google's encoded polyline format."""
    changes, value, shift = [], 0, 0
    for character in text:
        chunk = ord(character) - 63
        value, shift = value | (chunk & 31) << shift, shift + 5
        if chunk < 32:
            changes.append(~(value >> 1) if value & 1 else value >> 1)
            value = shift = 0
    points: Floats = np.array(changes, float).reshape(-1, 2).cumsum(axis=0) / 10**decimals
    if shift or (np.abs(points) > (90, 180)).any():
        raise ValueError("not an encoded polyline")
    return points


def _routed(gap: Gap, service: str, modes: dict[str, str], find: Callable[[Gap, str], Floats | None]) -> Recovery:
    if gap.activity not in modes:
        return Recovery((), f"no way: {service} has no routes for the activity {gap.activity}")
    line = find(gap, modes[gap.activity])
    if line is None:
        return Recovery((), f"no way: {service} found no route")
    return Recovery((Candidate(*joined(gap, line), "network"),), f"{service}'s route")


def _headings(gap: Gap) -> list[int | None]:
    sides = motion_before(gap), motion_after(gap)
    return [None if side.heading_deg is None else round(side.heading_deg) % 360 for side in sides]


def _address(url: str | None, service: str, variable: str) -> str:
    # There is no default: the public demo servers allow one request a second, and would learn where users go.
    address = (url or os.environ.get(variable, "")).strip().rstrip("/")
    if not address.startswith(("http://", "https://")):
        raise InputError(f"This needs the address of a {service} server, starting http:// or https://. Set {variable}.")
    return address


@contextmanager
def _reply(service: str, method: str, url: str, **options: Any) -> Iterator[tuple[int, Any]]:
    """The status and the JSON. A body that the block can't make sense of becomes a ServiceError."""
    reply = request(method, url, service=service, remedy="Check that the server is running.", **options)
    try:
        yield reply.status_code, reply.json()
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise _refusal(service, reply.status_code, "the reply is not a route") from error


def _refusal(service: str, status: int, message: object) -> ServiceError:
    cause = " ".join(str(message or "no reason given").split())[:200].rstrip(".")
    return ServiceError(f"{service} answered HTTP {status}: {cause}. Check the server's address and limits.")
