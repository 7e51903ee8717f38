"""The promise is to programs that follow the docs, so the docs' own examples are run."""

import inspect
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
import typer

import groundway as gw
from groundway.cli.main import app

from helpers.models import ScriptedModel

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The Python of release 0.1.0's README, which must go on working whatever today's says.
FIRST_RELEASE = """
city = gw.open_map("monaco.osm.pbf")
gw.fill(gw.read_track("ride.gpx"), city).write("whole.gpx")
brief = gw.brief(city, lat=43.7384, lon=7.4246, distance_m=800)
answer = gw.Conversation(brief, model=gw.load_model("local")).ask("Is it quiet?")
answer.text, answer.claims, answer.premises
walk = gw.route(city, (43.7384, 7.4246), (43.7311, 7.4197), prefer="by the water, away from traffic")
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.fixture
def readers_folder(shared_data, tmp_path, monkeypatch):
    """The files that the examples name. The ride is a route, a fix every 5 s, less its middle."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(gw, "load_model", lambda *_, **__: ScriptedModel("It is as the map says."))
    shutil.copy(shared_data / "places/monaco/map.osm.pbf", "monaco.osm.pbf")
    shutil.copy(shared_data / "places/monaco/population.tif", "population.tif")
    shutil.copy(shared_data / "elevation/N43E007.hgt.zip", ".")
    line = gw.route(gw.open_map("monaco.osm.pbf"), (43.7311, 7.4197), (43.7440, 7.4300), activity="cycling").points
    fixes = [
        f'<trkpt lat="{lat}" lon="{lon}"><time>2024-05-01T10:{step // 20:02}:{step % 20 * 3:02}Z</time></trkpt>'
        for step, (lat, lon) in enumerate(line)
        if not 60 < step < 100
    ]
    Path("ride.gpx").write_text(f"<gpx><trk><trkseg>{''.join(fixes)}</trkseg></trk></gpx>")


@pages_with("python")
def test_a_pages_python_runs(page, readers_folder):
    exec("\n".join(blocks(page, "python")), {"gw": gw})


def test_the_first_releases_example_still_runs(readers_folder):
    exec(FIRST_RELEASE, names := {"gw": gw})
    assert names["walk"].length_m > 1000 and gw.read_track("whole.gpx").tracks[0].filled.any()


@pages_with("sh")
def test_a_pages_commands_and_flags_exist(page):
    for line in re.findall(r"^groundway (.*)", "\n".join(blocks(page, "sh")).replace("\\\n", " "), re.MULTILINE):
        command, words = typer.main.get_command(app), shlex.split(line, comments=True)
        while hasattr(command, "list_commands") and not words[0].startswith("-"):
            command = command.get_command(None, words.pop(0))
            assert command, line
        flags = {"--offline", "--help", *(flag for each in command.params for flag in each.opts + each.secondary_opts)}
        assert {word.partition("=")[0] for word in words if re.match("--?[a-z]", word)} <= flags, line


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles], target


@pytest.mark.parametrize("name", gw.__all__)
def test_a_public_name_is_documented(name):
    value = getattr(gw, name)
    assert value.__doc__ and not value.__doc__.startswith(f"{name}(")  # as a dataclass writes for itself
    if inspect.isfunction(value):
        assert [each for each in inspect.signature(value).parameters if f"{each}:" not in value.__doc__] == []
        assert "Returns:" in value.__doc__


def test_the_reference_page_is_current():
    script = runpy.run_path(str(ROOT / "docs/make_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["reference"](), "run docs/make_reference.py"
