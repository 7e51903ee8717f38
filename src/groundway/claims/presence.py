"""Presence, absence and vague amounts of things: "no supermarket", "packed with cafés", "the local library"."""

from collections.abc import Iterator

from groundway.claims.amounts import judge_amounts
from groundway.claims.facts import Facts
from groundway.claims.findings import Finding
from groundway.claims.moods import ASIDE, STATED
from groundway.claims.phrases import SCARCE, Lead, Tail, lead_of, tail_of
from groundway.claims.terms import Sentence, Term

_SPEAKERS = frozenset({"i", "we", "he", "she", "me", "us"})
# "A nurse at a hospital" says nothing of where the hospital is.
_SETTINGS = frozenset({"at", "in", "for", "from", "as", "above", "of"})
_LISTING = frozenset(
    {"about", "list", "describe", "count", "name", "number", "show", "show me", "give me", "summarize"}
)


def check_presence(sentence: Sentence, facts: Facts, settled: set[int]) -> Iterator[Finding]:
    """A finding for each thing that the sentence puts here or denies, other than those `settled` by a number."""
    for items in _lists(sentence):
        lead, tail = lead_of(sentence, items[0]), tail_of(sentence, items[-1])
        amount = _amount(sentence, items, lead, tail)
        members = [place for place in items if place not in settled and not _introduces_examples(sentence, place)]
        if amount and members:
            narrowed = {place for place in members if lead_of(sentence, place).narrowed}
            narrowed |= set(members[-1:] if len(members) > 2 else members) if tail.narrowed else set()
            yield from judge_amounts(sentence, members, narrowed, amount, facts)


def _lists(sentence: Sentence) -> list[list[int]]:
    """The things of a sentence, with those that share one determiner grouped: "no parks, pools or gyms"."""
    places = sentence.having("thing")
    lists: list[list[int]] = []
    for order, place in enumerate(places):
        if lists and _continues(sentence, lists[-1], place, places[order + 1 :]):
            lists[-1].append(place)
        else:
            lists.append([place])
    return lists


def _between(sentence: Sentence, earlier: int, later: int) -> list[Term] | None:
    """The words that join two things, or None if anything more than a list's words parts them."""
    start = sentence.after_brackets(earlier + 1)
    terms = sentence.terms[start if start <= later else earlier + 2 : later]
    joining = [term for term in terms if term.has("join", "example") or term.text == ","]
    others = [term for term in terms if term not in joining and not term.has("article", "neutral", "definite")]
    plain = len(others) <= 2 and all(term.unknown or term.role("size") or term.text == ")" for term in others)
    own_amount = any(term.has("amount") for term in others)
    return terms if joining and plain and not own_amount and (terms[0] in joining or len(others) < 2) else None


def _continues(sentence: Sentence, items: list[int], place: int, later: list[int]) -> bool:
    terms = _between(sentence, items[-1], place)
    if terms is None:
        return False
    words = [term.text for term in terms]
    if any(term.has("either", "example") for term in terms):
        return True
    denies = lead_of(sentence, items[0]).amount in SCARCE
    if denies and "and" in words and any(term.has("article", "definite") for term in terms):
        return False  # "no supermarket and a bakery"
    if "," not in words or len(items) > 1:
        return True
    # A first comma begins a list only if the list goes on: not in "with no supermarket, shops are busy".
    goes_on = bool(later) and _between(sentence, place, later[0]) is not None
    return "and" not in words and (goes_on or sentence[place + 1].has("mark"))


def _introduces_examples(sentence: Sentence, place: int) -> bool:
    """In "lacks services such as schools", only the examples are spoken of."""
    return sentence[sentence.skip(place + 1, 1, "mark")].has("example")


def _amount(sentence: Sentence, items: list[int], lead: Lead, tail: Tail) -> str:
    """How much of the things the sentence takes to be here; "" if it doesn't say."""
    mood = sentence[items[0]].mood
    if mood == ASIDE or any(sentence[at].has("nearest") for at in range(items[0] - 3, items[0])):
        return ""
    if sentence[items[-1] + 1].has("about_a_thing") and not sentence[items[-1]].plural:
        return ""
    if sentence[items[0]].has("desert"):
        denied = any(sentence[at].has("negation") or sentence[at].text == "no" for at in sentence.clause(items[0]))
        this_one = not sentence[items[0]].plural and (mood == STATED or lead.definite)
        return "lack" if sentence.question and this_one and not denied else ""
    if _called_the_only_one(sentence, items, tail):
        return "none" if sentence[items[0] - 3].text == "be" else "one"  # "Mine would be the only café."
    if mood != STATED:
        return (lead.amount or "some") if _presupposed(sentence, items, lead, tail) else ""
    if lead.amount or tail.amount:
        return _stated_amount(sentence, items, lead, tail)
    if sentence[lead.first - 1].has("personal") or (tail.supposed and not sentence[lead.first].has("definite")):
        return ""
    return (_implied_by_user if sentence.question else _implied_by_answer)(sentence, items, lead, tail)


def _called_the_only_one(sentence: Sentence, items: list[int], tail: Tail) -> bool:
    """ "Is the area's only school full?", but not "the only café that I like" or "is it the only one?"."""
    noun = items[0]
    sole = sentence[noun - 1].text in ("only", "sole", "lone") and sentence[noun - 2].has("definite")
    asked = sentence[noun].mood != STATED and sentence[noun - 3].text in ("it", "this", "that", "be")
    return sentence.question and sole and items == [noun] and not (sentence[noun].plural or tail.narrowed or asked)


