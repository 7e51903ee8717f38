"""Where the map ends, so that what was not found may lie beyond it."""

import numpy as np

from groundway.core.geo.arrays import Bools
from groundway.core.geo.frame import Box, metres_per_degree
from groundway.graph.network import Network
from groundway.graph.walk import Walk

_ON_EDGE_M = 1.0


def map_edge_m(walk: Walk, limit_m: float = np.inf) -> float | None:
    """The shortest walk to the map's edge, if the search led there within `limit_m`."""
    inside = _inner_bounds(walk.network).covers(walk.box)
    at_edge = is_cut(walk.network) if inside else is_cut(walk.network) | is_outside(walk.network)
    nearest_m = float(walk.node_m[at_edge].min(initial=np.inf))
    return nearest_m if nearest_m <= min(limit_m, walk.limit_m) else None


def is_cut(network: Network) -> Bools:
    """For each node, whether a street goes on from it to a node that the extract lacks."""
    cut = network.store.cut_nodes
    return np.asarray(cut.searchsorted(network.node_ids, side="right") > cut.searchsorted(network.node_ids))


def is_outside(network: Network) -> Bools:
    """For each node, whether it is on the map's bounds or past them."""
    return np.asarray(~_inner_bounds(network).contains(*network.frame.to_lat_lon(network.node_xy)))


def _inner_bounds(network: Network) -> Box:
    south, west, north, east = inner = network.store.info.bounds
    if east - west < 360:
        lon_deg, lat_deg = (_ON_EDGE_M / metres for metres in metres_per_degree(network.frame.origin.lat))
        inner = Box(south + lat_deg, west + lon_deg, north - lat_deg, east - lon_deg)
    return inner
