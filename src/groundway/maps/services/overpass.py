"""Fetch an area from Overpass, and compile it like any extract."""

import hashlib
import json
import math
import os
import time
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from groundway.core import net
from groundway.core.cache import digest
from groundway.core.errors import LimitError, ServiceError
from groundway.core.files import cache_folder
from groundway.core.geo.frame import Box
from groundway.core.progress import silent
from groundway.maps import themes
from groundway.maps.cache import SUFFIX, cached_store, open_if_sound
from groundway.maps.store import MapStore

PUBLIC_URL = "https://overpass-api.de/api/interpreter"
MAX_AREA_KM2 = {"streets": 1000, "all": 150}
_REMEDY = "Pass an extract as `street_map`; `groundway map download` fetches one."
_BOXES_PER_DEGREE = 200  # boxes grow to this grid, so that nearby queries share a fetch
_TIMEOUT_S = 90
_BUSY_PAUSE_S = 30  # what the public server's policy asks for after a 429


def fetched_store(box: Box, url: str | None, *, streets_only: bool) -> MapStore:
    """A cached store that covers `box`, fetched if there is none."""
    url = url or os.environ.get("GROUNDWAY_OVERPASS_URL") or PUBLIC_URL
    content = "streets" if streets_only else "all"
    if box.area_km2 > MAX_AREA_KM2[content]:
        raise LimitError(
            f"{box.area_km2:,.0f} km² is more than the {MAX_AREA_KM2[content]} asked of Overpass. {_REMEDY}"
        )
    prefix = f"overpass-{digest(url)[:8]}"
    if store := _already_fetched(prefix, box, content):
        return store
    low = [math.floor(side * _BOXES_PER_DEGREE) for side in box[:2]]
    sides = low + [math.floor(side * _BOXES_PER_DEGREE) + 1 for side in box[2:]]
    name = "_".join([prefix, content, *map(str, sides)])
    return cached_store(name, lambda target: _build(url, _box_of(sides), streets_only, target))


def query(box: Box, *, streets_only: bool) -> str:
    selectors = ["way[highway]", "way[railway]", "way[route=ferry]", "rel[type=restriction]"]
    selectors += ["way[aerialway]", 'way["piste:type"]', "way[man_made=pier]", "way[public_transport=platform]"]
    selectors += ["rel[highway]", "rel[railway=platform]", "rel[public_transport=platform]", "rel[man_made=pier]"]
    selectors += ["node[public_transport]", "node[railway]"]
    if not streets_only:
        selectors += [f"nwr[{key}]" for key in ("building", *themes.POI_KEYS)]
        selectors += [f'nwr[{key}~"^({"|".join(sorted(values))})$"]' for key, values in themes.wanted_values().items()]
        selectors.append("node[place]")
    places = [",".join(f"{side:.3f}" for side in half) for half in box.halves()]
    union = "".join(f"{selector}({place});" for place in places for selector in selectors)
    return f"[out:json][timeout:{_TIMEOUT_S}];({union});(._;>;);out body;"


def _box_of(sides: list[int]) -> Box:
    south, west, north, east = (side / _BOXES_PER_DEGREE for side in sides)
    return Box(south, west, min(north, 90.0), east)


def _already_fetched(prefix: str, box: Box, content: str) -> MapStore | None:
    for path in sorted(cache_folder("maps").glob(f"{prefix}_*{SUFFIX}")):
        _, held, *sides = path.name.removesuffix(SUFFIX).split("_")
        if held in (content, "all") and _box_of([*map(int, sides)]).covers(box) and (store := open_if_sound(path)):
            return store
    return None


def _build(url: str, box: Box, streets_only: bool, target: Path) -> None:
    from groundway.maps.compiling.builder import compile_store
    from groundway.maps.compiling.ordering import write_in_order

    body = _fetch(url, query(box, streets_only=streets_only))
    reply = _parsed(body)
    stamp = reply.get("osm3s", {}).get("timestamp_osm_base") or datetime.now(UTC).isoformat()
    facts = {"source": "Overpass", "sha256": hashlib.sha256(body).hexdigest(), "bounds": box, "data_date": stamp[:10]}
    with TemporaryDirectory() as scratch:
        source = Path(scratch, "reply.osm.pbf")
        try:
            write_in_order(reply["elements"], source)
        except (KeyError, TypeError, ValueError) as error:
            raise ServiceError(f"Overpass sent an element that can't be read ({error!r}). {_REMEDY}") from error
        compile_store(source, target, facts, silent)


def _fetch(url: str, text: str) -> bytes:
    with net.paced("overpass", 0):  # the policy forbids parallel requests
        for may_retry in (True, False):
            reply = net.request(
                "POST", url, service="Overpass", remedy=_REMEDY, timeout_s=_TIMEOUT_S + 30, data={"data": text}
            )
            if reply.status_code not in (429, 504) or not may_retry:
                break
            time.sleep(_BUSY_PAUSE_S)
    if reply.status_code != 200:
        cause = {429: "has no free slot", 504: "is busy or down"}.get(reply.status_code, "refused the query")
        raise ServiceError(f"Overpass {cause} (HTTP {reply.status_code}). {_REMEDY}")
    return reply.content


def _parsed(body: bytes) -> dict[str, Any]:
    try:
        reply = json.loads(body)
    except ValueError:
        reply = None
    if not isinstance(reply, dict):
        raise ServiceError(f"Overpass's reply is not whole JSON. Try again later. {_REMEDY}")
    # A query that ran out of time or memory still gets a 200, with part of the data or none.
    if "error" in (remark := str(reply.get("remark", ""))) or not isinstance(reply.get("elements"), list):
        raise ServiceError(f"Overpass failed: {' '.join(remark.split())[:200] or 'no elements'}. {_REMEDY}")
    return reply
