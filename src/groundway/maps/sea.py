"""The sea, which OpenStreetMap doesn't map: it is whatever lies to the right of the coastline."""

from typing import Any

import numpy as np
import shapely

from groundway.core.geo.arrays import Objects
from groundway.core.geo.frame import Box
from groundway.maps.store import MapStore

_WIDENINGS = (0, 2, 8, 32)  # in widths of the box: a view with no shore in it is all land or all sea
_OFFSHORE_M = 300  # a map's bounds may be those of its streets, which end at the shore


def sea(store: MapStore, box: Box) -> list[Any]:
    """Polygons that cover the sea in `box`, as far as the map goes. They may reach past the box."""
    south, west, north, east = store.info.bounds
    mapped = shapely.union_all(
        [_outline(half) for half in Box.around([south, north], [west, east], _OFFSHORE_M).halves()]
    )
    for widening in _WIDENINGS:
        frame = shapely.intersection(_outline(box).buffer(widening * (box.east - box.west), join_style="mitre"), mapped)
        if frame.geom_type != "Polygon" or frame.is_empty:
            return []
        west, south, east, north = frame.bounds
        rows = store.areas.within(Box(south, west, north, east))
        coast = store.areas.geometries(rows[store.areas.values(rows, "natural") == "coastline"])
        if shapely.intersects(coast, frame).any():
            return _seaward_faces(coast, frame, mapped)
    return []


def _outline(box: Box) -> Any:
    return shapely.box(box.west, box.south, box.east, box.north)


def _seaward_faces(coast: Objects, frame: Any, mapped: Any) -> list[Any]:
    joined = shapely.get_parts(shapely.line_merge(shapely.geometrycollections(coast), directed=True))
    lines = shapely.get_parts(shapely.intersection(joined, frame))
    lines = lines[shapely.length(lines) > 0]
    middle, ahead = (
        shapely.get_coordinates(shapely.line_interpolate_point(lines, share, normalized=True))
        for share in (0.5, 0.5001)
    )
    rightward = (ahead - middle)[:, ::-1] * [1, -1]
    rightward *= 1e-7 / np.hypot(*rightward.T)[:, None]
    # A clipped extract's coast stops short of the map's edge, and would divide nothing.
    ends = shapely.get_parts(shapely.boundary(joined))
    stubs = shapely.shortest_line(ends[shapely.contains(frame, ends)], mapped.boundary)
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all([*joined, *stubs, frame.exterior])]))
    return [
        face
        for face in faces
        if shapely.contains_xy(face, middle + rightward).any()
        and not shapely.contains_xy(face, middle - rightward).any()
    ]
