"""Which OSM objects go into which layer of the store, and which of their tags are kept."""

import re
import zlib
from functools import cache

from groundway.core.text import plain_name
from groundway.maps.access import Tags

FEATURE_LAYERS = ("pois", "buildings", "areas", "places", "barriers", "addresses")
_NAME_KEY = re.compile(r"name(:[a-z]{2})?|(alt|official|short|int|loc)_name")

POI_KEYS = ("amenity", "shop", "leisure", "tourism", "historic", "healthcare", "office", "craft", "public_transport")
_POI_VALUES = {
    "highway": {"bus_stop", "street_lamp"},
    "railway": {"station", "halt", "tram_stop", "subway_entrance", "platform"},
    "natural": {"peak", "beach"},
    "man_made": {"lighthouse"},
    "aeroway": {"aerodrome", "terminal"},
    "aerialway": {"station"},
    "emergency": {"defibrillator"},
}
_GREEN = {
    "leisure": {"park", "garden", "nature_reserve", "common", "dog_park"},
    "landuse": {
        *("forest", "grass", "meadow", "recreation_ground", "village_green", "cemetery", "allotments"),
        *("orchard", "vineyard", "flowerbed"),
    },
    "natural": {"wood", "scrub", "heath", "grassland", "tree", "tree_row"},
}
_WATER = {"natural": {"water", "bay"}, "landuse": {"reservoir", "basin"}, "waterway": {"riverbank", "dock"}}
_AREA_KINDS = {
    "coast": {"natural": {"coastline"}},
    "water": _WATER,
    "river": {"waterway": {"river", "canal", "stream"}},
    "beach": {"natural": {"beach"}},
    "green": _GREEN,
}
# What nobody steps across, and the openings in it.
_WALLS = {"barrier": {"wall", "fence", "wire_fence", "hedge", "city_wall", "retaining_wall"}, "natural": {"cliff"}}
_GATES = {"barrier": {"gate", "entrance", "kissing_gate", "wicket_gate", "sliding_gate", "turnstile", "stile"}}
NODE_KEYS = (*POI_KEYS, *_POI_VALUES, "place", "barrier", "addr:housenumber")

# A key is kept with all its suffixes (`sidewalk:left`), except for names.
_KEPT = {
    *POI_KEYS, *_POI_VALUES,
    *("access", "foot", "bicycle", "vehicle", "motor_vehicle", "motorcar", "bus", "psv", "wheelchair", "oneway"),
    *("junction", "service", "area", "route", "ref", "sidewalk", "footway", "cycleway", "busway", "crossing"),
    *("bridge", "tunnel", "covered", "layer", "level", "indoor", "lit", "surface", "smoothness", "incline", "ramp"),
    *("tracktype", "sac_scale", "maxspeed", "lanes", "motorroad", "toll", "segregated", "bicycle_road", "conveying"),
    *("landuse", "waterway", "water", "intermittent", "place", "boundary", "admin_level", "population", "barrier"),
    *("cuisine", "wikidata", "ISO3166-1", "is_in", "cyclestreet", "entrance"),
    *("station", "train", "subway", "tram", "light_rail", "trolleybus", "ferry", "religion", "sport", "atm"),
    *("information", "disused", "abandoned", "diet", "locked", "operational_status", "expressway"),
}  # fmt: skip
_KEPT_ALONE = {
    *("building", "building:part", "brand", "opening_hours"),
    *("addr:street", "addr:place", "addr:housenumber", "aerodrome:type"),
}
_PLACE_KEYS = (*POI_KEYS, *_POI_VALUES)
_NO_PLACES = {("highway", "street_lamp"), ("public_transport", "stop_position"), ("railway", "platform")}
SHUT_HOURS = {days + state for days in ("", "mo-su ", "24/7 ") for state in ("closed", "off")}
_SHUT = ("", "no", "vacant", "disused", "abandoned", "closed", "empty", "construction", "proposed")
_KIND_OF_TAG = {
    (key, value): kind for kind, wanted in _AREA_KINDS.items() for key, values in wanted.items() for value in values
}
_POI_TAGS = {(key, value) for key, values in _POI_VALUES.items() for value in values}
_BARRIER_TAGS = {(key, value) for table in (_WALLS, _GATES) for key, values in table.items() for value in values}


