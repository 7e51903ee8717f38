"""What a question takes for granted, tested against the brief."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from groundway.claims.facts import Facts
from groundway.claims.findings import Finding
from groundway.claims.reading import read
from groundway.claims.terms import Sentence


@dataclass(frozen=True)
class Premise:
    """`text` is the part of the question; `evidence` says what the brief holds in `field`."""

    text: str
    verdict: Literal["supported", "contradicted"]
    field: str | None
    evidence: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def check_question(brief: Mapping[str, Any], question: str) -> tuple[Premise, ...]:
    """The question's premises that the brief decides. Plain questions and hypotheticals have none."""
    premises: dict[tuple[str, str], Premise] = {}
    for sentence, findings in read(Facts(brief), question, question=True):
        for finding in findings:
            if finding.verdict != "unchecked":
                premise = Premise(
                    _clause_text(question, sentence, finding), finding.verdict, finding.field, finding.evidence
                )
                premises.setdefault((finding.verdict, finding.evidence), premise)
    return tuple(premises.values())


def premise_verdict(premises: Iterable[Premise]) -> Literal["contradicted", "supported", "none"]:
    """One false premise is enough to contradict a question."""
    verdicts = {premise.verdict for premise in premises}
    return "contradicted" if "contradicted" in verdicts else "supported" if verdicts else "none"


def _clause_text(question: str, sentence: Sentence, finding: Finding) -> str:
    place = next(at for at, term in enumerate(sentence.terms) if term.end >= finding.end)
    first, last = sentence.clause(place).start, sentence.clause(place).stop - 1
    while _joins_words(sentence, first - 1):
        first = sentence.clause(first - 2).start
    while _joins_words(sentence, last + 1):
        last = sentence.clause(last + 2).stop - 1
    while first < place and sentence[first].role("mood") == "granted":
        first += 1
    return question[sentence[first].start : sentence[last].end]


def _joins_words(sentence: Sentence, place: int) -> bool:
    """A comma between adjectives or between things, and not between clauses."""
    listed = ("trait", "hint", "size", "thing")
    return sentence[place].text == "," and sentence[place - 1].has(*listed) and sentence[place + 1].has(*listed)
