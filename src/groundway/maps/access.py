"""Who may use a way or pass a node, and in which direction, from its OSM tags."""

import math
import re
from collections.abc import Mapping
from enum import IntFlag
from typing import Literal, get_args

import numpy as np

Tags = Mapping[str, str]
Profile = Literal[
    "walking", "hiking", "cycling", "driving", "bus", "train", "boat", "published", "wheelchair", "lift", "skiing"
]
PROFILES: tuple[Profile, ...] = get_args(Profile)
ON_FOOT: tuple[Profile, ...] = ("walking", "hiking", "wheelchair")

ROAD_CLASSES = (
    *("motorway", "trunk", "primary", "secondary", "tertiary", "unclassified", "residential", "living_street"),
    *("road", "service", "busway", "track", "pedestrian", "cycleway", "path", "footway", "steps", "other"),
    *("unbuilt", "rail", "ferry", "lift", "piste"),
)
IS_ROAD = ~np.isin(ROAD_CLASSES, ["rail", "ferry", "lift", "piste"])  # by class: a road or a path, open or not
SQUARE_CLASSES = ("pedestrian", "footway", "path", "living_street", "cycleway")  # as areas, they are walked across
# A node matters to travel only with one of these, and a way's travel depends on no key but these and their suffixes.
NODE_KEYS = (
    *("access", "foot", "wheelchair", "bicycle", "vehicle", "motor_vehicle", "motorcar", "bus", "psv"),
    *("barrier", "locked", "kerb"),
)
WAY_KEYS = {
    *NODE_KEYS,
    *("highway", "railway", "route", "aerialway", "piste", "man_made", "public_transport", "area", "service"),
    *("oneway", "junction", "conveying", "motorroad", "maxspeed", "sidewalk", "footway", "cycleway", "busway"),
    *("tunnel", "bridge", "surface", "smoothness", "tracktype", "sac_scale", "incline", "ramp", "impassable"),
    *("layer", "level", "indoor", "expressway"),
}
STEEPEST_RAMP = 1 / 12  # the usual limit for a wheelchair
LOOSE_SURFACES = {
    *("unpaved", "compacted", "fine_gravel", "gravel", "pebblestone", "rock", "ground", "dirt", "earth", "grass"),
    *("grass_paver", "mud", "sand", "woodchips"),
}

_CLASS_OF_HIGHWAY = {
    **{name: name for name in ROAD_CLASSES[: ROAD_CLASSES.index("other")]},
    **dict.fromkeys(["corridor", "platform", "elevator", "crossing", "bus_stop"], "footway"),
    **dict.fromkeys(["abandoned", "construction", "disused", "no", "planned", "proposed", "razed"], "unbuilt"),
    "bus_guideway": "busway",
    "bridleway": "path",
}
_RAILS = {"rail", "light_rail", "subway", "tram", "narrow_gauge", "monorail", "funicular", "preserved"}
_LIFTS = {"cable_car", "gondola", "mixed_lift", "chair_lift", "drag_lift", "t-bar", "j-bar", "platter", "rope_tow"}
_LIFTS |= {"magic_carpet", "zip_line", "yes"}
_PISTES = {"downhill", "nordic", "skitour", "connection", "sled", "snow_park"}

