"""Speed can't tell a car from a local train, or a bicycle from a ferry. What lies under the fixes can."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from groundway.core.geo.activities import Activity, checked_activity
from groundway.core.geo.arrays import Floats
from groundway.core.geo.frame import Box
from groundway.core.geo.sphere import cumulative_m
from groundway.graph.network import Network
from groundway.maps.sources import Map
from groundway.maps.store import MapStore
from groundway.repair.method import Fixes, Gap
from groundway.tracks.analysis.activity import ActivitySource, activity_by_speed, activity_named, infer_activity
from groundway.tracks.analysis.gaps import Inspection, Thresholds, inspect_track
from groundway.tracks.analysis.pace import SPAN_S
from groundway.tracks.track import Track

GUESSED = ("speed", "default")
_STOPS_M = np.array([0, 100, 200, 300, 400, 500])  # the fixes that are looked at, by distance from the gap
_ON_WAY_M, _FERRY_M = 25.0, 150.0
_MOST, _FEW = 0.75, 0.5
_SLOWEST_TRAFFIC_M_S, _BURST_M_S, _STOP_AND_GO = 3.0, 8.0, 1.8  # a burst is this many times the usual speed
_SAMPLES, _FAR_M, _NEARER_M, _ON_MOTORWAYS, _STRAYS = 16, 40.0, 10.0, 0.25, 0.15
_Vehicle = Literal["cycling", "driving", "train", "boat"]


def given_activity(words: str | None) -> Activity | None:
    """The one that the user named, by its own name or by another, such as "ride"."""
    return (activity_named(words) or checked_activity(words)) if words else None


def inspected(
    track: Track,
    given: Activity | None,
    store: MapStore | None,
    thresholds: Thresholds,
    file_name: str = "",
    stretches: Sequence[tuple[int, int]] = (),
) -> tuple[Activity, ActivitySource, Inspection]:
    """A track's activity, gaps and bad fixes. A guess is made again by the good fixes, and the ways under them."""
    source: ActivitySource
    activity, source = (given, "given") if given else infer_activity(track, file_name)
    found = inspect_track(track, activity, thresholds, stretches)
    if source not in GUESSED:
        return activity, source, found
    good, better = Fixes.of(track, found.trusted), activity
    if 1 < len(found.trusted) < len(track):
        better = activity_by_speed(good.lat, good.lon, good.time_s, found.speeds.pace_m_s())
    better = "driving" if store and _follows_motor_ways(good, better, found, store) else better
    return better, source, found if better == activity else inspect_track(track, better, thresholds, stretches)


def vehicle_on_the_map(gap: Gap, street_map: Map) -> Activity:
    """The gap's activity, unless the fixes at both ends follow rails or a ferry way, and no road (or the reverse)."""
    if gap.activity not in ("cycling", "driving", "train"):
        return gap.activity
    sides = [_spread_out(gap.before, slice(None, None, -1)), _spread_out(gap.after, slice(None))]
    near = [(street_map.covering(Box.around(*side, _FERRY_M), streets_only=True), *side) for side in sides]

    def share_on(activity: _Vehicle) -> float:
        reach_m = _FERRY_M if activity == "boat" else _ON_WAY_M
        return min(float(np.mean(_distances_m(*side, activity, reach_m) < reach_m)) for side in near)

    others: tuple[_Vehicle, ...] = ("driving",) if gap.activity == "train" else ("train", "boat")
    for other in others:
        if share_on(other) >= _MOST and share_on(gap.activity) <= _FEW:
            return other
    return gap.activity


def keeps_off_ways(gap: Gap, street_map: Map) -> bool:
    """Whether the fixes on both sides cross open ground or water, at a speed that was taken for wheels."""
    sides = _spread_out(gap.before, slice(None, None, -1)), _spread_out(gap.after, slice(None))
    near = [(street_map.covering(Box.around(*side, _ON_WAY_M), streets_only=True), *side) for side in sides]
    ways: _Vehicle = "driving" if gap.activity == "driving" else "cycling"
    return all(len(side[1]) > 2 and np.mean(_distances_m(*side, ways, _ON_WAY_M) < _ON_WAY_M) <= _FEW for side in near)


def _spread_out(fixes: Fixes, outwards: slice) -> tuple[Floats, Floats]:
    lat, lon = fixes.lat[outwards][:300], fixes.lon[outwards][:300]
    along = cumulative_m(lat, lon)
    chosen = np.unique(np.searchsorted(along, _STOPS_M, "right") - 1)
    return lat[chosen], lon[chosen]


def _distances_m(store: MapStore, lat: Floats, lon: Floats, profile: _Vehicle, reach_m: float) -> Floats:
    """From each fix to the nearest way, up to `reach_m`."""
    network = Network.around(store, Box.around(lat, lon, reach_m), profile)
    snaps = [network.snaps(xy, reach_m) for xy in network.frame.to_xy(lat, lon)]
    return np.array([found[0].distance_m if found else reach_m for found in snaps])


def _follows_motor_ways(good: Fixes, activity: Activity, found: Inspection, store: MapStore) -> bool:
    """Whether a track as slow as a runner or a cyclist is a car in traffic, by its bursts and the ways under it."""
    speeds, interval_s = found.speeds, found.interval_s or 0
    recorded = speeds.m_s[speeds.end_s - speeds.start_s <= 3 * max(interval_s, SPAN_S)]  # not across a gap
    if activity not in ("walking", "cycling") or not len(recorded) or (speeds.pace_m_s() or 0) < _SLOWEST_TRAFFIC_M_S:
        return False
    if recorded.max() < max(_BURST_M_S, _STOP_AND_GO * np.median(recorded)):
        return False
    along = cumulative_m(good.lat, good.lon)
    chosen = np.unique(np.searchsorted(along, np.linspace(0, along[-1], _SAMPLES)).clip(max=len(along) - 1))
    near = store, good.lat[chosen], good.lon[chosen]
    motor_m, own_m = _distances_m(*near, "driving", _FAR_M), _distances_m(*near, "cycling", _FAR_M)
    if np.mean(own_m > motor_m + _NEARER_M) >= _ON_MOTORWAYS:
        return True
    # Bike computers log every few seconds, and fleet trackers don't.
    on_roads = np.mean(motor_m <= _ON_WAY_M) >= _MOST and np.mean(motor_m > own_m + _NEARER_M) <= _STRAYS
    return bool(on_roads and interval_s >= SPAN_S)
