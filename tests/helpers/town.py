"""A made-up town on a street grid, where every walk can be worked out by hand."""

import datetime
from functools import cache
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

from groundway.api.brief import brief
from groundway.facts.source import Source
from groundway.maps.sources import open_map
from groundway.places.briefs.brief import Brief

from helpers.osm import Sketch

CENTRE = 3000
TUESDAY_NOON = datetime.datetime(2025, 3, 11, 11, tzinfo=ZoneInfo("UTC"))  # 12:00 in the town
# Metres east and north of the centre. The walk is the sum of the two.
PLACES = {
    (100, 0): {"amenity": "pharmacy", "name": "Farmacia Central", "opening_hours": "Mo-Fr 09:00-20:00; Sa 09:00-14:00"},
    (0, -500): {"amenity": "pharmacy", "name": "Botica Luna", "opening_hours": "24/7", "wheelchair": "yes"},
    (-700, 0): {"amenity": "pharmacy", "name": "Farmacia Oeste"},
    (0, 200): {"amenity": "cafe", "name": "Café Aurora", "wheelchair": "no"},
    (-300, 0): {"amenity": "cafe", "name": "Tostado"},
    (200, 400): {"amenity": "cafe"},
    (0, 500): {"shop": "supermarket", "name": "Spar", "opening_hours": "Mo-Sa 08:00-21:00"},
    (-700, -500): {"shop": "supermarket", "name": "Mercadona"},
    (1500, 0): {"shop": "supermarket", "name": "Spar"},
    (300, 100): {"amenity": "restaurant", "name": "Kioto", "cuisine": "sushi"},
    (-200, 0): {"amenity": "restaurant", "name": "Casa Pepe"},
    (0, -300): {"amenity": "bar", "name": "Nocturno", "opening_hours": "Fr,Sa 22:00-03:00"},
    (0, 100): {"highway": "bus_stop", "name": "Hospital Insular"},
    (400, 300): {"amenity": "hospital", "name": "Hospital Insular"},
    (0, -2600): {"tourism": "museum", "name": "Museo Lejano"},
    (600, 0): {"shop": "shoe_repair", "name": "Suelas"},
    **{(-100, y): {"amenity": "bench"} for y in (-200, -100, 100, 200)},
}
_FOLDER = TemporaryDirectory()


@cache
def town():
    """The map, and the brief of its centre."""
    sketch = Sketch().grid(count=61)
    for (x, y), tags in PLACES.items():
        sketch.node((CENTRE + x, CENTRE + y), **tags)
    street_map = open_map(sketch.save(f"{_FOLDER.name}/town.osm"))
    lat, lon = sketch.point(CENTRE, CENTRE)
    return street_map, brief(street_map, lat=lat, lon=lon, population="none", nominatim_url="off")


@cache
def on_map():
    street_map, centre = town()
    return Source(centre, street_map)


@cache
def on_file():
    return Source(Brief.from_dict(town()[1].to_dict()))
