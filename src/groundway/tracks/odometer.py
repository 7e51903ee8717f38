"""Distances that a dropout left short, or a spike long: each record's count, and the laps' totals."""

from collections.abc import Sequence

import numpy as np

from groundway.core.geo.arrays import Floats, Ints
from groundway.tracks.log import Log, carried_forward

# A device that counts by GPS adds nothing across a dropout, or the straight line. A count that is more than this
# above the straight line came from a wheel or stride sensor.
_SLACK_SHARE = 0.01
_SLACK_M = 5.0
# Fixes that were replaced may or may not have been counted. A sensor's count is this near to the true way.
_SENSOR_ERROR = 0.1
# Some devices add the straight line only a few records after the fix returns.
_CATCH_UP_RECORDS = 5


def correct_odometer(before: Log, after: Log, row_of: Ints, gaps: Sequence[tuple[int, int]]) -> None:
    """Change `after`'s running distance. `row_of` gives each record's row; `gaps` are pairs of records, in order."""
    odometer = after.odometer_m
    counted = np.flatnonzero(np.isfinite(before.odometer_m))
    if not len(counted):
        return
    restarts = row_of[counted[1:][np.diff(before.odometer_m[counted]) < -_SLACK_M]]
    for number, (first, last) in enumerate(gaps):
        if first < counted[0] or last > counted[-1]:
            continue
        start, end = counted[np.searchsorted(counted, first, "right") - 1], counted[np.searchsorted(counted, last)]
        end = _caught_up(before, start, end, gaps[number + 1][0] if number + 1 < len(gaps) else len(before) - 1)
        rows = slice(row_of[start], row_of[end] + 1)
        along_m, count = after.along_m[rows] - after.along_m[rows.start], odometer[rows]
        missing_m = along_m[-1] - (count[-1] - count[0])
        moved = after.filled[row_of[first : last + 1]] & ~before.filled[first : last + 1]
        replaced = np.isfinite(before.lat[first : last + 1][moved]).any()
        if (missing_m > _SLACK_M and _stalled(before, start, end)) or (replaced and _disagrees(count, along_m[-1])):
            count[:] = count[0] + along_m
            odometer[rows.stop : min(restarts[restarts >= rows.stop], default=None)] += missing_m
        else:
            known = np.isfinite(count)
            unset = ~known & after.filled[rows]
            count[unset] = np.interp(along_m[unset], along_m[known], count[known])


def _caught_up(log: Log, start: int, end: int, limit: int) -> int:
    """The record by which the device has added whatever it will add for a gap."""
    half_m = (log.along_m[end] - log.along_m[start]) / 2
    for later in range(end + 1, min(end + _CATCH_UP_RECORDS, limit) + 1):
        if log.odometer_m[later] - log.odometer_m[end] > log.along_m[later] - log.along_m[end] + half_m:
            return later
    return end


def _disagrees(count: Floats, path_m: float) -> bool:
    steps = np.diff(count[np.isfinite(count)])
    return bool((steps >= -_SLACK_M).all() and abs(steps.sum() - path_m) > _SENSOR_ERROR * path_m + _SLACK_M)


def _stalled(log: Log, start: int, end: int) -> bool:
    """Whether the count stood still or jumped by the straight line, rather than following a sensor."""
    count = log.odometer_m[start : end + 1]
    steps, line_m = np.diff(count[np.isfinite(count)]), log.along_m[end] - log.along_m[start]
    if steps.sum() < -_SLACK_M:  # the count began again, as at a new lap, so it says nothing of this gap
        return False
    kept_counting = steps.sum() - steps.max() > max(line_m / 2, _SLACK_M) and steps.max() < steps.sum() / 2
    return bool(not kept_counting and steps.sum() <= line_m * (1 + _SLACK_SHARE) + _SLACK_M)


class Totals:
    """Corrects the distance totals of stretches of one log, such as laps."""

    def __init__(self, before: Log, after: Log) -> None:
        before_s, after_s = carried_forward(before.time_s), carried_forward(after.time_s)
        if np.isfinite(before.odometer_m).any():
            self._full = after_s, _without_restarts(after.odometer_m)
            self._short = [(before_s, _without_restarts(before.odometer_m))]
        else:  # no running count shows whether the device added the straight line, or nothing
            inferred = after.filled | np.roll(after.filled, 1)
            recorded_m = np.cumsum(np.diff(after.along_m, prepend=0) * ~inferred)
            self._full, self._short = (after_s, after.along_m), [(before_s, before.along_m), (after_s, recorded_m)]
        breaks = np.flatnonzero((np.diff(after.segment) > 0) & after.filled[:-1])
        self._bridged_pauses_s = after.time_s[breaks]

    def corrected_m(self, total_m: float, start_s: float, end_s: float) -> float:
        """The total with what the repair changed in that time, unless it is nearer to the new distance already."""
        new_m, *counts_m = (_covered_m(*count, start_s, end_s) for count in (self._full, *self._short))
        old_m = min(counts_m, key=lambda count_m: abs(count_m - total_m))
        short = abs(new_m - old_m) > 0.01 and abs(total_m - old_m) < abs(total_m - new_m)
        return max(total_m + new_m - old_m, 0.0) if short else total_m

    def bridges_pause(self, start_s: float, end_s: float) -> bool:
        """Whether distance was added while the timer stood, which must not raise the average speed."""
        return bool(((self._bridged_pauses_s >= start_s) & (self._bridged_pauses_s <= end_s)).any())


def _without_restarts(odometer_m: Floats) -> Floats:
    count_m = carried_forward(odometer_m)
    steps = np.diff(count_m)
    if not (restarts := steps < -_SLACK_M).any():
        return count_m
    return np.append(0.0, np.where(restarts, 0.0, steps).cumsum())


def _covered_m(time_s: Floats, count_m: Floats, start_s: float, end_s: float) -> float:
    if not len(time_s) or np.isnan([start_s, end_s, time_s[0]]).any():
        return 0.0
    first, last = (np.searchsorted(time_s, [start_s, end_s], "right") - 1).clip(0)
    return float(count_m[last] - count_m[first])
