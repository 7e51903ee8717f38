"""A route from a wish."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from groundway.core.errors import InputError, LimitError
from groundway.core.geo.activities import Activity, checked_activity
from groundway.core.geo.sphere import LatLon, checked_point
from groundway.language.wishes.preference import Preference, Reading
from groundway.language.wishes.reading import understand
from groundway.maps.access import Profile
from groundway.maps.sources import Map
from groundway.places.names.search import find_place
from groundway.routing.finishing import Request, finished, picked, planned_by_model
from groundway.routing.result import Route
from groundway.routing.search.trips import plan_round_trip, plan_trip

if TYPE_CHECKING:
    from groundway.models.chat import ChatModel

METHODS = ("search", "two-stage")
ROUND_TRIP_RANGE_M = (100.0, 100_000.0)

Place = LatLon | tuple[float, float] | str


def route(
    street_map: Map,
    start: Place,
    end: Place | None = None,
    *,
    prefer: str | Preference | None = None,
    activity: str | None = None,
    max_detour: float | None = None,
    via: Sequence[str] = (),
    length_m: float | None = None,
    model: "ChatModel | None" = None,
    method: str = "search",
) -> Route:
    """The route that best meets a wish, beside the shortest; with `length_m` and no `end`, a round trip.

    A place is a `LatLon`, a (lat, lon) pair, "LAT,LON" or a name. `prefer` is plain words, a preset's name or a
    `Preference`; `max_detour` overrides its budget, and `via` adds to its places. `activity` is walking unless a
    preset says otherwise. A `model` reads the wish, then picks among the best routes and says why; with
    `method="two-stage"` it plans the roads itself. If there is no route, an `InputError` gives the reason.
    """
    _check_request(end, length_m, model, method)
    origin, goal = _point(street_map, start), None if end is None else _point(street_map, end)
    reading = _amended(understand(prefer, model, street_map.store), max_detour, via)
    mode = checked_activity(activity or reading.activity or "walking")
    wish = prefer if isinstance(prefer, str) and reading.reader != "preset" else str(reading.preference)
    request = Request(street_map, mode, wish, reading, length_m)
    if goal is None:
        plan = plan_round_trip(street_map, origin, length_m or 0.0, _profile(mode), reading.preference)
    else:
        plan = plan_trip(street_map, origin, goal, _profile(mode), reading.preference)
    pick = planned_by_model(request, plan, model) if model and method == "two-stage" else picked(request, plan, model)
    return finished(request, plan, pick, method)


def _check_request(end: Place | None, length_m: float | None, model: "ChatModel | None", method: str) -> None:
    if (end is None) == (length_m is None):
        both = "" if end is None else ", not both"
        raise InputError(f"A route needs an end or a length{both}. Give two places, or one place and --length.")
    least_m, most_m = ROUND_TRIP_RANGE_M
    if length_m is not None and not least_m <= length_m <= most_m:
        raise LimitError(
            f"A round trip of {length_m:g} m can't be planned. Give {least_m:.0f} to {most_m:,.0f} metres."
        )
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r}. Choose one of: {', '.join(METHODS)}.")
    if method == "two-stage" and (model is None or end is None):
        raise InputError("The two-stage method has a model plan between two places. Give both, and --model.")


def _point(street_map: Map, place: Place) -> LatLon:
    if isinstance(place, str):
        return find_place(street_map, place)
    try:
        lat, lon = map(float, place)
    except (TypeError, ValueError) as error:
        raise InputError(f"{place!r} is not a place. Give (lat, lon) or a name.") from error
    return checked_point(lat, lon)


def _amended(reading: Reading, max_detour: float | None, via: Sequence[str]) -> Reading:
    preference = reading.preference
    detour = preference.max_detour if max_detour is None else max_detour
    stops = (*preference.via, *([via] if isinstance(via, str) else via))
    return replace(reading, preference=replace(preference, max_detour=detour, via=stops))


def _profile(activity: Activity) -> Profile:
    if activity == "flying":
        raise InputError("A flight follows no streets. Choose walking, hiking, cycling, driving or bus.")
    return activity
