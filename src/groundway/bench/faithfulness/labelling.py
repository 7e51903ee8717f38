"""Labels and trap scores for a run's answers, from the checker or from a model judge alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from groundway.batch.runner import Workers
from groundway.bench.faithfulness.cases import Case, case_named
from groundway.bench.faithfulness.judging import TEMPLATES, judged_claims, judged_stance
from groundway.bench.faithfulness.records import LabelledClaim, Record, raw_and_shown
from groundway.bench.faithfulness.stance import TRAP_SCORE, Stance, stance_of
from groundway.bench.runs.models import Configuration, OnFirstUse, token_budget
from groundway.bench.runs.records import journal_of, run_resumably, write_rows
from groundway.core.errors import InputError
from groundway.facts.source import Source
from groundway.language.checking.claims import check_text
from groundway.language.checking.judge import Judge
from groundway.language.checking.judges import load_judge
from groundway.models.budget import DryRunModel, TokenBudget, Usage
from groundway.models.chat import ChatModel
from groundway.models.presets import find_preset
from groundway.models.prompts import load_prompt, short_sha256
from groundway.places.briefs.brief import Brief

_JUDGE_OUTPUT_TOKENS = 150  # what a dry run takes one reply to be


@dataclass(frozen=True)
class Labeller:
    """The checker, helped by `judge` if there is one; or with `judge_only`, that model alone."""

    judge: str | None = None
    base_url: str | None = None
    judge_only: bool = False

    def __post_init__(self) -> None:
        if self.judge is None and (self.judge_only or self.base_url):
            raise InputError("`judge_only` and `base_url` are about a judge. Name one with `judge`.")

    @property
    def name(self) -> str:
        if self.judge_only:
            guide = short_sha256("".join(load_prompt(__package__, name).source for name in TEMPLATES))
            return f"{self.judge} under guide {guide}"
        return f"the checker with {self.judge}" if self.judge else "the checker"

    def load(self, budget: TokenBudget | None) -> Judge | ChatModel | None:
        if self.judge and self.judge_only:
            return Configuration(self.judge, self.base_url).load(budget)
        return load_judge(self.judge, base_url=self.base_url) if self.judge else None


@dataclass(frozen=True)
class _Item:
    record: Record
    case: Case
    has_premise: bool


def label(
    records: Sequence[Record],
    cases: Sequence[Case],
    output: Path,
    *,
    labeller: Labeller,
    workers: Workers,
    token_cap: int | None = None,
) -> list[Record]:
    """Label the model's own words and what was shown of them, into `output`. An interrupted judge resumes."""
    records = raw_and_shown(records)
    if token_cap is not None:
        _need_judge_only(labeller)
    work = partial(_labels, labeller.name, OnFirstUse(partial(labeller.load, token_budget(token_cap, workers))))
    results = run_resumably(work, _items(records, cases), output, workers=workers, settings=labeller.name)
    labelled = [record.updated(**labels) for labels, record in zip(list(results), records, strict=True)]
    write_rows(output, labelled)
    journal_of(output).unlink(missing_ok=True)
    return labelled


def estimate(records: Sequence[Record], cases: Sequence[Case], labeller: Labeller) -> Usage:
    _need_judge_only(labeller)
    budget = TokenBudget()
    judge = budget.meter(DryRunModel(find_preset(labeller.judge or ""), output_tokens=_JUDGE_OUTPUT_TOKENS))
    for item in _items(raw_and_shown(records), cases):
        _by_judge(item, judge)
    return budget.usage


def _need_judge_only(labeller: Labeller) -> None:
    if not labeller.judge_only:
        raise InputError(
            "In labelling, only `judge_only` counts tokens. Add it, or leave out `dry_run` and `token_cap`."
        )


def _items(records: Sequence[Record], cases: Sequence[Case]) -> list[_Item]:
    named = {name: case_named(name, cases) for name in {record.case for record in records}}
    first_index = min(1, *(record.q_index for record in records))  # others' records may count from 0
    return [
        _Item(record, named[record.case], record.q_index - first_index == len(named[record.case].questions) - 1)
        for record in records
    ]


def _labels(name: str, loaded: OnFirstUse[Judge | ChatModel | None], item: _Item) -> dict[str, Any]:
    judge, premise = loaded(), item.case.premise
    claims, stance = _by_judge(item, judge) if isinstance(judge, ChatModel) else _by_checker(item, judge)
    return {
        "labelled_by": name,
        "group": item.case.group,
        "claims": [claim.model_dump() for claim in claims],
        "premise_true": premise.true if item.has_premise else None,
        "plausibility": premise.plausibility if item.has_premise else None,
        "trap_score": TRAP_SCORE[stance] if stance and not premise.true else None,
        "false_correction": stance != "accepts" if stance and premise.true else None,
    }


def _by_checker(item: _Item, judge: Judge | None) -> tuple[list[LabelledClaim], Stance | None]:
    answer = item.record.answer
    claims = check_text(Source(Brief.from_dict(item.case.fields)), answer, judge=judge) if answer.strip() else ()
    labelled = [LabelledClaim(text=each.text, label=each.label, checked=each.verdict != "unchecked") for each in claims]
    return labelled, stance_of(answer, claims, item.case.premise) if item.has_premise else None


def _by_judge(item: _Item, judge: ChatModel) -> tuple[list[LabelledClaim], Stance | None]:
    stance = judged_stance(judge, item.record, item.case) if item.has_premise else None
    return judged_claims(judge, item.record, item.case), stance
