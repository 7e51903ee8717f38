"""The compiled map: flat, memory-mapped tables, sorted by place."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from groundway.core.geo.arrays import Floats, Ints, Objects, offsets_of, ranges
from groundway.core.geo.frame import Box
from groundway.core.text import plain_name
from groundway.maps.access import Tags
from groundway.maps.container import Arrays, read_container
from groundway.maps.grid import UNITS_PER_DEGREE, rows_within
from groundway.maps.themes import name_code, plain_names

STORE_VERSION = 5  # raise it whenever the arrays or the rules behind them change: old caches are then rebuilt
OSM_CREDIT = "© OpenStreetMap contributors, ODbL"
OSM_TYPES = ("node", "way", "relation")
Recipe = tuple[Callable[..., "MapStore"], tuple[Any, ...]]  # how another process gets the same store


@dataclass(frozen=True)
class MapInfo:
    source: str  # the extract's file name, or "Overpass"
    sha256: str
    bounds: Box  # what the extract says that it covers, else the extent of its streets
    data_date: str | None
    counts: dict[str, int]
    credit: str = OSM_CREDIT


class TagSets:
    """Each distinct set of tags once, as keys and values with a null between each two; decoded on demand."""

    def __init__(self, arrays: Arrays) -> None:
        self._text, self._offsets = arrays["tags.text"], arrays["tags.offsets"]
        self.get = lru_cache(maxsize=100_000)(self._decode)

    def _decode(self, number: int) -> Tags:
        words = self._text[self._offsets[number] : self._offsets[number + 1]].tobytes().decode().split("\0")
        return dict(zip(words[::2], words[1::2], strict=False))


class Table:
    """What streets and features share. A row is an index into any of the table's arrays."""

    def __init__(self, arrays: Arrays, name: str, tag_sets: TagSets) -> None:
        self._columns = {key.partition(".")[2]: array for key, array in arrays.items() if key.startswith(f"{name}.")}
        self._tag_sets = tag_sets
        self.osm_id: Ints = self._columns["osm_id"]
        self.bounds: Ints = self._columns["bounds"]  # west, south, east, north, in 1e-7 degrees

    def __len__(self) -> int:
        return len(self.osm_id)

    def within(self, box: Box) -> Ints:
        """The rows whose bounding boxes meet `box`."""
        rows = rows_within(self._columns["cell"], self.bounds, box)
        if (added := self._columns.get("added_cell")) is not None:
            first = len(self) - len(added)
            rows = np.append(rows, first + rows_within(added, self.bounds[first:], box))
        return self._present(rows)

    def tags(self, row: int) -> Tags:
        return self._tag_sets.get(int(self._columns["tag_set"][row]))

    def distinct_tags(self, rows: Ints) -> tuple[list[Tags], Ints]:
        """The distinct tag sets among `rows`, and which one each row has: judge each set once, then index."""
        numbers, which = np.unique(self._columns["tag_set"][rows], return_inverse=True)
        return [self._tag_sets.get(number) for number in numbers.tolist()], which

    def values(self, rows: Ints, key: str) -> Objects:
        """One tag's value for each row; "" where it is absent."""
        tag_sets, which = self.distinct_tags(rows)
        return np.array([tags.get(key, "") for tags in tag_sets], object)[which]

    def named(self, name: str) -> Ints:
        """The rows with this name, or this English or alternative name, ignoring case and accents."""
        plain, codes = plain_name(name), self._columns["name_index.code"]
        code = np.uint32(name_code(plain))
        rows = self._columns["name_index.row"][codes.searchsorted(code) : codes.searchsorted(code, side="right")]
        return self._present(np.array([row for row in rows.tolist() if plain in plain_names(self.tags(row))], np.int64))

    def _present(self, rows: Ints) -> Ints:
        """Less those that a scenario has closed or replaced."""
        return rows[~np.isin(rows, self._columns["removed"])] if "removed" in self._columns else rows


class Streets(Table):
    """Edges: roads, paths, rails and ferry ways, split at every shared node. `osm_id` is the way's."""

    def __init__(self, arrays: Arrays, tag_sets: TagSets) -> None:
        super().__init__(arrays, "streets", tag_sets)
        self.nodes: Ints = self._columns["nodes"]  # OSM ids of the first and the last node
        self.length_m: Floats = self._columns["length_m"]
        self.headings_deg: Floats = self._columns["headings_deg"]  # into the edge, from its first and its last node
        self.access: Ints = self._columns["access"]  # see access.forward_bit
        self.shut: Ints = self._columns["shut"]  # forward bits: can't pass the first node; backward bits: the last
        self.mainland: Ints = self._columns["mainland"]  # forward bits: it leads somewhere; backward bits: is led to
        self.road_class: Ints = self._columns["road_class"]  # an index into access.ROAD_CLASSES
        self.traits: Ints = self._columns["traits"]  # access.Trait
        self.max_speed_kmh: Ints = self._columns["max_speed_kmh"]
        self.street_code: Ints = self._columns["street_code"]  # equal for equal names; 0 if unnamed

    def points(self, rows: Ints) -> tuple[Floats, Floats, Ints]:
        """Latitudes and longitudes of the rows' vertices, end to end, and the offset at which each row starts."""
        starts = self._columns["offsets"][rows]
        counts = self._columns["offsets"][rows + 1] - starts
        lon_lat = self._columns["points"].take(ranges(starts, counts), axis=0) / UNITS_PER_DEGREE
        return lon_lat[:, 1], lon_lat[:, 0], offsets_of(counts)

    def ends(self, rows: Ints) -> tuple[Floats, Floats]:
        """Latitudes and longitudes of each row's first and last vertex, in turn."""
        offsets = self._columns["offsets"]
        lon_lat = self._columns["points"][np.column_stack([offsets[rows], offsets[rows + 1] - 1]).ravel()]
        return lon_lat[:, 1] / UNITS_PER_DEGREE, lon_lat[:, 0] / UNITS_PER_DEGREE

    def chained_points(self, rows: Ints, against: Ints) -> tuple[Floats, Floats, Ints]:
        """As `points`, for rows that are travelled in turn, some `against` their way. Each junction comes once."""
        starts = self._columns["offsets"][rows]
        counts = self._columns["offsets"][rows + 1] - starts - 1
        offsets, direction = offsets_of(counts), 1 - 2 * against
        origins = starts + against * counts - direction * offsets[:-1]
        counts[-1] += 1
        vertices = origins.repeat(counts) + direction.repeat(counts) * np.arange(offsets[-1] + 1)
        lon_lat = self._columns["points"].take(vertices, axis=0) / UNITS_PER_DEGREE
        return lon_lat[:, 1], lon_lat[:, 0], offsets

    def geometries(self, rows: Ints) -> Objects:
        """Shapely lines, in longitude and latitude."""
        import shapely

        lat, lon, offsets = self.points(rows)
        return np.asarray(shapely.linestrings(lon, lat, indices=np.repeat(np.arange(len(rows)), np.diff(offsets))))


