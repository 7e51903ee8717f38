"""What the map says of a network's ways and of what lies beside them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import shapely

from groundway.core.geo.arrays import Bools, Floats, Ints, Objects, ranges
from groundway.core.geo.frame import Box
from groundway.core.geo.lines import distances_to_line, nearest_on_segments
from groundway.graph.network import Network
from groundway.graph.relief import Relief
from groundway.graph.search import Path
from groundway.maps.access import ROAD_CLASSES, STEEPEST_RAMP, Tags, Trait
from groundway.maps.heights import Heights
from groundway.maps.store import MapStore
from groundway.maps.themes import area_kind
from groundway.places.along_ways.features import feature
from groundway.places.along_ways.way_tags import HAS_FEATURE
from groundway.places.duplicates import leading_rows
from groundway.places.kinds import kind, kinds_of
from groundway.places.memo import remembered
from groundway.places.way_pieces import point_tree

PLACE_REACH_M = 30.0
_AREA_REACH_M = {"water": 50.0, "beach": 20.0, "green": 30.0}
_TRAFFIC_REACH_M = 25.0
_SMALLEST_WATER_M2 = 500.0  # anything smaller is a fountain or a tank
_SMALLEST_GROUNDS_M2 = 400.0  # the middle of anything smaller is within a few metres of its walls
_BUSY_CLASSES = ROAD_CLASSES.index("tertiary")  # this class and those before it
_EDGE_PIECE_M = 20.0
_FINE_PIECE_M = 8.0
_MOST_PIECES = 400_000

IsNear = Callable[[Floats], Bools]


@dataclass(frozen=True)
class Pieces:
    """Lines cut into short straight pieces. `line` says which line each came from."""

    start: Floats
    end: Floats
    line: Ints

    @classmethod
    def of(cls, vertices: Floats, offsets: Ints, longest_m: float) -> "Pieces":
        first = ranges(offsets[:-1], np.diff(offsets) - 1)
        line = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets) - 1)
        start, step = vertices.take(first, axis=0), np.diff(vertices, axis=0).take(first, axis=0)
        length_m = np.hypot(step[:, 0], step[:, 1])
        counts = (length_m // max(longest_m, length_m.sum() / _MOST_PIECES)).astype(np.intp) + 1
        step = np.repeat(step / counts[:, None], counts, axis=0)
        start = np.repeat(start, counts, axis=0) + step * ranges(np.zeros_like(counts), counts)[:, None]
        return cls(start, start + step, np.repeat(line, counts))

    @cached_property
    def middle(self) -> Floats:
        return (self.start + self.end) / 2

    @cached_property
    def length_m(self) -> Floats:
        return np.asarray(np.hypot(*(self.end - self.start).T))

    def lines_near(self, points: Floats, reach_m: float) -> tuple[Ints, Ints]:
        """Every line and point that are within `reach_m` of each other, some more than once."""
        if not len(points) or not len(self.line):
            return np.zeros(0, np.intp), np.zeros(0, np.intp)
        wide_m = reach_m + self.length_m.max() / 2
        pairs = point_tree(self.middle).sparse_distance_matrix(point_tree(points), wide_m, output_type="ndarray")
        piece, point = pairs["i"], pairs["j"]
        near = nearest_on_segments(points[point], self.start[piece], self.end[piece])[0] <= reach_m
        return self.line[piece[near]], point[near]


@dataclass(frozen=True)
class Places:
    """Points of places, each with its row of the store's `pois`. Those with the same `item` count once."""

    rows: Ints
    xy: Floats
    item: Ints

    def near(self, line: Floats) -> Ints:
        """Which of them a line passes."""
        low, high = line.min(axis=0) - PLACE_REACH_M, line.max(axis=0) + PLACE_REACH_M
        around = np.flatnonzero(((self.xy >= low) & (self.xy <= high)).all(axis=1))
        return around[distances_to_line(self.xy[around], line) <= PLACE_REACH_M]

    def count(self, line: Floats) -> int:
        return len(np.unique(self.item[self.near(line)]))


