"""Answer a typed query."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from groundway.facts.figures import find_figure
from groundway.facts.finding import Finding
from groundway.facts.hours import is_open, week_of
from groundway.facts.query import WHOLES, Ask, Query, Selection
from groundway.facts.selecting import is_plain, kinds_in
from groundway.facts.source import Matches, Source, within
from groundway.facts.topics import summary
from groundway.facts.totals import categories, count_from_totals, nearest_from_totals
from groundway.places.kinds import kind
from groundway.places.place import Place

DEFAULT_LIMIT = 20
_COMMONEST = 5


def answer(query: Query, source: Source) -> Finding:
    """What the source holds on a query. What it doesn't hold is `unknown`, never zero."""
    if query.origin and source.street_map is None:
        return Finding(query, unknown="needs_map")
    origin = source.origin(query.origin) if query.origin else None
    if query.origin and origin is None:
        return Finding(query, unknown="no_origin")
    finding = _ANSWERS[query.ask](query, source, origin)
    start = origin.point if origin else source.brief.point
    searched_map = source.street_map is not None
    return replace(finding, origin=origin, start=start, searched_map=searched_map, speed_m_min=source.speed_m_min)


def _count(query: Query, source: Source, origin: Place | None) -> Finding:
    if query.other is not None:
        return Finding(query, parts=_both_sides(query.but(ask="count"), source))
    if query.per:
        return _rate(query, source)
    if source.listed is None:
        return _with_presence(count_from_totals(query, source))
    within_m = source.limit_m(query)
    found = source.matches(query, origin, reach_m=within_m)
    inside = found.within(within_m)
    finding = Finding(
        query,
        value=len(inside),
        places=_cut(inside, query),
        beyond=None if inside else _nth(found, query, 1),
        undecided=tuple(within(found.undecided, within_m)),
        within_m=within_m,
        map_edge_m=_edge_before(found, within_m),
        field="nearby",
    )
    is_found_by_name = query.ask == "exists" and query.is_particular and (inside or finding.beyond)
    if found.known_m < within_m and not is_found_by_name:
        searched = Finding(query.but(ask="nearest"), within_m=found.known_m, unknown="beyond_reach")
        finding = replace(finding, value=len(inside) or None, unknown="beyond_reach", parts=(searched,))
    return _with_presence(finding)


def _rate(query: Query, source: Source) -> Finding:
    count = answer(query.but(per=None), source)
    figure, unit = WHOLES[query.per or "residents"]
    whole = answer(query.but(ask="figure", figure=figure, per=None), source)
    if count.unknown or count.value is None or not whole.value:
        return Finding(query, parts=(count, whole), unknown=count.unknown or "not_held")
    return replace(count, query=query, value=count.value / whole.value * unit, level=None, parts=(count, whole))


def _with_presence(count: Finding) -> Finding:
    is_unsure = count.unknown or count.is_mostly_off_map or count.doubtful
    return replace(count, holds=True if count.value else None if is_unsure else False)


def _cut(places: list[Place], query: Query) -> tuple[Place, ...]:
    """The nearest; but of mixed kinds, one of each comes before a second, and benches go before the hospital."""
    limit, wanted = query.limit or DEFAULT_LIMIT, kinds_in(query)
    if len(wanted) == 1:
        return tuple(places[:limit])
    firsts = {_sort_of(place, query): place for place in reversed(places)}
    ranked = sorted(places, key=lambda place: (firsts[_sort_of(place, query)] is not place, -place.importance))
    kept = {id(place) for place in ranked[:limit]}
    return tuple(place for place in places if id(place) in kept)


def _sort_of(place: Place, query: Query) -> str:
    return next((each.id for each in kinds_in(query) if place.is_a(each)), place.what)


def _nearest(query: Query, source: Source, origin: Place | None) -> Finding:
    if source.listed is None:
        return nearest_from_totals(query, source)
    last = query.nth + (query.limit or 1) - 1
    found = source.matches(query, origin, wanted=last)
    places = tuple(filter(None, (_nth(found, query, nth) for nth in range(query.nth, last + 1))))
    if not places:
        return Finding(
            query,
            beyond=_nth(found, query, len(found.within(found.known_m))),
            undecided=tuple(within(found.undecided, source.walk_m)),
            within_m=found.known_m,
            map_edge_m=_edge_before(found, found.known_m),
            unknown="no_place" if query.is_particular and not found.places else "beyond_reach",
            field="nearby",
        )
    walk_m = places[0].walk_m
    finding = Finding(query, value=walk_m, places=places, field="nearby")
    if walk_m is None:
        return replace(finding, within_m=found.known_m, unknown="beyond_reach")
    nearer = tuple(within(found.undecided, walk_m))
    return replace(finding, undecided=nearer, map_edge_m=None if query.is_particular else _edge_before(found, walk_m))


