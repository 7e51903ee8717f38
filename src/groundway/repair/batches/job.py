"""A worker's side of a batch: one file, or one piece of a long CSV, from reading to writing."""

import errno
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypedDict, TypeVar

from groundway.batch.runner import IN_PROCESS, Workers, area_of, run_batch
from groundway.core.errors import GroundwayError, InputError
from groundway.core.files import PathLike, write_atomically
from groundway.maps.sources import Map
from groundway.repair.batches.plan import Placement
from groundway.repair.records import FORMAT_VERSION
from groundway.repair.result import FillResult
from groundway.tracks.options import ReadOptions
from groundway.tracks.reading import read_track
from groundway.tracks.recording import Recording

if TYPE_CHECKING:
    from groundway.tracks.pieces import Piece

Done = TypeVar("Done")


class FileResult(Protocol):
    @property
    def errors(self) -> list[str]: ...
    @property
    def has_changes(self) -> bool: ...
    def records(self) -> Sequence[Mapping[str, Any]]: ...  # a line of JSON for each track
    def write(self, path: PathLike) -> None: ...
    def to_html(self) -> str: ...


class FileJob(Protocol):
    """What a batch does to each recording. A GroundwayError from it would spoil every file, and ends the batch."""

    street_map: Map
    reading: ReadOptions
    needs_map: bool
    in_pieces: bool  # whether a long CSV that is written as CSV may be cut between its tracks

    def fingerprint(self) -> str: ...  # changes with any option that changes a result
    def __call__(self, recording: Recording, workers: Workers, /) -> FileResult: ...


class Outcome(TypedDict):
    """Plain JSON, for the journal."""

    records: list[Any]
    notes: list[str]
    errors: list[str]
    changed: bool
    written: dict[str, int]  # each file's size


class Share(NamedTuple):
    """One item of work. A piece is written to `piece_output`, and joined to the others after the `last`."""

    placement: Placement
    piece: "Piece | None" = None
    piece_output: str = ""
    last: bool = True


def each_track(
    work: Callable[..., Done], recording: Recording, workers: Workers, *more: Iterable[Any]
) -> tuple[Done, ...]:
    """`work` on each track, as `map` does it. Several tracks with no ids go by their numbers."""
    tracks: Sequence[Any] = recording.tracks
    if len(tracks) > 1 and all(track.track_id is None for track in tracks):
        tracks = [replace(track, track_id=str(number)) for number, track in enumerate(tracks, 1)]
    items = zip(tracks, *more, strict=True)
    if not workers.scheduler and 1 in (len(tracks), workers.jobs):
        return tuple(work(*item) for item in items)
    return tuple(
        run_batch(partial(_apply, work), items, workers=workers, area=lambda i: area_of(i[0].lat[0], i[0].lon[0]))
    )


def _apply(work: Callable[..., Done], arguments: tuple[Any, ...]) -> Done:
    return work(*arguments)


@dataclass(frozen=True)
class FileWorker:
    job: FileJob
    folder: Path  # that paths are relative to; a cluster's workers start elsewhere

    def __call__(self, share: Share, workers: Workers = IN_PROCESS) -> Outcome:
        """`workers` share out this one file's tracks."""
        source, in_job = share.placement.source, False
        try:
            recording, in_job = self.read(share), True
            result, in_job = self.job(recording, workers), False
            written = {path: (self.folder / path).stat().st_size for path in self._save(result, recording, share)}
        except GroundwayError as error:
            if getattr(error.__cause__, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                raise InputError(f"{error} The same command then resumes.") from error
            if in_job:  # the method, the model or the cluster: a gap's own troubles are its status
                raise
            return failed(str(error))
        except Exception as error:
            return failed(f"{source}: a fault in groundway ({type(error).__name__}: {error}).")
        errors, notes = [f"{source}: {cause}" for cause in result.errors], list(recording.notes)
        return Outcome(
            records=[*result.records()], notes=notes, errors=errors, changed=result.has_changes, written=written
        )

    def read(self, share: Share) -> Recording:
        if share.piece:
            return share.piece.read()
        source = share.placement.source
        return read_track(source if self.folder == Path.cwd() else self.folder / source, options=self.job.reading)

    def _save(self, result: FileResult, recording: Recording, share: Share) -> list[str]:
        _, output, html = share.placement
        if share.piece:
            assert isinstance(result, FillResult)  # only `fill` works in pieces
            write_atomically(self.folder / share.piece_output, share.piece.output(recording, result.insertions()))
            return [share.piece_output]
        if result.errors and not result.has_changes:
            return []  # when a server is down, a copy of the input would pass for a result
        if output:
            result.write(self.folder / output)
        if html:
            write_atomically(self.folder / html, result.to_html())
        return [path for path in (output, html) if path]


def failed(error: str) -> Outcome:
    record = {"track_id": None, "points_read": None, "gaps": (), "error": error, "format_version": FORMAT_VERSION}
    return Outcome(records=[record], notes=[], errors=[error], changed=False, written={})
