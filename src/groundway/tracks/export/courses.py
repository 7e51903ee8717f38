"""A route as a course that a watch or a bicycle computer follows, with a cue at each turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from groundway.core.errors import InputError
from groundway.core.geo.arrays import Floats
from groundway.core.geo.sphere import cumulative_m, wrap_deg
from groundway.tracks.export.fit import file_id, timer_event
from groundway.tracks.export.markup import TCX_START, tag
from groundway.tracks.export.outline import iso_times
from groundway.tracks.formats import fit_profile as fit
from groundway.tracks.formats.fit_messages import (
    ENUM,
    NEW_HEADER,
    STRING,
    TIMESTAMP,
    Field,
    Message,
    new_message,
    new_messages,
    part_bytes,
)
from groundway.tracks.formats.markup import escaped

Turn = Literal[
    "straight", "slight_left", "left", "sharp_left", "slight_right", "right", "sharp_right", "u_turn", "generic"
]

# Each turn's number in FIT's profile, and its name in TCX's schema, which has fewer.
_TURNS: dict[Turn, tuple[int, str]] = {
    "generic": (0, "Generic"),
    "left": (6, "Left"),
    "right": (7, "Right"),
    "straight": (8, "Straight"),
    "slight_left": (19, "Left"),
    "sharp_left": (20, "Left"),
    "slight_right": (21, "Right"),
    "sharp_right": (22, "Right"),
    "u_turn": (23, "Generic"),
}
_START_S = 1_577_836_800  # 2020-01-01: a course's times only set its pace, and a fixed start keeps the file the same
_USUAL_SPEED_M_S = {"running": 2.8, "cycling": 5.0, "driving": 12.0}
_WALKING_M_S = 1.33
_COURSE_FILE, _LONGEST_FIT_NAME = 6, 47
_TCX_NAME, _TCX_CUE_NAME = 15, 10  # the schema's limits, in characters
_POINT_TIME, _POINT_DISTANCE, _POINT_TYPE = (
    TIMESTAMP._replace(number=1),
    fit.DISTANCE._replace(number=4),
    Field(5, ENUM),
)
_LAP_PLACES = tuple(fit.LAT._replace(number=number) for number in range(3, 7))  # of its start and its end


class Cue(NamedTuple):
    """What to do at a distance along the line."""

    distance_m: float
    turn: Turn
    name: str = ""  # short, such as the street to turn into
    instruction: str = ""  # the whole sentence, which only TCX has room for


@dataclass(frozen=True, eq=False)
class _Course:
    name: str
    sport: str
    lat: Floats
    lon: Floats
    elevation_m: Floats
    time_s: Floats
    along_m: Floats
    cues: list[tuple[int, Cue]]  # after the point that each stands on


def course_bytes(
    format: Literal["fit", "tcx"],
    lat: Floats,
    lon: Floats,
    cues: Sequence[Cue] = (),
    *,
    name: str = "Route",
    sport: str = "walking",
    elevation_m: Floats | None = None,
    elapsed_s: Floats | None = None,
) -> bytes:
    """A course file for a line. Without `elapsed_s`, the seconds to each point, it takes the sport's usual pace."""
    if len(lat) < 2:
        raise InputError("A course needs at least two points. Give a longer route.")
    along_m = cumulative_m(lat, lon)
    cues = sorted(cues, key=lambda cue: cue.distance_m)
    cues_m = np.clip([cue.distance_m for cue in cues], 0, along_m[-1])
    # Devices tie a cue to the point that has its time, so each gets a point, and no two points share a second.
    points_m = np.union1d(along_m, [at_m for at_m in cues_m if np.abs(along_m - at_m).min() > 1])
    seconds = along_m / _USUAL_SPEED_M_S.get(sport, _WALKING_M_S) if elapsed_s is None else elapsed_s
    heights_m = np.full(len(lat), np.nan) if elevation_m is None else elevation_m
    lat, lon, heights_m, seconds = (
        np.interp(points_m, along_m, values) for values in (lat, np.unwrap(lon, period=360), heights_m, seconds)
    )
    count = np.arange(len(points_m))
    time_s = _START_S + np.maximum.accumulate(seconds.round() - count) + count
    placed = [(int(np.abs(points_m - at_m).argmin()), cue) for at_m, cue in zip(cues_m, cues, strict=True)]
    course = _Course(name, sport, lat, wrap_deg(lon), heights_m, time_s, points_m, placed)
    return _fit(course) if format == "fit" else _tcx(course)


