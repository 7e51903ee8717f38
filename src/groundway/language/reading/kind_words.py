"""Find kinds of place among words: by the everyday phrases of the kinds' table, or by an OSM tag's own words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cache, lru_cache

from groundway.language.reading.tokens import words_of
from groundway.places.kinds import KINDS, phrases

Phrases = Mapping[tuple[str, ...], str]
LONGEST_PHRASE = 7
_ARTICLES = frozenset({"a", "an", "the", "some", "my", "our", "your"})
_AFTER_A_TAG = ("shop", "store", "office")
LIKE_ENOUGH = 0.85  # "marker" is not "market", at 0.83


def kinds_in_words(words: Sequence[str], other_kinds: Iterable[str] = ()) -> list[tuple[int, int, str]]:
    """The first word, the end and the kind's id, of every phrase for a kind. `other_kinds` are tags: "shop=wine"."""
    found = [*found_in(words, everyday_phrases()), *found_in(words, tag_phrases(frozenset(other_kinds)))]
    tags = [(first, end, name) for first, end, name in found if "=" in name and end < len(words)]
    return found + [(first, end + 1, name) for first, end, name in tags if words[end] in _AFTER_A_TAG]


def found_in(words: Sequence[str], known: Phrases, longest: int = LONGEST_PHRASE) -> Iterator[tuple[int, int, str]]:
    for first in range(len(words)):
        for end in range(first + 1, min(first + longest, len(words)) + 1):
            if (value := known.get(tuple(words[first:end]))) is not None:
                yield first, end, value


def needs_in(words: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """Phrases such as "hire a bike" under another article: "hire some bikes"."""
    for at in (at for at in range(1, len(words) - 1) if words[at] in _ARTICLES):
        for article in _ARTICLES - {words[at]}:
            for first, end in ((at - 1, at + 2), (at - 1, at + 3), (max(at - 2, 0), at + 2)):
                phrase = (*words[first:at], article, *words[at + 1 : end])
                if end <= len(words) and phrase in everyday_phrases():
                    yield first, end, everyday_phrases()[phrase]


@lru_cache(maxsize=10_000)
def misspelt_kind(word: str) -> str | None:
    """The kind whose one-word name is a slip of the hand away: "pharmcy", "resturant". Ph may be spelt f."""
    sound = word.replace("ph", "f")
    known = {words[0].replace("ph", "f"): words[0] for words in everyday_phrases() if len(words) == 1}
    close = get_close_matches(sound, [each for each in known if each[:2] == sound[:2]], n=1, cutoff=LIKE_ENOUGH)
    return everyday_phrases()[known[close[0]],] if close and not word.startswith(known[close[0]]) else None


@cache
def everyday_phrases() -> Phrases:
    """A kind's own name yields to another's listed words."""
    named = {words_of(name): each.id for each in KINDS.values() for name in (each.singular, each.plural)}
    listed = {words_of(phrase): each.id for each in KINDS.values() for phrase in phrases(each.words)}
    weak = {words_of(phrase) for each in KINDS.values() for phrase in phrases(each.weak)}
    return {words: name for words, name in named.items() if words not in weak and "or" not in words} | listed


@lru_cache(maxsize=32)
def tag_phrases(tags: frozenset[str]) -> Phrases:
    """Phrases that may well mean something else, such as "bed": the tags' values, and the table's weak words."""
    own = {words_of(tag.rpartition("=")[2].replace("_", " ")): tag for tag in sorted(tags) if "=" in tag}
    weak = {words_of(phrase): each.id for each in KINDS.values() for phrase in phrases(each.weak)}
    return {words: name for words, name in (own | weak).items() if words and words not in everyday_phrases()}
