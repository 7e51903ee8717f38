"""Fill a recording: inspect each track, judge each gap, ask a method for ways across, and check what it gives."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from groundway.batch.runner import IN_PROCESS, Workers
from groundway.core.cache import digest
from groundway.core.errors import GroundwayError, LimitError, OutsideMapError
from groundway.core.geo.activities import Activity
from groundway.core.kernels import compile_kernels
from groundway.core.progress import Progress, silent
from groundway.maps.sources import Map
from groundway.repair.batches.job import each_track
from groundway.repair.cleaning import stretches_to_replace
from groundway.repair.hints import Hint, placed, vehicle_in
from groundway.repair.history import is_part_of, read_history
from groundway.repair.judging import judged
from groundway.repair.method import Fixes, Gap, Method, Recovery
from groundway.repair.methods.registry import MAPLESS_METHODS, get_method
from groundway.repair.options import FillOptions
from groundway.repair.outcome import FilledGap, FilledTrack, moment_of
from groundway.repair.plausibility import SELF_POWERED, TOO_FAST, Traveller
from groundway.repair.result import FillResult
from groundway.repair.rides import ride_across
from groundway.repair.timing import with_terrain
from groundway.repair.vehicle import GUESSED, given_activity, inspected, keeps_off_ways, vehicle_on_the_map
from groundway.tracks.analysis.activity import LIMITS, activity_across
from groundway.tracks.analysis.gaps import Hole, Inspection, sensor_length_m, untimed, why_left_open
from groundway.tracks.recording import Recording
from groundway.tracks.track import Track

if TYPE_CHECKING:
    from groundway.models.chat import ChatModel

_PLAIN_TRACK_S = 0.03  # what a track with a gap takes until the kernels are compiled
_TOWN_CAR_M_S, _DOUBTFUL = 8.0, 0.2  # few cyclists keep up 29 km/h
_OWN_METHODS = (None, "network", "choose")  # the others are baselines, to be seen as they are


class Filler:
    """Options made ready for any number of recordings. It travels to each worker once, and opens its model there."""

    def __init__(self, street_map: Map, options: FillOptions, warn: Progress = silent, files: int = 1) -> None:
        self._files = files
        self.street_map, self.options, self.reading = street_map, replace(options, history=()), options.reading
        self.history = tuple(read_history(options.history, options.reading, warn))
        self.activity = given_activity(options.activity)
        self.needs_map = options.method not in MAPLESS_METHODS
        self.in_pieces = not (options.replace or options.hints)
        self.heights = None
        if options.elevation:
            from groundway.maps.heights import open_heights

            self.heights = open_heights(options.elevation)
        if options.model and not options.method and not options.hints:
            warn("Note: the model has nothing to do, since it only reads `hints` unless a `method` asks for it.")

    def __getstate__(self) -> dict[str, Any]:
        """A model that is open stays behind: a worker opens its own by the spec, and a kept result needs none."""
        state = {name: value for name, value in vars(self).items() if name not in ("model", "method")}
        is_idle = self.options.method in (None, "network")
        return (
            state | {"options": replace(self.options, model=None, method_options={})}
            if is_idle and not isinstance(self.options.model, str)
            else state
        )

    @cached_property
    def model(self) -> "ChatModel | None":
        if not isinstance(self.options.model, str):
            return self.options.model
        from groundway.models.loading import load_model

        return load_model(self.options.model, base_url=self.options.base_url)

    @cached_property
    def method(self) -> Method:
        method, given = self.options.method, self.options.method_options
        if callable(method):
            return method
        if method in (None, "network") and self.options.model:  # it can't outguess the geometry, and only reads hints
            return get_method("network", **{key: given[key] for key in given.keys() - {"seed", "max_tokens"}})
        return get_method(method or "network", model=self.model, **given)

    def fingerprint(self) -> str:
        history = (digest(*(array.tobytes() for array in vars(fixes).values())) for fixes in self.history)
        return digest(self.options, self.heights, *history)

    def __call__(self, recording: Recording, workers: Workers = IN_PROCESS) -> FillResult:
        compile_kernels(_PLAIN_TRACK_S * max(self._files, len(recording.tracks)))
        stretches = stretches_to_replace(recording.tracks, self.options.replace, self.reading.zone() or UTC)
        work = partial(self.fill_track, file_name=recording.path.name if recording.path else "")
        tracks = each_track(work, recording, workers, stretches)
        result = FillResult(tracks, recording, self.street_map, self.options.method != "google", self._hinted)
        for hint in self.options.hints:
            result = self._hinted(result, Hint(hint) if isinstance(hint, str) else hint, self.model)
        return result

    def _hinted(self, result: FillResult, hint: Hint, model: "ChatModel | None") -> FillResult:
        from groundway.language.wishes.reading import understand

        vehicle, rest = vehicle_in(hint.text)
        reading = understand(rest, model, self.street_map.store)
        reading = replace(reading, activity=vehicle or reading.activity)
        gaps, owners = result.gaps, [place for place, track in enumerate(result.tracks) for _ in track.gaps]

        def retried(number: int) -> FilledGap:
            gap, track = gaps[number], result.tracks[owners[number]]
            question, traveller = self._questions(track)(gap.hole)
            hints = (*gap.hints, reading.preference)
            if told := reading.activity or (gap.path and gap.activity):
                question, traveller = replace(question, activity=_ways_of(told)), replace(traveller, activity=told)
            return replace(self._fill_gap(replace(question, hints=hints), traveller, self.method, track), hints=hints)

        record, gap = placed(hint, reading, gaps, retried if self.options.method in _OWN_METHODS else None)
        number, tracks = record["gap"], list(result.tracks)
        owner = 0 if number is None else owners[number]
        tracks[owner] = replace(tracks[owner], hints=(*tracks[owner].hints, record))
        result = replace(result, tracks=tuple(tracks))
        return result if gap is None or number is None else result._with_gap(gaps[number], gap)

    def fill_track(self, track: Track, stretches: Sequence[tuple[int, int]] = (), file_name: str = "") -> FilledTrack:
        method = self.method  # a fault in the options is raised even for a track with no gaps
        store = self.street_map.store if self.needs_map and not self.activity else None
        activity, source, found = inspected(track, self.activity, store, self.options.thresholds, file_name, stretches)
        unfilled = FilledTrack(activity, source, (), track, found, self.options.clean)
        ask = self._questions(unfilled)
        return replace(unfilled, gaps=tuple(self._fill_gap(*ask(hole), method, unfilled) for hole in found.holes))

    def _questions(self, filled: FilledTrack) -> Callable[[Hole], tuple[Gap, Traveller]]:
        """For each gap of a track, what a method may know, and what its answer is held to."""
        track, found, usual = filled.track, filled.inspection, filled.activity
        # A method would take a coarse clock at its word.
        evidence = untimed(track) if found.coarse_clock else track
        trusted, usual_pace = Fixes.of(evidence, found.trusted), found.speeds.pace_m_s()
        history = tuple(fixes for fixes in self.history if not is_part_of(fixes, track)) if found.holes else ()

        def ask(hole: Hole) -> tuple[Gap, Traveller]:
            here, pace = usual, found.speeds.pace_beside(*track.time_s[[hole.start, hole.end]])
            if filled.activity_source in GUESSED and (hole.duration_s or 0) > 0:
                here = activity_across(usual, pace, hole.straight_m, hole.duration_s or 0)
            if here == usual:
                pace = max(pace or 0, usual_pace or 0) or None
            sides, length_m = _sides(evidence, found, trusted, hole), sensor_length_m(track, hole)
            question = Gap(_ways_of(here), *sides, history, length_m)
            return question, Traveller.at(hole, track, here, pace, self.options.thresholds)

        return ask

    def _fill_gap(self, question: Gap, traveller: Traveller, method: Method, within: FilledTrack) -> FilledGap:
        start_time, end_time = map(moment_of, within.track.time_s[[traveller.hole.start, traveller.hole.end]])
        gap = FilledGap("open", "", traveller.activity, start_time, end_time, traveller.hole, traveller=traveller)
        try:
            guessed = within.activity_source in GUESSED and not question.hints
            gap = self._unaided(gap, question, traveller, method, guessed)
            if self.options.method in _OWN_METHODS:
                gap = self._or_ridden(gap, question, traveller)
                gap = self._second_thoughts(gap, question, traveller) if guessed else gap
            if (heights := self.heights) and gap.activity not in ("flying", "boat", "lift"):
                gap = replace(gap, candidates=tuple(with_terrain(path, heights) for path in gap.candidates))
        except (OutsideMapError, LimitError) as error:
            cause = "too long" if isinstance(error, LimitError) else "off the map"
            gap = replace(gap, reason=gap.reason or f"{cause}: {error}")
        except GroundwayError as error:
            return replace(gap, status="failed", reason=str(error), chosen=None)
        except Exception as error:  # a fault in one gap mustn't cost a fleet's batch its other gaps
            logging.getLogger(__name__).debug("A gap failed", exc_info=True)
            cause = f"A fault in groundway ({type(error).__name__}: {error})."
            return replace(gap, status="failed", reason=cause, chosen=None)
        if gap.reason.startswith("off the map") and _looks_swapped(question, self.street_map):
            return replace(gap, reason="off the map: latitude and longitude look swapped (`swap_axes`)")
        return gap

    def _unaided(self, gap: FilledGap, question: Gap, traveller: Traveller, method: Method, guessed: bool) -> FilledGap:
        """Across the gap in the way that the track was travelled on either side."""
        if reason := self._ruled_out(gap.hole, gap.activity):
            return replace(gap, reason=reason)
        vehicle = vehicle_on_the_map(question, self.street_map) if guessed and self.needs_map else question.activity
        if vehicle != question.activity:
            question, traveller = replace(question, activity=vehicle), replace(traveller, activity=vehicle)
            gap = replace(gap, activity=vehicle, traveller=traveller)
        if reason := traveller.objection(gap.straight_m, at_least=True):
            return replace(gap, reason=f"a deliberate pause; {reason}" if gap.kind == "break" else reason)
        return judged(gap, question, method(question, self.street_map), traveller, self.options.min_confidence)

    def _or_ridden(self, gap: FilledGap, question: Gap, traveller: Traveller) -> FilledGap:
        """On rails, a lift or a ferry, where one explains what the traveller's own means don't."""
        if gap.activity not in SELF_POWERED or not (gap.hole.duration_s or 0) > 0 or gap.kind == "replaced":
            return gap
        # Nobody stops a watch for kilometres of their own effort, and just where a line runs.
        is_unexplained = not gap.candidates or (gap.kind == "break" and traveller.is_journey)
        is_doubtful = traveller.is_journey or bool(gap.path and gap.path.kind == "free")
        if not (is_unexplained or is_doubtful) or gap.straight_m > LIMITS["train"].max_gap_m:
            return gap
        ride = ride_across(question, self.street_map, stop_to_stop=not is_unexplained)
        if ride is None:
            return gap
        rider = replace(traveller, activity=ride.activity, riding_m_s=ride.speed_m_s)
        if gap.kind == "break":  # they stopped recording so as not to count it
            reason = f"a deliberate pause, most likely for {ride}"
            return replace(gap, status="open", reason=reason, chosen=None, candidates=(ride.path, *gap.candidates))
        if self._ruled_out(gap.hole, ride.activity):
            return gap
        why = f"{gap.activity} doesn't explain it: {gap.reason}" if is_unexplained else "the gap runs from stop to stop"
        recovery = Recovery((ride.path, *gap.candidates), f"{ride}, since {why}")
        ridden = replace(gap, status="open", activity=ride.activity, chosen=None, traveller=rider)
        return judged(ridden, question, recovery, rider, self.options.min_confidence)

    def _second_thoughts(self, gap: FilledGap, question: Gap, traveller: Traveller) -> FilledGap:
        """Speed alone may have taken a car in town for a bicycle, or a windsurfer for either."""
        if gap.activity == "cycling" and gap.reason.startswith(TOO_FAST) and (traveller.pace_m_s or 0) > _TOWN_CAR_M_S:
            driver = replace(traveller, activity="driving")
            driven = replace(gap, activity="driving", traveller=driver)
            driven = self._unaided(driven, replace(question, activity="driving"), driver, self.method, False)
            return driven if driven.path else gap
        is_doubtful = gap.activity in ("cycling", "driving") and gap.path and (gap.confidence or 0) < _DOUBTFUL
        if is_doubtful and keeps_off_ways(question, self.street_map):
            reason = "no way: the track follows no mapped way on either side (`activity` names a network)"
            return replace(gap, status="open", reason=reason, chosen=None)
        return gap

    def _ruled_out(self, hole: Hole, activity: Activity) -> str | None:
        options = self.options
        return why_left_open(hole, activity, options.thresholds, keep_breaks=options.keep_breaks, clean=options.clean)


def _ways_of(activity: Activity) -> Activity:
    """To a method, a runner is a fast walker."""
    return "walking" if activity == "running" else activity


def _looks_swapped(gap: Gap, street_map: Map) -> bool:
    if street_map.store is None:
        return False
    bounds, (lat, lon) = street_map.store.info.bounds, gap.start
    return bool(bounds.contains(lon, lat) and not bounds.contains(lat, lon))


def _sides(track: Track, inspection: Inspection, trusted: Fixes, hole: Hole) -> tuple[Fixes, Fixes]:
    """The good fixes up to a gap and from it on. Views where possible: a week's log has many fixes and many gaps."""
    first, last = np.searchsorted(inspection.trusted, [hole.start + 1, hole.end])
    if not track.filled[[hole.start, hole.end]].any():
        return Fixes.of(trusted, slice(first)), Fixes.of(trusted, slice(last, None))
    before = np.union1d(inspection.trusted[:first], [hole.start])
    return Fixes.of(track, before), Fixes.of(track, np.union1d(inspection.trusted[last:], [hole.end]))
