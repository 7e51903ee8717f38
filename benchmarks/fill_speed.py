"""Time whole `groundway fill` commands on simulated tracks, beside an earlier release in the same run.

    python benchmarks/fill_speed.py --old PATH/TO/ITS/src [--map FILE] [--tracks 1000] [--only one|folder|laps]

one: a ride of 7,200 points with three gaps. folder: short drives with a gap each, in one job. laps: a circuit with a
gap in every fifth lap, at 40 laps and at 400, in process. Maps, bytecode and kernels are compiled beforehand. The
figures are CPU seconds.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from simulate import simulated_tracks, write_folder, write_gpx

import groundway as gw
from groundway.core.geo.frame import Frame
from groundway.core.geo.lines import distances_along, points_at
from groundway.core.kernels import compile_kernels

LAS_PALMAS = Path(__file__).parents[2] / "shared/data/places/las-palmas/map.osm.pbf"
LAP_CENTRE, LAP_CORNERS = gw.LatLon(28.135, -15.432), np.array([(0, 0), (200, 0), (200, 150), (0, 150), (0, 0)], float)


def timed(arguments, environment):
    """CPU seconds, and how many gaps were filled."""
    before = sum(os.times()[2:4])
    command = [sys.executable, "-m", "groundway", "fill", *arguments, "--json"]
    lines = subprocess.run(command, check=True, capture_output=True, env=environment).stdout.splitlines()
    filled = sum(gap["status"] == "filled" for line in lines for gap in json.loads(line)["gaps"])
    return sum(os.times()[2:4]) - before, filled


def compare(name, arguments, releases, runs):
    # In turn, so that a change in the machine's load falls on both.
    old, new = zip(*([timed(arguments, release) for release in releases] for _ in range(runs)), strict=True)
    old_s, new_s = (statistics.median(seconds for seconds, _ in side) for side in (old, new))
    print(f"{name}: {old_s:.2f} s -> {new_s:.2f} s, {old_s / new_s:.2f} times faster ({old[0][1]}, {new[0][1]} filled)")


def laps(count, folder):
    along = distances_along(LAP_CORNERS)
    seconds = np.arange(count * 140)
    seconds = seconds[(seconds // 140 % 5 != 2) | (np.abs(seconds % 140 - 45) > 20)]
    xy = points_at(LAP_CORNERS, seconds * 5.0 % along[-1]) + np.random.default_rng(0).normal(0, 1, (len(seconds), 2))
    rows = np.column_stack([1.7e9 + seconds, *Frame(LAP_CENTRE).to_lat_lon(xy)])
    np.savetxt(folder / "laps.csv", rows, "%.7f", ",", header="time,lat,lon", comments="")
    return gw.read_track(folder / "laps.csv")


def laps_seconds(count, recording, street_map, repeats):
    started = time.process_time()
    for _ in range(repeats):
        result = gw.fill(recording, street_map, activity="cycling").to_dict()
    assert [gap["status"] for gap in result["tracks"][0]["gaps"]] == ["filled"] * (count // 5)
    return (time.process_time() - started) / repeats


def compare_laps(street_map, folder):
    # In turn, and for equally long: the quickest of a few brief runs would be luckier than that of long ones.
    runs = [(count, laps(count, folder), street_map, 400 // count) for count in (40, 400)]
    short_s, long_s = np.median([[laps_seconds(*run) for run in runs] for _ in range(7)], axis=0)
    print(f"laps: {short_s:.3f} s, and {long_s:.3f} s for ten times as many: {long_s / short_s:.1f} times the work")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--old", type=Path, required=True)
    parser.add_argument("--map", type=Path, default=LAS_PALMAS)
    parser.add_argument("--tracks", type=int, default=1000)
    parser.add_argument("--only", choices=["one", "folder", "laps"])
    args = parser.parse_args()
    street_map = gw.open_map(args.map)
    compile_kernels()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compare_laps(street_map, folder)
        if args.only == "laps":
            return
        new = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
        new |= {"PYTHONPYCACHEPREFIX": str(folder / "bytecode"), "GROUNDWAY_OFFLINE": "1"}
        releases = [new | {"PYTHONPATH": str(args.old), "GROUNDWAY_CACHE": str(folder / "cache")}, new]
        write_gpx(
            folder / "ride.gpx", simulated_tracks(street_map, 1, points=7200, gaps=3, activity="cycling", interval_s=1)
        )
        one = [folder / "ride.gpx", "--map", args.map]
        for release in releases:
            timed(one, release)
        if args.only != "folder":
            compare("one fill", one, releases, 5)
        if args.only != "one":
            write_folder(folder / "in", simulated_tracks(street_map, args.tracks))
            many = [folder / "in", "--map", args.map, "--activity", "driving", "-o", f"{folder}/out/"]
            timed(many, new)  # only a batch imports Numba, whose bytecode is not yet under the prefix
            compare(f"{args.tracks} tracks", many, releases, 3)


if __name__ == "__main__":
    main()
