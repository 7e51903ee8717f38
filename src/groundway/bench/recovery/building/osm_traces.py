"""OpenStreetMap's public GPS traces in a box: one request at a time, paced, and cached."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import urlsplit

import numpy as np
from lxml import etree

from groundway.bench.recovery.building.recordings import Found
from groundway.core.cache import CacheEntry
from groundway.core.errors import InputError, LimitError, ServiceError
from groundway.core.geo.frame import Box
from groundway.core.geo.sphere import checked_point
from groundway.core.net import is_loopback, paced, request
from groundway.core.progress import Progress
from groundway.repair.method import Fixes

OSM_API_URL = "https://api.openstreetmap.org"
PAGE_POINTS = 5_000
_LARGEST_SQUARE_DEGREES = 0.25
_PAUSE_S = 1.0
_FRESH_S = 24 * 3600  # new uploads shift every page, so pages of different days don't join up
_SERVICE = "OpenStreetMap's API"


@dataclass
class _Trace:
    url: str
    title: str
    points: list[tuple[float, float, float]] = field(default_factory=list)
    segment_starts: list[int] = field(default_factory=list)


def parse_region(text: str) -> tuple[str, Box]:
    """A name and a box from NAME=SOUTH,WEST,NORTH,EAST."""
    name, _, sides = text.rpartition("=")
    try:
        box = Box(*map(float, sides.split(",")))
    except (ValueError, TypeError):
        box = None
    if not name.strip() or box is None or not (box.south < box.north and box.west < box.east):
        raise InputError(f"{text!r} is not a region. Write NAME=SOUTH,WEST,NORTH,EAST, as in oslo=59.9,10.7,59.95,10.8")
    checked_point(box.south, box.west)
    checked_point(box.north, box.east)
    if (box.north - box.south) * (box.east - box.west) > _LARGEST_SQUARE_DEGREES:
        raise LimitError(f"The box of {name} is over {_LARGEST_SQUARE_DEGREES} square degrees, OSM's limit. Shrink it.")
    return name.strip(), box


def osm_traces(region: str, box: Box, url: str, max_pages: int, warn: Progress) -> Iterator[Found]:
    """The traces that have times. The others come as one heap of points, which is no path."""
    traces: list[_Trace] = []
    for page in range(max_pages):
        listed, point_count = _page(url.rstrip("/"), box, page)
        timed = [trace for trace in listed if trace.points]
        is_last = point_count < PAGE_POINTS or sum(len(trace.points) for trace in timed) < point_count
        if traces and timed and _continues(traces[-1], timed[0]):
            _append(traces[-1], timed.pop(0))
        traces += timed
        if is_last:  # timed points come first, so nothing of use follows an untimed one
            break
    else:
        warn(f"Warning: {region} has more than {max_pages} pages of points. Raise `max_pages` for older traces.")
    for number, trace in enumerate(traces, 1):
        breaks = np.isin(np.arange(1, len(trace.points)), trace.segment_starts)
        name = trace.url.rpartition("/")[2] or f"anonymous-{number}"
        # The address holds the uploader's name, which a set doesn't need.
        source = "OpenStreetMap GPS traces, © OpenStreetMap contributors"
        yield Found(region, name, Fixes(*np.array(trace.points).T), breaks, title=trace.title, box=box, source=source)


def _continues(earlier: _Trace, later: _Trace) -> bool:
    """An anonymous trace has no address, so it is known by its clock running on."""
    return earlier.url == later.url and (bool(later.url) or 0 <= later.points[0][2] - earlier.points[-1][2] <= 60)


def _append(trace: _Trace, rest: _Trace) -> None:
    trace.segment_starts += [len(trace.points) + start for start in rest.segment_starts if start]
    trace.points += rest.points


def _page(url: str, box: Box, page: int) -> tuple[list[_Trace], int]:
    address = f"{url}/api/0.6/trackpoints?bbox={box.west},{box.south},{box.east},{box.north}&page={page}"
    kept = CacheEntry("traces", address)
    if content := kept.read(max_age_s=_FRESH_S):
        return _parsed(content)
    with paced("osm-traces", 0 if is_loopback(urlsplit(url).hostname) else _PAUSE_S):
        reply = request("GET", address, service=_SERVICE, remedy="Or build from a folder of tracks.", timeout_s=180)
    if reply.status_code != 200:
        cause = reply.headers.get("Error", reply.reason_phrase)
        raise ServiceError(f"{_SERVICE} answered HTTP {reply.status_code}: {cause}. Run again later to resume.")
    parsed = _parsed(reply.content)
    kept.write(reply.content)
    return parsed


def _parsed(gpx: bytes) -> tuple[list[_Trace], int]:
    """The page's traces, with their timed points only, and how many points it holds in all."""
    try:
        root = etree.fromstring(gpx, etree.XMLParser(resolve_entities=False, no_network=True))
        if etree.QName(root).localname != "gpx":
            raise ValueError("another kind of document")
        return [_trace(track) for track in root.iterfind("{*}trk")], len(root.findall(".//{*}trkpt"))
    except (etree.XMLSyntaxError, ValueError) as error:
        raise ServiceError(f"{_SERVICE} sent a page that is not GPX. Run again later to resume.") from error


def _trace(track: etree._Element) -> _Trace:
    title = " ".join(filter(None, (track.findtext(f"{{*}}{tag}") for tag in ("name", "desc"))))
    trace = _Trace(track.findtext("{*}url") or "", title)
    for segment in track.iterfind("{*}trkseg"):
        trace.segment_starts.append(len(trace.points))
        for point in segment.iterfind("{*}trkpt"):
            lat, lon = float(point.get("lat", "nan")), float(point.get("lon", "nan"))
            if (stamp := point.findtext("{*}time")) and math.isfinite(lat + lon):
                moment = datetime.fromisoformat(stamp.strip())
                trace.points.append((lat, lon, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()))
    return trace
