"""A brief's JSON, from what was measured. Ratios divide unrounded totals."""

from typing import Any

from groundway.places.briefs.brief import FORMAT_VERSION
from groundway.places.briefs.options import BriefOptions, plain_number
from groundway.places.briefs.surroundings import Surroundings
from groundway.places.catchments.catchment import Catchment
from groundway.places.catchments.clusters import cluster_fields
from groundway.places.catchments.contents import Buildings, Pois
from groundway.places.map_edge import map_edge_m
from groundway.places.names.location import Location
from groundway.places.overlays.population import CAVEAT, Residents

Fields = dict[str, Any]

_TYPE = "network catchment (distance on foot along streets), not a circle"
_NOTE = (
    "Figures are taken over the filled catchment: the streets within network_distance_m on foot, "
    "widened by block_depth_m so that the blocks between them count."
)


def published_fields(
    catchment: Catchment,
    pois: Pois,
    buildings: Buildings,
    residents: Residents,
    location: Location,
    options: BriefOptions,
) -> Fields:
    road_m, area_m2, people = catchment.reached.length_m, catchment.area.area, residents.count
    building_count, footprint_m2 = int(buildings.counted.sum()), float(buildings.area_m2[buildings.counted].sum())
    whole_people = None if people is None else round(people)
    return {
        "retrieval_method": {
            "type": _TYPE,
            "network_distance_m": plain_number(options.distance_m),
            "block_depth_m": plain_number(options.block_depth_m),
            "note": _NOTE,
        },
        "location": {level: location[level] for level in ("country", "region", "city")},
        "point": catchment.frame.origin._asdict(),
        "population": {"residents": whole_people, "source": options.population.name, "caveat": CAVEAT},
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


def with_new_fields(
    published: Fields,
    catchment: Catchment,
    residents: Residents,
    location: Location,
    surroundings: Surroundings,
    options: BriefOptions,
) -> Fields:
    start, *entrances = catchment.walk.starts
    coverage, edge_m = residents.coverage_ratio, map_edge_m(catchment.walk, options.nearest_limit_m)

    def place(origin: Any) -> Fields:
        lat, lon = (round(float(degrees), 7) + 0.0 for degrees in catchment.frame.to_lat_lon(origin.xy))
        return {"lat": lat, "lon": lon, "moved_m": round(origin.moved_m), "street": origin.street}

    return {
        "format_version": FORMAT_VERSION,
        **published,
        "location": location,
        "population": {
            **published["population"],
            "year": options.population.year,
            "coverage_ratio": None if coverage is None else round(coverage, 3),
            "reason": residents.reason,
        },
        "start": place(start) | ({"entrances": [place(entrance) for entrance in entrances]} if entrances else {}),
        "poi_reachable": int((surroundings.walk_m.round() <= options.distance_m).sum()),
        "poi_destinations": int(surroundings.is_destination.sum()),
        "nearest": {
            "limit_m": plain_number(options.nearest_limit_m),
            "map_edge_m": None if edge_m is None else round(edge_m),
            "walk_m": {need: found and found.walk_m for need, found in surroundings.nearest.items()},
        },
        "clusters": cluster_fields(surroundings.grid, surroundings.clusters, start.xy, options.seed),
    }


def _ratio(total: float | None, divisor: float | None, decimals: int | None = None) -> float | None:
    return None if total is None or not divisor else round(total / divisor, decimals)
