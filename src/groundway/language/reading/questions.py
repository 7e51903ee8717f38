"""Read a question as typed queries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from groundway.facts.query import Assertion, Query, Selection
from groundway.facts.source import Source
from groundway.language.reading.conditions import limit_of, query_for, selection_of, walk_of
from groundway.language.reading.figures import figure_query, level_assertions, number_assertions
from groundway.language.reading.languages import foreign_language
from groundway.language.reading.mentions.attaching import ODD
from groundway.language.reading.mentions.finding import mentions_of, unspoken_mention
from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.parsing.meaning import Part, without
from groundway.language.reading.parsing.sentences import Sentence, read_sentences
from groundway.language.reading.queries import Asked, not_held, queries_for, referred_to

_MOST_TOPICS = 2
_FOLLOWS_ON = ("and", "or", "what about", "how about", "ok and", "same for")
_CONDITIONS = (
    "walk",
    "open",
    "always",
    "opens",
    "closes",
    "nearest",
    "street",
    "wheelchair",
    "cuisine",
    "compare",
    "many",
)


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


def read_question(
    text: str, source: Source, *, previous: Query | None = None, subject: Selection | None = None
) -> Reading:
    """`previous` is the last query of the conversation, and `subject` the place that its answer led with."""
    sentences = read_sentences(text, source, from_user=True)
    if language := foreign_language(text):
        return Reading(language=language)
    return _Reader(previous, subject).read(sentences) if sentences else Reading()


@dataclass
class _Reader:
    """One question's reading so far, and what "it" and "them" now refer to."""

    previous: Query | None
    subject: Selection | None
    origin: Selection | None = None
    asked: list[Asked] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    patterns: list[str] = field(default_factory=list)
    background: list[tuple[Sentence, Mention]] = field(default_factory=list)  # places that are spoken of, not asked for

    def read(self, sentences: Sequence[Sentence]) -> Reading:
        for sentence in sentences:
            self._read_figures(sentence)
            for mention in mentions_of(sentence, may_refer=self.previous is not None):
                self._take(mention, sentence)
        if not self.asked or any(map(_broad_topics, sentences)):
            self._read_without_a_place(sentences)
        asked = dict.fromkeys(map(self._from_origin, self.asked))
        return Reading(
            queries=tuple(each for each in asked if isinstance(each, Query)),
            checks=tuple(each for each in asked if isinstance(each, Assertion)),
            unread=tuple(dict.fromkeys(self.unread)),
            patterns=tuple(dict.fromkeys(self.patterns)),
        )

    def _take(self, mention: Mention, sentence: Sentence) -> None:
        is_pronoun = mention.head.role == "pronoun"
        if any(_holds(topic, mention.head) for topic in _broad_topics(sentence)):
            return
        if _is_only_a_start(mention):
            self.origin = selection_of(mention.picks)
        elif mention.mood == "asked" and not _is_background(mention, sentence):
            if not is_pronoun or _asks_on(mention, sentence):
                self._ask(mention, sentence)
        elif not is_pronoun:
            self.background.append((sentence, mention))
            self.previous = query_for(mention, (mention.subject or mention).picks, ask="nearest")
            self.subject = None

    def _ask(self, mention: Mention, sentence: Sentence) -> None:
        is_pronoun = mention.head.role == "pronoun"
        if is_pronoun:
            mention = referred_to(mention, self.previous or Query(), self.subject)
            self.origin = self.origin or (self.previous.origin if self.previous else None)
            self.unread += [word for each, said in self.background[-1:] for word in each.spelled_runs(said.narrowed)]
        asked = queries_for(mention, self.previous if is_pronoun or _follows_on(sentence) else None)
        odd = [*mention.narrowed, *mention.unread, *not_held(mention, asked)]
        self._add(
            asked, [*mention.parts, *(mention.origin.parts if mention.origin else ())], sentence.spelled_runs(odd)
        )
        if asked:
            self.previous, self.subject = asked[-1].query if isinstance(asked[-1], Assertion) else asked[-1], None

    def _add(self, asked: Iterable[Asked], parts: Iterable[Part], unread: Iterable[str] = ()) -> None:
        self.asked += asked
        self.patterns += [name for part in parts for name in part.patterns]
        self.unread += unread

    def _from_origin(self, asked: Asked) -> Asked:
        if isinstance(asked, Assertion):
            return asked.model_copy(update={"query": self._from_origin(asked.query)})
        return asked.but(origin=asked.origin or self.origin)

    def _read_figures(self, sentence: Sentence) -> None:
        for at, part in enumerate(sentence.parts):
            after = sentence.parts[at + 1 : at + 4]
            is_asked = part.role == "figure" and sentence.mood(part) == "asked" and not part.meaning.get("hint")
            if not is_asked or (after and after[0].role == "kind"):
                continue
            opener = next((each for each in reversed(sentence.parts[:at]) if each.role in ("ask", "stop")), part)
            is_yes_or_no = opener.meaning.get("ask") in ("whether", "exists")
            checks = (number_assertions(part.meaning) or level_assertions(part.meaning)) if is_yes_or_no else ()
            limit = next((limit_of(walk_of(each.meaning)) for each in after if each.role == "walk"), None)
            odd = sentence.spelled_runs([each for each in after if each.role in (*ODD, "name")])
            self._add(checks[:1] or [figure_query(part.meaning).but(**limit or {})], [part], odd)

    def _read_without_a_place(self, sentences: Sequence[Sentence]) -> None:
        """A follow-up, a broad question, or else a question about what was only spoken of."""
        last, loose = sentences[-1], unspoken_mention(sentences[-1])
        is_whole = not (loose.unread or loose.narrowed or self.asked)
        is_of_any = loose.has(*_CONDITIONS, "near") and (
            loose.all.get("ask") in ("what", "list") or any(each.word == "anything" for each in last.tokens)
        )
        has_topic = any(each.role == "topic" for sentence in sentences for each in sentence.overlays)
        if is_whole and loose.all.get("ask") == "cluster":
            is_built = any(token.word == "building" for token in last.tokens)
            self._add([Query(ask="cluster", figure="coverage" if is_built else "destinations")], loose.parts)
        elif is_whole and loose.has("cuisine"):
            self._ask(_of_kinds(loose, "food"), last)
        elif (
            is_whole
            and self.previous
            and _asks_on(loose, last)
            and not (is_of_any and not loose.has("nearest") and not _follows_on(last))
        ):
            self._ask(loose, last)
        elif is_whole and (
            loose.all.get("ask") == "commonest" or loose.has("compare") or (is_of_any and loose.has(*_CONDITIONS))
        ):
            self._ask(_of_kinds(loose), last)
        elif (
            has_topic
            and loose.all.get("ask") not in ("count", "attribute")
            and not (loose.all.get("ask") == "nearest" and self.background)
        ):
            self._read_topics(sentences)
        elif self.origin and is_whole and not self.background:
            self._add([self.previous.but(origin=None) if self.previous else Query(ask="list")], [])
        else:
            for sentence, mention in self.background:
                self._ask(
                    replace(mention, says={}, unread=[], picks=without(mention.picks, "count", "amount")), sentence
                )
            self.unread += last.spelled_runs([*loose.unread, *loose.narrowed])

    def _read_topics(self, sentences: Sequence[Sentence]) -> None:
        found = [(sentence, each) for sentence in sentences for each in sentence.overlays if each.role == "topic"]
        found.sort(key=lambda each: (each[1].meaning["topic"] == "overview", each[0].mood(each[1]) != "asked"))
        topics = list(dict.fromkeys(each.meaning["topic"] for _, each in found))
        topics = [topic for topic in topics if topic != "overview"] or topics
        self._add([Query(ask="summary", topic=topic) for topic in topics[:_MOST_TOPICS]], [each for _, each in found])
        self.unread += [words for sentence in sentences for words in sentence.spelled_runs(_besides_topics(sentence))]


