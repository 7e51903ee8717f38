"""Many briefs in one file, a row at a time: JSON Lines, CSV or GeoParquet. A row with `error` is a failed point."""

import json
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from groundway.core.csv_files import write_csv
from groundway.core.extras import require
from groundway.core.files import atomic_path
from groundway.places.kinds import DAILY_NEEDS

Row = Mapping[str, Any]
Columns = dict[str, tuple[tuple[str, ...], type]]  # for each name, its path in a brief and its type

TABLE_SUFFIXES = (".jsonl", ".ndjson", ".csv", ".parquet", ".geoparquet")
_ROW_GROUP = 2000
_RATIOS = ("building_coverage_ratio", "people_per_building", "poi_per_1000_residents")
_CLUSTER_FIELDS = {"morans_i": float, "hot_cells": int, "cold_cells": int, "hot_direction": str, "hot_distance_m": int}


def table_columns(*, published: bool, layer_names: Iterable[str] = ()) -> Columns:
    from groundway.places.briefs.schema import Indicators

    columns: Columns = {
        **{name: (("point", name), float) for name in ("lat", "lon")},
        "error": (("error",), str),
        **{name: (("retrieval_method", name), float) for name in ("network_distance_m", "block_depth_m")},
        **{name: (("location", name), str) for name in ("country", "region", "city")},
        "residents": (("population", "residents"), int),
        "population_source": (("population", "source"), str),
        **{name: ((name,), int) for name in ("road_length_m", "poi_total")},
        **{name: (("indicators", name), float if name in _RATIOS else int) for name in Indicators.model_fields},
        "poi_by_category": (("poi_by_category",), str),
    }
    if published:
        return columns
    return columns | {
        "neighbourhood": (("location", "neighbourhood"), str),
        "population_year": (("population", "year"), int),
        "population_coverage_ratio": (("population", "coverage_ratio"), float),
        "start_moved_m": (("start", "moved_m"), int),
        **{name: ((name,), int) for name in ("poi_reachable", "poi_destinations")},
        **{f"nearest_{name}": (("nearest", name), float) for name in ("limit_m", "map_edge_m")},
        **{f"nearest_{need}_m": (("nearest", "walk_m", need), int) for need in DAILY_NEEDS},
        **{
            f"{layer}_{name}": (("clusters", "layers", layer, name), kind)
            for layer in ("destinations", "building_coverage")
            for name, kind in _CLUSTER_FIELDS.items()
        },
        **{f"estimate_{name}": (("estimates", name, "value"), float) for name in layer_names},
        "warnings": (("warnings",), str),
        **{name: (("data", name), str) for name in ("map_date", "map_hash", "credits")},
        "format_version": (("format_version",), int),
    }


def write_table(path: Path, rows: Iterable[Row], columns: Columns) -> None:
    """Columns that the first row carries under `input` come first."""
    with atomic_path(path) as scratch:
        scratch.touch()  # fail before the work, not after it
        rows = iter(rows)
        first = list(islice(rows, 1))
        columns = _input_columns(first, columns) | columns
        if path.suffix.lower() == ".csv":
            with scratch.open("w", encoding="utf-8", newline="") as file:
                write_csv(file, chain([columns], (_record(row, columns).values() for row in chain(first, rows))))
        elif "parquet" in path.suffix.lower():
            _write_parquet(scratch, chain(first, rows), columns)
        else:
            with scratch.open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(json.dumps(row, allow_nan=False) + "\n" for row in chain(first, rows))


def _input_columns(rows: Sequence[Row], columns: Columns) -> Columns:
    names, taken = [name for row in rows for name in row.get("input", ())], {*columns, "geometry"}
    return {f"input_{name}" if name in taken else name: (("input", name), str) for name in names}


def _record(row: Row, columns: Columns) -> dict[str, Any]:
    return {name: _cell(row, keys) for name, (keys, _) in columns.items()}


def _cell(row: Any, path: tuple[str, ...]) -> Any:
    for key in path:
        row = row.get(key) if isinstance(row, Mapping) else None
    if isinstance(row, Mapping):
        return json.dumps(row, ensure_ascii=False)
    return " | ".join(row) if isinstance(row, list) else row


def _write_parquet(path: Path, rows: Iterator[Row], columns: Columns) -> None:
    arrow, parquet = require("pyarrow", extra="tables"), require("pyarrow.parquet", extra="tables")
    types = {int: arrow.int64(), float: arrow.float64(), str: arrow.string()}
    # With no "crs", GeoParquet means longitude and latitude on WGS 84.
    geometry = {"encoding": "WKB", "geometry_types": ["Point"]}
    geo = {"version": "1.0.0", "primary_column": "geometry", "columns": {"geometry": geometry}}
    fields = [*((name, types[kind]) for name, (_, kind) in columns.items()), ("geometry", arrow.binary())]
    schema = arrow.schema(fields, metadata={"geo": json.dumps(geo)})
    with parquet.ParquetWriter(path, schema) as writer:
        while group := [_parquet_record(row, columns) for row in islice(rows, _ROW_GROUP)]:
            writer.write_table(arrow.Table.from_pylist(group, schema))


def _parquet_record(row: Row, columns: Columns) -> dict[str, Any]:
    record = _record(row, columns)
    point = record["lon"], record["lat"]
    return record | {"geometry": None if None in point else struct.pack("<BIdd", 1, 1, *point)}
