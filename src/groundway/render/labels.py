"""The names of districts, then of streets along straight stretches, each where it overlaps no other."""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice, pairwise

import numpy as np
import shapely

from groundway.core.geo.arrays import Floats
from groundway.render.markup import escape
from groundway.render.view import View

_LETTER_PX, _CAPITAL_PX = 6.0, 8.5
_CLEARANCE_PX = 10
_REPEAT_PX = 420
_STRAIGHT_PX = 3
_MOST_LABELS = 90
_MOST_PLACES, _LONGEST_NAME, _LINE_PX = 1500, 28, 26
_WIDEST_PIXEL = 2.0  # a page never scales its text for a wider one


def map_labels(districts: Iterable[tuple[str, Floats]], streets: Iterable[tuple[str, Floats]], view: View) -> str:
    """SVG text for named points and lines, given in pixels."""
    taken: list[shapely.Geometry] = []
    return _district_labels(districts, taken) + _street_labels(streets, view, taken)


def place_labels(places: Iterable[tuple[str, Floats]]) -> str:
    """Names to the right of their points, the most wanted first. Each shows from the zoom at which it has room."""
    named = list(islice(places, _MOST_PLACES))
    x, y = np.reshape([xy for _, xy in named], (-1, 2)).T
    names = [name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…" for name, _ in named]
    width_px = np.array([(len(name) + 4) * _LETTER_PX for name in names])
    room = np.zeros(len(names))  # the widest that a pixel may be, in the picture's units
    for number in range(len(names)):
        right = x[:number] - x[number]
        apart = np.maximum(
            np.abs(right) / np.where(right > 0, width_px[number], width_px[:number]),
            np.abs(y[:number] - y[number]) / _LINE_PX,
        )
        room[number] = apart[apart < room[:number]].min(initial=_WIDEST_PIXEL)
    return "".join(
        f'<text class="place-name" x="{at_x:.2f}" y="{at_y:.2f}" style="--room:{fits:.3f}">{escape(name)}</text>'
        for name, at_x, at_y, fits in zip(names, x, y, room, strict=True)
    )


def _district_labels(districts: Iterable[tuple[str, Floats]], taken: list[shapely.Geometry]) -> str:
    labels: dict[str, str] = {}
    for name, ((x, y),) in districts:
        half = len(name) * _CAPITAL_PX / 2
        text = shapely.LineString([(x - half, y), (x + half, y)])
        if name not in labels and not (taken and shapely.distance(taken, text).min() < 4 * _CLEARANCE_PX):
            taken.append(text)
            labels[name] = f'<text class="district-name" x="{x:.0f}" y="{y:.0f}">{escape(name)}</text>'
    return "".join(labels.values())


def _street_labels(named_lines: Iterable[tuple[str, Floats]], view: View, taken: list[shapely.Geometry]) -> str:
    """The longest stretches are named first."""
    centres: dict[str, list[tuple[float, float]]] = defaultdict(list)
    labels = []
    for name, stretch in sorted(_straight_stretches(named_lines, view), key=lambda pair: -pair[1].length):
        (x0, y0), (x1, y1) = sorted(stretch.coords)
        x, y, angle = (x0 + x1) / 2, (y0 + y1) / 2, math.atan2(y1 - y0, x1 - x0)
        dx, dy = (len(name) * _LETTER_PX / 2 * part for part in (math.cos(angle), math.sin(angle)))
        text = shapely.LineString([(x - dx, y - dy), (x + dx, y + dy)])
        repeats = any(math.dist((x, y), centre) < _REPEAT_PX for centre in centres[name])
        if repeats or (taken and shapely.distance(taken, text).min() < 2 * _CLEARANCE_PX):
            continue
        taken.append(text)
        centres[name].append((x, y))
        place = f"translate({x:.0f} {y:.0f}) rotate({math.degrees(angle):.0f})"
        labels.append(f'<text class="street-name" transform="{place}">{escape(name)}</text>')
        if len(labels) == _MOST_LABELS:
            break
    return "".join(labels)


def _straight_stretches(
    named_lines: Iterable[tuple[str, Floats]], view: View
) -> Iterable[tuple[str, shapely.LineString]]:
    by_name = defaultdict(list)
    for name, pixels in named_lines:
        if len(pixels) > 1:
            by_name[name].append(shapely.linestrings(pixels))
    for name, lines in by_name.items():
        visible = shapely.clip_by_rect(shapely.multilinestrings(lines), 0, 0, view.width, view.height)
        for line in shapely.get_parts(shapely.simplify(shapely.line_merge(visible), _STRAIGHT_PX)):
            corners = list(line.coords)
            for start, end in pairwise(corners):
                if math.dist(start, end) > len(name) * _LETTER_PX:
                    yield name, shapely.LineString([start, end])
