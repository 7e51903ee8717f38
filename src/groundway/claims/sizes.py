"""Size words on the scales of `data/measures.toml`: "low density", "huge buildings", "hardly anyone lives here"."""

from collections.abc import Iterator
from dataclasses import replace

from groundway.claims.attribution import describes_the_place, of_another_kind, put_forward
from groundway.claims.facts import Facts
from groundway.claims.findings import Finding
from groundway.claims.levels import judge_level, judge_size_word
from groundway.claims.moods import ASIDE, STATED
from groundway.claims.phrases import SCARCE, lead_of, tail_of
from groundway.claims.terms import Sentence
from groundway.claims.vocabulary import LEVELS, scales

_AMOUNT_LEVELS = {"none": -2, "lack": -1, "hardly": -2, "few": -1, "many": 1, "swarm": 2}
# The measure that an amount, and a size word, speaks of for each noun.
_BY_AMOUNT = {"residents": "residents", "people": "residents", "buildings": "buildings", "streets": "road_length"}
_DENSE_WORDS = frozenset({"dense", "denser", "sparse", "sparser", "thin", "tight"})
_NO_SCALE_WORDS = frozenset({"high", "higher", "highest", "low", "lower", "lowest", "narrow", "great", "poor"})


def check_sizes(sentence: Sentence, facts: Facts) -> list[Finding]:
    findings = list(_size_findings(sentence, facts))
    if sentence.question:
        return findings
    # A sentence that calls one figure both high and low, and is right once, is drawing a contrast.
    right = {finding.field for finding in findings if finding.verdict == "supported"}
    return [finding for finding in findings if finding.verdict != "contradicted" or finding.field not in right]


def _size_findings(sentence: Sentence, facts: Facts) -> Iterator[Finding]:
    used: set[int] = set()
    for place in sentence.having("measure", "noun"):
        yield from _sized_noun(sentence, place, facts, used)
        yield from _amount_of_noun(sentence, place, facts)
        yield from _amount_of_open_ground(sentence, place, facts)
    for place, term in enumerate(sentence.terms):
        if term.number and sentence[place + 1].has("be"):
            yield from _sized_figure(sentence, place, facts, used)
    for place in sentence.having("live"):
        yield from _denied_living(sentence, place, facts)
    for place in sentence.having("trait", "hint"):
        if place not in used:
            yield from _trait(sentence, place, facts)


def _sized_noun(sentence: Sentence, place: int, facts: Facts, used: set[int]) -> Iterator[Finding]:
    """ "A high density", "the density of 5,224 is high", "the buildings are huge"."""
    for word in (_size_before(sentence, place), _size_after(sentence, place)):
        if word is None or word in used:
            continue
        measure = _measure_sized(sentence, place, word)
        if measure in scales() or (word < place and sentence[place].role("noun") != "land"):
            used.add(word)
        if measure and put_forward(sentence, word, place) and not of_another_kind(sentence, word, place):
            yield from judge_size_word(sentence, word, measure, LEVELS[sentence[word].role("size")], facts)


def _sized_figure(sentence: Sentence, place: int, facts: Facts, used: set[int]) -> Iterator[Finding]:
    """ "The figure of 7,131 is modest": the number tells which measure is meant."""
    word, number = _size_after(sentence, place), sentence[place].number
    meant = [name for name in scales() if number and number.low == facts.value(name) and number.low >= 100]
    if word is not None and word not in used and len(meant) == 1 and sentence[word].mood == STATED:
        yield from judge_size_word(sentence, word, meant[0], LEVELS[sentence[word].role("size")], facts)


def _size_before(sentence: Sentence, place: int) -> int | None:
    word = sentence.skip(place - 1, -1, "neutral", "average")
    if sentence[word].text in ("overall", "residential", "urban"):
        word -= 1
    if not sentence[word].has("size") and sentence[word].unknown and sentence[word - 1].has("size"):
        word -= 1
    return word if sentence[word].has("size") else None


def _size_after(sentence: Sentence, place: int) -> int | None:
    """The size word that is said of the noun, past its figure: "(5,224 per km²), which is quite high"."""
    # "Why are the buildings so large?" has its verb first.
    at, linked = place + 1, sentence[place - 1].has("definite") and sentence[place - 2].has("be")
    if sentence[at].text == "of" and sentence[at + 1].has("thing"):
        return None
    while at < len(sentence):
        at = sentence.after_brackets(at)
        term = sentence[at]
        if term.has("size"):
            describes_next = sentence[at + 1].has("measure", "thing") or (
                sentence[at + 1].unknown and not sentence[at + 1].plural
            )
            return at if linked and not describes_next else None
        if term.has("be", "relative") or term.text in (":", "so", "this"):
            linked = linked or term.has("be") or term.text in ("while", "though", "although", ":", "so", "this")
        elif (term.has("measure") and not sentence[at - 1].number and not sentence[at - 1].has("per", "unit")) or not (
            term.number
            or term.text in (",", "of", "at", "a", "in", "all", "itself", "present", "also", "still", "alone")
            or term.has(*_PAST_A_FIGURE)
        ):
            return None
        at += 1
    return None


_PAST_A_FIGURE = ("unit", "per", "noun", "near", "degree", "stronger", "negation", "only", "measure", "average")


