"""The `verified` method: the model plans over a pruned network, and code checks, mends and draws the plan."""

from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from groundway.core.geo.sphere import LatLon
from groundway.graph.network import Network
from groundway.graph.search import Path, Search, Terminal, terminals
from groundway.maps.access import ROAD_CLASSES
from groundway.maps.sources import Map
from groundway.models.asking import Asker, list_schema, object_schema
from groundway.models.chat import ChatModel, Message
from groundway.planner.pruned import MOST_LINKS, PrunedNetwork, prune
from groundway.planner.road_slice import END, START
from groundway.repair.method import Gap, Recovery
from groundway.repair.methods.motion import describe_gap
from groundway.repair.methods.nearby import SNAP_M, along, network_near
from groundway.repair.methods.wording import by_streets, course

_TRIES = 2
_MOST_FAULTS_TOLD = 3
_ALSO_NEAR_M = 15.0  # GPS noise: a way this much farther than the nearest may still be the true one
_COST_PER_SNAP_M = 3.0  # over 1, or a farther way that shortens the route would always win
_SCHEMA = object_schema(route=list_schema({"type": "string", "maxLength": 12}, MOST_LINKS + 1))
_ROOM_TOKENS = 20 + 7 * MOST_LINKS


class _Plan(BaseModel):
    route: list[str]


class _Outcome(NamedTuple):
    plan: list[str]
    tries: int
    is_sound: bool


def verified(
    gap: Gap, street_map: Map, /, *, model: ChatModel, seed: int = 0, max_tokens: int | None = None
) -> Recovery:
    """Whatever the model replies, the result is a connected, legal path."""
    network = network_near(gap, street_map)
    if isinstance(network, str):
        return Recovery((), network)
    pruned = prune(Search(network), _anchors(network, gap.start), _anchors(network, gap.end), gap.length_m)
    if pruned is None:
        return Recovery((), "no way: no legal path joins the ways near the ends of the gap")
    if all(len(onward) <= 1 for onward in pruned.links.values()):
        only = pruned.path(pruned.mended([]))
        return Recovery((along(gap, only),), "the only sensible route, so the model was not asked")
    asker = Asker(model, seed, max_tokens)
    outcome = _plan(asker, gap, pruned)
    route = outcome.plan if outcome.is_sound else pruned.mended(outcome.plan)
    asker.faults["mended"] += not outcome.is_sound
    details = asker.details() | {"tries": outcome.tries}
    return Recovery((along(gap, pruned.path(route)),), _reason(model.name, outcome, route), details)


def _anchors(network: Network, point: LatLon) -> list[Terminal]:
    snaps = network.snaps(network.frame.to_xy(*point), SNAP_M)
    return [
        terminal._replace(cost=_COST_PER_SNAP_M * snap.distance_m)
        for snap in snaps
        if snap.distance_m <= snaps[0].distance_m + _ALSO_NEAR_M
        for terminal in terminals(network, snap)
    ]


def _plan(asker: Asker, gap: Gap, pruned: PrunedNetwork) -> _Outcome:
    """Ask, and ask again with the faults of the first answer."""
    lines = [
        f"{here} leads to {' or '.join(f'{there} ({_described(path)})' for there, path in onward.items())}"
        for here, onward in pruned.links.items()
        if onward
    ]
    task = "\n".join([f"Activity: {gap.activity}", describe_gap(gap), *lines])
    messages = [Message("system", asker.prompt("groundway.repair.methods", "verified")), Message("user", task)]
    plan: list[str] = []
    for attempt in range(1, _TRIES + 1):
        faults = ["The reply was not the JSON asked for."]
        if reply := asker.ask(messages, _Plan, _SCHEMA, _ROOM_TOKENS):
            plan, faults = reply.route, pruned.faults(reply.route)
            asker.faults["invented_ids"] += sum(stop not in pruned.links for stop in plan)
            asker.faults["unsound_plans"] += bool(faults)
        if not faults:
            return _Outcome(plan, attempt, is_sound=True)
        retry = asker.prompt("groundway.repair.methods", "faults", faults=faults[:_MOST_FAULTS_TOLD])
        messages += [Message("assistant", asker.last_text or "(nothing)"), Message("user", retry)]
    return _Outcome(plan, _TRIES, is_sound=False)


def _described(path: Path) -> str:
    kind = ROAD_CLASSES[int(np.bincount(path.network.road_class[path.edges], path.metres + 1e-6).argmax())]
    return f"{path.length_m:.0f} m {course(path.xy, 3)}, {kind}{by_streets(path.street_names(), 1)}"


def _reason(model_name: str, outcome: _Outcome, route: list[str]) -> str:
    if outcome.is_sound:
        return f"planned by {model_name}{' at its second try' if outcome.tries > 1 else ''}, and checked"
    if set(route) & set(outcome.plan) <= {START, END}:
        return f"{model_name} gave no usable plan, so this is the shortest route"
    return f"planned by {model_name}, then mended where its plan was broken"
