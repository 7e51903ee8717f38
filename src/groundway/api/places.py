"""Places by name."""

from dataclasses import dataclass

from groundway.maps.sources import Map
from groundway.places.kinds import kind
from groundway.places.names.on_map import find_named, find_similar
from groundway.places.names.search import UnknownPlaceError
from groundway.places.place import Place, PlaceList

__all__ = ["Place", "PlaceList", "PlaceMatch", "UnknownPlaceError", "find_places"]


@dataclass(frozen=True)
class PlaceMatch:
    """Something named on the map.

    Attributes:
        kind: Such as "park", "bus_stop" or "street".
        exact: False if its name is only like the one that was asked for.
    """

    name: str
    kind: str
    lat: float
    lon: float
    osm_id: str
    exact: bool = True
    street: str | None = None


def find_places(street_map: Map, text: str, limit: int = 10) -> tuple[PlaceMatch, ...]:
    """What the map has under a name, a brand or an address. No service is asked, so a search box may call it.

    Args:
        street_map: From `open_map`.
        text: With or without its town, whatever its case and accents.
        limit: The most matches to give.

    Returns:
        The likeliest first. If the map has no such name, those with a similar one, with `exact` false.

    Example:
        >>> find_places(city, "Casino de Monte-Carlo")[0].kind
        'casino'
    """
    exact, store = find_named(street_map, text, every=True), street_map.store
    found = exact or (find_similar(store, text) if store else [])
    return tuple(
        PlaceMatch(place.name or text, _kind(place), *place.point, place.osm_id, bool(exact), place.street)
        for place in found[: max(limit, 0)]
    )


def importance_of(category: str) -> int:
    """For a key of a brief's `poi_by_category`: from 3, such as a hospital, to 0, such as a bench."""
    return kind(category).importance if any(map(str.isalnum, category)) else 0


def _kind(place: Place) -> str:
    return place.kinds[0].rpartition("=")[2] if place.kinds else place.what
