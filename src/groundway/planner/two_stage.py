"""The GlobalTrace paper's planner: the model picks roads, then writes each step's coordinates.

Nothing that the model says is repaired, so that the result measures the model.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field

from groundway.core.geo.activities import Activity
from groundway.core.geo.arrays import Floats
from groundway.core.geo.sphere import LatLon, distance_m
from groundway.maps.sources import Map
from groundway.models.asking import Asker, list_schema, object_schema
from groundway.models.chat import ChatModel, Message
from groundway.models.prompts import quoted
from groundway.planner.contexts import (
    DEFAULT_CONTEXT,
    WINDS,
    Context,
    checked_context,
    coordinates,
    network_text,
    road_title,
    wind,
)
from groundway.planner.plan_checks import Step, check_plan, invented_ids
from groundway.planner.road_slice import Road, RoadSlice, gap_buffer_m, road_slice

# Limits that stop a model that repeats itself. Published plans average 4 to 5 steps, but where ways are split at every
# junction a correct plan was seen to need one for each 23 m.
_FEWEST_STEPS_ALLOWED, _MOST_STEPS_ALLOWED, _METRES_PER_STEP = 10, 80, 20
_MOST_DIRECT_POINTS = 60
_TOKENS_PER_STEP, _TOKENS_PER_POINT = 90, 24
_LONGEST_DESCRIPTION = 60
_ID = {"type": "string", "maxLength": 12}  # not a list of the real ids: inventing one is part of what is measured


class _PlannedStep(BaseModel):
    road: str
    from_stop: str = Field(alias="from")
    to_stop: str = Field(alias="to")
    direction: str = ""
    description: str = ""


class _Plan(BaseModel):
    steps: list[_PlannedStep] = Field(min_length=1)


class Points(BaseModel):
    """A line as a model writes it: pairs of lat and lon."""

    points: list[tuple[Annotated[float, Field(ge=-90, le=90)], Annotated[float, Field(ge=-180, le=180)]]]


@dataclass(frozen=True)
class Journey:
    """`notes` is our own text, such as the motion around a gap. `preference` and `places` are quoted as data."""

    start: LatLon
    end: LatLon
    activity: Activity
    length_m: float | None = None
    notes: str = ""
    preference: str = ""
    places: Sequence[tuple[str, LatLon]] = ()


@dataclass(frozen=True, eq=False)
class PlannedRoute:
    """The model's own points, in order; none if it gave nothing usable. The ends are not added."""

    points: Floats  # rows of (lat, lon)
    steps: tuple[Step, ...]
    streets: tuple[str, ...]
    checks: Mapping[str, float | None]  # see plan_checks.check_plan; empty for a direct call
    details: Mapping[str, Any]  # "faults" counts cut_off, broken_json and invented_ids; "prompts" holds hashes


def plan_route(
    street_map: Map,
    journey: Journey,
    model: ChatModel,
    *,
    context: str = DEFAULT_CONTEXT,
    buffer_m: float | None = None,
    seed: int = 0,
    max_tokens: int | None = None,
) -> PlannedRoute:
    """Plan a journey. By default the slice reaches 150 m beyond a journey of up to 500 m, else 500 m."""
    shown, asker = checked_context(context), Asker(model, seed, max_tokens)
    roads = slice_for(street_map, journey, shown, buffer_m)
    opening = opening_messages(asker, journey, roads, shown)
    if shown.is_direct:
        return PlannedRoute(_ask_points(asker, opening, _MOST_DIRECT_POINTS), (), (), {}, asker.details())
    steps = _draw_steps(asker, roads, _ask_plan(asker, opening, journey))
    asker.faults["invented_ids"] += invented_ids(steps, roads)
    points = np.vstack([np.zeros((0, 2)), *(step.points for step in steps)])
    names = [roads.roads[step.road].name for step in steps if len(step.points)]
    streets = tuple(dict.fromkeys(filter(None, names)))
    return PlannedRoute(points, steps, streets, check_plan(steps, roads), asker.details())


