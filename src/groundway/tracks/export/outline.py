"""What carries over into another format: filled logs with their sensors and columns, and waypoints."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from groundway.core.errors import InputError
from groundway.core.geo.arrays import Floats, Ints
from groundway.tracks.analysis.activity import STRAVA_TYPES
from groundway.tracks.document import Document, Readings, Waypoint
from groundway.tracks.log import Log, carried_forward
from groundway.tracks.repair import Repair
from groundway.tracks.tables.numbers import numbers
from groundway.tracks.tables.sensors import sensor_named

_SPORTS = {"biking": "cycling", "ride": "cycling", "walk": "walking", "hike": "hiking", **STRAVA_TYPES}


@dataclass(frozen=True, eq=False)
class Outline:
    """One filled log, with a reading for each of its rows."""

    log: Log
    readings: Readings

    def only(self, rows: Ints) -> "Outline":
        readings = {name: values[rows] for name, values in self.readings.items()}
        return Outline(replace(self.log, **self.log.arrays(rows)), readings)

    def positioned(self) -> "Outline":
        return self.only(self.log.fixes)

    def timed(self, format: str) -> "Outline":
        """The records with a time, for a format that needs one on each."""
        if np.isnan(self.log.time_s[self.log.fixes]).any():
            raise InputError(f"{format} needs a time on every point, and this track lacks some. Write GPX instead.")
        return self.only(np.flatnonzero(np.isfinite(self.log.time_s)))

    def segments(self) -> list[range]:
        edges = [0, *(np.flatnonzero(np.diff(self.log.segment)) + 1).tolist(), len(self.log)]
        return [range(start, end) for start, end in pairwise(edges)]

    def sensors(self) -> dict[str, Floats]:
        """The readings that are known sensors, by their standard names."""
        named = {sensor_named(name): values for name, values in reversed(self.readings.items())}
        return {
            sensor: values if values.dtype.kind == "f" else numbers([str(value) for value in values])
            for sensor, values in named.items()
            if sensor
        }

    def distances_m(self) -> Floats:
        counts = np.isfinite(self.log.odometer_m).any()
        return carried_forward(self.log.odometer_m) if counts else self.log.along_m

    def timer_s(self) -> float:
        return float(sum(self.log.time_s[rows[-1]] - self.log.time_s[rows[0]] for rows in self.segments()))

    def sport(self) -> str:
        word = (self.log.sport or "").lower()
        return "running" if re.search(r"(?<![a-z])run(?:ning)?\b|trailrun", word) else _SPORTS.get(word, word)


def outlines(document: Document, repairs: Sequence[Repair]) -> list[Outline]:
    made = []
    for repair, readings in zip(repairs, document.readings(), strict=True):
        kept = {name: values[repair.record] for name, values in readings.items() if _has_values(values)}
        for name in kept.keys() - document.label_columns:
            kept[name][repair.new] = np.nan if kept[name].dtype.kind == "f" else None
        if len(repair.after.fixes):
            made.append(Outline(repair.after, kept))
    return made


def _has_values(values: NDArray[Any]) -> bool:
    return bool(np.isfinite(values).any()) if values.dtype.kind == "f" else True


def placed_waypoints(document: Document) -> list[Waypoint]:
    return [point for point in document.waypoints() if abs(point.lat) <= 90 and abs(point.lon) <= 180]


def iso_times(time_s: Floats) -> list[str]:
    """UTC times, all with as many decimals as any needs; "" where there is none."""
    known = np.isfinite(time_s)
    micros = np.where(known, time_s * 1e6, 0).round().astype(np.int64)
    unit: Any = "us" if (micros % 1000).any() else "ms" if (micros % 1_000_000).any() else "s"
    texts = np.datetime_as_string(micros.astype("datetime64[us]"), unit, "UTC")
    return [text if has else "" for text, has in zip(texts.tolist(), known.tolist(), strict=True)]


def decimal_texts(values: Floats, decimals: int) -> list[str]:
    """Plain decimals without trailing zeros; "" for NaN."""
    texts = (f"{value:.{decimals}f}" for value in values.tolist())
    return ["" if text == "nan" else text.rstrip("0").rstrip(".") if decimals else text for text in texts]
