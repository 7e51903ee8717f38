import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from groundway.bench.recovery.cases import Selection, read_cases
from groundway.bench.recovery.records import read_run
from groundway.bench.recovery.running import Solver, run_cases
from groundway.bench.recovery.tables import estimate

from helpers.models import ScriptedModel, chat_completion
from helpers.osm import Sketch
from helpers.planning import careful_reader, write_region

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture(scope="module")
def grid_set(tmp_path_factory):
    root = tmp_path_factory.mktemp("set")
    write_region(root / "alpha", Sketch().grid())
    write_region(root / "beta", Sketch(-33.9, 151.2).grid())
    return root


@pytest.fixture
def bench(cli):
    return lambda *arguments: cli("bench", "recovery", *arguments)


@pytest.fixture
def with_model(bench, grid_set, http_server, tmp_path):
    """Run two-stage against a server. `answer(number)` gives the reply to each request, counted from 1."""
    state = {"asked": 0}

    def serve(request):
        state["asked"] += 1
        return state["answer"](state["asked"])

    url = http_server(serve)

    def run(answer, *options):
        state.update(asked=0, answer=answer)
        model = ["--method", "two-stage", "--model", f"openai:{tmp_path.name}", "--base-url", url]
        return bench("run", grid_set, *model, "-o", tmp_path / "run.jsonl", *options), state["asked"]

    return run


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_method_can_reach_no_hidden_point(grid_set):
    gap, truth = read_cases(grid_set)[0].split_trace()
    arrays = [array for side in (gap.before, gap.after) for array in vars(side).values()]
    assert all(array.base is None for array in arrays)
    assert not np.isin(truth.time_s[1:-1], np.concatenate(arrays)).any()
    assert (gap.length_m, gap.history) == (None, ())


def test_a_smaller_sample_is_part_of_a_larger_one(shared_data):
    def ids(**selection):
        return [case.row.id for case in read_cases(shared_data / "tracks", Selection(**selection))]

    assert len(ids()) == 773
    assert ids(sample=5) == ids(sample=20)[:5] != ids(sample=5, seed=1)


def test_a_careful_reader_of_the_prompts_scores_near_shortest(shared_data, tmp_path):
    cases = read_cases(shared_data / "tracks", Selection(only="^(maribor|chicago|london|world-0.)/", sample=40))
    model = ScriptedModel(careful_reader)
    reader = run_cases(cases, Solver("two-stage", model), tmp_path / "reader.jsonl")
    shortest = run_cases(cases, Solver("shortest"), tmp_path / "shortest.jsonl")
    assert estimate(reader.records, "dense_pot").mean > estimate(shortest.records, "dense_pot").mean - 5
    limits = [schema["steps"] for call in model.calls if "steps" in (schema := call.schema["properties"])]
    steps = [record.plan["steps"] for record in reader.records]
    assert all(count <= limit["maxItems"] for count, limit in zip(steps, limits, strict=True))
    assert (reader.header.had_length, shortest.header.had_length) == (True, False)


def test_failed_cases_are_scored_and_only_they_are_tried_again(with_model, tmp_path):
    refusal = 400, json.dumps({"error": {"message": "too long"}})
    run, _ = with_model(lambda number: refusal if number == 2 else chat_completion("{"), "--no-cache")
    records = read_run(tmp_path / "run.jsonl").records
    assert run.code == 0
    assert [record.status for record in records] == ["open", "failed", "open", "open"]
    assert records[1].scores.dense_pot == pytest.approx(records[0].scores.dense_pot, abs=1)
    assert records[1].calls[0].error
    call = records[0].calls[0]
    assert (call.reply, call.prompt_tokens, call.output_tokens, records[0].faults) == ("{", 11, 3, {"broken_json": 1})
    assert "m travelled" in call.messages[1]["content"]
    assert with_model(lambda _: chat_completion("{"), "--no-cache")[1] == 1
    assert not (tmp_path / "run.jsonl.journal").exists()


def test_replies_are_cached_across_runs(with_model):
    assert with_model(lambda _: chat_completion("{"), "--jobs", 3)[1] == 4
    assert with_model(lambda _: chat_completion("{"), "--jobs", 3)[1] == 0


def test_the_token_cap_stops_a_run_without_failing_its_cases(with_model, tmp_path):
    run, asked = with_model(lambda _: chat_completion("{"), "--token-cap", 10)
    assert (run.code, asked) == (1, 0)
    assert "cap of 10 tokens" in run.err
    assert not (tmp_path / "run.jsonl").exists()


def test_a_run_in_which_every_case_fails_exits_1(with_model):
    run, _ = with_model(lambda _: (400, "{}"))
    assert run.code == 1
    assert "Every case failed" in run.err


def test_worker_processes_give_the_same_scores(bench, grid_set, tmp_path):
    for jobs in (1, 2):
        assert (
            bench("run", grid_set, "--method", "shortest", "--jobs", jobs, "-o", tmp_path / f"{jobs}.jsonl").code == 0
        )
    one, two = ([r.scores for r in read_run(tmp_path / f"{jobs}.jsonl").records] for jobs in (1, 2))
    assert one == two


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_another_systems_predictions_are_scored(bench, grid_set, tmp_path, encoding):
    bench("export", grid_set, "-o", tmp_path / "inputs.jsonl")
    inputs = [json.loads(line) for line in (tmp_path / "inputs.jsonl").read_text().splitlines()]
    assert (len(inputs[0]["before"]), inputs[0]["length_m"]) == (36, None)
    corner = [inputs[0]["before"][-1][0], inputs[0]["after"][0][1]]
    answers = zip([case["id"] for case in inputs[:3]] + ["stray"], [[corner], [], [[91, 0]], []], strict=True)
    text = "\r\n\r\n".join(json.dumps({"id": case, "points": points}) for case, points in answers)
    (tmp_path / "theirs.jsonl").write_bytes(text.encode(encoding))
    run = bench("score", grid_set, tmp_path / "theirs.jsonl", "-o", tmp_path / "run.jsonl")
    records = read_run(tmp_path / "run.jsonl").records
    assert [record.status for record in records] == ["filled", "open", "failed", "failed"]
    assert records[0].scores.dense_pot == 100
    assert "stray" in run.err


