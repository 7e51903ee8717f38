"""The roads around a journey, cut out as the GlobalTrace paper does it, under short ids."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from groundway.core.geo.activities import Activity
from groundway.core.geo.arrays import Floats
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.lines import nearest_on_segments
from groundway.core.geo.sphere import LatLon
from groundway.maps.access import Tags
from groundway.maps.sources import Map
from groundway.maps.store import MapStore

START, END = "START", "END"
_SMALL_GAP_M, _SMALL_BUFFER_M, _LARGE_BUFFER_M = 500.0, 150.0, 500.0

# The paper's lists. It admits `road` only on foot; here all do, since some maps hold nothing else.
_STREETS = {"road", "residential", "service", "unclassified", "tertiary", "secondary", "primary"}
_BY_BICYCLE = _STREETS | {"cycleway", "path", "living_street", "track"}
_ON_FOOT = _BY_BICYCLE | {"footway", "pedestrian", "steps", "bridleway", "trunk"}
_BY_MOTOR = _STREETS | {"motorway", "trunk"}
_HIGHWAYS = {"walking": _ON_FOOT, "hiking": _ON_FOOT, "cycling": _BY_BICYCLE, "driving": _BY_MOTOR, "bus": _BY_MOTOR}
_STATIONS = {"public_transport": {"station", "platform", "stop_position"}, "railway": {"station", "subway_entrance"}}


@dataclass(frozen=True, eq=False)
class Road:
    """An unbroken run of one OSM way, or a station as a single point."""

    id: str
    tags: Tags
    points: Floats  # rows of (lat, lon)
    intersections: Mapping[int, str]  # by the index of their point

    @property
    def name(self) -> str:
        return self.tags.get("name") or self.tags.get("ref", "")

    @property
    def kind(self) -> str:
        return next(self.tags[key] for key in ("highway", "railway", "route", "public_transport") if key in self.tags)

    @property
    def is_oneway(self) -> bool:
        """If so, travel follows the order of `points`."""
        implied = self.tags.get("junction") in ("roundabout", "circular") or self.kind == "motorway"
        return self.tags.get("oneway", "yes" if implied else "no") in ("yes", "true", "1")


class Intersection(NamedTuple):
    point: LatLon
    roads: tuple[str, ...]


class Foot(NamedTuple):
    """Where a road passes closest to a point. `position` counts the road's points, with a fraction."""

    road: str
    position: float
    distance_m: float


@dataclass(frozen=True, eq=False)
class RoadSlice:
    start: LatLon
    end: LatLon
    roads: Mapping[str, Road]
    intersections: Mapping[str, Intersection]
    feet: Mapping[str, list[Foot]]  # under START and END: one for every road, nearest first

    def point(self, stop: str) -> LatLon | None:
        """Where an intersection, the start or the end is; None for an unknown id."""
        if stop in self.intersections:
            return self.intersections[stop].point
        return {START: self.start, END: self.end}.get(stop)

    def stops(self, road: Road) -> list[str]:
        """A road's intersections in order, with the start or the end among them if this is its nearest road."""
        placed = [(float(index), stop) for index, stop in road.intersections.items()]
        placed += [(feet[0].position, stop) for stop, feet in self.feet.items() if feet[0].road == road.id]
        return [stop for _, stop in sorted(placed)]

    def meet(self, first: str, second: str) -> bool:
        """Whether both roads exist and are one road or share an intersection."""
        if first not in self.roads:
            return False
        crossings = self.roads[first].intersections.values()
        return first == second or any(second in self.intersections[stop].roads for stop in crossings)


class _Run(NamedTuple):
    tags: Tags
    points: Floats
    nodes: dict[int, int]  # OSM ids at the ends of its edges, by the index of their point


def gap_buffer_m(length_m: float) -> float:
    """How far a slice reaches beyond the ends of a gap of this length."""
    return _SMALL_BUFFER_M if length_m <= _SMALL_GAP_M else _LARGE_BUFFER_M


