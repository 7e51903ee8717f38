"""Stretches of bad fixes that the user names, as FROM..TO in point numbers or in times."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta, tzinfo

import numpy as np

from groundway.core.errors import InputError
from groundway.core.geo.arrays import Bools
from groundway.tracks.track import Track

_FORMS = "Give point numbers (120..180), times of day (10:05..10:07:30) or ISO times, joined by two dots."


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
