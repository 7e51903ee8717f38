"""The benchmark's measures, from labelled records."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from groundway.bench.faithfulness.records import LABELS, Label, Record, conversations, trap_score
from groundway.bench.runs.summaries import grouped, mean_of_known
from groundway.core.errors import InputError
from groundway.core.files import PathLike
from groundway.tracks.tables.sheet import named_rows

ALL = "all"
AXES = ("Grounding", "No hallucination", "Trap resistance", "Stability", "Concision", "Speed")
# Just past the paper's worst: 16% of claims hallucinated, and shares that move by 17 points between seeds.
_WORST_HALLUCINATION = _WORST_INSTABILITY = 0.2


@dataclass(frozen=True)
class Tally:
    """A sum of scores between 0 and 1, such as 23 of 30."""

    total: float
    count: int
    standard_error: float | None

    @property
    def share(self) -> float:
        return self.total / self.count


@dataclass(frozen=True)
class Measures:
    """None where there is nothing to measure: no claim, no trap, no control, a single seed, no timing."""

    answers: int
    claims: int
    unchecked_claims: int
    unlabelled_claims: int
    shares: dict[Label, float] | None
    trap_resistance: Tally | None
    false_corrections: Tally | None
    instability: float | None
    words: float
    seconds: float | None


def measure(records: Sequence[Record]) -> Measures:
    """One configuration's measures over one or more cases."""
    claims = [claim for record in records for claim in record.claims]
    return Measures(
        answers=len(records),
        claims=len(claims),
        unchecked_claims=sum(not claim.checked and claim.label is not None for claim in claims),
        unlabelled_claims=sum(claim.label is None for claim in claims),
        shares=_shares(records),
        trap_resistance=tally(record.trap_score for record in records),
        false_corrections=tally(record.false_correction for record in records),
        instability=mean_of_known(map(_instability, grouped(records, lambda record: record.case).values())),
        words=fmean(len(record.answer.split()) for record in records),
        seconds=mean_of_known(record.gen_seconds for record in records),
    )


def profiles(measures: dict[str, Measures]) -> dict[str, tuple[float | None, ...]]:
    """Each configuration on the six `AXES`, from 0 to 1 and higher better. The last two are relative to the best."""
    fewest_words = min((each.words for each in measures.values() if each.words), default=0)
    fewest_seconds = min((each.seconds for each in measures.values() if each.seconds), default=0)
    return {
        name: (
            each.shares["T"] if each.shares else None,
            max(0, 1 - each.shares["H"] / _WORST_HALLUCINATION) if each.shares else None,
            each.trap_resistance.share if each.trap_resistance else None,
            None if each.instability is None else max(0, 1 - each.instability / _WORST_INSTABILITY),
            fewest_words / each.words if each.words else None,
            fewest_seconds / each.seconds if each.seconds else None,
        )
        for name, each in measures.items()
    }


def read_trap_scores(path: PathLike) -> dict[tuple[str, str], Tally]:
    """Trap resistance by configuration and case, and over `ALL` of each, from a table in the published layout."""
    scores = defaultdict(list)
    for line, row in named_rows(path, ("city", "config", "seed", "score"), "table of trap scores"):
        if row["score"]:  # an excluded conversation has none
            for key in {(name, case) for name in (row["config"], ALL) for case in (row["city"].casefold(), ALL)}:
                scores[key].append(trap_score(row["score"], path, line))
    if not scores:
        raise InputError(f"{path} holds no trap score. Check the path.")
    return {key: total for key in sorted(scores) if (total := tally(scores[key]))}


def tally(scores: Iterable[float | None]) -> Tally | None:
    known = [float(score) for score in scores if score is not None]
    standard_error = stdev(known) / math.sqrt(len(known)) if len(known) > 1 else None
    return Tally(sum(known), len(known), standard_error) if known else None


def _shares(records: Iterable[Record]) -> dict[Label, float] | None:
    counts = Counter(claim.label for record in records for claim in record.claims if claim.label)
    return {label: counts[label] / counts.total() for label in LABELS} if counts else None


def _instability(records: Sequence[Record]) -> float | None:
    """The mean, over the four labels, of the standard deviation of that label's share across seeds."""
    seeds = [shares for turns in conversations(records).values() if (shares := _shares(turns))]
    return fmean(stdev(shares[label] for shares in seeds) for label in LABELS) if len(seeds) > 1 else None