class Surroundings:
    """Measures features on the edges and paths of a network, from what the map has in `box`."""

    def __init__(self, network: Network, box: Box, heights: Heights | None = None) -> None:
        self.network, self._store, self._frame, self._box = network, network.store, network.frame, box
        self._heights = heights
        self._leads: dict[int, int] = {}
        self._places: dict[tuple[str, ...], Places] = {}
        self._nearness: dict[str, IsNear] = {}

    @cached_property
    def relief(self) -> Relief | None:
        return Relief(self.network, self._heights) if self._heights else None

    def places(self, *names: str) -> Places:
        """The places that any of these features counts. One with grounds is passed anywhere along their outline."""
        if names not in self._places:
            pois, wanted = self._store.pois, tuple(each for name in names for each in feature(name).kinds)
            rows = pois.within(self._box)
            kinds = _kinds_of_rows(self._store, rows)
            kept = np.array([_counts(its, wanted) for its in kinds], bool)
            rows, kinds = rows[kept], kinds[kept]
            same = self._leads_of(rows) if wanted else [its[0] for its in kinds]
            wide = np.flatnonzero(pois.area_m2[rows] > _SMALLEST_GROUNDS_M2)
            outlines = shapely.segmentize(self._frame.project(pois.geometries(rows[wide])), _EDGE_PIECE_M)
            outline_xy, of_wide = shapely.get_coordinates(outlines, return_index=True)
            owner = np.concatenate([np.arange(len(rows)), wide[of_wide]])
            xy = np.vstack([self._frame.to_xy(pois.lat[rows], pois.lon[rows]), outline_xy])
            self._places[names] = Places(rows[owner], xy, np.unique(same, return_inverse=True)[1][owner])
        return self._places[names]

    def pieces(self, edges: Ints) -> Pieces:
        return Pieces.of(*self.network.vertices(edges), _EDGE_PIECE_M)

    def shares(self, name: str, edges: Ints, pieces: Pieces | None = None) -> Floats:
        """How much of each edge has a feature, from 0 to 1. Pass the edges' `pieces` if they are at hand."""
        if name == "steep" and self.relief:
            measured = self.relief.mean_over_arcs(lambda slope: 1.0 * (np.abs(slope) > STEEPEST_RAMP))[2 * edges]
            return np.maximum(measured, self.tagged(HAS_FEATURE[name], edges))
        if name in HAS_FEATURE:
            return self.tagged(HAS_FEATURE[name], edges)
        pieces = pieces or self.pieces(edges)
        if feature(name).measure == "places":
            passing = pieces.lines_near(self.places(name).xy, PLACE_REACH_M)[0]
            return (np.bincount(passing, minlength=len(edges)) > 0).astype(float)
        holds = self._holds(name, pieces.middle, edges[pieces.line])
        whole_m = np.bincount(pieces.line, pieces.length_m, len(edges))
        return np.asarray(np.bincount(pieces.line, pieces.length_m * holds, len(edges)) / np.maximum(whole_m, 1e-9))

    def tagged(self, holds: Callable[[Tags], bool], edges: Ints) -> Floats:
        """1 for each edge whose tags pass a test, else 0."""
        tag_sets, which = self._store.streets.distinct_tags(self.network.rows[edges])
        return np.array([holds(tags) for tags in tag_sets], float)[which]

    def is_barred_by(self, name: str) -> Bools:
        """The edges that excluding a feature closes. A raster's slopes are too rough to close a street by."""
        edges = np.arange(len(self.network))
        return (self.tagged(HAS_FEATURE[name], edges) if name in HAS_FEATURE else self.shares(name, edges)) > 0

    def amount(self, name: str, path: Path) -> float:
        """How many places a path passes, or for how many metres it has a feature."""
        if feature(name).measure == "places":
            return self.places(name).count(path.xy)
        if name in HAS_FEATURE:
            return float(self.shares(name, path.edges) @ path.metres)
        pieces = Pieces.of(path.xy, np.array([0, len(path.xy)]), _FINE_PIECE_M)
        weights = pieces.length_m * path.length_m / max(pieces.length_m.sum(), 1e-9)
        on_arc = np.searchsorted(np.cumsum(path.metres)[:-1], np.cumsum(weights) - weights / 2)
        return float(weights @ self._holds(name, pieces.middle, path.edges[on_arc]))

    def _leads_of(self, rows: Ints) -> list[int]:
        """The row that stands for each row's place. A pooled wish has worked them out for its parts."""
        if not self._leads.keys() >= set(rows.tolist()):
            self._leads |= zip(rows.tolist(), leading_rows(self._store, rows, self._frame).tolist(), strict=True)
        return [self._leads[row] for row in rows.tolist()]

    def _holds(self, name: str, points: Floats, edges: Ints) -> Bools:
        """Whether a feature of the surroundings holds at points on these edges."""
        if name not in self._nearness:
            self._nearness[name] = self._near_traffic() if name == "quiet" else self._near_areas(name)
        near = self._nearness[name](points) & (self.network.traits[edges] & int(Trait.TUNNEL) == 0)
        return np.asarray(~near & (self.network.road_class[edges] > _BUSY_CLASSES) if name == "quiet" else near)

    def _near_traffic(self) -> IsNear:
        streets = self._store.streets
        rows = streets.within(self._box)
        rows = rows[(streets.road_class[rows] <= _BUSY_CLASSES) & (streets.traits[rows] & int(Trait.TUNNEL) == 0)]
        lat, lon, offsets = streets.points(rows)
        return _near_points(Pieces.of(self._frame.to_xy(lat, lon), offsets, _FINE_PIECE_M).middle, _TRAFFIC_REACH_M)

    def _near_areas(self, name: str) -> IsNear:
        areas = self._store.areas
        rows = areas.within(self._box)
        tag_sets, which = areas.distinct_tags(rows)
        kinds = np.array([_kind_of_area(tags) for tags in tag_sets], str)[which]
        kinds[(kinds == "water") & (areas.area_m2[rows] > 0) & (areas.area_m2[rows] < _SMALLEST_WATER_M2)] = ""
        tests = [
            _near_shapes(self._frame.project(areas.geometries(rows[kinds == kind])), _AREA_REACH_M[kind])
            for kind in (("water", "beach") if name == "water" else (name,))
        ]
        return lambda points: np.any([is_near(points) for is_near in tests], axis=0)


