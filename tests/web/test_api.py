import csv
import io
import json
import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
import rasterio
from rasterio.transform import from_bounds
from starlette.exceptions import HTTPException

from groundway.api.ask import Conversation
from groundway.api.brief import brief
from groundway.api.fill import fill
from groundway.api.query import Query
from groundway.core.errors import ModelError, ServiceError
from groundway.maps.sources import open_map
from groundway.mcp_server.folders import Folders
from groundway.mcp_server.tools import Tools
from groundway.models.loading import load_model
from groundway.web import workers
from groundway.web.recent import Packed, Recent
from groundway.web.serving import address_of, listen
from groundway.web.settings import LIMITS, MapData

from helpers.models import ScriptedModel
from helpers.osm import Sketch
from helpers.real_models import tiny_model
from helpers.web import SCRIPT, die, process_id, serving, track_csv


def upload(client, content, name="walk.csv", **fields):
    return client.post("/api/v1/fill", files={"file": (name, content)}, data=fields)


def test_a_brief_is_the_librarys_own(town_brief, town_map, town_sketch):
    direct = brief(town_map, **town_sketch.point(300, 300)._asdict(), distance_m=300, population="none")
    assert town_brief["brief"] == direct.to_dict()
    assert town_brief["brief"]["poi_by_category"] == {"cafe": 4, "supermarket": 1}


@pytest.mark.parametrize(("format", "holds"), [("html", "<svg"), ("json", '"cafe": 4'), ("csv", "poi_total")])
def test_a_brief_downloads_as_an_attachment(client, town_brief, format, holds):
    response = client.get(f"/api/v1/brief/{town_brief['id']}/file", params={"format": format})
    assert holds in response.text and SCRIPT not in response.text
    assert response.headers["content-disposition"].startswith("attachment")


def test_a_name_stays_text_in_a_spreadsheet(tmp_path):
    sketch = Sketch()
    sketch.street((0, 0), (500, 0), name="=1+1")
    sketch.node((100, 5), place="city", name="=2+2")
    with serving(open_map(sketch.save(tmp_path / "map.osm"))) as client:
        key = client.post("/api/v1/brief", json=sketch.point(100, 0)._asdict()).json()["id"]
        cells = [*csv.reader(io.StringIO(client.get(f"/api/v1/brief/{key}/file?format=csv").text))][1]
    assert "'=2+2" in cells and not any(cell.startswith("=") for cell in cells)


def test_check_gives_each_claims_verdict_and_evidence(client, town_brief):
    text = "There are 4 cafés. There are 9 supermarkets. Why are there no cafés here?"
    checked = client.post("/api/v1/check", json={"brief": town_brief["brief"], "text": text}).json()
    assert [claim["verdict"] for claim in checked["claims"]] == ["supported", "contradicted"]
    assert "Market" in checked["claims"][1]["evidence"]
    assert checked["premise"] == "contradicted"


def test_a_filled_track_is_the_librarys_own_and_follows_choices(client, town_map, town_sketch, tmp_path):
    (tmp_path / "walk.csv").write_text(recorded := track_csv(town_sketch))
    fill(tmp_path / "walk.csv", town_map).write(tmp_path / "direct.csv")
    path = "/api/v1/fill/" + upload(client, recorded).json()["id"]
    filled = client.get(f"{path}/file").content
    assert filled == (tmp_path / "direct.csv").read_bytes()
    assert client.put(f"{path}/gaps/0", json={"candidate": None}).json()["tracks"][0]["gaps"][0]["status"] == "open"
    assert len(client.get(f"{path}/file").text.splitlines()) == len(recorded.splitlines()) < len(filled.splitlines())
    assert client.put(f"{path}/gaps/0", json={"candidate": 99}).status_code == 422


@pytest.mark.parametrize("name", ["../../up.csv", "C:\\rides\\up.csv", "x" * 400 + "up.csv"])
def test_an_uploads_name_is_never_a_path(client, town_sketch, name):
    shown = upload(client, track_csv(town_sketch), name).json()["name"]
    assert shown.endswith("up.csv") and len(shown) < 60 and not {"/", "\\"} & set(shown)


def test_an_unreadable_upload_is_named_without_the_servers_folders(client):
    response = upload(client, b"\0\1\2", "photo.gpx")
    assert response.status_code == 422 and response.json()["error"]["message"].startswith("photo.gpx: ")


