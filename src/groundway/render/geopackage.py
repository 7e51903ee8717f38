"""GeoJSON features as a GeoPackage, with a layer for each role."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from groundway.core.errors import InputError
from groundway.core.extras import require
from groundway.core.files import atomic_path


def write_geopackage(path: Path, features: Sequence[Any], metadata: Mapping[str, str], date: str | None) -> None:
    """A GeoPackage records when it was written. The data's `date` keeps the bytes the same from run to run."""
    geopandas, pyogrio = require("geopandas", extra="tables"), require("pyogrio", extra="tables")
    before = pyogrio.get_gdal_config_option("OGR_CURRENT_DATE")
    pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": f"{date or '1970-01-01'}T00:00:00.000Z"})
    try:
        with atomic_path(path) as scratch:
            for role in dict.fromkeys(feature["properties"]["role"] for feature in features):
                members = [feature for feature in features if feature["properties"]["role"] == role]
                layer = geopandas.GeoDataFrame.from_features(members, crs="EPSG:4326")
                pyogrio.write_dataframe(layer, scratch, layer=role, driver="GPKG", dataset_metadata=metadata)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise InputError(f"Can't write {path}: {error}. Check the folder and its space.") from error
    finally:
        pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": before})
