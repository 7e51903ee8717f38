"""What stands before and after a noun: "no", "plenty of", "the", "are scarce", "(79)"."""

from dataclasses import dataclass

from groundway.claims.moods import STATED
from groundway.claims.terms import EDGE, Sentence

_NEGATED = {"none": "some", "lack": "some", "hardly": "some", "few": "some", "several": "", "some": "none"}
SCARCE = ("none", "lack", "hardly", "few")
_MERE_LINKS = frozenset({"to", "of", "specific", "specifically", "only", "just", "be", "good", "much"})


@dataclass
class Lead:
    """The words before a noun."""

    first: int  # where they begin
    amount: str = ""  # a key of [amount] in words.toml, negation applied
    counted: bool = False  # a number stands there
    exists: bool = False
    definite: bool = False
    narrowed: bool = False  # an adjective makes it a subtype: "Italian restaurants"
    clouded: bool = False  # a negation earlier in the clause may or may not reach it


@dataclass
class Tail:
    """The words after a noun."""

    amount: str = ""
    near: bool = False
    narrowed: bool = False  # "restaurants that open late"
    verb: bool = False
    locates: bool = False  # "are nearby", where `near` alone may be "the cafés nearby are good"
    supposed: bool = False  # "would be nice"


def lead_of(sentence: Sentence, noun: int) -> Lead:
    lead = Lead(noun)
    place = _skip_adjectives(sentence, noun - 1, lead)
    number = sentence[place].number
    lead.counted, lead.amount = number is not None, "none" if number and not number.high else ""
    reached = place
    negated = nominal = False
    while not sentence[place].has("mark"):
        term = sentence[place]
        if term.has("negation") and not (term.has("join") and lead.amount):
            # "It is not a supermarket" says what something is, and not what there is.
            between = sentence.terms[place + 1 : reached + 1]
            bare = all(word.has("article", "degree", "definite") or word.text in _MERE_LINKS for word in between)
            if bare and not lead.amount and not _there_is(sentence, place):
                break
            negated = not nominal
            place -= 1
            break
        if term.text == "without" and _unavoidable(sentence, place):
            return Lead(place, "swarm")
        if term.has("amount") and not lead.amount:
            lead.amount, nominal = term.role("amount"), term.has("nominal")
        elif term.role("amount") == "none" and lead.amount in ("many", "lack", "few"):
            negated = True
        elif term.has("enough") and not lead.amount:
            lead.amount = "enough"
        elif term.has("definite") and not (term.has("stop") and place and term.text == "that"):
            lead.definite = lead.definite or place >= lead.first - 1 or bool(lead.amount) or lead.counted
        elif not (term.has("link", "exists", "neutral", "degree", "stronger", "article") or term.number):
            break
        lead.exists = lead.exists or term.has("exists")
        place -= 1
        if term.has("stop"):
            break
    lead.definite = lead.definite or (nominal and sentence[place + 1].text.startswith(("so ", "this ")))
    lead.first = place + 1
    lead.clouded = not negated and not nominal and _negated_before(sentence, place)
    lead.amount = _after_negation(lead) if negated else lead.amount.replace("enough", "some")
    return lead


def _there_is(sentence: Sentence, negation: int) -> bool:
    before = sentence.skip(negation - 1, -1, "be", "auxiliary", "degree", "aside")
    if sentence[negation - 1].text == "," and not sentence.question:
        return False  # "It counts all places, not food shops" draws a contrast.
    return sentence[before].text in ("there", "with") or sentence[negation - 1].has("mark", "join", "exists")


def _unavoidable(sentence: Sentence, without: int) -> bool:
    """ "You can't swing a cat without hitting a café"."""
    return sentence[without + 1].text.endswith("ing") and _negated_before(sentence, without - 1)


def _skip_adjectives(sentence: Sentence, place: int, lead: Lead) -> int:
    """Step back over the adjectives of a noun, up to two of them unknown."""
    unknown = 0
    while True:
        term = sentence[place]
        if term.has("amount", "enough", "exists", "negation", "stop") or term.number:
            break
        if term.has("neutral"):
            lead.exists = lead.exists or term.text in ("local", "nearby", "neighborhood", "neighbourhood")
        elif (term.unknown or term.has("size", "hint", "plain") or term.text in ("good", "new")) and unknown < 2:
            unknown += 1
        elif not (term.text == "and" and unknown and sentence[place - 1].unknown):
            break
        place -= 1
    # Unknown words with no determiner before them are more likely a verb than adjectives.
    opener = sentence[place]
    determined = opener.has("amount", "enough", "article", "definite", "exists", "join", "mark") or opener.number
    if unknown and not determined and opener.text != "of":
        return lead.first - 1
    lead.narrowed, lead.first = unknown > 0, place + 1
    return place


