import pytest

from groundway.planner.choosing import Shown, flaw

ROUTES = {
    "A": Shown("1012 m, needs 17 km/h, likelihood 55%", 1012.2, 0.55),
    "B": Shown('1083 m, needs 19 km/h, likelihood 11%, by "Route 66"', 1083.4, 0.11),
    "C": Shown("1012 m, needs 17 km/h, likelihood 55%", 1011.9, 0.548),
}


def check(reason, choice="B"):
    return flaw(reason, choice, ROUTES, "Before: 150 m in 27 s (20 km/h)")


@pytest.mark.parametrize(
    "reason",
    [
        "It needs 19 km/h, close to the 20 km/h before the gap.",
        "At 1,083 m, or 1.1 km, it is only 71 m longer, and follows Route 66.",
        "It is not the shortest, and does not have the highest likelihood, but it keeps the heading.",
        "Route A is the shortest and has the highest likelihood (55%), but B keeps the heading.",
        "It is hardly longer than the shortest route, and is the most likely.",
        "",
    ],
)
def test_a_true_reason_passes(reason):
    assert check(reason) is None


@pytest.mark.parametrize(
    ("reason", "words"),
    [
        ("Route B has the highest likelihood percentage (11%).", "does not have the highest likelihood"),
        ("It's the shortest way.", "not the shortest"),
        ("It has the right speed and the shortest distance.", "not the shortest"),
        ("A likelihood of 55% speaks for it.", "55 is not among"),
        ("It is 1.3 km long.", "1.3 is not among"),
        ("It needs 1 km/h.", "1 is not among"),
    ],
)
def test_a_false_reason_is_named(reason, words):
    assert words in check(reason)


def test_a_tie_in_the_figures_shown_makes_a_superlative_true():
    assert check("It is the shortest, with the highest likelihood.", "C") is None
    assert check("It is the shortest, with the highest likelihood.", "A") is None
