"""Whether this traveller could have gone a way in the time, by the pace that the track itself shows."""

from dataclasses import dataclass

import numpy as np

from groundway.core.geo.activities import Activity
from groundway.tracks.analysis.activity import LIMITS, ON_FOOT
from groundway.tracks.analysis.gaps import Hole, Thresholds, speed_limit_m_s
from groundway.tracks.track import Track

SELF_POWERED: tuple[Activity, ...] = (*ON_FOOT, "cycling", "skiing")
TOO_FAST = ("too fast", "impossible speed")  # how such reasons begin
# An average over a gap may be this many times the pace: the first for long, the second for a moment. The 773
# recorded gaps reach 0.99 on foot and 1.37 by bicycle, the latter for a minute or two.
_LONG_MARGIN, _BRIEF_MARGIN, _BRIEF_S = 1.2, 1.6, 300
_PAUSED_MARGIN = 1.05  # someone who forgot to restart their watch went no faster for it
_STEEP_FALL, _FREEWHEELING_M_S = 0.02, 15.0
_FASTEST_CLIMB_M_S, _HEIGHT_NOISE_M = 0.4, 150  # 1,440 m an hour is a racer's
_USUAL_SHARE = 0.7  # of the pace, stops at lights included: the recorded gaps' median is 0.6 to 0.85
_USUAL_CLIMB_M_S = 0.1
_SHORTEST_STOP_S, _STOP_JOURNEYS, _LONGEST_DELAY_S = 300, 2.0, 1200
_SHORTEST_RIDE_M = 500


@dataclass(frozen=True)
class Traveller:
    """What is known of someone's powers across one gap. `pace_m_s` is None where the track shows no movement."""

    activity: Activity
    hole: Hole
    pace_m_s: float | None
    rise_m: float  # NaN if unknown
    thresholds: Thresholds
    riding_m_s: float | None = None  # on a train, a lift or a ferry

    @classmethod
    def at(
        cls, hole: Hole, track: Track, activity: Activity, pace_m_s: float | None, limits: Thresholds
    ) -> "Traveller":
        return cls(activity, hole, pace_m_s, float(track.elevation_m[hole.end] - track.elevation_m[hole.start]), limits)

    def objection(self, length_m: float, *, at_least: bool = False) -> str | None:
        """Why a way of this length (or `at_least` this long) can't be theirs; None if it can."""
        seconds = self.hole.duration_s
        if not seconds:
            return None
        if length_m > speed_limit_m_s(self.hole, self.activity, self.thresholds) * seconds:
            return f"impossible speed: the shortest way found is {length_m:,.0f} m, in {seconds:,.0f} s"
        if self.thresholds.max_speed_m_s or self.hole.kind == "replaced":
            return None  # the user's word stands
        if length_m > self._farthest_m(length_m, seconds):
            pace = f"this track's pace is {3.6 * self.pace_m_s:,.1f}" if self.pace_m_s else f"it is {self.activity}"
            return f"too fast: the way needs {3.6 * length_m / seconds:,.1f} km/h, and {pace}"
        if self.activity in SELF_POWERED and self.rise_m > _FASTEST_CLIMB_M_S * seconds + _HEIGHT_NOISE_M:
            return f"too fast: it climbs {self.rise_m:,.0f} m in {seconds / 60:,.0f} min"
        # A receiver finds itself within some hundred metres. Kilometres with hours to spare may be any vehicle's.
        is_paused = (
            self.hole.kind == "break" and length_m > _SHORTEST_RIDE_M and seconds > 2 * self._journey_s(length_m)
        )
        if (
            self.activity in SELF_POWERED
            and not at_least
            and (is_paused or (self.is_journey and self.stop_s(length_m)))
        ):
            return f"too slow: the way takes about {self._journey_s(length_m) / 60:,.0f} of its {seconds / 60:,.0f} min"
        return None

    @property
    def is_journey(self) -> bool:
        """Whether the gap is long enough to take a vehicle for: 1 km on foot, 3 km by bicycle."""
        return self.hole.straight_m > 10 * LIMITS[self.activity].spurt_m

    def stop_s(self, length_m: float) -> float:
        """How long they stood still, where the gap lasted far longer than the way takes. Otherwise 0."""
        journey_s = self._journey_s(length_m)
        spare_s = (self.hole.duration_s or 0) - journey_s
        enough_s = max(_SHORTEST_STOP_S, _STOP_JOURNEYS * journey_s)
        if self.activity in ("driving", "bus"):  # a slow walk is common, and an hour's crawl on a road is not
            enough_s = min(enough_s, max(_LONGEST_DELAY_S, journey_s / 2))
        return spare_s if spare_s > enough_s else 0.0

    def _farthest_m(self, length_m: float, seconds: float) -> float:
        limits = LIMITS[self.activity]
        pace_m_s = max(self.pace_m_s or 0, limits.slowest_pace_m_s)
        if self.activity in ("cycling", "skiing") and -self.rise_m > _STEEP_FALL * length_m:
            pace_m_s = max(pace_m_s, _FREEWHEELING_M_S)
        margin = _LONG_MARGIN + (_BRIEF_MARGIN - _LONG_MARGIN) / (1 + seconds / _BRIEF_S)
        if self.hole.kind == "break" and self.is_journey and self.activity in SELF_POWERED:
            margin = _PAUSED_MARGIN
        return margin * pace_m_s * seconds + limits.spurt_m

    def _journey_s(self, length_m: float) -> float:
        slowest = LIMITS[self.activity].break_speeds_m_s[0]
        # Fixes taken while parking show no pace, and a vehicle on its way does at least a few times its least.
        speed_m_s = self.riding_m_s or max(_USUAL_SHARE * (self.pace_m_s or 0), 3 * slowest)
        climbing_s = np.fmax(self.rise_m, 0) / _USUAL_CLIMB_M_S if self.activity in ON_FOOT else 0
        return float(length_m / speed_m_s + climbing_s)