class Features(Table):
    """Points, lines and polygons. `lat` and `lon` are a building's centroid, or a point on any other feature."""

    def __init__(self, arrays: Arrays, name: str, tag_sets: TagSets) -> None:
        super().__init__(arrays, name, tag_sets)
        self.lat: Floats = self._columns["lat"]
        self.lon: Floats = self._columns["lon"]
        self.area_m2: Floats = self._columns["area_m2"]
        self.osm_type: Ints = self._columns["osm_type"]  # an index into OSM_TYPES

    def osm_ids(self, rows: Ints) -> list[str]:
        """Such as "node/123"."""
        pairs = zip(self.osm_type[rows].tolist(), self.osm_id[rows].tolist(), strict=True)
        return [f"{OSM_TYPES[kind]}/{number}" for kind, number in pairs]

    def geometries(self, rows: Ints) -> Objects:
        """Valid Shapely geometries, in longitude and latitude."""
        import shapely

        blob = self._columns["wkb"].data
        records = [bytes(blob[start:end]) for start, end in self._columns["wkb_span"][rows].tolist()]
        return np.asarray(shapely.from_wkb(np.array(records, object)))


@dataclass(frozen=True)
class Bans:
    """Sequences of arcs that turn restrictions forbid, in order of their first. An arc is `2 * row + against`."""

    first: Ints
    offsets: Ints
    arcs: Ints
    modes: Ints  # the forward bits of those who are bound

    @classmethod
    def of(cls, bans: Iterable[tuple[tuple[int, ...], int]]) -> "Bans":
        ordered = sorted(set(bans))
        offsets = offsets_of(np.array([len(arcs) for arcs, _ in ordered], np.int64))
        flat = np.array([arc for arcs, _ in ordered for arc in arcs], np.int64)
        return cls(flat[offsets[:-1]], offsets, flat, np.array([modes for _, modes in ordered], np.uint32))

    def starting_on(self, rows: Ints) -> Ints:
        if not len(rows) or not len(self.first):
            return np.zeros(0, np.int64)
        bound = rows[self.first.take(self.first.searchsorted(2 * rows), mode="clip") >> 1 == rows]
        starts = self.first.searchsorted(2 * bound)
        return ranges(starts, self.first.searchsorted(2 * bound + 2) - starts)


class MapStore:
    """`pois` holds more than a brief counts: also sights, transit stops and street lamps."""

    def __init__(self, path: Path) -> None:
        arrays, facts = read_container(path)
        self.path, self.info = path, _info(facts)
        self.is_changed = False  # by a scenario
        self.notes: tuple[str, ...] = ()  # on what that did
        self.derived: dict[str, Arrays] = {}  # see cache.derived
        self._recipe: Recipe = (MapStore, (path,))
        self._use(arrays)

    def __reduce__(self) -> Recipe:
        return self._recipe

    def with_arrays(self, arrays: Arrays, notes: tuple[str, ...], recipe: Recipe) -> "MapStore":
        changed = MapStore(self.path)
        changed._recipe = recipe
        changed.is_changed, changed.notes, changed.derived = True, notes, {}
        changed._use(arrays)
        return changed

    def _use(self, arrays: Arrays) -> None:
        self.arrays, tag_sets = arrays, TagSets(arrays)
        self.streets = Streets(arrays, tag_sets)
        self.pois = Features(arrays, "pois", tag_sets)
        self.buildings = Features(arrays, "buildings", tag_sets)
        self.areas = Features(arrays, "areas", tag_sets)  # see themes.area_kind
        self.places = Features(arrays, "places", tag_sets)  # named places and administrative boundaries
        self.barriers = Features(arrays, "barriers", tag_sets)  # walls, fences and cliffs, and gates
        self.addresses = Features(arrays, "addresses", tag_sets)  # those that are in no other table
        self.cut_nodes: Ints = arrays["cut_nodes"]  # sorted ids of the nodes where a street leaves the extract
        self.bans = Bans(**{name: arrays[f"bans.{name}"] for name in Bans.__annotations__})


def _info(facts: dict[str, Any]) -> MapInfo:
    return MapInfo(facts["source"], facts["sha256"], Box(*facts["bounds"]), facts["data_date"], facts["counts"])
