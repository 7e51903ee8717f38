"""What is said of a named place, or of the nearest of a kind."""

from collections.abc import Iterator
from dataclasses import replace

from groundway.facts.query import Assertion, Number, Query, Selection
from groundway.language.reading.conditions import (
    DAYS_SLOTS,
    SET_TIMES,
    limit_of,
    number_of,
    query_for,
    time_of,
    walk_of,
    when_of,
)
from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.parsing.meaning import Meaning, only, without
from groundway.language.reading.stating.statement import Test, exactly, nearby

_QUALITIES = ("street", "cuisine", "wheelchair", "direction")
OF_ONE_PLACE = ("walk", "near", "open", "always", "opens", "closes", "until", "compare", *_QUALITIES)


def of_one_place(mention: Mention) -> list[Test]:
    """Each thing that is said of it is a test of its own."""
    place, said, identity = _named(mention) if mention.name else (*_the_nearest(mention), [])
    if mention.name and mention.has("nearest") and not identity:
        return []  # "Spar is the nearest" of we don't know what
    if mention.all.get("amount") == "hardly" or (mention.has("next") and not mention.has("given")):
        return []  # "is hardly the nearest", "is the next nearest" after we don't know which
    predicates = [*_walks_to(place, said), *_hours_of(place, said), *_qualities_of(place, said)]
    if mention.name and not predicates and not identity and _is_said_to_exist(mention):
        predicates = [replace(exactly(place.but(ask="exists")), anywhere=not mention.has("article", "amount"))]
    elif mention.name and (identity or predicates) and "walk" not in said and not _is_denied(said):
        identity = [*_on_the_map(mention), *identity]
    if not _is_denied(said):
        return [*identity, *predicates]
    is_far = [nearby(place.but(ask="exists"), {"near": "close"})] if "amount" in said else []  # "is nowhere near"
    denied = predicates or identity or is_far
    return [denied[0].denied()] if len(denied) == 1 else []  # of several, we can't tell which is denied


def _is_denied(said: Meaning) -> bool:
    return said.get("negated", False) or said.get("amount") in ("none", "lack")


def _on_the_map(mention: Mention) -> list[Test]:
    """Whatever is said of a strange name says that there is such a place."""
    test = exactly(Query(ask="exists", name=mention.name))
    return [] if mention.place.get("mapped") or mention.origin else [replace(test, anywhere=True)]


def _the_nearest(mention: Mention) -> tuple[Query, Meaning]:
    said = only(mention.picks, "walk", "same_walk", "within", "near", "direction") | mention.says
    return query_for(mention, mention.picks, ask="nearest"), said


def _named(mention: Mention) -> tuple[Query, Meaning, list[Test]]:
    """The place, what is said of it, and the tests of what it is said to be."""
    place = query_for(mention, {}, ask="nearest", name=mention.name, nth=1)
    if mention.has("nearest"):
        rivals, said = _the_nearest(mention)
        is_first = exactly(rivals, subject=Selection(name=mention.name))
        # With its kinds, since a bus stop is often named for the park beside it.
        return place.but(kinds=rivals.kinds), said, [is_first] if rivals.kinds else []
    said = mention.picks | mention.says
    if said.get("accessible") and not mention.has("walk", "near"):
        said["wheelchair"] = True
    if "street" in mention.picks and not mention.subject and len(only(said, *OF_ONE_PLACE)) > 1:
        place, said = place.but(street=said["street"]), without(said, "street")  # "the Spar on Main Street is open"
    return place, said, list(_is_a(mention, place, said))


def _is_a(mention: Mention, place: Query, said: Meaning) -> Iterator[Test]:
    if kinds := said.get("kinds"):
        its_kind = place.but(ask="attribute", attribute="kind")
        yield Test.any_of(*(Assertion(query=its_kind, text=each) for each in kinds))
    is_just_one = mention.has("only") and said.get("count", {}).get("value") == 1
    if kinds and (mention.has("the_only") or is_just_one):
        others = query_for(mention, only(said, "kinds", "cuisine"), ask="count", **limit_of(walk_of(said)) or {})
        yield exactly(others, number=Number(value=1))


def _is_said_to_exist(mention: Mention) -> bool:
    """ "There is a Spar", and not any capitalised word after "has"."""
    is_a_place = mention.mood == "asked" or mention.has("article", "amount") or mention.picks.get("mapped")
    is_strange = mention.has("looks_like_a_place") and not mention.picks.get("mapped")
    return is_strange or (mention.has("exists", "amount") and bool(is_a_place))


def _walks_to(place: Query, said: Meaning) -> Iterator[Test]:
    if walk := walk_of(said):
        yield exactly(place, number=walk)
    elif "near" in said and place.nth == 1:
        yield nearby(place.but(ask="exists"), said)
    if "same_walk" in said:
        yield exactly(place, number=number_of(said["same_walk"]))


def _hours_of(place: Query, said: Meaning) -> Iterator[Test]:
    opens, closes = time_of(said, "opens"), time_of(said, "closes")
    if opens or closes:
        days = when_of(only(said, *DAYS_SLOTS))
        yield exactly(place.but(ask="attribute", attribute="opening_hours", open=days), opens=opens, closes=closes)
    if said.keys() & ({"at", "until", "always"} if opens or closes else {"open", *SET_TIMES}):
        yield exactly(place.but(ask="open", open=when_of(said)), negated=not said.get("open", True))
    if "closed_on" in said:
        on_any = when_of(said["closed_on"] | {"any_day": True})
        yield exactly(place.but(ask="open", open=on_any), negated=said.get("open", True))


def _qualities_of(place: Query, said: Meaning) -> Iterator[Test]:
    for attribute, value in only(said, *_QUALITIES).items():
        text = value if isinstance(value, str) else "yes" if value else "no"
        yield exactly(place.but(ask="attribute", attribute=attribute), text=text)
