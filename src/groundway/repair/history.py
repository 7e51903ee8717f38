"""Earlier tracks and planned courses, as evidence for the gaps of others."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from groundway.core.errors import InputError
from groundway.core.files import PathLike, readable_file
from groundway.core.progress import Progress
from groundway.repair.batches.plan import files_in
from groundway.repair.method import Fixes
from groundway.tracks.analysis.activity import infer_activity
from groundway.tracks.analysis.gaps import Thresholds, has_planners_clock, inspect_track, untimed
from groundway.tracks.options import ReadOptions
from groundway.tracks.reading import read_track
from groundway.tracks.recording import Recording
from groundway.tracks.track import Track


def read_history(sources: Sequence[Recording | PathLike], reading: ReadOptions, warn: Progress) -> Iterator[Fixes]:
    """An export of years has its indoor workouts, so one file among several that holds no track is passed over."""
    recordings = [source for source in sources if isinstance(source, Recording)]
    files = files_in(source for source in sources if not isinstance(source, Recording))
    readable: list[Recording | Path] = [*recordings, *(readable_file(file, "history") for file in files)]
    for source in readable:
        try:
            for track in (source if isinstance(source, Recording) else _read(source, reading)).tracks:
                yield from recorded_stretches(track)
        except InputError as error:
            if len(files) == 1:
                raise
            warn(f"Warning: left out of the history: {error}")


def _read(file: Path, reading: ReadOptions) -> Recording:
    with suppress(InputError):  # the options are meant for the tracks, which the history may not resemble
        return read_track(file, options=reading)
    return read_track(file)


def recorded_stretches(track: Track) -> list[Fixes]:
    """A track without its outliers, and cut at its own gaps, filled or not.

    A commuter's tracks all lose their signal in the same tunnel, and that straight jump shows no way.
    """
    if has_planners_clock(track):
        track = untimed(track)
    found = inspect_track(track, infer_activity(track)[0], Thresholds())
    # With no clock it may be a planned course, whose long steps are straight roads.
    gap_ends = [hole.end for hole in found.holes if hole.duration_s is not None or hole.kind == "break"]
    cuts = np.isin(found.trusted[1:], gap_ends) | (np.diff(np.cumsum(track.filled)[found.trusted]) > 0)
    return [Fixes.of(track, rows) for rows in np.split(found.trusted, np.flatnonzero(cuts) + 1) if len(rows) > 1]


def is_part_of(fixes: Fixes, track: Track) -> bool:
    """A folder of history often holds the very track that is being filled."""
    return fixes.lat[0] in track.lat and bool(np.isin(fixes.lat, track.lat).all() & np.isin(fixes.lon, track.lon).all())
