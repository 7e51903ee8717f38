"""What a text puts forward about places and figures: all that it states, and what its questions take for granted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from groundway.language.reading.conditions import SET_TIMES, WHEN
from groundway.language.reading.mentions.finding import mentions_of
from groundway.language.reading.mentions.mention import Mention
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
    if sentence.words(part) == "one":  # "One drawback"
        return False
    if part.role != "name":
        return not _CONDITIONS.isdisjoint(part.meaning) or part.role == "unmapped" or sentence.words(part)[0].isdigit()
    # Not "in the heart of Soho", nor a sentence's first word that only looks like a name.
    is_a_setting = sentence.tokens[part.first - 1].word in ("in", "of") and "looks_like_a_place" not in part.meaning
    return not is_a_setting and (part.end > 1 or part.meaning["mapped"])


def _put_forward(mention: Mention, sentence: Sentence) -> Mention | None:
    if mention.mood == "asked" and sentence.from_user:
        return taken_for_granted(mention, sentence)
    if sentence.from_user and not mention.has("open", "opens", "closes", "always"):  # "We go to Spar on Sunday."
        mention = replace(mention, picks=without(mention.picks, *WHEN), says=without(mention.says, *WHEN))
    is_beyond_doubt = mention.picks.keys() & {"nominal", "count"} or mention.picks.get("amount") == "none"
    return mention if mention.mood == "stated" and (is_beyond_doubt or not mention.clouded) else None


def _statement(test: Test, mention: Mention, sentence: Sentence) -> Statement:
    """A premise is only its own phrase, but a claim is right only if all of it was read."""
    odd = [*mention.narrowed, *(() if sentence.from_user else mention.unread)]
    unread = sentence.spelled_runs(odd)
    parts = sorted([*mention.parts, *(mention.origin.parts if mention.origin else ())], key=lambda part: part.first)
    patterns = tuple(dict.fromkeys(name for part in parts for name in part.patterns))
    test = replace(test, proofs=()) if unread else test
    return Statement(*sentence.span(*parts), sentence.span(mention.head)[0], test, patterns, unread, (*parts, *odd))