def _holds(outer: Part, inner: Part) -> bool:
    return outer.first <= inner.first and inner.end <= outer.end


def _broad_topics(sentence: Sentence) -> list[Part]:
    """Those that say more than the kind inside them: "how is the nightlife"."""
    kinds = [part for part in sentence.parts if part.role == "kind"]
    return [
        topic
        for topic in sentence.overlays
        if topic.role == "topic" and sentence.mood(topic) == "asked"
        if any(_holds(topic, kind) and topic.end - topic.first > kind.end - kind.first for kind in kinds)
    ]


def _besides_topics(sentence: Sentence) -> list[Part]:
    """What a broad question asks beyond its topic: "is it safe for children", "are the streets lit for children"."""
    topics = [each for each in sentence.overlays if each.role == "topic"]
    return [
        part
        for before, part in zip(sentence.parts, sentence.parts[1:], strict=False)
        if sentence.mood(part) == "asked" and not any(_holds(topic, part) for topic in topics)
        if part.role == "unmapped"
        or (part.role == "unknown" and (before.role in ("ask", "be") or sentence.words(before) in ("it", "the")))
    ]


def _of_kinds(mention: Mention, *kinds: str) -> Mention:
    return replace(mention, head=replace(mention.head, role="kind"), picks={"kinds": kinds, "plural": not kinds})


def _is_only_a_start(mention: Mention) -> bool:
    """ "I'm staying at the Ritz." and "And from the station?"."""
    is_marked = any(part.meaning.get("origin") for part in mention.parts) and not mention.origin
    asks = mention.says.get("ask") not in (None, "what") or mention.has("walk", "near", "nearest")
    return is_marked and not asks and mention.head.role != "pronoun"


def _is_background(mention: Mention, sentence: Sentence) -> bool:
    """ "I need a pharmacy, which is the closest?" asks once."""
    asks_later = any(part.role == "ask" and part.first > mention.head.first for part in sentence.parts)
    return asks_later and not mention.has("ask", "nearest", "walk", "compare")


def _asks_on(mention: Mention, sentence: Sentence) -> bool:
    """Whether words with no place of their own ask more of the last one. "Is it good for kids?" doesn't."""
    is_a_time = mention.has("days", "at", "in_days", "until", "after", "daytime") and _follows_on(sentence)
    is_named = any(part.role == "called" for part in sentence.parts)
    asks = mention.all.get("ask") in ("nearest", "count", "list", "attribute") and not (
        mention.unread and mention.head.end == mention.head.first
    )
    is_broad = any(each.role == "topic" and each.meaning["topic"] != "wheelchair" for each in sentence.overlays)
    return mention.has(*_CONDITIONS) or is_a_time or is_named or ((asks or mention.has("near")) and not is_broad)


def _follows_on(sentence: Sentence) -> bool:
    """ "And bars?", "What about Sundays?", or just "Sundays?"."""
    words = " ".join(token.word for token in sentence.tokens)
    is_fragment = not any(
        part.role in ("be", "exists") or part.meaning.get("ask") not in (None, "what") for part in sentence.parts
    )
    has_no_place = not any(part.role in ("kind", "name") for part in sentence.parts)
    return is_fragment and (has_no_place or any(words.startswith(f"{each} ") for each in _FOLLOWS_ON))
