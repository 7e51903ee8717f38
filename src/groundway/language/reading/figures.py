"""What a text states of the brief's own figures: numbers in any unit, and words for their size."""

from collections.abc import Iterator, Sequence

from groundway.facts.query import WALK_M_PER_MIN, Assertion, Figure, Level, Number, Query
from groundway.language.reading.conditions import number_of
from groundway.language.reading.parsing.meaning import Meaning, Part
from groundway.language.reading.parsing.sentences import Sentence
from groundway.language.reading.statement import Statement

M2_A_KM2 = 1e6
_UNITS: dict[Figure, str] = {
    "coverage": "share", "open_share": "share", "footprint": "square_metres", "total_footprint": "square_metres",
    "area": "square_metres", "road_length": "metres", "road_density": "metres", "walk": "metres", "depth": "metres",
}  # fmt: skip
_PER_KM2 = ("density", "building_density", "poi_density", "road_density")
LEVEL_OF_AMOUNT: dict[str, Level] = {"none": -2, "hardly": -2, "lack": -1, "few": -1, "many": 1, "swarm": 2}
_LEVELS: dict[int, Level] = {-2: -2, -1: -1, 0: 0, 1: 1, 2: 2}
_ONLY_AS_NUMBERS = ("road_length", "pois")  # "a sparse network" is its density, though "a network of 9 km" is not
LARGEST_PARTY = 50  # fewer people than this are a household or a group, unless they are said to live here
_PASSED_OVER = ("filler", "determiner", "be", "exists", "adjective", "figure", "join")


def figure_statements(sentence: Sentence) -> Iterator[Statement]:
    for at, part in enumerate(sentence.parts):
        if part.role == "figure" and _is_put_forward(sentence, at) and _is_of_this_place(sentence, at):
            negated = _is_denied(sentence, at)
            if negated is not None:
                yield from _statements(sentence, part, negated)
    yield from _clusters(sentence)


def figure_query(meaning: Meaning, figure: Figure | None = None) -> Query:
    return Query(ask="figure", figure=figure or meaning["figures"][0], layer=meaning.get("layer"))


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


def _statements(sentence: Sentence, part: Part, negated: bool) -> Iterator[Statement]:
    start, end = sentence.span(part)
    if numbers := number_assertions(part.meaning, negated and "level" not in part.meaning):
        anchor = next(
            token.start
            for token in reversed(sentence.tokens[part.first : part.end])
            if token.word[0].isdigit() or token is sentence.tokens[part.first]
        )
        yield Statement(start, end, anchor, numbers[0], numbers, numbers, patterns=part.patterns)
    levels = level_assertions(part.meaning, negated)
    if levels and not part.meaning.get("hint"):
        yield Statement(start, end, start, levels[0], levels, levels, patterns=part.patterns)
    elif levels and not levels[0].negated:
        # A brief doesn't measure noise: "calm" is never right, and is wrong only at the far end of the scale.
        far_end = levels[0].model_copy(update={"level": -2 * (levels[0].level or 0), "negated": True})
        yield Statement(start, end, start, levels[0], (), (far_end,), patterns=part.patterns, hint=True)


def _in_own_unit(figure: Figure, meaning: Meaning) -> Number | None:
    """None if the stated unit can't be this figure's. With no unit, it is taken to be the brief's own."""
    stated, own = meaning["stated"], _UNITS.get(figure)
    unit, per = stated.get("unit"), stated.get("per") or meaning.get("per")
    if figure == "walk" and unit == "minutes":
        return number_of(stated, WALK_M_PER_MIN).model_copy(update={"minutes": False})
    if (unit not in (None, own) and figure != "estimate") or (per and figure not in _PER_KM2):
        return None
    if per:
        return number_of(stated, M2_A_KM2 / per["factor"])
    if figure == "estimate":
        return number_of(stated, 1 / stated.get("factor", 1))
    return number_of(stated, 0.01 if own == "share" and unit is None and stated["value"] > 1 else 1)


def _is_put_forward(sentence: Sentence, at: int) -> bool:
    """A question takes "the density of 5,000" and "for 900 residents" for granted, but not "is it dense?"."""
    part = sentence.parts[at]
    mood = sentence.moods[part.first] if sentence.mood(part) != "aside" else "aside"
    if mood != "asked" or not sentence.from_user or not at:
        return mood == "stated"
    earlier = [each for each in _clause(sentence.parts, at) if each.first < part.first]
    words, asks = [sentence.words(each) for each in earlier], [each.meaning.get("ask") for each in earlier]
    is_definite = any(each.meaning.get("article") in ("the", "every") for each in earlier[-2:]) and "this" not in words
    is_its_predicate = "whether" in asks[-2:] and "be.verb" not in part.patterns and len(earlier) <= 2
    if "stated" in part.meaning:
        is_open = any(asks) and not {"whether", "exists", "list"} & set(asks) and not {"would", "could"} & set(words)
        return (is_definite and not is_its_predicate) or is_open or words[-1:] == ["for"]
    return is_definite and not is_its_predicate and not part.meaning.get("hint") and part.patterns[0] != "figure.trait"


