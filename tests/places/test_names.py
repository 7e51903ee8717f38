import json
import time
from urllib.parse import parse_qs, urlsplit

import pytest

from groundway.api.brief import brief, briefs
from groundway.api.places import find_places
from groundway.core.errors import InputError, ServiceError
from groundway.core.geo.sphere import LatLon, distance_m
from groundway.maps.sources import open_map
from groundway.places.names import nominatim
from groundway.places.names.search import candidates, find_place

from helpers.osm import Sketch
from helpers.places import brief_at, warned


@pytest.fixture
def server(http_server, monkeypatch, tmp_path):
    """Start a Nominatim that always gives one reply. Gives the list of its requests."""
    monkeypatch.setenv("GROUNDWAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(nominatim, "PAUSE_S", 0.2)

    def start(reply, status=200):
        asked = []

        def answer(request):
            query = {key: values[0] for key, values in parse_qs(urlsplit(request.path).query).items()}
            asked.append({**query, "agent": request.headers["User-Agent"], "time": time.time()})
            return status, reply if isinstance(reply, str) else json.dumps(reply)

        monkeypatch.setenv("GROUNDWAY_NOMINATIM_URL", http_server(answer))
        return asked

    return start


def location(result):
    return list(result.to_dict()["location"].values())


def with_boundary(sketch, level, name, *sides):
    ring = sketch.rectangle(*sides)
    sketch.relation([("way", ring, "outer")], type="boundary", boundary="administrative", admin_level=level, name=name)


def test_boundaries_and_place_nodes_name_the_place_with_no_request(tmp_path, server):
    asked, sketch = server({}), Sketch().grid()
    with_boundary(sketch, 2, "Land", -9000, -9000, 9000, 9000)
    with_boundary(sketch, 4, "Shire", -8000, -8000, 550, 8000)
    with_boundary(sketch, 8, "Westby", -50, -50, 350, 1050)
    sketch.node((560, 110), place="town", name="Over the border")
    sketch.node((400, 1500), place="village", name="Northby")
    sketch.node((120, 120), place="neighbourhood", name="Old Town")
    assert location(brief_at(sketch, tmp_path, 100, 100)) == ["Land", "Shire", "Westby", "Old Town", "map"]
    assert location(brief_at(sketch, tmp_path, 500, 900)) == ["Land", "Shire", "Northby", None, "map"]
    assert not asked


def test_a_quarter_is_never_given_to_the_town_next_door(tmp_path):
    sketch = Sketch().grid()
    with_boundary(sketch, 8, "Home", -900, -900, 450, 1050)
    with_boundary(sketch, 10, "Harbour", -50, -50, 600, 300)
    sketch.node((700, 150), place="town", name="Abroad")
    sketch.node((500, 800), place="suburb", name="Foreign quarter")
    assert brief_at(sketch, tmp_path, 550, 100).title == "Harbour, Home"
    assert brief_at(sketch, tmp_path, 400, 800).title == "Home"


def test_nominatim_names_what_the_map_does_not_with_the_papers_fallback_keys(tmp_path, server):
    asked = server(
        {"address": {"country": "Việt Nam", "province": "Lào Cai", "village": "Tả Van", "municipality": "x"}}
    )
    for _ in range(2):
        result = brief_at(Sketch().grid(count=2), tmp_path, 0, 0, nominatim_url="on")
        assert location(result) == ["Việt Nam", "Lào Cai", "Tả Van", None, "Nominatim"]
    assert len(asked) == 1 and asked[0]["format"] == "jsonv2" and asked[0]["agent"].startswith("groundway/")
    assert nominatim.CREDIT in result.credits


@pytest.mark.parametrize(
    "reply, status, warns",
    [({"error": "Unable to geocode"}, 200, False), ("", 429, True), ("<p>", 200, True), ([], 200, True)],
)
def test_a_failed_look_up_leaves_the_name_unknown(tmp_path, server, reply, status, warns):
    server(reply, status)
    result = brief_at(Sketch().grid(count=2), tmp_path, 0, 0, nominatim_url="on")
    assert location(result) == [None] * 5 and warned(result, "place name is unknown") == warns


def test_with_a_map_nothing_is_sent_unless_asked(named, server, tmp_path):
    asked, (_, street_map) = server([]), named
    assert brief(open_map(Sketch().grid().save(tmp_path / "bare.osm")), lat=48, lon=11).title == "48.0,11.0"
    with pytest.raises(InputError, match="no place named"):
        brief(street_map, place="12 Private Road")
    assert not asked


def test_requests_are_paced_and_batches_send_none(tmp_path, server):
    asked, sketch = server({"address": {"city": "Town"}}), Sketch().grid(count=2)
    street_map = open_map(sketch.save(tmp_path / "map.osm"))
    assert len(list(briefs(street_map, points=[sketch.point(0, 0), sketch.point(50, 0)]))) == 2
    brief(street_map, lat=48, lon=11, nominatim_url="off")
    assert not asked
    for lat in (1, 2):
        nominatim.reverse(LatLon(lat, 0), nominatim.endpoint(None, open_map()))
    assert asked[1]["time"] - asked[0]["time"] > 0.19


@pytest.fixture
def named(tmp_path):
    sketch = Sketch().grid()
    sketch.node((310, 310), amenity="cafe", name="Café Été")
    sketch.node((10, 305), highway="bus_stop", name="Row 3")
    sketch.node((10, 10), shop="supermarket", name="Chain")
    sketch.node((910, 910), shop="supermarket", name="Chain")
    sketch.node((505, 10), shop="supermarket", name="Chain", disused="yes")
    sketch.node((710, 510), shop="bakery", name="Corner", brand="Loaves")
    sketch.rectangle(205, 405, 215, 415, building="yes", **{"addr:street": "Row 4", "addr:housenumber": "12A"})
    sketch.node((605, 405), **{"addr:street": "Row 4", "addr:housenumber": "30"})
    sketch.node((500, 500), place="city", name="Newport on Sea")
    sketch.node((800, 800), place="suburb", name="Uptown")
    return sketch, open_map(sketch.save(tmp_path / "named.osm"))


def test_a_place_is_coordinates_or_a_name_on_the_map(named, server):
    asked, (sketch, street_map) = server([]), named
    assert find_place(street_map, " -33.5, -70.25") == (-33.5, -70.25)
    for text, xy in [("cafe  ete", (310, 310)), ("Row 3", (500, 300)), ("Chain, Uptown", (910, 910))]:
        assert distance_m(*find_place(street_map, text), *sketch.point(*xy)) < 1
    assert [match.kind for match in find_places(street_map, "row 3")] == ["street", "bus_stop"]
    assert find_places(street_map, "Nowhere") == find_places(open_map(), "Row 3") == ()
    assert not asked


@pytest.mark.parametrize("text", ["ete", "CAF", "Cafe Etee", "Café Été, Nowhere"])
def test_part_of_a_name_or_a_typo_gets_a_suggestion_and_is_never_taken_for_it(named, text):
    with pytest.raises(InputError, match=r"did you mean 'Café Été'\?"):
        find_place(named[1], text, nominatim_url="off")
    assert [(match.name, match.exact) for match in find_places(named[1], text)] == [("Café Été", False)]


@pytest.mark.parametrize(
    "text, xy",
    [
        ("Row 4 12a", (210, 410)),
        ("12A Row 4, Newport", (210, 410)),
        ("Row 4, nº 30, 35002 Newport on Sea", (605, 405)),
        ("loaves in Newport", (710, 510)),
    ],
)
def test_addresses_and_brands_are_found_with_or_without_their_town(named, text, xy):
    assert distance_m(*find_place(named[1], text), *named[0].point(*xy)) < 1


def test_of_equal_names_the_nearest_open_one_comes_first(named):
    sketch, street_map = named
    for x, y in ((10, 10), (910, 910)):
        first, _ = candidates(street_map, "Chain, Newport", sketch.point(480, y))
        assert distance_m(*first.point, *sketch.point(x, y)) < 1


def test_an_ambiguous_name_lists_its_places(named):
    with pytest.raises(InputError, match=r"2 places named 'Chain': 48\.0"):
        find_place(named[1], "Chain")


@pytest.mark.parametrize("text", ["", "48.0", "48,0,11,0", "95,11", "x" * 400])
def test_what_is_neither_point_nor_name_is_not_sent_anywhere(named, server, text):
    asked = server([])
    with pytest.raises(InputError):
        find_place(named[1], text)
    assert not asked


def test_an_unknown_name_is_looked_up_once_inside_the_map(named, server):
    asked = server([{"lat": "48.001", "lon": "11.002"}])
    assert find_place(named[1], "1 High St & Co", nominatim_url="on") == (48.001, 11.002)
    (query,) = asked
    assert (query["q"], query["bounded"]) == ("1 High St & Co", "1") and query["viewbox"].startswith(
        "11.00000,48.00000"
    )


@pytest.mark.parametrize("reply, kind", [([], InputError), ([{"lat": "north"}], ServiceError), ({}, ServiceError)])
def test_a_name_that_nobody_knows_is_an_error(named, server, reply, kind):
    server(reply)
    with pytest.raises(kind, match="no place named 'Atlantis'"):
        find_place(named[1], "Atlantis", nominatim_url="on")


def test_a_boundary_that_the_extract_cuts_open_is_no_place(helsinki_path):
    with pytest.raises(InputError, match="only part of the boundary of 'Kallio'"):
        find_place(open_map(helsinki_path), "Kallio", nominatim_url="off")


def test_real_names_in_helsinki(helsinki_path):
    result = brief(open_map(helsinki_path), place="Esplanadinpuisto", distance_m=200)
    assert distance_m(*result.point, 60.1675, 24.9477) < 200 and location(result)[:3] == ["Finland", None, "Helsinki"]
