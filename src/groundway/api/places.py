"""Places by name."""

from groundway.maps.sources import Map
from groundway.places.naming import PlaceMatch, matches_on_map


def find_places(street_map: Map, text: str, limit: int = 10) -> tuple[PlaceMatch, ...]:
    """What the map has under this name, the likeliest first. No service is asked, so a search box may call it."""
    return tuple(matches_on_map(street_map, text)[: max(limit, 0)])
