"""Where a scenario's links meet the streets, and which stretches its closures take."""

from dataclasses import dataclass, field
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.ops import substring

from groundway.core.errors import InputError
from groundway.core.geo.arrays import Ints, Objects
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.graphs import pieces
from groundway.maps.access import IS_ROAD, Trait, access_bits, forward_bit, traits
from groundway.maps.scenarios.reading import Change
from groundway.maps.store import MapStore

JOIN_M = 25  # a line drawn by eye over a basemap ends about this near to what was meant
ALONG_M = 10  # a closure takes the ways this near its line, so a street's sidewalks close with it
_SAME_M = 0.5
_BLOCK_M = 1.0  # half the stretch that a point or a line across closes
_OFF_GROUND = int(Trait.BRIDGE | Trait.UNDERGROUND)


class Piece(NamedTuple):
    """A new edge: part of the store's edge `row`, from and to a share of its length, or else part of a link."""

    row: int | None
    link: Change | None
    shares: tuple[float, float]
    nodes: tuple[int, int]
    line: Any  # in degrees
    closed: bool


@dataclass(eq=False)
class _Line:
    shape: Any  # on the plane
    row: int | None = None
    link: Change | None = None
    nodes: dict[float, int] = field(default_factory=dict)  # by the distance along it
    closed: list[tuple[float, float]] = field(default_factory=list)


class WayEdits:
    """Close first and link then, so that a new bridge can stand where the old one did. New nodes are negative."""

    def __init__(self, store: MapStore, frame: Frame) -> None:
        self._streets, self._frame = store.streets, frame
        self._edges: dict[int, _Line] = {}
        self._links: list[_Line] = []
        self._new_nodes, self._same_as = count(-1, -1), dict[int, int]()

    def distance_m(self, change: Change) -> float:
        shape = self._frame.project(change.shape)
        return float(shapely.distance(self._near(shape)[1], shape).min(initial=np.inf))

    def close(self, change: Change) -> float:
        """Returns the metres of way that it closes."""
        shape = self._frame.project(change.shape)
        rows, lines = self._near(shape)
        spans = [(int(rows[at]), span) for at, span in _closed_spans(lines, shape)]
        for row, span in spans:
            self._edge(row).closed.append(span)
            for along_m in span:
                self._node(self._edge(row), along_m)
        return sum(to_m - from_m for _, (from_m, to_m) in spans)

    def link(self, changes: list[Change]) -> list[str]:
        """Returns a note on each link that is a dead end."""
        self._links = [_Line(self._frame.project(change.shape), link=change) for change in changes]
        meetings = [(link, *met) for link in self._links for met in self._reach_ways(link)]
        meetings += [(link, *met) for link in self._links for met in self._reach_links(link, meetings)]
        for link, other, point in meetings:
            self._merge(*(self._node(line, line.shape.project(point)) for line in (link, other)))
        number = {link: at for at, link in enumerate(self._links)}
        pairs = np.array([(number[link], number.get(other, len(number))) for link, other, _ in meetings], int)
        piece = pieces(pairs.ravel()[::2], pairs.ravel()[1::2], len(number) + 1)
        notes = []
        for at, (link, change) in enumerate(zip(self._links, changes, strict=True)):
            if piece[at] != piece[-1]:
                raise InputError(
                    f"The link in {change.label} joins nothing: no open way is within {JOIN_M} m of its ends. "
                    "Draw it up to a street or a path."
                )
            if len(set(link.nodes.values())) < 2:
                notes.append(f"The link in {change.label} is a dead end: it meets other ways at one point only.")
        return notes

    def pieces(self) -> list[Piece]:
        found = []
        for line in (*self._edges.values(), *self._links):
            length_m = line.shape.length
            self._node(line, 0), self._node(line, length_m)
            for (from_m, first), (to_m, last) in pairwise(sorted(line.nodes.items())):
                closed = any(low <= (from_m + to_m) / 2 <= high for low, high in line.closed)
                shape = self._frame.unproject(substring(line.shape, from_m, to_m))
                shares, nodes = (from_m / length_m, to_m / length_m), (self._merged(first), self._merged(last))
                found.append(Piece(line.row, line.link, shares, nodes, shape, closed))
        return found

    def _reach_ways(self, link: _Line) -> list[tuple[_Line, Any]]:
        """Lengthens a link to the ways at its ends. It also meets those that it crosses on the ground."""
        tags = link.link.tags if link.link else {}
        rows, lines = self._near(link.shape)
        users = access_bits(tags) & ~(3 * forward_bit("published"))
        usable = self._streets.access[rows] & (users & 3 * forward_bit("walking") or users) > 0
        rows, lines = rows[usable], np.array([*map(self._open_part, rows[usable], lines[usable])], object)
        kinds, met = self._streets.traits[rows], []
        if not traits(tags) & _OFF_GROUND:
            points, at = shapely.get_coordinates(shapely.intersection(lines, link.shape), return_index=True)
            met = [(row, shapely.Point(xy)) for row, xy in zip(at, points, strict=True) if not kinds[row] & _OFF_GROUND]
        for end in (0, -1):
            tip = shapely.get_point(link.shape, end)
            away_m = np.nan_to_num(shapely.distance(lines, tip), nan=np.inf)
            away_m[(kinds & int(Trait.UNDERGROUND) > 0) & (away_m > _SAME_M)] = np.inf
            if away_m.min(initial=np.inf) <= JOIN_M:
                met.append((away_m.argmin(), _lengthen(link, end, lines[away_m.argmin()])))
        return [(self._edge(int(rows[at])), point) for at, point in met]

    def _reach_links(self, link: _Line, meetings: list[tuple[_Line, _Line, Any]]) -> list[tuple[_Line, Any]]:
        others = [other for other in self._links if other is not link]
        lines = np.array([other.shape for other in others], object)
        points, at = shapely.get_coordinates(shapely.intersection(lines, link.shape), return_index=True)
        met = [(others[other], shapely.Point(xy)) for other, xy in zip(at, points, strict=True)]
        for end in (0, -1):
            tip = shapely.get_point(link.shape, end)
            away_m = shapely.distance(lines, tip)
            is_joined = any(line is link and point.distance(tip) < _SAME_M for line, _, point in meetings)
            if not is_joined and away_m.min(initial=np.inf) <= JOIN_M:
                met.append((others[away_m.argmin()], _lengthen(link, end, lines[away_m.argmin()])))
        return met

    def _near(self, shape: Any) -> tuple[Ints, Objects]:
        rows = self._streets.within(Box.around(*self._frame.to_lat_lon(shapely.get_coordinates(shape)), JOIN_M))
        rows = rows[IS_ROAD[self._streets.road_class[rows]] & (self._streets.length_m[rows] > 0)]
        return rows, self._frame.project(self._streets.geometries(rows))

    def _open_part(self, row: int, line: Any) -> Any:
        if row not in self._edges or not (closed := sorted(self._edges[row].closed)):
            return line
        starts = np.maximum.accumulate([0, *(to_m for _, to_m in closed)])
        spans = zip(starts, [*(from_m for from_m, _ in closed), line.length], strict=True)
        return shapely.MultiLineString([substring(line, low, high) for low, high in spans if high - low > _SAME_M])

    def _edge(self, row: int) -> _Line:
        if row not in self._edges:
            shape = self._frame.project(self._streets.geometries(np.array([row])))[0]
            ends = dict(zip((0.0, shape.length), self._streets.nodes[row].tolist(), strict=True))
            self._edges[row] = _Line(shape, row, nodes=ends)
        return self._edges[row]

    def _node(self, line: _Line, along_m: float) -> int:
        nearest_m = min(line.nodes, key=lambda at_m: abs(at_m - along_m), default=np.inf)
        return (
            line.nodes[nearest_m]
            if abs(nearest_m - along_m) <= _SAME_M
            else line.nodes.setdefault(along_m, next(self._new_nodes))
        )

    def _merge(self, *nodes: int) -> None:
        new, kept = sorted(map(self._merged, nodes))
        if new < min(kept, 0):
            self._same_as[new] = kept

    def _merged(self, node: int) -> int:
        while node in self._same_as:
            node = self._same_as[node]
        return node


