"""From a centre line to the line that the device would have recorded: its offset carried in, and corners rounded."""

import math
from collections.abc import Mapping

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.core.geo.lines import distances_along, even_stops, points_at
from groundway.repair.network.gap_layout import GapLayout
from groundway.repair.network.options import Option

_STEP_M = 8.0
_MAX_POINTS = 20_000
_JOIN_M = 25.0  # over which the line bends to meet each recorded end


def drawn(layout: GapLayout, option: Option, shape: Mapping[str, float]) -> Floats:
    """A line from the gap's start to its end."""
    along = distances_along(option.xy)
    if option.kind == "free" or along[-1] < 1:
        return layout.ends
    stops = even_stops(along[-1], int(min(along[-1] / _STEP_M, _MAX_POINTS)) + 3)
    width_m = shape["rounding_m"] + shape["rounding_per_step"] * layout.step_m
    line = _rounded(points_at(option.xy, stops, along), width_m / stops[1], shape["rounding_cap_m"])
    if option.anchors:
        line = line + _expected_offsets(layout, option, line, stops, shape)
    miss = layout.ends - line[[0, -1]]
    fade = (1 - stops / min(_JOIN_M + np.hypot(*miss.T).max(), along[-1])).clip(min=0)[:, None]
    return np.asarray(line + fade * miss[0] + fade[::-1] * miss[1])


def _rounded(line: Floats, width: float, cap_m: float) -> Floats:
    """A Gaussian blur, `width` points wide, that moves no point by more than `cap_m`."""
    reach = min(int(2.5 * width) + 1, len(line) - 1)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    # Mirrored through each end, so that the ends stay where they are.
    padded = np.concatenate([2 * line[0] - line[reach:0:-1], line, 2 * line[-1] - line[-2 : -reach - 2 : -1]])
    shift = np.column_stack([np.convolve(axis, kernel / kernel.sum(), "valid") for axis in padded.T]) - line
    return np.asarray(line + shift * (cap_m / np.maximum(np.hypot(*shift.T), cap_m))[:, None])


def _expected_offsets(
    layout: GapLayout, option: Option, line: Floats, stops: Floats, shape: Mapping[str, float]
) -> Floats:
    """Kriging from the matched fixes. An offset is GPS drift, which keeps its compass direction, plus the lane
    or pavement, which keeps its side of the way; each fades with distance."""
    at_m, rightward, seen_m = _sideways_offsets(layout, option, stops[-1])
    steps = np.concatenate([line[1:], line[-1:]]) - np.concatenate([line[:1], line[:-1]])
    right = steps[:, ::-1] * [1, -1] / np.maximum(np.hypot(*steps.T), 1e-9)[:, None]

    def covariance(places_m: Floats, directions: Floats) -> Floats:
        apart_m = np.abs(places_m[:, None] - at_m)
        drift = shape["drift_m"] ** 2 * np.exp(-apart_m / shape["drift_fade_m"]) * (directions @ rightward.T)
        return np.asarray(drift + shape["side_m"] ** 2 * np.exp(-apart_m / shape["side_fade_m"]))

    noise = shape["noise_m"] ** 2 * np.eye(len(at_m))
    pull = np.linalg.solve(covariance(at_m, rightward) + noise, seen_m.clip(-shape["cap_m"], shape["cap_m"]))
    return np.asarray(right * (covariance(stops, right) @ pull)[:, None])


def _sideways_offsets(layout: GapLayout, option: Option, length_m: float) -> tuple[Floats, Floats, Floats]:
    """For each matched fix: its place along the travel, the unit vector to the right there, and its offset that way."""
    rows = []
    for anchor, lead, sign in zip(option.anchors or (), (layout.lead_in, layout.lead_out), (1, -1), strict=True):
        for fix, snap, against in anchor.matches:
            angle, facing = math.radians(snap.heading_deg), -sign if against else sign
            east, north = facing * math.cos(angle), -facing * math.sin(angle)
            back_m, (x, y) = math.dist(lead[-1].tolist(), lead[fix].tolist()), (lead[fix] - snap.xy).tolist()
            rows.append([-back_m if sign > 0 else length_m + back_m, east, north, x * east + y * north])
    table = np.array(rows)
    return table[:, 0], table[:, 1:3], table[:, 3]
