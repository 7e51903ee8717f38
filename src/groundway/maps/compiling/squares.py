"""The map draws a square's outline alone. This joins it to the ways that run into it, and adds straight ways across."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import shapely

from groundway.core.geo.arrays import Bools, Floats, Ints, Objects, offsets_of, ranges
from groundway.core.geo.frame import Frame
from groundway.core.geo.sphere import LatLon
from groundway.maps.access import Trait, forward_bit
from groundway.maps.container import Arrays
from groundway.maps.grid import UNITS_PER_DEGREE

# A way is added only where the walk is otherwise this much longer, so that a square gains few metres of street.
_DETOUR_FACTOR, _DETOUR_M = 1.1, 10
_DRAWING_M = 0.5  # how exactly outlines are drawn
_LEAST_CORNER_M = 2  # a smaller bump in an outline is not worth turning at
_MOST_STOPS = 100  # of one square: the work grows with their cube
_OFF_GROUND = int(Trait.BRIDGE | Trait.TUNNEL | Trait.OWN_LEVEL)
_FIRST_NEW_NODE = 2**50  # past the ids of the map's own


class _Runs:
    """The columns of `street_runs`, by run and by vertex."""

    def __init__(self, columns: Arrays) -> None:
        self.node_ids, self._points, self._counts = columns["node_ids"], columns["points"], columns["count"]
        self.offsets = offsets_of(self._counts)
        self.walked = columns["access"] & 3 * forward_bit("walking") > 0
        self.on_ground = columns["traits"] & _OFF_GROUND == 0
        self.is_outline = self.walked & (columns["traits"] & Trait.SQUARE > 0)

    def vertices(self, runs: Ints) -> Ints:
        return ranges(self.offsets[runs], self._counts[runs])

    def run_of(self, vertices: Ints) -> Ints:
        return self.offsets.searchsorted(vertices, side="right") - 1

    def lon_lat(self, vertices: Ints) -> Floats:
        return np.asarray(self._points[vertices] / UNITS_PER_DEGREE)

    def boxes(self, runs: Ints) -> Objects:
        low, high = (end.reduceat(self._points, self.offsets[:-1])[runs] for end in (np.minimum, np.maximum))
        return np.asarray(shapely.box(*np.hstack([low, high]).T / UNITS_PER_DEGREE))

    def segments(self, runs: Ints) -> tuple[Ints, Objects]:
        """The first vertex of each, and its line."""
        first = ranges(self.offsets[runs], self._counts[runs] - 1)
        return first, shapely.linestrings(np.stack([self.lon_lat(first), self.lon_lat(first + 1)], axis=1))

    def enclosed(self, runs: Ints) -> Any:
        lines = shapely.linestrings(
            self.lon_lat(self.vertices(runs)), indices=np.arange(len(runs)).repeat(self._counts[runs])
        )
        return shapely.make_valid(shapely.build_area(shapely.union_all(lines)))

    def dead_ends(self) -> Ints:
        """The vertices at which a walked way on the ground stops, and no other goes on."""
        runs, in_order = np.flatnonzero(self.walked & self.on_ground), np.sort(self.node_ids)
        ends = np.append(self.offsets[runs], self.offsets[runs + 1] - 1)
        return ends[~np.isin(self.node_ids[ends], in_order[1:][in_order[1:] == in_order[:-1]])]


def with_ways_across(columns: Arrays, multipolygons: list[list[int]], solids: Iterable[Arrays]) -> Arrays:
    """Street runs, with more that have their squares' tags.

    `multipolygons` are the ways of each square that has several. `solids` are measured buildings and walls.
    """
    _join_crossing_ways(columns)
    runs = _Runs(columns)
    is_outline = runs.is_outline
    squares = [each for each in _squares(columns["osm_id"], is_outline, multipolygons) if is_outline[each].any()]
    if not squares:
        return columns
    shapes = np.array([runs.enclosed(square) for square in squares], object)
    tree, ends = shapely.STRtree(shapes), runs.dead_ends()
    end, holder = tree.query(shapely.points(runs.lon_lat(ends)), "within")
    ends_in, solids_in = _grouped(holder, ends[end]), _solids_in(tree, solids)
    touching = np.flatnonzero(np.isin(runs.node_ids, runs.node_ids[runs.vertices(np.concatenate(squares))]))
    runs_at = _grouped(runs.node_ids[touching], runs.run_of(touching))
    models, vertices = [], list[int]()
    for number in np.flatnonzero(shapely.area(shapes) > 0).tolist():
        square = squares[number]
        model = square[is_outline[square]][0]
        inner = np.array(ends_in[number] if runs.on_ground[model] else [], int)
        for pair in _across(runs, square, shapes[number], inner, runs_at, solids_in[number]):
            models.append(model)
            vertices += pair
    added = {name: column[vertices if name in ("node_ids", "points") else models] for name, column in columns.items()}
    added["count"][:] = 2
    return {name: np.concatenate([columns.pop(name), column]) for name, column in added.items()}


def _join_crossing_ways(columns: Arrays) -> None:
    """Adds a node wherever a way on the ground crosses a square's outline without one."""
    runs = _Runs(columns)
    sides, side_lines = runs.segments(np.flatnonzero(runs.is_outline & runs.on_ground))
    if not len(sides):
        return
    tree, is_slow = shapely.STRtree(side_lines), columns["traits"] & (Trait.FAST | Trait.MAYBE_FAST) == 0
    ways = np.flatnonzero(runs.walked & runs.on_ground & ~runs.is_outline & is_slow)
    steps, lines = runs.segments(ways[np.unique(tree.query(runs.boxes(ways))[0])])
    step, side = tree.query(lines, "crosses")
    lon_lat = np.tile(shapely.get_coordinates(shapely.intersection(lines[step], side_lines[side])), (2, 1))
    after, node_ids = np.append(steps[step], sides[side]), np.tile(_FIRST_NEW_NODE + np.arange(len(step)), 2)
    order = np.lexsort((np.hypot(*(lon_lat - runs.lon_lat(after)).T), after))
    columns["node_ids"] = np.insert(runs.node_ids, after[order] + 1, node_ids[order])
    columns["points"] = np.insert(columns["points"], after[order] + 1, np.rint(lon_lat[order] * UNITS_PER_DEGREE), 0)
    columns["count"] = columns["count"] + np.bincount(runs.run_of(after), minlength=len(runs.walked))


