import json
import pickle

import numpy as np
import pyproj
import pytest

from groundway.core.errors import InputError
from groundway.graph.network import Network
from groundway.graph.snapping import join
from groundway.graph.walk import Sources, Spread
from groundway.maps.cache import derived
from groundway.maps.scenarios.reading import read_scenario
from groundway.maps.sources import open_map
from groundway.places.kinds import tags_of_kind

from helpers.networks import length_on, short_cut
from helpers.osm import Sketch

ENDS = (-300, 0), (500, 0)
FRAME = Sketch().frame


def feature(*points, polygon=False, **properties):
    places = [FRAME.to_lat_lon(np.array(xy, float))[::-1] for xy in points]
    if polygon:
        geometry = {"type": "MultiPolygon", "coordinates": [[[*places, places[0]]]]}
    elif len(points) == 1:
        geometry = {"type": "Point", "coordinates": places[0]}
    else:
        geometry = {"type": "MultiLineString", "coordinates": [places]}
    return {"type": "Feature", "properties": {"fid": 1, "name": None, **properties}, "geometry": geometry}


def changed(sketch, tmp_path, *features, **members):
    file = tmp_path / "plan.geojson"
    file.write_text(json.dumps({"type": "FeatureCollection", "features": features, **members}), "utf-8-sig")
    return open_map(sketch.save(tmp_path / "map.osm")).changed(read_scenario(file, tags_of_kind))


def length(street_map, ends=ENDS, profile="walking"):
    store = street_map.store
    return length_on(Network.around(store, store.info.bounds, profile, FRAME), Sketch(), *ends)


def names(street_map):
    pois = street_map.store.pois
    return {pois.tags(row).get("name") for row in pois.within(street_map.store.info.bounds)}


def test_an_empty_scenario_changes_nothing(tmp_path):
    assert not changed(short_cut(), tmp_path).store.is_changed


def test_a_link_joins_streets_in_their_middles_and_is_for_walkers_unless_it_says(tmp_path):
    street_map = changed(short_cut(), tmp_path, feature((8, 50), (190, 50)))
    assert (length(street_map), length(street_map, profile="driving")) == (900, 1200)
    assert length(pickle.loads(pickle.dumps(street_map))) == 900
    assert len(pickle.loads(pickle.dumps(street_map.store)).streets) == len(street_map.store.streets)
    assert length(open_map(street_map.path)) == 1200
    assert length(changed(short_cut(), tmp_path, feature((0, 50), (200, 50), kind="street")), profile="driving") == 900


def test_a_file_in_a_projected_crs_with_heights_and_no_properties(tmp_path):
    link, utm = feature((0, 50), (200, 50)), pyproj.Transformer.from_crs(4326, 25832, always_xy=True)
    link["geometry"]["coordinates"] = [[[*utm.transform(*xy), 0] for xy in link["geometry"]["coordinates"][0]]]
    link["properties"] = None
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::25832"}}
    assert length(changed(short_cut(), tmp_path, link, crs=crs)) == 900
    with pytest.raises(InputError, match="not in longitude and latitude"):
        changed(short_cut(), tmp_path, link)


def test_links_join_each_other_and_what_they_cross_on_the_ground(tmp_path):
    assert length(changed(short_cut(), tmp_path, feature((0, 50), (98, 50)), feature((102, 50), (200, 50)))) == 900
    for tags, expected in (({}, 100), ({"bridge": True}, 200)):
        street_map = changed(Sketch().grid(3), tmp_path, feature((0, 50), (200, 50), **tags))
        assert length(street_map, ((0, 50), (100, 50))) == expected


def test_a_link_that_joins_nothing_is_named_and_a_dead_end_is_noted(tmp_path):
    with pytest.raises(InputError, match=r"feature 2 \(Sky walk\) of plan.geojson joins nothing"):
        changed(short_cut(), tmp_path, feature((0, 50), (200, 50)), feature((60, 100), (140, 100), name="Sky walk"))
    assert "dead end" in changed(short_cut(), tmp_path, feature((0, 50), (100, 50))).store.notes[0]


@pytest.mark.parametrize(
    "closure",
    [
        feature((-3, 2), (204, -3), action="close"),
        feature((90, 0), (120, 0), Action="Remove"),
        feature((100, -20), (100, 20), closed=True),
        feature((100, 4), action="close"),
        feature((50, -20), (150, -20), (150, 20), (50, 20), polygon=True, type="closure"),
    ],
)
def test_a_closure_takes_its_way_and_leaves_the_junctions(tmp_path, closure):
    assert length(changed(short_cut(highway="residential"), tmp_path, closure)) == 1200


