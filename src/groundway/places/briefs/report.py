"""A brief's figures as tables for people: one place, or several side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

from groundway.render.blocks import Block, Heading, Table, Text

Fields = Mapping[str, Any]

_FIGURES = (
    ("Walking distance", "retrieval_method.network_distance_m", "{:,} m"),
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
    ("… real destinations", "poi_destinations", "{:,}"),
    ("… per 1,000 residents", "indicators.poi_per_1000_residents", "{:,}"),
)
_CATEGORIES_SHOWN = 12
_ABSENT = object()


def brief_blocks(fields: Fields, warnings: Sequence[str]) -> list[Block]:
    point, street = fields["point"], _at(fields, "start.street", None)
    where = f"{point['lat']},{point['lon']}" + (f", starting on {street}" if street else "")
    return [Text(where), *figure_blocks([fields], [""]), *warning_blocks(warnings), *source_blocks([fields])]


def figure_blocks(briefs: Sequence[Fields], names: Sequence[str]) -> list[Block]:
    """A column for each brief."""
    sections = {
        "": _figures(briefs),
        "Commonest points of interest": _categories(briefs),
        "Nearest on foot": _nearest(briefs),
        "Hot spots (Local Moran)": _clusters(briefs),
        "Estimates from your layers": _estimates(briefs),
    }
    blocks: list[Block] = []
    for heading, rows in sections.items():
        if rows:
            blocks += [Heading(heading)] if heading else []
            blocks.append(Table(["", *names], rows))
    return blocks


def warning_blocks(warnings: Sequence[str], heading: str = "Warnings") -> list[Block]:
    return [Heading(heading), *map(Text, warnings)] if warnings else []


def source_blocks(briefs: Sequence[Fields]) -> list[Block]:
    lines = []
    for fields in briefs:
        lines.append(f"Map: © OpenStreetMap contributors, {_at(fields, 'data.map_date', None) or 'date unknown'}.")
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


def _categories(briefs: Sequence[Fields]) -> list[list[Any]]:
    counts = {
        category: [fields["poi_by_category"].get(category) or 0 for fields in briefs]
        for category in _keys(briefs, "poi_by_category")
    }
    commonest = sorted(counts, key=lambda category: (-sum(counts[category]), category))
    rows: list[list[Any]] = [[_words(category), *counts[category]] for category in commonest[:_CATEGORIES_SHOWN]]
    if others := [counts[category] for category in commonest[_CATEGORIES_SHOWN:]]:
        rows.append(["all others", *map(sum, zip(*others, strict=True))])
    return rows


def _nearest(briefs: Sequence[Fields]) -> list[list[Any]]:
    def cell(fields: Fields, need: str) -> str:
        walk_m, limit_m = _at(fields, f"nearest.walk_m.{need}"), _at(fields, "nearest.limit_m", None)
        if walk_m is _ABSENT or limit_m is None:
            return "unknown"
        return f"none mapped within {limit_m:,} m" if walk_m is None else f"{walk_m:,} m"

    return [[_words(need), *(cell(fields, need) for fields in briefs)] for need in _keys(briefs, "nearest.walk_m")]


def _clusters(briefs: Sequence[Fields]) -> list[list[Any]]:
    def cell(fields: Fields, name: str) -> str:
        layer = _at(fields, f"clusters.layers.{name}", None)
        if not layer:
            return "too little to tell"
        direction = layer.get("hot_direction")
        where = "at the start" if direction == "centre" else f"{layer.get('hot_distance_m')} m {direction}"
        cells = "1 cell," if layer.get("hot_cells") == 1 else f"{layer.get('hot_cells')} cells, largest patch"
        spots = f"{cells} {where}" if direction else "none"
        return f"{spots} (I = {layer.get('morans_i')})"

    return [[_words(name), *(cell(fields, name) for fields in briefs)] for name in _keys(briefs, "clusters.layers")]


def _estimates(briefs: Sequence[Fields]) -> list[list[Any]]:
    def cell(fields: Fields, name: str) -> str:
        estimate = (fields.get("estimates") or {}).get(name) or {}
        if estimate.get("value") is None:
            return "unknown"
        return f"{estimate['value']} ({estimate.get('statistic')} of {estimate.get('count')})"

    return [[name, *(cell(fields, name) for fields in briefs)] for name in _keys(briefs, "estimates")]
