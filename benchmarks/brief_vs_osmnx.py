"""The published brief, by groundway and by OSMnx, from the same raw extract in the same run.

    python benchmarks/brief_vs_osmnx.py [FOLDER]

FOLDER holds map.osm.pbf and expected.jsonl, whose points are used. Each side runs alone in a fresh process with an
empty cache. The first brief is timed from before the imports. Converting the extract to the XML that OSMnx needs is
not charged to it. Neither side reads a population raster.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DEFAULT_FOLDER = Path(__file__).parents[2] / "shared" / "data" / "places" / "las-palmas"
COMPARED = ("road_length_m", "catchment_area_m2", "poi_total", "building_count", "building_footprint_m2")
REPEATS = 3


def load_groundway(folder: Path, scratch: Path):
    from groundway.api.brief import brief
    from groundway.maps.sources import open_map

    street_map = open_map(folder / "map.osm.pbf")

    def compute(lat, lon, distance_m, published=True):
        options = {"distance_m": distance_m, "published": published, "population": "none", "nominatim_url": "off"}
        fields = brief(street_map, lat=lat, lon=lon, **options).to_dict()
        return fields | fields["indicators"]

    return compute


def load_osmnx(folder: Path, scratch: Path):
    from osmnx_baseline import Baseline

    return Baseline(scratch).brief


def median_s(compute, *arguments) -> float:
    seconds = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        compute(*arguments)
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def measure(side: str, folder: Path, scratch: Path) -> dict:
    rows = map(json.loads, (folder / "expected.jsonl").read_text().splitlines())
    points = sorted(((row["lat"], row["lon"], row["network_distance_m"]) for row in rows), key=lambda point: -point[2])
    started = time.perf_counter()
    compute = {"groundway": load_groundway, "osmnx": load_osmnx}[side](folder, scratch)
    compute(*points[0])
    result = {"first_s": time.perf_counter() - started, "brief_ms": {}}
    result["figures"] = [[float(fields[key]) for key in COMPARED] for fields in (compute(*point) for point in points)]
    for distance_m in sorted({point[2] for point in points}):
        seconds = [median_s(compute, *point) for point in points if point[2] == distance_m]
        result["brief_ms"][distance_m] = 1000 * statistics.mean(seconds)
    result["peak_mb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )
    if side == "groundway":
        seconds = [median_s(compute, *point, False) for point in points if point[2] == 800]
        result["complete_ms"] = 1000 * statistics.mean(seconds)
    return result


def in_fresh_process(step: str, folder: Path, scratch: str) -> dict:
    # The parent imports nothing heavy, since a child's peak memory starts from its parent's.
    environment = os.environ | {"GROUNDWAY_CACHE": f"{scratch}/cache", "GROUNDWAY_OFFLINE": "1"}
    command = [sys.executable, __file__, str(folder), "--step", step, "--scratch", scratch]
    return json.loads(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout)


def report(ours: dict, theirs: dict) -> None:
    rows = [("First brief from the extract, s", ours["first_s"], theirs["first_s"])]
    rows += [("Peak memory, MB", ours["peak_mb"], theirs["peak_mb"])]
    rows += [(f"Published fields at {key} m, ms", ms, theirs["brief_ms"][key]) for key, ms in ours["brief_ms"].items()]
    print(f"{'':36}{'groundway':>10}{'OSMnx':>10}")
    for label, one, other in rows:
        print(f"{label:36}{one:10.1f}{other:10.1f}")
    print(f"{'Every field at 800 m, ms':36}{ours['complete_ms']:10.1f}\n")
    pairs = [pair for both in zip(ours["figures"], theirs["figures"], strict=True) for pair in zip(*both, strict=True)]
    print(f"Largest difference in any figure: {max(abs(a - b) / max(a, b, 1) for a, b in pairs):.1%}")
    print(f"First brief: {theirs['first_s'] / ours['first_s']:.1f} times faster (goal: 10)")
    print(f"Memory: {ours['peak_mb'] / theirs['peak_mb']:.2f} of OSMnx's (goal: under 0.25)")
    print(f"800 m brief: {theirs['brief_ms']['800'] / ours['brief_ms']['800']:.1f} times faster (goal: 10)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--step", choices=["convert", "groundway", "osmnx"], help=argparse.SUPPRESS)
    parser.add_argument("--scratch", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.step == "convert":
        from osmnx_baseline import write_xml

        print(json.dumps(write_xml(arguments.folder / "map.osm.pbf", arguments.scratch)))
    elif arguments.step:
        print(json.dumps(measure(arguments.step, arguments.folder, arguments.scratch)))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            _, ours, theirs = (
                in_fresh_process(step, arguments.folder, scratch) for step in ("convert", "groundway", "osmnx")
            )
        report(ours, theirs)


if __name__ == "__main__":
    main()
