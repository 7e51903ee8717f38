"""Choose among options by how much each shares with the likely ones, and give the chance that one is right."""

import math
from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Floats, Ints
from groundway.core.geo.segments import bounds_of, lengths_along, nearest_on, point_at
from groundway.core.kernels import kernel
from groundway.graph.matching.anchors import DISTANCE_M
from groundway.repair.network.gap_layout import GapLayout
from groundway.repair.network.options import Option

_CELL_M = 8.0  # with its neighbours a cell reaches about the 10 m within which PoT counts a hit
_MAX_SAMPLES = 2000
_SAMPLES = 60
_HIT_M = 10.0


class Ranked(NamedTuple):
    option: Option
    probability: float  # that it is the best of the options
    expected_overlap: float
    close_probability: float  # that the best option overlaps it by 80% or more
    overlap: list[float]  # with each option, in the ranking's order


def rank(options: list[Option], sharpness: float) -> list[Ranked]:
    """Best first: the highest expected overlap with the true path, if that is one of the options."""
    cost = np.array([option.cost for option in options])
    probability = np.exp(sharpness * (cost.min() - cost))
    probability /= probability.sum()
    overlap = _overlaps([option.xy for option in options])
    expected, close = overlap @ probability, (overlap >= 0.8) @ probability
    order = (-(expected + 0.05 * probability)).argsort(kind="stable")
    columns = (probability[order].tolist(), expected[order].tolist(), close[order].tolist())
    rows = overlap[order][:, order].tolist()
    return [Ranked(options[at], *rest) for at, *rest in zip(order.tolist(), *columns, rows, strict=True)]


def _overlaps(lines: list[Floats]) -> Floats:
    """The F1 of the shares that each pair of lines have near one another."""
    share = _shares_near(np.concatenate(lines), np.array([0, *accumulate(map(len, lines))]))
    return np.asarray(2 * share * share.T / np.maximum(share + share.T, 1e-9))


@kernel
def _shares_near(xy: Floats, offsets: Ints) -> Floats:
    """The share of each line that lies near each other. A raster gets a bit for each line that passes a cell."""
    count, (west, south, east, north) = len(offsets) - 1, bounds_of(xy)
    cell_m = max(_CELL_M, (east - west + north - south) / _MAX_SAMPLES)
    first_column, first_row = math.floor(west / cell_m) - 2, math.floor(south / cell_m) - 2
    raster = np.zeros((int(east / cell_m) - first_column + 3, int(north / cell_m) - first_row + 3), np.int64)
    samples = [(0, 0, 0, 0.0)]
    for line in range(count):
        along = lengths_along(xy, offsets[line], offsets[line + 1] - 1)
        steps = max(1, int(along[-1] / cell_m))
        for step in range(steps + 1):
            x, y = point_at(xy, offsets[line], along, step / steps * along[-1])
            column, row = math.floor(x / cell_m) - first_column, math.floor(y / cell_m) - first_row
            raster[column, row] |= 1 << line
            samples.append((line, column, row, 1 / (steps + 1)))
    shares = [0.0] * (count * count)
    for place in range(1, len(samples)):
        (line, column, row, weight), near = samples[place], 0
        for across in range(column - 1, column + 2):
            near |= int(raster[across, row - 1] | raster[across, row] | raster[across, row + 1])
        for other in range(count):
            if near >> other & 1:
                shares[line * count + other] += weight
    return np.array(shares).reshape(count, count)


class Doubts(NamedTuple):
    terms: dict[str, float]  # of a logistic regression for the chance that the path is the right one
    ceiling: float  # the chance that even the right path scores 80 against fixes as sparse as this track's


def confidence(doubts: Doubts, weights: Mapping[str, float]) -> float:
    return doubts.ceiling * _logistic(sum(weights[name] * value for name, value in doubts.terms.items()))


def doubts_about(layout: GapLayout, ranked: Ranked) -> Doubts:
    option, length_m = ranked.option, max(ranked.option.length_m, 1.0)
    offsets_m = [metres for side in option.matches or () for metres in side[:, DISTANCE_M].tolist()] or [5.0]
    pace_ratio = math.log(length_m / (layout.gap.length_m or layout.paced_m or length_m))
    terms = {
        "bias": 1.0,
        "close_probability": ranked.close_probability,
        "expected_overlap": ranked.expected_overlap,
        "free": float(option.kind == "free"),
        "on_foot": float(layout.gap.activity in ("walking", "hiking")),
        "offset": math.log1p(sum(offsets_m) / len(offsets_m) / 5),
        "too_short": min(max(-pace_ratio, 0.0), 1.0),
        "too_long": min(max(pace_ratio, 0.0), 1.0),
        "winding": min(max(math.log(length_m / max(layout.straight_m, 1.0)), 0.0), 1.0),
        "length": math.log(max(length_m, 100.0) / 500),
    }
    return Doubts(terms, _logistic((_pot_against_own_fixes(option.xy, layout.hidden_steps) - 0.8) / 0.05))


@kernel
def _pot_against_own_fixes(line: Floats, steps: float) -> float:
    """Sparse fixes cut corners, so part of the true path lies far from the line through them."""
    along, hits = lengths_along(line, 0, len(line) - 1), 0
    step_m = max(along[-1], 1.0) / max(steps, 1.0)
    for sample in range(_SAMPLES):
        stop_m = sample / (_SAMPLES - 1) * along[-1]
        fix_m = math.floor(stop_m / step_m) * step_m
        (x, y), (x0, y0) = point_at(line, 0, along, stop_m), point_at(line, 0, along, fix_m)
        x1, y1 = point_at(line, 0, along, fix_m + step_m)
        hits += nearest_on(x, y, x0, y0, x1, y1)[0] <= _HIT_M
    return 2 * hits / (_SAMPLES + hits)


def _logistic(value: float) -> float:
    return 1 / (1 + math.exp(-value))
