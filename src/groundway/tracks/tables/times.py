"""A column of times in any usual notation, read as Unix seconds, and new times written in that same notation."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from itertools import islice

import numpy as np

from groundway.core.errors import InputError
from groundway.core.geo.arrays import Floats, Ints
from groundway.tracks.log import carried_forward
from groundway.tracks.options import DATE_ORDERS, ReadOptions
from groundway.tracks.tables import stamps
from groundway.tracks.tables.numbers import decimals_of, is_blank, number, numbers
from groundway.tracks.tables.stamps import DAY_S, EPOCH, JOINT, match_stamp, midnight_s
from groundway.tracks.tables.texts import BLOCK

_UNIT_S = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "excel": float(DAY_S), "min": 60.0}
_EXCEL_EPOCH_S = -25_569.0 * DAY_S
ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T\s]\d\d:")
_PACKED_DATE = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d[0-2]\d[0-5]\d[0-5]\d(?:\.\d+)?")
_NUMERIC = re.compile(r"""['="\s]*[-+]?\d[\d,.'’\s]*(?:[eE][-+]?\d+)?"?""")
# Years 1900 to 2200. Anything else is a placeholder, such as 0001-01-01.
_EARLIEST_S, _LATEST_S = -2.21e9, 7.3e9
_HALF_DAY_S = DAY_S / 2
_NOON_WITHIN_S = 3 * 3600  # the longest gap across which a clock is seen to start again
_TWELVE_HOURS = "Its clock has twelve hours and no AM or PM, which the order of its points had to tell."
_template = lru_cache(maxsize=16)(match_stamp)


@dataclass(frozen=True, eq=False)
class Times:
    """Cells and their moments; NaN where a cell has none."""

    cells: Sequence[str]
    seconds: Floats
    zone: tzinfo | None = None
    unit: str | None = None  # set if the times are plain numbers
    order: str = "ymd"
    local: bool = False  # the cells name no zone
    split: bool = False  # a spreadsheet's day number and its fraction are in two columns
    offsets_s: Floats | None = None  # of each cell's zone, where another column gives them
    unmarked_halves: set[int] = field(default_factory=set)  # the rows found to be on a twelve-hour clock

    def of_track(self, rows: Ints, notes: list[str]) -> Floats:
        """The times of one track's rows. A clock that goes from 12:59 to 1:00 has twelve hours, and no AM or PM."""
        seconds = self.seconds[rows]
        known = np.flatnonzero(np.isfinite(seconds))
        known = known[:: -1 if np.sign(np.diff(seconds[known])).sum() < 0 else 1]
        leaps = np.diff(seconds[known]) + _HALF_DAY_S
        if self.unit or not ((leaps >= 0) & (leaps < _NOON_WITHIN_S) | (np.abs(leaps - 3 * _HALF_DAY_S) < 900)).any():
            return seconds
        found = [match_stamp(self.cells[row]) for row in rows[known].tolist()]
        if not all(stamp and not stamp["half"] and 1 <= int(stamp["hour"] or 0) <= 12 for stamp in found):
            return seconds
        clock_s = np.array([stamps.clock_s(stamp) for stamp in found if stamp])
        if (shift_s := _half_days_s(seconds[known] - clock_s, clock_s)) is not None:
            seconds[known] += shift_s
            self.unmarked_halves.update(rows.tolist())
            notes.append(_TWELVE_HOURS)
        return seconds

    def spelled(self, time_s: float, decimals: int, like: int, decimal_mark: str = ".") -> str:
        """A moment in the notation and zone of cell `like`, with at least `decimals` decimals of a second."""
        sample = self.cells[like]
        if self.unit is not None:
            return self._as_number(round(time_s, decimals), decimals, like).replace(".", decimal_mark)
        stamp = _template(sample) or _template("1970-01-01T00:00:00Z")
        assert stamp
        offset_s = stamps.zone_offset_s(stamp["zone"])
        wall_s = time_s + (self._zone_offset_s(time_s, like) if math.isnan(offset_s) else offset_s)
        return stamps.respelled(stamp, wall_s, decimals, self.order, decimal_mark, like in self.unmarked_halves)

    def _as_number(self, time_s: float, decimals: int, like: int) -> str:
        if self.unit == "excel":
            days = f"{(time_s + self._zone_offset_s(time_s, like) - _EXCEL_EPOCH_S) / DAY_S:.10f}"
            return days.replace(".", f"{JOINT}0.") if self.split else days
        unit_s = _UNIT_S[self.unit or "s"]
        decimals = max(decimals + math.ceil(math.log10(unit_s)), min(decimals_of(self.cells[like]), 6))
        return f"{time_s / unit_s:.{decimals}f}"

    def _zone_offset_s(self, time_s: float, like: int) -> float:
        if self.offsets_s is not None:
            return float(self.offsets_s[like])
        offset = datetime.fromtimestamp(time_s, self.zone).utcoffset() if self.zone else None
        return offset.total_seconds() if offset else 0.0

    def unreadable(self) -> list[int]:
        """The cells that hold something, but no time."""
        return [row for row in np.flatnonzero(np.isnan(self.seconds)).tolist() if not is_blank(self.cells[row])]


