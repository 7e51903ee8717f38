"""Which columns of a table hold its times: one, a date beside a time of day, or one for each field."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from groundway.core.errors import InputError
from groundway.core.geo.arrays import Floats
from groundway.tracks.log import carried_forward
from groundway.tracks.options import ReadOptions
from groundway.tracks.tables.columns import chosen_columns, columns_for, is_sure, words
from groundway.tracks.tables.numbers import is_blank, number, numbers
from groundway.tracks.tables.positions import Cells
from groundway.tracks.tables.sensors import plain
from groundway.tracks.tables.stamps import JOINT, clock_s, day_of, match_stamp, zone_named_in
from groundway.tracks.tables.texts import stripped
from groundway.tracks.tables.times import ISO_MOMENT, Times, localised, read_times

_DATED_S = 1e8
_ANY_ORDER = ReadOptions(date_order="dmy")  # where only the time of day matters
_MIDNIGHT = re.compile(r"[T ](?:0?0:00(?::00(?:\.0+)?)?|12:00(?::00)? AM)$")  # that spreadsheets add to a date
_DATE_AND_CLOCK = re.compile(r"^.{0,30}\b(?:19|20)\d\d\b.{1,20}\d:\d\d.{0,20}$")
_OF_THE_FIX = {"gps", "gnss", "fix"}
_OF_THE_SERVER = {"server", "received", "created", "uploaded", "inserted", "updated", "start", "end"}
_ZONE_NAMES = re.compile(
    r"(?:time)?zone|tz(?:name|id)?|(?:utc|gmt|tz|timezone)offset(?:[hms]|hours|min|minutes|seconds)?"
)
_FIELD_NAMES = (("year",), ("month",), ("day",), ("hour",), ("minute", "min"), ("second", "sec"))
_HEADER_UNITS = {"ms": "ms", "millis": "ms", "milliseconds": "ms", "us": "us", "ns": "ns", "min": "min"}


def find_times(
    header: Sequence[str], cells: Cells, free: Sequence[int], options: ReadOptions
) -> tuple[list[int], Times]:
    """The time columns and their times. Of several candidates, the first that can be read is taken."""
    if options.time_column is not None:
        choices = [chosen_columns(header, options.time_column, "time_column")]
    else:
        choices = _candidates(header, cells, free)
    doubts: list[InputError] = []
    unread = []
    for columns in filter(None, choices):
        try:
            times = _read(header, cells, columns, options)
        except InputError as doubt:
            doubts.append(doubt)
            continue
        if doubts and not (times.seconds > _DATED_S).any():
            continue  # a time of day is no way around a doubtful date
        if np.isfinite(times.seconds).sum() > len(times.unreadable()):
            return columns, _zoned(header, cells, free, columns, times)
        unread.append((columns, times))
    if doubts:
        raise doubts[0]
    return unread[0] if unread else ([], read_times([""] * len(cells[0]), options))


def _candidates(header: Sequence[str], cells: Cells, free: Sequence[int]) -> list[list[int]]:
    times, dates = ([at for at in columns_for(header, role) if at in free] for role in ("time", "date"))
    kinds = {at: _kind(cells[at], named=at in times or at in dates) for at in dict.fromkeys([*times, *dates, *free])}

    def of_kind(*wanted: str) -> list[int]:
        return [column for column, kind in kinds.items() if kind in wanted]

    days = of_kind("day") + [column for column in of_kind("digits") if column in dates]
    clocks = of_kind("clock") + [column for column in of_kind("digits", "fraction") if column in times]
    pairs = [[day, clock] for day in days for clock in clocks if day != clock]
    split = [pair for pair in pairs if _qualifiers(header[pair[0]]) == _qualifiers(header[pair[1]])] or pairs[:1]
    whole = [[column] for column in of_kind("moment", "epoch")]
    named = [columns for columns in whole if columns[0] in times or columns[0] in dates]

    def doubts(columns: list[int]) -> tuple[bool, ...]:
        """A server stamps a fix when it arrives, which may be long after. A local time may be in any zone."""
        said = {word for column in columns for word in words(header[column])}
        of_the_fix = kinds[columns[0]] != "epoch" and _OF_THE_FIX & said
        is_local = any(word.startswith(("local", "lokal", "ortszeit")) for word in said)
        has_zone = _has_zone(header, cells, columns, kinds[columns[0]])
        return bool(_OF_THE_SERVER & said), is_local and not has_zone, not of_the_fix, not has_zone

    halves = [at for at in free if _holds_halves(cells[at][:50])]
    dated = [columns + halves[:1] for columns in [*sorted([*named, *split], key=doubts), *whole]]
    counts = [column for column in times if kinds[column] in ("clock", "digits", "fraction", "other")]
    counts = [column for column in counts if is_sure(header[column], "time") or _rises(cells[column])]
    daily = [column for column in of_kind("day") if len(set(cells[column])) > max(1, len(cells[column]) / 2)]
    # Times in an unknown notation come last, so that they are refused rather than passed over.
    foreign = [at for at in of_kind("other") if all(_DATE_AND_CLOCK.search(cell) for cell in cells[at][:3] or [""])]
    return [*dated, *_field_columns(header), *([column] for column in [*counts, *daily, *foreign])]


def _holds_halves(cells: Sequence[str]) -> bool:
    return all(plain(cell) in ("am", "pm", "") for cell in cells) and any(map(plain, cells))


def _qualifiers(name: str) -> set[str]:
    """What "UTC date" and "UTC time" share."""
    return {word for word in words(name) if word == "utc" or not (is_sure(word, "time") or is_sure(word, "date"))}


def _has_zone(header: Sequence[str], cells: Cells, columns: list[int], kind: str) -> bool:
    sample = next((cell.strip() for cell in cells[columns[-1]] if not is_blank(cell)), "")
    in_cells = stamp["zone"] if (stamp := match_stamp(sample)) else None
    return bool(in_cells or (kind == "epoch" and number(sample) > _DATED_S) or _header_zone(header, columns))


def _header_zone(header: Sequence[str], columns: list[int]) -> str | None:
    return next(filter(None, (zone_named_in(header[column]) for column in reversed(columns))), None)


def _zoned(header: Sequence[str], cells: Cells, free: Sequence[int], columns: list[int], times: Times) -> Times:
    """Local times, corrected by a column of zones or by a second clock that keeps UTC."""
    for column in free if times.local and times.zone is None else ():
        offsets_s = np.full(len(times.seconds), np.nan)
        if _ZONE_NAMES.fullmatch(plain(header[column])):
            labels = np.array(cells[column])
            for label in set(cells[column]):
                offsets_s[labels == label] = _offsets_s(label.strip(), times.seconds[labels == label])
        elif column not in columns and zone_named_in(header[column]) == "UTC":
            ahead_s = times.seconds - read_times(stripped(cells[column]), _ANY_ORDER).seconds
            hours = ((ahead_s / 3600 + 11) % 24 - 11) * (
                _kind(cells[column], named=True) in ("clock", "moment") or np.nan
            )
            offsets_s = (hours * 4).round() * 900
        if np.isfinite(offsets_s).mean() > 0.5:
            offsets_s = carried_forward(offsets_s)
            return replace(times, seconds=times.seconds - offsets_s, offsets_s=offsets_s, local=False)
    return times


def _offsets_s(label: str, wall_s: Floats) -> Floats | float:
    """What a cell such as "Europe/Paris", "+02:00", "2" or "120" makes of wall-clock times."""
    if re.fullmatch(r"[-+]?(?:0|[1-9]\d*)(?:[.,]\d+)?", label):
        size = abs(value := number(label))
        return value * (3600 if size <= 14 else 60 if size <= 14 * 60 else 1)
    zone = ReadOptions(timezone="UTC" if label.upper() == "Z" else zone_named_in(label)).zone()
    return wall_s - localised(wall_s, zone) if zone else np.nan


def _field_columns(header: Sequence[str]) -> list[list[int]]:
    names = [plain(name) for name in header]
    fields = [[at for at, name in enumerate(names) if name in spellings] for spellings in _FIELD_NAMES]
    return [[columns[0] for columns in fields]] if all(fields) else []


def _rises(column: Sequence[str]) -> bool:
    """Tells a clock called "t" from a temperature, and from "dt" or "idle time"."""
    seconds = numbers(column[:500], lambda cell: clock_s(stamp) if (stamp := match_stamp(cell)) else np.nan)
    return len(seconds) > 1 and bool((np.diff(seconds) > 0).mean() > 0.6)


def _kind(column: Sequence[str], *, named: bool) -> str:
    """What a typical cell looks like."""
    sample = [cell.strip() for cell in column[:: len(column) // 9 + 1] if not is_blank(cell)]
    kinds = [_cell_kind(cell, named) for cell in sample or [cell for cell in column if not is_blank(cell)][:9]]
    if "moment" in kinds and all(_cell_kind(_MIDNIGHT.sub("", cell), named) == "day" for cell in sample or [""]):
        return "day"
    if kinds and set(kinds) == {"moment"} and len(set(sample)) == 1 and len(sample) > 1:
        return "constant"
    return max(kinds, key=kinds.count, default="empty")


def _cell_kind(cell: str, named: bool) -> str:
    if ISO_MOMENT.match(cell):
        return "moment"
    if re.fullmatch(r"\d{9,19}([.,]\d+)?|[3-6]\d{4}[.,]\d{4,}", cell):  # Unix time, or a spreadsheet's days
        return "epoch" if named else "other"
    if re.fullmatch(r"\d{5,8}(\.\d{1,3})?", cell):
        return "digits"
    if re.fullmatch(r"0[.,]\d{4,}", cell):  # of a day
        return "fraction"
    if not (stamp := match_stamp(cell)):
        return "other"
    return "clock" if not day_of(stamp) else "moment" if stamp["hour"] else "day"


def _read(header: Sequence[str], cells: Cells, columns: list[int], options: ReadOptions) -> Times:
    if zone := _header_zone(header, columns):
        options = replace(options, timezone=zone)
    if len(columns) == 1:
        return read_times(stripped(cells[columns[0]]), options, unit=_unit(header[columns[0]]))
    if _kind(cells[columns[1]], named=True) == "fraction":
        days = [str(value) for value in (numbers(cells[columns[0]]) + numbers(cells[columns[1]])).tolist()]
        return replace(read_times(days, replace(options, time_unit="excel")), split=True)
    dates = map(cache(lambda cell: _MIDNIGHT.sub("", cell.strip())), cells[columns[0]])
    rows = zip(dates, *(map(str.strip, cells[column]) for column in columns[1:]), strict=True)
    return read_times([JOINT.join(parts) if all(parts) else "" for parts in rows], options)


def _unit(name: str) -> str | None:
    return next((_HEADER_UNITS[word] for word in words(name) if word in _HEADER_UNITS), None)


def second_clock(name: str, ends: Sequence[str], elapsed_s: float) -> Times | None:
    """Another time column at a gap's two ends, if it keeps pace with the main one: local time, or elapsed seconds."""
    for order in ("dmy", "mdy"):
        times = read_times([cell.strip() for cell in ends], ReadOptions(date_order=order), unit=_unit(name))
        if abs(times.seconds[1] - times.seconds[0] - elapsed_s) < min(1.0, elapsed_s / 10):
            return times
    return None


def is_date_or_zone(name: str) -> bool:
    return is_sure(name, "date") or bool(_ZONE_NAMES.fullmatch(plain(name)))
