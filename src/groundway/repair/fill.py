"""Fill one track: survey it, judge each gap, ask a method for ways across, and check what it gives."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from groundway.core.errors import GroundwayError, InputError, LimitError, OutsideMapError
from groundway.core.geo.activities import Activity
from groundway.core.geo.arrays import Ints
from groundway.core.geo.sphere import distance_m
from groundway.maps.sources import Map
from groundway.repair.method import Candidate, Fixes, Gap, Method, Recovery
from groundway.repair.outcome import FilledGap, FilledTrack, moment_of
from groundway.repair.vehicle import vehicle_on_the_map
from groundway.tracks.analysis.activity import ActivitySource, activity_across, infer_activity
from groundway.tracks.analysis.gaps import (
    Hole,
    Survey,
    Thresholds,
    has_planners_clock,
    sensor_length_m,
    speed_limit_m_s,
    survey_track,
    why_left_open,
)
from groundway.tracks.track import Track

_LOOSE_END_M = 100  # a router's path begins on the road, not at the fix


@dataclass(frozen=True)
class FillRules:
    activity: Activity | None = None
    thresholds: Thresholds = field(default_factory=Thresholds)
    keep_breaks: bool = False
    min_confidence: float = 0.0
    history: tuple[Fixes, ...] = ()
    consult_map: bool = True  # about a guessed activity; false for a method that itself needs no map

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise InputError(
                f"The least confidence is {self.min_confidence:g}. Give a chance from 0 to 1, such as 0.6."
            )


def fill_track(
    track: Track,
    street_map: Map,
    method: Method,
    rules: FillRules,
    *,
    file_name: str = "",
    stretches: Sequence[tuple[int, int]] = (),
) -> FilledTrack:
    source: ActivitySource
    activity, source = (rules.activity, "given") if rules.activity else infer_activity(track, file_name)
    survey = survey_track(track, activity, rules.thresholds, stretches)
    guessed = source in ("speed", "default")
    # A method would take a coarse clock at its word.
    evidence = _untimed(track) if survey.coarse_clock else track
    trusted, gaps = _fixes(evidence, survey.trusted), []
    history = tuple(fixes for fixes in rules.history if not _is_part_of(fixes, track)) if survey.holes else ()
    for hole in survey.holes:
        here = activity_across(track, survey.trusted, hole.start, hole.end, activity) if guessed else activity
        question = Gap(here, *_sides(evidence, survey, trusted, hole), history, sensor_length_m(track, hole))
        unfilled = FilledGap(
            "open", "", here, moment_of(track.time_s[hole.start]), moment_of(track.time_s[hole.end]), hole
        )
        gap = _fill_gap(unfilled, question, street_map, method, rules, guessed)
        if gap.reason.startswith("off the map") and _looks_swapped(question, street_map):
            gap = replace(gap, reason="off the map: latitude and longitude look swapped (--swap-axes)")
        gaps.append(gap)
    return FilledTrack(activity, source, tuple(gaps), track, survey)


def recorded_stretches(track: Track) -> list[Fixes]:
    """A track as evidence for others: without its outliers, and cut at its own gaps, filled or not.

    A commuter's tracks all lose their signal in the same tunnel, and that straight jump shows no way.
    """
    if has_planners_clock(track):
        track = _untimed(track)
    survey = survey_track(track, infer_activity(track)[0], Thresholds())
    # With no clock it may be a planned course, whose long steps are straight roads.
    gap_ends = [hole.end for hole in survey.holes if hole.duration_s is not None or hole.kind == "break"]
    cuts = np.isin(survey.trusted[1:], gap_ends) | (np.diff(np.cumsum(track.filled)[survey.trusted]) > 0)
    return [_fixes(track, rows) for rows in np.split(survey.trusted, np.flatnonzero(cuts) + 1) if len(rows) > 1]


def _untimed(track: Track) -> Track:
    return replace(track, time_s=np.full(len(track), np.nan))


def _is_part_of(fixes: Fixes, track: Track) -> bool:
    """A folder of history often holds the very track that is being filled."""
    if fixes.lat[0] not in track.lat:
        return False
    return bool(np.isin(fixes.lat, track.lat).all() and np.isin(fixes.lon, track.lon).all())


def _fill_gap(
    gap: FilledGap, question: Gap, street_map: Map, method: Method, rules: FillRules, guessed: bool
) -> FilledGap:
    if reason := why_left_open(gap.hole, gap.activity, rules.thresholds, keep_breaks=rules.keep_breaks):
        return replace(gap, reason=reason)
    try:
        if guessed and rules.consult_map:
            question = replace(question, activity=vehicle_on_the_map(question, street_map))
        return _judged(replace(gap, activity=question.activity), question, method(question, street_map), rules)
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


def _judged(gap: FilledGap, question: Gap, recovery: Recovery, rules: FillRules) -> FilledGap:
    if not recovery.candidates:
        return replace(gap, reason=recovery.reason)
    checked = [_joined_up(candidate, question) for candidate in recovery.candidates]
    joined = [path for path in checked if path]
    if not joined:
        return replace(gap, reason="the method's path does not run from one end of the gap to the other")
    max_speed_m_s = speed_limit_m_s(gap.hole, gap.activity, rules.thresholds)
    possible = tuple(path for path in joined if path.length_m <= max_speed_m_s * (gap.hole.duration_s or np.inf))
    if not possible:
        shortest_m = min(path.length_m for path in joined)
        reason = f"impossible speed: the shortest way found is {shortest_m:,.0f} m, in {gap.hole.duration_s:,.0f} s"
        return replace(gap, reason=reason)
    gap, best = replace(gap, candidates=possible), possible[0]
    if rules.min_confidence > (best.confidence or 0):
        found = "the method measures none" if best.confidence is None else f"the best path has {best.confidence:.0%}"
        return replace(gap, reason=f"low confidence: {rules.min_confidence:.0%} is asked for, and {found}")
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


def _sides(track: Track, survey: Survey, trusted: Fixes, hole: Hole) -> tuple[Fixes, Fixes]:
    """The good fixes up to a gap and from it on. Views where possible: a week's log has many fixes and many gaps."""
    first, last = np.searchsorted(survey.trusted, [hole.start + 1, hole.end])
    if not track.filled[[hole.start, hole.end]].any():
        return _fixes(trusted, slice(first)), _fixes(trusted, slice(last, None))
    before, after = np.union1d(survey.trusted[:first], [hole.start]), np.union1d(survey.trusted[last:], [hole.end])
    return _fixes(track, before), _fixes(track, after)


def _fixes(track: Track | Fixes, rows: Ints | slice) -> Fixes:
    return Fixes(track.lat[rows], track.lon[rows], track.time_s[rows])
