"""Read a JSON list of [map, [track, ...]], and print each track's matched line and CPU seconds. Run by match.py."""

import json
import sys
import tempfile
import time

from engines import valhalla_actor


def matched(actor, track):
    shape = [{"time": time_s, "lat": lat, "lon": lon} for time_s, lat, lon in track]
    options = {"shape_match": "map_snap", "trace_options": {"breakage_distance": 5000}}
    request, started = json.dumps({"shape": shape, "costing": "auto"} | options), time.process_time()
    try:
        reply = actor.trace_attributes(request)
    except RuntimeError:
        reply = "{}"
    return time.process_time() - started, json.loads(reply).get("shape", "")


if __name__ == "__main__":
    results = []
    for map_path, tracks in json.load(sys.stdin):
        with tempfile.TemporaryDirectory() as folder:
            actor = valhalla_actor(map_path, folder)
            matched(actor, tracks[-1])  # loads the tiles
            results.append([matched(actor, track) for track in tracks])
    print(json.dumps(results))
