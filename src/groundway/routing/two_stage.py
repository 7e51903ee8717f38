"""The published way: the preference and its points of interest go into the prompt, and the model plans the roads.

A model's line often breaks or leaves the streets. It is kept as it was written, with its checks, and the route is
the legal one that follows its points as far as the budget and the exclusions allow.
"""

from dataclasses import asdict

import numpy as np

from groundway.core.geo.activities import Activity
from groundway.core.geo.arrays import Floats
from groundway.core.geo.lines import distances_to_line
from groundway.core.geo.sphere import LatLon
from groundway.graph.search import Path
from groundway.maps.sources import Map
from groundway.models.chat import ChatModel
from groundway.places.along_ways.features import feature
from groundway.planner.two_stage import Journey, plan_route
from groundway.routing.search.paths import joined, retraced_m
from groundway.routing.search.trips import Pick, Plan, budget_m, open_search
from groundway.routing.search.via import Stop, legs_by, terminals_near

_MOST_PLACES = 20
_MOST_POINTS = 24
_OFF_STREET_M = 30.0


def planned_by_model(street_map: Map, plan: Plan, activity: Activity, wish: str, model: ChatModel) -> Pick:
    region, limit_m = plan.region, budget_m(plan.plain, plan.preference)
    start, end = (LatLon(*map(float, region.network.frame.to_lat_lon(snap.xy))) for snap in (region.start, region.end))
    journey = Journey(start, end, activity, preference=wish, places=_places(plan, limit_m))
    # The roads shown must reach as far from the straight line as a detour can.
    planned = plan_route(street_map, journey, model, buffer_m=min(max(0.3 * limit_m, 50.0), 500.0))
    points = planned.points[:: len(planned.points) // _MOST_POINTS + 1]
    path, kept = _following(plan, points, limit_m)
    record = {
        "steps": [{key: value for key, value in asdict(step).items() if key != "points"} for step in planned.steps],
        "line": planned.points[:, ::-1].tolist(),
        "checks": dict(planned.checks),
        "details": dict(planned.details),
        "points_tried": len(points),
        "points_followed": kept,
    }
    if not kept:
        note = "None of the model's plan could be followed, so this is the shortest allowed route."
    else:
        note = f"The route follows {kept} of {len(points)} points of the model's plan."
    if 0 < kept < len(points):
        note += " The others were off the streets, out of order or over the budget."
    notes, unmet = ([note], []) if kept else ([], [note])
    unmet += [f"The model's plan doesn't go by {stop.name!r}." for stop in plan.stops if not stop.is_on(path)]
    return Pick(path, notes, unmet, alternatives=[planned.points] if len(planned.points) > 1 else [], model_plan=record)


def _places(plan: Plan, limit_m: float) -> list[tuple[str, LatLon]]:
    """The stops, then the sought places that are least out of the way."""
    region, pois = plan.region, plan.region.network.store.pois
    listed = [(stop.name, stop.points[0]) for stop in plan.stops if stop.points]
    for name in (name for name in plan.preference.seek if feature(name).measure == "places"):
        places = region.surroundings.places(name)
        through_m = np.hypot(*(places.xy - region.start.xy).T) + np.hypot(*(places.xy - region.end.xy).T)
        order = np.argsort(distances_to_line(places.xy, plan.plain.xy))
        within = order[through_m[order] <= limit_m]
        within = within[np.sort(np.unique(places.item[within], return_index=True)[1])]
        most = max(_MOST_PLACES // len(plan.preference.seek), 1)
        for row in places.rows[within[:: len(within) // most + 1]].tolist():
            label = f"{pois.tags(row).get('name', '')} ({name})".strip()
            listed.append((label, LatLon(float(pois.lat[row]), float(pois.lon[row]))))
    return listed


def _following(plan: Plan, points: Floats, limit_m: float) -> tuple[Path, int]:
    """The shortest legal route by the points in order, leaving out each that would overrun or double back."""
    search, starts, ends = open_search(plan.region)
    network, stops, path = search.network, list[Stop](), None
    for lat, lon in points.tolist():
        stop = Stop("", terminals_near(network, LatLon(lat, lon), _OFF_STREET_M, spread_m=3.0), np.zeros(0, int))
        legs = legs_by(search, starts, [*stops, stop], ends) if stop.terminals else None
        if legs and joined(legs).length_m <= limit_m and not retraced_m(joined(legs)):
            stops, path = [*stops, stop], joined(legs)
    return path or search.best_path(starts, ends) or plan.plain, len(stops)
