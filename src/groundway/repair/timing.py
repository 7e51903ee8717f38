"""From a path across a gap to the points that go into the track: spaced, timed and given an elevation."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from groundway.core.geo.arrays import Floats, Ints, ranges
from groundway.core.geo.frame import Frame
from groundway.core.geo.segments import nearest_on
from groundway.core.geo.sphere import LatLon, cumulative_m, wrap_deg
from groundway.core.kernels import kernel
from groundway.repair.method import Candidate
from groundway.tracks.analysis.gaps import Hole, Inspection
from groundway.tracks.track import Insertion, Track

if TYPE_CHECKING:
    from groundway.maps.heights import Heights

_SAME_POINT_M = 0.05
_STRAIGHT_M = 0.1  # a vertex this near the line between its neighbours is no corner
_CLOSEST_SPACING_M = 5
_MOST_POINTS = 10_000  # between a path's corners, which are all kept
_TERRAIN_STEP_M, _MOST_HEIGHTS = 15.0, 20_000


def insertions_along(
    path: Candidate, hole: Hole, track: Track, inspection: Inspection, stop_s: float, clean: bool
) -> list[Insertion]:
    """The path's corners, and points between them about as often as the track has its own, at an even speed.

    A stop comes first, since a receiver that has been off or indoors needs some way to find itself again.
    """
    lat, lon, share = _points_along(path, _spacing_m(path.length_m, (hole.duration_s or 0) - stop_s, inspection))
    if stop_s:
        lat, lon, share = np.r_[path.lat[0], lat], np.r_[path.lon[0], lon], np.r_[0, share]
    elevation_m = np.round(_heights(path, share, *track.elevation_m[[hole.start, hole.end]]), 2)
    share += (1 - share) * stop_s / (hole.duration_s or 1)  # of the time, from here on
    insertions = []
    for start, end, first, last in [(hole.start, hole.end, 0.0, 1.0)] if clean else _silences(hole, track, inspection):
        inside = np.flatnonzero((share > first) & (share <= last))
        if not track.time_s[end] > track.time_s[start]:
            time_s = np.full(len(inside), np.nan)
        else:
            kept, time_s = _rising_times((share[inside] - first) / (last - first), *track.time_s[[start, end]])
            inside = inside[kept]
        if len(inside) or end > start + 1:
            insertions.append(Insertion(start, end, lat[inside], lon[inside], time_s, elevation_m[inside]))
    return insertions


def _heights(path: Candidate, share: Floats, start_m: float, end_m: float) -> Floats:
    """Evenly from one end to the other or, where the terrain is known, along it and shifted to meet both ends."""
    if path.terrain_m is None:
        return start_m + share * (end_m - start_m)
    first_m, last_m = start_m - path.terrain_m[0], end_m - path.terrain_m[-1]
    return np.asarray(
        np.interp(share, np.linspace(0, 1, len(path.terrain_m)), path.terrain_m) + first_m + share * (last_m - first_m)
    )


def _spacing_m(length_m: float, moving_s: float, inspection: Inspection) -> float:
    usual_m = inspection.step_m
    if moving_s > 0 and inspection.interval_s:
        usual_m = length_m * inspection.interval_s / moving_s
    return float(np.fmax(usual_m, max(_CLOSEST_SPACING_M, length_m / _MOST_POINTS)))


def _points_along(path: Candidate, spacing_m: float) -> tuple[Floats, Floats, Floats]:
    """At least one point strictly between the path's ends, with each one's share of the way."""
    along = cumulative_m(path.lat, path.lon)
    length_m = max(along[-1], 3 * _SAME_POINT_M)
    bends = along[_corners(Frame(LatLon(path.lat[0], path.lon[0])).to_xy(path.lat, path.lon))]
    distinct = (np.diff(bends, prepend=0) > _SAME_POINT_M) & (bends < length_m - _SAME_POINT_M)
    corners = np.concatenate([[0], bends[distinct], [length_m]])
    legs_m = np.diff(corners)
    pieces = np.maximum(np.rint(legs_m / spacing_m), 1 if len(legs_m) > 1 else 2).astype(int)
    stops = np.repeat(corners[:-1], pieces) + ranges(np.zeros_like(pieces), pieces) * np.repeat(legs_m / pieces, pieces)
    stops = stops[1:]
    lon = np.interp(stops, along, path.lon[0] + wrap_deg(path.lon - path.lon[0]))
    return np.round(np.interp(stops, along, path.lat), 7), np.round(wrap_deg(lon), 7), stops / length_m


@kernel
def _corners(xy: Floats) -> Ints:
    """The vertices at which a line really bends, ends included: Douglas and Peucker's."""
    corners, legs = [0], [len(xy) - 1]
    while len(legs):
        first, last, farthest, most_m = corners[-1], legs[-1], 0, _STRAIGHT_M
        for at in range(first + 1, last):
            off_m = nearest_on(xy[at, 0], xy[at, 1], xy[first, 0], xy[first, 1], xy[last, 0], xy[last, 1])[0]
            if off_m > most_m:
                farthest, most_m = at, off_m
        if farthest:
            legs.append(farthest)
        else:
            corners.append(legs.pop())
    return np.array(corners)


