import gzip
import pickle

import pytest

from groundway.tracks.options import ReadOptions
from groundway.tracks.pieces import cut_into_pieces

from helpers.formats import bridge, saved

HEADER = "\ufeffFleet export\r\nvehicle;trip;time;lat;lon\r\n"
# Only the last trips' dates show that the day comes first.
ROWS = [f"v{trip // 2};{trip % 2};{trip + 3}/04/2024 10:0{at};60,{at};24\r\n" for trip in range(12) for at in range(5)]


def bridges(recording):
    return [[bridge(track, 1)] for track in recording.tracks]


@pytest.mark.parametrize("piece_bytes", [1, 400])
def test_the_pieces_outputs_make_the_whole_files_output(tmp_path, piece_bytes):
    whole = saved(tmp_path, HEADER + "".join(ROWS).replace("14/04/2024 10:04;60,4", "14/04/2024 10:04;oops"))
    pieces = pickle.loads(pickle.dumps(cut_into_pieces(whole.path, ReadOptions(), piece_bytes)))
    parts = [piece.read() for piece in pieces]
    assert len(pieces) > 2
    assert [track.track_id for part in parts for track in part.tracks] == [track.track_id for track in whole.tracks]
    assert parts[-1].notes == whole.notes
    assert "line 62" in whole.notes[0]
    outputs = [piece.output(part, bridges(part)) for piece, part in zip(pieces, parts, strict=True)]
    assert b"".join(outputs) == whole.to_bytes("csv", bridges(whole))


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "".join([*ROWS[1:], ROWS[0]]),
        HEADER + "".join(ROWS).replace(";24\r", ';24;"a\nb"\r'),
        HEADER.replace("vehicle;trip", "a;b") + "".join(ROWS[-5:] * 9),
        (HEADER + "".join(ROWS)).encode("utf-16-le"),
        gzip.compress((HEADER + "".join(ROWS)).encode()),
    ],
    ids=["interleaved", "rows of several lines", "no ids", "utf-16", "gzip"],
)
def test_a_file_that_cannot_be_cut_safely_is_left_whole(tmp_path, content):
    assert cut_into_pieces(saved(tmp_path, content).path, ReadOptions(), 50) is None
