"""From the chosen path to a route: measured, and with every shortfall put in words."""

from collections.abc import Iterator

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.graph.search import Path
from groundway.graph.snapping import moved_note
from groundway.maps.sources import Map
from groundway.places.along_ways.features import feature
from groundway.places.kinds import kind, kinds_of
from groundway.routing.course import Course
from groundway.routing.directions import directions
from groundway.routing.ends import RouteEnd
from groundway.routing.gains import measure_gains
from groundway.routing.request import Request
from groundway.routing.result import Drawing, Route
from groundway.routing.search.paths import retraced_m
from groundway.routing.search.trips import Pick, Plan
from groundway.routing.shortfalls import shortfalls

_NOTED_SNAP_M = 25.0
_NOTED_RETRACE_M = 25.0


def finished(street_map: Map, request: Request, ends: tuple[RouteEnd, RouteEnd], plan: Plan, pick: Pick) -> Route:
    region, reading, path, gains = plan.region, request.reading, pick.path, measure_gains(plan, pick.path)
    course = Course.of(path, request.traveller, region.surroundings.relief)
    unmet = [*pick.unmet, *shortfalls(request, plan, path, gains, course)]
    length_m, plain_m, store = round(path.length_m, 1), round(plan.plain.length_m, 1), region.network.store
    return Route(
        status="partly met" if unmet else "met",
        activity=request.traveller.activity,
        walker=request.traveller.walker.name if request.traveller.walker else None,
        method=request.method,
        start=ends[0],
        end=ends[1],
        length_m=length_m,
        shortest_length_m=None if plan.asked_m else plain_m,
        extra_m=None if plan.asked_m else round(length_m - plain_m, 1),
        asked_length_m=plan.asked_m,
        duration_s=round(course.elapsed_s[-1]),
        ascent_m=course.ascent_m,
        descent_m=course.descent_m,
        profile=course.profile,
        start_snap_m=round(region.start.distance_m, 1),
        end_snap_m=round(region.end.distance_m, 1),
        preference=plan.preference,
        read_by=reading.reader,
        prompt_sha256=reading.prompt_sha256,
        unknown_words=reading.unknown_words,
        gains=gains,
        directions=directions(path),
        notes=tuple(dict.fromkeys([*reading.notes, *unmet, *pick.notes, *_remarks(request, plan, path, course)])),
        explanation=pick.explanation,
        model_plan=pick.model_plan,
        credit=store.info.credit,
        points=_points(path),
        _course=course,
        _drawing=Drawing(store, street_map.path, _points(plan.plain), pick.alternatives, _places_passed(plan, path)),
    )


def _points(path: Path) -> Floats:
    """Without repeats, but two points at least, as a line needs."""
    points = np.column_stack(path.lat_lon()).round(7)
    moved = np.append(True, np.diff(points, axis=0).any(axis=1))
    return points[moved] if moved.sum() > 1 else points[[0, -1]]


def _remarks(request: Request, plan: Plan, path: Path, course: Course) -> Iterator[str]:
    snaps = {"start": plan.region.start} | ({} if plan.asked_m else {"end": plan.region.end})
    for name, snap in snaps.items():
        if moved := moved_note(snap, f"The {name}"):
            yield moved
        elif snap.distance_m > _NOTED_SNAP_M:
            yield f"The {name} is {snap.distance_m:.0f} m from the nearest usable way, where the route {name}s."
    if (again_m := retraced_m(path)) > _NOTED_RETRACE_M:
        yield f"{again_m:,.0f} m are travelled twice, for want of another way."
    yield from plan.region.network.store.notes  # on what a scenario changed
    if (heights := request.traveller.heights) and course.ascent_m is None:
        yield f"The heights in {heights.name} don't cover the whole route, so its climb is unknown."


def _places_passed(plan: Plan, path: Path) -> list[tuple[str, float, float]]:
    surroundings, pois = plan.region.surroundings, plan.region.network.store.pois
    passed: list[tuple[str, float, float]] = []
    for name in plan.preference.seek:
        if feature(name).measure == "places" and name != "variety":
            places = surroundings.places(name)
            near = places.near(path.xy)
            for row in places.rows[near[np.unique(places.item[near], return_index=True)[1]]].tolist():
                label = pois.tags(row).get("name") or kind(kinds_of(pois.tags(row))[0]).singular
                passed.append((label, float(pois.lat[row]), float(pois.lon[row])))
    stops = [(stop.name, *stop.points[0]) for stop in plan.stops if len(stop.points) == 1]
    return list(dict.fromkeys([*passed, *stops]))