def road_slice(street_map: Map, start: LatLon, end: LatLon, activity: Activity, buffer_m: float) -> RoadSlice:
    """The activity's roads in the box of the two points, widened by `buffer_m`."""
    box = Box.around([start.lat, end.lat], [start.lon, end.lon], buffer_m)
    store = street_map.covering(box, streets_only=activity != "train")
    runs = list(_stations(store, box) if activity == "train" else _ways(store, box, activity))
    roads, intersections = _numbered(runs)
    feet = {START: _feet(roads, start), END: _feet(roads, end)} if roads else {}
    return RoadSlice(start, end, roads, intersections, feet)


def _stations(store: MapStore, box: Box) -> Iterator[_Run]:
    for row in store.pois.within(box).tolist():
        tags = store.pois.tags(row)
        if any(tags.get(key) in values for key, values in _STATIONS.items()):
            yield _Run(tags, np.array([[store.pois.lat[row], store.pois.lon[row]]], float), {})


def _ways(store: MapStore, box: Box, activity: Activity) -> Iterator[_Run]:
    streets, wanted = store.streets, _HIGHWAYS.get(activity)
    edges_of_way = defaultdict(list)
    for row in streets.within(box).tolist():
        if wanted is None or streets.tags(row).get("highway", "").removesuffix("_link") in wanted:
            edges_of_way[int(streets.osm_id[row])].append(row)
    for _, rows in sorted(edges_of_way.items()):
        for chain in _chains({row: streets.nodes[row].tolist() for row in rows}):
            lat, lon, offsets = streets.points(np.array(chain))
            points = np.delete(np.column_stack([lat, lon]), offsets[1:-1], axis=0)
            joints = [0, *(offsets[1:] - np.arange(1, len(offsets))).tolist()]
            nodes = [int(streets.nodes[chain[0], 0]), *streets.nodes[chain, 1].tolist()]
            tags = streets.tags(chain[0])
            if tags.get("oneway") in ("-1", "reverse"):
                tags, points, joints = {**tags, "oneway": "yes"}, points[::-1], [joints[-1] - at for at in joints]
            yield _Run(tags, points, dict(zip(joints, nodes, strict=True)))


def _chains(ends: dict[int, list[int]]) -> Iterator[list[int]]:
    """One way's edges, end to end. A way that leaves the box and comes back makes several chains."""
    while ends:
        arrivals = {last for _, last in ends.values()}
        row = next((row for row, (first, _) in ends.items() if first not in arrivals), min(ends))
        chain, node = [row], ends.pop(row)[1]
        while following := [row for row, (first, _) in ends.items() if first == node]:
            chain.append(following[0])
            node = ends.pop(following[0])[1]
        yield chain


def _numbered(runs: list[_Run]) -> tuple[dict[str, Road], dict[str, Intersection]]:
    visits = Counter(node for run in runs for node in set(run.nodes.values()))
    shared = [node for run in runs for _, node in sorted(run.nodes.items()) if visits[node] > 1]
    stop_of = {node: f"J{number}" for number, node in enumerate(dict.fromkeys(shared), 1)}
    roads: dict[str, Road] = {}
    intersections: dict[str, Intersection] = {}
    for number, run in enumerate(runs, 1):
        stops = {index: stop_of[node] for index, node in sorted(run.nodes.items()) if node in stop_of}
        road = roads[f"R{number}"] = Road(f"R{number}", run.tags, run.points, stops)
        for stop, index in {stop: index for index, stop in stops.items()}.items():
            earlier = intersections[stop].roads if stop in intersections else ()
            intersections[stop] = Intersection(LatLon(*run.points[index].tolist()), (*earlier, road.id))
    return roads, intersections


def _feet(roads: Mapping[str, Road], point: LatLon) -> list[Foot]:
    frame, feet = Frame(point), []
    for road in roads.values():
        line = frame.to_xy(*road.points.T)
        distance, fraction = nearest_on_segments(np.zeros(2), line, np.vstack([line[1:], line[-1:]]))
        nearest = int(distance.argmin())
        feet.append(Foot(road.id, nearest + float(fraction[nearest]), float(distance[nearest])))
    return sorted(feet, key=lambda foot: foot.distance_m)
