"""Valhalla and OSRM on one OSM extract, from their PyPI wheels. Needs only the standard library.

`peers` is the folder of the environment that holds the wheels (see requirements.txt). Servers listen on loopback.
"""

import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

_OSRM_SCRIPTS = {"car": "car", "bike": "bicycle", "foot": "foot"}
# OSRM's stock profiles leave out highway=road, which is all that many of the benchmark's maps hold.
_OSRM_PROFILE = """
package.path = [[{folder}/?.lua;]] .. package.path
local stock = require("{script}")
local stock_setup = stock.setup
stock.setup = function()
  local profile = stock_setup()
  local speeds = profile.bicycle_speeds or profile.speeds.highway
  speeds.road = speeds.unclassified
  return profile
end
return stock
"""
_START_TIMEOUT_S = 60


def build_valhalla(map_path, folder, peers=Path(sys.prefix)):
    """Build the map's tiles in `folder` and return the path of a configuration for them."""
    folder = Path(folder).resolve()
    (folder / "tiles").mkdir(parents=True, exist_ok=True)
    config = json.loads(_stock_config(Path(peers)))
    for key in ("tile_extract", "traffic_extract", "admin", "landmarks", "timezone", "transit_dir"):
        config["mjolnir"].pop(key, None)
    config["mjolnir"] |= {"tile_dir": str(folder / "tiles"), "concurrency": 1}
    config["additional_data"] = {}
    config["logging"]["type"] = ""
    config["httpd"]["service"] |= {"drain_seconds": 0, "shutdown_seconds": 0}
    for name in ("loopback", "interrupt"):
        config["httpd"]["service"][name] = f"ipc://{folder}/{name}"
    for name in ("loki", "thor", "odin", "meili"):
        config[name]["service"]["proxy"] = f"ipc://{folder}/{name}"
    path = folder / "valhalla.json"
    path.write_text(json.dumps(config))
    _run(_package(peers, "valhalla") / "bin" / "valhalla_build_tiles", "-c", path, Path(map_path).resolve())
    return path


def valhalla_actor(map_path, folder):
    """An in-process `valhalla.Actor` for the map. Call this with the peers' own Python."""
    from valhalla import Actor

    return Actor(build_valhalla(map_path, folder))


@contextmanager
def valhalla_server(map_path, folder, peers):
    """The address of a running valhalla_service."""
    path, port = build_valhalla(map_path, folder, peers), _free_port()
    config = json.loads(path.read_text())
    config["httpd"]["service"]["listen"] = f"tcp://127.0.0.1:{port}"
    path.write_text(json.dumps(config))
    with _serving(port, _package(peers, "valhalla") / "bin" / "valhalla_service", path, 1) as url:
        yield url


@contextmanager
def osrm_server(map_path, folder, peers, profile):
    """The address of a running osrm-routed, for the profile car, bike or foot."""
    package, folder = _package(peers, "osrm"), Path(folder).resolve() / profile
    folder.mkdir(parents=True)
    script = folder / "profile.lua"
    script.write_text(_OSRM_PROFILE.format(folder=package / "share" / "profiles", script=_OSRM_SCRIPTS[profile]))
    (folder / "map.osm.pbf").symlink_to(Path(map_path).resolve())  # OSRM writes its files beside the map
    _run(package / "bin" / "osrm-extract", "--threads", 1, "--profile", script, folder / "map.osm.pbf")
    for step in ("osrm-partition", "osrm-customize"):
        _run(package / "bin" / step, "--threads", 1, folder / "map.osrm")
    port = _free_port()
    options = ("--algorithm", "mld", "--ip", "127.0.0.1", "--port", port, "--threads", 1, folder / "map.osrm")
    with _serving(port, package / "bin" / "osrm-routed", *options) as url:
        yield url


@cache
def _stock_config(peers):
    return _run(peers / "bin" / "valhalla_build_config")


def _package(peers, name):
    for folder in Path(peers).resolve().glob(f"lib/python3*/site-packages/{name}"):
        return folder
    raise SystemExit(f"{peers} holds no {name}. Make the environment as benchmarks/peers/requirements.txt says.")


def _run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{Path(command[0]).name} exited {done.returncode}: {(done.stdout + done.stderr)[-600:]}")
    return done.stdout


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def _serving(port, *command):
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + _START_TIMEOUT_S
            while not _listens(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{Path(command[0]).name} did not start")
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
