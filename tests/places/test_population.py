import re

import numpy as np
import pyproj
import pytest
import rasterio
import shapely

from groundway.core.errors import InputError, ServiceError
from groundway.core.geo.frame import Frame
from groundway.core.geo.sphere import LatLon
from groundway.places.overlays import ghs, population
from groundway.places.overlays.population import population_source

from helpers.osm import Sketch
from helpers.places import brief_at, warned, write_raster, zipped

MOLLWEIDE = "ESRI:54009"
TO_MOLLWEIDE = pyproj.Transformer.from_crs("EPSG:4326", MOLLWEIDE, always_xy=True)


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GROUNDWAY_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def crops(shared_data):
    return shared_data / "places" / "ghs-pop"


def blob(lat, lon):
    """An area in degrees, about 1.3 km wide, with a hole."""
    shape = shapely.Point(0, 0).buffer(500) | shapely.LineString([(0, 0), (700, 300)]).buffer(90)
    return Frame(LatLon(lat, lon)).unproject(shape - shapely.box(-200, -100, 30, 140))


def blob_at_mollweide(x, y):
    lon, lat = TO_MOLLWEIDE.transform(x, y, direction="INVERSE")
    return blob(lat, lon)


def cell_by_cell(path, area):
    """People and the share covered, by intersecting every cell's square with the area."""
    area = shapely.transform(area, TO_MOLLWEIDE.transform, interleaved=False)
    with rasterio.open(path) as raster:
        values = raster.read(1)
        rows, columns = np.nonzero(~np.isnan(values))
        cells = shapely.box(*raster.xy(rows, columns, offset="ll"), *raster.xy(rows, columns, offset="ur"))
    touched = shapely.intersects(area, cells)
    inside_m2 = shapely.area(shapely.intersection(cells[touched], area))
    return (values[rows, columns][touched] * inside_m2 / 100**2).sum(), inside_m2.sum() / area.area


@pytest.mark.parametrize("name", ["nice", "vienna"])
def test_mollweide_crops_agree_with_a_cell_by_cell_sum(crops, name):
    path = crops / f"{name}.tif"
    with rasterio.open(path) as raster:
        west, south, east, north = raster.bounds
    shares = []
    for x, y in np.random.default_rng(0).uniform((west, south), (east, north), (10, 2)):
        area = blob_at_mollweide(x, y)
        people, share = cell_by_cell(path, area)
        found = population_source(path).residents(area)
        assert found.count == (pytest.approx(people, rel=1e-5) if share else None)
        assert found.coverage_ratio == pytest.approx(share, abs=1e-5)
        shares.append(share)
    assert max(shares) > 0.999 and any(0 < share < 0.9 for share in shares)  # whole, and partly on NaN or off the edge


@pytest.mark.parametrize("gap, options", [(np.nan, {}), (-200, {}), (9999, {"nodata": 9999}), (np.inf, {})])
def test_cells_without_data_are_left_out_of_the_count_and_the_cover(tmp_path, gap, options):
    path = write_raster(tmp_path / "pop.tif", [[10.0, gap], [20.0, gap]], 0, 2, 1, **options)
    found = population_source(path).residents(shapely.box(0.5, 0.75, 1.5, 1.5))
    assert (found.count, found.coverage_ratio) == pytest.approx((10 / 4 + 20 / 8, 0.5))


def test_a_raster_that_runs_south_to_north_is_read_the_right_way_up(tmp_path):
    upward = rasterio.Affine(1, 0, 10, 0, 1, 40)
    path = write_raster(tmp_path / "pop.tif", [[1.0], [100.0]], 0, 0, 1, transform=upward)
    assert population_source(path).residents(shapely.box(10, 40, 11, 41.25)).count == pytest.approx(26)


@pytest.mark.parametrize("west", [-180, 0])
def test_an_area_on_the_antimeridian_counts_both_sides(tmp_path, west):
    path = write_raster(tmp_path / "world.tif", np.full((180, 360), 100.0), west, 90, 1)
    for area in (shapely.box(179.5, -17, 180.25, -16), shapely.box(-180.5, -17, -179.75, -16)):
        found = population_source(path).residents(area)
        assert (found.count, found.coverage_ratio) == pytest.approx((75, 1))


def test_a_raster_of_somewhere_else_gives_unknown_residents(tmp_path, crops):
    result = brief_at(Sketch(-33, -70).grid(count=3), tmp_path, 0, 0, population=crops / "nice.tif")
    assert result.residents is None and result.to_dict()["population"]["coverage_ratio"] == 0
    assert warned(result, "no data under the catchment")


