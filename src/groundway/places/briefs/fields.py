"""A brief's JSON, from what was measured. Ratios divide unrounded totals."""

from typing import Any

from groundway.graph.start import Start
from groundway.places.briefs.survey import Survey
from groundway.places.catchments.clusters import cluster_fields
from groundway.places.map_edge import map_edge_m
from groundway.places.overlays.layers import estimate
from groundway.places.overlays.population import CAVEAT

FORMAT_VERSION = 1
Fields = dict[str, Any]

_TYPE = "network catchment (distance on foot along streets), not a circle"
_NOTE = (
    "Figures are taken over the filled catchment: the streets within network_distance_m on foot, "
    "widened by block_depth_m so that the blocks between them count."
)


def brief_fields(survey: Survey, warnings: list[str]) -> Fields:
    published, options, residents = _published_fields(survey), survey.options, survey.residents
    if options.published:
        return published
    start, *entrances = (_start_fields(survey, start) for start in survey.starts)
    edge_m, info = map_edge_m(survey.walk, options.nearest_limit_m), survey.store.info
    return {
        "format_version": FORMAT_VERSION,
        **published,
        "location": survey.location,
        "population": {
            **published["population"],
            "year": options.residents_from.year,
            "coverage_ratio": _ratio(residents.coverage_ratio, 1, 3),
            "reason": residents.reason,
        },
        "walker": {
            "name": options.walking.name,
            "speed_m_min": options.walking.speed_m_min,
            "elevation": options.walking.heights and options.walking.heights.name,
        },
        "scenario": survey.street_map.scenario and survey.street_map.scenario.name,
        "start": start | ({"entrances": entrances} if entrances else {}),
        "poi_reachable": int((survey.poi_walks.walk_m.round() <= options.reach_m).sum()),
        "poi_destinations": int(survey.is_destination.sum()),
        "nearest": {
            "limit_m": options.nearest_limit_m,
            "map_edge_m": None if edge_m is None else round(edge_m),
            "walk_m": {need: place and place.walk_m for need, place in survey.nearest.items()},
        },
        "clusters": cluster_fields(survey.grid, survey.clusters, survey.starts[0].xy, options.seed),
        "estimates": {layer.name: estimate(layer, survey.frame.unproject(survey.area)) for layer in options.layers},
        "warnings": warnings,
        "data": {"map_date": info.data_date, "map_hash": info.sha256[:12], "credits": survey.credits},
    }


def _published_fields(survey: Survey) -> Fields:
    options, pois, buildings = survey.options, survey.pois, survey.buildings
    road_m, area_m2, people = survey.reached.length_m, survey.area.area, survey.residents.count
    building_count, footprint_m2 = int(buildings.counted.sum()), float(buildings.area_m2[buildings.counted].sum())
    whole_people = None if people is None else round(people)
    return {
        "retrieval_method": {
            "type": _TYPE,
            "network_distance_m": options.reach_m,
            "block_depth_m": options.block_depth_m,
            "note": _NOTE,
        },
        "location": {level: survey.location[level] for level in ("country", "region", "city")},
        "point": survey.frame.origin._asdict(),
        "population": {"residents": whole_people, "source": options.residents_from.name, "caveat": CAVEAT},
        "road_length_m": round(road_m),
        "poi_total": len(pois.rows),
        "poi_by_category": pois.by_category(),
        "indicators": {
            "catchment_area_m2": round(area_m2),
            "population_density_per_km2": _ratio(people, area_m2 / 1e6),
            "building_count": building_count,
            "building_footprint_m2": round(footprint_m2),
            # Footprints that are mapped twice could otherwise cover more than all.
            "building_coverage_ratio": _ratio(min(float(buildings.inside_m2.sum()), area_m2), area_m2, 3),
            "avg_building_footprint_m2": _ratio(footprint_m2, building_count),
            "people_per_building": _ratio(people, building_count, 1),
            "road_density_m_per_km2": _ratio(road_m, area_m2 / 1e6),
            "poi_per_1000_residents": _ratio(len(pois.rows), people / 1000 if people and whole_people else None, 1),
        },
    }


def _start_fields(survey: Survey, start: Start) -> Fields:
    lat, lon = (round(float(degrees), 7) + 0.0 for degrees in survey.frame.to_lat_lon(start.xy))
    return {"lat": lat, "lon": lon, "moved_m": round(start.moved_m), "street": start.street}


def _ratio(total: float | None, divisor: float | None, decimals: int | None = None) -> float | None:
    return None if total is None or not divisor else round(total / divisor, decimals)
