"""Compile, open and query maps that are 1 and 10 (or up to 100) times the size of an extract.

    python benchmarks/large_maps.py ../shared/data/places/las-palmas/map.osm.pbf FOLDER --baseline RELEASE/src

FOLDER keeps the tiled maps for the next run. With --baseline, that source tree compiles each map too.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import osmium
from simulate import simulated_tracks

import groundway as gw
from groundway.repair.method import Fixes, Gap
from groundway.repair.network.method import recover

SHIFT_DEG = 0.3  # more than the extract is wide or high, so that copies don't overlap
COPY = "\x00"  # stands for a copy's number in a line of OPL
SAMPLES = 40


def tile(source, target, copies):
    """Copy n of object i gets the id 100 i + n, so that ids interleave across the map as in a real extract."""
    text = target.with_suffix(".opl")
    with osmium.SimpleWriter(osmium.io.File(str(text), "opl,add_metadata=false"), overwrite=True) as writer:
        osmium.apply(str(source), writer)
    header, partial = osmium.io.Header(), target.with_name(f"partial-{target.name}")
    header.set("sorting", "Type_then_ID")
    file = osmium.io.File(str(partial), "pbf,add_metadata=false")
    with text.open(encoding="utf-8") as lines, osmium.SimpleWriter(file, header=header, overwrite=True) as writer:
        while batch := lines.readlines(300_000):
            copied = "".join(_copies(line, copies) for line in batch)
            osmium.apply(osmium.io.FileBuffer(copied.encode(), "opl"), writer)
    text.unlink()
    partial.rename(target)


def _copies(line, copies):
    name, tags, *rest = line.split()
    if name[0] == "n":
        lon, lat = float(rest[0][1:]), float(rest[1][1:])
        # The copies in a row keep their latitude, and so their shape.
        columns = [f"{column} {tags} x{lon + column * SHIFT_DEG:.7f}" for column in range(10)]
        rows = [(f"{name}{row}", f" y{lat + row * SHIFT_DEG:.7f}\n") for row in range(copies // 10)]
        return "".join([start + column + end for start, end in rows for column in columns])
    members = re.sub(r"(?<=[NM,])([nwr]\d+)", rf"\1{COPY}", rest[0])
    template = f"{name}{COPY} {tags} {members}\n"
    return "".join([template.replace(COPY, f"{copy:02d}") for copy in range(copies)])


def compiled(path, cache, source=None):
    """Seconds and peak memory of the command that compiles the map. The memory is that of its largest process."""
    settings = os.environ | {"GROUNDWAY_CACHE": str(cache)} | ({"PYTHONPATH": str(source)} if source else {})
    command, started = [sys.executable, "-m", "groundway", "map", "info", path], time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL, env=settings).pid, 0)
    if status:
        sys.exit(f"compiling {path} failed")
    cpu_s = usage.ru_utime + usage.ru_stime
    return {"compile_s": time.perf_counter() - started, "cpu_s": cpu_s, "peak_mb": usage.ru_maxrss / 1e3}


def query_times(paths, tracks):
    """The same gaps and points on every map, in turn, each time in another copy of the first row."""
    seconds = {copies: {"open_ms": [], "gap_ms": [], "brief_ms": []} for copies in paths}
    for number, (time_s, lat, lon, (start,)) in enumerate(tracks):
        for copies, path in paths.items():
            east = lon + SHIFT_DEG * (number % min(copies, 10))
            before, after = (Fixes(lat[at], east[at], time_s[at]) for at in (slice(start + 1), slice(start + 1, None)))
            marks = [time.perf_counter()]
            city = gw.open_map(path)
            marks.append(time.perf_counter())
            recover(Gap("driving", before, after), city)
            marks.append(time.perf_counter())
            gw.brief(city, lat=lat[0], lon=east[0], population="none", nominatim_url="off")
            marks.append(time.perf_counter())
            for times, taken in zip(seconds[copies].values(), np.diff(marks), strict=True):
                times.append(taken)
    return {copies: {name: 1e3 * np.median(times) for name, times in row.items()} for copies, row in seconds.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("map", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--copies", type=int, nargs="+", default=[10], choices=range(10, 101, 10))
    parser.add_argument("--baseline", type=Path, help="the src folder of an earlier release")
    parser.add_argument("--tile-only", action="store_true", help="make the maps and stop")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    os.environ["GROUNDWAY_CACHE"] = str(arguments.folder / "cache")
    paths = {1: arguments.map} | {copies: arguments.folder / f"x{copies}.osm.pbf" for copies in arguments.copies}
    with ProcessPoolExecutor(1) as elsewhere:  # a child's peak memory starts from this process's, so keep that low
        for copies, path in paths.items():
            if not path.exists():
                elsewhere.submit(tile, arguments.map, path, copies).result()
    if arguments.tile_only:
        return
    for cache in ("cache", "cache-baseline"):
        shutil.rmtree(arguments.folder / cache, ignore_errors=True)
    rows = {}
    for copies, path in paths.items():
        rows[copies] = compiled(path, arguments.folder / "cache")
        if arguments.baseline:
            before = compiled(path, arguments.folder / "cache-baseline", arguments.baseline)
            ratios = (f"{name} {value:,.1f} (now {rows[copies][name] / value:.2f}x)" for name, value in before.items())
            print(f"{copies:3} x, baseline:", ", ".join(ratios), flush=True)
    queries = query_times(paths, simulated_tracks(gw.open_map(arguments.map), SAMPLES))
    for copies, row in rows.items():
        row |= queries[copies]
        figures = (f"{name} {value:,.1f} ({value / rows[1][name]:.2f}x)" for name, value in row.items())
        print(f"{copies:3} x, {paths[copies].stat().st_size / 1e6:,.0f} MB:", ", ".join(figures))


if __name__ == "__main__":
    main()
