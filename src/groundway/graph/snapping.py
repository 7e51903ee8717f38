"""Where a place joins the network: the nearest way, unless that leads nowhere, lies under the place or is closed."""

from typing import NamedTuple

import numpy as np
import shapely

from groundway.core.errors import OutsideMapError
from groundway.core.geo.arrays import Bools, Floats, Ints, Objects
from groundway.core.geo.frame import Box
from groundway.core.geo.sphere import LatLon
from groundway.graph.network import Network, Snap
from groundway.maps.access import Tags, Trait, forward_bit
from groundway.maps.connections import mainland
from groundway.maps.themes import area_kind

MAX_MOVE_M = 500
MOST_EXTRA_M = 200  # how much farther than its nearest way a place may join one that is open, and not under it
_ON_WAY_M = 0.5  # a point right on a tunnel's line is taken to be in it
_NOTED_EXTRA_M = 10  # a smaller move is within the error of a position
_WHY_MOVED = {
    "tunnel": "the nearest way is in a tunnel under it",
    "shut in": "the nearest way leads out only by ways that are excluded",
    "island": "the nearest way is cut off from the rest of the network",
    "excluded": "the nearest way is excluded",
    "obstacle": "a wall, water, a railway or a motorway lies between it and the nearest way",
}


class Joins(NamedTuple):
    """For each point. With no way in reach, `edge` is -1 and `moved_m` infinite."""

    edge: Ints
    along_m: Floats
    moved_m: Floats
    xy: Floats
    passed: Objects  # why a nearer way was passed over: a key of `_WHY_MOVED`, or None
    nearest_m: Floats  # to the nearest way of all


def join(
    network: Network,
    points: Floats,
    closed: Bools | None = None,
    max_m: float = MAX_MOVE_M,
    *,
    islands: bool = True,
    leaving: bool = True,
    arriving: bool = False,
) -> Joins:
    """Where points on the network's plane join it.

    None joins a `closed` edge. With `islands`, a way must also lead to the rest of the network (if `leaving`) and be
    led to from it (if `arriving`). A scenario's link is joined only where the map has no way of its own in reach, so
    that adding one makes no walk longer.
    """
    added = network.traits & int(Trait.ADDED) > 0
    closed = np.zeros(len(network), bool) if closed is None else closed
    faults = {"tunnel": network.is_underground, **(_dead_ends(network, closed, leaving, arriving) if islands else {})}
    faults["excluded"] = closed
    edge, along_m, moved_m, xy = found = network.nearest(points, max_m, ~added)
    nearest_m, passed = moved_m.copy(), np.full(len(points), None)
    for fault, edges in faults.items():
        passed[np.append(edges, False)[edge] & ((moved_m > _ON_WAY_M) | (fault != "tunnel"))] = fault

    def move(pending: Bools, usable: Bools, *, over_water: bool) -> Bools:
        """Moves those that have a usable edge in reach, and returns the rest."""
        if len(asked := np.flatnonzero(pending)):
            other = network.nearest(points[asked], max_m, usable)
            leads_nowhere = (passed[asked] == "island") | (passed[asked] == "shut in")
            taken = (other[0] >= 0) & (leads_nowhere | (other[2] <= nearest_m[asked] + MOST_EXTRA_M))
            if not over_water:
                taken[taken] = ~_crosses_water(network, points[asked[taken]], other[3][taken])
            for column, values in zip(found, other, strict=True):
                column[asked[taken]] = values[taken]
            pending[asked[taken]] = False
        return pending

    stuck = move(passed.astype(bool), ~np.logical_or.reduce([added, *faults.values()]), over_water=False)
    stuck = move(stuck & (passed == "excluded"), ~closed & ~added, over_water=True)
    edge[stuck], moved_m[stuck] = -1, np.inf
    move((edge < 0) & added.any(), added & ~closed, over_water=True)
    passed[moved_m <= nearest_m] = None
    return Joins(edge, along_m, moved_m, xy, passed, nearest_m)


