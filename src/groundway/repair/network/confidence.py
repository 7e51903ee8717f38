"""The chance that a path's dense PoT is at least 80."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.core.geo.lines import distances_along, even_stops, nearest_on_segments, points_at
from groundway.repair.network.gap_layout import GapLayout
from groundway.repair.network.ranking import Ranked

_SAMPLES = 60
_HIT_M = 10.0


class Doubts(NamedTuple):
    terms: dict[str, float]  # of a logistic regression for the chance that the path is the right one
    ceiling: float  # the chance that even the right path scores 80 against fixes as sparse as this track's


def confidence(doubts: Doubts, weights: Mapping[str, float]) -> float:
    return doubts.ceiling * _logistic(sum(weights[name] * value for name, value in doubts.terms.items()))


def doubts_about(layout: GapLayout, ranked: Ranked) -> Doubts:
    option, along = ranked.option, distances_along(ranked.option.xy)
    length_m = max(float(along[-1]), 1.0)
    offsets_m = [snap.distance_m for anchor in option.anchors or () for _, snap, _ in anchor.matches] or [5.0]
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
    return Doubts(terms, _logistic((_pot_against_own_fixes(option.xy, along, layout.hidden_steps) - 0.8) / 0.05))


def _pot_against_own_fixes(line: Floats, along: Floats, steps: float) -> float:
    """Sparse fixes cut corners, so part of the true path lies far from the line through them."""
    step_m = max(along[-1], 1.0) / max(steps, 1.0)
    stops = even_stops(along[-1], _SAMPLES)
    before = stops // step_m * step_m
    here, start, end = points_at(line, np.concatenate([stops, before, before + step_m]), along).reshape(3, -1, 2)
    precision = float((nearest_on_segments(here, start, end)[0] <= _HIT_M).mean())
    return 2 * precision / (1 + precision)


def _logistic(value: float) -> float:
    return 1 / (1 + math.exp(-value))
