"""Everything that a wish can be about: the features of ways and their surroundings, and any kind of place."""

from dataclasses import dataclass
from typing import Literal

from groundway.core.errors import InputError
from groundway.places.kinds import KINDS, kind

# places: counted within reach of the route. scenery: the more metres the better.
# condition: should hold all the way, so the metres without it count. nuisance: the fewer metres the better.
Measure = Literal["places", "scenery", "condition", "nuisance"]


@dataclass(frozen=True)
class Feature:
    """`kinds` are the kinds of place that count. A condition's `opposite` is the nuisance of ways known to lack it."""

    measure: Measure
    label: str
    kinds: tuple[str, ...] = ()
    opposite: str | None = None


def _places(*kinds: str, label: str = "") -> Feature:
    return Feature("places", label or kind(kinds[0]).plural, kinds)


# A wish for a kind of place gets the name that has that kind first, else the kind's own id.
FEATURES: dict[str, Feature] = {
    "food": _places("food", "ice_cream", "bakery", "pastry_shop", "deli", "sweet_shop"),
    "restaurants": _places("restaurant"),
    "cafes": _places("cafe"),
    "bars": _places("bar", "nightclub", label="bars and pubs"),
    "bakeries": _places("bakery", "pastry_shop"),
    "ice_cream": _places("ice_cream"),
    "shops": _places("shop"),
    "supermarkets": _places("supermarket"),
    "markets": _places("market"),
    "pharmacies": _places("pharmacy"),
    "sights": _places("sight", "place_of_worship", "theatre", "arts_centre", "fountain"),
    "museums": _places("museum", "gallery", label="museums and galleries"),
    "art": _places("artwork", "gallery", "arts_centre"),
    "worship": _places("place_of_worship"),
    "viewpoints": _places("viewpoint"),
    "variety": _places(label="kinds of place"),
    "playgrounds": _places("playground"),
    "benches": _places("bench"),
    "toilets": _places("toilets"),
    "drinking_water": _places("drinking_water"),
    "fuel": _places("fuel", "charging_station", label="fuel and charging stations"),
    "water": Feature("scenery", "metres by water"),
    "green": Feature("scenery", "metres by green"),
    "pedestrian": Feature("scenery", "metres of pedestrian street"),
    "quiet": Feature("condition", "quiet metres", opposite="main_roads"),
    "lit": Feature("condition", "lit metres", opposite="unlit"),
    "paved": Feature("condition", "paved metres", opposite="unpaved"),
    "cycle_lanes": Feature("condition", "metres of cycle lane"),
    "steps": Feature("nuisance", "metres of steps"),
    "main_roads": Feature("nuisance", "metres on main roads"),
    "motorways": Feature("nuisance", "metres of motorway"),
    "unlit": Feature("nuisance", "unlit metres"),
    "unpaved": Feature("nuisance", "unpaved metres"),
    "cobbles": Feature("nuisance", "metres of cobbles"),
    "steep": Feature("nuisance", "steep metres"),
    "tunnels": Feature("nuisance", "metres of tunnel"),
    "bridges": Feature("nuisance", "metres of bridge"),
    "tolls": Feature("nuisance", "metres of toll road"),
    "ferries": Feature("nuisance", "metres by ferry"),
    "wheelchair_barriers": Feature("nuisance", "metres unfit for a wheelchair"),
}
NAME_OF_KIND = {each.kinds[0]: name for name, each in FEATURES.items() if each.kinds}


def feature(name: str) -> Feature:
    """By a name in `FEATURES`, a kind's id such as "library", or an OSM tag such as "shop=tea"."""
    if name in FEATURES:
        return FEATURES[name]
    if name in KINDS or "=" in name:
        return _places(kind(name).id)
    raise InputError(
        f"A route can't be planned by {name!r}. Give a kind of place such as library, a tag such as shop=tea, "
        f"or one of: {', '.join(FEATURES)}."
    )
