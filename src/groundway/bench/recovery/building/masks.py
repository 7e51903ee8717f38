"""Choosing the stretch of a trace to hide."""

import hashlib

import numpy as np

from groundway.core.geo.sphere import cumulative_m
from groundway.repair.method import Fixes

GAP_LENGTHS_M = {"small": (200.0, 500.0), "large": (500.0, 2_900.0)}
_CONTEXT_M = 100.0  # left visible at each end of the trace
_TRIES = 50


def seeded(seed: int, name: str) -> np.random.Generator:
    """Draws that depend on one trace alone, so that adding tracks to a set moves no other trace's gaps."""
    return np.random.default_rng(list(hashlib.sha256(f"{seed}:{name}".encode()).digest()))


def draw_mask(trace: Fixes, size: str, random: np.random.Generator) -> tuple[int, int, float] | None:
    """The rows on either side of a gap and its length in metres; None if the trace has no room for one."""
    along = cumulative_m(trace.lat, trace.lon)
    shortest_m, longest_m = GAP_LENGTHS_M[size]
    longest_m = min(longest_m, along[-1] - 2 * _CONTEXT_M)
    for _ in range(_TRIES if longest_m > shortest_m else 0):
        length_m = random.uniform(shortest_m, longest_m)
        start_m = random.uniform(_CONTEXT_M, along[-1] - _CONTEXT_M - length_m)
        start, end = np.searchsorted(along, [start_m, start_m + length_m]).tolist()
        if start + 1 < end < len(along) - 1 and shortest_m <= along[end] - along[start] <= longest_m:
            return start, end, float(along[end] - along[start])
    return None
