"""Which places a selection means."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from groundway.core.text import plain_name
from groundway.facts.hours import is_open
from groundway.facts.query import Selection
from groundway.places.kinds import Kind, kind
from groundway.places.place import Place, of_kinds

# These take the name of what they stand beside, so a bare name means them last.
_NAMESAKES = ("bus_stop", "tram_stop", "transit_stop", "bicycle_rental", "parking", "taxi_rank", "artwork")
_ARTICLES = frozenset({"the", "la", "le", "les", "l", "el", "los", "las", "il", "de", "del", "du", "des", "d", "of"})
_LIKE_ENOUGH = 0.92  # one slip in a dozen letters
# A cuisine, and the narrower ones that OpenStreetMap's mappers put in its place.
_CUISINES = {
    "japanese": "sushi ramen udon teppanyaki",
    "chinese": "cantonese sichuan dim_sum",
    "asian": "japanese sushi ramen chinese thai vietnamese korean indian nepalese indonesian malaysian noodle",
    "italian": "pasta italian_pizza",
    "pizza": "italian_pizza",
    "mexican": "tex-mex tacos",
    "spanish": "tapas basque galician",
    "seafood": "fish",
    "fish": "seafood",
    "steak": "steak_house",
    "coffee": "coffee_shop",
    "vegetarian": "vegan",
}


def select(
    places: Sequence[Place], selection: Selection, *, any_place: bool = False
) -> tuple[list[Place], list[Place]]:
    """The places that meet every condition, and those that might: their hours, cuisine or access are not mapped.

    With no kind or name, only destinations are meant, unless `any_place`.
    """
    if wanted := kinds_in(selection):
        pool = of_kinds(places, wanted)
    else:
        pool = [place for place in places if any_place or selection.is_particular or place.importance]
    pool = [place for place in pool if selection.osm_id in (None, place.osm_id)]
    pool = called(pool, selection.name) if selection.name else pool
    tested = [(place, _meets(place, selection)) for place in pool]
    return [place for place, meets in tested if meets], [place for place, meets in tested if meets is None]


def kinds_in(selection: Selection) -> list[Kind]:
    """A cuisine alone means places to eat."""
    return [kind(name) for name in selection.kinds or (["food"] if selection.cuisine and not selection.name else [])]


def is_plain(selection: Selection) -> bool:
    """Whether only the kind counts."""
    return selection.selection() == Selection(kinds=selection.kinds)


def called(places: Sequence[Place], name: str) -> list[Place]:
    """The places that best bear this name: in full, else as a part of theirs, else but for a slip."""
    exact = _own_first([place for place in places if _any_name(place, name, _is_same)])
    if exact:
        # "Spar" is also "Spar Natural", but not "Spar Hotel".
        # One that bears the name now comes before one that is also known by it.
        exact = [place for place in exact if _is_same(_words(place.name or ""), _words(name))] or exact
        sorts = {place.kinds[:1] for place in exact}
        return [place for place in places if place.kinds[:1] in sorts and is_branch(place, name)]
    found = (_own_first([place for place in places if _any_name(place, name, test)]) for test in (_is_part, _is_like))
    return next(filter(None, found), [])


def is_branch(place: Place, name: str) -> bool:
    """Whether its name is this one, or begins with it."""
    return _any_name(place, name, _is_branch)


def is_namesake(place: Place) -> bool:
    return bool(place.kinds) and place.kinds[0] in _NAMESAKES


def serves(place: Place, cuisine: str) -> bool | None:
    wanted = plain_name(cuisine)
    family = {wanted, *map(plain_name, _CUISINES.get(wanted, "").split())}
    own = set(map(plain_name, place.cuisine))
    if not own.isdisjoint(family):
        return True
    # "Asian" or "regional" neither says nor rules out a narrower cuisine.
    wider = any(wanted in _CUISINES.get(each, "").split() for each in own)
    vague = own <= {"regional", "local", "international"}
    return None if wider or vague or {"pizza", "italian"} <= own | {wanted} else False


def is_accessible(place: Place) -> bool | None:
    """By wheelchair. Limited access is neither."""
    return {"yes": True, "designated": True, "no": False}.get(place.wheelchair or "")


def is_on(place: Place, street: str) -> bool | None:
    if place.street is None:
        return None
    own, asked = _words(place.street), _words(street)
    return _is_part(own, asked) or _is_part(asked, own) or _is_like(own, asked)


def _meets(place: Place, selection: Selection) -> bool | None:
    accessible = is_accessible(place)
    tests = {
        selection.cuisine is None or serves(place, selection.cuisine),
        selection.street is None or bool(is_on(place, selection.street)),
        selection.wheelchair is None or (None if accessible is None else accessible == selection.wheelchair),
        selection.open is None or is_open(place, selection.open),
    }
    return False if False in tests else None if None in tests else True


Words = tuple[str, ...]


@lru_cache(maxsize=50_000)
def _words(name: str) -> Words:
    words = plain_name(name.replace("'s", "s").replace("’s", "s").replace("&", " ")).split()
    return tuple(word for word in words if word not in _ARTICLES and word != "and") or tuple(words)


def _any_name(place: Place, name: str, test: Callable[[Words, Words], bool]) -> bool:
    asked = _words(name)
    if not asked:
        return False
    # People add what it is: "Hotel Reina Isabel" for the hotel "Reina Isabel".
    bare = tuple(word for word in asked if word not in _words(place.what))
    return any(test(own, asked) or own == bare for own in map(_words, place.names) if own)


def _is_same(own: Words, asked: Words) -> bool:
    return "".join(own) == "".join(asked)


def _is_branch(own: Words, asked: Words) -> bool:
    return any("".join(own[:length]) == "".join(asked) for length in range(1, len(own) + 1))


def _is_part(own: Words, asked: Words) -> bool:
    return bool(asked) and (set(asked) <= set(own) or _is_branch(own, asked))


def _is_like(own: Words, asked: Words) -> bool:
    likeness = SequenceMatcher(None, " ".join(own), " ".join(asked))
    return likeness.real_quick_ratio() >= _LIKE_ENOUGH and likeness.ratio() >= _LIKE_ENOUGH


def _own_first(places: list[Place]) -> list[Place]:
    return [place for place in places if not is_namesake(place)] or places
