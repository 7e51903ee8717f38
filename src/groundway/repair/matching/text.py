"""What `match` found, in words. It works on the JSON records, since those are what a batch's workers send back."""

from itertools import groupby
from typing import Any, NamedTuple

from groundway.repair.matching.records import MatchRecord, UnmatchedRecord
from groundway.repair.report.text import SOURCES, counted, distance, totals_in_words

SUMMARY_COLUMNS = (
    *("points", "km", "km_matched", "off_map_stretches", "breaks", "activity", "median_offset_m"),
    *("elapsed_s", "moving_s", "kmh", "ascent_m"),
)
_MOST_STREETS, _MOST_STRETCHES = 8, 8


class NamedStreet(NamedTuple):
    """Consecutive ways of one name, or unnamed ones of one class."""

    name: str
    length_m: float
    start_time: str | None
    duration_s: float | None


def match_lines(track: MatchRecord) -> list[str]:
    """What the track is and how well it fits, its totals, its main streets, and what was not matched."""
    share = track["matched_m"] / track["length_m"] if track["length_m"] else 0
    share = min(share, 0.99) if track["matched_m"] < track["length_m"] else share
    fit = f"{distance(track['matched_m'])} on the network ({share:.0%}), "
    fit += f"typically {track['median_offset_m'] or 0:.0f} m from the fixes."
    if open_m := sum(stretch["length_m"] for stretch in track["unmatched"] if stretch["kind"] == "break"):
        fit += f" Another {distance(open_m)}, in a straight line, is left open."
    first = f"{counted(track['points_read'], 'point')}, {track['activity']}{SOURCES[track['activity_source']]}."
    totals = ", ".join(f"{name} {value}" for name, value in totals_in_words(track["totals"], track["activity"]).items())
    more = len(track["unmatched"]) - _MOST_STRETCHES
    return [
        f"{first} {fit if track['streets'] else 'None of it is on the network.'}",
        f"Totals: {totals}.",
        *_main_streets(track),
        *map(unmatched_sentence, track["unmatched"][:_MOST_STRETCHES]),
        *[f"And {more:,} more stretches that are not matched."] * (more > 0),
    ]


def unmatched_sentence(stretch: UnmatchedRecord) -> str:
    done = "kept as recorded" if stretch["kind"] == "off_map" else "left open"
    where = f"Points {stretch['start_point']:,} to {stretch['end_point']:,}"
    return f"{where}, {distance(stretch['length_m'])}, {done}: {stretch['reason'].rstrip('.')}."


def named_streets(track: MatchRecord) -> list[NamedStreet]:
    streets = []
    for name, run in groupby(track["streets"], lambda way: way["name"] or f"({way['road_class'].replace('_', ' ')})"):
        ways = list(run)
        seconds = None if ways[0]["duration_s"] is None else sum(way["duration_s"] or 0 for way in ways)
        streets.append(NamedStreet(name, sum(way["length_m"] for way in ways), ways[0]["start_time"], seconds))
    return streets


def _main_streets(track: MatchRecord) -> list[str]:
    named = [street for street in named_streets(track) if not street.name.startswith("(")]
    least_m = min(sorted(street.length_m for street in named)[-_MOST_STREETS:], default=0)
    names = [name for name, _ in groupby(street.name for street in named if street.length_m >= least_m)]
    return [f"{'Mainly along' if len(named) > _MOST_STREETS else 'Along'} {', '.join(names)}."] if names else []


def summary_row(track: MatchRecord) -> list[Any]:
    kinds, totals = [stretch["kind"] for stretch in track["unmatched"]], track["totals"]
    return [
        track["points_read"],
        *(round(metres / 1000, 3) for metres in (track["length_m"], track["matched_m"])),
        *(kinds.count("off_map"), kinds.count("break"), track["activity"], track["median_offset_m"]),
        *(totals["elapsed_s"], totals["moving_s"], totals["speed_kmh"], totals["ascent_m"]),
    ]
