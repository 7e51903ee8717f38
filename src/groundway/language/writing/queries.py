"""A query in words: what it selects, how far, and what it asks."""

from groundway.facts.finding import Finding
from groundway.facts.query import Query, Selection
from groundway.facts.selecting import kinds_in
from groundway.language.writing.hours import when_words
from groundway.language.writing.words import a, capital, length, listed, nth_nearest, timed_walk
from groundway.places.place import Place

_FOODS = frozenset({
    "pizza", "sushi", "burger", "kebab", "seafood", "fish", "tapas", "pasta", "sandwich", "chicken", "steak", "ramen",
    "steak house", "coffee", "coffee shop", "ice cream", "noodle", "crepe", "vegan", "vegetarian", "halal", "kosher",
    "gluten free", "regional", "local", "international", "breakfast", "barbecue", "grill", "salad", "cake", "tea",
})  # fmt: skip
PER = {"residents": "1,000 residents", "area": "km²", "buildings": "building", "streets": "km of street"}
_ATTRIBUTES = {"kind": "kind", "wheelchair": "wheelchair access", "opening_hours": "opening hours"}


def cuisine_words(cuisine: str) -> str:
    """ "Italian", but "pizza"."""
    words = cuisine.replace("_", " ").lower()
    return words if words in _FOODS else words.title()


def noun(selection: Selection, *, plural: bool = False) -> str:
    """ "wheelchair-accessible Italian restaurants on Calle Mayor open on Sundays"."""
    kinds = [each.plural if plural else each.singular for each in kinds_in(selection)]
    is_any_food = selection.cuisine and selection.kinds in ((), ("food",))
    head = ("" if is_any_food else listed(kinds, "or")) or ("places" if plural else "place")
    parts = [
        "wheelchair-accessible" if selection.wheelchair else "",
        cuisine_words(selection.cuisine or ""),
        head,
        f"called {selection.name}" if selection.name else "",
        "without wheelchair access" if selection.wheelchair is False else "",
        f"on {selection.street}" if selection.street else "",
        f"open {when_words(selection.open)}" if selection.open else "",
    ]
    return " ".join(filter(None, parts))


def label(place: Place) -> str:
    return place.name or place.brand or f"the {place.what}"


def reach(finding: Finding) -> str:
    """ "within a five-minute walk of Hotel Madrid"."""
    query, origin = finding.query, f" of {label(finding.origin)}" if finding.origin else ""
    is_timed = query.within_min and query.within_min * finding.speed_m_min == finding.within_m
    walk = timed_walk(query.within_min or 0) if is_timed else a(f"{length(finding.within_m or 0)} walk")
    return f"within {walk}{origin}"


def described(query: Query) -> str:
    """The reading, for a person to check: "The number of cafés within a five-minute walk"."""
    one, other = _one(query.without_asked_hours(), query.nth), query.other or Selection()
    words = {
        "count": f"the number of {noun(query, plural=True)}"
        + (f", against that of {noun(other, plural=True)}" if query.other else ""),
        "list": f"a list of {noun(query, plural=True)}",
        "exists": f"whether there is {a(noun(query))}",
        "nearest": f"the walk to {one}",
        "nearer": f"which is nearer: {one} or {_one(other)}",
        "open": f"whether {one} is open {when_words(query.open) if query.open else ''}",
        "attribute": f"the {_ATTRIBUTES.get(query.attribute or '', query.attribute)} of {one}",
        "commonest": f"the commonest {noun(query, plural=True)}",
        "figure": f"the figure for {(query.layer or query.figure or '').replace('_', ' ')}",
        "cluster": f"where {'buildings' if query.figure == 'coverage' else 'destinations'} gather",
        "summary": f"a summary: {(query.topic or '').replace('_', ' ')}",
    }[query.ask]
    limit = reach(Finding(query, within_m=query.stated_m)) if query.stated_m else ""
    origin = f"from {_one(query.origin)}" if query.origin else ""
    return capital(" ".join(filter(None, (words, query.per and f"per {PER[query.per]}", limit, origin))))


def _one(selection: Selection, nth: int = 1) -> str:
    if selection.name and nth == 1 and selection.selection() == Selection(name=selection.name):
        return selection.name
    return f"the {nth_nearest(nth)} {noun(selection)}"
