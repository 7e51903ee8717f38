"""Match a recording: inspect each track, cut it where nothing may be drawn, and put each part on the network."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

import numpy as np

from groundway.batch.runner import IN_PROCESS, Workers
from groundway.core.cache import digest
from groundway.core.errors import LimitError, OutsideMapError, ServiceError
from groundway.core.geo.activities import Activity
from groundway.core.geo.arrays import Floats
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.sphere import steps_m
from groundway.graph.matching.track import match_fixes
from groundway.graph.matching.viterbi import NOISE_M, Moves
from groundway.graph.network import Network
from groundway.maps.access import profile_for
from groundway.maps.sources import Map
from groundway.repair.batches.job import each_track
from groundway.repair.matching.assembly import Part, assembled
from groundway.repair.matching.outcome import Clock, MatchedTrack
from groundway.repair.matching.result import MatchResult
from groundway.repair.method import Fixes, Gap
from groundway.repair.network.evidence import usual_costs
from groundway.repair.network.options import usable_rows
from groundway.repair.plausibility import Traveller
from groundway.repair.vehicle import GUESSED, given_activity, inspected, vehicle_on_the_map
from groundway.tracks.analysis.activity import ActivitySource
from groundway.tracks.analysis.gaps import Hole, Inspection, Thresholds, inspect_track, why_left_open
from groundway.tracks.options import ReadOptions
from groundway.tracks.recording import Recording
from groundway.tracks.track import Track

_WRONG_WAY = 0.1  # more for each metre by motor, since a receiver may lean to the other carriageway for miles
_POOREST_M = 50  # a worse rating is taken as this, if the fix is used at all
_PRIOR_UNIT_M = 100  # fill's costs are in metres of a 500 m gap, where this many count as one unit
_PIECE_M, _NEAR_M, _STRAY, _WIDEST_M = 1500, 200, 0.7, 8000  # the corridor of streets around each piece of a track


@dataclass(frozen=True, kw_only=True)
class MatchOptions:
    """How to match.

    Attributes:
        activity: Whose network to use, such as "cycling". By default it is inferred for each track, as by `fill`.
        reading: How to read a file that is ambiguous.
    """

    activity: str | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)


class Matcher:
    """Options made ready for any number of recordings."""

    needs_map, in_pieces = True, False

    def __init__(self, street_map: Map, options: MatchOptions) -> None:
        self.street_map, self.reading = street_map, options.reading
        self.activity = given_activity(options.activity)

    def fingerprint(self) -> str:
        return digest(self.activity, self.reading)

    def __call__(self, recording: Recording, workers: Workers = IN_PROCESS) -> MatchResult:
        work = partial(self.match_track, file_name=recording.path.name if recording.path else "")
        return MatchResult(each_track(work, recording, workers), recording, self.street_map)

    def match_track(self, track: Track, file_name: str = "") -> MatchedTrack:
        activity, source, found = self._inspected(track, file_name)
        noise_m = _noise_m(track, found)
        breaks = {hole: reason for hole in found.holes if (reason := _objection(track, found, activity, hole))}
        while True:
            parts = self._parts(track, noise_m, activity, breaks)
            drawn = ((hole, _drawn_m(parts, hole)) for hole in found.holes if hole not in breaks)
            more = {hole: why for hole, metres in drawn if (why := _objection(track, found, activity, hole, metres))}
            if not more:
                bridged = (hole for hole in found.holes if hole not in breaks)
                stops = {h.start: _traveller(track, found, activity, h).stop_s(_drawn_m(parts, h)) for h in bridged}
                return assembled(track, activity, source, parts, breaks, Clock.of(track.time_s, stops))
            breaks |= more

    def _inspected(self, track: Track, file_name: str) -> tuple[Activity, ActivitySource, Inspection]:
        """As `fill` sees the track. Where that asks at each gap whether it is on rails, this asks once, halfway."""
        store = self.street_map.store
        activity, source, found = inspected(track, self.activity, store, Thresholds(), file_name, ())
        if source in GUESSED and store and (half := len(found.trusted) // 2):
            halves = (Fixes.of(track, rows) for rows in np.split(found.trusted, [half]))
            if (vehicle := vehicle_on_the_map(Gap(activity, next(halves), next(halves)), self.street_map)) != activity:
                return vehicle, source, inspect_track(track, vehicle, Thresholds())
        return activity, source, found

    def _parts(self, track: Track, noise_m: Floats, activity: Activity, breaks: dict[Hole, str]) -> list[Part]:
        ends = [0, *sorted(end for hole in breaks for end in (hole.start, hole.end)), len(track) - 1]
        spans = [slice(first, last + 1) for first, last in zip(ends[::2], ends[1::2], strict=True)]
        return [self._part(track, span, noise_m[span], activity) for span in spans]

    def _part(self, track: Track, span: slice, noise_m: Floats, activity: Activity) -> Part:
        lat, lon, good = track.lat[span], track.lon[span], np.isfinite(noise_m)
        unmatched = partial(Part, span.start + np.flatnonzero(good), span.start)
        if (profile := profile_for(activity)) is None:
            return unmatched(f"{activity} follows no mapped way (`activity` names a network)")
        boxes = list(_corridor(lat[good], lon[good]))
        whole = Box.around([side for box in boxes for side in box[::2]], [side for box in boxes for side in box[1::2]])
        try:
            store = self.street_map.covering(whole, streets_only=True)
        except (LimitError, OutsideMapError, ServiceError) as error:
            return unmatched(str(error), failed=True)
        rows = usable_rows(store, np.unique(np.concatenate([store.streets.within(box) for box in boxes])), profile)
        if not len(rows):
            swapped = store.info.bounds.contains(lon[0], lat[0]) and not store.info.bounds.contains(lat[0], lon[0])
            return unmatched(
                "latitude and longitude look swapped (`swap_axes`)"
                if swapped
                else f"the map has no way for {activity} here"
            )
        network = Network(store, rows, profile, Frame(whole.centre))
        per_m, per_turn = (costs / _PRIOR_UNIT_M for costs in usual_costs(network, activity))
        against = ~network.legal & network.legal.reshape(-1, 2)[:, ::-1].ravel()
        moves = Moves(network, per_m + _WRONG_WAY * against * (activity in ("driving", "bus")), per_turn)
        points = network.frame.to_xy(lat, lon)
        legs = match_fixes(network, moves, points, track.time_s[span], noise_m)
        return unmatched(f"it follows no mapped way for {activity}", legs)


def _noise_m(track: Track, found: Inspection) -> Floats:
    """Infinite for a bad fix, and greater than usual where the file says so."""
    good = track.filled.copy()
    good[found.trusted] = True
    good[[end for hole in found.holes for end in (hole.start, hole.end)]] = True
    return np.where(good | ~good.any(), np.fmax(track.accuracy_m.clip(max=_POOREST_M) / 2, NOISE_M), np.inf)


def _corridor(lat: Floats, lon: Floats) -> Iterator[Box]:
    """Boxes that hold every likely way between the fixes."""
    metres = np.append(steps_m(lat, lon), 0)
    starts = np.unique((np.cumsum(metres) - metres) // _PIECE_M, return_index=True)[1].tolist()
    for start, end in pairwise([*starts, len(lat)]):
        pad_m = min(_NEAR_M + _STRAY * metres[start:end].max(), _WIDEST_M)
        yield Box.around(lat[start : end + 1], lon[start : end + 1], pad_m)


def _objection(
    track: Track, found: Inspection, activity: Activity, hole: Hole, drawn_m: float | None = None
) -> str | None:
    """Why `fill` would not bridge a gap at all or, given a way's length, not by that way."""
    if drawn_m is None and (reason := why_left_open(hole, activity, Thresholds(), keep_breaks=False, clean=True)):
        return re.sub(r" \([^()]*`[^()]*\)", "", reason)  # the remedies are fill's own settings
    return _traveller(track, found, activity, hole).objection(drawn_m or hole.straight_m, at_least=drawn_m is None)


def _traveller(track: Track, found: Inspection, activity: Activity, hole: Hole) -> Traveller:
    pace = max(found.speeds.pace_beside(*track.time_s[[hole.start, hole.end]]) or 0, found.speeds.pace_m_s() or 0)
    return Traveller.at(hole, track, activity, pace or None, Thresholds())


def _drawn_m(parts: Sequence[Part], hole: Hole) -> float:
    """The length of the path across a gap; its straight line's where that isn't one leg."""
    for part in parts:
        for leg in part.legs:
            start, end = hole.start - part.first - leg.first, hole.end - part.first - leg.first
            if start >= 0 and end < len(leg.along_m):
                return float(leg.along_m[end] - leg.along_m[start])
    return hole.straight_m
