import json
import shutil

import pytest

from helpers.osm import Sketch
from helpers.places import collection, people_at

TOWN = Sketch()
TOWN.street((0, 0), (3000, 0), name="</script><b>Long Street")
TOWN.node((0, 10), amenity="pharmacy", name="<i>Old")
TOWN.node((3000, 10), shop="bakery")


@pytest.fixture
def arguments(tmp_path):
    (tmp_path / "plan.geojson").write_text(json.dumps(collection(TOWN, ((2000, 10), {"kind": "pharmacy"}))))
    people = people_at(TOWN, tmp_path, {(100, 0): 3, (2300, 0): 40, (0, 5000): 500})
    files = ["--map", TOWN.save(tmp_path / "town.osm"), "--population", people, "--scenario", tmp_path / "plan.geojson"]
    return ["coverage", *files, "--need", "pharmacy", "bakery", "--minutes", 5]


def test_the_json_has_residents_and_each_need(cli, arguments):
    fields = json.loads(cli(*arguments, "--json").out)
    counts = [fields["needs"]["pharmacy"][key] for key in ("within", "beyond", "unknown", "gained", "lost")]
    assert (fields["residents"], list(fields["needs"]), counts) == (543, ["pharmacy", "bakery"], [43, 0, 500, 40, 0])


def test_a_geopackage_has_named_streets_with_their_minutes(cli, arguments, tmp_path):
    import pyogrio

    assert cli(*arguments, "-o", tmp_path / "a.gpkg").code == 0
    streets = pyogrio.read_dataframe(tmp_path / "a.gpkg", layer="street")
    assert streets["name"].str.endswith("Long Street").all() and streets["length_m"].sum() == pytest.approx(3000, abs=4)
    longest = streets[["minutes_pharmacy", "minutes_pharmacy_before"]].max().tolist()
    assert longest == pytest.approx([1010 / 80, 3010 / 80], abs=0.4)


def test_no_input_is_overwritten(cli, arguments, tmp_path):
    assert "overwrite" in cli(*arguments, "-o", tmp_path / "plan.geojson").err


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_switches_between_needs_and_states_and_map_text_stays_text(cli, arguments, tmp_path):
    from playwright.sync_api import sync_playwright

    assert cli(*arguments, "-o", tmp_path / "a.html").code == 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((tmp_path / "a.html").as_uri())

        def band_m(band):
            return page.locator(f".bands .role-band-{band}").evaluate("path => path.getTotalLength()")

        assert band_m(0) + band_m(1) == pytest.approx(3 * 390, abs=70)
        page.get_by_label("What changes").check()
        assert band_m(6) == pytest.approx(2 * 390, abs=50)
        page.get_by_label("bakeries").check()
        assert band_m(6) == 0 and page.get_by_text("the nearest bakery").is_visible()
        assert page.locator("b, .canvas i").count() == 0
