"""Conditions that stand apart from their question: "We land on Sunday. Is Spar open?"."""

from collections.abc import Sequence

from groundway.language.reading.conditions import DAYS_SLOTS, WHEN
from groundway.language.reading.mentions.attaching import ODD
from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.parsing.meaning import Meaning, Part, only, without
from groundway.language.reading.parsing.sentences import Sentence

_CONDITIONS = ("walk", "hours", "quality")
_STANDS_ALONE = ("kind", "name", "figure", "ask", "not", "amount", "count", *ODD)


def afterthought(sentences: Sequence[Sentence]) -> list[Part]:
    """The conditions of a last sentence that only adds to the question before it."""
    *earlier, last = sentences
    follows_a_question = earlier and earlier[-1].tokens[-1].word == "?" and last.tokens[-1].word != "?"
    if not follows_a_question or any(part.role in _STANDS_ALONE for part in last.parts):
        return []
    return [part for part in last.parts if part.role in _CONDITIONS and "on_wheels" not in part.meaning]


def added_by(part: Part, conditions: Sequence[Part], mention: Mention) -> Meaning:
    """What one of an afterthought's conditions adds to a place. A day alone says nothing of opening."""
    is_about_hours = mention.has("open") or any("open" in each.meaning for each in conditions)
    is_apart = (part.role == "hours" and not is_about_hours) or (part.role == "walk" and mention.name)
    slots = only(part.meaning, "walk", "open", "wheelchair", "cuisine", *WHEN, *DAYS_SLOTS)
    return {} if is_apart else without(slots, *mention.all)


def day_told(sentence: Sentence) -> Meaning:
    """The last day and hour that a sentence tells of before it asks."""
    told: Meaning = {}
    asks_at = next((part.first for part in reversed(sentence.parts) if part.role == "ask"), len(sentence.tokens))
    hours = (part for part in sentence.parts if part.role == "hours")
    for part in (part for part in hours if part.first < asks_at or sentence.mood(part) == "stated"):
        told = without(told, *DAYS_SLOTS) if "days" in part.meaning else told
        told |= only(part.meaning, *DAYS_SLOTS, "at", "daytime")
    return told if told.keys() & {"days", "at"} else {}


def cuisine_wanted(mention: Mention, spoken_of: Sequence[Mention]) -> Meaning:
    """ "We fancy sushi. Where is the nearest restaurant?"."""
    wanted = [each for each in spoken_of if each.mood == "asked" and each.has("need") and not each.has("negated")]
    is_any_eatery = mention.picks.get("kinds") in (("restaurant",), ("food",)) and not mention.name
    return only(wanted[-1].picks, "cuisine") if wanted and is_any_eatery else {}


def limit_told(sentence: Sentence) -> list[Part]:
    """The walk of "I can only manage 200 m.", which holds for the question after it."""
    if any(part.role in ("kind", "name", "pronoun", "not", "unmapped", "ask") for part in sentence.parts):
        return []
    return [part for part in sentence.parts if part.role == "walk" and part.meaning.get("within")]
