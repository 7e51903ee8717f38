"""Everything that a wish can be about, and what on the map counts as each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

# places: counted within reach of the route. scenery: the more metres the better.
# condition: should hold all the way, so the metres without it count. nuisance: the fewer metres the better.
Kind = Literal["places", "scenery", "condition", "nuisance"]


@dataclass(frozen=True)
class Feature:
    """`tags` picks the points of interest of a "places" feature; no values means any value.

    A condition's `opposite` is the nuisance of ways that are known to lack it.
    """

    kind: Kind
    label: str
    tags: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    opposite: str | None = None


def _places(label: str, **tags: str) -> Feature:
    return Feature("places", label, {key: tuple(values.split()) for key, values in tags.items()})


FEATURES: dict[str, Feature] = {
    "food": _places(
        "places to eat",
        amenity="restaurant cafe fast_food food_court ice_cream",
        shop="bakery pastry deli confectionery",
    ),
    "restaurants": _places("restaurants", amenity="restaurant"),
    "cafes": _places("cafés", amenity="cafe"),
    "bars": _places("bars and pubs", amenity="bar pub biergarten nightclub"),
    "bakeries": _places("bakeries", shop="bakery pastry"),
    "ice_cream": _places("ice cream shops", amenity="ice_cream", shop="ice_cream"),
    "shops": _places("shops", shop=""),
    "supermarkets": _places("food shops", shop="supermarket convenience greengrocer"),
    "markets": _places("markets", amenity="marketplace"),
    "pharmacies": _places("pharmacies", amenity="pharmacy"),
    "sights": _places(
        "sights",
        tourism="attraction museum gallery viewpoint artwork aquarium zoo",
        historic="",
        amenity="place_of_worship theatre arts_centre fountain",
    ),
    "museums": _places("museums and galleries", tourism="museum gallery"),
    "art": _places("artworks", tourism="artwork gallery", amenity="arts_centre"),
    "worship": _places("places of worship", amenity="place_of_worship"),
    "viewpoints": _places("viewpoints", tourism="viewpoint"),
    "variety": _places("kinds of place", amenity="", shop="", leisure="", tourism="", historic=""),
    "playgrounds": _places("playgrounds", leisure="playground"),
    "benches": _places("benches", amenity="bench"),
    "toilets": _places("toilets", amenity="toilets"),
    "drinking_water": _places("drinking fountains", amenity="drinking_water"),
    "fuel": _places("fuel and charging stations", amenity="fuel charging_station"),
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
    "steep": Feature("nuisance", "metres tagged steep"),
    "tunnels": Feature("nuisance", "metres of tunnel"),
    "tolls": Feature("nuisance", "metres of toll road"),
    "ferries": Feature("nuisance", "metres by ferry"),
    "wheelchair_barriers": Feature("nuisance", "metres unfit for a wheelchair"),
}