@cache
def is_kept(key: str) -> bool:
    return (key.partition(":")[0] in _KEPT and "name:" not in key) or key in _KEPT_ALONE or _is_name(key)


@cache
def _is_name(key: str) -> bool:
    return bool(_NAME_KEY.fullmatch(key))


def place_tags(tags: Tags) -> list[tuple[str, str]]:
    """The tags that say what sort of place this is. `shop=convenience;bakery` is two."""
    pairs = [(key, value.strip()) for key in _PLACE_KEYS if key in tags for value in tags[key].split(";")]
    return [
        tag
        for tag in pairs
        if (tag[0] in POI_KEYS or tag in _POI_TAGS) and tag not in _NO_PLACES and tag[1] not in _SHUT
    ]


def is_closed(tags: Tags) -> bool:
    """Whether a place is shut for good, though it keeps its tag. A ruin is still a sight."""
    stages = ("disused", "abandoned")
    is_left = any(tags.get(stage, "no") != "no" for stage in stages)
    is_left |= any(tags.get(f"{stage}:{key}") == tags[key] for stage in stages for key in POI_KEYS if key in tags)
    is_left |= tags.get("operational_status") in ("closed", "non_operational")
    return (is_left and "historic" not in tags) or tags.get("opening_hours", "").lower() in SHUT_HOURS


def wanted_values() -> dict[str, set[str]]:
    """The keys that put an object in a layer only with certain values, and those values."""
    wanted: dict[str, set[str]] = {}
    for key, value in sorted([*_POI_TAGS, *_KIND_OF_TAG, *_BARRIER_TAGS]):
        wanted.setdefault(key, set()).add(value)
    return wanted


def area_kind(tags: Tags) -> str | None:
    """One of coast, water, river, beach and green, for what belongs in the `areas` layer."""
    kinds = {_KIND_OF_TAG.get(tag) for tag in tags.items()}
    return next((kind for kind in _AREA_KINDS if kind in kinds), None)


def layers_of(tags: Tags) -> list[str]:
    is_poi = not (tags.keys().isdisjoint(POI_KEYS) and _POI_TAGS.isdisjoint(tags.items()))
    is_building = tags.get("building", "no") != "no"
    belongs = (
        is_poi,
        is_building,
        not _KIND_OF_TAG.keys().isdisjoint(tags.items()),
        "name" in tags and ("place" in tags or tags.get("boundary") == "administrative"),
        not _BARRIER_TAGS.isdisjoint(tags.items()),
        "addr:housenumber" in tags and not (is_poi or is_building),  # those are found by their addresses too
    )
    return [layer for layer, holds in zip(FEATURE_LAYERS, belongs, strict=True) if holds]


def is_line(tags: Tags) -> bool:
    """Whether a closed way is still a line, and not the outline of an area."""
    return tags.get("area") == "no" or tags.get("natural") in ("coastline", "tree_row") or area_kind(tags) == "river"


def names(tags: Tags) -> list[str]:
    """Its name, then those in other languages and its alternative ones."""
    others = [name.strip() for key, value in tags.items() if _is_name(key) for name in value.split(";")]
    return list(dict.fromkeys(filter(None, [tags.get("name"), *others])))


def street_of(tags: Tags) -> str | None:
    return tags.get("addr:street") or tags.get("addr:place")


def plain_names(tags: Tags) -> set[str]:
    """All that it is found by: its names, its brand, and its address as "street number"."""
    street, numbers = street_of(tags), tags.get("addr:housenumber")
    addresses = [f"{street} {number}" for number in re.split("[;,]", numbers)] if street and numbers else []
    return {plain_name(name) for name in (*names(tags), tags.get("brand"), *addresses) if name} - {""}


def name_code(plain: str) -> int:
    return zlib.crc32(plain.encode())
