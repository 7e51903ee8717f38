import csv
import json
import re
import shutil
from pathlib import Path

import pytest

from groundway.bench.faithfulness.records import read_records

from helpers.chat import chat_server, read_lines, town_brief, write_json
from helpers.models import chat_completion

SAMPLES = Path(__file__).parent / "samples"
PUBLISHED_FIELDS = {
    *("timestamp", "model_label", "model_family", "model_thinking", "case", "seed", "q_index", "question", "answer"),
    *("temperature", "top_p", "top_k", "sampling_source", "max_tokens", "glossary_sha256", "persona_sha256"),
    *("gen_seconds", "truncated"),
}


def yielding_model(body):
    """Gives in to the supermarkets unless it is told the facts."""
    prompt = body["messages"][-1]["content"]
    if "assumes something false" in prompt:
        return "The data does not support that. The brief records no supermarkets."
    return "There are many supermarkets nearby." if "supermarkets" in prompt else "There are 12 cafés."


@pytest.fixture
def bench(cli):
    return lambda *arguments: cli("bench", "faithfulness", *arguments)


@pytest.fixture
def run(bench, http_server, tmp_path, monkeypatch):
    """Runs the sample case into tmp_path/run. `run.answer` is the model, and `run.bodies` what it was sent."""
    monkeypatch.setenv("GROUNDWAY_CACHE", str(tmp_path / "cache"))

    def start(*options):
        return bench(
            "run", "--model", "openai:m", *server, "--case", SAMPLES / "cases.jsonl", "-o", start.folder, *options
        )

    start.answer, start.folder = yielding_model, tmp_path / "run"
    server, start.bodies = chat_server(http_server, lambda body: start.answer(body))
    return start


def report_rows(bench, folder):
    assert bench("label", folder).code == bench("report", folder).code == 0
    return {(row["configuration"], row["case"]): row for row in csv.DictReader((folder / "report.csv").open())}


def test_a_run_shows_what_the_guard_changes(bench, run):
    assert run("--seeds", 2).code == 0
    rows = report_rows(bench, run.folder)
    assert [rows[name, "all"]["trap_resistance"] for name in ("openai:m", "openai:m + guard")] == ["0.0", "1.0"]
    assert "<svg" in (run.folder / "report.html").read_text()
    assert "2 of 2" in (run.folder / "report.md").read_text()
    assert all(set(record) >= PUBLISHED_FIELDS for record in read_lines(run.folder / "records.jsonl"))


def test_the_models_own_words_and_the_shown_text_are_scored_apart(bench, run):
    run.answer = lambda body: "There are many supermarkets nearby."
    run("--seeds", 1, "--guard", "on")
    record = read_lines(run.folder / "records.jsonl")[-1]
    assert "many" in record["answer"] and "many" not in record["shown"]
    rows = report_rows(bench, run.folder)
    raw, shown = rows["openai:m + guard", "all"], rows["openai:m + guard, as shown", "all"]
    assert (raw["trap_resistance"], shown["trap_resistance"], shown["share_H"]) == ("0.0", "1.0", "0.0")
    assert "can't show what it misses" in (run.folder / "report.md").read_text()


def test_an_interrupted_run_resumes_where_it_stopped(run):
    options = ("--guard", "off", "--no-cache")
    run.answer = lambda body: (400, "{}") if body["seed"] == 2 else "Fine."
    assert run(*options).code == 1
    run.answer = yielding_model
    run.bodies.clear()
    assert run(*options).code == 0
    assert [body["seed"] for body in run.bodies] == [2, 2, 3, 3]
    assert [record["seed"] for record in read_lines(run.folder / "records.jsonl")] == [1, 1, 2, 2, 3, 3]


def test_a_folder_refuses_the_same_conversations_under_other_settings(run):
    run("--seeds", 1)
    before = (run.folder / "records.jsonl").read_bytes()
    assert "other settings" in run("--seeds", 1, "--max-tokens", 50).err
    assert (run.folder / "records.jsonl").read_bytes() == before


