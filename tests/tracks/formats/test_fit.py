import numpy as np
import pytest

from groundway.core.errors import InputError
from groundway.tracks.reading import read_track

from helpers.formats import START_S, bridge, decoded_fit, fit, named, refilled, ride, saved

ROWS = ride("stalled", logs_through_gap=False)


@pytest.mark.parametrize("name", ["2013-02-06-12-11-14", "garmin-edge-820-bike", "garmin-fenix-5-walk"])
def test_a_device_file_agrees_with_another_decoder_and_keeps_every_message(shared_data, name):
    recording = read_track(shared_data / "formats" / f"fitdecode-{name}.fit")
    track, before = recording.tracks[0], decoded_fit(recording.path.read_bytes())
    records = [record for record in named(before, "record") if "position_lat" in record]
    assert track.lat == pytest.approx([record["position_lat"] * 180 / 2**31 for record in records])
    assert track.time_s.tolist() == [record["timestamp"].timestamp() for record in records]
    assert track.elevation_m == pytest.approx([record["enhanced_altitude"] for record in records])

    after = decoded_fit(recording.to_bytes("fit", [[bridge(track, int(np.diff(track.time_s).argmax()))]]))
    assert any(record.get("groundway_filled") for record in named(after, "record"))
    ours = ("developer_data_id", "field_description")
    kept = [(kind, values) for kind, values in after if kind not in ours and "groundway_filled" not in values]
    assert [message for message in before if message in kept or "position_lat" in message[1]] == kept


@pytest.mark.parametrize("style", [{"order": ">"}, {"compressed": True}])
def test_big_endian_and_compressed_times_fill_like_any_other(tmp_path, style):
    def filled(content):
        recording = saved(tmp_path, content)
        return decoded_fit(recording.to_bytes("fit", [[bridge(recording.tracks[0], 30, east_m=200)]]))

    result = filled(fit(ROWS, **style))
    assert result == filled(fit(ROWS))
    assert named(result, "record")[-1]["unknown_200"] == 1234


def test_new_records_fall_on_distinct_whole_seconds(tmp_path):
    recording = saved(tmp_path, fit(ROWS))
    after = refilled(recording, [[bridge(recording.tracks[0], 30, count=333)]]).tracks[0]
    assert (after.time_s - START_S).tolist() == list(range(111))


def test_only_a_stop_by_hand_is_a_break(tmp_path):
    track = saved(tmp_path, fit(ROWS, stops=[(10, 1), (30, 0)])).tracks[0]
    assert np.flatnonzero(np.diff(track.segment)).tolist() == [30]


def test_distance_added_while_the_timer_stood_leaves_the_average_speed(tmp_path):
    recording = saved(tmp_path, fit(ROWS, stops=[(30, 0)]))
    [lap] = named(decoded_fit(recording.to_bytes("fit", [[bridge(recording.tracks[0], 30, east_m=200)]])), "lap")
    assert (lap["total_distance"], lap["avg_speed"]) == pytest.approx((1100, 600 / 110), abs=0.05)


def test_a_multisport_file_gives_a_track_a_session_and_one_running_distance(tmp_path):
    recording = saved(tmp_path, fit(ROWS, sessions=((0, 2), (90, 1))))
    assert [(track.sport, len(track)) for track in recording.tracks] == [("cycling", 41), ("running", 21)]
    messages = decoded_fit(recording.to_bytes("fit", [[bridge(recording.tracks[0], 30, east_m=200)], []]))
    assert named(messages, "record")[-1]["distance"] == pytest.approx(1100, abs=0.1)
    assert [session["total_distance"] for session in named(messages, "session")] == pytest.approx([900, 200], abs=0.1)


@pytest.mark.parametrize("size_written", [True, False])
def test_a_file_cut_off_by_a_dead_battery_is_read_and_comes_back_valid(tmp_path, size_written):
    data = fit(ROWS)[:2000]
    recording = saved(tmp_path, data if size_written else data[:4] + bytes(4) + data[8:])
    assert "cut off" in recording.notes[0]
    assert len(named(decoded_fit(recording.to_bytes("fit")), "record")) == len(recording.tracks[0]) == 44


def test_a_wrong_checksum_is_noted(tmp_path):
    assert "checksum" in saved(tmp_path, fit(ROWS)[:-2] + b"no").notes[0]


def test_chained_files_all_come_back(tmp_path):
    recording = saved(tmp_path, fit(ROWS) + fit(ROWS[:5]))
    assert recording.notes == ()
    after = refilled(recording, [[bridge(recording.tracks[0], 30)], []])
    assert [len(track) for track in after.tracks] == [65, 5]


def test_filling_twice_declares_the_mark_once(tmp_path):
    recording = saved(tmp_path, fit(ROWS))
    once = refilled(recording, [[bridge(recording.tracks[0], 30, count=1)]])
    twice = refilled(once, [[bridge(once.tracks[0], 30, count=1)]])
    assert twice.tracks[0].filled.sum() == 2
    assert len(named(decoded_fit(twice.path.read_bytes()), "field_description")) == 1


def test_an_indoor_file_says_that_it_has_no_positions(shared_data):
    with pytest.raises(InputError, match=r"indoor-trainer\.fit: Its 2,263 records have no positions"):
        read_track(shared_data / "formats" / "fitdecode-sample-activity-indoor-trainer.fit")
