import io
import json

import pytest

from groundway.chat.instructions import load_glossary

from helpers.chat import FALSE_PREMISE, chat_server, town_brief, write_json
from helpers.models import TINY_MODEL
from helpers.real_models import tiny_folder


@pytest.fixture
def brief(tmp_path):
    return write_json(tmp_path / "town.json", town_brief())


def test_with_no_model_it_gives_the_premise_verdict(cli, brief):
    run = cli("ask", brief, FALSE_PREMISE, "--json")
    assert (run.code, json.loads(run.out)["premise"]) == (0, "contradicted")


def test_the_reader_sees_the_fact_and_that_something_was_removed(cli, brief, http_server):
    server, _ = chat_server(http_server, lambda body: "There are 40 cafés. There are 2 schools.")
    arguments = ("ask", brief, "How many cafés and schools are there?", "--model", "openai:m", *server)
    shown = cli(*arguments).out
    assert "12 cafés" in shown and "2 schools" in shown and "Removed" in shown and "40 cafés" not in shown
    assert 'contradicted  claim    "There are 40 cafés."' in cli(*arguments, "--explain").out


def test_no_guard_sends_the_question_as_typed(cli, brief, http_server):
    server, bodies = chat_server(http_server, lambda body: "Yes, 9 supermarkets.")
    assert (
        cli("ask", brief, FALSE_PREMISE, "--model", "openai:m", "--no-guard", *server).out == "Yes, 9 supermarkets.\n"
    )
    assert bodies[0]["messages"][-1]["content"] == FALSE_PREMISE


def test_piped_questions_are_one_conversation_that_can_be_resumed(cli, brief, http_server, tmp_path, monkeypatch):
    server, bodies = chat_server(http_server, lambda body: "Noted.")
    options = ("--model", "openai:m", *server, "--save", tmp_path / "talk.json", "--json")
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO("First?\r\n\nSecond?\n/quit\nNever?\n".encode("utf-16")))
    )
    assert len(cli("ask", brief, *options).out.splitlines()) == 2
    assert cli("ask", tmp_path / "talk.json", "Third?", *options).code == 0
    asked = [turn["content"].split("Question: ")[1].split()[0] for turn in bodies[-1]["messages"][1::2]]
    assert asked == ["First?", "Second?", "Third?"]
    assert len(json.loads((tmp_path / "talk.json").read_text())["turns"]) == 3


def test_saving_never_replaces_the_brief_or_another_conversation(cli, brief, tmp_path):
    cli("ask", brief, "Any cafés?", "--save", talk := tmp_path / "talk.json")
    for target in (brief, talk):
        before = target.read_bytes()
        assert cli("ask", brief, "Any schools?", "--save", target).code == 1
        assert target.read_bytes() == before


def test_a_point_is_briefed_from_the_map_and_the_glossary_covers_its_fields(cli, helsinki_path, tmp_path):
    options = ("--map", helsinki_path, "--distance", 300, "--save", tmp_path / "talk.json")
    run = cli("ask", "60.1699,24.9440", "How many cafés are there?", *options)
    brief = json.loads((tmp_path / "talk.json").read_text())["brief"]
    cafes = [place for place in brief["nearby"]["places"] if "cafe" in place["kinds"] and place["walk_m"] <= 300]
    assert f"There are {len(cafes)} cafés" in run.out
    explained_by_their_parts = {
        "retrieval_method",
        "location",
        "point",
        "population",
        "indicators",
        "walker",
        "scenario",
    }
    fields = {*brief, *brief["indicators"]} - explained_by_their_parts - {"format_version", "data", "start", "nearby"}
    assert [field for field in fields if f"- {field}:" not in load_glossary().text] == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--thinking"], "--model"), (["--distance", "300"], "LAT,LON"), (["--persona", "nobody"], "urban-form")],
)
def test_options_that_cannot_apply_get_one_line(cli, brief, options, cause):
    run = cli("ask", brief, "Any cafés?", *options)
    assert (run.code, run.out, run.err.count("\n")) == (1, "", 1)
    assert cause in run.err


def test_a_missing_brief_gets_one_line(cli, tmp_path):
    run = cli("ask", tmp_path / "none.json", "Any cafés?")
    assert (run.code, run.err.count("\n")) == (1, 1)
    assert "none.json" in run.err


@pytest.mark.model
def test_a_real_model_answers_under_the_guard(cli, brief):
    tiny_folder()
    run = cli("ask", brief, FALSE_PREMISE, "--model", TINY_MODEL, "--max-tokens", 8, "--seed", 1, "--json")
    answer = json.loads(run.out)
    assert answer["own_words"] and answer["prompt_tokens"] > 100
    assert "supermarket" in answer["corrections"][0]


def test_a_conversation_whose_name_starts_with_a_tilde_goes_on(cli, brief, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for place in (brief, "~talk.json"):
        assert cli("ask", place, "Any cafés?", "--save", "~talk.json").code == 0
    assert len(json.loads((tmp_path / "~talk.json").read_text())["turns"]) == 2
