"""Heights along a network's edges.

A raster's cells are wider than a street, and hold roofs, treetops and the hillside above it. Read as they are, they
make a level road rise and fall. So one least-squares fit over all the streets around keeps each height near the
raster's and each way's slope gentle. Bridges and tunnels take nothing from the raster, and run evenly between their
ends.
"""

from collections.abc import Callable

import numpy as np

from groundway.core.geo.arrays import Floats, Ints, offsets_of, ranges
from groundway.core.geo.frame import Box
from groundway.core.geo.graphs import pieces
from groundway.core.geo.lines import distances_along, points_at
from groundway.graph.network import Network
from groundway.graph.search import Path
from groundway.maps.access import IS_ROAD, ROAD_CLASSES, Trait
from groundway.maps.heights import Heights

_STEP_M = 25
_MARGIN_M = 600  # of streets around the network, so that its heights hardly depend on where it ends
# The distance over which bumps are evened out, in cells of the raster. The more a way is engineered, the longer.
_CELLS = {"motorway": 3, "trunk": 3, "rail": 3, "primary": 2, "secondary": 2, "track": 1, "path": 0.7, "steps": 0.3}
_CELLS_BY_CLASS = np.array([_CELLS.get(name, 1.5) for name in ROAD_CLASSES])
_OFF_GROUND = np.isin(ROAD_CLASSES, ["lift", "ferry"])
_FINEST_CELL_M = 5  # a way is drawn no more exactly than this


class Relief:
    """Where the heights don't reach, an edge is not `known`, and counts as level."""

    def __init__(self, network: Network, heights: Heights) -> None:
        around = _with_surroundings(network)
        counts = np.ceil(around.length_m / _STEP_M).astype(np.int64).clip(1)
        height_m = _fitted(around, counts, heights)
        edges = around.rows.searchsorted(network.rows)
        firsts, counts = offsets_of(counts + 1)[edges], counts[edges]
        self._length_m, self._counts, self._firsts = network.length_m, counts, offsets_of(counts + 1)[:-1]
        self._height_m = height_m[ranges(firsts, counts + 1)]
        self._edge = np.arange(len(network)).repeat(counts)  # of each step from one height to the next
        steps = ranges(self._firsts, counts)
        rise_m = self._height_m[steps + 1] - self._height_m[steps]
        self.known = np.bincount(self._edge, np.isnan(rise_m), len(network)) == 0
        self._slope = np.nan_to_num(rise_m) / np.maximum(network.length_m / counts, 1e-3)[self._edge]
        self.ascent_m = self.mean_over_arcs(lambda slope: slope.clip(0)) * network.length_m.repeat(2)
        self.steepest: Floats = np.zeros(len(network))  # for each edge, up or down
        np.maximum.at(self.steepest, self._edge, np.abs(self._slope))

    def mean_over_arcs(self, of_slope: Callable[[Floats], Floats]) -> Floats:
        """For each arc, the mean along it of a function of its slope, which is rise over run."""
        sums = [np.bincount(self._edge, of_slope(sign * self._slope), len(self._counts)) for sign in (1, -1)]
        return np.asarray((np.column_stack(sums) / self._counts[:, None]).ravel())

    def along(self, path: Path) -> tuple[Floats, Floats]:
        """Distances from a path's start, and the heights there; NaN where they are unknown."""
        counts, length_m = self._counts[path.edges], self._length_m[path.edges]
        step, arc = ranges(np.zeros_like(counts), counts + 1), np.arange(len(counts)).repeat(counts + 1)
        height_m = self._height_m[
            self._firsts[path.edges][arc] + np.where(path.arcs[arc] & 1, counts[arc] - step, step)
        ]
        at_m = (length_m.cumsum() - length_m - path.start_m)[arc] + step * (length_m / counts)[arc]
        inner = (at_m > 0) & (at_m < path.length_m) & (step > 0)
        first, last = np.interp([0, path.length_m], at_m, height_m)
        return np.r_[0, at_m[inner], path.length_m], np.r_[first, height_m[inner], last]


def _with_surroundings(network: Network) -> Network:
    """With the roads and paths of every traveller, so that a street has the same heights for all."""
    streets, rows = network.store.streets, network.rows
    if len(network):
        near = streets.within(Box.around(*network.frame.to_lat_lon(network.node_xy), _MARGIN_M))
        rows = np.union1d(rows, near[IS_ROAD[streets.road_class[near]]])
    return Network(network.store, rows, network.profile, network.frame)


def _fitted(network: Network, counts: Ints, heights: Heights) -> Floats:
    """The heights of `counts + 1` evenly spaced points on each edge, end to end."""
    if not len(network):
        return np.zeros(0)
    vertex, xy = _even_points(network, counts)
    ground_m, cell_m = heights.with_cell_sizes(*network.frame.to_lat_lon(xy))
    steps, edge = ranges(offsets_of(counts + 1)[:-1], counts), np.arange(len(network)).repeat(counts)
    tails, heads, step_m = vertex[steps], vertex[steps + 1], (network.length_m / counts).clip(0.1)[edge]
    on_ground = (network.traits & int(Trait.BRIDGE | Trait.UNDERGROUND) == 0) & ~_OFF_GROUND[network.road_class]
    say = np.where(network.traits & int(Trait.ADDED), 1e-4, 1)[edge]  # a scenario's link leaves the streets as they are
    weight = np.bincount(np.append(tails, heads), np.tile(say * step_m * on_ground[edge] / 2, 2)) * np.isfinite(
        ground_m
    )
    span_m = _CELLS_BY_CLASS[network.road_class[edge]] * np.fmax(cell_m[tails], _FINEST_CELL_M)
    fitted = _smoothed(np.nan_to_num(ground_m), weight.astype(float), tails, heads, say * span_m**2 / step_m)
    piece = pieces(tails, heads, len(xy))
    return np.where(np.isfinite(ground_m) & (np.bincount(piece, weight) > 0)[piece], fitted, np.nan)[vertex]


def _even_points(network: Network, counts: Ints) -> tuple[Ints, Floats]:
    """The vertex that each point is, where edges share their nodes; and each vertex's position."""
    line, offsets = network.vertices()
    along, edge = distances_along(line), np.arange(len(network)).repeat(counts + 1)
    first_m, last_m = along[offsets[:-1]], along[offsets[1:] - 1]
    step = ranges(np.zeros_like(counts), counts + 1)
    inner = (step > 0) & (step < counts[edge])
    vertex = np.where(step == 0, network.arc_start[2 * edge], network.arc_end[2 * edge])
    vertex[inner] = len(network.node_ids) + np.arange(np.count_nonzero(inner))
    stops_m = first_m[edge] + step * ((last_m - first_m) / counts)[edge]
    return vertex, np.vstack([network.node_xy, points_at(line, stops_m[inner], along)])


def _smoothed(values: Floats, weight: Floats, tails: Ints, heads: Ints, stiffness: Floats) -> Floats:
    from scipy.sparse import coo_array, diags_array
    from scipy.sparse.csgraph import laplacian
    from scipy.sparse.linalg import splu

    links = coo_array((stiffness, (tails, heads)), shape=(len(values), len(values)))
    system = laplacian(links + links.T) + diags_array(weight + 1e-7)  # the trifle settles pieces that have no heights
    solve = splu(system.tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve
    smooth = solve(weight * values)
    # Smoothing also lowers hills. Tukey's twicing puts most of that back.
    return np.asarray(smooth + solve(weight * (values - smooth)))
