"""GPX 1.1 and TCX, with sensors in Garmin's extensions, which is where other programs look for them."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.tracks.document import Document
from groundway.tracks.export.outline import Outline, decimal_texts, iso_times, placed_waypoints
from groundway.tracks.formats.markup import FILLED_MARK, escaped

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_GARMIN = "http://www.garmin.com/xmlschemas"
TCX_START = (
    _DECLARATION,
    f'<TrainingCenterDatabase xmlns="{_GARMIN}/TrainingCenterDatabase/v2" xmlns:ns3="{_GARMIN}/ActivityExtension/v2">',
)
_TCX_SPORTS = {"running": "Running", "cycling": "Biking"}
_ON_FOOT = ("running", "walking", "hiking")


def gpx_bytes(outlines: Sequence[Outline], source: Document) -> bytes:
    lines = [
        _DECLARATION,
        '<gpx version="1.1" creator="groundway" xmlns="http://www.topografix.com/GPX/1/1"'
        f' xmlns:gpxtpx="{_GARMIN}/TrackPointExtension/v2" xmlns:pwr="{_GARMIN}/PowerExtension/v1">',
    ]
    for point in placed_waypoints(source):
        texts = tag("name", escaped(point.name or "")) + tag("desc", escaped(point.description or ""))
        lines.append(f' <wpt lat="{point.lat:.7f}" lon="{point.lon:.7f}">{texts}</wpt>')
    for outline in outlines:
        lines += _gpx_track(outline.positioned())
    return "\n".join([*lines, "</gpx>\n"]).encode()


def _gpx_track(outline: Outline) -> Iterator[str]:
    log, sensors = outline.log, outline.sensors()
    garmin = _joined(
        _tags(f"gpxtpx:{name}", sensors[sensor], decimals)
        for sensor, name, decimals in (
            ("temperature", "atemp", 1),
            ("heart_rate", "hr", 0),
            ("cadence", "cad", 0),
            ("speed_m_s", "speed", 3),
        )
        if sensor in sensors
    ) or [""] * len(log)
    watts = sensors.get("power", np.full(len(log), np.nan))
    power = _joined([_tags("power", watts, 0), _tags("pwr:PowerInWatts", watts, 0)])  # Strava reads only the first
    lat, lon, heights = decimal_texts(log.lat, 9), decimal_texts(log.lon, 9), _tags("ele", log.elevation_m, 3)
    times = iso_times(log.time_s)
    yield f" <trk>{tag('name', escaped(log.name or log.track_id or ''))}{tag('type', escaped(log.sport or ''))}"
    for rows in outline.segments():
        yield "  <trkseg>"
        for row in rows:
            more = tag("gpxtpx:TrackPointExtension", garmin[row]) + power[row] + FILLED_MARK * bool(log.filled[row])
            content = heights[row] + tag("time", times[row]) + tag("extensions", more)
            yield f'   <trkpt lat="{lat[row]}" lon="{lon[row]}">{content}</trkpt>'
        yield "  </trkseg>"
    yield " </trk>"


def tcx_bytes(outlines: Sequence[Outline], source: Document) -> bytes:
    lines = [*TCX_START, " <Activities>"]
    for outline in outlines:
        lines += _tcx_activity(outline.timed("TCX"))
    return "\n".join([*lines, " </Activities>", "</TrainingCenterDatabase>\n"]).encode()


def _tcx_activity(outline: Outline) -> Iterator[str]:
    log, times, distances_m = outline.log, iso_times(outline.log.time_s), outline.distances_m()
    points = _tcx_points(outline, times)
    yield f'  <Activity Sport="{_TCX_SPORTS.get(outline.sport(), "Other")}"><Id>{times[0]}</Id>'
    yield f'   <Lap StartTime="{times[0]}"><TotalTimeSeconds>{outline.timer_s():.3f}</TotalTimeSeconds>'
    # The schema requires Calories, with 0 for unknown.
    yield f"    <DistanceMeters>{distances_m[-1] - distances_m[0]:.2f}</DistanceMeters><Calories>0</Calories>"
    yield "    <Intensity>Active</Intensity><TriggerMethod>Manual</TriggerMethod>"
    for rows in outline.segments():
        yield from ["    <Track>", *(f"     <Trackpoint>{points[row]}</Trackpoint>" for row in rows), "    </Track>"]
    yield f"   </Lap>{tag('Notes', escaped(log.name or log.track_id or ''))}"
    yield "  </Activity>"


def _tcx_points(outline: Outline, times: Sequence[str]) -> list[str]:
    log, sensors, none = outline.log, outline.sensors(), np.full(len(outline.log), np.nan)
    places = _joined([_tags("LatitudeDegrees", log.lat, 9), _tags("LongitudeDegrees", log.lon, 9)])
    cadence = sensors.get("cadence", none)
    strides, turns = (cadence, none) if outline.sport() in _ON_FOOT else (none, cadence)
    extras = {
        "Speed": (sensors.get("speed_m_s", none), 3),
        "RunCadence": (strides, 0),
        "Watts": (sensors.get("power", none), 0),
    }
    more = _joined(_tags(f"ns3:{name}", *values) for name, values in extras.items())
    marks = [FILLED_MARK * filled for filled in log.filled.tolist()]
    return _joined(
        [
            [tag("Time", time) for time in times],
            [tag("Position", place) for place in places],
            _tags("AltitudeMeters", log.elevation_m, 3),
            _tags("DistanceMeters", log.odometer_m, 2),
            [tag("HeartRateBpm", value) for value in _tags("Value", sensors.get("heart_rate", none), 0)],
            _tags("Cadence", turns, 0),
            [tag("Extensions", tag("ns3:TPX", tpx) + mark) for tpx, mark in zip(more, marks, strict=True)],
        ]
    )


def tag(name: str, content: str) -> str:
    return f"<{name}>{content}</{name}>" if content else ""


def _tags(name: str, values: Floats, decimals: int) -> list[str]:
    return [tag(name, text) for text in decimal_texts(values, decimals)]


def _joined(columns: Iterable[Sequence[str]]) -> list[str]:
    return ["".join(parts) for parts in zip(*columns, strict=True)]
