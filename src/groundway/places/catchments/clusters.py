"""Where in the catchment destinations and buildings gather: Local Moran over a fine grid."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from groundway.core.geo.arrays import Bools, Floats, ranges
from groundway.core.geo.cells import cell_shares
from groundway.core.geo.sphere import compass
from groundway.places.catchments.moran import discoveries, local_moran

CELL_M = 50
PERMUTATIONS = 4999  # with fewer, no small cluster could outlast the correction
SIGNIFICANCE = 0.05  # the false discovery rate
_LEAST_SHARE = 0.5  # a cell takes part if this much of it is in the catchment


@dataclass(frozen=True)
class Grid:
    """Square cells over a catchment. Rows run north and columns east from `corner`."""

    corner: Floats
    shares: Floats  # of each cell, inside the catchment

    @classmethod
    def over(cls, area: Any) -> "Grid":
        corner = np.floor(np.array(area.bounds[:2]) / CELL_M) * CELL_M
        columns, rows = np.floor((np.array(area.bounds[2:]) - corner) / CELL_M).astype(int) + 1
        return cls(corner, cell_shares(shapely.transform(area, lambda xy: (xy - corner) / CELL_M), rows, columns))

    @property
    def used(self) -> Bools:
        return self.shares >= _LEAST_SHARE

    def density(self, xy: Floats, amounts: Floats | float = 1.0) -> Floats:
        """The amount at the points in each cell, for a whole cell's worth of catchment."""
        totals = np.zeros(self.shares.shape)
        columns, rows = ((xy - self.corner) // CELL_M).astype(int).T
        np.add.at(totals, (rows, columns), amounts)
        return np.asarray(totals / np.maximum(self.shares, _LEAST_SHARE))

    def coverage(self, bounds: Floats, areas_m2: Floats) -> Floats:
        """The share of each cell's catchment under footprints. Each one's area is spread over its bounding box."""
        shape = np.array(self.shares.shape[::-1])
        low, high = (np.clip((corner - self.corner) / CELL_M, 0, shape - 1e-6) for corner in np.hsplit(bounds, 2))
        first, spans = low.astype(int), high.astype(int) - low.astype(int) + 1
        counts = spans.prod(axis=1)
        owner = np.arange(len(counts)).repeat(counts)
        cells = first[owner] + np.column_stack(np.divmod(ranges(0 * counts, counts), spans[owner, 1]))
        overlap = (np.minimum(high[owner], cells + 1) - np.maximum(low[owner], cells) + 1e-9).prod(axis=1)
        amounts = overlap * (areas_m2 / np.bincount(owner, overlap))[owner] / CELL_M**2
        totals = np.bincount(cells[:, 1] * shape[0] + cells[:, 0], amounts, self.shares.size).reshape(self.shares.shape)
        return np.asarray(np.minimum(totals / np.maximum(self.shares, 1e-9), 1))

    def centres(self, cells: Bools) -> Floats:
        return np.asarray(self.corner + (np.argwhere(cells)[:, ::-1] + 0.5) * CELL_M)


@dataclass(frozen=True)
class Clusters:
    """One layer's cells of each kind, on a grid."""

    morans_i: float
    hot: Bools  # high among high
    cold: Bools  # low among low
    outlier: Bools  # high among low, or low among high


def find_clusters(grid: Grid, values: Floats, seed: int) -> Clusters | None:
    """None if the layer is the same everywhere, or the catchment is too small to tell."""
    moran = local_moran(values, grid.used, permutations=PERMUTATIONS, seed=seed)
    if moran is None:
        return None

    stands_out = discoveries(2 * moran.p_value, SIGNIFICANCE)  # either tail counts

    def significant(kind: Bools) -> Bools:
        cells = np.zeros(values.shape, bool)
        cells[grid.used] = kind & stands_out
        return cells

    hot, cold = moran.high & moran.among_high, ~moran.high & ~moran.among_high
    return Clusters(moran.overall, significant(hot), significant(cold), significant(~hot & ~cold))


def cluster_fields(grid: Grid, layers: dict[str, Clusters | None], start_xy: Floats, seed: int) -> dict[str, Any]:
    return {
        "cell_m": CELL_M,
        "cell_count": int(grid.used.sum()),
        "seed": seed,
        "permutations": PERMUTATIONS,
        "significance": SIGNIFICANCE,
        "correction": "false discovery rate",
        "layers": {name: found and _layer_fields(grid, found, start_xy) for name, found in layers.items()},
    }


def _layer_fields(grid: Grid, clusters: Clusters, start_xy: Floats) -> dict[str, Any]:
    direction, distance_m = None, None
    if clusters.hot.any():
        east_m, north_m = grid.centres(_largest_patch(clusters.hot)).mean(axis=0) - start_xy
        distance_m = round(math.hypot(east_m, north_m))
        direction = "centre" if distance_m < 1.5 * CELL_M else compass(math.degrees(math.atan2(east_m, north_m)))
    return {
        "morans_i": round(clusters.morans_i, 3) + 0.0,  # no "-0.0"
        "hot_cells": int(clusters.hot.sum()),
        "cold_cells": int(clusters.cold.sum()),
        "outlier_cells": int(clusters.outlier.sum()),
        "hot_direction": direction,
        "hot_distance_m": distance_m,
    }


def _largest_patch(cells: Bools) -> Bools:
    from scipy.ndimage import label

    patches, _ = label(cells, structure=np.ones((3, 3)))
    return np.asarray(patches == np.bincount(patches[cells]).argmax())
