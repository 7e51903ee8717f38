"""Which features a way has, from its own tags."""

from collections.abc import Callable

from groundway.maps.access import (
    LOOSE_SURFACES,
    STEEPEST_RAMP,
    Tags,
    Trait,
    bars_wheelchairs,
    road_class,
    tagged_slope,
    traits,
)

_MAIN_ROADS = {"motorway", "trunk", "primary", "secondary"}
_NOT_LIT = {"no", "disused"}
_SMOOTH = {"asphalt", "paved", "concrete", "paving_stones", "chipseal", "metal", "wood", "bricks", "tiles", "tartan"}
_COBBLES = {"sett", "cobblestone", "unhewn_cobblestone"}


def _surface(tags: Tags) -> str:
    return tags.get("surface", "").partition(":")[0]


def _is_paved(tags: Tags) -> bool:
    """A street or sidewalk with no `surface` tag is taken to be paved; other paths are unknown."""
    if "surface" in tags:
        return _surface(tags) in _SMOOTH
    return road_class(tags) not in ("track", "path", "footway") or Trait.SIDEWALK in traits(tags)


def _is_unpaved(tags: Tags) -> bool:
    if "surface" in tags:
        return _surface(tags) in LOOSE_SURFACES
    return road_class(tags) == "track" and tags.get("tracktype") != "grade1"


def _is_steep(tags: Tags) -> bool:
    """`incline=up` gives no figure, but mappers add it where the slope is felt."""
    slope = tagged_slope(tags)
    return tags.get("incline") in ("up", "down", "yes", "steep") if slope is None else slope > STEEPEST_RAMP


def _has_cycle_lane(tags: Tags) -> bool:
    for_bicycles = tags.get("bicycle") == "designated" or tags.get("bicycle_road") == "yes"
    lanes = [tags.get(f"cycleway{side}", "") for side in ("", ":both", ":left", ":right")]
    marked = any(lane.removeprefix("opposite_") in ("lane", "track", "share_busway") for lane in lanes)
    return road_class(tags) == "cycleway" or for_bicycles or marked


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
    "wheelchair_barriers": bars_wheelchairs,
}

_LIGHTING = ("lighting", lambda tags: "lit" not in tags)
_FIRMNESS = ("surface", lambda tags: "surface" not in tags and not _is_paved(tags) and not _is_unpaved(tags))
# Features that rest on a tag which many ways lack: what the tag tells, and whether a way leaves that unknown.
OFTEN_UNTAGGED: dict[str, tuple[str, Callable[[Tags], bool]]] = {
    "lit": _LIGHTING,
    "unlit": _LIGHTING,
    "paved": _FIRMNESS,
    "unpaved": _FIRMNESS,
    "cobbles": ("surface", lambda tags: "surface" not in tags),
}
