"""Every record of a track as its file has it, with or without a position."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.sphere import steps_m
from groundway.tracks.track import Track

_BLOCK = 50_000  # a distance takes several arrays to work out
_ARRAYS = ("lat", "lon", "time_s", "elevation_m", "odometer_m", "segment", "filled", "accuracy_m")


@dataclass(frozen=True, eq=False)
class Log(Track):
    """A track that still has the records without a position, whose `lat` and `lon` are NaN."""

    @cached_property
    def fixes(self) -> Ints:
        """The records with a position: point `i` of the track is record `fixes[i]`."""
        return np.flatnonzero(np.isfinite(self.lat))

    @cached_property
    def along_m(self) -> Floats:
        """The distance from fix to fix up to each record. It stands still while there is no position."""
        steps = np.zeros(len(self))
        for start in range(0, len(self.fixes), _BLOCK):
            fixes = self.fixes[start : start + _BLOCK + 1]
            steps[fixes[1:]] = steps_m(self.lat[fixes], self.lon[fixes])
        return np.cumsum(steps, out=steps)

    def arrays(self, rows: Ints | slice) -> dict[str, Any]:
        return {name: getattr(self, name)[rows] for name in _ARRAYS}

    def part(self, rows: Ints | slice, **labels: Any) -> "Log":
        """Some records as a log of their own. `labels` change its `track_id`, `name` or `sport`."""
        own: dict[str, Any] = {"track_id": self.track_id, "name": self.name, "sport": self.sport}
        arrays = self.arrays(rows)
        arrays["segment"] = _numbered(arrays["segment"])
        arrays["accuracy_m"] = _believed(arrays["accuracy_m"], np.isfinite(arrays["lat"]))
        own |= {name: label or None for name, label in labels.items()}
        return Log(**arrays, **own)

    def track(self) -> Track:
        rows = slice(None) if len(self.fixes) == len(self) else self.fixes
        return Track(**self.arrays(rows), track_id=self.track_id, name=self.name, sport=self.sport)


def make_log(
    lat: ArrayLike,
    lon: ArrayLike,
    *,
    time_s: ArrayLike = np.nan,
    elevation_m: ArrayLike = np.nan,
    odometer_m: ArrayLike = np.nan,
    segment: ArrayLike = 0,
    filled: ArrayLike = False,
    accuracy_m: ArrayLike = np.nan,
    track_id: str | None = None,
    name: str | None = None,
    sport: str | None = None,
) -> Log:
    """A log from whatever a file has. `segment` holds any labels that change at a break."""
    north, east = np.asarray(lat, float), np.asarray(lon, float)
    known = is_fix(north, east)

    def column(values: ArrayLike) -> Floats:
        floats = np.full(north.shape, values, float)
        floats[np.isinf(floats)] = np.nan
        return floats

    return Log(
        lat=np.where(known, north, np.nan),
        lon=np.where(known, east, np.nan),
        time_s=column(time_s),
        elevation_m=column(elevation_m),
        odometer_m=column(odometer_m),
        segment=_numbered(np.broadcast_to(segment, north.shape)),
        filled=np.asarray(filled, bool) & known,
        accuracy_m=_believed(np.where(known & ~np.asarray(filled, bool), accuracy_m, np.nan), known),
        track_id=track_id or None,
        name=name or None,
        sport=sport or None,
    )


def _numbered(labels: Any) -> Ints:
    """A count that rises wherever the label changes."""
    counts = np.zeros(len(labels), np.int32)
    np.cumsum(labels[1:] != labels[:-1], out=counts[1:])
    return counts


def _believed(accuracy_m: Floats, known: Bools) -> Floats:
    """Some trackers never set their flag. One that rejects every fix says nothing about any."""
    return np.full(len(known), np.nan) if np.isinf(accuracy_m[known]).all() else accuracy_m


def is_fix(lat: Floats, lon: Floats) -> Bools:
    """On Earth, and not the 0,0 that receivers write while they have no fix."""
    return np.asarray((np.abs(lat) <= 90) & (np.abs(lon) <= 180) & ((lat != 0) | (lon != 0)))


def carried_forward(values: Floats) -> Floats:
    """Each NaN replaced by the last known value, or by the first known one at the start. It may be no copy."""
    known = np.isfinite(values)
    if known.all() or not known.any():
        return values
    return values[np.maximum.accumulate(np.where(known, np.arange(len(values)), known.argmax()))]
