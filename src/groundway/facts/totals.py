"""What a brief with no list of places can still tell, from its counts by category and its nearest daily needs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from groundway.facts.finding import Finding
from groundway.facts.query import Query
from groundway.facts.selecting import is_plain, kinds_in
from groundway.facts.source import Source
from groundway.places.kinds import CATEGORY_KEYS, Kind, kind

_NARROW_KIND = 3  # categories; a wide group, such as shops, is never just one of its members
_PART_OF = {
    **dict.fromkeys(("mosque", "synagogue", "temple", "cathedral"), "place_of_worship"),
    **dict.fromkeys(("tennis_court", "football_pitch", "basketball_court"), "pitch"),
    **dict.fromkeys(("bus_stop", "tram_stop", "metro_station", "train_station", "station"), "transit_stop"),
}


def count_from_totals(query: Query, source: Source) -> Finding:
    """Exact over the brief's own walk. For a shorter or a longer one, or with conditions, the totals are bounds."""
    within_m = query.stated_m or source.walk_m
    total, field = _total(query, source.fields)
    nearest = nearest_from_totals(query.but(nth=1), source)
    finding = Finding(query, within_m=within_m, field=field or nearest.field)
    if (nearest.value or nearest.within_m or 0) > within_m or nearest.within_m == within_m:
        return replace(finding, value=0, parts=(nearest,) if nearest.value else ())
    if total is None and nearest.value is None:
        wider = _wider(query)
        at_most = count_from_totals(wider, source).value if wider and wider.kinds != ("transit_stop",) else None
        if at_most == 0:
            return replace(finding, value=0)
        return replace(finding, at_most=at_most, unknown="not_held" if query.kinds and not at_most else "totals_only")
    if total and within_m == source.walk_m and is_plain(query):
        return replace(finding, value=total, parts=(nearest,) if nearest.value is not None else ())
    least = max((total or 0) * (within_m > source.walk_m), nearest.value is not None) if is_plain(query) else 0
    at_most = max(total, least) if total is not None and within_m <= source.walk_m else None
    parts = (nearest,) if nearest.value is not None else ()
    return replace(finding, value=least or None, at_most=at_most, unknown="totals_only", parts=parts)


def nearest_from_totals(query: Query, source: Source) -> Finding:
    """The walk to a daily need is known. Of the rest, the counts say only on which side of the brief's walk it lies."""
    nearest = source.fields.get("nearest") or {}
    walks, needs = nearest.get("walk_m") or {}, [each.id for each in kinds_in(query)]
    is_first = is_plain(query) and query.nth == 1
    if needs and all(need in walks for need in needs):
        field = f"nearest.walk_m.{needs[0]}"
        walk_m = min((walks[need] for need in needs if walks[need] is not None), default=None)
        if walk_m is None:
            searched_m = min(filter(None, map(nearest.get, ("limit_m", "map_edge_m"))), default=None)
            return Finding(query, within_m=searched_m, unknown="beyond_reach", field=field)
        if is_first:
            return Finding(query, value=walk_m, field=field)
        if walk_m > source.walk_m:
            return Finding(query, within_m=source.walk_m, unknown="beyond_reach", field=field)
    total, counted_in = _total(query, source.fields)
    if total is None and (wider := _wider(query)):
        # No bus stop is nearer than the nearest stop of any kind.
        bound = nearest_from_totals(wider.but(nth=1), source)
        if least_m := bound.value or bound.within_m:
            return Finding(query, within_m=least_m - bool(bound.value), unknown="beyond_reach", field=bound.field)
    if total is None:
        return Finding(query, unknown="not_held" if query.kinds else "totals_only")
    if total < query.nth:
        return Finding(query, within_m=source.walk_m, unknown="beyond_reach", field=counted_in)
    return Finding(query, at_most=source.walk_m if is_plain(query) else None, unknown="totals_only", field=counted_in)


def categories(source: Source) -> dict[str, float]:
    return {name: count for name, count in source.fields["poi_by_category"].items() if count}


def narrower_counts(query: Query, source: Source) -> list[float]:
    """What the totals list under a kind's own category: "38 bars" may leave out the pubs."""
    counts, (only_kind, *others) = categories(source), kinds_in(query) or [kind("shop")]
    is_listed = source.listed is None and is_plain(query) and (query.stated_m or source.walk_m) == source.walk_m
    is_narrow = not others and len(only_kind.categories) <= _NARROW_KIND
    return [counts[name] for name in only_kind.categories if name in counts] if is_listed and is_narrow else []


def _is_counted(wanted: Kind) -> bool:
    """The totals count only some of OSM's keys, so they hold a beach resort, but no beach."""
    keys = {rule.partition("=")[0] for rule in wanted.tags[:1]}
    return (
        bool(wanted.categories)
        and keys <= {*CATEGORY_KEYS, "*"}
        and all(_is_counted(kind(each)) for each in wanted.includes[:1])
    )


def _wider(query: Query) -> Query | None:
    """The same question of a kind that the totals hold, and that takes in all of this one."""
    wider = {_PART_OF.get(each.id) for each in kinds_in(query)}
    name = wider.pop() if len(wider) == 1 else None
    return query.but(kinds=(name,)) if name else None


def _total(query: Query, fields: Mapping[str, Any]) -> tuple[float | None, str | None]:
    """The count of the query's kinds, whatever its other conditions, and the field that holds it."""
    counts, kinds = {name.replace("-", "_"): n for name, n in fields["poi_by_category"].items()}, kinds_in(query)
    if fields.get("poi_total", 0) is None or (query.name and not kinds):
        return None, None
    if not kinds:
        return fields.get("poi_total"), "poi_total"
    if not all(map(_is_counted, kinds)):
        return None, None
    names = list(dict.fromkeys(name.replace("-", "_") for each in kinds for name in each.categories))
    if any(counts.get(name, 0) is None for name in names):
        return None, None
    present = [name for name in names if counts.get(name)] or names[:1]
    field = f"poi_by_category.{present[0]}" if len(present) == 1 else "poi_by_category"
    return sum(counts.get(name, 0) for name in present), field
