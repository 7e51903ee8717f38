"""Which of a sentence's figures it puts forward as true of this place."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from groundway.facts.query import Query
from groundway.language.reading.figures import level_assertions, number_assertions
from groundway.language.reading.mentions.attaching import ODD
from groundway.language.reading.parsing.meaning import Part
from groundway.language.reading.parsing.sentences import Sentence
from groundway.language.reading.stating.statement import Statement, Test, exactly
from groundway.language.reading.tokens import MARKS

LARGEST_PARTY = 50  # fewer people than this are a household or a group, unless they are said to be here
_PASSED_OVER = ("filler", "determiner", "be", "exists", "adjective", "figure", "join", "stop")
_ONLY_COUNTS = ("figure.residents", "figure.buildings")


def figure_statements(sentence: Sentence) -> Iterator[Statement]:
    for at, part in enumerate(sentence.parts):
        if (
            part.role == "figure"
            and _is_put_forward(sentence, at)
            and (negated := _is_denied(sentence, at)) is not None
        ):
            for statement in (*_numbers(sentence, at, negated), *_levels(sentence, part, negated)):
                yield replace(statement, parts=(part,))
    yield from _clusters(sentence)


def _numbers(sentence: Sentence, at: int, negated: bool) -> Iterator[Statement]:
    part, after = sentence.parts[at], sentence.parts[at + 1 : at + 3]
    assertions = number_assertions(part.meaning, negated and "level" not in part.meaning)
    is_a_rate = part.first > 0 and sentence.tokens[part.first - 1].word in ("per", "/", "every")
    if not assertions or is_a_rate or _is_a_party(sentence, part, after):
        return
    start, end = sentence.span(part)
    digits = (token.start for token in reversed(sentence.tokens[part.first : part.end]) if token.word[0].isdigit())
    # "700 residents own a car" counts only some of them.
    is_of_some = after and after[0].role in ODD and part.patterns[0] in _ONLY_COUNTS and not sentence.from_user
    test = Test(assertions[0]) if is_of_some else Test.any_of(*assertions)
    yield Statement(
        start, end, next(digits, start), test, part.patterns, sentence.spelled_runs(after[: bool(is_of_some)])
    )


def _is_a_party(sentence: Sentence, part: Part, after: Sequence[Part]) -> bool:
    """ "We are 5 people"."""
    is_small = part.patterns[0] == "figure.residents" and part.meaning["stated"]["value"] < LARGEST_PARTY
    return is_small and not any(each.role == "near" or sentence.words(each) in ("live", "living") for each in after)


def _levels(sentence: Sentence, part: Part, negated: bool) -> Iterator[Statement]:
    start, end = sentence.span(part)
    levels = level_assertions(part.meaning, negated)
    if levels and not part.meaning.get("hint"):
        yield Statement(start, end, start, Test.any_of(*levels), part.patterns)
    elif levels and not levels[0].negated:
        # A brief doesn't measure noise: "calm" is never right, and is wrong only at the far end of the scale.
        far_end = levels[0].model_copy(update={"level": -2 * (levels[0].level or 0), "negated": True})
        yield Statement(start, end, start, Test(levels[0], (), (far_end,), hint=True), part.patterns)


def _is_put_forward(sentence: Sentence, at: int) -> bool:
    """A question takes "the density of 5,000" and "for 900 residents" for granted, but not "is it dense?"."""
    part = sentence.parts[at]
    mood = sentence.moods[part.first] if sentence.mood(part) != "aside" else "aside"
    if mood != "asked" or not sentence.from_user or not at:
        return mood == "stated"
    earlier = [each for each in _clause(sentence.parts, at) if each.first < part.first]
    words, asks = [sentence.words(each) for each in earlier], [each.meaning.get("ask") for each in earlier]
    is_definite = any(each.meaning.get("article") in ("the", "every") for each in earlier[-2:]) and "this" not in words
    is_its_predicate = "whether" in asks[-2:] and "be.verb" not in part.patterns and len(earlier) <= 2
    if "stated" in part.meaning:
        is_open = any(asks) and not {"whether", "exists", "list"} & set(asks) and not {"would", "could"} & set(words)
        return (is_definite and not is_its_predicate) or is_open or words[-1:] == ["for"]
    return is_definite and not is_its_predicate and not part.meaning.get("hint") and part.patterns[0] != "figure.trait"


def _is_denied(sentence: Sentence, at: int) -> bool | None:
    """None if a negation further back leaves that unclear."""
    is_adjacent = True
    for place in reversed(range(at)):
        part = sentence.parts[place]
        if part.role == "not" or part.meaning.get("amount") in ("none", "lack", "hardly"):
            return True if is_adjacent and "clouds" not in part.meaning else None
        if part.role == "figure" and part.meaning.get("negated"):
            return is_adjacent  # "not sparse or low-density"
        if part.role == "kind" or (
            sentence.tokens[part.first].word in MARKS and not _parts_adjectives(sentence, place)
        ):
            break
        if part.role == "stop" and sentence.words(part) != ",":
            break
        is_adjacent = is_adjacent and part.role in _PASSED_OVER
    return False


def _parts_adjectives(sentence: Sentence, at: int) -> bool:
    """The comma of "not a calm, low-density area"."""
    before, comma, after = sentence.parts[at - 1], sentence.parts[at], sentence.parts[at + 1]
    is_an_adjective = before.role in ("figure", "unknown") and "stated" not in before.meaning
    return at > 0 and sentence.words(comma) == "," and is_an_adjective and after.role in ("figure", "unknown")


def _clause(parts: Sequence[Part], at: int) -> Sequence[Part]:
    first = next((each + 1 for each in reversed(range(at)) if parts[each].role == "stop"), 0)
    return parts[first : next((each for each in range(at, len(parts)) if parts[each].role == "stop"), len(parts))]


def _clusters(sentence: Sentence) -> Iterator[Statement]:
    """ "The shops cluster to the west". The brief's clusters are of all destinations together, not of one kind."""
    for cue in (each for each in sentence.overlays if each.meaning.get("cue") == "clusters"):
        at = next(at for at, part in enumerate(sentence.parts) if part.end > cue.first)
        clause = _clause(sentence.parts, at)
        side = next((part.meaning["direction"] for part in clause if part.role == "direction"), None)
        denied = any(part.role == "not" or part.meaning.get("amount") == "none" for part in clause)
        one_kind = any(part.meaning.get("kinds") not in (None, (), ("shop",)) for part in clause)
        if sentence.mood(cue) == "stated" and bool(side) != denied and not one_kind:
            built = any(token.word in ("building", "built") for token in sentence.tokens)
            query = Query(ask="cluster", figure="coverage" if built else "destinations")
            test = exactly(query, text=side, negated=denied)
            yield Statement(*sentence.span(*clause), sentence.span(cue)[0], test, cue.patterns)
