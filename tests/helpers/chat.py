"""A small made-up place, and a chat server that answers from a function."""

import json

from helpers.models import chat_completion

FALSE_PREMISE = "Since there are plenty of supermarkets here, is it good for a keen cook?"


def town_brief(**changes):
    """No supermarket, 12 cafés, 4,000 residents."""
    return {
        "retrieval_method": {"network_distance_m": 400, "block_depth_m": 40},
        "location": {"country": "Testland", "region": None, "city": "Sampleton"},
        "point": {"lat": -33.5, "lon": -70.5},
        "population": {"residents": 4000},
        "road_length_m": 8000,
        "poi_total": 20,
        "poi_by_category": {"cafe": 12, "school": 2, "pharmacy": 1, "restaurant": 5},
        "indicators": {
            "catchment_area_m2": 250000,
            "population_density_per_km2": 16000,
            "building_count": 600,
            "building_footprint_m2": 150000,
            "building_coverage_ratio": 0.6,
            "avg_building_footprint_m2": 250,
            "people_per_building": 6.7,
            "road_density_m_per_km2": 32000,
            "poi_per_1000_residents": 5.0,
        },
    } | changes


def write_json(path, value):
    path.write_text(json.dumps(value))
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def chat_server(http_server, answer):
    """The `--base-url` option of a server that says `answer(body)`, and the list of request bodies that it got."""
    bodies = []

    def respond(request):
        bodies.append(body := json.loads(request.body))
        text = answer(body)
        if not isinstance(text, str):
            return text
        if not body.get("stream"):
            return chat_completion(text)
        chunk = {"choices": [{"delta": {"content": text}, "finish_reason": "stop"}]}
        return 200, f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n", {"Content-Type": "text/event-stream"}

    return ("--base-url", f"{http_server(respond)}/v1"), bodies
