"""Fill the gaps of a recording."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from groundway.core.errors import InputError
from groundway.core.files import PathLike, readable_file
from groundway.core.geo.activities import checked_activity
from groundway.maps.sources import Map, open_map
from groundway.repair.fill import FillRules, fill_track, recorded_stretches
from groundway.repair.methods.registry import get_method
from groundway.repair.outcome import FORMAT_VERSION, FilledGap, FilledTrack
from groundway.repair.stretches import stretches_to_replace
from groundway.tracks.analysis.activity import activity_named
from groundway.tracks.analysis.gaps import Thresholds
from groundway.tracks.reading import ReadOptions, read_track
from groundway.tracks.recording import Recording
from groundway.tracks.track import Track

if TYPE_CHECKING:
    from groundway.models.chat import ChatModel

MAPLESS_METHODS = ("linear", "valhalla", "osrm", "google")


@dataclass(frozen=True)
class FillResult:
    """A recording with what was done to each gap. Nothing is on disk until `write`."""

    tracks: tuple[FilledTrack, ...]
    recording: Recording = field(repr=False)
    street_map: Map = field(repr=False)

    @property
    def gaps(self) -> tuple[FilledGap, ...]:
        """The gaps of every track, in order."""
        return tuple(gap for track in self.tracks for gap in track.gaps)

    @property
    def added_m(self) -> float:
        return sum(track.added_m for track in self.tracks)

    def choose(self, gap: int, candidate: int | None) -> "FillResult":
        """A new result in which `gaps[gap]` takes its `candidates[candidate]`, or stays open for None."""
        gaps = self.gaps
        if not 0 <= gap < len(gaps):
            raise InputError(f"There are {len(gaps)} gaps, counted from 0, so no gap {gap}.")
        old, new = gaps[gap], gaps[gap].choose(candidate)
        tracks = tuple(
            dataclasses.replace(track, gaps=tuple(new if each is old else each for each in track.gaps))
            for track in self.tracks
        )
        return dataclasses.replace(self, tracks=tracks)

    def write(self, path: PathLike) -> None:
        """Save the filled recording, in the format of the suffix. The input is never overwritten."""
        self.recording.write(Path(path), [track.insertions() for track in self.tracks])

    def to_geodataframe(self) -> Any:
        """One row a point, with a `filled` column."""
        return self.recording.to_geodataframe([track.insertions() for track in self.tracks])

    def to_dict(self) -> dict[str, Any]:
        path = self.recording.path
        tracks = [track.to_dict() for track in self.tracks]
        return {"file": str(path) if path else None, "tracks": tracks, "format_version": FORMAT_VERSION}

    def features(self) -> list[dict[str, Any]]:
        """GeoJSON lines whose `role` is recorded, inferred, alternative or open. Those of a gap have its index."""
        from groundway.repair.report.page import features_of

        return features_of(self.tracks)

    def to_html(self) -> str:
        """A before-and-after map, as a page that needs no network."""
        from groundway.repair.report.page import page_of

        return page_of(self.tracks, _file_name(self.recording) or "Filled track", self.street_map)

    def _repr_html_(self) -> str:
        from groundway.render.pages import notebook_html

        return notebook_html(self.to_html())


def fill(
    recording: Recording | PathLike,
    street_map: Map | None = None,
    *,
    activity: str | None = None,
    method: str | None = None,
    model: "ChatModel | None" = None,
    method_options: Mapping[str, Any] | None = None,
    thresholds: Thresholds | None = None,
    keep_breaks: bool = False,
    min_confidence: float = 0.0,
    history: Iterable[Recording | PathLike] = (),
    replace: Sequence[str] = (),
) -> FillResult:
    """Find each track's gaps and fill them along the map. A gap that can't be filled is a result, with its reason.

    `activity` is inferred when it is None. `method` is "network", or "choose" when there is a `model`.
    `history` offers earlier tracks or a planned course as evidence. `replace` names stretches of bad fixes to redraw,
    such as "120..180" (point numbers, from 1) or "10:05..10:07:30" (UTC).
    """
    recording, street_map = _as_recording(recording), street_map or open_map()
    name = method_name(method, with_model=model is not None)
    rules = fill_rules(name, activity, thresholds or Thresholds(), keep_breaks, min_confidence, history)
    if name not in MAPLESS_METHODS:
        street_map.refuse_bulk(len(recording.tracks), "tracks")
    stretches = stretches_to_replace(recording.tracks, [replace] if isinstance(replace, str) else replace)
    recover, file_name = get_method(name, model=model, **method_options or {}), _file_name(recording)
    tracks = (
        fill_track(track, street_map, recover, rules, file_name=file_name, stretches=named)
        for track, named in zip(told_apart(recording.tracks), stretches, strict=True)
    )
    return FillResult(tuple(tracks), recording, street_map)


def told_apart(tracks: Sequence[Track]) -> Sequence[Track]:
    """Where a file holds several tracks with no ids, each goes by its number."""
    if len(tracks) < 2 or any(track.track_id is not None for track in tracks):
        return tracks
    return [dataclasses.replace(track, track_id=str(number)) for number, track in enumerate(tracks, 1)]


def method_name(method: str | None, *, with_model: bool) -> str:
    return method or ("choose" if with_model else "network")


def fill_rules(
    method: str,
    activity: str | None,
    thresholds: Thresholds,
    keep_breaks: bool,
    min_confidence: float,
    history: Iterable[Recording | PathLike],
) -> FillRules:
    sources = [history] if isinstance(history, str | Path | Recording) else history
    earlier = (track for source in sources for track in _as_recording(source).tracks)
    return FillRules(
        activity=(activity_named(activity) or checked_activity(activity)) if activity else None,
        thresholds=thresholds,
        keep_breaks=keep_breaks,
        min_confidence=min_confidence,
        history=tuple(stretch for track in earlier for stretch in recorded_stretches(track)),
        consult_map=method not in MAPLESS_METHODS,
    )


def _as_recording(source: Recording | PathLike) -> Recording:
    return source if isinstance(source, Recording) else read_track(source)


def read_history(files: Sequence[Path], options: ReadOptions, warn: Callable[[str], None]) -> Iterator[Recording]:
    """An export of years has its indoor workouts, so one file among several that holds no track is passed over."""
    for file in files:
        readable_file(file, "history")
        try:
            yield _as_history(file, options)
        except InputError as error:
            if len(files) == 1:
                raise
            warn(f"Warning: left out of the history: {error}")


def _as_history(source: Path, options: ReadOptions) -> Recording:
    """The options are meant for the tracks, which the history may or may not resemble."""
    try:
        return read_track(source, options=options)
    except InputError:
        return read_track(source)


def _file_name(recording: Recording) -> str:
    return Path(recording.path).name if recording.path else ""
