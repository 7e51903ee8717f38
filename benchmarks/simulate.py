"""Seeded, simulated tracks with gaps, on any map. They are for timing: no real traveller wanders like this.

python benchmarks/simulate.py MAP FOLDER --count 1000        a folder of CSV files
python benchmarks/simulate.py MAP fleet.csv --count 1000     one CSV, with a track_id column
python benchmarks/simulate.py MAP ride.gpx --points 7200 --gaps 3 --activity cycling
"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from groundway.core.geo.frame import Box
from groundway.core.geo.lines import distances_along, points_at
from groundway.graph.network import Network
from groundway.graph.search import Path as NetworkPath
from groundway.graph.search import legal_turn_cost
from groundway.maps.access import forward_bit
from groundway.maps.sources import Map, open_map

SPEED_M_S = {"walking": 1.4, "hiking": 1.2, "cycling": 6.0, "driving": 11.0, "bus": 8.0}
START = np.datetime64("2025-06-01T08:00:00")
NOISE_M = 2.5
RADIUS_M = 2500
TRACKS_AN_AREA = 20
GAP_M = (300, 1000)
LEAST_JUMP_M = 150


class Simulated(NamedTuple):
    """The fixes that are left, and the index of the fix before each gap."""

    time_s: np.ndarray
    lat: np.ndarray
    lon: np.ndarray
    gap_starts: list[int]


def simulated_tracks(
    street_map: Map, count: int, *, points=60, gaps=1, activity="driving", interval_s=5, seed=0
) -> Iterator[Simulated]:
    """`count` tracks of exactly `points` fixes and `gaps` gaps, spread over the map. A longer run extends a shorter."""
    random, streets, made, failures = np.random.default_rng(seed), street_map.store.streets, 0, 0
    while made < count:
        row = random.integers(len(streets), size=1)
        if streets.access[row[0]] & forward_bit(activity):
            lat, lon, _ = streets.points(row)
            network = Network.around(street_map.store, Box.around(lat[0], lon[0], RADIUS_M), activity)
            appeal = np.isfinite(legal_turn_cost(network)) * np.exp(-np.abs(network.turns.angle_deg) / 35)
            for _ in range(TRACKS_AN_AREA):
                if made < count and (track := _travel(network, appeal, random, points, gaps, interval_s)):
                    made, failures = made + 1, 0
                    yield track
        if (failures := failures + 1) > 500:
            raise SystemExit(f"This map has too few ways for {activity} to simulate such a track.")


def _travel(network, appeal, random, points, gaps, interval_s):
    step_m = SPEED_M_S[network.profile] * interval_s
    hidden = (random.uniform(*GAP_M, gaps) / step_m).astype(int).clip(6)
    total = points + hidden.sum()
    line = _wander(network, appeal, random, total * step_m)
    if line is None:
        return None
    xy = points_at(line, np.linspace(0, distances_along(line)[-1], total))
    # GPS error drifts; it isn't drawn afresh for each fix.
    drift = random.normal(0, NOISE_M, (total // 10 + 2, 2))
    xy += points_at(drift, np.arange(total) / 10, np.arange(len(drift)))
    starts = np.arange(1, gaps + 1) * points // (gaps + 1)
    skipped = np.zeros(points, int)
    skipped[starts + 1] = hidden
    kept = np.arange(points) + np.cumsum(skipped)
    if (np.hypot(*(xy[kept[starts]] - xy[kept[starts + 1]]).T) < LEAST_JUMP_M).any():
        return None
    return Simulated(kept * interval_s, *network.frame.to_lat_lon(xy[kept]), starts.tolist())


def _wander(network, appeal, random, length_m):
    """A legal random walk that prefers new ground, straight on. None if it gets stuck in a corner."""
    turns = network.turns
    arcs = [int(random.choice(np.flatnonzero(network.legal)))]
    travelled_m, retreats, visits = network.length_m[arcs[0] >> 1], 0, np.zeros(len(network))
    while travelled_m < length_m:
        first, last = turns.offsets[arcs[-1] : arcs[-1] + 2]
        visits[arcs[-1] >> 1] += 1
        odds = (appeal[first:last] / (1 + visits[turns.to_arc[first:last] >> 1]) ** 6).cumsum()
        if odds[-1] > 0:
            arcs.append(int(turns.to_arc[first + odds.searchsorted(random.random() * odds[-1], "right")]))
            travelled_m += network.length_m[arcs[-1] >> 1]
        elif (retreats := retreats + 1) < 50 and len(arcs) > 30:
            travelled_m -= network.length_m[np.array(arcs[-30:]) >> 1].sum()
            del arcs[-30:]
        else:
            return None
    end_m = network.length_m[arcs[-1] >> 1] - (travelled_m - length_m)
    return NetworkPath(network, np.array(arcs), 0.0, end_m).xy


def _fixes(track: Simulated):
    return zip((START + track.time_s).astype(str).tolist(), track.lat.tolist(), track.lon.tolist(), strict=True)


def _csv_rows(track: Simulated, prefix: str = "") -> str:
    return "".join(f"{prefix}{time}Z,{lat:.6f},{lon:.6f}\n" for time, lat, lon in _fixes(track))


def write_folder(folder: Path, tracks: Iterable[Simulated]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, track in enumerate(tracks):
        (folder / f"simulated-{number:06d}.csv").write_text("time,lat,lon\n" + _csv_rows(track))


def write_fleet_csv(path: Path, tracks: Iterable[Simulated]) -> None:
    with path.open("w") as file:
        file.write("track_id,time,lat,lon\n")
        file.writelines(_csv_rows(track, f"simulated-{number:06d},") for number, track in enumerate(tracks))


def write_gpx(path: Path, tracks: Iterable[Simulated]) -> None:
    """With an elevation and a heart rate on every point, so that it costs as much to read as a real ride."""
    with path.open("w") as file:
        file.write(
            '<?xml version="1.0" encoding="UTF-8"?>\n<gpx version="1.1" creator="groundway (simulated)" '
            'xmlns="http://www.topografix.com/GPX/1/1" '
            'xmlns:gpxtpx="http://www.garmin.com/xmlschemas/TrackPointExtension/v1">\n'
        )
        for track in tracks:
            file.write("<trk><name>Simulated</name><trkseg>\n")
            file.writelines(
                f'<trkpt lat="{lat:.7f}" lon="{lon:.7f}"><ele>20.0</ele><time>{time}Z</time><extensions>'
                "<gpxtpx:TrackPointExtension><gpxtpx:hr>140</gpxtpx:hr></gpxtpx:TrackPointExtension>"
                "</extensions></trkpt>\n"
                for time, lat, lon in _fixes(track)
            )
            file.write("</trkseg></trk>\n")
        file.write("</gpx>\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("map", type=Path)
    parser.add_argument("output", type=Path, help="a folder, a .csv or a .gpx")
    parser.add_argument("--count", type=int, default=1)
    parser.add_argument("--points", type=int, default=60)
    parser.add_argument("--gaps", type=int, default=1)
    parser.add_argument("--activity", choices=SPEED_M_S, default="driving")
    parser.add_argument("--interval-s", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    options = vars(parser.parse_args())
    street_map, output = open_map(options.pop("map")), options.pop("output")
    write = {".csv": write_fleet_csv, ".gpx": write_gpx}.get(output.suffix, write_folder)
    write(output, simulated_tracks(street_map, **options))


if __name__ == "__main__":
    main()
