"""The best routes for a preference: between two places within a detour, or round from one at a given length."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from groundway.core.errors import LimitError
from groundway.core.geo.arrays import Floats
from groundway.core.geo.sphere import LatLon
from groundway.graph.search import Path, Search, Terminal, terminals
from groundway.language.wishes.preference import Preference
from groundway.places.names.on_map import suggestion
from groundway.places.place import Place
from groundway.routing.search.improving import Candidate, Improver
from groundway.routing.search.loops import AIM, TOLERANCE, flaw, loop_endings
from groundway.routing.search.objective import objective_for
from groundway.routing.search.paths import joined, split, without
from groundway.routing.search.region import NoRouteError, Region, TravellerMap
from groundway.routing.search.stretches import appealing, arcs_within
from groundway.routing.search.via import Stop, find_stop, fit_stop, without_retracing

# Keeps a route within its budget when its length is rounded, or measured by another formula.
_BUDGET_MARGIN = 0.9985
_LOOPS_IMPROVED = 2
_LOOP_LEGS = 3


@dataclass(frozen=True)
class Plan:
    """`plain` is the shortest route, or the round trip that no wish has shaped. The best candidate is first."""

    region: Region
    plain: Path
    candidates: list[Candidate]
    stops: list[Stop]
    unmet: list[str]
    preference: Preference
    in_reach: frozenset[str]  # the features that some way within the budget has
    asked_m: float | None = None  # of a round trip

    @property
    def plain_name(self) -> str:
        return "plain round trip" if self.asked_m else "shortest route"


@dataclass(frozen=True)
class Pick:
    """The path that becomes the route. `alternatives` are drawn beside it, as rows of (lat, lon)."""

    path: Path
    notes: list[str] = field(default_factory=list)
    unmet: list[str] = field(default_factory=list)
    explanation: str | None = None
    alternatives: list[Floats] = field(default_factory=list)
    model_plan: dict[str, Any] | None = None


def plan_trip(usable_map: TravellerMap, start: Place, end: Place, largest_detour: float) -> Plan:
    preference = usable_map.preference
    has_wishes = preference != Preference(max_detour=preference.max_detour)
    region, shortest = usable_map.around_trip(start, end, preference.max_detour if has_wishes else 1.0)
    limit_m = budget_m(shortest, preference)
    search, starts, ends = open_search(region)
    allowed = search.best_path(starts, ends) if region.closed[shortest.edges].any() else shortest
    if allowed is None or allowed.length_m > limit_m:
        raise _excluded_error(usable_map, start, end, largest_detour)
    stops, legs, unmet = _by_stops(
        search, starts, ends, preference, limit_m, partial(_detour_remedy, shortest.length_m, largest_detour)
    )
    legs = without_retracing(search, legs or [allowed], limit_m)
    improver = _improver(region, preference, stops, shortest, limit_m)
    found = improver.candidates(legs) if improver.objective.goals else [improver.rated(joined(legs))]
    found.sort(key=lambda candidate: -candidate.merit)
    return Plan(region, shortest, found, stops, unmet, preference, improver.objective.features)


def plan_round_trip(usable_map: TravellerMap, start: LatLon, length_m: float) -> Plan:
    preference, limit_m = usable_map.preference, length_m * (1 + TOLERANCE)
    region = usable_map.around_loop(start, limit_m)
    search, home, _ = open_search(region)
    stops, legs, unmet = _by_stops(search, home, home, preference, limit_m, lambda _: "Ask for a longer round trip.")
    lead = legs[:-1]
    loops = [[*lead, ending] for ending in loop_endings(search, home, lead, length_m)] + ([legs] if stops else [])
    if not loops:
        raise NoRouteError(
            f"No {region.network.profile} way leads out from the start and back. "
            "Move the start, or exclude fewer kinds of way."
        )
    plain = min(loops, key=lambda loop: flaw(joined(loop), length_m))
    improver = _improver(region, preference, stops, joined(plain), limit_m)
    found = _better_loops(improver, plain, length_m) if improver.objective.goals else [improver.rated(joined(plain))]
    return Plan(region, joined(plain), found, stops, unmet, preference, improver.objective.features, length_m)


def budget_m(shortest: Path, preference: Preference) -> float:
    return shortest.length_m * max(preference.max_detour * _BUDGET_MARGIN, 1.0) + 1e-6


def _better_loops(improver: Improver, plain: list[Path], length_m: float) -> list[Candidate]:
    def standing(candidate: Candidate) -> float:
        return flaw(candidate.path, length_m) - candidate.merit

    lead, pleasant = plain[:-1], appealing(improver.search, improver.objective, 1.0)
    endings = [plain[-1], *loop_endings(pleasant, improver.starts, lead, length_m)]
    endings.sort(key=lambda ending: standing(improver.rated(joined([*lead, ending]))))
    found = []
    for ending in endings[:_LOOPS_IMPROVED]:
        now_m = joined([*lead, ending]).length_m
        within = replace(improver, limit_m=max(now_m, length_m * (1 + AIM)), least_m=min(now_m, length_m * (1 - AIM)))
        found += within.candidates([*lead, *split(ending, _LOOP_LEGS)])
    return sorted(found, key=standing)


def open_search(region: Region) -> tuple[Search, list[Terminal], list[Terminal]]:
    network = region.network
    return without(region.search, region.closed), terminals(network, region.start), terminals(network, region.end)


def _improver(region: Region, preference: Preference, stops: list[Stop], plain: Path, limit_m: float) -> Improver:
    """Only the edges that a route within the limit can reach are measured, so only those stay open."""
    search, starts, ends = open_search(region)
    streets = [stop.edges for stop in stops if len(stop.edges)]
    usable = np.zeros(len(region.network), bool)
    if preference.seek or preference.avoid or "steep" in preference.exclude or streets:
        usable = np.asarray(arcs_within(search, starts, ends, limit_m).reshape(-1, 2).any(axis=1))
    usable[[terminal.arc >> 1 for terminal in (*starts, *ends)]] = usable[plain.edges] = True
    objective = objective_for(preference, region.surroundings, np.flatnonzero(usable), plain, streets)
    return Improver(without(search, ~usable), objective, starts, ends, limit_m)


def _by_stops(
    search: Search,
    starts: list[Terminal],
    ends: list[Terminal],
    preference: Preference,
    limit_m: float,
    remedy: Callable[[float], str],
) -> tuple[list[Stop], list[Path], list[str]]:
    """The named stops that fit within the limit, the legs between them, and why any others don't."""
    network, store = search.network, search.network.store
    stops: list[Stop] = []
    legs: list[Path] = []
    unmet = [
        f"The map has no street named {name!r} to keep off{suggestion(store, name, streets_only=True)}."
        for name in preference.not_via
        if not len(store.streets.named(name))
    ]
    for name in preference.via:
        stop = find_stop(network, name)
        fitted = fit_stop(search, starts, stops, stop, ends, limit_m) if stop else None
        if stop is None:
            unmet.append(f"The map has no place or street named {name!r}{suggestion(store, name)}, so it was dropped.")
        elif fitted is None:
            unmet.append(f"{name!r} is too far off, or no allowed way leads by it, so it was dropped.")
        elif (needed_m := joined(fitted[1]).length_m) > limit_m:
            unmet.append(f"Going by {name!r} takes {needed_m:,.0f} m, so it was dropped. {remedy(needed_m)}")
        else:
            stops, legs = fitted
    return stops, legs, unmet


