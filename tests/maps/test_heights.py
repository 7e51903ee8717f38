import gzip
import pickle
import zipfile

import numpy as np
import pytest
import rasterio

from groundway.core.errors import InputError, ServiceError
from groundway.maps.heights import open_heights

from helpers.networks import save_ground
from helpers.osm import Sketch


def srtm_tile():
    """It rises 1,200 m from its south edge to its north edge, and has a void in the middle."""
    cells = np.repeat(np.arange(1200, -1, -1), 1201).reshape(1201, 1201).astype(">i2")
    cells[595:605, 595:605] = -32768
    return cells.tobytes()


def save_zip(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("N48E011.hgt", srtm_tile())


@pytest.mark.parametrize("name", ["N48E011.hgt", "N48E011.hgt.gz", "N48E011.hgt.zip", "N48E011.SRTMGL3.hgt (1).zip"])
def test_srtm_is_read_as_downloaded_and_its_voids_are_bridged(tmp_path, name):
    if name.endswith("zip"):
        save_zip(tmp_path / name)
    else:
        (tmp_path / name).write_bytes(gzip.compress(srtm_tile(), 1) if name.endswith("gz") else srtm_tile())
    heights = pickle.loads(pickle.dumps(open_heights(tmp_path / name)))
    found = heights.at([48.25, 48.5, 47.5], [11.9, 11.5, 11.5])
    assert found == pytest.approx([300, 600, np.nan], abs=2, nan_ok=True)


def test_in_a_folder_the_finest_raster_that_has_a_value_gives_it(tmp_path):
    sketch = Sketch(48.25, 11.5)
    save_zip(tmp_path / "N48E011.hgt.zip")
    save_ground(tmp_path / "survey.TIF", sketch, lambda x, y: np.where(x < 0, 77, -9999), cell_m=20)
    (tmp_path / "readme.txt").write_text("Heights")
    lat, lon = zip(sketch.point(-500, 0), sketch.point(500, 0), strict=True)
    assert open_heights(tmp_path).at(lat, lon) == pytest.approx([77, 300], abs=0.5)


def test_a_projected_raster_in_feet(tmp_path):
    place = rasterio.Affine(100, 0, 640_000, 0, -100, 5_330_000)
    with rasterio.open(tmp_path / "utm.tif", "w", "GTiff", 200, 200, 1, "EPSG:32632", place, "int16") as raster:
        raster.write(np.full((200, 200), 1000, np.int16), 1)
        raster.units = ["ft"]
    assert open_heights(tmp_path / "utm.tif").at(48, 11) == pytest.approx([304.8])


def test_what_is_no_raster_is_named(tmp_path):
    with pytest.raises(InputError, match="holds no raster"):
        open_heights(tmp_path)
    (tmp_path / "N48E011.hgt.zip").write_bytes(b"PK cut short")
    with pytest.raises(InputError, match=r"N48E011\.hgt\.zip is not a whole archive"):
        open_heights(tmp_path)


def test_a_tile_from_a_server(tmp_path, http_server):
    save_zip(tmp_path / "tile")
    pages = {"/N48E011.hgt.zip": (tmp_path / "tile").read_bytes(), "/N48E012.hgt.zip": b"<html>Log in</html>"}
    url = http_server(lambda request: (200, pages[request.path]))
    assert open_heights(f"{url}/N48E011.hgt.zip").at(48.25, 11.5) == pytest.approx([300], abs=0.5)
    with pytest.raises(ServiceError, match="not a GeoTIFF or an SRTM tile"):
        open_heights(f"{url}/N48E012.hgt.zip")
