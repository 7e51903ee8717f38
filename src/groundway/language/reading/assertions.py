"""What is said of a place, as assertions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from groundway.facts.query import Amount, Assertion, Number, Query, Relation, Selection
from groundway.language.reading.conditions import (
    SET_TIMES,
    limit_of,
    number_of,
    query_for,
    selection_of,
    time_of,
    walk_of,
    when_of,
)
from groundway.language.reading.figures import LEVEL_OF_AMOUNT, M2_A_KM2
from groundway.language.reading.mentions.attaching import SCARCE
from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.parsing.meaning import Meaning, only, without
from groundway.places.kinds import kind

ROUND_THE_CORNER_M = 300  # "on the doorstep" is right within this walk, and wrong beyond the brief's
NEXT_DOOR_M = 80  # and one place "next to" another within this
_QUALITIES = ("street", "cuisine", "wheelchair", "direction")
OF_ONE_PLACE = ("walk", "near", "open", "always", "opens", "closes", "until", "compare", *_QUALITIES)
_RATIOS: dict[str, tuple[Relation, int]] = {
    "more": (">", 1),
    "fewer": ("<", 1),
    "as_many": ("=", 1),
    "twice": ("=", 2),
    "over_twice": (">", 2),
}
_DENIED: dict[Amount, Amount] = {"many": "few", "swarm": "few", "lack": "some", "hardly": "some", "few": "some"}


@dataclass(frozen=True)
class Test:
    """The fields of a `Statement` that say how it is decided."""

    about: Assertion
    proofs: tuple[Assertion, ...] = ()
    disproofs: tuple[Assertion, ...] = ()
    anywhere: bool = False

    def denied(self) -> "Test":
        proofs, disproofs = tuple(map(_denied, self.disproofs)), tuple(map(_denied, self.proofs))
        return Test(_denied(self.about), proofs, disproofs)


def tests_of(mention: Mention, from_user: bool) -> list[Test]:
    if mention.other or mention.has("compare"):
        tests = _compared(mention)
    elif mention.is_one_place or (mention.has("nearest") and mention.has("walk") and not mention.has("count")):
        tests = _of_one_place(mention)
    else:
        tests = list(_of_some_places(mention, from_user))
    return [_limited(test, mention) for test in tests]


def _exactly(query: Query, **stated: Any) -> Test:
    assertion = Assertion(query=query, **stated)
    return Test(assertion, (assertion,), (assertion,))


def _denied(assertion: Assertion) -> Assertion:
    return assertion.model_copy(update={"negated": not assertion.negated})


def _bounded(assertion: Assertion, relation: Relation, **changes: Any) -> Assertion:
    assert assertion.number
    return assertion.model_copy(
        update={"number": assertion.number.model_copy(update={"relation": relation, **changes})}
    )


def _limited(test: Test, mention: Mention) -> Test:
    """Of places that unread words pick among, we know only that there are no more than of all."""
    about, query = test.about, test.about.query
    # "No café sells wine" and "few cafés are cheap" pick by their verb.
    picks_by_verb = (
        mention.unread and about.amount in SCARCE and not mention.has("exists", "nominal") and "amount" in mention.picks
    )
    if not (mention.narrowed or mention.has("subtype") or picks_by_verb):
        return test
    if about.negated or query.other or any(part.meaning.get("shifts") for part in mention.narrowed):
        return Test(about)
    if about.amount in SCARCE or (about.number and query.ask == "count" and "<" in about.number.relation):
        return Test(about, test.proofs)
    if about.number and query.ask == "count":
        return Test(about, (), (_bounded(about, ">=", upper=None),))
    return replace(test, proofs=()) if query.name or query.ask in ("count", "exists") else Test(about)


def _compared(mention: Mention) -> list[Test]:
    said = mention.all
    compare, negated = said.get("compare"), said.get("negated", False)
    one, limit = selection_of((mention.subject or mention).picks), limit_of(walk_of(said))
    if compare == "commonest" and one.kinds:
        return [_exactly(query_for(mention, {}, ask="commonest", **limit or {}), subject=one, negated=negated)]
    if mention.other is None or compare is None or limit is None:
        return []
    two = selection_of(mention.other.picks)
    if mention.has("count") or (limit and compare not in _RATIOS):
        return []  # by how much: "ten more bars", "200 m further"
    if compare in _RATIOS:
        relation, ratio = _RATIOS[compare]
        query = query_for(mention, {"given": one}, ask="count", other=two, **limit)
        return [_exactly(query, number=Number(value=ratio, relation=relation), negated=negated)]
    one, two = (two, one) if compare == "farther" else (one, two)
    return [_exactly(query_for(mention, {"given": one}, ask="nearer", other=two), negated=negated)]


def _of_one_place(mention: Mention) -> list[Test]:
    """Each thing that is said of a named place, or of the nearest of a kind, is an assertion of its own."""
    place, said, identity = _named(mention) if mention.name else _the_nearest(mention)
    if mention.name and mention.has("nearest") and not identity:
        return []  # "Spar is the nearest" of we don't know what
    predicates = [*_walks_to(place, said), *_hours_of(place, said), *_qualities_of(place, said)]
    if mention.name and not predicates and not identity and _is_said_to_exist(mention):
        predicates = [replace(_exactly(place.but(ask="exists")), anywhere=not mention.has("article", "amount"))]
    if said.get("negated") or said.get("amount") == "none":
        is_far = [_nearby(place.but(ask="exists"), {"near": "close"})] if "amount" in said else []  # "is nowhere near"
        denied = predicates or identity or is_far
        return [denied[0].denied()] if len(denied) == 1 else []
    tests = [*identity, *predicates]
    if mention.name and tests and not (mention.subject or mention).picks.get("mapped") and "walk" not in said:
        on_the_map = Assertion(query=Query(ask="exists", name=mention.name))
        tests = [Test(on_the_map, (on_the_map,), (on_the_map,), anywhere=True), *tests]
    return tests


def _the_nearest(mention: Mention) -> tuple[Query, Meaning, list[Test]]:
    said = only(mention.picks, "walk", "same_walk", "within", "near", "direction") | mention.says
    return query_for(mention, mention.picks, ask="nearest"), said, []


def _named(mention: Mention) -> tuple[Query, Meaning, list[Test]]:
    """The place, what is said of it, and the tests of what it is said to be."""
    place = query_for(mention, {}, ask="nearest", name=mention.name, nth=1)
    if mention.has("nearest"):
        rivals, said, _ = _the_nearest(mention)
        place = place.but(kinds=rivals.kinds)  # a bus stop is often named for the park beside it
        return place, said, [_exactly(rivals, subject=Selection(name=mention.name))] if rivals.kinds else []
    said = mention.picks | mention.says
    if said.get("accessible") and not mention.has("walk", "near"):
        said["wheelchair"] = True
    if "street" in mention.picks and not mention.subject and len(only(said, *OF_ONE_PLACE)) > 1:
        place, said = place.but(street=said["street"]), without(said, "street")  # "the Spar on Main Street is open"
    kinds = tuple(
        Assertion(query=place.but(ask="attribute", attribute="kind"), text=each) for each in said.get("kinds", ())
    )
    identity = [Test(kinds[0], kinds, kinds)] if kinds else []
    if kinds and mention.has("the_only"):
        others = query_for(mention, only(said, "kinds", "cuisine"), ask="count", **limit_of(walk_of(said)) or {})
        identity.append(_exactly(others, number=Number(value=1)))
    return place, said, identity


def _is_said_to_exist(mention: Mention) -> bool:
    """ "There is a Spar", and not any capitalised word after "has"."""
    is_a_place = mention.mood == "asked" or mention.has("article", "amount") or mention.picks.get("mapped")
    is_strange = mention.has("looks_like_a_place") and not mention.picks.get("mapped")
    return is_strange or (mention.has("exists", "amount") and bool(is_a_place))


def _walks_to(place: Query, said: Meaning) -> Iterator[Test]:
    if walk := walk_of(said):
        yield _exactly(place, number=walk)
    elif "near" in said and place.nth == 1:
        yield _nearby(place.but(ask="exists"), said)
    if "same_walk" in said:
        yield _exactly(place, number=number_of(said["same_walk"]))


def _nearby(query: Query, said: Meaning, amount: Amount | None = None) -> Test:
    wide = _exactly(query, amount=amount)
    is_close = said.get("near") == "close"
    if query.stated_m or not (is_close or (query.origin and "near" in said)):
        return wide
    within_m = NEXT_DOOR_M if is_close and query.origin else ROUND_THE_CORNER_M
    close = _exactly(query.but(within_m=within_m), amount=amount)
    return replace(close, proofs=wide.proofs) if amount in SCARCE else replace(wide, proofs=close.proofs)


def _hours_of(place: Query, said: Meaning) -> Iterator[Test]:
    opens, closes = time_of(said, "opens"), time_of(said, "closes")
    if opens or closes:
        days = when_of(only(said, "days", "last_day", "any_day", "in_days"))
        yield _exactly(place.but(ask="attribute", attribute="opening_hours", open=days), opens=opens, closes=closes)
    if said.keys() & ({"at", "until", "always"} if opens or closes else {"open", *SET_TIMES}):
        yield _exactly(place.but(ask="open", open=when_of(said)), negated=not said.get("open", True))


def _qualities_of(place: Query, said: Meaning) -> Iterator[Test]:
    for attribute, value in only(said, *_QUALITIES).items():
        text = value if isinstance(value, str) else "yes" if value else "no"
        yield _exactly(place.but(ask="attribute", attribute=attribute), text=text)


def _of_some_places(mention: Mention, from_user: bool) -> Iterator[Test]:
    said, walk, amount = mention.all, walk_of(mention.all), _amount(mention)
    is_the_one = (
        mention.picks.get("article") == "the" and not mention.is_plural and not mention.has("count", "only", "the_only")
    )
    if is_the_one and not amount and only(mention.says, *OF_ONE_PLACE).keys() - {"near"}:
        yield from _of_one_place(replace(mention, picks=mention.picks | {"nearest": True}))
        return
    if mention.has("own") and not mention.has("near", "walk"):
        return
    if mention.named_as:
        yield from _and_no_others(mention)
        return
    yield from _rates(mention)
    if mention.has("per", "each"):
        return
    if not (amount or "count" in said or _is_said_to_be_here(mention, from_user)):
        return
    limit = limit_of(walk)
    query = query_for(mention, said, ask="count", **limit or {})
    if _is_beyond_queries(mention) or (limit is None and ("count" in said or amount)):
        yield Test(Assertion(query=query))
    elif "count" in said and amount not in ("none", "lack"):
        yield _counted(mention, query)
    elif amount:
        yield from _amounted(mention, query, amount)
    elif walk and "<" not in walk.relation:
        yield _at_a_walk(mention, query, walk)
    elif not mention.is_plural and mention.has("the_only"):
        yield _exactly(query, amount="one")
    else:
        yield replace(_nearby(query.but(ask="exists"), said), anywhere=from_user and not mention.has("near", "walk"))


def _rates(mention: Mention) -> Iterator[Test]:
    """Per 1,000 residents or per km², however it was put."""
    said, query = mention.all, query_for(mention, mention.all, ask="count", per="residents")
    if "rate" in said:
        yield _exactly(query, number=number_of(said["rate"]))
    if "each" in said and said["each"]["value"] and "relation" not in said["each"]:
        yield _exactly(query, number=Number(value=1000 / said["each"]["value"], rough=said["each"].get("rough", False)))
    if "per" in said and "count" in said:
        per = said["per"]
        scale = M2_A_KM2 / per["factor"] if "unit" in per else 1000 / per["value"]
        yield _exactly(query.but(per="area") if "unit" in per else query, number=number_of(said["count"], scale))


def _and_no_others(mention: Mention) -> Iterator[Test]:
    """ "The only food shops are bakeries" says that there are none of the group's other kinds."""
    named = [name for each in mention.named_as for name in each.picks.get("kinds", ())]
    members = [name for group in mention.picks.get("kinds", ()) for name in kind(group).includes]
    others = tuple(name for name in members if not any(kind(each).covers([name]) for each in named))
    if named and others:
        yield _exactly(
            query_for(mention, {"kinds": others}, ask="count", **limit_of(walk_of(mention.all)) or {}), amount="none"
        )


