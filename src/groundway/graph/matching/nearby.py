"""The edges near each of many points, found in a few array operations."""

from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints, ranges
from groundway.core.geo.lines import distances_along, nearest_on_segments
from groundway.graph.network import Network

_ROW = 1 << 32  # a cell's key is its column plus its row times this
_BLOCK = 20_000  # points at a time, which bounds the memory


class Nearby(NamedTuple):
    """Where an edge comes nearest to a point: twice, if it is a hairpin or a loop.

    Sorted by point, and for each the nearest first."""

    point: Ints
    edge: Ints
    along_m: Floats
    distance_m: Floats


def edges_near(network: Network, points: Floats, radius_m: float, most: int) -> Nearby:
    """At `most` places within `radius_m` of each point."""
    vertices, offsets = network.vertices()
    edge_of = np.repeat(np.arange(len(network)), np.diff(offsets))
    along, grid, blocks = distances_along(vertices), _Grid(vertices, edge_of, radius_m), []
    for first in range(0, len(points), _BLOCK):
        point, segment = grid.pairs(points[first : first + _BLOCK])
        distance_m, part = nearest_on_segments(points[first + point], vertices[segment], vertices[segment + 1])
        near = np.flatnonzero(distance_m <= radius_m)
        keys, once = np.unique(point[near] * len(vertices) + segment[near], return_index=True)
        near = near[once][_are_dips(distance_m[near[once]], np.diff(keys) == 1)]
        near = near[np.argsort(point[near] * 2 * radius_m + distance_m[near], kind="stable")]
        near = near[np.arange(len(near)) - np.searchsorted(point[near], point[near]) < most]
        segment, edge = segment[near], edge_of[segment[near]]
        start, end = along[offsets[edge]], along[offsets[edge + 1] - 1]
        metres = along[segment] + part[near] * (along[segment + 1] - along[segment]) - start
        along_m = (metres / np.maximum(end - start, 1e-9)).clip(0, 1) * network.length_m[edge]
        blocks.append((first + point[near], edge, along_m, distance_m[near]))
    return Nearby(*map(np.concatenate, zip(*blocks, strict=True)))


def _are_dips(values: Floats, joined: Bools) -> Bools:
    """Whether each value is less than those next to it that it is `joined` to. Of two equal ones, the first."""
    dips, falls = np.ones(len(values), bool), np.diff(values) < -1e-6
    dips[1:] &= falls | ~joined
    dips[:-1] &= ~falls | ~joined
    return dips


class _Grid:
    """Segments by the cells that they pass through. One near a point passes a cell next to the point's."""

    def __init__(self, vertices: Floats, edge_of: Ints, radius_m: float) -> None:
        self._cell_m = 1.25 * radius_m
        segment = np.flatnonzero(edge_of[1:] == edge_of[:-1])
        steps = vertices[segment + 1] - vertices[segment]
        counts = (np.hypot(*steps.T) / (0.5 * radius_m)).astype(np.int64) + 1
        owner = np.repeat(np.arange(len(segment)), counts)
        share = (ranges(np.zeros_like(counts), counts) + 0.5) / counts[owner]
        keys = self._keys_of(vertices[segment[owner]] + share[:, None] * steps[owner])
        new = np.flatnonzero(np.diff(keys, prepend=keys[:1] - 1) | np.diff(owner, prepend=-1))
        order = new[np.argsort(keys[new], kind="stable")]
        self._keys, self._segment = keys[order], segment[owner[order]]

    def _keys_of(self, points: Floats) -> Ints:
        cells = np.floor(points / self._cell_m).astype(np.int64)
        return np.asarray(cells[:, 0] + cells[:, 1] * _ROW)

    def pairs(self, points: Floats) -> tuple[Ints, Ints]:
        """Each point, beside each segment in the nine cells around it."""
        middles = (self._keys_of(points)[:, None] + np.array([-_ROW, 0, _ROW])).ravel()
        first = np.searchsorted(self._keys, middles - 1)
        counts = np.searchsorted(self._keys, middles + 1, "right") - first
        return np.repeat(np.arange(len(middles)) // 3, counts), self._segment[ranges(first, counts)]
