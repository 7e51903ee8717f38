"""A brief as figures to test against, each with a plain sentence that says what the brief holds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from groundway.claims.vocabulary import Thing, Vocabulary, scales, vocabulary

_LEVEL_WORDS = {-2: "very low", -1: "low", 0: "moderate", 1: "high", 2: "very high"}
_SIZE_WORDS = {-2: "very small", -1: "small", 0: "medium-sized", 1: "large", 2: "very large"}
_KM2 = 1e6


@dataclass(frozen=True)
class Measure:
    """`of` and `per` are what is counted: residents, buildings, pois, length, area or share."""

    field: str
    of: str
    per: str | None
    sentence: str
    per_size: float = 1.0  # the brief gives it per this many square metres or residents


MEASURES = {
    "residents": Measure("population.residents", "residents", None, "{value} people live {where}."),
    "density": Measure(
        "indicators.population_density_per_km2", "residents", "area",
        "The population density is {value} residents per km², which is {level}.", _KM2,
    ),
    "people_per_building": Measure(
        "indicators.people_per_building", "residents", "buildings", "There are {value} residents per building."
    ),
    "buildings": Measure("indicators.building_count", "buildings", None, "There are {value} buildings {where}."),
    "building_density": Measure(
        "indicators.building_count", "buildings", "area", "There are {value} buildings per km², which is {level}.", _KM2
    ),
    "coverage": Measure(
        "indicators.building_coverage_ratio", "share", None,
        "Buildings cover {percent} of the ground, which is {level}.",
    ),
    "open_share": Measure(
        "indicators.building_coverage_ratio", "share", None, "{percent} of the ground has no building on it."
    ),
    "footprint": Measure(
        "indicators.avg_building_footprint_m2", "area", None, "The average building covers {value} m², which is {size}."
    ),
    "total_footprint": Measure(
        "indicators.building_footprint_m2", "area", None, "The buildings cover {value} m² in all."
    ),
    "area": Measure("indicators.catchment_area_m2", "area", None, "The area {where} is {value} m² ({km2} km²)."),
    "road_length": Measure("road_length_m", "length", None, "There are {value} m of walkable streets {where}."),
    "road_density": Measure(
        "indicators.road_density_m_per_km2", "length", "area",
        "The street density is {value} m per km², which is {level}.", _KM2,
    ),
    "walk": Measure("retrieval_method.network_distance_m", "length", None, "The data covers a walk of {value} m."),
    "depth": Measure("retrieval_method.block_depth_m", "length", None, "The data reaches {value} m off the streets."),
    "pois": Measure("poi_total", "pois", None, "The data lists {value} points of interest {where}."),
    "reachable": Measure("poi_reachable", "pois", None, "{value} points of interest can really be walked to."),
    "destinations": Measure(
        "poi_destinations", "pois", None, "{value} points of interest are destinations, not benches, bins and the like."
    ),
    "moran": Measure("clusters.layers.destinations.morans_i", "index", None, "Moran's I of destinations is {value}."),
    "building_moran": Measure(
        "clusters.layers.building_coverage.morans_i", "index", None, "Moran's I of building coverage is {value}."
    ),
    "poi_rate": Measure(
        "indicators.poi_per_1000_residents", "pois", "residents",
        "There are {value} points of interest per 1,000 residents, which is {level}.", 1000.0,
    ),
    "poi_density": Measure(
        "poi_total", "pois", "area", "There are {value} points of interest per km², which is {level}.", _KM2
    ),
}  # fmt: skip


def shown(value: float) -> str:
    """A figure as a reader expects it: 7,128 or 16.7."""
    if value >= 1000 or value == round(value):
        return f"{value:,.0f}"
    return f"{value:.4g}" if value >= 100 else f"{value:.3g}"


class Facts:
    """What one brief knows. A figure that is missing or null is unknown, never zero."""

    def __init__(self, brief: Mapping[str, Any]) -> None:
        self._brief = brief
        listed = brief.get("poi_by_category")
        self._counted = isinstance(listed, Mapping) and brief.get("poi_total", 0) is not None
        self.categories: Mapping[str, Any] = listed if isinstance(listed, Mapping) else {}
        self.estimates = tuple(self.section("estimates"))
        self.words: Vocabulary = vocabulary(tuple(self.categories), self.estimates)
        walk_m = self.value("walk")
        self.where = f"within a walk of {shown(walk_m)} m" if walk_m else "here"

    def get(self, field: str) -> Any:
        value: Any = self._brief
        for key in field.split("."):
            value = value.get(key) if isinstance(value, Mapping) else None
        return value

    def section(self, field: str) -> Mapping[str, Any]:
        value = self.get(field)
        return value if isinstance(value, Mapping) else {}

    def number(self, field: str) -> float | None:
        return _finite(self.get(field))

    def measure(self, name: str) -> Measure | None:
        if name.startswith("estimates."):
            return Measure(f"{name}.value", "estimate", None, "")
        return MEASURES.get(name)

    def value(self, name: str) -> float | None:
        """A measure's figure, in the brief's own unit."""
        if name.startswith("estimates."):
            estimate = self.section("estimates").get(name.removeprefix("estimates."))
            return _finite(estimate.get("value")) if isinstance(estimate, Mapping) else None
        value = self.number(MEASURES[name].field) if name in MEASURES else None
        if value is None:
            return None
        if name in ("building_density", "poi_density"):
            area_m2 = self.value("area")
            return round(value / area_m2 * _KM2) if area_m2 else None
        return 1 - value if name == "open_share" else value

    def sentence(self, name: str) -> str:
        """What the brief holds for a measure whose value is known."""
        value = self.value(name) or 0.0
        if name.startswith("estimates."):
            return f"The estimate for {name.removeprefix('estimates.').replace('_', ' ')} is {value:,.4g}."
        level = scales()[name].level(value) if name in scales() else 0
        return MEASURES[name].sentence.format(
            value=shown(value),
            percent=f"{value:.0%}",
            km2=f"{value / _KM2:.2f}",
            level=_LEVEL_WORDS[level],
            size=_SIZE_WORDS[level],
            where=self.where,
        )

    def count(self, tags: tuple[str, ...]) -> float | None:
        """How many points of interest have one of `tags`; None if the brief doesn't count them."""
        if tags == ("*",):
            return self.value("pois")
        counts = [_finite(self.categories.get(tag, 0)) for tag in tags]
        return sum(filter(None, counts)) if tags and self._counted and None not in counts else None

    def field_of(self, thing: Thing) -> str:
        if thing.tags == ("*",):
            return "poi_total"
        tags = [tag for tag in thing.tags if self.categories.get(tag)] or thing.tags[:1]
        return f"poi_by_category.{tags[0]}" if len(tags) == 1 else "poi_by_category"

    def count_sentence(self, thing: Thing) -> str:
        count = self.count(thing.tags)
        if count is None:
            return f"The data does not count {thing.name}."
        if count == 1:
            return f"The data lists just one {self._single(thing)} {self.where}."
        return f"The data lists {shown(count) if count else 'no'} {thing.name} {self.where}."

    def _single(self, thing: Thing) -> str:
        tag = next((tag for tag in thing.tags if self.categories.get(tag)), "")
        if thing.name.endswith("s") and not {"and", "or", "of", "to"} & set(thing.name.split()):
            return _singular(thing.name)
        return tag.replace("_", " ") or "point of interest"

    def nearest_key(self, thing: Thing) -> str | None:
        """The thing's key among the brief's nearest distances, if it was searched for."""
        key = thing.nearest or (thing.tags[0] if len(thing.tags) == 1 else None)
        return key if key in self.section("nearest.walk_m") else None

    def nearest_sentence(self, key: str) -> str:
        name = "public transport stop" if key == "transit_stop" else key.replace("_", " ")
        name = "convenience store" if key == "convenience" else name
        walk_m = self.number(f"nearest.walk_m.{key}")
        if walk_m is not None:
            return f"The nearest {name} is a walk of {shown(walk_m)} m away."
        return f"No {name} is mapped within a walk of {shown(self.searched_m)} m."

    def cluster_sentence(self, layer: str) -> str:
        direction, subject = self.get(f"clusters.layers.{layer}.hot_direction"), layer.replace("_", " ")
        if direction:
            return f"The largest cluster of {subject} lies in the {direction} of the area."
        return f"There is no significant cluster of {subject}."

    @property
    def searched_m(self) -> float:
        """How far the search for the nearest of each need can be trusted."""
        limits = [self.number("nearest.limit_m"), self.number("nearest.map_edge_m")]
        return min((limit for limit in limits if limit is not None), default=0.0)


def _finite(value: Any) -> float | None:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return float(value) if is_number and -1e300 < value < math.inf else None


def _singular(plural: str) -> str:
    if plural.endswith("ies"):
        return f"{plural[:-3]}y"
    return plural[:-2] if plural.endswith(("ches", "shes", "xes")) else plural[:-1]
