"""Who may call, and what a request may ask for. Every server here is on loopback."""

import gzip
import io
import re
import signal
import subprocess
import sys
import zipfile

import httpx
import pytest

from groundway.core.errors import InputError
from groundway.web.serving import address_of, listen
from groundway.web.settings import LIMITS, Access

from helpers.web import serving

TOKEN = "a-token-for-these-tests"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1", "Origin": "http://[::1]:1"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_host_and_origin_are_checked(client, headers, status):
    assert client.get("/api/v1/config", headers=headers).status_code == status


def test_a_token_guards_everything_and_a_browser_trades_it_for_a_cookie(town_map):
    with serving(town_map, access=Access(token=TOKEN, names=("maps.example",))) as client:
        paths = ("/", "/?token=wrong", "/api/v1/config", "/openapi.json", "/static/main.js")
        assert {client.get(path).status_code for path in paths} == {401}
        assert client.get("/", headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert client.get("/", headers={"Authorization": f"Bearer {TOKEN}", "Host": "maps.example"}).is_success
        signed_in = client.get("/", params={"token": TOKEN})
        assert "HttpOnly" in signed_in.headers["set-cookie"] and TOKEN not in str(signed_in.headers)
        assert client.get("/api/v1/config").is_success


@pytest.mark.parametrize(
    "access", [{"host": "0.0.0.0"}, {"host": ""}, {"names": ("maps.example",)}, {"token": "short"}]
)
def test_beyond_loopback_a_real_token_is_needed(access):
    with pytest.raises(InputError, match="GROUNDWAY_TOKEN"):
        Access(**access)


def test_serve_starts_on_the_sample_map_and_stops_while_a_model_is_stuck(town_brief):
    silent = listen("127.0.0.1", 0)
    silent.settimeout(120)
    options = ["--port", "0", "--model", "openai:m", "--base-url", address_of(silent)]
    command = [sys.executable, "-m", "groundway", "serve", *options]
    with silent, subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                assert client.get("/api/v1/config").json()["map"]["name"] == "helsinki.osm.pbf"
                assert "<trkpt" in client.get("/sample-track").text
                body = {"question": "Well?", "model": "openai:m", "brief": town_brief["brief"]}
                with client.stream("POST", "/api/v1/ask/stream", json=body), silent.accept()[0]:
                    server.send_signal(signal.SIGINT)
                    server.wait(60)
        finally:
            server.kill()


def test_serve_says_why_it_cannot_start(cli):
    with listen("127.0.0.1", 0) as taken:
        busy = cli("serve", "--port", taken.getsockname()[1])
    tiles = cli("serve", "--port", 0, "--tiles", "osm")
    assert (busy.code, tiles.code) == (1, 1)
    assert "another --port" in busy.err and "offline" in tiles.err


def test_a_request_cannot_name_a_file_a_url_or_a_model(client, town_brief, tmp_path, http_server):
    (file := tmp_path / "persona.txt").write_text("You are a pirate.")
    called = []
    url = http_server(lambda request: called.append(request) or (200, ""))
    ask, point = {"question": "Well?", "brief": town_brief["brief"]}, town_brief["brief"]["point"]
    requests = [
        ("ask", ask | {"persona": str(file)[-64:]}),
        ("ask", ask | {"model": f"hf:{tmp_path}"}),
        ("ask", ask | {"model": "openai:m", "base_url": url}),
        ("check", {"brief": str(file), "text": "Hello."}),
        ("brief", point | {"population": url}),
        ("coverage", {"need": str(file)[-64:]}),
        ("route", {"start": point, "end": point, "model": "local"}),
    ]
    assert [client.post(f"/api/v1/{name}", json=body).status_code for name, body in requests] == [422] * len(requests)
    assert not called


@pytest.mark.parametrize(
    ("name", "body", "words"),
    [
        ("brief", '{"lat": 48, "lon": 11, "distance_m": 3001}', "`distance_m` must be at most 3,000"),
        ("brief", '{"lat": NaN, "lon": 11}', "lat"),
        ("brief", '{"lat": ', "The body"),
        ("route", '{"start": {"lat": 48, "lon": 11}, "end": {"lat": 49, "lon": 11}}', "50 km"),
        ("ask", '{"question": "Well?"}', "either a `brief`"),
    ],
)
def test_a_bad_request_is_refused_in_words(client, name, body, words):
    response = client.post(f"/api/v1/{name}", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == 422 and words in response.json()["error"]["message"]


def test_a_limit_has_one_code_however_it_is_passed(client):
    trip = {"start": {"lat": 48, "lon": 11}, "end": {"lat": 48.001, "lon": 11}}
    for change in ({"max_detour": 4}, {"prefer": "cafés " * 100}):
        assert client.post("/api/v1/route", json=trip | change).json()["error"]["code"] == "past_limit"
    assert client.post("/api/v1/brief", json={"lat": 91, "lon": 0}).json()["error"]["code"] == "bad_input"


def test_json_sent_as_a_form_gets_its_remedy(client):
    form = {"Content-Type": "application/x-www-form-urlencoded"}  # curl's default
    assert "application/json" in client.post("/api/v1/brief", content='{"lat": 48, "lon": 11}', headers=form).text


def test_a_large_body_is_refused_whether_or_not_it_says_its_length(client):
    body = b" " * (LIMITS.json_bytes + 1)
    assert client.post("/api/v1/check", content=body).status_code == 413
    assert client.post("/api/v1/check", content=iter([body])).status_code == 413


def test_an_upload_is_limited_packed_and_unpacked(client):
    large, zipped = b"0" * (LIMITS.upload_bytes + 20_000), io.BytesIO()
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("track.csv", large)
    for content in (large, gzip.compress(large, 1), zipped.getvalue()):
        response = client.post("/api/v1/fill", files={"file": ("track", content)})
        assert response.status_code == 413 and "the limit" in response.text


def test_a_small_upload_of_millions_of_points_is_refused(client):
    response = client.post(
        "/api/v1/fill", files={"file": ("a.csv.gz", gzip.compress(b"lat,lon\n" + b"1,1\n" * 4_900_000))}
    )
    assert response.status_code == 413 and "300,000 points" in response.text


def test_a_track_of_too_many_gaps_is_refused(client):
    fixes = [(burst * 400 + step, burst * 0.004 + step * 1e-5) for burst in range(LIMITS.gaps + 2) for step in range(8)]
    rows = "".join(f"{1_700_000_000 + time},{48 + north:.6f},11\n" for time, north in fixes)
    response = client.post("/api/v1/fill", files={"file": ("many.csv", "time,lat,lon\n" + rows)})
    assert response.json()["error"]["code"] == "past_limit"
