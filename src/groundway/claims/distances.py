"""How far a thing is said to be: "a supermarket 200 m away", "the nearest school is a 20-minute walk"."""

from groundway.claims.facts import Facts
from groundway.claims.findings import Finding, Label, found
from groundway.claims.numbers import Number
from groundway.claims.phrases import lead_of
from groundway.claims.quantities import Quantity
from groundway.claims.terms import Sentence
from groundway.claims.vocabulary import Thing

# People walk at different speeds, and measure from different doors.
SLACK = {"length": 1.25, "time": 1.6}


def check_distance(sentence: Sentence, quantity: Quantity, facts: Facts, settled: set[int]) -> Finding | None:
    """The finding, if the length or time is a walk to a thing in the same clause."""
    clause = sentence.clause(quantity.place)
    places = [place for place in clause if sentence[place].has("thing") and place not in settled]
    within = sentence[sentence.skip(quantity.place - 1, -1, "article", "definite")].text == "within"
    nearest = any(sentence[place].has("nearest") for place in clause)
    driven = any(sentence[place].text.startswith(("driv", "car", "bus", "ride", "cycl", "bike")) for place in clause)
    walk_m = facts.value("walk")
    if not walk_m or driven:
        return None
    stated = quantity.number.times(quantity.factor)
    if not places:
        return None if within else _corrected_distance(sentence, quantity, stated, facts, walk_m)
    if not (within or nearest or sentence[quantity.end].has("away")):
        return None
    if within and stated.fits(walk_m):
        return None  # it only restates the catchment
    place = min(places, key=lambda place: abs(place - quantity.place))
    thing = facts.words.things[sentence[place].role("thing")]
    lead = lead_of(sentence, place)
    if lead.amount in ("few", "hardly", "lack") or lead.clouded or thing.tags == ("*",):
        return None
    settled.add(place)
    if lead.amount == "none":
        stated = Number(stated.high, float("inf"))
    elif within or not nearest:
        stated = Number(0.0, stated.high)
    known, field, evidence = _known_distance(thing, facts, walk_m)
    holds = _overlaps(stated, known, SLACK[quantity.of or "length"])
    if lead.narrowed or thing.subset:
        holds = False if holds is False and stated.high < known.low else None
    invented: Label = "H" if known.low != known.high and not within else "T"
    return found(sentence[quantity.place], holds, field, evidence, wrong="H", undecided=invented)


def _corrected_distance(
    sentence: Sentence, quantity: Quantity, stated: Number, facts: Facts, walk_m: float
) -> Finding | None:
    """ "The true distance is 98 m" is the walk to the one thing whose nearest the sentence before spoke of."""
    earlier = sentence.earlier
    corrects = any(term.role("cue") == "corrects" for term in sentence.terms[: quantity.place])
    if earlier is None or not corrects or not earlier.having("nearest") or stated.fits(walk_m):
        return None
    names = {each[place].role("thing") for each in (earlier, sentence) for place in each.having("thing")}
    if len(names) != 1:
        return None
    known, field, evidence = _known_distance(facts.words.things[names.pop()], facts, walk_m)
    holds = _overlaps(stated, known, SLACK[quantity.of or "length"])
    return None if holds is None else found(sentence[quantity.place], holds, field, evidence, wrong="H")


def _known_distance(thing: Thing, facts: Facts, walk_m: float) -> tuple[Number, str | None, str]:
    """The range in which the walk to the nearest lies, with the field and the sentence that say so."""
    if key := facts.nearest_key(thing):
        field = f"nearest.walk_m.{key}"
        nearest_m = facts.number(field)
        if nearest_m is not None and nearest_m <= facts.searched_m:
            return Number(nearest_m, nearest_m), field, facts.nearest_sentence(key)
        return Number(facts.searched_m, nearest_m or float("inf")), field, facts.nearest_sentence(key)
    count = facts.count(thing.tags)
    if count is None or (not count and facts.count(thing.loose)):
        return Number(0.0, float("inf")), None, facts.count_sentence(thing)
    known = Number(0.0, walk_m) if count else Number(walk_m, float("inf"))
    return known, facts.field_of(thing), facts.count_sentence(thing)


def _overlaps(stated: Number, known: Number, slack: float) -> bool | None:
    if known.low == known.high:
        if stated.bounded("about").fits(known.low):
            return True
    elif stated.low <= known.low and known.high <= stated.high:
        return True
    else:
        slack = 1.0  # the catchment's edge is a hard one
        if stated.high == known.low:
            return False
    return False if stated.high * slack < known.low or stated.low > known.high * slack else None
