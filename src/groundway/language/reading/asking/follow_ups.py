"""Questions that lean on the last one: "Is it open?", "And bars?", "What about Sundays?"."""

from dataclasses import replace
from typing import Any

from groundway.facts.query import Query, Selection
from groundway.language.reading.conditions import WHEN, query_for, selection_of
from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.parsing.meaning import Meaning, only


def referred_to(mention: Mention, previous: Query, subject: Selection | None) -> Mention:
    """ "It" is the place that the last answer led with; "them" and "the nearest" are the last question's places."""
    said = mention.all
    # "Do they open on Sundays?" is said of one café too.
    is_of_one = previous.ask in ("nearest", "open", "attribute") and not previous.limit and mention.ask == "whether"
    is_it = _is_it(mention) or (is_of_one and mention.has("many"))
    # "Open on Sunday?" and "Wheelchair?" are said of the one that was just found.
    is_bare = mention.ask is None and not mention.has("nearest", "many", "article", "walk", "near")
    is_it |= previous.ask == "nearest" and not previous.limit and is_bare and mention.has("open", "wheelchair")
    selection = (subject if is_it else None) or previous.selection()
    if previous.ask in ("open", "attribute") or selection.is_particular:
        selection = selection.but(open=None)
    picks: Meaning = {"given": selection, "plural": not (is_it or selection.is_particular or "nearest" in said)}
    if is_it or selection.is_particular:
        picks |= {"particular": True, "rank": {"value": 1 if selection.is_particular else previous.nth}}
    if said.get("next"):
        picks["rank"] = {"value": previous.nth + ((previous.limit or 1) if previous.ask == "nearest" else 1)}
    return replace(mention, picks=picks | only(said, "rank"), says=said)


def _is_it(mention: Mention) -> bool:
    is_of_the_kind = mention.all.get("many") or mention.has("nearest", "count", "article", "elided")
    if is_of_the_kind or mention.all.get("ask") in ("count", "list", "exists"):
        return False
    is_spoken = bool(mention.head.patterns)
    return is_spoken or mention.all.get("ask") in ("attribute", "nearest", "whether")


def like_before(mention: Mention, previous: Query, limit: dict[str, Any]) -> Query:
    """ "And bars?", "What about Sundays?": the last question, with what has changed."""
    said = mention.all
    if previous.ask in ("figure", "cluster", "summary", "nearer", "commonest"):
        return query_for(mention, said, ask="nearest" if mention.name else "list", **limit)
    is_timed: Meaning = {"open": True} if mention.has(*WHEN) else {}
    changed = {name: value for name, value in selection_of(is_timed | said) if value not in (None, ())}
    if not mention.is_pronoun:
        changed = dict(Selection(open=previous.open, wheelchair=previous.wheelchair)) | {"nth": 1} | changed
    query = previous.but(**changed, origin=query_for(mention, {}).origin or previous.origin, other=None)
    if "walk" in said:
        query = query.but(**{"within_m": None, "within_min": None} | limit)
        return query.but(ask="exists") if previous.ask in ("nearest", "open", "attribute") else query
    return query.but(ask="nearest") if query.is_particular and query.ask in ("count", "list") else query
