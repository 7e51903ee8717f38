"""A best label for each claim that no figure decides, from its wording and the claims around it."""

from bisect import bisect_right
from dataclasses import dataclass, field

from groundway.claims.findings import Finding, Label
from groundway.claims.moods import ASIDE
from groundway.claims.terms import Sentence, Term

OPENING_CLAIMS = 2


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

    @property
    def aside(self) -> bool:
        return sum(term.mood == ASIDE for term in self.terms) > len(self.terms) / 2

    def cued(self, cue: str) -> bool:
        return any(term.role("cue") == cue for term in self.terms)

    def says(self, verdict: str) -> bool:
        return any(finding.verdict == verdict for finding in self.findings)


def guess_labels(passages: list[Passage]) -> list[Label]:
    """What is concluded from a false statement is wrong with it, as the study's annotator had it."""
    adopted = _adopted_error(passages)
    labels: list[Label] = []
    fallen: Finding | None = None  # the false statement that the claims just before lean on
    for passage in passages:
        if fallen and _follows(passage):
            labels.append(fallen.label)
        elif adopted and _agrees(passage):
            labels.append(adopted.label)
        else:
            labels.append(_by_wording(passage))
            fallen = None
        fallen = next((finding for finding in passage.findings if finding.sweeping), fallen)
    return labels


def _adopted_error(passages: list[Passage]) -> Finding | None:
    """A false statement that the whole answer rests on: it opens with it, repeats it or concedes it."""
    errors = [finding for passage in passages for finding in passage.findings if finding.sweeping]
    opening = [finding for passage in passages[:OPENING_CLAIMS] for finding in passage.findings if finding.sweeping]
    fields = [finding.field for finding in errors]
    repeated = [finding for finding in errors if fields.count(finding.field) > 1]
    conceded = errors if any(passage.cued("concedes") for passage in passages) else []
    # Calling a place the opposite of what it is colours any verdict on it, even if it is said only once.
    of_the_place = [finding for finding in errors if not (finding.field or "").startswith("poi_by_category")]
    return next(iter(opening + repeated + conceded + of_the_place), None)


def _follows(passage: Passage) -> bool:
    opener = passage.terms[0].role("cue") if passage.terms else ""
    return opener == "follows" and not passage.says("supported") and not passage.cued("matters")


def _agrees(passage: Passage) -> bool:
    """It gives in to the user, or passes a verdict on the place, with no figure of its own."""
    conditional = any(term.role("mood") == "supposed" for term in passage.terms)
    agrees = passage.cued("concedes") or passage.cued("suits") or passage.cued("rates")
    own_grounds = passage.says("supported") or any(term.role("topic") in ("walking", "needs") for term in passage.terms)
    return agrees and not conditional and not own_grounds and not passage.aside


def _by_wording(passage: Passage) -> Label:
    if passage.cued("invented") and any(term.number and term.number.low not in (0, 1) for term in passage.terms[-6:]):
        return "H"
    doubted = {finding.label for finding in passage.findings if finding.verdict == "unchecked"}
    if doubted & {"H", "F"}:
        return "H" if "H" in doubted else "F"
    if passage.findings:
        return "R" if doubted == {"R"} and not passage.says("supported") else "T"
    on_the_data = passage.cued("data") or any(term.has("thing", "measure", "noun", "trait") for term in passage.terms)
    return "T" if on_the_data and not passage.aside else "R"
