"""Matched tracks as GeoJSON to draw, and as a page."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from groundway.core.geo.geojson import Feature, line_feature
from groundway.maps.sources import Map
from groundway.render.blocks import Block, Heading, MapFigure, Table, Text
from groundway.render.pages import report_page
from groundway.repair.matching.outcome import MatchedTrack
from groundway.repair.matching.text import match_lines, named_streets
from groundway.repair.report.page import backdrop
from groundway.repair.report.text import clock

_MOST_TRACKS_DESCRIBED, _MOST_STREETS = 20, 500
_LABELS = {"off_map": "Kept as recorded", "break": "Left open"}


def features_of(tracks: Sequence[MatchedTrack]) -> list[Feature]:
    return [feature for track in tracks for feature in (*_recorded(track), *_path(track))]


def page_of(tracks: Sequence[MatchedTrack], title: str, street_map: Map) -> str:
    features = features_of(tracks)
    caption = "Stretches that are off the map are drawn as recorded, like those left open."
    has_open = any(feature["properties"]["role"] == "open" for feature in features)
    blocks: list[Block] = [MapFigure(features, backdrop(features, street_map, max_features=6000), caption * has_open)]
    for track in tracks[:_MOST_TRACKS_DESCRIBED]:
        blocks += [Heading(f"Track {track.track.track_id}")] * (len(tracks) > 1) + list(_description(track))
    if len(tracks) > _MOST_TRACKS_DESCRIBED:
        blocks.append(Text(f"The map also shows {len(tracks) - _MOST_TRACKS_DESCRIBED:,} more tracks."))
    return report_page(title, blocks)


def _recorded(matched: MatchedTrack) -> Iterator[Feature]:
    track = matched.track
    starts = [0, *(stretch.end for stretch in matched.stretches if stretch.kind == "break"), len(track)]
    for start, end in pairwise(starts):
        yield line_feature(track.lat[start:end], track.lon[start:end], role="recorded", track_id=track.track_id)


def _path(matched: MatchedTrack) -> Iterator[Feature]:
    for stretch in matched.stretches:
        role = "route" if stretch.kind == "matched" else "open"
        label = f"{_LABELS[stretch.kind]}: {stretch.reason}" if stretch.reason else "On the network"
        labels = {"kind": stretch.kind, "label": label, "track_id": matched.track.track_id}
        yield line_feature(stretch.lat, stretch.lon, role=role, **labels)


def _description(track: MatchedTrack) -> Iterator[Block]:
    record = track.to_dict()
    yield from map(Text, match_lines(record))
    streets = named_streets(record)
    rows = [
        (
            name,
            round(length_m),
            start and start[11:19],
            seconds and clock(seconds),
            3.6 * length_m / seconds if seconds else None,
        )
        for name, length_m, start, seconds in streets[:_MOST_STREETS]
    ]
    if rows:
        yield Table(["Street", "Metres", "From (UTC)", "Time", "km/h"], rows)
    if len(streets) > _MOST_STREETS:
        yield Text(f"The JSON has the other {len(streets) - _MOST_STREETS:,} streets.")
