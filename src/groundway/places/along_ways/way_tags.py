"""Which features a way has, from its own tags."""

import math
import re
from collections.abc import Callable

from groundway.maps.access import Tags, Trait, road_class, traits

_MAIN_ROADS = {"motorway", "trunk", "primary", "secondary"}
_NOT_LIT = {"no", "disused"}
_SMOOTH = {"asphalt", "paved", "concrete", "paving_stones", "chipseal", "metal", "wood", "bricks", "tiles", "tartan"}
_COBBLES = {"sett", "cobblestone", "unhewn_cobblestone"}
_LOOSE = {
    *("unpaved", "compacted", "fine_gravel", "gravel", "pebblestone", "rock", "ground", "dirt", "earth", "grass"),
    *("grass_paver", "mud", "sand", "woodchips"),
}
_TOO_ROUGH_FOR_WHEELS = {"bad", "very_bad", "horrible", "very_horrible", "impassable"}
_STEEP_PERCENT = 8.0  # about 1 in 12, the usual limit for a ramp
_INCLINE = re.compile(r"[-+]?(\d{1,3}(?:\.\d+)?) ?(%|°)?")


def _surface(tags: Tags) -> str:
    return tags.get("surface", "").partition(":")[0]


def _is_paved(tags: Tags) -> bool:
    """A street or sidewalk with no `surface` tag is taken to be paved; other paths are unknown."""
    if "surface" in tags:
        return _surface(tags) in _SMOOTH
    return road_class(tags) not in ("track", "path", "footway") or Trait.SIDEWALK in traits(tags)


def _is_unpaved(tags: Tags) -> bool:
    if "surface" in tags:
        return _surface(tags) in _LOOSE
    return road_class(tags) == "track" and tags.get("tracktype") != "grade1"


def _is_steep(tags: Tags) -> bool:
    """`incline=up` gives no figure, but mappers add it where the slope is felt."""
    incline = tags.get("incline", "")
    if not (found := _INCLINE.fullmatch(incline)):
        return incline in ("up", "down", "yes", "steep")
    percent = 100 * math.tan(math.radians(float(found[1]))) if found[2] == "°" else float(found[1])
    return percent > _STEEP_PERCENT


def _has_cycle_lane(tags: Tags) -> bool:
    for_bicycles = tags.get("bicycle") == "designated" or tags.get("bicycle_road") == "yes"
    lanes = [tags.get(f"cycleway{side}", "") for side in ("", ":both", ":left", ":right")]
    marked = any(lane.removeprefix("opposite_") in ("lane", "track", "share_busway") for lane in lanes)
    return road_class(tags) == "cycleway" or for_bicycles or marked


def _bars_wheelchairs(tags: Tags) -> bool:
    if road_class(tags) == "steps" or tags.get("wheelchair") == "no":
        return True
    if tags.get("wheelchair") in ("yes", "designated"):
        return False
    rough = _is_unpaved(tags) and _surface(tags) not in ("compacted", "fine_gravel")
    measured_steep = _is_steep(tags) and _INCLINE.fullmatch(tags["incline"]) is not None
    return rough or measured_steep or tags.get("smoothness") in _TOO_ROUGH_FOR_WHEELS or "sac_scale" in tags


HAS_FEATURE: dict[str, Callable[[Tags], bool]] = {
    "pedestrian": lambda tags: road_class(tags) in ("pedestrian", "living_street"),
    "lit": lambda tags: "lit" in tags and tags["lit"] not in _NOT_LIT,
    "unlit": lambda tags: tags.get("lit") in _NOT_LIT,
    "paved": _is_paved,
    "unpaved": _is_unpaved,
    "cobbles": lambda tags: _surface(tags) in _COBBLES,
    "cycle_lanes": _has_cycle_lane,
    "steps": lambda tags: road_class(tags) == "steps",
    "main_roads": lambda tags: road_class(tags) in _MAIN_ROADS,
    "motorways": lambda tags: road_class(tags) == "motorway" or tags.get("motorroad") == "yes",
    "steep": _is_steep,
    "tunnels": lambda tags: tags.get("tunnel", "no") not in ("no", "building_passage"),
    "bridges": lambda tags: tags.get("bridge", "no") != "no",
    "tolls": lambda tags: tags.get("toll", "no") != "no",
    "ferries": lambda tags: road_class(tags) == "ferry",
    "wheelchair_barriers": _bars_wheelchairs,
}
