import shapely
from lxml import etree

from groundway.core.geo.frame import Box
from groundway.maps.basemap import basemap
from groundway.maps.sources import open_map
from groundway.render.svg import basemap_svg

from helpers.osm import Sketch


def is_sea(store, sketch, x, y, *, view_m):
    lat, lon = sketch.point(x, y)
    features = basemap(store, Box.around(lat, lon, view_m))
    water = [shapely.geometry.shape(each["geometry"]) for each in features if each["properties"]["kind"] == "water"]
    return any(shapely.contains_xy(polygon, lon, lat) for polygon in water)


def test_the_sea_is_drawn_where_the_coast_is_cut_short_or_out_of_view(tmp_path):
    sketch = Sketch().grid(count=7)
    sketch.street((2000, 0), (2000, 600), name="Island Road")
    sketch.way((700, 50), (700, 550), natural="coastline")
    store = open_map(sketch.save(tmp_path / "coast.osm")).store
    for view_m in (50, 400, 5000):
        assert is_sea(store, sketch, 1000, 300, view_m=view_m)
        assert not is_sea(store, sketch, 400, 300, view_m=view_m)


def test_districts_are_named_and_a_town_wins_over_a_hamlet_beside_it(tmp_path):
    sketch = Sketch().grid(count=7)
    sketch.node((305, 300), place="hamlet", name="Small")
    sketch.node((300, 300), place="town", name="<Big>")
    sketch.node((100, 100), place="suburb", name="South End")
    store = open_map(sketch.save(tmp_path / "town.osm")).store
    box = Box.around(*sketch.point(300, 300), 300)
    picture = etree.fromstring(basemap_svg(basemap(store, box), box, 600, 600))
    assert picture.xpath("//*[@class='district-name']/text()") == ["<Big>", "South End"]
