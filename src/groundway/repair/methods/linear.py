"""The `linear` baseline, and the joining of any path to the ends of its gap."""

import numpy as np
from numpy.typing import ArrayLike

from groundway.core.geo.arrays import Floats
from groundway.core.geo.sphere import LatLon, distance_m, great_circle
from groundway.maps.sources import Map
from groundway.repair.method import Candidate, Gap, Recovery

_SPACING_M = 10.0
_MOST_POINTS = 2_000


def linear(gap: Gap, street_map: Map, /) -> Recovery:
    """Evenly spaced points on the straight line between the ends. The map is not read."""
    return Recovery((Candidate(*straight_line(gap.start, gap.end), "free"),), "a straight line")


def straight_line(start: LatLon, end: LatLon, spacing_m: float = _SPACING_M) -> tuple[Floats, Floats]:
    """Both ends and at least one point between."""
    count = int(distance_m(*start, *end) / spacing_m) + 1
    return great_circle(start, end, min(max(count, 3), _MOST_POINTS))


def joined(gap: Gap, points: ArrayLike) -> tuple[Floats, Floats]:
    """Rows of (lat, lon), with the gap's start put before them and its end after."""
    line = np.vstack([gap.start, np.reshape(points, (-1, 2)), gap.end])
    return line[:, 0], line[:, 1]
