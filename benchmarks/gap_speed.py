"""The time for one gap, beside Valhalla's time for one route between the same ends, in one run.

    python benchmarks/gap_speed.py ../shared/data/tracks --peers .peers [--sample 200]

Both have their map open and warm, and our kernels are compiled. Ours includes candidates, ranking and confidence.
Valhalla is called in its own process, with no HTTP and no directions. Both are timed in CPU seconds. See
benchmarks/peers/requirements.txt for `--peers`.
"""

import argparse
import json
import subprocess
import time
from itertools import groupby
from pathlib import Path
from subprocess import PIPE

import numpy as np

from groundway.bench.recovery.cases import Selection, read_cases
from groundway.core.kernels import compile_kernels
from groundway.maps.sources import open_map
from groundway.repair.methods.motion import motion_after, motion_before
from groundway.repair.network.method import recover

REPEATS = 3  # the first warms the caches; the quickest counts


def valhalla_request(gap):
    locations = [
        point._asdict() | ({} if side.heading_deg is None else {"heading": round(side.heading_deg) % 360})
        for point, side in ((gap.start, motion_before(gap)), (gap.end, motion_after(gap)))
    ]
    costing = {"walking": "pedestrian", "cycling": "bicycle", "driving": "auto", "bus": "bus"}[gap.activity]
    return {"locations": locations, "costing": costing, "directions_type": "none"}


def our_seconds(gap, street_map):
    started = time.process_time()
    recover(gap, street_map)
    return time.process_time() - started


def their_seconds(gap, valhalla):
    print(json.dumps(valhalla_request(gap)), file=valhalla.stdin, flush=True)
    return next(float(line.split()[1]) for line in valhalla.stdout if line.startswith("seconds "))  # it also logs there


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("root", type=Path)
    parser.add_argument("--peers", type=Path, required=True)
    parser.add_argument("--sample", type=int)
    arguments = parser.parse_args()
    compile_kernels()
    command = [arguments.peers / "bin" / "python", Path(__file__).with_name("peers") / "time_valhalla.py"]
    cases, seconds = read_cases(arguments.root, Selection(sample=arguments.sample)), []
    for map_path, group in groupby(sorted(cases, key=lambda case: case.map_path), lambda case: case.map_path):
        gaps, street_map = [case.split_trace()[0] for case in group], open_map(map_path)
        with subprocess.Popen([*command, map_path, str(REPEATS)], stdin=PIPE, stdout=PIPE, text=True) as valhalla:
            for gap in gaps:  # in turn, so that a change in the machine's load falls on both
                theirs = their_seconds(gap, valhalla)
                seconds.append((min(our_seconds(gap, street_map) for _ in range(REPEATS)), theirs))
    for name, share in (("median", 50), ("90th percentile", 90)):
        ours, theirs = 1e3 * np.percentile(seconds, share, axis=0)
        print(f"{name} of {len(seconds)}: groundway {ours:.1f} ms, Valhalla {theirs:.2f} ms, ratio {ours / theirs:.1f}")


if __name__ == "__main__":
    main()
