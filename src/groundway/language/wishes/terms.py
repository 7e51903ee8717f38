"""A wish cut into terms: its known phrases and proper names, with each negation before its things."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from groundway.language.reading.kind_words import kinds_in_words
from groundway.language.wishes.lexicon import Term, kind_term, lexicon, word_stem
from groundway.places.along_ways.features import feature

_TOKEN = re.compile(
    r"""["“«]([^"“”«»]+)["”»]|\b(?:St|Sta|Av|Avda|Dr|Mt)\.(?= [A-Z])|\b[dDlL]['’](?=\w)"""
    r"|[^\W_]+(?:['’][^\W_]+)*|[,;.!?:\n&+/()—]|(?<!\S)[-–](?!\S)"
)
_LONGEST_PHRASE = 8
_LONGEST_NAME = 10
_THINGS = ("feature", "opposite", "idiom", "name")
_FILLERS = ("filler", "name_links", "clause", "activity")
_LEADS = ("want", "via", "shun", "forbid")

IsName = Callable[[str], bool]


def terms_of(text: str, is_name: IsName, other_kinds: Iterable[str]) -> list[Term]:
    named = list(_with_names(list(_with_comparisons(_phrases(text, other_kinds))), is_name))
    return [term for term in named if term.role not in ("filler", "name_links")]


def in_reading_order(terms: list[Term]) -> Iterator[Term]:
    return _with_lists(_with_negations_first(terms))


def is_bad(term: Term) -> bool:
    return term.role == "opposite" or (term.role == "feature" and feature(term.value).measure == "nuisance")


def stands_alone(term: Term) -> bool:
    """Nobody shuns "well lit" or "safe" by listing it after something else that they shun."""
    return term.role == "idiom" or (term.role == "feature" and feature(term.value).measure == "condition")


def _phrases(text: str, other_kinds: Iterable[str]) -> Iterator[Term]:
    """The wish cut into its longest known phrases."""
    tokens = list(_TOKEN.finditer(text))
    stems = tuple(word_stem(token[0]) for token in tokens)
    kinds = _kinds_in(stems, other_kinds)
    at = 0
    while at < len(tokens):
        ends = range(min(at + _LONGEST_PHRASE, len(tokens)), at, -1)
        known = ((end, term) for end in ends if (term := lexicon().get(stems[at:end]) or kinds.get((at, end))))
        end, term = next(known, (at + 1, Term("unknown")))
        if quoted := tokens[at][1]:
            yield Term("name", quoted) if quoted.strip() else Term("filler")
        else:
            yield term._replace(text=text[tokens[at].start() : tokens[end - 1].end()])
        at = end


def _kinds_in(stems: tuple[str, ...], other_kinds: Iterable[str]) -> dict[tuple[int, int], Term]:
    """By first word and end."""
    kinds: dict[tuple[int, int], Term] = {}
    for first, end, kind in kinds_in_words(stems, other_kinds):
        if stems[first] == "to" and stems[first + 1 : end] in lexicon():
            continue  # in a question "to park" asks for a car park, but a route may well run next to parks
        if not ("=" in kind and end == first + 1 and stems[first].endswith("ing")):  # "I'm training"
            kinds.setdefault((first, end), kind_term(kind))
    return kinds


def _with_comparisons(terms: Iterable[Term]) -> Iterator[Term]:
    """Settle the words that shun in a comparison, and otherwise want."""
    prefers, after_thing = False, False
    for term in terms:
        compares = after_thing and (term.role == "than" or (term.role == "over" and prefers))
        yield term._replace(role="shun" if compares else "want") if term.role in ("prefer", "over", "than") else term
        prefers = term.role == "prefer" or (prefers and term.role not in ("comma", "turn"))
        after_thing = after_thing if term.role == "filler" else term.role in (*_THINGS, "unknown")


