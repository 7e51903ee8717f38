"""How much of each of many small polygons lies in one large one."""

from typing import Any, NamedTuple

import numpy as np
import shapely

from groundway.core.geo.arrays import Floats, Ints, Objects, ranges


class _Sides(NamedTuple):
    """The sides of polygons that aren't upright, in order of their west ends."""

    west: Floats
    east: Floats
    y: Floats  # at the west end
    slope: Floats
    sign: Floats  # 1 for a side that its polygon lies under, -1 for one that it lies over
    owner: Ints

    @classmethod
    def of(cls, shapes: Objects) -> "_Sides":
        parts, owner = shapely.orient_polygons(shapes, exterior_cw=True), np.arange(len(shapes))
        while (shapely.get_type_id(parts) > shapely.GeometryType.POLYGON).any():
            parts, whole = shapely.get_parts(parts, return_index=True)
            owner = owner[whole]
        rings, part = shapely.get_rings(parts, return_index=True)
        xy, ring = shapely.get_coordinates(rings, return_index=True)
        x, y = xy.T
        first = np.flatnonzero((ring[1:] == ring[:-1]) & (x[1:] != x[:-1]))
        sign = np.sign(x[first + 1] - x[first])
        order = np.argsort(x[first + (sign < 0)])
        first, sign = first[order], sign[order]
        west, east = first + (sign < 0), first + (sign > 0)
        return cls(x[west], x[east], y[west], (y[east] - y[west]) / (x[east] - x[west]), sign, owner[part[ring[first]]])

    def starting_under(self, others: "_Sides", side: Any) -> tuple[Ints, Ints]:
        """Pairs of one of these that starts within the span of another, and that other."""
        first = self.west.searchsorted(others.west, side)
        counts = self.west.searchsorted(others.east) - first
        return ranges(first, counts), np.arange(len(first)).repeat(counts)


def shares_inside(shapes: Objects, area: Any) -> Floats:
    """The share of each shape's area that is in `area`, several times as fast as by clipping each.

    A polygon is the signed sum of the trapezoids under its sides, so an overlap is that of their overlaps.
    """
    own, outline = _Sides.of(shapes), _Sides.of(np.array([area]))
    one, other = map(np.append, own.starting_under(outline, "left"), outline.starting_under(own, "right")[::-1])
    west, east = np.maximum(own.west[one], outline.west[other]), np.minimum(own.east[one], outline.east[other])
    # By how much the shape's side is above the area's, at each end of the span that they share.
    first = own.y[one] + own.slope[one] * (west - own.west[one])
    first -= outline.y[other] + outline.slope[other] * (west - outline.west[other])
    last = first + (own.slope[one] - outline.slope[other]) * (east - west)
    above = np.maximum(first, 0) + np.maximum(last, 0)
    mean_above = above * above / np.maximum(2 * (np.abs(first) + np.abs(last)), 1e-12)
    signed = own.sign[one] * outline.sign[other] * (west - east) * mean_above
    shares = np.bincount(own.owner[one], signed, len(shapes)) / np.maximum(shapely.area(shapes), 1e-9)
    return np.asarray(shares.round(7).clip(0, 1))
