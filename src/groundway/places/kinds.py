"""The kinds of place, from `kinds.toml`, and which of them a set of OSM tags is."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from groundway.core.errors import InputError
from groundway.core.text import plain_name
from groundway.maps.access import Tags
from groundway.maps.themes import SHUT_HOURS, is_closed, place_tags

if TYPE_CHECKING:
    from groundway.core.files import PathLike
    from groundway.maps.scenarios.reading import Scenario

CATEGORY_KEYS = ("amenity", "shop", "leisure")  # what the published brief counts
_NOT_PUBLIC = ("private", "no", "customers")
# What follows the value in the name of a kind that the table lacks: a "shoe repair shop".
_NOUN_OF_KEY = {"shop": " shop", "office": " office"}
# Mapped as places, but nobody's reason for a walk.
_FURNITURE = frozenset({
    "lounger", "chair", "table", "picnic_table", "bleachers", "shelter", "bbq", "firepit", "smoking_area", "clock",
    "outdoor_seating", "waste_disposal", "grit_bin", "dog_toilet", "sanitary_dump_station", "loading_dock", "slipway",
    "parking_space", "parking_entrance", "parking_exit", "motorcycle_parking", "kick-scooter_parking", "trolley_bay",
    "bicycle_repair_station", "letter_box", "telephone", "water_point", "watering_place", "shower", "vending_machine",
    "ticket_validator", "compressed_air", "vacuum_cleaner", "hunting_stand", "information",
})  # fmt: skip


@dataclass(frozen=True)
class Kind:
    """A kind of place, or a group of kinds. `kinds.toml` explains the fields."""

    id: str
    singular: str
    plural: str
    tags: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()
    words: str = ""
    weak: str = ""
    wished: str = ""
    loose: tuple[str, ...] = ()
    plenty: int = 5
    importance: int = 1
    counted_as: tuple[str, ...] = ()
    daily: bool = False
    public: bool = False
    broad: bool = False

    @property
    def categories(self) -> tuple[str, ...]:
        """The keys of a brief's `poi_by_category` that are this kind, its own first. Empty if they can't count it."""
        if self.counted_as:
            return self.counted_as
        members = sorted(_members(self.id), key=lambda name: (name != self.id, name))
        rules = [rule for name in members for rule in kind(name).tags or [name] if "=" in rule]
        tags = [rule.partition("=") for rule in rules if " " not in rule]
        values = (values for key, _, values in tags if key in (*CATEGORY_KEYS, "*"))
        return tuple(dict.fromkeys(value for each in values for value in each.split("|") if value != "*"))

    def covers(self, kinds: Iterable[str]) -> bool:
        """Whether a place with these kinds is one of this kind."""
        return _covers(self.id, tuple(kinds))


def _load() -> dict[str, Kind]:
    table = tomllib.loads(files(__package__).joinpath("kinds.toml").read_text("utf-8"))
    for name, entry in table.items():
        for other in (*entry.get("includes", ()), *entry.get("loose", ())):
            if other not in table and "=" not in other:
                raise ValueError(f"kinds.toml: {name} names the unknown kind {other!r}.")
    return {
        name: Kind(name, **{key: tuple(value) if isinstance(value, list) else value for key, value in entry.items()})  # type: ignore[arg-type]
        for name, entry in table.items()
    }


KINDS = _load()
DAILY_NEEDS = tuple(name for name, entry in KINDS.items() if entry.daily)


@cache
def kind(name: str) -> Kind:
    """The kind with this id, singular or plural; else the one that is this OSM tag, or this value of any key."""
    if name in KINDS:
        return KINDS[name]
    key, _, value = name.rpartition("=")
    plain = plain_name(value)
    if not plain and not (key and value):
        raise InputError(f"{name!r} is no kind of place. Name one such as pharmacy, or a tag such as shop=tea.")
    value = value if key else plain.replace(" ", "_")
    for entry in KINDS.values():
        first_key, _, first_value = "".join(entry.tags[:1]).partition("=")
        is_named = not key and plain in map(plain_name, (entry.id, entry.singular, entry.plural))
        if is_named or (first_value == value and key in ("", "*", first_key)):
            return entry
    singular = value.replace("_", " ") + ("" if plain.endswith(key) else _NOUN_OF_KEY.get(key, ""))
    return Kind(f"{key or '*'}={value}", singular, _plural(singular), importance=int(value not in _FURNITURE))


def everyday_kind(name: str) -> Kind:
    """As `kind`, but also by one of its everyday words: "drugstore"."""
    found, plain = kind(name), plain_name(name)
    if found.id in KINDS or "=" in name:
        return found
    return next((each for each in KINDS.values() if {plain, plain.removesuffix("s")} & {*phrases(each.words)}), found)


def kinds_of(tags: Tags) -> tuple[str, ...]:
    """The ids of all that a place with these tags is, the most telling first. Groups are left out.

    A closed place has none. A tag that is not the whole of a kind in the table stands for itself: "shop=wine".
    """
    return _kinds_of(tuple(tag for tag in tags.items() if _is_telling(tag[0]) or tag[1].lower() in SHUT_HOURS))


@cache
def _is_telling(key: str) -> bool:
    """Whether a key can bear on the kinds. Without names and addresses, few sets of tags are distinct."""
    return not ("name" in key or key.startswith(("addr:", "brand", "wikidata", "ref", "opening_hours", "cuisine")))


@lru_cache(maxsize=20_000)
def _kinds_of(pairs: tuple[tuple[str, str], ...]) -> tuple[str, ...]:
    own = place_tags(tags := dict(pairs))
    if not own or is_closed(tags):
        return ()
    tried = sorted({rule for key, value in own for rule in (*_rules()[key, value], *_rules()[key, "*"])})
    found = list(dict.fromkeys(KINDS[name] for _, name, rule in tried if _holds(rule, tags)))
    if tags.get("access") in _NOT_PUBLIC and (any(each.public for each in found) or "leisure" in tags):
        return ()
    bare = [f"{key}={value}" for key, value in own if value != "yes" and key != "public_transport"]
    bare = [tag for tag in bare if kind(tag).id == tag]
    return (*(each.id for each in found if not each.broad), *bare, *(each.id for each in found if each.broad))


def tags_of_kind(name: str) -> dict[str, str] | None:
    """Tags that make a place of this kind, or of a group's first. None if it is not known which key it goes under."""
    entry = everyday_kind(name)
    if entry.includes:
        return tags_of_kind(entry.includes[0])
    conditions = [condition.partition("=") for condition in (entry.tags or [entry.id])[0].split()]
    tags = {key: values.partition("|")[0].replace("*", "yes") for key, _, values in conditions if key[-1] != "!"}
    return None if "*" in tags else tags


