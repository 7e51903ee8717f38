"""Test an assertion against what its query finds. What is near enough to argue about stays unchecked."""

import datetime
import math
from collections.abc import Callable

from groundway.core.geo.sphere import distance_m
from groundway.facts.amounts import amount_holds, number_fits
from groundway.facts.answers import answer
from groundway.facts.figures import verify_figure, winds_apart
from groundway.facts.finding import Finding, Outcome, Verdict
from groundway.facts.hours import DAY_MIN, days_meant, is_open, minute_of, week_of
from groundway.facts.query import Assertion, Number, Query, Selection
from groundway.facts.selecting import is_accessible, is_branch, is_namesake, is_on, kinds_in, select, serves
from groundway.facts.source import Source
from groundway.facts.totals import narrower_counts
from groundway.places.kinds import kind
from groundway.places.place import Place

# People measure from different doors, and walk at different speeds. Each pair is a share of the walk, and the least
# metres: a stated walk is right within the first, and wrong beyond the second.
RIGHT_WITHIN = {"metres": (0.15, 30), "minutes": (0.25, 60)}
WRONG_BEYOND = {"metres": (0.25, 50), "minutes": (0.45, 110)}
TIE_M = 15  # two walks this close can't be ranked
CORNER_M = 40  # two places this close may share a street
STILL_NEAR = 1.25  # what lies within this many times the brief's walk may fairly be called nearby

_OUTCOMES: dict[bool | None, Outcome] = {True: "supported", False: "contradicted", None: "unchecked"}


def verify(assertion: Assertion, source: Source) -> Verdict:
    """Whether the source supports the assertion, contradicts it, or can't tell."""
    query = assertion.query
    finding = answer(query, source)
    if query.ask in ("figure", "cluster"):
        holds = None if finding.unknown else verify_figure(assertion, finding)
        return Verdict(assertion, _OUTCOMES[holds], finding)
    holds = None if finding.unknown in ("needs_map", "no_origin") else _TESTS[query.ask](assertion, finding, source)
    is_none = finding.value == 0 and query.ask in ("count", "list", "exists")
    subject = None if holds else _place_meant(assertion, finding, source)
    absent = is_none or finding.unknown == "no_place" or bool(assertion.subject and not holds and not subject)
    outcome = _OUTCOMES[holds if holds is None else holds != assertion.negated]
    return Verdict(assertion, outcome, finding, absent and not assertion.negated, subject)


def walk_fits(stated: Number, least_m: float, most_m: float, speed_m_min: float) -> bool | None:
    """Whether a stated walk is right, for one that is known to lie in this range."""
    unit, scale = ("minutes", speed_m_min) if stated.minutes else ("metres", 1)
    low, high = stated.value * scale, (stated.upper or stated.value) * scale
    if stated.relation != "=":
        low, high = (0.0, high) if "<" in stated.relation else (low, math.inf)
    # A limit is a hard one, but for the rounding of minutes.
    is_limit = stated.relation != "=" and not stated.rough

    def slack(table: dict[str, tuple[float, int]], walk_m: float) -> float:
        return max(table[unit][0] * walk_m, table[unit][1])

    right_m = 0 if is_limit else slack(RIGHT_WITHIN, least_m)
    wrong_m = (
        stated.minutes * speed_m_min / 2
        if is_limit
        else slack(WRONG_BEYOND, max(least_m or most_m, low * stated.rough))
    )
    if not is_limit and stated.step < stated.value:  # "0.2 miles" is rounded to a tenth
        wrong_m = max(wrong_m, stated.step * scale / 2)
    if low - right_m <= least_m and most_m <= high + right_m:
        return True
    if least_m < most_m and least_m >= high:
        return False
    return False if high + wrong_m < least_m or most_m < low - wrong_m else None


def _agreed(answers: set[bool | None]) -> bool | None:
    return next(iter(answers)) if len(answers) == 1 else None


