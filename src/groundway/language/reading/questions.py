"""Read a question as typed queries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from groundway.facts.query import Assertion, Query, Selection
from groundway.facts.source import Source
from groundway.language.reading.asking.follow_ups import referred_to
from groundway.language.reading.asking.queries import Asked, not_held, queries_for
from groundway.language.reading.asking.told import added_by, afterthought, cuisine_wanted, day_told, limit_told
from groundway.language.reading.asking.topics import besides_topics, is_only_a_topic, summaries, topics_in
from groundway.language.reading.conditions import (
    DAYS_SLOTS,
    SET_TIMES,
    WHEN,
    limit_of,
    query_for,
    selection_of,
    walk_of,
)
from groundway.language.reading.figures import figure_query, level_assertions, number_assertions
from groundway.language.reading.languages import foreign_language
from groundway.language.reading.mentions.attaching import ODD
from groundway.language.reading.mentions.finding import mentions_of, unspoken_mention
from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.parsing.meaning import Meaning, Part, only, without
from groundway.language.reading.parsing.sentences import Sentence, read_sentences
from groundway.language.writing.places import LISTED

_FOLLOWS_ON = ("and", "or", "what about", "how about", "ok and", "now")
_SAME_AGAIN = frozenset({"same", "too", "also", "instead", "well", "then", "ditto", "repeat", "likewise"})
_CONDITIONS = ("walk", "open", "always", "opens", "closes", "street", "wheelchair", "cuisine", "compare", "many")
_MUST_BE_HELD = ("walk", "quality", "street", "compare", "direction", "unmapped")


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
    days: Meaning = field(default_factory=Meaning)  # those last spoken of
    on_wheels: bool = False  # a wheelchair was spoken of
    limits: list[Part] = field(default_factory=list)
    afterthought: list[Part] = field(default_factory=list)
    asked: list[Asked] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    used: list[Part] = field(default_factory=list)
    background: list[tuple[Sentence, Mention]] = field(default_factory=list)  # spoken of, but not asked for

    def read(self, sentences: Sequence[Sentence]) -> Reading:
        self.afterthought = afterthought(sentences)
        closing = sentences[-2:] if self.afterthought else sentences[-1:]
        sentences = sentences[:-1] if self.afterthought else sentences
        strange = _own_subject(sentences)
        if strange:
            self.previous = self.subject = None
        for sentence in sentences:
            self._read_figures(sentence)
            self.on_wheels |= any(part.meaning.get("wheelchair") for part in sentence.parts)
            self.days = day_told(sentence) or self.days
            for mention in mentions_of(sentence, may_refer=self.previous is not None):
                self._take(mention, sentence, asks_later=_leads_up(sentence, sentences[-1]))
            self.limits += limit_told(sentence)
        if any(is_only_a_topic(part, sentence) for sentence in sentences for part in sentence.parts):
            self._read_topics(sentences)
        if not (self.asked or self.unread):
            if strange and not self.background:
                self.unread += strange
            else:
                self._read_without_a_place(sentences)
        asked = dict.fromkeys(map(self._from_origin, self.asked))
        if not any(isinstance(each, Query) and each.topic for each in asked):
            for sentence in closing:
                self._report_left_out(sentence)
            self._report_loose_names(sentences[-1], asked)
        return Reading(
            queries=tuple(each for each in asked if isinstance(each, Query)),
            checks=tuple(each for each in asked if isinstance(each, Assertion)),
            unread=tuple(dict.fromkeys(self.unread)),
            patterns=tuple(dict.fromkeys(name for part in self.used for name in part.patterns)),
        )

    def _take(self, mention: Mention, sentence: Sentence, *, asks_later: bool) -> None:
        is_unwanted = mention.mood == "asked" and mention.has("negated") and not mention.ask  # "I don't want a bar"
        if is_only_a_topic(mention.head, sentence) or is_unwanted:
            return
        if _is_only_a_start(mention):
            self.origin = self.subject = selection_of(self._resolved(mention).picks)
        elif mention.mood == "asked" and not _is_background(mention, sentence, asks_later):
            if not mention.is_pronoun or (self.previous and _asks_on(mention, sentence)):
                self._ask(mention, sentence)
        elif not mention.is_pronoun:
            self.background.append((sentence, mention))
            self.used += mention.parts
            if self.previous and mention.says.keys() == {"negated"}:
                return  # "I meant a pharmacy, not a hospital."
            limit = limit_of(walk_of(mention.all)) if not mention.has("amount", "negated", "count") else None
            self.previous = query_for(mention, mention.place, ask="nearest", **limit or {})
            self.subject = None

    def _resolved(self, mention: Mention) -> Mention:
        if mention.is_pronoun and (self.previous or self.subject):
            return referred_to(mention, self.previous or Query(), self.subject)
        return mention

    def _on_the_day(self, mention: Mention) -> Mention:
        """ "We arrive on Sunday. Will it be open?"."""
        if self.days and mention.has("open", "that_day") and not mention.has(*DAYS_SLOTS, "now", "always"):
            mention.says = self.days | mention.says
        elif mention.has("that_day"):
            mention.unread = [*mention.unread, *(part for part in mention.parts if "that_day" in part.meaning)]
        return mention

    def _ask(self, mention: Mention, sentence: Sentence) -> None:
        follows_on = mention.is_pronoun or _follows_on(sentence) or self._counts_on(mention, sentence)
        if mention.is_pronoun:
            self.origin = self.origin or (self.previous.origin if self.previous else None)
            self.unread += [word for each, said in self.background[-1:] for word in each.spelled_runs(said.narrowed)]
        tied = [each for each in (mention.origin, mention.other) if each]
        adrift = [each.head for each in tied if each.is_pronoun and not (self.previous or self.subject)]
        adrift += [each.head for each in tied if each.picks.get("kinds") == () and each.is_the_one]  # "the venue"
        mention = self._resolved(mention)
        for part in self.afterthought:
            if slots := added_by(part, self.afterthought, mention):
                mention.says = mention.says | slots
                self.used.append(part)
        mention = self._on_the_day(mention)
        mention.picks = cuisine_wanted(mention, [each for _, each in self.background]) | mention.picks
        if mention.has("next") and not mention.has("rank"):  # "the next nearest bank"
            last = 0 if mention.has("or_first") else 1
            last = self.previous.nth if self.previous and self.previous.kinds == mention.picks.get("kinds") else last
            mention.says = mention.says | {"rank": {"value": last + 1}}
        if self.limits and mention.ask != "nearest" and not mention.has("walk", "nearest", "attribute", "compare"):
            mention.says = mention.says | only(self.limits[-1].meaning, "walk", "within")
        if self.on_wheels and _asks_if_it_will_do(mention):
            mention.says = mention.says | {"wheelchair": True}
        if mention.origin and self.origin and mention.origin.is_short_for(self.origin.name):
            mention.origin.picks = {"given": self.origin}
        mention.origin, mention.other = (each and self._resolved(each) for each in (mention.origin, mention.other))
        asked = queries_for(mention, self.previous if follows_on else None)
        if not (mention.ask or follows_on) and sentence.tokens[-1].word == "?":
            asked = [_with_a_yes_or_no(each, mention) for each in asked]
        odd = [*mention.narrowed, *mention.unread, *adrift, *not_held(mention, asked)]
        if any(map(_turns_it_round, odd)):
            asked = []
        self._add(asked, [*mention.parts, *(part for each in tied for part in each.parts)], sentence.spelled_runs(odd))
        if asked:
            self.previous, self.subject = asked[-1].query if isinstance(asked[-1], Assertion) else asked[-1], None

    def _counts_on(self, mention: Mention, sentence: Sentence) -> bool:
        """A bare "Cafés?" after "How many bars are within 200 m?"."""
        is_bare = all(part.role in ("kind", "quality", "stop") for part in sentence.parts)
        return is_bare and mention.is_plural and self.previous is not None and self.previous.ask == "count"

    def _add(self, asked: Iterable[Asked], parts: Iterable[Part], unread: Iterable[str] = ()) -> None:
        self.asked += asked
        self.used += parts
        self.unread += unread

    def _from_origin(self, asked: Asked) -> Asked:
        if isinstance(asked, Assertion):
            return asked.model_copy(update={"query": self._from_origin(asked.query)})
        is_the_start = asked.is_particular and asked.selection() == self.origin  # "I'm at Spar. How far is it?"
        return asked if is_the_start else asked.but(origin=asked.origin or self.origin)

    def _report_left_out(self, sentence: Sentence) -> None:
        """A condition that no place took in is not passed over in silence."""
        asked = [part for part in sentence.parts if part.role in _MUST_BE_HELD and sentence.mood(part) == "asked"]
        asked += [part for part in sentence.parts if part.role == "walk" and sentence.mood(part) == "aside"]
        # "..., or am I going to be lugging bags uphill?" asks nothing more.
        turns = (part.first for part in sentence.parts if part.role == "stop" and sentence.words(part).endswith("or"))
        end = next(turns, len(sentence.tokens)) if self.asked else len(sentence.tokens)
        asked = [part for part in asked if part.first < end]
        left = sentence.spelled_runs(part for part in asked if part not in self.used)
        self.unread += [words for words in left if not any(words in known for known in self.unread)]

    def _report_loose_names(self, sentence: Sentence, asked: Iterable[Asked]) -> None:
        """A place that is named, with nothing said of it, may be the start: "Done with Spar, nearest bar?"."""
        queries = [each.query if isinstance(each, Assertion) else each for each in asked]
        held = {each.name for query in queries for each in (query, query.origin, query.other) if each}
        for spoken_in, mention in self.background if queries else ():
            is_described = without(mention.says, "exists") or mention.unread
            is_loose = mention.head.meaning.get("mapped") and not (is_described or mention.subject)
            if spoken_in is sentence and is_loose and mention.name not in held:
                self.unread.append(sentence.spelled(mention.head))

    def _read_figures(self, sentence: Sentence) -> None:
        for at, part in enumerate(sentence.parts):
            after = sentence.parts[at + 1 : at + 4]
            is_asked = part.role == "figure" and sentence.mood(part) == "asked" and not part.meaning.get("hint")
            if not is_asked or (after and after[0].role == "kind"):
                continue
            opener = next((each for each in reversed(sentence.parts[:at]) if each.role in ("ask", "stop")), part)
            is_yes_or_no = opener.meaning.get("ask") in ("whether", "exists")
            checks = (number_assertions(part.meaning) or level_assertions(part.meaning)) if is_yes_or_no else ()
            walks = [each for each in after if each.role == "walk" and limit_of(walk_of(each.meaning)) and not checks]
            limit = limit_of(walk_of(walks[0].meaning)) if walks else None
            odd = sentence.spelled_runs(each for each in after if each.role in (*ODD, "name") or "town" in each.meaning)
            self._add(checks[:1] or [figure_query(part.meaning).but(**limit or {})], [part, *walks[:1]], odd)

    def _read_without_a_place(self, sentences: Sequence[Sentence]) -> None:
        """A follow-up, a broad question, or else a question about what was only spoken of."""
        last, loose = sentences[-1], unspoken_mention(sentences[-1])
        ask = loose.all.get("ask")
        if not (loose.unread or loose.narrowed) and self._read_loose(loose, last):
            return
        # "My dog is limping. Where do I go?" asks for a place, and not how the area suits dogs.
        is_topic_asked = any(last.mood(topic) == "asked" for topic in topics_in(last))
        asks_for_a_place = ask == "nearest" and (self.background or loose.unread or not is_topic_asked)
        asks_for_a_place = asks_for_a_place or loose.has("nearest")  # "the nearest sports thingy"
        is_broad = ask not in ("count", "attribute") and not asks_for_a_place
        if is_broad and any(map(topics_in, sentences)):
            self._read_topics(sentences)
            return
        is_yes_or_no = ask in ("whether", "exists") or (ask is None and last.tokens[-1].word == "?")
        for sentence, mention in self.background:
            self._ask(_as_a_question(mention, is_yes_or_no), sentence)
        self.unread += last.spelled_runs([*loose.unread, *loose.narrowed])

    def _read_loose(self, loose: Mention, sentence: Sentence) -> bool:
        """Read words that were all understood, but name no place. False if they ask nothing."""
        ask, words = loose.all.get("ask"), {token.word for token in sentence.tokens}
        is_open = (ask in ("what", "list") or "anything" in words) and not _follows_on(sentence)
        is_of_any = is_open and loose.has(*_CONDITIONS, "near", "nearest")  # "What is open now?"
        if ask == "cluster":
            self._add([Query(ask="cluster", figure="coverage" if "building" in words else "destinations")], loose.parts)
        elif loose.all.get("compare") in ("nearer", "farther") and len(pair := self._spoken_of()) == 2:
            self._ask(replace(pair[0], says=loose.says, parts=loose.parts, other=pair[1], either=True), sentence)
        elif ask == "commonest" or loose.all.get("compare") == "commonest":
            self._ask(_of_kinds(loose), sentence)
        elif loose.has("cuisine") and not (self.previous and "restaurant" in self.previous.kinds):
            self._ask(_of_kinds(loose, "food"), sentence)
        elif self.previous and _asks_on(loose, sentence) and (loose.has("nearest", "many") or not is_of_any):
            self._ask(loose, sentence)
        elif is_of_any and loose.has(*_CONDITIONS, "nearest"):
            self._ask(_of_kinds(loose), sentence)
        elif self.origin and not self.previous and loose.has("how_far", "attribute", "open", "wheelchair"):
            self.previous, self.origin = Query(**dict(self.origin)), None  # "We are meeting at Spar. Is it far?"
            self._ask(loose, sentence)
        elif self.origin and not self.background and not topics_in(sentence):
            self._add([self.previous.but(origin=None) if self.previous else Query(ask="list")], [])
        return bool(self.asked)

    def _spoken_of(self) -> list[Mention]:
        """Without what was said of them: "We can't decide between Spar and Lidl. Which is closer?"."""
        places = (each for _, mention in self.background for each in (mention.origin, mention) if each)
        return [replace(each, says={}, unread=[], narrowed=[], origin=None) for each in places if not each.narrowed]

    def _read_topics(self, sentences: Sequence[Sentence]) -> None:
        odd = [words for sentence in sentences for words in sentence.spelled_runs(besides_topics(sentence))]
        self._add(summaries(sentences), [part for sentence in sentences for part in topics_in(sentence)], odd)


def _asks_if_it_will_do(mention: Mention) -> bool:
    """ "Can he get into Spar?", with no condition of its own."""
    is_bare = not (mention.subject or mention.has(*_CONDITIONS, *WHEN, "near", "nearest"))
    return (
        bool(mention.name) and mention.ask in ("whether", "exists") and mention.picks.get("article") != "a" and is_bare
    )


def _own_subject(sentences: Sequence[Sentence]) -> list[str]:
    """The strange words of "I've torn my kite, what's closest?", which is not about the last question's kind."""
    if not any(part.role == "nearest" for sentence in sentences for part in sentence.parts):
        return []
    told = ((each, [part for part in each.parts if each.mood(part) == "stated"]) for each in sentences)
    return [words for each, parts in told for words in each.spelled_runs(part for part in parts if part.role in ODD)]


