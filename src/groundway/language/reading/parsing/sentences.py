"""A text as sentences of parts, each with its mood."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from groundway.core.errors import LimitError
from groundway.facts.source import SOURCES_KEPT, Source
from groundway.language.reading.kind_words import (
    Phrases,
    everyday_phrases,
    found_in,
    misspelt_kind,
    needs_in,
    tag_phrases,
)
from groundway.language.reading.parsing.chart import Chart
from groundway.language.reading.parsing.lexicon import cuisines, listed
from groundway.language.reading.parsing.meaning import Meaning, Mood, Part, Role
from groundway.language.reading.parsing.moods import moods_of
from groundway.language.reading.parsing.names import NameFinder
from groundway.language.reading.parsing.numerals import numerals
from groundway.language.reading.parsing.table import table
from groundway.language.reading.tokens import MARKS, Token, sentence_spans, tokens_of, words_of
from groundway.places.kinds import kind

MAX_CHARACTERS = 200_000  # the study's longest answers, which loop for 10,000 tokens, are a quarter of this
LONGEST_SENTENCE = 150  # words; a text with no full stops is read in pieces
SHORTEST_MISSPELT = 6
_MOST_SKIPPED = 4
_NEVER_SKIPPED = MARKS | {"and", "but", "not", "per", "which"}
_IN_A_STATEMENT: dict[str, Role] = {"whether": "be", "exists": "exists", "what": "restricts"}


@dataclass(frozen=True)
class Sentence:
    text: str  # all of it, not just this sentence
    tokens: Sequence[Token]
    parts: Sequence[Part]
    overlays: Sequence[Part]
    moods: Sequence[Mood]  # of each token
    from_user: bool

    def span(self, *parts: Part) -> tuple[int, int]:
        first, end = min(part.first for part in parts), max(part.end for part in parts)
        return self.tokens[first].start, self.tokens[end - 1].end

    def spelled(self, *parts: Part) -> str:
        start, end = self.span(*parts)
        return self.text[start:end]

    def spelled_runs(self, parts: Iterable[Part]) -> tuple[str, ...]:
        """The parts' words, with neighbours joined."""
        runs: list[list[Part]] = []
        for part in sorted(parts, key=lambda part: part.first):
            if runs and part.first <= runs[-1][-1].end:
                runs[-1].append(part)
            else:
                runs.append([part])
        return tuple(self.spelled(*run) for run in runs)

    def words(self, part: Part) -> str:
        return " ".join(token.word for token in self.tokens[part.first : part.end])

    def mood(self, part: Part) -> Mood:
        return self.moods[part.end - 1]


def read_sentences(text: str, source: Source, *, from_user: bool) -> list[Sentence]:
    """`from_user` says that the text is put to us, so that it may ask with no question mark."""
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"The text has {len(text):,} characters, over {MAX_CHARACTERS:,}. Check it in parts.")
    sentences, imagined = [], False
    spans = list(sentence_spans(text))
    for start, end in spans:
        tokens = tokens_of(text, start, end)
        for piece in (tokens[at : at + LONGEST_SENTENCE] for at in range(0, len(tokens), LONGEST_SENTENCE)):
            words = [token.word for token in piece]
            chart = Chart(words, _given(text, piece, source), table())
            parts, overlays = chart.parts(), chart.overlays()
            parts = [_excused(part, words, overlays) for part in parts]
            asks = from_user or words[-1] == "?"
            moods, imagined = moods_of(
                words, parts, overlays, asks=asks, is_last=end == spans[-1][1], imagined=imagined
            )
            only_tells = words[-1] != "?" and end != spans[-1][1]  # "We land late and will need milk. Is Spar open?"
            is_told = [mood != "asked" or (only_tells and words[at - 1] == "and") for at, mood in enumerate(moods)]
            parts = [_unasked(part) if is_told[part.first] else part for part in parts]
            sentences.append(Sentence(text, piece, parts, overlays, moods, from_user))
    return sentences


def is_english(word: str) -> bool:
    """Whether some pattern, kind or number has the word."""
    return word in _english() or word in MARKS or not word[0].isalpha() or any(numerals([word]))


@cache
def _english() -> frozenset[str]:
    return table().words | {word for words in (*everyday_phrases(), *cuisines()) for word in words}


def _given(text: str, tokens: Sequence[Token], source: Source) -> Iterator[Part]:
    """The phrases that code supplies to the patterns."""
    words = [token.word for token in tokens]
    yield from numerals(words)
    yield from NameFinder(text, tokens, source, is_english).parts()
    yield from _kinds(tokens, source)
    for first, end, cuisine in found_in(words, cuisines()):
        yield Part("cuisine_word", first, end, {"cuisine": cuisine})
    for first, end, layer in found_in(words, {words_of(name.replace("_", " ")): name for name in source.layers}):
        yield Part("measure", first, end, {"figures": ("estimate",), "layer": layer}, ("layer",))
    for at, word in enumerate(words):
        if word == ",":
            yield Part("comma", at, at + 1, {})
        for end in range(at + 1, min(at + _MOST_SKIPPED, len(words)) + 1):
            if words[end - 1] in _NEVER_SKIPPED:
                break
            yield Part("words", at, end, {})
        if not is_english(word):
            yield Part("word", at, at + 1, {"unread": (text[tokens[at].start : tokens[at].end],)})


def _kinds(tokens: Sequence[Token], source: Source) -> Iterator[Part]:
    words = [token.word for token in tokens]
    for first, end, name in sorted({*found_in(words, everyday_phrases()), *needs_in(words)}):
        plural, need = any(token.plural for token in tokens[first:end]), words[first] in listed("verbs_of_need")
        if not (words[first] == "to" and plural):  # "close to parks" is not "to park"
            meaning: Meaning = {"kinds": (name,), "plural": plural and not need, "need": need}
            yield Part("kind_word", first, end, meaning, (f"kinds.{name}",))
    for at, word in enumerate(words):
        if len(word) >= SHORTEST_MISSPELT and not is_english(word) and (meant := misspelt_kind(word)):
            yield Part("label", at, at + 1, {"kinds": (meant,), "plural": tokens[at].plural}, ("misspelt",))
    for first, end, name in found_in(words, _tag_words(source)):
        meaning = {"kinds": (kind(name).id,), "plural": tokens[end - 1].plural}
        yield Part("label", first, end, meaning, ("tag",))
        if end - first > 1:
            yield Part("kind_word", first, end, meaning, ("tag",))


@lru_cache(maxsize=SOURCES_KEPT)
def _tag_words(source: Source) -> Phrases:
    """With the brief's categories, which a model that was shown them may list by their own names: "Bicycle: 6"."""
    categories = {f"*={name}" for name in source.fields["poi_by_category"] if name != "yes" and words_of(name)}
    return tag_phrases(source.kinds | listed("tags") | categories)


def _unasked(part: Part) -> Part:
    """In a statement, "is" and "where" open no question."""
    if part.role != "ask":
        return part
    role = _IN_A_STATEMENT.get(part.meaning["ask"], "filler")
    return replace(
        part, role=role, meaning={"verb": True} if role == "be" else {"exists": True} if role == "exists" else {}
    )


def _excused(part: Part, words: Sequence[str], overlays: Sequence[Part]) -> Part:
    """A word that sets a mood is understood, though it is no part, and an adverb picks among no places."""
    is_adverb = len(words[part.first]) > SHORTEST_MISSPELT and words[part.first].endswith("ly")
    is_mood = any(each.role == "mood" and each.first <= part.first < each.end for each in overlays)
    return Part("filler", part.first, part.end, {}) if part.role == "unknown" and (is_mood or is_adverb) else part
