"""One place that is mapped more than once: as its grounds and a point in them, or as a station and its entrances."""

from functools import cache

import numpy as np
import shapely

from groundway.core.geo.arrays import Ints
from groundway.core.geo.frame import Frame
from groundway.core.text import plain_name
from groundway.maps.access import Tags
from groundway.maps.store import MapStore
from groundway.maps.themes import names
from groundway.places.kinds import kind, kinds_of

MERGE_REACH_M = 300  # how far apart the parts of one place are looked for
_BESIDE_M = 25  # a point of the same name is often set at the gate, just outside
_STATION_M = 250  # from a station to its entrances, and to the other points that bear its name
_STATIONS = ("metro_station", "train_station", "bus_station", "ferry_terminal")


def leading_rows(store: MapStore, rows: Ints, frame: Frame) -> Ints:
    """For each of these rows of `pois`, the one among them that stands for its place."""
    pois = store.pois
    tag_sets, which = pois.distinct_tags(rows)
    kinds = [{name for name in kinds_of(tags) if not kind(name).broad} for tags in tag_sets]
    called = cache(lambda number: set(map(plain_name, names(tag_sets[number]))))
    is_entrance = np.array([is_station_entrance(tags) for tags in tag_sets], bool)[which]
    is_station = np.array([not each.isdisjoint(_STATIONS) for each in kinds], bool)[which]
    has_kind, area_m2 = np.array(list(map(bool, kinds)), bool)[which], pois.area_m2[rows]
    # The larger leads, so that chains have an end.
    rank = np.empty(len(rows), int)
    rank[np.lexsort((-rows, area_m2, ~is_entrance))] = np.arange(len(rows))
    wholes = np.flatnonzero(has_kind & ((area_m2 > 0) | is_station))
    shapes = frame.project(pois.geometries(rows[wholes]))
    points = shapely.points(frame.to_xy(pois.lat[rows], pois.lon[rows]))
    reach_m = np.where(is_station[wholes], _STATION_M, _BESIDE_M)
    whole, part = shapely.STRtree(np.where(has_kind, points, None)).query(shapes, "dwithin", reach_m)
    lower = rank[part] < rank[wholes[whole]]
    whole, part = whole[lower], part[lower]
    apart_m = shapely.distance(shapes[whole], points[part])
    leads, adopted = np.arange(len(rows)), set()
    for pair in np.lexsort((-rank[wholes[whole]], apart_m)).tolist():
        inner, outer = int(part[pair]), int(wholes[whole[pair]])
        # Mappers call the doors of any railway station a subway entrance.
        leads_in = is_entrance[inner] and not is_entrance[outer] and not kinds[which[outer]].isdisjoint(_STATIONS[:2])
        if leads[inner] != inner or not (leads_in or kinds[which[inner]] & kinds[which[outer]]):
            continue
        own, other = called(which[inner]), called(which[outer])
        is_inside = apart_m[pair] == 0
        if own & other or leads_in or (is_inside and not own):
            leads[inner] = outer
        elif is_inside and not other and outer not in adopted:  # unnamed grounds belong to one of the names in them
            leads[inner] = outer
            adopted.add(outer)
    while (leads != leads[leads]).any():
        leads = leads[leads]
    return np.asarray(rows[leads])


def is_station_entrance(tags: Tags) -> bool:
    return tags.get("railway") == "subway_entrance"
