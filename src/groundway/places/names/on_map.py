"""The map's places, streets and addresses of a name. No service is asked."""

import re
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Ints
from groundway.core.geo.graphs import pieces
from groundway.core.geo.sphere import LatLon, distance_m
from groundway.core.text import plain_name
from groundway.maps.access import Tags
from groundway.maps.sources import Map
from groundway.maps.store import Features, MapStore
from groundway.maps.themes import is_closed, names
from groundway.places.kinds import kinds_of
from groundway.places.place import Place, place_from_tags

MAX_NAME_LENGTH = 300
_SAME_PLACE_M = 500  # matches of one kind this close together are one place: a stop's two sides, a street's parts
_SAME_VENUE_M = 50  # but two branches of a chain are two places
_TOWN_M = 15_000  # from the middle of a town to what may be said to be in it
_MOST_PARTS = 2000  # of one name; a country has more "Main Street" edges than are worth grouping
_MOST_SCANNED = 300_000  # rows of one table: the store indexes whole names only, so similar ones take a scan
_MOST_SIMILAR = 50
_MOST_SUGGESTED = 4
_SETTLEMENTS = ("city", "town", "village", "suburb", "quarter", "neighbourhood", "hamlet", "square")
# What a bare name most likely means, first to last. Stops come last: they are named after all the others.
_SETTLEMENT, _DISTRICT, _STATION, _LANDMARK, _STREET, _VENUE, _STOP = range(0, 70, 10)
_HOUSE_NUMBER = r"(?:(?:n|no|num|numero|number) )?(\d+(?: \d+)?(?: ?[a-z]| bis)?)"
_POSTCODE = re.compile(r"\b\d{4,6}\b")


class _Match(NamedTuple):
    rank: int
    place: Place


def find_named(street_map: Map, text: str, near: LatLon | None = None, *, every: bool = False) -> list[Place]:
    """What a name, a brand or an address means on the map, with or without its town, whatever its case and accents.

    Gives the likeliest sort of match alone (a street before the stops named after it) unless `every` is set, and
    the nearest to `near` first.
    """
    matches = _matches(street_map.store, text[:MAX_NAME_LENGTH]) if street_map.store else []
    matches.sort(key=lambda match: (match.rank, _apart_m(match.place, near) if near else 0))
    return [place for rank, place in matches if every or rank == matches[0].rank]


def find_similar(store: MapStore, text: str) -> list[Place]:
    """One place for each name that has all the words of `text`, or else that is spelled nearly like it."""
    plain, known = plain_name(text[:MAX_NAME_LENGTH].partition(",")[0]), _all_names(store)
    words = [f" {word}" for word in plain.split() if not word.isdecimal()]
    holding = [name for name in known if all(word in f" {name}" for word in words)] if words else []
    holding.sort(key=lambda name: (not all(f"{word} " in f" {name} " for word in words), len(name)))
    alike = holding[:_MOST_SIMILAR] or get_close_matches(plain, known, _MOST_SUGGESTED, cutoff=0.8)
    found = [match for name in alike for match in _named(store, name)[:1]]
    return list(dict.fromkeys(place for _, place in sorted(found, key=lambda match: match.rank if holding else 0)))


def suggestion(store: MapStore | None, name: str, *, streets_only: bool = False) -> str:
    """Words to follow a name that the map lacks; empty if it has none like it."""
    similar = find_similar(store, name) if store else []
    shown = list(dict.fromkeys(place.name for place in similar if place.feature == "street" or not streets_only))
    return f" (did you mean {' or '.join(map(repr, shown[:_MOST_SUGGESTED]))}?)" if shown else ""


@lru_cache(maxsize=4)
def _all_names(store: MapStore) -> list[str]:
    tables = (store.places, store.pois, store.areas, store.buildings, store.streets)
    scanned = (table.distinct_tags(np.arange(len(table)))[0] for table in tables if len(table) <= _MOST_SCANNED)
    return sorted({plain_name(name) for tag_sets in scanned for tags in tag_sets for name in names(tags)})


def _matches(store: MapStore, text: str) -> list[_Match]:
    """The longest start of `text` that the map has, if the rest says where it is: "NAME, DISTRICT"."""
    if found := _named_or_addressed(store, text):
        return found
    for gap in reversed([*re.finditer(r"[,\s]+(?:(?:in|at|on|near|en)\s+)?", text)]):
        rest = plain_name(_POSTCODE.sub("", text[gap.end() :].partition(",")[0]))
        area = _area(store, rest, exact="," not in gap[0]) if rest else None
        if (area or not rest) and (found := _named_or_addressed(store, text[: gap.start()])):
            return _within(found, area) if area else found
    return []


def _named_or_addressed(store: MapStore, text: str) -> list[_Match]:
    plain = plain_name(text)
    if found := _named(store, plain):
        return found
    if before := re.fullmatch(rf"{_HOUSE_NUMBER} (.+)", plain):
        found = _named(store, f"{before[2]} {before[1]}")
    if after := re.fullmatch(rf"(.+?) {_HOUSE_NUMBER}", plain):
        found = found or _named(store, f"{after[1]} {after[2]}")
    return found


