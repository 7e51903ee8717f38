"""The part of the map that a trip can use, where the trip joins it, and the shortest route."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from groundway.core.errors import InputError, LimitError, OutsideMapError
from groundway.core.geo.arrays import Bools
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.sphere import LatLon, distance_m
from groundway.graph.network import Network, Snap
from groundway.graph.search import Path, Search, terminals
from groundway.graph.snapping import join_point, no_way_near
from groundway.maps.access import Profile
from groundway.maps.sources import Map
from groundway.places.along_ways.surroundings import Surroundings

LONGEST_TRIP_M = 200_000.0
MAX_SNAP_M = 300.0
# Moving an end any farther to get off an excluded way would hide the stretch that the traveller can't do.
_MOST_SIDESTEP_M = 45.0
_MARGIN_M = MAX_SNAP_M + 20
_LARGEST_ISLAND_M = 2000.0  # a cut-off piece with more way than this is a place of its own, not a slip in the map
_MOST_ISLANDS = 12
_USUAL_CIRCUITY = 1.4
_FARTHEST_SEARCH_M = {"file": 60_000.0, "overpass": 8000.0}

Closed = Callable[[Surroundings], Bools]


class NoRouteError(InputError):
    """The map holds no route that does what was asked."""


@dataclass(frozen=True)
class Region:
    """`closed` marks the edges that the preference excludes."""

    surroundings: Surroundings
    box: Box
    closed: Bools
    start: Snap
    end: Snap

    @property
    def network(self) -> Network:
        return self.surroundings.network


@dataclass(frozen=True)
class TravellerMap:
    """A map as one traveller may use it. `streets_only`: the wishes need nothing else of the map."""

    street_map: Map
    profile: Profile
    closed: Closed
    streets_only: bool

    def around_trip(self, start: LatLon, end: LatLon, detour: float) -> tuple[Region, Path]:
        """A region that holds every route up to `detour` times the shortest, and that shortest route."""
        straight_m = float(distance_m(*start, *end))
        if straight_m > LONGEST_TRIP_M:
            raise LimitError(
                f"The two places are {straight_m / 1000:,.0f} km apart; the limit is {LONGEST_TRIP_M / 1000:.0f} km. "
                "Check that latitude comes first, or split the trip."
            )
        farthest_m = max(4 * straight_m, _FARTHEST_SEARCH_M["file" if self.street_map.path else "overpass"])
        span_m = straight_m * _USUAL_CIRCUITY * detour + 100
        while True:
            region, shortest = self._joined(start, end, _ellipse_box(start, end, span_m))
            if shortest is None and span_m >= farthest_m:
                raise NoRouteError(
                    f"No {self.profile} route of up to {span_m / 1000:.0f} km joins the two places. "
                    "Try another activity, or a map that covers more."
                )
            if shortest is None:
                span_m = min(3 * span_m + 1000, farthest_m)
                continue
            # The ellipse has its foci on the places as given, which the snaps may have left.
            needed_m = shortest.length_m * detour + region.start.distance_m + region.end.distance_m
            if needed_m <= span_m:
                return region, shortest
            span_m = needed_m * 1.01

    def around_loop(self, start: LatLon, length_m: float) -> Region:
        box = _ellipse_box(start, start, length_m)
        surroundings, closed = self._cut_out(box)
        network, search = surroundings.network, Search(surroundings.network)
        nearest = _open_snap(network, start, closed)
        snap, shunned = nearest, closed
        for _ in range(_MOST_ISLANDS):
            island = min(_reach(search, snap, "from"), _reach(search, snap, "to"), key=np.count_nonzero)
            if network.length_m @ island >= min(length_m / 2, _LARGEST_ISLAND_M):
                return Region(surroundings, box, closed, snap, snap)
            shunned = shunned | island
            snap = _snap(network, start, shunned) or nearest
        return Region(surroundings, box, closed, nearest, nearest)

    def _cut_out(self, box: Box) -> tuple[Surroundings, Bools]:
        store = self.street_map.covering(box, streets_only=self.streets_only)
        surroundings = Surroundings(Network.around(store, box, self.profile), box)
        return surroundings, self.closed(surroundings)

    def _joined(self, start: LatLon, end: LatLon, box: Box) -> tuple[Region, Path | None]:
        """The nearest ways to both places that are joined. No path means that the box may be too small."""
        surroundings, closed = self._cut_out(box)
        network, search = surroundings.network, Search(surroundings.network)
        points = {"from": start, "to": end}
        snaps = {side: _open_snap(network, point, closed) for side, point in points.items()}
        shunned = dict.fromkeys(points, closed)
        for _ in range(_MOST_ISLANDS):
            region = Region(surroundings, box, closed, snaps["from"], snaps["to"])
            path = search.best_path(terminals(network, region.start), terminals(network, region.end))
            if path is not None:
                return region, path
            reach = {side: _reach(search, snap, side) for side, snap in snaps.items()}
            cut_off = [side for side in points if not _leaves(network, box, reach[side])]
            if not cut_off:
                return region, None
            side = min(cut_off, key=lambda side: float(network.length_m @ reach[side]))
            shunned[side] = shunned[side] | reach[side]
            other = _snap(network, points[side], shunned[side])
            if other is None or network.length_m @ reach[side] > _LARGEST_ISLAND_M:
                break
            snaps[side] = other
        raise NoRouteError(
            f"No {self.profile} route joins the two places: the ways at the {'start' if side == 'from' else 'end'} "
            "are cut off from the rest, by the map's edge, water or access rules. Move it, or try another activity."
        )


def enclosed_side(region: Region, search: Search) -> str | None:
    """The end from which `search` reaches only a few paths, such as a park's, if there is one."""
    reach = {"start": _reach(search, region.start, "from"), "end": _reach(search, region.end, "to")}
    reach_m = {side: float(region.network.length_m @ edges) for side, edges in reach.items()}
    side = min(reach_m, key=reach_m.__getitem__)
    return side if reach_m[side] <= _LARGEST_ISLAND_M < max(reach_m.values()) else None


