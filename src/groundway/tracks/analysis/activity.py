"""How a track was travelled, and what that way of travelling can do."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from groundway.core.geo.activities import Activity
from groundway.core.geo.arrays import Floats
from groundway.tracks.analysis.pace import SPAN_S, Speeds
from groundway.tracks.clock import coarse_tick_s
from groundway.tracks.track import Track

ActivitySource = Literal["given", "file", "name", "speed", "default"]


class Limits(NamedTuple):
    """The widest that an activity allows. A path is also held to the traveller's own pace, or `slowest_pace_m_s`."""

    max_speed_m_s: float
    max_gap_m: float
    max_gap_s: float
    break_speeds_m_s: tuple[float, float]  # a break crossed at a speed outside these was a pause, or another vehicle
    slowest_pace_m_s: float  # anyone can keep this up, however slow the recorded part was
    spurt_m: float  # what a sprint, a short descent or a late fix can add


_HOUR = 3600
LIMITS: dict[Activity, Limits] = {
    "walking": Limits(10, 15_000, 6 * _HOUR, (0.25, 6.5), 1.5, 100),
    "running": Limits(10, 15_000, 6 * _HOUR, (0.25, 6.5), 2.5, 100),
    "hiking": Limits(10, 20_000, 10 * _HOUR, (0.15, 5), 1.4, 100),
    "cycling": Limits(30, 50_000, 6 * _HOUR, (1, 16), 4.5, 300),
    "driving": Limits(70, 100_000, 6 * _HOUR, (1.5, 50), 28, 500),
    "bus": Limits(50, 100_000, 6 * _HOUR, (1, 35), 22, 500),
    "train": Limits(130, 300_000, 12 * _HOUR, (3, 100), 70, 1000),
    "boat": Limits(40, 300_000, 24 * _HOUR, (0.4, 25), 8, 300),
    "skiing": Limits(45, 20_000, 6 * _HOUR, (0.25, 30), 6, 500),
    "lift": Limits(15, 10_000, 2 * _HOUR, (0.5, 13), 10, 100),
    "flying": Limits(380, 20_100_000, 24 * _HOUR, (8, 330), 300, 5000),
    "other": Limits(45, 20_000, 6 * _HOUR, (0.1, 30), 1.5, 100),
}
ON_FOOT: tuple[Activity, ...] = ("walking", "running", "hiking")

_WORDS: dict[Activity, str] = {
    "hiking": "hike hiking trek trekking mountaineering snowshoe snowshoeing wandern wanderung randonnée senderismo",
    "walking": "walk walking stroll foot spaziergang marche caminata",
    "running": "run running jog jogging marathon lauf laufen",
    "cycling": "bike biking bicycle cycle cycling ride mtb ebike ebikeride gravel radfahren radtour fahrrad vélo bici "
    "racebike touringbicycle cyclocross handcycle velomobile inline rollerblading",
    "driving": "car drive driving automotive taxi truck van motorcycle motorcycling motorbike roadtrip voiture",
    "bus": "bus coach",
    "train": "train rail railway tram metro subway underground zug",
    "boat": "boat boating ferry sail sailing kayak kayaking canoe canoeing rowing paddle paddling paddleboarding sup",
    "skiing": "ski skiing snowboard snowboarding skifahren skitour langlauf esquí sci sledding",
    "lift": "chairlift cablecar gondola",
    "flying": "flight flying plane airplane aircraft gliding paragliding skydiving ballooning",
    "other": "windsurf windsurfing kitesurf kitesurfing kiteboarding kiting surf surfing wingfoil foiling wakeboard "
    "wakeboarding wakesurfing waterski jetski rafting swim swimming schwimmen diving snorkeling snorkelling fishing "
    "hunting golf golfing soccer football rugby tennis hockey cricket baseball basketball orienteering horseback "
    "equestrian snowmobile snowmobiling iceskate bouldering",
}
# Sports whose name has a word of another.
_PHRASES = {"water skiing": "waterski", "jet ski": "jetski", "ice skating": "iceskate", "ice skate": "iceskate"}
_PHRASES |= {
    "planche à voile": "windsurf",
    "chair lift": "chairlift",
    "rock climbing": "bouldering",
    "cable car": "cablecar",
    "sky diving": "skydiving",
    "roller ski": "inline",
}
_STEMS = re.compile(r"\b(?:(windsurf|kitesurf|snowboard|wakeboard|wingfoil)\w+|ski(?:tag|fahr|tour|lauf|urlaub)\w*)")
STRAVA_TYPES: dict[str, Activity] = {"1": "cycling", "4": "hiking", "9": "running", "10": "walking"}
_ACTIVITY_OF_WORD = {word: activity for activity, words in _WORDS.items() for word in words.split()}
# "Bus ride" is no bike ride, and "school run by car" no run: these count only when nothing else does.
_WEAK_WORDS = frozenset({"ride", "run", "drive", "coach"})
# A vehicle's word in a title may only be part of a place: "to the train", "Ferry Road", "rail trail", "car-free".
_VEHICLE = "|".join(word for word, named in _ACTIVITY_OF_WORD.items() if named not in (*ON_FOOT, "cycling"))
_PLACE = re.compile(
    rf"\b(?:to|from|along|past|near|at) (?:the )?(?:{_VEHICLE})\b"
    rf"|\b(?:{_VEHICLE}) (?:station|stop|terminal|road|street|lane|bridge|park|path|trail|club|house|yard|free"
    r"|course|resort|field|pitch|pool)\b"
    r"|(?<=\w )van(?= \w)"  # Dutch for "of"
)

