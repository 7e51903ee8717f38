"""Fill files, from one to a fleet's worth: on this machine or on a cluster, and on from where a killed run stopped."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

from groundway.api.fill import MAPLESS_METHODS
from groundway.batch.runner import Workers, area_of, run_batch
from groundway.core.errors import InputError
from groundway.core.files import atomic_path, cache_folder
from groundway.repair.batches.job import FillJob, Outcome, Share, worth_writing
from groundway.repair.batches.plan import Placement, Plan
from groundway.repair.outcome import FORMAT_VERSION

PIECE_BYTES = 250_000  # some seconds of work
_DEGREES = re.compile(rb"(?<![\d:.])-?\d{1,3}\.\d{4,}")


@dataclass(frozen=True)
class FileReport:
    """News of one file. A long CSV has several, and only the `last` says whether it was `written`.

    `records` are the lines of `--json`: one for each track, or one with an `error` where there are none.
    """

    source: str
    records: list[dict[str, Any]]
    notes: list[str]
    errors: list[str]
    written: bool
    last: bool


def fill_files(plan: Plan, job: FillJob, workers: Workers) -> Generator[FileReport, None, None]:
    """Fill each file of the plan, and report in its order."""
    _refuse_unsuitable(plan, job, workers)
    shares = _shares(plan, job)
    first = list(islice(shares, 2))
    if len(first) == 1 and not first[0].piece:
        yield _report(first[0], job(first[0], workers))
        return
    journal = _journal_for(first[0].placement, job)
    resumed_at = time.time() if journal.exists() else None
    to_do, to_report = tee(chain(first, shares))
    outcomes = run_batch(
        job,
        to_do,
        workers=workers,
        journal=journal,
        key=lambda share: repr((share, _version_of(share.placement.source))),
        reusable=lambda _, outcome: not _errors(outcome) and _is_on_disk(outcome),
        area=lambda share: -1 if share.piece else _area_of_file(share.placement.source),
        if_lost=lambda share: {"error": f"{share.placement.source}: its worker kept dying, perhaps out of memory."},
    )
    all_well = True
    with closing(outcomes):
        for report in _reports(zip(outcomes, to_report, strict=True)):
            all_well &= not report.errors
            yield report
    if resumed_at:
        _sweep_scratch_files(plan, resumed_at)
    if all_well:  # otherwise the same command tries only the failures again
        journal.unlink(missing_ok=True)


def _shares(plan: Plan, job: FillJob) -> Iterator[Share]:
    for placement in plan:
        source, output, html = placement
        pieces = None
        in_csv = output and Path(output).suffix.lower() in (".csv", ".tsv", ".txt")
        if in_csv and not html and not job.stretches and _version_of(source)[0] >= 2 * PIECE_BYTES:
            from groundway.tracks.pieces import cut_into_pieces

            with suppress(InputError):  # reading it whole will tell the cause
                pieces = cut_into_pieces(source, job.read_options, PIECE_BYTES)
        if not (pieces and output):
            yield Share(placement)
            continue
        folder = Path(output).with_name(f".{_journal_for(placement, job).stem}.pieces")
        for number, piece in enumerate(pieces, 1):
            yield Share(placement, piece, str(folder / f"{number}.csv"), last=number == len(pieces))


def _reports(done: Iterable[tuple[Outcome, Share]]) -> Iterator[FileReport]:
    parts: list[Path] = []
    statuses: set[str] = set()
    for outcome, share in done:
        if not share.piece:
            yield _report(share, outcome)
            continue
        parts.append(Path(share.piece_output))
        statuses |= {"unread"} if "error" in outcome else {gap["status"] for gap in _gaps(outcome)}
        joined = share.last and "unread" not in statuses and worth_writing(statuses)
        if joined:
            _join(parts, Path(share.placement.output or ""))
        if share.last:
            if joined and "failed" not in statuses:  # otherwise the good pieces serve the next try
                shutil.rmtree(parts[0].parent, ignore_errors=True)
            parts, statuses = [], set()
        yield _report(share, outcome, written=joined)


def _join(parts: list[Path], output: Path) -> None:
    with atomic_path(output) as scratch, scratch.open("wb") as whole:
        for part in parts:
            whole.write(part.read_bytes())


def _report(share: Share, outcome: Outcome, *, written: bool | None = None) -> FileReport:
    source = share.placement.source
    if "error" in outcome:
        record: dict[str, Any] = {"file": source, "track_id": None, "points_read": None, "gaps": [], "output": None}
        outcome = outcome | {"format_version": FORMAT_VERSION}
        return FileReport(source, [record | outcome], [], _errors(outcome), False, share.last)
    output = share.placement.output if outcome["written"] else None
    records = [{"file": source, **track, "output": output} for track in outcome["tracks"]]
    errors = [f"{source}: {reason}" for reason in _errors(outcome)]
    return FileReport(
        source, records, outcome["notes"], errors, bool(output) if written is None else written, share.last
    )


def _gaps(outcome: Outcome) -> Iterator[dict[str, Any]]:
    return (gap for track in outcome["tracks"] for gap in track["gaps"])


def _errors(outcome: Outcome) -> list[str]:
    if "error" in outcome:
        return [outcome["error"]]
    return list(dict.fromkeys(gap["reason"] for gap in _gaps(outcome) if gap["status"] == "failed"))


def _refuse_unsuitable(plan: Plan, job: FillJob, workers: Workers) -> None:
    if job.stretches and len(plan) > 1:
        raise InputError("--replace names a stretch of one file. Fill that file on its own.")
    if job.street_map.store is not None or job.method_name in MAPLESS_METHODS:
        return
    job.street_map.refuse_bulk(len(plan), "tracks", parallel=workers.jobs > 1 or bool(workers.scheduler))
    track_count = 0
    for share in _shares(plan, job):
        with suppress(InputError):
            track_count += len(job.read(share).tracks)
        job.street_map.refuse_bulk(track_count, "tracks")


def _journal_for(first: Placement, job: FillJob) -> Path:
    """Named by the settings and the first file, so that the same command finds it again."""
    name = hashlib.sha256(ascii((job.fingerprint(), first)).encode()).hexdigest()[:32]
    return cache_folder("batches") / f"fill-{name}.jsonl"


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


def _sweep_scratch_files(plan: Plan, older_than: float) -> None:
    """Remove the half-written files that the killed run left beside its outputs."""
    for folder in {Path(path).parent for placement in plan for path in filter(None, placement[1:])}:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if re.match(r"\.[0-9a-f]{32}\.part", entry.name) and entry.stat().st_mtime < older_than:
                    Path(entry.path).unlink()
