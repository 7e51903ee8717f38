"""Means with bootstrap intervals, and the comparison of cases from before and after a training cut-off."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

RESAMPLES = 2_000
FEWEST_FOR_T_TEST = 10  # on each side of the cut-off, after balancing
_SEED = 0


class Estimate(NamedTuple):
    """A mean and its 95% interval. With one trace there is no interval."""

    mean: float
    low: float | None
    high: float | None

    def __str__(self) -> str:
        return f"{self.mean:.1f}" if self.low is None else f"{self.mean:.1f} ({self.low:.1f} to {self.high:.1f})"


class Sample(NamedTuple):
    stratum: Hashable
    is_after: bool
    value: float


class CutoffTest(NamedTuple):
    """`cases` on each side. With too few, the rest is None."""

    cases: int
    before: float | None = None
    after: float | None = None
    p_value: float | None = None


def bootstrap_mean(values: Sequence[float], traces: Sequence[str]) -> Estimate:
    """Whole traces are redrawn, because the gaps of one trace are not independent."""
    _, trace_of = np.unique(np.array(traces), return_inverse=True)
    sums, counts = np.bincount(trace_of, np.array(values, float)), np.bincount(trace_of)
    mean = float(sums.sum() / counts.sum())
    if len(sums) < 2:
        return Estimate(mean, None, None)
    draws = np.random.default_rng(_SEED).integers(len(sums), size=(RESAMPLES, len(sums)))
    low, high = np.percentile(sums[draws].sum(axis=1) / counts[draws].sum(axis=1), [2.5, 97.5])
    return Estimate(mean, float(low), float(high))


def cutoff_test(samples: Sequence[Sample]) -> CutoffTest:
    """An independent t-test, once each stratum has been thinned to as many cases before as after."""
    from scipy.stats import ttest_ind

    before, after = _balanced(samples)
    if len(before) < FEWEST_FOR_T_TEST:
        return CutoffTest(len(before))
    if np.ptp(before) == np.ptp(after) == 0:  # the t statistic would be 0/0 or infinite
        p_value = float(before[0] == after[0])
    else:
        p_value = float(ttest_ind(before, after).pvalue)
    return CutoffTest(len(before), float(np.mean(before)), float(np.mean(after)), p_value)


def _balanced(samples: Sequence[Sample]) -> tuple[list[float], list[float]]:
    strata: dict[Hashable, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for sample in samples:
        strata[sample.stratum][sample.is_after].append(sample.value)
    random = np.random.default_rng(_SEED)
    before: list[float] = []
    after: list[float] = []
    for early, late in strata.values():
        count = min(len(early), len(late))
        before += random.permutation(early)[:count].tolist()
        after += random.permutation(late)[:count].tolist()
    return before, after
