import csv
import io
import math

import numpy as np
import pytest
from lxml import html

from groundway.core.geo.sphere import distance_m
from groundway.render.blocks import BarChart, Heading, MapFigure, RadarChart, Table, Text, to_csv, to_markdown, to_text
from groundway.render.pages import map_page, notebook_html, report_page
from groundway.render.view import features_box

NAME = '"></title><script>alert(1)</script>'


def feature(shape, coordinates, **properties):
    return {"type": "Feature", "geometry": {"type": shape, "coordinates": coordinates}, "properties": properties}


def drawn_width(svg, selector):
    data = svg.xpath(f"//*[@class='{selector}']/@d")[0]
    return sum(map(float, data.partition("l")[2].split()[::2]))


def test_text_stays_text_everywhere_on_a_page():
    line = [[24.94, 60.17], [24.95, 60.17]]
    features = [feature("LineString", line, role=NAME, label=NAME + "\x00")]
    basemap = [feature("LineString", line, kind="street", name=NAME)]
    blocks = [
        *(Heading(NAME), Text(NAME), Table([NAME], [[NAME]]), MapFigure(features, basemap, NAME)),
        BarChart(NAME, [NAME], {NAME: [1], "b": [None]}, unit=NAME),
        RadarChart(NAME, [NAME] * 3, {NAME + str(i): [1, 0, None] for i in range(4)}),
    ]
    page = map_page(NAME, features, basemap=basemap, blocks=blocks, credits=[NAME])
    tree = html.fromstring(page)
    assert len(tree.xpath("//script")) == 1
    assert tree.xpath("//*[@class='street-name']/text()") == [NAME, NAME]
    assert not tree.xpath("//*[@src] | //link")
    assert html.fromstring(notebook_html(page)).xpath("//iframe/@srcdoc") == [page]
    assert "<script" not in to_markdown(blocks)


@pytest.mark.parametrize(("lat", "west", "east"), [(0, 10, 10.02), (70, -0.01, 0.01), (-17, 179.99, -179.99)])
def test_the_scale_measures_what_is_drawn(lat, west, east):
    features = [feature("LineString", [[west, lat], [east, lat, 12.5]], role="recorded")]
    svg = html.fromstring(map_page("t", features))
    metres_per_px = float(svg.xpath("//@data-metres-per-unit")[0])
    width_px = drawn_width(svg, "role-recorded line")
    assert 800 < width_px < 960
    assert width_px * metres_per_px == pytest.approx(distance_m(lat, west, lat, east), rel=0.01)
    assert features_box(features).east - features_box(features).west == pytest.approx(0.02)


def test_the_legend_lists_the_roles_shown_and_osm_is_credited():
    features = [feature("Point", [1, 2], role="origin"), feature("LineString", [], role="route"), {"geometry": None}]
    tree = html.fromstring(map_page("t", features))
    assert [item.text_content() for item in tree.xpath("//ul[@class='legend']/li")] == ["Chosen point"]
    assert "© OpenStreetMap contributors" in html.fromstring(map_page("t", [])).text_content()


def test_bars_are_as_long_as_their_values_and_unknown_is_not_zero():
    tree = html.fromstring(report_page("t", [BarChart("c", list("abcd"), {"s": [10, 5, 0, math.nan]})]))
    assert [float(width) for width in tree.xpath("//rect/@width")] == [380, 190, 0, 0]
    assert tree.xpath("//rect/title/text()")[2:] == ["s: 0", "s: –"]


def test_csv_keeps_numbers_and_defuses_formulas():
    table = Table(["=a", "b", "c"], [["@x,\ny", -1.5, None], ["-2", 0, np.nan]])
    assert list(csv.reader(io.StringIO(to_csv(table)))) == [["'=a", "b", "c"], ["'@x,\ny", "-1.5", ""], ["-2", "0", ""]]


def test_tables_in_markdown_and_text():
    blocks = [Heading("Shops"), Table(["Name", "m"], [["a|b\nc", 1234.0], ["poi_total", None]])]
    assert to_markdown(blocks) == "## Shops\n\n| Name | m |\n| --- | ---: |\n| a\\|b c | 1,234 |\n| poi_total | – |\n"
    assert to_text(blocks) == "Shops\nName           m\na|b c      1,234\npoi_total      –"
