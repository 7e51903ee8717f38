"""Bad fixes moved to where the traveller was. They keep their times and sensor values, and no point is added."""

from collections.abc import Collection, Iterator

import numpy as np

from groundway.core.geo.arrays import Bools, Floats
from groundway.core.geo.frame import Frame
from groundway.core.geo.sphere import LatLon
from groundway.tracks.analysis.bad_fixes import FAULTS, GOOD
from groundway.tracks.analysis.gaps import Inspection
from groundway.tracks.analysis.runs import runs_of
from groundway.tracks.track import Insertion, Track

_ARRIVING_M_S = 1.0  # where the track shows no pace


def cleanings(track: Track, found: Inspection, redrawn: Collection[int]) -> Iterator[Insertion]:
    """One for each run of bad fixes, but for those after the points `redrawn`, which a gap's path takes."""
    open_gaps = {hole.start for hole in found.holes if hole.kind != "outliers"}
    for first, end in runs_of(found.faults != GOOD):
        start = first - 1
        if start in redrawn:
            continue
        if start < 0 or end == len(track):
            rows = np.full(end - first, end if start < 0 else start)  # nothing says where else they were
            lat, lon = track.lat[rows], track.lon[rows]
        else:
            frame = Frame(LatLon(track.lat[start], track.lon[start]))
            xy, clock = frame.to_xy(track.lat[start : end + 1], track.lon[start : end + 1]), _clock(track, start, end)
            if start in open_gaps or track.segment[start] != track.segment[end]:
                xy = np.where((clock > clock[-1] / 2)[:, None], xy[-1], xy[0])  # the way between is unknown
            else:
                xy = _between_ends(xy, clock, found.faults[first:end] == FAULTS.index("drift"), found.speeds.pace_m_s())
            lat, lon = frame.to_lat_lon(xy[1:-1])
        yield Insertion(start, end, lat, lon, track.time_s[first:end], track.elevation_m[first:end], add_points=False)


def _clock(track: Track, start: int, end: int) -> Floats:
    """Seconds from `start` or, where the times can't tell, steps."""
    seconds = track.time_s[start : end + 1] - track.time_s[start]
    return seconds if (np.diff(seconds) >= 0).all() and seconds[-1] > 0 else np.arange(end + 1 - start, dtype=float)


def _between_ends(xy: Floats, clock: Floats, drifting: Bools, pace_m_s: float | None) -> Floats:
    """On the straight line, at an even speed. A stay is reached at the track's pace, and held until it is left."""
    corners, moments = xy[[0, -1]], clock[[0, -1]]
    if drifting.any():
        middle = (xy[0] + xy[-1]) / 2  # the ends are good fixes, and the drift is not
        leg_s = min(float(np.hypot(*middle)) / (pace_m_s or _ARRIVING_M_S), clock[-1] / 2)
        corners, moments = np.array([xy[0], middle, middle, xy[-1]]), np.array([0, leg_s, clock[-1] - leg_s, clock[-1]])
    return np.column_stack([np.interp(clock, moments, axis) for axis in corners.T])