def _count_holds(assertion: Assertion, finding: Finding, source: Source) -> bool | None:
    query = assertion.query
    if finding.query.other is not None:
        return _ratio_holds(assertion.number or Number(value=1, relation=">"), *finding.parts)
    if query.per:
        return number_fits(assertion.number, finding.value) if assertion.number and finding.value is not None else None
    if assertion.number and any(number_fits(assertion.number, n, counted=True) for n in narrower_counts(query, source)):
        return True
    least = finding.value or 0
    loose = _loose_count(query, source) + (len(finding.undecided) if query.cuisine and least else 0)
    if finding.map_edge_m and finding.within_m:  # as many again, for their area, may lie past the edge
        loose += round(least * (min(finding.within_m / finding.map_edge_m, 2) ** 2 - 1))
    plenty = max((each.plenty for each in kinds_in(query)), default=kind("shop").plenty)

    def fits(count: float) -> bool | None:
        if assertion.number is None:
            return amount_holds(assertion.amount or "some", count, plenty=plenty, loose=loose)
        holds = number_fits(assertion.number, count, counted=True)
        with_loose = (number_fits(assertion.number, count + more, counted=True) for more in range(1, loose + 1))
        return None if holds is False and any(with_loose) else holds

    most = _most(finding)
    stated = (assertion.number.value if assertion.number else 1, plenty)
    holds = _agreed({fits(count) for count in (least, most, *(n for n in stated if least <= n <= most))})
    # A walk that was put in minutes, or not at all, has no sharp end.
    if holds is not None and holds != fits(least + 1) and not least and _is_just_outside(finding):
        return holds if holds else None
    return holds


def _most(count: Finding) -> float:
    """The most that there may be, given what is not mapped or was not searched."""
    if count.unknown or count.is_mostly_off_map:
        return 1e6 if count.at_most is None else count.at_most
    return (count.value or 0) + len(count.doubtful)


def _is_just_outside(count: Finding) -> bool:
    walks = [count.beyond.walk_m] if count.beyond else [part.value for part in count.parts]
    query, within_m = count.query, count.within_m or 0
    limit_m = (
        within_m if query.within_m else within_m + count.speed_m_min / 2 if query.within_min else within_m * STILL_NEAR
    )
    return any(walk_m is not None and walk_m <= limit_m for walk_m in walks)


def _loose_count(query: Query, source: Source) -> int:
    """How many more some would call by the same word: a garden is a park."""
    loose = [name for each in kinds_in(query) for name in each.loose]
    if source.listed is None:
        loose = [name for name in loose if kind(name).categories]
    return int(answer(query.but(ask="count", kinds=tuple(loose)), source).value or 0) if loose else 0


def _ratio_holds(stated: Number, one: Finding, other: Finding) -> bool | None:
    if one.unknown or other.unknown or one.value is None or other.value is None:
        return None
    first, second = one.value, other.value * stated.value
    if stated.relation != "=":
        return {"<": first < second, "<=": first <= second, ">": first > second, ">=": first >= second}[stated.relation]
    miss = abs(first - second) / max(first, second, 1)
    return True if miss <= 0.2 else False if miss > 0.35 else None


def _nearest_holds(assertion: Assertion, finding: Finding, source: Source) -> bool | None:
    answers = set()
    if assertion.subject:
        answers.add(_is_the_nearest(assertion, finding, source))
    if assertion.number:
        answers.add(_walk_holds(assertion.number, finding, source))
    if not answers:
        return True if finding.places or finding.value is not None else _lacks(finding, source)
    return False if False in answers else _agreed(answers)


