"""Who is within a walk, on small towns whose answers can be worked out by hand or by another route."""

import json
import pickle

import networkx
import numpy as np
import pytest

from groundway.accessibility.residents import read_residents
from groundway.api.brief import brief
from groundway.api.coverage import Tally, coverage
from groundway.core.errors import InputError
from groundway.core.geo.frame import Box
from groundway.core.geo.geojson import point_feature
from groundway.maps.sources import open_map

from helpers.osm import Sketch
from helpers.places import collection, people_at, write_raster


def opened(sketch, tmp_path, **saving):
    return open_map(sketch.save(tmp_path / "town.osm", **saving))


@pytest.fixture
def line():
    sketch = Sketch()
    sketch.street((0, 0), (1500, 0), name="West Street")
    sketch.street((1500, 0), (4000, 0), name="East Street")
    sketch.node((0, 10), amenity="pharmacy", name="Old")
    sketch.node((1000, 10), shop="bakery")
    return sketch


def test_everyone_is_within_beyond_or_unknown_once(line, tmp_path):
    homes = {(100, 20): 1, (780, 0): 10, (800, 0): 100, (2000, 30): 1000, (500, 900): 10_000, (700, 300): 100_000}
    result = coverage(opened(line, tmp_path), ["pharmacy", "bakery"], population=people_at(line, tmp_path, homes))
    assert result.residents == 111_111
    # The last home is 300 m from the street: near enough to the bakery even so, but perhaps not to the pharmacy.
    assert result.needs["pharmacy"].tally == Tally(within=11, beyond=1100, unknown=110_000)
    assert result.needs["bakery"].tally == Tally(within=100_110, beyond=1001, unknown=10_000)
    assert result.together.tally == Tally(within=10, beyond=1101, unknown=110_000)
    worst = result.needs["pharmacy"].worst_streets
    assert [(street.name, street.beyond, street.minutes) for street in worst] == [
        ("East Street", 1000, 25.1),
        ("West Street", 100, 10.1),
    ]
    assert pickle.loads(pickle.dumps(result)).to_geojson() == result.to_geojson()


@pytest.mark.parametrize(
    "row, people", [('48.0001,11.001,"1,200"', 1200), ("48,0001;11,001;1.200", 1200), ("48.0001,11.001,7.200", 7)]
)
def test_a_thousands_separator_is_told_from_a_decimal_mark(line, tmp_path, row, people):
    (tmp_path / "people.csv").write_text((";" if ";" in row else ",").join(["lat", "lon", f"population\n{row}"]))
    assert coverage(opened(line, tmp_path), "pharmacy", population=tmp_path / "people.csv").residents == people


def test_near_the_edge_of_a_cut_map_nobody_is_surely_beyond(line, tmp_path):
    line.street((4000, 0), (4100, 0), (4200, 0))
    people = people_at(line, tmp_path, {(3000, 0): 1, (3500, 0): 10})
    result = coverage(opened(line, tmp_path, without_nodes=[(4200, 0)]), "pharmacy", population=people)
    assert result.needs["pharmacy"].tally == Tally(0, 1, 10)


def test_with_no_population_streets_are_counted_and_it_says_so(line, tmp_path):
    result = coverage(opened(line, tmp_path), "pharmacy")
    fields = result.to_dict()
    assert (fields["residents"], fields["unit"], fields["street_length_m"]) == (None, "street_m", 4000)
    assert fields["needs"]["pharmacy"]["within"] == pytest.approx(790, abs=20) and "not people" in result.notes[0]


@pytest.mark.parametrize("cell_deg", [0.001, 0.01])
def test_a_rasters_people_are_conserved_whatever_its_cells(line, tmp_path, cell_deg):
    people = np.random.default_rng(0).uniform(0, 5, (2, round(0.05 / cell_deg)))
    people[0, 0] = -200
    raster = write_raster(tmp_path / "people.tif", people, 11, 48 + cell_deg, cell_deg)
    result = coverage(opened(line, tmp_path), "pharmacy", population=raster)
    assert result.residents == result.needs["pharmacy"].tally.total == round(people[people > 0].sum())


