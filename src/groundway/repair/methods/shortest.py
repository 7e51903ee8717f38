"""The `shortest` baseline."""

from groundway.graph.search import shortest_path
from groundway.maps.sources import Map
from groundway.repair.method import Gap, Recovery
from groundway.repair.methods.nearby import SNAP_M, along, network_near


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
