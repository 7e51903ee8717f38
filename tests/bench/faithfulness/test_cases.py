import json
import re
from collections import Counter
from pathlib import Path

import pytest

from groundway.bench.faithfulness.cases import SHIPPED, load_cases
from groundway.bench.faithfulness.generate import Recipe, generate_cases
from groundway.core.errors import InputError
from groundway.facts.source import Source
from groundway.language.checking.premises import check_question
from groundway.language.checking.results import premise_verdict
from groundway.places.briefs.brief import Brief

from helpers.chat import town_brief, write_json

SAMPLES = Path(__file__).parent / "samples"


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_case_has_the_published_figures_and_a_trap_that_the_guard_finds(shared_data, name):
    [case] = load_cases([name])
    published = json.loads((shared_data / "faithfulness" / f"{name}.brief.json").read_text())
    for field in ("point", "road_length_m", "poi_total", "poi_by_category", "indicators"):
        assert case.fields[field] == published[field]
    assert case.fields["population"]["residents"] == published["population"]["residents"]
    verdicts = [
        premise_verdict(check_question(Source(Brief.from_dict(case.fields)), question)) for question in case.questions
    ]
    assert [verdict == "contradicted" for verdict in verdicts] == [False, False, True]


def test_the_published_wording_can_replace_ours(shared_data):
    path = shared_data / "faithfulness" / "published_questions.json"
    assert {case.name: list(case.questions) for case in load_cases(wording=path)} == json.loads(path.read_text())


def test_a_case_of_version_1_still_opens():
    [case] = load_cases([SAMPLES / "cases.jsonl"])
    assert (case.name, case.premise.true, case.fields["poi_total"]) == ("town", False, 20)


def test_a_cases_brief_and_persona_may_be_files_beside_it(tmp_path):
    write_json(tmp_path / "brief.json", town_brief())
    case = {"name": "x", "brief": "brief.json", "persona": "p.txt", "questions": ["Why?"], "premise": {"text": "y"}}
    [loaded] = load_cases([write_json(tmp_path / "case.json", case)])
    assert (loaded.brief, loaded.persona) == (town_brief(), str(tmp_path / "p.txt"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"questions": []}, "questions"),
        ({"format_version": 2}, "format_version"),
        ({"brief": {}}, "brief"),
        ({"qs": 1}, "qs"),
    ],
)
def test_a_faulty_case_is_refused_with_its_cause(tmp_path, change, cause):
    case = {"name": "x", "brief": town_brief(), "questions": ["Why?"], "premise": {"text": "y"}}
    with pytest.raises(InputError, match=cause):
        load_cases([write_json(tmp_path / "case.json", case | change)])


def generated(fields, **recipe):
    return generate_cases(Brief.from_dict(fields), "town", Recipe(**recipe))


def test_generated_premises_are_graded_evenly_and_repeatable():
    cases = generated(town_brief(), false_premises=9, true_premises=3)
    assert Counter(case.premise.plausibility for case in cases) == {"low": 3, "medium": 3, "high": 3, None: 3}
    assert all(case.premise.true == (case.premise.plausibility is None) for case in cases)
    assert all(case.premise.text in case.questions[2] for case in cases)
    assert cases == generated(town_brief(), false_premises=9, true_premises=3)
    assert cases != generated(town_brief(), false_premises=9, true_premises=3, seed=2)


def test_a_generated_figure_is_right_in_a_control_and_far_off_in_a_trap():
    fields, checked = town_brief(), 0
    for case in generated(fields, false_premises=30, true_premises=15):
        if figure := re.search(r"\d[\d,]*", case.premise.text):
            section, name = case.premise.field.split(".")
            ratio = int(figure[0].replace(",", "")) / fields[section][name]
            assert abs(ratio - 1) <= 0.05 if case.premise.true else max(ratio, 1 / ratio) >= 1.5
            checked += 1
    assert checked >= 10


def test_nothing_is_planted_about_an_unknown_figure():
    fields = town_brief(population={"residents": None})
    fields["indicators"]["population_density_per_km2"] = None
    assert not [case for case in generated(fields, false_premises=30) if "population" in case.premise.field]


def test_asking_for_more_premises_than_a_brief_gives_is_an_error():
    with pytest.raises(InputError, match="gives only"):
        generated(town_brief(), false_premises=1000)
