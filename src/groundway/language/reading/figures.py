"""The brief's own figures as assertions: numbers in any unit, and words for their size."""

from groundway.facts.query import M2_A_KM2, WALK_M_PER_MIN, Assertion, Figure, Level, Number, Query
from groundway.language.reading.conditions import number_of, rate_scale
from groundway.language.reading.parsing.meaning import Meaning

_UNITS: dict[Figure, str] = {
    "coverage": "share", "open_share": "share", "footprint": "square_metres", "total_footprint": "square_metres",
    "area": "square_metres", "road_length": "metres", "road_density": "metres", "walk": "metres", "depth": "metres",
}  # fmt: skip
_PER_KM2 = ("density", "building_density", "poi_density", "road_density")
LEVEL_OF_AMOUNT: dict[str, Level] = {"none": -2, "hardly": -2, "lack": -1, "few": -1, "many": 1, "swarm": 2}
_LEVELS: dict[int, Level] = {-2: -2, -1: -1, 0: 0, 1: 1, 2: 2}
_ONLY_AS_NUMBERS = ("road_length", "pois")  # "a sparse network" is its density, though "a network of 9 km" is not


def figure_query(meaning: Meaning, figure: Figure | None = None) -> Query:
    per = meaning.get("per", {}).get("whole")
    return Query(ask="figure", figure=figure or meaning["figures"][0], layer=meaning.get("layer"), per=per)


def level_assertions(meaning: Meaning, negated: bool = False) -> tuple[Assertion, ...]:
    """One for each figure that may be meant."""
    level = meaning.get("level", LEVEL_OF_AMOUNT.get(meaning.get("amount", "")))
    if level is None:
        return ()
    if meaning.get("less"):
        level = -1 if level > 0 else 1
    elif meaning.get("stronger") and not meaning.get("hint"):
        level = _LEVELS[max(-2, min(2, 2 * level))]
    figures = [each for at, each in enumerate(meaning["figures"]) if not at or each not in _ONLY_AS_NUMBERS]
    negated = negated != meaning.get("negated", False)
    return tuple(Assertion(query=figure_query(meaning, each), level=level, negated=negated) for each in figures)


def number_assertions(meaning: Meaning, negated: bool = False) -> tuple[Assertion, ...]:
    numbers = ((each, _in_own_unit(each, meaning)) for each in meaning["figures"] if "stated" in meaning)
    return tuple(
        Assertion(query=figure_query(meaning, each), number=number, negated=negated)
        for each, number in numbers
        if number
    )


def _in_own_unit(figure: Figure, meaning: Meaning) -> Number | None:
    """None if the stated unit can't be this figure's. With no unit, it is taken to be the brief's own."""
    stated, own = meaning["stated"], _UNITS.get(figure)
    unit, per = stated.get("unit"), stated.get("per") or meaning.get("per")
    if figure == "walk" and unit == "minutes":
        return number_of(stated, WALK_M_PER_MIN).model_copy(update={"minutes": False})
    if per and "whole" in per:
        return number_of(stated, rate_scale(per)) if unit == own else None
    if (unit not in (None, own) and figure != "estimate") or (per and figure not in _PER_KM2):
        return None
    if per:
        return number_of(stated, M2_A_KM2 / per["factor"])
    if figure == "estimate":
        return number_of(stated, 1 / stated.get("factor", 1))
    return number_of(stated, 0.01 if own == "share" and unit is None and stated["value"] > 1 else 1)
