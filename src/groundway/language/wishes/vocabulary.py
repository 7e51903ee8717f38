"""Reads a wish with no model: known phrases, negation, proper names and a detour."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import takewhile
from typing import NamedTuple

from groundway.core.text import folded
from groundway.language.wishes.features import FEATURES, NAME_OF_KIND, feature
from groundway.language.wishes.preference import DEFAULT_MAX_DETOUR, STANCES, Preference, Reading
from groundway.places.kinds import KINDS, phrases

_TOKEN = re.compile(
    r"""["“«]([^"“”«»]+)["”»]|\b(?:St|Sta|Av|Avda|Dr|Mt)\.(?= [A-Z])|\b[dDlL]['’](?=\w)"""
    r"|[^\W_]+(?:['’][^\W_]+)*|[,;.!?:\n&+/()—]|(?<!\S)[-–](?!\S)"
)
_AT_MOST = r"(?:(?:no|not) more than |at most |up to |max(?:imum)? |within |even if |less than )?"
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_PERCENT = re.compile(
    rf"{_AT_MOST}(?:a )?(?:detour (?:of )?{_AT_MOST})?{_NUMBER} ?(?:%|per ?cent)"
    r"(?: (longer|further|farther|more|extra|detour|m[aá]s|de plus|umweg|länger)\b|(?= *(?:[,;.]|$)))",
    re.IGNORECASE,
)
_TIMES = re.compile(
    rf"{_AT_MOST}(?:detour (?:of )?{_AT_MOST}(\d(?:[.,]\d+)?)\b(?! ?k?m)|{_NUMBER} ?(?:x|times) as (?:long|far)"
    r"|twice as (?:long|far))",
    re.IGNORECASE,
)
_MARKS = {"comma": ",()-–—", "and": "&+/", "turn": ";.!?:\n"}
_LONGEST_PHRASE = 4
_LONGEST_NAME = 10
_THINGS = ("feature", "opposite", "idiom", "name")
_FILLERS = ("filler", "name_links", "clause")
# "Only lit streets" forbids the ways that are known to be otherwise.
_ONLY_EXCLUDES = {name: feature.opposite for name, feature in FEATURES.items() if feature.opposite}


class _Term(NamedTuple):
    """A phrase of the wish. `role` is a key of the vocabulary's grammar, or one of those that `_lexicon` adds."""

    role: str
    text: str = ""
    feature: str = ""
    implied: tuple[tuple[str, str], ...] = ()


def read_wish(wish: str, on_map: Callable[[str], bool] = lambda _: False) -> Reading:
    """The preference that the vocabulary finds in `wish`, with the words that it could not place.

    `on_map` knows the names that their spelling doesn't mark: those in lower case, or with an "and" inside.
    """
    text, max_detour = _take_detour(unicodedata.normalize("NFC", wish))
    parser = _Parser()
    terms = list(_with_names(list(_terms(text)), on_map))
    for term in _with_lists(_with_negations(terms)):
        parser.take(term)
    lists = {field: tuple(name for name, its in parser.fields.items() if its == field) for field in STANCES}
    preference = Preference(**lists, via=tuple(parser.via), not_via=tuple(parser.not_via), max_detour=max_detour)
    return Reading(preference, "vocabulary", unknown_words=tuple(dict.fromkeys(parser.unknown)))


def _take_detour(wish: str) -> tuple[str, float]:
    if found := next(filter(_is_detour, _PERCENT.finditer(wish)), None):
        detour = round(1 + float(found[1].replace(",", ".")) / 100, 4)
    elif found := _TIMES.search(wish):
        detour = float((found[1] or found[2] or "2").replace(",", "."))
    else:
        return wish, DEFAULT_MAX_DETOUR
    return f"{wish[: found.start()]};{wish[found.end() :]}", detour


def _is_detour(percent: re.Match[str]) -> bool:
    """A detour is "up to 20%" or "cafés, 20%", but not "paved 100%"."""
    is_alone = percent.string[: percent.start()].rstrip()[-1:] in ",;."
    return is_alone or bool(percent[2]) or not percent[0][0].isdigit()


def _stem(word: str) -> str:
    plain = folded(word).replace("’", "'")
    return plain.removesuffix("s") if len(plain) > 3 and not plain.endswith("ss") else plain


@cache
def _lexicon() -> dict[tuple[str, ...], _Term]:
    saved = tomllib.loads((files("groundway.language.wishes") / "vocabulary.toml").read_text(encoding="utf-8"))
    entries = [
        (f"{name}, {kind.plural}, {kind.words}, {kind.wished}", _Term("feature", feature=NAME_OF_KIND.get(name, name)))
        for name, kind in KINDS.items()
    ]
    entries += [(words, _Term(role)) for role, words in reversed(saved["grammar"].items())]
    entries += [(words, _Term("feature", feature=name)) for name, words in saved["features"].items()]
    entries += [(words, _Term("opposite", feature=name)) for name, words in saved["opposites"].items()]
    for idiom in saved["idioms"]:
        implied = tuple((name, field) for field in STANCES for name in idiom.get(field, ()))
        entries.append((idiom["words"], _Term("idiom", implied=implied)))
    lexicon = {tuple(map(_stem, phrase.split())): term for words, term in entries for phrase in phrases(words)}
    return lexicon | {(mark,): _Term(role) for role, marks in _MARKS.items() for mark in marks}


