"""From a name to a position: the map's own names first, then one look-up at Nominatim."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from groundway.core.errors import InputError, ServiceError
from groundway.core.geo.arrays import Ints
from groundway.core.geo.sphere import LatLon, distance_m, parse_point
from groundway.maps.access import Tags
from groundway.maps.sources import Map
from groundway.maps.store import Features, MapStore
from groundway.maps.themes import plain_name, plain_names
from groundway.places.names import nominatim

MAX_NAME_LENGTH = 300
_SAME_PLACE_M = 500  # matches of one kind this close together are one place: a stop's two sides, a street's parts
_MOST_PARTS = 2000  # of one name; a country has more "Main Street" edges than are worth grouping
_MOST_SCANNED = 300_000  # rows of one table: the store indexes whole names only, so similar ones take a scan
_MOST_SIMILAR = 50
_MOST_SUGGESTED = 4
_KIND_KEYS = ("place", "boundary", "railway", "tourism", "historic", "leisure", "amenity", "shop", "natural", "highway")
_SETTLEMENTS = ("city", "town", "village", "suburb", "quarter", "neighbourhood", "hamlet", "square")
# What a bare name most likely means, first to last. Stops come last: they are named after all the others.
_SETTLEMENT, _DISTRICT, _STATION, _LANDMARK, _STREET, _VENUE, _STOP = range(0, 70, 10)


@dataclass(frozen=True)
class PlaceMatch:
    """Something named on the map. `kind` is a tag's value, such as "park" or "street".

    `exact` is false if its name is only like the one that was asked for.
    """

    name: str
    kind: str
    lat: float
    lon: float
    osm_id: str
    exact: bool = True


class _Ranked(NamedTuple):
    rank: int
    match: PlaceMatch


def find_place(street_map: Map, text: str, *, nominatim_url: str | None = None) -> LatLon:
    """The point that `text` means: LAT,LON, else a name on the map, else what one look-up at Nominatim finds."""
    point = parse_point(text)
    if point is not None:
        return point
    name = " ".join(text.split())
    if not any(map(str.isalpha, name)) or len(name) > MAX_NAME_LENGTH:
        raise InputError(f"{name[:60]!r} is not a place. Give a name, or LAT,LON such as 60.17,24.94.")
    ranked = _ranked_matches(street_map, name)
    if not ranked:
        return _looked_up(street_map, name, nominatim.endpoint(nominatim_url))
    likeliest = [match for rank, match in ranked if rank == ranked[0].rank]
    if len(likeliest) > 1:
        some = "; ".join(f"{match.lat:.5f},{match.lon:.5f} ({match.kind})" for match in likeliest[:4])
        raise InputError(
            f'The map has {len(likeliest)} places named {name!r}: {some}. Give LAT,LON or "NAME, DISTRICT".'
        )
    return LatLon(likeliest[0].lat, likeliest[0].lon)


def matches_on_map(street_map: Map, text: str) -> list[PlaceMatch]:
    """The map's places of this name, ignoring case and accents, the likeliest first. It sends no request."""
    return [match for _, match in _ranked_matches(street_map, text[:MAX_NAME_LENGTH])]


def similar_on_map(store: MapStore, text: str) -> list[PlaceMatch]:
    """One place for each name that has all the words of `text`, or else that is spelled nearly like it."""
    plain, names = plain_name(text[:MAX_NAME_LENGTH].partition(",")[0]), _all_names(store)
    words = [f" {word}" for word in plain.split()]
    holding = [name for name in names if all(word in f" {name}" for word in words)] if words else []
    holding.sort(key=lambda name: (not all(f"{word} " in f" {name} " for word in words), len(name)))
    if holding:
        found = sorted(_likeliest(store, holding[:_MOST_SIMILAR]), key=lambda entry: entry.rank)
    else:
        found = _likeliest(store, get_close_matches(plain, names, _MOST_SUGGESTED, cutoff=0.8))
    return [replace(match, exact=False) for match in dict.fromkeys(match for _, match in found)]


def suggestion(store: MapStore | None, name: str, *, streets_only: bool = False) -> str:
    """Words to follow a name that the map lacks; empty if it has none like it."""
    similar = similar_on_map(store, name) if store else []
    names = list(dict.fromkeys(match.name for match in similar if match.kind == "street" or not streets_only))
    return f" (did you mean {' or '.join(map(repr, names[:_MOST_SUGGESTED]))}?)" if names else ""


def _likeliest(store: MapStore, names: list[str]) -> list[_Ranked]:
    return [entry for name in names for entry in _named(store, name)[:1]]


@lru_cache(maxsize=4)
def _all_names(store: MapStore) -> list[str]:
    names: set[str] = set()
    for table in (store.places, store.pois, store.areas, store.buildings, store.streets):
        if len(table) <= _MOST_SCANNED:
            names.update(*map(plain_names, table.distinct_tags(np.arange(len(table)))[0]))
    return sorted(names)


