import hashlib
import json
from urllib.parse import parse_qs

import osmium
import pytest

from groundway.core.errors import LimitError, ServiceError
from groundway.core.geo.frame import Box
from groundway.maps.cache import cached_maps
from groundway.maps.compiling.ordering import read_elements
from groundway.maps.services import overpass
from groundway.maps.sources import open_map

CENTRE = Box.around(60.17, 24.944, 300)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GROUNDWAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(overpass, "_BUSY_PAUSE_S", 0)


def test_an_overpass_reply_gives_the_same_map_as_the_extract_and_is_fetched_once(http_server, helsinki_path):
    elements, queries = list(read_elements(osmium.io.File(str(helsinki_path))))[::-1], []

    def answer(request):
        queries.append(parse_qs(request.body.decode())["data"][0])
        body = {"osm3s": {"timestamp_osm_base": "2026-12-01T10:00:00Z"}, "elements": elements}
        return (429, "<html>busy</html>") if len(queries) == 1 else (200, json.dumps(body))

    street_map = open_map(overpass_url=http_server(answer))
    store = street_map.covering(CENTRE)
    assert store.info.counts == open_map(helsinki_path).store.info.counts
    assert store.info.data_date == "2026-12-01"
    assert "way[highway](60.165,24.935,60.175,24.950)" in queries[1]
    assert street_map.covering(Box.around(60.171, 24.944, 100), streets_only=True).path == store.path
    assert len(queries) == 2


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (200, '{"elements": [], "remark": "runtime error: Query timed out"}', "timed out"),
        (200, '{"elements": [{"type": "no', "not whole JSON"),
        (200, '{"elements": [{"type": "node"}]}', "can't be read"),
        (504, "<html>Gateway Timeout</html>", "busy or down"),
        (400, "<html>parse error</html>", "HTTP 400"),
    ],
)
def test_a_failed_query_is_an_error_and_is_never_cached(http_server, status, body, cause):
    with pytest.raises(ServiceError, match=f"{cause}.*`street_map`"):
        open_map(overpass_url=http_server(lambda request: (status, body))).covering(CENTRE)
    assert not cached_maps()


def test_open_sea_is_an_empty_map(http_server):
    store = open_map(overpass_url=http_server(lambda request: (200, '{"elements": []}'))).covering(CENTRE)
    assert len(store.streets.within(CENTRE)) == len(store.pois) == 0


def test_overpass_is_not_asked_offline_or_for_a_huge_area():
    with pytest.raises(ServiceError, match=r"offline.*`street_map`"):
        open_map().covering(CENTRE)
    with pytest.raises(LimitError, match="km²"):
        open_map().covering(Box.around(60, 25, 50_000))


@pytest.fixture
def geofabrik(http_server, monkeypatch, helsinki_path):
    files = {"/f.pbf": helsinki_path.read_bytes()}
    files["/f.pbf.md5"] = f"{hashlib.md5(files['/f.pbf']).hexdigest()}  f.pbf"

    def answer(request):
        if "latest" in request.path:
            return 302, "", {"Location": request.path.replace("-latest", "")}
        return 200, files[request.path]

    url = http_server(answer)
    regions = {"finland": "Finland", "us/georgia": "Georgia", "georgia": "Georgia"}
    entries = [{"id": key, "name": name, "urls": {"pbf": f"{url}/f-latest.pbf"}} for key, name in regions.items()]
    files["/index"] = json.dumps({"features": [{"properties": entry} for entry in entries]})
    monkeypatch.setenv("GROUNDWAY_GEOFABRIK_URL", f"{url}/index")
    return files


def test_download_show_list_and_clear(cli, geofabrik, tmp_path):
    assert cli("map", "download", "Finland", "-o", tmp_path).code == 0
    assert "60.1642,24.9352 to 60.1791,24.9534" in cli("map", tmp_path / "finland.osm.pbf").out
    assert "finland.osm.pbf" in cli("map", "list").out
    assert cli("map", "clear").code == 0
    assert cli("map", "list").out == ""
    assert (tmp_path / "finland.osm.pbf").exists()


def test_a_wrong_name_or_checksum_downloads_nothing(cli, geofabrik, tmp_path):
    assert "Did you mean: finland" in cli("map", "download", "finnland", "-o", tmp_path).err
    assert "us/georgia, georgia" in cli("map", "download", "Georgia", "-o", tmp_path).err
    geofabrik["/f.pbf"] = b"other bytes"
    run = cli("map", "download", "finland", "-o", tmp_path)
    assert run.code == 1 and "checksum" in run.err
    assert not list(tmp_path.glob("*.pbf"))
