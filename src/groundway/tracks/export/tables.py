"""CSV, GeoDataFrames and GeoParquet: one row a record."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from groundway.core.csv_files import csv_text
from groundway.core.extras import require
from groundway.tracks.document import Document, Readings
from groundway.tracks.export.outline import Outline, decimal_texts, iso_times

_OWN = ("track_id", "time", "lat", "lon", "elevation_m", "odometer_m", "segment", "name", "sport", "filled", "geometry")


def csv_bytes(outlines: Sequence[Outline], source: Document) -> bytes:
    columns = _columns(outlines)
    cells = [iso_times(values) if name == "time" else _texts(values) for name, values in columns.items()]
    return csv_text([columns, *zip(*cells, strict=True)]).encode("utf-8", "replace")


def _texts(values: NDArray[Any]) -> list[Any]:
    if values.dtype.kind == "f":
        return decimal_texts(values, 9)
    return [str(value).lower() if isinstance(value, bool) else value for value in values.tolist()]


def geodataframe(outlines: Sequence[Outline], source: Document) -> Any:
    geopandas, pandas = require("geopandas", extra="tables"), require("pandas", extra="tables")
    columns: dict[str, Any] = _columns([outline.positioned() for outline in outlines])
    times = pandas.to_datetime((columns["time"] * 1e6).round(), unit="us", utc=True)
    columns["time"] = times.tz_convert(source.zone or "UTC")
    points = geopandas.points_from_xy(columns.pop("lon"), columns.pop("lat"))
    return geopandas.GeoDataFrame(columns, geometry=points, crs=4326).infer_objects()


def parquet_bytes(outlines: Sequence[Outline], source: Document) -> bytes:
    require("pyarrow", extra="tables")
    frame, content = geodataframe(outlines, source), io.BytesIO()
    for name in frame.columns[frame.dtypes == "object"]:
        if frame[name].dropna().map(type).nunique() > 1:  # Parquet takes one type a column
            frame[name] = frame[name].map(str, na_action="ignore")
    frame.to_parquet(content)
    return content.getvalue()


def _columns(outlines: Sequence[Outline]) -> Readings:
    """Every track's columns end to end, without those of our own that say nothing."""
    ids = [outline.log.track_id for outline in outlines]
    if len(ids) > 1 and (None in ids or len(set(ids)) < len(ids)):
        ids = [str(count + 1) for count in range(len(ids))]
    tables = [_table(outline, track_id) for outline, track_id in zip(outlines, ids, strict=True)]
    names = [name for name in _OWN if name != "filled" and any(name in table for table in tables)]
    names += [*dict.fromkeys(name for table in tables for name in table if name not in _OWN), "filled"]
    columns = {}
    for name in names:
        blank = np.nan if all(table[name].dtype.kind == "f" for table in tables if name in table) else None
        columns[name] = np.concatenate([table.get(name, np.full(len(table["lat"]), blank)) for table in tables])
    if "segment" in columns and not columns["segment"].any():
        del columns["segment"]
    return columns


def _table(outline: Outline, track_id: str | None) -> Readings:
    log = outline.log
    table: Readings = {"time": log.time_s, "lat": log.lat, "lon": log.lon, "segment": log.segment, "filled": log.filled}
    measures = {"elevation_m": log.elevation_m, "odometer_m": log.odometer_m}
    table |= {name: values.round(3) for name, values in measures.items() if np.isfinite(values).any()}
    labels = {"track_id": track_id, "name": log.name, "sport": log.sport}
    table |= {name: np.full(len(log), label, object) for name, label in labels.items() if label}
    for name, values in outline.readings.items():
        repeats_label = labels.get(name) is not None and {str(value) for value in values} <= {labels[name], "None"}
        if not repeats_label:
            table[f"{name}_source" if name in table or name in ("geometry", "track_id") else name] = values
    return table
