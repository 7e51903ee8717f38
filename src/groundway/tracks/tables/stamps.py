"""Dates and times of day in text: their fields, and a new moment spelled like an old one.

A stamp is a clock and the date around it. A track has many clocks and few dates, so each date is read only once.
"""

import math
import re
from datetime import date, datetime, timedelta
from functools import lru_cache
from zoneinfo import available_timezones

from groundway.core.text import folded
from groundway.tracks.options import utc_offset_s

DAY_S = 86_400
EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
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
_ZONE_HOURS |= {"MEZ": 1, "MESZ": 2, "TU": 0, "UT": 0}
_AMERICAN_ZONES = {"Eastern": "New_York", "Central": "Chicago", "Mountain": "Denver", "Pacific": "Los_Angeles"}
# As in time_z and utctime. Beside any other word, Z is an axis, and the letters of UTC may be those of "outcome".
_UTC, _TIME = "(?:z|zulu|utc|gmt)", "(?:time|stamp|date|zeit)"
_UTC_CLOCK = re.compile(rf"(?i){_TIME}[\W_]*{_UTC}(?![a-z])|(?<![a-z]){_UTC}[\W_]*{_TIME}")

_CLOCK = r"(?P<hour>\d\d?)(?P<colon>[%s])(?P<minute>\d\d?)(?:(?P=colon)(?P<second>\d\d?(?:[.,]\d+|:\d{3})?))?"
_PACKED_CLOCK = r"(?P<hour>\d\d?)(?P<colon>)(?P<minute>\d\d)(?P<second>\d\d(?:\.\d+)?)"
_ZONE = r"(?:\s*(?P<zone>(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?|[A-Z]{1,5}|z|utc))?(?:\s*\([^)]*\)|\[[^]]*\]| [A-Z]{3,4})?"
_AFTER_CLOCK = rf"(?:\s*(?P<half>[APap])\.?\s?[Mm]\.?)?{_ZONE}"
_NO_CLOCK = "(?P<hour>)(?P<minute>)(?P<second>)(?P<half>)(?P<zone>)"
_STAMPS = (
    re.compile(rf"(?P<before>|.*?[Tt_,\s'-]){_CLOCK % ':'}{_AFTER_CLOCK}(?P<after>|[,\s'].*)"),
    re.compile(rf"(?P<before>.{{6,}}?[T_,\s-]){_CLOCK % f'.{JOINT}-'}{_AFTER_CLOCK}(?P<after>['\s]*)"),
    re.compile(rf"(?P<before>|\d{{8}}|.{{5,}}[T_\s-]){_PACKED_CLOCK}{_AFTER_CLOCK}(?P<after>['\s]*)"),
    re.compile(rf"(?!\d{{5,6}}$)(?P<before>(?:\d{{4}}:\d\d:)?[^:]*\d[^:]*){_NO_CLOCK}(?P<after>)"),
)
# A date's words and numbers, which may be packed as in 20240521 and 10524.
_FIELD = re.compile(r"(?<!\d)(?:\d{4}(?=\d{4}|\D|$)|\d(?=\d{4}(?!\d)))|\d\d?|[^\W\d_]{3,}")
_BETWEEN_FIELDS = re.compile(r"(?:[-/.:,_'\s年月日]|t|at|of|de|st|nd|rd|th)*", re.IGNORECASE)

# The text before the clock and after it, then hour, colon, minute, second, half of the day and zone, as written.
Stamp = re.Match[str]


def match_stamp(cell: str) -> Stamp | None:
    for pattern in _STAMPS if len(cell) < 100 else ():
        if (stamp := pattern.fullmatch(cell)) and _roles(stamp["before"] + stamp["after"], "dmy") is not None:
            return stamp
    return None


def day_of(stamp: Stamp) -> str:
    """The date as written, or nothing."""
    return day if _roles(day := stamp["before"] + stamp["after"], "dmy") else ""


def clock_s(stamp: Stamp) -> float:
    hour, minute = int(stamp["hour"] or 0), int(stamp["minute"] or 0)
    second = float((stamp["second"] or "0").replace(",", ".").replace(":", "."))
    if half := stamp["half"]:
        hour = hour % 12 + 12 * (half in "Pp")
    possible = minute < 60 and second < 61 and (hour <= 24 or not day_of(stamp))
    return hour * 3600 + minute * 60 + second if possible else math.nan


@lru_cache(maxsize=256)
def zone_offset_s(zone: str | None) -> float:
    """NaN for a local time."""
    offset_s = utc_offset_s(zone or "")
    return _ZONE_HOURS.get((zone or "").upper(), math.nan) * 3600 if offset_s is None else offset_s


@lru_cache(maxsize=256)
def zone_named_in(text: str) -> str | None:
    """The zone that a header or a cell names, as in "Time (CEST)", spelled for the setting `timezone`."""
    if (region := re.search(r"[A-Z][a-z]+(?:/[A-Z][\w-]+)+", text)) and region[0] in available_timezones():
        return region[0]
    if offset := re.search(r"(?i)(?:UTC|GMT|\(|^)\s*([-+−]) ?([01]?\d(?::?[0-5]\d)?)(?![\d.])", text):
        return offset[1].replace("−", "-") + offset[2]
    if us := re.search(rf"({'|'.join(_AMERICAN_ZONES)})(?: Time|\)|$)", text):
        return f"America/{_AMERICAN_ZONES[us[1]]}"
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]+", text)
    if {"UTC", "GMT", "ZULU"} & {word.upper() for word in words} or _UTC_CLOCK.search(text):
        return "UTC"
    hours = _ZONE_HOURS.get(words[-1].upper()) if words else None
    return None if hours is None else f"{hours:+}"


