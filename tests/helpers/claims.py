"""A made-up brief of totals alone, with round figures, for the checker's tests."""

from groundway.facts.source import Source
from groundway.language.checking.claims import check_claims
from groundway.language.checking.premises import check_question
from groundway.language.checking.results import premise_verdict
from groundway.places.briefs.brief import Brief


def town(**changes):
    """6,000 residents on half a square kilometre. `changes` replace top-level fields."""
    return {
        "retrieval_method": {"network_distance_m": 500, "block_depth_m": 40},
        "location": {"country": "Freedonia", "region": None, "city": "Marxville"},
        "point": {"lat": -12.5, "lon": -40.25},
        "population": {"residents": 6000},
        "road_length_m": 9000,
        "poi_total": 120,
        "poi_by_category": {
            "restaurant": 40,
            "cafe": 25,
            "bench": 30,
            "school": 6,
            "bakery": 9,
            "park": 2,
            "pharmacy": 1,
            "kayak_rental": 3,
            "bed": 4,
        },
        "indicators": {
            "catchment_area_m2": 500_000,
            "population_density_per_km2": 12_000,
            "building_count": 2500,
            "building_footprint_m2": 225_000,
            "building_coverage_ratio": 0.45,
            "avg_building_footprint_m2": 90,
            "people_per_building": 2.4,
            "road_density_m_per_km2": 18_000,
            "poi_per_1000_residents": 20.0,
        },
    } | changes


def totals(**changes):
    return Source(Brief.from_dict(town(**changes)))


def verdict(text, source=None):
    return check_claims(source or totals(), [text])[0].verdict


def premise(question, source=None):
    return premise_verdict(check_question(source or totals(), question))
