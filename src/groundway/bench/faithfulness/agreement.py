"""How far raters agree, from rows that hold one label for each of them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from groundway.bench.faithfulness.records import LABELS, TRAP_SCORES, WRONG
from groundway.bench.faithfulness.statistics import Kappa, cohen_kappa, krippendorff_alpha, spearman
from groundway.bench.runs.records import read_rows
from groundway.bench.runs.summaries import grouped
from groundway.core.errors import InputError
from groundway.core.files import PathLike

_NOT_RATERS = ("item", "kind", "claim", "answer_id", "case", "question", "answer", "q_index", "seed")


class Rating(BaseModel):
    """One claim, or one trap answer. Every other field that holds labels is a rater."""

    model_config = ConfigDict(extra="allow")

    config: str | None = None
    kind: Literal["claim", "trap"] = "claim"

    def given(self, rater: str) -> Any:
        return (self.model_extra or {}).get(rater)


@dataclass(frozen=True)
class Agreement:
    """Two raters on the items that both labelled. The last two figures are for claims only."""

    kind: str
    raters: tuple[str, str]
    items: int
    same_share: float
    kappa: Kappa | None
    alpha: float | None
    two_class_kappa: Kappa | None = None
    spearman: float | None = None


@dataclass(frozen=True)
class Agreements:
    pairs: tuple[Agreement, ...]
    alpha_of_all: float | None


def agreement(paths: Sequence[PathLike], raters: Sequence[str] = ()) -> Agreements:
    """Every pair of raters, with the files pooled."""
    ratings = [rating for path in paths for rating in read_rows(path, Rating, "rating")]
    claims = [rating for rating in ratings if rating.kind == "claim"]
    traps = [rating for rating in ratings if rating.kind == "trap"]
    raters = list(dict.fromkeys(raters)) or _raters(ratings)
    for rater in raters:
        _check_labels(claims, rater, LABELS)
        _check_labels(traps, rater, TRAP_SCORES)
    compared = (_compare(items, pair) for items in (claims, traps) for pair in combinations(raters, 2))
    if not (pairs := tuple(filter(None, compared))):
        raise InputError("No item has labels from two raters. Give rows with two fields of T, F, R or H.")
    labels = ([label for rater in raters if (label := claim.given(rater))] for claim in claims)
    return Agreements(pairs, krippendorff_alpha(labels))


def _raters(ratings: Sequence[Rating]) -> list[str]:
    """Fields with a label in them. One that also holds something else is then refused, not passed over."""
    found = (
        name
        for rating in ratings
        for name, value in (rating.model_extra or {}).items()
        if name not in _NOT_RATERS and value in (*LABELS, *TRAP_SCORES)
    )
    return list(dict.fromkeys(found))


def _check_labels(ratings: Sequence[Rating], rater: str, allowed: Collection[str]) -> None:
    for rating in ratings:
        if rating.given(rater) not in (None, "", *allowed):
            raise InputError(f"{rater} gave the label {rating.given(rater)!r}. Use {', '.join(allowed)} or nothing.")


def _compare(ratings: Sequence[Rating], raters: tuple[str, str]) -> Agreement | None:
    rated = [rating for rating in ratings if all(rating.given(rater) for rater in raters)]
    if not rated:
        return None
    pairs = [(rating.given(raters[0]), rating.given(raters[1])) for rating in rated]
    figures: Mapping[str, Any] = {}
    if rated[0].kind == "claim":
        figures = {
            "two_class_kappa": cohen_kappa([(str(first in WRONG), str(second in WRONG)) for first, second in pairs]),
            "spearman": spearman(_error_rates(rated, raters)),
        }
    same_share = fmean(first == second for first, second in pairs)
    return Agreement(
        rated[0].kind, raters, len(pairs), same_share, cohen_kappa(pairs), krippendorff_alpha(pairs), **figures
    )


def _error_rates(claims: Sequence[Rating], raters: tuple[str, str]) -> list[tuple[float, float]]:
    """For each configuration, the share of its claims that each rater calls wrong."""
    by_configuration = grouped(claims, lambda claim: claim.config)
    first, second = (
        [fmean(claim.given(rater) in WRONG for claim in group) for group in by_configuration.values()]
        for rater in raters
    )
    return list(zip(first, second, strict=True))
