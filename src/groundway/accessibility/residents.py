"""Where people live, each counted once: from a raster's cells, or from points with a population."""

import math
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from groundway.core.errors import InputError, LimitError
from groundway.core.files import PathLike, readable_file
from groundway.core.geo.arrays import Floats, Ints
from groundway.core.geo.frame import Box
from groundway.core.geo.sphere import wrap_deg
from groundway.graph.snapping import MAX_MOVE_M
from groundway.maps.rasters import MAX_WINDOW_CELLS, from_degrees, is_url, open_raster, split_at_antimeridian, to_crs
from groundway.places.overlays.layer_points import POINT_SUFFIXES, column_values, read_point_table
from groundway.places.overlays.population import population_source

_HEADINGS = ("population", "pop", "residents", "people", "inhabitants")
_CELL_M = 125  # people of a wider cell are spread over it, since a walk changes much across one
_CUT_TO_FIT = 4  # a raster up to this many times the map's area was made for this town, and all of it counts


class Residents(NamedTuple):
    lat: Floats
    lon: Floats
    people: Floats
    credit: str | None = None
    note: str | None = None


def read_residents(choice: PathLike, box: Box) -> Residents:
    """All the points of a file; or the cells of a raster, and of a wide one those in `box`."""
    south, west, north, east = around = Box.around(box[::2], box[1::2], MAX_MOVE_M)
    if not is_url(os.fspath(choice)) and Path(choice).suffix.lower() in POINT_SUFFIXES:
        points = _from_points(readable_file(choice, "population"))
        if not around.contains(points.lat, points.lon).any():
            raise InputError(f"No point of {Path(choice).name} is in {box}. Check the map, and that latitude is first.")
        return points
    source, area = population_source(choice), shapely.box(west, south, east, north)
    found = [_cells(raster, piece) for piece in split_at_antimeridian(area) for raster in source.rasters(piece)]
    lat, lon, people = np.hstack([np.zeros((3, 0)), *(cells for cells, _ in found)])
    if not people.any():
        raise InputError(f"The population raster has nobody in {box}. Give a `population` that covers the map.")
    note = (
        None if all(whole for _, whole in found) else "The raster is wider than the map. Those off it aren't counted."
    )
    return Residents(lat, lon, people * source.people_per_unit, source.credit, note)


def whole_numbers(amounts: Floats) -> Ints:
    """Each rounded up or down so that the total is kept. Every table of them then adds up."""
    return np.asarray(np.diff(np.rint(amounts.cumsum()), prepend=0), np.int64)


def _from_points(path: Path) -> Residents:
    lat, lon, columns = read_point_table(path, "population file")
    headings = {heading.strip().lower(): heading for heading in columns}
    heading = next((headings[name] for name in _HEADINGS if name in headings), None)
    if heading is None:
        raise InputError(f"{path.name} has no column named population. It has: {', '.join(columns) or 'no others'}.")
    people = column_values(path, columns, heading)
    if (people < 0).any() or np.isinf(people).any():
        raise InputError(f"The column {heading} of {path.name} holds {np.nanmin(people):g} people. Mend or blank it.")
    blank = int(np.isnan(people).sum())
    note = f"Points of {path.name} with no population, which aren't counted: {blank:,}." if blank else None
    return Residents(lat, lon, np.nan_to_num(people), f"Population: {path.name}", note)


def _cells(location: str, area: Any) -> tuple[Floats, bool]:
    """Rows of latitudes, longitudes and people; and whether that is the whole raster."""
    from rasterio.windows import Window

    with open_raster(location) as raster:
        outline = shapely.get_coordinates(to_crs(area.segmentize(area.length / 40), raster.crs.to_wkt()))
        corners = _moved(~raster.transform, *outline[np.isfinite(outline).all(axis=1)].T)
        low, high = np.floor(corners.min(axis=1, initial=np.inf)), np.ceil(corners.max(axis=1, initial=-np.inf))
        size = np.array([raster.width, raster.height])
        if not ((low < size) & (high > 0)).all():
            return np.zeros((3, 0)), False
        is_whole = size.prod() <= _CUT_TO_FIT * (high - low).prod()
        low, high = (np.zeros(2), size) if is_whole else (low.clip(0), np.minimum(high, size))
        if (high - low).prod() > MAX_WINDOW_CELLS:
            raise LimitError(
                f"The map spans over {MAX_WINDOW_CELLS:,} cells of the raster. Set `area` to a part of it."
            )
        band = raster.read(1, window=Window(*low, *(high - low)), masked=True).astype(float).filled(np.nan)
        band = band * raster.scales[0] + raster.offsets[0]
        rows, columns = np.nonzero((band > 0) & np.isfinite(band))
        cell_m = abs(raster.transform.e) * (111_000 if raster.crs.is_geographic else 1)
        parts = min(math.ceil(cell_m / _CELL_M), 10)
        down, across = (np.indices((parts, parts)).reshape(2, -1) + 0.5) / parts
        x, y = _moved(raster.transform, columns[:, None] + low[0] + across, rows[:, None] + low[1] + down)
        lon, lat = from_degrees(raster.crs.to_wkt()).transform(x, y, direction="INVERSE")
    return np.array([lat, wrap_deg(lon), band[rows, columns].repeat(parts**2) / parts**2]), bool(is_whole)


def _moved(affine: Any, x: Floats, y: Floats) -> Floats:
    return np.asarray(np.reshape(affine, (3, 3))[:2] @ [x.ravel(), y.ravel(), np.ones(x.size)])
