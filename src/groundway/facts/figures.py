"""A brief's own figures, and the scales on which they are low or high."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from groundway.core.geo.sphere import compass
from groundway.facts.amounts import number_fits
from groundway.facts.finding import Finding
from groundway.facts.query import M2_A_KM2, Assertion, Figure, Query
from groundway.places.briefs.brief import Brief

_WINDS = tuple(compass(bearing) for bearing in range(0, 360, 45))


@dataclass(frozen=True)
class Measure:
    """`edges` part very low | low | moderate | high | very high. "High" is doubtful in the middle band, but wrong
    below `high_from`."""

    field: str
    edges: tuple[float, ...] = ()
    high_from: float = 0

    def level(self, value: float) -> int | None:
        return sum(value >= edge for edge in self.edges) - 2 if self.edges else None


# The edges are this project's conventions. They keep the reading of the faithfulness study's annotator, for whom 5,224
# residents a km² is not high and 26,776 is.
MEASURES: Mapping[Figure, Measure] = {
    "residents": Measure("population.residents", (100, 500, 3000, 15000)),
    "density": Measure("indicators.population_density_per_km2", (300, 2500, 8000, 20000), 6000),
    "people_per_building": Measure("indicators.people_per_building", (1.5, 4, 10, 30)),
    "buildings": Measure("indicators.building_count", (10, 60, 400, 3000)),
    "building_density": Measure("indicators.building_count", (40, 250, 1000, 4000)),
    "coverage": Measure("indicators.building_coverage_ratio", (0.05, 0.25, 0.4, 0.55)),
    "open_share": Measure("indicators.building_coverage_ratio", (0.45, 0.6, 0.75, 0.95)),
    "footprint": Measure("indicators.avg_building_footprint_m2", (80, 150, 400, 1000), 200),
    "total_footprint": Measure("indicators.building_footprint_m2"),
    "area": Measure("indicators.catchment_area_m2"),
    "road_length": Measure("road_length_m", (500, 2000, 10000, 40000)),
    "road_density": Measure("indicators.road_density_m_per_km2", (3000, 8000, 15000, 35000)),
    "walk": Measure("retrieval_method.network_distance_m"),
    "depth": Measure("retrieval_method.block_depth_m"),
    "pois": Measure("poi_total", (5, 30, 300, 800)),
    "reachable": Measure("poi_reachable"),
    "destinations": Measure("poi_destinations"),
    "poi_rate": Measure("indicators.poi_per_1000_residents", (5, 15, 40, 100), 25),
    "poi_density": Measure("poi_total", (20, 150, 600, 1500)),
    "moran": Measure("clusters.layers.destinations.morans_i"),
    "building_moran": Measure("clusters.layers.building_coverage.morans_i"),
}


def find_figure(query: Query, brief: Brief) -> Finding:
    """A figure in the brief's own unit, or where a cluster lies: `value` is its hot cells, and `text` its side."""
    fields = brief.figures()
    if query.ask == "cluster":
        layer = ("clusters", "layers", "building_coverage" if query.figure == "coverage" else "destinations")
        cells, side = _number(fields, *layer, "hot_cells"), _at(fields, *layer, "hot_direction")
        field, unknown = ".".join((*layer, "hot_direction")), cells is None
        return Finding(query, value=cells, text=side, field=field, unknown="not_held" if unknown else None)
    if query.figure and query.figure in MEASURES:
        measure, value = MEASURES[query.figure], _value(query.figure, fields)
    else:
        measure = Measure(f"estimates.{query.layer}.value")
        value = _number(fields, "estimates", query.layer or "", "value")
    if value is None:
        return Finding(query, field=measure.field, unknown="not_held")
    return Finding(query, value=value, level=measure.level(value), field=measure.field)


def verify_figure(assertion: Assertion, finding: Finding) -> bool | None:
    if finding.value is None:
        return None
    if finding.query.ask == "cluster":
        holds = _cluster_lies(assertion.text, finding.text) if assertion.text else finding.value > 0
    elif assertion.number:
        holds = number_fits(assertion.number, finding.value)
    elif assertion.level is not None and (figure := finding.query.figure) and figure in MEASURES:
        return _level_holds(MEASURES[figure], finding.value, assertion.level, assertion.negated)
    else:
        holds = None
    return holds if holds is None else holds != assertion.negated


def _level_holds(measure: Measure, value: float, level: int, negated: bool) -> bool | None:
    """A neighbouring band is undecided."""
    actual = measure.level(value)
    if actual is None or (level == 0 and negated):
        return None
    if level == 0:
        return True if actual == 0 else False if abs(actual) == 2 else None
    toward = actual if level > 0 else -actual
    if negated:
        return True if toward <= 0 else False if toward >= abs(level) else None
    if toward >= 1:
        return True
    return False if toward < 0 or abs(level) == 2 or (level > 0 and value < measure.high_from) else None


def _cluster_lies(stated: str, actual: str | None) -> bool | None:
    """The brief places only the largest cluster, so just the far side of the compass is wrong."""
    if stated == actual:
        return True
    return False if winds_apart(stated, actual) in (3, 4) else None


def winds_apart(one: str, other: str | None) -> int | None:
    """In eighths of a turn, from 0 to 4. None unless both are points of the compass."""
    if one not in _WINDS or other not in _WINDS:
        return None
    turn = abs(_WINDS.index(one) - _WINDS.index(other))
    return min(turn, len(_WINDS) - turn)


def _value(figure: Figure, fields: Mapping[str, Any]) -> float | None:
    value = _number(fields, *MEASURES[figure].field.split("."))
    if value is not None and figure in ("building_density", "poi_density"):
        area_m2 = _value("area", fields)
        return round(value / area_m2 * M2_A_KM2) if area_m2 else None
    return 1 - value if value is not None and figure == "open_share" else value


def _at(fields: Any, *keys: str) -> Any:
    for key in keys:
        fields = fields.get(key) if isinstance(fields, Mapping) else None
    return fields


def _number(fields: Mapping[str, Any], *keys: str) -> float | None:
    value = _at(fields, *keys)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return float(value) if is_number and -1e300 < value < math.inf else None
