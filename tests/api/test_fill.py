import json

import numpy as np
import pytest

from groundway.api.fill import fill
from groundway.core.errors import InputError, LimitError
from groundway.core.geo.lines import distances_to_line
from groundway.maps.sources import open_map
from groundway.tracks.reading import read_track

from helpers.journeys import bend, filled_rows, hide, save_csv, save_fleet, save_gpx, travel, xy_of
from helpers.osm import Sketch


@pytest.fixture
def grid(tmp_path):
    return open_map(Sketch().grid().save(tmp_path / "grid.osm"))


@pytest.fixture
def result(grid, tmp_path):
    wide = hide(travel((0, 100), (500, 100), (500, 600)), (30, 170))
    return fill(read_track(save_fleet(tmp_path / "fleet.csv", {"a": bend(), "b": wide})), grid)


def test_a_gap_can_be_switched_to_an_alternative_or_left_open(result, tmp_path):
    switched = result.choose(0, None).choose(1, 1)
    assert [gap.chosen for gap in result.gaps] == [0, 0]
    assert [(gap.status, gap.chosen) for gap in switched.gaps] == [("open", None), ("filled", 1)]
    switched.write(tmp_path / "out.csv")
    assert distances_to_line(filled_rows(tmp_path / "out.csv")[:, 1:], xy_of(result.gaps[1].candidates[1])).max() < 0.2
    assert switched.added_m == result.gaps[1].candidates[1].length_m
    assert switched.choose(0, 0).gaps[0].path is result.gaps[0].path


@pytest.mark.parametrize(("gap", "candidate"), [(2, 0), (-1, 0), (0, 99), (0, -1)])
def test_a_choice_that_does_not_exist_is_refused(result, gap, candidate):
    with pytest.raises(InputError, match="counted from 0"):
        result.choose(gap, candidate)


def test_features_name_the_gap_and_candidate_to_choose(result):
    features = json.loads(json.dumps(result.features(), allow_nan=False))
    offered = [feature for feature in features if feature["properties"]["role"] == "alternative"]
    assert offered
    for feature in offered:
        number, candidate = feature["properties"]["gap"], feature["properties"]["candidate"]
        path = result.choose(number, candidate).gaps[number].path
        assert np.allclose(feature["geometry"]["coordinates"], np.column_stack([path.lon, path.lat]), 0, 1e-6)


def test_a_data_frame_goes_in_and_comes_out(result, grid):
    frame = result.to_geodataframe()
    again = fill(frame[~frame.filled], grid)
    assert [gap.length_m for gap in again.gaps] == pytest.approx([gap.length_m for gap in result.gaps])
    assert frame.filled.sum() == again.to_geodataframe().filled.sum() > 0
    assert again.to_dict()["file"] is None and "<iframe" in again._repr_html_()


def test_a_single_fix_is_a_track_with_no_gaps(grid, tmp_path):
    result = fill(save_csv(tmp_path / "one.csv", bend()[:1]), grid)
    assert result.gaps == () and "No gaps" in result.to_html()


def test_tracks_without_ids_go_by_their_numbers(grid, tmp_path):
    result = fill(save_gpx(tmp_path / "two.gpx", [bend()], [bend()]), grid)
    assert [track["track_id"] for track in result.to_dict()["tracks"]] == ["1", "2"]


def test_many_tracks_need_a_map_file(tmp_path):
    with pytest.raises(LimitError, match="need a map file"):
        fill(save_fleet(tmp_path / "fleet.csv", {f"van{number}": bend() for number in range(26)}))
