"""GeoDataFrames, MovingPandas trajectories and (Geo)Parquet files."""

import io
import json
from dataclasses import replace
from typing import Any

import numpy as np

from groundway.core.errors import InputError
from groundway.core.extras import require
from groundway.tracks.document import Document, Readings
from groundway.tracks.formats.geojson import read_geojson
from groundway.tracks.options import ReadOptions
from groundway.tracks.tables.table import Table


def read_parquet(data: bytes, options: ReadOptions) -> Document:
    geopandas, parquet = require("geopandas", extra="tables"), require("pyarrow.parquet", extra="tables")
    try:
        file = parquet.ParquetFile(io.BytesIO(data))
        # Parquet packs so well that its size on disk says little.
        options.check_table(file.metadata.num_rows, file.metadata.num_columns)
        has_geometry = b"geo" in (file.schema_arrow.metadata or {})
        frame = geopandas.read_parquet(io.BytesIO(data)) if has_geometry else file.read().to_pandas()
    except (ValueError, OSError) as error:
        raise InputError(f"The Parquet file is damaged ({' '.join(str(error).split())}). Export it again.") from error
    return read_frame(frame, options)


def read_frame(source: Any, options: ReadOptions) -> Document:
    """Points, one a row, or lines. Any CRS is converted to WGS 84."""
    if hasattr(source, "trajectories") or hasattr(source, "get_traj_id_col"):
        source, options = _from_trajectories(getattr(source, "trajectories", [source]), options)
    if not hasattr(source, "iloc") or not hasattr(source, "columns"):
        raise InputError(
            f"Can't read a track from a {type(source).__name__}. Give a path, a GeoDataFrame or a trajectory."
        )
    if getattr(source, "active_geometry_name", None) is None:
        return _Frame(source, None, options)
    frame = source if source.crs is None else source.to_crs(4326)
    if (frame.geom_type.dropna() != "Point").any():
        return read_geojson(json.dumps(frame.to_geo_dict(), default=_plain_value).encode(), options)
    return _Frame(frame.drop(columns=frame.active_geometry_name), frame.geometry, options)


def _plain_value(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) and value.dtype.kind != "M" else str(value)


def _from_trajectories(trajectories: Any, options: ReadOptions) -> tuple[Any, ReadOptions]:
    if not len(trajectories):
        raise InputError("The collection holds no trajectories. Give at least one.")
    # MovingPandas keeps local times, and their zone apart.
    frames = [trajectory.to_point_gdf(return_orig_tz=True) for trajectory in trajectories]
    id_column = options.id_column or trajectories[0].get_traj_id_col()
    return require("pandas", extra="tables").concat(frames), replace(options, id_column=id_column)


class _Frame(Table):
    def __init__(self, frame: Any, points: Any, options: ReadOptions) -> None:
        if any(frame.index.names) or frame.index.dtype.kind == "M":
            frame = frame.reset_index(allow_duplicates=True)
        self._series = [frame.iloc[:, column] for column in range(frame.shape[1])]
        header = [str(name) for name in frame.columns]
        if points is not None:
            heights = [points.z] if points.has_z.any() else []
            self._series = [points.x, points.y, *heights, *self._series]
            header = ["longitude", "latitude", *["elevation"] * len(heights), *header]
            options = replace(options, lon_column="1", lat_column="2")
        super().__init__(header, [_cells(series) for series in self._series], options)
        self.zone = next((getattr(self._series[column].dtype, "tz", None) for column in self.time_columns), None)

    def readings(self) -> list[Readings]:
        whole = {name: _values(self._series[column]) for name, column in self.other_columns().items()}
        return [{name: values[rows] for name, values in whole.items()} for rows in self.rows]


def _cells(series: Any) -> list[str]:
    return ["" if missing else str(value) for value, missing in zip(series.tolist(), series.isna(), strict=True)]


def _values(series: Any) -> Any:
    if series.dtype.kind == "f":
        return series.to_numpy(float, na_value=np.nan)
    return series.astype(object).where(series.notna(), None).to_numpy()
