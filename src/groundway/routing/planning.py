"""From two places and a wish to a route."""

from dataclasses import replace

from groundway.core.errors import InputError, LimitError
from groundway.core.geo.sphere import distance_m
from groundway.language.wishes.preference import Preference
from groundway.maps.heights import Heights
from groundway.maps.sources import Map
from groundway.models.chat import ChatModel
from groundway.places.place import Place
from groundway.routing.ends import End, nearest_pair, only_place
from groundway.routing.finishing import finished
from groundway.routing.options import RouteLimits, RouteOptions
from groundway.routing.request import Request, request_for
from groundway.routing.result import Route
from groundway.routing.search.loops import AIM
from groundway.routing.search.region import NoRouteError, TravellerMap
from groundway.routing.search.trips import Pick, Plan, plan_round_trip, plan_trip
from groundway.routing.traveller import Traveller

_SHORTEST_ROUND_TRIP_M = 100.0
_TOO_STEEP = "By these heights, no route keeps to a wheelchair's slope of 1 in 12. This one is steeper in places."


def plan_route(
    street_map: Map,
    start: End,
    end: End | None,
    options: RouteOptions,
    limits: RouteLimits,
    heights: Heights | None,
    model: ChatModel | None,
) -> Route:
    if end and options.length_m is not None:
        raise InputError("A route needs an end or a length, not both. Give two places, or one place and `length_m`.")
    if options.method == "two-stage" and (model is None or end is None):
        raise InputError("The two-stage method has a model plan between two places. Give both, and `model`.")
    request = request_for(street_map, options, limits, heights, model)
    try:
        origin, goal, plan = _planned(street_map, start, end, request, limits)
    except NoRouteError:
        if (bolder := request.traveller.on_any_slope()) is None:
            raise
        request = _with_least_slope(request, bolder)
        origin, goal, plan = _planned(street_map, start, end, request, limits)
        plan = replace(plan, unmet=[_TOO_STEEP, *plan.unmet])
    ends = start.taken_as(origin), (end or start).taken_as(goal)
    return finished(street_map, request, ends, plan, _picked(street_map, request, plan, model))


def _planned(
    street_map: Map, start: End, end: End | None, request: Request, limits: RouteLimits
) -> tuple[Place, Place, Plan]:
    usable_map = TravellerMap(street_map, request.traveller, request.reading.preference)
    if end is None:
        origin = only_place(street_map, start)
        return origin, origin, _round_trip(usable_map, origin, request, limits)
    origin, goal = nearest_pair(usable_map, start, end)
    return origin, goal, _trip(usable_map, origin, goal, request, limits)


def _with_least_slope(request: Request, traveller: Traveller) -> Request:
    """A wheelchair that no gentle way serves is better shown the gentlest than nothing."""
    wish = request.reading.preference
    gentle = Preference.of({"steep": "avoid"} | wish.stances, wish.via, wish.not_via, wish.max_detour)
    return replace(request, traveller=traveller, reading=replace(request.reading, preference=gentle))


def _trip(usable_map: TravellerMap, start: Place, end: Place, request: Request, limits: RouteLimits) -> Plan:
    """A length or a time in the wish is the budget, unless a detour is given too."""
    if (apart_m := distance_m(*start.point, *end.point)) > limits.apart_m:
        raise LimitError(
            f"The two places are {apart_m / 1000:,.0f} km apart; the limit is {limits.apart_m / 1000:g} km. "
            "Check that latitude comes first, or split the trip."
        )
    preference = usable_map.preference
    if request.extent and request.extent.length_m and not request.has_detour:
        detour = request.extent.length_m / max(usable_map.around_trip(start, end, 1.0)[1].length_m, 1.0)
        detour = min(max(int(100 * detour) / 100, 1.0), limits.max_detour)
        usable_map = replace(usable_map, preference=replace(preference, max_detour=detour))
    return plan_trip(usable_map, start, end, limits.max_detour)


def _round_trip(usable_map: TravellerMap, start: Place, request: Request, limits: RouteLimits) -> Plan:
    if request.extent is None or (length_m := request.extent.length_m) is None:
        raise InputError("A route needs an end or a length. Give two places, or one place and `length_m`.")
    if not _SHORTEST_ROUND_TRIP_M <= length_m <= limits.round_trip_m:
        raise LimitError(
            f"A round trip of {length_m:g} m can't be planned. "
            f"Give {_SHORTEST_ROUND_TRIP_M:.0f} to {limits.round_trip_m:,.0f} metres."
        )
    return plan_round_trip(usable_map, start.point, round(length_m / (1 + AIM)) if request.extent.at_most else length_m)


def _picked(street_map: Map, request: Request, plan: Plan, model: ChatModel | None) -> Pick:
    if model and request.method == "two-stage":
        from groundway.routing.two_stage import planned_by_model

        return planned_by_model(street_map, plan, request.traveller.activity, request.wish, model)
    if model and len(plan.candidates[0].gains):
        from groundway.routing.choosing import picked_by_model

        return picked_by_model(plan, request.wish, model)
    return Pick(plan.candidates[0].path)
