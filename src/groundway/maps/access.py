"""Who may use a way, and in which direction, from its OSM tags."""

import re
from collections.abc import Mapping
from enum import IntFlag
from typing import Literal, get_args

Tags = Mapping[str, str]
Profile = Literal["walking", "hiking", "cycling", "driving", "bus", "train", "boat", "catchment"]
PROFILES: tuple[Profile, ...] = get_args(Profile)

ROAD_CLASSES = (
    *("motorway", "trunk", "primary", "secondary", "tertiary", "unclassified", "residential", "living_street"),
    *("road", "service", "busway", "track", "pedestrian", "cycleway", "path", "footway", "steps", "other"),
    *("unbuilt", "rail", "ferry"),
)
_CLASS_OF_HIGHWAY = {
    **{name: name for name in ROAD_CLASSES[: ROAD_CLASSES.index("other")]},
    **dict.fromkeys(["corridor", "platform", "elevator", "crossing"], "footway"),
    **dict.fromkeys(["abandoned", "construction", "disused", "no", "planned", "proposed", "razed"], "unbuilt"),
    "bus_guideway": "busway",
    "bridleway": "path",
}
_RAILS = {"rail", "light_rail", "subway", "tram", "narrow_gauge", "monorail", "funicular", "preserved"}

_STREETS = {"trunk", "primary", "secondary", "tertiary", "unclassified", "residential", "living_street"}
_STREETS |= {"road", "service"}
_ON_FOOT = _STREETS | {"track", "pedestrian", "cycleway", "path", "footway", "steps"}
# For each activity: the classes that are open by default, and its access keys, the most specific first.
_RULES: dict[Profile, tuple[set[str], tuple[str, ...]]] = {
    "walking": (_ON_FOOT, ("foot", "access")),
    "hiking": (_ON_FOOT, ("foot", "access")),
    "cycling": (_STREETS | {"track", "cycleway", "path"}, ("bicycle", "vehicle", "access")),
    "driving": (_STREETS | {"motorway"}, ("motorcar", "motor_vehicle", "vehicle", "access")),
    "bus": (_STREETS | {"motorway", "busway"}, ("bus", "psv", "motor_vehicle", "vehicle", "access")),
}
_GRANTED = {"yes", "designated", "permissive", "official", "destination", "customers"}
_DENIED = {"no", "private", "use_sidepath", "dismount", "agricultural", "forestry", "delivery", "military", "permit"}
_DENIED |= {"emergency", "psv", "bus"}
_STOPS_MOTORS = {"bollard", "block", "chain", "cycle_barrier", "jersey_barrier", "kissing_gate", "stile", "turnstile"}
_NOT_IN_CATCHMENT = {
    *("abandoned", "bus_guideway", "construction", "cycleway", "motorway", "motorway_link", "no", "planned"),
    *("platform", "proposed", "raceway", "razed", "rest_area", "services"),
}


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


def forward_bit(profile: Profile) -> int:
    """The bit of `access_bits` for travel along a way; the next one up is for travel against it."""
    return 1 << 2 * PROFILES.index(profile)


def road_class(tags: Tags) -> str | None:
    """The way's entry in `ROAD_CLASSES`; None if nothing travels on it."""
    if "highway" in tags:
        return _CLASS_OF_HIGHWAY.get(tags["highway"].removesuffix("_link"), "other")
    if tags.get("railway") in _RAILS:
        return "rail"
    return "ferry" if tags.get("route") == "ferry" else None


def access_bits(tags: Tags) -> int:
    bits = 0
    for profile in PROFILES:
        if _is_open(tags, profile):
            forward, backward = _directions(tags, profile)
            bits |= forward_bit(profile) * (forward + 2 * backward)
    return bits


def barrier_bits(tags: Tags) -> int:
    """The forward bits of the activities that can't pass a barrier node."""
    bits = 0
    for profile, (_, keys) in _RULES.items():
        stated = _stated_access(tags, keys)
        in_the_way = profile in ("driving", "bus") and tags.get("barrier") in _STOPS_MOTORS
        if stated is False or (stated is None and in_the_way):
            bits |= forward_bit(profile)
    return bits


