import json

import pytest

from groundway.core.errors import InputError

from helpers.formats import START_S, iso, saved


@pytest.mark.parametrize("stamp", [lambda s: {"timestamp": iso(s)}, lambda s: {"timestampMs": f"{s}000"}])
def test_each_device_is_a_track_with_its_accuracy(tmp_path, stamp):
    records = [
        {"latitudeE7": 601_000_000 + 1000 * at, "longitudeE7": -245_000_000, "accuracy": 10 + at, "deviceTag": at % 2}
        | stamp(START_S + at)
        | {"activity": [{"type": "STILL"}]}
        for at in range(6)
    ]
    recording = saved(tmp_path, json.dumps({"locations": records}, indent=2), "Records.json")
    first, second = recording.tracks
    assert (first.lat.tolist(), first.lon[0]) == (pytest.approx([60.1, 60.1002, 60.1004]), -24.5)
    assert ((second.time_s - START_S).tolist(), second.accuracy_m.tolist()) == ([1, 3, 5], [11, 13, 15])
    assert recording.output_name() == "Records.gpx"


@pytest.mark.parametrize("locations", ["[]", "7", "[1]"])
def test_other_locations_are_refused(tmp_path, locations):
    with pytest.raises(InputError, match="not a list of records"):
        saved(tmp_path, f'{{"locations": {locations}}}')
