"""The pair of doors that a trip takes, of all those of its two ends."""

from groundway.graph.network import Network
from groundway.graph.search import Search, Terminal, terminals
from groundway.places.joining import Door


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


def _by_terminal(network: Network, doors: list[Door]) -> dict[Terminal, Door]:
    """Of two doors at one spot, the one with the shorter step."""
    longest_first = sorted(doors, key=lambda door: -door.snap.distance_m)
    return {terminal: door for door in longest_first for terminal in terminals(network, door.snap)}
