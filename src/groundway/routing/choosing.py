"""Which of a plan's candidates becomes the route: the one that scored best, or the one that a model prefers."""

import numpy as np

from groundway.graph.search import Path
from groundway.models.asking import Asker
from groundway.models.chat import ChatModel
from groundway.models.prompts import quoted
from groundway.planner.choosing import Shown, choose_route
from groundway.routing.gains import Gain, measure_gains
from groundway.routing.search.loops import flaw
from groundway.routing.search.trips import Pick, Plan

_MOST_OPTIONS = 3
_MOST_SHARED = 0.85  # routes that share more of their length are one option
_LEAST_MERIT_SHARE = 0.5


def picked_by_model(plan: Plan, wish: str, model: ChatModel) -> Pick:
    asker, paths = Asker(model), _options(plan)
    background = f"Wish: {quoted(wish, limit=300)}\nFor comparison, the {plan.plain_name}: {_facts(plan, plan.plain)}"
    routes = [Shown(_facts(plan, path), path.length_m) for path in paths]
    choice = choose_route(asker, asker.prompt("groundway.routing", "choose"), background, routes)
    path = paths.pop(choice.route or 0)
    others = [np.column_stack(other.lat_lon()) for other in paths]
    if choice.route is None:
        return Pick(path, [f"This is the route that scored best: {choice.reason}."], alternatives=others)
    return Pick(path, explanation=choice.reason or None, alternatives=others)


def _options(plan: Plan) -> list[Path]:
    """The best candidate, and the next best that differ from it and keep at least half of its gain."""
    best, *others = plan.candidates
    paths, asked_m = [best.path], plan.asked_m
    for candidate in others:
        path = candidate.path
        shared_m = max(path.metres @ np.isin(path.edges, other.edges) for other in paths)
        worthwhile = candidate.gains.sum() >= _LEAST_MERIT_SHARE * best.gains.sum()
        as_round = not asked_m or flaw(path, asked_m) <= flaw(best.path, asked_m) + 0.3
        if worthwhile and as_round and shared_m < _MOST_SHARED * path.length_m and len(paths) < _MOST_OPTIONS:
            paths.append(path)
    return paths


def _facts(plan: Plan, path: Path) -> str:
    gains = [_amount(gain) for gain in measure_gains(plan, path) if gain.stance != "detail"]
    return ", ".join([f"{path.length_m:.0f} m long ({round(path.length_m) - round(plan.plain.length_m):+d} m)", *gains])


def _amount(gain: Gain) -> str:
    label = quoted(gain.label) if gain.stance == "via" else gain.label
    return f"{gain.route:.0f} {label} ({round(gain.route) - round(gain.shortest):+d})"
