"""Runs of consecutive points."""

import numpy as np

from groundway.core.geo.arrays import Bools


def runs_of(mask: Bools) -> list[tuple[int, int]]:
    """The first index of each run of true values, and the index after its last."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist() if mask.any() else []
    return list(zip(edges[::2], edges[1::2], strict=True))
