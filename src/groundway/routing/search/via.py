"""Named places and streets: where they are on a network, and the shortest way by them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from groundway.core.geo.arrays import Ints
from groundway.core.geo.sphere import LatLon, parse_point
from groundway.graph.network import Network
from groundway.graph.search import Path, Search, Terminal
from groundway.graph.snapping import MAX_MOVE_M, is_below
from groundway.maps.sources import Map
from groundway.places.names.on_map import find_named
from groundway.routing.search.paths import first_terminal, joined, last_terminal, retraced_m, shunning

# A way this little farther from a place than its nearest way passes it as well.
_AS_NEAR_M = 20.0
_MOST_MATCHES = 20


@dataclass(frozen=True)
class Stop:
    """The route must touch one of `terminals`. A street has `edges`, and a place has `points`."""

    name: str
    terminals: list[Terminal]
    edges: Ints
    points: tuple[LatLon, ...] = ()

    def is_on(self, path: Path) -> bool:
        return bool(np.isin(path.arcs, [terminal.arc for terminal in self.terminals]).any())


def street_edges(network: Network, name: str) -> Ints:
    return np.flatnonzero(np.isin(network.rows, network.store.streets.named(name)))


def find_stop(network: Network, name: str) -> Stop | None:
    """None if the map doesn't have the name. A stop with no terminals is on the map, but beyond this network."""
    edges = street_edges(network, name)
    if len(edges):
        return Stop(name, _both_ways(network, [(edge, network.length_m[edge] / 2) for edge in edges.tolist()]), edges)
    matches = find_named(Map(None, network.store, None), name, network.frame.origin)
    points = [match.point for match in matches[:_MOST_MATCHES]]
    if given := parse_point(name):
        points = [given]
    terminals = [terminal for point in points for terminal in terminals_near(network, point, MAX_MOVE_M)]
    return Stop(name, terminals, edges, tuple(points)) if points else None


def terminals_near(network: Network, point: LatLon, max_m: float, spread_m: float = _AS_NEAR_M) -> list[Terminal]:
    snaps = network.snaps(network.frame.to_xy(*point), max_m)
    snaps = [snap for snap in snaps if not is_below(network, snap)] or snaps
    nearest = [snap for snap in snaps if snap.distance_m <= snaps[0].distance_m + spread_m]
    return _both_ways(network, [(snap.edge, snap.along_m) for snap in nearest])


def legs_by(search: Search, starts: list[Terminal], stops: Sequence[Stop], ends: list[Terminal]) -> list[Path] | None:
    """The shortest route that touches the stops in order, as one leg more than there are stops."""
    stages = [starts]
    for stop in stops:
        tree = search.tree_from(stages[-1])
        reached = [end._replace(cost=search.arrival(tree, end)[0]) for end in stop.terminals]
        stages.append([terminal for terminal in reached if np.isfinite(terminal.cost)])
    legs: list[Path] = []
    for stage in reversed(stages):
        leg = search.best_path(stage, [first_terminal(legs[0])] if legs else ends) if stage else None
        if leg is None:
            return None
        legs.insert(0, leg)
    return legs


def fit_stop(
    search: Search, starts: list[Terminal], stops: list[Stop], new: Stop, ends: list[Terminal], limit_m: float
) -> tuple[list[Stop], list[Path]] | None:
    """`new` after the other stops if that is within the limit, else where it adds least. None if it is unreachable."""
    options = []
    for place in range(len(stops), -1, -1):
        order = [*stops[:place], new, *stops[place:]]
        if legs := legs_by(search, starts, order, ends):
            options.append((order, legs))
            if joined(legs).length_m <= limit_m:
                break
    return min(options, key=lambda option: joined(option[1]).length_m, default=None)


def without_retracing(search: Search, legs: list[Path], limit_m: float) -> list[Path]:
    """Where the way on from a stop is the way that led to it, take another if the limit allows."""
    for at, leg in enumerate(legs):
        if len(legs) > 1 and retraced_m(joined(legs)):
            other = shunning(search, legs[:at] + legs[at + 1 :]).best_path([first_terminal(leg)], [last_terminal(leg)])
            changed = [*legs[:at], other or leg, *legs[at + 1 :]]
            if joined(changed).length_m <= limit_m and retraced_m(joined(changed)) < retraced_m(joined(legs)):
                legs = changed
    return legs


def _both_ways(network: Network, spots: list[tuple[int, float]]) -> list[Terminal]:
    found = []
    for edge, along_m in spots:
        length_m = network.length_m[edge]
        inside_m = min(max(along_m, 0.01 * length_m), 0.99 * length_m)  # legs meet on an arc, never at a junction
        found += [Terminal(2 * edge, inside_m), Terminal(2 * edge + 1, length_m - inside_m)]
    return found
