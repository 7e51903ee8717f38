"""A small town, the app serving it on loopback, and a browser."""

import os
import shutil
import threading
from contextlib import contextmanager

import httpx

from groundway.web.serving import address_of, listen, server_for
from groundway.web.settings import MapData, Settings

from helpers.osm import Sketch
from helpers.real_models import lacking

SCRIPT = "<script>window.ran=1</script>"
IMAGE = "<img src=x onerror=window.ran=1>"


def town():
    """A grid of 100 m blocks, with cafés along Row 3. Row 2 and one café have markup for names."""
    sketch = Sketch().grid(count=7)
    next(tags for _, tags in sketch.ways if tags["name"] == "Row 2")["name"] = SCRIPT
    for x, name in ((150, IMAGE), (250, "=1+1"), (350, "Kahvila"), (450, "Bar Sol")):
        sketch.node((x, 310), amenity="cafe", name=name)
    sketch.node((310, 250), shop="supermarket", name="Market")
    sketch.rectangle(220, 220, 280, 280, building="yes")
    return sketch


def track_csv(sketch):
    """A walk east along Row 2, then north on Column 4, with no fixes around the corner."""
    rows = ["time,lat,lon"]
    for metres in [*range(0, 240, 7), *range(560, 760, 7)]:
        lat, lon = sketch.point(min(metres, 400), 200 + max(metres - 400, 0))
        rows.append(f"{1_700_000_000 + round(metres / 1.4)},{lat:.7f},{lon:.7f}")
    return "\n".join(rows) + "\n"


def die(_):
    os._exit(1)


def process_id(_):
    return os.getpid()


@contextmanager
def serving(street_map, population="none", elevation=None, **settings):
    """A client of the real server, which runs in a thread."""
    server = server_for(Settings(MapData(street_map, population, elevation), **settings))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        with httpx.Client(base_url=address_of(listener), timeout=120, trust_env=False, verify=False) as client:
            thread.start()
            try:
                yield client
            finally:
                server.should_exit = True
                thread.join()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        lacking("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])
