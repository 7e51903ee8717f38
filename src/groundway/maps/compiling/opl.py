"""OSM objects as lines of osmium's text format, OPL.

Osmium writes it without a call into Python, and string methods read it several times faster than its objects.
"""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import osmium

from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.maps import access, themes

Pairs = tuple[tuple[str, str], ...]
_ESCAPE = re.compile("%([0-9a-f]+)%")
_TO_SPACES = str.maketrans("Nnxy,", "     ")


class Vertices(NamedTuple):
    """Of several ways, end to end."""

    counts: Ints
    node_ids: Ints
    lon_lat: Floats

    @property
    def located(self) -> Bools:
        return is_on_earth(self.lon_lat)


def write_opl(file: osmium.io.File, target: Path) -> None:
    """The nodes that may matter, all ways with their nodes' positions, and all relations."""
    locations = osmium.NodeLocationsForWays(osmium.index.create_map("flex_mem"))
    locations.ignore_errors()
    wanted_nodes = osmium.filter.KeyFilter(*themes.NODE_KEYS, *access.NODE_KEYS)
    wanted_nodes.enable_for(osmium.osm.NODE)
    output = osmium.io.File(str(target), "opl,add_metadata=false,locations_on_ways=true")
    with osmium.io.Reader(file, osmium.osm.OBJECT) as reader, osmium.SimpleWriter(output) as writer:
        osmium.apply(reader, locations, wanted_nodes, writer)


def all_tags(field: str) -> dict[str, str]:
    pairs = (tag.partition("=") for tag in field[1:].split(",") if tag)
    return {unescaped(key): unescaped(value) for key, _, value in pairs}


def kept_tags(field: str) -> Pairs:
    return tuple(filter(None, map(_kept, field[1:].split(","))))


def members(field: str) -> list[tuple[str, int, str]]:
    """The type ("n", "w" or "r"), id and role of each."""
    parts = (member.partition("@") for member in field[1:].split(",") if member)
    return [(ref[0], int(ref[1:]), role) for ref, _, role in parts]


def positions(fields: list[str]) -> Floats:
    """Of nodes, from their "x7.4 y43.7"."""
    return _numbers(" ".join(fields).replace("x y", "xy")).reshape(-1, 2)


def vertices(fields: list[str]) -> Vertices:
    numbers = _numbers(" ".join(fields)).reshape(-1, 3)  # ids stay below 2**53, so floats hold them exactly
    return Vertices(
        np.array([field.count("n") for field in fields], np.int64), numbers[:, 0].astype(np.int64), numbers[:, 1:]
    )


def is_on_earth(lon_lat: Floats) -> Bools:
    return np.asarray((np.abs(lon_lat[:, 0]) <= 180) & (np.abs(lon_lat[:, 1]) <= 90))


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "%" in text else text


@lru_cache(maxsize=100_000)
def _kept(tag: str) -> tuple[str, str] | None:
    key, _, value = tag.partition("=")
    is_kept = themes.is_kept(key) or key in access.WAY_KEYS or key == "piste:type"
    return (unescaped(key), unescaped(value)) if is_kept else None


def _numbers(text: str) -> Floats:
    """A missing position comes out as one that is not on Earth."""
    text = text.replace("xy", "x999y999").translate(_TO_SPACES).strip()
    return np.fromstring(text, sep=" ") if text else np.zeros(0)
