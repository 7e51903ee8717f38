"""A worker's side of a `fill` batch: one file, or one piece of a long CSV, from reading to writing."""

import errno
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from groundway.api.fill import FillResult, told_apart
from groundway.batch.runner import Workers, area_of, run_batch
from groundway.core import VERSION
from groundway.core.errors import GroundwayError, InputError
from groundway.core.files import write_atomically
from groundway.maps.sources import Map
from groundway.repair.batches.plan import Placement
from groundway.repair.fill import FillRules, fill_track
from groundway.repair.method import Method
from groundway.repair.methods.registry import get_method
from groundway.repair.outcome import FilledTrack
from groundway.repair.stretches import stretches_to_replace
from groundway.tracks.options import ReadOptions
from groundway.tracks.reading import read_track
from groundway.tracks.recording import Recording
from groundway.tracks.track import Track

if TYPE_CHECKING:
    from groundway.tracks.pieces import Piece

# Plain JSON: {"error": ...}, or {"tracks": [...], "notes": [...], "written": {path: bytes}}.
Outcome = dict[str, Any]


class Share(NamedTuple):
    """One item of work. A piece is written to `piece_output`, and joined to the others after the `last`."""

    placement: Placement
    piece: "Piece | None" = None
    piece_output: str = ""
    last: bool = True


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

    def __call__(self, share: Share, workers: Workers | None = None) -> Outcome:
        """Only what would spoil every other file too is raised. `workers` share out this one file's tracks."""
        try:
            recording = self.read(share)
            stretches = stretches_to_replace(recording.tracks, self.stretches, self.read_options.zone() or UTC)
        except Exception as error:
            return _failure(error, share)
        tracks = run_batch(
            partial(self._fill, Path(share.placement.source).name),
            zip(told_apart(recording.tracks), stretches, strict=True),
            workers=workers if workers and (len(recording.tracks) > 1 or workers.scheduler) else Workers(),
            area=lambda item: area_of(item[0].lat[0], item[0].lon[0]),
        )
        try:
            result = FillResult(tuple(tracks), recording, self.street_map)
        except GroundwayError:  # the method, the model or the cluster: a gap's own troubles are its status
            raise
        except Exception as error:
            return _failure(error, share)
        try:
            written = self._save(result, share)
        except Exception as error:
            return _failure(error, share)
        sizes = {path: (self.folder / path).stat().st_size for path in written}
        return {"tracks": result.to_dict()["tracks"], "notes": list(recording.notes), "written": sizes}

    def read(self, share: Share) -> Recording:
        if share.piece:
            return share.piece.read()
        source = share.placement.source
        return read_track(source if self.folder == Path.cwd() else self.folder / source, options=self.read_options)

    def fingerprint(self) -> str:
        """Changes with anything that changes a result."""
        store, history = self.street_map.store, hashlib.sha256()
        for fixes in self.rules.history:
            history.update(fixes.lat.tobytes() + fixes.lon.tobytes() + fixes.time_s.tobytes())
        settings = replace(self, rules=replace(self.rules, history=()))
        return repr((VERSION, settings, store and store.info.sha256, history.hexdigest()))

    def _fill(self, file_name: str, item: tuple[Track, Sequence[tuple[int, int]]]) -> FilledTrack:
        return fill_track(item[0], self.street_map, self.method, self.rules, file_name=file_name, stretches=item[1])

    def _save(self, result: FillResult, share: Share) -> list[str]:
        _, output, html = share.placement
        if share.piece:
            content = share.piece.output(result.recording, [track.insertions() for track in result.tracks])
            write_atomically(self.folder / share.piece_output, content)
            return [share.piece_output]
        if not worth_writing({gap.status for gap in result.gaps}):
            return []
        if output is None:
            raise InputError(f"{share.placement.source} changed while the batch ran. Run it again.")
        result.write(self.folder / output)
        if html:
            write_atomically(self.folder / html, result.to_html())
        return [output, html] if html else [output]


def worth_writing(statuses: set[Any]) -> bool:
    """When a server is down and nothing got filled, a copy of the input would pass for a result."""
    return "filled" in statuses or "failed" not in statuses


def _failure(error: Exception, share: Share) -> Outcome:
    if getattr(error.__cause__, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        raise InputError(f"{error} The same command then resumes.") from error
    if isinstance(error, GroundwayError):
        return {"error": str(error)}
    return {"error": f"{share.placement.source}: a fault in groundway ({type(error).__name__}: {error})."}
