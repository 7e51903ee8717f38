"""Where a point or a place joins the network, for briefs, answers, routes and coverage alike."""

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.sphere import LatLon
from groundway.graph.network import Network, Snap
from groundway.graph.snapping import MAX_MOVE_M, Joins, join, snap_of
from groundway.graph.start import Start
from groundway.graph.walkers import WALKING, Walker
from groundway.maps.access import ON_FOOT, Trait
from groundway.maps.store import MapStore
from groundway.places.entrances import MAX_STEP_M, is_ground, point_entrances
from groundway.places.obstacles import BLOCKED, Obstacles
from groundway.places.way_pieces import WayPieces

_POSITION_ERROR_M = 3.0  # a point this near to a wall may have been meant on its other side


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


def find_start(store: MapStore, frame: Frame, point: LatLon, *, walker: Walker = WALKING) -> Start:
    network = walker.network(store, Box.around(*point, MAX_MOVE_M), frame)
    return Start.at(network, snap_unhindered(network, point))
