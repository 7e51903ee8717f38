"""Writing one brief, in the format that the file's suffix names."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

from groundway.core.errors import InputError
from groundway.core.extras import require
from groundway.core.files import PathLike, atomic_path, refuse_overwrite, user_path, write_atomically
from groundway.places.briefs import tables
from groundway.places.briefs.brief import Brief
from groundway.render.blocks import Heading, to_markdown

_TEXTS: dict[str, Callable[[Brief], str]] = {
    ".json": Brief.to_json,
    ".geojson": lambda brief: json.dumps(brief.to_geojson(), allow_nan=False) + "\n",
    ".html": Brief.to_html,
    ".md": lambda brief: to_markdown([Heading(brief.title, level=1), *brief.blocks()]),
    ".txt": lambda brief: brief.to_text() + "\n",
}
_UNDATED = "1970-01-01"


def check_brief_path(path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix in tables.SUFFIXES:
        tables.check_table_path(path)
    elif suffix == ".gpkg":
        require("geopandas", extra="tables")
    elif suffix not in _TEXTS:
        raise InputError(
            f"A brief can't be written as {path.name}. "
            f"End the name in {', '.join(_TEXTS)}, .gpkg, .jsonl, .csv or .parquet."
        )


def write_brief(brief: Brief, path: PathLike, inputs: Iterable[str]) -> None:
    path = user_path(path)
    check_brief_path(path)
    refuse_overwrite(path, inputs)
    if path.suffix.lower() in tables.SUFFIXES:
        write_briefs_as_table([brief], path)
    elif path.suffix.lower() == ".gpkg":
        _write_geopackage(brief, path)
    else:
        write_atomically(path, _TEXTS[path.suffix.lower()](brief))


def write_briefs_as_table(briefs: Iterable[Brief], path: Path) -> None:
    rows = [brief.to_dict() for brief in briefs]
    layer_names = dict.fromkeys(name for row in rows for name in row.get("estimates") or ())
    published = not any("format_version" in row for row in rows)
    tables.write_table(path, rows, tables.table_columns(published=published, layer_names=layer_names))


def _write_geopackage(brief: Brief, path: Path) -> None:
    """A layer for each role. The brief's JSON is in the file's metadata."""
    geopandas, pyogrio = require("geopandas", extra="tables"), require("pyogrio", extra="tables")
    features = brief.to_geojson()["features"]
    metadata = {"brief": json.dumps(brief.to_dict()), "credits": "; ".join(brief.credits)}
    # A GeoPackage records when it was written. The data's date keeps the bytes the same from run to run.
    date = (brief.figures().get("data") or {}).get("map_date") or _UNDATED
    before = pyogrio.get_gdal_config_option("OGR_CURRENT_DATE")
    pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": f"{date}T00:00:00.000Z"})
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