def _with_names(terms: list[Term], is_name: IsName) -> Iterator[Term]:
    """Join the words of each proper name: capitalised ones after a word such as "past", or any after "via"."""
    at, lead, after_name = 0, "", False
    while at < len(terms):
        words, role = _mapped_name_at(terms[at:], is_name), terms[at].role
        if lead:
            words = max(_name_at(terms[at:], any_case=lead == "via"), words, key=len)
        elif len(words) == 1 and not words[0].text[:1].isupper():
            words = []
        if words:
            yield Term("name", _spelled(words))
        else:
            yield terms[at]
            if role in _LEADS:
                lead = role
            elif role in ("and", "or") or (role == "comma" and after_name):
                lead = "want" if lead == "via" else lead
            elif role not in _FILLERS:
                lead = ""
        at, after_name = at + (len(words) or 1), bool(words)


def _name_at(terms: list[Term], *, any_case: bool) -> list[Term]:
    words: list[Term] = []
    for term in terms:
        fits = term.role in ("unknown", "feature", "filler", "idiom", "opposite", "activity") and (
            (any_case and term.role != "activity") or term.text[:1].isupper() or (words and term.text[:1].isdigit())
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


def _mapped_name_at(terms: list[Term], is_name: IsName) -> list[Term]:
    """The longest run of words that the map has as a name. Known words alone make one only as in "station road"."""
    run = list(takewhile(lambda term: term.text[:1].isalnum() and term.role != "name", terms[:_LONGEST_NAME]))
    while run:
        roles = [word.role for word in run]
        if ("unknown" in roles or roles == ["feature", "filler"]) and is_name(_spelled(run)):
            break
        run.pop()
    return run


def _spelled(words: list[Term]) -> str:
    return re.sub(r"(?<=['’]) ", "", " ".join(word.text for word in words))


def _with_negations_first(terms: list[Term]) -> list[Term]:
    """Turn round "hill-free", "stairs: no" and "bars and shops are not my thing"."""
    ordered: list[Term] = []
    for term, following in zip(terms, [*terms[1:], Term("turn")], strict=False):
        end = len(ordered) - (len(ordered) > 1 and ordered[-1].text in (":", "?"))
        thing = ordered[end - 1] if end and ordered[end - 1].role in _THINGS else None
        is_last = term.role in ("forbid", "shun", "indifferent") and following.role in ("comma", "turn")
        if term.role == "comma" and following.role == "or":
            continue
        if term.role == "scarce":
            ordered += [term._replace(role="shun")] if is_bad(following) else []
        elif term.role == "free" and thing and is_bad(thing):
            ordered[end - 1 :] = [Term("forbid"), thing, Term("turn")]
        elif term.role == "free":
            ordered.append(term._replace(role="unknown"))
        elif thing and (is_last or term.role == "shunned"):
            first = _list_start(ordered[:end])
            things = [Term("or") if each.role == "and" else each for each in ordered[first:end]]
            ordered[first:] = [Term("turn"), term, *things, Term("turn")]
        elif term.role != "shunned" or following.text == ":" or following.role in _THINGS:
            ordered.append(term)
        elif ordered and ordered[-1].role != "unknown":
            ordered.append(term._replace(role="unknown"))
    return ordered


def _list_start(terms: list[Term]) -> int:
    """Where the things that end these terms begin. A thing after "past" belongs to another clause."""
    first = len(terms) - 1
    while first and terms[first - 1].role in _THINGS and is_bad(terms[first - 1]):  # "steep hills"
        first -= 1
    while first > 1 and terms[first - 1].role in ("and", "or") and terms[first - 2].role in _THINGS:
        if first > 2 and terms[first - 3].role in _LEADS:
            break
        first -= 2
    return first


def _with_lists(terms: list[Term]) -> Iterator[Term]:
    """Commas between three places stand for "and", as in "avoid bars, restaurants and shops"."""

    def is_list(five: list[Term]) -> bool:
        joined = len(five) == 5 and all(link.role in ("comma", "and", "or") for link in five[1::2])
        return joined and all(term.role == "feature" and not (is_bad(term) or stands_alone(term)) for term in five[::2])

    for at, term in enumerate(terms):
        in_list = term.role == "comma" and any(is_list(terms[start : start + 5]) for start in (at - 1, at - 3))
        yield Term("and") if in_list else term
