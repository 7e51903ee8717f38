"""The part of the map that a trip can use, where the trip joins it, and the shortest route."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from groundway.errors import InputError, LimitError, OutsideMapError
from groundway.geo.arrays import Bools
from groundway.geo.frame import Box, Frame
from groundway.geo.sphere import LatLon, distance_m
from groundway.maps.network import Network, Snap, no_way_near
from groundway.maps.profiles import Profile
from groundway.maps.search import Path, Search, terminals
from groundway.maps.sources import Map
from groundway.routing.survey import Survey

LONGEST_TRIP_M = 200_000.0
MAX_SNAP_M = 300.0
_MARGIN_M = MAX_SNAP_M + 20
_LARGEST_ISLAND_M = 2000.0  # a cut-off piece with more way than this is a place of its own, not a slip in the map
_MOST_ISLANDS = 12
_USUAL_CIRCUITY = 1.4
_FARTHEST_SEARCH_M = {"file": 60_000.0, "overpass": 8000.0}

Closed = Callable[[Survey], Bools]


class NoRouteError(InputError):
    """The map holds no route that does what was asked."""


@dataclass(frozen=True)
class Region:
    """`closed` marks the edges that the preference excludes."""

    survey: Survey
    box: Box
    closed: Bools
    start: Snap
    end: Snap

    @property
    def network(self) -> Network:
        return self.survey.network


@dataclass(frozen=True)
class Ground:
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
        survey, closed, (snaps,) = self._surveyed(box, start)
        search = Search(survey.network)
        enough_m = min(length_m / 2, _LARGEST_ISLAND_M)
        for snap in snaps[: 4 * _MOST_ISLANDS]:
            if all(survey.network.length_m @ _reach(search, snap, way) >= enough_m for way in ("from", "to")):
                return Region(survey, box, closed, snap, snap)
        return Region(survey, box, closed, snaps[0], snaps[0])

    def _surveyed(self, box: Box, *points: LatLon) -> tuple[Survey, Bools, list[list[Snap]]]:
        store = self.street_map.covering(box, streets_only=self.streets_only)
        network = Network.around(store, box, self.profile)
        found = [_snaps(network, point) for point in points]
        survey = Survey(network, box)
        closed = self.closed(survey)
        open_snaps = [[snap for snap in snaps if not closed[snap.edge]] for snaps in found]
        for point, snaps in zip(points, open_snaps, strict=True):
            if not snaps:
                raise NoRouteError(
                    f"Every way within {MAX_SNAP_M:.0f} m of {point.lat:.5f},{point.lon:.5f} is excluded. "
                    "Avoid it instead of excluding it, or choose another point."
                )
        return survey, closed, open_snaps

    def _joined(self, start: LatLon, end: LatLon, box: Box) -> tuple[Region, Path | None]:
        """The nearest ways to both places that are joined. No path means that the box may be too small."""
        survey, closed, (starts, ends) = self._surveyed(box, start, end)
        network, search = survey.network, Search(survey.network)
        for _ in range(_MOST_ISLANDS):
            region = Region(survey, box, closed, starts[0], ends[0])
            path = search.best_path(terminals(network, starts[0]), terminals(network, ends[0]))
            if path is not None:
                return region, path
            sides = ((starts, _reach(search, starts[0], "from")), (ends, _reach(search, ends[0], "to")))
            cut_off = [(snaps, reach) for snaps, reach in sides if not _leaves(network, box, reach)]
            if not cut_off:
                return region, None
            snaps, island = min(cut_off, key=lambda side: float(network.length_m @ side[1]))
            snaps[:] = [snap for snap in snaps if not island[snap.edge]]
            if not snaps or network.length_m @ island > _LARGEST_ISLAND_M:
                break
        raise NoRouteError(
            f"No {self.profile} route joins the two places: the ways at the {'start' if snaps is starts else 'end'} "
            "are cut off from the rest, by the map's edge, water or access rules. Move it, or try another activity."
        )


def _snaps(network: Network, point: LatLon) -> list[Snap]:
    found = network.snaps(network.frame.to_xy(*point), MAX_SNAP_M) if len(network) else []
    if not found:
        raise OutsideMapError(no_way_near(network.store, point, MAX_SNAP_M, network.profile))
    return found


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
