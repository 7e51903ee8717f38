"""When a place is open, from OpenStreetMap's `opening_hours`."""

import datetime as dt
import re
from collections import Counter
from functools import lru_cache
from typing import get_args
from zoneinfo import ZoneInfo

from opening_hours import OpeningHours, State, validate

from groundway.facts.query import Day, When
from groundway.places.place import Place

DAYS: tuple[Day, ...] = get_args(Day)
DAY_MIN = 24 * 60
NIGHT_ENDS_MIN = 7 * 60  # hours that run past midnight and end by this time belong to the evening before
_WEEKS_SAMPLED = 3  # a weekday's usual hours are the commonest of its next few dates, so one holiday can't set them

Span = tuple[int, int]  # minutes from a day's midnight; the end may lie in the next day
Spans = tuple[Span, ...]
Week = tuple[Spans | None, ...]  # from Monday; None where the map leaves a day open to doubt


def now() -> dt.datetime:
    return dt.datetime.now(ZoneInfo("UTC"))  # the library takes no other kind of zone


def week_of(place: Place) -> Week | None:
    """The place's usual week at this time of year; None if its hours are not mapped, or can't be read."""
    return _week(place.opening_hours, _roughly(place), now().date()) if place.opening_hours else None


def is_open(place: Place, when: When) -> bool | None:
    week = week_of(place)
    if week is None:
        return None
    if when.now or when.in_days is not None:
        return _is_open_on_date(place, when)
    days = [DAYS.index(day) for day in when.days] or range(7)
    answers = {_fits(when, week[day], week[day - 1]) for day in days}
    decisive = when.any_day or not (when.days or when.always)  # the answer of one day that settles it for all
    return decisive if decisive in answers else None if None in answers else not decisive


def days_meant(place: Place, when: When | None) -> list[int]:
    """The weekdays, from Monday as 0, that `when` singles out at this place; all seven if it names none."""
    if when and (when.now or when.in_days is not None) and week_of(place):
        return [(_local_now(place).weekday() + (when.in_days or 0)) % 7]
    return sorted({DAYS.index(day) for day in when.days}) if when and when.days else list(range(7))


def minute_of(time: dt.time) -> int:
    return time.hour * 60 + time.minute


def _is_open_on_date(place: Place, when: When) -> bool | None:
    """Today and tomorrow are dates, so public holidays count."""
    hours, moment = _parsed(place.opening_hours, _roughly(place), holidays=True), _local_now(place)
    date = moment.date() + dt.timedelta(when.in_days or 0)
    when = when.model_copy(update={"time": moment.time()}) if when.now else when
    return _fits(when, _spans(hours, date), _spans(hours, date - dt.timedelta(1)))


def _fits(when: When, spans: Spans | None, eve: Spans | None) -> bool | None:
    if spans is None:
        return None
    spilled = [(start - DAY_MIN, end - DAY_MIN) for start, end in eve or () if end > DAY_MIN]
    if when.always:
        return any(start <= 0 and end >= DAY_MIN for start, end in spans)
    if when.after:
        return any(end > _in_the_evening(when.after) for _, end in spans)
    if when.before:
        return any(start < minute_of(when.before) for start, _ in spans)
    if when.time is None:
        return any(end >= _in_the_evening(when.until) for _, end in spans) if when.until else bool(spans)
    first = minute_of(when.time) or DAY_MIN  # midnight ends a day
    last = first + ((minute_of(when.until) - first) % DAY_MIN if when.until else 1)
    return any(start <= first and last <= end for start, end in (*spans, *spilled))


def _in_the_evening(time: dt.time) -> int:
    """ "Until 2 am" is in the night that follows the day."""
    return minute_of(time) + (DAY_MIN if minute_of(time) < NIGHT_ENDS_MIN - 60 else 0)


def _roughly(place: Place) -> tuple[float, float]:
    """Near enough for sunset and the time zone, and shared by the branches of a chain."""
    return round(place.lat, 2), round(place.lon, 2)


def _local_now(place: Place) -> dt.datetime:
    clock = OpeningHours("24/7", coords=_roughly(place), auto_country=False)
    return next(clock.intervals(now()))[0]


def _mended(text: str) -> str:
    """With the separators that the notation demands, where a mapper's slip leaves no doubt."""
    text = re.sub(r"(?<=\d:\d\d) *[,|] *(?=Mo|Tu|We|Th|Fr|Sa|Su)", ", ", text)
    return re.sub(r"(?<=-\d\d:\d\d) +(?=\d\d:\d\d-)", ",", text)


@lru_cache(maxsize=4096)
def _parsed(text: str, point: tuple[float, float], *, holidays: bool = False) -> OpeningHours:
    return OpeningHours(_mended(text), coords=point, auto_country=holidays)


@lru_cache(maxsize=4096)
def _week(text: str, point: tuple[float, float], today: dt.date) -> Week | None:
    if not validate(_mended(text)):
        return None
    hours = _parsed(text, point)
    dates = [today + dt.timedelta(ahead) for ahead in range(7 * _WEEKS_SAMPLED)]
    usual = [Counter(_spans(hours, date) for date in dates if date.weekday() == day) for day in range(7)]
    week = tuple(counts.most_common(1)[0][0] for counts in usual)
    return None if all(spans is None for spans in week) else week


def _spans(hours: OpeningHours, date: dt.date) -> Spans | None:
    midnight = dt.datetime.combine(date, dt.time())
    spans: list[Span] = []
    for start, end, state, _ in hours.intervals(midnight - dt.timedelta(minutes=1), midnight + dt.timedelta(2)):
        first, last = ((moment.replace(tzinfo=None) - midnight) // dt.timedelta(minutes=1) for moment in (start, end))
        if state == State.CLOSED or first >= DAY_MIN or (first < 0 and last <= NIGHT_ENDS_MIN):
            continue
        if state == State.UNKNOWN:
            return None
        spans.append((max(first, 0), last))
    return tuple(spans)
