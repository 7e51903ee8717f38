import os
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import settings

from groundway.cli.main import main

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # the hub's client calls home even for cached files
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _isolated_and_offline(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GROUNDWAY_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        patch.setenv("GROUNDWAY_OFFLINE", "1")
        yield


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real maps, tracks and labelled claims beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("../shared/data is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def helsinki_path():
    return Path(str(files("groundway") / "data" / "helsinki.osm.pbf"))


@dataclass
class Run:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command line in this process: `cli("fill", path, "--json")`."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Run(stopped.value.code or 0, *capsys.readouterr())

    return run


@dataclass
class Request:
    method: str
    path: str
    headers: object
    body: bytes


@pytest.fixture
def http_server():
    """Start a loopback server and get its URL. `answer(request)` returns (status, body) or (status, body, headers)."""
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def reply(self):
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, body, *headers = answer(Request(self.command, self.path, self.headers, sent))
                body = body.encode() if isinstance(body, str) else body
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **(headers[0] if headers else {})}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                if self.command != "HEAD":
                    self.wfile.write(body)

            do_GET = do_POST = do_HEAD = reply

            def log_message(self, *_):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
