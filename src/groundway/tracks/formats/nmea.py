"""NMEA 0183 logs. The sentences of one moment (RMC, GGA, GLL, GNS) make one record."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pynmea2

from groundway.core.geo.arrays import Floats
from groundway.core.text import decoded
from groundway.tracks.document import Document, Readings
from groundway.tracks.log import carried_forward, make_log
from groundway.tracks.options import ReadOptions
from groundway.tracks.tables.ratings import METRES_PER_HDOP
from groundway.tracks.tables.stamps import DAY_S, midnight_s

_SENTENCE = re.compile(r"\$[A-Z]{2}(?:RMC|GGA|GLL|GNS|ZDA),[^$*\r\n]*(?:\*[0-9A-Fa-f]{2})?")
_KNOT_M_S = 1852 / 3600


@dataclass(slots=True)
class _Moment:
    clock_s: float
    day_s: float = math.nan
    lat: float = math.nan
    lon: float = math.nan
    elevation_m: float = math.nan
    speed_m_s: float = math.nan
    hdop: float = math.nan


class Nmea(Document):
    def __init__(self, data: bytes, options: ReadOptions) -> None:
        super().__init__()
        sentences = _SENTENCE.findall(decoded(data, options.encoding)[0])
        # Where a receiver sends checksums, a sentence without one was cut short.
        checked = sum("*" in sentence for sentence in sentences) > len(sentences) / 2
        moments: list[_Moment] = []
        damaged = 0
        for sentence in sentences:
            try:
                _absorb(pynmea2.parse(sentence, check=checked), moments)
            except (ValueError, IndexError):
                damaged += 1
        if damaged:
            self.notes.append(f"Sentences that are damaged or fail their checksum were skipped: {damaged}.")
        column = {name: np.array([getattr(moment, name) for moment in moments]) for name in _Moment.__slots__}
        if moments and np.isnan(column["day_s"]).all():
            self.notes.append("The log has no dates, so its times count from 1970-01-01.")
        time_s = _dated(column["clock_s"], column["day_s"])
        accuracy_m = np.where(column["hdop"] > 0, column["hdop"] * METRES_PER_HDOP, np.nan)
        height_m = column["elevation_m"]
        self.add(make_log(column["lat"], column["lon"], time_s=time_s, elevation_m=height_m, accuracy_m=accuracy_m))
        self._speed_m_s = column["speed_m_s"][self.rows[0]]

    def readings(self) -> list[Readings]:
        return [{"speed_m_s": self._speed_m_s}]


def _absorb(sentence: Any, moments: list[_Moment]) -> None:
    kind, fields = sentence.sentence_type, sentence.data
    if not (clock := fields[4 if kind == "GLL" else 0]):
        return
    clock_s = int(clock[:2]) * 3600 + int(clock[2:4]) * 60 + float(clock[4:])
    if not moments or moments[-1].clock_s != clock_s:
        moments.append(_Moment(clock_s))
    moment = moments[-1]
    if kind == "ZDA":
        if all(fields[1:4]):
            moment.day_s = midnight_s(" ".join(fields[1:4]), "dmy")
    elif _has_fix(sentence):
        moment.lat, moment.lon = sentence.latitude, sentence.longitude
        if kind in ("GGA", "GNS"):
            moment.hdop, moment.elevation_m = (float(field or "nan") for field in fields[7:9])
        elif kind == "RMC":
            moment.speed_m_s, moment.day_s = float(fields[6] or "nan") * _KNOT_M_S, midnight_s(fields[8], "dmy")


def _has_fix(sentence: Any) -> bool:
    """Receivers repeat their last position, or a guess, with a flag that says so."""
    if not (sentence.lat and sentence.lon and sentence.lat_dir and sentence.lon_dir):
        return False
    if sentence.sentence_type == "GGA":
        return sentence.data[5] not in ("", "0")
    if sentence.sentence_type == "GNS":
        return bool(sentence.data[5].strip("N"))
    return bool(sentence.status != "V")


def _dated(clock_s: Floats, day_s: Floats) -> Floats:
    """Times of day as Unix seconds. A moment without a date takes the nearest earlier one, midnights counted."""
    running_s = clock_s + DAY_S * np.cumsum(np.diff(clock_s, prepend=clock_s[:1]) < -DAY_S / 2)
    return running_s + np.nan_to_num(carried_forward(day_s + clock_s - running_s)).round()
