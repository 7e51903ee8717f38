"""Check a text, a file of claims or a file of questions against a place's facts."""

from collections.abc import Iterator, Mapping
from typing import Any

from groundway.core.errors import InputError
from groundway.core.files import PathLike
from groundway.facts.source import Source
from groundway.language.checking.chat_judge import ChatJudge
from groundway.language.checking.claims import check_text
from groundway.language.checking.judge import Judge
from groundway.language.checking.judges import load_judge
from groundway.language.checking.premises import check_question
from groundway.language.checking.results import Check, Claim, Premise, premise_verdict
from groundway.language.checking.rows import claim_rows, question_rows
from groundway.language.checking.segments import questions_in
from groundway.maps.sources import Map
from groundway.models.chat import ChatModel
from groundway.places.briefs.brief import Brief, as_brief

__all__ = [
    "Check", "Claim", "Judge", "Premise", "as_judge", "check", "check_claim_rows", "check_question_rows", "load_judge",
    "premise_verdict",
]  # fmt: skip

BriefLike = Brief | Mapping[str, Any] | PathLike
JudgeLike = Judge | ChatModel | str | None


def check(brief: BriefLike, text: str, *, street_map: Map | None = None, judge: JudgeLike = None) -> Check:
    """Cut a text into claims and test each, along with what any question in it takes for granted.

    Args:
        brief: A `Brief`, its dict, or its JSON file.
        text: English about the brief's place.
        street_map: With the map, claims about places beyond the brief's reach are decided too.
        judge: Decides what the patterns leave unchecked: a chat model, its spec, or "nli".

    Returns:
        The claims and premises, each with its verdict and evidence.

    Example:
        >>> result = gw.check(brief, "The nearest pharmacy is two minutes away.")
        >>> result.claims[0].verdict, result.claims[0].evidence
    """
    if not isinstance(text, str) or not text.strip():
        raise InputError("There is no text to check. Give a sentence or more about the place.")
    source = Source.of(as_brief(brief), street_map)
    return Check(text, check_text(source, text, judge=as_judge(judge)), check_question(source, questions_in(text)))


def check_claim_rows(
    brief: BriefLike, path: PathLike, *, street_map: Map | None = None, judge: JudgeLike = None, explain: bool = False
) -> Iterator[dict[str, Any]]:
    """Each row of a JSON Lines file of claims, in order, with its verdict added."""
    return claim_rows(Source.of(as_brief(brief), street_map), path, as_judge(judge), explain=explain)


def check_question_rows(brief: BriefLike, path: PathLike, *, street_map: Map | None = None) -> Iterator[dict[str, Any]]:
    """Each row of a JSON Lines file of questions, in order, with its premises added."""
    return question_rows(Source.of(as_brief(brief), street_map), path)


def as_judge(judge: JudgeLike, base_url: str | None = None) -> Judge | None:
    if isinstance(judge, str):
        return load_judge(judge, base_url)
    return ChatJudge(judge) if isinstance(judge, ChatModel) else judge