_STREETS = {"trunk", "primary", "secondary", "tertiary", "unclassified", "residential", "living_street"}
_STREETS |= {"road", "service"}
_WALKED = _STREETS | {"track", "pedestrian", "cycleway", "path", "footway", "steps"}
# For each profile: the classes that are open by default, and its access keys, the most specific first.
_RULES: dict[Profile, tuple[set[str], tuple[str, ...]]] = {
    **dict.fromkeys(ON_FOOT, (_WALKED, ("foot", "access"))),
    "cycling": (_STREETS | {"track", "cycleway", "path"}, ("bicycle", "vehicle", "access")),
    "driving": (_STREETS | {"motorway"}, ("motorcar", "motor_vehicle", "vehicle", "access")),
    "bus": (_STREETS | {"motorway", "busway"}, ("bus", "psv", "motor_vehicle", "vehicle", "access")),
}
_GRANTED = {"yes", "designated", "permissive", "official", "destination", "customers", "public"}
_DENIED = {"no", "private", "use_sidepath", "dismount", "agricultural", "forestry", "delivery", "military", "permit"}
_DENIED |= {"emergency", "psv", "bus", "restricted", "residents", "employees"}
# Who gets past each barrier unless its tags say otherwise. One that is not listed, such as a wall, stops everyone.
_PASS_BARRIER: dict[str, tuple[Profile, ...]] = {
    **dict.fromkeys(
        (
            *("no", "gate", "lift_gate", "swing_gate", "sliding_gate", "sliding_beam", "bump_gate", "hampshire_gate"),
            *("entrance", "door", "arch", "sally_port", "cattle_grid", "toll_booth", "border_control", "checkpoint"),
            *("height_restrictor", "kerb", "spikes", "coupure"),
        ),
        tuple(_RULES),
    ),
    **dict.fromkeys(("bus_trap", "sump_buster"), (*ON_FOOT, "cycling", "bus")),
    **dict.fromkeys(
        ("bollard", "block", "chain", "rope", "bar", "planter", "jersey_barrier", "cycle_barrier", "wicket_gate"),
        (*ON_FOOT, "cycling"),
    ),
    **dict.fromkeys(("motorcycle_barrier", "log", "tree", "horse_stile"), ("walking", "hiking", "cycling")),
    **dict.fromkeys(("stile", "kissing_gate", "turnstile", "full-height_turnstile", "step"), ("walking", "hiking")),
}
_NOT_PUBLISHED = {
    *("abandoned", "bus_guideway", "construction", "cycleway", "motorway", "motorway_link", "no", "planned"),
    *("platform", "proposed", "raceway", "razed", "rest_area", "services"),
}
_TOO_ROUGH_FOR_WHEELS = {"bad", "very_bad", "horrible", "very_horrible", "impassable"}
_SIDES = ("", ":both", ":left", ":right")
_TOWN_KMH = 65  # up to 60 km/h or 40 mph a road is a town's street, and its pavements are seldom tagged
_SPEED_KEYS = ("maxspeed", "maxspeed:forward", "maxspeed:backward")
_FAST_ZONE = re.compile(r"none|[A-Z]{2}(-\w+)?:(rural|trunk|motorway|expressway|nsl_\w+|national)")
_TIMED_RULE = re.compile(r"([-\w]+) *@ *(\([^)]*\)|[^;]*)")
_WEEKDAY_HOURS = re.compile(r"(?:Mo-(?:Fr|Sa|Su)\b)? *((?:\d\d?:\d\d-\d\d?:\d\d,?)*)")
_DAYLIGHT = re.compile(r"(sunrise|dawn|0?\d:\d\d)-(sunset|dusk)|24/7")
_INCLINE = re.compile(r"[-+]?(\d{1,3}(?:\.\d+)?) ?(%|°)?")


class Trait(IntFlag):
    """Facts about a way that searches need too often to read from its tags."""

    LINK = 1
    ROUNDABOUT = 2
    TUNNEL = 4
    BRIDGE = 8
    SIDEWALK = 16  # a sidewalk or a crossing, mapped beside its street
    MINOR_SERVICE = 32  # a driveway, a parking aisle, a rail siding or yard
    CYCLE_LANE = 64
    ONEWAY = 128
    UNDERGROUND = 256  # a tunnel that is no mere passage through a building
    FAST = 512  # no place to walk: fast traffic, and no sidewalk
    MAYBE_FAST = 1024  # a trunk road or a road tunnel whose tags don't say
    ADDED = 2048  # by a scenario
    SQUARE = 4096  # the outline of an area that is walked, or a line across it
    OWN_LEVEL = 8192  # above or below the street, or indoors


def profile_for(activity: str) -> Profile | None:
    """The network that an activity follows; None if it follows none, as a flight does."""
    return "walking" if activity == "running" else next((name for name in PROFILES if name == activity), None)


def forward_bit(profile: Profile) -> int:
    """The bit of `access_bits` for travel along a way; the next one up is for travel against it."""
    return 1 << 2 * PROFILES.index(profile)


