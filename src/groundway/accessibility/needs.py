"""What people need to reach: a kind of place, or the user's own points. And the providers that a map has of it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

import numpy as np

from groundway.core.errors import InputError
from groundway.core.files import PathLike, readable_file
from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.frame import Box, Frame
from groundway.core.text import plain_name
from groundway.maps.store import MapStore
from groundway.places.duplicates import is_station_entrance, leading_rows
from groundway.places.kinds import DAILY_NEEDS, KINDS, Kind, everyday_kind, kind, kinds_of
from groundway.places.overlays.layer_points import POINT_SUFFIXES, read_point_table

ALL = "all"  # stands for every need together


@dataclass(frozen=True)
class Need:
    """`id` is what the user called it. It has either a `kind` or a `file` of points."""

    id: str
    singular: str
    plural: str
    kind: Kind | None = None
    file: Path | None = None


class NamedPoints(NamedTuple):
    keys: list[str]  # each its own
    names: list[str]
    lat: Floats
    lon: Floats


class Providers(NamedTuple):
    """The rows of the store's `pois` that serve any need."""

    rows: Ints
    leads: Ints  # the row that stands for each one's place
    serves: dict[str, Bools]


def needs_named(names: Sequence[PathLike]) -> list[Need]:
    """Each is a kind, several between commas, a file of points or NAME=FILE. None at all means the daily needs."""
    needs = [need for name in names or DAILY_NEEDS for need in _needs(os.fspath(name).strip())]
    if not needs or any(need.id == ALL for need in needs):
        raise InputError("That is no kind of place. Name one in `needs`, such as pharmacy, or none for daily needs.")
    return list({need.id: need for need in needs}.values())


def _needs(text: str) -> list[Need]:
    if Path(text).suffix.lower() not in POINT_SUFFIXES:
        kinds = {name: everyday_kind(name) for name in filter(None, map(str.strip, text.split(",")))}
        return [Need(name, found.singular, found.plural, found) for name, found in kinds.items()]
    name, _, path = text.partition("=") if "=" in text and not Path(text).exists() else (Path(text).stem, "", text)
    return [Need(name, name, name, file=readable_file(path, "file of providers"))]


def read_named_points(path: Path, what: str) -> NamedPoints:
    lat, lon, columns = read_point_table(path, what)
    by_heading = {heading.strip().lower(): cells for heading, cells in columns.items()}
    names = next((by_heading[heading] for heading in ("name", "site", "id") if heading in by_heading), [""] * len(lat))
    keys = [f"{path.name}/{number}" for number in range(1, len(lat) + 1)]
    return NamedPoints(keys, [name or f"point {number}" for number, name in enumerate(names, 1)], lat, lon)


def find_providers(store: MapStore, box: Box, frame: Frame, needs: Sequence[Need]) -> Providers:
    kinds, rows = {need.id: need.kind for need in needs if need.kind}, store.pois.within(box)
    tag_sets, which = store.pois.distinct_tags(rows)
    ids = [kinds_of(tags) for tags in tag_sets]
    # Stations are looked at too, since an entrance serves whatever its station does.
    covered = {each: [wanted.covers(each) for wanted in (*kinds.values(), kind("station"))] for each in set(ids)}
    table = np.array([covered[each] for each in ids], bool).reshape(len(ids), len(kinds) + 1)[which]
    rows, table, which = (column[table.any(axis=1)] for column in (rows, table, which))
    leads = leading_rows(store, rows, frame)
    is_entrance = np.array([is_station_entrance(tag_sets[number]) for number in which], bool)
    table = table[rows.searchsorted(leads)] | (table & ~is_entrance[:, None])
    serving = table[:, :-1].any(axis=1)
    return Providers(rows[serving], leads[serving], dict(zip(kinds, table[serving, :-1].T, strict=True)))


def unknown_kind(name: str) -> InputError:
    """For a name that is in neither the table of kinds nor the map: more likely a slip than a lack."""
    alike = get_close_matches(plain_name(name), KINDS, 3, cutoff=0.7)
    remedy = f"Did you mean {' or '.join(alike)}?" if alike else "Name one such as pharmacy, or a tag such as shop=tea."
    return InputError(f"{name!r} is no known kind of place. {remedy}")
