import numpy as np
import pytest

from groundway.core.geo.lines import distances_along
from groundway.maps.sources import open_map
from groundway.repair.fill import Filler
from groundway.repair.history import recorded_stretches
from groundway.repair.options import FillOptions
from groundway.repair.report.text import track_sentence

from helpers.journeys import bend, hide, track_of, travel
from helpers.osm import Sketch


def filled(track, town, history=None, **options):
    filler = Filler(town, FillOptions(**options))
    filler.history = recorded_stretches(history) if history else ()
    return filler.fill_track(track)


@pytest.fixture
def town(tmp_path):
    sketch = Sketch().grid()
    sketch.way((0, 5000), (6000, 5000), railway="rail")
    return open_map(sketch.save(tmp_path / "town.osm"))


def test_history_is_cut_at_its_own_gaps_filled_or_not():
    whole = travel((0, 100), (500, 100), (500, 600))
    repaired = track_of(whole, filled=(whole[:, 0] > 86) & (whole[:, 0] < 114))
    for track in (track_of(bend()), repaired):
        assert [len(stretch.lat) for stretch in recorded_stretches(track)] == [87, 87]


def test_a_planned_course_keeps_its_long_steps():
    assert len(recorded_stretches(track_of(bend(), timed=False))) == 1


def test_a_track_is_not_its_own_history(town):
    track = track_of(bend(), timed=False)
    (gap,) = filled(track, town, track).gaps
    assert gap.path.streets == ("Row 1", "Column 5")


@pytest.mark.parametrize("activity", ["hiking", "boat"])
def test_a_line_with_no_rival_is_not_sure_of_itself(town, activity):
    rows = travel((500, 3000), (4500, 3000), speed=1.2, interval_s=5)
    (gap,) = filled(track_of(np.vstack([rows[:20], rows[-20:]])), town, activity=activity).gaps
    assert (gap.status, gap.path.kind) == ("filled", "free")
    assert gap.confidence < 0.2
    assert f"no way for {activity}" in gap.reason


def test_the_text_says_when_a_gap_has_another_activity(town):
    track = track_of(hide(travel((0, 5000), (4000, 5000), speed=20), (40, 120)))
    assert "train at 1 gap" in track_sentence(filled(track, town).to_dict())


def test_a_course_with_a_planners_times_guides_the_path(town):
    corners = np.array([(0, 100), (100, 100), (100, 400), (400, 400), (400, 700), (700, 700), (700, 1000)], float)
    course = track_of(np.column_stack([distances_along(corners) / 7, corners]))
    ride = track_of(hide(travel(*corners), (15, 270)))
    (gap,) = filled(ride, town, course).gaps
    assert gap.path.streets[-4:] == ("Row 4", "Column 4", "Row 7", "Column 7")


def test_a_steady_ride_with_uneven_sampling_and_a_dropout_is_no_course():
    rows = travel((0, 100), (2000, 100), (2000, 2100))[np.cumsum([1, 3, 6, 8] * 40)]
    assert len(recorded_stretches(track_of(hide(rows, (370, 430))))) == 2