def road_class(tags: Tags) -> str | None:
    """The way's entry in `ROAD_CLASSES`; None if nothing travels on it."""
    if "highway" in tags:
        return _CLASS_OF_HIGHWAY.get(tags["highway"].removesuffix("_link"), "other")
    if tags.get("railway") in _RAILS:
        return "rail"
    if "platform" in (tags.get("railway"), tags.get("public_transport")) or tags.get("man_made") == "pier":
        return "footway"
    if tags.get("aerialway") in _LIFTS:
        return "lift"
    if _is_piste(tags):
        return "piste"
    return "ferry" if tags.get("route") == "ferry" else None


def access_bits(tags: Tags) -> int:
    kind = road_class(tags)
    both_ways: dict[Profile, bool] = {
        "train": tags.get("railway") in _RAILS,  # a tram line may share its way with a street
        "boat": kind == "ferry",
        "published": _is_published(tags),
        "lift": kind == "lift" or tags.get("railway") == "funicular",
        "skiing": kind == "lift" or _is_piste(tags),
    }
    bits = sum(3 * forward_bit(profile) for profile, is_open in both_ways.items() if is_open)
    for profile in _RULES:
        if _is_fit(tags, kind, profile):
            forward, backward = _directions(tags, profile)
            bits += forward_bit(profile) * (forward and _is_allowed(tags, kind, profile, ":forward"))
            bits += 2 * forward_bit(profile) * (backward and _is_allowed(tags, kind, profile, ":backward"))
    return bits


def barrier_bits(tags: Tags) -> int:
    """The forward bits of those who can't pass a node."""
    is_place = "public_transport" in tags or "shop" in tags or tags.get("highway") == "bus_stop"
    is_place |= tags.get("amenity", "parking_entrance") != "parking_entrance" or "tourism" in tags
    if is_place and "barrier" not in tags:
        return 0  # its tags are about the stop or the shop, and not about the way that it is drawn on
    return sum(forward_bit(profile) for profile in _RULES if not _can_pass(tags, profile))


def binds_only_paths(tags: Tags) -> bool:
    """Whether a node's rules are for those who cross the street there, and not for those who go along it."""
    is_crossing = tags.get("highway") in ("crossing", "traffic_signals") or "crossing" in tags or "kerb" in tags
    return tags.get("barrier", "kerb" if is_crossing else "") == "kerb"


def turn_restrictions(tags: Tags) -> dict[bool, int]:
    """The forward bits of those whom a restriction binds, by whether it names the only turn or a banned one."""
    exempt = {word.strip() for word in tags.get("except", "").split(";")}
    bound: dict[bool, int] = {}
    for profile in ("cycling", "driving", "bus"):
        modes = _RULES[profile][1][:-1]
        if tags.get("type", "").partition(":")[2] not in ("", *modes):
            continue
        rule = next(
            (tags[key] for mode in modes if (key := f"restriction:{mode}") in tags), tags.get("restriction", "")
        )
        if rule.startswith(("no_", "only_")) and not rule.endswith("_on_red") and exempt.isdisjoint(modes):
            only = rule.startswith("only_")
            bound[only] = bound.get(only, 0) | forward_bit(profile)
    return bound


def traits(tags: Tags) -> Trait:
    lanes = [tags.get(f"cycleway{side}", "no") for side in _SIDES]
    found = {
        Trait.LINK: tags.get("highway", "").endswith("_link"),
        Trait.ROUNDABOUT: tags.get("junction") in ("roundabout", "circular"),
        Trait.TUNNEL: tags.get("tunnel", "no") != "no",
        Trait.BRIDGE: tags.get("bridge", "no") != "no",
        Trait.SIDEWALK: tags.get("footway") in ("sidewalk", "crossing"),
        Trait.MINOR_SERVICE: tags.get("service", "alley") != "alley",
        Trait.CYCLE_LANE: any(lane not in ("no", "none", "separate") for lane in lanes),
        Trait.ONEWAY: _directions(tags, "driving") != (True, True),
        Trait.UNDERGROUND: _is_underground(tags),
        Trait.OWN_LEVEL: any(tags.get(key, "0") not in ("0", "no") for key in ("layer", "level", "indoor")),
        Trait.SQUARE: tags.get("area") == "yes" and road_class(tags) in SQUARE_CLASSES,
    }
    return Trait(sum(trait for trait, holds in found.items() if holds)) | _danger_on_foot(tags)