@lru_cache(maxsize=256)
def _month(name: str) -> tuple[int, list[str]]:
    """The month's number, or 0, and the months of its language."""
    for language in _MONTHS:
        for count, month in enumerate(language.split(), 1):
            if folded(month).startswith(folded(name)):
                return count, language.split()
    return 0, []


@lru_cache(maxsize=4096)
def _roles(day: str, order: str) -> str | None:
    """A strftime letter for each field of a date whose numbers come in `order`, unless they show their own."""
    fields = _FIELD.findall(day)
    numbers = [field for field in fields if field.isdigit()]
    if not _BETWEEN_FIELDS.fullmatch(_FIELD.sub(" ", day)) or len(re.findall(r"\d+", day)) not in (1, len(numbers)):
        return None
    year_first = bool(numbers) and len(numbers[0]) == 4
    letters = iter(("ymd" if year_first else order) if len(numbers) == 3 else "yd" if year_first else "dy")
    roles = "".join(next(letters, "?") if field.isdigit() else _word_role(field) for field in fields)
    return roles if not fields or sorted(roles.replace("a", "").replace("b", "m")) == ["d", "m", "y"] else None


def _word_role(word: str) -> str:
    return "b" if _month(word)[0] else "a" if any(day[:3] == word[:3].title() for day in _WEEKDAYS) else "?"


@lru_cache(maxsize=4096)
def midnight_s(day: str, order: str) -> float:
    """The start of a date; NaN if there is no such date."""
    fields = dict(zip(_roles(day, order) or "", _FIELD.findall(day), strict=False))
    try:
        text = f"{fields['y']} {fields.get('m') or _month(fields['b'])[0]} {fields['d']}"
        return (datetime.strptime(text, "%Y %m %d" if len(fields["y"]) == 4 else "%y %m %d") - EPOCH).total_seconds()
    except (KeyError, ValueError):
        return math.nan


def respelled(stamp: Stamp, wall_s: float, decimals: int, order: str, decimal_mark: str, twelve_hours: bool) -> str:
    """A stamp with its fields set to another wall-clock time, with at least `decimals` decimals of a second."""
    second = stamp["second"] or ""
    decimals = max(decimals, len(second) - 3)
    minutes, micros = divmod(timedelta(seconds=round(wall_s, decimals)) // _MICROSECOND, 60_000_000)
    mark = second[2:3] or ("." if stamp["before"].endswith("T") else decimal_mark)
    second = f"{micros // 1_000_000:02}{mark}{micros % 1_000_000:06}000"[: decimals + 3 if decimals else 2]
    return second.join(_around_seconds(stamp, minutes, order, twelve_hours))


@lru_cache(maxsize=16)  # the new points of one minute share it
def _around_seconds(stamp: Stamp, minutes: int, order: str, twelve_hours: bool) -> tuple[str, str]:
    """The text before the seconds and after them, so many `minutes` after the epoch."""
    moment = EPOCH + timedelta(minutes=minutes)
    before, after = _day_like(f"{stamp['before']}\n{stamp['after']}", order, moment.date()).split("\n")
    if not stamp["hour"]:
        return f"{before} {moment:%H:%M}:", ""
    hour, width = moment.hour, len(stamp["hour"])
    tail = stamp.string[stamp.end("second" if stamp["second"] else "minute") :].removesuffix(stamp["after"])
    if half := stamp["half"]:
        tail = tail.replace(half, ("AP" if half.isupper() else "ap")[hour >= 12], 1)
        hour, width = hour % 12 or 12, 1 + stamp["hour"].startswith("0")
    elif twelve_hours:
        hour = hour % 12 or 12
    elif int(stamp["hour"]) > 24:  # a stopwatch, which doesn't wrap at midnight
        hour += 24 * (moment - EPOCH).days
    return before + stamp["colon"].join([f"{hour:0{width}}", f"{moment.minute:02}", ""]), tail + after


@lru_cache(maxsize=16)
def _day_like(day: str, order: str, moment: date) -> str:
    roles = iter(_roles(day, order) or "")
    width = 1 if re.search(r"(?<!\d)\d(?!\d)", day) else 2

    def respell(old: re.Match[str]) -> str:
        role, letters = next(roles), 3 if len(old[0]) == 3 else None
        if role == "b":
            number, months = _month(old[0])
            return old[0] if number == moment.month else months[moment.month - 1][:letters].title()
        numbers = {
            "y": f"{moment.year:04}"[-len(old[0]) :],
            "m": f"{moment.month:0{width}}",
            "d": f"{moment.day:0{width}}",
        }
        return numbers.get(role) or _WEEKDAYS[moment.weekday()][:letters]

    return _FIELD.sub(respell, day)