def test_districts_come_from_the_map_or_from_polygons(line, tmp_path):
    for name, west, east in (("West", -100, 900), ("East", 900, 3000)):
        line.rectangle(west, -100, east, 100, boundary="administrative", admin_level=9, name=name)
    town, people = opened(line, tmp_path), people_at(line, tmp_path, {(100, 0): 1, (1000, 0): 10, (3500, 0): 100})
    assert dict(coverage(town, "pharmacy", population=people).together.districts) == {
        "West": Tally(1, 0, 0),
        "East": Tally(0, 10, 0),
        "Elsewhere": Tally(0, 100, 0),
    }
    ward = collection(line, ([(0, -50), (3600, -50), (3600, 50), (0, 50), (0, -50)], {"fid": 1, "WARD_NAME": "=One"}))
    (tmp_path / "wards.geojson").write_text(json.dumps(ward))
    by_ward = coverage(town, "pharmacy", population=people, districts=tmp_path / "wards.geojson")
    assert by_ward.to_csv().splitlines()[1:] == ["pharmacy,,10,111,1,110,0", "pharmacy,'=One,10,111,1,110,0"]
    assert coverage(town, "pharmacy", population=people, area="East").residents == 10


def test_own_points_are_a_need_and_a_slip_is_refused(line, tmp_path):
    town, people = opened(line, tmp_path), people_at(line, tmp_path, {(100, 0): 1, (3000, 0): 10})
    (tmp_path / "own.geojson").write_text(json.dumps(collection(line, ((3500, 200), {"name": "Far back"}))))
    result = coverage(town, [f"clinics={tmp_path / 'own.geojson'}", "drugstores", "museum"], population=people)
    assert [need.tally.within for need in result.needs.values()] == [10, 1, 0] and "no museum" in result.notes[0]
    with pytest.raises(InputError, match="Did you mean pharmacy"):
        coverage(town, "farmacy")


def test_slower_walkers_and_steps_shorten_the_reach(line, tmp_path):
    line.street((0, 0), (0, -20), highway="steps")
    line.street((0, -20), (0, -2500), (4000, -2500), (4000, 0))
    town, people = opened(line, tmp_path), people_at(line, tmp_path, {(700, 0): 1, (0, -300): 10, (300, 0): 100})
    results = (
        coverage(town, "pharmacy", population=people, walker=name) for name in ("walking", "older", "wheelchair")
    )
    assert [result.together.tally.within for result in results] == [111, 110, 100]


def test_a_wheelchair_cannot_leave_a_home_up_a_flight_of_steps(line, tmp_path):
    line.street((0, 0), (0, 250), highway="steps")
    town, people = opened(line, tmp_path), people_at(line, tmp_path, {(0, 240): 1})
    assert coverage(town, "pharmacy", population=people, walker="wheelchair").together.tally == Tally(0, 1, 0)


def test_a_hill_counts_on_the_way_to_the_provider(tmp_path):
    sketch = Sketch()
    sketch.street((0, -2000), (0, 0), (0, 2000))
    sketch.node((0, 0), amenity="pharmacy")
    rising_northward = np.tile(np.arange(200, 0, -1, dtype="float32")[:, None] * 3.34, (1, 200))
    hill = write_raster(tmp_path / "hill.tif", rising_northward, 10.97, 48.03, 0.0003)
    people = people_at(sketch, tmp_path, {(0, -700): 1, (0, 700): 10})
    assert coverage(opened(sketch, tmp_path), "pharmacy", population=people, elevation=hill).together.tally.within == 10


def test_a_scenario_tells_who_gains_and_who_loses(line, tmp_path):
    people = people_at(line, tmp_path, {(100, 0): 1, (2000, 0): 10, (3900, 0): 100})
    moved = collection(line, ((0, 10), {"action": "close", "kind": "pharmacy"}), ((2300, 10), {"kind": "pharmacy"}))
    found = coverage(opened(line, tmp_path), "pharmacy", population=people, scenario=moved).needs["pharmacy"]
    assert (found.before, found.tally) == (Tally(1, 110, 0), Tally(10, 101, 0, gained=10, lost=1))


