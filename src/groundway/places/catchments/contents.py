"""The points of interest and the buildings that a filled catchment holds, by the published rules."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import shapely

from groundway.core.geo.arrays import Bools, Floats, Ints, Objects
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.overlaps import shares_inside
from groundway.maps.access import Tags
from groundway.maps.grid import UNITS_PER_DEGREE
from groundway.maps.store import Features, MapStore
from groundway.maps.themes import is_closed
from groundway.places.kinds import CATEGORY_KEYS
from groundway.places.memo import remembered

MIN_BUILDING_M2 = 15
_COARSE_M = 20
_DROPPED = ("outdoor_seating", "outdoor")


@dataclass(frozen=True)
class Pois:
    rows: Ints
    xy: Floats
    categories: Objects  # a tuple for each

    def by_category(self) -> dict[str, int]:
        """The commonest first, then by name."""
        return dict(sorted(Counter(chain(*self.categories)).items(), key=lambda item: (-item[1], item[0])))


@dataclass(frozen=True)
class Buildings:
    """Every building that has its centroid or any of its footprint in the catchment."""

    rows: Ints
    counted: Bools  # its centroid is inside
    area_m2: Floats
    inside_m2: Floats


def box_of(area: Any, frame: Frame, pad_m: float = 0.0) -> Box:
    return Box.around(*frame.to_lat_lon(np.reshape(area.bounds, (2, 2))), pad_m)


def pois_in(store: MapStore, frame: Frame, area: Any, *, published: bool) -> Pois:
    rows = store.pois.within(box_of(area, frame))
    xy = frame.to_xy(store.pois.lat[rows], store.pois.lon[rows])
    inside = shapely.contains_xy(area, xy)
    rows, xy = rows[inside], xy[inside]
    found = remembered(
        store, ("categories", published), rows.tolist(), lambda row: _categories(store.pois.tags(row), published)
    )
    categories = np.fromiter(found, object)
    counted = categories.astype(bool)
    return Pois(rows[counted], xy[counted], categories[counted])


def buildings_in(store: MapStore, frame: Frame, area: Any) -> Buildings:
    table = store.buildings
    rows = table.within(box_of(area, frame))
    rows = rows[table.area_m2[rows] >= MIN_BUILDING_M2]
    area_m2 = table.area_m2[rows].astype(float)
    counted = shapely.contains_xy(area, frame.to_xy(table.lat[rows], table.lon[rows]))
    # Only buildings that the outline may cut are measured; most never become shapes at all.
    outline, (low, high) = area.boundary, np.hsplit(plane_bounds(table, rows, frame), 2)
    shapely.prepare(outline)
    near = np.flatnonzero(_may_meet(outline, low, high))
    near = near[shapely.intersects(outline, shapely.box(*low[near].T, *high[near].T))]
    share = counted.astype(float)
    share[near] = shares_inside(frame.project(table.geometries(rows[near])), area)
    kept = np.flatnonzero(counted | (share > 0))
    kept = kept[table.values(rows[kept], "building:part") == ""]
    return Buildings(rows[kept], counted[kept], area_m2[kept], (area_m2 * share)[kept])


def plane_bounds(table: Features, rows: Ints, frame: Frame) -> Floats:
    """West, south, east and north of each row, in metres."""
    west, south, east, north = table.bounds[rows].T / UNITS_PER_DEGREE
    return np.hstack([frame.to_xy(south, west), frame.to_xy(north, east)])


def valid(shapes: Objects) -> Objects:
    """The shapes, mended where rounding has made one touch itself."""
    broken = ~shapely.is_valid(shapes)
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure")
    return shapes


def _may_meet(outline: Any, low: Floats, high: Floats) -> Bools:
    """For each box, whether it lies on a cell of a coarse grid that the outline passes through, or nearly."""
    points = shapely.get_coordinates(shapely.segmentize(outline, _COARSE_M / 2))
    corner = points.min(axis=0) - _COARSE_M
    cells = ((points - corner) // _COARSE_M).astype(int)
    sums = np.zeros(cells.max(axis=0) + 2)
    sums[cells[:, 0] + 1, cells[:, 1] + 1] = 1
    sums = sums.cumsum(axis=0).cumsum(axis=1)
    (x0, y0), (x1, y1) = (
        np.clip((sides - corner) // _COARSE_M, 0, np.subtract(sums.shape, 1)).astype(int).T
        for sides in (low - _COARSE_M / 4, high + 1.25 * _COARSE_M)
    )
    return np.asarray(sums[x1, y1] - sums[x0, y1] - sums[x1, y0] + sums[x0, y0] > 0)


def _categories(tags: Tags, published: bool) -> tuple[str, ...]:
    """The paper takes the first tag's value as it stands. Otherwise two values are two, and "yes" is none."""
    keys = [key for key in CATEGORY_KEYS if tags.get(key)]
    if not keys or tags[keys[0]] in _DROPPED:
        return ()
    if published:
        return (tags[keys[0]],)
    if is_closed(tags):
        return ("disused",)
    values = ([value.strip() for value in tags[key].split(";") if value.strip() not in ("", "yes")] for key in keys)
    return tuple(dict.fromkeys(next(filter(None, values), ["other"])))
