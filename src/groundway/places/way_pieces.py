"""A network's ways as short straight pieces, to measure from very many points at once."""

from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints, ranges
from groundway.core.geo.lines import distances_along, nearest_on_segments
from groundway.graph.network import Network

PIECE_M = 20
_CELL_M, _KEY = 16, 2**32
_BLOCK = 1000  # points measured at once, so that their pairs stay in the processor's cache
_EDGE_M = 2.0**21  # longer than any edge, so that an edge and a distance along it sort as one number


class Feet(NamedTuple):
    """For pairs of a point and a piece: the piece's nearest point."""

    point: Ints
    piece: Ints
    share: Floats  # of the way along the piece
    apart_m: Floats


class Lines(NamedTuple):
    """Polylines, as runs of one array of vertices."""

    xy: Floats
    first: Ints
    sizes: Ints

    def take(self, rows: Ints) -> "Lines":
        return Lines(self.xy, self.first[rows], self.sizes[rows])


class Stretches(NamedTuple):
    edge: Ints
    from_m: Floats
    to_m: Floats
    lines: Lines


class PieceGrid:
    """Finds pieces of lines, each at most `PIECE_M` long, by their middles."""

    def __init__(self, middles: Floats) -> None:
        cells = _cell_keys(*np.floor(middles / _CELL_M).astype(np.int64).T)
        self._by_cell = np.argsort(cells)
        self._cells, (self._x, self._y) = cells[self._by_cell], middles.take(self._by_cell, axis=0).T.copy()

    def around(self, points: Floats, within_m: Floats) -> tuple[Ints, Ints]:
        """Pairs of a point and a piece that may be within its distance."""
        reach_m = within_m[:, None] + PIECE_M / 2
        (west, south), (east, north) = (
            np.floor(corner / _CELL_M).astype(np.int64).T for corner in (points - reach_m, points + reach_m)
        )
        # Each row of cells around a point is one slice of the pieces.
        owner, row = np.arange(len(points)).repeat(north - south + 1), ranges(south, north - south + 1)
        first = self._cells.searchsorted(_cell_keys(west[owner], row))
        counts = self._cells.searchsorted(_cell_keys(east[owner], row), side="right") - first
        point, held = owner.repeat(counts), ranges(first, counts)
        x, y = self._x.take(held) - points[:, 0].take(point), self._y.take(held) - points[:, 1].take(point)
        near = np.flatnonzero(x * x + y * y <= (reach_m**2).take(point))
        return point.take(near), self._by_cell.take(held.take(near))


class WayPieces:
    """In the order of the edges, and along each."""

    def __init__(self, network: Network) -> None:
        xy, offsets = network.vertices()
        along = distances_along(xy)
        edge = np.repeat(np.arange(len(network)), np.diff(offsets))
        scale = network.length_m / np.maximum(along[offsets[1:] - 1] - along[offsets[:-1]], 1e-9)
        vertices = np.column_stack([xy, (along - along[offsets[edge]]) * scale[edge]])
        segments = np.flatnonzero(edge[1:] == edge[:-1])
        counts = np.maximum(np.ceil(np.diff(along)[segments] / PIECE_M), 1).astype(int)
        self.edge: Ints = edge[segments].repeat(counts)
        # Each is x, y and metres along the edge.
        self._span = (np.diff(vertices, axis=0).take(segments, axis=0) / counts[:, None]).repeat(counts, axis=0)
        self._start = (
            vertices.take(segments, axis=0).repeat(counts, axis=0) + ranges(0 * counts, counts)[:, None] * self._span
        )
        self._middles = self._start[:, :2] + self._span[:, :2] / 2
        self._grid = PieceGrid(self._middles)

    def at(self, piece: Ints, share: Floats) -> tuple[Floats, Floats]:
        """Points on pieces, and how far along its edge each is."""
        points = self._start.take(piece, axis=0) + share[:, None] * self._span.take(piece, axis=0)
        return points[:, :2], points[:, 2]

    def on_edges(self, edge: Ints, along_m: Floats) -> Floats:
        """Points that are this far along their edges."""
        piece = (self.edge * _EDGE_M + self._start[:, 2]).searchsorted(edge * _EDGE_M + along_m.clip(0), "right") - 1
        return self.at(piece, (along_m - self._start[piece, 2]) / np.maximum(self._span[piece, 2], 1e-9))[0]

    def stretches(self, length_m: float) -> Stretches:
        """All the ways, in runs of pieces of about this length."""
        ends = self._start + self._span
        first = np.flatnonzero(np.diff(self.edge * _EDGE_M + self._start[:, 2] // length_m, prepend=-1))
        after = np.append(first[1:], len(self.edge))
        xy = np.insert(self._start[:, :2], after, ends[after - 1, :2], axis=0)
        lines = Lines(xy, first + np.arange(len(first)), after - first + 1)
        return Stretches(self.edge[first], self._start[first, 2], ends[after - 1, 2], lines)

    def around(self, points: Floats, within_m: Floats) -> tuple[Ints, Ints]:
        """Pairs, in order, of a point and a piece that may be within its distance."""
        point, piece = self._grid.around(points, within_m)
        return np.divmod(np.sort(point * _KEY + piece), _KEY)

    def near(self, points: Floats, within_m: Floats) -> Feet:
        """Every piece within each point's distance, in order."""
        blocks = []
        for first in range(0, len(points) + 1, _BLOCK):
            point, piece = self.around(points[first : first + _BLOCK], within_m[first : first + _BLOCK])
            point, start, span = point + first, self._start.take(piece, axis=0), self._span.take(piece, axis=0)
            apart_m, share = nearest_on_segments(points.take(point, axis=0), start, start + span)
            near = apart_m <= within_m[point] + 1e-6
            blocks.append((point[near], piece[near], share[near], apart_m[near]))
        return Feet._make(map(np.concatenate, zip(*blocks, strict=True)))

    def roughly_nearest(self, points: Floats, edges: Bools, max_m: float) -> tuple[Floats, Ints]:
        """The distance to the nearest of these edges, up to half a piece too long, and that edge; else -1."""
        pieces = np.flatnonzero(edges[self.edge])
        apart_m, found = point_tree(self._middles.take(pieces, axis=0)).query(
            points, distance_upper_bound=max_m + PIECE_M / 2
        )
        return apart_m, np.append(self.edge[pieces], -1)[found]


def _cell_keys(column: Ints, row: Ints) -> Ints:
    return row * _KEY + column


def point_tree(points: Floats) -> Any:
    from scipy.spatial import cKDTree  # slow to load, and a map's cached places don't need it

    # Each is queried once or twice, so a quick build matters more than balance.
    return cKDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)


def pairs_within(tree: Any, points: Floats, within_m: Floats | float) -> tuple[Ints, Ints]:
    found = tree.query_ball_point(points, within_m, return_sorted=True)
    counts = np.fromiter(map(len, found), int, len(found))
    return np.arange(len(points)).repeat(counts), np.fromiter(chain.from_iterable(found), int, counts.sum())