def _walk_holds(stated: Number, finding: Finding, source: Source) -> bool | None:
    def fits(least_m: float, most_m: float) -> bool | None:
        return walk_fits(stated, least_m, most_m, source.speed_m_min)

    if finding.value is None:
        holds = fits(min(finding.within_m or 0, finding.map_edge_m or math.inf), finding.at_most or math.inf)
        if finding.unknown == "no_place":
            return False if holds is False else _lacks(finding, source)
        return holds
    holds = fits(finding.value, finding.value)
    if holds is not False:
        return holds
    # The claim may be of another branch of a chain, or of a nearer place that the map describes less well.
    others = _branches(finding, source) if finding.query.name else finding.undecided
    fitting = any(fits(place.walk_m, place.walk_m) for place in others if place.walk_m is not None)
    if any(fits(place.walk_m or 0, place.walk_m or 0) for place in _namesakes(finding, source)):
        return None
    is_unlisted_branch = finding.query.name and finding.places and finding.places[0].brand and not source.street_map
    if is_unlisted_branch and fits(source.walk_m, math.inf) is not False:
        return None
    return False if not fitting else True if finding.query.name and stated.relation == "=" else None


def _is_the_nearest(assertion: Assertion, finding: Finding, source: Source) -> bool | None:
    if not finding.places or finding.value is None:
        is_missing = source.listed and finding.unknown == "beyond_reach" and source.street_map
        return False if is_missing and _place_meant(assertion, finding, source) is None else None
    subject = assertion.subject or Selection()
    rivals = source.matches(finding.query, finding.origin, reach_m=finding.value + TIE_M)
    meant, perhaps = select([*rivals.places, *rivals.undecided], subject)
    if finding.places[0] in meant:
        return True
    is_tied = any(abs((place.walk_m or 0) - finding.value) <= TIE_M for place in meant)
    return None if is_tied or finding.places[0] in perhaps or set(meant) & set(finding.undecided) else False


def _place_meant(assertion: Assertion, finding: Finding, source: Source) -> Place | None:
    """The place that a claim names, whatever else it says of it."""
    name = (assertion.subject or assertion.query).name
    if not name or source.listed is None or finding.unknown in ("needs_map", "no_origin"):
        return None
    return next(iter(source.matches(Selection(name=name), finding.origin).places), None)


def _exists_holds(assertion: Assertion, finding: Finding, source: Source) -> bool | None:
    holds = _count_holds(assertion, finding, source)
    query = finding.query
    if holds is False and query.name and (query.kinds or query.cuisine or query.street):
        # "Chez Paul is a café" is no lie about a restaurant's twin, nor where its cuisine is not mapped.
        place = _place_meant(assertion, finding, source)
        in_reach = place and place.walk_m is not None and place.walk_m <= (finding.within_m or 0)
        if place and in_reach and not _is_ruled_out(place, query):
            return None
    return holds


def _is_ruled_out(place: Place, selection: Selection) -> bool:
    kinds = {_is_a(place, each) for each in selection.kinds}
    cuisine = serves(place, selection.cuisine) if selection.cuisine else True
    street = is_on(place, selection.street) if selection.street else True
    return kinds == {False} or cuisine is False or street is False


def _is_a(place: Place, name: str) -> bool | None:
    wanted = kind(name)
    if place.is_a(wanted):
        return True
    own = [each for each in map(kind, place.kinds) if not each.broad]  # that it is a shop makes no bakery a pharmacy
    kindred = any(map(place.is_a, wanted.loose)) or any(wanted.covers(each.loose) for each in own)
    return None if kindred or not place.kinds else False


def _nearer_holds(assertion: Assertion, finding: Finding, source: Source) -> bool | None:
    one, other = finding.parts
    if one.unknown == "no_place" and other.value is not None and other.value <= (one.within_m or 0):
        return False
    if finding.is_one_with_itself:
        return False
    is_tied = one.value is not None and other.value is not None and abs(one.value - other.value) <= TIE_M
    return None if is_tied else finding.holds


def _lacks(finding: Finding, source: Source) -> bool | None:
    """False where a whole map lacks the name. A brief lacks it only nearby."""
    return False if finding.unknown == "no_place" and source.street_map else None


def _branches(finding: Finding, source: Source) -> list[Place]:
    """The others of this name."""
    query = finding.query
    found = source.matches(Selection(name=query.name, kinds=query.kinds, street=query.street), finding.origin, wanted=2)
    return found.places[1:]


