"""From what a person typed to one position: coordinates, the map's own names, or one look-up at Nominatim."""

from collections.abc import Sequence

from groundway.core.errors import InputError, ServiceError
from groundway.core.geo.sphere import LatLon, parse_point
from groundway.maps.sources import Map
from groundway.places.names import nominatim
from groundway.places.names.on_map import MAX_NAME_LENGTH, find_named, find_similar, suggestion
from groundway.places.place import Place

_MOST_LISTED = 4


class UnknownPlaceError(InputError):
    """The map has nothing of this name. `suggestions` are its places with a similar one."""

    def __init__(self, message: str, suggestions: Sequence[Place] = ()) -> None:
        super().__init__(message)
        self.suggestions = tuple(suggestions)


def find_place(street_map: Map, text: str, *, nominatim_url: str | None = None) -> LatLon:
    """The one point that `text` means. It is an error if several places are equally likely."""
    first, *others = found = candidates(street_map, text, nominatim_url=nominatim_url)
    if others:
        some = "; ".join(f"{place.lat:.5f},{place.lon:.5f} ({described(place)})" for place in found[:_MOST_LISTED])
        raise InputError(
            f"The map has {len(found)} places named {text.strip()!r}: {some}{'; …' * (len(found) > _MOST_LISTED)}. "
            'Give LAT,LON, or "NAME, DISTRICT" or "NAME, STREET".'
        )
    return first.point


def candidates(
    street_map: Map, text: str, near: LatLon | None = None, *, nominatim_url: str | None = None
) -> list[Place]:
    """All that `text` is equally likely to mean, the nearest to `near` first. Coordinates have the feature "point"."""
    if (point := parse_point(text)) is not None:
        return [Place("", None, (), *point, feature="point")]
    name = " ".join(text.split())
    if not any(map(str.isalpha, name)) or len(name) > MAX_NAME_LENGTH:
        raise InputError(f"{name[:60]!r} is not a place. Give a name, or LAT,LON such as 60.17,24.94.")
    return find_named(street_map, name, near) or [Place("", name, (), *_looked_up(street_map, name, nominatim_url))]


def described(place: Place) -> str:
    """Such as "supermarket on Calle Mayor"."""
    return f"{place.what} on {place.street}" if place.street and place.kinds else place.what


def _looked_up(street_map: Map, name: str, nominatim_url: str | None) -> LatLon:
    store, url = street_map.store, nominatim.endpoint(nominatim_url, street_map)
    unknown, similar = f"With no map, {name!r} needs Nominatim", find_similar(store, name) if store else []
    if store:
        lack = "only part of the boundary of" if len(store.places.named(name)) else "no place named"
        unknown = f"The map has {lack} {name!r}{suggestion(store, name)}"
    if url is None:
        raise UnknownPlaceError(
            f"{unknown}{'' if store else ', which is off'}. Check the name, or give LAT,LON.", similar
        )
    try:
        point = nominatim.search(name, url, store.info.bounds if store else None)
    except ServiceError as error:
        raise ServiceError(f"{unknown}. {error}") from error
    if point is None:
        raise UnknownPlaceError(f"{unknown}, and Nominatim found none. Check the spelling, or give LAT,LON.", similar)
    return point
