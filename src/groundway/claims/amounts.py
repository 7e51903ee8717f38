"""Whether an amount word is fair for the brief's count of a thing."""

from collections.abc import Iterator

from groundway.claims.facts import Facts
from groundway.claims.findings import Finding, found
from groundway.claims.phrases import SCARCE
from groundway.claims.terms import Sentence, Term
from groundway.claims.vocabulary import DEFAULT_PLENTY, Thing

# As shares of a thing's `plenty`: "many" is wrong below the first, "few" from the second on.
MANY_IS_WRONG_BELOW = 0.45
FEW_IS_WRONG_FROM = 1.6
# "On every corner" needs at least this many, however rare the thing.
SWARM_NEEDS = 4
# What lies within this many times the catchment's walk may fairly be called nearby.
STILL_NEAR = 1.25


def judge_amounts(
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
        denies = amount in SCARCE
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
            _evidence(thing, facts),
            wrong="F" if count else "H",
            sweeping=amount in ("none", "lack") or not count,
        )


def _evidence(thing: Thing, facts: Facts) -> str:
    """The count, and where there is none, how far the nearest one is."""
    key = None if facts.count(thing.tags) else facts.nearest_key(thing)
    return f"{facts.count_sentence(thing)} {facts.nearest_sentence(key)}" if key else facts.count_sentence(thing)


def _just_outside(thing: Thing, facts: Facts) -> bool:
    nearest_m = facts.number(f"nearest.walk_m.{facts.nearest_key(thing)}")
    return nearest_m is not None and nearest_m <= (facts.value("walk") or 0) * STILL_NEAR


def holds_for(amount: str, count: float, loose: float, thing: Thing) -> bool | None:
    """Whether an amount word is fair for a count. `loose` more might be called by the same name."""
    plenty = thing.plenty
    if amount == "lack":
        # "A lack of shops" means too few; "a lack of schools" means none.
        amount = "few" if plenty >= 2 * DEFAULT_PLENTY else "none" if count != 1 else "hardly"
    absent = count == 0 and not thing.subset  # 30 car parks hold many parking spaces, though none is mapped
    right, wrong = {
        "none": (count == 0, count > 0),
        "hardly": (count <= plenty * MANY_IS_WRONG_BELOW, count > plenty),
        "few": (count <= plenty, count >= plenty * FEW_IS_WRONG_FROM),
        "some": (count > 0, count + loose == 0),
        "one": (count == 1, count + loose == 0 or count > 2),
        "several": (count > 1, count + loose < 2),
        "many": (count >= plenty, absent or count + loose < max(2, plenty * MANY_IS_WRONG_BELOW)),
        "swarm": (count >= 1.5 * plenty, absent or count + loose < max(SWARM_NEEDS, plenty * 0.8)),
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
        holds = amount in SCARCE
    return found(term, holds, field, facts.nearest_sentence(key), wrong="H", undecided="R")