def _fit(course: _Course) -> bytes:
    (start_s, end_s), lon = course.time_s[[0, -1]], fit.storable_lon(course.lon)
    title = new_message(fit.COURSE, {fit.SPORT_FIELDS[fit.COURSE]: fit.sport_number(course.sport)})
    lap = {TIMESTAMP: end_s, fit.START_TIME: start_s, fit.TOTAL_DISTANCE: course.along_m[-1]}
    lap |= {fit.ELAPSED: end_s - start_s, fit.TIMER_TIME: end_s - start_s}
    lap |= dict(zip(_LAP_PLACES, (course.lat[0], lon[0], course.lat[-1], lon[-1]), strict=True))
    columns = {TIMESTAMP: course.time_s, fit.LAT: course.lat, fit.LON: lon, fit.DISTANCE: course.along_m}
    messages = [
        file_id(_COURSE_FILE, start_s),
        _named(title, fit.COURSE_NAME, course.name),
        new_message(fit.LAP, lap),
        timer_event(start_s, fit.STARTED),
        *new_messages(fit.RECORD, columns | {fit.ALTITUDES[1]: course.elevation_m}, 1),
    ]
    for point, cue in course.cues:
        values = {_POINT_TIME: course.time_s[point], fit.POINT_LAT: course.lat[point], fit.POINT_LON: lon[point]}
        values |= {_POINT_DISTANCE: course.along_m[point], _POINT_TYPE: _TURNS[cue.turn][0]}
        messages.append(_named(new_message(fit.COURSE_POINT, values, 2), fit.POINT_NAME, _label(cue)))
    return part_bytes(NEW_HEADER, [*messages, timer_event(end_s, fit.STOPPED_AND_DISABLED)])


def _named(message: Message, number: int, name: str) -> Message:
    text = name.encode(errors="replace")[:_LONGEST_FIT_NAME].decode(errors="ignore").encode()
    return message.with_bytes((number, _LONGEST_FIT_NAME + 1, STRING), text.ljust(_LONGEST_FIT_NAME + 1, b"\0"))


def _label(cue: Cue) -> str:
    return cue.name.strip() or cue.turn.replace("_", " ").capitalize()


def _tcx(course: _Course) -> bytes:
    times = [tag("Time", time) for time in iso_times(course.time_s)]
    places = [
        tag("LatitudeDegrees", f"{lat:.7f}") + tag("LongitudeDegrees", f"{lon:.7f}")
        for lat, lon in zip(course.lat, course.lon, strict=True)
    ]
    lap = tag("TotalTimeSeconds", f"{np.ptp(course.time_s):.0f}") + tag("DistanceMeters", f"{course.along_m[-1]:.2f}")
    lap += tag("BeginPosition", places[0]) + tag("EndPosition", places[-1]) + tag("Intensity", "Active")
    title = tag("Name", escaped(course.name[:_TCX_NAME].strip() or "Route"))
    lines = [*TCX_START, f" <Courses><Course>{title}", f"  {tag('Lap', lap)}", "  <Track>"]
    for time, place, height_m, along_m in zip(times, places, course.elevation_m, course.along_m, strict=True):
        height = tag("AltitudeMeters", f"{height_m:.1f}") if np.isfinite(height_m) else ""
        lines.append(
            "   " + tag("Trackpoint", time + tag("Position", place) + height + tag("DistanceMeters", f"{along_m:.2f}"))
        )
    lines.append("  </Track>")
    for point, cue in course.cues:
        content = (
            tag("Name", escaped(_label(cue)[:_TCX_CUE_NAME].strip())) + times[point] + tag("Position", places[point])
        )
        content += tag("PointType", _TURNS[cue.turn][1]) + tag("Notes", escaped(cue.instruction or _label(cue)))
        lines.append(f"  {tag('CoursePoint', content)}")
    return "\n".join([*lines, " </Course></Courses>", "</TrainingCenterDatabase>\n"]).encode()
