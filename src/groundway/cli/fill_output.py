"""What `groundway fill` prints. It keeps nothing of a long batch but its totals."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path

from groundway.cli.common import show, show_json, warn
from groundway.core.csv_files import spreadsheet_text
from groundway.core.files import atomic_path
from groundway.repair.batches.running import FileReport
from groundway.repair.report.text import (
    SUMMARY_HEADER,
    Record,
    counted,
    gap_sentence,
    summary_row,
    track_sentence,
)

_MOST_TRACKS_IN_DETAIL = 20
_ROW = "{:>9} {:>5} {:>7} {:>9}  {}"


def show_reports(reports: Iterable[FileReport], *, as_json: bool, summary: Path | None) -> bool:
    """True if no file and no gap failed."""
    totals: Counter[str] = Counter()
    with ExitStack() as resources:
        records = _records(reports, totals)
        if summary:
            records = _also_saved(records, resources.enter_context(atomic_path(summary)))
        if as_json:
            for record in records:
                show_json(record)
        else:
            _show_text(record for record in records if "error" not in record)
    if totals["reports"] > 1:
        warn(f"Wrote {totals['written']:,} of {counted(totals['files'], 'file')}.")
    if totals["files"] > 1 and totals["errors"]:
        warn(f"{counted(totals['errors'], 'error')}. The same command tries only the files with errors again.")
    return not totals["errors"]


def _records(reports: Iterable[FileReport], totals: Counter[str]) -> Iterator[Record]:
    for report in reports:
        totals.update(reports=1, files=report.last, written=report.written, errors=len(report.errors))
        for note in report.notes:
            warn(f"Warning: {report.source}: {note}")
        yield from report.records
        for error in report.errors:
            warn(f"Error: {error}")


def _also_saved(records: Iterable[Record], path: Path) -> Iterator[Record]:
    with path.open("w", newline="", encoding="utf-8", errors="replace") as file:
        table = csv.writer(file)
        table.writerow(SUMMARY_HEADER)
        for record in records:
            table.writerow(spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in summary_row(record))
            yield record


def _show_text(records: Iterator[Record]) -> None:
    """A few tracks are told gap by gap. More get their row in the table, and a line for each gap not filled."""
    first = list(islice(records, _MOST_TRACKS_IN_DETAIL + 1))
    in_detail = len(first) <= _MOST_TRACKS_IN_DETAIL
    for record, following in zip(first, [*first[1:], None], strict=False) if in_detail else ():
        show(f"{_name(record)}: {track_sentence(record)}")
        for gap in record["gaps"]:
            show(f"  {gap_sentence(gap)}")
        if record["output"] and (following is None or following["output"] != record["output"]):
            show(f"Wrote {record['output']}")
    if len(first) > 1:
        show("\n" * in_detail + _ROW.format("points", "gaps", "filled", "km added", "track"))
        _show_table(chain(first, records), with_reasons=not in_detail)


def _show_table(records: Iterable[Record], *, with_reasons: bool) -> None:
    tracks, sums = 0, [0, 0, 0, 0]
    for record in records:
        figures = summary_row(record)[2:6]
        tracks, sums = tracks + 1, [total + figure for total, figure in zip(sums, figures, strict=True)]
        show(_ROW.format(*figures[:3], f"{figures[3]:.2f}", _name(record)))
        for gap in record["gaps"]:
            if with_reasons and gap["status"] != "filled":
                show(_ROW.format("", "", "", "", f"  {gap_sentence(gap)}"))
    show(_ROW.format(*sums[:3], f"{sums[3]:.2f}", f"all {tracks:,} tracks"))


def _name(record: Record) -> str:
    name = record["file"] if record["track_id"] is None else f"{record['file']}, track {record['track_id']}"
    return " ".join(name.encode(errors="replace").decode().split())
