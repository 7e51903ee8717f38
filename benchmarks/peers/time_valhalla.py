"""For each line of JSON that is a Valhalla route request, print its least time in seconds. Run by gap_speed.py."""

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
        for request in sys.stdin:
            print("seconds", min(seconds_for(actor, request) for _ in range(int(sys.argv[2]))), flush=True)
