"""Stated numbers: which figure each one is about, in what unit, and whether it is right."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from groundway.claims.distances import check_distance
from groundway.claims.facts import MEASURES, Facts, shown
from groundway.claims.findings import Finding, found
from groundway.claims.moods import ASIDE, STATED
from groundway.claims.numbers import Number
from groundway.claims.phrases import lead_of, tail_of
from groundway.claims.quantities import Quantity, read_quantities
from groundway.claims.terms import Sentence
from groundway.claims.vocabulary import Thing, readings_of

_TOTALS = {
    "residents": ["residents"],
    "buildings": ["buildings"],
    "pois": ["pois"],
    "length": ["road_length"],
    "area": ["area", "total_footprint"],
}
_OPEN_QUESTIONS = frozenset({"how", "what", "why"})
_NAMES = {"pois": "points of interest", "length": "m of streets", "area": "m²"}


@dataclass(frozen=True)
class _Figure:
    """A figure that a number might mean, in metres, square metres and units."""

    measure: str
    value: float
    field: str
    evidence: str


def check_figures(sentence: Sentence, facts: Facts, settled: set[int]) -> Iterator[Finding]:
    """A finding for each number that the brief bears on. Things that a number speaks for are added to `settled`."""
    for quantity in read_quantities(sentence):
        if quantity.thing is not None:
            settled.add(quantity.thing)
        if not _put_forward(sentence, quantity):
            continue
        if quantity.of in ("length", "time") and not quantity.per:
            distance = check_distance(sentence, quantity, facts, settled)
            if distance:
                yield distance
                continue
        if quantity.thing is not None and not quantity.per:
            yield _count(sentence, quantity, quantity.thing, facts)
        elif finding := _figure(sentence, quantity, facts):
            yield finding


def _put_forward(sentence: Sentence, quantity: Quantity) -> bool:
    place = quantity.place
    mood, before = sentence[place].mood, sentence[sentence.skip(place - 1, -1, "only", "degree")]
    if mood == ASIDE or sentence[place - 1].has("personal"):
        return False
    if mood == STATED:
        return not before.has("negation") or sentence[place].text in ("a single", "one", "one single")
    opener = sentence[sentence.clause(place).start]
    enough = sentence[sentence.skip(quantity.end, 1, "aside", "degree", "be")].has("enough")
    link = sentence.skip(place - 1, -1, "only")
    # "The density of 4,000", "all 25,000 residents", and past a "how" or "what", "a stock of 12,000 buildings".
    of_a_noun = sentence[link].text == "of" and (sentence[link - 1].has("measure") or sentence[link - 1].unknown)
    open_question = any(sentence[at].text in _OPEN_QUESTIONS for at in sentence.clause(place) if at < place)
    supposing = any(sentence[at].text in ("would", "could", "might") for at in sentence.clause(place))
    defined = (
        (of_a_noun and sentence[link - 1].has("measure") and sentence[link - 2].has("definite"))
        or (of_a_noun and open_question and not supposing and quantity.thing is None)
        or sentence[link].text == "all"
    )
    # "How do 700 people support so many shops?"
    helped = before.text in ("do", "does", "can", "did") or (opener.text == "how" and before.text in ("are", "were"))
    subject = opener.has("opens") and (helped or sentence[place - 1].has("only"))
    return before.has("definite") or defined or subject or (enough and opener.text in ("is", "are", "do", "does"))


def _count(sentence: Sentence, quantity: Quantity, place: int, facts: Facts) -> Finding:
    term, noun = sentence[quantity.place], sentence[place]
    thing = facts.words.things[noun.role("thing") or noun.role("weak")]
    count = facts.count(thing.tags)
    if count is None:
        return found(term, None, None, facts.count_sentence(thing), undecided="H")
    number, lead = quantity.number, lead_of(sentence, quantity.place)
    if number.low == 1 and lead.amount == "none":
        number = Number.exactly(0)
    holds = _any_fits(number, _ways_to_count(thing, facts), counted=True)
    only = sentence[quantity.place - 1].has("only")
    some_of_them = term.text == "one" and not (only or lead.exists or lead.definite)
    part = (
        quantity.narrowed
        or thing.subset
        or some_of_them
        or (place > quantity.place and tail_of(sentence, place).narrowed)
    )
    if part and number.low <= count and count:
        holds = None
    if holds is False and noun.has("weak") and place > quantity.place and not noun.plural:
        holds = None  # "a 2 bed flat"
    return found(term, holds, facts.field_of(thing), facts.count_sentence(thing), wrong="F" if count else "H")


def _ways_to_count(thing: Thing, facts: Facts) -> list[float]:
    """The thing's count, and those that a fair reader might give under its name."""
    count = facts.count(thing.tags) or 0.0
    if thing.tags == ("*",):
        return [count, *filter(None, (facts.value("reachable"), facts.value("destinations")))]
    with_loose = [count + (facts.count((tag,)) or 0) for tag in thing.loose]
    # "Bars" may leave the pubs out, but a wide group, such as shops, is never just its first member.
    strict = facts.count(thing.tags[:1]) if len(thing.tags) <= 3 else None
    return [count, strict or count, facts.count(thing.tags + thing.loose) or 0.0, *with_loose]


