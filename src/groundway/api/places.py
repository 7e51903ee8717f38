"""Places by name."""

from groundway.maps.sources import Map
from groundway.places.names.search import PlaceMatch, matches_on_map, similar_on_map


def find_places(street_map: Map, text: str, limit: int = 10) -> tuple[PlaceMatch, ...]:
    """What the map has under this name, the likeliest first. No service is asked, so a search box may call it.

    If it has nothing, the places with a similar name are given instead, with `exact` false.
    """
    store = street_map.store
    found = (matches_on_map(street_map, text) or similar_on_map(store, text)) if store else []
    return tuple(found[: max(limit, 0)])
