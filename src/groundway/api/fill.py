"""Fill the gaps of a recording, or of many files."""

from collections.abc import Iterable
from typing import Any

from groundway.api.settings import with_settings
from groundway.batch.runner import Workers
from groundway.core.errors import InputError
from groundway.core.files import PathLike
from groundway.core.progress import Progress, silent
from groundway.maps.sources import Map, open_map
from groundway.repair.batches.plan import Targets, files_in, planned
from groundway.repair.batches.running import FileReport, Reports, run_files, summarised
from groundway.repair.fill import Filler
from groundway.repair.hints import Hint
from groundway.repair.options import FillOptions
from groundway.repair.records import ChangeRecord, GapRecord, TrackRecord
from groundway.repair.report.text import (
    CONFIDENCE,
    SUMMARY_COLUMNS,
    counted,
    gap_sentence,
    summary_row,
    track_lines,
)
from groundway.repair.result import NOT_DRAWABLE, FillResult
from groundway.tracks.analysis.activity import infer_activity
from groundway.tracks.analysis.gaps import Thresholds, inspect_track
from groundway.tracks.reading import ReadOptions, read_track
from groundway.tracks.recording import Recording

__all__ = [
    "CONFIDENCE", "ChangeRecord", "FileReport", "FillOptions", "FillResult", "GapRecord", "Hint",
    "ReadOptions", "Recording", "Thresholds", "TrackRecord", "count_gaps", "counted", "fill", "fill_files",
    "gap_sentence", "iter_fill_files", "read_track", "summary_row", "track_lines",
]  # fmt: skip


def fill(
    recording: Recording | PathLike, street_map: Map | None = None, options: FillOptions | None = None, **settings: Any
) -> FillResult:
    """Find each track's gaps and fill them along the map. A gap that can't be filled is a result, with its reason.

    Args:
        recording: A track file, a data frame, or what `read_track` gave.
        street_map: From `open_map`. With none, streets come from Overpass.
        options: How to fill.
        **settings: Fields of `FillOptions`, such as `activity="cycling"` or `clean=True`. They override `options`.

    Returns:
        The tracks with their gaps and totals. Nothing is on disk until its `write`.

    Example:
        >>> result = gw.fill("ride.gpx", gw.open_map("monaco.osm.pbf"), clean=True)
        >>> result.write("whole.gpx")
    """
    filler = Filler(street_map or open_map(), with_settings(options or FillOptions(), settings))
    if not isinstance(recording, Recording):
        recording = read_track(recording, options=filler.reading)
    if filler.needs_map:
        filler.street_map.refuse_bulk(len(recording.tracks), "tracks")
    return filler(recording)


def iter_fill_files(
    paths: Iterable[PathLike] | PathLike,
    street_map: Map | PathLike | None = None,
    options: FillOptions | None = None,
    *,
    output: PathLike | None = None,
    format: str | None = None,
    html: PathLike | None = None,
    summary: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Reports:
    """Fill files and folders as the command does, and report on each file as it is done. A stopped run resumes.

    Args:
        paths: Track files, folders of them, or patterns such as "*.gpx".
        street_map: From `open_map`, or an extract's path. With none, up to 25 tracks may use Overpass.
        options: How to fill.
        output: A file for one input, or a folder. By default ride.gpx becomes ride.filled.gpx.
        format: gpx, fit, tcx, geojson, csv or parquet. By default, each input's own.
        html: A file or a folder for before-and-after pages.
        summary: A CSV to write at the end, with a row for each track.
        jobs: How many processes to use.
        scheduler: The address of a Dask scheduler to use instead.
        progress: Gets a line of text for each warning, and while the map compiles.
        **settings: Fields of `FillOptions`. With several jobs, name a `model` by its spec.

    Returns:
        A generator of reports, in the order of the inputs. The work is done as it is read.

    Example:
        >>> for report in gw.iter_fill_files("*.gpx", "monaco.osm.pbf", output="filled/"):
        ...     print(report.source, report.errors)
    """
    options, targets = with_settings(options or FillOptions(), settings), Targets(output, format, html, summary)
    if html and options.method == "google":
        raise InputError(NOT_DRAWABLE)
    history = files_in(source for source in options.history if not isinstance(source, Recording))
    map_file = street_map.path if isinstance(street_map, Map) else street_map
    other_inputs = filter(None, [*history, map_file, options.method_options.get("weights")])
    plan = planned(paths, targets, other_inputs)
    if options.replace and len(plan) > 1:
        raise InputError("`replace` names a stretch of one file. Fill that file on its own.")
    opened = street_map if isinstance(street_map, Map) else open_map(street_map, progress=progress)
    reports = run_files(plan, Filler(opened, options, progress, len(plan)), Workers(jobs, scheduler))
    return summarised(reports, targets.summary, SUMMARY_COLUMNS, summary_row)


def fill_files(
    paths: Iterable[PathLike] | PathLike, street_map: Map | PathLike | None = None, **settings: Any
) -> list[FileReport]:
    """Fill files and folders, and return when all are done.

    Args:
        paths: Track files, folders of them, or patterns such as "*.gpx".
        street_map: From `open_map`, or an extract's path.
        **settings: Any other argument of `iter_fill_files`, which suits batches too large to report on at once.

    Returns:
        A report for each file. One that can't be read has `errors`, and stops no other.

    Example:
        >>> reports = gw.fill_files("ride.gpx", "monaco.osm.pbf", output="filled/", summary="summary.csv")
    """
    return list(iter_fill_files(paths, street_map, **settings))


def count_gaps(recording: Recording) -> int:
    """How many gaps `fill` would find, at a small part of its cost."""
    return sum(len(inspect_track(track, infer_activity(track)[0], Thresholds()).holes) for track in recording.tracks)
