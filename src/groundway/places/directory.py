"""The map's places, each once, with their entrances. None of it depends on an origin, so it is kept, tile by tile."""

import json
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import numpy as np

from groundway.core.cache import digest
from groundway.core.geo.arrays import Bools, Ints, Objects, ranges
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.sphere import LatLon
from groundway.graph.network import Network
from groundway.maps.access import Profile
from groundway.maps.cache import derived
from groundway.maps.container import Arrays
from groundway.maps.grid import UNITS_PER_DEGREE
from groundway.maps.sources import Map
from groundway.maps.store import MapStore
from groundway.places.duplicates import MERGE_REACH_M, is_station_entrance, leading_rows
from groundway.places.entrances import MAX_STEP_M, Entrances, find_entrances
from groundway.places.kinds import Kind, kind, kinds_of
from groundway.places.memo import remembered
from groundway.places.place import Place, place_from_tags
from groundway.places.way_pieces import WayPieces

_TILES_PER_DEGREE = 50
_MOST_TILES = 100
_STREET_M = 50  # from a place to the street that it is said to be on


class Tile:
    """The rows of the store's `pois` whose points are in one square. `places` are those of the rows `listed`."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self.rows: Ints = arrays["rows"]
        self.leads: Ints = arrays["leads"]  # the row that stands for the same place, often itself
        self.listed: Ints = arrays["listed"]  # an index into `rows`

    @cached_property
    def places(self) -> list[Place]:
        return [Place.from_dict(fields) for fields in json.loads(self._arrays["places"].tobytes())]

    @cached_property
    def _kind_sets(self) -> tuple[list[tuple[str, ...]], Ints]:
        numbers: dict[tuple[str, ...], int] = {}
        which = np.array([numbers.setdefault(place.kinds, len(numbers)) for place in self.places], int)
        return list(numbers), which

    def find(self, rows: Ints) -> tuple[Bools, Ints]:
        """Which of these rows the tile has, and their indexes into its own."""
        index = self.rows.searchsorted(rows)
        held = np.append(self.rows, -1)[index] == rows
        return held, index[held]

    def is_of(self, kinds: Sequence[Kind]) -> Bools:
        """For each of `places`."""
        sets, which = self._kind_sets
        return np.array([any(each.covers(ids) for each in kinds) for ids in sets], bool)[which]

    def first_of_each_kind(self, order: Ints) -> Ints:
        """Of the places in this order, those whose set of kinds has not come before."""
        return np.asarray(order[np.unique(self._kind_sets[1][order], return_index=True)[1]])

    def entrances(self, network: Network, edges: Ints) -> Entrances:
        """Those on these edges of a network. `place` is an index into `rows`."""
        place, street, along_m, step_m = (self._arrays[name] for name in Entrances._fields)
        rows = network.rows[edges]
        near = (rows >= street[:1]) & (rows <= street[-1:]) if len(street) else np.zeros(len(rows), bool)
        edges, first = edges[near], street.searchsorted(rows[near])
        counts = street.searchsorted(rows[near], side="right") - first
        held = ranges(first, counts)
        return Entrances(place[held], edges.repeat(counts), along_m[held], step_m[held])


def tiles_of(store: MapStore, rows: Ints, profile: Profile) -> list[Tile]:
    def load(key: int) -> Tile:
        return Tile(derived(store, f"places {_rules()} {key} {profile}", lambda: _build(store, key, profile)))

    return remembered(store, ("tiles", profile), np.unique(_tile_keys(store, rows)).tolist(), load, _MOST_TILES)


def places_in(store: MapStore, box: Box, kinds: Iterable[str] | None = None) -> list[Place]:
    """The open places that meet `box`, each once and without walks: all, or those of any of these kinds."""
    rows, wanted = store.pois.within(box), [kind(name) for name in kinds or ()]
    if wanted:
        rows = rows[rows_are(store, rows, wanted)]
    found = []
    for tile in tiles_of(store, rows, "walking"):
        held = np.isin(tile.rows[tile.listed], tile.leads[np.isin(tile.rows, rows)])
        found += [tile.places[number] for number in np.flatnonzero(held)]
    return found


def kinds_near(street_map: Map, point: LatLon, within_m: float) -> frozenset[str]:
    """The ids of the kinds that are mapped this near, as the crow flies."""
    box = Box.around(*point, within_m)
    pois = street_map.covering(box).pois
    return frozenset(name for tags in pois.distinct_tags(pois.within(box))[0] for name in kinds_of(tags))


def rows_are(store: MapStore, rows: Ints, kinds: Sequence[Kind]) -> Bools:
    """For rows of the store's `pois`, whether each is of any of these kinds."""
    tag_sets, which = store.pois.distinct_tags(rows)
    return np.array([any(each.covers(kinds_of(tags)) for each in kinds) for tags in tag_sets], bool)[which]


