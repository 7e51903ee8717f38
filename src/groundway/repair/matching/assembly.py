"""From legs on the network to a matched track: what lies between them, and the streets with their times."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from groundway.core.geo.activities import Activity
from groundway.core.geo.arrays import Floats, Ints
from groundway.graph.matching.track import PlacedLeg
from groundway.maps.access import ROAD_CLASSES
from groundway.repair.matching.outcome import Clock, MatchedTrack, StreetPass, Stretch
from groundway.repair.outcome import moment_of
from groundway.tracks.analysis.activity import ActivitySource
from groundway.tracks.analysis.gaps import Hole
from groundway.tracks.track import Track

_LEAST_PASS_M = 0.05  # a fix at a junction touches ways that it never follows


class Part(NamedTuple):
    """A track between two breaks."""

    good: Ints  # the track's points in it that are evidence
    first: int  # the point that its legs count from
    reason: str  # for whatever of it is on no leg
    legs: Sequence[PlacedLeg] = ()
    failed: bool = False


def assembled(
    track: Track,
    activity: Activity,
    source: ActivitySource,
    parts: Sequence[Part],
    breaks: Mapping[Hole, str],
    clock: Clock,
) -> MatchedTrack:
    lat, lon, street = track.lat.copy(), track.lon.copy(), np.full(len(track), -1)
    stretches: list[Stretch] = []
    streets: list[StreetPass] = []
    for part in parts:
        for leg in part.legs:
            points = slice(first := part.first + leg.first, first + len(leg.along_m))
            lat[points], lon[points] = leg.network.frame.to_lat_lon(leg.xy)
            passes, starts_m = _passes(leg, first, clock)
            street[points] = len(streets) + np.searchsorted(starts_m[1:], leg.along_m, "right")
            streets += passes
    for part, hole in zip(parts, [*sorted(breaks, key=lambda hole: hole.start), None], strict=True):
        stretches += _stretches(part, lat, lon)
        if hole:
            ends = np.array([hole.start, hole.end])
            stretches.append(Stretch("break", hole.start, hole.end, lat[ends], lon[ends], ends * 1.0, breaks[hole]))
    error = next((part.reason for part in parts if part.failed), None)
    return MatchedTrack(activity, source, tuple(stretches), tuple(streets), lat, lon, street, track, clock, error)


def _stretches(part: Part, lat: Floats, lon: Floats) -> Iterator[Stretch]:
    def as_recorded(start: int, end: int) -> Stretch:
        rows = part.good[np.searchsorted(part.good, start) : np.searchsorted(part.good, end, "right")]
        return Stretch("off_map", start, end, lat[rows], lon[rows], rows * 1.0, part.reason)

    done = int(part.good[0])
    for leg in part.legs:
        points = np.arange(len(leg.along_m)) + part.first + leg.first
        if points[0] > done:
            yield as_recorded(done, int(points[0]))
        line = leg.network.frame.to_lat_lon(leg.line)
        done = int(points[-1])
        yield Stretch("matched", int(points[0]), done, *line, np.interp(leg.line_m, leg.along_m, points))
    if done < part.good[-1] or not part.legs:
        yield as_recorded(done, int(part.good[-1]))


def _passes(leg: PlacedLeg, first: int, clock: Clock) -> tuple[list[StreetPass], Floats]:
    """The leg way by way, and the distance at which each begins."""
    network, ends_m = leg.network, leg.arc_ends_m.clip(leg.along_m[0], leg.along_m[-1])
    followed = np.flatnonzero(np.diff(ends_m) >= min(_LEAST_PASS_M, np.diff(ends_m).max()))
    way = 2 * network.way_id[leg.arcs[followed] >> 1] + leg.arcs[followed] % 2
    firsts = followed[np.diff(way, prepend=way[0] - 1) != 0]
    edges_m = np.append(ends_m[firsts], ends_m[-1])
    progress = np.interp(edges_m, leg.along_m, np.arange(len(leg.along_m)))
    progress[0] = 0  # a wait at the start is spent on the first way
    times_s = clock.at(first + progress)
    moments = [moment_of(round(moment_s, 1)) for moment_s in times_s.tolist()]
    passes = [
        StreetPass(
            f"way/{network.way_id[arc >> 1]}",
            network.name(arc >> 1) or None,
            ROAD_CLASSES[network.road_class[arc >> 1]],
            arc % 2 == 0,
            length_m,
            *times,
        )
        for arc, length_m, times in zip(
            leg.arcs[firsts].tolist(), np.diff(edges_m).tolist(), pairwise(moments), strict=True
        )
    ]
    return passes, edges_m[:-1]
