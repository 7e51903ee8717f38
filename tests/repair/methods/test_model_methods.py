import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundway.core.errors import InputError, ModelError
from groundway.maps.sources import open_map
from groundway.models.asking import Asker
from groundway.models.chat import Reply
from groundway.repair.method import Candidate, Fixes, Gap, Recovery
from groundway.repair.methods.choose import choose_among
from groundway.repair.methods.motion import describe_gap
from groundway.repair.methods.registry import get_method

from helpers.models import ScriptedModel
from helpers.osm import Sketch
from helpers.planning import gap_between, in_metres
from helpers.real_models import tiny_model


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    sketch = Sketch().grid()
    gap = gap_between(sketch, [(0, 100), (250, 100)], [(500, 350), (500, 600)], seconds=100)
    return sketch, gap, open_map(sketch.save(tmp_path_factory.mktemp("grid") / "grid.osm"))


def solve(grid, method, replies):
    model = ScriptedModel(replies)
    return get_method(method, model=model)(*grid[1:]), model


def links_in(messages):
    lines = re.findall(r"^(\w+) leads to (.*)", messages[1].content, re.M)
    return {here: {there: int(m) for there, m in re.findall(r"(\w+) \((\d+) m", onward)} for here, onward in lines}


def longest_plan(messages):
    """Follows the longest link that leads somewhere new, from the prompt alone."""
    links, route = links_in(messages), ["START"]
    while route[-1] != "END":
        route.append(max(links[route[-1]].keys() - route, key=lambda there: (links[route[-1]][there], there)))
    return {"route": route}


def assert_on_the_streets(grid, recovery):
    line = in_metres(grid[0], recovery.candidates[0])
    assert line[[0, -1]].ravel() == pytest.approx([250, 100, 500, 350], abs=0.1)
    steps = np.abs(np.diff(line, axis=0))
    assert steps.min(axis=1).max() < 0.1, "a step cuts across a block"
    assert np.abs(line - (line / 100).round() * 100).min(axis=1).max() < 0.1


def test_a_sound_plan_is_drawn_as_given(grid):
    recovery, model = solve(grid, "verified", longest_plan)
    links, route = links_in(model.calls[0].messages), longest_plan(model.calls[0].messages)["route"]
    planned_m = sum(links[here][there] for here, there in pairwise(route))
    assert recovery.candidates[0].length_m == pytest.approx(planned_m, rel=0.01)
    assert (len(model.calls), recovery.details["faults"]) == (1, {})
    assert_on_the_streets(grid, recovery)


def test_faults_go_back_to_the_model_for_another_try(grid):
    broken = {"route": ["START", "START", "J99"]}
    recovery, model = solve(grid, "verified", lambda sent: longest_plan(sent) if len(sent) > 2 else broken)
    assert re.search(r"don't exist. START leads to J\d.*, not to START", model.calls[1].messages[-1].content)
    assert "must finish with END" in model.calls[1].messages[-1].content
    assert "second try" in recovery.reason
    assert recovery.details["faults"] == {"invented_ids": 1, "unsound_plans": 1}


@given(st.lists(st.sampled_from(["START", "END", *(f"J{number}" for number in range(12))]), max_size=12))
def test_any_plan_ends_as_a_connected_path(grid, plan):
    assert_on_the_streets(grid, solve(grid, "verified", {"route": plan})[0])


def test_without_a_usable_plan_the_route_is_the_shortest_and_says_so(grid):
    recovery, _ = solve(grid, "verified", ["", Reply('{"route":["ST', truncated=True)])
    assert recovery.details["faults"] == {"broken_json": 1, "cut_off": 1, "mended": 1}
    assert "no usable plan" in recovery.reason
    assert recovery.candidates[0].length_m == pytest.approx(500, abs=2)


def ranked(gap, count=3, streets=("High Street",)):
    lat, lon = np.array([gap.start, gap.end]).T
    return Recovery(tuple(Candidate(lat, lon, "network", 0.5, streets) for _ in range(count)), "ranked")


