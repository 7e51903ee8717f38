"""Polylines on a plane: arrays of shape (n, 2), in metres."""

import numpy as np

from groundway.core.geo.arrays import Floats


def distances_along(line: Floats) -> Floats:
    """The distance from the start to each vertex."""
    steps = line[1:] - line[:-1]
    along = np.zeros(len(line))
    np.sqrt(steps[:, 0] ** 2 + steps[:, 1] ** 2).cumsum(out=along[1:])
    return along


def points_at(line: Floats, stops_m: Floats, along: Floats | None = None) -> Floats:
    """The points at these distances from the start. Pass `along` if it is already known."""
    along = distances_along(line) if along is None else along
    points = np.empty((len(stops_m), 2))
    points[:, 0], points[:, 1] = np.interp(stops_m, along, line[:, 0]), np.interp(stops_m, along, line[:, 1])
    return points


def cut(line: Floats, start_m: float, end_m: float, along: Floats | None = None) -> Floats:
    """The part between two distances from the start."""
    along = distances_along(line) if along is None else along
    ends = points_at(line, np.array([start_m, end_m]), along)
    return np.concatenate([ends[:1], line[(along > start_m) & (along < end_m)], ends[1:]])


def nearest_on_segments(points: Floats, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """The distance to each segment and the fraction along it. The arguments broadcast."""
    step_x, step_y = ends[..., 0] - starts[..., 0], ends[..., 1] - starts[..., 1]
    x, y = points[..., 0] - starts[..., 0], points[..., 1] - starts[..., 1]
    fraction = ((x * step_x + y * step_y) / np.maximum(step_x**2 + step_y**2, 1e-12)).clip(0, 1)
    return np.sqrt((x - fraction * step_x) ** 2 + (y - fraction * step_y) ** 2), fraction


def distances_to_line(points: Floats, line: Floats) -> Floats:
    """The distance from each point to the nearest part of `line`."""
    starts, ends = (line[:-1], line[1:]) if len(line) > 1 else (line, line)
    block = max(1, 1_000_000 // len(starts))  # bounds the memory of the points-by-segments table
    parts = [
        nearest_on_segments(points[first : first + block, None], starts, ends)[0].min(axis=1)
        for first in range(0, len(points), block)
    ]
    return np.concatenate(parts) if parts else np.zeros(0)


def headings_deg(steps: Floats) -> Floats:
    """The bearing of each (east, north) step, clockwise from north."""
    return np.asarray(np.degrees(np.arctan2(steps[..., 0], steps[..., 1])) % 360)
