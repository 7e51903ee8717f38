"""What a straight step off the network can't cross: water, railways, expressways, walls, fences and cliffs."""

from typing import Any

import numpy as np
import shapely

from groundway.core.geo.arrays import Bools, Floats, Ints, Objects, offsets_of, ranges
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.lines import nearest_on_segments
from groundway.graph.network import Network
from groundway.maps.access import ROAD_CLASSES, Tags, Trait, barrier_bits, forward_bit
from groundway.maps.store import MapStore
from groundway.maps.themes import area_kind
from groundway.places.way_pieces import PIECE_M, PieceGrid, point_tree

CLEAR, OWN_FENCE, BLOCKED = range(3)
_POND_M2 = 500  # smaller water is walked around
_PAST_END_M, _PAST_DOOR_M = 0.5, 0.01
_ROUNDING_M = 0.001  # a door on the very end of a wall is on it, whatever the plane
_STEPS_AT_ONCE = 2000  # bounds the memory of their pairs with walls
_TOUCH_M = 0.3  # a path drawn along a wall is on both of its sides


class Obstacles:
    """Those around some points on a plane."""

    def __init__(self, network: Network, points: Floats, within_m: float) -> None:
        store, frame = network.store, network.frame
        box = Box.around(*frame.to_lat_lon(points if len(points) else np.zeros((1, 2))), within_m)
        expressways, rails = _transport_rows(store, box)
        lines = frame.project(store.streets.geometries(np.concatenate([rails, expressways])))
        self._shapes = np.concatenate([lines, _water(store, box, frame)])
        self._rail_count = len(rails)
        rows = store.barriers.within(box)
        shapes = frame.project(store.barriers.geometries(rows))
        dimensions = shapely.get_dimensions(shapes)
        # Walls are numbered on from the other shapes.
        self._outlines = _Outlines(np.concatenate([self._shapes, shapes[dimensions > 0]]))
        tag_sets, which = store.barriers.distinct_tags(rows[dimensions == 0])
        is_open = np.array([not barrier_bits(tags) & forward_bit(network.profile) for tags in tag_sets], bool)[which]
        self._gates, self._wall_lines = (
            shapely.get_coordinates(shapes[dimensions == 0][is_open]),
            shapes[dimensions == 1],
        )

    def gates(self, points: Floats, within_m: float) -> Floats:
        """Where walls and fences open, or end: all that are this near to any of the points, and some others."""
        return np.vstack([self._gates, self._past_free_ends(points, within_m + 2 * _PAST_END_M)])

    def hindrance(self, start: Floats, end: Floats, own_m: Floats, to_rails: Bools) -> Ints:
        """For each step: CLEAR, BLOCKED, or OWN_FENCE if it meets a wall only within `own_m` of its end.

        Rails don't block a step `to_rails`, such as to a station.
        """
        blocks = (slice(first, first + _STEPS_AT_ONCE) for first in range(0, len(start) + 1, _STEPS_AT_ONCE))
        return np.concatenate([self._hindrance(start[at], end[at], own_m[at], to_rails[at]) for at in blocks])

    def _hindrance(self, start: Floats, end: Floats, own_m: Floats, to_rails: Bools) -> Ints:
        levels, length_m = np.full(len(start), CLEAR), np.hypot(*(end - start).T)
        real = np.flatnonzero(length_m > _TOUCH_M)
        heading = (end - start)[real] / length_m[real, None]
        start, end, length_m = start[real] + _TOUCH_M * heading, end[real], length_m[real] - _TOUCH_M
        step, shape, met_m, crossed_m = self._outlines.met(start, heading, length_m + _PAST_DOOR_M)
        is_wall = shape >= len(self._shapes)
        levels[real[step[is_wall]]] = OWN_FENCE
        short_m = np.where(is_wall, own_m[real[step]], -_PAST_DOOR_M)
        tested_m = np.where(length_m[step] > short_m, length_m[step] - short_m, -np.inf)
        crosses = crossed_m <= tested_m
        # Along a wall, or right by its corner, only exact arithmetic tells.
        close = np.flatnonzero((met_m <= tested_m) & ~crosses)
        stop = end[step[close]] - short_m[close, None] * heading[step[close]]
        lines = shapely.linestrings(np.stack([start[step[close]], stop], axis=1))
        crosses[close] = shapely.intersects(self._outlines.lines[shape[close]], lines)
        levels[real[step[is_wall & crosses]]] = BLOCKED
        others = ~is_wall & crosses & ~(to_rails[real[step]] & (shape < self._rail_count))
        step, shapes = step[others], self._shapes[shape[others]]
        # A step that begins or ends in it (a pier, a houseboat, a marina) doesn't cross it.
        inside = [shapely.intersects_xy(shapes, xy[step]) for xy in (start, end)]
        levels[real[step[~inside[0] & ~inside[1]]]] = BLOCKED
        return levels

    def _past_free_ends(self, points: Floats, within_m: float) -> Floats:
        """A point just past each end of a line that no other wall goes on from."""
        lines = self._wall_lines
        lines = lines[(shapely.get_type_id(lines) == shapely.GeometryType.LINESTRING) & ~shapely.is_closed(lines)]
        xy, offsets = shapely.get_coordinates(lines), offsets_of(shapely.get_num_coordinates(lines))
        tips = np.column_stack([offsets[:-1], offsets[1:] - 1])
        ends, inner = xy[tips.ravel()], xy[np.add(tips, [1, -1]).ravel()]
        is_near = np.isfinite(point_tree(points).query(ends, distance_upper_bound=within_m)[0])
        ends, inner = ends[is_near], inner[is_near]
        end, shape = self._outlines.near(ends, 2 * _PAST_END_M)
        free = np.bincount(end[shape >= len(self._shapes)], minlength=len(ends)) == 1
        ends, outward = ends[free], (ends - inner)[free]
        return np.asarray(ends + _PAST_END_M * outward / np.maximum(np.hypot(*outward.T), 1e-9)[:, None])


