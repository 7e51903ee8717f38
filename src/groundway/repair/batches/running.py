"""Files, from one to a fleet's worth: on this machine or on a cluster, and on from where a killed run stopped."""

import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

from groundway.batch.runner import Workers, area_of, run_batch
from groundway.core import VERSION
from groundway.core.cache import digest
from groundway.core.csv_files import write_csv
from groundway.core.errors import InputError
from groundway.core.files import PathLike, atomic_path, cache_folder, user_path
from groundway.repair.batches.job import FileJob, FileWorker, Outcome, Share, failed
from groundway.repair.batches.plan import Placement

PIECE_BYTES = 250_000  # some seconds of work
_DEGREES = re.compile(rb"(?<![\d:.])-?\d{1,3}\.\d{4,}")


@dataclass(frozen=True)
class FileReport:
    """News of one file. A long CSV has several, and only the `last` says whether it was `written`.

    `records` are the lines of `--json`: one for each track, or one with an `error` where there are none.
    """

    source: str
    records: list[Any]
    notes: list[str]
    errors: list[str]
    written: bool
    last: bool


Reports = Generator[FileReport, None, None]


def run_files(plan: list[Placement], job: FileJob, workers: Workers) -> Reports:
    """Do `job` on each file of the plan, and report in its order."""
    worker = FileWorker(job, Path.cwd())
    _refuse_bulk(plan, worker, workers)
    shares = _shares(plan, job)
    first = list(islice(shares, 2))
    if len(first) == 1 and not first[0].piece:
        yield from _reports([(worker(first[0], workers), first[0])])
        return
    journal = _journal_for(first[0].placement, job)
    resumed_at = time.time() if journal.exists() else None
    to_do, to_report = tee(chain(first, shares))
    outcomes = run_batch(
        worker,
        to_do,
        workers=workers,
        journal=journal,
        key=lambda share: repr((share, _version_of(share.placement.source))),
        reusable=lambda _, outcome: not outcome["errors"] and _is_on_disk(outcome),
        area=lambda share: -1 if share.piece else _area_of_file(share.placement.source),
        if_lost=lambda share: failed(f"{share.placement.source}: its worker kept dying, perhaps out of memory."),
    )
    all_well = True
    with closing(outcomes):
        for report in _reports(zip(outcomes, to_report, strict=True)):
            all_well &= not report.errors
            yield report
    if resumed_at:
        _sweep_scratch_files({Path(path).parent for _, *paths in plan for path in paths if path}, resumed_at)
    if all_well:  # otherwise the same command tries only the failures again
        journal.unlink(missing_ok=True)


def summarised(
    reports: Reports, path: PathLike | None, columns: Sequence[str], row: Callable[[Any], Sequence[Any]]
) -> Reports:
    """The same reports. After the last, `path` has a `row` for each track, between its names and its error."""
    if path is None:
        yield from reports
        return
    # The table has no name until it is whole, so a killed run leaves nothing of it.
    with closing(reports), tempfile.TemporaryFile("w+", newline="", encoding="utf-8", errors="replace") as table:
        write_csv(table, [("file", "track_id", *columns, "error")])
        for report in reports:
            for record in report.records:
                cells = [None] * len(columns) if "error" in record else row(record)
                causes = (gap["reason"] for gap in record.get("gaps", ()) if gap["status"] == "failed")
                write_csv(table, [(record["file"], record.get("track_id"), *cells, next(causes, record.get("error")))])
            yield report
        table.seek(0)
        with atomic_path(user_path(path)) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
            shutil.copyfileobj(table, file)


def _shares(plan: list[Placement], job: FileJob) -> Iterator[Share]:
    for placement in plan:
        source, output, html = placement
        pieces = None
        in_csv = output and Path(output).suffix.lower() in (".csv", ".tsv", ".txt")
        if in_csv and not html and job.in_pieces and _version_of(source)[0] >= 2 * PIECE_BYTES:
            from groundway.tracks.pieces import cut_into_pieces

            with suppress(InputError):  # reading it whole will tell the cause
                pieces = cut_into_pieces(source, job.reading, PIECE_BYTES)
        if not (pieces and output):
            yield Share(placement)
            continue
        folder = Path(output).with_name(f".{_journal_for(placement, job).stem}.pieces")
        for number, piece in enumerate(pieces, 1):
            yield Share(placement, piece, str(folder / f"{number}.csv"), last=number == len(pieces))


def _reports(done: Iterable[tuple[Outcome, Share]]) -> Iterator[FileReport]:
    parts: list[str] = []
    changed = troubled = unread = False
    for outcome, share in done:
        (source, output, _), written = share.placement, bool(outcome["written"])
        records = [{"file": source, **record, "output": output if written else None} for record in outcome["records"]]
        if share.piece:
            parts.append(share.piece_output)
            changed, troubled = changed or outcome["changed"], troubled or bool(outcome["errors"])
            unread |= not written
            if written := share.last and not unread and (changed or not troubled):
                _join(parts, output or "", keep=troubled)
            if share.last:
                parts, changed, troubled, unread = [], False, False, False
        yield FileReport(source, records, outcome["notes"], outcome["errors"], written, share.last)


def _join(parts: list[str], output: str, *, keep: bool) -> None:
    """After a failure the good pieces are kept, and serve the next try."""
    with atomic_path(output) as scratch, scratch.open("wb") as whole:
        for part in parts:
            whole.write(Path(part).read_bytes())
    if not keep:
        shutil.rmtree(Path(parts[0]).parent, ignore_errors=True)


def _refuse_bulk(plan: list[Placement], worker: FileWorker, workers: Workers) -> None:
    street_map, track_count = worker.job.street_map, 0
    if street_map.store is not None or not worker.job.needs_map:
        return
    street_map.refuse_bulk(len(plan), "tracks", parallel=workers.jobs > 1 or bool(workers.scheduler))
    for share in _shares(plan, worker.job):
        with suppress(InputError):
            track_count += len(worker.read(share).tracks)
        street_map.refuse_bulk(track_count, "tracks")


def _journal_for(first: Placement, job: FileJob) -> Path:
    """Named by the settings and the first file, so that the same command finds it again."""
    store = job.street_map.store
    name = digest(VERSION, type(job).__name__, job.fingerprint(), store and store.info.sha256, Path.cwd(), first)
    return cache_folder("batches") / f"{name}.jsonl"


def _version_of(path: str) -> tuple[int, int]:
    """A file's size and time; -1 if it is missing."""
    try:
        stat = Path(path).stat()
    except OSError:
        return -1, -1
    return stat.st_size, stat.st_mtime_ns


def _is_on_disk(outcome: Outcome) -> bool:
    return all(_version_of(path)[0] == size for path, size in outcome["written"].items())


def _area_of_file(source: str) -> int:
    """From the first two numbers that look like degrees. It only orders the work, so a wrong guess costs little."""
    try:
        with Path(source).open("rb") as file:
            first, second, *_ = map(float, _DEGREES.findall(file.read(2048)))
    except (OSError, ValueError):
        return -1
    return area_of(first, second)


def _sweep_scratch_files(folders: Iterable[Path], older_than: float) -> None:
    """Remove the half-written files that the killed run left beside its outputs."""
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if re.match(r"\.[0-9a-f]{32}\.part", entry.name) and entry.stat().st_mtime < older_than:
                    Path(entry.path).unlink()
