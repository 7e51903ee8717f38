"""Where the traveller is known to have been: elsewhere in this track, or in the tracks offered as history."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Floats, Ints
from groundway.core.geo.frame import Box, metres_per_degree
from groundway.core.geo.lines import cut, distances_along
from groundway.core.geo.segments import bounds_of, lengths_along, nearest_on, norm, point_at
from groundway.core.kernels import helper, kernel
from groundway.repair.network.gap_layout import GapLayout

_CELL_M = 8.0  # with its neighbours a cell reaches about 12 m
_MAX_CELLS_ACROSS = 2500
_MAX_STEP_M = 250.0  # a longer step of a recorded track is a gap itself, and shows no way
_MAX_COURSE_STEP_M = 2000.0  # a planned course has few points on a straight road
_PASS_M = 30.0
_SAMPLE_M = 40.0
# Laps cross the same ground without end, so only those nearest in time are looked at.
_MOST_JOURNEYS, _MOST_PASSES = 8, 5


class Trail(NamedTuple):
    xy: Floats
    offered: bool  # from the user's history, not from this track


def trails_within(layout: GapLayout, box: Box) -> list[Trail]:
    """The unbroken stretches of known travel that meet the box."""
    gap, origin, own_m = layout.gap, layout.frame.origin, _MOST_JOURNEYS * layout.longest_m()
    plane = (
        *origin,
        *map(float, metres_per_degree(origin.lat)),
        (box.north - box.south) / 2,
        (box.east - box.west) / 2,
    )
    trails = []
    for number, fixes in enumerate((gap.before, gap.after, *gap.history)):
        step_m = _MAX_COURSE_STEP_M if math.isnan(fixes.time_s[0]) else _MAX_STEP_M
        lat, lon = np.ascontiguousarray(fixes.lat), np.ascontiguousarray(fixes.lon)
        flat, offsets = _stretches(lat, lon, plane, number == 0, step_m, own_m if number < 2 else math.inf)
        lines = (flat[first:stop].reshape(-1, 2) for first, stop in pairwise(offsets.tolist()))
        trails += [Trail(line[::-1].copy() if number == 0 else line, number > 1) for line in lines]
    return trails


@kernel
def _stretches(
    lat: Floats, lon: Floats, plane: tuple[float, ...], backwards: bool, longest_step_m: float, most_m: float
) -> tuple[Floats, Ints]:
    """Runs of short steps that touch the box, as x and y in turn, and where each run starts."""
    origin_lat, origin_lon, east_m, north_m, half_height, half_width = plane
    flat, offsets = [0.0], [1]
    was_inside, in_run, x0, y0 = False, False, math.inf, math.inf
    for count in range(len(lat)):
        at = len(lat) - 1 - count if backwards else count
        north, east = lat[at] - origin_lat, lon[at] - origin_lon
        east += 360.0 if east < -180 else -360.0 if east > 180 else 0.0
        inside, x, y = abs(north) <= half_height and abs(east) <= half_width, east * east_m, north * north_m
        step_m = norm(x - x0, y - y0) if inside or was_inside else math.inf
        if step_m <= longest_step_m:
            if not in_run:
                flat.append(x0)
                flat.append(y0)
            flat.append(x)
            flat.append(y)
            most_m -= step_m
        elif in_run:
            offsets.append(len(flat))
        was_inside, in_run, x0, y0 = inside, step_m <= longest_step_m, x, y
        if most_m < 0:
            break
    if in_run:
        offsets.append(len(flat))
    return np.array(flat), np.array(offsets)


def retraced_shares(vertices: tuple[Floats, Ints], lines: Sequence[Floats]) -> Floats:
    """For each arc of a network with these vertices, the share of it that the lines follow in its direction."""
    shares = np.zeros(2 * len(vertices[1]) - 2)
    if lines:
        raster, grid = _drawn_headings(np.concatenate(lines), np.array([0, *accumulate(map(len, lines))]))
        _read_headings(shares, *vertices, raster, grid)
    return shares


@helper
def _sector(east: float, north: float) -> int:
    return math.floor(math.atan2(east, north) * 8 / math.pi + 0.5) % 16


@kernel
def _drawn_headings(xy: Floats, offsets: Ints) -> tuple[Ints, tuple[float, float, float]]:
    """For each cell, a bit for each of sixteen directions in which a line passes nearby; the corner and cell size."""
    west, south, east, north = bounds_of(xy)
    cell_m = max(_CELL_M, max(east - west, north - south) / _MAX_CELLS_ACROSS)
    raster = np.zeros((int((east - west) / cell_m) + 6, int((north - south) / cell_m) + 6), np.uint16)
    west, south = west - 2.5 * cell_m, south - 2.5 * cell_m
    for line in range(len(offsets) - 1):
        along = lengths_along(xy, offsets[line], offsets[line + 1] - 1)
        x0, y0 = xy[offsets[line], 0], xy[offsets[line], 1]
        for step in range(int(along[-1] / cell_m)):
            x, y = point_at(xy, offsets[line], along, (step + 1) * cell_m)
            bits = 0b111 << (_sector(x - x0, y - y0) - 1) % 16  # the sectors on either side count too
            column, row = int(((x + x0) / 2 - west) / cell_m), int(((y + y0) / 2 - south) / cell_m)
            for across in range(column - 1, column + 2):
                for up in range(row - 1, row + 2):
                    raster[across, up] |= (bits | bits >> 16) & 0xFFFF
            x0, y0 = x, y
    return raster, (west, south, cell_m)


@kernel
def _read_headings(shares: Floats, xy: Floats, offsets: Ints, raster: Ints, grid: tuple[float, float, float]) -> None:
    west, south, cell_m = grid
    columns, rows = raster.shape
    for edge in range(len(offsets) - 1):
        first, last, length_m = offsets[edge], offsets[edge + 1] - 1, 0.0
        for at in range(first, last):
            length_m += norm(xy[at + 1, 0] - xy[at, 0], xy[at + 1, 1] - xy[at, 1])
        count, at, passed_m = int(length_m / _SAMPLE_M) + 2, first, 0.0
        for sample in range(count):
            stop_m = (sample + 0.5) * length_m / count
            east, north = xy[at + 1, 0] - xy[at, 0], xy[at + 1, 1] - xy[at, 1]
            while at < last - 1 and passed_m + norm(east, north) <= stop_m:
                passed_m, at = passed_m + norm(east, north), at + 1
                east, north = xy[at + 1, 0] - xy[at, 0], xy[at + 1, 1] - xy[at, 1]
            part = (stop_m - passed_m) / max(norm(east, north), 1e-9)
            column, row = (xy[at, 0] + part * east - west) / cell_m, (xy[at, 1] + part * north - south) / cell_m
            if 0 <= column < columns and 0 <= row < rows and raster[int(column), int(row)]:
                bits, sector = int(raster[int(column), int(row)]), _sector(east, north)
                shares[2 * edge] += (bits >> sector & 1) / count
                shares[2 * edge + 1] += (bits >> (sector + 8) % 16 & 1) / count


def earlier_crossings(layout: GapLayout, trails: list[Trail]) -> Iterator[tuple[Trail, bool]]:
    """Stretches of the trails that run from one end of the gap to the other, and whether each was turned round."""
    for trail in trails:
        leaving, arriving = (_passes(trail.xy, x, y) for x, y in layout.ends.tolist())
        if not (len(leaving) and len(arriving)):
            continue
        along = distances_along(trail.xy)
        passes = sorted((at_m, end) for end, found in enumerate((leaving, arriving)) for at_m in found.tolist())
        for (first_m, first_end), (second_m, second_end) in pairwise(passes):
            # A stretch that is far too long went somewhere else on the way.
            if first_end != second_end and 1 < second_m - first_m <= 1.2 * layout.longest_m():
                stretch = cut(trail.xy, first_m, second_m, along)
                yield Trail(stretch[::-1].copy() if first_end else stretch, trail.offered), bool(first_end)


@kernel
def _passes(xy: Floats, x: float, y: float) -> Floats:
    """How far along the line it comes nearest to a point, for each time that it goes by."""
    found, count, least_m, along_m = np.empty(_MOST_PASSES), 0, math.inf, 0.0
    for at in range(len(xy) - 1):
        distance_m, part = nearest_on(x, y, xy[at, 0], xy[at, 1], xy[at + 1, 0], xy[at + 1, 1])
        step_m = norm(xy[at + 1, 0] - xy[at, 0], xy[at + 1, 1] - xy[at, 1])
        if distance_m > _PASS_M:
            least_m = math.inf
        elif distance_m < least_m:
            if least_m == math.inf and count == _MOST_PASSES:
                break
            count += least_m == math.inf
            found[count - 1], least_m = along_m + part * step_m, distance_m
        along_m += step_m
    return found[:count]
