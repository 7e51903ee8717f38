"""A table's rows told apart into tracks, each in travel order."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from groundway.core.geo.arrays import Floats, Ints
from groundway.core.geo.sphere import cumulative_m, steps_m
from groundway.tracks.ordering import ZIGZAG
from groundway.tracks.tables.columns import columns_for, words
from groundway.tracks.tables.numbers import numbers
from groundway.tracks.tables.positions import Cells
from groundway.tracks.tables.ratings import is_rating
from groundway.tracks.tables.sensors import plain, sensor_named
from groundway.tracks.tables.texts import taken

_LEAST_ZIGZAG_M = 100
_SAMPLE_ROWS = 2000
_UNIT = re.compile(r"(?i)°|[\W_](?:deg\w*|true|mag\w*|rad|k?m|mi|miles|nm|ft|s|min|h)\W*$|[a-z](?-i:Km|Deg|Miles)$")
_BRACKETS = re.compile(r"(?i)[(\[](?!\W*(?:id|no|nr|num|code|#|int|imei|mmsi|vin|plate))")
_LOOSE_NAMES = ("device", "tracker", "track", "trace")
_METER_NAMES = ("trip", "journey", "fahrt")
_METER_UNITS_M, _METER_UNITS_S = (1, 100, 1000, 1609, 1852), (1, 60)
_METER_ERROR, _BREAK_STEPS = 0.2, 4
_RECEIVERS = re.compile(
    r"|a?gps|gnss|glonass|wi?fi|wlan|net(?:work)?|cell(?:ular|id|tower)?|gsm|lbs|fused|passive|unknown"
)


def find_id_columns(
    header: Sequence[str], cells: Cells, free: Sequence[int], lat: Floats, lon: Floats, time_s: Floats
) -> list[int]:
    """The columns that say which vehicle and which trip: by their names or, failing that, by what they set apart."""
    listed = np.flatnonzero(np.isfinite(lat))
    free, named = [at for at in free if not _is_reading(header[at], cells[at])], []
    for role in ("mover", "trip"):
        labels = (at for at in columns_for(header, role) if at in free and _labels_tracks(header[at], cells[at]))
        named += [at for at in labels if not _take_turns(header[at], cells[at], listed, lat, lon, time_s)][:1]
    if named and plain(header[named[-1]]) in _METER_NAMES:
        rows = max((rows for _, rows in split_tracks(cells, named[:-1], listed)), key=len, default=listed)
        rows = rows[np.argsort(time_s[rows], kind="stable")]
        if _is_meter(numbers(cells[named[-1]])[rows], lat[rows], lon[rows], time_s[rows]):
            free.remove(named.pop())
    if named or len(listed) < 6 or not free:
        return named
    for rows in (listed[:_SAMPLE_ROWS], listed[np.argsort(time_s[listed], kind="stable")][:_SAMPLE_ROWS]):
        if (mixed_m := np.quantile(steps_m(lat[rows], lon[rows]), 0.7)) > _LEAST_ZIGZAG_M:
            for column in free:
                if _usual_step_m(cells[column], rows, lat, lon) * ZIGZAG < mixed_m:
                    return [column]
    coded = [at for at in free if words(header[at])[-1:] in (("id",), ("name",))]
    return [at for at in coded if _changes_only_at_leaps(cells[at], listed, lat, lon)][:1]


def _is_reading(name: str, column: Sequence[str]) -> bool:
    """Whether a column measures something, as "Trip (km)" does, or says how each position was found."""
    sample = set(column[:: len(column) // _SAMPLE_ROWS + 1]) - {""}
    if _UNIT.search(name) or sensor_named(name) or is_rating(name):
        return True
    if _BRACKETS.search(name) and np.isfinite(numbers(list(sample))).all():  # which then hold some unit
        return True
    return bool(sample) and all(_RECEIVERS.fullmatch(plain(cell)) for cell in sample)


def _take_turns(name: str, column: Sequence[str], rows: Ints, lat: Floats, lon: Floats, time_s: Floats) -> bool:
    """Whether the labels alternate within one journey, under a name as loose as "device" or "track"."""
    if plain(name) not in _LOOSE_NAMES or not np.isfinite(time_s[rows]).all():
        return False
    rows = rows[np.argsort(time_s[rows], kind="stable")][:_SAMPLE_ROWS]
    labels = [column[row] for row in rows.tolist()]
    groups = [rows[group] for label, group in _groups(labels).items() if label]
    runs = sum(1 for _ in groupby(filter(None, labels)))
    if len(groups) < 2 or runs <= len(groups) or (np.diff(time_s[rows]) == 0).mean() > 0.1:
        return False
    longest_m = max(steps_m(lat[group], lon[group]).sum() for group in groups)
    return bool(
        np.quantile(np.diff(time_s[rows]), 0.99) < 600 and steps_m(lat[rows], lon[rows]).sum() < 1.3 * longest_m
    )


def _is_meter(counts: Floats, lat: Floats, lon: Floats, time_s: Floats) -> bool:
    """Whether one mover's whole numbers count its distance or time in a usual unit, and so don't number its trips."""
    known = np.isfinite(counts)
    counts, along_m, time_s = counts[known], cumulative_m(lat[known], lon[known]), time_s[known]
    ticks = np.flatnonzero(np.diff(counts, prepend=np.nan) != 0)
    ticks = ticks[1:] if len(ticks) and counts[0] else ticks  # unless it starts at 0, the first unit is a part
    rises, steps_s = np.diff(counts[ticks]), np.diff(time_s)
    if not (rises > 0).any():
        return False
    # Trips may chance to be a kilometre long, but recording stops between them.
    if np.median(steps_s[ticks[1:] - 1]) > _BREAK_STEPS * np.median(steps_s):
        return False
    for passed, units in ((along_m, _METER_UNITS_M), (time_s, _METER_UNITS_S)):
        each = np.diff(passed[ticks])[rises > 0] / rises[rises > 0]
        if any(np.mean(np.abs(each / unit - 1) < _METER_ERROR) > 0.5 for unit in units):
            return True
    return False


def _usual_step_m(column: Sequence[str], rows: Ints, lat: Floats, lon: Floats) -> float:
    """How far apart the points would be if this column told the tracks apart."""
    groups = [rows[group] for group in _groups([column[row] for row in rows]).values()]
    if not 1 < len(groups) <= len(rows) / 3:
        return np.inf
    return float(np.quantile(np.concatenate([steps_m(lat[group], lon[group]) for group in groups]), 0.9))


def _changes_only_at_leaps(column: Sequence[str], rows: Ints, lat: Floats, lon: Floats) -> bool:
    labels, steps = taken(column, rows), steps_m(lat[rows], lon[rows])
    changes = np.array([before != after for before, after in pairwise(labels)])
    in_runs = 0 < changes.sum() == len(set(labels)) - 1 < len(rows) / 3
    return bool(in_runs and steps[changes].min() > max(ZIGZAG * np.quantile(steps[~changes], 0.9), _LEAST_ZIGZAG_M))


def _labels_tracks(name: str, column: Sequence[str]) -> bool:
    """False for a column that numbers the rows, or for a compass course or a trip meter without its unit."""
    labels = set(column) - {""}
    if not labels or len(labels) > max(1, len(column) * (0.5 if plain(name) == "id" else 0.8)):
        return False
    if words(name)[0] in ("track", "trip") and np.isfinite(values := numbers(list(labels))).all():
        runs = sum(1 for _ in groupby(column))
        numbered = plain(name) != "track" or (runs == len(labels) and values.max() <= len(labels))
        return bool(numbered and (len(words(name)) > 1 or not (values % 1).any()))
    return True


def _groups(labels: Sequence[str]) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    for row, label in enumerate(labels):
        groups.setdefault(label, []).append(row)
    return groups


def split_tracks(cells: Cells, id_columns: Sequence[int], rows: Ints) -> list[tuple[str, Ints]]:
    """Each track's id and rows. Several id columns make one id, as in "van 7/trip 2"."""
    tracks: list[tuple[tuple[str, ...], Ints]] = [((), rows)]
    for column in id_columns:
        tracks = [
            ((*parents, label), within[group])
            for parents, within in tracks
            for label, group in _labelled([*taken(cells[column], within)])
        ]
    return [("/".join(labels), within) for labels, within in sorted(tracks, key=lambda track: track[1][:1].tolist())]


def _labelled(labels: list[str]) -> list[tuple[str, list[int]]]:
    """The rows of each label. Where tracks follow one another, a blank is part of the track around it, if any.

    Other blanks, as between a vehicle's trips, make a track for each run: together they would have the trips as gaps.
    """
    labels = _filled_down(labels)
    in_order = [label for label, _ in groupby(filter(None, labels))]
    if len(in_order) > len(set(in_order)):
        return list(_groups(labels).items())
    tracks: list[tuple[str, list[int]]] = []
    for label, run in groupby(range(len(labels)), labels.__getitem__):
        if label and len(tracks) > 1 and tracks[-2][0] == label:
            blanks = tracks.pop()[1]
            tracks[-1][1].extend([*blanks, *run])
        else:
            tracks.append((label, list(run)))
    return tracks


def _filled_down(labels: list[str]) -> list[str]:
    """In reports and merged cells, an id stands only on its track's first row."""
    given = [label for label in labels if label]
    if len(given) > len(set(given)):
        return labels
    last = ""
    return [last := label or last for label in labels]
