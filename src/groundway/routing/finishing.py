"""From a plan's candidates to one route: chosen, measured, and with every shortfall put in words."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from groundway.core.geo.activities import Activity
from groundway.core.geo.arrays import Floats
from groundway.graph.search import Path
from groundway.language.wishes.features import FEATURES
from groundway.language.wishes.preference import Reading
from groundway.maps.sources import Map
from groundway.routing.directions import directions
from groundway.routing.gains import Gain, measure_gains
from groundway.routing.result import Drawing, Route
from groundway.routing.search.loops import TOLERANCE, flaw
from groundway.routing.search.paths import retraced_m
from groundway.routing.search.trips import Plan

if TYPE_CHECKING:
    from groundway.models.chat import ChatModel

_MOST_OPTIONS = 3
_MOST_SHARED = 0.85  # routes that share more of their length are one option
_LEAST_MERIT_SHARE = 0.5
_NOTED_SNAP_M = 25.0
_NOTED_RETRACE_M = 25.0


@dataclass(frozen=True)
class Request:
    """`wish` is the user's own words, or the preference spelled out. Only a round trip has a `length_m`."""

    street_map: Map
    activity: Activity
    wish: str
    reading: Reading
    length_m: float | None

    @property
    def plain_name(self) -> str:
        return "plain round trip" if self.length_m else "shortest route"


@dataclass(frozen=True)
class Pick:
    path: Path
    notes: list[str] = field(default_factory=list)
    unmet: list[str] = field(default_factory=list)
    explanation: str | None = None
    alternatives: list[Floats] = field(default_factory=list)
    model_plan: dict[str, Any] | None = None


def picked(request: Request, plan: Plan, model: "ChatModel | None") -> Pick:
    """The candidate that scored best, or the one that a model prefers."""
    best = plan.candidates[0]
    if model is None or not len(best.gains):
        return Pick(best.path)
    from groundway.routing.choosing import Option, choose

    paths = _options(request, plan)
    options = [Option(path, _gains(request, plan, path)) for path in paths]
    choice = choose(model, request.wish, options, plan.plain, request.plain_name)
    path = paths.pop(choice.option)
    notes = [choice.note] if choice.note else []
    return Pick(path, notes, explanation=choice.explanation, alternatives=[_points(other) for other in paths])


def planned_by_model(request: Request, plan: Plan, model: "ChatModel") -> Pick:
    from groundway.routing.two_stage import plan_with_model

    planned = plan_with_model(
        request.street_map, plan, request.activity, request.wish, request.reading.preference, model
    )
    notes, unmet = ([planned.note], []) if planned.followed else ([], [planned.note])
    unmet += [f"The model's plan doesn't go by {stop.name!r}." for stop in plan.stops if not stop.is_on(planned.path)]
    own_line = [planned.points] if len(planned.points) > 1 else []
    return Pick(planned.path, notes, unmet, alternatives=own_line, model_plan=planned.record)


def finished(request: Request, plan: Plan, pick: Pick, method: str) -> Route:
    region, path, gains = plan.region, pick.path, _gains(request, plan, pick.path)
    unmet = [*_unread(request.reading), *plan.unmet, *pick.unmet, *_missed_length(request, path)]
    unmet += filter(None, (gain.shortfall(request.plain_name) for gain in gains))
    places = _places_passed(request, plan, path)
    return Route(
        activity=request.activity,
        method=method,
        status="partly met" if unmet else "met",
        points=_points(path),
        length_m=round(path.length_m, 1),
        shortest_length_m=None if request.length_m else round(plan.plain.length_m, 1),
        asked_length_m=request.length_m,
        snap_m=(round(region.start.distance_m, 1), round(region.end.distance_m, 1)),
        reading=request.reading,
        gains=gains,
        directions=directions(path),
        notes=(*request.reading.notes, *unmet, *pick.notes, *_remarks(request, plan, path)),
        explanation=pick.explanation,
        model_plan=pick.model_plan,
        _drawing=Drawing(region.network.store, request.street_map.path, _points(plan.plain), pick.alternatives, places),
    )


def _options(request: Request, plan: Plan) -> list[Path]:
    """The best candidate, and the next best that differ from it and keep at least half of its gain."""
    best, *others = plan.candidates
    paths = [best.path]
    for candidate in others:
        path = candidate.path
        shared_m = max(path.metres @ np.isin(path.edges, other.edges) for other in paths)
        worthwhile = candidate.gains.sum() >= _LEAST_MERIT_SHARE * best.gains.sum()
        as_round = not request.length_m or flaw(path, request.length_m) <= flaw(best.path, request.length_m) + 0.3
        if worthwhile and as_round and shared_m < _MOST_SHARED * path.length_m and len(paths) < _MOST_OPTIONS:
            paths.append(path)
    return paths


def _gains(request: Request, plan: Plan, path: Path) -> tuple[Gain, ...]:
    return measure_gains(request.reading.preference, plan.stops, plan.region.survey, path, plan.plain)


def _points(path: Path) -> Floats:
    """Without repeats, but two points at least, as a line needs."""
    points = np.column_stack(path.lat_lon()).round(7)
    moved = np.append(True, np.diff(points, axis=0).any(axis=1))
    return points[moved] if moved.sum() > 1 else points[[0, -1]]


def _unread(reading: Reading) -> list[str]:
    words = ", ".join(reading.unknown_words)
    return [f"Not understood: {words}. Use `model`, or the words of `features`."] if words else []


def _missed_length(request: Request, path: Path) -> list[str]:
    if not request.length_m or abs(path.length_m / request.length_m - 1) <= TOLERANCE:
        return []
    return [
        f"Missed the length: the round trip is {path.length_m:,.0f} m, not within {TOLERANCE:.0%} of "
        f"{request.length_m:,.0f} m. No nearer loop was found on the ways here; try another length or start."
    ]


def _remarks(request: Request, plan: Plan, path: Path) -> list[str]:
    snaps = {"start": plan.region.start} | ({} if request.length_m else {"end": plan.region.end})
    remarks = [
        f"The {name} is {snap.distance_m:.0f} m from the nearest usable way, where the route {name}s."
        for name, snap in snaps.items()
        if snap.distance_m > _NOTED_SNAP_M
    ]
    if (again_m := retraced_m(path)) > _NOTED_RETRACE_M:
        remarks.append(f"{again_m:,.0f} m are travelled twice, for want of another way.")
    return remarks


def _places_passed(request: Request, plan: Plan, path: Path) -> list[tuple[str, float, float]]:
    survey, pois = plan.region.survey, plan.region.network.store.pois
    passed: dict[int, str] = {}
    for name in request.reading.preference.seek:
        if FEATURES[name].kind == "places" and name != "variety":
            places = survey.places(name)
            passed |= {row: pois.tags(row).get("name", name) for row in places.rows[places.near(path.xy)].tolist()}
    stops = [(stop.name, *stop.points[0]) for stop in plan.stops if len(stop.points) == 1]
    return [*((label, float(pois.lat[row]), float(pois.lon[row])) for row, label in passed.items()), *stops]
