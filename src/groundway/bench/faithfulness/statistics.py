"""Agreement between raters. A statistic that the data leaves undefined is None."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

_Z_95 = 1.959964


@dataclass(frozen=True)
class Kappa:
    value: float
    low: float
    high: float


def cohen_kappa(pairs: Sequence[tuple[str, str]]) -> Kappa | None:
    """Cohen's kappa, with the large-sample 95% interval of Fleiss, Cohen and Everitt (1969)."""
    classes = sorted({label for pair in pairs for label in pair})
    if len(classes) < 2:
        return None
    counts = Counter(pairs)
    joint = np.array([[counts[first, second] for second in classes] for first in classes]) / len(pairs)
    rows, columns = joint.sum(axis=1), joint.sum(axis=0)
    chance = float(rows @ columns)
    kappa = (float(joint.trace()) - chance) / (1 - chance)
    influence = np.eye(len(classes)) - np.add.outer(columns, rows) * (1 - kappa)
    spread = float((joint * influence**2).sum()) - (kappa - chance * (1 - kappa)) ** 2
    margin = _Z_95 * math.sqrt(max(spread, 0) / len(pairs)) / (1 - chance)
    return Kappa(kappa, max(kappa - margin, -1), min(kappa + margin, 1))


def krippendorff_alpha(items: Iterable[Sequence[Hashable]]) -> float | None:
    """Nominal alpha. An item is the labels that it was given, by any number of raters."""
    totals: Counter[Hashable] = Counter()
    disagreement = 0.0
    for labels in items:
        if len(labels) > 1:
            totals.update(labels)
            disagreement += _unlike_pairs(Counter(labels)) / (len(labels) - 1)
    by_chance = _unlike_pairs(totals)
    return 1 - (totals.total() - 1) * disagreement / by_chance if by_chance else None


def spearman(pairs: Sequence[tuple[float, float]]) -> float | None:
    from scipy.stats import spearmanr

    if len(pairs) < 3 or any(len(set(side)) == 1 for side in zip(*pairs, strict=True)):
        return None
    return float(spearmanr(pairs).statistic)


def _unlike_pairs(counts: Counter[Hashable]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())
