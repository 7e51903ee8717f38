"""Choose among options by how much each shares with the likely ones, and say how sure the choice is."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from groundway.geo.arrays import Floats, offsets_of
from groundway.geo.lines import resample
from groundway.recovery.network.options import Option
from groundway.recovery.network.scene import Scene

_CELL_M = 8.0  # with its neighbours a cell reaches about the 10 m within which PoT counts a hit
_ROW = 1 << 24
_NEIGHBOURS = np.array([x * _ROW + y for x in (-1, 0, 1) for y in (-1, 0, 1)])
_MAX_SAMPLES = 2000


@dataclass(frozen=True, eq=False)
class Ranked:
    option: Option
    probability: float  # that it is the best of the options
    expected_overlap: float
    close_probability: float  # that the best option overlaps it by 80% or more


def rank(options: list[Option], sharpness: float) -> list[Ranked]:
    """Best first: the highest expected overlap with the true path, if that is one of the options."""
    cost = np.array([option.cost for option in options])
    probability = np.exp(sharpness * (cost.min() - cost))
    probability /= probability.sum()
    overlap = overlaps([option.xy for option in options])
    expected, close = overlap @ probability, (overlap >= 0.8) @ probability
    order = np.argsort(-(expected + 0.05 * probability), kind="stable")
    return [Ranked(options[i], float(probability[i]), float(expected[i]), float(close[i])) for i in order]


def overlaps(lines: list[Floats]) -> Floats:
    """The F1 of the shares that each pair of lines have near one another."""
    cell_m = max(_CELL_M, max(float(np.ptp(line, axis=0).sum()) for line in lines) / _MAX_SAMPLES)
    samples = [resample(line, cell_m) for line in lines]
    offsets = offsets_of(np.array([len(points) for points in samples]))
    cells = np.floor(np.vstack(samples) / cell_m).astype(np.int64) @ [_ROW, 1]
    known, which = np.unique(cells, return_inverse=True)
    owners = np.zeros(len(known), np.int64)
    np.bitwise_or.at(owners, which, np.repeat(1 << np.arange(len(lines)), np.diff(offsets)))
    around = known[:, None] + _NEIGHBOURS
    found = np.searchsorted(known, around.T).T.clip(max=len(known) - 1)
    near = np.bitwise_or.reduce(np.where(known[found] == around, owners[found], 0), axis=1)[which]
    share = np.add.reduceat(near[:, None] >> np.arange(len(lines)) & 1, offsets[:-1]) / np.diff(offsets)[:, None]
    return np.asarray(2 * share * share.T / np.maximum(share + share.T, 1e-9))


def confidence_terms(scene: Scene, ranked: Ranked) -> dict[str, float]:
    option = ranked.option
    length_m = max(float(np.hypot(*np.diff(option.xy, axis=0).T).sum()), 1.0)
    matches = [snap.distance_m for anchor in option.anchors or () for _, snap, _ in anchor.matches]
    pace_ratio = np.log(length_m / (scene.gap.length_m or scene.paced_m or length_m))
    step_m = np.mean(
        [
            np.median(np.hypot(*np.diff(lead[-6:], axis=0).T)) if len(lead) > 1 else 10.0
            for lead in (scene.lead_in, scene.lead_out)
        ]
    )
    return {
        "bias": 1.0,
        "close_probability": ranked.close_probability,
        "expected_overlap": ranked.expected_overlap,
        "free": float(option.kind == "free"),
        "on_foot": float(scene.gap.activity in ("walking", "hiking")),
        "offset": float(np.log1p(np.mean(matches) / 5)) if matches else 0.7,
        "too_short": float(np.clip(-pace_ratio, 0, 1)),
        "too_long": float(np.clip(pace_ratio, 0, 1)),
        "winding": float(np.clip(np.log(length_m / max(scene.straight_m, 1.0)), 0, 1)),
        "length": float(np.log(max(length_m, 100.0) / 500)),
        "sparse": float(np.log1p(min(step_m, 300) / 50)),
    }


def confidence(terms: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return float(1 / (1 + np.exp(-sum(weights[name] * value for name, value in terms.items()))))
