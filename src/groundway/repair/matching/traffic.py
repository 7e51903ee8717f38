"""Trips and speeds for each street, over any number of matched tracks."""

import json
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from groundway.core.csv_files import csv_text
from groundway.core.errors import InputError
from groundway.core.files import PathLike, user_path, write_atomically
from groundway.core.geo.geojson import feature
from groundway.maps.sources import Map
from groundway.repair.batches.running import Reports
from groundway.repair.matching.records import MatchRecord

COLUMNS = ("osm_id", "name", "road_class", "trips", "passes", "passes_forward", "km", "median_kmh", "mean_kmh")
_GEOJSON = (".geojson", ".json")


@dataclass
class _Way:
    name: str | None
    road_class: str
    trips: int = 0
    passes: int = 0
    passes_forward: int = 0
    metres: float = 0.0
    timed_m: float = 0.0
    seconds: float = 0.0
    speeds: Counter[float] = field(default_factory=Counter)  # rounded, so that it stays small for any fleet


class StreetTraffic:
    """What the tracks did on each OSM way. A trip is a track that used it at all, and a pass is each time it did."""

    def __init__(self) -> None:
        self._ways: dict[str, _Way] = {}

    def add(self, track: MatchRecord) -> None:
        for street in track["streets"]:
            way = self._ways.setdefault(street["osm_id"], _Way(street["name"], street["road_class"]))
            way.passes += 1
            way.passes_forward += street["forward"]
            way.metres += street["length_m"]
            if street["speed_kmh"] and street["duration_s"]:
                way.timed_m += street["length_m"]
                way.seconds += street["duration_s"]
                way.speeds[street["speed_kmh"]] += 1
        for osm_id in {street["osm_id"] for street in track["streets"]}:
            self._ways[osm_id].trips += 1

    def rows(self) -> list[dict[str, Any]]:
        """The busiest first. The mean speed is distance over time, so a parked hour lowers it, and not the median."""
        rows = []
        for osm_id, way in sorted(self._ways.items(), key=lambda item: (-item[1].trips, -item[1].metres, item[0])):
            median = round(float(np.median([*way.speeds.elements()])), 1) if way.speeds else None
            mean = round(3.6 * way.timed_m / way.seconds, 1) if way.seconds else None
            counts = way.trips, way.passes, way.passes_forward, round(way.metres / 1000, 3)
            rows.append(dict(zip(COLUMNS, (osm_id, way.name, way.road_class, *counts, median, mean), strict=True)))
        return rows

    def write(self, path: PathLike, street_map: Map) -> None:
        path, rows = user_path(path), self.rows()
        if path.suffix.lower() in _GEOJSON:
            write_atomically(path, json.dumps({"type": "FeatureCollection", "features": _features(rows, street_map)}))
        else:
            write_atomically(path, csv_text([COLUMNS, *(row.values() for row in rows)]))


def with_traffic(reports: Reports, path: PathLike, street_map: Map) -> Reports:
    """The same reports. After the last, `path` has the traffic of them all."""
    traffic = StreetTraffic()
    with closing(reports):
        for report in reports:
            for record in report.records:
                if "error" not in record:
                    traffic.add(record)
            yield report
    traffic.write(path, street_map)


def check_target(path: PathLike, has_extract: bool) -> None:
    suffix = user_path(path).suffix.lower()
    if suffix not in (".csv", *_GEOJSON):
        raise InputError(f"Can't write the streets to {path}. End `streets` in .csv or .geojson.")
    if suffix in _GEOJSON and not has_extract:
        raise InputError("The streets' shapes come from a map file. Give `street_map`, or end `streets` in .csv.")


def _features(rows: list[dict[str, Any]], street_map: Map) -> list[dict[str, Any]]:
    assert street_map.store
    streets = street_map.store.streets
    lines: dict[int, list[Any]] = {int(row["osm_id"].removeprefix("way/")): [] for row in rows}
    edges = np.flatnonzero(np.isin(streets.osm_id, list(lines)))
    lat, lon, offsets = streets.points(edges)
    for way, line in zip(
        streets.osm_id[edges].tolist(), np.split(np.column_stack([lon, lat]), offsets[1:-1]), strict=False
    ):
        lines[way].append(line.round(7).tolist())
    return [
        feature({"type": "MultiLineString", "coordinates": parts}, **row)
        for row, parts in zip(rows, lines.values(), strict=True)
    ]
