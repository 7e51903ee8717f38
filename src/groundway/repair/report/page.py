"""A filled recording as GeoJSON, and as a before-and-after page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, pairwise
from typing import Any

import numpy as np

from groundway.core.errors import GroundwayError
from groundway.core.geo.frame import Box
from groundway.core.geo.geojson import Feature, line_feature
from groundway.maps.basemap import basemap
from groundway.maps.sources import Map
from groundway.render.blocks import Block, Heading, MapFigure, Text
from groundway.render.pages import report_page
from groundway.render.view import features_box
from groundway.repair.outcome import FilledGap, FilledTrack
from groundway.repair.report.text import CONFIDENCE, gap_sentence, path_phrase, track_lines
from groundway.tracks.track import Track

_MOST_CLOSE_UPS = 8
_MOST_TRACKS_DESCRIBED = 50
_LARGEST_OVERPASS_VIEW_KM2 = 25  # a backdrop is not worth a heavy request to a public server


def features_of(tracks: Sequence[FilledTrack]) -> list[Feature]:
    numbers = count()
    features = [feature for track in tracks for feature in _recorded(track)]
    features += [feature for track in tracks for feature in _redrawn(track)]
    return features + [
        line for track in tracks for gap in track.gaps for line in _ways(gap, next(numbers), track.track)
    ]


def page_of(tracks: Sequence[FilledTrack], title: str, street_map: Map) -> str:
    after = features_of(tracks)
    recorded = [
        line
        for track in tracks
        for line in _recorded(replace(track, clean=False))
        if line["properties"]["role"] == "recorded"
    ]
    before = recorded + [_hole(gap, track.track, label="No fixes") for track in tracks for gap in track.gaps]
    chosen = [feature for feature in after if feature["properties"]["role"] != "alternative"]
    streets = backdrop(chosen, street_map, max_features=6000)
    blocks: list[Block] = [
        *_descriptions(tracks),
        *([Text(CONFIDENCE)] if any(gap.confidence for track in tracks for gap in track.gaps) else []),
        MapFigure(before, streets, "Before"),
        MapFigure(chosen, streets, "After"),
    ]
    return report_page(title, [*blocks, *_close_ups(tracks, after, street_map)])


def _descriptions(tracks: Sequence[FilledTrack]) -> Iterator[Block]:
    for track in tracks[:_MOST_TRACKS_DESCRIBED]:
        first, *gaps = track_lines(track.to_dict())
        yield from map(Text, [f"Track {track.track_id}: {first}" if len(tracks) > 1 else first, *gaps])
    if len(tracks) > _MOST_TRACKS_DESCRIBED:
        yield Text(f"The maps also show {len(tracks) - _MOST_TRACKS_DESCRIBED:,} more tracks.")


def _close_ups(tracks: Sequence[FilledTrack], features: list[Feature], street_map: Map) -> Iterator[Block]:
    numbered = enumerate((track.track, gap) for track in tracks for gap in track.gaps)
    with_paths = [(number, track, gap) for number, (track, gap) in numbered if gap.candidates]
    for number, track, gap in with_paths[:_MOST_CLOSE_UPS]:
        lines = [feature for feature in features if feature["properties"].get("gap") == number]
        sides = (slice(max(0, gap.hole.start - 10), gap.hole.start + 1), slice(gap.hole.end, gap.hole.end + 11))
        lines += [line_feature(track.lat[side], track.lon[side], role="recorded") for side in sides]
        yield Heading(f"Gap {number + 1}")
        yield MapFigure(lines, backdrop(lines, street_map, max_features=3000), gap_sentence(gap.to_dict()))


def _recorded(filled: FilledTrack) -> Iterator[Feature]:
    """The track between its gaps. What an earlier run inferred is still shown as inferred."""
    track = filled.track
    spans = {(gap.hole.start, gap.hole.end) for gap in filled.gaps}
    spans |= {(new.start, new.end) for new in filled.insertions() if not new.add_points} if filled.clean else set()
    ends = [0, *(point for span in sorted(spans) for point in span), len(track) - 1]
    for first, last in zip(ends[::2], ends[1::2], strict=True) if len(track) else ():
        span = slice(first, last + 1)
        lat, lon, earlier = track.lat[span], track.lon[span], track.filled[span]
        inferred = earlier[:-1] | earlier[1:]
        for start, end in (
            pairwise([0, *(np.flatnonzero(np.diff(inferred)) + 1), len(inferred)]) if last >= first else ()
        ):
            role = "inferred" if inferred[start:end].any() else "recorded"
            yield line_feature(lat[start : end + 1], lon[start : end + 1], role=role, track_id=track.track_id)


def _redrawn(filled: FilledTrack) -> Iterator[Feature]:
    """Where `clean` moved bad fixes to."""
    track = filled.track
    for new in filled.insertions() if filled.clean else ():
        if not new.add_points:
            first, last = new.start if new.start >= 0 else new.end, new.end if new.end < len(track) else new.start
            lat, lon = (
                np.r_[track.lat[first], new.lat, track.lat[last]],
                np.r_[track.lon[first], new.lon, track.lon[last]],
            )
            yield line_feature(lat, lon, role="inferred", label=f"Points {new.start + 2} to {new.end}, redrawn")


def _ways(gap: FilledGap, number: int, track: Track) -> Iterator[Feature]:
    record = gap.to_dict()
    for path, other in zip(gap.alternatives, record["alternatives"], strict=True):
        label = path_phrase(other)
        yield line_feature(
            path.lat, path.lon, role="alternative", gap=number, candidate=other["candidate"], label=label
        )
    label = gap_sentence(record)
    if gap.path:
        yield line_feature(gap.path.lat, gap.path.lon, role="inferred", gap=number, candidate=gap.chosen, label=label)
    else:
        yield _hole(gap, track, gap=number, label=label)


def _hole(gap: FilledGap, track: Track, /, **properties: Any) -> Feature:
    span = slice(gap.hole.start, gap.hole.end + 1)
    return line_feature(track.lat[span], track.lon[span], role="open", **properties)


def backdrop(features: list[Feature], street_map: Map, *, max_features: int) -> list[Feature]:
    box = features_box(features)
    if box is None:
        return []
    pad_m = max(
        200.0, 0.7 * 111_000 * max(box.north - box.south, (box.east - box.west) * np.cos(np.radians(box.south)))
    )
    wide = Box.around([box.south, box.north], [box.west, box.east], pad_m)
    if street_map.store is None and wide.area_km2 > _LARGEST_OVERPASS_VIEW_KM2:
        return []
    try:
        return basemap(street_map.covering(wide, streets_only=True), wide, max_features=max_features)
    except GroundwayError:
        return []  # the track is worth showing with nothing under it