# The 85th percentile of moving speed, in m/s, below which each is the likeliest.
_SPEED_BANDS: tuple[tuple[float, Activity], ...] = ((4.6, "walking"), (10.5, "cycling"), (47, "driving"), (95, "train"))
_TOWN_DRIVING_M_S = 7
_FLYING_M_S, _SHORTEST_FLIGHT_M = 75, 50_000  # no train keeps this up in a straight line


def infer_activity(track: Track, file_name: str = "") -> tuple[Activity, ActivitySource]:
    """From the file's own field, then the track's or the file's name, then the speeds."""
    numbered = STRAVA_TYPES.get(track.sport or "") if ".gpx" in file_name.lower() else None
    if activity := numbered or activity_named(track.sport or ""):
        return activity, "file"
    pace = Speeds.of(track.lat, track.lon, track.time_s).pace_m_s()
    for name in (track.name or "", Path(file_name).stem):
        activity = activity_named(_without_places(name))
        # A name can mislead ("Run to the coast", "train_set.csv"); the speeds must allow it.
        if activity and (pace is None or _could_be(activity, pace)):
            return activity, "name"
    return activity_by_speed(track.lat, track.lon, track.time_s, pace), "default" if pace is None else "speed"


def activity_by_speed(lat: Floats, lon: Floats, time_s: Floats, pace_m_s: float | None) -> Activity:
    activity = _activity_at(pace := pace_m_s or 0.0)
    # A car in town has a cyclist's pace, but bike computers log every few seconds and fleet trackers don't.
    if activity == "cycling" and pace > _TOWN_DRIVING_M_S and _logging_interval_s(lat, lon, time_s) >= SPAN_S:
        return "driving"
    return activity


def _logging_interval_s(lat: Floats, lon: Floats, time_s: Floats) -> float:
    steps_s, tick_s = np.diff(time_s), coarse_tick_s(lat, lon, time_s)
    return float(tick_s * np.mean(steps_s > 0) if tick_s else np.nanmedian(steps_s))


def activity_named(text: str) -> Activity | None:
    """The activity that words such as "Morning Ride" or "trail_running" name, if they name just one."""
    text = re.sub("|".join(_PHRASES), lambda found: _PHRASES[found[0]], " ".join(_words(text)))
    known = [word for word in _STEMS.sub(lambda found: found[1] or "ski", text).split() if word in _ACTIVITY_OF_WORD]
    named = {_ACTIVITY_OF_WORD[word] for word in [word for word in known if word not in _WEAK_WORDS] or known}
    if named == {"walking", "running"}:
        return "walking"
    return named.pop() if len(named) == 1 else None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


def _without_places(title: str) -> str:
    return _PLACE.sub("", " ".join(_words(title)))


def activity_across(usual: Activity, pace_beside_m_s: float | None, straight_m: float, seconds: float) -> Activity:
    """The activity at one gap of a track that only its speeds describe: a day's log mixes walks and vehicles."""
    activity, speed = usual, straight_m / seconds
    if pace_beside_m_s:
        nearby = _activity_at(pace_beside_m_s)
        # A car in a jam has a cyclist's pace and a bicycle on a climb a runner's, so only a wide difference counts.
        differs = abs(_rank(nearby) - _rank(usual)) > 1 or pace_beside_m_s > LIMITS[usual].break_speeds_m_s[1]
        was_parking = _rank(nearby) < _rank(usual) and speed > 1.5 * pace_beside_m_s
        activity = nearby if differs and not was_parking else usual
    return "flying" if speed > _FLYING_M_S and straight_m >= _SHORTEST_FLIGHT_M and seconds >= 120 else activity


def _could_be(activity: Activity, pace_m_s: float) -> bool:
    slowest, fastest = LIMITS[activity].break_speeds_m_s
    return slowest <= pace_m_s <= fastest


def _activity_at(pace_m_s: float) -> Activity:
    return next((activity for limit, activity in _SPEED_BANDS if pace_m_s < limit), "flying")


def _rank(activity: Activity) -> int:
    return next((rank for rank, (_, banded) in enumerate(_SPEED_BANDS) if banded == activity), len(_SPEED_BANDS))