def test_a_route_meets_a_wish_and_downloads(client, town_sketch):
    ends = {"start": town_sketch.point(0, 200)._asdict(), "end": town_sketch.point(600, 200)._asdict()}
    result = client.post("/api/v1/route", json=ends | {"prefer": "past cafés", "max_detour": 1.5}).json()
    route = result["route"]["properties"]
    assert (route["length_m"], route["shortest_length_m"]) == pytest.approx((800, 600), abs=2)
    assert "<trkpt" in client.get(f"/api/v1/route/{result['id']}/file?format=gpx").text


def test_a_point_off_the_map_is_refused_in_words(client):
    response = client.post("/api/v1/brief", json={"lat": 10, "lon": 10})
    assert (response.status_code, response.json()["error"]["code"]) == (422, "outside_map")


def test_a_conversation_streams_only_checked_words_remembers_them_and_reports_a_failure(town_map, town_brief):
    model = ScriptedModel(["There are 4 cafés. There are 9 supermarkets.", "Yes.", ModelError("It fell over.")])
    with serving(town_map, models={"m": model}) as client:

        def ask(**fields):
            body = {"question": "How many cafés are there?", "model": "m", **fields}
            return [json.loads(line) for line in client.post("/api/v1/ask/stream", json=body).iter_lines()]

        *pieces, first = ask(brief=town_brief["brief"])
        ask(after=first["answer"]["id"])
        failed = ask(after=first["answer"]["id"])
    shown = "".join(piece["text"] for piece in pieces)
    assert shown == first["answer"]["text"] == model.calls[1].messages[-2].content
    assert "4 cafés" in shown and "9 supermarkets" not in shown
    assert [(line["error"]["code"], line["error"]["message"]) for line in failed] == [("model_failed", "It fell over.")]


@pytest.mark.parametrize("path", ["ask", "ask/stream"])
def test_a_caller_who_leaves_frees_a_model_whose_server_never_answers(town_map, town_brief, path):
    with listen("127.0.0.1", 0) as silent:
        silent.settimeout(60)
        with serving(town_map, models={"m": load_model("openai:m", base_url=address_of(silent))}) as client:
            body = json.dumps({"question": "How many cafés are there?", "model": "m", "brief": town_brief["brief"]})
            head = f"POST /api/v1/{path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            with socket.create_connection(("127.0.0.1", client.base_url.port)) as caller:
                caller.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
                asked, _ = silent.accept()
            with asked:
                asked.settimeout(60)
                assert b"".join(iter(lambda: asked.recv(65536), b"")).startswith(b"POST")  # and then it was hung up on


def test_a_stuck_model_refuses_its_own_overflow_and_blocks_nobody_else(town_map, town_brief, town_sketch):
    entered, release = threading.Semaphore(0), threading.Event()

    def stuck(_):
        entered.release()
        release.wait(60)
        return "Late."

    models = {"stuck": ScriptedModel(stuck), "quick": ScriptedModel("Soon.")}
    with serving(town_map, models=models) as client, ThreadPoolExecutor(LIMITS.model_jobs) as pool:

        def ask(model):
            return client.post(
                "/api/v1/ask", json={"question": "How many cafés?", "model": model, "brief": town_brief["brief"]}
            )

        waiting = [pool.submit(ask, "stuck") for _ in range(LIMITS.model_jobs)]
        assert all(entered.acquire(timeout=60) for _ in waiting)
        refused, others = ask("stuck"), [ask("quick"), ask(None), upload(client, track_csv(town_sketch))]
        assert not any(call.done() for call in waiting)
        release.set()
        assert [call.result().json()["own_words"] for call in waiting] == ["Late."] * LIMITS.model_jobs
        assert ask("stuck").is_success
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
    assert all(response.is_success for response in others)


@pytest.mark.model
def test_a_real_model_streams_through_the_api(town_map, town_brief):
    with serving(town_map, models={"tiny": tiny_model()}) as client:
        published = ("retrieval_method", "point", "poi_by_category", "indicators")
        body = {"question": "Hello?", "model": "tiny", "brief": {key: town_brief["brief"][key] for key in published}}
        with client.stream("POST", "/api/v1/ask/stream", json=body | {"seed": 0}) as response:
            assert json.loads(next(response.iter_lines()))["text"].strip()


