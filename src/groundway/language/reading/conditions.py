"""The slots that patterns fill, as the typed pieces of a query."""

import datetime
from typing import Any

from groundway.facts.hours import DAY_MIN, DAYS
from groundway.facts.query import WHOLES, Day, Number, Query, Selection, When
from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.parsing.meaning import Meaning

_NOON = 12 * 60
DAYS_SLOTS = ("days", "first_day", "last_day", "any_day", "in_days", "closed_on")
SET_TIMES = ("days", "always", "at", "until", "after", "before")
WHEN = (*SET_TIMES, "in_days", "now", "daytime")
# A bare hour is the likelier one: a shop opens "at 7" in the morning, and closes "at 7" in the evening.
_MORNING_FROM_MIN = {"at": 6 * 60, "opens": 5 * 60, "before": 5 * 60, "after": _NOON, "until": _NOON, "closes": _NOON}
_LAST_RANK = 100
LONGEST_WALK = {"within_m": 100_000, "within_min": 1_000}


def query_for(mention: Mention, meaning: Meaning, **fields: Any) -> Query:
    """The places that `meaning` picks, from the mention's origin."""
    origin = selection_of(mention.origin.picks) if mention.origin else None
    nth = min(max(int(mention.all["rank"]["value"]), 1), _LAST_RANK) if mention.has("rank") else 1
    return Query(**dict(selection_of(meaning)) | {"origin": origin, "nth": nth} | fields)


def number_of(meaning: Meaning, scale: float = 1.0) -> Number:
    factor = meaning.get("factor", 1.0) * scale
    return Number(
        value=meaning["value"] * factor,
        upper=meaning["upper"]["value"] * factor if "upper" in meaning else None,
        relation=meaning.get("relation", "="),
        rough=meaning.get("rough", False) and not (meaning.get("unit") == "share" and "relation" in meaning),
        step=meaning.get("step", 0.0) * factor,
        minutes=meaning.get("unit") == "minutes",
    )


def rate_scale(per: Meaning) -> float:
    """What turns a number for each 50 residents, or each hectare, into the rate that a query finds."""
    return WHOLES[per["whole"]][1] / ((per.get("value") or 1) * per.get("factor", 1))


def walk_of(meaning: Meaning) -> Number | None:
    if "walk" not in meaning:
        return None
    walk = number_of(meaning["walk"])
    return walk.model_copy(update={"relation": "<="}) if meaning.get("within") and walk.relation == "=" else walk


def limit_of(walk: Number | None) -> dict[str, Any] | None:
    """A walk as a query's limit. None if it is no limit that a query can hold: "over 500 m", "200 to 400 m"."""
    if walk is None:
        return {}
    if walk.upper and walk.relation == "=" and not walk.rough:
        return None
    name, longest = "within_min" if walk.minutes else "within_m", walk.upper or walk.value
    return {name: longest} if ">" not in walk.relation and 0 < longest <= LONGEST_WALK[name] else None


def selection_of(meaning: Meaning) -> Selection:
    """A day or an hour picks the places that are open then. "Tonight" and "now" do so only beside "open"."""
    is_timed = not meaning.keys().isdisjoint(("open", *SET_TIMES))
    slots = {slot: meaning.get(slot) for slot in ("kinds", "name", "cuisine", "wheelchair", "street")}
    stated = {
        slot: value
        for slot, value in (slots | {"open": when_of(meaning) if is_timed else None}).items()
        if value is not None
    }
    return meaning.get("given", Selection()).but(**stated)


def when_of(meaning: Meaning) -> When | None:
    """A bare "open" is now."""
    if meaning.keys().isdisjoint(WHEN):
        return When(now=True) if "open" in meaning else None
    times = {slot: time_of(meaning, slot) for slot in ("at", "until", "after", "before")}
    if "daytime" in meaning and not any(times.values()):
        daytime = meaning["daytime"]
        times["before" if daytime["half"] == "am" else "after"] = _clock(daytime["minute"])
    return When(
        days=_days(meaning),
        any_day=meaning.get("any_day", False),
        in_days=meaning.get("in_days"),
        now=meaning.get("now", False),
        always=meaning.get("always", False),
        time=times.pop("at"),
        **times,
    )


def time_of(meaning: Meaning, slot: str) -> datetime.time | None:
    stated: Meaning | None = meaning.get(slot)  # type: ignore[assignment]
    if stated is None:
        return None
    minute, half = stated["minute"], stated.get("half")
    if half is None and slot == "at" and "daytime" in meaning:
        half = meaning["daytime"]["half"]
    if minute >= _NOON + 60 or (half is None and (minute >= _MORNING_FROM_MIN[slot] or stated.get("exact"))):
        return _clock(minute)
    return _clock(minute % _NOON + (0 if half == "am" else _NOON))


def _clock(minute: int) -> datetime.time:
    return datetime.time(*divmod(minute % DAY_MIN, 60))


def _days(meaning: Meaning) -> tuple[Day, ...]:
    closed = _days(meaning["closed_on"]) if "closed_on" in meaning else ()
    days = tuple(day for day in meaning.get("days", ()) if day not in closed)
    if "last_day" not in meaning:
        return days
    first, last = DAYS.index(meaning["first_day"]["days"][0]), DAYS.index(meaning["last_day"]["days"][0])
    return (*days, *(DAYS[(first + ahead) % 7] for ahead in range((last - first) % 7 + 1)))
