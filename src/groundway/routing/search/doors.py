"""Where a trip joins the network: by a place's entrances, as a brief's walk does, or else as any point does."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from groundway.core.errors import OutsideMapError
from groundway.core.geo.arrays import Bools
from groundway.graph.network import Network, Snap
from groundway.graph.search import Search, Terminal, terminals
from groundway.graph.snapping import join
from groundway.maps.access import ON_FOOT
from groundway.places.directory import entrances_of
from groundway.places.joining import snap_unhindered
from groundway.places.place import Place


class Door(NamedTuple):
    """The snap's `distance_m` is the step between the way and the place."""

    place: Place
    snap: Snap


def doors_of(
    network: Network, places: Sequence[Place], closed: Bools, *, arriving: bool, islands: bool = True
) -> list[Door]:
    """Those that are open. It is an error if a single place has none."""
    needs = {"islands": islands, "arriving": arriving, "leaving": not arriving}
    doors = [
        door for place in places if place.kinds and network.profile in ON_FOOT for door in _entrances(network, place)
    ]
    if doors:
        joins = join(network, np.array([door.snap.xy for door in doors]), closed, **needs)
        doors = [door for door, why in zip(doors, joins.passed, strict=True) if not (why or closed[door.snap.edge])]
    entered = {door.place.osm_id for door in doors}
    for place in (place for place in places if place.osm_id not in entered):
        try:
            doors.append(Door(place, snap_unhindered(network, place.point, closed, **needs)))
        except OutsideMapError:
            if len(places) == 1:
                raise
    return doors


def nearest_doors(search: Search, starts: list[Door], ends: list[Door]) -> tuple[Door, Door, float] | None:
    """The two with the shortest way between their places, and its length with both steps."""
    leaving, arriving = _by_terminal(search.network, starts), _by_terminal(search.network, ends)
    path = search.best_path(
        *([at._replace(cost=door.snap.distance_m) for at, door in side.items()] for side in (leaving, arriving))
    )
    if path is None:
        return None
    start, end = leaving[Terminal(int(path.arcs[0]), path.start_m)], arriving[Terminal(int(path.arcs[-1]), path.end_m)]
    return start, end, start.snap.distance_m + path.length_m + end.snap.distance_m


def _entrances(network: Network, place: Place) -> list[Door]:
    _, edge, along_m, step_m = entrances_of(network, place)
    if not len(edge):
        return []
    share = along_m / np.maximum(network.length_m[edge], 1e-9)
    feet = shapely.get_coordinates(shapely.line_interpolate_point(network.lines(edge), share, normalized=True))
    columns = zip(edge.tolist(), along_m.tolist(), step_m.tolist(), feet, strict=True)
    return [Door(place, Snap(*values)) for values in columns]


def _by_terminal(network: Network, doors: list[Door]) -> dict[Terminal, Door]:
    """Of two doors at one spot, the one with the shorter step."""
    longest_first = sorted(doors, key=lambda door: -door.snap.distance_m)
    return {terminal: door for door in longest_first for terminal in terminals(network, door.snap)}
