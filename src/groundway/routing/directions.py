"""Street-by-street directions."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from groundway.core.geo.lines import distances_along, headings_deg, points_at
from groundway.core.geo.sphere import compass, wrap_deg
from groundway.graph.network import Network
from groundway.graph.search import Path
from groundway.maps.access import ROAD_CLASSES, Trait

_UNNAMED = {
    "steps": "the steps",
    "footway": "a footway",
    "path": "a path",
    "track": "a track",
    "cycleway": "a cycleway",
    "pedestrian": "a pedestrian street",
    "service": "a service road",
    "motorway": "a motorway",
}
_SIGHT_M = 12.0  # a turn is judged over this distance, so that the jog across a street isn't one
_SHORTEST_STEP_M = 15.0
_SLIVER_M = 1.0  # of a way that an end only touches
_TURN_DEG = 55.0

Turn = Literal["straight", "slight_left", "left", "sharp_left", "slight_right", "right", "sharp_right", "u_turn"]
# The largest angle of each turn, its words, and its name to the left and to the right.
_TURNS: tuple[tuple[float, str, Turn, Turn], ...] = (
    (25, "Continue", "straight", "straight"),
    (_TURN_DEG, "Bear {}", "slight_left", "slight_right"),
    (135, "Turn {}", "left", "right"),
    (172, "Turn sharp {}", "sharp_left", "sharp_right"),
    (np.inf, "Turn back", "u_turn", "u_turn"),
)


@dataclass(frozen=True)
class Direction:
    """Do `instruction` at this point, then go on for `length_m`. `street` is "" where the way has no name."""

    instruction: str
    street: str
    length_m: float
    lat: float
    lon: float
    turn: Turn


def directions(path: Path) -> tuple[Direction, ...]:
    if not path.length_m:
        return ()
    network, run = path.network, path.metres > 0
    edges, metres = path.edges[run].tolist(), path.metres[run]
    at_m = (np.cumsum(metres) - metres) * distances_along(path.xy)[-1] / path.length_m
    before, here, after = (points_at(path.xy, at_m + shift_m) for shift_m in (-_SIGHT_M, 0, _SIGHT_M))
    heading = headings_deg(after - here)
    angle = wrap_deg(heading - headings_deg(here - before))
    ways = [_way_name(network, edge) for edge in edges]
    firsts = _steps(ways, metres.tolist(), angle.tolist())
    lat, lon = network.frame.to_lat_lon(here)
    steps = []
    for number, (first, named, length_m) in enumerate(firsts):
        words, turn = _turn(angle[first] if number else 0)
        if not number:
            instruction = f"Head {compass(heading[first])} on {ways[named]}"
        else:
            stays = ways[named] == ways[firsts[number - 1][1]] and network.name(edges[named])
            instruction = f"{words} {'to stay on' if stays else 'onto'} {ways[named]}"
        position = round(float(lat[first]), 7), round(float(lon[first]), 7)
        steps.append(Direction(instruction, network.name(edges[named]), round(length_m, 1), *position, turn))
    return tuple(steps)


def _steps(ways: list[str], metres: list[float], angles_deg: list[float]) -> list[tuple[int, int, float]]:
    """Each step's first arc, the arc that names it, and its length. A few metres of another way join what follows."""
    steps = [(0, 0, 0.0)]
    for arc, (way, length_m) in enumerate(zip(ways, metres, strict=True)):
        first, named, so_far_m = steps[-1]
        is_slight = so_far_m < (_SLIVER_M if ways[named] == _UNNAMED["steps"] else _SHORTEST_STEP_M)
        if way == ways[named] and (is_slight or abs(angles_deg[arc]) < _TURN_DEG or way == "the roundabout"):
            steps[-1] = (first, named, so_far_m + length_m)
        elif not is_slight:
            steps.append((arc, arc, length_m))
        elif (
            len(steps) > 1 and way == ways[steps[-2][1]] and max(abs(angles_deg[at]) for at in (first, arc)) < _TURN_DEG
        ):
            steps[-2:] = [(*steps[-2][:2], steps[-2][2] + so_far_m + length_m)]
        else:
            steps[-1] = (first, arc, so_far_m + length_m)
    if len(steps) > 1 and steps[-1][2] < _SLIVER_M:
        steps[-2:] = [(*steps[-2][:2], steps[-2][2] + steps[-1][2])]
    return steps


def _way_name(network: Network, edge: int) -> str:
    kind, traits = ROAD_CLASSES[network.road_class[edge]], Trait(int(network.traits[edge]))
    if Trait.ROUNDABOUT in traits:
        return "the roundabout"
    if kind == "steps":
        return _UNNAMED[kind]
    unnamed = "the sidewalk" if Trait.SIDEWALK in traits else "a ramp" if Trait.LINK in traits else _UNNAMED.get(kind)
    return network.name(edge) or unnamed or "an unnamed road"


def _turn(angle_deg: float) -> tuple[str, Turn]:
    _, words, left, right = next(turn for turn in _TURNS if abs(angle_deg) < turn[0])
    return (words.format("right"), right) if angle_deg > 0 else (words.format("left"), left)