def _open_snap(network: Network, point: LatLon, closed: Bools) -> Snap:
    snap = join_point(network, point, closed, MAX_SNAP_M)
    if snap.passed == "excluded" and snap.extra_m > _MOST_SIDESTEP_M:
        raise NoRouteError(no_way_near(network, point, MAX_SNAP_M, excluded=True))
    return snap


def _snap(network: Network, point: LatLon, shunned: Bools) -> Snap | None:
    with suppress(OutsideMapError):
        return join_point(network, point, shunned, MAX_SNAP_M)
    return None


def _reach(search: Search, snap: Snap, way: str) -> Bools:
    """The edges that can be reached "from" a snap, or that lead "to" it."""
    tree = (search.tree_from if way == "from" else search.tree_to)(terminals(search.network, snap))
    arcs = np.isfinite(tree.cost)
    edges = arcs[::2] | arcs[1::2]
    edges[snap.edge] = True
    return np.asarray(edges)


def _leaves(network: Network, box: Box, edges: Bools) -> bool:
    return not box.contains(*network.frame.to_lat_lon(network.vertices(np.flatnonzero(edges))[0])).all()


def _ellipse_box(start: LatLon, end: LatLon, span_m: float) -> Box:
    """The box of every path from `start` to `end` that is no longer than `span_m`."""
    frame = Frame(Box.around([start.lat, end.lat], [start.lon, end.lon]).centre)
    east_m, north_m = frame.to_xy(*end) - frame.to_xy(*start)
    half = np.array([math.sqrt(max(span_m**2 - across**2, 0)) / 2 for across in (north_m, east_m)])
    corners = np.array([-half, half]) * 1.01
    return Box.around(*frame.to_lat_lon(corners), _MARGIN_M)
