"""Where the traveller is known to have been: elsewhere in this track, or in the tracks offered as history."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from groundway.core.geo.arrays import Floats, Ints, offsets_of, ranges
from groundway.core.geo.frame import Box
from groundway.core.geo.lines import cut, distances_along, nearest_on_segments, points_at
from groundway.graph.network import Network
from groundway.repair.method import Fixes
from groundway.repair.network.gap_layout import GapLayout

_CELL_M = 8.0  # with its neighbours a cell reaches about 12 m
_MAX_CELLS_ACROSS = 2500
_MAX_STEP_M = 250.0  # a longer step of a recorded track is a gap itself, and shows no way
_MAX_COURSE_STEP_M = 2000.0  # a planned course has few points on a straight road
_PASS_M = 30.0
_MAX_PASSES = 20
_SAMPLE_M = 40.0


@dataclass(frozen=True, eq=False)
class Trail:
    xy: Floats
    offered: bool  # from the user's history, not from this track


def trails_within(layout: GapLayout, box: Box) -> list[Trail]:
    """The unbroken stretches of known travel that meet the box."""
    gap = layout.gap
    known = [(gap.before, False), (gap.after, False), *((fixes, True) for fixes in gap.history)]
    return [Trail(xy, offered) for fixes, offered in known for xy in _stretches(layout, fixes, box)]


def _stretches(layout: GapLayout, fixes: Fixes, box: Box) -> Iterator[Floats]:
    inside = box.contains(fixes.lat, fixes.lon)
    steps = np.flatnonzero(inside[:-1] | inside[1:])
    starts, ends = (layout.frame.to_xy(fixes.lat[at], fixes.lon[at]) for at in (steps, steps + 1))
    is_course = np.isnan(fixes.time_s[:1]).all()
    short = np.hypot(*(ends - starts).T) <= (_MAX_COURSE_STEP_M if is_course else _MAX_STEP_M)
    steps, starts, ends = steps[short], starts[short], ends[short]
    for run in np.split(np.arange(len(steps)), np.flatnonzero(np.diff(steps) > 1) + 1):
        if len(run):
            yield np.vstack([starts[run], ends[run[-1]]])


def retraced_shares(network: Network, *groups: list[Floats]) -> Floats:
    """For each group of lines and each arc, the share of the arc that the lines follow in its direction."""
    shares = np.zeros((len(groups), 2 * len(network)))
    vertices, offsets = network.vertices()
    along = distances_along(vertices)
    start, length = along[offsets[:-1]], along[offsets[1:] - 1] - along[offsets[:-1]]
    counts = (length / _SAMPLE_M).astype(np.int64) + 2
    edge = np.repeat(np.arange(len(network)), counts)
    stops = start[edge] + (length / counts)[edge] * (ranges(np.zeros_like(counts), counts) + 0.5)
    samples = points_at(vertices, stops, along)
    for row, lines in zip(shares, groups, strict=True):
        if not lines:
            continue
        headings = _HeadingRaster(lines).at(samples)
        hit = np.flatnonzero(headings)
        segment = (np.searchsorted(along, stops[hit], side="right") - 1).clip(max=len(vertices) - 2)
        sector = _sectors(vertices[segment + 1] - vertices[segment])
        for against in (0, 1):
            follows = headings[hit] >> (sector + 8 * against) % 16 & 1
            row[against::2] = np.bincount(edge[hit], follows, len(network)) / counts
    return shares


class _HeadingRaster:
    """For each cell, a bit for each of sixteen directions in which a line passes nearby."""

    def __init__(self, lines: list[Floats]) -> None:
        corners = np.vstack(lines)
        low, high = corners.min(axis=0), corners.max(axis=0)
        self._cell_m = max(_CELL_M, float((high - low).max()) / _MAX_CELLS_ACROSS)
        self._origin = low - 2.5 * self._cell_m
        self._shape = ((high - self._origin) / self._cell_m).astype(np.int64) + 4
        self._bits = np.zeros(self._shape.prod(), np.uint16)
        along, offsets = distances_along(corners), offsets_of(np.array([len(line) for line in lines]))
        counts = ((along[offsets[1:] - 1] - along[offsets[:-1]]) / self._cell_m).astype(np.int64)
        stops = np.repeat(along[offsets[:-1]], counts) + ranges(np.zeros_like(counts), counts) * self._cell_m
        starts, ends = points_at(corners, stops, along), points_at(corners, stops + self._cell_m, along)
        bits = 0b111 << (_sectors(ends - starts) - 1) % 16  # the sectors on either side count too
        around = (np.arange(-1, 2)[:, None] * self._shape[1] + np.arange(-1, 2)).ravel()
        cells = self._cells((starts + ends) / 2)[:, None] + around
        np.bitwise_or.at(self._bits, cells.ravel(), np.repeat((bits | bits >> 16).astype(np.uint16), len(around)))

    def at(self, points: Floats) -> Ints:
        return self._bits[self._cells(points)]

    def _cells(self, points: Floats) -> Ints:
        """Points beyond the raster fall in its empty border."""
        x = ((points[:, 0] - self._origin[0]) / self._cell_m).clip(0, self._shape[0] - 1).astype(np.int64)
        y = ((points[:, 1] - self._origin[1]) / self._cell_m).clip(0, self._shape[1] - 1).astype(np.int64)
        return np.asarray(x * self._shape[1] + y)


def _sectors(steps: Floats) -> Ints:
    return np.asarray(np.rint(np.arctan2(steps[:, 0], steps[:, 1]) * 8 / np.pi).astype(np.int64) % 16)


def earlier_crossings(layout: GapLayout, trails: list[Trail]) -> Iterator[tuple[Trail, bool]]:
    """Stretches of the trails that run from one end of the gap to the other, and whether each was turned round."""
    for trail in trails:
        along = distances_along(trail.xy)
        if along[-1] < layout.straight_m - 2 * _PASS_M:
            continue
        passes = sorted((at_m, end) for end in (0, 1) for at_m in _passes(trail.xy, along, layout.ends[end]))
        for (first_m, first_end), (second_m, second_end) in pairwise(passes):
            if first_end != second_end and second_m > first_m + 1:
                stretch = cut(trail.xy, first_m, second_m)
                yield Trail(stretch[::-1] if first_end else stretch, trail.offered), bool(first_end)


def _passes(line: Floats, along: Floats, point: Floats) -> list[float]:
    """How far along the line it comes nearest to `point`, for each time that it goes by."""
    distance, fraction = nearest_on_segments(point, line[:-1], line[1:])
    near = np.flatnonzero(distance <= _PASS_M)
    runs = np.split(near, np.flatnonzero(np.diff(near) > 1) + 1)[:_MAX_PASSES]
    nearest = [run[distance[run].argmin()] for run in runs if len(run)]
    return [float(along[at] + fraction[at] * (along[at + 1] - along[at])) for at in nearest]
