"""A brief's figures as tables for people: one place, or several side by side."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from groundway.graph.walkers import WALKERS, WALKING
from groundway.places.kinds import kind
from groundway.places.place import PlaceList
from groundway.render.blocks import Block, Heading, Table, Text

Fields = Mapping[str, Any]

_FIGURES = (
    ("Walking distance", "retrieval_method.network_distance_m", "{:,} m"),
    ("Metres a minute", "walker.speed_m_min", "{:g}"),
    ("Block depth", "retrieval_method.block_depth_m", "{:,} m"),
    ("Start moved by", "start.moved_m", "{:,} m"),
    ("Catchment area", "indicators.catchment_area_m2", "{:,} m²"),
    ("Street length", "road_length_m", "{:,} m"),
    ("Street length per km²", "indicators.road_density_m_per_km2", "{:,} m"),
    ("Residents", "population.residents", "{:,}"),
    ("Residents per km²", "indicators.population_density_per_km2", "{:,}"),
    ("Buildings", "indicators.building_count", "{:,}"),
    ("Building footprint", "indicators.building_footprint_m2", "{:,} m²"),
    ("Average footprint", "indicators.avg_building_footprint_m2", "{:,} m²"),
    ("Building coverage", "indicators.building_coverage_ratio", "{:.1%}"),
    ("Residents per building", "indicators.people_per_building", "{:,}"),
    ("Points of interest", "poi_total", "{:,}"),
    ("… reachable on foot", "poi_reachable", "{:,}"),
    ("… places worth a walk", "poi_destinations", "{:,}"),
    ("… per 1,000 residents", "indicators.poi_per_1000_residents", "{:,}"),
)
_CATEGORIES_SHOWN = 12
_ABSENT = object()


def brief_blocks(fields: Fields, places: PlaceList | None, warnings: Sequence[str]) -> list[Block]:
    point, street = fields["point"], _at(fields, "start.street", None)
    where = f"{point['lat']},{point['lon']}" + (f", starting on {street}" if street else "")
    if (walker := WALKERS.get(_at(fields, "walker.name"), WALKING)) is not WALKING:
        where += f", {walker.manner}"
    return [Text(where), *figure_blocks([fields], [places], [""]), *warning_blocks(warnings), *source_blocks([fields])]


def figure_blocks(briefs: Sequence[Fields], lists: Sequence[PlaceList | None], names: Sequence[str]) -> list[Block]:
    """A column for each brief."""
    by_walk = [Counter(kind(p.kinds[0]).plural for p in each.within if p.importance) for each in lists if each]
    by_area = [Counter({_words(key): count or 0 for key, count in each["poi_by_category"].items()}) for each in briefs]
    sections = {
        "Nearest on foot": _nearest(briefs, lists),
        "Places within the walk": _commonest(by_walk if all(lists) else []),
        "Commonest points of interest": _commonest([] if all(lists) else by_area),
        "The area": _figures(briefs),
        "Where things gather": _clusters(briefs),
        "Estimates from your layers": _estimates(briefs),
    }
    blocks: list[Block] = []
    for heading, rows in sections.items():
        if rows:
            blocks += [Heading(heading), Table(["", *names, ""][: len(rows[0])], rows)]
    return blocks


def warning_blocks(warnings: Sequence[str], heading: str = "Warnings") -> list[Block]:
    return [Heading(heading), *map(Text, warnings)] if warnings else []


def source_blocks(briefs: Sequence[Fields]) -> list[Block]:
    lines = []
    for fields in briefs:
        lines.append(f"Map: © OpenStreetMap contributors, {_at(fields, 'data.map_date', None) or 'date unknown'}.")
        if scenario := fields.get("scenario"):
            lines.append(f"The map is changed by {scenario}.")
        if heights := _at(fields, "walker.elevation", None):
            lines.append(f"Heights: {heights}. Walks are in level metres, so a climb counts for more than its length.")
        if _at(fields, "population.residents", None) is not None:
            year = _at(fields, "population.year", None)
            source = f"{_at(fields, 'population.source', 'source unknown')}{f', {year}' if year else ''}"
            lines.append(f"Residents: {source}. Workers and visitors are not counted.")
    return [Heading("Sources"), Text(" ".join(dict.fromkeys(lines)))]


def _at(fields: Any, path: str, default: Any = _ABSENT) -> Any:
    for key in path.split("."):
        if not isinstance(fields, Mapping) or key not in fields:
            return default
        fields = fields[key]
    return fields


def _keys(briefs: Sequence[Fields], path: str) -> list[str]:
    return list(dict.fromkeys(key for fields in briefs for key in _at(fields, path, None) or ()))


def _words(key: str) -> str:
    return key.replace("_", " ")


def _figures(briefs: Sequence[Fields]) -> list[list[Any]]:
    rows = []
    for label, path, form in _FIGURES:
        values = [_at(fields, path) for fields in briefs]
        if any(value is not _ABSENT for value in values):
            rows.append([label, *("unknown" if value in (None, _ABSENT) else form.format(value) for value in values)])
    return rows


def _commonest(counts: Sequence[Counter[str]]) -> list[list[Any]]:
    totals = sum(counts, Counter[str]())
    commonest = sorted(totals, key=lambda name: (-totals[name], name))
    rows: list[list[Any]] = [[name, *(each[name] for each in counts)] for name in commonest[:_CATEGORIES_SHOWN]]
    if others := commonest[_CATEGORIES_SHOWN:]:
        rows.append(["all others", *(sum(each[name] for name in others) for each in counts)])
    return rows


def _nearest(briefs: Sequence[Fields], lists: Sequence[PlaceList | None]) -> list[list[Any]]:
    def cell(fields: Fields, need: str) -> str:
        walk_m, limit_m = _at(fields, f"nearest.walk_m.{need}"), _at(fields, "nearest.limit_m", None)
        if walk_m is _ABSENT or limit_m is None:
            return "unknown"
        return f"none mapped within {limit_m:,} m" if walk_m is None else f"{walk_m:,} m"

    def cells(need: str) -> list[str]:
        walks = [cell(fields, need) for fields in briefs]
        if len(lists) > 1 or lists[0] is None:
            return walks
        if not (walks[0][0].isdecimal() and (found := lists[0].of(need))):
            return ["", *walks]
        name, street = found[0].name, found[0].street
        return [*walks, f"{name or ''}{f' on {street}' if street and street != name else ''}".strip()]

    needs = _keys(briefs, "nearest.walk_m")
    return [[kind(need).singular, *cells(need)] for need in needs]


def _clusters(briefs: Sequence[Fields]) -> list[list[Any]]:
    def cell(fields: Fields, name: str) -> str:
        layer = _at(fields, f"clusters.layers.{name}", None)
        if not layer:
            return "too little to tell"
        direction = layer.get("hot_direction")
        where = "around the start" if direction == "centre" else f"{layer.get('hot_distance_m')} m {direction}"
        return f"most of all {where}" if direction else "no hot spot"

    return [[_words(name), *(cell(fields, name) for fields in briefs)] for name in _keys(briefs, "clusters.layers")]


def _estimates(briefs: Sequence[Fields]) -> list[list[Any]]:
    def cell(fields: Fields, name: str) -> str:
        estimate = (fields.get("estimates") or {}).get(name) or {}
        if estimate.get("value") is None:
            return "unknown"
        return f"{estimate['value']} ({estimate.get('statistic')} of {estimate.get('count')})"

    return [[name, *(cell(fields, name) for fields in briefs)] for name in _keys(briefs, "estimates")]
