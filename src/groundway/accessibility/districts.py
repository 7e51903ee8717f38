"""The districts that people are counted by: the map's boundaries, or the user's polygons."""

from typing import NamedTuple

import numpy as np
import shapely

from groundway.core.errors import InputError
from groundway.core.files import PathLike
from groundway.core.geo.arrays import Floats, Ints, Objects
from groundway.core.geo.frame import Box
from groundway.maps.store import MapStore
from groundway.maps.vectors import read_vectors

ELSEWHERE = "Elsewhere"
_LEAST_SHARE = 0.8  # of the people whom the best level of boundaries holds, for a finer one to be taken instead
_MOST_DISTRICTS = 200


class Districts(NamedTuple):
    """`of_home` counts `names`, whose last is for those in no district."""

    names: list[str]
    shapes: Objects  # in degrees
    of_home: Ints


def find_districts(
    choice: PathLike | int | None, store: MapStore, box: Box, lat: Floats, lon: Floats, amounts: Ints
) -> Districts:
    """By default the finest of the map's levels that divides the town and holds most of its people."""
    if choice is not None and not str(choice).isdecimal():
        return _assigned(*_read_polygons(choice), lat, lon)  # type: ignore[arg-type]
    rows = store.places.within(box)
    rows = rows[store.places.area_m2[rows] > 0]
    levels = store.places.values(rows, "admin_level")
    known = sorted({int(level) for level in levels if level.isdecimal()})
    if choice is not None and int(str(choice)) not in known:
        have = f"Its levels are {', '.join(map(str, known))}" if known else "It has none at all"
        raise InputError(f"The map has no whole boundaries of level {choice}. {have}. Or give `districts` a file.")

    def at(level: int) -> Districts:
        own = rows[levels == str(level)]
        return _assigned(list(store.places.values(own, "name")), store.places.geometries(own), lat, lon)

    if choice is not None:
        return at(int(str(choice)))
    divided = [at(level) for level in known if 2 <= (levels == str(level)).sum() <= _MOST_DISTRICTS]
    held = [amounts[each.of_home < len(each.shapes)].sum() for each in divided]
    fine = [each for each, amount in zip(divided, held, strict=True) if amount and amount >= _LEAST_SHARE * max(held)]
    return fine[-1] if fine else _assigned([], np.zeros(0, object), lat, lon)


def _read_polygons(path: PathLike) -> tuple[list[str], Objects]:
    shapes, properties = read_vectors(path, "file of districts")
    areas = np.flatnonzero(shapely.get_dimensions(shapes) == 2)
    if not len(areas):
        raise InputError(f"{path} has no polygons. Give `districts` a file with one for each district.")
    headings = sorted(properties[areas[0]], key=lambda key: (key.lower() != "name", "name" not in key.lower()))
    heading = next((key for key in headings if any(isinstance(properties[row].get(key), str) for row in areas)), "")
    names = [str(properties[row].get(heading) or f"District {row + 1}") for row in areas]
    return names, shapely.make_valid(shapes[areas], method="structure")


def _assigned(names: list[str], shapes: Objects, lat: Floats, lon: Floats) -> Districts:
    """Where districts overlap, a home is in the smallest."""
    of_home, by_lat = np.full(len(lat), len(names)), np.argsort(lat)
    lats, lons = lat[by_lat], lon[by_lat]
    for number in np.argsort(-shapely.area(shapes), kind="stable"):
        west, south, east, north = shapes[number].bounds
        band = slice(lats.searchsorted(south), lats.searchsorted(north, side="right"))
        homes = by_lat[band][(west <= lons[band]) & (lons[band] <= east)]
        of_home[homes[shapely.intersects_xy(shapes[number], lon[homes], lat[homes])]] = number
    return Districts([*names, ELSEWHERE], shapes, of_home)
