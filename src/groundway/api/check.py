"""Check a text, a file of claims or a file of questions against a brief."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from groundway.claims.checker import Claim, check_claims, check_text
from groundway.claims.judge import ChatJudge, Judge, load_judge
from groundway.claims.premises import Premise, check_question, premise_verdict
from groundway.claims.rows import read_rows
from groundway.claims.segment import questions_in
from groundway.core.errors import InputError
from groundway.core.files import PathLike
from groundway.models.chat import ChatModel
from groundway.places.briefs.brief import Brief, read_brief

BriefLike = Brief | Mapping[str, Any] | PathLike
JudgeLike = Judge | ChatModel | str | None


@dataclass(frozen=True)
class Check:
    """A text's claims, each with its verdict, and the premises of any questions in it."""

    text: str
    claims: tuple[Claim, ...]
    premises: tuple[Premise, ...] = ()

    @property
    def contradicted(self) -> tuple[Claim, ...]:
        return tuple(claim for claim in self.claims if claim.verdict == "contradicted")

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "claims": [claim.to_dict() for claim in self.claims],
            "premises": [premise.to_dict() for premise in self.premises],
        }

    def to_text(self) -> str:
        entries = [_entry(f"{claim.label} {claim.verdict}", claim) for claim in self.claims]
        entries += [_entry(f"? {premise.verdict}", premise) for premise in self.premises]
        return "\n".join(entries) or "The text makes no claim and takes nothing for granted that the brief can test."


def check(brief: BriefLike, text: str, *, judge: JudgeLike = None) -> Check:
    """Cut `text` into claims and test each against the brief (a `Brief`, its dict, or a JSON file).

    What the rules can't decide stays "unchecked", unless `judge` decides it: a chat model, its spec, or "nli".
    """
    if not isinstance(text, str) or not text.strip():
        raise InputError("There is no text to check. Give a sentence or more about the place.")
    fields = _fields(brief)
    claims = check_text(fields, text, judge=as_judge(judge))
    return Check(text, claims, check_question(fields, questions_in(text)))


def check_claim_rows(brief: BriefLike, path: PathLike, *, judge: JudgeLike = None) -> Iterator[dict[str, Any]]:
    """Each row of a JSON Lines file, in order, with `label`, `verdict`, `field` and `evidence` added.

    The rows of one `answer_id` are read together as one answer. A row without one stands alone.
    """
    fields, rows, loaded = _fields(brief), read_rows(path, "claim"), as_judge(judge)
    answers = [place if row.get("answer_id") is None else repr(row["answer_id"]) for place, row in enumerate(rows)]
    places = defaultdict(list)
    for place, answer in enumerate(answers):
        places[answer].append(place)
    checked: dict[int, Claim] = {}
    for place, answer in enumerate(answers):
        if place not in checked:
            claims = check_claims(fields, [rows[at]["claim"] for at in places[answer]], judge=loaded)
            checked.update(zip(places[answer], claims, strict=True))
        claim = checked.pop(place)
        yield rows[place] | {key: getattr(claim, key) for key in ("label", "verdict", "field", "evidence")}


def check_question_rows(brief: BriefLike, path: PathLike) -> Iterator[dict[str, Any]]:
    """Each row of a JSON Lines file with `premise` (contradicted, supported or none) and its `premises` added."""
    fields = _fields(brief)
    for row in read_rows(path, "question"):
        premises = check_question(fields, row["question"])
        yield row | {"premise": premise_verdict(premises), "premises": [premise.to_dict() for premise in premises]}


def as_judge(judge: JudgeLike, base_url: str | None = None) -> Judge | None:
    if isinstance(judge, str):
        return load_judge(judge, base_url)
    return ChatJudge(judge) if isinstance(judge, ChatModel) else judge


def _fields(brief: BriefLike) -> dict[str, Any]:
    if isinstance(brief, Mapping):
        brief = Brief.from_dict(brief)
    return (brief if isinstance(brief, Brief) else read_brief(brief)).to_dict()


def _entry(heading: str, item: Claim | Premise) -> str:
    line = f"{heading:<16}{' '.join(item.text.split())}"
    field = f" [{item.field}]" if item.field else ""
    return f"{line}\n{'':<18}{item.evidence}{field}" if item.evidence else line
