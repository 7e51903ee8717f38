"""Speed can't tell a car from a local train, or a bicycle from a ferry. What lies under the fixes can."""

from typing import Literal

import numpy as np

from groundway.core.geo.activities import Activity
from groundway.core.geo.arrays import Floats
from groundway.core.geo.frame import Box
from groundway.core.geo.sphere import steps_m
from groundway.graph.network import Network
from groundway.maps.sources import Map
from groundway.repair.method import Fixes, Gap

_STOPS_M = np.array([0, 100, 200, 300, 400, 500])  # the fixes that are looked at, by distance from the gap
_ON_WAY_M: dict[Activity, float] = {"train": 25, "boat": 150, "driving": 25, "cycling": 25}
_MOST, _FEW = 0.75, 0.5
_Vehicle = Literal["cycling", "driving", "train", "boat"]


def vehicle_on_the_map(gap: Gap, street_map: Map) -> Activity:
    """The gap's activity, unless the fixes at both ends follow rails or a ferry way, and no road (or the reverse)."""
    if gap.activity not in ("cycling", "driving", "train"):
        return gap.activity
    sides = [_spread_out(gap.before, slice(None, None, -1)), _spread_out(gap.after, slice(None))]
    boxes = [Box.around(lat, lon, max(_ON_WAY_M.values())) for lat, lon in sides]
    stores = [street_map.covering(box, streets_only=True) for box in boxes]

    def share_on(activity: _Vehicle) -> float:
        networks = (Network.around(store, box, activity) for store, box in zip(stores, boxes, strict=True))
        return min(_share_on_ways(*side, network, activity) for side, network in zip(sides, networks, strict=True))

    others: tuple[_Vehicle, ...] = ("driving",) if gap.activity == "train" else ("train", "boat")
    for other in others:
        if share_on(other) >= _MOST and share_on(gap.activity) <= _FEW:
            return other
    return gap.activity


def _spread_out(fixes: Fixes, outwards: slice) -> tuple[Floats, Floats]:
    lat, lon = fixes.lat[outwards][:300], fixes.lon[outwards][:300]
    along = np.concatenate([[0], np.cumsum(steps_m(lat, lon))])
    chosen = np.unique(np.searchsorted(along, _STOPS_M, "right") - 1)
    return lat[chosen], lon[chosen]


def _share_on_ways(lat: Floats, lon: Floats, network: Network, activity: Activity) -> float:
    if not len(network):
        return 0.0
    return float(np.mean([bool(network.snaps(xy, _ON_WAY_M[activity])) for xy in network.frame.to_xy(lat, lon)]))
