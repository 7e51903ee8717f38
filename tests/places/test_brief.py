"""The JSON form of a brief."""

import json
import pickle
from pathlib import Path

import jsonschema
import pytest

from groundway.core.errors import InputError
from groundway.places.briefs.brief import Brief, read_brief
from groundway.places.briefs.schema import BriefFields, schema_text

from helpers.osm import Sketch
from helpers.places import brief_at

FROZEN = Path(__file__).parent / "brief-version-1.json"


@pytest.mark.parametrize("city", ["chicago", "paris", "hanoi"])
def test_published_files_are_read_as_they_are_and_meet_the_schema(shared_data, city):
    path = shared_data / "faithfulness" / f"{city}.brief.json"
    brief = read_brief(path)
    assert brief.to_dict() == json.loads(path.read_bytes())
    jsonschema.validate(brief.to_dict(), json.loads(schema_text()))
    assert f"{brief.residents:,}" in brief.to_text() and f"{brief.residents:,}" in brief.to_html()


def test_a_version_1_file_keeps_opening():
    brief = read_brief(FROZEN)
    jsonschema.validate(brief.to_dict(), json.loads(schema_text()))
    assert brief.to_json() == FROZEN.read_text(encoding="utf-8") and "Helsinki" in brief.title
    with pytest.raises(InputError, match="no geometry"):
        brief.features()


def test_the_schema_describes_every_field(tmp_path):
    fields = brief_at(Sketch().grid(count=3), tmp_path, 0, 0, entrances=[(48, 11.001)]).to_dict()
    jsonschema.validate(fields, json.loads(schema_text()))
    BriefFields.model_validate(fields, extra="forbid")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_a_brief_saved_by_another_editor_is_the_same(tmp_path, encoding):
    text = "\r\n" + FROZEN.read_text(encoding="utf-8").replace("\n", "\r\n")
    (tmp_path / "brief.json").write_bytes(text.encode(encoding))
    assert read_brief(tmp_path / "brief.json") == read_brief(FROZEN)


@pytest.mark.parametrize(
    "change, words",
    [
        ({"format_version": 2}, "format_version is 2"),
        ({"indicators": []}, "no indicators"),
        ({"point": {"lat": 95, "lon": 0}}, "point"),
        ({"poi_total": "many"}, "poi_total is 'many'"),
        ({"poi_by_category": {"cafe": float("nan")}}, "poi_by_category.cafe"),
        ({"nearest": {"walk_m": 3}}, "nearest.walk_m is 3"),
        ({"warnings": "x"}, "warnings"),
    ],
)
def test_a_damaged_brief_is_refused_by_its_field(change, words):
    with pytest.raises(InputError, match=words):
        Brief.from_dict(read_brief(FROZEN).to_dict() | change)


@pytest.mark.parametrize("content", [b"", b"[]", b"{}\n{}", b"\xff\xfe\x00", b"[" * 100_000, b" "], ids=len)
def test_a_file_that_is_no_brief_is_refused(tmp_path, content):
    (tmp_path / "brief.json").write_bytes(content)
    with pytest.raises(InputError, match=r"brief\.json"):
        read_brief(tmp_path / "brief.json")


def test_a_brief_cannot_be_changed_and_travels_between_processes(tmp_path):
    brief = brief_at(Sketch().grid(count=3), tmp_path, 0, 0)
    brief.to_dict()["indicators"].clear()
    copy = pickle.loads(pickle.dumps(brief))
    assert copy == brief and copy.to_dict()["indicators"] and copy.to_geojson() == brief.to_geojson()
