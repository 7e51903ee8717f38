"""How sound a model's plan and its coordinates are, by the GlobalTrace paper's measures. Nothing is mended here."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.core.geo.sphere import bearing_deg, compass, distance_m, wrap_deg
from groundway.planner.contexts import WINDS
from groundway.planner.road_slice import END, START, RoadSlice

JUMP_M = 200.0
_SAME_POINT_M = 1.0  # prompts round coordinates to five decimals, which moves them by up to 0.8 m
_ALSO_NEAR_M = 15.0  # GPS noise: a road this much farther than the nearest may still be the true one
_BEARINGS_DEG = {word: 45 * turn for turn, wind in enumerate(WINDS) for word in (wind.lower(), compass(45 * turn))}


@dataclass(frozen=True, eq=False)
class Step:
    """As the model wrote it: any id may be invented. `points` are rows of (lat, lon), none if that reply failed."""

    road: str
    from_stop: str
    to_stop: str
    direction: str
    description: str
    points: Floats


def check_plan(steps: Sequence[Step], roads: RoadSlice) -> dict[str, float | None]:
    """Shares are in percent. A measure with nothing to measure is None."""
    drawn = [step for step in steps if len(step.points)]
    return {
        "connected": 100.0 * is_connected(steps, roads),
        "pair_connectivity": _percent([roads.meet(first.road, second.road) for first, second in pairwise(steps)]),
        "network_adherence": _percent(_ids_known(steps, roads)),
        "road_adherence": _percent([step.road in roads.roads for step in steps]),
        "geometry_adherence": _percent([known for step in drawn for known in _points_known(step, roads)]),
        "bearing_error_deg": _mean([error for step in drawn if (error := _bearing_error_deg(step)) is not None]),
        "steps": len(steps),
        "jumps": sum(float(distance_m(*a.points[-1], *b.points[0])) > JUMP_M for a, b in pairwise(drawn)),
    }


def is_connected(steps: Sequence[Step], roads: RoadSlice) -> bool:
    """Whether the roads, in order, lead from the start to the end without a break."""
    return (
        bool(steps and roads.roads)
        and _passes(roads, steps[0].road, START)
        and _passes(roads, steps[-1].road, END)
        and all(roads.meet(first.road, second.road) for first, second in pairwise(steps))
    )


def invented_ids(steps: Sequence[Step], roads: RoadSlice) -> int:
    return _ids_known(steps, roads).count(False)


def _passes(roads: RoadSlice, road: str, stop: str) -> bool:
    feet = roads.feet[stop]
    return any(foot.road == road and foot.distance_m <= feet[0].distance_m + _ALSO_NEAR_M for foot in feet)


def _ids_known(steps: Sequence[Step], roads: RoadSlice) -> list[bool]:
    stops = [stop for step in steps for stop in (step.from_stop, step.to_stop) if stop not in (START, END)]
    return [step.road in roads.roads for step in steps] + [stop in roads.intersections for stop in stops]


def _points_known(step: Step, roads: RoadSlice) -> list[bool]:
    """The start and the end count as given, for the model is told to use them."""
    given = np.vstack([roads.start, roads.end, *([roads.roads[step.road].points] if step.road in roads.roads else [])])
    apart_m = distance_m(step.points[:, :1], step.points[:, 1:], *given.T)
    return list((apart_m.min(axis=1) <= _SAME_POINT_M).tolist())


def _bearing_error_deg(step: Step) -> float | None:
    stated = _BEARINGS_DEG.get("".join(filter(str.isalpha, step.direction.lower())))
    if stated is None or (step.points[0] == step.points[-1]).all():
        return None
    return abs(float(wrap_deg(bearing_deg(*step.points[0], *step.points[-1]) - stated)))


def _percent(flags: Sequence[bool]) -> float | None:
    return _mean([100.0 * flag for flag in flags])


def _mean(values: Sequence[float]) -> float | None:
    return sum(values) / len(values) if values else None