def open_scenario(source: "PathLike | Mapping[str, Any] | None") -> "Scenario | None":
    """A scenario's file, or its GeoJSON in memory, with facilities named by these kinds."""
    from groundway.maps.scenarios.reading import read_scenario

    return None if source is None else read_scenario(source, tags_of_kind, is_of_kind)


def is_of_kind(name: str, tags: Tags) -> bool:
    return everyday_kind(name).covers(kinds_of(tags))


def importance(kinds: tuple[str, ...]) -> int:
    """Of a place with these kinds."""
    return max((kind(name).importance for name in kinds if name in KINDS or name == kinds[0]), default=0)


def phrases(words: str) -> list[str]:
    """Each phrase of a kind's `words` or `weak`, with its choices spelled out."""
    if "," in words:
        return [phrase for part in words.split(",") for phrase in phrases(part)]
    if choice := re.search(r"\{([^{}]*)\}", words):
        before, after = words[: choice.start()], words[choice.end() :]
        return [phrase for option in choice[1].split("|") for phrase in phrases(before + option + after)]
    return [" ".join(words.split())] if words.strip() else []


@lru_cache(maxsize=20_000)
def _covers(name: str, kinds: tuple[str, ...]) -> bool:
    members = _members(name)
    return any(each in members or f"*={each.partition('=')[2]}" in members for each in kinds)


@cache
def _members(name: str) -> frozenset[str]:
    """What a place's kinds may hold to be of this kind."""
    if name in KINDS:
        return frozenset([name]).union(*(_members(kind(each).id) for each in KINDS[name].includes))
    return frozenset([name])


@cache
def _rules() -> defaultdict[tuple[str, str], list[tuple[int, str, str]]]:
    """By the tag that a rule starts with: the kind's place in the table, its id, and the rule."""
    rules = defaultdict(list)
    for number, entry in enumerate(KINDS.values()):
        for rule in entry.tags:
            key, _, values = rule.split()[0].partition("=")
            for value in values.split("|"):
                rules[key, value].append((number, entry.id, rule))
    return rules


def _holds(rule: str, tags: Tags) -> bool:
    for condition in rule.split()[1:]:
        key, _, wanted = condition.partition("=")
        values = {value.strip() for value in tags.get(key.rstrip("!"), "").split(";")}
        if values.isdisjoint(wanted.split("|")) != key.endswith("!"):
            return False
    return True


def _plural(singular: str) -> str:
    if re.search("[^aeiou]y$", singular):
        return singular[:-1] + "ies"
    return singular + ("es" if singular.endswith(("ss", "x", "ch", "sh")) else "" if singular.endswith("s") else "s")