def _as_a_question(mention: Mention, is_yes_or_no: bool) -> Mention:
    """ "They say there's a gym within 300 m. Is that right?"."""
    if is_yes_or_no and mention.is_one_place and mention.mood == "stated" and mention.has(*_CONDITIONS, "nearest"):
        return replace(mention, says=mention.says | {"ask": "whether"}, unread=[])  # "Spar is open, right?"
    if is_yes_or_no and mention.name and mention.has(*SET_TIMES):  # "I'll go to Spar on Sunday. Will that work?"
        return replace(mention, says={"open": True} | mention.says | {"ask": "whether"}, unread=[])
    is_plain = not (mention.is_one_place or mention.has("negated", "amount", "count"))
    says = only(mention.says, "open", "wheelchair", "walk", "within", *WHEN) if is_plain else {}
    says |= {"ask": "exists"} if is_yes_or_no and is_plain and mention.has("exists") else {}
    parts = [part for part in mention.parts if part.role not in ("amount", "not", "count", "walk", "supply")]
    return replace(mention, parts=parts, says=says, unread=[], picks=without(mention.picks, "count", "amount"))


def _with_a_yes_or_no(asked: Asked, mention: Mention) -> Asked:
    """ "Toilets within 500 m?" and "A bank nearby?" may ask whether or which, so they are told both."""
    if isinstance(asked, Assertion) or asked.ask not in ("list", "nearest") or not mention.has("walk", "near"):
        return asked
    if mention.name or mention.has("nearest", "count"):
        return asked
    return asked.but(ask="exists", limit=LISTED if asked.ask == "list" else None)


