"""What the traveller remembers is evidence for the gap that it fits, and heights follow the terrain."""

import json
import pickle

import numpy as np
import pytest
import rasterio
from rasterio.transform import from_bounds

from groundway.api.fill import Hint, fill
from groundway.maps.sources import open_map
from groundway.repair.fill import Filler
from groundway.repair.options import FillOptions

from helpers.journeys import FRAME, hide, save_csv, track_of, travel, xy_of
from helpers.osm import Sketch

NORTH, SOUTH = [(400, 0), (400, 200), (1000, 200), (1000, 0)], [(400, 0), (400, -260), (1000, -260), (1000, 0)]
RIDE = hide(travel((0, 0), *NORTH, (3000, 0)), (60, 300), (480, 540))


@pytest.fixture(scope="module")
def town_file(tmp_path_factory):
    sketch = Sketch()
    sketch.street((0, 0), (400, 0), name="West Road")
    sketch.street((1000, 0), (3000, 0), name="East Road")
    sketch.street(*NORTH, name="Hill Street")
    sketch.street(*SOUTH, name="Southeast Hawthorne Boulevard")
    sketch.street((0, 9000), (500, 9000), name="Far Lane")
    sketch.way((350, -280), (1050, -280), waterway="river", name="Mill River")
    sketch.node((700, -250), amenity="cafe", name="Blue Door")
    return sketch.save(tmp_path_factory.mktemp("map") / "town.osm")


@pytest.fixture(scope="module")
def plain(town_file):
    return fill(save_csv(town_file.with_name("ride.csv"), RIDE), open_map(town_file))


@pytest.mark.parametrize(
    "text",
    [
        "along Southeast Hawthorne Boulevard",
        "I took SE Hawthorne Blvd",
        "along the river",
        "past Blue Door",
        "not via Hill Street",
    ],
)
def test_a_hint_moves_the_gap_that_it_fits_and_no_other(plain, text):
    hinted = pickle.loads(pickle.dumps(plain)).hint(text)
    assert "Hill Street" in plain.gaps[0].path.streets
    assert "Southeast Hawthorne Boulevard" in hinted.gaps[0].path.streets
    assert hinted.gaps[1].to_dict() == plain.gaps[1].to_dict()
    assert [(hint["used"], hint["gap"]) for hint in hinted.tracks[0].hints] == [(True, 0)]


@pytest.mark.parametrize(
    ("text", "gap", "note"),
    [
        ("along Far Lane", None, "is near: Far Lane"),
        ("it was raining", None, "names no street"),
        ("along Hill Street", 1, "is near: Hill Street"),
        ("along Hill Street", 7, "no such gap"),
    ],
)
def test_a_hint_that_cannot_be_used_changes_nothing_and_says_why(plain, text, gap, note):
    hinted = plain.hint(text, gap)
    assert [each.to_dict() for each in hinted.gaps] == [each.to_dict() for each in plain.gaps]
    assert note in hinted.tracks[0].hints[0]["note"] and "was not used" in hinted.to_text()


@pytest.mark.parametrize(("text", "activity"), [("I drove along Hill Street", "driving"), ("I took the bus", "bus")])
def test_a_hint_can_name_the_vehicle_that_explains_a_gap(town_file, tmp_path, text, activity):
    rows = np.vstack([travel((0, 0), (300, 0), speed=1.5), travel((2700, 0), (3000, 0), speed=1.5, start_s=500)])
    walk, town = save_csv(tmp_path / "walk.csv", rows), open_map(town_file)
    assert fill(walk, town).gaps[0].status == "open"
    (gap,) = fill(walk, town, hints=[Hint(text, 0)]).gaps
    assert (gap.status, gap.activity, "Hill Street" in gap.path.streets) == ("filled", activity, True)


def test_the_command_takes_hints_with_and_without_a_gaps_number(cli, plain, town_file, tmp_path):
    hints = ["--hint", "along the river", "--hint", "2: East Road"]
    run = cli("fill", plain.recording.path, "--map", town_file, "-o", tmp_path / "out.csv", "--json", *hints)
    assert [(hint["text"], hint["gap"]) for hint in json.loads(run.out)["hints"]] == [
        ("along the river", 0),
        ("East Road", 1),
    ]


@pytest.mark.parametrize(("tags", "top_m"), [({}, 190), ({"tunnel": "yes"}, 110)])
def test_heights_follow_a_hill_between_the_ends_unless_the_road_goes_through_it(tmp_path, tags, top_m):
    sketch = Sketch()
    for ends, own in ((((0, 0), (600, 0)), {}), (((600, 0), (1400, 0)), tags), (((1400, 0), (2000, 0)), {})):
        sketch.street(*ends, **own)
    (south, north), (west, east) = FRAME.to_lat_lon(np.array([(0.0, -200), (2000, 200)]))
    ground = np.tile(np.interp(np.arange(5, 2000, 10), [650, 1000, 1350], [100, 180, 100]), (40, 1))
    grid = {"width": 200, "height": 40, "count": 1, "transform": from_bounds(west, south, east, north, 200, 40)}
    with rasterio.open(tmp_path / "hill.tif", "w", driver="GTiff", dtype="float64", crs="EPSG:4326", **grid) as raster:
        raster.write(ground, 1)
    rows = hide(travel((0, 0), (2000, 0)), (100, 300))
    filler = Filler(open_map(sketch.save(tmp_path / "map.osm")), FillOptions(elevation=tmp_path / "hill.tif"))
    (points,) = filler.fill_track(track_of(rows, elevation_m=np.full(len(rows), 110.0))).insertions()
    assert np.interp([520, 1000, 1480], xy_of(points)[:, 0], points.elevation_m) == pytest.approx(
        [110, top_m, 110], abs=3
    )
