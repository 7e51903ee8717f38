"""What a text states of places, as assertions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from groundway.facts.query import Assertion, Number, Query, Relation, Selection
from groundway.language.reading.conditions import limit_of, number_of, selection_of, time_of, walk_of, when_of
from groundway.language.reading.figures import figure_statements
from groundway.language.reading.meaning import Meaning, Part
from groundway.language.reading.mentions import Mention, mentions_of
from groundway.language.reading.sentences import Sentence
from groundway.language.reading.statement import Statement

ROUND_THE_CORNER_M = 300  # "on the doorstep" is right within this walk, and wrong beyond the brief's
_RATIOS: dict[str, tuple[Relation, int]] = {"more": (">", 1), "fewer": ("<", 1), "as_many": ("=", 1), "twice": ("=", 2)}
_SCARCE = ("none", "lack", "hardly", "few")
_DENIED = {"many": "few", "swarm": "few", "lack": "some", "hardly": "some", "few": "some", "none": "some"}
_QUALITIES = ("street", "cuisine", "wheelchair", "direction")
_OF_ONE_PLACE = frozenset({"walk", "near", "open", "always", "opens", "closes", "until", "compare", *_QUALITIES})


class Test(NamedTuple):
    """An assertion, with those that prove and disprove the words where they are not just that."""

    about: Assertion
    proofs: tuple[Assertion, ...]
    disproofs: tuple[Assertion, ...]


def exactly(assertion: Assertion) -> Test:
    return Test(assertion, (assertion,), (assertion,))


def statements_in(sentences: Sequence[Sentence]) -> Iterator[Statement]:
    earlier: Mention | None = None
    for sentence in sentences:
        yield from figure_statements(sentence)
        for mention in mentions_of(sentence, may_refer=earlier is not None and is_one_place(earlier)):
            resolved = _resolved(mention, earlier)
            if resolved is None:
                continue
            earlier = resolved
            if put_forward := _put_forward(resolved, sentence):
                yield from (
                    _statement(test, put_forward, sentence) for test in tests_of(put_forward, sentence.from_user)
                )


def loose_ends(sentence: Sentence, statements: Sequence[Statement]) -> Iterator[Part]:
    """Figures and conditions that a sentence states, and that none of its statements took in."""
    for part in sentence.parts:
        start, end = sentence.span(part)
        is_claim = (
            part.role in ("count", "walk", "unmapped")
            or "stated" in part.meaning
            or part.meaning.keys() & _OF_ONE_PLACE - {"near", "direction"}
        )
        if (
            is_claim
            and sentence.mood(part) == "stated"
            and not any(each.start <= start and end <= each.end for each in statements)
        ):
            yield part


def is_one_place(mention: Mention) -> bool:
    return bool(mention.subject or "name" in mention.picks or ("nearest" in mention.all and not _is_plural(mention)))


def tests_of(mention: Mention, from_user: bool = False) -> list[Test]:
    if mention.other or "compare" in mention.all:
        tests = _compared(mention)
    elif is_one_place(mention) or ("nearest" in mention.all and "walk" in mention.all):
        tests = list(_of_one_place(mention))
    else:
        tests = list(_of_some_places(mention, from_user))
    return [_limited(test, mention) for test in tests]


def query_for(mention: Mention, meaning: Meaning, **fields: Any) -> Query:
    origin = selection_of(mention.origin.picks) if mention.origin else None
    rank = int(mention.all["rank"]["value"]) if "rank" in mention.all else 1
    return Query(**dict(selection_of(meaning)) | {"origin": origin, "nth": min(max(rank, 1), 100)} | fields)


def _is_plural(mention: Mention) -> bool:
    return bool(mention.picks.get("plural") or mention.picks.get("many"))


def _resolved(mention: Mention, earlier: Mention | None) -> Mention | None:
    """ "It opens at nine" is said of the one place that was last spoken of."""
    pronoun = mention.subject if mention.subject and mention.subject.head.role == "pronoun" else mention
    if pronoun.head.role != "pronoun":
        return mention
    if earlier is None or not is_one_place(earlier) or pronoun.picks.get("many"):
        return None if pronoun is mention else replace(mention, subject=None)
    named = earlier.subject or earlier
    if pronoun is not mention:
        return replace(mention, subject=named if "name" in named.picks and "nearest" in mention.all else None)
    picks: Meaning = {slot: value for slot, value in named.picks.items() if slot not in ("walk", "within", "near")}  # type: ignore[assignment]
    is_said = not _OF_ONE_PLACE.isdisjoint(mention.all)
    return replace(mention, picks=picks, says=mention.all, origin=mention.origin or earlier.origin) if is_said else None


def _put_forward(mention: Mention, sentence: Sentence) -> Mention | None:
    """All that is stated; of a question, what its definite phrases take for granted: "which of the three parks"."""
    if mention.mood == "stated" and not mention.clouded:
        return mention
    picks, ask = mention.picks, mention.says.get("ask")
    is_definite = picks.get("article") in ("the", "every") or picks.get("nominal")
    if mention.mood != "asked" or not is_definite or is_one_place(mention) or "nearest" in mention.all:
        return None
    is_bare = {"count", "amount", "only"}.isdisjoint(picks)
    if is_bare and (
        ask in ("nearest", "list", "count", "exists") or mention.other or mention.says.keys() & {"walk", "near"}
    ):
        return None
    kept: Meaning = {slot: value for slot, value in picks.items() if slot not in ("open", "days", "wheelchair")}  # type: ignore[assignment]
    if is_bare and ask == "whether" and not mention.unread:
        kept = {slot: value for slot, value in kept.items() if slot not in ("walk", "within")}  # type: ignore[assignment]
        if "walk" in picks or "near" in picks:
            return None  # "Is the park within 200 m?"
    narrowed = [part for part in mention.narrowed if part.first < mention.head.first or part.meaning.get("shifts")]
    return replace(mention, picks=kept, says={"exists": True}, narrowed=narrowed, unread=[], other=None)


def _statement(test: Test, mention: Mention, sentence: Sentence) -> Statement:
    """A premise is only its own phrase, but a claim is right only if all of it was read."""
    odd = sorted({*map(_key, mention.narrowed), *map(_key, () if sentence.from_user else mention.unread)})
    unread = tuple(sentence.text[sentence.tokens[first].start : sentence.tokens[end - 1].end] for first, end in odd)
    parts = [*mention.parts, *(mention.origin.parts if mention.origin else ())]
    return Statement(
        *sentence.span(*parts),
        sentence.span(mention.head)[0],
        test.about,
        () if unread else test.proofs,
        test.disproofs,
        unread,
        tuple(dict.fromkeys(name for part in sorted(parts, key=_key) for name in part.patterns)),
    )


def _key(part: Part) -> tuple[int, int]:
    return part.first, part.end


def _limited(test: Test, mention: Mention) -> Test:
    """Of places that unread words pick among, we know only that there are no more than of all."""
    if not (mention.narrowed or mention.picks.get("subtype")):
        return test
    about = test.about
    if any(part.meaning.get("shifts") for part in mention.narrowed) or about.negated:
        return Test(about, (), ())
    if about.amount in _SCARCE:
        return Test(about, test.proofs, ())
    if about.query.ask == "count" and about.number and not about.query.other:
        at_least = about.number.model_copy(update={"relation": ">=", "upper": None})
        return Test(about, (), () if "<" in about.number.relation else (about.model_copy(update={"number": at_least}),))
    is_monotone = about.query.name or (about.query.ask in ("count", "exists") and not about.query.other)
    return Test(about, (), test.disproofs if is_monotone else ())


def _compared(mention: Mention) -> list[Test]:
    said, other = mention.all, mention.other
    compare, negated = said.get("compare"), said.get("negated", False)
    one, limit = selection_of(mention.subject.picks if mention.subject else mention.picks), limit_of(walk_of(said))
    if compare == "commonest" and one.kinds:
        query = query_for(mention, {}, ask="commonest", **limit or {})
        return [exactly(Assertion(query=query, subject=one, negated=negated))]
    if other is None or compare is None or limit is None:
        return []
    two = selection_of(other.picks)
    if compare in _RATIOS:
        relation, ratio = _RATIOS[compare]
        query = query_for(mention, {}, **dict(one), ask="count", other=two, **limit)
        return [exactly(Assertion(query=query, number=Number(value=ratio, relation=relation), negated=negated))]
    one, two = (two, one) if compare == "farther" else (one, two)
    return [exactly(Assertion(query=query_for(mention, {}, **dict(one), ask="nearer", other=two), negated=negated))]


def _of_one_place(mention: Mention) -> Iterator[Test]:
    """Each thing that is said of a named place, or of the nearest of a kind, is an assertion of its own."""
    said, picks = mention.says, mention.picks
    is_nearest, negated = "nearest" in mention.all, said.get("negated", False) or picks.get("amount") == "none"
    name = (mention.subject or mention).picks.get("name")
    if is_nearest:
        # "Spar is the nearest shop that is open" and "the nearest open shop" both pick.
        place = query_for(mention, picks, ask="nearest")
        said = {slot: picks[slot] for slot in ("walk", "within", "near", "direction") if slot in picks} | said  # type: ignore[literal-required, assignment]
    else:
        said = picks | said
        is_branch = "street" in picks and mention.subject is None and len(said.keys() & _OF_ONE_PLACE) > 1
        place = query_for(
            mention, {"name": name or ""}, ask="nearest", street=said.pop("street") if is_branch else None
        )
    tests = []
    if is_nearest and name and "kinds" in picks:
        tests.append(exactly(Assertion(query=place, subject=Selection(name=name))))
        place = query_for(mention, {"name": name}, ask="nearest", nth=1)
    elif is_nearest and name:
        return  # "Spar is the nearest" of we don't know what
    elif not is_nearest and picks.get("kinds"):
        kinds = [Assertion(query=place.but(ask="attribute", attribute="kind"), text=each) for each in picks["kinds"]]
        tests.append(Test(kinds[0], tuple(kinds), tuple(kinds)))
    predicates = [*_walks_to(place, said), *_hours_of(place, said), *_qualities_of(place, said)]
    if not predicates and (mention.subject is None or picks.get("amount") == "none") and said.get("exists") and name:
        predicates = [exactly(Assertion(query=place.but(ask="exists")))] if _is_placed(mention) else []
    if not negated:
        yield from (*tests, *predicates)
    elif len(denied := predicates or tests) == 1:
        yield Test(*(_denied(each) if isinstance(each, Assertion) else tuple(map(_denied, each)) for each in denied[0]))  # type: ignore[arg-type]


def _is_placed(mention: Mention) -> bool:
    """ "There is a Spar", and not "Spar has" nor any capitalised word after "has"."""
    leads = any(part.role == "exists" and part.first < mention.head.first for part in mention.parts)
    named = mention.subject or mention
    return leads and bool(named.picks.get("mapped") or "article" in named.picks or "amount" in named.picks)


def _denied(assertion: Assertion) -> Assertion:
    return assertion.model_copy(update={"negated": not assertion.negated})


def _walks_to(place: Query, said: Meaning) -> Iterator[Test]:
    if walk := walk_of(said):
        yield exactly(Assertion(query=place, number=walk))
    elif "near" in said and place.nth == 1:
        yield _nearby(Assertion(query=place.but(ask="exists")), said)


def _nearby(assertion: Assertion, said: Meaning) -> Test:
    if said.get("near") != "close" or assertion.query.stated_m:
        return exactly(assertion)
    close = assertion.model_copy(update={"query": assertion.query.but(within_m=ROUND_THE_CORNER_M)})
    is_denial = assertion.negated or assertion.amount in _SCARCE
    return Test(close, (assertion,), (close,)) if is_denial else Test(assertion, (close,), (assertion,))


def _hours_of(place: Query, said: Meaning) -> Iterator[Test]:
    when = when_of({slot: value for slot, value in said.items() if slot != "open"})  # type: ignore[arg-type]
    opens, closes = time_of(said, "opens"), time_of(said, "closes")
    if opens or closes:
        query = place.but(ask="attribute", attribute="opening_hours", open=when)
        yield exactly(Assertion(query=query, opens=opens, closes=closes))
    elif "open" in said or said.get("always"):
        query = place.but(ask="open", open=when_of(said))
        yield exactly(Assertion(query=query, negated=not said.get("open", True)))


def _qualities_of(place: Query, said: Meaning) -> Iterator[Test]:
    for attribute in _QUALITIES:
        if (value := said.get(attribute)) is not None:
            text = {True: "yes", False: "no"}.get(value, value)  # type: ignore[call-overload]
            yield exactly(Assertion(query=place.but(ask="attribute", attribute=attribute), text=text))


def _of_some_places(mention: Mention, from_user: bool) -> Iterator[Test]:
    said, picks = mention.all, mention.picks
    walk, negated = walk_of(said), said.get("negated", False)
    amount = _amount(mention)
    is_the_one = picks.get("article") == "the" and not _is_plural(mention) and not {"count", "only"} & set(picks)
    if is_the_one and not amount and mention.says.keys() & _OF_ONE_PLACE - {"near"}:
        yield from _of_one_place(replace(mention, picks=picks | {"nearest": True}))
        return
    if not (amount or "count" in said or _is_said_to_be_here(mention, from_user)):
        return
    limit = limit_of(walk)
    query = query_for(
        mention, said if "open" in said or "always" in said else _timeless(said), ask="count", **limit or {}
    )
    if _is_beyond_queries(mention) or (limit is None and ("count" in said or amount)):
        yield Test(Assertion(query=query), (), ())
    elif "count" in said and not (negated and said["count"]["value"] == 1):
        yield from _counted(mention, query, negated)
    elif amount:
        yield from _amounted(mention, query, amount)
    elif walk and "<" not in walk.relation:
        yield _at_a_walk(query, walk, mention)
    else:
        yield _nearby(Assertion(query=query.but(ask="exists")), said)


def _timeless(said: Meaning) -> Meaning:
    """ "On Sundays there is a market" and "now" say nothing of opening hours."""
    return {slot: value for slot, value in said.items() if slot not in ("now", "in_days", "daytime")}  # type: ignore[return-value]


def _is_beyond_queries(mention: Mention) -> bool:
    """ "All cafés are step-free", "two bars are closed on Mondays", "no park to the north"."""
    said, of_all = (
        mention.all,
        mention.picks.get("article") == "every"
        or (mention.picks.get("article") == "the" and _is_plural(mention) and "count" not in mention.picks),
    )
    is_quality = bool(mention.says.keys() & {"open", "wheelchair", "cuisine", "street"})
    is_unheld = said.get("open") is False or bool(said.keys() & {"opens", "closes"})
    has_direction = "direction" in said and ("count" in said or "amount" in said or "walk" not in said)
    every_walk = mention.picks.get("article") == "every" and "walk" in mention.says
    return (
        (of_all and is_quality)
        or is_unheld
        or has_direction
        or every_walk
        or (said.get("negated", False) and is_quality and "exists" not in said)
    )


def _amount(mention: Mention) -> str | None:
    said = mention.all
    amount = mention.picks.get("amount")
    if amount in (None, "several") and mention.says.get("amount"):
        amount = mention.says["amount"]
    if not said.get("negated") or said.get("nominal"):
        return amount
    if amount:
        return _DENIED.get(amount)
    is_placed = said.keys() & {"exists", "near", "walk"} or said.get("need")
    is_one = "count" not in said or said["count"]["value"] == 1
    return "none" if is_placed and is_one else None


def _is_said_to_be_here(mention: Mention, from_user: bool) -> bool:
    """Texts speak of kinds in general all the time, so some word must put them here."""
    said = mention.all
    if said.get("negated") or (said.get("article") == "my" and "walk" not in said):
        return False
    is_placed = bool(said.keys() & {"exists", "near", "walk", "street"})
    return is_placed or (from_user and said.get("article") in ("the", "every") and not said.get("need"))


def _counted(mention: Mention, query: Query, negated: bool) -> Iterator[Test]:
    """ "12 cafés and bars" are counted together."""
    number = number_of(mention.all["count"])
    together = query.but(
        kinds=tuple(dict.fromkeys(k for each in (mention, *mention.listed_with) for k in each.picks.get("kinds", ())))
    )
    assertion = Assertion(query=together, number=number, negated=negated)
    is_one_of_them = number.value == 1 and number.relation == "=" and not mention.all.keys() & {"only", "exists"}
    at_least = assertion.model_copy(update={"number": number.model_copy(update={"relation": ">="})})
    yield Test(assertion, (assertion,), (at_least,)) if is_one_of_them else exactly(assertion)


def _amounted(mention: Mention, query: Query, amount: Any) -> Iterator[Test]:
    if amount in ("many", "swarm", "several") and mention.listed_under:
        group = (mention.listed_under, *mention.listed_under.listed_with)
        together = query.but(kinds=tuple(dict.fromkeys(k for each in group for k in each.picks.get("kinds", ()))))
        yield exactly(Assertion(query=query.but(ask="exists")))
        query = together
    yield _nearby(Assertion(query=query, amount=amount), mention.all)


def _at_a_walk(query: Query, walk: Number, mention: Mention) -> Test:
    """ "A café 300 m away" is right of the nearest, and wrong only if even that one is farther."""
    nearest = Assertion(query=query.but(ask="nearest", within_m=None, within_min=None), number=walk)
    if walk.relation != "=":
        return exactly(nearest) if mention.picks.get("article") != "a" else Test(nearest, (nearest,), ())
    at_most = nearest.model_copy(update={"number": walk.model_copy(update={"relation": "<=", "rough": True})})
    # "Just five minutes away" is no lie where it is nearer still.
    proofs = (nearest, at_most) if mention.all.get("only") or _is_plural(mention) else (nearest,)
    return Test(nearest, () if "direction" in mention.all else proofs, (at_most,))
