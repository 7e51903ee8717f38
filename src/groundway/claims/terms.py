"""Text as sentences of terms: words, phrases and numbers, each with the roles that the vocabulary gives it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from groundway.claims.numbers import MULTIPLIERS, Number, spelled
from groundway.claims.vocabulary import Roles, Vocabulary, fold, stem

_SENTENCE_END = re.compile(
    r"""(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bsq)(?<!\bSt)(?<!\bapprox)(?<!\bDr)(?<![.!?])[.!?]+[*"”’')]*(?=\s|$)
    | \n
    | (?<=\s)(?=[*+•]\s|\d{1,2}\.\s\*\*)  # a bullet that has lost its line break
    """,
    re.VERBOSE,
)
_BULLET = re.compile(r"\s*(?:(?:[-*+•]|\#+|\d{1,2}[.)])\s+)*")
_TOKEN = re.compile(
    r"""(?P<digits>\d{1,3}(?:[,\u202f\u00a0]\d{3}){1,4}(?!\d)(?:\.\d{1,12})?
        | \d{1,2}\ \d{3}(?![\d,.]) | \d{1,15}(?:\.\d{1,12})?)
    | (?i:\be\.g\.?,?|\bi\.e\.?,?)
    | [^\W\d_]+(?:\^?2(?!\d))?(?:['’][a-zA-Z]{1,2}\b)?
    | (?<=\d)[-–](?=\d) | (?<=\d)\+ | (?<=\s)-+(?=\s) | -- | [,;:()\[\]—–/&%~≈<>=?]
    """,
    re.VERBOSE,
)
_STOPS = frozenset({",", ";", ":", "(", ")", "[", "]", "—", "–", "-", "--", "?"})
_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "let's": "let us", "ain't": "is not"}
_ENDINGS = {"re": "are", "m": "am", "ve": "have", "d": "would", "ll": "will"}
_THE_PLACE = frozenset({"area", "neighborhood", "neighbourhood", "district", "catchment", "quarter", "location"})
_ARTICLES_AS_NUMBERS = {
    ("half", "an"): 0.5,
    ("half", "a"): 0.5,
    ("a", "quarter", "of", "an"): 0.25,
    ("an",): 1.0,
    ("a",): 1.0,
}
_LONG_UNITS = frozenset({"hour", "mile", "kilometer", "kilometre", "km", "minute"})
_TAKES_IS = frozenset({"there", "it", "that", "what", "here", "where", "how", "who", "why", "everything", "nothing"})


@dataclass
class Term:
    text: str  # folded, with single spaces
    start: int
    end: int
    roles: Roles = field(default_factory=dict)
    number: Number | None = None
    mood: str = "stated"  # see `moods`
    compound: bool = False  # it ends a hyphenated word, as "dense" does "calorie-dense"
    capital: bool = False

    def has(self, *roles: str) -> bool:
        return not self.roles.keys().isdisjoint(roles)

    def role(self, name: str) -> str:
        return self.roles.get(name, "")

    @property
    def unknown(self) -> bool:
        """A content word that the vocabulary doesn't hold."""
        return self.number is None and set(self.roles) <= {"weak", "topic", "baseline", "direction"}

    @property
    def plural(self) -> bool:
        return any(word.endswith("s") and stem(word) != word for word in self.text.split())


EDGE = Term("", 0, 0, {"stop": "", "mark": ""})


@dataclass
class Sentence:
    """Terms by position. Beyond either end is `EDGE`, so rules can look around freely."""

    terms: list[Term]
    question: bool = False  # from a user's question, not from an answer
    earlier: "Sentence | None" = field(default=None, repr=False, compare=False)

    def __getitem__(self, place: int) -> Term:
        return self.terms[place] if 0 <= place < len(self.terms) else EDGE

    def __len__(self) -> int:
        return len(self.terms)

    def having(self, *roles: str) -> list[int]:
        return [place for place, term in enumerate(self.terms) if term.has(*roles)]

    def clause(self, place: int) -> range:
        """The positions between the stops on either side of `place`."""
        first = last = place
        while not self[first - 1].has("stop"):
            first -= 1
        while not self[last + 1].has("stop"):
            last += 1
        return range(first, last + 1)

    def skip(self, place: int, step: int, *roles: str) -> int:
        """The first position from `place`, going by `step`, that has none of `roles`."""
        while self[place] is not EDGE and self[place].has(*roles):
            place += step
        return place

    def after_brackets(self, place: int) -> int:
        if self[place].text != "(":
            return place
        return next((at + 1 for at in range(place, len(self)) if self[at].text == ")"), len(self))


class _Token(NamedTuple):
    word: str
    start: int
    end: int
    digits: bool = False


# The rules look both ways from each term, so a text with no full stops is read in pieces.
MAX_SENTENCE_TERMS = 120


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence or list item starts and ends, without its bullet."""
    start = 0
    for end in [*(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]:
        bullet = _BULLET.match(text, start, end)
        first = bullet.end() if bullet else start
        if first < end and any(letter.isalpha() for letter in text[first:end]):
            yield first, first + len(text[first:end].rstrip())
        start = max(start, end)


def read_sentences(text: str, words: Vocabulary, *, question: bool = False) -> list[Sentence]:
    sentences: list[Sentence] = []
    for start, end in sentence_spans(text):
        terms = _with_bounds(list(_terms(list(_tokens(text, start, end)), words)))
        for term in terms:
            term.compound, term.capital = text[term.start - 1 : term.start] == "-", text[term.start].isupper()
        _forget_names(terms)
        _forget_endearments(terms)
        terms = _with_pronouns_spelled_out(terms) if question else terms
        pieces = range(0, len(terms), MAX_SENTENCE_TERMS)
        for at in pieces:
            sentences.append(Sentence(terms[at : at + MAX_SENTENCE_TERMS], question, next(reversed(sentences), None)))
    return sentences


def _forget_names(terms: list[Term]) -> None:
    """ "Garfield Park" and "the Left Bank" are names, not a park and a bank."""
    for place in range(2, len(terms)):
        term, before = terms[place], terms[place - 1]
        named = before.capital and before.end + 1 == term.start and (before.unknown or before.has("aside"))
        if named and term.has("thing") and term.capital and not term.plural:
            term.roles = {}


def _forget_endearments(terms: list[Term]) -> None:
    """ "A great little bakery" is one bakery, not few."""
    for before, term in pairwise(terms):
        if term.text == "little" and (before.unknown or before.has("size", "hint")):
            term.roles = {"neutral": ""}
        elif before.text == "little" and term.has("thing") and term.plural:
            before.roles = {"neutral": ""}


def _with_pronouns_spelled_out(terms: list[Term]) -> list[Term]:
    """In "it needs a cinema, since it has none" or "lacks one", the last thing named is put back."""
    spelled_out: list[Term] = []
    for before, term, after in zip([EDGE, *terms], terms, [*terms[1:], EDGE], strict=False):
        thing = next((each for each in reversed(spelled_out[-20:]) if each.has("thing")), None)
        if thing is None or not after.has("mark", "near"):
            spelled_out.append(term)
            continue
        recalled = Term(thing.text, term.start, term.end, {"thing": thing.role("thing")})
        if term.text in ("none", "not one") and before.has("exists", "be"):
            spelled_out += [Term("no", term.start, term.end, {"amount": "none"}), recalled]
        else:
            spelled_out.append(recalled if term.text == "one" and before.role("amount") == "lack" else term)
    return spelled_out


def _tokens(text: str, start: int, end: int) -> Iterator[_Token]:
    for found in _TOKEN.finditer(text, start, end):
        if found["digits"]:
            yield _Token(re.sub(r"[^\d.]", "", found[0]), *found.span(), digits=True)
        else:
            yield from (_Token(word, *found.span()) for word in _spelled_out(fold(found[0])))


def _spelled_out(word: str) -> list[str]:
    word = word.replace("’", "'").replace("^", "")
    if word in _CONTRACTIONS:
        return _CONTRACTIONS[word].split()
    if word.startswith(("e.g", "i.e")):
        return ["eg"]
    if word.endswith("n't"):
        return [word[:-3], "not"]
    head, _, ending = word.partition("'")
    if ending == "s" and head in _TAKES_IS:
        return [head, "is"]
    if ending == "s" and head in _THE_PLACE:
        return ["its"]
    return [head, _ENDINGS[ending]] if ending in _ENDINGS else [head]


def _terms(tokens: list[_Token], words: Vocabulary) -> Iterator[Term]:
    """The longest phrase or number at each position."""
    stems = [stem(token.word) for token in tokens]
    place = 0
    while place < len(tokens):
        sizes = range(min(words.longest, len(tokens) - place), 0, -1)
        known = (size for size in sizes if tuple(stems[place : place + size]) in words.phrases)
        size = next((size for size in known if _may_end(tokens, place, place + size)), 0)
        roles = words.phrases.get(tuple(stems[place : place + size]), {})
        number, number_size = _number(tokens[place : place + 10])
        if number_size >= max(size, 1):
            size, roles = number_size, {}
        else:
            size, number = max(size, 1), _vague_number(roles)
        taken = tokens[place : place + size]
        text = " ".join(token.word for token in taken)
        if text in _STOPS:
            roles = {"stop": "", "mark": ""}
        elif not roles and not number and len(text) > 5 and text.endswith("ly") and text not in ("supply", "assembly"):
            roles = {"degree": ""}
        yield Term(text, taken[0].start, taken[-1].end, roles, number)
        place += size


def _may_end(tokens: list[_Token], first: int, end: int) -> bool:
    """Whether a phrase is really meant: "only a few" is not in "only a few hundred", nor "to park" in "to parks"."""
    last = tokens[end - 1].word
    if (
        end - first > 1
        and last in ("few", "couple", "of", "a")
        and end < len(tokens)
        and tokens[end].word in MULTIPLIERS
    ):
        return False
    return not (end - first == 2 and tokens[first].word == "to" and stem(last) != last)


def _number(tokens: list[_Token]) -> tuple[Number | None, int]:
    words = [token.word for token in tokens]
    if tokens[0].digits:
        number = Number.exactly(float(words[0]), words[0])
        return (number.times(MULTIPLIERS[words[1]]), 2) if words[1:2] and words[1] in MULTIPLIERS else (number, 1)
    if words[:2] in (["a", "single"], ["a", "lone"], ["a", "solitary"], ["one", "single"]):
        return Number.exactly(1), 2
    for start, value in _ARTICLES_AS_NUMBERS.items():
        if tuple(words[: len(start)]) == start and set(words[len(start) : len(start) + 1]) & _LONG_UNITS:
            return Number(value, value, rough=True), len(start)
    value, size = spelled(words)
    number = Number.exactly(value)
    return (number.bounded("about") if "dozen" in words[:size] else number, size) if size else (None, 0)


def _vague_number(roles: Roles) -> Number | None:
    limits = [float(limit) for limit in roles.get("vague", "").split()]
    return Number(limits[0], limits[1], rough=True) if limits else None


def _with_bounds(terms: list[Term]) -> list[Term]:
    """Join each number with what widens it: "about 5", "over 5", "5+", "5 to 7", "5 or so"."""
    joined: list[Term] = []
    for term in terms:
        last, second_last = (joined[-back] if len(joined) >= back else EDGE for back in (1, 2))
        between = len(joined) > 2 and joined[-3].text == "between"
        ranging = last.text in ("-", "–", "to", "or") or (between and last.text == "and")
        if term.number and second_last.number and ranging and second_last.number.low < term.number.low:
            joined[-2:] = [_merged(second_last, term, Number(second_last.number.low, term.number.high))]
        elif term.number and last.has("bound"):
            joined[-1] = _merged(last, term, term.number.bounded(last.role("bound")))
        elif last.number and term.text in ("+", "or so", "odd", "ish"):
            joined[-1] = _merged(last, term, last.number.bounded("least" if term.text == "+" else "about"))
        else:
            joined.append(term)
    return joined


def _merged(first: Term, last: Term, number: Number) -> Term:
    return Term(f"{first.text} {last.text}", first.start, last.end, {}, number)
