"""A route from a wish."""

from collections.abc import Mapping
from typing import Any

from groundway.api.settings import with_settings
from groundway.core.files import PathLike
from groundway.language.wishes.figures import length_of
from groundway.language.wishes.preference import PRESETS, Preference
from groundway.maps.heights import Elevation, Heights, open_heights
from groundway.maps.sources import Map
from groundway.models.chat import ChatModel
from groundway.places.along_ways.features import FEATURES, feature
from groundway.places.kinds import open_scenario
from groundway.places.names.search import UnknownPlaceError
from groundway.routing.directions import Direction
from groundway.routing.ends import RouteEnd, Where, end_of
from groundway.routing.gains import Gain
from groundway.routing.options import RouteLimits, RouteOptions
from groundway.routing.planning import plan_route
from groundway.routing.result import SUFFIXES, Route, RouteProperties
from groundway.routing.search.region import NoRouteError
from groundway.routing.traveller import ROUTE_ACTIVITIES, RouteActivity

__all__ = [
    "FEATURES", "PRESETS", "ROUTE_ACTIVITIES", "SUFFIXES", "Direction", "Gain", "NoRouteError", "Preference", "Route",
    "RouteActivity", "RouteEnd", "RouteLimits", "RouteOptions", "RouteProperties", "UnknownPlaceError",
    "feature", "length_of", "route",
]  # fmt: skip


def route(
    street_map: Map,
    start: Where,
    end: Where | None = None,
    options: RouteOptions | None = None,
    *,
    model: ChatModel | None = None,
    elevation: Elevation | Heights | None = None,
    scenario: PathLike | Mapping[str, Any] | None = None,
    nominatim_url: str | None = None,
    limits: RouteLimits | None = None,
    **settings: Any,
) -> Route:
    """Plan the route that best meets a wish, and compare it with the shortest.

    Args:
        street_map: From `open_map`.
        start: A (lat, lon) pair, "LAT,LON", a `Place`, a name, an address, or a kind such as "the nearest pharmacy".
            Of several matches, the nearest to the other end is taken.
        end: The same. Leave it out for a round trip of `length_m`, or of the length or time in the wish.
        options: The wish and its settings.
        model: Reads the wish, then picks among the best routes and says why.
        elevation: Rasters of heights: files, a folder or a URL. They give the climb, and slopes for the time.
        scenario: GeoJSON that adds or closes places and links.
        nominatim_url: A server, or "on", to ask for a name that the map lacks. With a map, none is asked unless set.
        limits: Tighter limits than the usual ones, as a server needs.
        **settings: Any of `RouteOptions`' fields, in place of `options` or on top of it.

    Returns:
        The route, with its measures and directions. Its `status` and `notes` say where it falls short of the wish.

    Raises:
        InputError: A place is unknown or off the map, or no route keeps to the exclusions within the detour.

    Example:
        walk = gw.route(city, (43.7384, 7.4246), "the nearest museum", prefer="past cafés, away from traffic")
    """
    options = with_settings(options or RouteOptions(), settings)
    street_map = street_map.changed(open_scenario(scenario))
    heights = elevation if isinstance(elevation, Heights | None) else open_heights(elevation)
    origin, goal = (
        end_of(street_map, start, nominatim_url),
        None if end is None else end_of(street_map, end, nominatim_url),
    )
    return plan_route(street_map, origin, goal, options, limits or RouteLimits(), heights, model)
