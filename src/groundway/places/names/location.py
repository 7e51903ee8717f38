"""From a position to its country, region, city and neighbourhood."""

import threading
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import shapely

from groundway.core.errors import ServiceError
from groundway.core.geo.frame import Box
from groundway.core.geo.sphere import LatLon, distance_m
from groundway.core.net import is_loopback, is_offline
from groundway.maps.access import Tags
from groundway.maps.store import MapStore
from groundway.places.names import nominatim

Location = dict[str, str | None]

# OSM's admin levels for each field, in order of preference. Their meaning varies a little by country.
_ADMIN_LEVELS = {"country": ("2",), "region": ("4", "3", "5"), "city": ("8",), "neighbourhood": ("11", "10", "9")}
# How far from its node a place of each kind is taken to reach, where no boundary says.
_REACH_M = {
    "city": {"city": 15_000, "town": 5_000, "municipality": 5_000, "village": 2_000},
    "neighbourhood": {"suburb": 1_500, "quarter": 1_000, "neighbourhood": 600, "hamlet": 600},
}
_IS_IN_KEYS = {"country": ("is_in:country",), "region": ("is_in:state", "is_in:region", "is_in:province")}
_outlines_lock = threading.Lock()  # a prepared shape builds its index on use, so threads must take turns


def locate(store: MapStore, point: LatLon, nominatim_url: str | None) -> tuple[Location, str | None]:
    """The map's names for the point or, if it names no city, Nominatim's; and what went wrong in asking."""
    names = _location_on_map(store, point)
    location = {**names, "source": "map" if any(names.values()) else None}
    if names["city"] or not nominatim_url or (is_offline() and not is_loopback(urlsplit(nominatim_url).hostname)):
        return location, None
    try:
        found = nominatim.reverse(point, nominatim_url)
    except ServiceError as error:
        return location, f"The place name is unknown. {error}"
    if not any(found.values()):
        return location, None
    return {**{level: names[level] or found[level] for level in names}, "source": "Nominatim"}, None


def _location_on_map(store: MapStore, point: LatLon) -> Location:
    """The names that the map's own boundaries and place nodes give; None where they give none."""
    enclosing = _enclosing(store, point)
    if enclosing:  # a quarter that reaches out over water belongs to the town that holds its middle
        middle = LatLon(store.places.lat[enclosing[-1]], store.places.lon[enclosing[-1]])
        area_m2 = store.places.area_m2
        enclosing = [row for row in _enclosing(store, middle) if area_m2[row] > area_m2[enclosing[0]]] + enclosing
    admin_rows = {store.places.tags(row).get("admin_level"): row for row in enclosing}
    border = next((admin_rows[level] for level in "8765432" if level in admin_rows), None)
    found: dict[str, Tags] = {}
    for field, levels in _ADMIN_LEVELS.items():
        kinds = _REACH_M.get(field, {})
        rows = [admin_rows[level] for level in levels if level in admin_rows]
        rows += [row for row in reversed(enclosing) if store.places.tags(row).get("place") in kinds]
        row = rows[0] if rows else _nearest_node(store, point, kinds, border)
        found[field] = {} if row is None else store.places.tags(row)
    location = {field: tags.get("name") for field, tags in found.items()}
    for field, keys in _IS_IN_KEYS.items():
        location[field] = location[field] or next(filter(None, map(found["city"].get, keys)), None)
    return location


def _enclosing(store: MapStore, point: LatLon) -> list[int]:
    """The rows of the areas around the point, the largest first."""
    rows = store.places.within(Box.around(*point))
    rows = rows[store.places.area_m2[rows] > 0]  # a boundary that the extract cuts open has no inside
    rows = rows[np.argsort(-store.places.area_m2[rows], kind="stable")]
    return [row for row in rows.tolist() if _holds(store, row, *point)]


def _holds(store: MapStore, row: int, lat: Any, lon: Any) -> Any:
    with _outlines_lock:
        return shapely.intersects_xy(_outline(store, row), lon, lat)


@lru_cache(maxsize=64)
def _outline(store: MapStore, row: int) -> Any:
    """Kept, because a country's border has far more vertices than a brief should pay for."""
    shape = store.places.geometries(np.array([row]))[0]
    shapely.prepare(shape)
    return shape


def _nearest_node(store: MapStore, point: LatLon, reach_m: dict[str, int], border: int | None) -> int | None:
    """The place that is nearest for its size, on the same side of `border` as the point."""
    if not reach_m:
        return None
    places = store.places
    rows = places.within(Box.around(*point, max(reach_m.values())))
    rows = rows[places.area_m2[rows] == 0]
    if border is not None:
        rows = rows[_holds(store, border, places.lat[rows], places.lon[rows])]
    reaches_m = np.array([reach_m.get(kind, 0) for kind in places.values(rows, "place")])
    rows, reaches_m = rows[reaches_m > 0], reaches_m[reaches_m > 0]
    share = distance_m(places.lat[rows], places.lon[rows], *point) / reaches_m
    return int(rows[share.argmin()]) if len(rows) and share.min() <= 1 else None
