"""Single look-ups at Nominatim, within its policy: https://operations.osmfoundation.org/policies/nominatim/

Replies are cached, and all of a user's processes together send at most one request a second.
"""

import json
import os
import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from groundway.core import net
from groundway.core.cache import CacheEntry
from groundway.core.errors import InputError, ServiceError
from groundway.core.geo.sphere import LatLon, checked_point
from groundway.maps.sources import Map

DEFAULT_URL = "https://nominatim.openstreetmap.org"
CREDIT = "Place name: Nominatim, from OpenStreetMap"
PAUSE_S = 1.0
# The first key that an address has wins. Those of region and city are the brief paper's.
_ADDRESS_KEYS = {
    "country": ("country",),
    "region": ("state", "region", "province"),
    "city": ("city", "town", "village", "municipality"),
    "neighbourhood": ("neighbourhood", "quarter", "suburb", "city_district", "hamlet"),
}
_REMEDY = "Give LAT,LON, or another server in GROUNDWAY_NOMINATIM_URL."


def endpoint(choice: str | None, street_map: Map) -> str | None:
    """The server to ask, if any. With a map of one's own, none is asked unless `choice` is a URL or "on".

    "on" is the one in GROUNDWAY_NOMINATIM_URL, else the public one.
    """
    url = choice or ("on" if street_map.store is None else "off")
    url = (os.environ.get("GROUNDWAY_NOMINATIM_URL") or DEFAULT_URL) if url == "on" else url
    if url == "off":
        return None
    if not re.match(r"(?i)https?://([\w.:@%-]+|\[[0-9a-f:]+\](:\d+)?)(/|$)", url):
        raise InputError(f"Nominatim's address {url!r} is not a URL. Give one that starts with http, on or off.")
    return url.rstrip("/")


def reverse(point: LatLon, url: str) -> dict[str, str | None]:
    """Country, region, city and neighbourhood; all None where Nominatim knows no address."""
    reply = _ask(f"{url}/reverse", {"lat": f"{point.lat:.5f}", "lon": f"{point.lon:.5f}", "zoom": "14"}, dict)
    address = reply.get("address")
    names = {key: name for key, name in address.items() if isinstance(name, str)} if isinstance(address, dict) else {}
    return {level: next(filter(None, map(names.get, keys)), None) for level, keys in _ADDRESS_KEYS.items()}


def search(text: str, url: str, near: Any = None) -> LatLon | None:
    """The best match for a name or an address, inside the box `near` if one is given."""
    query = {"q": text, "limit": "1"}
    if near is not None and len(near.halves()) == 1:
        south, west, north, east = near.halves()[0]
        query |= {"viewbox": f"{west:.5f},{south:.5f},{east:.5f},{north:.5f}", "bounded": "1"}
    matches = _ask(f"{url}/search", query, list)
    try:
        return checked_point(float(matches[0]["lat"]), float(matches[0]["lon"])) if matches else None
    except (KeyError, TypeError, ValueError, InputError) as error:
        raise ServiceError(f"Nominatim's match for {text!r} has no usable position. {_REMEDY}") from error


def _ask(url: str, query: dict[str, str], expected: type) -> Any:
    cached = CacheEntry("nominatim", url, query)
    with suppress(ValueError):
        return json.loads(cached.read() or b"")
    net.ensure_allowed(url, "Nominatim", _REMEDY)
    with net.paced("nominatim", PAUSE_S):
        parameters = {**query, "format": "jsonv2"}
        reply = net.request("GET", url, service="Nominatim", remedy=_REMEDY, timeout_s=15, params=parameters)
    if reply.status_code != 200:
        raise ServiceError(f"Nominatim at {urlsplit(url).hostname} answered HTTP {reply.status_code}. {_REMEDY}")
    with suppress(ValueError):
        if isinstance(answer := reply.json(), expected):
            cached.write(json.dumps(answer))
            return answer
    raise ServiceError(f"The server at {urlsplit(url).hostname} did not answer as Nominatim does. {_REMEDY}")
