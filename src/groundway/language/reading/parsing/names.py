"""Find names of places and streets: those that the source holds, and those that only look like one."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from groundway.facts.selecting import called
from groundway.facts.source import SOURCES_KEPT, Source
from groundway.language.reading.kind_words import Phrases, everyday_phrases, found_in
from groundway.language.reading.parsing.lexicon import listed
from groundway.language.reading.parsing.meaning import Meaning, Part
from groundway.language.reading.tokens import MARKS, Token, words_of

LONGEST_NAME = 12
_QUOTED = re.compile(r"""["“«]([^"“”«»\n]{2,80})["”»]|(?<!\w)['‘]([^\n]{2,80}?)['’](?!\w)""")


@dataclass(frozen=True)
class Names:
    """One source's names, as words."""

    places: Phrases
    streets: Phrases
    towns: Phrases
    pieces: frozenset[str]  # every word of a place's name


@lru_cache(maxsize=SOURCES_KEPT)
def names_of(source: Source) -> Names:
    places, streets, towns = (
        {words: name for name in each if (words := _name_words(name))}
        for each in (source.names, source.streets, [*source.location, *map(_short_name, source.location)])
    )
    return Names(places, streets, towns, frozenset(word for words in places for word in words))


@lru_cache(maxsize=20_000)
def _name_words(name: str) -> tuple[str, ...]:
    """Briefs of one town share most of their names."""
    return _spelling(words_of(name))


def _short_name(town: str) -> str:
    """ "Las Palmas" for "Las Palmas de Gran Canaria"."""
    return re.split(r" (?:de|del|am|an|upon|sur) ", town)[0]


def _spelling(words: Sequence[str]) -> tuple[str, ...]:
    """Without what plain names drop, or keep only as a stray letter."""
    return tuple(word for word in words if word not in ("s", "and", "—", "/") and word not in MARKS)