def test_a_new_bridge_can_stand_where_the_old_one_did(tmp_path):
    old, new = feature((50, 0), (150, 0), action="close"), feature((50, 0), (150, 0), kind="footbridge")
    street_map = changed(short_cut(highway="residential"), tmp_path, new, old)
    assert (length(street_map), length(street_map, profile="driving")) == (800, 1200)


def test_restrictions_and_barriers_outlast_a_split(tmp_path):
    sketch = short_cut(highway="residential")
    sketch.relation(
        [("way", 1, "from"), ("way", 4, "via"), ("way", 2, "to")], type="restriction", restriction="no_entry"
    )
    sketch.node((100, 0), foot="no")
    street_map = changed(sketch, tmp_path, *(feature((x, 0), (x, -60)) for x in (-100, 50, 150, 300)))
    assert (length(street_map), length(street_map, profile="driving")) == (1200, 1200)
    assert length(street_map, ENDS[::-1], "driving") == 800


def test_facilities_are_added_and_closed(tmp_path):
    sketch = short_cut()
    sketch.node((10, 20), amenity="pharmacy", name="Old")
    sketch.rectangle(5, 15, 15, 25, amenity="pharmacy", building="yes")
    sketch.node((12, 32), amenity="cafe", name="Next door")
    new, old = feature((190, 20), kind="pharmacy", name="New"), feature((12, 30), action="close", need="pharmacy")
    street_map = changed(sketch, tmp_path, new, old)
    pois = street_map.store.pois
    assert names(street_map) == {"New", "Next door"}
    assert (pois.tags(pois.named("new")[0])["amenity"], len(pois.named("old"))) == ("pharmacy", 0)
    assert pois.geometries(pois.named("new"))[0].y == pytest.approx(sketch.point(190, 20).lat)
    assert street_map.store.notes == ("Closed by feature 2 of plan.geojson: Old, an unnamed pharmacy.",)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (feature((10, 20)), "Say what feature 1"),
        (feature((10, 20), kind="pharmcy"), "No place is known as .pharmcy"),
        (feature((90_000, 20), kind="pharmacy"), "outside the map"),
        (feature((10, 20), action="close", kind="school"), "closes nothing"),
        (feature((10, 20), action="paint"), 'Write "add" or "close"'),
        (feature((0, 50), (0, 50)), "no length"),
        ({"type": "Feature", "geometry": None, "properties": {}}, "no geometry"),
        ({"type": "Feature", "geometry": {"type": "LineString", "coordinates": [[1, 2]]}}, "geometry of feature 1"),
    ],
)
def test_a_change_that_cannot_be_made_is_named(tmp_path, change, words):
    with pytest.raises(InputError, match=words):
        changed(short_cut(), tmp_path, change)


@pytest.mark.parametrize("seed", range(4))
def test_links_make_no_walk_longer(helsinki_path, seed):
    town, chance = open_map(helsinki_path), np.random.default_rng(seed)
    network = Network.around(town.store, town.store.info.bounds, "walking")
    points = chance.choice(network.node_xy, 300) + chance.normal(0, 15, (300, 2))
    lat, lon = network.frame.to_lat_lon(chance.choice(network.node_xy, 12) + chance.normal(0, 3, (12, 2)))
    links = {"type": "MultiLineString", "coordinates": np.column_stack([lon, lat]).reshape(6, 2, 2).tolist()}

    def walks_m(street_map):
        network = Network.around(street_map.store, town.store.info.bounds, "walking")
        edge, along_m, moved_m, *_ = join(network, points)
        return Spread(network, Sources(edge[:3], along_m[:3], moved_m[:3])).at(edge, along_m) + moved_m

    before, after = walks_m(town), walks_m(town.changed(read_scenario(links, tags_of_kind)))
    assert (after <= before + 0.1).all()
    assert (after < before - 1).any()


def test_what_is_derived_from_a_map_is_built_once_and_anew_for_a_scenario(tmp_path):
    street_map, builds = changed(short_cut(), tmp_path, feature((0, 50), (200, 50))), iter(range(9))
    stores = [open_map(street_map.path).store, open_map(street_map.path).store, street_map.store, street_map.store]
    found = [derived(store, str(tmp_path), lambda: {"build": np.array([next(builds)])}) for store in stores]
    assert [arrays["build"][0] for arrays in found] == [0, 0, 1, 1]


def test_whole_numbers_that_a_gis_saved_with_a_point_mean_the_same():
    features = [feature((0, 0), kind="pharmacy", closed=1.0), feature((8, 50), (190, 50), layer=0.0, oneway=1.0)]
    closure, link = read_scenario({"features": features}, tags_of_kind).changes
    assert (closure.closes, link.tags["layer"], link.tags["oneway"]) == (True, "0", "1")
