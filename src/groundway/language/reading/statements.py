"""What a text puts forward about places and figures: all that it states, and what its questions take for granted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from groundway.language.reading.assertions import OF_ONE_PLACE, Test, tests_of
from groundway.language.reading.conditions import SET_TIMES, WHEN
from groundway.language.reading.figure_statements import figure_statements
from groundway.language.reading.mentions.finding import mentions_of
from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.parsing.meaning import Meaning, Part, only, without
from groundway.language.reading.parsing.sentences import Sentence
from groundway.language.reading.statement import Statement

_WHERE = ("walk", "within", "near")


def statements_in(sentences: Sequence[Sentence]) -> Iterator[Statement]:
    earlier: Mention | None = None
    for sentence in sentences:
        yield from figure_statements(sentence)
        for found in mentions_of(sentence, may_refer=earlier is not None):
            if (mention := _resolved(found, earlier)) is None:
                continue
            earlier = mention
            if put_forward := _put_forward(mention, sentence):
                yield from (
                    _statement(test, put_forward, sentence) for test in tests_of(put_forward, sentence.from_user)
                )


def loose_ends(sentence: Sentence, statements: Sequence[Statement]) -> Iterator[Part]:
    """Figures, conditions and names that a sentence states, and that none of its statements took in."""
    for part in sentence.parts:
        start, end = sentence.span(part)
        is_taken = any(each.start <= start and end <= each.end for each in statements)
        if not is_taken and sentence.mood(part) == "stated" and _says_something(part, sentence):
            yield part


def _says_something(part: Part, sentence: Sentence) -> bool:
    if part.role == "name":  # not a sentence's first word that only looks like one, nor "in the heart of Soho"
        is_a_setting = sentence.tokens[part.first - 1].word in ("in", "of") and not part.meaning.get(
            "looks_like_a_place"
        )
        return not is_a_setting and (part.end > 1 or part.meaning["mapped"])
    is_a_condition = part.meaning.keys() & ({"stated", "count", *OF_ONE_PLACE, *SET_TIMES} - {"near", "direction"})
    return bool(is_a_condition) or part.role == "unmapped" or sentence.words(part)[0].isdigit()


def _resolved(mention: Mention, earlier: Mention | None) -> Mention | None:
    """ "It opens at nine" is said of the one place that was last spoken of, and "it has none" of the last kind."""
    if mention.subject and mention.subject.head.role == "pronoun":
        named = (earlier.subject or earlier) if earlier and earlier.name else None
        return replace(
            mention, subject=named if mention.has("nearest") or mention.picks.get("article") == "a" else None
        )
    for tied in (each for each in (mention.origin, mention.other) if each and each.head.role == "pronoun"):
        if not (earlier and earlier.is_one_place):
            return None
        tied.picks = (earlier.subject or earlier).picks
    if mention.name and not mention.subject and mention.has("nearest") and earlier and "kinds" in earlier.picks:
        # "There are five cafés, the closest being Roma."
        picks = only(earlier.picks, "kinds", "cuisine") | {"nearest": True}
        return replace(mention, subject=replace(mention), picks=picks, says=mention.all)
    if mention.head.role != "pronoun":
        return mention
    if earlier and mention.picks.get("elided") and not earlier.name:
        return replace(mention, picks=mention.picks | only(earlier.picks, "kinds", "cuisine", "subtype"))
    if not (earlier and earlier.is_one_place and mention.has(*OF_ONE_PLACE, *SET_TIMES)) or mention.is_plural:
        return None
    picks = without((earlier.subject or earlier).picks, *_WHERE) | only(
        earlier.all, *(() if earlier.name else ["nearest"])
    )
    return replace(mention, picks=picks, says=mention.all, origin=mention.origin or earlier.origin)


def _put_forward(mention: Mention, sentence: Sentence) -> Mention | None:
    if mention.mood == "stated":
        return (
            None
            if mention.clouded
            and not mention.picks.keys() & {"nominal", "count"}
            and mention.picks.get("amount") != "none"
            else mention
        )
    if mention.mood != "asked" or not sentence.from_user or mention.head.role == "pronoun":
        return None
    picks = _taken_for_granted(mention)
    narrowed = [part for part in mention.narrowed if part.first < mention.head.first]
    if mention.has("the_only") and any(
        part.role == "restricts" or sentence.words(part) == "that"
        for part in sentence.parts
        if part.first == mention.head.end
    ):
        return None  # "the only café that I like"
    says: Meaning = {"exists": True}
    return (
        picks and replace(mention, picks=picks, says=says, narrowed=narrowed, unread=[], other=None, subject=None)
    ) or None


def _taken_for_granted(mention: Mention) -> Meaning | None:
    """A question's definite phrases: "which of the three parks", "is the library here any good?", "Hotel Lux"."""
    picks, ask = without(mention.picks, "open", "wheelchair", *WHEN), mention.says.get("ask")
    asks_more = bool(
        mention.unread or mention.narrowed or mention.has("open", "wheelchair", "attribute") or mention.judged
    )
    if mention.name:
        named = (mention.subject or mention).picks
        is_a_place = (
            mention.subject or named.get("looks_like_a_place") or ask in ("nearest", "attribute") or mention.has("open")
        )
        is_doubted = ask == "exists" or named.get("article") == "a" or (ask == "whether" and not asks_more)
        return only(named, "name", "mapped") | only(picks, *_WHERE) if is_a_place and not is_doubted else None
    is_definite = picks.get("article") in ("the", "every") or picks.get("nominal")
    if (mention.has("nearest") and "count" in picks) or not (
        is_definite or (ask == "what" and asks_more and not mention.is_plural)
    ):
        return None
    if mention.has("nearest") and not mention.is_plural:
        return None
    if picks.keys() & {"count", "amount", "the_only"}:
        return picks
    is_among = any("determiner.one_of" in part.patterns for part in mention.parts)
    asks_where = ask in ("nearest", "list", "count") or mention.other
    asks_which = ask == "what" and mention.is_plural and not mention.judged
    asks_if_near = (ask == "whether" or asks_which) and mention.has("walk", "near") and not asks_more
    return picks if is_among or not (asks_where or asks_if_near) else None


def _statement(test: Test, mention: Mention, sentence: Sentence) -> Statement:
    """A premise is only its own phrase, but a claim is right only if all of it was read."""
    unread = sentence.spelled_runs([*mention.narrowed, *(() if sentence.from_user else mention.unread)])
    parts = sorted([*mention.parts, *(mention.origin.parts if mention.origin else ())], key=lambda part: part.first)
    return Statement(
        *sentence.span(*parts),
        anchor=sentence.span(mention.head)[0],
        about=test.about,
        proofs=() if unread else test.proofs,
        disproofs=test.disproofs,
        unread=unread,
        patterns=tuple(dict.fromkeys(name for part in parts for name in part.patterns)),
        anywhere=test.anywhere,
    )
