"""What is said of a place, as tests."""

from dataclasses import replace

from groundway.facts.query import Assertion, Relation
from groundway.language.reading.conditions import WHEN, limit_of, number_of, query_for, selection_of, walk_of
from groundway.language.reading.mentions.attaching import SCARCE
from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.stating.one_place import of_one_place
from groundway.language.reading.stating.some_places import of_some_places
from groundway.language.reading.stating.statement import Test, bounded, exactly

_RELATIONS: dict[str, Relation] = {"more": ">", "fewer": "<", "as_many": "=", "per": "="}


def tests_of(mention: Mention, from_user: bool) -> list[Test]:
    if mention.other or mention.has("compare"):
        tests = _weighed(mention)
    elif mention.is_one_place or (mention.has("nearest") and mention.has("walk") and not mention.has("count")):
        tests = of_one_place(mention)
    else:
        tests = of_some_places(mention, from_user)
    return [_limited(test, mention) for test in tests]


def _limited(test: Test, mention: Mention) -> Test:
    """Of places that unread words pick among, we know only that there are no more than of all."""
    about, query = test.about, test.about.query
    # "No café sells wine" and "few cafés are cheap" pick by their verb.
    is_its_subject = mention.picks.get("amount") in SCARCE and not mention.has("exists", "nominal")
    if mention.has("town") and about.number and query.ask == "count" and not mention.has("walk", "near"):
        return Test(about)  # of the whole town
    if query.ask == "open" and mention.unread and not (mention.has(*WHEN) and mention.has("open")):
        return Test(about)  # "open six days a week" is not "open now", and "locks up at 8" not "open at 8"
    if _may_bound_the_walk(mention) or _may_deny_them(mention, test):
        return Test(about)
    is_an_opinion = mention.has("opinion") and about.amount in SCARCE  # "no good cafés"
    if not (is_an_opinion or mention.narrowed or mention.has("subtype") or (is_its_subject and mention.unread)):
        return test
    if about.negated or query.other or any(part.meaning.get("shifts") for part in mention.narrowed):
        return Test(about)
    if about.amount in SCARCE or (about.number and query.ask == "count" and "<" in about.number.relation):
        return Test(about, test.proofs)
    if about.number and query.ask == "count":
        return Test(about, (), (bounded(about, ">=", upper=None),))
    return replace(test, proofs=()) if query.name or query.ask in ("count", "exists") else Test(about)


def _may_bound_the_walk(mention: Mention) -> bool:
    """A strange word or a stray number before a walk may make it another: "upward of 500 m"."""
    walks = [part.first for part in mention.parts if part.role == "walk" and not part.meaning.get("within")]
    odd = [part.end for part in (*mention.unread, *mention.narrowed) if part.role in ("unknown", "count")]
    return any(0 <= first - end <= 1 for first in walks for end in odd)


def _may_deny_them(mention: Mention, test: Test) -> bool:
    """ "Bus stops within 200 m are a mirage" puts them here only by its walk, and goes on in strange words."""
    is_bare = mention.head.role == "kind" and not mention.has("article", "count", "amount", "exists", "nearest")
    return is_bare and "walk" in mention.picks and bool(mention.unread) and not test.anywhere


def _weighed(mention: Mention) -> list[Test]:
    said = mention.all
    compare, negated = said.get("compare"), said.get("negated", False)
    one, limit = selection_of(mention.place), limit_of(walk_of(said))
    if compare == "commonest" and one.kinds:
        return [exactly(query_for(mention, {}, ask="commonest", **limit or {}), subject=one, negated=negated)]
    if mention.other is None or compare is None or limit is None:
        return []
    two = selection_of(mention.other.picks)
    is_none = said.get("amount") == "none" or (negated and mention.has("exists") and not mention.name)
    if is_none and compare == "nearer" and two.name:  # "No bank is closer than BBVA."
        is_first = Assertion(query=query_for(mention, {"given": one}, ask="nearest"), subject=two)
        is_not_beaten = Assertion(query=query_for(mention, {"given": one}, ask="nearer", other=two), negated=True)
        return [Test.any_of(is_first, is_not_beaten)]
    if said.get("rough"):
        return []  # "as close as" may be a little farther
    if mention.has("amount") or mention.has("count") != (compare == "per") or (limit and compare not in _RELATIONS):
        return []  # by how much: "ten more bars", "200 m further"
    if compare in _RELATIONS:
        ratio = said.get("ratio") or said.get("count") or {"value": 1, "relation": _RELATIONS[compare]}
        query = query_for(mention, {"given": one}, ask="count", other=two, **limit)
        return [exactly(query, number=number_of(ratio), negated=negated)]
    one, two = (two, one) if compare == "farther" else (one, two)
    return [exactly(query_for(mention, {"given": one}, ask="nearer", other=two), negated=negated)]