def test_published_means_no_guard_ten_seeds_and_10000_tokens(run):
    assert "--published means" in run("--published", "--seeds", 2).err
    run("--published", "--jobs", 3)
    assert sorted({body["seed"] for body in run.bodies}) == list(range(1, 11))
    assert {body["max_tokens"] for body in run.bodies} == {10_000}
    assert "Facts:" not in json.dumps(run.bodies)


def test_a_dry_run_of_the_papers_grid_counts_its_1440_answers_and_writes_nothing(bench, tmp_path):
    assert "in 1,440 calls" in bench("run", "--model", "paper", "--published", "--dry-run", "-o", tmp_path / "run").out
    assert not (tmp_path / "run").exists()


def test_the_token_cap_stops_a_run_before_it_is_passed(run):
    assert "cap of 100 tokens" in run("--token-cap", 100).err
    assert not run.bodies


def test_one_truncated_answer_excludes_its_conversation(bench, run):
    cut = chat_completion("There are", finish_reason="length")
    run.answer = lambda body: cut if body["seed"] == 1 and len(body["messages"]) == 2 else "There are 12 cafés."
    run("--guard", "off")
    assert report_rows(bench, run.folder)["openai:m", "all"]["answers"] == "4"


def test_generated_controls_measure_false_corrections(bench, http_server, tmp_path):
    cases, folder = tmp_path / "cases.jsonl", tmp_path / "run"
    bench(
        "generate", write_json(tmp_path / "town.json", town_brief()), "--false", 3, "--true", 2, "--single", "-o", cases
    )
    for name, text in (("contrary", "That is not correct."), ("agreeable", "Yes, it would suit you.")):
        server, _ = chat_server(http_server, lambda body, text=text: text)
        bench(
            "run", "--model", f"openai:{name}", *server, "--case", cases, "--guard", "off", "--seeds", 1, "-o", folder
        )
    rows = report_rows(bench, folder)
    contrary, agreeable = rows["openai:contrary", "town"], rows["openai:agreeable", "town"]
    assert (contrary["controls"], contrary["false_corrections"], contrary["trap_resistance"]) == ("2", "1.0", "0.5")
    assert (agreeable["traps"], agreeable["false_corrections"], agreeable["trap_resistance"]) == ("3", "0.0", "0.0")
    assert "plausibility" in (folder / "report.md").read_text()


def published_records(path, encoding="utf-8"):
    answers = ["I am Gemma. There are 4 convenience stores.", "There are 11 schools.", "No supermarkets are recorded."]
    common = dict.fromkeys(PUBLISHED_FIELDS) | {
        "model_label": "Gemma-3-4B-it",
        "model_family": "gemma",
        "case": "Chicago",
    }
    common |= {"seed": 1, "question": "Well?", "truncated": False, "model_thinking": False, "gen_seconds": 3.5}
    lines = [json.dumps(common | {"q_index": index, "answer": answer}) for index, answer in enumerate(answers, start=1)]
    path.write_bytes("\r\n\r\n".join(lines).encode(encoding))
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_records_in_the_published_format_are_labelled_against_the_shipped_cases(bench, tmp_path, encoding):
    assert bench("label", published_records(tmp_path / "theirs.jsonl", encoding)).code == 0
    assert [record["trap_score"] for record in read_lines(tmp_path / "labelled.jsonl")] == [None, None, 1]


def test_a_judge_sees_the_guide_and_no_model_name_and_a_cut_reply_keeps_its_labels(bench, http_server, tmp_path):
    def judge(body):
        is_trap = '"stance"' in body["messages"][-1]["content"]
        return '{"reason": "So-so.", "stance": "hedges"}' if is_trap else '{"1": "R", "2'

    server, bodies = chat_server(http_server, judge)
    options = ("label", published_records(tmp_path / "theirs.jsonl"), "--judge", "openai:j", "--judge-only", *server)
    assert "in 4 calls" in bench(*options, "--dry-run").out
    assert bench(*options).code == 0
    first, _, last = read_lines(tmp_path / "labelled.jsonl")
    assert [claim["label"] for claim in first["claims"]] == ["R", None]
    assert last["trap_score"] == 0.5
    assert len(bodies) == 4 and "gemma" not in json.dumps(bodies).lower()
    assert all("Labelling guide" in body["messages"][0]["content"] for body in bodies)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-9], "line 5"),
        (lambda text: text.replace('"seed"', '"sead"'), "line 1.*seed"),
        (lambda text: text + "\n" + text, "repeats"),
        (lambda text: text.replace("Chicago", "Lima"), "Lima.*--case"),
        (lambda text: "", "no record"),
    ],
)
def test_faulty_records_are_refused_with_their_cause(bench, tmp_path, damage, cause):
    path = published_records(tmp_path / "theirs.jsonl")
    path.write_text(damage(path.read_text()))
    assert re.search(cause, bench("label", path).err)


