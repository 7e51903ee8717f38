"""Bar, line and radar charts as inline SVG."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby

from groundway.render.blocks import UNKNOWN, BarChart, LineChart, RadarChart, Series, cell_text
from groundway.render.markup import escape

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#56b4e9", "#d55e00", "#009e73", "#cc79a7", "#555555", "#f0e442")
_PLOT_PX, _BAR_PX, _GAP_PX, _LETTER_PX, _LONGEST_LABEL = 380, 18, 8, 6.8, 38
_RADIUS_PX = 72
_MOST_OVERLAID = 3


def bar_chart(chart: BarChart) -> str:
    left = 10 + _LETTER_PX * min(max(map(len, chart.labels), default=0), _LONGEST_LABEL)
    row_px = _BAR_PX * (1 if chart.stacked else len(chart.series)) + _GAP_PX
    scale = _PLOT_PX / (chart.maximum or _longest_bar(chart) or 1)
    rows = "".join(
        f'<g transform="translate({left:.0f} {row * row_px})">'
        f'<text x="-8" y="{(row_px - _GAP_PX) / 2 + 4}" text-anchor="end">{escape(_shortened(label))}</text>'
        f"{_bars(chart, row, scale)}</g>"
        for row, label in enumerate(chart.labels)
    )
    picture = _picture(chart.title, left + _PLOT_PX + 70, row_px * len(chart.labels), rows)
    return _figure(chart.title, (_key(chart.series) if len(chart.series) > 1 else "") + picture)


def line_chart(chart: LineChart) -> str:
    known = [y for _, y in chart.points if y is not None]
    low, high, right = min(known), max(known), chart.points[-1][0] or 1
    left, width, top, bottom = 52, 280, 10, 110
    y_scale = (bottom - top - 6) / max(high - low, chart.least_range, 1e-9)
    drawn = ""
    for is_known, run in groupby(chart.points, lambda point: point[1] is not None):
        line = [(left + width * x / right, bottom - 6 - y_scale * (y - low)) for x, y in run if y is not None]
        if is_known:
            corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in line)
            floor = f"{line[-1][0]:.1f},{bottom} {line[0][0]:.1f},{bottom}"
            drawn += f'<polygon fill="{COLOURS[0]}" fill-opacity=".18" points="{corners} {floor}"/>'
            drawn += f'<polyline fill="none" stroke="{COLOURS[0]}" stroke-width="2" points="{corners}"/>'
    for y in {low, high} if y_scale * (high - low) > 14 else {high}:
        at = bottom - 2 - y_scale * (y - low)
        drawn += f'<text x="{left - 6}" y="{at:.0f}" text-anchor="end">{y:,.0f} {escape(chart.y_unit)}</text>'
    drawn += f'<text x="{left}" y="{bottom + 15}">0</text>'
    end = f"{cell_text(right)} {escape(chart.x_unit)}"
    drawn += f'<text x="{left + width}" y="{bottom + 15}" text-anchor="end">{end}</text>'
    return _figure(chart.title, _picture(chart.title, left + width + 4, bottom + 20, drawn))


def radar_chart(chart: RadarChart) -> str:
    """A few series share one web; more get one each, since their outlines would hide one another."""
    if len(chart.series) <= _MOST_OVERLAID:
        return _figure(chart.title, _key(chart.series) + _web(chart.title, chart.axes, chart.series))
    webs = (
        f"<div>{_web(name, chart.axes, {name: values})}<p>{escape(name)}</p></div>"
        for name, values in chart.series.items()
    )
    return _figure(chart.title, f'<div class="multiples">{"".join(webs)}</div>')


def _known(value: float | None) -> float:
    return max(value, 0) if value is not None and math.isfinite(value) else 0


def _error(chart: BarChart, name: str, row: int) -> float:
    return _known(chart.errors[name][row]) if name in chart.errors else 0


def _longest_bar(chart: BarChart) -> float:
    rows = (
        [_known(values[row]) + _error(chart, name, row) for name, values in chart.series.items()]
        for row in range(len(chart.labels))
    )
    return max((sum(row) if chart.stacked else max(row, default=0) for row in rows), default=0)


def _bars(chart: BarChart, row: int, scale: float) -> str:
    drawn, x = "", 0.0
    for index, (name, values) in enumerate(chart.series.items()):
        y, width = 0 if chart.stacked else index * _BAR_PX, _known(values[row]) * scale
        figure = cell_text(values[row])
        words = escape(
            figure if figure == UNKNOWN else figure + (chart.unit if chart.unit == "%" else f" {chart.unit}".rstrip())
        )
        drawn += (
            f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{_BAR_PX - 1}" fill="{_colour(index)}">'
            f"<title>{escape(name)}: {words}</title></rect>"
        )
        if chart.stacked:
            if width > _LETTER_PX * len(words):
                ink = "on-dark" if index in (0, 3, 6) else ""
                drawn += f'<text class="{ink}" x="{x + width / 2:.1f}" y="13" text-anchor="middle">{words}</text>'
            x += width
            continue
        if error := _error(chart, name, row) * scale:
            drawn += f'<path stroke="#1c2733" d="M{max(width - error, 0):.1f} {y + 8.5}H{width + error:.1f}"/>'
        drawn += f'<text x="{width + error + 5:.1f}" y="{y + 13}">{words}</text>'
    return drawn


def _web(title: str, axes: Sequence[str], series: Series) -> str:
    angles = [2 * math.pi * index / len(axes) for index in range(len(axes))]

    def corners(values: Iterable[float]) -> list[tuple[float, float]]:
        radii = (_RADIUS_PX * value for value in values)
        return [(radius * math.sin(a), -radius * math.cos(a)) for radius, a in zip(radii, angles, strict=True)]

    def outline(values: Iterable[float], style: str) -> str:
        return f'<polygon {style} points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in corners(values))}"/>'

    drawn = "".join(outline([ring] * len(axes), 'fill="none" stroke="#d9dee3"') for ring in (0.25, 0.5, 0.75, 1))
    for index, (axis, (x, y)) in enumerate(zip(axes, corners([1.1] * len(axes)), strict=True)):
        anchor = "middle" if abs(x) < 1 else "start" if x > 0 else "end"
        mark = "?" if any(cell_text(values[index]) == UNKNOWN for values in series.values()) else ""
        drawn += f'<text x="{x:.0f}" y="{y + 4:.0f}" text-anchor="{anchor}">{escape(axis)}{mark}</text>'
    for index, values in enumerate(series.values()):
        style = f'fill="{_colour(index)}" fill-opacity=".18" stroke="{_colour(index)}" stroke-width="2"'
        drawn += outline([min(_known(value), 1) for value in values], style)
    return _picture(title, 330, 190, f'<g transform="translate(165 95)">{drawn}</g>')


def _colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"


def _key(names: Iterable[str]) -> str:
    items = (f'<li><i style="background:{_colour(i)}"></i>{escape(name)}</li>' for i, name in enumerate(names))
    return f'<ul class="key">{"".join(items)}</ul>'


def _picture(title: str, width: float, height: float, content: str) -> str:
    size = f'width="{width:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'
    return f'<svg role="img" aria-label="{escape(title)}" {size}>{content}</svg>'


def _figure(title: str, content: str) -> str:
    return f'<figure class="chart"><figcaption>{escape(title)}</figcaption>{content}</figure>'