def test_a_named_raster_that_cannot_be_read_is_an_error(tmp_path, crops):
    (tmp_path / "text.tif").write_text("no raster")
    (tmp_path / "cut.tif").write_bytes((crops / "vienna.tif").read_bytes()[:3000])
    write_raster(tmp_path / "nowhere.tif", [[1.0]], 5, 5, 2, crs=None)
    for name in ("missing.tif", "text.tif", "cut.tif", "nowhere.tif"):
        with pytest.raises(InputError, match=name):
            population_source(tmp_path / name).residents(blob_at_mollweide(1_273_000, 5_683_500))


def test_offline_the_default_is_unknown_and_a_named_source_is_an_error(tmp_path):
    sketch = Sketch().grid(count=3)
    fields = brief_at(sketch, tmp_path, 0, 0, population=None).to_dict()
    assert fields["population"]["residents"] is None and "ghs-pop" in fields["population"]["reason"]
    assert fields["indicators"]["population_density_per_km2"] is None
    for choice in ("ghs-pop", "openlandmap"):
        with pytest.raises(ServiceError, match="offline"):
            brief_at(sketch, tmp_path, 0, 0, population=choice)


def test_the_year_comes_from_the_option_or_a_publishers_file_name():
    names = ("mco_ppp_2020.tif", "GHS_POP_E2015_GLOBE.tif", "tile_2040.tif")
    assert [population_source(name).year for name in names] == [2020, 2015, None]
    assert population_source(names[0], 2011).year == 2011


@pytest.mark.parametrize(
    "lat, lon, tile",
    [(28.12, -15.43, (6, 17)), (47.37, 8.54, (4, 19)), (41.88, -87.70, (5, 11)), (21.03, 105.85, (7, 29))],
)
def test_tile_numbers_are_the_published_ones(lat, lon, tile):
    assert ghs.tiles_under(blob(lat, lon)) == [tile]


def test_an_area_on_the_antimeridian_needs_a_tile_at_each_end_of_the_world():
    assert [tile.column for tile in ghs.tiles_under(blob(-16.8, 180))] == [1, 36]


@pytest.fixture
def tile_server(http_server, monkeypatch):
    """Serve GeoTIFFs as JRC lays them out, by "R4_C19". Gives the list of the tiles that were asked for."""

    def start(tiles):
        asked = []

        def answer(request):
            product = "GHS_POP_E2020_GLOBE_R2023A_54009_100"
            name, tile = re.fullmatch(
                rf"/{product}/V1-0/tiles/({product}_V1_0_(R\d+_C\d+))\.zip", request.path
            ).groups()
            asked.append(tile)
            if isinstance(tiles.get(tile), tuple):
                return tiles[tile]
            return (200, zipped(f"{name}.tif", tiles[tile].read_bytes())) if tile in tiles else (404, "")

        monkeypatch.setenv("GROUNDWAY_GHS_URL", http_server(answer))
        return asked

    return start


def test_with_a_map_a_tile_is_fetched_only_on_request_and_then_serves_the_default(tmp_path, crops, tile_server):
    asked = tile_server({"R4_C19": crops / "nice.tif"})
    sketch = Sketch(43.705, 7.26).grid()
    assert brief_at(sketch, tmp_path, 500, 500, population=None).residents is None and not asked
    first, second = (brief_at(sketch, tmp_path, 500, 500, distance_m=300, population=by) for by in ("ghs-pop", None))
    area = shapely.geometry.shape(first.features()[0]["geometry"])
    assert first.residents == second.residents == round(cell_by_cell(crops / "nice.tif", area)[0]) > 1000
    recorded = first.to_dict()["population"]
    assert (recorded["year"], recorded["coverage_ratio"]) == (2020, 1) and "GHS-POP" in recorded["source"]
    assert asked == ["R4_C19"] and any("JRC" in credit for credit in first.credits)


@pytest.fixture
def corner(tmp_path, crops):
    """Vienna's real cells, moved onto the corner of four tiles: the whole, and its quarters."""
    with rasterio.open(crops / "vienna.tif") as raster:
        values = raster.read(1)
    x, y = 959_000, 5_000_000
    quarters = {
        f"R{4 + down}_C{19 + right}": write_raster(
            tmp_path / f"{down}{right}.tif",
            values[22 * down : 22 * down + 22, 50 * right : 50 * right + 50],
            x - 5000 * (1 - right),
            y + 2200 * (1 - down),
            100,
            MOLLWEIDE,
        )
        for down in (0, 1)
        for right in (0, 1)
    }
    whole = write_raster(tmp_path / "whole.tif", values, x - 5000, y + 2200, 100, MOLLWEIDE)
    return blob_at_mollweide(x, y - 50), whole, quarters