def test_the_report_holds_every_table_and_a_map_of_each_case(bench, grid_set, tmp_path):
    paths = [tmp_path / "linear.jsonl", tmp_path / "reader.jsonl"]
    run_cases(read_cases(grid_set), Solver("linear"), paths[0], label="=<script>line")
    reader = run_cases(read_cases(grid_set)[:3], Solver("two-stage", ScriptedModel(careful_reader)), paths[1])
    out = tmp_path / "report"
    assert bench("report", *paths, "--cases", grid_set, "--cutoff", "2025-01-01", "-o", out).code == 0
    assert [row["Told the length"] for row in rows(out / "summary.csv")] == ["no", "yes"]
    assert rows(out / "summary.csv")[0]["Method"].startswith("'=")
    gain = np.mean(
        [
            a.scores.dense_pot - b.scores.dense_pot
            for a, b in zip(reader.records, read_run(paths[0]).records, strict=False)
        ]
    )
    assert rows(out / "differences.csv")[0]["Dense PoT"].lstrip("'").startswith(f"{gain:.1f} (")
    assert {row["World region"] for row in rows(out / "world-region.csv")} == {"Europe", "Oceania"}
    assert float(rows(out / "stages.csv")[0]["Plans connected %"]) == 100
    assert {row["Verdict"] for row in rows(out / "cutoff.csv")} == {"too few cases"}
    assert "different cases" in (out / "report.md").read_text(encoding="utf-8")
    pages = {path.name: path.read_text(encoding="utf-8") for path in out.rglob("*.html")}
    assert "<svg" in pages["report.html"]
    assert not any("<script>line" in page for page in pages.values())
    assert [f'href="{name}"' in pages["index.html"] for name in pages if name[0].isdigit()] == [True] * 4
    bench("report", *paths, "--common", "--no-maps", "-o", tmp_path / "common")
    assert [row["Cases"] for row in rows(tmp_path / "common" / "summary.csv")] == ["3", "3"]


def test_a_score_that_is_no_number_is_refused_and_never_averaged(bench, tmp_path):
    header, record, *_ = map(json.loads, (SAMPLES / "run-v1.jsonl").read_text(encoding="utf-8").splitlines())
    record["scores"]["dense_pot"] = float("nan")
    (tmp_path / "run.jsonl").write_text(f"{json.dumps(header)}\n{json.dumps(record)}\n")
    refused = bench("report", tmp_path / "run.jsonl", "-o", tmp_path / "report")
    assert refused.code == 1 and "line 2" in refused.err and "dense_pot" in refused.err


def test_the_dry_run_sizes_every_context(bench, grid_set):
    lines = [line.rsplit(maxsplit=3) for line in bench("prompts", grid_set, "--sample", 1).out.splitlines()[1:]]
    means = {name: int(mean) for name, _, mean, _ in lines}
    assert len(means) == 8
    assert means["two-stage, no-network"] < means["two-stage, topology"] < means["two-stage, adjacency"]
    assert means["two-stage, adjacency"] < means["two-stage, raw"]


def test_files_of_the_first_version_still_open(bench, tmp_path):
    assert read_run(SAMPLES / "run-v1.jsonl").records[0].calls[0].reply
    assert bench("report", SAMPLES / "run-v1.jsonl", "-o", tmp_path / "report").code == 0
    assert bench("run", SAMPLES / "set-v1", "--method", "linear", "-o", tmp_path / "run.jsonl").code == 0


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda text: text + "{broken", [], "is not JSON from line 3"),
        (lambda text: text.replace('"end": 65', '"end": 6500'), [], "hides no points"),
        (lambda text: text + text, [], "have the id"),
        (lambda text: text.replace('{"id"', '{"format_version": 2, "id"'), [], "format_version"),
        (lambda text: text.replace("0.csv", "lost.csv"), [], "lost.csv"),
        (lambda text: text.replace("traces/", "../traces/"), [], "inside its region"),
        (lambda text: "", [], "holds no cases.jsonl"),
        (str, ["--only", "("], "regular expression"),
        (str, ["--split", "test"], "None of the 2 cases"),
        (str, ["--max-roads", "3"], "None of the 2 cases"),
        (str, ["--context", "raw"], "takes no context"),
    ],
)
def test_bad_input_gets_one_line(bench, grid_set, tmp_path, change, options, message):
    listing = shutil.copytree(grid_set / "alpha", tmp_path / "alpha") / "cases.jsonl"
    listing.write_text(change(listing.read_text()))
    run = bench("run", listing.parent, "--method", "linear", "-o", tmp_path / "run.jsonl", *options)
    assert (run.code, len(run.err.splitlines())) == (1, 1)
    assert message in run.err


def test_no_output_lands_on_an_input(bench, grid_set):
    listing = grid_set / "alpha" / "cases.jsonl"
    assert "overwrite" in bench("run", grid_set, "--method", "linear", "-o", listing).err
    assert "overwrite" in bench("export", grid_set, "-o", listing).err
    assert "is not a run" in bench("report", listing, "-o", grid_set / "report").err
