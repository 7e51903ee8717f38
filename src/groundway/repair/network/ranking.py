"""Choose among options by how much each shares with the likely ones."""

from dataclasses import dataclass

import numpy as np

from groundway.core.geo.arrays import Floats, offsets_of
from groundway.core.geo.lines import resample
from groundway.repair.network.options import Option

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
    overlap: Floats  # with each option, in the ranking's order


def rank(options: list[Option], sharpness: float) -> list[Ranked]:
    """Best first: the highest expected overlap with the true path, if that is one of the options."""
    cost = np.array([option.cost for option in options])
    probability = np.exp(sharpness * (cost.min() - cost))
    probability /= probability.sum()
    overlap = _overlaps([option.xy for option in options])
    expected, close = overlap @ probability, (overlap >= 0.8) @ probability
    order = np.argsort(-(expected + 0.05 * probability), kind="stable")
    return [
        Ranked(options[i], float(probability[i]), float(expected[i]), float(close[i]), overlap[i, order]) for i in order
    ]


def _overlaps(lines: list[Floats]) -> Floats:
    """The F1 of the shares that each pair of lines have near one another."""
    cell_m = max(_CELL_M, float(np.ptp(np.concatenate(lines), axis=0).sum()) / _MAX_SAMPLES)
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