def _area(store: MapStore, plain: str, *, exact: bool) -> _Match | None:
    """The town, district or street that follows a name. A town may go by the start of its name: "Las Palmas"."""
    found = _named(store, plain)
    if not found or found[0].rank > _DISTRICT:
        towns = [match for name in _town_names(store) if name.startswith(f"{plain} ") for match in _named(store, name)]
        found = sorted(towns, key=lambda match: match.rank)[:1] + found
    if not found and len(store.places.named(plain)):  # a country or a region that the extract cuts open
        return _Match(_DISTRICT, Place("", plain, (), *store.info.bounds.centre, feature="region"))
    return next((match for match in found if not exact or match.rank in (*range(_STATION), _STREET)), None)


@lru_cache(maxsize=4)
def _town_names(store: MapStore) -> list[str]:
    tag_sets = store.places.distinct_tags(np.arange(len(store.places)))[0]
    return sorted(
        {plain_name(name) for tags in tag_sets if tags.get("place") in _SETTLEMENTS[:3] for name in names(tags)}
    )


def _within(found: list[_Match], area: _Match) -> list[_Match]:
    """All that are in a town; the one that is nearest to anything smaller."""
    if area.place.feature in ("region", "country", "state", "island"):
        return found
    found = [match for match in found if _apart_m(match.place, area.place.point) <= _TOWN_M]
    on_street = [match for match in found if match.place.street == area.place.name]
    if on_street or area.place.feature == "city":
        return on_street or found
    return sorted(found, key=lambda match: (match.rank, _apart_m(match.place, area.place.point)))[:1]


def _named(store: MapStore, name: str) -> list[_Match]:
    tables = (store.places, store.addresses, store.pois, store.areas, store.buildings)
    found = [match for table in tables for match in _features(table, table.named(name)[:_MOST_PARTS], name)]
    found += _streets(store, store.streets.named(name)[:_MOST_PARTS])
    distinct: list[_Match] = []
    for match in sorted(found, key=lambda match: match.rank):
        if not any(_is_same(match, other) for other in distinct[-50:]):
            distinct.append(match)
    return distinct


def _is_same(one: _Match, other: _Match) -> bool:
    within_m = _SAME_VENUE_M if one.rank == _VENUE else _SAME_PLACE_M
    is_near = one.rank == other.rank and _apart_m(one.place, other.place.point) < within_m
    return is_near or one.place.osm_id == other.place.osm_id


def _apart_m(place: Place, point: LatLon) -> float:
    return float(distance_m(place.lat, place.lon, *point))


def _features(table: Features, rows: Ints, asked: str) -> list[_Match]:
    found = []
    for row, osm_id in zip(rows.tolist(), table.osm_ids(rows), strict=True):
        tags = table.tags(row)
        if tags.get("boundary") == "administrative" and not table.area_m2[row] and not osm_id.startswith("node"):
            continue  # cut open by the extract: its point is on the border, and nothing says which side is inside
        place = place_from_tags(osm_id, tags, LatLon(float(table.lat[row]), float(table.lon[row])), kinds_of(tags))
        if plain_name(asked) not in map(plain_name, place.names):
            address = f"{place.street} {place.house_number}"
            where = Place(osm_id, address, (), *place.point, None, place.street, place.house_number, feature="address")
            found.append(_Match(_VENUE, where))
        elif not is_closed(tags):
            feature = tags.get("place") or ("district" if "boundary" in tags else None)
            feature = feature or ("building" if "building" in tags else tags.get("natural", "place"))
            found.append(_Match(_rank(tags, osm_id), place if place.kinds else replace(place, feature=feature)))
    return found


def _rank(tags: Tags, osm_id: str) -> int:
    if tags.get("place") in _SETTLEMENTS and osm_id.startswith("node"):  # a node marks the centre
        return _SETTLEMENT + _SETTLEMENTS.index(tags["place"])
    if "place" in tags or "boundary" in tags:
        return _DISTRICT
    if tags.get("railway") in ("station", "halt") or tags.get("public_transport") == "station":
        return _STATION
    if "public_transport" in tags or "railway" in tags or tags.get("highway") == "bus_stop":
        return _STOP
    is_landmark = "historic" in tags or "natural" in tags or tags.get("leisure") == "park"
    is_landmark |= "wikidata" in tags and "brand" not in tags
    return _LANDMARK if is_landmark or tags.get("tourism") in ("attraction", "museum") else _VENUE


def _streets(store: MapStore, rows: Ints) -> list[_Match]:
    """One match for each group of nearby edges, at the vertex nearest the group's middle."""
    if not len(rows):
        return []
    lat, lon, offsets = store.streets.points(rows)
    ends = [(lat[vertex], lon[vertex]) for vertex in (offsets[:-1], offsets[1:] - 1)]
    apart_m = [distance_m(one[0][:, None], one[1][:, None], *other) for one in ends for other in ends]
    tails, heads = np.nonzero(np.min(apart_m, axis=0) < _SAME_PLACE_M)
    group = pieces(tails, heads, len(rows))
    owner = np.repeat(np.arange(len(rows)), np.diff(offsets))
    found = []
    for number in np.unique(group):
        vertices = np.flatnonzero(group[owner] == number)
        middle = np.median(lat[vertices]), np.median(lon[vertices])
        vertex = vertices[np.argmin(distance_m(lat[vertices], lon[vertices], *middle))]
        row, point = rows[owner[vertex]], LatLon(float(lat[vertex]), float(lon[vertex]))
        place = place_from_tags(f"way/{store.streets.osm_id[row]}", store.streets.tags(row), point, ())
        found.append(_Match(_STREET, replace(place, feature="street")))
    return found
