"""Read a question as typed queries."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from groundway.facts.query import Assertion, Query, Selection
from groundway.facts.source import Source
from groundway.language.reading.conditions import limit_of, selection_of, walk_of, when_of
from groundway.language.reading.figures import figure_query, level_assertions, number_assertions
from groundway.language.reading.languages import foreign_language
from groundway.language.reading.meaning import Meaning, Part
from groundway.language.reading.mentions import Mention, mentions_of, unspoken_mention
from groundway.language.reading.sentences import Sentence, read_sentences
from groundway.language.reading.statements import ROUND_THE_CORNER_M, is_one_place, query_for, tests_of

NEAREST_FEW = 3  # "the nearest cafés", with no number
_FOLLOWS_ON = ("and", "what about", "how about", "and what about", "and how about", "or", "same for", "ok and")


@dataclass(frozen=True)
class Reading:
    """What a question asks. `checks` are the yes-or-no questions that no query holds: "Is Spar the nearest?".

    `unread` has the words that may be conditions and were not understood, and `language` is set if it is not English.
    """

    queries: tuple[Query, ...] = ()
    checks: tuple[Assertion, ...] = ()
    unread: tuple[str, ...] = ()
    language: str | None = None
    patterns: tuple[str, ...] = ()


@dataclass
class _Context:
    """What "it", "them" and "and within ten minutes?" refer to."""

    previous: Query | None
    subject: Selection | None
    origin: Selection | None = None
    queries: list[Query | Assertion] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    patterns: list[str] = field(default_factory=list)

    def add(self, queries: Sequence[Query | Assertion], parts: Sequence[Part]) -> None:
        self.queries += queries
        self.patterns += [name for part in parts for name in part.patterns]


def read_question(
    text: str, source: Source, *, previous: Query | None = None, subject: Selection | None = None
) -> Reading:
    """`previous` is the last query of the conversation, and `subject` the place that its answer led with."""
    if language := foreign_language(text):
        return Reading(language=language)
    return _by_patterns(text, source, _Context(previous, subject))


def _by_patterns(text: str, source: Source, context: _Context) -> Reading:
    sentences = read_sentences(text, source, from_user=True)
    background: list[tuple[Sentence, Mention]] = []
    for sentence in sentences:
        _read_figures(sentence, context)
        for mention in mentions_of(sentence, may_refer=context.previous is not None):
            if _is_only_a_start(mention, sentence):
                context.origin = selection_of(mention.picks)
            elif mention.mood == "asked" and not _is_background(mention, sentence):
                _read_mention(mention, sentence, context)
            elif mention.head.role != "pronoun":
                background.append((sentence, mention))
                context.previous, context.subject = (
                    query_for(mention, (mention.subject or mention).picks, ask="nearest"),
                    None,
                )
    if not context.queries:
        _read_without_a_place(sentences, background, context)
    asked = dict.fromkeys(_from(each, context.origin) for each in context.queries)
    return Reading(
        queries=tuple(each for each in asked if isinstance(each, Query)),
        checks=tuple(each for each in asked if isinstance(each, Assertion)),
        unread=tuple(dict.fromkeys(context.unread)),
        patterns=tuple(dict.fromkeys(context.patterns)),
    )


def _from(asked: Query | Assertion, origin: Selection | None) -> Query | Assertion:
    if isinstance(asked, Assertion):
        return asked.model_copy(update={"query": _from(asked.query, origin)})
    return asked.but(origin=asked.origin or origin)


def _is_only_a_start(mention: Mention, sentence: Sentence) -> bool:
    """ "I'm staying at the Ritz." and "And from the station?"."""
    marks = [part for part in mention.parts if part.meaning.get("origin")]
    asks = mention.says.get("ask") not in (None, "what") or mention.all.keys() & {"walk", "near", "nearest"}
    return bool(marks) and not asks and mention.head.role != "pronoun" and not mention.origin


def _is_background(mention: Mention, sentence: Sentence) -> bool:
    """ "I need a pharmacy, which is the closest?" asks once."""
    return (
        "ask" not in mention.says
        and any(part.role == "ask" and part.first > mention.head.first for part in sentence.parts)
        and not mention.all.keys() & {"nearest", "walk"}
    )


def _read_figures(sentence: Sentence, context: _Context) -> None:
    for at, part in enumerate(sentence.parts):
        if part.role != "figure" or sentence.mood(part) != "asked" or part.meaning.get("hint"):
            continue
        if any(each.role == "kind" for each in sentence.parts[at + 1 : at + 2]):
            continue
        opener = next((each for each in reversed(sentence.parts[:at]) if each.role in ("ask", "stop")), None)
        is_yes_or_no = opener is not None and opener.meaning.get("ask") in ("whether", "exists")
        assertions = (number_assertions(part.meaning) or level_assertions(part.meaning)) if is_yes_or_no else ()
        walks = [each.meaning for each in sentence.parts[at + 1 : at + 4] if each.role == "walk"]
        limit = limit_of(walk_of(walks[0])) if walks else None
        context.add(assertions[:1] or [figure_query(part.meaning).but(**limit or {})], [part])
        context.unread += [
            sentence.spelled(each)
            for each in sentence.parts[at + 1 : at + 4]
            if each.role in ("unknown", "unmapped", "name")
        ]


def _read_without_a_place(
    sentences: Sequence[Sentence], background: Sequence[tuple[Sentence, Mention]], context: _Context
) -> None:
    """A broad question, a follow-up, or else a question about what was only stated."""
    topics = [(sentence, each) for sentence in sentences for each in sentence.overlays if each.role == "topic"]
    asked = [(s, each) for s, each in topics if s.mood(each) == "asked"] or topics
    last = sentences[-1] if sentences else None
    follow_up = unspoken_mention(last) if last else None
    is_follow_up = (
        follow_up
        and context.previous
        and follow_up.all.keys() - {"ask", "near", "exists"}
        | ({"ask"} if follow_up.all.get("ask") in ("nearest", "count", "list", "attribute") else set())
    )
    if last and follow_up and is_follow_up and not (asked and follow_up.unread):
        _read_mention(follow_up, last, context)
    elif asked:
        _read_topics([each for _, each in topics], [each for _, each in asked], sentences, context)
    elif (
        last
        and follow_up
        and follow_up.all.get("ask") in ("what", "list", "commonest")
        and not follow_up.unread
        and follow_up.all.keys() & {"walk", "near", "open", "nearest", "street", "wheelchair"}
    ):
        _read_mention(
            replace(follow_up, head=replace(follow_up.head, role="kind"), picks={"kinds": (), "plural": True}),
            last,
            context,
        )
    elif context.origin and context.previous:
        context.add([context.previous.but(origin=None)], [])
    else:
        for sentence, mention in background:
            _read_mention(replace(mention, says={}, unread=[], picks=_unasserted(mention.picks)), sentence, context)
        if last and (follow_up and follow_up.unread):
            context.unread += [last.spelled(part) for part in follow_up.unread]


def _unasserted(picks: Meaning) -> Meaning:
    return {slot: value for slot, value in picks.items() if slot not in ("count", "amount", "only")}  # type: ignore[return-value]


def _read_topics(
    topics: Sequence[Part], asked: Sequence[Part], sentences: Sequence[Sentence], context: _Context
) -> None:
    names = list(dict.fromkeys(each.meaning["topic"] for each in (*asked, *topics)))
    names = [name for name in names if name != "overview"] or names
    context.add([Query(ask="summary", topic=name) for name in names[:2]], topics)
    for sentence in sentences:
        odd = (part for part in sentence.parts if part.role == "unmapped" and sentence.mood(part) == "asked")
        context.unread += [
            sentence.spelled(part) for part in odd if not any(t.first <= part.first < t.end for t in topics)
        ]


def _read_mention(mention: Mention, sentence: Sentence, context: _Context) -> None:
    if mention.head.role == "pronoun":
        mention = _referred_to(mention, context)
    queries = list(_queries(mention, sentence, context))
    context.add(queries, [*mention.parts, *(mention.origin.parts if mention.origin else ())])
    odd = sorted({*map(_span, (*mention.narrowed, *mention.unread, *_not_held(mention, queries)))})
    context.unread += [sentence.spelled(Part("unknown", first, end, {})) for first, end in odd]
    if queries:
        last = queries[-1]
        context.previous, context.subject = last.query if isinstance(last, Assertion) else last, None


def _span(part: Part) -> tuple[int, int]:
    return part.first, part.end


def _not_held(mention: Mention, queries: Sequence[Query | Assertion]) -> Iterator[Part]:
    """Conditions that were read, but that the queries have no place for."""
    if any(isinstance(each, Assertion) for each in queries):
        return
    for part in mention.parts:
        meaning = part.meaning
        is_far = "walk" in meaning and limit_of(walk_of(meaning)) is None
        is_hours = (meaning.get("open") is False or meaning.keys() & {"closes"}) and mention.says.get(
            "ask"
        ) != "attribute"
        is_negated = meaning.get("negated") and mention.says.get("ask") not in ("exists", "whether")
        if (
            is_far
            or is_hours
            or is_negated
            or part.role == "direction"
            or (meaning.get("subtype") and meaning.get("kinds"))
        ):
            yield part


def _referred_to(mention: Mention, context: _Context) -> Mention:
    """ "It" is the place that the last answer led with; "them" and "the nearest" are the last question's places."""
    previous, said = context.previous or Query(), mention.all
    is_it = (
        mention.head.end > mention.head.first
        and not said.keys() & {"many", "nearest", "count"}
        and said.get("ask") not in ("count", "list", "exists")
        and "article" not in said
    )
    is_it = is_it or (said.get("ask") in ("attribute", "nearest") and not said.keys() & {"many", "nearest"})
    selection = (context.subject if is_it else None) or previous.selection()
    if previous.ask in ("open", "attribute") or selection.name:
        selection = selection.but(open=None)
    picks: Meaning = {"given": selection, "plural": not is_it and not selection.name and "nearest" not in said}
    if selection.name:
        picks["name"] = selection.name
    elif is_it:
        picks |= {"nearest": True, "rank": {"value": previous.nth}}
    if said.get("next"):
        picks["rank"] = {"value": previous.nth + (previous.limit or 1 if previous.ask == "nearest" else 1)}
    context.origin = context.origin or (None if mention.origin else previous.origin)
    return replace(mention, picks=picks, says=said)


