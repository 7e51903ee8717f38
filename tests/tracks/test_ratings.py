import json

import numpy as np
import pytest

from helpers.formats import bridge, gpx, refilled, saved, trkpts

NAN, INF = np.nan, np.inf


def table(name, *cells):
    return "\n".join([f"lat,lon,{name}", *(f"{60 + at / 1e3},24,{cell}" for at, cell in enumerate(cells))])


def points(*insides, **head):
    return gpx("".join(trkpts(1, inside, at) for at, inside in enumerate(insides)), **head)


LINE = {"type": "LineString", "coordinates": [[24, 60], [24, 60.001]]}
RATED = [
    (table("Accuracy (m)", 5, 900, "", 0), [5, 900, NAN, NAN]),
    (table("locationHorizontalAccuracy(m)", 5, -1), [5, INF]),
    (table("hAcc (mm)", 1500, 2500), [1.5, 2.5]),
    (table("acc", 0.3, -0.4), [NAN, NAN]),
    (table("vertical_accuracy", 5, 9), [NAN, NAN]),
    (table("HDOP", 1, 99), [5, 495]),
    (table("hdop,accuracy", "1,3", "2,"), [3, 10]),
    (table("valid", "true", "FALSE", ""), [NAN, INF, NAN]),
    (table("valid", "false", "false"), [NAN, NAN]),
    (table("VALID", "SPS", "NO FIX"), [NAN, INF]),
    (table("fix_type", 3, 0), [NAN, INF]),
    (table("satellites", 7, 0, 6), [NAN, INF, NAN]),
    (table("satellites,Précision (m)", "7,4", "0,30", "6,5"), [4, 30, 5]),
    (table("Gültig", "ja", "nein"), [NAN, INF]),
    (table("status", "A", "V"), [NAN, INF]),
    (table("status", 1, 0), [NAN, NAN]),
    (points("<fix>3d</fix><hdop>2</hdop>", "<fix>none</fix>", ""), [10, INF, NAN]),
    (points("<hdop>8</hdop>", "", head='version="1.1" creator="OsmAnd 4"'), [8, NAN]),
    (points('<extensions><o:accuracy_horizontal xmlns:o="o">7</o:accuracy_horizontal></extensions>', ""), [7, NAN]),
    (json.dumps({"type": "Feature", "geometry": LINE, "properties": {"accuracy": [4, 80]}}), [4, 80]),
    ("$GPGGA,100000,6000.0,N,02400.0,E,1,08,1.2,9,M,,,,\n$GPGGA,100001,6000.0,N,02400.0,E,0,00,99,9,M,,,,\n", [6]),
]


@pytest.mark.parametrize(("content", "accuracy_m"), RATED, ids=range(len(RATED)))
def test_a_fix_has_the_rating_that_its_file_gives(tmp_path, content, accuracy_m):
    np.testing.assert_array_equal(saved(tmp_path, content).tracks[0].accuracy_m, accuracy_m)


def test_an_invalid_fix_that_was_moved_onto_a_path_is_no_longer_rated(tmp_path):
    recording = saved(tmp_path, table("valid", 1, 0, 1))
    [track] = refilled(recording, [[bridge(recording.tracks[0], 0, 2)]]).tracks
    assert np.isnan(track.accuracy_m).all()
