"""Bad fixes, found or named by the user, moved to where the traveller was. They keep their times and sensor values."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime, time, timedelta, tzinfo

import numpy as np

from groundway.core.errors import InputError
from groundway.core.geo.arrays import Bools, Floats
from groundway.core.geo.frame import Frame
from groundway.core.geo.sphere import LatLon
from groundway.tracks.analysis.bad_fixes import FAULTS, GOOD
from groundway.tracks.analysis.gaps import Inspection
from groundway.tracks.analysis.runs import runs_of
from groundway.tracks.track import Insertion, Track

_ARRIVING_M_S = 1.0  # where the track shows no pace
_FORMS = "Give point numbers (120..180), times of day (10:05..10:07:30) or ISO times, joined by two dots."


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


def stretches_to_replace(
    tracks: Sequence[Track], texts: Sequence[str], zone: tzinfo = UTC
) -> list[list[tuple[int, int]]]:
    """For each track, the good points on either side of each stretch. Stretches that touch become one."""
    marked = [np.zeros(len(track), bool) for track in tracks]
    for text in texts:
        named = [_points_named(text, track, zone, len(tracks)) for track in tracks]
        if not any(points.any() for points in named):
            raise InputError(f"No point lies in the stretch {text}. Times with no offset are read as {zone}.")
        if any(points[:1].any() or points[-1:].any() for points in named):
            raise InputError(f"The stretch {text} takes in a track's first or last point. Leave one at each end.")
        marked = [earlier | points for earlier, points in zip(marked, named, strict=True)]
    edges = [np.flatnonzero(np.diff(points)).tolist() for points in marked]
    return [[(start, last + 1) for start, last in zip(ends[::2], ends[1::2], strict=True)] for ends in edges]


def _points_named(text: str, track: Track, zone: tzinfo, track_count: int) -> Bools:
    if numbers := re.fullmatch(r"\s*(\d{1,12})\s*\.\.\s*(\d{1,12})\s*", text):
        if track_count > 1:
            raise InputError(f"This file holds {track_count} tracks, so {text} is ambiguous. Name it by its times.")
        number = np.arange(1, len(track) + 1)
        return np.asarray((number >= int(numbers[1])) & (number <= int(numbers[2])))
    times_s = track.time_s[np.isfinite(track.time_s)]
    track_start = datetime.fromtimestamp(times_s[0] if len(times_s) else 0, zone).replace(second=0, microsecond=0)
    try:
        first_text, last_text = text.split("..")
        first = _moment(first_text.strip(), track_start)
        last = _moment(last_text.strip(), track_start)
    except ValueError:
        raise InputError(f"Can't read the stretch {text!r}. {_FORMS}") from None
    return np.asarray((track.time_s >= first.timestamp()) & (track.time_s <= last.timestamp()))


def _moment(text: str, track_start: datetime) -> datetime:
    """A time of day means its first occurrence in the track."""
    if re.match(r"\d{1,2}:", text):
        clock = time.fromisoformat(re.sub(r"^\d:", r"0\g<0>", text))
        zone = clock.tzinfo or track_start.tzinfo
        moment = datetime.combine(track_start.astimezone(zone).date(), clock, zone)
        return moment if moment >= track_start else moment + timedelta(days=1)
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=track_start.tzinfo)
