"""A route from a wish."""

from dataclasses import replace
from typing import Any

from groundway.language.wishes.preference import PRESETS, Preference
from groundway.maps.sources import Map
from groundway.models.chat import ChatModel
from groundway.places.along_ways.features import FEATURES
from groundway.routing.options import RouteOptions
from groundway.routing.planning import Where, plan_route
from groundway.routing.result import Route, RouteProperties, checked_output

__all__ = ["FEATURES", "PRESETS", "Preference", "Route", "RouteOptions", "RouteProperties", "checked_output", "route"]


def route(
    street_map: Map,
    start: Where,
    end: Where | None = None,
    options: RouteOptions | None = None,
    *,
    model: ChatModel | None = None,
    **settings: Any,
) -> Route:
    """The route that best meets a wish, beside the shortest; with `length_m` and no `end`, a round trip."""
    given = {name: value for name, value in settings.items() if value is not None}
    return plan_route(street_map, start, end, replace(options or RouteOptions(), **given), model)
