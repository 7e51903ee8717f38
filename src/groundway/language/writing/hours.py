"""Opening hours in words."""

import datetime
from collections.abc import Sequence
from itertools import groupby

from groundway.facts.hours import DAY_MIN, DAYS, Spans, days_meant, week_of
from groundway.facts.query import When
from groundway.language.writing.words import listed
from groundway.places.place import Place


def when_words(when: When) -> str:
    """What follows "open": "at 21:00 on Sundays"."""
    times = {"at": when.time, "until": when.until, "after": when.after, "before": when.before}
    words = [
        f"{'from' if word == 'at' and when.until else word} {_clock(time)}" for word, time in times.items() if time
    ]
    if when.always:
        words.append("24 hours" if when.days else "24 hours a day")
    if when.now or when.in_days is not None:
        words.append(
            "now" if when.now else {0: "today", 1: "tomorrow"}.get(when.in_days or 0, f"in {when.in_days} days")
        )
    elif when.days:
        words.append(_days(sorted(set(map(DAYS.index, when.days))), "or" if when.any_day else "and"))
    return " ".join(words) or "on some day"


def hours_words(place: Place, when: When | None) -> str:
    """ "open 09:00–14:00 on Saturdays, and closed on Sundays": for the days meant, or all if it is shut on those."""
    week = week_of(place) or ()
    days = days_meant(place, when)
    days = days if any(week[day] for day in days) else list(range(7))
    alike: dict[Spans | None, list[int]] = {}
    for day in days:
        alike.setdefault(week[day] and _within_a_day(week[day] or ()), []).append(day)
    opened = [f"{_spans(spans)} {_days(days, 'and')}" for spans, days in alike.items() if spans]
    parts = [f"open {listed(opened)}"] if opened else []
    parts += [f"closed {_days(alike[()], 'and')}"] if () in alike else []
    return ", and ".join(parts) or "open by arrangement"


def _within_a_day(spans: Spans) -> Spans:
    return tuple((start, min(end, DAY_MIN) if end - start >= DAY_MIN else end) for start, end in spans)


def _spans(spans: Spans) -> str:
    if spans == ((0, DAY_MIN),):
        return "24 hours"
    return " and ".join(f"{_minute(start)}–{_minute(end)}" for start, end in spans)


def _days(days: Sequence[int], last: str) -> str:
    if len(days) == 7:
        return "every day" if last == "and" else "on some day"
    runs = [[day for _, day in run] for _, run in groupby(enumerate(days), lambda pair: pair[1] - pair[0])]
    if len(runs) == 1 and len(days) > 2 and last == "and":
        return f"from {DAYS[days[0]].title()} to {DAYS[days[-1]].title()}"
    return "on " + listed((f"{DAYS[day].title()}s" for day in days), last)


def _minute(minute: int) -> str:
    return "24:00" if minute == DAY_MIN else f"{minute % DAY_MIN // 60:02}:{minute % 60:02}"


def _clock(time: datetime.time) -> str:
    return "midnight" if time == datetime.time() else f"{time:%H:%M}"
