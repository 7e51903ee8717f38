"""What a question's definite phrases take for granted: "which of the three parks", "the library here", "Hotel Lux"."""

from dataclasses import replace

from groundway.language.reading.conditions import DAYS_SLOTS, WHEN
from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.parsing.meaning import Part, only, without
from groundway.language.reading.parsing.sentences import Sentence


def taken_for_granted(mention: Mention, sentence: Sentence) -> Mention | None:
    """The statement that there are such places, without whatever is asked about them."""
    if mention.is_pronoun and not mention.name:
        return None
    narrowed = [part for part in mention.narrowed if part.first < mention.head.first]
    if walk := _walk_granted(mention, sentence):
        picks = without(mention.picks, *WHEN) | ({} if mention.name else {"nearest": True})
        return replace(mention, picks=picks, says=only(walk.meaning, "walk"), narrowed=narrowed, unread=[], other=None)
    picks = without(mention.picks, "open", "wheelchair", *WHEN)
    if mention.subject and mention.is_apposed:  # "Fuji, the Mexican restaurant", "my closest shop, Spar"
        return replace(mention, picks=picks, says={}, narrowed=[], unread=[], other=None)
    if mention.name:
        picks = only(mention.place, "name", "mapped") | only(picks, "walk", "within", "near", "street")
    if mention.name and mention.all.get("attribute") == "opening_hours" and mention.has("open") and mention.has("days"):
        says = only(mention.all, *DAYS_SLOTS) | {"open": True}  # "When does Spar close on Sunday?"
        return replace(mention, picks=picks, says=says, narrowed=narrowed, unread=[], other=None, subject=None)
    if not (_presupposes_a_name(mention) if mention.name else _presupposes_a_kind(mention, sentence)):
        return None
    if _says_the_one(mention, sentence):
        picks |= only(mention.says, "walk", "within")
    return replace(mention, picks=picks, says={"exists": True}, narrowed=narrowed, unread=[], other=None, subject=None)


def _walk_granted(mention: Mention, sentence: Sentence) -> Part | None:
    """ "Is the 20-minute walk to the bank safe?" and "Is 20 minutes to the bank normal?" ask about something else."""
    openers = ("the", "is") if mention.ask == "whether" and _asks_more(mention) else ("the",)
    for part in mention.parts if mention.is_one_place or mention.is_the_one else ():
        leads_to_it = part.role == "walk" and 0 < part.first < mention.first and sentence.tokens[part.end].word == "to"
        if leads_to_it and not part.meaning.get("within") and sentence.tokens[part.first - 1].word in openers:
            return part
    return None


def taken_as_a_start(origin: Mention) -> Mention | None:
    """ "From Hotel Lux" takes it for granted that there is one."""
    is_strange = origin.has("looks_like_a_place") and not origin.picks.get("mapped") and origin.mood != "aside"
    return (
        replace(origin, picks=only(origin.picks, "name"), says={"exists": True}, mood="asked") if is_strange else None
    )


def _presupposes_a_name(mention: Mention) -> bool:
    """Not "Is there a Lidl?", nor any word with a capital: "films in English"."""
    is_asked_about = mention.ask in ("nearest", "attribute") or mention.has("open")
    is_a_place = mention.subject or mention.place.get("looks_like_a_place") or is_asked_about
    is_doubted = mention.ask == "exists" or (mention.ask == "whether" and not _asks_more(mention))
    return bool(is_a_place) and not is_doubted and mention.place.get("article") != "a"


def _presupposes_a_kind(mention: Mention, sentence: Sentence) -> bool:
    """Not where the question is whether they are near, where they are, or which."""
    picks, ask = mention.picks, mention.ask
    asks_for_the_best = ask == "what" and _asks_more(mention) and not mention.is_plural  # "Which bank is cheapest?"
    if ask == "what" and not mention.is_plural and mention.has("walk") and _says_the_one(mention, sentence):
        return True  # "Which bank is the one within 200 m?"
    if picks.get("need") and picks.get("article") == "every":
        return False  # "We are all craving sushi."
    if not (picks.get("article") in ("the", "every") or picks.get("nominal") or asks_for_the_best):
        return False
    if mention.has("nearest") and (("count" in picks and "nearest" in picks) or not mention.is_plural):
        return False
    if "the_only" in picks:  # but not "the only café that I like"
        return not any(token.word in ("that", "which") for token in sentence.tokens[mention.head.end :][:1])
    if picks.keys() & {"count", "amount"} or mention.is_one_of:
        return True
    if ask in ("nearest", "list") and mention.is_the_one and ("walk" in picks or picks.get("near") == "close"):
        return True  # "How do I get to the zoo that is five minutes away?"
    may_ask_if_near = ask == "whether" or (ask == "what" and mention.is_plural)
    asks_if_near = may_ask_if_near and mention.has("walk", "near") and not _asks_more(mention)
    return not (asks_if_near or mention.other or ask in ("nearest", "list", "count"))


def _says_the_one(mention: Mention, sentence: Sentence) -> bool:
    return [token.word for token in sentence.tokens[mention.head.end :][:3]] == ["is", "the", "one"]


def _asks_more(mention: Mention) -> bool:
    """Than where it is."""
    return bool(mention.unread or mention.narrowed or mention.judged) or mention.has("open", "wheelchair", "attribute")