def test_a_catchment_across_tile_edges_sums_all_four(corner, tile_server):
    area, whole, quarters = corner
    asked = tile_server(quarters)
    found = population_source(None).residents(area)
    assert (found.count, found.coverage_ratio) == pytest.approx(cell_by_cell(whole, area), rel=1e-5)
    assert sorted(asked) == sorted(quarters)


def test_a_missing_sea_tile_lowers_the_cover_but_a_failing_one_makes_all_unknown(corner, tile_server):
    area, _, quarters = corner
    del quarters["R5_C20"]
    tile_server(quarters)
    assert 0.5 < population_source(None).residents(area).coverage_ratio < 0.9
    tile_server({"R5_C20": (503, "busy")})
    assert population_source(None).residents(area).count is None


def test_a_tile_that_lies_elsewhere_than_its_number_says_is_corrected(tmp_path, crops, tile_server):
    west_of_it = write_raster(tmp_path / "west.tif", [[7.0]], -500_000, 5_200_000, 100, MOLLWEIDE)
    tile_server({"R4_C19": west_of_it, "R4_C20": crops / "nice.tif"})
    area = blob(43.705, 7.26)
    assert population_source(None).residents(area).count == pytest.approx(cell_by_cell(crops / "nice.tif", area)[0])


@pytest.mark.parametrize(
    "reply", [(503, "busy"), (200, "<html>a portal</html>"), (200, zipped("other.tif", "")), (404, "")]
)
def test_a_failing_service_gives_unknown_residents_and_is_not_asked_at_every_point(tile_server, tmp_path, reply):
    asked = tile_server({"R4_C19": reply})
    for _ in range(2):
        found = population_source(None).residents(blob(43.705, 7.26))
        assert found.count is None and found.reason
    assert asked == ["R4_C19"] and not list((tmp_path / "cache").rglob("*.tif"))


def serving(content, sent, *, ranges=True):
    def answer(request):
        wanted = re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers.get("Range", ""))
        if request.method == "HEAD":
            return 200, content, {"Accept-Ranges": "bytes"} if ranges else {}
        if not (wanted and ranges):
            sent.append(len(content))
            return 200, content
        first, last = int(wanted[1]), min(int(wanted[2]), len(content) - 1)
        sent.append(last + 1 - first)
        return 206, content[first : last + 1], {"Content-Range": f"bytes {first}-{last}/{len(content)}"}

    return answer


def test_a_url_is_read_by_window_and_its_token_stays_out_of_the_brief(tmp_path, crops, http_server):
    with rasterio.open(crops / "nice.tif") as raster:
        values = np.pad(raster.read(1), (0, 700))
        path = write_raster(
            tmp_path / "big.tif", values, 591_900, 5_202_000, 100, MOLLWEIDE, tiled=True, blockxsize=64, blockysize=64
        )
    sent, area = [], blob(43.705, 7.26)
    source = population_source(http_server(serving(path.read_bytes(), sent)) + "/big.tif?token=secret")
    assert source.residents(area).count == pytest.approx(cell_by_cell(crops / "nice.tif", area)[0])
    assert 0 < sum(sent) < path.stat().st_size / 10
    assert source.name == "big.tif" and "secret" not in source.credit


def test_a_server_without_ranges_sends_the_file_once(crops, http_server):
    sent, area = [], blob(43.705, 7.26)
    source = population_source(http_server(serving((crops / "nice.tif").read_bytes(), sent, ranges=False)) + "/a.tif")
    assert source.residents(area) == source.residents(area) == population_source(crops / "nice.tif").residents(area)
    assert len(sent) == 1


@pytest.mark.parametrize("reply", [(404, ""), (403, ""), (503, ""), (200, "<html></html>")])
def test_a_named_url_that_fails_is_an_error(http_server, reply):
    with pytest.raises(ServiceError, match=r"a\.tif") as caught:
        population_source(http_server(lambda _: reply) + "/a.tif?token=secret").residents(blob(43.705, 7.26))
    assert "secret" not in str(caught.value)


def test_the_papers_raster_is_divided_by_100(crops, http_server, monkeypatch):
    url = http_server(serving((crops / "nice.tif").read_bytes(), [])) + "/pop.tif"
    monkeypatch.setattr(population, "OPENLANDMAP_URL", url)
    area, source = blob(43.705, 7.26), population_source("openlandmap")
    assert source.residents(area).count == pytest.approx(cell_by_cell(crops / "nice.tif", area)[0] / 100)
    assert source.year == 2021 and "unconfirmed" in source.name