def join_point(
    network: Network, point: LatLon, closed: Bools | None = None, max_m: float = MAX_MOVE_M, **needs: bool
) -> Snap:
    """As `join`, for one place, which must have a way in reach."""
    return snap_of(network, point, join(network, network.frame.to_xy(*point)[None], closed, max_m, **needs), max_m)


def snap_of(network: Network, point: LatLon, joins: Joins, max_m: float = MAX_MOVE_M) -> Snap:
    """From the `joins` of that one point."""
    edge, along_m, moved_m, xy, passed, nearest_m = joins
    if edge[0] < 0:
        raise OutsideMapError(no_way_near(network, point, max_m, excluded=passed[0] == "excluded"))
    extra_m = max(float(moved_m[0] - nearest_m[0]), 0.0)
    return Snap(int(edge[0]), float(along_m[0]), float(moved_m[0]), xy[0], passed[0], extra_m)


def moved_note(snap: Snap, subject: str) -> str | None:
    """A sentence about "The start", say, if it joins the network elsewhere than at its nearest way."""
    if snap.passed is None or snap.extra_m < _NOTED_EXTRA_M:
        return None
    return f"{subject} was moved {snap.distance_m:.0f} m, because {_WHY_MOVED[snap.passed]}."


def is_below(network: Network, snap: Snap) -> bool:
    """Whether a snap is in a tunnel under its point."""
    return bool(network.is_underground[snap.edge]) and snap.distance_m > _ON_WAY_M


def no_way_near(network: Network, point: LatLon, max_m: float, *, excluded: bool = False) -> str:
    where, bounds = f"{point.lat:.5f},{point.lon:.5f}", network.store.info.bounds
    if excluded:
        return (
            f'Every way at {where} is excluded. Choose another point, or say "avoid" to get the route with the least.'
        )
    if not bounds.contains(*point):
        return (
            f"{where} is outside the map, which covers {bounds}. "
            "Check that latitude comes first, or use a map of that place."
        )
    kind = {"published": "walking", "wheelchair": "a wheelchair"}.get(network.profile, network.profile)
    return f"The map has no way for {kind} within {max_m:.0f} m of {where}. Choose a point nearer to one."


def _dead_ends(network: Network, closed: Bools, leaving: bool, arriving: bool) -> dict[str, Bools]:
    wanted = forward_bit(network.profile) * (leaving + 2 * arriving)
    island = network.store.streets.mainland[network.rows] & wanted != wanted
    if not closed.any():
        return {"island": island}
    # Where the network's box cuts a piece off, the exclusions are not to blame.
    before, after = (
        mainland(network.arc_start, network.length_m, legal)
        for legal in (network.legal, network.legal & ~closed.repeat(2))
    )
    return {"shut in": (leaving & before[0] & ~after[0]) | (arriving & before[1] & ~after[1]), "island": island}


def _crosses_water(network: Network, points: Floats, targets: Floats) -> Bools:
    """Whether each straight move leaves one shore for another. One from a pontoon to its quay doesn't."""
    if not len(points):
        return np.zeros(0, bool)
    areas = network.store.areas
    rows = areas.within(Box.around(*network.frame.to_lat_lon(np.vstack([points, targets]))))
    tag_sets, which = areas.distinct_tags(rows)
    shores = np.array([_shores_of(tags) for tags in tag_sets], int)[which]
    shapes = network.frame.project(areas.geometries(rows[shores > 0]))
    lines = np.where(shapely.get_dimensions(shapes) == 2, shapely.boundary(shapes), shapes)
    moves = shapely.linestrings(np.stack([points, targets], axis=1))
    move, line = shapely.STRtree(lines).query(moves, predicate="crosses")
    crossings = shapely.get_num_geometries(shapely.intersection(moves[move], lines[line])) * shores[shores > 0][line]
    return np.asarray(np.bincount(move, crossings, len(points)) >= 2)


def _shores_of(tags: Tags) -> int:
    """How many shores a line of this area stands for: a river drawn as one line has two."""
    if tags.get("tunnel", "no") != "no" or tags.get("waterway") == "stream":
        return 0
    return {"coast": 1, "water": 1, "river": 2}.get(area_kind(tags) or "", 0)
