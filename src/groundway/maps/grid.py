"""A spatial index that is one sorted array, so that it can be memory-mapped.

Each item is filed once: at the finest level whose cells are as large as the item, in the cell of its south-west
corner. Rows are sorted by that key, so a row of cells is one slice. Coordinates are in units of 1e-7 degrees.
"""

import numpy as np

from groundway.core.geo.arrays import Ints, ranges
from groundway.core.geo.frame import Box

UNITS_PER_DEGREE = 10_000_000
_CELL_BITS = (14, 17, 20, 23, 26, 29, 32)  # the finest cells are 180 m high
_SHIFT = 2**31  # makes every coordinate positive
_LEVEL, _ROW = 2**48, 2**24


def cell_keys(bounds: Ints) -> Ints:
    """`bounds` holds west, south, east and north for each item."""
    west, south, east, north = (bounds[:, side].astype(np.int64) + _SHIFT for side in range(4))
    level = np.searchsorted([2**bits for bits in _CELL_BITS], np.maximum(east - west, north - south))
    bits = np.take(_CELL_BITS, level)
    return np.asarray(level * _LEVEL + (south >> bits) * _ROW + (west >> bits))


def rows_within(keys: Ints, bounds: Ints, box: Box) -> Ints:
    """The rows whose bounds meet the box, in rising order."""
    found = [_rows_in_half(keys, bounds, half) for half in box.halves()]
    return found[0] if len(found) == 1 else np.union1d(*found)


def _rows_in_half(keys: Ints, bounds: Ints, box: Box) -> Ints:
    south, west, north, east = (round(side * UNITS_PER_DEGREE) for side in box)
    limits: list[int] = []
    for level, bits in enumerate(_CELL_BITS):
        # An item can reach one cell past its own, so the search starts one cell early.
        first, last = max((west + _SHIFT >> bits) - 1, 0), east + _SHIFT >> bits
        for row in range(max((south + _SHIFT >> bits) - 1, 0), (north + _SHIFT >> bits) + 1):
            key = level * _LEVEL + row * _ROW
            limits += key + first, key + last + 1
    starts, ends = keys.searchsorted(np.array(limits)).reshape(-1, 2).T
    rows = ranges(starts, ends - starts)
    near = bounds.take(rows, axis=0)
    return np.asarray(rows[(near[:, 0] <= east) & (near[:, 1] <= north) & (near[:, 2] >= west) & (near[:, 3] >= south)])