def _looked_up(street_map: Map, name: str, url: str | None) -> LatLon:
    store = street_map.store
    unknown = f"With no map, {name!r} needs Nominatim"
    if store:
        lack = "only part of the boundary of" if len(store.places.named(name)) else "no place named"
        unknown = f"The map has {lack} {name!r}{suggestion(store, name)}"
    if url is None:
        raise InputError(f"{unknown}, and Nominatim is off. Give LAT,LON.")
    try:
        point = nominatim.search(name, url, store.info.bounds if store else None)
    except ServiceError as error:
        raise ServiceError(f"{unknown}. {error}") from error
    if point is None:
        raise InputError(f"{unknown}, and Nominatim found none. Check the spelling, or give LAT,LON.")
    return point


def _ranked_matches(street_map: Map, text: str) -> list[_Ranked]:
    store = street_map.store
    if store is None:
        return []
    found = _named(store, text)
    name, comma, rest = text.partition(",")
    if found or not comma:
        return found
    # "NAME, DISTRICT": of those with the name, the nearest to the district.
    found, districts = _named(store, name), _named(store, rest.partition(",")[0])
    if not (found and districts):
        return []
    centre = districts[0].match
    return [min(found, key=lambda entry: (entry.rank, _apart_m(entry.match, centre)))]


def _named(store: MapStore, name: str) -> list[_Ranked]:
    tables = (store.places, store.pois, store.areas, store.buildings)
    found = [entry for table in tables for entry in _features(table, table.named(name)[:_MOST_PARTS])]
    found += _streets(store, store.streets.named(name)[:_MOST_PARTS])
    distinct: list[_Ranked] = []
    for entry in sorted(found, key=lambda entry: entry.rank):
        if not any(_is_same(entry, other) for other in distinct[-50:]):
            distinct.append(entry)
    return distinct


def _is_same(one: _Ranked, other: _Ranked) -> bool:
    if one.match.osm_id == other.match.osm_id:
        return True
    # Two branches of a chain are two places, however close.
    within_m = 50 if one.rank == _VENUE else _SAME_PLACE_M
    return one.rank == other.rank and _apart_m(one.match, other.match) < within_m


def _apart_m(one: PlaceMatch, other: PlaceMatch) -> float:
    return float(distance_m(one.lat, one.lon, other.lat, other.lon))


def _features(table: Features, rows: Ints) -> list[_Ranked]:
    found = []
    for row, osm_id in zip(rows.tolist(), table.osm_ids(rows), strict=True):
        tags = table.tags(row)
        if tags.get("boundary") == "administrative" and not table.area_m2[row] and not osm_id.startswith("node"):
            continue  # cut open by the extract: its point is on the border, and nothing says which side is inside
        kind = next((tags[key] for key in _KIND_KEYS if key in tags), "building" if "building" in tags else "place")
        lat, lon = round(float(table.lat[row]), 7), round(float(table.lon[row]), 7)
        found.append(_Ranked(_rank(tags, osm_id), PlaceMatch(_shown_name(tags), kind, lat, lon, osm_id)))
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
    is_landmark = "wikidata" in tags or "historic" in tags or "natural" in tags or tags.get("leisure") == "park"
    return _LANDMARK if is_landmark or tags.get("tourism") in ("attraction", "museum") else _VENUE


def _streets(store: MapStore, rows: Ints) -> list[_Ranked]:
    """One match for each group of nearby edges, at the vertex nearest the group's middle."""
    if not len(rows):
        return []
    from scipy.sparse.csgraph import connected_components

    lat, lon, offsets = store.streets.points(rows)
    ends = [(lat[vertex], lon[vertex]) for vertex in (offsets[:-1], offsets[1:] - 1)]
    apart_m = [distance_m(one[0][:, None], one[1][:, None], *other) for one in ends for other in ends]
    count, group = connected_components(np.min(apart_m, axis=0) < _SAME_PLACE_M, directed=False)
    owner = np.repeat(np.arange(len(rows)), np.diff(offsets))
    found = []
    for number in range(count):
        vertices = np.flatnonzero(group[owner] == number)
        middle = np.median(lat[vertices]), np.median(lon[vertices])
        vertex = vertices[np.argmin(distance_m(lat[vertices], lon[vertices], *middle))]
        row = rows[owner[vertex]]
        name, osm_id = _shown_name(store.streets.tags(row)), f"way/{store.streets.osm_id[row]}"
        found.append(_Ranked(_STREET, PlaceMatch(name, "street", float(lat[vertex]), float(lon[vertex]), osm_id)))
    return found


def _shown_name(tags: Tags) -> str:
    return tags.get("name") or next((value for key, value in tags.items() if "name" in key), "")
