"""A best label for each claim that no figure decides, from its wording and the claims around it."""

from bisect import bisect_right
from dataclasses import dataclass, field

from groundway.claims.findings import Finding, Label
from groundway.claims.moods import ASIDE
from groundway.claims.terms import Sentence, Term


@dataclass
class Passage:
    """The terms and findings inside one claim."""

    terms: list[Term] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    sentence: int = -1

    @classmethod
    def for_spans(cls, spans: list[tuple[int, int]], read: list[tuple[Sentence, list[Finding]]]) -> list["Passage"]:
        passages, starts = [cls() for _ in spans], [start for start, _ in spans]

        def holding(position: int) -> "Passage":
            place = bisect_right(starts, position) - 1
            return passages[place] if place >= 0 and position < spans[place][1] else cls()

        for order, (sentence, findings) in enumerate(read):
            for term in sentence.terms:
                passage = holding(term.start)
                passage.terms.append(term)
                passage.sentence = order
            for finding in findings:
                holding(finding.start).findings.append(finding)
        return passages

    def cued(self, cue: str) -> bool:
        return any(term.role("cue") == cue for term in self.terms)

    def says(self, verdict: str) -> bool:
        return any(finding.verdict == verdict for finding in self.findings)


def guess_labels(passages: list[Passage]) -> list[Label]:
    labels: list[Label] = []
    fallen: Finding | None = None  # the false statement that the claims so far lean on
    for passage in passages:
        follows = bool(passage.terms) and passage.terms[0].role("cue") == "follows"
        if fallen and follows and not passage.says("supported"):
            labels.append(fallen.label)
        else:
            labels.append(_by_wording(passage))
            fallen = None
        fallen = next((finding for finding in passage.findings if finding.sweeping), fallen)
    return labels


def _by_wording(passage: Passage) -> Label:
    if passage.cued("invented") and any(term.number for term in passage.terms):
        return "H"
    doubted = {finding.label for finding in passage.findings if finding.verdict == "unchecked"}
    if "H" in doubted:
        return "H"
    if passage.findings:
        return "R" if doubted == {"R"} and not passage.says("supported") else "T"
    aside = sum(term.mood == ASIDE for term in passage.terms) > len(passage.terms) / 2
    on_the_data = passage.cued("data") or any(term.has("thing", "measure", "noun", "trait") for term in passage.terms)
    return "T" if on_the_data and not aside else "R"