@pytest.mark.parametrize("name", ["school", "book van"])
def test_a_scenario_adds_to_the_users_own_points_and_closes_them(line, tmp_path, name):
    people = people_at(line, tmp_path, {(100, 0): 1, (2000, 0): 10})
    (tmp_path / "own.geojson").write_text(json.dumps(collection(line, ((300, 10), {"name": "First"}))))
    changes = [((310, 10), {"action": "close", "kind": name}), ((2300, 10), {"kind": name}), ((9, 9), {"kind": "bank"})]
    need, scenario = f"{name}={tmp_path / 'own.geojson'}", collection(line, *changes)
    result = coverage(opened(line, tmp_path), need, population=people, scenario=scenario)
    assert result.together.tally == Tally(10, 1, 0, gained=10, lost=1)
    assert "(First)" in result.notes[0] and "feature 3 of the scenario serves none" in result.notes[1]


def test_a_new_facility_joins_as_a_site_does_or_is_refused_by_name(line, tmp_path):
    town, people = opened(line, tmp_path), people_at(line, tmp_path, {(2000, 0): 10})
    field, sea = (collection(line, ((2300, y), {"kind": "pharmacy", "name": "Plot 7"})) for y in (200, 700))
    assert coverage(town, "pharmacy", population=people, scenario=field).together.tally.gained == 10
    with pytest.raises(InputError, match="Plot 7"):
        coverage(town, "pharmacy", population=people, scenario=sea)


def test_people_of_another_town_are_refused(line, tmp_path):
    with pytest.raises(InputError, match="No point of"):
        coverage(opened(line, tmp_path), "pharmacy", population=people_at(line, tmp_path, {(0, 90_000): 5}))


def test_a_bridge_joins_a_far_bank_and_closing_a_street_cuts_it(line, tmp_path):
    line.street((0, 300), (2500, 300))
    town, people = opened(line, tmp_path), people_at(line, tmp_path, {(300, 300): 1, (700, 0): 10})
    changes = collection(line, ([(200, 0), (200, 300)], {}), ([(500, -20), (500, 20)], {"action": "close"}))
    found = coverage(town, "pharmacy", population=people, scenario=changes).together
    assert (found.before, found.tally) == (Tally(10, 1, 0), Tally(1, 10, 0, gained=1, lost=10))
    with pytest.raises(InputError, match="Nowhere"):
        coverage(town, "pharmacy", scenario=collection(line, ([(200, 120), (200, 180)], {"name": "Nowhere"})))


def test_sites_are_ranked_and_suggested_by_what_a_scenario_would_gain(line, tmp_path):
    homes = {(100, 0): 1000, (1200, 0): 5, (2700, 0): 20, (3900, 0): 30}
    town, people = opened(line, tmp_path), people_at(line, tmp_path, homes)
    sites = collection(line, *(((x, y), {"name": str(x)}) for x, y in ((200, 10), (2000, 10), (3300, 10), (0, 900))))
    (tmp_path / "sites.geojson").write_text(json.dumps(sites))
    result = coverage(town, "pharmacy", population=people, sites=tmp_path / "sites.geojson", suggest=5)
    assert [(site.name, site.gained) for site in result.sites] == [("3300", 50), ("2000", 20), ("200", 0), ("0", None)]
    assert [site.gained for site in result.suggested] == [50, 5]
    best = tuple(line.frame.to_xy(result.suggested[0].lat, result.suggested[0].lon))
    built = coverage(town, "pharmacy", population=people, scenario=collection(line, (best, {"kind": "pharmacy"})))
    assert built.together.tally.gained == 50


