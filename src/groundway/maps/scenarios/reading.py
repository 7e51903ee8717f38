"""A scenario's file, as the changes that it asks for."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import shapely

from groundway.core.errors import InputError
from groundway.core.files import PathLike, user_path
from groundway.maps import themes
from groundway.maps.access import IS_ROAD, ROAD_CLASSES, WAY_KEYS, Tags, access_bits, road_class
from groundway.maps.vectors import read_vectors

MOST_CHANGES = 5000
FACILITY_M = 50  # how far from a closure's point its facility may be
_SHORTEST_LINK_DEG = 1e-5  # about a metre
_ACTION_KEYS = ("action", "change")
_KIND_KEYS = ("kind", "need", "facility", "category", "type")
_ADDS = ("add", "added", "new", "open", "build", "create")
_CLOSES = ("close", "closed", "closure", "remove", "removed", "delete", "block")
_WAY_KINDS: dict[str, Tags] = {
    **{name: {"highway": name} for name, is_road in zip(ROAD_CLASSES, IS_ROAD, strict=True) if is_road},
    **{name: {"highway": "footway"} for name in ("link", "way", "crossing", "footpath")},
    **{name: {"highway": "footway", "bridge": "yes"} for name in ("bridge", "footbridge")},
    **{name: {"highway": "footway", "tunnel": "yes"} for name in ("tunnel", "underpass")},
    "street": {"highway": "residential"},
    "stairs": {"highway": "steps"},
}


@dataclass(frozen=True)
class Change:
    """One point, line or polygon, in degrees. A closure that doesn't say what it is `about` takes what is there."""

    label: str  # names it in a message
    closes: bool
    about: Literal["facility", "way"] | None
    shape: Any
    tags: Tags
    kind: str | None  # of facility, where the file names one


@dataclass(frozen=True)
class Scenario:
    """Make one with `read_scenario`, and apply it with `Map.changed`."""

    name: str
    path: Path | None
    changes: tuple[Change, ...]
    is_of_kind: Callable[[str, Tags], bool] | None = None


def read_scenario(
    source: PathLike | Mapping[str, Any],
    tags_of_kind: Callable[[str], Tags | None],
    is_of_kind: Callable[[str, Tags], bool] | None = None,
) -> Scenario:
    """From a file, or GeoJSON in memory.

    The functions say what a kind of place is: the tags to give a new one, and whether a mapped one is such.
    """
    file = None if isinstance(source, Mapping) else user_path(source).absolute()
    name = file.name if file else "the scenario"
    changes = []
    for number, (shape, properties) in enumerate(zip(*read_vectors(source, "scenario"), strict=True), 1):
        cells = {_text(key).lower(): text for key, value in properties.items() if (text := _text(value))}
        label = f"feature {number}" + (f" ({cells['name'][:60]})" if "name" in cells else "") + f" of {name}"
        if shape is None:
            raise InputError(f"There is no geometry in {label}. Draw it, or delete it.")
        changes += [_change(label, part, cells, tags_of_kind) for part in _parts(shape)]
        if len(changes) > MOST_CHANGES:
            raise InputError(f"There are over {MOST_CHANGES:,} changes in {name}. Edit the map itself.")
    return Scenario(name, file, tuple(changes), is_of_kind)


def _text(value: Any) -> str:
    """A GIS has a cell for every column of the layer, and leaves those that don't apply null."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None or value == "NULL" else str(value).replace("\0", "").strip()


def _parts(shape: Any) -> Iterator[Any]:
    if hasattr(shape, "geoms"):
        yield from (part for member in shape.geoms for part in _parts(member))
    elif not shape.is_empty:
        yield shapely.make_valid(shape, method="structure") if shape.area else shape


def _change(label: str, shape: Any, cells: dict[str, str], tags_of_kind: Callable[[str], Tags | None]) -> Change:
    action = next((cells[key].lower() for key in _ACTION_KEYS if key in cells), None)
    kinds = [cells[key].lower() for key in _KIND_KEYS if key in cells]
    # One column often serves for both: "pharmacy", "link", "closure".
    said = [*kinds, cells.get("scenario", "").lower(), cells.get("status", "").lower()]
    if action not in (None, *_ADDS, *_CLOSES):
        raise InputError(f'The action of {label} is {action[:40]!r}. Write "add" or "close".')
    is_ticked = any(cells.get(key, "").lower() in ("yes", "true", "1") for key in _CLOSES)
    closes = action in _CLOSES if action else is_ticked or any(word in _CLOSES for word in said)
    kind = next((kind for kind in kinds if kind not in (*_ADDS, *_CLOSES, "facility")), None)
    tags = {key: value for key, value in cells.items() if themes.is_kept(key) or key in WAY_KEYS}
    is_line, is_place = shapely.get_dimensions(shape) == 1, bool(themes.place_tags(tags))
    if is_line or (closes and not is_place and (kind in _WAY_KINDS or road_class(tags))):
        tags = {"highway": "footway", **_WAY_KINDS.get(kind or "", {}), **tags}
        if not closes and shape.length < _SHORTEST_LINK_DEG:
            raise InputError(f"The link in {label} has no length. Draw it again, or delete it.")
        if not closes and not access_bits(tags):
            raise InputError(
                f"Nobody could use the link in {label}, with highway={tags['highway'][:40]}. Check its tags."
            )
        return Change(label, closes, "way", shape, tags, None)
    if kind and not is_place:
        try:
            tags = {**(tags_of_kind(kind) or {}), **tags}
        except InputError as error:
            raise InputError(f"In {label}: {error}") from error
    if not themes.place_tags(tags) and (kind or not closes):
        unknown = f"No place is known as {kind[:40]!r}. " if kind else ""
        raise InputError(
            f'{unknown}Say what {label} is: give it a "kind", such as pharmacy, or a tag, such as amenity=pharmacy.'
        )
    return Change(label, closes, "facility" if kind or is_place else None, shape, tags, None if is_place else kind)
