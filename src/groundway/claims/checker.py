"""Label each claim of an answer against a brief."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from groundway.claims.facts import Facts
from groundway.claims.findings import Finding, Label, Verdict
from groundway.claims.guesses import Passage, guess_labels
from groundway.claims.reading import read
from groundway.claims.segment import claim_spans

if TYPE_CHECKING:
    from groundway.claims.judge import Judge


@dataclass(frozen=True)
class Claim:
    """One claim, at `start:end` of its answer.

    `label` is T (from the brief and right), F (about the brief and wrong), R (defensible outside knowledge) or
    H (invented, or against the brief). Where `verdict` is "unchecked", the label is only a best guess.
    `evidence` says what the brief holds in `field`. `by` is "rules", "judge" or "guess".
    """

    text: str
    start: int
    end: int
    label: Label
    verdict: Verdict
    field: str | None = None
    evidence: str = ""
    by: str = "rules"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def check_text(brief: Mapping[str, Any], text: str, *, judge: "Judge | None" = None) -> tuple[Claim, ...]:
    """Cut `text` into claims and check each."""
    return _check(Facts(brief), text, claim_spans(text), judge)


def check_claims(brief: Mapping[str, Any], texts: Sequence[str], *, judge: "Judge | None" = None) -> tuple[Claim, ...]:
    """Check one answer's claims, in order. They are read as one text, so a fragment keeps its context."""
    starts = accumulate((len(text) + 1 for text in texts), initial=0)
    spans = [(start, start + len(text)) for start, text in zip(starts, texts, strict=False)]
    return _check(Facts(brief), _joined(texts), spans, judge)


def _joined(texts: Sequence[str]) -> str:
    """Claims with one character between them: a line break before a list item or after a bare sentence."""
    parts = []
    for text, following in zip(texts, [*texts[1:], ""], strict=False):
        new_sentence = following.startswith("- ") or (following[:1].isupper() and text[-1:].isalnum())
        parts += [text, "\n" if new_sentence else " "]
    return "".join(parts)


def _check(facts: Facts, text: str, spans: list[tuple[int, int]], judge: "Judge | None") -> tuple[Claim, ...]:
    passages = Passage.for_spans(spans, read(facts, text, question=False))
    guesses = guess_labels(passages)
    claims = [
        _claim(text, span, passage.findings, guess)
        for span, passage, guess in zip(spans, passages, guesses, strict=True)
    ]
    return tuple(_judged(claims, facts, judge) if judge else claims)


def _claim(text: str, span: tuple[int, int], findings: list[Finding], guess: Label) -> Claim:
    """One contradicted phrase contradicts the claim; it is supported if some phrase is and none is in doubt."""
    claim = Claim(text[span[0] : span[1]], *span, guess, "unchecked", by="guess")
    wrong = [finding for finding in findings if finding.verdict == "contradicted"]
    right = [finding for finding in findings if finding.verdict == "supported"]
    deciding = wrong or (right if guess in "TR" else [])
    shown = deciding or findings
    if shown:
        evidence = " ".join(list(dict.fromkeys(finding.evidence for finding in shown))[:3])
        claim = replace(claim, field=shown[0].field, evidence=evidence)
    return replace(claim, label=deciding[0].label, verdict=deciding[0].verdict, by="rules") if deciding else claim


def _judged(claims: list[Claim], facts: Facts, judge: "Judge") -> list[Claim]:
    open_places = [place for place, claim in enumerate(claims) if claim.verdict == "unchecked" and claim.text.strip()]
    labels = judge.labels(facts, [claims[place].text for place in open_places]) if open_places else []
    verdicts: dict[Label, Verdict] = {"T": "supported", "F": "contradicted", "H": "contradicted", "R": "unchecked"}
    for place, label in zip(open_places, labels, strict=True):
        if label:
            claims[place] = replace(claims[place], label=label, verdict=verdicts[label], by="judge")
    return claims
