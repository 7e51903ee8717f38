"""Measure `groundway fill` on batches of simulated tracks: throughput with two jobs, and memory at ten times the size.

    python benchmarks/batches.py [--map FILE] [--tracks 2000] [--as folder|csv] [--only speed|memory]

Speed fills --tracks tracks with one job and with two. Memory fills a tenth of them and all of them, with two jobs.
Each figure is for the whole command, start-up included. Peak memory is resident memory, summed over its processes.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import psutil
from fill_speed import LAS_PALMAS
from simulate import simulated_tracks, write_fleet_csv, write_folder

from groundway.maps.sources import open_map

MOST_DISTINCT_TRACKS = 5000  # a larger batch repeats them; nothing is cached from one track to the next


class Measured(NamedTuple):
    seconds: float
    peak_mb: float
    filled: int


def measure(source: Path, count: int, map_path: Path, jobs: int) -> Measured:
    output, report = source.with_name("filled"), source.with_name("report.jsonl")
    command = [sys.executable, "-m", "groundway", "fill", source, "--map", map_path, "--activity", "driving"]
    started, peak = time.perf_counter(), 0
    with report.open("w") as lines:
        run = psutil.Popen([*command, "-o", f"{output}/", "--jobs", str(jobs), "--json", "--offline"], stdout=lines)
        while run.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                peak = max(peak, sum(process.memory_info().rss for process in [run, *run.children(recursive=True)]))
                run.wait(0.2)
    seconds = time.perf_counter() - started
    with report.open() as lines:
        filled = Counter(any(gap["status"] == "filled" for gap in json.loads(line)["gaps"]) for line in lines)
    if run.returncode or filled.total() != count:
        sys.exit(f"fill exited {run.returncode}, with {filled.total()} of {count} tracks reported")
    shutil.rmtree(output)
    print(f"{count:8} tracks {jobs:2} jobs {seconds:8.1f} s {count / seconds:7.1f}/s {peak / 1e6:7.0f} MB", flush=True)
    return Measured(seconds, peak / 1e6, filled[True])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--map", type=Path, default=LAS_PALMAS)
    parser.add_argument("--tracks", type=int, default=2000)
    parser.add_argument("--as", dest="form", choices=["folder", "csv"], default="folder")
    parser.add_argument("--only", choices=["speed", "memory"])
    args = parser.parse_args()
    tracks = list(simulated_tracks(open_map(args.map), min(args.tracks, MOST_DISTINCT_TRACKS)))
    write, suffix = (write_folder, "") if args.form == "folder" else (write_fleet_csv, ".csv")
    with tempfile.TemporaryDirectory() as folder:
        large, small = Path(folder, f"large{suffix}"), Path(folder, f"small{suffix}")
        write(large, islice(cycle(tracks), args.tracks))
        two_jobs = measure(large, args.tracks, args.map, jobs=2)
        print(f"Tracks with their gap filled: {two_jobs.filled / args.tracks:.1%}")
        if args.only != "memory":
            one_job = measure(large, args.tracks, args.map, jobs=1)
            print(f"Throughput with two jobs: {one_job.seconds / two_jobs.seconds:.2f} times that with one")
        if args.only != "speed":
            write(small, islice(cycle(tracks), args.tracks // 10))
            tenth = measure(small, args.tracks // 10, args.map, jobs=2)
            print(f"Peak memory for ten times the tracks: {two_jobs.peak_mb / tenth.peak_mb - 1:+.0%}")


if __name__ == "__main__":
    main()
