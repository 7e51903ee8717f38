"""A table's rows told apart into tracks, each in travel order."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from groundway.geo.arrays import Floats, Ints
from groundway.geo.sphere import steps_m
from groundway.tracks.log import carried_forward
from groundway.tracks.sensors import plain
from groundway.tracks.tables.columns import columns_for
from groundway.tracks.tables.numbers import numbers
from groundway.tracks.tables.positions import Cells

# An order of the rows is wrong if it makes the way this many times longer than another order does.
_ZIGZAG = 5
_SAMPLE_ROWS = 2000


def find_id_columns(header: Sequence[str], cells: Cells, free: Sequence[int], lat: Floats, lon: Floats) -> list[int]:
    """The columns that say which vehicle and which trip: by their names or, failing that, by what they untangle."""
    named = []
    for role in ("mover", "trip"):
        named += [at for at in columns_for(header, role) if at in free and _labels_tracks(header[at], cells[at])][:1]
    if named:
        return named
    rows = np.flatnonzero(np.isfinite(lat))[:_SAMPLE_ROWS]
    if len(rows) < 6 or (mixed_m := np.quantile(steps_m(lat[rows], lon[rows]), 0.7)) < 100:
        return []
    for column in free:
        groups = list(_groups([cells[column][row] for row in rows]).values())
        if 1 < len(groups) <= len(rows) / 3:
            steps = np.concatenate([steps_m(lat[rows[group]], lon[rows[group]]) for group in groups])
            if np.quantile(steps, 0.9) * _ZIGZAG < mixed_m:
                return [column]
    return []


def _labels_tracks(name: str, column: Sequence[str]) -> bool:
    """False for a column that numbers the rows, or for "track" as a compass course."""
    labels = set(column) - {""}
    if not labels or len(labels) > max(1, len(column) * (0.5 if plain(name) == "id" else 0.8)):
        return False
    if plain(name) == "track" and np.isfinite(values := numbers(list(labels))).all():
        runs = 1 + sum(before != after for before, after in pairwise(column))
        return bool(runs == len(labels) and values.max() <= len(labels))
    return True


def _groups(labels: Sequence[str]) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    for row, label in enumerate(labels):
        groups.setdefault(label, []).append(row)
    return groups


def split_tracks(cells: Cells, id_columns: Sequence[int], rows: Ints) -> dict[str, Ints]:
    """The rows of each track by its id. Several id columns make one id, as in "van 7/trip 2"."""
    if not id_columns:
        return {"": rows}
    parts = [[cells[column][row].strip() for row in rows.tolist()] for column in id_columns]
    parts = [_filled_down(labels) for labels in parts]
    labels = ["/".join(labels) for labels in zip(*parts, strict=True)]
    return {label: rows[group] for label, group in _groups(labels).items()}


def _filled_down(labels: list[str]) -> list[str]:
    """In reports and merged cells, an id stands only on its track's first row."""
    given = [label for label in labels if label]
    if len(given) > len(set(given)):
        return labels
    last = ""
    return [last := label or last for label in labels]


def in_travel_order(rows: Ints, time_s: Floats, lat: Floats, lon: Floats) -> tuple[Ints, bool]:
    """The rows by time. If sorting would tangle them, the clock is at fault: they keep their order, with False."""
    if not np.isfinite(time_s[rows]).any():
        return rows, True
    if np.sign(np.diff(carried_forward(time_s[rows]))).sum() < 0:
        rows = rows[::-1]
    by_time = rows[np.argsort(carried_forward(time_s[rows]), kind="stable")]
    if np.array_equal(by_time, rows):
        return rows, True
    fixes = [order[np.isfinite(lat[order])] for order in (rows, by_time)]
    listed_m, sorted_m = (steps_m(lat[order], lon[order]).sum() for order in fixes)
    return (rows, False) if sorted_m > _ZIGZAG * listed_m else (by_time, True)
