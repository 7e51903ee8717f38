"""A recording with what was done to each of its tracks."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from groundway.core.errors import InputError
from groundway.core.files import PathLike
from groundway.maps.sources import Map
from groundway.render.results import Result
from groundway.repair.hints import Hint
from groundway.repair.outcome import FilledGap, FilledTrack
from groundway.repair.records import FORMAT_VERSION, TrackRecord
from groundway.repair.report.text import track_lines
from groundway.tracks.recording import Insertions, Recording

if TYPE_CHECKING:
    from groundway.models.chat import ChatModel

NOT_DRAWABLE = "Google's terms allow its routes only on a Google map. Leave out `html`, or choose another `method`."


@dataclass(frozen=True)
class FillResult(Result):
    """A recording with what was done to each gap. Nothing is on disk until `write`.

    Attributes:
        tracks: Each has its `activity`, its `gaps`, and its totals `before` and `after`.
        recording: The input, as it was read.
    """

    tracks: tuple[FilledTrack, ...]
    recording: Recording = field(repr=False)
    street_map: Map = field(repr=False)
    drawable: bool = field(default=True, repr=False)
    _hinted: "Callable[[FillResult, Hint, ChatModel | None], FillResult] | None" = field(default=None, repr=False)

    @property
    def gaps(self) -> tuple[FilledGap, ...]:
        """The gaps of every track, in order."""
        return tuple(gap for track in self.tracks for gap in track.gaps)

    @property
    def added_m(self) -> float:
        """The length of the paths that fill the gaps."""
        return sum(track.added_m for track in self.tracks)

    @property
    def increase_m(self) -> float:
        """How much longer the tracks became. It is below zero where cleaning took off more than filling added."""
        return sum(track.increase_m for track in self.tracks)

    @property
    def errors(self) -> list[str]:
        """Why gaps failed, each cause once."""
        return list(dict.fromkeys(gap.reason for gap in self.gaps if gap.status == "failed"))

    @property
    def has_changes(self) -> bool:
        return any(self.insertions())

    def choose(self, gap: int, candidate: int | None) -> "FillResult":
        """Take another way across a gap.

        Args:
            gap: An index into `gaps`.
            candidate: An index into that gap's `candidates`, or None to leave it open.

        Returns:
            A new result.
        """
        gaps = self.gaps
        if not 0 <= gap < len(gaps):
            raise InputError(f"There are {len(gaps)} gaps, counted from 0, so no gap {gap}.")
        return self._with_gap(gaps[gap], gaps[gap].choose(candidate))

    def hint(self, text: str, gap: int | None = None, model: "ChatModel | None" = None) -> "FillResult":
        """Fill one gap again with what the traveller remembers. The other gaps stay as they are.

        Args:
            text: Such as "along the river, then over Hawthorne Bridge".
            gap: An index into `gaps`. With None, the hint goes to the gap that it fits best.
            model: Reads a hint that the vocabulary can't, such as one in another language.

        Returns:
            A new result. The last of a track's `hints` says whether it was used, and why not.
        """
        assert self._hinted
        return self._hinted(self, Hint(text, gap), model)

    def _with_gap(self, old: FilledGap, new: FilledGap) -> "FillResult":
        tracks = (
            replace(track, gaps=tuple(new if gap is old else gap for gap in track.gaps))
            if any(gap is old for gap in track.gaps)
            else track
            for track in self.tracks
        )
        return replace(self, tracks=tuple(tracks))

    def insertions(self) -> Insertions:
        return [track.insertions() for track in self.tracks]

    def records(self) -> list[TrackRecord]:
        return [track.to_dict() for track in self.tracks]

    def write(self, path: PathLike) -> None:
        """Save the filled recording, in the format of the suffix. The input is never overwritten."""
        self.recording.write(path, self.insertions())

    def to_geodataframe(self) -> Any:
        """One row a point, with a `filled` column."""
        return self.recording.to_geodataframe(self.insertions())

    def to_dict(self) -> dict[str, Any]:
        path = self.recording.path
        return {"file": str(path) if path else None, "tracks": self.records(), "format_version": FORMAT_VERSION}

    def to_text(self) -> str:
        return "\n".join("\n  ".join(track_lines(record)) for record in self.records())

    def features(self) -> list[dict[str, Any]]:
        """GeoJSON lines whose `role` is recorded, inferred, alternative or open. Those of a gap have its index."""
        from groundway.repair.report.page import features_of

        return features_of(self.tracks)

    def to_html(self) -> str:
        """A before-and-after map, as a page that needs no network."""
        from groundway.repair.report.page import page_of

        if not self.drawable:
            raise InputError(NOT_DRAWABLE)
        path = self.recording.path
        return page_of(self.tracks, path.name if path else "Filled track", self.street_map)
