"""Small tracks, drawn in the metres of a Sketch: rows of (seconds, x, y)."""

import csv
from datetime import UTC, datetime

import numpy as np

from groundway.core.geo.lines import distances_along, points_at
from groundway.tracks.track import Track

from helpers.osm import Sketch

FRAME = Sketch().frame
START_S = datetime(2025, 6, 1, 10, tzinfo=UTC).timestamp()


def travel(*corners, speed=5.0, interval_s=1.0, start_s=0.0):
    line = np.array(corners, float)
    seconds = np.arange(0, distances_along(line)[-1] / speed + 1e-9, interval_s)
    return np.column_stack([start_s + seconds, points_at(line, seconds * speed)])


def stay(x, y, start_s, count, interval_s=1.0):
    return np.array([[start_s + step * interval_s, x, y] for step in range(count)], float)


def hide(rows, *spans_s):
    """Without the fixes strictly inside each (from, to), in seconds."""
    for first_s, last_s in spans_s:
        rows = rows[(rows[:, 0] <= first_s) | (rows[:, 0] >= last_s)]
    return rows


def track_of(rows, *, timed=True, frame=FRAME, **fields):
    unknown = np.full(len(rows), np.nan)
    defaults = {
        "time_s": START_S + rows[:, 0] if timed else unknown,
        "elevation_m": unknown,
        "odometer_m": unknown,
        "segment": np.zeros(len(rows), int),
        "filled": np.zeros(len(rows), bool),
    }
    return Track(*frame.to_lat_lon(rows[:, 1:]), **(defaults | fields))


def _fixes(rows):
    for seconds, lat, lon in zip(rows[:, 0], *FRAME.to_lat_lon(rows[:, 1:]), strict=True):
        yield datetime.fromtimestamp(START_S + seconds, UTC).isoformat().replace("+00:00", "Z"), lat, lon


def save_csv(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("time,lat,lon\n" + "".join(f"{time},{lat:.7f},{lon:.7f}\n" for time, lat, lon in _fixes(rows)))
    return path


def save_fleet(path, rows_by_id):
    lines = (
        f"{name},{time},{lat:.7f},{lon:.7f}\n" for name, rows in rows_by_id.items() for time, lat, lon in _fixes(rows)
    )
    path.write_text("track_id,time,lat,lon\n" + "".join(lines))
    return path


def save_gpx(path, *tracks):
    """Each track is a list of segments."""

    def segment(rows):
        points = (
            f'<trkpt lat="{lat:.7f}" lon="{lon:.7f}"><time>{time}</time></trkpt>' for time, lat, lon in _fixes(rows)
        )
        return f"<trkseg>{''.join(points)}</trkseg>"

    body = "".join(f"<trk>{''.join(map(segment, segments))}</trk>" for segments in tracks)
    path.write_text(f'<gpx version="1.1" creator="test" xmlns="http://www.topografix.com/GPX/1/1">{body}</gpx>')
    return path


def filled_rows(path):
    """The inferred rows of a filled CSV."""
    with path.open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["filled"] == "true"]
    seconds = [datetime.fromisoformat(row["time"]).timestamp() - START_S for row in rows]
    xy = FRAME.to_xy([float(row["lat"]) for row in rows], [float(row["lon"]) for row in rows])
    return np.column_stack([seconds, xy])


def xy_of(path):
    return FRAME.to_xy(path.lat, path.lon)


def bend():
    """East along Row 1 of a grid and north up Column 5, with the fixes around the corner lost."""
    return hide(travel((0, 100), (500, 100), (500, 600)), (86, 114))
