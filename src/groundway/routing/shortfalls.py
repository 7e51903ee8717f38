"""Each way in which a route falls short of its wish, in words. What can't be measured is not met."""

from collections.abc import Iterator

from groundway.graph.search import Path
from groundway.graph.snapping import moved_note
from groundway.places.along_ways.features import feature
from groundway.places.along_ways.way_tags import OFTEN_UNTAGGED
from groundway.routing.course import Course
from groundway.routing.gains import Gain
from groundway.routing.request import Request
from groundway.routing.search.loops import TOLERANCE
from groundway.routing.search.region import MOST_SIDESTEP_M
from groundway.routing.search.trips import Plan

_NOTICEABLE_M = 1.0
_MOST_UNTAGGED = 0.5  # of the route's length
# A route is flat if it climbs no more than a 2.5% slope would, beside a raster's error, and is seldom steep.
_FLAT_SLOPE, _RASTER_ERROR_M, _MOST_STEEP = 0.025, 5.0, 0.1


def shortfalls(request: Request, plan: Plan, path: Path, gains: tuple[Gain, ...], course: Course) -> Iterator[str]:
    if words := ", ".join(request.reading.unknown_words):
        remedy = ", or set `model`" if request.reading.reader == "vocabulary" else ""
        yield f"Not understood: {words}. Put it in other words{remedy}."
    yield from plan.unmet
    yield from _missed_length(request, plan, path)
    yield from _ends_not_reached(plan)
    for gain in gains:
        if gain.stance not in ("via", "detail") and (reason := _unmeasured(gain, plan, path, course)):
            yield reason
        elif gain.feature == "steep" and gain.stance in ("avoid", "exclude"):
            yield from _not_flat(gain, path, course)
        elif gain.stance in ("seek", "avoid"):
            yield from _no_gain(gain, plan)
    if request.traveller.profile == "wheelchair" and course.ascent_m is None:
        yield "Slopes were not checked for a wheelchair, except the few that the map tags. Set `elevation`."


def _missed_length(request: Request, plan: Plan, path: Path) -> Iterator[str]:
    if request.extent is None or not (asked_m := request.extent.length_m):
        return
    remedy = "No nearer loop was found on the ways here; try another length or start."
    remedy = remedy if plan.asked_m else "Leave out the end for a round trip of that length."
    if request.extent.at_most and path.length_m > asked_m:
        yield f"The route is {path.length_m:,.0f} m, which is over the {asked_m:,.0f} m allowed."
    elif abs(path.length_m / asked_m - 1) > TOLERANCE and not request.extent.at_most:
        yield f"Missed the length: {path.length_m:,.0f} m is not within {TOLERANCE:.0%} of {asked_m:,.0f} m. {remedy}"


def _ends_not_reached(plan: Plan) -> Iterator[str]:
    """A round trip may start anywhere near, but a trip should reach its ends."""
    for name, snap in (("The start", plan.region.start), ("The end", plan.region.end)):
        is_barred = snap.passed == "shut in" or (
            snap.passed == "island" and plan.region.network.profile == "wheelchair"
        )
        if not plan.asked_m and is_barred and snap.extra_m > MOST_SIDESTEP_M:
            yield moved_note(snap, name) or ""


def _unmeasured(gain: Gain, plan: Plan, path: Path, course: Course) -> str | None:
    if gain.feature == "steep" and course.ascent_m is None:
        return "Hills can't be measured without heights, since few ways have their slope tagged. Set `elevation`."
    if gain.feature not in OFTEN_UNTAGGED or not path.length_m:
        return None
    what, is_untagged = OFTEN_UNTAGGED[gain.feature]
    share = plan.region.surroundings.tagged(is_untagged, path.edges) @ path.metres / path.length_m
    return f"The map doesn't give the {what} of {share:.0%} of the route." if share > _MOST_UNTAGGED else None


def _not_flat(steep: Gain, path: Path, course: Course) -> Iterator[str]:
    ascent_m, descent_m = course.ascent_m or 0, course.descent_m or 0
    if ascent_m > _FLAT_SLOPE * path.length_m + _RASTER_ERROR_M or steep.route > _MOST_STEEP * path.length_m:
        rise_m = ascent_m - descent_m
        ends = f" Its end is {abs(rise_m):,.0f} m {'above' if rise_m > 0 else 'below'} its start."
        ends = ends if abs(rise_m) > _RASTER_ERROR_M else ""
        yield f"The route is not flat: it climbs {ascent_m:,.0f} m, and {steep.route:,.0f} m of it are steep.{ends}"


def _no_gain(gain: Gain, plan: Plan) -> Iterator[str]:
    if gain.stance == "avoid":
        no_gain = gain.route > 0 and gain.route > gain.shortest - _NOTICEABLE_M
    elif feature(gain.feature).measure == "condition":
        no_gain = (gain.route_share or 0) <= (gain.shortest_share or 0) and (gain.route_share or 0) < 0.99
    else:
        no_gain = gain.route < gain.shortest + _NOTICEABLE_M
    if gain.stance == "seek" and not gain.route and gain.feature in plan.in_reach:
        longer = "ask for a longer round trip" if plan.asked_m else "raise `max_detour`"
        yield f"The route has no {gain.label}, though there are some nearby. Wish for fewer things, or {longer}."
    elif gain.stance == "seek" and not gain.route:
        yield f"No {gain.label} were found within reach. The map may lack them; a longer route may find some."
    elif no_gain:
        yield f"On {gain.label}, the route is no better than the {plan.plain_name}."
