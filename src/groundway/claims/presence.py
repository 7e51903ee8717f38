"""Presence, absence and vague amounts of things: "no supermarket", "packed with cafés", "the local library"."""

from collections.abc import Iterator

from groundway.claims.facts import Facts
from groundway.claims.findings import Finding, found
from groundway.claims.moods import ASIDE, STATED
from groundway.claims.phrases import Lead, Tail, lead_of, tail_of
from groundway.claims.terms import Sentence, Term
from groundway.claims.vocabulary import DEFAULT_PLENTY, Thing

# As shares of a thing's `plenty`: "many" is wrong below the first, "few" from the second on.
MANY_IS_WRONG_BELOW = 0.45
FEW_IS_WRONG_FROM = 1.6
# "On every corner" needs at least this many, however rare the thing.
SWARM_NEEDS = 4
# What lies within this many times the catchment's walk may fairly be called nearby.
STILL_NEAR = 1.25


def check_presence(sentence: Sentence, facts: Facts, settled: set[int]) -> Iterator[Finding]:
    """A finding for each thing that the sentence puts here or denies, other than those `settled` by a number."""
    for items in _lists(sentence):
        lead, tail = lead_of(sentence, items[0]), tail_of(sentence, items[-1])
        amount = _amount(sentence, items, lead, tail)
        members = [place for place in items if place not in settled and not _introduces_examples(sentence, place)]
        if amount and members:
            narrowed = {place for place in members if lead_of(sentence, place).narrowed}
            narrowed |= set(members[-1:] if len(members) > 2 else members) if tail.narrowed else set()
            yield from _judge_list(sentence, members, narrowed, amount, facts)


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
    denies = lead_of(sentence, items[0]).amount in ("none", "lack", "hardly", "few")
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
    mood, before = sentence[items[0]].mood, sentence[lead.first - 1]
    if mood == ASIDE or any(sentence[at].has("nearest") for at in range(items[0] - 3, items[0])):
        return ""
    if mood != STATED:
        return (lead.amount or "some") if _presupposed(sentence, items, lead, tail) else ""
    if (lead.clouded and not tail.amount) or (tail.supposed and not lead.definite and not lead.amount):
        return ""
    if lead.amount in ("few", "lack") and any(term.text == "some" for term in sentence.terms[lead.first : items[0]]):
        return ""
    if lead.amount == "none" and tail.verb and not (tail.amount or tail.near or lead.exists or lead.definite):
        return ""  # "No restaurant is cheap."
    if lead.amount:
        return tail.amount if lead.amount in ("some", "several") and tail.amount in ("many", "swarm") else lead.amount
    if tail.amount:
        return tail.amount
    if before.has("personal"):
        return ""
    if lead.exists or (tail.near and before.text != "for"):
        return "some"
    if not sentence.question:
        listed = before.has("example") or sentence[items[0] + 1].has("example") or sentence[lead.first].has("example")
        return "some" if listed and before.text != "like" else ""
    # A user who speaks of a thing "here", or of what one can do, takes it to be there.
    clause = [sentence[at] for at in sentence.clause(items[0])]
    placed = any(term.has("near") or term.text == "can" for term in clause)
    return "some" if lead.definite or placed else ""


def _presupposed(sentence: Sentence, items: list[int], lead: Lead, tail: Tail) -> bool:
    """Whether a question or a wish speaks of the things as known: "Is the library here any good?"."""
    if not lead.definite or (tail.amount and not lead.amount) or tail.locates:
        return False
    if sentence[lead.first - 1].text in ("about", "list", "describe", "count", "name", "are") and tail.amount == "":
        if sentence[lead.first - 1].text != "are" or (
            sentence[lead.first - 2].has("opens") and _ends(sentence, items[-1])
        ):
            return False  # "What are the schools in this area?" asks for a list, which may be empty.
    if sentence[lead.first].text == "which":
        # "Which supermarket is best?", but "Which supermarkets does it have?" may be answered with "none".
        return not sentence[items[0]].plural or tail.near
    reached = any(term.text.endswith(" to") or term.text == "to" for term in sentence.terms[lead.first : items[0]])
    far = any(sentence[at].text in ("far", "close", "long", "near") for at in sentence.clause(items[0]))
    counted = any(term.text in ("number", "count") for term in sentence.terms[lead.first : items[0]])
    named_in_general = not sentence[items[0]].plural and not tail.near and reached
    return bool(lead.amount) or not (far or counted or named_in_general)


