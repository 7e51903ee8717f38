"""Download a regional extract from Geofabrik by its name."""

import hashlib
import os
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from groundway.core import net
from groundway.core.errors import InputError, ServiceError
from groundway.core.progress import Progress, silent
from groundway.core.text import plain_name

INDEX_URL = "https://download.geofabrik.de/index-v1-nogeom.json"
_REMEDY = "You can download an extract yourself and pass it as `street_map`."


class Region(NamedTuple):
    id: str
    name: str
    url: str


def find_region(name: str) -> Region:
    """By its id (`us/georgia`), or else by its name."""
    regions, plain = _index(), plain_name(name)
    found = [region for region in regions if region.id == name]
    found = found or [region for region in regions if plain in _spellings(region)]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"Several regions are called {name!r}. Choose one of: {', '.join(r.id for r in found)}.")
    close = get_close_matches(plain, [region.id for region in regions], 5)
    hint = f"Did you mean: {', '.join(close)}?" if close else "Name the country or state around the place."
    raise InputError(f"Geofabrik has no region called {name!r}. {hint}")


def download_region(region: Region, target: Path, progress: Progress = silent) -> None:
    checksum = net.request("GET", f"{region.url}.md5", service="Geofabrik", remedy=_REMEDY)

    def verify(path: Path) -> None:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
        if checksum.status_code == 200 and not checksum.text.strip().lower().startswith(digest):
            raise ServiceError(f"The download of {region.id} doesn't match Geofabrik's checksum. {_REMEDY}")

    if not net.download(region.url, target, service="Geofabrik", remedy=_REMEDY, progress=progress, verify=verify):
        raise ServiceError(f"Geofabrik lists {region.id} but has no file for it. {_REMEDY}")


def _spellings(region: Region) -> set[str]:
    return {plain_name(text) for text in (region.id, region.id.rpartition("/")[2], region.name)}


def _index() -> list[Region]:
    url = os.environ.get("GROUNDWAY_GEOFABRIK_URL") or INDEX_URL
    reply = net.request("GET", url, service="Geofabrik", remedy=_REMEDY)
    try:
        entries = [feature["properties"] for feature in reply.json()["features"]]
        return [Region(entry["id"], entry["name"], entry["urls"]["pbf"]) for entry in entries if "pbf" in entry["urls"]]
    except (ValueError, KeyError, TypeError) as error:
        raise ServiceError(f"Geofabrik's index can't be read (HTTP {reply.status_code}). {_REMEDY}") from error
