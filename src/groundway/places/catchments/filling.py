"""The filled catchment: reached streets buffered outward by the block depth, united, then inward by a quarter of it."""

import math
from typing import Any

import numpy as np
import shapely

from groundway.core.geo.arrays import Objects

# With these the area is within 0.2% of buffering every street in full, on the reference points of two cities.
_SIMPLIFY_PER_DEPTH = 0.5 / 40
_ARC_SEGMENTS = 8


def filled_area(streets: Objects, block_depth_m: float) -> Any:
    """One valid polygon or multipolygon, in the streets' plane."""
    merged = shapely.line_merge(shapely.multilinestrings(streets))
    simple = shapely.simplify(merged, min(_SIMPLIFY_PER_DEPTH * block_depth_m, 0.5), preserve_topology=False)
    lines = simple if simple.length > 0 else merged  # simplifying can flatten a tiny loop into no line at all
    try:
        near = _near_by_blocks(lines, block_depth_m)
    except shapely.errors.GEOSException:  # lines so nearly on top of each other that they can't be noded
        near = shapely.union_all(_buffer(shapely.get_parts(lines), block_depth_m))
    return _buffer(near, -block_depth_m / 4)


def _near_by_blocks(lines: Any, depth_m: float) -> Any:
    """The ground within `depth_m` of a line, without the cost of uniting a buffer for each.

    That is the blocks that the lines enclose, widened; less the cores of large blocks; plus what lies along dead ends.
    """
    blocks, *unused = map(shapely.get_parts, shapely.polygonize_full([shapely.node(lines)]))
    cores = _buffer(blocks[shapely.area(blocks) > math.pi * depth_m**2], -depth_m)
    cores = shapely.multipolygons(shapely.get_parts(cores[~shapely.is_empty(cores)])) or shapely.Polygon()
    built_up = shapely.coverage_union_all(blocks)
    shapely.prepare([built_up, cores])
    loose = np.concatenate(unused)
    loose = loose[~shapely.covers(built_up, loose) | shapely.dwithin(cores, loose, depth_m)]
    along_loose = shapely.union_all(_buffer(_merged(loose), depth_m))
    return shapely.union(shapely.difference(_buffer(built_up, depth_m), cores), along_loose)


def _merged(lines: Objects) -> Any:
    return shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines))) if len(lines) else lines


def _buffer(geometry: Any, distance_m: float) -> Any:
    return shapely.buffer(geometry, distance_m, quad_segs=_ARC_SEGMENTS)