def turn_restrictions(tags: Tags) -> dict[bool, int]:
    """The forward bits of those whom a restriction binds, by whether it names the only turn or a banned one."""
    exempt = {word.strip() for word in tags.get("except", "").split(";")}
    bound: dict[bool, int] = {}
    for profile in ("cycling", "driving", "bus"):
        modes = _RULES[profile][1][:-1]
        rule = next(
            (tags[key] for mode in modes if (key := f"restriction:{mode}") in tags), tags.get("restriction", "")
        )
        if rule.startswith(("no_", "only_")) and not rule.endswith("_on_red") and exempt.isdisjoint(modes):
            only = rule.startswith("only_")
            bound[only] = bound.get(only, 0) | forward_bit(profile)
    return bound


def traits(tags: Tags) -> Trait:
    lanes = [tags.get(f"cycleway{side}", "no") for side in ("", ":both", ":left", ":right")]
    found = {
        Trait.LINK: tags.get("highway", "").endswith("_link"),
        Trait.ROUNDABOUT: tags.get("junction") in ("roundabout", "circular"),
        Trait.TUNNEL: tags.get("tunnel", "no") != "no",
        Trait.BRIDGE: tags.get("bridge", "no") != "no",
        Trait.SIDEWALK: tags.get("footway") in ("sidewalk", "crossing"),
        Trait.MINOR_SERVICE: tags.get("service", "alley") != "alley",
        Trait.CYCLE_LANE: any(lane not in ("no", "none", "separate") for lane in lanes),
        Trait.ONEWAY: _directions(tags, "driving") != (True, True),
    }
    return Trait(sum(trait for trait, holds in found.items() if holds))


def max_speed_kmh(tags: Tags) -> int:
    """The posted limit; 0 if unknown."""
    match = re.match(r"(\d{1,3}) ?(mph)?", tags.get("maxspeed", ""))
    return min(255, round(int(match[1]) * (1.609 if match[2] else 1))) if match else 0


def _is_open(tags: Tags, profile: Profile) -> bool:
    kind = road_class(tags)
    if profile == "train":
        return tags.get("railway") in _RAILS  # a tram line may share its way with a street
    if profile == "boat":
        return kind == "ferry"
    if profile == "catchment":
        return _in_catchment(tags)
    usual, keys = _RULES[profile]
    if kind in ("rail", "ferry", "unbuilt") or _stated_access(tags, keys) is False:
        return False
    on_wheels = profile not in ("walking", "hiking")
    if on_wheels and kind == "steps":
        return False
    if profile == "walking" and re.search("demanding|alpine", tags.get("sac_scale", "")):
        return False
    # `access=yes` opens no footway to cars: only a key that names the mode overrides the class.
    if _stated_access(tags, keys[:-1]):
        return True
    if tags.get("motorroad") == "yes" and profile not in ("driving", "bus"):
        return False
    return kind in usual and not (on_wheels and tags.get("service") == "emergency_access")


def _stated_access(tags: Tags, keys: tuple[str, ...]) -> bool | None:
    for key in keys:
        values = set(tags.get(key, "").split(";"))
        if values & _GRANTED or (key == "access" and values & set(keys)):
            return True
        if values & _DENIED:
            return False
    return None


def _in_catchment(tags: Tags) -> bool:
    """OSMnx's `walk` rule, which the published brief uses."""
    return (
        tags.get("highway", "no") not in _NOT_IN_CATCHMENT
        and tags.get("area") != "yes"
        and "private" not in (tags.get("access"), tags.get("service"))
        and tags.get("foot") != "no"
        and all(tags.get(f"sidewalk{side}") != "separate" for side in ("", ":both", ":left", ":right"))
    )


def _directions(tags: Tags, profile: Profile) -> tuple[bool, bool]:
    if profile in ("train", "boat", "catchment"):
        return True, True
    if profile in ("walking", "hiking"):
        rule = tags.get("oneway:foot", "no")
    else:
        implied = tags.get("junction") in ("roundabout", "circular") or tags.get("highway") == "motorway"
        rule = tags.get("oneway", "yes" if implied else "no")
        lanes = {"cycling": "cycleway", "bus": "busway"}.get(profile)
        if lanes and any(tags.get(lanes + side, "").startswith("opposite") for side in ("", ":left", ":right")):
            rule = "no"
        rule = next((tags[key] for mode in _RULES[profile][1] if (key := f"oneway:{mode}") in tags), rule)
    return rule not in ("-1", "reverse"), rule not in ("yes", "true", "1")
