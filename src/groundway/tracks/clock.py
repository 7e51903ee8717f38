"""A clock that ticks more slowly than the fixes come, as after a spreadsheet has dropped the seconds."""

import numpy as np

from groundway.core.geo.arrays import Floats

_SHORTEST_TICK_S = 30


def coarse_tick_s(lat: Floats, lon: Floats, time_s: Floats) -> float | None:
    """The time between ticks, if many fixes move on within one. None for any other clock."""
    seconds = time_s[1:] - time_s[:-1]
    tick_s = float(seconds.min(where=seconds > 0, initial=np.inf))
    if not _SHORTEST_TICK_S <= tick_s < np.inf:
        return None
    moved = (np.diff(lat) != 0) | (np.diff(lon) != 0)
    return tick_s if 3 * (moved & (seconds == 0)).sum() > moved.sum() else None
