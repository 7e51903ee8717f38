"""A recording with each of its tracks on the network."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from groundway.core.files import PathLike, refuse_overwrite, user_path, write_atomically
from groundway.maps.sources import Map
from groundway.render.results import Result
from groundway.repair.matching.outcome import MatchedTrack
from groundway.repair.matching.records import MatchRecord, as_feature
from groundway.repair.matching.text import match_lines
from groundway.repair.records import FORMAT_VERSION
from groundway.tracks.recording import Recording, Redrawn


@dataclass(frozen=True)
class MatchResult(Result):
    """A recording's tracks on the network. Nothing is on disk until `write`."""

    tracks: tuple[MatchedTrack, ...]
    recording: Recording = field(repr=False)
    street_map: Map = field(repr=False)

    @property
    def errors(self) -> list[str]:
        """Why streets could not be fetched, each cause once."""
        return list(dict.fromkeys(track.error for track in self.tracks if track.error))

    @property
    def has_changes(self) -> bool:
        return any(track.streets for track in self.tracks)

    def records(self) -> list[MatchRecord]:
        return [track.to_dict() for track in self.tracks]

    def to_dict(self) -> dict[str, Any]:
        path = self.recording.path
        return {"file": str(path) if path else None, "tracks": self.records(), "format_version": FORMAT_VERSION}

    def to_text(self) -> str:
        named = ((record["track_id"], "\n  ".join(match_lines(record))) for record in self.records())
        return "\n".join(text if name is None else f"Track {name}: {text}" for name, text in named)

    def features(self) -> list[dict[str, Any]]:
        """GeoJSON lines whose `role` is recorded, route (on the network) or open (off it, or a break)."""
        from groundway.repair.matching.page import features_of

        return features_of(self.tracks)

    def to_html(self) -> str:
        """The recorded and the matched track on a map, with its streets, as a page that needs no network."""
        from groundway.repair.matching.page import page_of

        path = self.recording.path
        return page_of(self.tracks, path.name if path else "Matched track", self.street_map)

    def to_geodataframe(self) -> Any:
        """One row a point or a corner of the path, with its time, sensors, `offset_m`, `osm_id` and `street`."""
        return self.as_recording().to_geodataframe()

    def as_recording(self) -> Recording:
        """The matched tracks: each point moved onto the path, with the path's corners between them as `filled`."""
        return self.recording.redrawn([_redrawn(track) for track in self.tracks])

    def write(self, path: PathLike) -> None:
        """Save the matched tracks, in the format of the suffix. GeoJSON has each track's Feature, with its streets."""
        path = user_path(path)
        refuse_overwrite(path, [self.recording.path])
        if path.suffix.lower() in (".geojson", ".json"):
            features = [as_feature(record) for record in self.records()]
            write_atomically(path, json.dumps({"type": "FeatureCollection", "features": features}, allow_nan=False))
        elif path.suffix.lower() == ".html":
            super().write(path)
        else:
            self.as_recording().write(path)


def _redrawn(matched: MatchedTrack) -> Redrawn:
    track, point = matched.as_track()
    street = np.where(point < 0, -1, matched.street[point])
    columns = {
        "offset_m": np.where(point < 0, np.nan, matched.offset_m[point].round(1)),
        "osm_id": np.array([*(each.osm_id for each in matched.streets), None], object)[street],
        "street": np.array([*(each.name for each in matched.streets), None], object)[street],
    }
    return Redrawn(track, point, columns)
