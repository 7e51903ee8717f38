"""The six ways of showing a road slice to a model that the GlobalTrace paper compares."""

import json
from collections.abc import Sequence
from typing import Literal, NamedTuple

from groundway.core.errors import InputError
from groundway.core.geo.sphere import bearing_deg
from groundway.models.prompts import quoted
from groundway.planner.road_slice import Road, RoadSlice

WINDS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_LONGEST_NAME = 60


class Context(NamedTuple):
    network: Literal["none", "raw", "graph"]
    is_direct: bool = False  # one call for the coordinates, with no plan
    has_geometry: bool = False
    has_directions: bool = False


CONTEXTS = {
    "no-network": Context("none", is_direct=True),
    "raw-direct": Context("raw", is_direct=True),
    "raw": Context("raw"),
    "adjacency": Context("graph", has_geometry=True),
    "topology": Context("graph"),
    "topology-direction": Context("graph", has_directions=True),
}
DEFAULT_CONTEXT = "topology-direction"


def checked_context(name: str) -> Context:
    if name not in CONTEXTS:
        raise InputError(f"Unknown context {name!r}. Choose one of: {', '.join(CONTEXTS)}.")
    return CONTEXTS[name]


def network_text(roads: RoadSlice, context: Context) -> str:
    if context.network == "none":
        return ""
    if not roads.roads:
        return "The map has no roads here."
    if context.network == "raw":
        return "\n".join(["Roads:", *_raw_ways(roads)])
    lines = ["Roads:", *(_road_line(roads, road, context) for road in roads.roads.values()), "Intersections:"]
    for stop, (point, _) in roads.intersections.items():
        lines.append(f"{stop} {coordinates(point)}" + (f" {wind(point, roads.end)}" if context.has_directions else ""))
    return "\n".join(lines)


def coordinates(point: Sequence[float]) -> str:
    """To about a metre."""
    return f"{point[0]:.5f},{point[1]:.5f}"


def wind(origin: Sequence[float], target: Sequence[float]) -> str:
    return WINDS[round(float(bearing_deg(origin[0], origin[1], target[0], target[1])) / 45) % 8]


def road_title(road: Road) -> str:
    words = [road.id, quoted(road.name, limit=_LONGEST_NAME) if road.name else "", _word(road.kind)]
    return " ".join(filter(None, [*words, "oneway" * road.is_oneway]))


def _road_line(roads: RoadSlice, road: Road, context: Context) -> str:
    points = road.points.tolist()
    line = road_title(road)
    if context.has_directions and points[0] != points[-1]:
        line += f" {wind(points[0], points[-1])}"
    line += ":" + "".join(f" {stop}{_others_at(roads, stop, road)}" for stop in roads.stops(road))
    # A station has no intersections to place it by, so it keeps its one point in every context.
    if context.has_geometry or len(points) == 1:
        line += " | " + " ".join(map(coordinates, points))
    return line


def _others_at(roads: RoadSlice, stop: str, road: Road) -> str:
    if stop not in roads.intersections:
        return ""
    return f"({','.join(other for other in roads.intersections[stop].roads if other != road.id)})"


def _raw_ways(roads: RoadSlice) -> list[str]:
    """One way a line, shaped as Overpass sends it: every node has an id, and nothing says which are shared."""
    lines, last_node = [], len(roads.intersections)
    for road in roads.roads.values():
        nodes = []
        for index in range(len(road.points)):
            last_node += index not in road.intersections
            nodes.append(road.intersections.get(index, f"J{last_node}"))
        tags = {json.loads(quoted(key)): json.loads(quoted(value)) for key, value in road.tags.items()}
        geometry = [{"lat": round(lat, 5), "lon": round(lon, 5)} for lat, lon in road.points.tolist()]
        way = {"type": "way", "id": road.id, "nodes": nodes, "geometry": geometry, "tags": tags}
        lines.append(json.dumps(way, ensure_ascii=False, separators=(",", ":")))
    return lines


def _word(value: str) -> str:
    """A tag's value, bare if it is an ordinary one."""
    return value if value.isascii() and value.isidentifier() and len(value) < 30 else quoted(value, limit=30)
