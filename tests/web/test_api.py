import csv
import io
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.exceptions import HTTPException

from groundway.api.brief import brief
from groundway.api.fill import fill
from groundway.core.errors import ModelError
from groundway.maps.sources import open_map
from groundway.models.chat import Reply
from groundway.web.recent import Shelf
from groundway.web.settings import LIMITS

from helpers.models import ScriptedModel
from helpers.osm import Sketch
from helpers.real_models import tiny_model
from helpers.web import SCRIPT, serving, track_csv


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


def test_check_gives_each_claims_verdict_and_field(client, town_brief):
    text = "There are 4 cafés. There are 9 supermarkets. Why are there no cafés here?"
    checked = client.post("/api/v1/check", json={"brief": town_brief["brief"], "text": text}).json()
    assert [(claim["verdict"], claim["field"]) for claim in checked["claims"]] == [
        ("supported", "poi_by_category.cafe"),
        ("contradicted", "poi_by_category.supermarket"),
    ]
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


def test_a_conversation_streams_remembers_and_reports_a_failure(town_map, town_brief):
    model = ScriptedModel(["There are 4 cafés.", "Yes.", ModelError("It fell over.")])
    with serving(town_map, models={"m": model}) as client:

        def ask(**fields):
            response = client.post("/api/v1/ask/stream", json={"question": "Cafés?", "model": "m", **fields})
            return [json.loads(line) for line in response.iter_lines()]

        *pieces, first = ask(brief=town_brief["brief"])
        ask(after=first["answer"]["id"])
        failed = ask(after=first["answer"]["id"])
    assert [piece["text"] for piece in pieces] == ["There", " are", " 4", " cafés."]
    assert first["answer"]["claims"][0]["verdict"] == "supported"
    assert model.calls[1].messages[-2].content == "There are 4 cafés."
    assert failed == [{"error": {"code": "model_failed", "message": "It fell over."}}]


def test_a_reader_who_leaves_stops_the_model(town_map, town_brief):
    stopped = threading.Event()

    class Endless(ScriptedModel):
        def reply(self, messages, *, on_text, **_):
            try:
                for _ in range(3000):
                    on_text("word ")
                    time.sleep(0.01)
            except Exception:
                stopped.set()
                raise
            return Reply("word")

    with serving(town_map, models={"m": Endless([])}) as client:
        body = {"question": "Go on", "model": "m", "brief": town_brief["brief"]}
        with client.stream("POST", "/api/v1/ask/stream", json=body) as response:
            assert json.loads(next(response.iter_lines())) == {"text": "word "}
        assert stopped.wait(30)


def test_a_stuck_model_refuses_its_own_overflow_and_blocks_nobody_else(town_map, town_brief, town_sketch):
    entered, release = threading.Semaphore(0), threading.Event()

    def stuck(_):
        entered.release()
        release.wait(60)
        return "Late."

    models = {"stuck": ScriptedModel(stuck), "quick": ScriptedModel("Soon.")}
    with serving(town_map, models=models) as client, ThreadPoolExecutor(LIMITS.model_jobs) as pool:

        def ask(model):
            return client.post("/api/v1/ask", json={"question": "Well?", "model": model, "brief": town_brief["brief"]})

        waiting = [pool.submit(ask, "stuck") for _ in range(LIMITS.model_jobs)]
        assert all(entered.acquire(timeout=60) for _ in waiting)
        refused, others = ask("stuck"), [ask("quick"), ask(None), upload(client, track_csv(town_sketch))]
        assert not any(call.done() for call in waiting)
        release.set()
        assert [call.result().json()["text"] for call in waiting] == ["Late."] * LIMITS.model_jobs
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


def test_the_shelf_drops_what_was_used_longest_ago():
    shelf = Shelf("track", 5)
    first, second = shelf.put("a", weight=2), shelf.put("b", weight=2)
    shelf.get(first)
    shelf.put("c", weight=2)
    assert shelf.get(first) == "a"
    with pytest.raises(HTTPException, match="Make it again"):
        shelf.get(second)
