"""Cut a sentence into clauses, and tell which of their parts stand for a place."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from groundway.language.reading.mentions.attaching import DETERMINES
from groundway.language.reading.parsing.meaning import Meaning, Part, only
from groundway.language.reading.parsing.sentences import Sentence, is_english
from groundway.language.reading.tokens import words_of
from groundway.places.kinds import kind

Clause = list[Part]
_EDGE = Part("stop", 0, 0, {})
_GOES_ON = ("kind", "name", "unknown", "label", "figure", "adjective", "unmapped", "pronoun", "count", "nearest")
_SAYS_NO_PLACE = ("filler", "unknown", "pronoun", "stop", "idiom")
_BESIDE = ("by", "around", "round", "outside", "surround", "surrounding")
_TRADES = ("smith", "ist", "ery", "maker", "broker", "shop")
_BEFORE_ONE = ("quality", "nearest", "adjective", "compare", "unmapped", "ask")


def with_nouns_settled(sentence: Sentence) -> Iterator[Part]:
    """The parts, once their neighbours have told what a bare word or a bare number is."""
    parts = _with_neighbours_joined(sentence)
    for before, part, after in zip([_EDGE, *parts], parts, [*parts[1:], _EDGE], strict=False):
        is_last = after.role not in _GOES_ON and sentence.words(after) not in ("of", "more")
        if part.role == "label" and is_last and _is_a_kind(sentence, before, part):
            yield replace(part, role="kind")
        elif part.role == "count" and is_last and sentence.words(part) == "one" and before.role in _BEFORE_ONE:
            many: Meaning = {"many": True} if sentence.tokens[part.first].plural else {}
            yield Part("pronoun", part.first, part.end, many | {"elided": True})
        elif sentence.words(part) == "to" and _follows_the_nearest(parts, part) and _starts_a_place(sentence, after):
            yield replace(part, role="from", meaning={"origin": True})  # "the nearest bank to Spar"
        elif before.role == "kind" and after.role == "name" and sentence.words(part) in _BESIDE:
            yield replace(part, role="from", meaning={"origin": True, "near": "here"})  # "a bank by Spar"
        elif part.meaning.get("between") and any("compare" in each.meaning for each in parts):
            yield replace(part, role="filler", meaning={})  # "Between Spar and Lidl, which is closer?"
        elif _is_a_starting_pronoun(sentence, before, part):
            yield replace(part, role="pronoun", meaning={})
        elif part.role == "figure" and after.role == "kind" and "stated" not in part.meaning:
            yield replace(part, role="unmapped")  # "a quiet café"
        elif part.role == after.role == "kind" and _is_one(part) and not after.meaning.get("need"):
            yield replace(part, role="unmapped", meaning={})  # "a beach bar"
        else:
            yield part
            if _lacks_its_noun(sentence, before, part, after):
                yield Part("pronoun", part.end - 1, part.end, {"elided": True})


def _with_neighbours_joined(sentence: Sentence) -> list[Part]:
    """ "From the Ritz hotel" has one origin, and "a hotel not 300 m away" denies nothing."""
    parts: list[Part] = []
    for part in _without_insertions(sentence):
        earlier, last = [_EDGE, _EDGE, *(each for each in parts if each.role != "determiner")][-2:]
        is_beside = bool(parts) and parts[-1] is last
        if is_beside and is_mark(earlier) and {last.role, part.role} == {"name", "kind"} and _is_one(last, part):
            meaning = only(last.meaning | part.meaning, "name", "mapped", "kinds", "looks_like_a_place")
            parts[-1] = Part("name", last.first, part.end, meaning, last.patterns + part.patterns)
        elif is_beside and last.role == part.role == "kind" and _is_one(last) and _covers(part, last):
            parts[-1] = replace(last, end=part.end, meaning=last.meaning | only(part.meaning, "plural"))  # bakery shops
        elif is_beside and earlier.role == "kind" and _is_short_of(sentence, last, part):
            parts[-1] = replace(part, meaning=part.meaning | {"within": True})
        else:
            parts.append(_with_an_earlier_unit(part, parts))
    return parts


def _without_insertions(sentence: Sentence) -> list[Part]:
    """Words between commas that part a verb from its noun, and say nothing of a place: "Spar, as it happens, is"."""
    parts = list(sentence.parts)
    commas = [at for at, part in enumerate(parts[:-1]) if at and sentence.words(part) == ","]
    for first, last in pairwise(commas):
        parts_a_verb = parts[first - 1].role == "be" or parts[last + 1].role == "be"
        if parts_a_verb and all(part.role in _SAYS_NO_PLACE for part in parts[first + 1 : last]):
            return parts[:first] + parts[last + 1 :]
    return parts


def _with_an_earlier_unit(part: Part, earlier: list[Part]) -> Part:
    """ "A school within three minutes and a park within five"."""
    walks = [each.meaning["walk"] for each in earlier if each.role == "walk" and "unit" in each.meaning["walk"]]
    if part.role != "walk" or "unit" in part.meaning["walk"] or not walks:
        return part
    return replace(part, meaning=part.meaning | {"walk": part.meaning["walk"] | only(walks[-1], "unit", "factor")})


def _is_one(*parts: Part) -> bool:
    return not any(part.meaning.get("plural") or part.meaning.get("need") for part in parts)


def _covers(wider: Part, part: Part) -> bool:
    kinds = part.meaning.get("kinds", ())
    groups = [kind(each) for each in wider.meaning.get("kinds", ())]
    return not groups or any(each.broad or each.covers(kinds) for each in groups)


def _is_short_of(sentence: Sentence, denial: Part, walk: Part) -> bool:
    is_exact = walk.role == "walk" and not walk.meaning.get("within") and "relation" not in walk.meaning["walk"]
    return is_exact and sentence.words(denial) == "not"


def _is_a_kind(sentence: Sentence, before: Part, label: Part) -> bool:
    """ "The nearest locksmith" is one, but not "my bed" or "the fabric"."""
    is_plural = label.meaning["plural"]
    if is_english(sentence.words(label)) and not is_plural and before.role != "nearest":
        return False
    # A shop's tag is only what it sells, unless it names a trade: "300 beds", but "a locksmith".
    word, its_name = sentence.words(label), words_of(kind(label.meaning["kinds"][0]).singular)
    if "tag" in label.patterns and its_name != (word,) and not word.endswith(_TRADES) and before.role != "nearest":
        return False
    is_due = (before.role in DETERMINES and before.meaning.get("article") != "my") or len(sentence.parts) <= 2
    is_due |= "misspelt" in label.patterns and sentence.from_user and before.role in ("quality", "adjective")
    return is_due and (sentence.from_user or is_plural)


def _follows_the_nearest(parts: Sequence[Part], part: Part) -> bool:
    roles = [
        each.role for each in parts if each.first < part.first and each.role not in ("adjective", "quality", "count")
    ]
    return roles[-2:] in (["nearest", "kind"], ["nearest", "name"], ["nearest", "label"])


def _starts_a_place(sentence: Sentence, part: Part) -> bool:
    is_a_noun = part.role in ("name", "kind", "determiner") and not part.meaning.get("need")
    return is_a_noun or sentence.words(part) in ("there", "it", "that")


def _is_a_starting_pronoun(sentence: Sentence, before: Part, part: Part) -> bool:
    is_marked = before.meaning.get("origin") or (
        sentence.words(before) == "to" and _follows_the_nearest(sentence.parts, before)
    )
    return bool(is_marked) and sentence.words(part) in ("there", "it", "that")


def _lacks_its_noun(sentence: Sentence, before: Part, part: Part, after: Part) -> bool:
    """ "It has none", "there aren't any here", "the closest is 100 m away"."""
    if part.role == "nearest":
        return before.meaning.get("article") == "the" and after.role in ("be", "stop", "walk", "street")
    if part.role == "walk":  # "The cinema? Just six minutes on foot."
        is_alone = all(each is part or each.role == "determiner" for each in sentence.parts)
        is_a_reply = sentence.text[: sentence.tokens[0].start].rstrip().endswith("?")
        return is_alone and is_a_reply and not sentence.from_user
    quantifies = part.role == "count" or sentence.words(part) in ("none", "any")
    follows_a_verb = before.role in ("exists", "not") or before.meaning.get("amount") == "lack"
    if before.role in ("stop", "restricts"):  # "Schools? Three within a mile."
        return quantifies and (after.role in ("near", "walk") or sentence.words(after) in ("located", "lie"))
    return quantifies and follows_a_verb and after.role in ("stop", "near", "walk", "from")


def clauses_of(parts: Sequence[Part]) -> Iterator[Clause]:
    """Each begins with the stop or the join that opens it."""
    clause: Clause = []
    for part, following in zip(parts, [*parts[1:], _EDGE], strict=True):
        if part.role in ("stop", "join") and _is_between_adjectives(clause, following):
            continue
        if part.role in ("stop", "join") and clause:
            yield clause
            clause = []
        clause.append(part)
    yield clause


def _is_between_adjectives(clause: Clause, following: Part) -> bool:
    """ "A lack of dedicated, well-kept parks"."""
    roles = [part.role for part in clause[-3:]]
    is_open = "amount" in roles[:-1] and set(roles[roles.index("amount") + 1 :]) <= {"unknown", "adjective"}
    return is_open and following.role in ("unknown", "adjective", "kind")


def heads_of(clause: Clause, may_refer: bool) -> list[Part]:
    # In "get cash from an ATM", the need only says what the place is for.
    has_a_kind = any(part.role == "kind" and not part.meaning.get("need") for part in clause)
    named = [part for part in clause if part.role in ("kind", "name") and not (has_a_kind and part.meaning.get("need"))]
    marked = [part for mark, part in pairwise(clause) if part.role == "pronoun" and is_mark(mark)]
    pronoun = next((part for part in clause if part.role == "pronoun" and part not in marked), None)
    if pronoun and may_refer and _stands_for_a_place(pronoun, clause, [*named, *marked]):
        named.append(pronoun)
    return sorted([*named, *marked], key=lambda part: part.first)


def is_mark(part: Part) -> bool:
    """Whether the next place is an origin or a rival."""
    return part.role == "than" or bool(part.meaning.get("origin"))


def _stands_for_a_place(pronoun: Part, clause: Clause, others: Sequence[Part]) -> bool:
    """Where no other is spoken of, or in "it is a bakery"; not in "how far is it to the beach"."""
    marks = [part for part in clause if is_mark(part) and "between" not in part.meaning]
    following = [part.role for part in clause if part.first >= pronoun.end]
    return len(others) <= len(marks) or following[:2] == ["be", "determiner"]