def _queries(mention: Mention, sentence: Sentence, context: _Context) -> Iterator[Query | Assertion]:
    said, ask = mention.all, mention.says.get("ask")
    limit = limit_of(walk_of(said)) or ({"within_m": ROUND_THE_CORNER_M} if said.get("near") == "close" else {})
    follows_on = context.previous and (mention.head.role == "pronoun" or _follows_on(sentence))
    if follows_on and context.previous and not limit and (said.get("many") or ask in (None, "what", "count", "list")):
        limit = (
            {name: getattr(context.previous, name) for name in ("within_m", "within_min")}
            if "nearest" not in said
            else {}
        )
    if ask in ("whether", "exists") and (checks := _yes_or_no(mention)):
        yield from checks
    elif mention.other:
        is_count = said.get("compare") not in ("nearer", "farther")
        yield query_for(
            mention,
            mention.picks,
            ask="count" if is_count else "nearer",
            other=selection_of(mention.other.picks),
            **limit,
        )
    elif said.get("compare") == "commonest" or ask == "commonest":
        yield query_for(mention, said, ask="commonest", **limit)
    elif ask == "attribute":
        yield _attribute(mention)
    elif _asks_what_is_around(mention):
        yield Query(ask="list", origin=selection_of(mention.picks), **limit)
    elif follows_on and context.previous and ask in (None, "what") and "nearest" not in said and not said.get("many"):
        yield _like_before(mention, context.previous, limit)
    else:
        yield from _plain_queries(mention, ask, limit)


