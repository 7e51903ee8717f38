"""What is asked of a place, as queries."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from groundway.facts.query import Assertion, Query, Selection
from groundway.language.reading.assertions import ROUND_THE_CORNER_M, tests_of
from groundway.language.reading.conditions import WHEN, limit_of, query_for, selection_of, walk_of, when_of
from groundway.language.reading.figures import M2_A_KM2
from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.parsing.meaning import Meaning, Part, only, without

Asked = Query | Assertion
NEAREST_FEW = 3  # "the nearest cafés", with no number
_LONGEST_LIST = 1000


def queries_for(mention: Mention, previous: Query | None) -> list[Asked]:
    """`previous` is given where the words follow on from that query."""
    said, ask, limit = mention.all, mention.says.get("ask"), _limit(mention, previous)
    if ask in ("whether", "exists") and (checks := _yes_or_no(mention)):
        return checks
    if mention.other:
        compared = "nearer" if said.get("compare") in ("nearer", "farther") else "count"
        return [query_for(mention, mention.picks, ask=compared, other=selection_of(mention.other.picks), **limit)]
    if "per" in said and ask == "count" and said["per"].get("factor", said["per"].get("value")) in (1000, M2_A_KM2):
        return [query_for(mention, said, ask="count", per="area" if "unit" in said["per"] else "residents")]
    if "commonest" in (ask, said.get("compare")):
        return [query_for(mention, said, ask="commonest", **limit)]
    if ask == "attribute":
        days = (
            when_of(only(said, "days", "last_day", "any_day", "in_days"))
            if said["attribute"] == "opening_hours"
            else None
        )
        return [query_for(mention, (mention.subject or mention).picks, ask=ask, attribute=said["attribute"], open=days)]
    if ask == "what" and not mention.origin and not mention.has("nearest") and _is_marked_as_origin(mention):
        return [Query(ask="list", origin=selection_of(mention.picks), **limit)]  # "What is near Spar?"
    if previous and ask in (None, "what") and not mention.has("nearest", "many"):
        return [_like_before(mention, previous, limit)]
    return list(_plain(mention, ask, limit))


def referred_to(mention: Mention, previous: Query, subject: Selection | None) -> Mention:
    """ "It" is the place that the last answer led with; "them" and "the nearest" are the last question's places."""
    said, is_spoken = mention.all, bool(mention.head.patterns)
    is_many = (
        bool(said.get("many"))
        or mention.has("nearest", "count", "article", "elided")
        or said.get("ask") in ("count", "list", "exists")
    )
    is_it = not is_many and (is_spoken or said.get("ask") in ("attribute", "nearest", "whether"))
    selection = (subject if is_it else None) or previous.selection()
    if previous.ask in ("open", "attribute") or selection.is_particular:
        selection = selection.but(open=None)
    picks: Meaning = {"given": selection, "plural": not (is_it or selection.is_particular or "nearest" in said)}
    if is_it or selection.is_particular:
        picks |= {"particular": True, "rank": {"value": 1 if selection.is_particular else previous.nth}}
    if said.get("next"):
        picks["rank"] = {"value": previous.nth + ((previous.limit or 1) if previous.ask == "nearest" else 1)}
    return replace(mention, picks=picks | only(said, "rank"), says=said)


def not_held(mention: Mention, asked: Sequence[Asked]) -> Iterator[Part]:
    """Conditions that were read, but that the queries have no place for."""
    ask = mention.says.get("ask")
    yield from mention.judged if ask == "whether" else ()
    for part in mention.parts if all(isinstance(each, Query) for each in asked) else ():
        meaning = part.meaning
        if (
            ("walk" in meaning and limit_of(walk_of(meaning)) is None)
            or ((meaning.get("open") is False or "closes" in meaning) and ask != "attribute")
            or ((meaning.get("negated") or meaning.get("amount") == "none") and ask not in ("exists", "whether"))
            or (meaning.get("subtype") and meaning.get("kinds"))
            or (meaning.get("town") and ask == "count")
            or (meaning.get("compare") in ("more", "fewer", "farther", "nearer") and not mention.other)
            or (
                meaning.keys() & {"direction", "rate", "per", "each"}
                and not any(isinstance(each, Query) and each.per for each in asked)
            )
            or (meaning.get("article") == "every" and ask == "whether")
            or (
                meaning.get("origin")
                and not any(isinstance(each, Query) and each.origin for each in asked)
                and mention.is_plural
                and part.first > mention.head.first
            )
        ):
            yield part


