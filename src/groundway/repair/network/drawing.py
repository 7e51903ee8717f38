"""From a centre line to the line that the device would have recorded: its offset carried in, and corners rounded."""

import math
from collections.abc import Mapping

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.core.geo.segments import lengths_along, norm, point_at
from groundway.core.kernels import helper, kernel
from groundway.graph.matching.anchors import BACK_M, RIGHT_EAST, RIGHT_NORTH, RIGHTWARD_M
from groundway.repair.network.gap_layout import GapLayout
from groundway.repair.network.options import Option

_STEP_M = 8.0
_MAX_POINTS = 20_000
_JOIN_M = 25.0  # over which the line bends to meet each recorded end
_NO_MATCHES = np.empty((0, RIGHTWARD_M + 1))
_OFFSETS = ("drift_m", "drift_fade_m", "side_m", "side_fade_m", "noise_m", "cap_m")


def drawn(layout: GapLayout, option: Option, shape: Mapping[str, float]) -> Floats:
    """A line from the gap's start to its end."""
    if option.kind == "free" or option.length_m < 1:
        return layout.ends
    width_m = shape["rounding_m"] + shape["rounding_per_step"] * layout.step_m
    before, after = option.matches or (_NO_MATCHES, _NO_MATCHES)
    offsets = tuple(float(shape[name]) for name in _OFFSETS)
    return _drawn(option.xy, layout.ends, width_m, float(shape["rounding_cap_m"]), before, after, offsets)


@kernel
def _drawn(
    xy: Floats, ends: Floats, width_m: float, cap_m: float, before: Floats, after: Floats, offsets: tuple[float, ...]
) -> Floats:
    line, length_m = _rounded(xy, width_m, cap_m)
    _carry_offsets(line, length_m, before, after, offsets)
    _join_ends(line, length_m, ends)
    return line


@helper
def _rounded(xy: Floats, width_m: float, cap_m: float) -> tuple[Floats, float]:
    """The line at even steps, under a Gaussian blur that moves no point by more than `cap_m`; and its length."""
    along = lengths_along(xy, 0, len(xy) - 1)
    last = int(min(along[-1] / _STEP_M, _MAX_POINTS)) + 2
    points = [point_at(xy, 0, along, at / last * along[-1]) for at in range(last + 1)]
    width = width_m * last / max(along[-1], 1e-9)
    reach = min(int(2.5 * width) + 1, last)
    weights = [math.exp(-0.5 * (away / width) * (away / width)) for away in range(-reach, reach + 1)]
    line, total = np.empty((last + 1, 2)), 0.0
    for weight in weights:
        total += weight
    # Mirrored through each end, so that the ends stay where they are.
    (x0, y0), (x1, y1) = points[0], points[last]
    padded = [(2 * x0 - points[away][0], 2 * y0 - points[away][1]) for away in range(reach, 0, -1)] + points
    padded += [(2 * x1 - points[last - away][0], 2 * y1 - points[last - away][1]) for away in range(1, reach + 1)]
    for at in range(last + 1):
        (x, y), east, north = points[at], 0.0, 0.0
        for away in range(len(weights)):
            (x1, y1), weight = padded[at + away], weights[away]
            east, north = east + weight * (x1 - x), north + weight * (y1 - y)
        east, north = east / total, north / total
        scale = cap_m / max(norm(east, north), cap_m)
        line[at, 0], line[at, 1] = x + scale * east, y + scale * north
    return line, along[-1]


