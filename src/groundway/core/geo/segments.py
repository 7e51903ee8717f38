"""Polylines a segment at a time, for kernels. A line is rows `first` to `last` of an array of (x, y)."""

import math

from groundway.core.geo.arrays import Floats
from groundway.core.kernels import helper


@helper
def norm(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)  # Python's `hypot` rounds otherwise than the compiled one


@helper
def lengths_along(xy: Floats, first: int, last: int) -> list[float]:
    """The distance from the line's start to each of its vertices."""
    along = [0.0]
    for at in range(first, last):
        along.append(along[-1] + norm(xy[at + 1, 0] - xy[at, 0], xy[at + 1, 1] - xy[at, 1]))
    return along


@helper
def segment_at(along: list[float], stop: float) -> tuple[int, float]:
    """The segment that holds `stop`, and the fraction of it, within the line's ends."""
    low, high = 0, len(along) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if along[middle] <= stop else (low, middle)
    span = along[high] - along[low]
    return low, min(max((stop - along[low]) / span, 0.0), 1.0) if span > 0 else 0.0


@helper
def point_at(xy: Floats, first: int, along: list[float], stop: float) -> tuple[float, float]:
    segment, part = segment_at(along, stop)
    at = first + segment
    return xy[at, 0] + part * (xy[at + 1, 0] - xy[at, 0]), xy[at, 1] + part * (xy[at + 1, 1] - xy[at, 1])


@helper
def bounds_of(xy: Floats) -> tuple[float, float, float, float]:
    """West, south, east and north."""
    west, south, east, north = math.inf, math.inf, -math.inf, -math.inf
    for at in range(len(xy)):
        west, south, east, north = (
            min(west, xy[at, 0]),
            min(south, xy[at, 1]),
            max(east, xy[at, 0]),
            max(north, xy[at, 1]),
        )
    return west, south, east, north


@helper
def nearest_on(x: float, y: float, x0: float, y0: float, x1: float, y1: float) -> tuple[float, float]:
    """The distance from a point to a segment, and the fraction along it."""
    east, north = x1 - x0, y1 - y0
    part = min(max(((x - x0) * east + (y - y0) * north) / max(east * east + north * north, 1e-12), 0.0), 1.0)
    return norm(x - x0 - part * east, y - y0 - part * north), part
