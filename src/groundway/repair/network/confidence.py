"""The chance that a path's dense PoT is at least 80."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from groundway.core.geo.arrays import Floats
from groundway.core.geo.segments import lengths_along, nearest_on, point_at
from groundway.core.kernels import kernel
from groundway.graph.matching.anchors import DISTANCE_M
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