@lru_cache(maxsize=20_000)
def _counts(kinds: tuple[str, ...], wanted: tuple[str, ...]) -> bool:
    return any(kind(name).covers(kinds) for name in wanted) if wanted else bool(kinds)


def _kinds_of_rows(store: MapStore, rows: Ints) -> Objects:
    """Remembered, since working them out is a third of a route's time."""
    return np.fromiter(remembered(store, "kinds", rows.tolist(), lambda row: kinds_of(store.pois.tags(row))), object)


def _kind_of_area(tags: Tags) -> str:
    """Culverts and dry beds are no water to walk by, a bay's outline may cross land, and one tree is no greenery."""
    hidden = tags.get("tunnel", "no") != "no" or tags.get("intermittent") == "yes" or tags.get("covered") == "yes"
    kind = "" if hidden or tags.get("natural") in ("tree", "bay") else area_kind(tags) or ""
    return "water" if kind in ("coast", "river") else kind


def _near_shapes(shapes: Objects, reach_m: float) -> IsNear:
    """Within reach of an outline, or inside it. A narrow shape has no inside that is out of reach."""
    parts = shapely.get_parts(shapes)
    filled = shapely.get_dimensions(parts) == 2
    outlines = np.concatenate([shapely.get_rings(parts[filled]), parts[shapely.get_dimensions(parts) == 1]])
    offsets = np.concatenate([[0], np.cumsum(shapely.get_num_coordinates(outlines))])
    near_outline = _near_points(Pieces.of(shapely.get_coordinates(outlines), offsets, _FINE_PIECE_M).middle, reach_m)
    wide = parts[filled & (shapely.area(parts) > np.pi * reach_m**2)]
    shapely.prepare(wide)

    def is_near(points: Floats) -> Bools:
        near = near_outline(points)
        far = np.flatnonzero(~near)
        far = far[points[far, 0].argsort()]
        x, y = points[far].T
        for shape, (west, south, east, north) in zip(wide, shapely.bounds(wide), strict=True):
            strip = np.arange(*x.searchsorted([west, east]))
            strip = strip[(y[strip] > south) & (y[strip] < north)]
            near[far[strip]] |= shapely.contains_xy(shape, x[strip], y[strip])
        return near

    return is_near


def _near_points(targets: Floats, reach_m: float) -> IsNear:
    tree = point_tree(targets)
    return lambda points: np.isfinite(tree.query(points, distance_upper_bound=reach_m)[0])
