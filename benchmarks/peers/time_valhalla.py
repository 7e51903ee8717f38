"""Read Valhalla route requests as a JSON list, and print the seconds that each took. Run by gap_speed.py."""

import json
import sys
import tempfile
import time
from contextlib import suppress

from engines import valhalla_actor


def seconds_for(actor, request):
    started = time.process_time()
    with suppress(RuntimeError):  # finding that there is no route takes time too
        actor.route(request)
    return time.process_time() - started


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        actor = valhalla_actor(sys.argv[1], folder)
        print(json.dumps([seconds_for(actor, json.dumps(request)) for request in json.load(sys.stdin)]))
