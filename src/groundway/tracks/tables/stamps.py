"""Dates and times of day in text: their patterns, their fields, and a new moment spelled like an old one."""

import math
import re
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from typing import NamedTuple

from groundway.tracks.options import utc_offset_s
from groundway.tracks.sensors import plain

DAY_S = 86_400
EPOCH = datetime(1970, 1, 1)
JOINT = "\x1f"  # between the cells of a time that is split over columns; `\s` matches it

_MONTHS = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart april mei juni juli augustus september oktober november december",
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# Only abbreviations with one common meaning. Any other is read as local time.
_ZONE_HOURS = {"WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10}
_ZONE_HOURS |= {"AEDT": 11, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}

_WEEKDAY = r"(?:(?P<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*),?\s+)?"
_NAME = r"(?P<name>[^\W\d]{3,})\.?"
_DATES = (
    r"(?P<year>\d{4})[-/.:年] ?(?P<month>\d\d?)[-/.:月] ?(?P<day>\d\d?)[日.]?",
    r"(?P<a>\d\d?)(?P<mark>[-/.]) ?(?P<b>\d\d?)[-/.] ?(?P<c>\d{4}|\d\d)\.?",
    rf"(?P<day>\d\d?)\.?[-/ ]?{_NAME}[-/, ]*(?P<year>\d{{4}}|\d\d)",
    rf"{_NAME}[- ]+(?P<day>\d\d?)(?:st|nd|rd|th)?[-, ]+(?P<year>\d{{4}})",
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    r"(?P<a>\d\d?)(?P<b>\d\d)(?P<c>\d\d)(?=\s)",
)
_SECOND = r"(?P<second>\d\d?(?:[.,]\d+|:\d{3})?)"
_CLOCK = rf"(?P<hour>\d\d?)(?P<colon>[:.-])(?P<minute>\d\d?)(?:(?P=colon){_SECOND})?(?:\s*(?P<half>[ap])\.?\s?m\.?)?"
_PACKED_CLOCK = r"(?P<hour>\d\d?)(?P<minute>\d\d)(?P<second>\d\d(?:\.\d+)?)"
_ZONE = r"(?:\s*(?P<zone>(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?|[A-Z]{1,5}))?(?:\s*\([^)]*\)|\[[^]]*\]| [A-Z]{3,4})?"


class Stamp(NamedTuple):
    """One cell's fields. `date` is year, month and day or, if not `ordered`, three numbers as they were written."""

    date: tuple[str, str, str] | None
    ordered: bool
    clock_s: float
    offset_s: float  # NaN for a local time


@cache
def _patterns() -> list[re.Pattern[str]]:
    texts = [rf"{_WEEKDAY}{day}(?:(?:[T_,\s-]+|\sat\s){_CLOCK}{_ZONE})?" for day in _DATES]
    texts += [rf"{day}[T_\s-]*{_PACKED_CLOCK}{_ZONE}" for day in (_DATES[4], _DATES[5], _DATES[0], _DATES[1])]
    texts += [rf"{_CLOCK}{_ZONE}[,\s]+{day}" for day in _DATES[:4]]
    texts += [rf"{_WEEKDAY}{_NAME} +(?P<day>\d\d?) {_CLOCK}{_ZONE} (?P<year>\d{{4}})", rf"(?=\d+:){_CLOCK}{_ZONE}"]
    fields = (r"(?P<year>\d{4})", *(rf"(?P<{name}>\d\d?)" for name in ("month", "day", "hour", "minute")), _SECOND)
    texts += [JOINT.join(fields), _PACKED_CLOCK]
    return [re.compile(rf"['\s]*{text}['\s]*", re.IGNORECASE) for text in texts]


def match_stamp(cell: str) -> re.Match[str] | None:
    for pattern in _patterns():
        if match := pattern.fullmatch(cell):
            return match
    return None


def read_stamp(cell: str) -> Stamp | None:
    match = match_stamp(cell)
    if not match:
        return None
    field = match.groupdict().get
    hour, minute = int(field("hour") or 0), int(field("minute") or 0)
    second = float((field("second") or "0").replace(",", ".").replace(":", "."))
    if half := field("half"):
        hour = hour % 12 + 12 * (half.lower() == "p")
    day = None
    if field("a"):
        day = match["a"], match["b"], match["c"]
    elif field("year"):
        day = match["year"], field("month") or str(_month(match["name"])[0]), match["day"]
    if minute > 59 or second >= 61 or (day and hour > 24):
        return None
    return Stamp(day, not field("a"), hour * 3600 + minute * 60 + second, _offset_s(field("zone")))


@lru_cache(maxsize=256)
def _offset_s(zone: str | None) -> float:
    offset_s = utc_offset_s(zone or "")
    return _ZONE_HOURS.get((zone or "").upper(), math.nan) * 3600 if offset_s is None else offset_s


@lru_cache(maxsize=256)
def _month(name: str) -> tuple[int, list[str]]:
    """The month's number, or 0, and the months of its language."""
    for language in _MONTHS:
        for count, month in enumerate(language.split(), 1):
            if plain(month).startswith(plain(name)):
                return count, language.split()
    return 0, []


@lru_cache(maxsize=4096)
def midnight_s(fields: tuple[str, str, str], order: str) -> float:
    """The start of a date whose fields come in `order`, such as "dmy"; NaN if there is no such date."""
    year, month, day = (int(fields[order.index(letter)]) for letter in "ymd")
    if len(fields[order.index("y")]) <= 2:
        year += 1900 if year >= 70 else 2000
    try:
        return float((date(year, month, day) - EPOCH.date()).days * DAY_S)
    except ValueError:
        return math.nan


def respelled(sample: str, wall_s: float, decimals: int, order: str, decimal_mark: str = ".") -> str:
    """`sample` with its fields set to another wall-clock time, with at least `decimals` decimals of a second."""
    match = match_stamp(sample)
    second = (match.groupdict().get("second") or "") if match else ""
    decimals = max(decimals, len(second) - 3)
    moment = EPOCH + timedelta(seconds=round(wall_s, decimals))
    mark = second[2:3] or ("." if not match or re.search(r"\dT\d", sample) else decimal_mark)
    fraction = f"{mark}{moment.microsecond:06}000"[: decimals + 1] if decimals else ""
    if not match:
        return f"{moment.replace(microsecond=0).isoformat()}{fraction}Z"
    old = {name: text for name, text in match.groupdict().items() if text}
    new = _date_fields(old, moment, order) | _clock_fields(old, moment, f"{moment.second:02}{fraction}")
    if "hour" not in old:
        sample += f"{'' if JOINT in sample else ' '}{moment:%H:%M:%S}{fraction}"
    for name in sorted(new.keys() & old.keys(), key=match.start, reverse=True):
        sample = sample[: match.start(name)] + new[name] + sample[match.end(name) :]
    return sample


def _date_fields(old: dict[str, str], moment: datetime, order: str) -> dict[str, str]:
    names = dict(zip(order, "abc", strict=True)) if "a" in old else {"y": "year", "m": "month", "d": "day"}
    width = min(len(old.get(names[letter], "00")) for letter in "md")
    new = {
        names["y"]: f"{moment.year:04}"[-len(old.get(names["y"], "")) :],
        names["m"]: f"{moment.month:0{width if 'mark' in old or 'a' not in old else 2}}",
        names["d"]: f"{moment.day:0{width if 'mark' in old or 'a' not in old else 2}}",
    }
    if "name" in old and (known := _month(old["name"]))[0] != moment.month:
        new["name"] = known[1][moment.month - 1][: 3 if len(old["name"]) == 3 else None].title()
    if "weekday" in old:
        new["weekday"] = _WEEKDAYS[moment.weekday()][: 3 if len(old["weekday"]) == 3 else None]
    return new


def _clock_fields(old: dict[str, str], moment: datetime, second: str) -> dict[str, str]:
    new = {"minute": f"{moment:%M}" if "second" in old else f"{moment:%M}{old.get('colon')}{second}", "second": second}
    hour, width = moment.hour, len(old.get("hour", ""))
    if "half" in old:
        new["half"] = ("AP" if old["half"].isupper() else "ap")[hour >= 12]
        hour, width = hour % 12 or 12, 1 + old["hour"].startswith("0")
    elif int(old.get("hour", 0)) > 24:  # a stopwatch, which doesn't wrap at midnight
        hour += 24 * (moment - EPOCH).days
    return new | {"hour": f"{hour:0{width}}"}