def _terms(text: str) -> Iterator[_Term]:
    """The wish cut into its longest known phrases."""
    tokens = list(_TOKEN.finditer(text))
    stems = [_stem(token[0]) for token in tokens]
    at = 0
    while at < len(tokens):
        sizes = range(min(_LONGEST_PHRASE, len(tokens) - at), 0, -1)
        size = next((size for size in sizes if tuple(stems[at : at + size]) in _lexicon()), 1)
        if quoted := tokens[at][1]:
            yield _Term("name", quoted) if quoted.strip() else _Term("filler")
        else:
            term = _lexicon().get(tuple(stems[at : at + size]), _Term("unknown"))
            yield term._replace(text=text[tokens[at].start() : tokens[at + size - 1].end()])
        at += size


def _with_names(terms: list[_Term], on_map: Callable[[str], bool]) -> Iterator[_Term]:
    """Join the words of each proper name: capitalised ones after a word such as "past", or any after "via"."""
    at, lead, after_name = 0, "", False
    while at < len(terms):
        words, role = [], terms[at].role
        if lead:
            words = max(_name_at(terms[at:], any_case=lead == "via"), _mapped_name_at(terms[at:], on_map), key=len)
        if words:
            yield _Term("name", _spelled(words))
        else:
            yield terms[at]
            if role in ("want", "via", "shun", "forbid"):
                lead = role
            elif role in ("and", "or") or (role == "comma" and after_name):
                lead = "want" if lead == "via" else lead
            elif role not in _FILLERS:
                lead = ""
        at, after_name = at + (len(words) or 1), bool(words)


def _name_at(terms: list[_Term], *, any_case: bool) -> list[_Term]:
    words: list[_Term] = []
    for term in terms:
        fits = term.role in ("unknown", "feature", "filler", "idiom", "opposite") and (
            any_case or term.text[:1].isupper() or (bool(words) and term.text[:1].isdigit())
        )
        if not (fits or (words and term.role == "name_links")):
            break
        words.append(term)
    while words and words[-1].role == "name_links":
        words.pop()
    if any(word.role == "unknown" for word in words):
        return words
    # "Past Cafés" and "No Steep Stairs" are features, but "through Green Park" is a name.
    capitals = [word for word in words if word.text.istitle()]
    return words if len(capitals) > 1 and not words[-1].text.endswith("s") else []


def _mapped_name_at(terms: list[_Term], on_map: Callable[[str], bool]) -> list[_Term]:
    """The longest run of words, not all of them the vocabulary's, that the map has as a name."""
    run = list(takewhile(lambda term: term.text[:1].isalnum() and term.role != "name", terms[:_LONGEST_NAME]))
    while any(word.role == "unknown" for word in run):
        if on_map(_spelled(run)):
            return run
        run.pop()
    return []


def _spelled(words: list[_Term]) -> str:
    return re.sub(r"(?<=['’]) ", "", " ".join(word.text for word in words))


def _with_negations(terms: list[_Term]) -> list[_Term]:
    """The terms without fillers, each negation before its thing: "hill-free" and "stairs: no" are turned round."""
    terms = [term for term in terms if term.role not in ("filler", "name_links")]
    ordered: list[_Term] = []
    for term, following in zip(terms, [*terms[1:], _Term("turn")], strict=False):
        back = 2 if len(ordered) > 1 and ordered[-1].text in (":", "?") else 1
        thing = ordered[-back] if ordered and ordered[-back].role in _THINGS else None
        is_last = term.role in ("forbid", "shun", "indifferent") and following.role in ("comma", "turn")
        if term.role == "comma" and following.role == "or":
            continue
        if term.role == "scarce":
            ordered += [term._replace(role="shun")] if _is_bad(following) else []
        elif term.role == "free" and not (thing and _is_bad(thing)):
            ordered.append(term._replace(role="unknown"))
        elif thing and (is_last or term.role == "free"):
            ordered[-back:] = [term if is_last else _Term("forbid"), thing, _Term("turn")]
        else:
            ordered.append(term)
    return ordered