def _measure_sized(sentence: Sentence, place: int, word: int) -> str | None:
    term, size = sentence[place], sentence[word].text
    if measure := term.role("measure"):
        if sentence[place + 1].text == "of" and term.text == "density" and not sentence[place + 2].number:
            return None  # "a high density of cafés" is an amount of cafés
        if measure == "residents" and size in _DENSE_WORDS:
            return "density"
        if measure == "any_footprint":
            return "coverage" if size in _NO_SCALE_WORDS | _DENSE_WORDS else "footprint" if term.plural else None
        return measure
    noun = term.role("noun")
    if noun == "buildings":
        if size in _DENSE_WORDS:
            return "coverage"
        some_only = any(sentence[at].has("amount", "article") or sentence[at].number for at in (word - 1, word - 2))
        many = sentence[word - 1].role("amount") in ("many", "swarm")
        made_of = any(sentence[at].has("whole") for at in range(word - 3, word))
        rare = word < place and tail_of(sentence, place).amount in SCARCE
        whole = (
            (term.plural or sentence[place - 1].text in ("each", "every"))
            and (many or made_of or not some_only)
            and not rare
        )
        return "footprint" if whole and size not in _NO_SCALE_WORDS and not sentence[word].has("amount") else None
    if noun == "streets" and size in _DENSE_WORDS:
        return "road_density"
    counted = noun in ("residents", "people") and sentence[place - 1].number and word > place
    if counted and sentence[place + 1].has("per"):
        return "density" if sentence[place + 2].has("unit") else None
    return "residents" if counted else None


def _amount_of_noun(sentence: Sentence, place: int, facts: Facts) -> Iterator[Finding]:
    """ "Few residents", "hardly anyone lives here", "barely any buildings"."""
    term = sentence[place]
    noun = "residents" if term.role("measure") == "residents" and not term.has("noun") else term.role("noun")
    if noun not in _BY_AMOUNT or term.mood == ASIDE:
        return
    lead, tail = lead_of(sentence, place), tail_of(sentence, place)
    if term.has("measure") and tail.amount not in ("none", "lack", "hardly"):
        return  # a size word before a measure has its own rule
    amount = term.role("amount") or lead.amount or tail.amount
    if amount not in _AMOUNT_LEVELS or lead.narrowed or lead.counted or (term.mood != STATED and not lead.definite):
        return
    verb = sentence[sentence.skip(place + 1, 1, "aside", "degree", "be", "auxiliary", "near")]
    lives = verb.has("live") or (verb.text == "who" and sentence[place + 2].has("live"))
    if noun == "people" and not (
        lives
        or tail.amount
        or (sentence.question and verb.has("stop") and tail.near)
        or sentence[lead.first].has("live")
        or sentence[lead.first - 1].has("live")
    ):
        return
    # "Few residents own cars" and "many buildings are old" don't say how many there are.
    about_existence = lives or lead.exists or lead.definite or tail.amount or tail.near or verb.has("stop", "join")
    if about_existence and not (tail.narrowed and not lives) and not _lives_somehow(sentence, place):
        yield from judge_level(sentence, place, _BY_AMOUNT[noun], _AMOUNT_LEVELS[amount], facts)


def _amount_of_open_ground(sentence: Sentence, place: int, facts: Facts) -> Iterator[Finding]:
    """Much open ground is low coverage. "Little open space" often means few parks, so it is left alone."""
    if sentence[place].role("measure") == "open_share" and sentence[place].mood == STATED:
        lead, tail = lead_of(sentence, place), tail_of(sentence, place)
        if (lead.amount or tail.amount) in ("many", "swarm") and not lead.clouded:
            yield from judge_level(sentence, place, "coverage", -1, facts)


def _denied_living(sentence: Sentence, verb: int, facts: Facts) -> Iterator[Finding]:
    """ "People don't really live here", "it is not a place where anyone lives"."""
    if sentence[verb].text not in ("live", "lives", "reside", "resides") or sentence[verb].mood != STATED:
        return
    first = verb
    while (
        verb - first < 9
        and not sentence[first - 1].has("mark", "turn")
        and sentence[first - 1].role("mood") != "granted"
    ):
        first -= 1
    earlier = sentence.terms[first:verb]
    subject = any(term.role("noun") in ("people", "residents") for term in earlier)
    denied = sum(term.has("negation") for term in earlier) == 1 and not any(term.has("amount") for term in earlier)
    modal = any(term.text in ("can", "would", "should", "to", "all", "most", "who") for term in earlier)
    if (
        subject
        and denied
        and not modal
        and (sentence[verb + 1].has("near", "stop") or sentence[verb + 1].text == "there")
    ):
        yield from judge_level(sentence, verb, "residents", -2, facts)


def _lives_somehow(sentence: Sentence, place: int) -> bool:
    """ "Few people live alone" is about how they live."""
    verb = next((at for at in range(place + 1, place + 4) if sentence[at].has("live")), None)
    if verb is None:
        return False
    following = sentence[verb + 1]
    return following.text in ("alone", "with", "without", "below", "in poverty") or (
        following.text == "in" and sentence[verb + 2].unknown
    )


def _trait(sentence: Sentence, place: int, facts: Facts) -> Iterator[Finding]:
    """A word that states a level by itself. A hint, such as "calm", claims more than any figure holds, so it is H."""
    term = sentence[place]
    measure, level = (term.role("trait") or term.role("hint")).split()
    if describes_the_place(sentence, place):
        for finding in judge_size_word(sentence, place, measure, int(level), facts, hint=term.has("hint")):
            hinted = term.has("hint") and finding.verdict == "contradicted"
            yield replace(finding, label="H", sweeping=False) if hinted else finding
