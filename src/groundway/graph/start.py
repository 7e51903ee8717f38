"""Where a walk begins: the nearest point on a way or, by the published rule, the nearest junction."""

from dataclasses import dataclass

import numpy as np

from groundway.core.errors import OutsideMapError
from groundway.core.geo.arrays import Bools, Floats
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.sphere import LatLon
from groundway.graph.network import Network, Snap
from groundway.graph.snapping import MAX_MOVE_M, MOST_EXTRA_M, join_point, moved_note
from groundway.graph.walkers import PUBLISHED
from groundway.maps.store import MapStore


@dataclass(frozen=True)
class Start:
    row: int  # of the edge, in the store
    along_m: float
    xy: Floats
    moved_m: float
    street: str | None
    note: str | None = None  # why it is not on the nearest way
    extra_m: float = 0.0  # by which its step is longer than that of the place's nearest door; this counts

    @classmethod
    def at(cls, network: Network, snap: Snap) -> "Start":
        street, note = network.name(snap.edge) or None, moved_note(snap, "The start")
        return cls(int(network.rows[snap.edge]), snap.along_m, snap.xy, snap.distance_m, street, note)


def published_start(store: MapStore, frame: Frame, point: LatLon) -> Start:
    network = PUBLISHED.network(store, Box.around(*point, MAX_MOVE_M), frame)
    return Start.at(network, _nearest_junction(network, point))


def junctions(network: Network) -> Bools:
    """For each node, whether it outlasts OSMnx's simplification: all but those that merely join two edges."""
    return np.asarray(np.bincount(network.arc_start, minlength=len(network.node_ids)) != 2)


def _nearest_junction(network: Network, point: LatLon) -> Snap:
    away_m = np.hypot(*(network.node_xy - network.frame.to_xy(*point)).T)
    away_m = np.where(junctions(network) & (away_m <= MAX_MOVE_M), away_m, np.inf)[network.arc_start]
    if np.isinf(away_m).all():
        join_point(network, point)  # raises if no way is near either
        raise OutsideMapError(
            f"The map has no junction within {MAX_MOVE_M} m of {point.lat:.5f},{point.lon:.5f}. "
            "Leave out `published` to start on the nearest way."
        )
    arc = int((away_m + MOST_EXTRA_M * np.repeat(network.on_island, 2)).argmin())
    xy = network.node_xy[network.arc_start[arc]]
    return Snap(arc >> 1, (arc & 1) * network.length_m[arc >> 1], float(away_m[arc]), xy)