def _lengthen(link: _Line, end: int, target: Any) -> Any:
    """Draws a link on from its first (0) or last (-1) point to `target`, and returns where they meet."""
    points = list(link.shape.coords)
    reached = shapely.shortest_line(shapely.Point(points[end]), target).coords[1]
    link.shape = shapely.LineString([*points, reached] if end else [reached, *points])
    return shapely.Point(reached)


def _closed_spans(lines: Objects, shape: Any) -> list[tuple[int, tuple[float, float]]]:
    """Of the ways in a polygon; along a line, or else across it; or nearest to a point."""
    if shape.area:
        return [(at, _span(lines[at], part)) for at, part in _within(lines, shape)]
    if shape.length:
        along = [
            (at, _span(lines[at], part))
            for at, part in _within(lines, shape.buffer(ALONG_M, cap_style="flat"))
            if _runs_along(part, lines[at], shape)
        ]
        if along:
            return along
        points, crossed = shapely.get_coordinates(shapely.intersection(lines, shape), return_index=True)
        marks = list(zip(crossed.tolist(), shapely.points(points), strict=True))
    else:
        away_m = shapely.distance(lines, shape)
        marks = [(int(away_m.argmin()), shape)] if away_m.min(initial=np.inf) <= JOIN_M else []
    middles = [(at, lines[at].project(point)) for at, point in marks]
    return [(at, (max(at_m - _BLOCK_M, 0), min(at_m + _BLOCK_M, lines[at].length))) for at, at_m in middles]


def _within(lines: Objects, area: Any) -> list[tuple[int, Any]]:
    parts, at = shapely.get_parts(shapely.intersection(lines, area), return_index=True)
    return [(line, part) for line, part in zip(at.tolist(), parts, strict=True) if part.length > _SAME_M]


def _span(line: Any, part: Any) -> tuple[float, float]:
    """By its middle, since a ring's two ends are one point."""
    middle_m = line.project(part.interpolate(0.5, normalized=True))
    return max(middle_m - part.length / 2, 0), min(middle_m + part.length / 2, line.length)


def _runs_along(part: Any, line: Any, closure: Any) -> bool:
    """Not a side street's mouth, nor the little by which a closure overshoots its junction."""
    first_m, last_m = shapely.line_locate_point(closure, shapely.get_point(part, [0, -1]))
    return bool(
        abs(last_m - first_m) >= 0.7 * part.length and part.length >= min(ALONG_M, line.length / 2, closure.length / 2)
    )
