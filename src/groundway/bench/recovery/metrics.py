"""How close a reconstruction lies to the hidden points. Lines are rows of (lat, lon), both ends of the gap included.

"Recall" runs from the truth to the reconstruction and "precision" the other way. The ends of the gap are known to
every method, so they shape the lines but are not counted as points.
"""

import math

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.core.geo.lines import distances_along, distances_to_line, points_at
from groundway.core.geo.sphere import EARTH_RADIUS_M, LatLon, distance_m, steps_m, wrap_deg
from groundway.repair.methods.linear import straight_line

TOLERANCE_M = 10.0
DENSE_SPACING_M = 5.0
# A wild reply may run round the globe. Past 500 km it is sampled more thinly, which can't lift a score near zero.
_MOST_DENSE_POINTS = 100_000


def score(truth: Floats, guess: Floats | None) -> dict[str, float]:
    """Every score of one case, in percent. A guess with no point of its own counts as a straight line."""
    if guess is None or len(guess) < 3:
        guess = np.column_stack(straight_line(LatLon(*truth[0]), LatLon(*truth[-1])))
    true_xy, guess_xy = _to_metres(truth, truth[0]), _to_metres(guess, truth[0])
    recall = _percent_near(true_xy[1:-1], guess_xy)
    precision = _percent_near(guess_xy[1:-1], true_xy)
    dense_precision = _percent_near(_densified(guess_xy), true_xy)
    mae_recall, mae_precision = _mae(truth, guess), _mae(guess, truth)
    return {
        "dense_pot": harmonic_mean(recall, dense_precision),
        "dense_precision": dense_precision,
        "pot_f1": harmonic_mean(recall, precision),
        "pot_recall": recall,
        "pot_precision": precision,
        "mae_f1": harmonic_mean(mae_recall, mae_precision),
        "mae_recall": mae_recall,
        "mae_precision": mae_precision,
    }


def harmonic_mean(first: float, second: float) -> float:
    return 2 * first * second / (first + second) if first + second else 0.0


def _to_metres(line: Floats, origin: Floats) -> Floats:
    """On the sphere, not the ellipsoid, so that ten metres here are the haversine's ten metres."""
    east = wrap_deg(line[:, 1] - origin[1]) * math.cos(math.radians(origin[0]))
    return np.asarray(np.column_stack([east, line[:, 0] - origin[0]]) * math.radians(EARTH_RADIUS_M))


def _percent_near(points: Floats, line: Floats) -> float:
    return 100 * float((distances_to_line(points, line) <= TOLERANCE_M).mean())


def _densified(line: Floats) -> Floats:
    along = distances_along(line)
    count = min(max(2, int(along[-1] / DENSE_SPACING_M) + 1), _MOST_DENSE_POINTS)
    return points_at(line, np.linspace(0, along[-1], count), along)


def _mae(source: Floats, target: Floats) -> float:
    """The mean distance from each of `source`'s points to the nearest of `target`'s, against `source`'s length."""
    points, others = source[1:-1], target[1:-1]
    blocks = np.array_split(points, 1 + len(points) * len(others) // 1_000_000)
    nearest_m = np.concatenate([distance_m(part[:, :1], part[:, 1:], *others.T).min(axis=1) for part in blocks])
    # A closed loop's straight line has no length; a metre keeps the ratio finite.
    return 100 * float(nearest_m.mean()) / max(float(steps_m(*source.T).sum()), 1.0)