def _nth(found: Matches, query: Query, nth: int) -> Place | None:
    """Past what is wholly known, a place may not be the nth of its kind. One that is asked for by name is itself."""
    sure = found.places if query.is_particular and nth == 1 else found.within(found.known_m)
    return sure[nth - 1] if 0 < nth <= len(sure) else None


def _edge_before(found: Matches, walk_m: float) -> float | None:
    return found.map_edge_m if found.map_edge_m is not None and found.map_edge_m < walk_m else None


def _nearer(query: Query, source: Source, origin: Place | None) -> Finding:
    one, other = parts = _both_sides(query.but(ask="nearest", limit=None), source)
    holds = True if _is_before(one, other) else False if _is_before(other, one) else None
    return Finding(query, holds=holds, parts=parts, unknown=None if holds is not None else one.unknown or other.unknown)


def _is_before(one: Finding, other: Finding) -> bool:
    at_most = one.at_most if one.value is None else one.value
    if at_most is None or other.unknown == "no_place":
        return False
    return at_most < other.value if other.value is not None else at_most <= (other.within_m or 0)


def _both_sides(query: Query, source: Source) -> tuple[Finding, Finding]:
    one = query.but(other=None)
    return answer(one, source), answer(one.but(**dict(query.other or Selection())), source)


def _of_one_place(query: Query, source: Source, origin: Place | None) -> Finding:
    """Its hours or another attribute."""
    nearest = _nearest(query.without_asked_hours().but(limit=None), source, origin)
    finding = replace(nearest, query=query, value=None, undecided=(), map_edge_m=None)
    if not nearest.places:
        return replace(finding, unknown=nearest.unknown or "totals_only")
    place = nearest.places[0]
    finding = replace(finding, start=origin.point if origin else source.brief.point, unknown=None)
    if query.ask == "open" and query.open:
        holds = is_open(place, query.open)
        return replace(finding, holds=holds, text=place.opening_hours, unknown="not_mapped" if holds is None else None)
    text = {
        "kind": place.what if place.kinds else None,
        "street": place.street,
        "cuisine": ";".join(place.cuisine),
        "wheelchair": place.wheelchair,
        "opening_hours": place.opening_hours if query.asks_hours and week_of(place) else None,
        "direction": finding.direction_of(place),
    }[query.attribute or "kind"]
    return replace(finding, text=text or None, unknown=None if text else "not_mapped")


def _commonest(query: Query, source: Source, origin: Place | None) -> Finding:
    within_m, wanted = source.limit_m(query), kinds_in(query)
    if source.listed:
        found = source.matches(query, origin, reach_m=within_m)
        if found.known_m < within_m:
            return Finding(query, within_m=found.known_m, unknown="beyond_reach")
        counts = Counter(place.kinds[0] for place in found.within(within_m) if not kind(place.kinds[0]).broad)
    elif within_m == source.walk_m and is_plain(query):
        among = {name for each in wanted for name in each.categories}
        counts = Counter(
            {kind(name).id: int(n) for name, n in categories(source).items() if name in among or not wanted}
        )
    else:
        return Finding(query, unknown="totals_only")
    parts = tuple(
        Finding(query.but(ask="count", kinds=(name,)), value=count, within_m=within_m)
        for name, count in counts.most_common(query.limit or _COMMONEST)
    )
    return Finding(query, within_m=within_m, parts=parts, field="nearby" if source.listed else "poi_by_category")


def _figure(query: Query, source: Source, origin: Place | None) -> Finding:
    """A figure is of the brief's own catchment, and of no other."""
    if query.per and query.ask == "figure":
        return _rate(query, source)
    if origin or source.limit_m(query) != source.walk_m:
        return Finding(query, within_m=source.walk_m, unknown="not_held")
    return replace(find_figure(query, source.brief), within_m=source.walk_m)


def _summary(query: Query, source: Source, origin: Place | None) -> Finding:
    return summary(query, source, answer)


_ANSWERS: dict[Ask, Callable[[Query, Source, Place | None], Finding]] = {
    "count": _count,
    "list": _count,
    "exists": _count,
    "nearest": _nearest,
    "nearer": _nearer,
    "open": _of_one_place,
    "attribute": _of_one_place,
    "commonest": _commonest,
    "figure": _figure,
    "cluster": _figure,
    "summary": _summary,
}
