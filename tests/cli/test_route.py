import json

import pytest
from lxml import etree

from groundway.tracks.reading import read_track

from helpers.osm import Sketch

NAME = 'Rue <script>alert("&")</script>'


@pytest.fixture
def trip(tmp_path):
    """The arguments for a trip in the southern and western hemispheres."""
    sketch = Sketch(-33.45, -70.66).grid(6)
    sketch.street((0, 0), (-100, 0), name=NAME)
    sketch.node((250, 105), amenity="cafe", name=NAME)
    sketch.node((505, 0), tourism="museum", name="Museo Azul")
    start = "{:.6f},{:.6f}".format(*sketch.point(-100, 0))
    return "route", start, "Museo Azul", "--map", sketch.save(tmp_path / "town.osm"), "--max-detour", 1.5


def test_json_is_a_feature_with_the_fields_of_version_1(cli, trip):
    run = cli(*trip, "--prefer", "past cafés and zebras", "--json")
    feature = json.loads(run.out)
    properties = feature["properties"]
    assert (run.code, feature["type"], feature["geometry"]["type"]) == (0, "Feature", "LineString")
    assert (properties["length_m"], properties["shortest_length_m"]) == pytest.approx((800, 600), rel=0.005)
    assert properties["gains"][0].items() >= {"feature": "cafes", "stance": "seek", "route": 1, "shortest": 0}.items()
    assert properties["directions"][0].keys() >= {"instruction", "street", "length_m", "lat", "lon"}
    assert properties.items() >= {"format_version": 1, "status": "partly met", "unknown_words": ["zebras"]}.items()
    assert "Not understood: zebras" in run.err


def test_the_text_shows_the_preference_the_gain_and_the_directions(cli, trip):
    out = cli(*trip, "--prefer", "cafés").out
    for words in ("longer than the shortest route", "seek: cafes; max detour: 1.5", "Turn right onto Row 1", "Arrive"):
        assert words in out


def test_gpx_geojson_and_the_page_hold_the_same_route_and_keep_names_as_text(cli, trip, tmp_path):
    for suffix in ("gpx", "geojson", "html"):
        assert cli(*trip, "--prefer", "cafés", "-o", tmp_path / f"out.{suffix}").code == 0
    line = json.loads((tmp_path / "out.geojson").read_text())["geometry"]["coordinates"]
    track = read_track(tmp_path / "out.gpx").tracks[0]
    assert list(track.lon) == pytest.approx([lon for lon, _ in line], abs=1e-7)
    assert etree.parse(tmp_path / "out.gpx").findtext(".//{*}rtept/{*}name") == f"Head east on {NAME}"
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "<script>alert" not in page
    assert "Rue &lt;script&gt;" in page


def test_a_preference_can_be_saved_edited_and_used_again(cli, trip, tmp_path):
    saved = tmp_path / "wish.json"
    cli(*trip, "--prefer", "cafés", "--save-preference", saved)
    saved.write_text(saved.read_text().replace('"cafes"', '"museums"'))
    properties = json.loads(cli(*trip, "--preference", saved, "--json").out)["properties"]
    assert (properties["gains"][0]["feature"], properties["extra_m"]) == ("museums", 0)


def test_no_output_goes_over_an_input(cli, trip, tmp_path):
    saved = tmp_path / "wish.json"
    saved.write_text("{}")
    assert "overwrite" in cli(*trip, "--preference", saved, "-o", saved).err
    assert "overwrite" in cli(*trip, "--save-preference", trip[4]).err
    assert saved.read_text() == "{}"


@pytest.mark.parametrize(
    ("more", "words"),
    [(("-o", "route.kml"), ".gpx"), (("--activity", "skating"), "Unknown activity"), (("--length", 900), "not both")],
)
def test_a_fault_is_one_line_and_a_failing_exit(cli, trip, more, words):
    run = cli(*trip, *more)
    assert (run.code, run.out) == (1, "")
    assert words in run.err.splitlines()[-1]


def test_features_and_presets_are_listed(cli):
    out = cli("route", "--features").out
    assert "wheelchair_barriers" in out
    assert "urban-foodie" in out
