"""What `groundway fill` prints. It keeps nothing of a long batch but its totals."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import typer

from groundway.api.fill import FileReport, counted, gap_sentence, summary_row, track_lines
from groundway.cli.common import show, show_json, warn, with_flags

_MOST_TRACKS_IN_DETAIL = 20
_ROW = "{:>9} {:>5} {:>7} {:>9} {:>9}  {:<8} {:>11}  {}"


def show_filled(reports: Iterable[FileReport], *, as_json: bool) -> None:
    show_reports(reports, _show_json if as_json else _show_text)


def show_reports(reports: Iterable[FileReport], show_records: Callable[[Iterator[Any]], None]) -> None:
    """The records as `show_records` has them, with warnings and errors between. The status is 1 after any error."""
    totals: Counter[str] = Counter()
    show_records(_records(reports, totals))
    if totals["reports"] > 1 and (totals["written"] or totals["errors"]):
        warn(f"Wrote {totals['written']:,} of {counted(totals['files'], 'file')}.")
    if totals["files"] > 1 and totals["errors"]:
        warn(f"{counted(totals['errors'], 'error')}. The same command tries only the files with errors again.")
    if totals["errors"]:
        raise typer.Exit(1)


def _records(reports: Iterable[FileReport], totals: Counter[str]) -> Iterator[Any]:
    for report in reports:
        totals.update(reports=1, files=report.last, written=report.written, errors=len(report.errors))
        for note in report.notes:
            warn(f"Warning: {report.source}: {note}")
        yield from report.records
        for error in report.errors:
            warn(f"Error: {error}")


def _show_json(records: Iterator[Any]) -> None:
    for record in records:
        show_json(record)


def _show_text(records: Iterator[Any]) -> None:
    """A few tracks are told gap by gap. More get their row in the table, and a line for each gap not filled."""
    records = (record for record in records if "error" not in record)
    first = list(islice(records, _MOST_TRACKS_IN_DETAIL + 1))
    in_detail = len(first) <= _MOST_TRACKS_IN_DETAIL
    for record, following in zip(first, [*first[1:], None], strict=False) if in_detail else ():
        show(f"{track_name(record)}: " + with_flags("\n  ".join(track_lines(record))))
        if record["output"] and (following is None or following["output"] != record["output"]):
            show(f"Wrote {record['output']}")
    if len(first) > 1:
        show(
            "\n" * in_detail
            + _ROW.format("points", "gaps", "filled", "km added", "km after", "activity", "least sure", "track")
        )
        _show_table(chain(first, records), with_reasons=not in_detail)


def _show_table(records: Iterable[Any], *, with_reasons: bool) -> None:
    tracks, sums = 0, [0, 0, 0, 0, 0]
    for record in records:
        *figures, _, km_after, activity, lowest = summary_row(record)[:8]
        tracks, sums = tracks + 1, [total + figure for total, figure in zip(sums, [*figures, km_after], strict=True)]
        _show_row([*figures, km_after], activity, "" if lowest is None else f"{lowest:.0%}", track_name(record))
        for gap in record["gaps"]:
            if with_reasons and gap["status"] != "filled":
                show(f"{'':12}{with_flags(gap_sentence(gap))}")
    _show_row(sums, "", "", f"all {tracks:,} tracks")


def _show_row(figures: list[Any], *words: str) -> None:
    show(_ROW.format(*figures[:3], *(f"{km:.2f}" for km in figures[3:]), *words))


def track_name(record: Any) -> str:
    name = record["file"] if record["track_id"] is None else f"{record['file']}, track {record['track_id']}"
    return " ".join(name.encode(errors="replace").decode().split())