def _is_of_this_place(sentence: Sentence, at: int) -> bool:
    """Not "the cafés are crowded", "a quiet flat", "denser than Paris", "deserted at night" or "we are 5 people"."""
    part, clause = sentence.parts[at], _clause(sentence.parts, at)
    before, after = (
        [each for each in clause if each.first < part.first],
        [each for each in clause if each.first > part.first],
    )
    if "stated" in part.meaning:
        is_party = part.patterns[0] == "figure.residents" and part.meaning["stated"]["value"] < LARGEST_PARTY
        lives = any(sentence.words(each) in ("live", "living") or each.role == "near" for each in after[:2])
        is_rate = bool(before) and sentence.tokens[part.first - 1].word in ("per", "/", "every")
        return not is_rate and (lives or not is_party) and not (after and after[0].meaning.get("shifts"))
    if any(each.role == "hours" for each in after[:2]):
        return False
    if len(after) > 1 and after[0].role == "than" and after[1].role == "name":
        return False
    if part.patterns[0] != "figure.trait":
        return not (
            len(after) > 1 and sentence.words(after[0]) == "of" and after[1].role in ("kind", "unknown", "adjective")
        )
    if after and (after[0].role == "kind" or sentence.words(after[0]) in _INDOORS):
        return False
    subject = next(
        (
            each
            for each in reversed(before)
            if each.role not in ("be", "not", "near") and sentence.words(each) not in ("so", "very", "quite", "too")
        ),
        None,
    )
    is_predicate = subject is not None and any(each.role == "be" and each.first >= subject.end for each in before)
    return not (
        is_predicate and subject and (subject.role == "kind" or sentence.words(subject).split()[-1] in _INDOORS)
    )


_INDOORS = frozenset(
    {"apartment", "flat", "home", "house", "room", "kitchen", "interior", "traffic", "place to", "corner to"}
)


def _is_denied(sentence: Sentence, at: int) -> bool | None:
    """None if a negation further back leaves that unclear."""
    is_adjacent = True
    for part in reversed(sentence.parts[:at]):
        words = sentence.words(part)
        if (
            part.role == "not"
            or part.meaning.get("amount") in ("none", "lack", "hardly")
            or words in ("nothing", "little", "limited")
        ):
            return True if is_adjacent else None
        if part.meaning.get("negated") and part.role == "figure":
            return True if is_adjacent and words.startswith(("not", "far from")) else False
        if part.role == "kind" or (part.role == "join" and words.startswith(",")):
            break
        if part.role == "stop" and not (words == "," and _between_adjectives(sentence.parts, part)):
            break
        is_adjacent = is_adjacent and (part.role in _PASSED_OVER or part.role == "stop")
    return False


def _between_adjectives(parts: Sequence[Part], comma: Part) -> bool:
    at = parts.index(comma)
    return (
        at > 0
        and parts[at - 1].role in ("figure", "unknown")
        and parts[at + 1].role == "figure"
        and "stated" not in parts[at - 1].meaning
    )


def _clause(parts: Sequence[Part], at: int) -> Sequence[Part]:
    first = next((each + 1 for each in reversed(range(at)) if parts[each].role == "stop"), 0)
    return parts[first : next((each for each in range(at, len(parts)) if parts[each].role == "stop"), len(parts))]


def _clusters(sentence: Sentence) -> Iterator[Statement]:
    """ "The shops cluster to the west". The brief's clusters are of all destinations together, not of one kind."""
    for cue in (each for each in sentence.overlays if each.meaning.get("cue") == "clusters"):
        at = next(at for at, part in enumerate(sentence.parts) if part.end > cue.first)
        clause = _clause(sentence.parts, at)
        side = next((part.meaning["direction"] for part in clause if part.role == "direction"), None)
        denied = any(part.role == "not" or part.meaning.get("amount") == "none" for part in clause)
        one_kind = any(part.meaning.get("kinds") not in (None, (), ("shop",)) for part in clause)
        if sentence.mood(cue) == "stated" and bool(side) != denied and not one_kind:
            built = any(token.word in ("building", "built") for token in sentence.tokens)
            query = Query(ask="cluster", figure="coverage" if built else "destinations")
            assertion = Assertion(query=query, text=side, negated=denied)
            start, end = sentence.span(*clause)
            yield Statement(
                start, end, sentence.span(cue)[0], assertion, (assertion,), (assertion,), patterns=cue.patterns
            )