def max_speed_kmh(tags: Tags) -> int:
    """The highest posted limit; 0 if unknown."""
    limits = re.findall(r"(?:^|; ?)(\d{1,3}) ?(mph)?", next(filter(None, map(tags.get, _SPEED_KEYS)), ""))
    return min(255, max((round(int(limit) * (1.609 if mph else 1)) for limit, mph in limits), default=0))


def tagged_slope(tags: Tags) -> float | None:
    """Rise over run, where `incline` gives a figure."""
    if not (found := _INCLINE.fullmatch(tags.get("incline", ""))):
        return None
    return math.tan(math.radians(float(found[1]))) if found[2] == "°" else float(found[1]) / 100


def bars_wheelchairs(tags: Tags) -> bool:
    if road_class(tags) == "steps":
        return tags.get("ramp:wheelchair") != "yes"
    if tags.get("wheelchair") in ("yes", "designated", "no"):
        return tags["wheelchair"] == "no"
    rough_track = road_class(tags) == "track" and tags.get("tracktype") != "grade1"
    surface = tags.get("surface", "ground" if rough_track else "").partition(":")[0]
    rough = surface in LOOSE_SURFACES - {"compacted", "fine_gravel"} or tags.get("smoothness") in _TOO_ROUGH_FOR_WHEELS
    return rough or (tagged_slope(tags) or 0) > STEEPEST_RAMP or "sac_scale" in tags


def _is_fit(tags: Tags, kind: str | None, profile: Profile) -> bool:
    """Whether the way can carry this traveller at all, whatever the law says."""
    if kind in (None, "rail", "ferry", "lift", "piste", "unbuilt") or tags.get("impassable") == "yes":
        return False
    if profile == "wheelchair":
        return not bars_wheelchairs(tags)
    if profile == "walking":
        return not re.search("demanding|alpine", tags.get("sac_scale", ""))
    return profile == "hiking" or (kind != "steps" and tags.get("smoothness") != "impassable")


def _is_allowed(tags: Tags, kind: str | None, profile: Profile, direction: str) -> bool:
    usual, keys = _RULES[profile]
    # `access=yes` opens no footway to cars: only a key that names the mode overrides the class.
    if (named := _stated_access(tags, keys[:-1], direction)) is not None:
        return named
    if _stated_access(tags, keys, direction) is False:
        return False
    if tags.get("motorroad") == "yes" and profile not in ("driving", "bus"):
        return False
    return kind in usual and (profile in ON_FOOT or tags.get("service") != "emergency_access")


def _can_pass(tags: Tags, profile: Profile) -> bool:
    keys = _RULES[profile][1]
    fits = profile in _PASS_BARRIER.get(tags.get("barrier", "no").partition(";")[0], ())
    if profile == "wheelchair":
        is_step = tags.get("kerb") == "raised" or tags.get("highway") == "steps"
        has_room = fits or ("barrier" in tags and tags["barrier"] not in _PASS_BARRIER)
        by_tags = tags.get("wheelchair") in ("yes", "designated") or (has_room and not is_step)
        return by_tags and tags.get("wheelchair") != "no" and _can_pass(tags, "walking")
    if (named := _stated_access(tags, keys[:-1])) is not None:
        return named
    stated = _stated_access(tags, keys)
    if _by_day(tags, "locked") == "yes" or stated is False:
        return False
    return fits or (bool(stated) and tags.get("barrier") not in _PASS_BARRIER)


def _stated_access(tags: Tags, keys: tuple[str, ...], direction: str = "") -> bool | None:
    for key in keys:
        if value := _by_day(tags, key + direction) or _by_day(tags, key):
            values = {word.strip() for word in value.split(";")}
            if values & _GRANTED or (key == "access" and values & set(keys)):
                return True
            if values & _DENIED:
                return False
    return None


