import os

import pytest

from groundway.core import net
from groundway.core.csv_files import spreadsheet_text
from groundway.core.errors import InputError, MissingExtraError, ServiceError
from groundway.core.extras import require
from groundway.core.files import atomic_path, refuse_overwrite, write_atomically


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "out.txt"
    target.write_text("old")
    with pytest.raises(InputError, match="No space left"), atomic_path(target) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_input_is_protected_under_another_name(tmp_path):
    (tmp_path / "in").write_text("")
    (tmp_path / "link").symlink_to(tmp_path / "in")
    with pytest.raises(InputError, match="overwrite an input"):
        refuse_overwrite(tmp_path / "link", [None, tmp_path / "in"])


def test_formulas_stay_text():
    assert [spreadsheet_text(text) for text in ("=1+1", "@A", "Café")] == ["'=1+1", "'@A", "Café"]


def test_a_missing_extra_gives_its_install_command():
    with pytest.raises(MissingExtraError, match=r"pip install .*\[web\]"):
        require("no_such_module", extra="web")


def test_offline_allows_this_machine_only(http_server):
    url = http_server(lambda request: (200, request.headers["User-Agent"]))
    assert net.request("GET", url, service="a server").text.startswith("groundway/")
    with pytest.raises(ServiceError, match="offline"):
        net.ensure_allowed("https://maps.invalid/", "a server")


def test_a_download_that_is_cut_short_leaves_no_file(http_server, tmp_path):
    url = http_server(lambda request: (200, "half", {"Content-Length": 100}))
    with pytest.raises(ServiceError):
        net.download(url, tmp_path / "file", service="a server")
    assert not list(tmp_path.iterdir())


def test_a_write_goes_through_a_link_and_never_replaces_a_pipe(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write_atomically(tmp_path / "link", "new")
    assert (tmp_path / "real").read_text() == "new"
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="a pipe"):
        write_atomically(tmp_path / "pipe", "new")
