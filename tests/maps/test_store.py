import bz2
import errno
import gzip
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundway.core.errors import InputError
from groundway.core.geo.frame import Box
from groundway.graph.network import Network
from groundway.maps import cache, container
from groundway.maps.basemap import basemap
from groundway.maps.compiling import builder
from groundway.maps.sources import open_map
from groundway.maps.store import MapStore

from helpers.osm import Sketch


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GROUNDWAY_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "maps"


def town():
    sketch = Sketch().grid(3)
    sketch.node((50, 10), amenity="cafe", name="Café Öl")
    sketch.rectangle(10, 10, 30, 20, building="yes")
    return sketch


def summary(path):
    store = open_map(path).store
    return store.info.counts, round(float(store.streets.length_m.sum())), store.buildings.area_m2.round().tolist()


def ways_first(xml):
    head, body = xml.split("\n")[:2], xml.split("\n")[2:-1]
    return "\n".join([*head, *reversed(body), "</osm>"]).encode()


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("map.osm.gz", lambda xml: gzip.compress(xml.encode())),
        ("map.osm.bz2", lambda xml: bz2.compress(xml.encode())),
        ("renamed download", lambda xml: gzip.compress(xml.encode(), 1)),
        ("windows.osm", lambda xml: xml.replace("\n", "\r\n").encode("utf-8-sig")),
        ("utf16.osm", lambda xml: xml.replace("UTF-8", "UTF-16").encode("utf-16")),
        ("unsorted.osm", ways_first),
        ("editor.osm", lambda xml: re.sub(r' (id|ref)="', r' \1="-', xml).encode()),
    ],
)
def test_a_map_is_the_same_however_it_was_saved(tmp_path, name, save):
    (tmp_path / name).write_bytes(save(town().xml()))
    assert summary(tmp_path / name) == summary(town().save(tmp_path / "plain.osm"))
    assert summary(tmp_path / name)[1:] == (1200, [200])


def test_a_way_is_split_where_the_extract_lacks_its_nodes(tmp_path):
    sketch = Sketch()
    sketch.street((0, 0), (100, 0), (200, 0), (300, 0), (400, 0))
    store = open_map(sketch.save(tmp_path / "clipped.osm", without_nodes=[(200, 0)])).store
    network = Network.around(store, store.info.bounds, "driving")
    assert network.length_m.round().tolist() == [100, 100]
    assert len(set(network.component)) == 2
    assert store.cut_nodes.tolist() == [sketch.node((100, 0)), sketch.node((300, 0))]


def test_a_multipolygon_keeps_its_hole(tmp_path):
    sketch = Sketch().grid(2)
    halves = [sketch.way((10, 10), (50, 10), (50, 50)), sketch.way((10, 10), (10, 50), (50, 50))]
    yard = sketch.rectangle(20, 20, 40, 40)
    members = [*(("way", half, "outer") for half in halves), ("way", yard, "inner")]
    sketch.relation(members, type="multipolygon", building="yes", amenity="school")
    store = open_map(sketch.save(tmp_path / "school.osm")).store
    row = np.array([0])
    assert store.buildings.area_m2[0] == pytest.approx(1200, rel=0.01)
    assert store.pois.osm_ids(row) == ["relation/1"]
    x, y = sketch.frame.to_xy(store.pois.lat[0], store.pois.lon[0])
    assert not (20 < x < 40 and 20 < y < 40)


def test_names_are_found_without_case_or_accents(tmp_path):
    store = open_map(town().save(tmp_path / "town.osm")).store
    assert store.pois.values(store.pois.named("CAFE ol"), "amenity").tolist() == ["cafe"]
    assert len(store.streets.named("row 1")) == 2
    assert not len(store.streets.named("row"))


@given(st.floats(60.16, 60.18), st.floats(24.93, 24.96), st.floats(1, 600))
def test_the_index_finds_exactly_what_a_scan_finds(helsinki_path, lat, lon, pad_m):
    store, box = open_map(helsinki_path).store, Box.around(lat, lon, pad_m)
    south, west, north, east = (round(side * 1e7) for side in box)
    for table in (store.streets, store.buildings, store.areas):
        low_x, low_y, high_x, high_y = table.bounds.T
        meets = (low_x <= east) & (high_x >= west) & (low_y <= north) & (high_y >= south)
        assert table.within(box).tolist() == np.flatnonzero(meets).tolist()


