"""Where a set's recordings come from: a folder of tracks, boxes of OSM's public traces, or both."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from groundway.bench.recovery.building.osm_traces import OSM_API_URL, osm_traces, parse_region
from groundway.bench.recovery.building.recordings import Found
from groundway.bench.recovery.cases import CASES_FILE, MAP_FILE
from groundway.core.errors import InputError
from groundway.core.progress import Progress
from groundway.repair.method import Fixes
from groundway.tracks.reading import read_track


def gather(
    folder: Path | None, regions: Sequence[str], *, osm_url: str | None = None, max_pages: int, warn: Progress
) -> Iterator[Found]:
    """The arguments are checked at once, and the recordings are read as they are asked for."""
    boxes = [parse_region(text) for text in regions]
    if folder is None and not boxes:
        raise InputError("There is nothing to build from. Give a folder of tracks, or `osm` NAME=S,W,N,E.")
    if folder is not None and not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds the tracks.")
    fetched = [osm_traces(name, box, osm_url or OSM_API_URL, max_pages, warn) for name, box in boxes]
    return chain(_in_folder(folder.resolve(), warn) if folder else (), *fetched)


def _in_folder(root: Path, warn: Progress) -> Iterator[Found]:
    for path in sorted(root.rglob("*")):
        is_hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
        if is_hidden or not path.is_file() or path.name in (MAP_FILE, CASES_FILE):
            continue
        try:
            tracks = read_track(path).tracks
        except InputError as error:
            warn(f"Skipped {error}")
            continue
        # A region is the nearest folder with a map of its own, or else the subfolder that the file is under.
        inside = [folder for folder in path.parents if root in folder.parents and folder.name != "traces"]
        region = next((folder for folder in inside if (folder / MAP_FILE).exists()), inside[-1] if inside else root)
        map_path = next((folder / MAP_FILE for folder in (region, root) if (folder / MAP_FILE).exists()), None)
        for number, track in enumerate(tracks, 1):
            yield Found(
                region.name,
                path.stem if len(tracks) == 1 else f"{path.stem}-{number}",
                Fixes(track.lat, track.lon, track.time_s),
                breaks=(np.diff(track.segment) != 0) | track.filled[1:] | track.filled[:-1],  # inferred is not truth
                sport=track.sport or "",
                title=f"{track.name or ''} {path.stem}".strip(),
                map_path=map_path,
                source=path.name,
            )
