"""Numbers with their units and nouns: "13.4 km of streets", "115 per 1,000 residents", "cafés (47)"."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from groundway.claims.numbers import Number
from groundway.claims.terms import Sentence, Term

LARGER_THAN_A_HOUSEHOLD = 50
_ALL_POINTS = "points of interest"
# Measures whose names hold their own ratio: "4.9 people per building".
_RATIO_NAMES = {
    "people_per_building": ("residents", "buildings", 1.0),
    "poi_rate": ("pois", "residents", 1000.0),
    "building_density": ("buildings", "area", 1e6),
}
_ADDING_UP = ("total", "add", "come to", "amount to", "together", "stretch", "cover", "span")
_NAME_LINKS = frozenset({"of", "at", "a", "an", ":", "(", "–", "—", "-", "metric", "figure", "value", "ratio", "here"})


@dataclass
class Quantity:
    place: int
    end: int  # the position after it
    number: Number
    of: str | None = None  # length, time, area, share, residents, buildings, pois
    of_size: float = 1.0
    per: str | None = None  # the same kinds, or "other"
    per_size: float = 1.0
    thing: int | None = None  # the position of the thing counted
    per_thing: int | None = None
    narrowed: bool = False
    names: list[str] = field(default_factory=list)  # measures named beside it
    tight: bool = False  # nothing but "of" or "is" parts it from its name

    @property
    def factor(self) -> float:
        return self.of_size / self.per_size


def read_quantities(sentence: Sentence) -> Iterator[Quantity]:
    end = 0
    for place, term in enumerate(sentence.terms):
        quantity = None
        if place >= end and term.number and sentence[place - 1].text not in ("per", "/"):
            quantity = Quantity(place, place + 1, term.number)
            _read_unit_or_noun(sentence, quantity)
            _read_per(sentence, quantity)
            _read_label(sentence, quantity)
            _read_names(sentence, quantity)
        elif term.has("fraction"):
            quantity = _fraction(sentence, place)
        if quantity:
            end = quantity.end
            yield quantity


def _read_unit_or_noun(sentence: Sentence, quantity: Quantity) -> None:
    place = quantity.end
    if sentence[place].has("unit"):
        quantity.of, size = sentence[place].role("unit").split()
        quantity.of_size, quantity.end = float(size), place + 1
        measured = sentence.skip(place + 1, 1, "neutral", "link")
        if sentence[measured].role("noun") == "streets" and quantity.of == "length":
            quantity.names, quantity.tight, quantity.end = ["road_length"], True, measured + 1
        return
    place = sentence.skip(place, 1, "neutral")
    adjectives = 0
    while adjectives < 2 and _is_adjective(sentence, place):
        place, adjectives = place + 1, adjectives + 1
    term = sentence[place]
    noun = term.role("noun")
    if term.role("measure") in _RATIO_NAMES and " per " in term.text:
        quantity.of, quantity.per, quantity.per_size = _RATIO_NAMES[term.role("measure")]
    elif term.has("thing", "weak"):
        quantity.of, quantity.thing, quantity.narrowed = "pois", place, adjectives > 0
    elif noun in ("residents", "buildings") and not (adjectives and _among_many(sentence, quantity)):
        quantity.of = noun
    elif noun == "people" and not adjectives and _are_residents(sentence, quantity, place):
        quantity.of = "residents"
    else:
        return
    quantity.end = place + 1


def _is_adjective(sentence: Sentence, place: int) -> bool:
    term = sentence[place]
    if term.has("weak") and not sentence[place + 1].has("thing"):
        return False
    return (term.unknown and not term.plural) or term.has("size", "hint") or term.text in ("good", "new")


def _among_many(sentence: Sentence, quantity: Quantity) -> bool:
    """ "Three tall buildings" are some of the buildings; "1,491 small buildings" may be all of them."""
    return quantity.number.high < 50


def _are_residents(sentence: Sentence, quantity: Quantity, noun: int) -> bool:
    """Tells "700 people live here" from "we are 5 people" and "9,000 people visit"."""
    if (sentence[noun + 1].has("per") and sentence[noun + 1].text != "a") or _in_each_building(sentence, noun):
        return True
    clause = [sentence[at] for at in sentence.clause(noun)]
    if any(term.role("cue") == "passing" for term in clause) and not any(term.has("live") for term in clause):
        return False
    speaker = any(term.text in ("we", "us") or term.has("personal") for term in clause)
    living = any(term.has("live", "near") or term.role("measure") in ("residents", "density") for term in clause)
    return quantity.number.high >= LARGER_THAN_A_HOUSEHOLD or (living and not speaker)


def _read_per(sentence: Sentence, quantity: Quantity) -> None:
    place = quantity.end
    if sentence[sentence.after_brackets(place)].text == "per":
        place = sentence.after_brackets(place)
    if quantity.of == "residents" and not quantity.per and _in_each_building(sentence, quantity.place):
        quantity.per = "buildings"
    if quantity.per or not sentence[place].has("per"):
        return
    size, at = 1.0, place + 1
    if number := sentence[at].number:
        size, at = number.low or 1.0, at + 1
    elif sentence[at].text in ("thousand", "hundred"):
        size, at = 1000.0 if sentence[at].text == "thousand" else 100.0, at + 1
    term = sentence[at]
    if term.role("unit").startswith("area"):
        quantity.per, size = "area", size * float(term.role("unit").split()[1])
    elif sentence[place].text == "a":
        return
    elif term.role("noun") in ("residents", "people") or term.text in ("capita", "head") or term.has("mark"):
        quantity.per = "residents"
    elif term.role("noun") == "buildings":
        quantity.per = "buildings"
    elif term.has("thing"):
        quantity.per, quantity.per_thing = "pois", at
    else:
        quantity.per = "other"
    quantity.per_size, quantity.end = size, at + 1


def _in_each_building(sentence: Sentence, number: int) -> bool:
    """ "Each building houses five people"."""
    return any(
        (sentence[at].role("noun") == "buildings" and sentence[at - 1].text in ("each", "every", "typical"))
        or sentence[at].text in ("average building", "typical building")
        for at in sentence.clause(number)
    )


def _read_label(sentence: Sentence, quantity: Quantity) -> None:
    """A count that follows its noun: "Cafés: 47", "parks (only 4)", "the number of schools is 5"."""
    counts_all = quantity.thing is not None and sentence[quantity.thing].role("thing") in (_ALL_POINTS, "shops")
    if quantity.per or (quantity.of and not counts_all):
        return
    link = sentence.skip(quantity.place - 1, -1, "only")
    noun = sentence.skip(link - 1, -1, "near")
    after = sentence[quantity.end]
    spelled_out = sentence[link].has("be") and any(
        sentence[noun - back].text in ("number", "count") for back in (0, 2, 3)
    )
    if sentence[noun].text == "count":
        noun -= 1
    if not (sentence[link].text in (":", "(", "=") or spelled_out):
        return
    if not (after.has("stop", "be", "near", "aside", "join") or after.text in ("total", "in", "locations")):
        return
    if counts_all and after.text != ")" and sentence[link].text == "(":
        return  # "fast food (119 POIs in all, ...)"
    if sentence[noun].has("thing", "weak"):
        listed = sentence[noun - 1].has("join") and sentence[noun - 2].has("thing") and not sentence[noun - 2].number
        quantity.of, quantity.thing = "pois", noun
        quantity.narrowed = listed or (sentence[noun - 1].unknown and sentence[noun].role("thing") == _ALL_POINTS)
    elif sentence[noun].role("noun") in ("residents", "buildings"):
        quantity.of = sentence[noun].role("noun")


def _read_names(sentence: Sentence, quantity: Quantity) -> None:
    """The measure named just after the number ("58% coverage"), or before it ("a coverage of 58%")."""
    if quantity.names:
        return
    after = quantity.end
    while sentence[after].text in ("of", "the", "is", "are", "total") or sentence[after].role("noun") == "land":
        after += 1
    after = sentence.skip(after, 1, "near", "be")
    if (name := sentence[after].role("measure")) and (quantity.of or after == quantity.end):
        # "Within 200 m walking distance" may be of one shop, and not of the catchment.
        quantity.names = [] if name == "walk" and not _defines_walk(sentence, quantity, after) else [name]
    if quantity.of == "share" and sentence[after].text in ("built", "built up", "open", "empty", "vacant"):
        quantity.names = ["coverage" if sentence[after].text.startswith("built") else "open_share"]
    quantity.tight = bool(quantity.names)
    before = quantity.place - 1
    while sentence[before].text in _NAME_LINKS or sentence[before].has("be", "only", "degree", "near", "size", "bound"):
        before -= 1
    if any(term.text.startswith("within") for term in sentence.terms[before + 1 : quantity.place]):
        return  # "the streets within 800 m" gives a limit, not their length
    name = sentence[before].role("measure") or _implied_name(sentence, before, quantity)
    if name and not (name == "walk" and sentence[before - 1].text in ("within", "in")):
        quantity.names.append(name)
        quantity.tight = True
    if not quantity.names or quantity.names == ["any_footprint"]:
        _read_distant_name(sentence, quantity)


def _read_distant_name(sentence: Sentence, quantity: Quantity) -> None:
    """What the rest of the clause says that a length, an area or a share is of."""
    clause = [sentence[at] for at in sentence.clause(quantity.place)]
    earlier = [term for term in clause if term.end <= sentence[quantity.place].start]
    of_buildings = any(term.role("noun") == "buildings" or "footprint" in term.role("measure") for term in clause)
    each = any(term.has("average") or term.role("measure") == "footprint" for term in clause)
    if quantity.of == "area" and not quantity.per and of_buildings and each:
        quantity.names, quantity.tight = ["footprint"], True
    elif quantity.of == "share":
        # In "the buildings are packed, covering 70% of the ground", the subject is in the clause before.
        opener = sentence[sentence.clause(quantity.place).start - 1]
        continues = clause[0].role("ground") == "covers" or opener.text == "which"
        quantity.names = _share_of_ground(sentence.terms if continues else clause)
        quantity.tight = bool(quantity.names)
    elif quantity.of == "length" and any(term.role("noun") == "streets" for term in earlier):
        totals = any(term.text.startswith(_ADDING_UP) for term in earlier)
        quantity.names = ["road_length"] if totals else []
    elif quantity.of in ("area", "length") and not quantity.names:
        quantity.names = [name for term in earlier[-5:] if (name := term.role("measure")) not in ("", "walk")][-1:]


def _share_of_ground(clause: list[Term]) -> list[str]:
    of_ground = (term.role("noun") == "land" or term.role("ground") == "covers" for term in clause)
    if not any(of_ground) and not any(term.role("measure") in ("coverage", "open_share") for term in clause):
        return []
    unbuilt = any(term.role("ground") == "open" or term.role("measure") == "open_share" for term in clause)
    built = any(
        term.role("ground") == "built" or term.role("measure") in ("coverage", "total_footprint") for term in clause
    )
    denied = any(term.has("negation") or term.role("amount") == "none" for term in clause)
    return ["open_share"] if unbuilt or (built and denied) else ["coverage"] if built else []


def _defines_walk(sentence: Sentence, quantity: Quantity, name: int) -> bool:
    whole = "catchment" in sentence[name].text or "network" in sentence[name].text
    return quantity.of == "length" and (whole or sentence[quantity.place - 1].text == "the")


def _implied_name(sentence: Sentence, before: int, quantity: Quantity) -> str:
    """ "The catchment covers 2 km²", "buildings average 80 m²"."""
    if quantity.of == "length" and sentence[before].text in ("extends", "reaches"):
        return "walk" if sentence[before - 1].role("measure") == "walk" else ""
    if quantity.of != "area":
        return ""
    if sentence[before].role("noun") == "buildings":
        return "any_footprint"
    subject = sentence[before - 1]
    spans = sentence[before].text.startswith(("cover", "span"))
    return "area" if spans and (subject.has("place") or subject.role("measure") in ("area", "walk")) else ""


def _fraction(sentence: Sentence, place: int) -> Quantity | None:
    """ "Most of the land is open", "buildings cover half the ground"."""
    limits = [float(limit) for limit in sentence[place].role("fraction").split()]
    number = Number(limits[0], limits[-1], rough=len(limits) == 1)
    if sentence[place - 1].has("bound"):
        number = number.bounded(sentence[place - 1].role("bound"))
    quantity = Quantity(place, place + 1, number, "share")
    _read_names(sentence, quantity)
    return quantity if {"coverage", "open_share"} & set(quantity.names) else None