def slice_for(street_map: Map, journey: Journey, context: Context, buffer_m: float | None = None) -> RoadSlice:
    if context.network == "none":
        return RoadSlice(journey.start, journey.end, {}, {}, {})
    buffer_m = gap_buffer_m(_length_m(journey)) if buffer_m is None else buffer_m
    return road_slice(street_map, journey.start, journey.end, journey.activity, buffer_m)


def opening_messages(asker: Asker, journey: Journey, roads: RoadSlice, context: Context) -> list[Message]:
    """The first call. What is the same for every journey comes first, so that servers can cache it."""
    instructions = asker.prompt("groundway.planner", "direct" if context.is_direct else "plan", context=context)
    task = asker.prompt(
        "groundway.planner",
        "journey",
        network=network_text(roads, context),
        journey=journey,
        start=coordinates(journey.start),
        end=coordinates(journey.end),
        nearest={stop: feet[0].road for stop, feet in roads.feet.items()},
        bearing=wind(journey.start, journey.end) if context.has_directions else "",
        preference=quoted(journey.preference, limit=500) if journey.preference else "",
        places=[f"{quoted(label)} {coordinates(point)}" for label, point in journey.places],
    )
    return [Message("system", instructions), Message("user", task)]


def _length_m(journey: Journey) -> float:
    return journey.length_m or float(distance_m(*journey.start, *journey.end))


def _ask_plan(asker: Asker, opening: list[Message], journey: Journey) -> list[_PlannedStep]:
    most = min(max(int(_length_m(journey) / _METRES_PER_STEP), _FEWEST_STEPS_ALLOWED), _MOST_STEPS_ALLOWED)
    step = object_schema(
        **{"road": _ID, "from": _ID, "to": _ID},
        direction={"type": "string", "enum": list(WINDS)},
        description={"type": "string", "maxLength": _LONGEST_DESCRIPTION},
    )
    plan = asker.ask(opening, _Plan, object_schema(steps=list_schema(step, most)), most * _TOKENS_PER_STEP)
    return plan.steps[:_MOST_STEPS_ALLOWED] if plan else []


def _draw_steps(asker: Asker, roads: RoadSlice, planned: list[_PlannedStep]) -> tuple[Step, ...]:
    """One call a step. An invented road has no geometry to show, so its step stays without points."""
    steps, position = [], roads.start
    for step in planned:
        points: Floats = np.zeros((0, 2))
        if road := roads.roads.get(step.road):
            points = _ask_points(asker, _step_messages(asker, roads, road, step, position), len(road.points) + 2)
        if len(points):
            position = LatLon(*points[-1].tolist())
        steps.append(Step(**step.model_dump(), points=points))
    return tuple(steps)


def _step_messages(asker: Asker, roads: RoadSlice, road: Road, step: _PlannedStep, position: LatLon) -> list[Message]:
    def stop_name(stop: str) -> str:
        return stop if roads.point(stop) else quoted(stop, limit=12)

    target = roads.point(step.to_stop)
    geometry = [f"[{coordinates(point)}] {road.intersections.get(at, '')}" for at, point in enumerate(road.points)]
    task = asker.prompt(
        "groundway.planner",
        "step",
        road=road_title(road),
        geometry=[line.strip() for line in geometry],
        from_stop=stop_name(step.from_stop),
        to_stop=stop_name(step.to_stop),
        direction=step.direction if step.direction in WINDS else quoted(step.direction, limit=12),
        position=coordinates(position),
        target=coordinates(target) if target else "",
    )
    return [Message("system", asker.prompt("groundway.planner", "coordinates")), Message("user", task)]


def _ask_points(asker: Asker, messages: list[Message], most: int) -> Floats:
    schema = object_schema(points=list_schema(list_schema({"type": "number"}, 2, 2), most))
    reply = asker.ask(messages, Points, schema, (most + 1) * _TOKENS_PER_POINT)
    return np.array(reply.points if reply else [], float).reshape(-1, 2)