class NameFinder:
    def __init__(self, text: str, tokens: Sequence[Token], source: Source, is_english: Callable[[str], bool]) -> None:
        self._text, self._tokens, self._source, self._names = text, tokens, source, names_of(source)
        self._english = [is_english(token.word) for token in tokens]
        self._capital = [text[token.start].isupper() and token.word not in listed("always_capital") for token in tokens]
        for at in range(1, len(tokens)):  # the "is" of "What's" has no capital of its own
            self._capital[at] &= tokens[at].start != tokens[at - 1].start
        letters = [at for at, token in enumerate(tokens) if token.word.isalpha()]
        if (
            len(letters) > 2
            and all(self._capital[at] for at in letters if self._english[at])
            and sum(self._english) > 3
        ):
            self._capital = [False] * len(tokens)  # Title Case or SHOUTING says nothing

    def parts(self) -> Iterator[Part]:
        found = dict.fromkeys(self._held(self._names.places), True)
        streets, towns = set(self._held(self._names.streets)), set(self._held(self._names.towns))
        for span in (*self._quoted(), *self._capitalised(), *self._known_pieces(), *self._after_a_noun()):
            if not self._only_pads(span, [each for each, is_held in found.items() if is_held]):
                found.setdefault(span, False)
        for first, end in sorted({*found, *streets, *towns}):
            if (first, end) in towns and not found.get((first, end)):
                yield Part("town", first, end, {})
            else:
                yield from self._named(first, end, found.get((first, end), True), (first, end) in streets)

    def _only_pads(self, span: tuple[int, int], held: Sequence[tuple[int, int]]) -> bool:
        """Whether it is a name that the source holds, with everyday words around it: "Nearest Spar"."""
        outside = (
            [at for at in range(*span) if not first <= at < end]
            for first, end in held
            if span[0] <= first and end <= span[1]
        )
        return any(
            all(self._english[at] and self._tokens[at].word not in self._nouns for at in each) for each in outside
        )

    def _named(self, first: int, end: int, mapped: bool, is_street: bool) -> Iterator[Part]:
        name = self._spelled(first, end)
        if name.endswith(("'s", "’s")) and not self._source.knows(name):
            name = name[:-2]  # "Spar's hours"
        meaning: Meaning = {"name": name, "mapped": mapped or self._source.knows(name)}
        words = [token.word for token in self._tokens[first:end]]
        is_street |= len(words) > 1 and (words[0] in listed("street_first") or words[-1] in listed("street_last"))
        if len(words) > 1 and not is_street and not self._nouns.isdisjoint(words):
            meaning["looks_like_a_place"] = True
        yield Part("place_name", first, end, meaning, ("name",))
        yield from self._told_apart_by_kind(first, end, name)
        if is_street:
            yield Part("street_name", first, end, {"street": name}, ("street",))
        for start, stop in self._with_house_number(first, end, is_street):
            yield Part("place_name", start, stop, {"name": self._spelled(start, stop), "mapped": True}, ("address",))

    def _told_apart_by_kind(self, first: int, end: int, name: str) -> Iterator[Part]:
        """ "Las Canteras beach" is Playa de Las Canteras, though a snack bar is called just Las Canteras."""
        following = [token.word for token in self._tokens[end : end + 2]]
        for start, stop, wanted in found_in(following, everyday_phrases()):
            if start or self._source.listed is None:
                continue
            meant = called(self._source.listed.of(wanted), name)
            if meant and meant[0].name and set(meant).isdisjoint(called(self._source.listed.places, name)):
                yield Part("place_name", first, end + stop, {"name": meant[0].name, "mapped": True}, ("name",))

    def _with_house_number(self, first: int, end: int, is_street: bool) -> Iterator[tuple[int, int]]:
        words = [token.word for token in self._tokens] + [""] * 3
        after = end + (words[end] == "," and is_street)
        is_last = words[after + 1] in MARKS or words[after + 1] in ("", "to", "and", "in", "from", "is", "on", "how")
        if words[after].isdecimal() and is_last:
            yield first, after + 1
        if is_street and first and words[first - 1].isdecimal():
            yield first - 1, end

    def _held(self, known: Phrases) -> Iterator[tuple[int, int]]:
        """A name made of everyday words, such as "The Corner", needs its capitals."""
        kept = [at for at, token in enumerate(self._tokens) if _spelling([token.word])]
        for start, stop, _ in found_in([self._tokens[at].word for at in kept], known, LONGEST_NAME):
            first, end = kept[start], kept[stop - 1] + 1
            capitals = sum(self._capital[at] and not self._opens_sentence(at) for at in range(first, end))
            if capitals or not all(self._english[first:end]):
                yield first, end

    def _quoted(self) -> Iterator[tuple[int, int]]:
        for found in _QUOTED.finditer(self._text, self._tokens[0].start - bool(self._tokens[0].start), self._end + 1):
            inside = [at for at, token in enumerate(self._tokens) if found.start() < token.start < found.end()]
            if inside and self._capital[inside[0]] and len(inside) <= LONGEST_NAME and self._is_name(inside):
                yield inside[0], inside[-1] + 1

    def _capitalised(self) -> Iterator[tuple[int, int]]:
        """Runs of capitalised words, with the particles and numbers inside them."""
        first = 0
        while first < len(self._tokens):
            end = self._run_end(first) if self._capital[first] else first + 1
            starts = [first, first + 1] if self._opens_sentence(first) else [first]
            for start in starts:
                if start < end and self._capital[start] and self._may_start(start, end):
                    yield start, end
                    break
            first = end

    def _run_end(self, first: int) -> int:
        end = at = first + 1
        while at < min(len(self._tokens), first + LONGEST_NAME):
            token = self._tokens[at]
            if self._capital[at] and not self._opens_sentence(at):
                end = at + 1
            elif not self._may_join(at, first) and self._text[token.start] != "&":
                break
            at += 1
        return end

    def _may_join(self, at: int, first: int) -> bool:
        word = self._tokens[at].word
        if word == "the" and self._tokens[at - 1].word != "of":
            return False
        if word in ("of", "the", "a"):  # "Bank of Ireland", but not "north of Spar" or "Is Spar a Bakery"
            return word != "a" and at > first and (self._english[at - 1] or word == "of") and at - 1 > 0
        return word in listed("particles")

    def _may_start(self, first: int, end: int) -> bool:
        if self._tokens[end : end + 1] and self._tokens[end].word == ":" and self._opens_sentence(first):
            return False  # a heading
        if self._opens_sentence(first) and end == first + 1 and not self._is_a_subject(first):
            return False  # "Cyclists have", "Backpacker here", "Honestly,"
        if self._opens_sentence(first) and self._english[first] and self._tokens[first].word not in self._nouns:
            return False
        return self._is_name(range(first, end))

    def _is_a_subject(self, at: int) -> bool:
        following = "".join(token.word for token in self._tokens[at + 1 : at + 2])
        return not self._tokens[at].plural and following in listed("after_a_name")

    def _is_name(self, places: Sequence[int]) -> bool:
        """It has a word that is not everyday English, or reads like "Central Park"."""
        words = [self._tokens[at] for at in places]
        if not all(self._english[at] for at in places):
            return True
        is_part_of_one = any({each.word for each in words} <= set(name) for name in self._names.places)
        with_next = self._tokens[places[0] : places[-1] + 2]  # "the Golden Anchor pub"
        has_its_noun = not words[-1].plural and any(each.word in self._nouns for each in with_next)
        return len(words) > 1 and (
            has_its_noun or is_part_of_one or self._source.knows(self._spelled(places[0], places[-1] + 1))
        )

    def _known_pieces(self) -> Iterator[tuple[int, int]]:
        """Lower-case words that are a part of some name: "how far is santa catalina"."""
        odd = [not english and not capital for english, capital in zip(self._english, self._capital, strict=True)]
        for first in (at for at in range(len(odd)) if odd[at] and not (at and odd[at - 1])):
            end = next((at for at in range(first, len(odd)) if not odd[at]), len(odd))
            words = {token.word for token in self._tokens[first:end]}
            if not any(self._capital[1:]) and len(words) <= LONGEST_NAME and not words <= listed("particles"):
                spans = [(first - 1, end), (first, end + 1), (first, end)]
                known = [each for each in spans if each[0] >= 0 and each[1] <= len(odd) and self._is_known(*each)]
                yield from known or ([(first, end)] if len(words) > 1 and words <= self._names.pieces else [])

    def _after_a_noun(self) -> Iterator[tuple[int, int]]:
        """A name typed with no capitals, where a noun has no article: "how far is hotel luna azul"."""
        words = [token.word for token in self._tokens]
        for first in range(1, len(words)) if not any(self._capital[1:]) else ():
            is_an_article = words[first] in listed("particles") and not self._english[first]  # "la luna azul"
            if not (words[first] in self._nouns or is_an_article) or words[first - 1] not in listed("before_a_name"):
                continue
            end = first + 1
            while end < len(words) and self._may_be_foreign(end):
                end += 1
            if end - first > (2 if self._english[first] else 1) and not self._tokens[first].plural:
                yield first, end

    def _may_be_foreign(self, at: int) -> bool:
        word = self._tokens[at].word
        return word == "de" or not (self._english[at] or word.endswith(("ing", "ed", "ly")))  # "bureau de change"

    def _is_known(self, first: int, end: int) -> bool:
        ends = (self._tokens[at] for at in (first, end - 1) if self._english[at])
        return all(token.word in self._nouns for token in ends) and self._source.knows(self._spelled(first, end))

    def _opens_sentence(self, at: int) -> bool:
        return at == 0 or self._tokens[at - 1].word == ":"

    def _spelled(self, first: int, end: int) -> str:
        return " ".join(self._text[self._tokens[first].start : self._tokens[end - 1].end].split())[:200]

    @property
    def _end(self) -> int:
        return self._tokens[-1].end

    @property
    def _nouns(self) -> frozenset[str]:
        return listed("name_nouns")
