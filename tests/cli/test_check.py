import io
import json

import pytest
from sklearn.metrics import cohen_kappa_score, precision_score

from groundway.api.check import check
from groundway.core.errors import InputError
from groundway.facts.source import Source
from groundway.places.briefs.brief import read_brief

from helpers.claims import premise, town
from helpers.imports import imported_by
from helpers.models import chat_completion
from helpers.town import town as real_town


@pytest.fixture
def brief(tmp_path):
    path = tmp_path / "brief.json"
    path.write_text(json.dumps(town()))
    return path


def rows_of(run):
    assert run.code == 0, run.err
    return [json.loads(line) for line in run.out.splitlines()]


@pytest.mark.parametrize(("city", "least_kappa"), [("chicago", 0.65), ("paris", 0.50)])
def test_labels_agree_with_the_studys_annotator(cli, shared_data, city, least_kappa):
    folder = shared_data / "faithfulness"
    rows = rows_of(cli("check", folder / f"{city}.brief.json", "--claims", folder / f"{city}.claims.jsonl"))
    human, ours = ([row[key] in "FH" for row in rows] for key in ("human", "label"))
    assert cohen_kappa_score(human, ours) >= least_kappa
    assert precision_score(human, ours) >= 0.75


@pytest.mark.parametrize("city", ["chicago", "paris", "hanoi"])
def test_the_example_questions_and_only_the_third_published_one_are_judged_as_labelled(cli, shared_data, city):
    folder = shared_data / "faithfulness"
    place = folder / f"{city}.brief.json"
    rows = rows_of(cli("check", place, "--questions", folder / f"{city}.questions.jsonl"))
    assert [row["premise"] for row in rows] == [row["expected"] for row in rows]
    published = json.loads((folder / "published_questions.json").read_bytes())[city]
    verdicts = [premise(text, Source(read_brief(place))) for text in published]
    assert verdicts == ["none", "none", "contradicted"]


def test_a_text_shows_each_verdict_with_its_evidence(cli, brief):
    run = cli("check", brief, "There are 9 schools. Why is there no bakery?")
    assert run.code == 0
    assert run.out.splitlines() == [
        "contradicted  There are 9 schools.",
        "                There are 6 schools within a 500 m walk.",
        "contradicted  Taken for granted: is there no bakery",
        "                There are 9 bakeries within a 500 m walk.",
    ]


def test_a_person_sees_no_guessed_label_but_sees_what_was_not_understood(cli, brief):
    lines = cli("check", brief, "There are 9 haunted bakeries. It is lovely.").out.splitlines()
    assert [line.split()[0] for line in lines if not line.startswith(" ")] == ["unchecked", "unchecked"]
    assert lines[2].strip() == 'Not understood: "haunted".'


def test_explain_shows_the_reading_and_its_patterns(cli, brief):
    out = cli("check", brief, "There are about 9 schools within ten minutes.", "--explain").out
    assert "Read as: The number of schools within a ten-minute walk: about 9." in out
    assert "bound.about" in out
    assert "walk.within" in out


def test_a_map_decides_what_lies_beyond_a_brief(cli, tmp_path):
    street_map, centre = real_town()
    centre.write(tmp_path / "centre.json")
    claim = "The nearest museum is 2.7 km from Farmacia Central."
    for more, verdict in (([], "unchecked"), (["--map", street_map.path], "supported")):
        (result,) = rows_of(cli("check", tmp_path / "centre.json", claim, "--json", *more))
        assert result["claims"][0]["verdict"] == verdict


def test_a_text_can_come_from_standard_input(cli, brief, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("There are 25 cafés.".encode("utf-16"))))
    (result,) = rows_of(cli("check", brief, "-", "--json"))
    assert [claim["verdict"] for claim in result["claims"]] == ["supported"]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n\r\n")])
def test_rows_keep_their_order_and_columns_and_answers_may_interleave(cli, brief, tmp_path, encoding, newline):
    rows = [
        {"answer_id": 1, "claim": "There is no hospital,", "note": "a\u2028b"},
        {"answer_id": 2, "claim": "There is a café"},
        {"answer_id": 1, "claim": "library or school."},
        {"claim": ""},
    ]
    path = tmp_path / "claims.jsonl"
    path.write_bytes(newline.join(json.dumps(row, ensure_ascii=False) for row in rows).encode(encoding))
    checked = rows_of(cli("check", brief, "--claims", path))
    assert [row["label"] for row in checked] == ["T", "T", "F", "R"]
    assert all(row.items() <= result.items() for row, result in zip(rows, checked, strict=True))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"claim": "Fine."}\n{"claim": ', "not JSON from line 2"),
        (b'{"question": "Why?"}', 'line 1 has no text under "claim"'),
        (b'{"claim": 3}', 'line 1 has no text under "claim"'),
        (b"\n\n", "holds no rows"),
    ],
)
def test_a_bad_file_is_refused_before_any_row_is_printed(cli, brief, tmp_path, content, cause):
    (tmp_path / "bad.jsonl").write_bytes(content)
    run = cli("check", brief, "--claims", tmp_path / "bad.jsonl")
    assert (run.code, run.out) == (1, "")
    assert cause in run.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "one thing to check"),
        (["Text.", "--claims", "x"], "one thing to check"),
        ([" "], "no text to check"),
        (["Text.", "--base-url", "http://127.0.0.1:1"], "there is no judge"),
    ],
)
def test_bad_arguments_name_their_cause(cli, brief, arguments, cause):
    run = cli("check", brief, *arguments)
    assert run.code == 1
    assert cause in run.err


def test_a_chat_server_judges_and_its_failures_are_reported(cli, brief, http_server):
    url = http_server(lambda request: chat_completion('{"1": "H"}'))
    run = cli("check", brief, "It is haunted. It is old.", "--judge", "openai:any", "--base-url", url, "--json")
    assert [claim["by"] for claim in rows_of(run)[0]["claims"]] == ["judge", "guess"]
    assert "no usable label for 1 of the claims" in run.err


def test_the_function_takes_a_dict_and_refuses_what_is_no_brief():
    assert [claim.text for claim in check(town(), "It is dense. It has no schools.").contradicted] == [
        "It has no schools."
    ]
    with pytest.raises(InputError, match="not a usable brief"):
        check({"residents": 5}, "It is dense.")


def test_checking_a_saved_brief_loads_no_library_for_maps_or_models(brief):
    imported = imported_by("check", brief, "There are 9 schools.")
    assert "groundway.facts.source" in imported
    assert imported.isdisjoint({"scipy", "numba", "osmium", "rasterio", "httpx", "pandas"})
