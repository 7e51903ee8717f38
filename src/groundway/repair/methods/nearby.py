"""The network around a gap, for the methods that search it plainly; and the plainest, the `shortest` baseline."""

import numpy as np

from groundway.core.geo.frame import Box, Frame
from groundway.graph.network import Network
from groundway.graph.search import Path, shortest_path
from groundway.maps.access import profile_for
from groundway.maps.sources import Map
from groundway.repair.method import Candidate, Gap, Recovery
from groundway.repair.methods.linear import joined

LONGEST_GAP_M = 30_000.0  # the longest whole trace in the benchmark
SNAP_M = 100.0
_SMALLEST_PAD_M, _LARGEST_PAD_M = 1_000.0, 3_000.0


def too_long(gap: Gap) -> str | None:
    if gap.straight_m <= LONGEST_GAP_M:
        return None
    return f"too long: the gap is over {LONGEST_GAP_M / 1000:.0f} km, which is the limit of this method"


def network_near(gap: Gap, street_map: Map) -> Network | str:
    """The activity's network, with a way near each end of the gap; or the reason why there is none."""
    if (profile := profile_for(gap.activity)) is None:
        return f"no way: {gap.activity} follows no network"
    if reason := too_long(gap):
        return reason
    pad_m = min(max(gap.straight_m, _SMALLEST_PAD_M), _LARGEST_PAD_M)
    box = Box.around([gap.start.lat, gap.end.lat], [gap.start.lon, gap.end.lon], pad_m)
    network = Network.around(street_map.covering(box, streets_only=True), box, profile, Frame(gap.start))
    for side, point in (("start", gap.start), ("end", gap.end)):
        if not network.snaps(network.frame.to_xy(*point), SNAP_M):
            return f"off the map: there is no way for {gap.activity} within {SNAP_M:.0f} m of the gap's {side}"
    return network


def along(gap: Gap, path: Path) -> Candidate:
    return Candidate(*joined(gap, np.column_stack(path.lat_lon())), "network", streets=path.street_names())


def shortest(gap: Gap, street_map: Map, /) -> Recovery:
    """The shortest legal path between the ways nearest to the two ends. Headings and times are ignored."""
    network = network_near(gap, street_map)
    if isinstance(network, str):
        return Recovery((), network)
    path = shortest_path(
        network, *(network.snaps(network.frame.to_xy(*end), SNAP_M)[0] for end in (gap.start, gap.end))
    )
    if path is None:
        return Recovery((), "no way: no legal path joins the ways nearest to the ends of the gap")
    return Recovery((along(gap, path),), "the shortest legal path")
