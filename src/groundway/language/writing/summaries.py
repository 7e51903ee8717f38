"""Broad questions: a plain summary, then the criteria and facts behind it."""

from collections.abc import Callable

from groundway.facts.finding import Finding
from groundway.facts.query import Topic
from groundway.facts.topics import TOPICS
from groundway.language.writing.queries import label, noun, reach
from groundway.language.writing.words import a, figure, joined, length, listed

_SUITED = {True: "good", None: "mixed", False: "poor"}
_QUIET = {True: "It looks quiet", None: "It looks fairly lively", False: "It looks lively, not quiet"}
_PURPOSES: dict[Topic, str] = {
    "daily_needs": "daily needs on foot",
    "no_car": "life without a car",
    "transport": "public transport",
    "family": "families",
    "older": "an older person",
    "students": "students",
    "tourists": "visitors",
    "nightlife": "nightlife",
    "food": "food shopping",
    "eating_out": "eating out",
    "shopping": "shopping",
    "health": "health care",
    "education": "education",
    "sport": "sport",
    "culture": "culture",
    "green": "green space",
    "walkability": "getting about on foot",
    "dogs": "dog owners",
    "wheelchair": "wheelchair users",
}
_NOT_ON_THE_MAP: dict[Topic, str] = {
    "quiet": "The map says nothing of noise or traffic.",
    "no_car": "The map has no timetables.",
    "transport": "The map has no timetables.",
    "older": "Slopes and steps are not considered.",
    "wheelchair": "Slopes, steps and kerbs on the way are not considered.",
}


def summary_sentences(finding: Finding, statement: Callable[[Finding], str]) -> str:
    topic = finding.query.topic or "overview"
    criteria = TOPICS[topic]
    count = len(criteria.needs) + len(criteria.avoids)
    tests, facts = finding.parts[:count], finding.parts[count:]
    told = [statement(fact) for fact in facts if fact.value is not None or (fact.parts and not fact.unknown)]
    if not tests:
        where = f"This is {finding.text}." if finding.text else "The map gives no name for this area."
        return joined(where if topic == "location" or (topic == "overview" and finding.text) else "", *told) or where
    if criteria.avoids:
        return joined(_quietness(finding, tests), _NOT_ON_THE_MAP[topic])
    met = listed(_met(test) for test in tests if test.holds)
    unmet = listed(_unmet(test) for test in tests if test.holds is False)
    unknown = listed((a(noun(test.query)) for test in tests if test.holds is None), "or")
    return joined(
        _verdict(finding),
        met and f"There is {met}.",
        unmet and f"There is {unmet}.",
        unknown and f"It is not known whether there is {unknown}.",
        *told,
        _NOT_ON_THE_MAP.get(topic),
    )


def _verdict(finding: Finding) -> str:
    purpose = _PURPOSES[finding.query.topic or "daily_needs"]
    if finding.unknown:
        return f"Too little is known to judge it for {purpose}."
    place = f"The area around {label(finding.origin)}" if finding.origin else "It"
    lead = f"{place} looks {_SUITED[finding.holds]} for {purpose}"
    return f"{lead}." if finding.at_most == 1 else f"{lead}: it meets {finding.value} of {finding.at_most} criteria."


def _met(test: Finding) -> str:
    """ "a pharmacy within 400 m (Farmacia Central, 150 m)"."""
    walks = ((place, length(place.walk_m or 0)) for place in test.places[:1])
    nearest = [f"{label(place)}, {walk}" if place.names else f"{walk} away" for place, walk in walks]
    nearest += [f"{length(part.value)} away" for part in test.parts if part.value is not None]
    return f"{a(noun(test.query))} within {length(test.within_m or 0)}" + (f" ({nearest[0]})" if nearest else "")


def _unmet(test: Finding) -> str:
    walks = [test.beyond.walk_m] if test.beyond else [part.value for part in test.parts]
    nearest = f" (the nearest is at {length(walks[0])})" if walks and walks[0] is not None else ""
    return f"no {noun(test.query)} within {length(test.within_m or 0)}{nearest}"


def _quietness(finding: Finding, tests: tuple[Finding, ...]) -> str:
    if finding.unknown:
        return "Too little is known to judge how quiet it is."

    def counted(count: float | None, test: Finding) -> str:
        return f"{figure(count) if count else 'no'} {noun(test.query, plural=(count or 0) > 1)}"

    found = listed(counted(test.value, test) for test in tests if not test.unknown)
    limits = listed(
        f"at most {counted(most, test)}" if most else counted(0, test)
        for test, (_, most) in zip(tests, TOPICS["quiet"].avoids, strict=True)
    )
    return f"{_QUIET[finding.holds]}{found and f': the map has {found} {reach(tests[0])}'}. Quiet would mean {limits}."