def _namesakes(finding: Finding, source: Source) -> list[Place]:
    """The stops that bear the same name, which a claim may have meant."""
    name, listed = finding.query.name, source.listed
    if not (name and listed) or finding.query.kinds or finding.origin:
        return []
    return [place for place in listed.places if is_namesake(place) and is_branch(place, name)]


def _attribute_holds(assertion: Assertion, finding: Finding, source: Source) -> bool | None:
    if not finding.places:
        return _lacks(finding, source)
    holds = _place_has(assertion, finding, finding.places[0])
    if holds is False and finding.query.attribute == "street" and _is_on_a_corner(assertion, finding, source):
        return None
    if holds is False and finding.query.name and finding.query.nth == 1:
        others = {_place_has(assertion, finding, place) for place in _branches(finding, source)}
        if True in others:
            # Some branch is on that street; which one a claim of hours or access means is unsure.
            return True if finding.query.attribute in ("street", "kind") and not assertion.negated else None
    return holds


def _is_on_a_corner(assertion: Assertion, finding: Finding, source: Source) -> bool:
    """A place with no address is put on its nearest street, though its door may be on the next."""
    place = finding.places[0]
    others = [] if place.house_number or not source.listed else source.listed.places
    on_street = (other for other in others if is_on(other, assertion.text or ""))
    return any(distance_m(*place.point, *other.point) <= CORNER_M for other in on_street)


def _place_has(assertion: Assertion, finding: Finding, place: Place) -> bool | None:
    query, text = assertion.query, assertion.text
    if query.ask == "open" and query.open:
        return is_open(place, query.open)
    if query.attribute == "opening_hours":
        return _hours_hold(assertion, place)
    if query.attribute == "wheelchair":
        if text == "limited":
            return place.wheelchair == "limited" or None
        return None if (accessible := is_accessible(place)) is None else accessible == (text != "no")
    if text is None:
        return None
    if query.attribute == "direction":
        return _lies(text, finding.direction_of(place))
    return {"street": is_on, "cuisine": serves}.get(query.attribute or "", _is_a)(place, text)


def _lies(stated: str, actual: str | None) -> bool | None:
    apart = winds_apart(stated, actual)
    return None if apart in (None, 2) else apart in (0, 1)


def _hours_hold(assertion: Assertion, place: Place) -> bool | None:
    """With no day named, the stated times must be those of most days on which it opens."""
    week, when = week_of(place), assertion.query.open
    if week is None or not (assertion.opens or assertion.closes):
        return None
    days = [week[day] for day in days_meant(place, when)]
    if None in days:
        return None

    def is_among(time: datetime.time | None, minutes: list[int]) -> bool:
        return time is None or any((minute - minute_of(time)) % DAY_MIN in (0, DAY_MIN - 1) for minute in minutes)

    fits = [
        is_among(assertion.opens, [start for start, _ in spans]) and is_among(assertion.closes, [e for _, e in spans])
        for spans in days
        if spans is not None and (spans or len(days) < 7)
    ]
    if when and when.days and not when.any_day:
        return all(fits)
    return True if 2 * sum(fits) > len(fits) else None if any(fits) else False


def _commonest_holds(assertion: Assertion, finding: Finding, source: Source) -> bool | None:
    if not (finding.parts and assertion.subject):
        return None
    count = answer(assertion.query.but(ask="count", **dict(assertion.subject)), source)
    most = finding.parts[0].value or 0
    if count.unknown or count.value is None:
        return None
    return True if count.value >= most else False if count.value < 0.8 * most else None


_TESTS: dict[str, Callable[[Assertion, Finding, Source], bool | None]] = {
    "count": _count_holds,
    "list": _count_holds,
    "exists": _exists_holds,
    "nearest": _nearest_holds,
    "nearer": _nearer_holds,
    "open": _attribute_holds,
    "attribute": _attribute_holds,
    "commonest": _commonest_holds,
    "summary": lambda assertion, finding, source: finding.holds,
}