def _is_beyond_queries(mention: Mention) -> bool:
    """ "All cafés are step-free", "two bars are closed on Mondays", "no park to the north"."""
    said, article = mention.all, mention.picks.get("article")
    is_of_all = article == "every" or (article == "the" and mention.is_plural and not mention.has("count", "amount"))
    is_quality = bool(only(mention.says, "open", "wheelchair", "cuisine", "street"))
    return (
        (is_quality and (is_of_all or (said.get("negated", False) and "exists" not in said)))
        or (article == "every" and "walk" in mention.says)
        or said.get("open") is False
        or mention.has("opens", "closes", "nearest")
        or ("direction" in said and ("walk" not in said or mention.has("count", "amount")))
    )


def _amount(mention: Mention) -> Amount | None:
    said, amount = mention.all, mention.picks.get("amount")
    if amount in (None, "several"):
        amount = mention.says.get("amount", amount)
    if not said.get("negated") or said.get("nominal"):
        return amount
    if amount:
        return _DENIED.get(amount)
    is_one = "count" not in said or (said["count"]["value"] == 1 and "relation" not in said["count"])
    return "none" if is_one and (mention.has("exists", "near", "walk") or said.get("need")) else None


def _is_said_to_be_here(mention: Mention, from_user: bool) -> bool:
    """Texts speak of kinds in general all the time, so some word must put them here."""
    said = mention.all
    if said.get("negated") or (said.get("article") == "my" and "walk" not in said):
        return False
    is_definite = from_user and said.get("article") in ("the", "every") and not said.get("need")
    return is_definite or mention.has("exists", "near", "walk", "street")