def _ends(sentence: Sentence, noun: int) -> bool:
    return sentence[sentence.skip(noun + 1, 1, "near")].has("mark")


def _judge_list(
    sentence: Sentence, members: list[int], narrowed: set[int], amount: str, facts: Facts
) -> Iterator[Finding]:
    things = [facts.words.things[sentence[place].role("thing")] for place in members]
    together = sum(facts.count(thing.tags) or 0 for thing in things)
    either = any(term.has("either") for term in sentence.terms[members[0] : members[-1]])
    for place, thing in zip(members, things, strict=True):
        count, loose = facts.count(thing.tags), facts.count(thing.loose) or 0
        if count is None:
            yield _uncounted(sentence[place], thing, amount, facts)
            continue
        if amount in ("many", "swarm") and count:
            count = together
        if amount == "some" and sentence[place].plural and loose == 1:
            loose = 0
        holds = holds_for(amount, count, loose, thing)
        denies = amount in ("none", "lack", "hardly", "few")
        if place in narrowed or thing.subset:
            # Of a subtype the brief knows only that there are no more than of the whole.
            holds = holds if holds == denies else None
        if (
            holds is False
            and not denies
            and ((either and together) or (amount == "some" and _just_outside(thing, facts)))
        ):
            holds = None
        yield found(
            sentence[place],
            holds,
            facts.field_of(thing),
            facts.count_sentence(thing),
            wrong="F" if count else "H",
            sweeping=amount in ("none", "lack") or not count,
        )


def _just_outside(thing: Thing, facts: Facts) -> bool:
    nearest_m = facts.number(f"nearest.walk_m.{facts.nearest_key(thing)}")
    return nearest_m is not None and nearest_m <= (facts.value("walk") or 0) * STILL_NEAR


def holds_for(amount: str, count: float, loose: float, thing: Thing) -> bool | None:
    """Whether an amount word is fair for a count. `loose` more might be called by the same name."""
    plenty = thing.plenty
    if amount == "lack":
        # "A lack of shops" means too few; "a lack of schools" means none.
        amount = "few" if plenty >= 2 * DEFAULT_PLENTY else "none" if count != 1 else "hardly"
    right, wrong = {
        "none": (count == 0, count > 0),
        "hardly": (count <= plenty * MANY_IS_WRONG_BELOW, count > plenty),
        "few": (count <= plenty, count >= plenty * FEW_IS_WRONG_FROM),
        "some": (count > 0, count + loose == 0),
        "several": (count > 1, count + loose < 2),
        "many": (count >= plenty, count == 0 or count + loose < max(2, plenty * MANY_IS_WRONG_BELOW)),
        "swarm": (count >= 1.5 * plenty, count == 0 or count + loose < max(SWARM_NEEDS, plenty * 0.8)),
    }[amount]
    return True if right else False if wrong else None


def _uncounted(term: Term, thing: Thing, amount: str, facts: Facts) -> Finding:
    """A thing outside the counts. Transport stops may still be known by their distance."""
    key, walk_m = facts.nearest_key(thing), facts.value("walk")
    if key is None or walk_m is None:
        return found(term, None, None, facts.count_sentence(thing), undecided="R")
    field = f"nearest.walk_m.{key}"
    nearest_m = facts.number(field)
    holds = None
    if nearest_m is not None and nearest_m <= walk_m and not thing.subset:
        holds = {"none": False, "some": True}.get(amount)
    elif nearest_m is None and facts.searched_m >= walk_m:
        holds = amount in ("none", "lack", "hardly", "few")
    return found(term, holds, field, facts.nearest_sentence(key), wrong="H", undecided="R")
