"""Local Moran's I (Anselin, 1995) on a grid, with queen neighbours, row-standardised weights and a seed."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints

_NEIGHBOURS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


class LocalMoran(NamedTuple):
    """One entry for each cell in use, in row order."""

    overall: float  # global Moran's I
    local: Floats
    p_value: Floats  # the smaller tail, under conditional permutation
    high: Bools  # above the mean
    among_high: Bools  # its neighbours' mean is above the mean


def local_moran(grid: Floats, used: Bools, *, permutations: int, seed: int) -> LocalMoran | None:
    """The statistics of the `used` cells. None if they are too few, or all alike."""
    values = grid[used]
    if len(values) <= 2 * len(_NEIGHBOURS) or np.ptp(values) < 1e-9:
        return None
    z = (values - values.mean()) / values.std()
    z_grid = np.zeros(grid.shape)
    z_grid[used] = z
    counts = _neighbour_sums(used.astype(float))[used].astype(int)
    if not counts.any():
        return None
    sums = _neighbour_sums(z_grid)[used]
    lag = sums / np.maximum(counts, 1)
    local = z * lag * (len(z) - 1) / len(z)
    overall = float(z @ lag / np.count_nonzero(counts))
    return LocalMoran(overall, local, _p_values(z, sums, counts, permutations, seed), z > 0, lag > 0)


def discoveries(p_values: Floats, rate: float) -> Bools:
    """Which tests stand at this false discovery rate (Benjamini and Hochberg, 1995)."""
    ordered = np.sort(p_values)
    return np.asarray(
        p_values <= ordered[ordered <= rate * np.arange(1, len(ordered) + 1) / len(ordered)].max(initial=0)
    )


def _neighbour_sums(grid: Floats) -> Floats:
    padded, (rows, columns) = np.pad(grid, 1), grid.shape
    shifted = [padded[1 + down : 1 + down + rows, 1 + right : 1 + right + columns] for down, right in _NEIGHBOURS]
    return np.asarray(np.sum(shifted, axis=0))


def _p_values(z: Floats, sums: Floats, counts: Ints, permutations: int, seed: int) -> Floats:
    """How often neighbours drawn from the other cells are as extreme as the real ones.

    Every cell uses the same draws. One that drew itself takes the last cell, which no draw holds, in its place.
    Ties count as extreme: counts are mostly zero, and an empty cell among empty ones is no finding.
    """
    draws = _draws(len(z) - 1, permutations, seed)
    drawn_z = z[draws]
    all_sums, extreme = drawn_z.cumsum(axis=0), np.full(len(z), permutations)
    for count in np.unique(counts[counts > 0]):
        cells, drawn_sums = np.flatnonzero(counts == count), all_sums[count - 1]
        drew = np.flatnonzero((counts == count).take(draws[:count]))
        own, as_drawn = draws.take(drew), drawn_sums.take(drew % permutations)
        ordered, swapped, tails = np.sort(drawn_sums), as_drawn - z[own] + z[-1], []
        for sign, side_sums in ((1, ordered), (-1, -ordered[::-1])):
            limit = sign * sums + 1e-9
            own_limit = limit.take(own)
            change = (sign * swapped < own_limit).astype(float) - (sign * as_drawn < own_limit)
            tails.append(side_sums.searchsorted(limit[cells]) + np.bincount(own, change, len(z))[cells])
        extreme[cells] = np.minimum(*tails)
    return np.asarray((extreme + 1) / (permutations + 1))


@lru_cache(maxsize=1)  # a brief's layers have the same cells
def _draws(size: int, permutations: int, seed: int) -> Ints:
    """A column for each permutation: a full set of distinct neighbours among `size` cells."""
    random = np.random.default_rng(seed)
    draws, pending = np.empty((len(_NEIGHBOURS), permutations), np.int64), np.arange(permutations)
    while len(pending):
        draws[:, pending] = drawn = random.integers(size, size=(len(_NEIGHBOURS), len(pending)))
        pending = pending[np.any([(drawn[:row] == drawn[row]).any(axis=0) for row in range(1, len(drawn))], axis=0)]
    return draws