def _squares(way_ids: Ints, is_outline: Bools, multipolygons: list[list[int]]) -> list[Ints]:
    """The runs around each square."""
    is_member = np.isin(way_ids, [way for ways in multipolygons for way in ways])
    runs_of = _grouped(way_ids[is_member], np.flatnonzero(is_member))
    several = [np.array([run for way in ways for run in runs_of[way]], int) for ways in multipolygons]
    return [*several, *np.flatnonzero(is_outline & ~is_member)[:, None]]


def _solids_in(squares: shapely.STRtree, parts: Iterable[Arrays]) -> defaultdict[int, list[Any]]:
    found = defaultdict[int, list[Any]](list)
    for part in parts:
        starts = offsets_of(part["wkb_size"])
        for row, square in squares.query(shapely.box(*part["bounds"].T / UNITS_PER_DEGREE)).T.tolist():
            found[square].append(part["wkb"][starts[row] : starts[row + 1]].tobytes())
    return found


def _across(
    runs: _Runs, square: Ints, shape: Any, inner: Ints, runs_at: dict[int, list[int]], solids: list[bytes]
) -> Iterator[tuple[int, int]]:
    """The pairs of vertices to join in one square. `inner` are the dead ends in it."""
    outline, own = runs.vertices(square), set(square.tolist())
    outline = outline[np.unique(runs.node_ids[outline], return_index=True)[1]]
    met = [[run for run in runs_at[node] if runs.walked[run] and run not in own] for node in runs.node_ids[outline]]
    is_way_in = np.array(list(map(bool, met)))
    ways_in = np.append(outline[is_way_in], inner)
    if len(ways_in) < 2:
        return
    frame = Frame(LatLon(*runs.lon_lat(outline[0])[::-1]))
    shape, others = frame.project(shape), outline[~is_way_in]
    corners = others[_is_turned_at(shape, frame.to_xy(*runs.lon_lat(others).T[::-1]))]
    stops = np.append(ways_in, corners)[:_MOST_STOPS]
    walk_m = _drawn_m(runs, np.array(sorted(own.union(*met, runs.run_of(inner).tolist()))), stops, frame)
    xy = frame.to_xy(*runs.lon_lat(stops).T[::-1])
    apart_m = np.linalg.norm(xy[:, None] - xy, axis=2)
    if not (walk_m > _DETOUR_FACTOR * apart_m + _DETOUR_M)[: len(ways_in), : len(ways_in)].any():
        return
    straight_m = _in_sight_m(xy, apart_m, shape, frame.project(shapely.from_wkb(solids)), walk_m)
    for first, last in _short_cuts(walk_m, straight_m, len(ways_in)):
        yield stops[first], stops[last]


