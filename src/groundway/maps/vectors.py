"""A user's shapes with their properties, from GeoJSON or any file that a GIS saves, in longitude and latitude."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from groundway.core.errors import InputError
from groundway.core.extras import require
from groundway.core.files import PathLike, readable_file
from groundway.core.geo.arrays import Objects
from groundway.core.json_files import json_rows
from groundway.maps.rasters import from_degrees

_GDAL_SUFFIXES = (".gpkg", ".shp", ".fgb", ".parquet", ".geoparquet")
VECTOR_SUFFIXES = (".geojson", ".json", ".geojsonl", *_GDAL_SUFFIXES)


class Vectors(NamedTuple):
    """For each feature, in the file's order."""

    shapes: Objects  # flat; None where it has no geometry
    properties: list[dict[str, Any]]  # None for a blank


def read_vectors(source: PathLike | Mapping[str, Any], what: str) -> Vectors:
    """From a file, or from GeoJSON in memory. `what` names it in errors: "scenario", "layer"."""
    if isinstance(source, Mapping):
        name = what
        shapes, properties, crs = _read_geojson([source], name)
    else:
        file = readable_file(source, what)
        name, values = f"{what} {file.name}", (value for _, value in json_rows(file, what))
        is_json = file.suffix.lower() not in _GDAL_SUFFIXES
        shapes, properties, crs = _read_geojson(values, name) if is_json else _read_with_gdal(file, name)
    shapes = shapely.force_2d(shapes)
    shapes[shapely.is_empty(shapes)] = None
    if crs:
        to_degrees = partial(from_degrees(str(crs), name).transform, direction="INVERSE")
        shapes = shapely.transform(shapes, to_degrees, interleaved=False)
    if not (np.abs(shapely.get_coordinates(shapes)) <= (180, 90)).all():
        raise InputError(f"The {name} is not in longitude and latitude. Save it in EPSG:4326.")
    return Vectors(shapes, [{key: _as_typed(value) for key, value in each.items()} for each in properties])


def _as_typed(value: Any) -> Any:
    """A GIS saves a column of whole numbers as 1.0 and 2.0 once it has a blank."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _read_geojson(values: Iterable[Any], name: str) -> tuple[Objects, list[dict[str, Any]], str | None]:
    features, crs = list[Any](), None
    try:
        found = None
        for found in values:
            named = (found.get("crs") or {}).get("properties") or {}
            crs = named.get("name") or (named.get("code") and f"EPSG:{named['code']}") or crs
            if "features" in found:
                features += found["features"] or []
            else:
                features.append(found if found["type"] == "Feature" else {"geometry": found})
        if found is None:
            raise ValueError("it is empty")
        shapes = [_shape(each.get("geometry"), f"feature {at} of the {name}") for at, each in enumerate(features, 1)]
        return np.array(shapes, object), [dict(each.get("properties") or {}) for each in features], crs
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"The {name} is not a GeoJSON FeatureCollection ({cause}). Check it.") from error


def _shape(geometry: Any, where: str) -> Any:
    try:
        return shapely.geometry.shape(geometry) if geometry else None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, shapely.errors.ShapelyError) as error:
        raise InputError(f"The geometry of {where} has a missing or unreadable part. Draw it again.") from error


def _read_with_gdal(file: Path, name: str) -> tuple[Objects, list[dict[str, Any]], str | None]:
    geopandas = require("geopandas", extra="tables")
    try:
        table = (geopandas.read_parquet if "parquet" in file.suffix.lower() else geopandas.read_file)(file)
        geometry = table.geometry
    except (RuntimeError, ValueError, AttributeError, OSError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"Can't read the {name}: {cause} Give a whole file with geometry.") from error
    cells = table.drop(columns=geometry.name).astype(object).reset_index(drop=True)
    records = cells.where(cells.notna(), None).to_dict("index")
    return np.asarray(geometry), list(records.values()), table.crs and table.crs.to_wkt()