@helper
def _carry_offsets(line: Floats, length_m: float, before: Floats, after: Floats, shape: tuple[float, ...]) -> None:
    """Kriging from the matched fixes: each point moves sideways by the offset that they lead one to expect there."""
    seen = [(-before[n, BACK_M], before[n, RIGHT_EAST], before[n, RIGHT_NORTH]) for n in range(len(before))]
    offsets_m = [before[n, RIGHTWARD_M] for n in range(len(before))]
    for n in range(len(after)):  # these arcs point against the travel
        seen.append((length_m + after[n, BACK_M], -after[n, RIGHT_EAST], -after[n, RIGHT_NORTH]))
        offsets_m.append(-after[n, RIGHTWARD_M])
    noise_m, cap_m, size = shape[4], shape[5], len(seen)
    system = np.empty((size, size + 1))
    for row in range(size):
        for column in range(size):
            system[row, column] = _covariance(seen[row], seen[column], shape) + noise_m * noise_m * (row == column)
        system[row, size] = min(max(offsets_m[row], -cap_m), cap_m)
    pulls, last = _solved(system), len(line) - 1
    # The fixes lie beyond the ends, so those of one side pull as one, and fade together from that end.
    first_pull = _pull_at(0.0, seen[: len(before)], pulls[: len(before)], shape)
    last_pull = _pull_at(length_m, seen[len(before) :], pulls[len(before) :], shape)
    drift = [math.exp(-at / last * length_m / shape[1]) for at in range(last + 1)]
    side = [math.exp(-at / last * length_m / shape[3]) for at in range(last + 1)]
    x0, y0 = line[0, 0], line[0, 1]
    for at in range(last + 1):
        east, north = line[min(at + 1, last), 0] - x0, line[min(at + 1, last), 1] - y0
        step_m, offset_m = max(norm(east, north), 1e-9), 0.0
        right_east, right_north = north / step_m, -east / step_m
        for (east_m, north_m, side_m), away in ((first_pull, at), (last_pull, last - at)):
            offset_m += drift[away] * (east_m * right_east + north_m * right_north) + side[away] * side_m
        x0, y0 = line[at, 0], line[at, 1]
        line[at, 0], line[at, 1] = x0 + offset_m * right_east, y0 + offset_m * right_north


@helper
def _pull_at(
    along_m: float, seen: list[tuple[float, float, float]], pulls: list[float], shape: tuple[float, ...]
) -> tuple[float, float, float]:
    """What these fixes lead one to expect at one place: the drift east and north, and the offset to the side."""
    east_m = north_m = side_m = 0.0
    for n in range(len(seen)):
        drift, side = _faded(abs(seen[n][0] - along_m), shape)
        east_m, north_m = east_m + pulls[n] * drift * seen[n][1], north_m + pulls[n] * drift * seen[n][2]
        side_m += pulls[n] * side
    return east_m, north_m, side_m


@helper
def _covariance(one: tuple[float, float, float], other: tuple[float, float, float], shape: tuple[float, ...]) -> float:
    """Between the offsets at two places, each a distance along and a unit vector to the right.

    An offset is GPS drift, which keeps its compass direction, plus the lane or pavement, which keeps its side of the
    way. Each fades with distance.
    """
    drift, side = _faded(abs(one[0] - other[0]), shape)
    return drift * (one[1] * other[1] + one[2] * other[2]) + side


@helper
def _faded(apart_m: float, shape: tuple[float, ...]) -> tuple[float, float]:
    """The covariances of the drift and of the side, between places this far apart."""
    drift_m, drift_fade_m, side_m, side_fade_m, _, _ = shape
    return drift_m * drift_m * math.exp(-apart_m / drift_fade_m), side_m * side_m * math.exp(-apart_m / side_fade_m)


@helper
def _solved(system: Floats) -> list[float]:
    """Gauss-Jordan elimination. A covariance matrix needs no pivoting."""
    size = len(system)
    for pivot in range(size):
        for row in range(size):
            factor = system[row, pivot] / system[pivot, pivot] if row != pivot else 0.0
            for column in range(pivot, size + 1):
                system[row, column] -= factor * system[pivot, column]
    return [float(system[row, size] / system[row, row]) for row in range(size)]


@helper
def _join_ends(line: Floats, length_m: float, ends: Floats) -> None:
    last = len(line) - 1
    east0, north0 = ends[0, 0] - line[0, 0], ends[0, 1] - line[0, 1]
    east1, north1 = ends[1, 0] - line[last, 0], ends[1, 1] - line[last, 1]
    over_m = min(_JOIN_M + max(norm(east0, north0), norm(east1, north1)), length_m)
    for at in range(min(int(over_m / length_m * last), last) + 1):
        fade = max(1 - at / last * length_m / over_m, 0.0)
        line[at, 0], line[at, 1] = line[at, 0] + fade * east0, line[at, 1] + fade * north0
        line[last - at, 0], line[last - at, 1] = line[last - at, 0] + fade * east1, line[last - at, 1] + fade * north1
