"""Fill files, from one to a fleet's worth: on this machine or on a cluster, and on from where a killed run stopped."""

import errno
import hashlib
import os
import re
import time
from collections.abc import Generator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC
from functools import cached_property
from pathlib import Path
from typing import Any

from groundway import __version__
from groundway.api.fill import (
    MAPLESS_METHODS,
    FillResult,
    fill_recording,
    refuse_bulk_overpass,
)
from groundway.api.fill_plan import Placement, Plan
from groundway.batch.runner import Workers, area_of, run_batch
from groundway.errors import GroundwayError, InputError
from groundway.maps.sources import Map
from groundway.recovery.fill import FillRules
from groundway.recovery.method import Method
from groundway.recovery.methods.registry import get_method
from groundway.recovery.outcome import FORMAT_VERSION
from groundway.recovery.stretches import stretches_to_replace
from groundway.support.files import cache_folder, write_atomically
from groundway.tracks.options import ReadOptions
from groundway.tracks.reading import read_track
from groundway.tracks.recording import Recording

Record = dict[str, Any]

_DEGREES = re.compile(rb"(?<![\d:.])-?\d{1,3}\.\d{4,}")


@dataclass(frozen=True)
class FillJob:
    """How to fill. It travels to each worker once, and opens its method and its model there."""

    street_map: Map
    rules: FillRules = field(default_factory=FillRules)
    method_name: str = "network"
    method_options: Mapping[str, Any] = field(default_factory=dict)
    model_spec: str | None = None
    base_url: str | None = None
    read_options: ReadOptions = field(default_factory=ReadOptions)
    stretches: Sequence[str] = ()
    folder: Path = field(default_factory=Path.cwd)  # that paths are relative to; a cluster's workers start elsewhere

    @cached_property
    def method(self) -> Method:
        model = None
        if self.model_spec:
            from groundway.models.loading import load_model

            model = load_model(self.model_spec, base_url=self.base_url)
        return get_method(self.method_name, model=model, **self.method_options)

    def __call__(self, placement: Placement) -> Record:
        """One file's outcome, as plain JSON. Only what would spoil every other file too is raised."""
        method = self.method
        try:
            recording = self.read(placement.source)
            stretches = stretches_to_replace(recording.tracks, self.stretches, self.read_options.zone() or UTC)
            return self._save(fill_recording(recording, self.street_map, method, self.rules, stretches), placement)
        except GroundwayError as error:
            if getattr(error.__cause__, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                raise InputError(f"{error} The same command then resumes.") from error
            return failure(str(error))
        except Exception as error:
            return failure(f"{placement.source}: a fault in groundway ({type(error).__name__}: {error}).")

    def read(self, source: str) -> Recording:
        return read_track(source if self.folder == Path.cwd() else self.folder / source, options=self.read_options)

    def fingerprint(self) -> str:
        """Changes with anything that changes a result."""
        store, history = self.street_map.store, hashlib.sha256()
        for fixes in self.rules.history:
            history.update(fixes.lat.tobytes() + fixes.lon.tobytes() + fixes.time_s.tobytes())
        settings = replace(self, rules=replace(self.rules, history=()))
        return repr((__version__, settings, store and store.info.sha256, history.hexdigest()))

    def _save(self, result: FillResult, placement: Placement) -> Record:
        tracks = [track.to_dict() for track in result.tracks]
        outcome: Record = {"tracks": tracks, "notes": list(result.recording.notes), "written": {}}
        statuses = {gap.status for gap in result.gaps}
        if "failed" in statuses and "filled" not in statuses:
            return outcome  # a copy of the input would pass for a result
        if placement.output is None:
            return failure(f"{placement.source} changed while the batch ran. Run it again.")
        result.write(self.folder / placement.output)
        if placement.html:
            write_atomically(self.folder / placement.html, result.to_html())
        return outcome | {"written": {path: _size(self.folder / path) for path in filter(None, placement[1:])}}


@dataclass(frozen=True)
class FileReport:
    """`records` are the lines of `--json`: one for each track, or one with an `error` for a file that has none."""

    placement: Placement
    records: list[Record]
    notes: list[str]
    errors: list[str]
    written: bool
    last: bool = True


def fill_files(plan: Plan, job: FillJob, workers: Workers) -> Generator[FileReport, None, None]:
    """Fill each file of the plan, and report in its order."""
    _refuse_unsuitable(plan, job, workers)
    journal = _journal_for(plan, job) if len(plan) > 1 else None
    resumed_at = time.time() if journal and journal.exists() else None
    outcomes = run_batch(
        job,
        plan,
        workers=workers if len(plan) > 1 or workers.scheduler else Workers(),
        journal=journal,
        key=lambda placement: repr((placement, _version_of(placement.source))),
        reusable=lambda _, outcome: not _errors(outcome) and _is_on_disk(outcome),
        area=lambda placement: _area_of_file(placement.source),
        if_lost=lambda placement: failure(f"{placement.source}: its worker died each time, perhaps out of memory."),
    )
    all_well = True
    for outcome, placement in zip(outcomes, plan, strict=True):
        all_well &= not _errors(outcome)
        yield _report(placement, outcome)
    if resumed_at:
        _sweep_scratch_files(plan, resumed_at)
    if journal and all_well:  # otherwise the same command tries only the failures again
        journal.unlink(missing_ok=True)


def failure(message: str) -> Record:
    return {"error": message}


def _report(placement: Placement, outcome: Record) -> FileReport:
    if "error" in outcome:
        blank = {"file": placement.source, "track_id": None, "points_read": None, "gaps": []}
        return FileReport(
            placement, [blank | outcome | {"format_version": FORMAT_VERSION}], [], _errors(outcome), False
        )
    output = placement.output if outcome["written"] else None
    records = [{"file": placement.source, **track, "output": output} for track in outcome["tracks"]]
    errors = [f"{placement.source}: {reason}" for reason in _errors(outcome)]
    return FileReport(placement, records, outcome["notes"], errors, bool(outcome["written"]))


def _errors(outcome: Record) -> list[str]:
    if "error" in outcome:
        return [outcome["error"]]
    gaps = (gap for track in outcome["tracks"] for gap in track["gaps"])
    return list(dict.fromkeys(gap["reason"] for gap in gaps if gap["status"] == "failed"))


def _refuse_unsuitable(plan: Plan, job: FillJob, workers: Workers) -> None:
    if job.stretches and len(plan) > 1:
        raise InputError("--replace names a stretch of one file. Fill that file on its own.")
    if job.street_map.store is not None or job.method_name in MAPLESS_METHODS:
        return
    refuse_bulk_overpass(len(plan), job.street_map, job.method_name)
    if workers.jobs > 1 or workers.scheduler:
        raise InputError(
            "Public Overpass servers forbid parallel requests. Pass an extract with --map, or use one job."
        )
    track_count = 0
    for placement in plan:
        with suppress(InputError):
            track_count += len(job.read(placement.source).tracks)
        refuse_bulk_overpass(track_count, job.street_map, job.method_name)


def _journal_for(plan: Plan, job: FillJob) -> Path:
    """Named by the settings and the outputs' folder and first name, so that the same command finds it again."""
    name = hashlib.sha256(ascii((job.fingerprint(), next(iter(plan)))).encode()).hexdigest()[:32]
    return cache_folder("batches") / f"fill-{name}.jsonl"


def _version_of(path: str) -> tuple[int, int] | None:
    try:
        stat = Path(path).stat()
    except OSError:
        return None
    return stat.st_size, stat.st_mtime_ns


def _size(path: Path) -> int:
    return path.stat().st_size


def _is_on_disk(outcome: Record) -> bool:
    try:
        return all(_size(Path(path)) == size for path, size in outcome["written"].items())
    except OSError:
        return False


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