def test_a_map_across_the_antimeridian_is_one_small_map(tmp_path):
    store = open_map(Sketch(lat=-17, lon=179.999).grid(4).save(tmp_path / "fiji.osm")).store
    assert store.info.bounds.area_km2 == pytest.approx(0.09, rel=0.05)
    network = Network.around(store, Box.around(-17, -179.9995, 500), "walking")
    assert network.length_m.sum() == pytest.approx(2400, rel=0.01)
    assert not len(store.streets.within(Box.around(-17, 0, 500)))


@pytest.mark.parametrize("content", [b"", b"lat,lon\n1,2\n", b"<html></html>", b"\x1f\x8bnot gzip", "half a pbf"])
def test_what_is_not_a_whole_map_is_refused_in_one_line(tmp_path, helsinki_path, own_cache, content):
    path = tmp_path / "map.osm.pbf"
    path.write_bytes(content if isinstance(content, bytes) else helsinki_path.read_bytes()[:300_000])
    with pytest.raises(InputError, match=r"map\.osm\.pbf") as caught:
        open_map(path)
    assert "\n" not in str(caught.value)
    assert not list(own_cache.glob("*.gwmap*")) + list(own_cache.glob(".*"))


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[:100] + b"\xff" * 900 + data[1000:]],
)
def test_a_damaged_cache_is_rebuilt(tmp_path, own_cache, damage):
    path = town().save(tmp_path / "town.osm")
    compiled = open_map(path).store.path
    sound = compiled.read_bytes()
    compiled.write_bytes(damage(sound))
    assert open_map(path).store.path.read_bytes() == sound


def test_a_cache_is_reused_until_the_map_or_the_version_changes(tmp_path, own_cache, monkeypatch):
    def compiles():
        steps = []
        open_map(path, progress=steps.append)
        return bool(steps)

    path = town().save(tmp_path / "town.osm")
    assert [compiles(), compiles()] == [True, False]
    Sketch().grid(2).save(path)
    assert [compiles(), compiles()] == [True, False]
    monkeypatch.setattr(cache, "SUFFIX", ".v999.gwmap")
    assert compiles()


def test_a_full_disk_is_named_and_the_next_try_works(tmp_path, own_cache, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = town().save(tmp_path / "town.osm")
    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space left"):
        patch.setattr(container.os, "fsync", full)
        open_map(path)
    assert summary(path)[1] == 1200


def test_two_processes_compile_a_map_once(helsinki_path, own_cache):
    command = [sys.executable, "-m", "groundway", "map", "info", str(helsinki_path), "--json"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    (first, first_log), (second, second_log) = (run.communicate() for run in runs)
    assert first == second and '"streets"' in first
    assert (first_log + second_log).count("indexing") == 1


def test_a_map_travels_to_a_worker_as_its_path(helsinki_path):
    street_map = open_map(helsinki_path)
    assert len(pickle.dumps(street_map)) < 1000
    assert pickle.loads(pickle.dumps(street_map)).store.info == street_map.store.info


def test_the_basemap_puts_the_sea_to_the_right_of_the_coast(tmp_path):
    sketch = town()
    sketch.way((300, -500), (300, 500), natural="coastline")
    store = open_map(sketch.save(tmp_path / "coast.osm")).store
    features = basemap(store, Box.around(*sketch.point(200, 100), 300))
    assert {feature["properties"]["kind"] for feature in features} == {"water", "coast", "building", "street"}
    lon, lat = np.array(features[0]["geometry"]["coordinates"][0]).T
    assert sketch.frame.to_xy(lat, lon)[:, 0].min() == pytest.approx(300, abs=1)


def test_a_map_read_in_shares_by_several_processes_is_the_same_map(tmp_path, helsinki_path, monkeypatch):
    whole, facts, outcomes = open_map(helsinki_path).store, {"source": "", "sha256": ""}, []
    monkeypatch.setattr(builder, "_SHARE_BYTES", 700_000)
    run_apart = builder._run_apart
    monkeypatch.setattr(builder, "_run_apart", lambda job: outcomes.append(run_apart(job)) or outcomes[-1])
    builder.compile_store(helsinki_path, tmp_path / "shares", facts, print)
    shared = MapStore(tmp_path / "shares")
    assert len(outcomes) > 1
    assert all(outcomes)
    for table in ("streets", "pois", "buildings"):
        one, other = getattr(whole, table), getattr(shared, table)
        rows = np.arange(len(one))
        assert (one.geometries(rows) == other.geometries(rows)).all()
        assert [*map(one.tags, rows)] == [*map(other.tags, rows)]
