"""The heights along a path across a gap."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from groundway.core.geo.sphere import steps_m
from groundway.repair.method import Candidate

if TYPE_CHECKING:
    from groundway.maps.heights import Heights

_STEP_M, _MOST_POINTS = 15.0, 20_000


def with_terrain(path: Candidate, heights: "Heights") -> Candidate:
    """The ground's heights at even steps along it, but straight across bridges, tunnels and voids."""
    along = np.concatenate([[0], np.cumsum(steps_m(path.lat, path.lon))])
    shares = np.linspace(0, 1, min(int(along[-1] / _STEP_M), _MOST_POINTS) + 2)
    lat, lon = (np.interp(shares * along[-1], along, axis) for axis in (path.lat, np.unwrap(path.lon, period=360)))
    ground_m = heights.at(lat, (lon + 180) % 360 - 180)
    known = np.isfinite(ground_m)
    for start, end in path.off_ground:
        known &= (shares < start) | (shares > end)
    return replace(path, terrain_m=np.interp(shares, shares[known], ground_m[known])) if known.sum() > 1 else path
