"""What the start and the end mean: a point, a name, or the nearest place of a name or a kind."""

from dataclasses import dataclass

import numpy as np

from groundway.core.errors import InputError
from groundway.core.geo.frame import Box
from groundway.core.geo.sphere import LatLon, checked_point, distance_m, parse_point
from groundway.language.wishes.ends import read_end
from groundway.language.wishes.reading import mapped_kinds
from groundway.maps.sources import Map
from groundway.places.directory import places_in
from groundway.places.joining import place_at
from groundway.places.kinds import Kind
from groundway.places.names.on_map import find_named
from groundway.places.names.search import candidates, described, find_place
from groundway.places.place import Place
from groundway.routing.search.region import NoRouteError, TravellerMap

Where = Place | LatLon | tuple[float, float] | str


@dataclass(frozen=True)
class RouteEnd:
    """What an end was taken to be. A bare point has no `name` and no `osm_id`.

    Attributes:
        asked: The words that it was given in, if it wasn't given as a point.
        what: Such as "supermarket on Calle Mayor", "street" or "point".
        matches: How many places the words fit equally well, of which this is the nearest. None for a kind of place.
    """

    asked: str | None
    name: str | None
    what: str
    osm_id: str | None
    lat: float
    lon: float
    matches: int | None

    def __str__(self) -> str:
        if self.what == "point":
            return f"{self.lat:.5f},{self.lon:.5f}"
        nearest = [] if self.matches == 1 else [f"the nearest of {self.matches}" if self.matches else "the nearest"]
        details = ", ".join([self.what, *nearest] if self.name else nearest)
        return (self.name or f"an unnamed {self.what}") + (f" ({details})" if details else "")


@dataclass(frozen=True)
class End:
    """Any of `places`, or any place of a `kind`."""

    asked: str | None
    places: list[Place]
    kind: Kind | None = None

    def taken_as(self, place: Place) -> RouteEnd:
        lat, lon, matches = round(place.lat, 7), round(place.lon, 7), len(self.places) or None
        return RouteEnd(self.asked, place.name, described(place), place.osm_id or None, lat, lon, matches)


def end_of(street_map: Map, where: Where, nominatim_url: str | None) -> End:
    if isinstance(where, Place):
        return End(None, [where])
    if not isinstance(where, str) or parse_point(where):
        return End(None, [place_at(street_map.store, _point(where))])
    named, words = find_named(street_map, where), read_end(where)
    if not named and not words.kind and street_map.store:
        named = find_named(street_map, words.rest)
        words = words if named else read_end(where, mapped_kinds(street_map.store))
    if words.kind and not named:
        return End(where, [], words.kind)
    return End(where, named or candidates(street_map, where, nominatim_url=nominatim_url))


def only_place(street_map: Map, start: End) -> Place:
    """With no other end to be near to, a name must mean one place."""
    if start.kind:
        raise InputError(f"{start.asked!r} could be any {start.kind.singular}. Start from a name or LAT,LON.")
    if len(start.places) > 1:
        find_place(street_map, start.asked or "")  # raises the error that lists them
    return start.places[0]


def nearest_pair(usable_map: TravellerMap, start: End, end: End) -> tuple[Place, Place]:
    """Of all that the two ends may mean, those with the shortest route between them."""
    if len(start.places) == 1 or (end.kind and not start.kind):
        origin = only_place(usable_map.street_map, start)
        return origin, _nearest(usable_map, origin, end, arriving=True)
    if len(end.places) == 1 or start.kind:
        goal = only_place(usable_map.street_map, end)
        return _nearest(usable_map, goal, start, arriving=False), goal
    # Both are ambiguous: the start is the one that has another end closest, as the crow flies.
    origin = min(start.places, key=lambda place: min(_apart_m(place, other) or np.inf for other in end.places))
    return origin, _nearest(usable_map, origin, end, arriving=True)


def _nearest(usable_map: TravellerMap, fixed: Place, other: End, *, arriving: bool) -> Place:
    if len(other.places) == 1:
        return other.places[0]

    def places_within(box: Box) -> list[Place]:
        found = places_in(usable_map.street_map.covering(box), box, [other.kind.id]) if other.kind else other.places
        return [place for place in found if place.osm_id != fixed.osm_id and (other.kind or box.contains(*place.point))]

    if nearest := usable_map.nearest(fixed, places_within, arriving=arriving):
        return nearest
    if other.kind:
        most_km = usable_map.farthest_m / 1000
        raise NoRouteError(
            f"The map has no {other.kind.singular} that a route of up to {most_km:.0f} km leads to from here."
        )
    return min(other.places, key=lambda place: _apart_m(place, fixed))


def _point(where: LatLon | tuple[float, float] | str) -> LatLon:
    try:
        lat, lon = map(float, (parse_point(where) or ()) if isinstance(where, str) else where)
    except (TypeError, ValueError) as error:
        raise InputError(f"{where!r} is not a place. Give (lat, lon) or a name.") from error
    return checked_point(lat, lon)


def _apart_m(one: Place, other: Place) -> float:
    return float(distance_m(*one.point, *other.point))
