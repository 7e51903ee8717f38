"""What "it", "none" and "the closest" stand for in a statement: the place, or the kind, last spoken of."""

from dataclasses import replace

from groundway.language.reading.conditions import SET_TIMES
from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.parsing.meaning import only, without
from groundway.language.reading.stating.one_place import OF_ONE_PLACE


def resolved(mention: Mention, earlier: Mention | None) -> Mention | None:
    """None if a pronoun stands for nothing that can be tested."""
    for tied in (each for each in (mention.origin, mention.other) if each and each.is_pronoun):
        if not (earlier and earlier.is_one_place):
            return None
        tied.picks = earlier.place
    if earlier and mention.origin and mention.origin.is_short_for(earlier.name):
        mention.origin.picks = earlier.place
    if mention.subject and mention.subject.is_pronoun:  # "It is a bakery."
        is_said_of_it = earlier and earlier.name and (mention.has("nearest") or mention.picks.get("article") == "a")
        return replace(mention, subject=(earlier.subject or earlier) if earlier and is_said_of_it else None)
    if mention.is_pronoun:
        return _for_pronoun(mention, earlier) if earlier else None
    if mention.name and not mention.subject and mention.has("nearest") and earlier and "kinds" in earlier.picks:
        # "There are five cafés, the closest being Roma."
        picks = only(earlier.picks, "kinds", "cuisine") | {"nearest": True}
        return replace(mention, subject=replace(mention), picks=picks, says=mention.all)
    return mention


def _for_pronoun(mention: Mention, earlier: Mention) -> Mention | None:
    if mention.has("elided") and not earlier.name:  # "It has none."
        return replace(mention, picks=mention.picks | only(earlier.picks, "kinds", "cuisine", "subtype"))
    if (
        not (earlier.is_one_place and mention.has(*OF_ONE_PLACE, *SET_TIMES, "attribute", "how_far"))
        or mention.is_plural
    ):
        return None
    picks = without(earlier.place, "walk", "within", "near", "nearest")
    picks |= {} if earlier.name else {"nearest": True}
    return replace(mention, picks=picks, says=mention.all, origin=mention.origin or earlier.origin)
