"""A recording as it was found, and the unbroken stretch of it that can serve as truth."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from groundway.core.geo.arrays import Bools
from groundway.core.geo.frame import Box, metres_per_degree
from groundway.core.geo.sphere import steps_m
from groundway.repair.method import Fixes

_JUMP_M, _JUMP_STEPS = 100.0, 5.0  # a dropout is longer than both: metres, and usual steps
_LATE_INTERVALS = 1.5


@dataclass(frozen=True, eq=False)
class Found:
    region: str
    name: str
    fixes: Fixes
    breaks: Bools  # for each step: known not to be recorded movement
    sport: str = ""
    title: str = ""  # its name and description
    box: Box | None = None  # outside which its points were dropped
    map_path: Path | None = None
    source: str = ""


def longest_unbroken(found: Found) -> Fixes:
    """The longest stretch with no dropout, no break, no step back in time and no excursion beyond the box."""
    fixes = found.fixes
    metres, seconds = steps_m(fixes.lat, fixes.lon), np.diff(fixes.time_s)
    if not metres.any():
        return fixes
    usual_m = float(np.median(metres[metres > 0]))
    broken = found.breaks | (seconds < 0) | (metres > max(_JUMP_M, _JUMP_STEPS * usual_m))
    if found.box is not None and (seconds > 0).any():
        broken |= _may_have_left(fixes, found.box, ~broken)
    piece = np.concatenate([[0], np.cumsum(broken)])
    kept = piece == np.bincount(piece[1:], metres * ~broken).argmax()
    return Fixes(fixes.lat[kept], fixes.lon[kept], fixes.time_s[kept])


def _may_have_left(fixes: Fixes, box: Box, is_movement: Bools) -> Bools:
    """Steps that took longer than usual, and long enough to reach the box's edge and come back.

    A trace that leaves and returns at nearly the same spot makes no jump, so distance alone can't show it.
    """
    metres, seconds = steps_m(fixes.lat, fixes.lon), np.diff(fixes.time_s)
    timed = seconds > 0
    speeds = (metres / np.where(timed, seconds, np.inf))[is_movement]
    top_speed = float(np.quantile(speeds, 0.95)) if len(speeds) else 0.0
    east_m, north_m = metres_per_degree(fixes.lat)
    to_edge_m = np.minimum(
        np.minimum(fixes.lat - box.south, box.north - fixes.lat) * north_m,
        np.minimum(fixes.lon - box.west, box.east - fixes.lon) * east_m,
    )
    is_late = seconds > _LATE_INTERVALS * np.median(seconds[timed])
    return np.asarray(is_late & (to_edge_m[:-1] + to_edge_m[1:] < top_speed * seconds))