def _turns_it_round(part: Part) -> bool:
    """Without such a word, the answer would be the opposite: "not Spanish", "closed", "except Spar"."""
    return bool(part.meaning.get("negated") or part.meaning.get("excepts")) or part.meaning.get("open") is False


def _of_kinds(mention: Mention, *kinds: str) -> Mention:
    return replace(mention, head=replace(mention.head, role="kind"), picks={"kinds": kinds, "plural": not kinds})


def _is_only_a_start(mention: Mention) -> bool:
    """ "I'm staying at the Ritz." and "And from the station?"."""
    asks_nothing = mention.ask in (None, "what") and not mention.has("walk", "near", "nearest")
    # Not "we're on a boat in the marina", nor "we live at playgrounds".
    is_next = any(part.meaning.get("origin") and part.end == mention.first for part in mention.parts)
    is_told_apart = mention.name or (is_next and not mention.is_plural and mention.picks.get("article") != "a")
    return mention.is_marked_as_origin and asks_nothing and bool(is_told_apart or mention.mood == "asked")


def _leads_up(sentence: Sentence, last: Sentence) -> bool:
    """Whether the last sentence is the question: it names no place of its own, or this one only tells of a wish."""
    roles, words = {part.role for part in last.parts}, {token.word for token in last.tokens}
    only_tells = sentence.tokens[-1].word != "?" and words.isdisjoint(("and", "also", "too"))
    return sentence is not last and "ask" in roles and (only_tells or not roles & {"kind", "name", "figure"})


