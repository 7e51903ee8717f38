"""`groundway match`."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

import typer

from groundway.cli.common import AsJson, MapFile, new_app, show, show_json, warn, with_flags
from groundway.cli.track_options import Batch, Reading, TrackFiles, grouped

app = new_app()

_MOST_TRACKS_IN_DETAIL = 20
_ROW = "{:>9} {:>9} {:>10} {:>7} {:>6}  {:9} {}"


@app.command()
@grouped
def match(
    tracks: TrackFiles,
    *,
    map_file: MapFile = None,
    activity: Annotated[
        str | None, typer.Option(help="walking, running, hiking, cycling, driving, bus, train or boat. Default: infer.")
    ] = None,
    batch: Batch,
    streets: Annotated[
        Path | None, typer.Option(help="Save each street's trips and speeds, as CSV or GeoJSON.")
    ] = None,
    as_json: AsJson = False,
    reading: Reading,
) -> None:
    """Put whole GPS tracks on the streets. Matched tracks are saved only with --output or --format."""
    from groundway.api.match import ReadOptions, iter_match_files
    from groundway.cli.fill_output import show_reports

    settings: dict[str, Any] = {"activity": activity, "reading": ReadOptions(**asdict(reading)), **asdict(batch)}
    with closing(iter_match_files(tracks, map_file, streets=streets, progress=warn, **settings)) as reports:
        show_reports(reports, _show_json if as_json else _show_text)
    if streets:
        warn(f"Wrote {streets}")


def _show_json(records: Iterator[Any]) -> None:
    from groundway.api.match import as_feature

    for record in records:
        show_json(as_feature(record))


def _show_text(records: Iterator[Any]) -> None:
    """A few tracks are told in full. More get only their row in the table."""
    from groundway.api.match import match_lines, summary_row
    from groundway.cli.fill_output import track_name

    records = (record for record in records if "error" not in record)
    first = list(islice(records, _MOST_TRACKS_IN_DETAIL + 1))
    if len(first) <= _MOST_TRACKS_IN_DETAIL:
        for record in first:
            show(f"{track_name(record)}: " + with_flags("\n  ".join(match_lines(record))))
        for output in dict.fromkeys(filter(None, (record["output"] for record in first))):
            show(f"Wrote {output}")
    if len(first) > 1:
        show(_ROW.format("points", "km", "km matched", "off map", "breaks", "activity", "track"))
        count, sums = 0, [0] * 5
        for record in chain(first, records):
            *figures, activity = summary_row(record)[:6]
            count, sums = count + 1, [total + figure for total, figure in zip(sums, figures, strict=True)]
            _show_row(figures, activity, track_name(record))
        _show_row(sums, "", f"all {count:,} tracks")


def _show_row(figures: list[Any], *words: str) -> None:
    show(_ROW.format(figures[0], *(f"{km:.2f}" for km in figures[1:3]), *figures[3:], *words))
