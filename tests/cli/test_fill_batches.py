"""However a batch is run or interrupted, it ends in the files and the report of a serial run."""

import errno
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from groundway.repair.batches import running as fill_batch

from helpers.batch import dask_cluster, wait_until
from helpers.journeys import hide, save_csv, save_fleet, travel
from helpers.osm import Sketch

TRACKS = {
    f"van{number:02d}": hide(travel((0, row), (500, row), (500, row + 300), interval_s=2), (70 + number % 20, 120))
    for number, row in enumerate([100, 700, 300, 500] * 15)
}


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def versions(folder):
    return {path.name: path.stat().st_ino for path in Path(folder).glob("van*")}


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    for name, rows in TRACKS.items():
        save_csv(folder / "in" / f"{name}.csv", rows)
    return ["fill", str(folder / "in"), "--map", str(Sketch().grid().save(folder / "grid.osm")), "-o", "out/", "--json"]


@pytest.fixture(scope="module")
def serial(fleet, tmp_path_factory):
    folder = tmp_path_factory.mktemp("serial")
    report, _ = start(fleet, cwd=folder).communicate()
    assert [json.loads(line)["gaps"][0]["status"] for line in report.splitlines()] == ["filled"] * len(TRACKS)
    return report, contents(folder / "out")


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def start(arguments, **options):
    return psutil.Popen([sys.executable, "-m", "groundway", *arguments], stdout=subprocess.PIPE, text=True, **options)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_killed_batch_resumes_with_nothing_lost_or_doubled(cli, fleet, serial):
    run = start([*fleet, "--jobs", "2", "--summary", "summary.csv"], stderr=subprocess.DEVNULL)
    wait_until(lambda: len(versions("out")) >= 20)
    workers = run.children()
    run.kill()
    run.communicate()
    wait_until(lambda: all(map(has_ended, workers)))
    before = versions("out")
    assert workers and len(before) < len(TRACKS)
    Path("out", f".{'0' * 32}.part.csv").write_text("half a file")
    assert (cli(*fleet, "--summary", "summary.csv").out, contents("out")) == serial
    assert sorted(path.name for path in Path().iterdir()) == ["out", "summary.csv"]
    assert before.items() & versions("out").items(), "finished files are not filled again"


def test_a_dask_worker_killed_in_mid_run_changes_nothing(fleet, serial, tmp_path):
    (tmp_path / "dask").mkdir()
    with dask_cluster(tmp_path / "dask") as cluster:
        run = start([*fleet, "--scheduler", cluster.address])
        wait_until(lambda: len(versions("out")) >= 10 or run.poll() is not None)
        cluster.workers[0].kill()
        assert len(versions("out")) < len(TRACKS)
        report, _ = run.communicate(timeout=240)
    assert (run.returncode, report, contents("out")) == (0, *serial)


def test_a_full_disk_stops_the_batch_clearly_and_only_what_is_missing_or_changed_is_redone(
    cli, fleet, serial, monkeypatch
):
    path_open = Path.open

    def filling_up(path, mode="r", *arguments, **options):
        if mode == "wb" and len(versions("out")) >= 10:
            with path_open(path, mode) as file:
                file.write(b"time,lat")
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return path_open(path, mode, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", filling_up)
        run = cli(*fleet)
    assert run.code == 1 and "No space left on device" in run.err and run.err.count("Error") == 1
    assert len(contents("out")) == 10 and contents("out").items() <= serial[1].items()
    before = versions("out")
    damaged, touched, *_ = before
    Path("out", damaged).write_text("time")
    os.utime(Path(fleet[1], touched))
    assert (cli(*fleet).out, contents("out")) == serial
    assert {name for name, _ in before.items() - versions("out").items()} == {damaged, touched}


def test_one_csv_gives_the_same_whole_in_pieces_and_with_its_tracks_shared_out(cli, fleet, monkeypatch):
    arguments = [fleet[0], save_fleet(Path("fleet.csv"), dict(list(TRACKS.items())[:12])), *fleet[2:]]
    whole = cli(*arguments).out, contents("out")
    assert len(whole[0].splitlines()) == 12
    Path("out/fleet.csv").unlink()
    assert (cli(*arguments, "--jobs", 2).out, contents("out")) == whole
    Path("out/fleet.csv").unlink()
    monkeypatch.setattr(fill_batch, "PIECE_BYTES", 8000)
    monkeypatch.setattr("groundway.repair.batches.job.read_track", None)  # nothing may read it whole
    assert (cli(*arguments).out, contents("out")) == whole
