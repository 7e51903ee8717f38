"""Whether a size word is fair for a figure, once "very", "not" and "than" around it are applied."""

from collections.abc import Iterator

from groundway.claims.facts import MEASURES, Facts
from groundway.claims.findings import Finding, found
from groundway.claims.phrases import SCARCE
from groundway.claims.terms import Sentence
from groundway.claims.vocabulary import scales


def judge_size_word(
    sentence: Sentence, word: int, measure: str, level: int, facts: Facts, *, hint: bool = False
) -> Iterator[Finding]:
    """Apply the words around a size word: "very", "not", "less", "than"."""
    before = sentence.skip(word - 1, -1, "degree", "stronger", "article", "be")
    modifiers = sentence.terms[before + 1 : word]
    if any(term.has("stronger") for term in modifiers) and abs(level) == 1 and not hint:
        level *= 2
    if sentence[before].text in ("less", "least"):
        level = -1 if level > 0 else 1
    negated = _negated(sentence, before)
    if negated is None:
        return
    later = [at for at in sentence.clause(word) if at > word]
    compared = next((at for at in later if sentence[at].has("than") or sentence[at].text == "as"), None)
    if compared is not None and _against_another_place(sentence, compared):
        return
    if not (hint and negated):
        yield from judge_level(sentence, word, measure, level, facts, negated=negated, hint=hint)


def _against_another_place(sentence: Sentence, than: int) -> bool:
    """The brief knows nothing of "Manhattan" or "my street", while "lower than the rest" is a level."""
    baseline = [sentence[at] for at in sentence.clause(than) if than < at <= than + 4]
    if sentence[than].text == "as" and not sentence[than - 2].has("degree"):
        return False
    named = any(term.capital or term.has("personal") or term.text == "where" for term in baseline)
    return named and not any(term.has("baseline") for term in baseline)


def _negated(sentence: Sentence, before: int) -> bool | None:
    """Whether the size word after `before` is denied; None if a negation further back leaves that unclear."""
    at = before
    while sentence[at].has("link", "exists", "degree", "hint", "join") and not sentence[at].has("negation", "mark"):
        at -= 1
    if sentence[at].text == "," and sentence[at - 1].has("hint", "trait"):
        return _negated(sentence, sentence.skip(at - 2, -1, "degree", "article"))
    if sentence[at].has("negation") or sentence[at].role("amount") in ("none", "lack", "hardly"):
        return True
    if sentence[at].text in ("little", "limited", "minimal"):
        return True
    return None if _denied_further_back(sentence, at) else False


def _denied_further_back(sentence: Sentence, place: int) -> bool:
    """ "Nothing suggests a sparse fabric", "it lacks quiet streets, parks and low-density housing"."""
    listed = sentence[place + 1].has("join") or sentence[place].text == ","
    for term in reversed(sentence.terms[: place + 1]):
        if term.has("negation") or term.role("amount") in SCARCE or term.text == "nothing":
            return True
        crosses = term.text in ("suggest", "suggests", "imply", "implies", "that") or (listed and term.text == ",")
        if (term.has("stop") and not crosses) or (listed and term.has("be", "auxiliary")):
            break
    return False


def judge_level(
    sentence: Sentence, word: int, measure: str, level: int, facts: Facts, *, negated: bool = False, hint: bool = False
) -> Iterator[Finding]:
    value = facts.value(measure)
    if value is None or measure not in scales():
        return
    holds = level_holds(measure, value, level, negated=negated)
    rate = facts.value("poi_rate")
    if holds is False and sentence[word].has("size") and measure == "poi_density" and rate is not None:
        # "POI density" is said of the count per resident as often as of that per km².
        holds = False if level_holds("poi_rate", rate, level, negated=negated) is False else None
    if hint:
        holds = False if scales()[measure].level(value) == -2 * level else None
    evidence = facts.sentence(measure)
    partner = {"residents": "density", "density": "residents"}.get(measure)
    if partner and facts.value(partner) is not None:
        evidence = f"{facts.sentence('residents')} {facts.sentence('density')}"
    opposite = level * scales()[measure].level(value) < -1 or (measure == "residents" and (level > 0) == negated)
    yield found(sentence[word], holds, MEASURES[measure].field, evidence, sweeping=opposite)


def level_holds(measure: str, value: float, level: int, *, negated: bool = False) -> bool | None:
    """Whether a level from -2 (very low) to 2 (very high) is fair for a value. A neighbouring band is undecided."""
    scale = scales()[measure]
    actual = scale.level(value)
    if level == 0:
        holds = True if actual == 0 else False if abs(actual) == 2 else None
        return None if negated else holds
    toward = actual if level > 0 else -actual
    if negated:
        return True if toward <= 0 else False if toward >= abs(level) else None
    if toward >= 1:
        return True
    too_low = level > 0 and value < scale.high_is_wrong_below
    return False if toward < 0 or abs(level) == 2 or too_low else None
