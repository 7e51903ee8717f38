"""What `fill` did, in words. It works on the JSON records, since those are what a batch's workers send back."""

from collections import Counter
from typing import Any

from groundway.core.geo.activities import Activity
from groundway.repair import records
from groundway.tracks.analysis.activity import ON_FOOT

SUMMARY_COLUMNS = (
    *("points", "gaps", "filled", "km_added", "km_before", "km_after", "activity", "lowest_confidence", "bad_fixes"),
    *("elapsed_s", "moving_s_before", "moving_s_after", "kmh_before", "kmh_after", "ascent_m_before", "ascent_m_after"),
)
SOURCES = {
    "given": "",
    "file": " (from the file)",
    "name": " (from the name)",
    "speed": " (from the speeds)",
    "default": " (assumed; set `activity`)",
}
_FAULTS = {"spike": "in spikes", "frozen": "frozen", "drift": "drifting at a stop", "poor": "rated poor or invalid"}
_MOST_STREETS, _MOST_RUNS = 4, 8
CONFIDENCE = (
    "Confidence is the chance that at least 80% of a path lies within 10 m of the real way. "
    "Paths that mostly overlap can all be right, so their figures don't add up to 100%."
)


def track_lines(track: records.TrackRecord) -> list[str]:
    """What the track is and what was done, its totals, then a line for each gap and for its bad fixes."""
    return [
        track_sentence(track),
        totals_sentence(track["totals"], track["activity"]),
        *map(gap_sentence, track["gaps"]),
        *_bad_fix_lines(track["bad_fixes"]),
        *map(_hint_sentence, track["hints"]),
    ]


def track_sentence(track: records.TrackRecord) -> str:
    parts = [f"{counted(track['points_read'], 'point')}, {track['activity']}{SOURCES[track['activity_source']]}."]
    gaps, increase_m = track["gaps"], track["totals"]["increase_m"]
    parts.append(f"Filled {_filled(track)} of {counted(len(gaps), 'gap')}." if gaps else "No gaps.")
    if abs(increase_m) >= 0.5:
        parts.append(f"{distance(abs(increase_m))} {'added' if increase_m > 0 else 'taken off'}.")
    others = Counter(gap["activity"] for gap in gaps if gap["activity"] != track["activity"])
    parts += [f"The activity is {activity} at {counted(count, 'gap')}." for activity, count in others.items()]
    return " ".join(parts)


def totals_sentence(totals: records.ChangeRecord, activity: Activity) -> str:
    """Such as "Totals: distance 4.10 km -> 4.57 km, time 58:10, moving 55:02, climb 40 m."."""
    before, after = (totals_in_words(totals[when], activity) for when in ("before", "after"))
    parts = [
        f"{name} {value if before.get(name, value) == value else f'{before[name]} -> {value}'}"
        for name, value in after.items()
    ]
    return f"Totals: {', '.join(parts)}."


def totals_in_words(totals: records.TotalsRecord, activity: Activity) -> dict[str, str]:
    """Each total that is known, by its name. On foot, speed is told as pace."""
    words = {"distance": distance(totals["distance_m"])}
    if totals["elapsed_s"] is not None:
        words |= {"time": clock(totals["elapsed_s"]), "moving": clock(totals["moving_s"] or 0)}
    if speed_kmh := totals["speed_kmh"]:
        words |= (
            {"pace": f"{clock(3600 / speed_kmh)}/km"} if activity in ON_FOOT else {"speed": f"{speed_kmh:.1f} km/h"}
        )
    return words | ({} if totals["ascent_m"] is None else {"climb": f"{totals['ascent_m']:,.0f} m"})


def _hint_sentence(hint: records.HintRecord) -> str:
    fate = "was not used" if hint["gap"] is None else f"went to gap {hint['gap'] + 1}"
    return f'The hint "{hint["text"]}" {fate} ({hint["note"]}).'


def _bad_fix_lines(runs: list[records.BadFixesRecord]) -> list[str]:
    lines = []
    for kind, words in _FAULTS.items():
        if spans := [(run["first_point"], run["last_point"]) for run in runs if run["kind"] == kind]:
            shown = [f"{first}" if first == last else f"{first}..{last}" for first, last in spans[:_MOST_RUNS]]
            more = f" and {len(spans) - _MOST_RUNS:,} more" * (len(spans) > _MOST_RUNS)
            what = (
                f"{counted(sum(last + 1 - first for first, last in spans), 'point')} {words} ({', '.join(shown)}{more})"
            )
            lines.append(f"Redrew {what}." if runs[0]["redrawn"] else f"Kept {what}; `clean` would redraw them.")
    return lines


def gap_sentence(gap: records.GapRecord) -> str:
    where = f"points {gap['start_point']} to {gap['end_point']}"
    if (start := gap["start_time"]) and (end := gap["end_time"]):
        until = end[11:19] if end[:10] == start[:10] else f"{end[:10]} {end[11:19]}"
        where = f"{start[:10]} {start[11:19]} to {until} UTC"
    reason = gap["reason"].rstrip(".")
    if gap["status"] != "filled":
        return (
            f"{where}: {'left open' if gap['status'] == 'open' else 'failed'}, {distance(gap['straight_m'])} ({reason})"
        )
    stop = f", after a stop of about {clock(round(gap['stop_s'], -1))}" if gap["stop_s"] else ""
    return f"{where}: filled, {path_phrase(gap)}{stop} ({reason})"


def path_phrase(path: records.PathRecord) -> str:
    streets = path["streets"]
    if len(streets) > _MOST_STREETS:
        streets = [*streets[: _MOST_STREETS - 1], "...", streets[-1]]
    way = {"free": " in a free line", "great-circle": " on a great circle"}.get(path["path_kind"] or "", "")
    via = f" via {', '.join(streets)}" if streets else way
    sure = "" if path["confidence"] is None else f", confidence {path['confidence']:.0%}"
    return f"{distance(path['length_m'] or 0)}{via}{sure}" + (f" ({path['note']})" if path["note"] else "")


def summary_row(record: records.TrackRecord) -> tuple[Any, ...]:
    """The cells under `SUMMARY_COLUMNS`."""
    before, after, increase_m = record["totals"]["before"], record["totals"]["after"], record["totals"]["increase_m"]
    lowest = min((gap["confidence"] for gap in record["gaps"] if gap["confidence"] is not None), default=None)
    km = [round(metres / 1000, 3) for metres in (increase_m, before["distance_m"], after["distance_m"])]
    counts = record["points_read"], len(record["gaps"]), _filled(record)
    rest = (totals[name] for name in ("moving_s", "speed_kmh", "ascent_m") for totals in (before, after))
    bad = sum(run["last_point"] + 1 - run["first_point"] for run in record["bad_fixes"])
    return *counts, *km, record["activity"], lowest, bad, after["elapsed_s"], *rest


def clock(seconds: float) -> str:
    minutes, second = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02d}:{second:02d}" if minutes >= 60 else f"{minutes}:{second:02d}"


def distance(metres: float) -> str:
    return f"{metres:.0f} m" if metres < 999.5 else f"{metres / 1000:,.2f} km"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _filled(track: records.TrackRecord) -> int:
    return sum(gap["status"] == "filled" for gap in track["gaps"])