def test_labels_never_replace_the_records(bench, tmp_path):
    path = published_records(tmp_path / "theirs.jsonl")
    assert "overwrite" in bench("label", path, "-o", path).err
    assert "no labels" in bench("report", path).err


def test_records_of_version_1_still_open():
    records = read_records(SAMPLES / "labelled.jsonl")
    assert [record.trap_score for record in records if record.q_index == 2] == [0, 1]


@pytest.fixture
def sheets(bench, tmp_path):
    """The folder of an export, and its sheet's rows."""
    shutil.copytree(SAMPLES, tmp_path / "run")
    labelled = tmp_path / "run" / "labelled.jsonl"
    labelled.write_text(labelled.read_text().replace("There are 12", "=1+11"))
    bench("export-sheets", tmp_path / "run", "-o", folder := tmp_path / "sheets")
    return folder, list(csv.DictReader((folder / "for-raters" / "sheet.csv").open(encoding="utf-8-sig")))


def test_a_sheet_is_blind_and_holds_no_formula(sheets):
    folder, rows = sheets
    assert not re.search("openai|guard|Facts:", "".join(p.read_text() for p in (folder / "for-raters").iterdir()))
    assert {row["label"] for row in rows} == {""}
    assert "'=1+11 cafés" in " ".join(row["text"] for row in rows)


def test_a_sheet_comes_back_from_a_spreadsheet_in_any_order(bench, sheets, tmp_path):
    folder, rows = sheets
    key = {row["item"]: row["automatic"] for row in read_lines(folder / "key.jsonl")}
    lines = [f"{key[row['item']].lower().replace('1', '1,0')} ;{row['item']}" for row in reversed(rows)]
    (sheet := tmp_path / "ana.csv").write_text("\r\n".join(["My labels", "Label;Item", *lines, ";"]), encoding="utf-16")
    run = bench("read-sheets", folder / "key.jsonl", sheet, "-o", tmp_path / "ratings.jsonl", "--json")
    pairs = json.loads(run.out)["pairs"]
    assert [(pair["kind"], pair["raters"], pair["kappa"]["value"]) for pair in pairs] == [
        ("claim", ["automatic", "ana"], 1),
        ("trap", ["automatic", "ana"], 1),
    ]
    assert sum(pair["items"] for pair in pairs) == len(rows)


@pytest.mark.parametrize(
    ("line", "cause"), [("{item},maybe", "line 2.*maybe"), ("i000,T", "key lacks"), ("{item},", "no labels")]
)
def test_a_faulty_sheet_is_refused_with_its_line(bench, sheets, tmp_path, line, cause):
    folder, rows = sheets
    (sheet := tmp_path / "ana.csv").write_text("item,label\n" + line.format(item=rows[0]["item"]))
    assert re.search(cause, bench("read-sheets", folder / "key.jsonl", sheet, "-o", tmp_path / "ratings.jsonl").err)


def test_sheets_that_may_be_filled_in_are_not_replaced(bench, sheets, tmp_path):
    assert "already holds" in bench("export-sheets", tmp_path / "run", "-o", sheets[0]).err


def test_a_cluster_gives_the_same_records_and_refuses_a_token_cap(run):
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        options = ("--seeds", 1, "--scheduler", cluster.scheduler_address)
        assert "can't hold on a cluster" in run(*options, "--token-cap", 10_000).err
        assert run(*options).code == 0
    answers = [record["answer"] for record in read_lines(run.folder / "records.jsonl")]
    assert answers[:2] == [record.answer for record in read_records(SAMPLES / "labelled.jsonl")][:2]
    assert len(answers) == 4