def _stated_amount(sentence: Sentence, items: list[int], lead: Lead, tail: Tail) -> str:
    if lead.clouded and not tail.amount:
        return ""
    if lead.amount in ("few", "lack") and any(term.text == "some" for term in sentence.terms[lead.first : items[0]]):
        return ""  # "a lack of some services"
    subject = sentence[lead.first].text in ("no", "none of") and sentence[lead.first - 1].has("stop")
    predicate = tail.verb or (subject and sentence[items[-1] + 1].unknown)
    placed = tail.locates or (tail.near and not (subject and tail.verb))
    if (
        lead.amount == "none"
        and (predicate or tail.amount == "none")
        and not (tail.amount == "some" or placed or lead.exists or lead.definite)
    ):
        return ""  # "No restaurant here is cheap."
    if tail.amount == "some" and not sentence.question and (lead.clouded or sentence[lead.first - 1].text == "for"):
        return ""
    vague = lead.amount in ("", "some", "several")
    return tail.amount if vague and (not lead.amount or tail.amount in ("many", "swarm")) else lead.amount


def _implied_by_answer(sentence: Sentence, items: list[int], lead: Lead, tail: Tail) -> str:
    """Answers speak of things in general all the time, so a word must put them here."""
    before = sentence[lead.first - 1]
    listed = any(term.has("example") and term.text != "like" for term in (before, sentence[lead.first]))
    placed = lead.exists or (tail.near and before.text != "for") or listed or sentence[items[0] + 1].has("example")
    defined = sentence[sentence.skip(items[-1] + 1, 1, "be")].role("cue") == "matters"
    return "some" if placed and not lead.clouded and not defined else ""


def _implied_by_user(sentence: Sentence, items: list[int], lead: Lead, tail: Tail) -> str:
    """A user who speaks of a thing "here", or of what one can do, takes it to be there, or with "not" to be missing."""
    clause = [sentence[at] for at in sentence.clause(items[0])]
    earlier = [term for term in clause if term.end <= sentence[items[0]].start]
    placed = tail.near or any(term.has("near") or term.text in ("can", "anywhere", "able") for term in clause)
    speaker = any(term.text in _SPEAKERS or term.has("personal") for term in earlier)
    denials = sum(term.has("negation") or term.role("amount") == "none" for term in earlier)
    if denials and not lead.definite:
        of_the_place = lead.exists and any(term.has("place") or term.text == "it" for term in earlier)
        plain = denials == 1 and (placed or of_the_place) and not any(term.has("taste", "hinders") for term in earlier)
        return "none" if plain and (not speaker or any(term.text in ("can", "could") for term in earlier)) else ""
    article = sentence[_before_adjectives(sentence, items[0])]
    indefinite = article.text in ("a", "an") and not any(term.text in _SETTINGS for term in earlier)
    if lead.definite:
        return "some" if placed or not _named_in_general(sentence, items, lead) else ""
    if (
        speaker
        and article.has("article")
        and sentence[items[0] - 2].text in ("am", "is", "as", "be")
        and not lead.exists
    ):
        return ""  # "My wife is a doctor here."
    if any(term.has("hinders") for term in clause):
        return ""
    return "some" if placed or (not speaker and (lead.exists or indefinite)) or _we_have(lead, earlier) else ""


def _before_adjectives(sentence: Sentence, noun: int) -> int:
    place = noun - 1
    while noun - place < 4 and (sentence[place].unknown or sentence[place].has("neutral", "size", "topic")):
        place -= 1
    return place


def _we_have(lead: Lead, earlier: list[Term]) -> bool:
    return lead.exists and any(term.text in ("there", "access to", "close to", "next to", "near") for term in earlier)


def _named_in_general(sentence: Sentence, items: list[int], lead: Lead) -> bool:
    """ "Going to the gym" means no gym in particular."""
    words = [sentence[at].text for at in range(lead.first - 1, items[0])]
    return (
        not sentence[items[0]].plural
        and words[-1] == "the"
        and words[-2].split(" ")[-1] in ("to", "at", "love", "like", "enjoy")
    )


def _presupposed(sentence: Sentence, items: list[int], lead: Lead, tail: Tail) -> bool:
    """Whether a question or a wish speaks of the things as known: "Is the library here any good?"."""
    if not lead.definite or (tail.amount and not lead.amount) or tail.locates:
        return False
    if lead.amount:
        return True
    words = {sentence[at].text for at in range(lead.first - 1, items[0])}
    if "which" in words:
        # "Which supermarket is best?", but "Which supermarkets does it have?" may be answered with "none".
        return (
            not sentence[items[0]].plural
            and sentence[sentence.skip(items[-1] + 1, 1, "near")].has("be")
            and not _asks_for_nearest(sentence, items)
        )
    asks_for_list = words & _LISTING or (
        "are" in words and sentence[sentence.skip(items[-1] + 1, 1, "near")].has("mark")
    )
    in_general = _named_in_general(sentence, items, lead) and not tail.near
    return not (asks_for_list or in_general or _asks_for_nearest(sentence, items))


def _asks_for_nearest(sentence: Sentence, items: list[int]) -> bool:
    clause = (sentence[at] for at in sentence.clause(items[0]))
    return any(term.has("nearest") or term.text in ("far", "close", "long", "near", "distance") for term in clause)
