"""Array types, and the index arithmetic of ragged arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Objects = NDArray[np.object_]


def ranges(starts: Ints, counts: Ints) -> Ints:
    """The runs `start, start + 1, ...` of each length in `counts`, end to end."""
    ends = counts.cumsum()
    runs: Ints = (starts - (ends - counts)).repeat(counts) + np.arange(ends[-1] if len(ends) else 0)
    return runs


def offsets_of(counts: Ints) -> Ints:
    """Where each run starts, and where the last one ends."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    counts.cumsum(out=offsets[1:])
    return offsets
