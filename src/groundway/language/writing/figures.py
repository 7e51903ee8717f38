"""The brief's own figures as sentences."""

from groundway.facts.finding import Finding
from groundway.facts.query import M2_A_KM2, Figure
from groundway.language.writing.queries import reach
from groundway.language.writing.words import figure, length

LEVELS = ("very low", "low", "moderate", "high", "very high")
_SIZES = ("very small", "small", "medium-sized", "large", "very large")
# For each figure: what it is called where it is unknown, and its sentence.
_WORDS: dict[Figure, tuple[str, str]] = {
    "residents": ("the number of residents", "About {value} people live {reach}."),
    "density": ("population density", "The population density is {value} residents per km²{level}."),
    "people_per_building": ("residents per building", "There are {value} residents per building."),
    "buildings": ("the number of buildings", "There are {value} buildings {reach}."),
    "building_density": ("the density of buildings", "There are {value} buildings per km²{level}."),
    "coverage": ("the built share of the ground", "Buildings cover {share} of the ground{level}."),
    "open_share": ("the open share of the ground", "{share} of the ground has no building on it."),
    "footprint": ("the size of buildings", "The average building covers {value} m²{size}."),
    "total_footprint": ("the ground under buildings", "The buildings cover {value} m² in all."),
    "area": ("the area", "The area {reach} is {km2} km² ({value} m²)."),
    "road_length": ("the length of the streets", "There are {length} of walkable streets {reach}."),
    "road_density": ("street density", "There are {length} of walkable streets per km²{level}."),
    "walk": ("the walk", "The brief covers a walk of {value} m."),
    "depth": ("the depth of blocks", "The brief reaches {value} m off the streets."),
    "pois": ("the number of points of interest", "The area {reach} holds {value} points of interest."),
    "reachable": ("the number of points of interest in reach", "{value} points of interest can really be walked to."),
    "destinations": ("the number of destinations", "{value} places are destinations, not benches, bins and the like."),
    "poi_rate": ("points of interest per resident", "There are {value} points of interest per 1,000 residents{level}."),
    "poi_density": ("the density of points of interest", "There are {value} points of interest per km²{level}."),
    "moran": ("the clustering of destinations", "Moran's I of destinations is {value}."),
    "building_moran": ("the clustering of buildings", "Moran's I of building coverage is {value}."),
    "estimate": ("{layer}", "An added layer estimates {layer} here at {value}."),
}
_NEED_POPULATION = ("residents", "density", "people_per_building", "poi_rate")


def figure_sentence(finding: Finding) -> str:
    query = finding.query
    layer = (query.layer or "that layer").replace("_", " ")
    name, template = _WORDS[query.figure or "destinations"]
    if finding.value is None:
        if query.origin or query.stated_m:
            here = reach(Finding(query.but(within_min=None), within_m=finding.within_m))
            return f"The brief gives {name.format(layer=layer)} only {here} of its own point."
        remedy = " It was made without population data." if query.figure in _NEED_POPULATION else ""
        return f"The brief doesn't give {name.format(layer=layer)}.{remedy}"
    value, level = finding.value, finding.level
    return template.format(
        value=figure(value),
        share=f"{value:.0%}",
        km2=f"{value / M2_A_KM2:.2f}",
        length=length(value),
        level="" if level is None else f", which is {LEVELS[level + 2]}",
        size="" if level is None else f", which is {_SIZES[level + 2]}",
        reach=reach(finding),
        layer=layer,
    )


def cluster_sentence(finding: Finding) -> str:
    subject = "buildings" if finding.query.figure in ("coverage", "buildings", "building_moran") else "destinations"
    if finding.unknown:
        return f"The brief doesn't say where {subject} gather."
    if finding.text:
        return f"The largest cluster of {subject} lies in the {finding.text} of the area."
    return f"There is no significant cluster of {subject}."