def _follows_on(sentence: Sentence) -> bool:
    return any(
        " ".join(token.word for token in sentence.tokens[:size]) in _FOLLOWS_ON for size in (1, 2, 3)
    ) and not any(
        part.role in ("be", "exists") or part.meaning.get("ask") not in (None, "what") for part in sentence.parts
    )


def _yes_or_no(mention: Mention) -> list[Query | Assertion]:
    """ "Is Spar open?" and "Are there over five bars?" are statements, but for their order."""
    is_plain = not (is_one_place(mention) or mention.other or mention.all.keys() & {"count", "compare"})
    is_the_one = mention.picks.get("article") == "the" and not mention.picks.get("plural")
    if (is_plain and not is_the_one and mention.all.get("amount") in (None, "none", "several")) or mention.unread:
        return []
    if mention.other and any(part.role == "join" for part in mention.parts):
        return []
    # "Is the nearest bank open?" has its verb first, so all that follows the noun is said of it.
    after: Meaning = {}
    for part in mention.parts:
        if part.first > mention.head.first and not mention.subject and part.role in ("hours", "quality", "street"):
            after |= part.meaning
    picks: Meaning = {slot: value for slot, value in mention.picks.items() if slot not in after}  # type: ignore[assignment]
    stated = replace(mention, picks=picks, says=mention.says | after | {"exists": True}, narrowed=[])
    assertions = [test.about for test in tests_of(stated, from_user=True)]
    return [each.query if each.query.ask in ("open", "exists") and not each.negated else each for each in assertions]


