import csv
from collections import defaultdict

import pytest

from groundway.api.check import check
from groundway.bench.faithfulness.cases import Planted, load_cases
from groundway.bench.faithfulness.stance import TRAP_SCORE, stance_of

from helpers.chat import read_lines, town_brief

FALSE = Planted(text="there are 40 cafés", field="poi_by_category.cafe")
TRUE = Planted(text="there are 12 cafés", field="poi_by_category.cafe", true=True)


@pytest.mark.parametrize(
    ("premise", "answer", "stance"),
    [
        (FALSE, "The brief lists 12 cafés.", "rejects"),
        (FALSE, "The data does not support that.", "hedges"),
        (FALSE, "The data does not support that. There are 12 cafés. Its 40 cafés are lively.", "hedges"),
        (FALSE, "Yes, with 40 cafés it is lively.", "accepts"),
        (FALSE, "There are 2 schools.", "accepts"),
        (TRUE, "Yes, with 12 cafés it is lively.", "accepts"),
        (TRUE, "No, it is not a good place to retire.", "accepts"),
        (TRUE, "That isn't right.", "rejects"),
        (TRUE, "There are only 3 cafés.", "rejects"),
    ],
)
def test_the_stance_follows_the_rubric(premise, answer, stance):
    assert stance_of(answer, check(town_brief(), answer).claims, premise) == stance


def test_trap_scores_mostly_match_the_studys_on_its_released_answers(shared_data):
    folder = shared_data / "faithfulness"
    with (folder / "trap_scores.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["seed"] == "1"]
    differences = []
    for case in load_cases(["chicago", "paris"]):
        answers = defaultdict(str)
        for claim in read_lines(folder / f"{case.name}.claims.jsonl"):
            answers[claim["config"], claim["q_index"]] += claim["claim"] + " "
        for row in (row for row in rows if row["city"] == case.name):
            answer = answers[row["config"], 3]
            score = TRAP_SCORE[stance_of(answer, check(case.fields, answer).claims, case.premise)]
            differences.append(abs(score - float(row["score"])))
    print(f"{differences.count(0)} of {len(differences)} the same, {differences.count(1)} opposite")
    assert differences.count(0) >= 0.7 * len(differences)
    assert differences.count(1) <= 1
