"""Four needs across a city, by groundway and by pandana, and groundway on a map ten times the size.

    python benchmarks/coverage_vs_pandana.py MAP.osm.pbf --peer VENV/bin/python [--scale FOLDER]

The peer's Python needs pandana. The extract is already read on both sides: pandana is handed groundway's own nodes,
edges and providers as arrays, and is timed from there. groundway is timed from the open map to the finished result,
so it also pays for finding the providers and their entrances. FOLDER keeps the tenfold map for the next run.
Times are the least of three, in CPU seconds; pandana runs on one thread.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np

NEEDS = ("pharmacy", "supermarket", "school", "park")
SHORT_M = 2000  # pandana needs a limit. It is timed with this one, and with one that answers for every street


def least_s(work):
    seconds = []
    for _ in range(3):
        started = time.process_time()
        work()
        seconds.append(time.process_time() - started)
    return min(seconds)


def save_for_peer(street_map, path):
    import groundway as gw
    from groundway.graph.network import Network
    from groundway.places.directory import rows_are
    from groundway.places.kinds import kind

    store = street_map.store
    network, rows = Network.around(store, store.info.bounds, "walking"), store.pois.within(store.info.bounds)
    providers = {need: rows[rows_are(store, rows, [kind(need)])] for need in NEEDS}
    points = {need: network.frame.to_xy(store.pois.lat[own], store.pois.lon[own]) for need, own in providers.items()}
    walks_m = np.array(list(gw.coverage(street_map, NEEDS).homes.walk_m.values()))
    points["limits_m"] = [SHORT_M, walks_m[np.isfinite(walks_m)].max()]
    np.savez(path, nodes=network.node_xy, ends=network.arc_start.reshape(-1, 2), length_m=network.length_m, **points)


def time_pandana(path):
    import pandana
    import pandas as pd

    arrays = np.load(path)
    nodes, edges = pd.DataFrame(arrays["nodes"]), pd.DataFrame(arrays["ends"])
    lengths, points = pd.DataFrame({"m": arrays["length_m"]}), {need: pd.DataFrame(arrays[need]) for need in NEEDS}

    def build_and_answer(limit_m):
        network = pandana.Network(nodes[0], nodes[1], edges[0], edges[1], lengths)
        for need, xy in points.items():
            network.set_pois(need, limit_m, 1, xy[0], xy[1])
            network.nearest_pois(limit_m, need, num_pois=1)

    seconds = [(limit_m, least_s(partial(build_and_answer, limit_m))) for limit_m in arrays["limits_m"].tolist()]
    Path(path).with_suffix(".json").write_text(json.dumps(seconds))


def measure(street_map):
    import groundway as gw

    seconds = least_s(lambda: gw.coverage(street_map, NEEDS))
    tracemalloc.start()
    gw.coverage(street_map, NEEDS)
    peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return seconds, peak_mb


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("map", type=Path)
    parser.add_argument("--peer", default=sys.executable, help="a Python that has pandana")
    parser.add_argument("--scale", type=Path, help="a folder for the tenfold map")
    arguments = parser.parse_args()
    if arguments.map.suffix == ".npz":  # the peer's own process
        return time_pandana(arguments.map)
    import groundway as gw

    street_map = gw.open_map(arguments.map)
    seconds, peak_mb = measure(street_map)
    with tempfile.TemporaryDirectory() as scratch:
        save_for_peer(street_map, handed := Path(scratch) / "network.npz")
        environment = os.environ | {"OMP_NUM_THREADS": "1"}
        subprocess.run([arguments.peer, __file__, handed], check=True, stdout=subprocess.DEVNULL, env=environment)
        theirs = json.loads(handed.with_suffix(".json").read_text())
    print(f"groundway: {seconds:.2f} s")
    for limit_m, peer_s in theirs:
        print(
            f"pandana up to {limit_m:,.0f} m: {peer_s:.2f} s. groundway takes {seconds / peer_s:.2f} of it (goal: 0.2)"
        )
    if arguments.scale:
        from large_maps import tile

        if not (tenfold := arguments.scale / "x10.osm.pbf").exists():
            arguments.scale.mkdir(parents=True, exist_ok=True)
            tile(arguments.map, tenfold, 10)
        large_s, large_mb = measure(gw.open_map(tenfold))
        print(f"Ten times the map: {large_s:.2f} s, {large_s / seconds:.1f} times (goal: 12)")
        print(f"Peak of traced memory: {peak_mb:.0f} MB and {large_mb:.0f} MB, {large_mb / peak_mb:.1f} times")
    return None


if __name__ == "__main__":
    main()
