"""What is said of a kind of place: that there is one, how many, or how far."""

from collections.abc import Iterator
from dataclasses import replace

from groundway.facts.query import Amount, Assertion, Number, Query, Selection
from groundway.language.reading.conditions import limit_of, number_of, query_for, rate_scale, walk_of
from groundway.language.reading.figures import LEVEL_OF_AMOUNT
from groundway.language.reading.mentions.attaching import SCARCE
from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.parsing.meaning import only
from groundway.language.reading.stating.one_place import OF_ONE_PLACE, of_one_place
from groundway.language.reading.stating.statement import Test, bounded, exactly, nearby
from groundway.places.kinds import kind

_DENIED: dict[Amount, Amount] = {"many": "few", "swarm": "few", "lack": "some", "hardly": "some", "few": "some"}


def of_some_places(mention: Mention, from_user: bool) -> list[Test]:
    amount = _amount(mention)
    is_described = only(mention.says, *OF_ONE_PLACE).keys() - {"near"}
    if mention.is_the_one and is_described and not (amount or mention.has("count", "only", "the_only")):
        return of_one_place(replace(mention, picks=mention.picks | {"nearest": True}))  # "the bank is 90 m away"
    if mention.has("own") and not mention.has("near", "walk"):
        return []
    if mention.named_as:
        return list(_and_no_others(mention))
    is_placed = amount or mention.has("count") or _is_said_to_be_here(mention, from_user)
    in_reach = _in_reach(mention, amount, from_user) if is_placed and not mention.has("per", "each") else ()
    return [*_rates(mention), *in_reach]


def _in_reach(mention: Mention, amount: Amount | None, from_user: bool) -> Iterator[Test]:
    said, walk = mention.all, walk_of(mention.all)
    limit = limit_of(walk)
    query = query_for(mention, said, ask="count", **limit or {})
    if mention.either and not amount:  # "a bank or a post office" needs only one of them
        query = query.but(kinds=mention.group_kinds)
    if _is_beyond_queries(mention) or (limit is None and ("count" in said or amount)):
        yield Test(Assertion(query=query))
    elif walk and walk.relation == "=" and _is_any_one(mention):  # "there is one 200 m away"
        yield _at_a_walk(mention, query, walk)
    elif "count" in said and amount not in ("none", "lack"):
        yield _counted(mention, query)
    elif amount:
        yield from _amounted(mention, query, amount)
    elif walk and "<" not in walk.relation:
        yield _at_a_walk(mention, query, walk)
    elif not mention.is_plural and mention.has("the_only"):
        yield exactly(query, amount="one")
    else:
        yield replace(nearby(query.but(ask="exists"), said), anywhere=from_user and not mention.has("near", "walk"))


def _rates(mention: Mention) -> Iterator[Test]:
    """Per 1,000 residents, per km² and so on, however it was put."""
    said, query = mention.all, query_for(mention, mention.all, ask="count")
    if "rate" in said:
        yield exactly(query.but(per="residents"), number=number_of(said["rate"]))
    if (each := said.get("each")) and each.get("value") and "relation" not in each:
        yield exactly(query.but(per=each["whole"]), number=Number(value=rate_scale(each), rough="rough" in each))
    if (per := said.get("per")) and "count" in said:
        yield exactly(query.but(per=per["whole"]), number=number_of(said["count"], rate_scale(per)))


def _and_no_others(mention: Mention) -> Iterator[Test]:
    """ "The only food shops are bakeries" says that there are none of the group's other kinds."""
    named = [name for each in mention.named_as for name in each.picks.get("kinds", ())]
    members = [name for group in mention.picks.get("kinds", ()) for name in kind(group).includes]
    others = tuple(name for name in members if not any(kind(each).covers([name]) for each in named))
    if named and others:
        limit = limit_of(walk_of(mention.all)) or {}
        yield exactly(query_for(mention, {"kinds": others}, ask="count", **limit), amount="none")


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
    if amount == "lack" and not said.get("negated") and (said.get("article") == "a" or "walk" in said):
        return "none"  # "lacks cafés" may mean too few, but "lacks a café" and "lacks cafés within 200 m" do not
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


def _is_any_one(mention: Mention) -> bool:
    count = mention.all.get("count", {})
    return count.get("value") == 1 and not (mention.has("only") or count.keys() & {"relation", "only"})


def _counted(mention: Mention, query: Query) -> Test:
    """ "12 cafés and bars" may be twelve of both together, and "one café is cosy" leaves room for others."""
    count, negated = mention.all["count"], mention.has("negated") and "exists" in mention.says
    number, groups = number_of(count), dict.fromkeys((mention.group_kinds, query.kinds))
    ways = [Assertion(query=query.but(kinds=kinds), number=number, negated=negated) for kinds in groups]
    if _is_any_one(mention) and (mention.has("elided") or not mention.has("exists", "listed", "article")):
        return replace(Test.any_of(bounded(ways[0], ">=")), about=ways[0])
    return Test.any_of(*ways)


def _amounted(mention: Mention, query: Query, amount: Amount) -> Iterator[Test]:
    if not query.kinds and amount in LEVEL_OF_AMOUNT and query.selection() == Selection() and not query.stated_m:
        yield exactly(Query(ask="figure", figure="pois"), level=LEVEL_OF_AMOUNT[amount])
    elif mention.group and amount not in SCARCE:  # "plenty of cafés and bars": some of each, and many together
        yield from [] if mention.either else [exactly(query.but(ask="exists"))]
        yield nearby(query.but(kinds=mention.group_kinds), mention.all, amount)
    else:
        yield nearby(query, mention.all, amount)


def _at_a_walk(mention: Mention, query: Query, walk: Number) -> Test:
    """ "A café 300 m away" is right of the nearest, and wrong only if even that one is farther."""
    nearest = Assertion(query=query.but(ask="nearest", within_m=None, within_min=None), number=walk)
    if walk.relation != "=":
        return Test(nearest, (nearest,), () if mention.picks.get("article") == "a" else (nearest,))
    at_most = bounded(nearest, "<=", rough=True)
    # "Just five minutes away" is no lie where it is nearer still.
    proofs = (nearest, at_most) if mention.has("only") or mention.is_plural else (nearest,)
    return Test(nearest, () if mention.has("direction") else proofs, (at_most,))
