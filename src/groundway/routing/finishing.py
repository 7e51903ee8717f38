"""From the chosen path to a route: measured, and with every shortfall put in words."""

import numpy as np

from groundway.core.geo.activities import Activity
from groundway.core.geo.arrays import Floats
from groundway.graph.search import Path
from groundway.language.wishes.preference import Reading
from groundway.maps.sources import Map
from groundway.places.along_ways.features import feature
from groundway.places.kinds import kind, kinds_of
from groundway.routing.directions import directions
from groundway.routing.gains import measure_gains
from groundway.routing.options import Method
from groundway.routing.result import Drawing, Route
from groundway.routing.search.loops import TOLERANCE
from groundway.routing.search.paths import retraced_m
from groundway.routing.search.trips import Pick, Plan

_NOTED_SNAP_M = 25.0
_NOTED_RETRACE_M = 25.0


def finished(street_map: Map, plan: Plan, pick: Pick, reading: Reading, activity: Activity, method: Method) -> Route:
    region, path, gains = plan.region, pick.path, measure_gains(plan, pick.path)
    unmet = [*_unread(reading), *plan.unmet, *pick.unmet, *_missed_length(plan, path)]
    unmet += filter(None, (gain.shortfall(plan.plain_name) for gain in gains))
    length_m, plain_m, store = round(path.length_m, 1), round(plan.plain.length_m, 1), region.network.store
    return Route(
        status="partly met" if unmet else "met",
        activity=activity,
        method=method,
        length_m=length_m,
        shortest_length_m=None if plan.asked_m else plain_m,
        extra_m=None if plan.asked_m else round(length_m - plain_m, 1),
        asked_length_m=plan.asked_m,
        start_snap_m=round(region.start.distance_m, 1),
        end_snap_m=round(region.end.distance_m, 1),
        preference=plan.preference,
        read_by=reading.reader,
        prompt_sha256=reading.prompt_sha256,
        unknown_words=reading.unknown_words,
        gains=gains,
        directions=directions(path),
        notes=(*reading.notes, *unmet, *pick.notes, *_remarks(plan, path)),
        explanation=pick.explanation,
        model_plan=pick.model_plan,
        credit=store.info.credit,
        points=_points(path),
        _drawing=Drawing(store, street_map.path, _points(plan.plain), pick.alternatives, _places_passed(plan, path)),
    )


def _points(path: Path) -> Floats:
    """Without repeats, but two points at least, as a line needs."""
    points = np.column_stack(path.lat_lon()).round(7)
    moved = np.append(True, np.diff(points, axis=0).any(axis=1))
    return points[moved] if moved.sum() > 1 else points[[0, -1]]


def _unread(reading: Reading) -> list[str]:
    words = ", ".join(reading.unknown_words)
    return [f"Not understood: {words}. Put it in other words, or set `model`."] if words else []


def _missed_length(plan: Plan, path: Path) -> list[str]:
    if not plan.asked_m or abs(path.length_m / plan.asked_m - 1) <= TOLERANCE:
        return []
    return [
        f"Missed the length: the round trip is {path.length_m:,.0f} m, not within {TOLERANCE:.0%} of "
        f"{plan.asked_m:,.0f} m. No nearer loop was found on the ways here; try another length or start."
    ]


def _remarks(plan: Plan, path: Path) -> list[str]:
    snaps = {"start": plan.region.start} | ({} if plan.asked_m else {"end": plan.region.end})
    remarks = [
        f"The {name} is {snap.distance_m:.0f} m from the nearest usable way, where the route {name}s."
        for name, snap in snaps.items()
        if snap.distance_m > _NOTED_SNAP_M
    ]
    if (again_m := retraced_m(path)) > _NOTED_RETRACE_M:
        remarks.append(f"{again_m:,.0f} m are travelled twice, for want of another way.")
    return remarks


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