def _is_background(mention: Mention, sentence: Sentence, asks_later: bool) -> bool:
    """ "I need a pharmacy, which is the closest?" asks once."""
    asks_later |= any(part.role == "ask" and part.first > mention.head.first for part in sentence.parts)
    return asks_later and not mention.has("ask", "nearest", "walk", "compare")


def _asks_on(mention: Mention, sentence: Sentence) -> bool:
    """Whether words with no place of their own ask more of the last one. "Is it good for kids?" doesn't."""
    is_a_time = mention.has("days", "at", "in_days", "until", "after", "daytime") and _follows_on(sentence)
    is_named = any(part.role == "called" for part in sentence.parts)
    is_broad = any(each.meaning["topic"] not in ("wheelchair", "overview") for each in topics_in(sentence))
    asks = mention.all.get("ask") in ("nearest", "count", "list") or mention.has("near")
    return (
        mention.has(*_CONDITIONS, "nearest", "attribute", "accessible")
        or is_a_time
        or is_named
        or (asks and not is_broad)
    )


def _follows_on(sentence: Sentence) -> bool:
    """ "And bars?", "What about Sundays?", or just "Sundays?"."""
    words = " ".join(token.word for token in sentence.tokens)
    if any(part.role in ("be", "exists") or part.meaning.get("ask", "what") != "what" for part in sentence.parts):
        return False
    has_no_place = not any(part.role in ("kind", "name") for part in sentence.parts)
    return (
        has_no_place
        or not _SAME_AGAIN.isdisjoint(words.split())
        or any(words.startswith(f"{each} ") for each in _FOLLOWS_ON)
    )