def test_the_models_choice_comes_first_with_its_reason(grid):
    offered = ranked(grid[1])
    recovery = choose_among(grid[1], offered, Asker(ScriptedModel({"choice": "c", "reason": "It keeps\nnorth."})))
    assert recovery.candidates == tuple(offered.candidates[index] for index in (2, 0, 1))
    assert recovery.reason.endswith("ranked 3 of 3, and says: It keeps north.")


@pytest.mark.parametrize(
    ("reply", "fault"),
    [({"choice": "D"}, "invented_ids"), ("B, I think", "broken_json"), (Reply('{"ch', truncated=True), "cut_off")],
)
def test_an_unusable_choice_falls_back_to_the_best_and_says_so(grid, reply, fault):
    offered = ranked(grid[1])
    recovery = choose_among(grid[1], offered, Asker(ScriptedModel([reply])))
    assert recovery.candidates == offered.candidates
    assert "could not be used" in recovery.reason
    assert recovery.details["faults"] == {fault: 1}


def test_a_choice_made_for_a_false_reason_falls_back_to_the_best_and_says_so(grid):
    offered = ranked(grid[1])
    recovery = choose_among(grid[1], offered, Asker(ScriptedModel({"choice": "B", "reason": "It has a 93% chance."})))
    assert recovery.candidates == offered.candidates
    assert "false reason (93 is not among" in recovery.reason
    assert recovery.details["faults"] == {"false_reasons": 1}


def test_choose_offers_the_networks_candidates(grid):
    recovery, model = solve(grid, "choose", {"choice": "A", "reason": "Best."})
    assert np.array_equal(recovery.candidates[0].lat, get_method("network")(*grid[1:]).candidates[0].lat)
    assert re.search(r"^B: \d+ m, needs \d+ km/h.* goes \w+", model.calls[0].text, re.M)


@pytest.mark.model
def test_a_real_model_gives_verified_a_connected_path(grid):
    recovery = get_method("verified", model=tiny_model(), max_tokens=24)(*grid[1:])
    assert recovery.details["tries"] >= 1
    assert_on_the_streets(grid, recovery)


def test_no_map_can_push_the_choice_past_1500_tokens(grid):
    model = ScriptedModel("{}")
    choose_among(grid[1], ranked(grid[1], 40, tuple(f"{n}{'路' * 35}" for n in range(50))), Asker(model))
    sent = model.calls[0].text.encode()
    # At worst a byte of another script is a token, and plain text takes two bytes a token.
    assert sum(1 if byte > 127 else 0.5 for byte in sent) < 1_500
    assert "F: " not in model.calls[0].text


@pytest.mark.parametrize("method", ["choose", "verified", "two-stage"])
def test_a_model_that_cant_be_reached_is_an_error_not_a_fallback(grid, method):
    with pytest.raises(ModelError):
        solve(grid, method, [ModelError("Can't reach the server.")])


def test_motion_is_told_in_the_direction_of_travel(grid):
    gap = gap_between(grid[0], [(0, 0), (0, 200), (30, 200)], [(330, 200), (330, 0)], length_m=412.0)
    before, across, after = describe_gap(gap).splitlines()
    assert re.fullmatch(r"Before: 1[56]0 m in 3[02] s \(18 km/h\), mostly north, but east next to the gap", before)
    assert across == "Gap: 299 m east in a straight line, 80 s, 412 m travelled"
    assert after.endswith("heading south")


@pytest.mark.parametrize("method", ["choose", "verified", "two-stage"])
def test_a_track_of_two_untimed_points_is_enough(grid, method):
    ends = [Fixes(*np.array([[*point, np.nan]]).T) for point in (grid[1].start, grid[1].end)]
    model = ScriptedModel("{}")
    get_method(method, model=model)(Gap("driving", *ends), grid[2])
    assert "no movement recorded" in model.calls[0].text
    assert "nan" not in model.calls[0].text


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("teleport", {}, "Unknown method"),
        ("verified", {}, "needs a language model"),
        ("linear", {"model": ScriptedModel("")}, "takes no model"),
        ("shortest", {"context": "raw"}, "two-stage"),
        ("two-stage", {"model": ScriptedModel(""), "context": "all"}, "Unknown context"),
    ],
)
def test_wrong_options_are_refused_before_any_gap(name, options, message):
    with pytest.raises(InputError, match=message):
        get_method(name, **options)
