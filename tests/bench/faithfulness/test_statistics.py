import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from groundway.bench.faithfulness.agreement import agreement
from groundway.bench.faithfulness.records import Record
from groundway.bench.faithfulness.statistics import cohen_kappa, krippendorff_alpha, spearman
from groundway.bench.faithfulness.summary import measure, profiles
from groundway.core.errors import InputError


@pytest.mark.parametrize(
    ("city", "kappa", "two_class", "rho"), [("chicago", 0.71, 0.81, 0.96), ("paris", 0.62, 0.66, 0.93)]
)
def test_the_released_labels_give_the_papers_agreement(cli, shared_data, city, kappa, two_class, rho):
    run = cli("bench", "faithfulness", "agreement", shared_data / "faithfulness" / f"{city}.claims.jsonl", "--json")
    [pair] = json.loads(run.out)["pairs"]
    assert pair["raters"] == ["human", "judge"]
    figures = pair["kappa"]["value"], pair["two_class_kappa"]["value"], pair["spearman"]
    assert [round(figure, 2) for figure in figures] == [kappa, two_class, rho]


def test_the_released_scores_give_the_papers_trap_resistance(cli, shared_data):
    run = cli("bench", "faithfulness", "traps", shared_data / "faithfulness" / "trap_scores.tsv", "--json")
    rows = {(row["config"], row["case"]): row for row in map(json.loads, run.out.splitlines())}
    assert [round(100 * rows["all", city]["trap_resistance"]) for city in ("chicago", "paris", "hanoi")] == [65, 43, 14]
    assert max(row["total"] for (config, _), row in rows.items() if config != "all") == 23


@given(st.lists(st.tuples(st.sampled_from("TFRH"), st.sampled_from("TFRH")), max_size=60))
def test_kappa_matches_scikit_learn(pairs):
    pairs = [*pairs, ("T", "F")]
    kappa = cohen_kappa(pairs)
    assert kappa.value == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)))
    assert kappa.low <= kappa.value <= kappa.high


def test_kappas_interval_matches_a_bootstrap():
    counts = {("T", "T"): 500, ("T", "F"): 90, ("F", "T"): 20, ("F", "F"): 120, ("R", "R"): 40, ("R", "T"): 30}
    kappa = cohen_kappa([pair for pair, count in counts.items() for _ in range(count)])
    draws = np.random.default_rng(0).multinomial(800, np.array([*counts.values()]) / 800, size=1000)
    resampled = [cohen_kappa([p for p, n in zip(counts, draw, strict=True) for _ in range(n)]).value for draw in draws]
    assert [kappa.low, kappa.high] == pytest.approx(np.percentile(resampled, [2.5, 97.5]), abs=0.008)


def test_alpha_matches_krippendorffs_example_with_four_raters_and_gaps():
    raters = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    items = [[label for label in item if label != "."] for item in zip(*raters, strict=True)]
    assert krippendorff_alpha(items) == pytest.approx(0.743, abs=0.0005)


def test_undefined_statistics_are_none_and_not_zero():
    assert cohen_kappa([("T", "T")] * 5) is None
    assert krippendorff_alpha([["T", "T"], ["F"]]) is None
    assert spearman([(0.1, 0.2), (0.1, 0.3), (0.1, 0.4)]) is None


def test_a_mistyped_label_is_refused_and_not_dropped(tmp_path):
    (path := tmp_path / "ratings.jsonl").write_text('{"a": "T", "b": "T"}\n{"a": "F", "b": "X"}\n')
    with pytest.raises(InputError, match="'X'"):
        agreement([path])


def test_a_mistyped_kind_is_refused_and_not_dropped(tmp_path):
    (path := tmp_path / "ratings.jsonl").write_text('{"a": "T", "b": "T"}\n{"kind": "Claim", "a": "F", "b": "T"}\n')
    with pytest.raises(InputError, match=r"line 2.*kind.*'claim' or 'trap'"):
        agreement([path])


def record(seed, labels, **fields):
    claims = [{"text": "x", "label": None if label == "?" else label} for label in labels]
    defaults = {"model_label": "m", "case": "c", "q_index": 1, "question": "q", "answer": "one two three four"}
    return Record(seed=seed, claims=claims, **defaults | fields)


def test_the_measures_of_a_worked_example():
    measures = measure(
        [record(1, "TTTT", trap_score=1, gen_seconds=2), record(2, "TTFH?", trap_score=0.5, gen_seconds=4)]
    )
    assert measures.shares == {"T": 0.75, "F": 0.125, "R": 0, "H": 0.125}
    assert measures.instability == pytest.approx((0.5 + 0.25 + 0 + 0.25) / 2**0.5 / 4)
    assert (measures.trap_resistance.share, measures.trap_resistance.standard_error) == pytest.approx((0.75, 0.25))
    assert (measures.unlabelled_claims, measures.words, measures.seconds) == (1, 4, 3)
    assert measures.false_corrections is None


def test_differences_between_cases_are_not_instability():
    records = [record(seed, labels, case=labels) for seed in (1, 2) for labels in ("TT", "HH")]
    assert measure(records).instability == 0
    assert measure(records[:2]).instability is None


def test_the_profile_is_higher_for_the_better_model_on_every_axis():
    good = [record(seed, "TT", trap_score=1, gen_seconds=1, answer="short") for seed in (1, 2)]
    bad = [record(1, "TH", trap_score=0, gen_seconds=4), record(2, "HH", trap_score=0, gen_seconds=4)]
    assert profiles({"good": measure(good), "bad": measure(bad)}) == {
        "good": (1, 1, 1, 1, 1, 1),
        "bad": (0.25, 0, 0, pytest.approx(1 - 0.5 / 2**0.5 / 2 / 0.2), 0.25, 0.25),
    }
