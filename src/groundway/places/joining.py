"""Where a point or a place joins the network, for briefs, answers, routes and coverage alike."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import shapely

from groundway.core.errors import OutsideMapError
from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.sphere import LatLon, distance_m
from groundway.graph.network import Network, Snap
from groundway.graph.snapping import MAX_MOVE_M, Joins, join, snap_of
from groundway.graph.start import Start
from groundway.graph.walkers import WALKING, Walker
from groundway.maps.access import ON_FOOT, Trait
from groundway.maps.store import MapStore
from groundway.places.directory import entrances_of, locate
from groundway.places.entrances import MAX_STEP_M, is_ground, point_entrances
from groundway.places.kinds import kinds_of
from groundway.places.obstacles import BLOCKED, Obstacles
from groundway.places.place import Place, place_from_tags
from groundway.places.way_pieces import WayPieces

Origin = LatLon | Place

_SAME_POINT_M = 0.15  # what rounding to six decimals can move a point by
_WIDEST_MEANT_M = 500  # the point of wider grounds, such as a forest, means a spot in them
_OPEN_GROUND = ("green_space", "beach")  # crossed anywhere, so a walk from one is counted from its edge
_POSITION_ERROR_M = 3.0  # a point this near to a wall may have been meant on its other side


class Door(NamedTuple):
    """The snap's `distance_m` is the step between the way and the place."""

    place: Place
    snap: Snap


def doors_of(
    network: Network, places: Sequence[Place], closed: Bools, *, arriving: bool, islands: bool = True
) -> list[Door]:
    """Those that are open. It is an error if a single place has none."""
    needs = {"islands": islands, "arriving": arriving, "leaving": not arriving}
    by_entrances = [place for place in places if place.kinds and (arriving or not _is_left_from_its_middle(place))]
    doors = [door for place in by_entrances if network.profile in ON_FOOT for door in _entrances(network, place)]
    if doors:
        edge, feet = np.array([door.snap.edge for door in doors]), np.array([door.snap.xy for door in doors])
        doors = list(compress(doors, _leads_on(network, edge, feet, closed, **needs)))
    entered = {door.place.osm_id for door in doors}
    for place in (place for place in places if place.osm_id not in entered):
        try:
            doors.append(Door(place, snap_unhindered(network, place.point, closed, **needs)))
        except OutsideMapError:
            if len(places) == 1:
                raise
    return doors


def place_at(store: MapStore | None, point: LatLon) -> Place:
    """A position that was copied from a brief means its place, which is then entered as the brief enters it."""
    if store:
        pois = store.pois
        rows = pois.within(Box.around(*point, 1))
        rows = rows[distance_m(pois.lat[rows], pois.lon[rows], *point) <= _SAME_POINT_M]
        for row, osm_id in zip(rows.tolist(), pois.osm_ids(rows), strict=True):
            if kinds := kinds_of(pois.tags(row)):
                return place_from_tags(osm_id, pois.tags(row), point, kinds)
    return Place("", None, (), *point, feature="point")


def starts_of(store: MapStore, frame: Frame, origin: Origin, walker: Walker = WALKING) -> list[Start]:
    """The doors that a walk leaves by, as a route does. The one with the shortest step is first."""
    place = origin if isinstance(origin, Place) else place_at(store, origin)
    found = locate(store, place, walker.profile) if place.kinds and not _is_left_from_its_middle(place) else None
    width_m = store.pois.area_m2[found[0].rows[found[1]]] ** 0.5 if found else 0
    if width_m > _WIDEST_MEANT_M and not isinstance(origin, Place):
        place, width_m = place_at(None, origin), 0
    network = walker.network(store, Box.around(*place.point, max(2 * width_m + MAX_STEP_M, MAX_MOVE_M)), frame)
    doors = doors_of(network, [place], np.zeros(len(network), bool), arriving=False)
    least_m, starts = min(snap.distance_m for _, snap in doors), []
    for _, snap in doors:
        moved_m = math.dist(snap.xy, frame.to_xy(*place.point)) if width_m else snap.distance_m
        starts.append(replace(Start.at(network, snap), moved_m=moved_m, extra_m=snap.distance_m - least_m))
    return sorted(starts, key=lambda start: (round(start.extra_m), start.moved_m))


def join_unhindered(network: Network, points: Floats, closed: Bools | None = None, **needs: bool) -> Joins:
    """As `join`, but on foot a point behind a wall, water or rails is entered as a mapped place there would be.

    Where the map shows no way in, it keeps its nearest way.
    """
    joins = join(network, points, closed, **needs)
    on_ground = np.append(is_ground(network), False)[joins.edge]
    asked = np.flatnonzero(on_ground & (joins.moved_m > _POSITION_ERROR_M) & (joins.moved_m <= MAX_STEP_M))
    if network.profile not in ON_FOOT or not len(asked):
        return joins
    obstacles, error_m = (
        Obstacles(network, points[asked], joins.moved_m[asked].max()),
        np.full(len(asked), _POSITION_ERROR_M),
    )
    behind = asked[obstacles.hindrance(joins.xy[asked], points[asked], error_m, np.zeros(len(asked), bool)) == BLOCKED]
    if not len(behind):
        return joins
    pieces = WayPieces(network)
    point, edge, along_m, step_m = point_entrances(network, pieces, points[behind])
    feet = pieces.on_edges(edge, along_m)
    usable = np.flatnonzero(_leads_on(network, edge, feet, closed, **needs) & (network.traits[edge] & Trait.ADDED == 0))
    usable = usable[np.argsort(step_m[usable], kind="stable")]
    best = usable[np.unique(point[usable], return_index=True)[1]]
    moved = behind[point[best]]
    joins.edge[moved], joins.along_m[moved], joins.xy[moved] = edge[best], along_m[best], feet[best]
    joins.moved_m[moved], joins.passed[moved] = step_m[best], [why or "obstacle" for why in joins.passed[moved]]
    return joins


def snap_unhindered(network: Network, point: LatLon, closed: Bools | None = None, **needs: bool) -> Snap:
    """The same for one point, which must have a way in reach."""
    return snap_of(network, point, join_unhindered(network, network.frame.to_xy(*point)[None], closed, **needs))


def _leads_on(network: Network, edge: Ints, feet: Floats, closed: Bools | None, **needs: bool) -> Bools:
    """For points on these edges, whether each is open and would not be moved off its way."""
    is_kept = ~join(network, feet, closed, **needs).passed.astype(bool)
    return np.asarray(is_kept if closed is None else is_kept & ~closed[edge])


def _is_left_from_its_middle(place: Place) -> bool:
    """Leaving a building by whichever wall is nearest the goal would make its whole width cost nothing."""
    return not place.osm_id.startswith("node/") and not any(map(place.is_a, _OPEN_GROUND))


def _entrances(network: Network, place: Place) -> list[Door]:
    _, edge, along_m, step_m = entrances_of(network, place)
    if not len(edge):
        return []
    share = along_m / np.maximum(network.length_m[edge], 1e-9)
    feet = shapely.get_coordinates(shapely.line_interpolate_point(network.lines(edge), share, normalized=True))
    columns = zip(edge.tolist(), along_m.tolist(), step_m.tolist(), feet, strict=True)
    return [Door(place, Snap(*values)) for values in columns]