def _negated_before(sentence: Sentence, place: int) -> bool:
    # An answer's long sentences carry a negation across the commas between adjectives.
    mood = sentence[place + 1].mood
    while not sentence[place].has("stop") or (not sentence.question and _between_adjectives(sentence, place)):
        if sentence.question and mood == STATED != sentence[place].mood:
            break  # "Is it hard to get about with no shops?"
        if sentence[place].has("negation", "hinders") or sentence[place].role("amount") in SCARCE:
            return True
        place -= 1
    return False


def _between_adjectives(sentence: Sentence, place: int) -> bool:
    return sentence[place].text == "," and (sentence[place - 1].unknown or sentence[place - 1].has("link", "neutral"))


def _after_negation(lead: Lead) -> str:
    if lead.amount in ("many", "swarm", "enough"):
        return "few"
    return _NEGATED.get(lead.amount, "none")


def tail_of(sentence: Sentence, noun: int) -> Tail:
    tail = Tail()
    place = sentence.after_brackets(noun + 1)
    # In "gaps between buildings are minimal" and "residents have few options", the amount is of something else.
    governed = sentence[sentence.skip(noun - 1, -1, "definite", "neutral")].text in ("between", "in", "at", "among")
    if governed or (sentence[place].text in ("has", "have") and sentence[place + 1].has("amount")):
        return Tail(near=sentence[sentence.skip(place, 1, "only")].has("near"))
    if sentence[place].text == ")":
        place += 1
    first, negated = place, False
    while (term := sentence[place]) is not EDGE:
        amount = term.role("amount_after")
        # "Free" and "high" tell of an amount only in "car-park free" and "the count is high".
        if amount and (term.text not in ("free", "high", "low", "poor") or _speaks_of_amount(sentence, noun, place)):
            if sentence[place + 1].has("thing", "noun", "measure") or sentence[place + 1].text in ("access", "options"):
                break  # it belongs to the next noun: "residents have limited access"
            if amount == "few" and sentence[place + 1].has("place", "unit"):
                break  # "a school within these few blocks"
            if amount != "some" or not sentence[place + 1].role("amount_after"):
                tail.amount = amount
                break
        elif term.has("negation"):
            negated = tail.verb = True
        elif term.has("be", "auxiliary"):
            if term.text in ("has", "have") and not sentence[place + 1].has("be", "amount_after", "aside"):
                break
            tail.verb, tail.supposed = True, tail.supposed or term.text in ("would", "could")
        elif term.has("near"):
            tail.near, tail.locates = True, tail.verb
            place = _after_distance(sentence, place)
        elif term.text == "so" and sentence[place + 1].has("amount_after", "near"):
            pass
        elif not (term.has("aside", "degree", "stronger") or term.text in ("a", "an")) or term.has("stop"):
            tail.narrowed = not tail.verb and not tail.near and _narrows(sentence, place, place == first)
            break
        place += 1
    if negated:
        tail.amount = {"many": "few", "swarm": "", "": "none" if tail.near else ""}.get(
            tail.amount, _NEGATED.get(tail.amount, "")
        )
        tail.near = False
    return tail


def _speaks_of_amount(sentence: Sentence, noun: int, place: int) -> bool:
    if sentence[place].text == "free":
        return place == noun + 1
    around = [sentence[noun - 2], *sentence.terms[noun + 1 : place]]
    return any(term.text in ("number", "count", "access", "availability", "density", "provision") for term in around)


def _after_distance(sentence: Sentence, place: int) -> int:
    """The last position of "within a 10 minute walk"."""
    if sentence[place].text != "within":
        return place
    while (term := sentence[place + 1]).number or term.has("article", "definite", "unit", "away", "measure"):
        place += 1
    return place


def _narrows(sentence: Sentence, place: int, adjacent: bool) -> bool:
    term, following = sentence[place], sentence[place + 1]
    if term.text in ("that", "which", "who", "with", "worth", "where", "i", "we"):
        return True
    if term.text in ("on", "in", "near", "for", "next to") and following.has("personal"):
        return True
    if term.text == "for":
        return not (following.has("definite", "clause", "amount") or following.number)
    return adjacent and (term.text == "open" or term.has("when") or (term.unknown and term.text.endswith("ing")))