def test_what_was_used_longest_ago_is_dropped_by_its_real_size():
    recent = Recent("track", 2500)
    for key in "ab":
        recent.put(key, Packed.of(key * 1000))
    recent.get("a")
    recent.put("c", Packed.of("c" * 1000))
    assert recent.get("a").opened() == "a" * 1000
    with pytest.raises(HTTPException, match="Make it again"):
        recent.get("b")


def test_a_worker_that_dies_is_replaced_and_idle_ones_end(town_map, monkeypatch):
    monkeypatch.setattr(workers, "IDLE_S", 0.1)
    pool = workers.Workers(MapData(town_map), 1)
    with pytest.raises(ServiceError, match="cut off"):
        pool.run(die)
    worker = psutil.Process(pool.run(process_id))
    assert worker.pid != os.getpid() and not psutil.wait_procs([worker], timeout=30)[1]


def test_a_typed_query_gives_named_places_with_their_walks(client, town_sketch):
    body = town_sketch.point(300, 200)._asdict() | {"query": {"ask": "nearest", "kinds": ["supermarket"]}}
    (found,) = client.post("/api/v1/query", json=body).json()["places"]
    assert (found["name"], found["walk_m"]) == ("Market", pytest.approx(60, abs=1))


@pytest.fixture
def slope(town_sketch, tmp_path):
    (south, west), (north, east) = town_sketch.point(-200, -200), town_sketch.point(800, 800)
    shape = {"width": 100, "height": 100, "count": 1, "dtype": "float32", "crs": "EPSG:4326"}
    with rasterio.open(
        tmp_path / "z.tif", "w", **shape, transform=from_bounds(west, south, east, north, 100, 100)
    ) as out:
        out.write(np.tile(np.arange(100, dtype="float32"), (1, 100, 1)))  # rising by a tenth to the east
    return (str(tmp_path / "z.tif"),)


def test_a_route_has_a_climb_where_the_server_has_heights(town_map, town_sketch, slope):
    ends = {"start": town_sketch.point(0, 0)._asdict(), "end": town_sketch.point(600, 0)._asdict()}
    with serving(town_map, elevation=slope) as client:
        assert client.post("/api/v1/route", json=ends).json()["route"]["properties"]["ascent_m"] == pytest.approx(
            60, abs=3
        )


def test_walks_beyond_a_brief_count_the_climbs_that_its_own_do(client, town_map, town_sketch, slope):
    point, question = town_sketch.point(0, 0), "How far is Bar Sol from the supermarket?"
    direct = brief(town_map, **point._asdict(), population="none", elevation=slope)
    hilly, flat = (
        Conversation(each, street_map=town_map).ask(question).places[0].walk_m
        for each in (direct, brief(town_map, **point._asdict(), population="none"))
    )
    asked = {"brief": direct.to_dict(), "question": question}
    with serving(town_map, elevation=slope) as with_heights:
        assert with_heights.post("/api/v1/ask", json=asked).json()["places"][0]["walk_m"] == hilly != flat
    assert client.post("/api/v1/ask", json=asked).json()["understood"] is False  # this server has no heights
    tools = Tools(town_map, Folders([]), "none", list(slope))
    query = Query(ask="nearest", name="Bar Sol", origin={"kinds": ["supermarket"]})
    assert tools.query(tools.brief("{},{}".format(*point)).brief_id, query).places[0].walk_m == hilly


def test_refused_briefs_cost_no_conversation_its_own(client, town_brief):
    question = {"question": "How many cafés are there?"}
    first = client.post("/api/v1/ask", json=question | {"brief": town_brief["brief"]}).json()
    for number in range(8):  # more than the server keeps
        assert client.post("/api/v1/ask", json=question | {"brief": {"x": f"{number}" * 4_500_000}}).status_code == 422
    assert client.post("/api/v1/ask", json=question | {"after": first["id"]}).status_code == 200


def test_each_conversation_keeps_its_own_brief_and_a_changed_brief_is_read_anew(client, town_brief):
    def area(**body):
        return client.post("/api/v1/ask", json={"question": "What is the area of the catchment?"} | body).json()

    own = town_brief["brief"]
    other = own | {"indicators": own["indicators"] | {"catchment_area_m2": 12_345}}
    first, second = area(brief=own), area(brief=other)
    assert "12,345" in second["text"] and "12,345" not in first["text"]
    assert "12,345" in area(after=second["id"])["text"]
    assert "12,345" not in area(after=first["id"])["text"]
