"""Train, development and test splits. A region goes whole into one split, so no test region is trained on."""

from collections import Counter
from collections.abc import Mapping

from groundway.bench.recovery.building.masks import seeded

SPLIT_SHARES = {"train": 0.7, "dev": 0.15, "test": 0.15}


def assign_regions(strata: Mapping[str, Counter[str]], shares: Mapping[str, float], seed: int) -> dict[str, str]:
    """Each region's split. `strata[region]` counts its cases under each label, such as an activity.

    Largest first, a region joins the split that is furthest short of its share of that region's labels.
    """
    totals = sum(strata.values(), Counter[str]())
    held = {split: Counter[str]() for split in shares}
    order = sorted(strata, key=lambda region: (-strata[region].total(), seeded(seed, region).random()))

    def fullness(split: str, labels: Counter[str]) -> float:
        return sum(n * (held[split][label] + n / 2) / (shares[split] * totals[label]) for label, n in labels.items())

    assigned = {}
    for done, region in enumerate(order):
        # With few regions, no split is left empty; with too few, the last named are served first.
        empty = [split for split in shares if not held[split]]
        left = len(order) - done
        choices = empty[-left:] if len(empty) >= left else list(shares)
        assigned[region] = min(choices, key=lambda split: fullness(split, strata[region]))
        held[assigned[region]] += strata[region]
    return assigned
