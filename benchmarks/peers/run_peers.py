"""Run the router baselines against real Valhalla and OSRM servers, started on loopback for each region's map.

    python benchmarks/peers/run_peers.py ../shared/data/tracks --peers .peers -o runs

Run it with groundway's own Python; `--peers` is the environment of requirements.txt. A finished region is kept
under OUTPUT/regions, so a stopped run resumes.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

from engines import osrm_server, valhalla_server

from groundway.bench.recovery.cases import Selection, read_cases
from groundway.bench.recovery.records import Run, read_run
from groundway.bench.recovery.running import Solver, run_cases
from groundway.bench.recovery.tables import summary
from groundway.render.blocks import to_text
from groundway.repair.methods.routers import OSRM_PROFILES

# For each server: the file name, method and label of each run that asks it.
RUNS = {
    "valhalla": [("valhalla", "valhalla", "valhalla")],
    "osrm": [("osrm", "osrm", "osrm"), ("linear-hmm-osrm", "linear-hmm", "linear-hmm (OSRM)")],
}


def by_server(cases):
    """Valhalla serves every activity of a map, and OSRM one profile."""
    groups = defaultdict(list)
    for case in cases:
        groups["valhalla", case.map_path, "all"].append(case)
        groups["osrm", case.map_path, OSRM_PROFILES.get(case.row.activity, "car")].append(case)
    return groups


def run_region(engine, map_path, profile, cases, peers, folder):
    """The run of each method that asks this server, by file name."""
    paths = {name: folder / f"{name}-{cases[0].region}-{profile}.jsonl" for name, _, _ in RUNS[engine]}
    if not all(is_finished(path, cases) for path in paths.values()):
        with tempfile.TemporaryDirectory() as scratch:
            place = (map_path, scratch, peers)
            with valhalla_server(*place) if engine == "valhalla" else osrm_server(*place, profile) as url:
                for name, method, label in RUNS[engine]:
                    run_cases(cases, Solver(method, options={"url": url}), paths[name], label=label)
    return {name: read_run(path) for name, path in paths.items()}


def is_finished(path, cases):
    records = read_run(path).records if path.exists() else []
    return [record.id for record in records if record.status != "failed"] == [case.row.id for case in cases]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--peers", type=Path, required=True)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--only", help="a regular expression on case ids")
    arguments = parser.parse_args()
    parts = defaultdict(list)
    for server, cases in by_server(read_cases(arguments.cases, Selection(only=arguments.only))).items():
        if server[1] is None:
            parser.error(f"the region {cases[0].region} has no map.osm.pbf")
        print(server[0], cases[0].region, server[2], flush=True)
        for name, run in run_region(*server, cases, arguments.peers, arguments.output / "regions").items():
            parts[name].append(run)
    whole = {name: Run(runs[0].header, [r for run in runs for r in run.records]) for name, runs in parts.items()}
    for name, run in whole.items():
        run.write(arguments.output / f"{name}.jsonl")
    print(to_text([summary(list(whole.values()))]))


if __name__ == "__main__":
    main()
