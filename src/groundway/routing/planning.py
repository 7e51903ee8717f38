"""From two places and a wish to a route."""

from dataclasses import replace

from groundway.core.errors import InputError, LimitError
from groundway.core.geo.activities import checked_activity
from groundway.core.geo.sphere import LatLon, checked_point
from groundway.language.wishes.preference import Reading
from groundway.language.wishes.reading import understand
from groundway.maps.sources import Map
from groundway.models.chat import ChatModel
from groundway.places.names.search import find_place
from groundway.routing.finishing import finished
from groundway.routing.options import RouteOptions
from groundway.routing.result import Route
from groundway.routing.search.trips import Pick, Plan, plan_round_trip, plan_trip

ROUND_TRIP_RANGE_M = (100.0, 100_000.0)

Where = LatLon | tuple[float, float] | str


def plan_route(
    street_map: Map, start: Where, end: Where | None, options: RouteOptions, model: ChatModel | None
) -> Route:
    _check_request(end, options, model)
    origin, goal = _point(street_map, start), None if end is None else _point(street_map, end)
    reading = _amended(understand(options.prefer, model, street_map.store), options)
    activity = checked_activity(options.activity or reading.activity or "walking")
    if activity == "flying":
        raise InputError("A flight follows no streets. Choose walking, hiking, cycling, driving or bus.")
    if goal is None:
        plan = plan_round_trip(street_map, origin, options.length_m or 0.0, activity, reading.preference)
    else:
        plan = plan_trip(street_map, origin, goal, activity, reading.preference)
    wish = options.prefer if isinstance(options.prefer, str) and reading.reader != "preset" else str(reading.preference)
    if model and options.method == "two-stage":
        from groundway.routing.two_stage import planned_by_model

        pick = planned_by_model(street_map, plan, activity, wish, model)
    else:
        pick = _picked(plan, wish, model)
    return finished(street_map, plan, pick, reading, activity, options.method)


def _check_request(end: Where | None, options: RouteOptions, model: ChatModel | None) -> None:
    if (end is None) == (options.length_m is None):
        both = "" if end is None else ", not both"
        raise InputError(f"A route needs an end or a length{both}. Give two places, or one place and `length_m`.")
    least_m, most_m = ROUND_TRIP_RANGE_M
    if options.length_m is not None and not least_m <= options.length_m <= most_m:
        raise LimitError(
            f"A round trip of {options.length_m:g} m can't be planned. Give {least_m:.0f} to {most_m:,.0f} metres."
        )
    if options.method == "two-stage" and (model is None or end is None):
        raise InputError("The two-stage method has a model plan between two places. Give both, and `model`.")


def _point(street_map: Map, place: Where) -> LatLon:
    if isinstance(place, str):
        return find_place(street_map, place)
    try:
        lat, lon = map(float, place)
    except (TypeError, ValueError) as error:
        raise InputError(f"{place!r} is not a place. Give (lat, lon) or a name.") from error
    return checked_point(lat, lon)


def _amended(reading: Reading, options: RouteOptions) -> Reading:
    preference = reading.preference
    detour = preference.max_detour if options.max_detour is None else options.max_detour
    stops = (*preference.via, *([options.via] if isinstance(options.via, str) else options.via))
    return replace(reading, preference=replace(preference, max_detour=detour, via=stops))


def _picked(plan: Plan, wish: str, model: ChatModel | None) -> Pick:
    best = plan.candidates[0]
    if model is None or not len(best.gains):
        return Pick(best.path)
    from groundway.routing.choosing import picked_by_model

    return picked_by_model(plan, wish, model)