def _is_turned_at(shape: Any, xy: Floats) -> Bools:
    """Whether each point of an outline is a corner that juts into the square."""
    corners = shapely.extract_unique_points(shapely.simplify(shape, _LEAST_CORNER_M))
    points = shapely.points(xy)
    is_on_hull = shapely.dwithin(shapely.convex_hull(shape).boundary, points, _LEAST_CORNER_M)
    return np.asarray(shapely.dwithin(corners, points, 1e-3) & ~is_on_hull)


def _in_sight_m(xy: Floats, apart_m: Floats, shape: Any, solids: Objects, walk_m: Floats) -> Floats:
    """Between each two points; infinite if the line saves nothing, leaves the square, or meets a building or a wall."""
    first, last = np.nonzero(np.triu(apart_m < walk_m - _DRAWING_M))
    # A line may begin at a gate, or at a building's corner.
    trim = (xy[last] - xy[first]) * (_DRAWING_M / np.maximum(apart_m[first, last], 4 * _DRAWING_M))[:, None]
    lines = shapely.linestrings(np.stack([xy[first] + trim, xy[last] - trim], axis=1))
    shapely.prepare(shape := shape.buffer(_DRAWING_M, quad_segs=1))
    inside = np.flatnonzero(shapely.contains_properly(shape, lines))
    walls = np.where(shapely.get_dimensions(solids) == 2, shapely.boundary(solids), solids)
    clear = np.delete(inside, shapely.STRtree(lines[inside]).query(walls, "intersects")[1])
    is_clear = np.zeros(apart_m.shape, bool)
    is_clear[first[clear], last[clear]] = True
    return np.where(is_clear | is_clear.T, apart_m, np.inf)


def _drawn_m(runs: _Runs, drawn: Ints, stops: Ints, frame: Frame) -> Floats:
    """The walk between each two stops along the runs that are `drawn`."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    vertices = runs.vertices(drawn)
    nodes, first_at, node = np.unique(runs.node_ids[vertices], return_index=True, return_inverse=True)
    xy = frame.to_xy(*runs.lon_lat(vertices[first_at]).T[::-1])
    tails, heads = np.unique(np.stack([node[:-1], node[1:]])[:, np.diff(runs.run_of(vertices)) == 0], axis=1)
    graph = csr_array((np.hypot(*(xy[tails] - xy[heads]).T), (tails, heads)), shape=(len(nodes), len(nodes)))
    wanted = nodes.searchsorted(runs.node_ids[stops])
    return np.asarray(dijkstra(graph, directed=False, indices=wanted)[:, wanted])


def _short_cuts(walk_m: Floats, straight_m: Floats, ways_in: int) -> Iterator[tuple[int, int]]:
    """Few straight lines that leave no long detour between any of the first `ways_in` stops: a greedy spanner."""
    from scipy.sparse.csgraph import floyd_warshall

    best_m, previous = floyd_warshall(np.minimum(walk_m, straight_m), return_predecessors=True)
    allowed_m = _DETOUR_FACTOR * best_m + _DETOUR_M
    pairs = np.argwhere(np.triu(walk_m > allowed_m)[:ways_in, :ways_in])
    for start, end in pairs[np.argsort(best_m[tuple(pairs.T)], kind="stable")].tolist():
        at = end
        while at != start and walk_m[start, end] > allowed_m[start, end]:
            before = previous[start, at]
            if straight_m[before, at] < walk_m[before, at] - _DRAWING_M:
                by_line_m = walk_m[:, before, None] + straight_m[before, at] + walk_m[at]
                walk_m = np.minimum(walk_m, np.minimum(by_line_m, by_line_m.T))
                yield before, at
            at = before


def _grouped(keys: Ints, values: Ints) -> defaultdict[int, list[int]]:
    groups = defaultdict[int, list[int]](list)
    for key, value in zip(keys.tolist(), values.tolist(), strict=True):
        groups[key].append(value)
    return groups
