"""What `fill` did, in words. It works on the JSON records, since those are what a batch's workers send back."""

from collections import Counter
from typing import Any

from groundway.repair.records import GapRecord, PathRecord, TrackRecord

SUMMARY_COLUMNS = ("points", "gaps", "filled", "km_added")
_SOURCES = {
    "given": "",
    "file": " (from the file)",
    "name": " (from the name)",
    "speed": " (from the speeds)",
    "default": " (assumed; set `activity`)",
}
_MOST_STREETS = 4


def track_lines(track: TrackRecord) -> list[str]:
    return [track_sentence(track), *map(gap_sentence, track["gaps"])]


def track_sentence(track: TrackRecord) -> str:
    parts = [f"{counted(track['points_read'], 'point')}, {track['activity']}{_SOURCES[track['activity_source']]}."]
    if gaps := track["gaps"]:
        parts.append(f"Filled {_filled(track)} of {counted(len(gaps), 'gap')}, adding {distance(track['added_m'])}.")
    else:
        parts.append("No gaps.")
    others = Counter(gap["activity"] for gap in gaps if gap["activity"] != track["activity"])
    parts += [f"The activity is {activity} at {counted(count, 'gap')}." for activity, count in others.items()]
    if outliers := len(track["outlier_points"]):
        parts.append(f"{counted(outliers, 'outlier')} kept, but not routed to.")
    return " ".join(parts)


def gap_sentence(gap: GapRecord) -> str:
    where = f"points {gap['start_point']} to {gap['end_point']}"
    if (start := gap["start_time"]) and (end := gap["end_time"]):
        until = end[11:19] if end[:10] == start[:10] else f"{end[:10]} {end[11:19]}"
        where = f"{start[:10]} {start[11:19]} to {until} UTC"
    reason = gap["reason"].rstrip(".")
    if gap["status"] != "filled":
        return (
            f"{where}: {'left open' if gap['status'] == 'open' else 'failed'}, {distance(gap['straight_m'])} ({reason})"
        )
    return f"{where}: filled, {path_phrase(gap)} ({reason})"


def path_phrase(path: PathRecord) -> str:
    streets = path["streets"]
    if len(streets) > _MOST_STREETS:
        streets = [*streets[: _MOST_STREETS - 1], "...", streets[-1]]
    way = {"free": " in a free line", "great-circle": " on a great circle"}.get(path["path_kind"] or "", "")
    via = f" via {', '.join(streets)}" if streets else way
    sure = "" if path["confidence"] is None else f", confidence {path['confidence']:.0%}"
    return f"{distance(path['length_m'] or 0)}{via}{sure}"


def summary_row(record: TrackRecord) -> tuple[Any, ...]:
    return record["points_read"], len(record["gaps"]), _filled(record), round(record["added_m"] / 1000, 3)


def distance(metres: float) -> str:
    return f"{metres:.0f} m" if metres < 999.5 else f"{metres / 1000:,.2f} km"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _filled(track: TrackRecord) -> int:
    return sum(gap["status"] == "filled" for gap in track["gaps"])
