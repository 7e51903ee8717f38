"""Put a recording, or many files, on the street network."""

from collections.abc import Iterable
from typing import Any

from groundway.api.settings import with_settings
from groundway.batch.runner import Workers
from groundway.core.errors import InputError
from groundway.core.files import PathLike, check_writable, refuse_overwrite, user_path
from groundway.core.progress import Progress, silent
from groundway.maps.sources import Map, open_map
from groundway.repair.batches.plan import Targets, planned
from groundway.repair.batches.running import FileReport, Reports, run_files, summarised
from groundway.repair.matching.matcher import Matcher, MatchOptions
from groundway.repair.matching.records import MatchRecord, as_feature
from groundway.repair.matching.result import MatchResult
from groundway.repair.matching.text import SUMMARY_COLUMNS, match_lines, summary_row
from groundway.repair.matching.traffic import check_target, with_traffic
from groundway.tracks.options import ReadOptions
from groundway.tracks.reading import read_track
from groundway.tracks.recording import Recording

__all__ = [
    "MatchOptions", "MatchRecord", "MatchResult", "ReadOptions", "as_feature", "iter_match_files", "match",
    "match_files", "match_lines", "summary_row",
]  # fmt: skip


def match(
    recording: Recording | PathLike, street_map: Map | None = None, options: MatchOptions | None = None, **settings: Any
) -> MatchResult:
    """Put each whole track on the network. Where it leaves the map it is kept as recorded, with the reason.

    Args:
        recording: A track file, a data frame, or what `read_track` gave.
        street_map: From `open_map`. With none, streets come from Overpass.
        options: How to match.
        **settings: Fields of `MatchOptions`, such as `activity="cycling"`. They override `options`.

    Returns:
        Each track's path, its streets in order, and the place of each fix. Nothing is on disk until its `write`.

    Example:
        >>> result = gw.match("ride.gpx", gw.open_map("monaco.osm.pbf"))
        >>> names = [street.name for street in result.tracks[0].streets]
    """
    matcher = Matcher(street_map or open_map(), with_settings(options or MatchOptions(), settings))
    if not isinstance(recording, Recording):
        recording = read_track(recording, options=matcher.reading)
    matcher.street_map.refuse_bulk(len(recording.tracks), "tracks")
    return matcher(recording)


def iter_match_files(
    paths: Iterable[PathLike] | PathLike,
    street_map: Map | PathLike | None = None,
    options: MatchOptions | None = None,
    *,
    output: PathLike | None = None,
    format: str | None = None,
    html: PathLike | None = None,
    summary: PathLike | None = None,
    streets: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Reports:
    """Match files and folders, and report on each file as it is done. A killed run resumes where it stopped.

    Args:
        paths: Track files, folders of them, or patterns such as "*.gpx".
        street_map: From `open_map`, or an extract's path.
        options: How to match.
        output: A file for one input, or a folder. With neither this nor `format`, no tracks are written.
        format: gpx, fit, tcx, geojson, csv or parquet. Without `output`, ride.gpx becomes ride.matched.csv.
        html: A file or a folder for the pages.
        summary: A CSV file to write, with a row for each track.
        streets: A CSV or GeoJSON file to write, with the trips and speeds on each OSM way.
        jobs: How many processes to use.
        scheduler: The address of a Dask scheduler to use instead.
        progress: Gets a line of text now and then while a map compiles.
        **settings: Fields of `MatchOptions`.

    Returns:
        A report for each file, in order. The summary and the streets are written after the last.

    Example:
        >>> for report in gw.iter_match_files("ride.gpx", "monaco.osm.pbf", streets="streets.csv"):
        ...     print(report.records[0]["matched_m"])
    """
    targets = Targets(output, format, html, summary, mark=".matched" if format else None)
    map_file = street_map.path if isinstance(street_map, Map) else street_map
    plan = planned(paths, targets, filter(None, [map_file]))
    if streets:
        check_target(streets := user_path(streets), bool(map_file))
        check_writable(streets)
        refuse_overwrite(streets, [map_file, *(placement.source for placement in plan)])
        others = filter(None, [summary, *(placement.output for placement in plan)])
        if streets.absolute() in (user_path(path).absolute() for path in others):
            raise InputError(f"Two results would be written to {streets}. Give `streets` another name.")
    opened = street_map if isinstance(street_map, Map) else open_map(street_map, progress=progress)
    matcher = Matcher(opened, with_settings(options or MatchOptions(), settings))
    reports = run_files(plan, matcher, Workers(jobs, scheduler))
    return summarised(
        with_traffic(reports, streets, opened) if streets else reports, summary, SUMMARY_COLUMNS, summary_row
    )


def match_files(
    paths: Iterable[PathLike] | PathLike, street_map: Map | PathLike | None = None, **settings: Any
) -> list[FileReport]:
    """Match files and folders, and return when all are done.

    Args:
        paths: Track files, folders of them, or patterns such as "*.gpx".
        street_map: From `open_map`, or an extract's path.
        **settings: Any other argument of `iter_match_files`, which suits batches too large to report on at once.

    Returns:
        A report for each file. One that can't be read has `errors`, and stops no other.

    Example:
        >>> reports = gw.match_files("ride.gpx", "monaco.osm.pbf", output="matched/", streets="streets.geojson")
    """
    return list(iter_match_files(paths, street_map, **settings))
