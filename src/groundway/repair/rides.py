"""A ride on rails, a lift or a ferry, for a gap that the traveller can't have crossed unaided."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from groundway.core.geo.frame import Box
from groundway.core.geo.sphere import distance_m
from groundway.graph.network import Network
from groundway.graph.search import Search, terminals
from groundway.maps.access import forward_bit
from groundway.maps.sources import Map
from groundway.maps.store import MapStore
from groundway.repair.method import Candidate, Gap
from groundway.repair.methods.nearby import along


class _Service(NamedTuple):
    activity: Literal["lift", "train", "boat"]
    reach_m: float  # from where the signal is lost to the line: a metro's entrance is far from its platform
    top_speed_m_s: float  # on average, from end to end


_SERVICES = (_Service("lift", 150, 12), _Service("train", 250, 80), _Service("boat", 250, 20))
_SHORTEST_M = 150
_LONGEST_DETOUR = 2.5
_COST_PER_ACCESS_M = 3.0  # over 1, or the farthest way in reach would always shorten the ride
_HURRYING_M_S = 4.0
_STATION_M, _AT_STOP_M = 400, 100
_STOPS = ("station", "subway_entrance", "halt", "tram_stop", "platform")  # the signal is lost at the first two


class Ride(NamedTuple):
    activity: Literal["lift", "train", "boat"]
    path: Candidate
    speed_m_s: float  # its least likely speed, by which the rest of a long gap is a wait

    def __str__(self) -> str:
        return {"lift": "a lift", "train": "a ride on the rails", "boat": "a ferry"}[self.activity]


def ride_across(gap: Gap, street_map: Map, *, stop_to_stop: bool) -> Ride | None:
    """The line that passes nearest to both ends, and joins them in the time.

    Where the gap has another explanation, it must run `stop_to_stop`: between stations, or a lift's or a ferry's ends.
    """
    if gap.straight_m < _SHORTEST_M:
        return None
    pad_m = min(max(0.5 * gap.straight_m, 500), 8000)
    box = Box.around([gap.start.lat, gap.end.lat], [gap.start.lon, gap.end.lon], pad_m)
    store = street_map.covering(box, streets_only=True)
    access = store.streets.access[store.streets.within(Box.around(*gap.start, _SERVICES[-1].reach_m))]
    nearby = [service for service in _SERVICES if (access & 3 * forward_bit(service.activity)).any()]
    found = [ride for service in nearby if (ride := _ride(gap, store, box, service, stop_to_stop))]
    return min(found, key=lambda ride: ride.path.evidence["access_m"], default=None)


def _ride(gap: Gap, store: MapStore, box: Box, service: _Service, stop_to_stop: bool) -> Ride | None:
    network = Network.around(store, box, service.activity)
    starts, ends = (
        [
            place._replace(cost=_COST_PER_ACCESS_M * snap.distance_m)
            for snap in network.snaps(network.frame.to_xy(*point), service.reach_m)
            for place in terminals(network, snap)
        ]
        for point in (gap.start, gap.end)
    )
    path = Search(network).best_path(starts, ends) if starts and ends else None
    if path is None or (service.activity == "train" and not _has_stops(store, box, gap, stop_to_stop)):
        return None
    if stop_to_stop and service.activity != "train" and not _joins_terminals(network, gap):
        return None
    ride = along(gap, path)
    access_m = ride.length_m - path.length_m
    needed_s = path.length_m / service.top_speed_m_s + access_m / _HURRYING_M_S
    is_direct = max(_SHORTEST_M, 2 * access_m) <= path.length_m <= _LONGEST_DETOUR * gap.straight_m
    if not is_direct or needed_s > (gap.duration_s or np.inf):
        return None
    return Ride(
        service.activity,
        replace(ride, evidence={"access_m": access_m}, off_ground=((0, 1),)),
        service.top_speed_m_s / 8,
    )


def _has_stops(store: MapStore, box: Box, gap: Gap, right_there: bool) -> bool:
    """A bus may run beside the rails, so a train needs a stop at each end, on a map that shows any."""
    rows = store.pois.within(box)
    rows = rows[np.isin(store.pois.values(rows, "railway"), _STOPS[:2] if right_there else _STOPS)]
    lat, lon, reach_m = store.pois.lat[rows], store.pois.lon[rows], _AT_STOP_M if right_there else _STATION_M
    are_near = all((distance_m(*point, lat, lon) <= reach_m).any() for point in (gap.start, gap.end))
    return are_near or not (len(rows) or right_there)


def _joins_terminals(network: Network, gap: Gap) -> bool:
    ends = network.node_xy[np.bincount(network.arc_start) != 2]
    return all(
        (np.hypot(*(ends - network.frame.to_xy(*point)).T) <= _AT_STOP_M).any() for point in (gap.start, gap.end)
    )
