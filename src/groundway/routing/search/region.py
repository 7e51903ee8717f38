"""The part of the map that a trip can use, where the trip joins it, and the shortest route."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from groundway.core.errors import InputError
from groundway.core.geo.arrays import Bools
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.sphere import LatLon, distance_m
from groundway.graph.network import Network, Snap
from groundway.graph.search import Path, Search, terminals
from groundway.graph.snapping import MAX_MOVE_M, no_way_near
from groundway.language.wishes.preference import Preference
from groundway.maps.sources import Map
from groundway.places.along_ways.surroundings import Surroundings
from groundway.places.along_ways.way_tags import HAS_FEATURE
from groundway.places.joining import Door, doors_of, snap_unhindered
from groundway.places.place import Place
from groundway.routing.search.doors import nearest_doors
from groundway.routing.search.paths import without
from groundway.routing.search.via import street_edges
from groundway.routing.traveller import Traveller

# Moving an end any farther to get off an excluded way would hide the stretch that the traveller can't do.
MOST_SIDESTEP_M = 45.0
_MARGIN_M = 120  # for what lies beside a way, and the last step to a place
_USUAL_CIRCUITY = 1.4
_FIRST_RADIUS_M = 600.0
_FARTHEST_SEARCH_M = {"file": 60_000.0, "overpass": 8000.0}


class NoRouteError(InputError):
    """The map holds no route that does what was asked."""


@dataclass(frozen=True)
class Region:
    """`closed` marks the edges that the preference excludes."""

    surroundings: Surroundings
    search: Search  # by length, with nothing excluded
    closed: Bools
    start: Snap
    end: Snap

    @property
    def network(self) -> Network:
        return self.surroundings.network


@dataclass(frozen=True)
class TravellerMap:
    """A map as one traveller, with one preference, may use it."""

    street_map: Map
    traveller: Traveller
    preference: Preference

    @property
    def farthest_m(self) -> float:
        return _FARTHEST_SEARCH_M["file" if self.street_map.path else "overpass"]

    def around_trip(self, start: Place, end: Place, detour: float) -> tuple[Region, Path]:
        """A region that holds every route up to `detour` times the shortest, and that shortest route."""
        straight_m = float(distance_m(*start.point, *end.point))
        farthest_m = max(4 * straight_m, self.farthest_m)
        span_m = straight_m * _USUAL_CIRCUITY * detour + 100
        while True:
            region, shortest = self._joined(start, end, _ellipse_box(start.point, end.point, span_m))
            if shortest is None and span_m >= farthest_m:
                raise NoRouteError(
                    f"No {self.traveller.profile} route of up to {span_m / 1000:.0f} km joins the two places. "
                    "Try another activity, or a map that covers more."
                )
            if shortest is None:
                span_m = min(3 * span_m + 1000, farthest_m)
                continue
            # The ellipse has its foci on the places as given, which the snaps may have left.
            foci = region.network.frame.to_xy([start.lat, end.lat], [start.lon, end.lon])
            needed_m = shortest.length_m * detour + np.hypot(*(foci - [region.start.xy, region.end.xy]).T).sum()
            if needed_m <= span_m:
                return region, shortest
            span_m = needed_m * 1.01

    def around_loop(self, start: LatLon, length_m: float) -> Region:
        surroundings, closed = self._cut_out(_ellipse_box(start, start, length_m), with_places=False)
        snap = snap_unhindered(surroundings.network, start, closed, arriving=True)
        return Region(surroundings, Search(surroundings.network), closed, snap, snap)

    def nearest(self, fixed: Place, others_in: Callable[[Box], list[Place]], *, arriving: bool) -> Place | None:
        """Of the others, the one with the shortest allowed route from `fixed`, or to it if not `arriving`."""
        radius_m = _FIRST_RADIUS_M
        while True:
            box, found = Box.around(*fixed.point, radius_m + MAX_MOVE_M), None
            if others := others_in(box):
                surroundings, closed = self._cut_out(box, with_places=True)
                starts, ends = ([fixed], others) if arriving else (others, [fixed])
                found = _allowed_doors(Search(surroundings.network), closed, starts, ends)
            if radius_m >= self.farthest_m or (found and found[2] <= radius_m):
                return (found[1] if arriving else found[0]).place if found else None
            radius_m = min(found[2] + 1 if found else 2 * radius_m, self.farthest_m)

    def _cut_out(self, box: Box, *, with_places: bool) -> tuple[Surroundings, Bools]:
        preference = self.preference
        streets_only = not (with_places or preference.via) and HAS_FEATURE.keys() >= preference.stances.keys()
        network = self.traveller.network(self.street_map.covering(box, streets_only=streets_only), box)
        surroundings, closed = Surroundings(network, box, self.traveller.heights), np.zeros(len(network), bool)
        for name in preference.exclude:
            closed |= surroundings.is_barred_by(name)
        for name in preference.not_via:
            closed[street_edges(network, name)] = True
        return surroundings, closed

    def _joined(self, start: Place, end: Place, box: Box) -> tuple[Region, Path | None]:
        """Where both places join the network, and the shortest way between. None: the box may be too small."""
        surroundings, closed = self._cut_out(box, with_places=bool(start.kinds or end.kinds))
        network, search = surroundings.network, Search(surroundings.network)
        first, last = _trip_doors(search, closed, start, end)
        for place, snap in (first, last):
            if snap.passed == "excluded" and snap.extra_m > MOST_SIDESTEP_M:
                raise NoRouteError(no_way_near(network, place.point, MAX_MOVE_M, excluded=True))
        starts, ends = terminals(network, first.snap), terminals(network, last.snap)
        path = search.best_path(starts, ends)
        for side, grow, origin in (("start", search.tree_from, starts), ("end", search.tree_to, ends)):
            if path is None and not _leaves(network, box, [*np.flatnonzero(grow(origin).cost < np.inf), origin[0].arc]):
                raise NoRouteError(
                    f"No {network.profile} route joins the two places: the ways at the {side} are cut off from the "
                    f"rest, by the map's edge, water or access rules. Move it, or try another activity."
                )
        return Region(surroundings, search, closed, first.snap, last.snap), path


def _trip_doors(search: Search, closed: Bools, start: Place, end: Place) -> tuple[Door, Door]:
    starts = doors_of(search.network, [start], closed, arriving=False)
    ends = doors_of(search.network, [end], closed, arriving=True)
    found = None
    if any(doors[0].snap.passed in ("island", "shut in") for doors in (starts, ends)):
        # Both may be on one island, and need not leave it.
        found = _allowed_doors(search, closed, [start], [end], islands=False)
    if not found and len(starts) + len(ends) > 2:
        found = nearest_doors(without(search, closed), starts, ends) or nearest_doors(search, starts, ends)
    return found[:2] if found else (starts[0], ends[0])


def _allowed_doors(
    search: Search, closed: Bools, starts: list[Place], ends: list[Place], *, islands: bool = True
) -> tuple[Door, Door, float] | None:
    leaving = doors_of(search.network, starts, closed, arriving=False, islands=islands)
    arriving = doors_of(search.network, ends, closed, arriving=True, islands=islands)
    return nearest_doors(without(search, closed), leaving, arriving)


def _leaves(network: Network, box: Box, arcs: list[int]) -> bool:
    return not box.contains(*network.frame.to_lat_lon(network.vertices(np.unique(np.array(arcs) >> 1))[0])).all()


def _ellipse_box(start: LatLon, end: LatLon, span_m: float) -> Box:
    """The box of every path from `start` to `end` that is no longer than `span_m`, and of where they may move to."""
    frame = Frame(Box.around([start.lat, end.lat], [start.lon, end.lon]).centre)
    east_m, north_m = frame.to_xy(*end) - frame.to_xy(*start)
    half = np.array([math.sqrt(max(span_m**2 - across**2, 0)) / 2 for across in (north_m, east_m)])
    ends = frame.to_xy([start.lat, end.lat], [start.lon, end.lon])
    half = np.maximum(1.01 * half + _MARGIN_M, np.abs(ends).max(axis=0) + MAX_MOVE_M + 20)
    return Box.around(*frame.to_lat_lon(np.array([-half, half])))
