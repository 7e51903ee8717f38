"""Where a walk begins: the nearest point on a way or, by the published rule, the nearest junction."""

from dataclasses import dataclass

import numpy as np

from groundway.core.errors import OutsideMapError
from groundway.core.geo.arrays import Bools, Floats
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.sphere import LatLon
from groundway.graph.network import Network, Snap, no_way_near
from groundway.maps.access import Trait
from groundway.maps.store import MapStore

MAX_MOVE_M = 500
ISLAND_M = 400  # a connected piece with less path than this is a mapping leftover, or a yard
_MOST_FOR_MAINLAND_M = 200  # how much farther a start may move to leave such an island, or a tunnel
_USUAL_MOVE_M = 60
_ON_WAY_M = 0.5


@dataclass(frozen=True)
class Start:
    row: int  # of the edge, in the store
    along_m: float
    xy: Floats
    moved_m: float
    street: str | None


def find_start(store: MapStore, frame: Frame, point: LatLon, *, on_junction: bool = False) -> Start:
    for radius_m in (_USUAL_MOVE_M, MAX_MOVE_M):
        # Padded so that no piece looks like an island for being cut by the box.
        network = Network.around(store, Box.around(*point, radius_m + ISLAND_M), "catchment", frame)
        snaps = (_junction_snaps if on_junction else Network.snaps)(network, frame.to_xy(*point), radius_m)
        if not snaps:
            continue
        island = on_island(network)
        nearby = [snap for snap in snaps if snap.distance_m <= snaps[0].distance_m + _MOST_FOR_MAINLAND_M]
        mainland = [snap for snap in nearby if not island[snap.edge]]
        best = next((snap for snap in mainland if on_junction or not is_below(network, snap)), None)
        if best or radius_m == MAX_MOVE_M:
            edge, along_m, moved_m, xy, _ = best or (mainland or snaps)[0]
            return Start(int(network.rows[edge]), along_m, xy, moved_m, network.name(edge) or None)
    if on_junction and network.snaps(frame.to_xy(*point), MAX_MOVE_M):
        raise OutsideMapError(
            f"The map has no junction within {MAX_MOVE_M} m of {point.lat:.5f},{point.lon:.5f}. "
            "Leave out --published to start on the nearest way."
        )
    raise OutsideMapError(no_way_near(store, point, MAX_MOVE_M, "catchment"))


def on_island(network: Network) -> Bools:
    """For each edge, whether its connected piece is tiny."""
    return np.asarray(np.bincount(network.component, network.length_m)[network.component] < ISLAND_M)


def is_below(network: Network, snap: Snap) -> bool:
    """Whether a snap is in a tunnel under its point. A point right on the tunnel's line is taken to be in it."""
    if not network.traits[snap.edge] & Trait.TUNNEL or snap.distance_m <= _ON_WAY_M:
        return False
    return network.store.streets.tags(network.rows[snap.edge]).get("tunnel") != "building_passage"


def junctions(network: Network) -> Bools:
    """For each node, whether it outlasts OSMnx's simplification: all but those that merely join two edges."""
    return np.asarray(np.bincount(network.arc_start, minlength=len(network.node_ids)) != 2)


def _junction_snaps(network: Network, xy: Floats, radius_m: float) -> list[Snap]:
    if not len(network):
        return []
    arc_at = np.empty(len(network.node_ids), np.int64)
    arc_at[network.arc_start] = np.arange(2 * len(network))
    distance_m = np.hypot(*(network.node_xy - xy).T)
    nodes = np.flatnonzero(junctions(network) & (distance_m <= radius_m))
    nodes = nodes[np.argsort(distance_m[nodes], kind="stable")]
    return [
        Snap(arc >> 1, (arc & 1) * network.length_m[arc >> 1], float(distance_m[node]), network.node_xy[node], 0.0)
        for node, arc in zip(nodes.tolist(), arc_at[nodes].tolist(), strict=True)
    ]
