import json
import re
import subprocess
import sys

import pytest

import groundway as gw

from helpers.models import TINY_MODEL
from helpers.real_models import tiny_folder


def test_the_demo_fills_a_gap_briefs_a_place_and_draws_both(cli, tmp_path):
    run = cli("demo", "-o", tmp_path)
    assert run.code == 0
    assert "simulated" in run.out and "Filled 1 of 1 gap" in run.out and "contradicted" in run.out
    assert "The nearest pharmacy is Kluuvin Apteekki" in run.out and not re.search(
        r"`\w+`|\w_\w|\w=\w", run.out.split("Wrote")[0]
    )
    brief = json.loads((tmp_path / "brief.json").read_text())
    assert brief["poi_total"] > 100 and brief["population"]["residents"] is None
    assert gw.read_track(tmp_path / "simulated-walk-filled.gpx").tracks[0].filled.sum() > 20
    page = (tmp_path / "map.html").read_text()
    assert all(word in page for word in ("inferred", "catchment", "OpenStreetMap"))


@pytest.mark.model
def test_the_demo_asks_a_real_model(cli, tmp_path):
    tiny_folder()
    with_model = cli("demo", "-o", tmp_path, "--model", TINY_MODEL, "--max-tokens", 12)
    assert with_model.code == 0
    assert with_model.out != cli("demo", "-o", tmp_path).out


def test_help_imports_nothing_heavy():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "groundway", "--help"], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "typer" in imported and "fill" in run.stdout
    assert not imported & {"numpy", "scipy", "shapely", "pydantic", "httpx", "torch", "pandas"}
