"""What a route gives on each wish, measured beside the plain route."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from groundway.graph.search import Path
from groundway.places.along_ways.features import feature
from groundway.routing.search.trips import Plan

Stance = Literal["seek", "avoid", "exclude", "via", "detail"]
# Tags that are often missing: the metres with the tag, against it and without it are told apart.
_OFTEN_UNTAGGED = {"lit": "unlit", "unlit": "lit"}


@dataclass(frozen=True)
class Gain:
    """`route` and `shortest` are counts or metres, as `unit` says. A "detail" only explains another row."""

    feature: str
    stance: Stance
    label: str
    unit: Literal["count", "m"]
    route: float
    shortest: float
    route_share: float | None = None
    shortest_share: float | None = None


def measure_gains(plan: Plan, path: Path) -> tuple[Gain, ...]:
    stances: dict[str, Stance] = {**plan.preference.stances}
    for name in stances.keys() & _OFTEN_UNTAGGED:
        stances.setdefault(_OFTEN_UNTAGGED[name], "detail")
    routes = (path, plan.plain)
    amounts = {name: [plan.region.surroundings.amount(name, route) for route in routes] for name in stances}
    gains = [
        Gain(name, stance, feature(name).label, "count", amounts[name][0], amounts[name][1])
        if feature(name).measure == "places"
        else _in_metres(name, stance, feature(name).label, amounts[name], routes)
        for name, stance in stances.items()
    ]
    if "lit" in amounts:
        untagged_m = [route.length_m - amounts["lit"][at] - amounts["unlit"][at] for at, route in enumerate(routes)]
        gains.append(_in_metres("lit_untagged", "detail", "metres with no lighting tag", untagged_m, routes))
    if "steep" in amounts and (relief := plan.region.surroundings.relief):
        ascents_m = [round(float(np.nansum(np.diff(relief.along(route)[1]).clip(0))), 1) for route in routes]
        gains.append(Gain("ascent", "detail", "metres of ascent", "m", ascents_m[0], ascents_m[1]))
    for stop in plan.stops:
        if len(stop.edges):
            on_street_m = [float(route.metres @ np.isin(route.edges, stop.edges)) for route in routes]
            gains.append(_in_metres(stop.name, "via", f"metres on {stop.name}", on_street_m, routes))
    return tuple(gains)


def _in_metres(name: str, stance: Stance, label: str, metres: list[float], routes: tuple[Path, Path]) -> Gain:
    metres = [max(amount, 0.0) for amount in metres]
    shares = [
        round(amount / route.length_m, 3) if route.length_m else None
        for amount, route in zip(metres, routes, strict=True)
    ]
    return Gain(name, stance, label, "m", round(metres[0], 1), round(metres[1], 1), shares[0], shares[1])
