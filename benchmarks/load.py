"""Many clients at once against a real `groundway serve`, on loopback: latency, refusals, errors and memory.

python benchmarks/load.py                  twenty clients for a minute, on the sample map
python benchmarks/load.py --seconds 10 --release PYTHON    first the same against another install, for the ratio

Clients never pause, except for the Retry-After of a refusal. The model is a stand-in that takes five seconds to
reply, so that the figures show whether a slow model holds up anything else. All questions are about one
brief, and Numba's cache is filled beforehand. Exits with 1 on any error.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import numpy as np
import psutil

import groundway as gw
from groundway.api.samples import SAMPLE_MAP, SAMPLE_TRACK
from groundway.core.kernels import compile_kernels

MODEL, MODEL_S = "openai:slow", 5
ON_THE_MAP = ("brief", "fill", "route")
REST_S = 23


class SlowModel(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(MODEL_S)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": "There are many cafés."}}]}).encode())

    def log_message(self, *_):
        pass


def requests_for(brief, chance):
    """One request of each kind, as (path, options), at random points of central Helsinki."""

    def point():
        return {"lat": chance.uniform(60.166, 60.173), "lon": chance.uniform(24.939, 24.950)}

    question = {"brief": brief, "question": "Since there are no cafés, where is the nearest supermarket?"}
    return {
        "brief, 400 m": ("brief", {"json": point() | {"distance_m": 400, "features": True}}),
        "fill": ("fill", {"files": {"file": (SAMPLE_TRACK.name, SAMPLE_TRACK.read_bytes())}}),
        "route, with a wish": ("route", {"json": {"start": point(), "end": point(), "prefer": "past cafés, quiet"}}),
        "check": ("check", {"json": {"brief": brief, "text": "It is dense, with 12 cafés and no pharmacy."}}),
        "ask, no model": ("ask", {"json": question}),
        f"ask, a model of {MODEL_S} s": ("ask", {"json": question | {"model": MODEL}}),
    }


def run_client(address, brief, seed, deadline):
    """(kind, outcome, seconds) for each request."""
    chance, records = random.Random(seed), []
    with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
        while time.monotonic() < deadline:
            kind, (path, options) = chance.choice(list(requests_for(brief, chance).items()))
            started, pause_s = time.perf_counter(), 0
            try:
                response = client.post(path, **options)
                outcome = {200: "answered", 429: "refused"}.get(response.status_code, response.text)
                pause_s = float(response.headers.get("retry-after", 0))
            except httpx.HTTPError as error:
                outcome = repr(error)
            records.append((kind, outcome, time.perf_counter() - started))
            time.sleep(pause_s)
    return records


def report(records):
    seconds = defaultdict(list)
    for kind, outcome, taken_s in records:
        seconds[kind, outcome].append(taken_s)
    print("| Request | Answered | Refused (429) | Median, s | 95th percentile, s |\n|---|---:|---:|---:|---:|")
    for kind in sorted({kind for kind, _, _ in records}):
        answered, refused = seconds[kind, "answered"], seconds[kind, "refused"]
        median, high = np.percentile(answered or [np.nan], [50, 95])
        print(f"| {kind} | {len(answered)} | {len(refused)} | {median:.2f} | {high:.2f} |")
    if refusals := [taken_s for _, outcome, taken_s in records if outcome == "refused"]:
        print(f"\nA refusal took {np.median(refusals):.2f} s at the median.")
    errors = Counter((kind, outcome) for kind, outcome, _ in records if outcome not in ("answered", "refused"))
    print(f"Errors: {errors.total()}", *errors.most_common(5), sep="\n")
    return errors.total()


def memory_mb(server):
    """Of the server and its workers, with the pages that they share counted once."""
    total, process = 0, psutil.Process(server.pid)
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += each.memory_full_info().pss
    return total / 1e6


def measure(server, clients, seconds):
    address = re.search(r"http://\S+", server.stdout.readline())[0] + "api/v1/"
    first = httpx.post(address + "brief", json={"lat": 60.17, "lon": 24.944}, timeout=300, trust_env=False)
    brief = first.raise_for_status().json()["brief"]
    samples_mb, deadline = [memory_mb(server)], time.monotonic() + seconds
    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(run_client, address, brief, seed, deadline) for seed in range(clients)]
        while wait(running, timeout=2).not_done:
            samples_mb.append(memory_mb(server))
    records = [record for client in running for record in client.result()]
    errors = report(records)
    time.sleep(REST_S)
    print(
        f"Memory: {samples_mb[0]:.0f} MB at first, {max(samples_mb):.0f} at most, {memory_mb(server):.0f} after a rest."
    )
    return sum(outcome == "answered" and kind.startswith(ON_THE_MAP) for kind, outcome, _ in records), errors


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--release", metavar="PYTHON", help="The Python of an install to compare with.")
    arguments = parser.parse_args()
    compile_kernels()
    gw.fill(SAMPLE_TRACK, gw.open_map(SAMPLE_MAP))
    model = ThreadingHTTPServer(("127.0.0.1", 0), SlowModel)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    command = ["-m", "groundway", "serve", "--port", "0", "--population", "none", "--model", MODEL]
    command += ["--base-url", f"http://127.0.0.1:{model.server_port}/v1"]
    environment = os.environ | {"GROUNDWAY_OFFLINE": "1", "GROUNDWAY_TOKEN": ""}
    answered = []
    for python in filter(None, (arguments.release, sys.executable)):
        with subprocess.Popen([python, *command], stdout=subprocess.PIPE, text=True, env=environment) as server:
            try:
                count, errors = measure(server, arguments.clients, arguments.seconds)
            finally:
                server.terminate()
        answered.append(count)
        print(f"Map requests answered: {count}, {count / answered[0]:.2f} times the first run's.\n")
    sys.exit(1 if errors else 0)


if __name__ == "__main__":
    main()
