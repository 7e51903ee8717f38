"""A coverage study's streets, with their walks, and its facilities and districts, as GeoJSON."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import shapely

from groundway.accessibility.needs import ALL
from groundway.accessibility.town import STATUSES, UNKNOWN, WITHIN, Facility, Spots, Walks
from groundway.core.geo.arrays import Floats, Ints, Objects, offsets_of, ranges
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.geojson import Feature, feature, point_feature
from groundway.maps.store import MapStore
from groundway.places.way_pieces import Lines

_BAND_ENDS = (0.5, 1, 1.5, 2)  # as shares of the walk
_UNSURE, _GAINED, _LOST, _SAME = range(5, 9)  # after the band that has no end


@dataclass(frozen=True)
class StreetWalks:
    """One state of the town, in short stretches of street. `rows` are those of the store's streets."""

    spots: Spots
    rows: Ints
    length_m: Floats
    lines: Lines
    walks: dict[str, Walks]
    facilities: dict[str, list[Facility]]


@dataclass(frozen=True)
class Drawing:
    store: MapStore
    frame: Frame
    district_names: list[str]
    district_shapes: Objects
    focus: Box  # where the people are
    reach_m: float
    speed_m_min: float
    after: StreetWalks
    before: StreetWalks | None
    unchanged: dict[str, Walks]  # from the stretches of `after`, in the town without the scenario

    @property
    def band_words(self) -> list[str]:
        ends = [f"{end * self.reach_m / self.speed_m_min:g}" for end in _BAND_ENDS]
        timed = [
            f"Up to {ends[0]} min",
            *(f"{low} to {high} min" for low, high in pairwise(ends)),
            f"Over {ends[-1]} min",
        ]
        return [*timed, "The map can't tell", "Newly within the walk", "No longer within it", "No change"]

    def bands(self, streets: StreetWalks, need: str) -> Ints:
        """For each stretch, its place in `band_words`."""
        walk_m, status = streets.walks[need]
        return np.where(status == UNKNOWN, _UNSURE, np.multiply(_BAND_ENDS, self.reach_m).searchsorted(walk_m.round()))

    def changes(self, need: str) -> Ints:
        """Likewise, for what the scenario does to each stretch of the changed town."""
        is_within, was_within = (walks[need].status == WITHIN for walks in (self.after.walks, self.unchanged))
        return np.select([is_within == was_within, is_within], [_SAME, _GAINED], _LOST)

    def band_lines(self, need: str) -> Iterator[Feature]:
        bands, (points, offsets) = self.bands(self.after, need), self.vertices(self.after)
        if self.before:
            bands = np.where((changes := self.changes(need)) == _SAME, bands, changes)
        lines = shapely.linestrings(points.round(5), indices=np.arange(len(bands)).repeat(np.diff(offsets)))
        for band in sorted(np.unique(bands).tolist(), key=lambda band: band if band >= _GAINED else -band):
            merged = shapely.multilinestrings(
                shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines[bands == band])))
            )
            if merged is not None:
                yield feature(json.loads(shapely.to_geojson(merged)), role=f"band-{band}", legend=self.band_words[band])

    def vertices(self, streets: StreetWalks) -> tuple[Floats, Ints]:
        """Longitudes and latitudes, end to end, and the offset at which each stretch starts."""
        xy, first, sizes = streets.lines
        return np.column_stack(self.frame.to_lat_lon(xy[ranges(first, sizes)])[::-1]), offsets_of(sizes)

    def streets(self) -> Iterator[Feature]:
        streets = self.after
        points, offsets = self.vertices(streets)
        coordinates, table = points.round(6).tolist(), self.store.streets
        columns: dict[str, Any] = {
            "name": [name or None for name in table.values(streets.rows, "name")],
            "osm_id": [f"way/{way}" for way in table.osm_id[streets.rows].tolist()],
            "length_m": streets.length_m.round(1).tolist(),
        }
        for need, (walk_m, status) in streets.walks.items():
            suffix = "" if need == ALL else f"_{need}"
            columns[f"minutes{suffix}"] = self._minutes(walk_m)
            columns[f"status{suffix}"] = np.array(STATUSES, object)[status].tolist()
            if need in self.unchanged:
                columns[f"minutes{suffix}_before"] = self._minutes(self.unchanged[need].walk_m)
        for start, end, *cells in zip(offsets.tolist(), offsets[1:].tolist(), *columns.values(), strict=False):
            line = {"type": "LineString", "coordinates": coordinates[start:end]}
            yield feature(line, role="street", **dict(zip(columns, cells, strict=True)))

    def _minutes(self, walk_m: Floats) -> list[float | None]:
        return [None if minutes == np.inf else minutes for minutes in (walk_m / self.speed_m_min).round(2).tolist()]

    def facilities(self) -> Iterator[Feature]:
        """`change` says whether a scenario adds one or closes it."""
        for need, now in self.after.facilities.items():
            was = self.before.facilities[need] if self.before else now
            old, new = ({facility.key for facility in each} for each in (was, now))
            for key, name, lat, lon, _ in (*now, *(facility for facility in was if facility.key not in new)):
                change = "closed" if key not in new else None if key in old else "added"
                yield point_feature(lat, lon, role="facility", need=need, name=name or None, id=key, change=change)

    def districts(self) -> Iterator[Feature]:
        for name, shape in zip(self.district_names, shapely.orient_polygons(self.district_shapes), strict=True):
            yield feature(json.loads(shapely.to_geojson(shape)), role="district", name=name)
