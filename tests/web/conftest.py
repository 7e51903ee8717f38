import pytest

from groundway.maps.sources import open_map

from helpers.web import chromium, serving, town


@pytest.fixture(scope="session")
def town_sketch():
    return town()


@pytest.fixture(scope="session")
def town_map(town_sketch, tmp_path_factory):
    return open_map(town_sketch.save(tmp_path_factory.mktemp("town") / "town.osm"))


@pytest.fixture(scope="module")
def client(town_map):
    with serving(town_map) as client:
        yield client


@pytest.fixture(scope="module")
def town_brief(client, town_sketch):
    return client.post("/api/v1/brief", json=town_sketch.point(300, 300)._asdict() | {"distance_m": 300}).json()


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser
