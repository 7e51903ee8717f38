"""The files that ship with the package."""

from importlib.resources import files
from pathlib import Path

_FOLDER = Path(str(files("groundway") / "data"))

SAMPLE_MAP = _FOLDER / "helsinki.osm.pbf"
SAMPLE_TRACK = _FOLDER / "simulated-walk.gpx"
