"""Briefs of sketched maps, and small rasters."""

import io
import zipfile

import numpy as np
import rasterio

from groundway.api.brief import brief
from groundway.maps.sources import open_map


def brief_at(sketch, folder, x, y, **options):
    """The brief of a point on a sketch, in the sketch's metres."""
    lat, lon = sketch.point(x, y)
    return brief(open_map(sketch.save(folder / "sketch.osm")), lat=lat, lon=lon, **{"population": "none", **options})


def collection(sketch, *features):
    """GeoJSON of pairs: an (x, y) or a list of them in the sketch's metres, and its properties. A ring is a polygon."""

    def geometry(where):
        if not isinstance(where, list):
            return {"type": "Point", "coordinates": sketch.point(*where)[::-1]}
        line, is_ring = [sketch.point(*xy)[::-1] for xy in where], where[0] == where[-1]
        return {"type": "Polygon", "coordinates": [line]} if is_ring else {"type": "LineString", "coordinates": line}

    listed = [{"type": "Feature", "geometry": geometry(where), "properties": cells} for where, cells in features]
    return {"type": "FeatureCollection", "features": listed}


def people_at(sketch, folder, homes):
    """A file of population points, from {(x, y): people}."""
    rows = ("{:.8f},{:.8f},{}".format(*sketch.point(*xy), people) for xy, people in homes.items())
    (folder / "people.csv").write_text("\n".join(["lat,lon,population", *rows]))
    return folder / "people.csv"


def audited(result, role):
    """The properties of a brief's GeoJSON features with this role."""
    properties = [feature["properties"] for feature in result.to_geojson()["features"]]
    return [entry for entry in properties if entry["role"] == role]


def poi_named(result, name):
    return next(entry for entry in audited(result, "poi") if entry["name"] == name)


def warned(result, words):
    return any(words in warning for warning in result.warnings)


def write_raster(path, values, west, north, cell, crs="EPSG:4326", **options):
    values = np.asarray(values)
    shape = {"height": values.shape[0], "width": values.shape[1], "count": 1, "dtype": values.dtype}
    place = {"crs": crs, "transform": rasterio.Affine(cell, 0, west, 0, -cell, north)}
    with rasterio.open(path, "w", **{"driver": "GTiff", **shape, **place, **options}) as raster:
        raster.write(values, 1)
    return path


def zipped(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()