def _with_lists(terms: list[_Term]) -> Iterator[_Term]:
    """Commas between three places stand for "and", as in "avoid bars, restaurants and shops"."""

    def is_list(five: list[_Term]) -> bool:
        joined = len(five) == 5 and all(link.role in ("comma", "and", "or") for link in five[1::2])
        return joined and all(
            term.role == "feature" and not (_is_bad(term) or _stands_alone(term)) for term in five[::2]
        )

    for at, term in enumerate(terms):
        in_list = term.role == "comma" and any(is_list(terms[start : start + 5]) for start in (at - 1, at - 3))
        yield _Term("and") if in_list else term


@dataclass
class _Mood:
    """How the next feature is meant."""

    field: str = "seek"
    stated: bool = False  # by a word such as "past", and not only by default
    only: bool = False
    doubled: bool = False  # a negation of a negation
    used: _Term | None = None  # the last thing that it applied to
    unknown: _Term | None = None  # a word that it may have applied to
    after: str = ""  # the comma, "and" or "or" since then


class _Parser:
    def __init__(self) -> None:
        self.fields: dict[str, str] = {}
        self.via: list[str] = []
        self.not_via: list[str] = []
        self.unknown: list[str] = []
        self._mood = _Mood()

    def take(self, term: _Term) -> None:
        mood = self._mood
        pending = mood.field != "seek" and mood.used is None
        runs_on = pending or (mood.field != "seek" and mood.after == "or")  # "not through parks or past bars"
        match term.role:
            case "forbid" | "shun":
                field = "exclude" if term.role == "forbid" else "avoid"
                self._mood = _Mood(field, doubled=pending and mood.unknown is None)
            case "indifferent":
                self._mood = _Mood("indifferent")
            case "only":
                self._mood = _Mood(stated=True, only=True)
                if mood.used and mood.field == "seek" and not mood.after and mood.used.feature in _ONLY_EXCLUDES:
                    self._add(_ONLY_EXCLUDES[mood.used.feature], "exclude")
            case "turn":
                self._mood = _Mood()
            case "clause" if mood.used and not runs_on:
                self._mood = _Mood()
            case "want" | "via" if not runs_on:
                self._mood = _Mood(stated=True)
            case "comma" | "and" | "or":
                mood.used, mood.after = mood.used or mood.unknown, term.role
                if mood.used is None and term.role == "comma" and term.text != "(":
                    self._mood = _Mood()
            case "feature" | "opposite" | "idiom" | "name":
                self._apply(term)
            case "unknown":
                mood.unknown = term
                self.unknown.append(term.text)

    def _apply(self, term: _Term) -> None:
        if not self._mood_reaches(term):
            self._mood = _Mood()
        mood = self._mood
        mood.used, mood.after = term, ""
        if mood.field == "indifferent":
            return
        # "Avoid streets without lights" wants lights, but "little or no traffic" wants no traffic.
        negated = mood.field != "seek" and (_is_bad(term) or not mood.doubled)
        if term.role == "idiom":
            self._apply_idiom(term, negated)
        elif term.role == "name":
            (self.not_via if negated else self.via).append(term.text)
        elif negated and term.role == "opposite":
            self._add(term.feature, "seek")
        elif negated:
            # Only a kind of way can be forbidden outright: "no bars" must not wall off a street.
            self._add(term.feature, mood.field if _is_bad(term) else "avoid")
        elif term.role == "opposite" or (_is_bad(term) and not mood.stated):
            self.unknown.append(term.text)  # "stairs hurt" must not ask for stairs
        else:
            self._add(term.feature, "seek")
            if mood.only and term.feature in _ONLY_EXCLUDES:
                self._add(_ONLY_EXCLUDES[term.feature], "exclude")

    def _apply_idiom(self, term: _Term, negated: bool) -> None:
        if negated:
            self.unknown.append(f"not {term.text}")
        else:
            for name, field in term.implied:
                self._add(name, field)

    def _mood_reaches(self, term: _Term) -> bool:
        """Whether a negation runs on: it does in "no stairs, tunnels or tolls", but not in "no stairs, cafés"."""
        mood = self._mood
        if mood.used is None or mood.after == "or":
            return True
        if _stands_alone(term):
            return False
        if mood.after == "comma":
            return mood.field != "seek" and (_is_bad(term) or term.role == mood.used.role == "name")
        # "No stairs and cafés" wants cafés: it would take "or" to refuse both.
        return not (mood.after and mood.field == "exclude" and _is_bad(mood.used) and not _is_bad(term))

    def _add(self, name: str, field: str) -> None:
        """Of two wishes about one feature, the stricter stands."""
        self.fields[name] = max(field, self.fields.get(name, field), key=STANCES.index)


def _is_bad(term: _Term) -> bool:
    return term.role == "opposite" or (term.role == "feature" and feature(term.feature).measure == "nuisance")


def _stands_alone(term: _Term) -> bool:
    """Nobody shuns "well lit" or "safe" by listing it after something else that they shun."""
    return term.role == "idiom" or (term.role == "feature" and feature(term.feature).measure == "condition")