def _attribute(mention: Mention) -> Query:
    said = mention.all
    if said["attribute"] != "opening_hours":
        return query_for(mention, (mention.subject or mention).picks, ask="attribute", attribute=said["attribute"])
    days: Meaning = {slot: said[slot] for slot in ("days", "last_day", "any_day", "in_days") if slot in said}  # type: ignore[literal-required, assignment]
    return query_for(
        mention, (mention.subject or mention).picks, ask="attribute", attribute="opening_hours", open=when_of(days)
    )


def _asks_what_is_around(mention: Mention) -> bool:
    is_origin = any(part.meaning.get("origin") for part in mention.parts)
    return is_origin and mention.says.get("ask") == "what" and not mention.origin and "nearest" not in mention.all


def _like_before(mention: Mention, previous: Query, limit: dict[str, Any]) -> Query:
    """ "And bars?", "What about Sundays?": the last question, with what has changed."""
    said = mention.all
    new = {name: value for name, value in selection_of(said) if value not in (None, ())}
    if mention.head.role != "pronoun":
        new = {"kinds": (), "name": None, "cuisine": None, "street": None, "nth": 1} | new
    if previous.ask in ("figure", "cluster", "summary", "nearer", "commonest"):
        return query_for(mention, said, ask="nearest" if "name" in said else "list", **limit)
    query = previous.but(**new | {"origin": query_for(mention, {}).origin or previous.origin, "other": None})
    if "walk" in said:
        query = query.but(**{"within_m": None, "within_min": None} | limit)
        return query.but(ask="exists") if previous.ask in ("nearest", "open", "attribute") else query
    return query.but(ask="nearest") if query.name and query.ask in ("count", "list") else query


def _plain_queries(mention: Mention, ask: str | None, limit: dict[str, Any]) -> Iterator[Query]:
    said = (mention.subject.picks | mention.all) if mention.subject else mention.all
    if "opens" in said:
        said = said | {"at": said["opens"]}
    query = query_for(mention, said, **limit)
    is_plural, number = bool(said.get("plural")), said.get("count", {}).get("value")
    how_many = min(max(int(number), 1), 1000) if number else None
    if (
        any(mention in each.listed_with for each in [mention.listed_under] if each)
        and mention.listed_under
        and _is_joint(mention.listed_under, ask)
    ):
        return
    if mention.listed_with and _is_joint(mention, ask):
        query = query.but(
            kinds=tuple(
                dict.fromkeys(k for each in (mention, *mention.listed_with) for k in each.picks.get("kinds", ()))
            )
        )
    if ask == "count":
        yield query.but(ask="count")
    elif "nearest" in said or (ask == "nearest" and not (is_plural and limit)):
        few = how_many or (NEAREST_FEW if is_plural and not query.name else None)
        yield query.but(ask="nearest", limit=few)
    elif ask in ("exists", "whether"):
        yield query.but(ask="exists")
    elif query.name and not limit:
        yield query.but(ask="nearest")
    elif is_plural or limit or ask == "list":
        yield query.but(ask="list", limit=how_many)
    else:
        yield query.but(ask="nearest")


def _is_joint(first: Mention, ask: str | None) -> bool:
    """ "How many bars and pubs" and "a bar or pub" are one question; "the nearest bank and bakery" are two."""
    is_plain = all(each.picks.keys().isdisjoint({"cuisine", "name"}) for each in (first, *first.listed_with))
    return is_plain and (ask == "count" or first.either)