def read_times(cells: Sequence[str], options: ReadOptions, *, unit: str | None = None) -> Times:
    """Read a column. `unit` is what its header says of plain numbers."""
    sample = [*filter(None, cells[:: len(cells) // 15 + 1])] or [*islice(filter(None, cells), 15)]
    if not sample:
        return Times(cells, np.full(len(cells), np.nan))
    if sum(map(_is_plain_number, sample)) > len(sample) / 2 and (options.time_unit or not _are_packed_clocks(cells)):
        times = _from_numbers(cells, options, unit)
    else:
        times = _from_iso(cells, options) or _from_stamps(cells, options)
    usable = (times.seconds > _EARLIEST_S) & (times.seconds < _LATEST_S)
    unset = np.abs(times.seconds) <= DAY_S  # among real dates, 1970-01-01 stands for a clock that wasn't set
    if unset.any() and np.median(times.seconds[usable]) > 1e8:
        usable &= ~unset
    return replace(times, seconds=np.where(usable, times.seconds, np.nan), zone=options.zone())


def _is_plain_number(cell: str) -> bool:
    return bool(_NUMERIC.fullmatch(cell)) and not _PACKED_DATE.fullmatch(cell.strip()) and not _has_date_marks(cell)


def _are_packed_clocks(cells: Sequence[str]) -> bool:
    """Whether numbers are hhmmss. A count of seconds would soon pass through 60 to 99."""
    given = list(filter(None, cells[:500]))
    fits = all(re.fullmatch(r"[0-2]?\d[0-5]\d[0-5]\d(\.\d{1,3})?", cell) for cell in given)
    return (
        fits and len({cell.partition(".")[0][-2:] for cell in given}) > 5 and float(given[-1]) - float(given[0]) > 100
    )


def _has_date_marks(cell: str) -> bool:
    return bool(re.search(r"\..*\.|\d\s+\d", cell)) and match_stamp(cell) is not None


def _from_numbers(cells: Sequence[str], options: ReadOptions, header_unit: str | None) -> Times:
    values = numbers(cells, number)
    if not np.isfinite(values).any():
        return Times(cells, values)
    if np.nanmedian(values) > 1e8:
        values[values <= 0] = np.nan  # among Unix times, 0 stands for a clock that wasn't set
    unit = options.time_unit or _unit_by_size(values[np.isfinite(values)], header_unit)
    if unit == "excel":
        wall_s = (values * DAY_S + _EXCEL_EPOCH_S).round(3)
        return Times(cells, localised(wall_s, options.zone()), unit=unit, local=True)
    return Times(cells, values * _UNIT_S[unit], unit=unit)


def _unit_by_size(values: Floats, header_unit: str | None) -> str:
    typical = float(np.median(values))
    for unit, least in (("ns", 1e17), ("us", 1e14), ("ms", 1e11)):
        if typical > least:
            return unit
    steps = np.diff(np.unique(values))
    # Days since 1900 from 1982 to 2091, a small part of a day apart.
    if values.min() > 30_000 and values.max() < 70_000 and len(steps) and np.median(steps) < 0.045:
        return "excel"
    return header_unit or "s"


def _from_iso(cells: Sequence[str], options: ReadOptions) -> Times | None:
    """The fast way, for a column that is all ISO 8601 with a zone, or all without."""
    if not ISO_MOMENT.match(next(filter(None, cells))):
        return None
    try:
        local = datetime.fromisoformat(next(filter(None, cells))).tzinfo is None
        blocks = (_iso_s(cells[start : start + BLOCK], local) for start in range(0, len(cells), BLOCK))
        seconds = np.concatenate([*blocks])
    except (ValueError, TypeError):
        return None
    return Times(cells, localised(seconds, options.zone()) if local else seconds, local=local)


def _iso_s(cells: Sequence[str], local: bool) -> Floats:
    text = "\n".join([*cells, ""])
    if not local and text.count("Z\n") == len(cells) == text.count("T"):  # NumPy is quicker, and knows no zones
        return np.array(text.split("Z\n")[:-1], "datetime64[us]").astype(np.int64) / 1e6
    epoch = EPOCH if local else EPOCH.replace(tzinfo=UTC)
    return np.array([(datetime.fromisoformat(cell) - epoch).total_seconds() if cell else math.nan for cell in cells])


def _from_stamps(cells: Sequence[str], options: ReadOptions) -> Times:
    days: dict[str, int] = {}  # numbered as they come
    fields = (
        (days.setdefault(stamps.day_of(at), len(days)), stamps.clock_s(at), stamps.zone_offset_s(at["zone"]))
        if at
        else (-1, math.nan, 0)
        for at in map(match_stamp, cells)
    )
    day, clock_s, offset_s = np.fromiter(fields, (float, 3), len(cells)).T
    walls_s = {
        order: np.array([*(midnight_s(text, order) for text in days), np.nan])[day.astype(int)] + clock_s
        for order in DATE_ORDERS
    }
    dated = next(filter(None, days), "")
    order = options.date_order or _date_order(dated, walls_s)
    wall_s, local = walls_s[order] if dated else _past_midnights(clock_s), np.isnan(offset_s)
    seconds = np.where(local, localised(wall_s, options.zone()), wall_s - offset_s)
    return Times(cells, seconds, order=order, local=bool(dated and local.any()))


def _date_order(sample: str, walls_s: dict[str, Floats]) -> str:
    """The one order that fits every date, or that alone carries a track over midnight without a leap."""
    orders = ["dmy"] if re.search(r"\d\.", sample) else ["dmy", "mdy"] if "/" in sample else DATE_ORDERS
    if all(np.array_equal(wall_s, walls_s["ymd"], equal_nan=True) for wall_s in walls_s.values()):
        return "ymd"  # the dates show their own order
    failures = {order: np.isnan(walls_s[order]).sum() for order in orders}
    fitting = [order for order in orders if failures[order] == min(failures.values())]
    if all(np.array_equal(walls_s[order], walls_s[fitting[0]], equal_nan=True) for order in fitting):
        return fitting[0]
    unbroken = [order for order in fitting if np.nanmax(np.diff(np.sort(walls_s[order])), initial=0) < DAY_S]
    if len(unbroken) == 1:
        return unbroken[0]
    raise InputError(
        f"In dates such as {' '.join(sample.split()).strip('T_,-')!r}, day and month can't be told apart. "
        f"Set `date_order` to {' or '.join(fitting)}."
    )


def _half_days_s(day_s: Floats, clock_s: Floats) -> Floats | None:
    """What to add to the times of a twelve-hour clock. None if nothing shows that it is one."""
    dial_s, new_day = clock_s % _HALF_DAY_S, np.diff(day_s) > 3600
    steps_s = np.diff(dial_s)
    passes_twelve = steps_s < -_HALF_DAY_S / 4
    starts_again = ~new_day & (np.diff(clock_s) < _NOON_WITHIN_S - _HALF_DAY_S)
    if not (starts_again | (new_day & (steps_s < 900 - _HALF_DAY_S))).any():
        return None
    halves = []
    for day in np.split(np.arange(len(dial_s)), np.flatnonzero(new_day) + 1):
        passed = np.cumsum([0, *passes_twelve[day[:-1]]])
        ends_at_midnight = day[-1] < len(new_day) and steps_s[day[-1]] < _NOON_WITHIN_S - _HALF_DAY_S
        starts_at_midnight = day[0] > 0 and steps_s[day[0] - 1] < _NOON_WITHIN_S - _HALF_DAY_S
        starts_at_noon = clock_s[day[0]] >= _HALF_DAY_S and not starts_at_midnight
        halves.append(passed + (not passed[-1] and (ends_at_midnight or starts_at_noon)))
    return np.asarray(dial_s + np.concatenate(halves) * _HALF_DAY_S - clock_s)


def _past_midnights(clock_s: Floats) -> Floats:
    """Times of day with no date, counted on from the first day."""
    if not np.isfinite(clock_s).any():
        return clock_s
    steps = np.diff(carried_forward(clock_s), prepend=np.nan)
    days = np.cumsum((steps < -0.75 * DAY_S).astype(int) - (steps > 0.75 * DAY_S))
    return np.asarray(clock_s + (days - days.min()) * DAY_S)


def localised(wall_s: Floats, zone: tzinfo | None) -> Floats:
    """Wall-clock times as Unix seconds. In the hour that comes twice, the order of the rows tells which is meant."""
    rows = np.flatnonzero((wall_s > _EARLIEST_S) & (wall_s < _LATEST_S))
    if zone is None or not len(rows):
        return wall_s
    if np.sign(np.diff(wall_s[rows])).sum() < 0:
        rows = rows[::-1]
    quarters, quarter_of = np.unique(wall_s[rows] // 900, return_inverse=True)
    moments = [EPOCH + timedelta(seconds=900 * quarter) for quarter in quarters.tolist()]
    first, second = (
        np.array([(zone.utcoffset(at.replace(fold=fold)) or timedelta()).total_seconds() for at in moments])[quarter_of]
        for fold in (0, 1)
    )
    for index in np.flatnonzero(first[1:] > second[1:]) + 1:
        previous_s, early_s = wall_s[rows[index - 1]] - first[index - 1], wall_s[rows[index]] - first[index]
        if 60 < previous_s - early_s < first[index] - second[index] + 60:
            first[index] = second[index]
    seconds = wall_s.copy()
    seconds[rows] -= first
    return seconds