def _is_marked_as_origin(mention: Mention) -> bool:
    return any(part.meaning.get("origin") for part in mention.parts)


def _limit(mention: Mention, previous: Query | None) -> dict[str, Any]:
    said, walk = mention.all, walk_of(mention.all)
    if walk and "unit" not in said["walk"]:  # "And within ten?"
        walk = walk.model_copy(update={"minutes": bool(previous.within_min) if previous else walk.value <= 30})
    if limit := limit_of(walk):
        return limit
    if said.get("near") == "close":
        return {"within_m": ROUND_THE_CORNER_M}
    if previous and not mention.has("nearest", "particular") and said.get("ask") != "nearest":
        return {"within_m": previous.within_m, "within_min": previous.within_min} if previous.stated_m else {}
    return {}


def _yes_or_no(mention: Mention) -> list[Asked]:
    """ "Is Spar open?" and "Are there over five bars?" are statements, but for their order."""
    is_the_one = mention.picks.get("article") == "the" and not mention.is_plural
    is_weighed = mention.has("count", "compare") or mention.all.get("amount") in ("many", "few", "hardly", "swarm")
    is_a_choice = mention.other and mention.either
    if not (mention.is_one_place or is_the_one or is_weighed) or mention.unread or is_a_choice:
        return []
    # "Is the nearest bank open?" has its verb first, so all that follows the noun is said of it.
    after: Meaning = {}
    for part in mention.parts:
        if part.first > mention.head.first and not mention.subject and part.role in ("hours", "quality", "street"):
            after |= part.meaning
    after |= {"open": True} if mention.has(*WHEN) and mention.is_one_place and not mention.has("open") else {}
    stated = replace(
        mention, picks=without(mention.picks, *after), says=mention.says | after | {"exists": True}, narrowed=[]
    )
    tests = tests_of(stated, from_user=True)
    assertions = [test.about for test in tests if not test.anywhere or len(tests) == 1]
    return [each.query if each.query.ask in ("open", "exists") and not each.negated else each for each in assertions]


def _like_before(mention: Mention, previous: Query, limit: dict[str, Any]) -> Query:
    """ "And bars?", "What about Sundays?": the last question, with what has changed."""
    said = mention.all
    if previous.ask in ("figure", "cluster", "summary", "nearer", "commonest"):
        return query_for(mention, said, ask="nearest" if mention.name else "list", **limit)
    changed = {
        name: value
        for name, value in selection_of(said | {"open": True} if _has_a_time(said) else said)
        if value not in (None, ())
    }
    if mention.head.role != "pronoun":
        changed = dict(Selection(open=previous.open, wheelchair=previous.wheelchair)) | {"nth": 1} | changed
    query = previous.but(**changed, origin=query_for(mention, {}).origin or previous.origin, other=None)
    if "walk" in said:
        query = query.but(**{"within_m": None, "within_min": None} | limit)
        return query.but(ask="exists") if previous.ask in ("nearest", "open", "attribute") else query
    return query.but(ask="nearest") if query.is_particular and query.ask in ("count", "list") else query


def _has_a_time(said: Meaning) -> bool:
    return when_of(without(said, "open")) is not None


def _plain(mention: Mention, ask: str | None, limit: dict[str, Any]) -> Iterator[Query]:
    said = (mention.subject.picks | mention.all) if mention.subject else mention.all
    if "opens" in said:
        said = said | {"at": said["opens"], "open": True}
    query = query_for(mention, said, **limit)
    # "How many bars and pubs" and "a bar or pub" are one question; "the nearest bank and bakery" are two.
    if mention.group and (ask == "count" or mention.either) and not any(each.has("cuisine") for each in mention.group):
        if mention is not mention.group[0]:
            return
        query = query.but(kinds=mention.group_kinds)
    how_many = min(max(int(said["count"]["value"]), 1), _LONGEST_LIST) if "count" in said else None
    is_plural = mention.is_plural and not query.is_particular
    if ask == "count":
        yield query.but(ask="count")
    elif "nearest" in said or (ask == "nearest" and not (is_plural and limit)):
        yield query.but(ask="nearest", limit=how_many or (NEAREST_FEW if is_plural else None))
    elif ask in ("exists", "whether"):
        yield query.but(ask="exists")
    elif is_plural or limit or (ask == "list" and not query.is_particular):
        yield query.but(ask="list", limit=how_many)
    else:
        yield query.but(ask="nearest")