def _excluded_error(usable_map: TravellerMap, start: Place, end: Place, largest_detour: float) -> NoRouteError:
    """Look farther than the budget, to say what the exclusions would cost."""
    preference = usable_map.preference
    excluded = ", ".join([*(name.replace("_", " ") for name in preference.exclude), *preference.not_via])
    try:
        region, shortest = usable_map.around_trip(start, end, largest_detour)
    except LimitError:
        return NoRouteError(f"No route within the detour keeps off {excluded}. Raise `max_detour`, or avoid instead.")
    search, starts, ends = open_search(region)
    allowed = search.best_path(starts, ends)
    if allowed is None:
        return NoRouteError(
            f"Every route of up to {largest_detour:g} times the shortest uses {excluded}. "
            'Say "avoid" to get the route with the least.'
        )
    remedy = _detour_remedy(shortest.length_m, largest_detour, allowed.length_m)
    return NoRouteError(
        f"The shortest route without {excluded} is {allowed.length_m:,.0f} m, against {shortest.length_m:,.0f} m: "
        f"over the detour of {preference.max_detour:g}. {remedy}"
    )


def _detour_remedy(shortest_m: float, largest_detour: float, needed_m: float) -> str:
    detour = math.ceil(100 * needed_m / max(shortest_m, 1e-9) / _BUDGET_MARGIN) / 100
    if detour > largest_detour:
        return f"That is past the largest detour, {largest_detour:g}."
    return f"Allow it with `max_detour` {detour:g}."
