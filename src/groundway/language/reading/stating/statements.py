"""What a text puts forward about places and figures: all that it states, and what its questions take for granted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from groundway.language.reading.conditions import SET_TIMES, WHEN
from groundway.language.reading.mentions.finding import mentions_of
from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.mentions.nouns import clauses_of
from groundway.language.reading.parsing.meaning import Part, without
from groundway.language.reading.parsing.sentences import Sentence
from groundway.language.reading.stating.assertions import tests_of
from groundway.language.reading.stating.figure_statements import figure_statements
from groundway.language.reading.stating.one_place import OF_ONE_PLACE
from groundway.language.reading.stating.presupposing import taken_as_a_start, taken_for_granted
from groundway.language.reading.stating.referring import resolved
from groundway.language.reading.stating.statement import Statement, Test

_CONDITIONS = frozenset({"stated", "count", *OF_ONE_PLACE, *SET_TIMES}) - {"near", "direction"}


def statements_in(sentences: Sequence[Sentence]) -> Iterator[Statement]:
    earlier: Mention | None = None
    for sentence in sentences:
        yield from figure_statements(sentence)
        for found in mentions_of(sentence, may_refer=earlier is not None):
            mention = resolved(found, earlier)
            earlier = mention or earlier
            if start := sentence.from_user and mention and mention.origin and taken_as_a_start(mention.origin):
                yield from (_statement(test, start, sentence) for test in tests_of(start, from_user=True))
            if put_forward := mention and _put_forward(mention, sentence):
                for test in tests_of(put_forward, sentence.from_user):
                    yield _statement(test, put_forward, sentence)


def loose_ends(sentence: Sentence, statements: Sequence[Statement]) -> Iterator[Part]:
    """Figures, conditions and names that a sentence states, and that none of its statements took in."""
    taken = {part.first for each in statements for part in each.parts}
    for part in sentence.parts:
        if part.first not in taken and sentence.mood(part) == "stated" and _says_something(part, sentence):
            yield part


def _says_something(part: Part, sentence: Sentence) -> bool:
    if sentence.words(part) == "one" or part.role == "idiom":  # "One drawback", "a 2-bed flat"
        return False
    if part.patterns[:1] == ("hours.when",) and _is_in_chatter(part, sentence):
        return False
    if part.role != "name":
        return not _CONDITIONS.isdisjoint(part.meaning) or part.role == "unmapped" or sentence.words(part)[0].isdigit()
    # Not "in the heart of Soho", nor a sentence's first word that only looks like a name.
    is_a_setting = sentence.tokens[part.first - 1].word in ("in", "of") and "looks_like_a_place" not in part.meaning
    return not is_a_setting and (part.end > 1 or part.meaning["mapped"])


def _is_in_chatter(part: Part, sentence: Sentence) -> bool:
    """Its clause speaks of something else: "Leave the washing until Sunday, as Spar is near"."""
    roles = {each.role for each in next(clause for clause in clauses_of(sentence.parts) if part in clause)}
    return "unknown" in roles and roles.isdisjoint(("kind", "name", "pronoun"))


def _put_forward(mention: Mention, sentence: Sentence) -> Mention | None:
    if mention.mood == "asked" and sentence.from_user:
        return taken_for_granted(mention, sentence)
    if sentence.from_user and _has_only_a_duration(mention, sentence):
        return None
    if sentence.from_user and not mention.has("open", "opens", "closes", "always"):  # "We go to Spar on Sunday."
        mention = replace(mention, picks=without(mention.picks, *WHEN), says=without(mention.says, *WHEN))
    is_beyond_doubt = mention.picks.keys() & {"nominal", "count"} or mention.picks.get("amount") == "none"
    return mention if mention.mood == "stated" and (is_beyond_doubt or not mention.clouded) else None


def _has_only_a_duration(mention: Mention, sentence: Sentence) -> bool:
    """Nothing makes a walk of the time in "we spent two hours at the museum" or "school starts in ten minutes"."""
    walk = next((part for part in mention.parts if part.role == "walk"), None)
    if walk is None or walk.meaning["walk"].get("unit") != "minutes":
        return False
    is_bare = sentence.tokens[walk.end - 1].word in ("minute", "min", "hour") and "within" not in sentence.words(walk)
    clause = next(each for each in clauses_of(sentence.parts) if each[-1].end >= walk.end)
    return is_bare and any(part.role == "unknown" for part in clause)


def _statement(test: Test, mention: Mention, sentence: Sentence) -> Statement:
    """A premise is only its own phrase, but a claim is right only if all of it was read."""
    odd = [*mention.narrowed, *(() if sentence.from_user else mention.unread)]
    odd += [part for part in mention.parts if part.role == "than" and not (mention.other or sentence.from_user)]
    unread = sentence.spelled_runs(odd)
    parts = sorted([*mention.parts, *(mention.origin.parts if mention.origin else ())], key=lambda part: part.first)
    patterns = tuple(dict.fromkeys(name for part in parts for name in part.patterns))
    test = replace(test, proofs=()) if unread else test
    return Statement(*sentence.span(*parts), sentence.span(mention.head)[0], test, patterns, unread, (*parts, *odd))