def _any_fits(number: Number, values: list[float], *, counted: bool = False) -> bool | None:
    verdicts = [number.fits(value, counted=counted) for value in values]
    return True if True in verdicts else None if None in verdicts else False


def _figure(sentence: Sentence, quantity: Quantity, facts: Facts) -> Finding | None:
    """Test a number against the measure named beside it, or else against every figure of its dimension."""
    term = sentence[quantity.place]
    figures = _figures_of_dimension(quantity, facts, sentence)
    named = _named_figures(quantity, figures, facts)
    number = quantity.number.times(quantity.factor)
    # A bare "40" matches the block depth by chance; a bare "26,776" doesn't match anything by chance.
    self_named = quantity.of in ("residents", "buildings") and not quantity.per
    if (named and quantity.tight and not self_named) or not (quantity.of or quantity.per or _distinctive(number)):
        figures = []
    for figure in named + figures:
        if number.fits(figure.value):
            return found(term, True, figure.field, figure.evidence)
    # Residents, buildings and ratios can mean one thing only; a bare length or share can mean anything.
    unmistakable = bool(quantity.per and quantity.of) or quantity.of in ("residents", "buildings")
    suspects = named if named and (quantity.tight or quantity.of) else figures if unmistakable or quantity.per else []
    if suspects:
        holds = _any_fits(number, [figure.value for figure in suspects])
        return found(term, holds, suspects[0].field, suspects[0].evidence)
    if facts.value("residents") is None and _needs_residents(quantity):
        return found(term, None, None, "The data does not count residents.", undecided="H")
    return None


def _needs_residents(quantity: Quantity) -> bool:
    if quantity.of or quantity.per:
        return "residents" in (quantity.of, quantity.per)
    meanings = [MEASURES.get(reading) for name in quantity.names for reading in readings_of(name)[:1]]
    return quantity.tight and any(measure and measure.of == "residents" for measure in meanings)


def _distinctive(number: Number) -> bool:
    return number.low == number.high and number.low >= 100 * number.step > 0


def _named_figures(quantity: Quantity, figures: list[_Figure], facts: Facts) -> list[_Figure]:
    names = [reading for name in quantity.names for reading in readings_of(name)]
    matching = [figure for name in names for figure in figures if figure.measure == name]
    if quantity.per or not quantity.tight:
        return matching
    # With its unit left out or cut short, a figure is read in the brief's own unit: "a density of 5,224".
    for name in names:
        measure, value = facts.measure(name), facts.value(name)
        if measure and value is not None and (not quantity.of or (quantity.of == measure.of and measure.per)):
            percent = measure.of == "share" and quantity.number.low > 1
            matching.append(_Figure(name, value * (100 if percent else 1), measure.field, facts.sentence(name)))
    return matching


def _figures_of_dimension(quantity: Quantity, facts: Facts, sentence: Sentence) -> list[_Figure]:
    """The brief's figures in the quantity's dimension, then those that can be worked out from them."""
    of = "length" if quantity.of == "time" else quantity.of
    if of is None and quantity.per == "area" and not quantity.names and not _distinctive(quantity.number):
        of = "residents"  # "over 40,000 per km²", of nothing in particular
    figures = []
    for name, measure in MEASURES.items():
        value = facts.value(name)
        per_each = name == "footprint" and quantity.per == "buildings"
        fitting = (measure.per == quantity.per or per_each) and of in (None, measure.of)
        if value is not None and (fitting or not (of or quantity.per)) and (quantity.thing is None or of != "pois"):
            scale = measure.per_size if quantity.per else 1.0
            figures.append(_Figure(name, value / scale, measure.field, facts.sentence(name)))
    return figures + list(_ratios(quantity, facts, sentence)) if quantity.per else figures


def _ratios(quantity: Quantity, facts: Facts, sentence: Sentence) -> Iterator[_Figure]:
    tops = _totals(quantity.of, quantity.thing, facts, sentence)
    if quantity.of is None:
        earlier = [place for place in sentence.having("thing") if place < quantity.place]
        tops = _totals("pois", max(earlier, default=None), facts, sentence)
    for top_name, top in tops:
        for bottom_name, bottom in _totals(quantity.per, quantity.per_thing, facts, sentence):
            if bottom.value and bottom.field != MEASURES["total_footprint"].field:
                ratio = top.value / bottom.value
                size = quantity.per_size
                unit = "km²" if size == 1e6 else f"{shown(size)} of {bottom_name}"
                yield replace(top, value=ratio, evidence=f"The data gives {shown(ratio * size)} {top_name} per {unit}.")


def _totals(kind: str | None, place: int | None, facts: Facts, sentence: Sentence) -> list[tuple[str, _Figure]]:
    if place is not None:
        thing = facts.words.things[sentence[place].role("thing") or sentence[place].role("weak")]
        count = facts.count(thing.tags)
        return [] if count is None else [(thing.name, _Figure("", count, facts.field_of(thing), ""))]
    values = {name: facts.value(name) for name in _TOTALS.get(kind or "", [])}
    return [
        (_NAMES.get(kind or "", name), _Figure("", value, MEASURES[name].field, ""))
        for name, value in values.items()
        if value is not None
    ]
