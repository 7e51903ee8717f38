"""HTML pages that hold all that they need, and so open offline."""

import base64
import hashlib
from collections.abc import Iterable, Sequence

from groundway.render import blocks as parts
from groundway.render.blocks import Block, Feature, cell_text
from groundway.render.charts import bar_chart, line_chart, radar_chart
from groundway.render.markup import asset, escape
from groundway.render.svg import OSM_CREDIT, draw_basemap, draw_features, fitted_view, legend_entries
from groundway.render.view import View


def map_page(
    title: str,
    features: Sequence[Feature],
    *,
    basemap: Sequence[Feature] = (),
    blocks: Iterable[Block] = (),
    credits: Iterable[str] = (),
) -> str:
    """A full-window map beside a panel. A feature's `role` sets its look, and its `label` shows on hover."""
    notes = "".join(f"<p>{escape(credit)}</p>" for credit in dict.fromkeys(credits) if credit != OSM_CREDIT)
    panel = f'<aside class="panel">{masthead(title)}{blocks_html(blocks)}<footer>{notes}</footer></aside>'
    return document(title, "map-page", panel + _map(features, basemap, title))


def report_page(title: str, blocks: Iterable[Block]) -> str:
    return document(title, "report", f"<main>{masthead(title)}{blocks_html(blocks)}</main>")


def notebook_html(page: str, *, height_px: int = 560) -> str:
    """A page as a notebook's output, kept apart from the notebook's own styles and scripts."""
    style = f"width:100%;height:{height_px}px;border:1px solid #d9dee3;border-radius:8px"
    frame = f'<iframe title="groundway" sandbox="allow-scripts" style="{style}" srcdoc="{escape(page)}"></iframe>'
    return f"<div>{frame}</div>"


def document(title: str, kind: str, body: str, script: str = "") -> str:
    """A page in which only its own script may run."""
    script = asset("pan-zoom.js") + script
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><title>{escape(title)}</title>'
        f"<style>{asset('base.css')}{asset('map.css')}{asset('page.css')}</style></head>\n"
        f'<body class="{kind}">{body}\n<script>{script}</script></body></html>\n'
    )


def masthead(title: str) -> str:
    return f'<p class="brand">groundway</p><h1>{escape(title)}</h1>'


def blocks_html(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case parts.Heading(text, level):
            level = min(max(level, 2), 4)
            return f"<h{level}>{escape(text)}</h{level}>"
        case parts.Text(text):
            return f'<p class="text">{escape(text)}</p>'
        case parts.Table():
            return _table(block)
        case parts.BarChart():
            return bar_chart(block)
        case parts.LineChart():
            return line_chart(block)
        case parts.RadarChart():
            return radar_chart(block)
        case parts.MapFigure(features, basemap, caption):
            return f"<figure><figcaption>{escape(caption)}</figcaption>{_map(features, basemap, caption)}</figure>"


def _table(table: parts.Table) -> str:
    numeric = table.numeric_columns()

    def row(tag: str, cells: Sequence[parts.Cell]) -> str:
        opening = [f'<{tag} class="figure">' if i in numeric else f"<{tag}>" for i in range(len(cells))]
        return "<tr>" + "".join(f"{opening[i]}{escape(cell_text(c))}</{tag}>" for i, c in enumerate(cells)) + "</tr>"

    head = f"<thead>{row('th', table.header)}</thead>" if any(table.header) else ""
    body = "".join(row("td", cells) for cells in table.rows)
    return f'<div class="scroll"><table>{head}<tbody>{body}</tbody></table></div>'


def _map(features: Sequence[Feature], basemap: Sequence[Feature], title: str) -> str:
    view = fitted_view(features, basemap)
    return map_html(draw_basemap(basemap, view) + draw_features(features, view), legend_entries(features), view, title)


def map_html(picture: str, entries: Iterable[tuple[str, str]], view: View, title: str) -> str:
    """SVG with a legend, a scale and the means to zoom. Each entry is a sample and its words."""
    legend = "".join(
        f'<li><svg class="gw-map" width="28" height="14">{sample}</svg>{words}</li>' for sample, words in entries
    )
    return (
        f'<div class="map" data-metres-per-unit="{view.metres_per_pixel:.6g}">'
        f'<svg class="gw-map canvas" tabindex="0" role="img" viewBox="0 0 {view.width} {view.height}" '
        f'aria-label="Map: {escape(title)}. Arrow keys pan; plus and minus zoom.">'
        f"{picture}</svg>"
        '<div class="zoom"><button data-key="+" aria-label="Zoom in">+</button>'
        '<button data-key="-" aria-label="Zoom out">−</button>'
        '<button data-key="0" aria-label="Show all">⌂</button></div>'
        f'<ul class="legend">{legend}</ul><div class="scale"></div>'
        f'<a class="osm-credit" href="https://www.openstreetmap.org/copyright">{OSM_CREDIT}</a></div>'
    )
