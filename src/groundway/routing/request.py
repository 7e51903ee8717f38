"""A wish and the settings, read and joined into what is to be planned."""

from dataclasses import dataclass, replace

from groundway.core.errors import LimitError
from groundway.language.wishes.figures import Extent
from groundway.language.wishes.preference import DEFAULT_MAX_DETOUR, Reading
from groundway.language.wishes.reading import understand
from groundway.maps.heights import Heights
from groundway.maps.sources import Map
from groundway.models.chat import ChatModel
from groundway.routing.options import Method, RouteLimits, RouteOptions
from groundway.routing.traveller import Traveller, traveller_for


@dataclass(frozen=True)
class Request:
    """`wish` is the user's own words, or the preference spelled out. The `extent` is always in metres too."""

    wish: str
    reading: Reading
    traveller: Traveller
    extent: Extent | None
    has_detour: bool
    method: Method


def request_for(
    street_map: Map, options: RouteOptions, limits: RouteLimits, heights: Heights | None, model: ChatModel | None
) -> Request:
    reading = _amended(understand(options.prefer, model, street_map.store), options, limits)
    activity = options.activity or reading.activity or "walking"
    on_wheels = "wheelchair_barriers" in reading.preference.exclude and activity in ("walking", "hiking")
    traveller = traveller_for(activity, "wheelchair" if on_wheels else options.walker, options.speed_m_min, heights)
    extent = reading.extent if options.length_m is None else Extent(options.length_m)
    if extent and extent.minutes is not None:
        extent = extent._replace(length_m=round(60 * extent.minutes * traveller.level_m_s))
    wish = options.prefer if isinstance(options.prefer, str) and reading.reader != "preset" else str(reading.preference)
    has_detour = options.max_detour is not None or reading.preference.max_detour != DEFAULT_MAX_DETOUR
    return Request(wish, reading, traveller, extent, has_detour, options.method)


def _amended(reading: Reading, options: RouteOptions, limits: RouteLimits) -> Reading:
    stops = (*reading.preference.via, *([options.via] if isinstance(options.via, str) else options.via))
    detour = reading.preference.max_detour if options.max_detour is None else options.max_detour
    preference, notes = replace(reading.preference, max_detour=detour, via=stops), reading.notes
    if detour > limits.max_detour:
        if options.max_detour is not None:
            raise LimitError(f"`max_detour` is {detour:g}, and the limit here is {limits.max_detour:g}. Lower it.")
        preference = replace(preference, max_detour=limits.max_detour)
        notes += (f"The wish allows a detour of {detour:g}, but the limit here is {limits.max_detour:g}.",)
    return replace(reading, preference=preference, notes=notes)