def _silences(hole: Hole, track: Track, inspection: Inspection) -> list[tuple[int, int, float, float]]:
    """The steps that take the new points, each with the shares of the way at which it begins and ends.

    Uncleaned bad fixes in a gap stay in the file, so the path goes into the silences between them.
    """
    if hole.kind == "replaced" or hole.end == hole.start + 1:
        return [(hole.start, hole.end, 0.0, 1.0)]
    seconds = np.nan_to_num(np.diff(track.time_s[hole.start : hole.end + 1]))
    if hole.duration_s is None or not seconds.max() > 0:
        return [(hole.start, hole.start + 1, 0.0, 1.0)]
    steps = np.flatnonzero(seconds >= min(seconds.max(), 3 * (inspection.interval_s or 0)))
    shares = np.concatenate([[0], np.cumsum(seconds[steps])]) / seconds[steps].sum()
    starts = (hole.start + steps).tolist()
    return [(start, start + 1, shares[number], shares[number + 1]) for number, start in enumerate(starts)]


def _rising_times(share: Floats, start_s: float, end_s: float) -> tuple[Ints, Floats]:
    """Which points get a time, and their times: whole milliseconds, strictly rising, strictly inside the gap."""
    first_ms, last_ms = round(start_s * 1000) + 1, round(end_s * 1000) - 1
    count = max(0, min(len(share), last_ms - first_ms + 1))
    kept, order = np.linspace(0, len(share) - 1, count).round().astype(int), np.arange(count)
    wanted_ms = np.rint(1000 * (start_s + share[kept] * (end_s - start_s)))
    # With its rank taken off, a time only has to be no earlier than the one before it.
    slack_ms = np.maximum.accumulate(wanted_ms - order).clip(first_ms, last_ms - count + 1)
    return kept, (slack_ms + order) / 1000


def with_terrain(path: Candidate, heights: "Heights") -> Candidate:
    """The ground's heights at even steps along it, but straight across bridges, tunnels and voids."""
    along = cumulative_m(path.lat, path.lon)
    shares = np.linspace(0, 1, min(int(along[-1] / _TERRAIN_STEP_M), _MOST_HEIGHTS) + 2)
    lat, lon = (np.interp(shares * along[-1], along, axis) for axis in (path.lat, np.unwrap(path.lon, period=360)))
    ground_m = heights.at(lat, wrap_deg(lon))
    known = np.isfinite(ground_m)
    for start, end in path.off_ground:
        known &= (shares < start) | (shares > end)
    return replace(path, terrain_m=np.interp(shares, shares[known], ground_m[known])) if known.sum() > 1 else path