class _Outlines:
    """Lines, and the edges of areas, as segments. Arrays test a city's steps several times as fast as shapes do."""

    def __init__(self, shapes: Objects) -> None:
        self.lines, is_area = shapes.copy(), shapely.get_dimensions(shapes) == 2
        self.lines[is_area] = shapely.boundary(shapes[is_area])
        parts, owner = shapely.get_parts(self.lines, return_index=True)
        xy, line = shapely.get_coordinates(parts, return_index=True)
        first = np.flatnonzero(line[1:] == line[:-1])
        spans = np.diff(xy, axis=0)[first]
        counts = (np.hypot(*spans.T) // PIECE_M).astype(int) + 1
        # A long segment is listed once for each of its pieces.
        first, shares = first.repeat(counts), (ranges(0 * counts, counts) + 0.5) / counts.repeat(counts)
        self._shape, self._ends = owner[line[first]], (xy[first], xy[first + 1])
        self._grid = PieceGrid(xy[first] + shares[:, None] * spans.repeat(counts, axis=0))

    def near(self, points: Floats, within_m: float) -> tuple[Ints, Ints]:
        """Each pair of a point and a shape whose outline is this near to it."""
        point, piece = self._grid.around(points, np.full(len(points), within_m))
        near = nearest_on_segments(points[point], *(ends[piece] for ends in self._ends))[0] <= within_m
        return np.divmod(np.unique(point[near] * len(self.lines) + self._shape[piece[near]]), len(self.lines))

    def met(self, start: Floats, heading: Floats, length_m: Floats) -> tuple[Ints, Ints, Floats, Floats]:
        """For each segment that a step meets: the step, the shape, and two distances along the step.

        From the first it may have crossed, and by the second it surely has. That is infinite if it only grazes.
        """
        step, piece = self._grid.around(start + heading * length_m[:, None] / 2, length_m / 2 + _ROUNDING_M)
        # As complex numbers, turned so that each step runs along the real axis.
        origin, turn = _complex(start).take(step), _complex(heading).conj().take(step)
        first, last = ((_complex(ends).take(piece) - origin) * turn for ends in self._ends)
        pairs = np.flatnonzero(
            (np.minimum(first.imag, last.imag) <= _ROUNDING_M) & (np.maximum(first.imag, last.imag) >= -_ROUNDING_M)
        )
        step, piece, first, last = step[pairs], piece[pairs], first[pairs], last[pairs]
        span, grazes = last - first, np.minimum(np.abs(first.imag), np.abs(last.imag)) <= _ROUNDING_M
        # The part of each segment that is on the step's line, to within rounding.
        shares = (np.array([[-_ROUNDING_M], [_ROUNDING_M]]) - first.imag) / np.where(span.imag, span.imag, 1e-12)
        from_m, to_m = np.sort(first.real + shares.clip(0, 1) * span.real, axis=0)
        met = (from_m <= length_m[step] + _ROUNDING_M) & (to_m >= -_ROUNDING_M)
        return step[met], self._shape[piece[met]], from_m[met], np.where(grazes | (from_m < 0), np.inf, to_m)[met]


def _complex(xy: Floats) -> Any:
    return np.ascontiguousarray(xy).view(complex).ravel()


def _transport_rows(store: MapStore, box: Box) -> tuple[Ints, Ints]:
    streets = store.streets
    rows = streets.within(box)
    rows = rows[streets.traits[rows] & (Trait.BRIDGE | Trait.TUNNEL) == 0]
    kind, traits = streets.road_class[rows], streets.traits[rows]
    # One side of a divided road that walkers keep off has a barrier beside it, mapped or not.
    is_divided = (traits & (Trait.ONEWAY | Trait.LINK) == Trait.ONEWAY) & (traits & (Trait.FAST | Trait.MAYBE_FAST) > 0)
    is_divided &= streets.access[rows] & 3 * forward_bit("walking") == 0
    rails = rows[kind == ROAD_CLASSES.index("rail")]
    return rows[is_divided | (kind == ROAD_CLASSES.index("motorway"))], rails[
        streets.values(rails, "railway") != "tram"
    ]


def _water(store: MapStore, box: Box, frame: Frame) -> Objects:
    rows = store.areas.within(box)
    tag_sets, which = store.areas.distinct_tags(rows)
    area_m2 = store.areas.area_m2[rows]
    wanted = np.array([_is_open_water(tags) for tags in tag_sets], bool)[which] & (
        (area_m2 == 0) | (area_m2 > _POND_M2)
    )
    shapes = frame.project(store.areas.geometries(rows[wanted]))
    shapely.prepare(shapes)
    return np.asarray(shapes)


def _is_open_water(tags: Tags) -> bool:
    is_covered = tags.get("tunnel", "no") != "no" or tags.get("covered") == "yes"
    return area_kind(tags) in ("coast", "water", "river") and not is_covered
