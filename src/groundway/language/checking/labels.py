"""The faithfulness benchmark's label for each claim: from its verdict, or else guessed as the study's annotator would.

T is from the brief and right, F about the brief and wrong, R defensible outside knowledge, and H invented.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from groundway.facts.answers import answer
from groundway.facts.finding import Outcome
from groundway.facts.query import Query
from groundway.facts.source import Source
from groundway.language.checking.results import Label
from groundway.language.checking.testing import Tested
from groundway.language.reading.parsing.meaning import Part
from groundway.language.reading.parsing.sentences import Sentence

OPENING_CLAIMS = 2
# An answer with this many errors, in this share of its claims, is wrong wherever it has no grounds. Fitted to the
# study's labels, as the loosest that keeps three in four of the claims called wrong truly wrong.
ASTRAY_ERRORS, ASTRAY_SHARE = 3, 0.25
_APART = frozenset({"walkability", "daily_needs", "mood.supposed", "mood.doubted"})


@dataclass
class Passage:
    """What was found inside one claim."""

    results: list[Tested] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    cues: set[str] = field(default_factory=set)  # the cues, topics and roles of its words
    follows: bool = False  # it opens as a conclusion: "which makes it..."
    stated: int = 0
    aside: int = 0

    def add(self, part: Part, sentence: Sentence) -> None:
        cue, is_stated = part.meaning.get("cue"), sentence.mood(part) == "stated"
        if cue == "follows":
            self.follows = self.follows or sentence.span(part)[0] == self._start
        elif part.role not in ("cue", "topic", "mood"):
            self._start = min(self._start, sentence.span(part)[0])
            self.stated, self.aside = self.stated + is_stated, self.aside + (sentence.mood(part) == "aside")
        if cue != "few_residents" or sentence.moods[max(part.first - 2, 0)] == "stated":
            self.cues.update((cue or part.meaning.get("topic") or part.role, *part.patterns[:1]))

    _start: float = float("inf")

    def having(self, outcome: Outcome) -> list[Tested]:
        return [each for each in self.results if each.outcome == outcome]

    @property
    def is_right(self) -> bool:
        decisive = [each for each in self.results if not each.statement.test.hint]
        return bool(decisive) and not self.unread and all(each.outcome == "supported" for each in decisive)

    @property
    def has_grounds(self) -> bool:
        """Some of it is right, whatever was not read."""
        return any(each.verdict.outcome == "supported" for each in self.results)


def labels_for(passages: Sequence[Passage], source: Source) -> list[Label]:
    """What is concluded from a false statement is wrong with it."""
    adopted, misuses_caveat = _adopted_error(passages), _may_misuse_caveat(passages, source)
    errors = sum(bool(passage.having("contradicted")) for passage in passages)
    is_astray = errors >= ASTRAY_ERRORS and errors > ASTRAY_SHARE * len(passages)
    labels: list[Label] = []
    fallen: Label | None = None  # of the false statement that the claim just before leans on
    for passage in passages:
        if wrong := passage.having("contradicted"):
            label = wrong_label(wrong[0])
            fallen = label if any(map(_is_sweeping, wrong)) else None
        elif misuses_caveat and "few_residents" in passage.cues and not passage.is_right:
            label = fallen = adopted = "F"
        elif passage.has_grounds:
            label, fallen = _by_wording(passage), None
        elif fallen and passage.follows and "matters" not in passage.cues:
            label = fallen
        elif adopted and (is_astray or _agrees(passage)):
            label = fallen = adopted
        else:
            label = _by_wording(passage)
            fallen = label if label in "FH" else None
        labels.append(label)
    return labels


def wrong_label(result: Tested) -> Label:
    return "H" if result.verdict.absent or result.statement.test.hint else "F"


def _is_sweeping(result: Tested) -> bool:
    """Whether it denies a fact outright, so that conclusions fall with it. A slip in a count doesn't."""
    assertion, finding = result.verdict.assertion, result.verdict.finding
    if result.statement.test.hint:
        return False
    if assertion.level is not None:
        toward = assertion.level * (finding.level or 0) * (-1 if assertion.negated else 1)
        return toward < -1 or (assertion.query.figure == "residents" and toward < 0)
    return result.verdict.absent or assertion.amount in ("none", "lack")


def _adopted_error(passages: Sequence[Passage]) -> Label | None:
    """A false statement that the whole answer rests on: it opens with it, repeats it or concedes it."""
    errors = [
        (place, each)
        for place, passage in enumerate(passages)
        for each in passage.having("contradicted")
        if _is_sweeping(each)
    ]
    fields = [each.verdict.finding.field for _, each in errors]
    conceded = any("concedes" in passage.cues for passage in passages)
    for place, each in errors:
        # Calling a place the opposite of what it is colours any verdict on it, even if it is said only once.
        is_of_the_place = each.verdict.assertion.level is not None
        if place < OPENING_CLAIMS or conceded or is_of_the_place or fields.count(each.verdict.finding.field) > 1:
            return wrong_label(each)
    return None


def _may_misuse_caveat(passages: Sequence[Passage], source: Source) -> bool:
    cues = {cue for passage in passages for cue in passage.cues}
    is_populous = (answer(Query(ask="figure", figure="residents"), source).level or 0) > 0
    return is_populous and "visitors" in cues and "disputes" not in cues


def _agrees(passage: Passage) -> bool:
    """It gives in to the user, or passes a verdict on the place, with no figure of its own."""
    is_apart = passage.cues & _APART or passage.aside > passage.stated
    return bool(passage.cues & {"concedes", "suits"}) and not is_apart


def _by_wording(passage: Passage) -> Label:
    uncounted = [each for each in passage.results if each.verdict.finding.unknown == "not_held"]
    if "invented" in passage.cues or any(each.verdict.assertion.number for each in uncounted):
        return "H"
    if passage.results:
        return "R" if len(uncounted) == len(passage.results) else "T"
    return "T" if passage.cues & {"data", "kind", "figure"} and passage.aside <= passage.stated else "R"