def _by_day(tags: Tags, key: str) -> str | None:
    """A key's value at noon on any weekday. A rule that depends on anything else, such as the season, is not read."""
    for value, condition in reversed(_TIMED_RULE.findall(tags.get(f"{key}:conditional", ""))):
        if any(_holds_at_noon(times.strip()) for times in condition.strip("() ").split(";")):
            return str(value)
    return tags.get(key)


def _holds_at_noon(times: str) -> bool:
    times = re.sub(r" *([-,]) *", r"\1", times)
    if not times or not (found := _WEEKDAY_HOURS.fullmatch(times)):
        return bool(_DAYLIGHT.fullmatch(times))
    spans = [(int(first), int(last)) for first, last in re.findall(r"(\d+)-(\d+)", found[1].replace(":", ""))]
    return not spans or any(first <= 1200 < last if first < last else not last <= 1200 < first for first, last in spans)


def _danger_on_foot(tags: Tags) -> Trait:
    kind, kmh = road_class(tags), max_speed_kmh(tags)
    sidewalks = {tags[key] for side in _SIDES if (key := f"sidewalk{side}") in tags}
    has_sidewalk = bool(sidewalks - {"no", "none", "separate"})
    if kind not in _STREETS or has_sidewalk or _stated_access(tags, ("foot",)):
        return Trait(0)
    is_ramp, in_tunnel = tags["highway"].endswith("_link"), _is_underground(tags)
    is_main = kind in ("trunk", "primary", "secondary", "tertiary")
    is_open_road = not kmh and any(_FAST_ZONE.fullmatch(tags.get(key, "")) for key in ("maxspeed", "maxspeed:type"))
    if (
        kmh > _TOWN_KMH
        or is_open_road
        or tags.get("expressway") == "yes"
        or (kind == "trunk" and (is_ramp or in_tunnel))
    ):
        return Trait.FAST
    if sidewalks and (kind == "trunk" or is_ramp or in_tunnel):
        return Trait.FAST
    return Trait.MAYBE_FAST if (kind == "trunk" and not kmh) or is_ramp or (in_tunnel and is_main) else Trait(0)


def _is_underground(tags: Tags) -> bool:
    return tags.get("tunnel", "no") not in ("no", "building_passage")


def _is_piste(tags: Tags) -> bool:
    return tags.get("area") != "yes" and not _PISTES.isdisjoint(tags.get("piste:type", "").split(";"))


def _is_published(tags: Tags) -> bool:
    """OSMnx's `walk` rule, which the published brief uses."""
    return (
        tags.get("highway", "no") not in _NOT_PUBLISHED
        and tags.get("area") != "yes"
        and "private" not in (tags.get("access"), tags.get("service"))
        and tags.get("foot") != "no"
        and all(tags.get(f"sidewalk{side}") != "separate" for side in _SIDES)
    )


def _directions(tags: Tags, profile: Profile) -> tuple[bool, bool]:
    if profile in ON_FOOT:
        moving = {"forward": "yes", "backward": "-1", "yes": tags.get("oneway", "no")}
        rule = tags.get("oneway:foot") or moving.get(tags.get("conveying", ""), "no")
    else:
        implied = tags.get("junction") in ("roundabout", "circular") or tags.get("highway") == "motorway"
        rule = _by_day(tags, "oneway") or ("yes" if implied else "no")
        lanes = {"cycling": "cycleway", "bus": "busway"}.get(profile)
        if lanes and any(tags.get(lanes + side, "").startswith("opposite") for side in _SIDES):
            rule = "no"
        modes = _RULES[profile][1]
        rule = next((tags[key] for mode in modes if (key := f"oneway:{mode}") in tags), rule)
        if rule in ("yes", "true", "1") and _stated_access(tags, tuple(f"{mode}:backward" for mode in modes[:-1])):
            rule = "no"
    # A reversible road runs each way for hours at a time, so neither can be relied on.
    return rule not in ("-1", "reverse", "reversible"), rule not in ("yes", "true", "1", "reversible")