def locate(store: MapStore, place: Place, profile: Profile) -> tuple[Tile, int] | None:
    """The tile of the row that stands for a place, and its index there. None if it is no point of interest."""
    rows = store.pois.within(Box.around(place.lat, place.lon, 1))
    rows = rows[np.array(store.pois.osm_ids(rows), object) == place.osm_id][:1]
    for tile in tiles_of(store, rows, profile):
        lead = tile.leads[tile.rows.searchsorted(rows)]
        (home,) = tiles_of(store, lead, profile)
        return home, int(home.rows.searchsorted(lead[0]))
    return None


def entrances_of(network: Network, place: Place) -> Entrances:
    """Where a place is entered from this network. None for a street or a district, or if nothing leads to it."""
    found = locate(network.store, place, network.profile)
    if found is None:
        return Entrances(np.zeros(0, int), np.zeros(0, int), np.zeros(0), np.zeros(0))
    entrances = found[0].entrances(network, np.flatnonzero(network.original[::2] == 2 * np.arange(len(network))))
    return Entrances(*(column[entrances.place == found[1]] for column in entrances))


def _tile_keys(store: MapStore, rows: Ints) -> Ints:
    north, east = (np.floor((axis[rows] + 180) * _TILES_PER_DEGREE) for axis in (store.pois.lat, store.pois.lon))
    return np.asarray(north * 100_000 + east, np.int64)


@cache
def _rules() -> str:
    """Names the kinds and the code that tiles are made by, so that none in a cache outlives them."""
    folder = files(__package__)
    return digest(*sorted(file.read_bytes() for file in folder.iterdir() if file.name.endswith((".py", ".toml"))))


def _build(store: MapStore, key: int, profile: Profile) -> Arrays:
    south, west = (steps / _TILES_PER_DEGREE - 180 for steps in divmod(key, 100_000))
    square = Box.around([south, south + 1 / _TILES_PER_DEGREE], [west, west + 1 / _TILES_PER_DEGREE], 1)
    rows, frame = store.pois.within(square), Frame(square.centre)
    rows = rows[(_tile_keys(store, rows) == key) & (store.pois.values(rows, "highway") != "street_lamp")]
    around = store.pois.within(Box.around(square[::2], square[1::2], MERGE_REACH_M))
    leads = leading_rows(store, around, frame)
    # A place is entered wherever any of its parts is.
    is_part = np.isin(leads, rows)
    parts, owners = around[is_part], rows.searchsorted(leads[is_part])
    box = _box_of(store, parts, square.centre)
    network = Network.around(store, box, profile, frame)
    pieces, names = WayPieces(network), network.values("name")
    part, edge, along_m, step_m = find_entrances(network, pieces, parts)
    xy = frame.to_xy(store.pois.lat[rows], store.pois.lon[rows])
    streets = np.append(names, "")[pieces.roughly_nearest(xy, (names != "") & ~network.is_underground, _STREET_M)[1]]
    entrances = Entrances(owners[part], network.rows[edge], along_m, step_m)
    order = np.lexsort((along_m, edge))  # in which they are quickest to look up
    places = _places(store, rows, parts, owners, streets)
    return {
        "rows": rows,
        "leads": leads[around.searchsorted(rows)],
        "listed": np.array(list(places), int),
        "places": np.frombuffer(json.dumps(list(places.values())).encode(), np.uint8),
        **{name: column[order] for name, column in entrances._asdict().items()},
    }


def _box_of(store: MapStore, rows: Ints, centre: LatLon) -> Box:
    corners = store.pois.bounds[rows].reshape(-1, 2) / UNITS_PER_DEGREE
    return Box.around([centre.lat, *corners[:, 1]], [centre.lon, *corners[:, 0]], MAX_STEP_M)


def _places(store: MapStore, rows: Ints, parts: Ints, owners: Ints, streets: Objects) -> dict[int, dict[str, Any]]:
    """By index into `rows`. What a place's leading row doesn't say, another of its parts may."""
    pois, others = store.pois, dict[int, list[int]]()
    for part, owner in zip(parts.tolist(), owners.tolist(), strict=True):
        others.setdefault(owner, []).append(part)
    places, ids = {}, pois.osm_ids(rows)
    for number in sorted(others):
        row = int(rows[number])
        tag_sets = [pois.tags(part) for part in sorted(others[number], key=lambda part: part != row)]
        tag_sets = [tags for tags in tag_sets if not is_station_entrance(tags)] or tag_sets
        if kinds := tuple(dict.fromkeys(name for tags in tag_sets for name in kinds_of(tags))):
            tags = {key: value for tags in reversed(tag_sets) for key, value in tags.items()}
            point = LatLon(float(pois.lat[row]), float(pois.lon[row]))
            places[number] = place_from_tags(ids[number], tags, point, kinds, streets[number] or None).to_dict()
    return places