@pytest.fixture(scope="module")
def maze(tmp_path_factory):
    """A grid with a fifth of its streets missing, a park, and pharmacies at some junctions."""
    random, sketch, graph = np.random.default_rng(3), Sketch(), networkx.grid_2d_graph(12, 12)
    for edge in list(graph.edges):
        if random.random() < 0.2 and min(map(graph.degree, edge)) > 2:
            graph.remove_edge(*edge)
    for ends in graph.edges:
        sketch.street(*((100 * x, 100 * y) for x, y in ends))
    for x, y in (pharmacies := [(1, 2), (9, 3), (6, 10)]):
        sketch.node((100 * x, 100 * y), amenity="pharmacy")
    sketch.rectangle(410, 410, 690, 590, leisure="park")
    blocks = networkx.multi_source_dijkstra_path_length(graph, pharmacies)
    return sketch, opened(sketch, tmp_path_factory.mktemp("maze")), graph, blocks


def test_walks_agree_with_networkx_at_200_points(maze, tmp_path):
    sketch, town, graph, blocks = maze
    random, edges, homes, expected_m = np.random.default_rng(0), list(graph.edges), [], []
    for number, share in zip(random.integers(len(edges), size=200), random.random(200), strict=True):
        one, other = edges[number]
        homes.append(sketch.point(*100 * (np.array(one) + share * np.subtract(other, one))))
        expected_m.append(100 * min(blocks[one] + share, blocks[other] + 1 - share))
    people = people_at(sketch, tmp_path, {tuple(sketch.frame.to_xy(*home)): 1 for home in homes})
    assert coverage(town, "pharmacy", population=people).homes.walk_m["pharmacy"] == pytest.approx(expected_m, abs=1)


def test_walks_agree_with_briefs_on_a_real_map(helsinki_path, tmp_path):
    town, random = open_map(helsinki_path), np.random.default_rng(0)
    points = np.column_stack([random.uniform(60.166, 60.174, 200), random.uniform(24.936, 24.952, 200)])
    rows = (f"{lat},{lon},1" for lat, lon in points)
    (tmp_path / "people.csv").write_text("\n".join(["lat,lon,population", *rows]))
    walks_m = coverage(town, population=tmp_path / "people.csv").homes.walk_m
    for number, (lat, lon) in list(enumerate(points))[::10]:
        nearest = brief(town, lat=lat, lon=lon, distance_m=50, population="none").nearest
        found = {need: place.walk_m for need, place in nearest.items() if place and place.walk_m}
        assert len(found) > 10 and {need: walks_m[need][number] for need in found} == pytest.approx(found, abs=6)


@pytest.mark.parametrize("seed", range(4))
def test_adding_a_link_or_a_facility_makes_no_walk_longer(maze, tmp_path, seed):
    (sketch, town, graph, _), random = maze, np.random.default_rng(seed)
    people = people_at(sketch, tmp_path, {tuple(xy): 1 for xy in random.uniform(0, 1100, (300, 2))})
    midpoints = [tuple(50 * np.add(*edge)) for edge in graph.edges]
    links = [([midpoints[end] for end in random.choice(len(midpoints), 2, replace=False)], {}) for _ in range(3)]
    added = collection(sketch, *links, (tuple(random.uniform(0, 1100, 2)), {"kind": "pharmacy"}))
    before, after = (coverage(town, ["pharmacy", "park"], population=people, scenario=each) for each in (None, added))
    longer_m = np.array([after.homes.walk_m[need] - before.homes.walk_m[need] for need in before.needs])
    assert longer_m.max() < 0.1 and longer_m.min() < -50 and after.together.tally.lost == 0


def test_an_empty_scenario_changes_nothing(maze):
    sketch, town, *_ = maze
    plain, empty = (coverage(town, "park", minutes=5, scenario=each) for each in (None, collection(sketch)))
    assert empty.together.before == plain.together.tally and empty.features() == plain.features()
    assert (empty.together.tally.gained, empty.together.tally.lost) == (0, 0)


@pytest.mark.parametrize(
    ("cells", "people"), [(["1,250", "340"], [1250, 340]), (["1.250", "12,5"], [1250, 12.5]), ([1.255, 2], [1.255, 2])]
)
def test_people_that_a_gis_file_holds_as_text_keep_their_thousands(tmp_path, cells, people):
    features = [point_feature(48, 11, population=cell) for cell in cells]
    (tmp_path / "homes.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    assert read_residents(tmp_path / "homes.geojson", Box.around(48, 11, 100)).people.tolist() == people
