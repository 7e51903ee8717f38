"""The page for a council: streets coloured by minutes, a switch for each need, and before and after."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from groundway.accessibility.drawing import Drawing, StreetWalks
from groundway.accessibility.needs import ALL
from groundway.core.geo.frame import Box
from groundway.core.geo.geojson import Feature
from groundway.maps.basemap import basemap
from groundway.render.blocks import Block
from groundway.render.markup import asset, escape
from groundway.render.pages import blocks_html, document, map_html, masthead
from groundway.render.svg import HEIGHT, WIDTH, draw_basemap
from groundway.render.view import View

_ABSENT = 9  # a street that this state of the town lacks


class Tab(NamedTuple):
    """What the page shows for one need, above and below what it shows for all."""

    label: str
    above: Sequence[Block]
    below: Sequence[Block]


def council_page(
    title: str,
    drawing: Drawing,
    marks: Sequence[Feature],
    tabs: Mapping[str, Tab],
    middle: Sequence[Block],
    end: Sequence[Block],
) -> str:
    view = View.fitting(drawing.focus, WIDTH, HEIGHT)

    def for_each_need(parts: Iterable[str], tag: str = "div") -> str:
        return "".join(f'<{tag} data-need="{number}">{part}</{tag}>' for number, part in enumerate(parts))

    switches = _switch("need", "Need", [tab.label for tab in tabs.values()])
    switches += _switch("state", "Town", ["After", "Before", "What changes"] if drawing.before else ["After"])
    panel = masthead(title) + switches + for_each_need(blocks_html(tab.above) for tab in tabs.values())
    panel += blocks_html(middle) + for_each_need(blocks_html(tab.below) for tab in tabs.values()) + blocks_html(end)
    picture = draw_basemap(basemap(drawing.store, _widened(drawing.focus)), view, under='<g class="bands"></g>')
    picture += for_each_need((_marks(marks, need, view) for need in tabs), "g")
    data = json.dumps(_streets(drawing, list(tabs), view), separators=(",", ":"))
    body = f'<aside class="panel">{panel}</aside>{map_html(picture, _legend(drawing, marks), view, title)}'
    body += f'<script type="application/json" id="streets">{data}</script>'
    return document(title, "map-page council", body, script=asset("coverage.js"))


def _switch(name: str, words: str, labels: Sequence[str]) -> str:
    options = "".join(
        f'<label><input type="radio" name="{name}" value="{number}"{" checked" * (not number)}>{escape(label)}</label>'
        for number, label in enumerate(labels)
    )
    return f'<div class="switch" role="radiogroup" aria-label="{words}"{" hidden" * (len(labels) < 2)}>{options}</div>'


def _streets(drawing: Drawing, needs: Sequence[str], view: View) -> dict[str, object]:
    """Each stretch's path once; and for each state and need, a digit for each stretch's band."""
    numbers: dict[str, int] = {}
    states = [state for state in (drawing.after, drawing.before) if state]
    held = [[numbers.setdefault(path, len(numbers)) for path in _paths(drawing, state, view)] for state in states]
    bands = np.full((3, len(needs), len(numbers)), _ABSENT)
    for state, own, table in zip(states, held, bands, strict=False):
        table[:, own] = [drawing.bands(state, need) for need in needs]
    if drawing.before:
        bands[2][:, held[0]] = [drawing.changes(need) for need in needs]
    digits = (bands[: 3 if drawing.before else 1] + ord("0")).astype(np.uint8)
    return {"paths": list(numbers), "bands": [[row.tobytes().decode() for row in table] for table in digits]}


def _paths(drawing: Drawing, streets: StreetWalks, view: View) -> list[str]:
    """In whole metres, which the page's script scales back."""
    points, offsets = drawing.vertices(streets)
    pixels = np.rint(view.scattered([points])[0] * view.metres_per_pixel).astype(int)
    starts, steps = pixels[offsets[:-1]].tolist(), [*map(str, np.diff(pixels, axis=0).ravel().tolist())]
    runs = zip(starts, offsets.tolist(), offsets[1:].tolist(), strict=False)
    return [f"M{x} {y}l{' '.join(steps[2 * first : 2 * after - 2])}" for (x, y), first, after in runs]


def _marks(marks: Sequence[Feature], need: str, view: View) -> str:
    drawn = []
    for mark in marks:
        about = mark["properties"]
        if about.get("need", need) != need and not (need == ALL and about["change"]):
            continue
        (x, y), look = view.pixels(np.array([mark["geometry"]["coordinates"]]))[0], about.get("change") or about["role"]
        dot, name = f'd="M{x:.2f} {y:.2f}h0"', escape(about["name"] or about.get("need"))
        rank = f'<text class="rank" x="{x:.2f}" y="{y:.2f}">{about["rank"]}</text>' if "rank" in about else ""
        drawn.append(
            f'<g class="mark {look}"><title>{name}</title><path class="point halo" {dot}/><path class="point" {dot}/>'
            f"{rank}</g>"
        )
    return "".join(drawn)


def _legend(drawing: Drawing, marks: Sequence[Feature]) -> list[tuple[str, str]]:
    lines = [
        (f'<path class="band role-band-{band}" d="M3 7h22"/>', text) for band, text in enumerate(drawing.band_words)
    ]
    looks = {"facility": "Provider", "added": "New", "closed": "Closed", "site": "Your site", "suggested": "Suggested"}
    shown = {mark["properties"].get("change") or mark["properties"]["role"] for mark in marks}
    dot = '<g class="mark {}"><path class="point" d="M14 7h0"/></g>'
    return lines + [(dot.format(look), text) for look, text in looks.items() if look in shown]


def _widened(box: Box) -> Box:
    """A window is seldom the shape of the town."""
    return Box.around(box[::2], box[1::2], 500 * box.area_km2**0.5 + 300)
