"""A track's distance, times and climb."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from groundway.core.geo.arrays import Bools, Floats
from groundway.core.geo.sphere import distance_m, steps_m
from groundway.tracks.track import Insertion, Track

Spans = Sequence[tuple[float, float]]

_MOVING_M_S = 0.25  # under a steep hike's pace, and over most drift
_SPAN_S = 20  # movement is judged over this long, so that jitter at a stop isn't taken for it
_CLIMB_M = 5  # heights that turn by less than this are noise


@dataclass(frozen=True)
class Totals:
    """What a track adds up to. None is unknown: the track has no times, or no heights.

    Attributes:
        distance_m: From point to point. The jump between two segments, where recording was stopped, is left out.
        elapsed_s: From the first time to the last.
        moving_s: The part of it spent at 0.25 m/s or more. A walker's or a cyclist's rides are left out.
        speed_kmh: The average while moving.
        ascent_m: The sum of the rises of 5 m or more.
        descent_m: The same for falls.
    """

    distance_m: float
    elapsed_s: float | None
    moving_s: float | None
    speed_kmh: float | None
    ascent_m: float | None
    descent_m: float | None


def totals_of(
    lat: Floats, lon: Floats, time_s: Floats, elevation_m: Floats, paused: Bools | None = None, ridden: Spans = ()
) -> Totals:
    """`paused` marks the steps that aren't travel. The times that were `ridden` count towards the distance alone."""
    travelled = np.ones(max(len(lat) - 1, 0), bool) if paused is None else ~paused
    metres = steps_m(lat, lon) * travelled
    for start_s, end_s in ridden:
        travelled &= ~((time_s[:-1] >= start_s) & (time_s[1:] <= end_s))
    times = _times(lat, lon, time_s, metres * travelled, travelled)
    return Totals(float(metres.sum()), *times, *_climb(elevation_m, travelled))


def track_totals(
    track: Track, insertions: Sequence[Insertion] = (), poor: Bools | None = None, ridden: Spans = ()
) -> Totals:
    """Of the track as it is or, with `insertions` in order, as it will be written. `poor` fixes don't count."""
    own = np.array([track.lat, track.lon, track.time_s, track.elevation_m, track.segment, track.filled])
    if poor is not None:
        own[0, poor] = np.nan
    parts, next_point = [], 0
    for new in insertions:
        labels = np.full((2, len(new.lat)), [[track.segment[max(new.start, 0)]], [1]])
        parts += [
            own[:, next_point : new.start + 1],
            np.vstack([new.lat, new.lon, new.time_s, new.elevation_m, labels]),
        ]
        next_point = new.end
    whole = np.hstack([*parts, own[:, next_point:]]) if parts else own
    lat, lon, time_s, elevation_m, segment, filled = whole if poor is None else whole[:, ~np.isnan(whole[0])]
    return totals_of(
        lat, lon, time_s, elevation_m, (segment[1:] != segment[:-1]) & (filled[1:] + filled[:-1] == 0), ridden
    )


def _times(
    lat: Floats, lon: Floats, time_s: Floats, metres: Floats, travelled: Bools
) -> tuple[float | None, float | None, float | None]:
    if np.isfinite(time_s).sum() < 2:
        return None, None, None
    clock = np.fmax.accumulate(np.fmax(time_s, np.nanmin(time_s)))
    # The track is cut into spans of whole steps, and a longer step is a span of its own.
    ticks, seconds = (clock - clock[0]) // _SPAN_S, np.diff(clock)
    cut = np.concatenate([[True], (ticks[1:] > ticks[:-1]) | ~travelled])
    cut[:-1] |= (seconds >= _SPAN_S) | ~travelled
    cut[-1] = True
    ends = np.flatnonzero(cut)
    span_s = np.diff(clock[ends]) * travelled[ends[:-1]]
    moving = distance_m(lat[ends[:-1]], lon[ends[:-1]], lat[ends[1:]], lon[ends[1:]]) >= _MOVING_M_S * span_s
    moving_s, moving_m = float(span_s @ moving), float(np.add.reduceat(metres, ends[:-1]) @ moving)
    return float(clock[-1] - clock[0]), moving_s, 3.6 * moving_m / moving_s if moving_s else None


def _climb(elevation_m: Floats, travelled: Bools) -> tuple[float | None, float | None]:
    known = np.flatnonzero(np.isfinite(elevation_m))
    if len(known) < 2:
        return None, None
    # A lift taken during a pause is no climb.
    rises = np.diff(elevation_m[known]) * (np.diff(np.concatenate([[0], np.cumsum(~travelled)])[known]) == 0)
    rises = rises[rises != 0]
    turns = np.cumsum(rises)[np.diff(rises > 0, append=rises[-1:] <= 0)]
    ascent_m = descent_m = low = high = 0.0
    direction = 0
    for height in turns.tolist():
        if height > high if direction > 0 else height - low >= _CLIMB_M:
            ascent_m += height - (high if direction > 0 else low)
            direction, high = 1, height
        elif height < low if direction < 0 else high - height >= _CLIMB_M:
            descent_m += (low if direction < 0 else high) - height
            direction, low = -1, height
        elif direction == 0:
            low, high = min(low, height), max(high, height)
    return ascent_m, descent_m
