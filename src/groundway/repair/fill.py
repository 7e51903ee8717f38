"""Fill a recording: inspect each track, judge each gap, ask a method for ways across, and check what it gives."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC
from functools import cached_property, partial

import numpy as np

from groundway.batch.runner import IN_PROCESS, Workers
from groundway.core.cache import digest
from groundway.core.errors import GroundwayError, LimitError, OutsideMapError
from groundway.core.geo.activities import checked_activity
from groundway.core.geo.sphere import distance_m
from groundway.core.progress import Progress, silent
from groundway.maps.sources import Map
from groundway.repair.batches.job import each_track
from groundway.repair.history import is_part_of, read_history
from groundway.repair.method import Candidate, Fixes, Gap, Method, Recovery
from groundway.repair.methods.registry import MAPLESS_METHODS, get_method
from groundway.repair.options import FillOptions
from groundway.repair.outcome import FilledGap, FilledTrack, moment_of
from groundway.repair.result import FillResult
from groundway.repair.stretches import stretches_to_replace
from groundway.repair.vehicle import vehicle_on_the_map
from groundway.tracks.analysis.activity import ActivitySource, activity_across, activity_named, infer_activity
from groundway.tracks.analysis.gaps import (
    Hole,
    Inspection,
    inspect_track,
    sensor_length_m,
    speed_limit_m_s,
    untimed,
    why_left_open,
)
from groundway.tracks.recording import Recording
from groundway.tracks.track import Track

_LOOSE_END_M = 100  # a router's path begins on the road, not at the fix


class Filler:
    """Options made ready for any number of recordings. It travels to each worker once, and opens its model there."""

    def __init__(self, street_map: Map, options: FillOptions, warn: Progress = silent) -> None:
        self.street_map, self.options, self.reading = street_map, replace(options, history=()), options.reading
        self.history = tuple(read_history(options.history, options.reading, warn))
        named = options.activity
        self.activity = (activity_named(named) or checked_activity(named)) if named else None
        self.needs_map, self.in_pieces = options.method not in MAPLESS_METHODS, not options.replace

    @cached_property
    def method(self) -> Method:
        method, model = self.options.method, self.options.model
        if isinstance(model, str):
            from groundway.models.loading import load_model

            model = load_model(model, base_url=self.options.base_url)
        if callable(method):
            return method
        return get_method(method or ("choose" if model else "network"), model=model, **self.options.method_options)

    def fingerprint(self) -> str:
        return digest(
            self.options, *(digest(f.lat.tobytes(), f.lon.tobytes(), f.time_s.tobytes()) for f in self.history)
        )

    def __call__(self, recording: Recording, workers: Workers = IN_PROCESS) -> FillResult:
        stretches = stretches_to_replace(recording.tracks, self.options.replace, self.reading.zone() or UTC)
        work = partial(self.fill_track, file_name=recording.path.name if recording.path else "")
        return FillResult(each_track(work, recording, workers, stretches), recording, self.street_map)

    def fill_track(self, track: Track, stretches: Sequence[tuple[int, int]] = (), file_name: str = "") -> FilledTrack:
        source: ActivitySource
        activity, source = (self.activity, "given") if self.activity else infer_activity(track, file_name)
        found, method = inspect_track(track, activity, self.options.thresholds, stretches), self.method
        guessed = source in ("speed", "default")
        # A method would take a coarse clock at its word.
        evidence = untimed(track) if found.coarse_clock else track
        trusted, gaps = Fixes.of(evidence, found.trusted), []
        history = tuple(fixes for fixes in self.history if not is_part_of(fixes, track)) if found.holes else ()
        for hole in found.holes:
            here = activity_across(track, found.trusted, hole.start, hole.end, activity) if guessed else activity
            ways = "walking" if here == "running" else here
            question = Gap(ways, *_sides(evidence, found, trusted, hole), history, sensor_length_m(track, hole))
            start_time, end_time = map(moment_of, track.time_s[[hole.start, hole.end]])
            gap = self._fill_gap(FilledGap("open", "", here, start_time, end_time, hole), question, method, guessed)
            if gap.reason.startswith("off the map") and _looks_swapped(question, self.street_map):
                gap = replace(gap, reason="off the map: latitude and longitude look swapped (`swap_axes`)")
            gaps.append(gap)
        return FilledTrack(activity, source, tuple(gaps), track, found)

    def _fill_gap(self, gap: FilledGap, question: Gap, method: Method, guessed: bool) -> FilledGap:
        options = self.options
        if reason := why_left_open(gap.hole, gap.activity, options.thresholds, keep_breaks=options.keep_breaks):
            return replace(gap, reason=reason)
        try:
            if guessed and self.needs_map:
                question = replace(question, activity=vehicle_on_the_map(question, self.street_map))
                gap = replace(gap, activity=question.activity)
            recovery = method(question, self.street_map)
            return _judged(gap, question, recovery, options)
        except (OutsideMapError, LimitError) as error:
            return replace(gap, reason=f"{'too long' if isinstance(error, LimitError) else 'off the map'}: {error}")
        except GroundwayError as error:
            return replace(gap, status="failed", reason=str(error))
        except Exception as error:  # a fault in one gap mustn't cost a fleet's batch its other gaps
            logging.getLogger(__name__).debug("A gap failed", exc_info=True)
            return replace(gap, status="failed", reason=f"A fault in groundway ({type(error).__name__}: {error}).")


def _looks_swapped(gap: Gap, street_map: Map) -> bool:
    if street_map.store is None:
        return False
    bounds, (lat, lon) = street_map.store.info.bounds, gap.start
    return bool(bounds.contains(lon, lat) and not bounds.contains(lat, lon))


def _judged(gap: FilledGap, question: Gap, recovery: Recovery, options: FillOptions) -> FilledGap:
    if not recovery.candidates:
        return replace(gap, reason=recovery.reason)
    checked = [_joined_up(candidate, question) for candidate in recovery.candidates]
    joined = [path for path in checked if path]
    if not joined:
        return replace(gap, reason="the method's path does not run from one end of the gap to the other")
    max_speed_m_s = speed_limit_m_s(gap.hole, gap.activity, options.thresholds)
    possible = tuple(path for path in joined if path.length_m <= max_speed_m_s * (gap.hole.duration_s or np.inf))
    if not possible:
        shortest_m = min(path.length_m for path in joined)
        reason = f"impossible speed: the shortest way found is {shortest_m:,.0f} m, in {gap.hole.duration_s:,.0f} s"
        return replace(gap, reason=reason)
    gap, best = replace(gap, candidates=possible), possible[0]
    if options.min_confidence > (best.confidence or 0):
        found = "the method measures none" if best.confidence is None else f"the best path has {best.confidence:.0%}"
        return replace(gap, reason=f"low confidence: {options.min_confidence:.0%} is asked for, and {found}")
    reason = recovery.reason if best is checked[0] else "the likeliest path that joins both ends in the time taken"
    if gap.kind == "break":
        fit = f", at a speed that fits {gap.activity}" if gap.hole.duration_s else ""
        reason = f"a break between segments{fit}; {reason}"
    return replace(gap, status="filled", reason=reason, chosen=0)


def _joined_up(path: Candidate, gap: Gap) -> Candidate | None:
    """The path from the gap's very start to its very end. None if it is no way across at all."""
    if not len(path.lat) or not ((np.abs(path.lat) <= 90).all() and np.isfinite(path.lon).all()):
        return None
    misses_m = distance_m(path.lat[[0, -1]], path.lon[[0, -1]], *np.transpose([gap.start, gap.end]))
    if misses_m.max() > _LOOSE_END_M:
        return None
    if misses_m.max() < 0.01:
        return path
    lat, lon = np.r_[gap.start.lat, path.lat, gap.end.lat], np.r_[gap.start.lon, path.lon, gap.end.lon]
    return replace(path, lat=lat, lon=lon)


def _sides(track: Track, inspection: Inspection, trusted: Fixes, hole: Hole) -> tuple[Fixes, Fixes]:
    """The good fixes up to a gap and from it on. Views where possible: a week's log has many fixes and many gaps."""
    first, last = np.searchsorted(inspection.trusted, [hole.start + 1, hole.end])
    if not track.filled[[hole.start, hole.end]].any():
        return Fixes.of(trusted, slice(first)), Fixes.of(trusted, slice(last, None))
    before, after = (
        np.union1d(inspection.trusted[:first], [hole.start]),
        np.union1d(inspection.trusted[last:], [hole.end]),
    )
    return Fixes.of(track, before), Fixes.of(track, after)