def _counted(mention: Mention, query: Query) -> Test:
    """ "12 cafés and bars" may be twelve of both together, and "one café is cosy" doesn't say that there is no other."""
    number, negated = number_of(mention.all["count"]), mention.has("negated") and "exists" in mention.says
    ways = tuple(
        Assertion(query=query.but(kinds=kinds), number=number, negated=negated)
        for kinds in dict.fromkeys((mention.group_kinds, query.kinds))
    )
    is_one_of_them = (
        number.value == 1
        and number.relation == "="
        and (mention.has("elided") or not mention.has("exists", "listed", "article"))
    )
    at_least = (_bounded(ways[0], ">="),)
    return (
        Test(ways[0], at_least, at_least)
        if is_one_of_them and not (mention.has("only") or "only" in mention.all["count"])
        else Test(ways[0], ways, ways)
    )


def _amounted(mention: Mention, query: Query, amount: Amount) -> Iterator[Test]:
    if not query.kinds and amount in LEVEL_OF_AMOUNT and query.selection() == Selection() and not query.stated_m:
        yield _exactly(Query(ask="figure", figure="pois"), level=LEVEL_OF_AMOUNT[amount])
    elif mention.group and amount not in SCARCE:  # "plenty of cafés and bars": some of each, and many together
        yield from [] if mention.either else [_exactly(query.but(ask="exists"))]
        yield _nearby(query.but(kinds=mention.group_kinds), mention.all, amount)
    else:
        yield _nearby(query, mention.all, amount)


def _at_a_walk(mention: Mention, query: Query, walk: Number) -> Test:
    """ "A café 300 m away" is right of the nearest, and wrong only if even that one is farther."""
    nearest = Assertion(query=query.but(ask="nearest", within_m=None, within_min=None), number=walk)
    if walk.relation != "=":
        return Test(nearest, (nearest,), () if mention.picks.get("article") == "a" else (nearest,))
    at_most = _bounded(nearest, "<=", rough=True)
    # "Just five minutes away" is no lie where it is nearer still.
    proofs = (nearest, at_most) if mention.has("only") or mention.is_plural else (nearest,)
    return Test(nearest, () if mention.has("direction") else proofs, (at_most,))
