"""Outliers: short runs of fixes that leave the track and come back."""

from collections.abc import Callable

import numpy as np

from groundway.core.geo.arrays import Bools, Floats
from groundway.core.geo.sphere import distance_m, steps_m

_SMALLEST_LEAP_M = 80
_LONGEST_RUN = 120  # fixes between an impossible leap away and an impossible leap back
_LONGEST_LOOSE_RUN = 3  # the same, when one side is a silence or the track's end, and proves nothing
_LONGEST_EXCURSION = 5  # the same, when only its shape gives it away
_EXCURSION_M = 300
_EXCURSION_STEPS = 5  # times the steps around it
_EXCURSION_DETOUR = 3  # times the direct way
_PARKED_M = 30
_NEIGHBOURS = 10


def find_spikes(lat: Floats, lon: Floats, time_s: Floats, *, max_speed_m_s: float, interval_s: float) -> Bools:
    """Which fixes are outliers. `interval_s` is the track's usual one, below which its clock isn't trusted."""
    spikes, leaps = np.zeros(len(lat), bool), None
    # The surest evidence goes first, so that a good fix beside a bad one isn't blamed for the leap between them.
    for find in (_Leaps.brief_runs, _Leaps.impossible_runs, _Leaps.excursions, _Leaps.stray_ends):
        leaps = leaps or _Leaps(lat[~spikes], lon[~spikes], time_s[~spikes], max_speed_m_s, interval_s)
        if not len(leaps.steps):
            break
        if (found := find(leaps)).any():
            spikes[~spikes], leaps = found, None
    return spikes


class _Leaps:
    """A run of outliers lies between two long steps: `out`, which leaves the track, and `back`."""

    def __init__(self, lat: Floats, lon: Floats, time_s: Floats, max_speed_m_s: float, interval_s: float) -> None:
        self.lat, self.lon, self.time_s = lat, lon, time_s
        self.max_speed_m_s, self.interval_s = max_speed_m_s, interval_s
        self.metres, seconds = steps_m(lat, lon), np.diff(time_s)
        long = self.metres >= _SMALLEST_LEAP_M
        self.impossible = long & (self.metres > max_speed_m_s * np.maximum(seconds, interval_s))
        self.silent = long & (seconds > 3 * interval_s)
        self.steps = np.flatnonzero(self.impossible | self.silent | (self.metres >= _EXCURSION_M))

    def brief_runs(self) -> Bools:
        """First, or the good stretch between two spikes to one side would look like a long run."""
        return self._runs(self.impossible, _LONGEST_EXCURSION, self._is_impossible_run)

    def impossible_runs(self) -> Bools:
        return self._runs(self.impossible, _LONGEST_RUN, self._is_impossible_run)

    def excursions(self) -> Bools:
        return self._runs(np.ones(len(self.metres), bool), _LONGEST_EXCURSION, self._is_excursion)

    def stray_ends(self) -> Bools:
        """A stale first fix, or a last one that nothing confirms."""
        spikes, first, last = np.zeros(len(self.lat), bool), int(self.steps[0]), int(self.steps[-1])
        spikes[: first + 1] = self._is_stray_end(first, first + 1)
        spikes[last + 1 :] = self._is_stray_end(last, len(self.metres) - last)
        return spikes

    def _runs(self, eligible: Bools, longest: int, is_false: Callable[[int, int], bool]) -> Bools:
        spikes, steps = np.zeros(len(self.lat), bool), self.steps[eligible[self.steps]]
        if len(steps) < 2:  # one to leave by and one to return by
            return spikes
        # A leap is no longer than its neighbours where the track is merely sparse, or fast.
        padded = np.append(0.0, self.metres)
        sudden = (self.metres[steps] > 1.5 * padded[steps]) | self.silent[steps] | self.silent[steps - 1]
        returned = -1
        for out, is_sudden in zip(steps.tolist(), sudden.tolist(), strict=True):
            if out > returned and (is_sudden or spikes[out - 1]):
                backs = steps[np.searchsorted(steps, out, "right") : np.searchsorted(steps, out + longest, "right")]
                returned = next((back for back in backs.tolist() if is_false(out, back)), out)
                spikes[out + 1 : returned + 1] = True
        return spikes

    def _is_impossible_run(self, out: int, back: int) -> bool:
        inside = self.metres[out + 1 : back]
        if len(inside) < _LONGEST_EXCURSION:
            return self._detour(out, back) > 1.5
        round_trip = np.median(inside) > self.metres[[out, back]].min() / 3  # in a faster vehicle
        return not (round_trip or self.silent[out + 1 : back].any()) and self._detour(out, back) > _EXCURSION_DETOUR

    def _is_excursion(self, out: int, back: int) -> bool:
        detour, legs = self._detour(out, back), [out, back]
        if self.impossible[legs].any() and self.silent[legs].any() and back - out <= _LONGEST_LOOSE_RUN:
            return detour > 0  # the last fix before a dropout, or the first after it
        if detour <= _EXCURSION_DETOUR:
            return False
        return bool(self.metres[legs].min() >= max(_EXCURSION_M, _EXCURSION_STEPS * self._usual_step_m(out, back)))

    def _is_stray_end(self, step: int, count: int) -> bool:
        if count > _LONGEST_LOOSE_RUN or len(self.lat) <= 3 * count:
            return False
        usual_m = self._usual_step_m(step, step)
        parked = count == 1 and self.metres[step] > 1000 and usual_m < _PARKED_M and self.interval_s >= 30
        return bool(parked or (self.impossible[step] and self.metres[step] > _EXCURSION_STEPS * usual_m))

    def _detour(self, out: int, back: int) -> float:
        """How many times longer the two leaps are than the direct way; 0 if that way is impossible too."""
        direct_m = distance_m(self.lat[out], self.lon[out], self.lat[back + 1], self.lon[back + 1])
        if direct_m > _SMALLEST_LEAP_M and direct_m > self.max_speed_m_s * (self.time_s[back + 1] - self.time_s[out]):
            return 0.0
        return float((self.metres[out] + self.metres[back]) / max(direct_m, 1.0))

    def _usual_step_m(self, out: int, back: int) -> float:
        before, after = self.metres[max(0, out - _NEIGHBOURS) : out], self.metres[back + 1 : back + 1 + _NEIGHBOURS]
        around = np.sort(np.concatenate([before, after]))
        return float(around[(len(around) - 1) // 2]) if len(around) else np.inf
