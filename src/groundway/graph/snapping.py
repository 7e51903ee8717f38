"""Where a place joins the network: the nearest way, unless that leads nowhere, lies under the place or is closed."""

from typing import NamedTuple

import numpy as np

from groundway.core.errors import OutsideMapError
from groundway.core.geo.arrays import Bools, Floats, Ints, Objects
from groundway.core.geo.frame import Box
from groundway.core.geo.sphere import LatLon
from groundway.graph.network import Network, Snap

MAX_MOVE_M = 500
MOST_EXTRA_M = 200  # how much farther than its nearest way a place may join a better one
_ON_WAY_M = 0.5  # a point right on a tunnel's line is taken to be in it


class Joins(NamedTuple):
    """For each point. With no way in reach, `edge` is -1 and `moved_m` infinite."""

    edge: Ints
    along_m: Floats
    moved_m: Floats
    xy: Floats
    passed: Objects  # why a nearer way was passed over: "excluded", "island", "tunnel" or None
    nearest_m: Floats  # to the nearest way of all


def join(network: Network, points: Floats, closed: Bools | None = None, max_m: float = MAX_MOVE_M) -> Joins:
    """Where points on the network's plane join it. None joins a `closed` edge."""
    closed = np.zeros(len(network), bool) if closed is None else closed
    edge, along_m, moved_m, xy = found = network.nearest(points, max_m)
    nearest_m, passed = moved_m.copy(), np.full(len(points), None)
    faults = {"tunnel": network.is_underground, "island": network.on_island, "excluded": closed}
    for fault, edges in faults.items():
        passed[np.append(edges, False)[edge] & ((moved_m > _ON_WAY_M) | (fault != "tunnel"))] = fault
    pending = passed.astype(bool)
    for usable in (~np.logical_or.reduce(list(faults.values())), ~closed):
        if len(asked := np.flatnonzero(pending)):
            other = network.nearest(points[asked], min(nearest_m[asked].max() + MOST_EXTRA_M, max_m), usable)
            taken = other[2] <= nearest_m[asked] + MOST_EXTRA_M
            for column, values in zip(found, other, strict=True):
                column[asked[taken]] = values[taken]
            pending[asked[taken]] = False
    edge[pending], moved_m[pending] = -1, np.inf
    passed[moved_m <= nearest_m] = None
    return Joins(edge, along_m, moved_m, xy, passed, nearest_m)


def join_point(network: Network, point: LatLon, closed: Bools | None = None, max_m: float = MAX_MOVE_M) -> Snap:
    """As `join`, for one place, which must have a way in reach."""
    edge, along_m, moved_m, xy, passed, nearest_m = join(network, network.frame.to_xy(*point)[None], closed, max_m)
    if edge[0] < 0:
        raise OutsideMapError(no_way_near(network, point, max_m, excluded=passed[0] == "excluded"))
    extra_m = float(moved_m[0] - nearest_m[0])
    return Snap(int(edge[0]), float(along_m[0]), float(moved_m[0]), xy[0], np.nan, passed[0], extra_m)


def is_below(network: Network, snap: Snap) -> bool:
    """Whether a snap is in a tunnel under its point."""
    return bool(network.is_underground[snap.edge]) and snap.distance_m > _ON_WAY_M


def no_way_near(network: Network, point: LatLon, max_m: float, *, excluded: bool = False) -> str:
    where = f"{point.lat:.5f},{point.lon:.5f}"
    bounds: Box = network.store.info.bounds
    if excluded:
        return (
            f'Every way at {where} is excluded. Choose another point, or say "avoid" to get the route with the least.'
        )
    if not bounds.contains(*point):
        return (
            f"{where} is outside the map, which covers {bounds}. "
            "Check that latitude comes first, or use a map of that place."
        )
    kind = "walking" if network.profile == "catchment" else network.profile
    return f"The map has no way for {kind} within {max_m:.0f} m of {where}. Choose a point nearer to one."
