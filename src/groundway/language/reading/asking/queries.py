"""What is asked of a place, as queries."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from groundway.facts.query import Assertion, Query
from groundway.language.reading.asking.follow_ups import like_before
from groundway.language.reading.conditions import (
    DAYS_SLOTS,
    SET_TIMES,
    WHEN,
    limit_of,
    query_for,
    rate_scale,
    selection_of,
    walk_of,
    when_of,
)
from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.parsing.meaning import Meaning, Part, only, without
from groundway.language.reading.stating.assertions import tests_of
from groundway.language.reading.stating.statement import ROUND_THE_CORNER_M

Asked = Query | Assertion
NEAREST_FEW = 3  # "the nearest cafés", with no number
LONGEST_BARE_MINUTES = 30  # "within ten" is minutes, and "within 400" metres
_LONGEST_LIST = 1000


def queries_for(mention: Mention, previous: Query | None) -> list[Asked]:
    """`previous` is given where the words follow on from that query."""
    said, ask, limit = mention.all, mention.ask, _limit(mention, previous)
    asks_of_it = mention.has("particular") and mention.has("wheelchair", "open")  # "Wheelchair OK?"
    if ask is None and (asks_of_it or (not previous and _is_a_bare_yes_or_no(mention))):
        mention, ask = replace(mention, says=mention.says | {"ask": "whether"}), "whether"
    if ask in ("whether", "exists") and (checks := _yes_or_no(mention)):
        return checks
    if mention.other:
        compared = "nearer" if said.get("compare") in ("nearer", "farther") else "count"
        query = query_for(mention, mention.picks, ask=compared, other=selection_of(mention.other.picks), **limit)
        return [query.but(farther=said.get("compare") == "farther")]
    if "per" in said and ask == "count" and rate_scale(said["per"]) == 1:
        return [query_for(mention, said, ask="count", per=said["per"]["whole"])]
    if "commonest" in (ask, said.get("compare")):
        return [query_for(mention, said, ask="commonest", **limit)]
    if ask == "attribute":
        days = when_of(only(said, *DAYS_SLOTS)) if said["attribute"] == "opening_hours" else None
        return [query_for(mention, mention.place, ask=ask, attribute=said["attribute"], open=days)]
    if ask == "what" and not mention.has("nearest") and mention.is_marked_as_origin:
        return [Query(ask="list", origin=selection_of(mention.picks), **limit)]  # "What is near Spar?"
    if previous and ask in (None, "what") and not mention.has("nearest", "many"):
        return [like_before(mention, previous, limit)]
    return list(_plain(mention, ask, limit))


def _is_a_bare_yes_or_no(mention: Mention) -> bool:
    """ "Spar open Sunday?", "toilet within 300 m?"."""
    if mention.name:
        return mention.has("open", "wheelchair", "accessible", "walk", *SET_TIMES)
    return mention.has("walk") and not (mention.is_plural or mention.has("nearest", "count"))


def not_held(mention: Mention, asked: Sequence[Asked]) -> list[Part]:
    """Conditions that were read, but that the queries have no place for."""
    praise = mention.judged if mention.ask == "whether" else []
    queries = [each for each in asked if isinstance(each, Query)]
    if len(queries) < len(asked):
        return praise
    return [*praise, *(part for part in mention.parts if _has_no_place(part, mention, queries))]


def _has_no_place(part: Part, mention: Mention, queries: Sequence[Query]) -> bool:
    meaning, ask = part.meaning, mention.ask
    is_denial = meaning.get("negated") or meaning.get("amount") == "none"
    asks_in_disbelief = ask is None and part.role == "amount" and not part.first  # "No bank within 200 m?"
    asks_the_nearest = ask == "nearest" and meaning.get("compare") == "nearer" and not mention.is_pronoun
    return any((
        "walk" in meaning and limit_of(walk_of(meaning)) is None,  # "over 500 m away"
        (meaning.get("open") is False or "closes" in meaning) and ask != "attribute",
        is_denial and ask not in ("exists", "whether") and not asks_in_disbelief,
        meaning.get("on_wheels") and mention.has("how_far"),
        meaning.get("subtype") and meaning.get("kinds"),  # "a Catholic church"
        meaning.get("town") and ask == "count",  # "in Paris" is more than the walk
        meaning.get("compare", "commonest") != "commonest" and not (mention.other or asks_the_nearest),
        meaning.keys() & {"direction", "rate", "per", "each"} and not any(each.per for each in queries),
        meaning.get("article") == "every" and ask == "whether",
        meaning.get("nearest") and ask == "whether" and mention.name,  # "Is Spar the nearest?" of what
        meaning.get("origin") and part.first > mention.head.first and not mention.origin,  # "cafés near parks"
    ))  # fmt: skip


def _limit(mention: Mention, previous: Query | None) -> dict[str, Any]:
    said, walk = mention.all, walk_of(mention.all)
    if walk and "unit" not in said["walk"]:  # "And within ten?"
        walk = walk.model_copy(
            update={"minutes": bool(previous.within_min) if previous else walk.value <= LONGEST_BARE_MINUTES}
        )
    if limit := limit_of(walk):
        return limit
    if said.get("near") == "close":
        return {"within_m": ROUND_THE_CORNER_M}
    if previous and not mention.has("nearest", "particular") and said.get("ask") != "nearest":
        return {"within_m": previous.within_m, "within_min": previous.within_min} if previous.stated_m else {}
    return {}


def _yes_or_no(mention: Mention) -> list[Asked]:
    """ "Is Spar open?" and "Are there over five bars?" are statements, but for their order."""
    is_weighed = mention.has("count", "compare") or mention.all.get("amount") in ("many", "few", "hardly", "swarm")
    is_a_choice = mention.other and mention.either
    if not (mention.is_one_place or mention.is_the_one or is_weighed) or mention.unread or is_a_choice:
        return []
    # "Is the nearest bank open?" has its verb first, so all that follows the noun is said of it.
    after: Meaning = {}
    for part in mention.parts:
        if part.first > mention.head.first and not mention.subject and part.role in ("hours", "quality", "street"):
            after |= part.meaning
    after |= {"open": True} if mention.has(*WHEN) and mention.is_one_place and not mention.has("open") else {}
    picks, says = without(mention.picks, *after), mention.says | after | {"exists": True}
    tests = tests_of(replace(mention, picks=picks, says=says, narrowed=[]), from_user=True)
    tests = [test for test in tests if test.proofs or test.disproofs]
    # That it exists, or what it is, is not the question where more is asked.
    asked = [test for test in tests if not (test.anywhere or test.about.query.attribute == "kind")]
    assertions = [test.about for test in asked or tests[-1:]]
    return [each.query if each.query.ask in ("open", "exists") and not each.negated else each for each in assertions]


def _plain(mention: Mention, ask: str | None, limit: dict[str, Any]) -> Iterator[Query]:
    said = mention.place | mention.all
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
    if mention.is_one_of and "nearest" in mention.says:  # "Which of the ten banks is closest?"
        how_many, is_plural = None, False
    if mention.has("rank") and not mention.has("next"):  # "the second closest of the banks"
        is_plural = False
    if ask == "count":
        yield query.but(ask="count")
    # "Do I need a car to get to a shop?" is answered by the walk, since a yes would mean no.
    elif "nearest" in said or said.get("amount") == "none" or (ask == "nearest" and not (is_plural and limit)):
        yield query.but(ask="nearest", limit=how_many or (NEAREST_FEW if is_plural else None))
    elif ask == "whether" and query.is_particular and query.open:
        yield query.but(ask="open")
    elif ask in ("exists", "whether"):
        yield query.but(ask="exists")
    elif is_plural or limit or (ask == "list" and not query.is_particular):
        yield query.but(ask="list", limit=how_many)
    else:
        yield query.but(ask="nearest")
