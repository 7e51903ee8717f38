"""Briefs of many points: a table of them, or a grid over an area."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from groundway.batch.runner import Workers, area_of, run_batch
from groundway.core import VERSION
from groundway.core.errors import GroundwayError, InputError
from groundway.core.files import PathLike, readable_file, refuse_overwrite, user_path
from groundway.core.geo.sphere import checked_point
from groundway.core.net import is_offline
from groundway.maps.sources import MOST_ITEMS_WITHOUT_EXTRACT, Map
from groundway.places.briefs.brief import FORMAT_VERSION
from groundway.places.briefs.computing import survey
from groundway.places.briefs.grid import PointGrid, grid_over
from groundway.places.briefs.options import BriefOptions, brief_options
from groundway.places.briefs.tables import check_table_path, table_columns, write_table
from groundway.places.briefs.warnings import UNKNOWN_RESIDENTS
from groundway.tracks.options import ReadOptions

Row = dict[str, Any]


class _Point(NamedTuple):
    lat: float | None
    lon: float | None
    distance_m: float | None = None
    columns: dict[str, str] | None = None
    line: int | None = None
    error: str | None = None


@dataclass(frozen=True)
class BatchSummary:
    done: int
    failed: int
    notes: tuple[str, ...]  # the first failure, and the first reason for unknown residents


@dataclass(frozen=True)
class BriefBatch:
    """Iterate for one row a point, in order: a brief's JSON, or `point` and `error`. Nothing runs until then."""

    _street_map: Map
    _source: Path | PointGrid | Iterable[tuple[float, float] | _Point]
    _options: BriefOptions
    _workers: Workers
    _read_options: ReadOptions | None

    def __iter__(self) -> Iterator[Row]:
        return (row for row, _ in self._results(journal=None))

    def count(self) -> int | None:
        """How many points there are; None if they can be read only once."""
        repeatable = (
            self._source.is_file() if isinstance(self._source, Path) else not isinstance(self._source, Iterator)
        )
        return sum(1 for _ in self._points()) if repeatable else None

    def run(self, on_row: Callable[[Row], None]) -> BatchSummary:
        tally = _Tally(on_row)
        for _ in tally.rows(self._results(journal=None)):
            pass
        return tally.summary()

    def write(self, path: PathLike, *, on_row: Callable[[Row], None] = lambda row: None) -> BatchSummary:
        """Save as .jsonl, .csv or .parquet. If the run is cut short, the same call takes up where it stopped."""
        path = user_path(path)
        check_table_path(path)
        table = self._source if isinstance(self._source, Path) else None
        refuse_overwrite(path, [self._street_map.path, table, *self._options.sources])
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give a file's name with -o.")
        journal, tally = path.with_name(f".{path.name}.journal"), _Tally(on_row)
        layer_names = [layer.name for layer in self._options.layers]
        columns = table_columns(published=self._options.published, layer_names=layer_names)
        with closing(self._results(journal)) as results:
            write_table(path, tally.rows(results), columns)
        journal.unlink(missing_ok=True)
        return tally.summary()

    def _results(self, journal: Path | None) -> Any:
        # Residents that a failing service left unknown are worth another try; offline, they are not.
        population = self._options.population
        retry_unknown = not population.required and not is_offline()
        return run_batch(
            _Surveyor(self._street_map, self._options),
            self._points(),
            workers=self._workers,
            journal=journal,
            settings=self._settings(),
            reusable=lambda _, result: "error" not in result[0] and not (retry_unknown and result[1]),
            area=lambda point: -1 if point.lat is None or point.lon is None else area_of(point.lat, point.lon),
            if_lost=lambda point: _failed(point, "Its worker kept dying, perhaps for lack of memory."),
        )

    def _points(self) -> Iterator[_Point]:
        if not isinstance(self._source, Path):
            return (at if isinstance(at, _Point) else _Point(float(at[0]), float(at[1])) for at in self._source)
        from groundway.tracks.points import read_points

        rows = read_points(self._source, self._read_options)
        return (_Point(row.lat, row.lon, row.distance_m, row.columns, row.line, row.error) for row in rows)

    def _settings(self) -> str:
        """All that changes a point's brief, so that a journal of another run is not believed."""
        versions = []
        for source in self._options.sources:
            with suppress(OSError):  # a URL has no such version
                status = Path(source).stat()
                versions.append((status.st_size, status.st_mtime_ns))
        store = self._street_map.store
        return repr((VERSION, store and store.info.sha256, self._options, versions, is_offline()))


def briefs(
    street_map: Map,
    *,
    points: PathLike | Iterable[tuple[float, float]] | None = None,
    grid: str | None = None,
    spacing_m: float = 400,
    jobs: int = 1,
    scheduler: str | None = None,
    read_options: ReadOptions | None = None,
    **choices: Any,
) -> BriefBatch:
    """Briefs for `points` (a table's path, or (lat, lon) pairs), or for a `grid` over an area.

    `grid` is "SOUTH,WEST,NORTH,EAST", a boundary's name, or "map". `choices` are those of `brief`, from `distance_m`
    to `seed`. Nominatim's policy forbids bulk look-ups, so names come from the map alone.
    """
    options = replace(brief_options(**choices), nominatim_url=None)
    source: Path | PointGrid | Iterable[tuple[float, float]]
    if grid is not None and points is None:
        source = grid_over(street_map, grid.strip(), spacing_m)
    elif points is not None and grid is None:
        source = readable_file(points, "table of points") if isinstance(points, str | os.PathLike) else points
    else:
        raise InputError("A batch needs to know where. Give either points or grid.")
    options.check_sources()
    batch = BriefBatch(street_map, source, options, Workers(jobs, scheduler), read_options)
    if street_map.store is None:
        first = list(islice(batch._points(), MOST_ITEMS_WITHOUT_EXTRACT + 1))
        street_map.refuse_bulk(len(first), "points", parallel=jobs > 1 or bool(scheduler))
        if batch.count() is None:  # the source could be read only once
            return replace(batch, _source=first)
    return batch


@dataclass(frozen=True)
class _Surveyor:
    """A worker's job: a point's row, and why its residents are unknown, if they are."""

    street_map: Map
    options: BriefOptions

    def __call__(self, point: _Point) -> tuple[Row, str | None]:
        if point.error or point.lat is None or point.lon is None:
            return _failed(point, point.error or "The row has no position.")
        try:
            options = self.options if point.distance_m is None else replace(self.options, distance_m=point.distance_m)
            brief = survey(self.street_map, checked_point(point.lat, point.lon), options)
        except GroundwayError as error:
            return _failed(point, str(error))
        except Exception as error:  # one odd geometry mustn't end a city's batch at the same point on every resume
            return _failed(point, f"A fault in groundway ({type(error).__name__}: {error}).")
        unknown = next((warning for warning in brief.warnings if warning.startswith(UNKNOWN_RESIDENTS)), None)
        return brief.to_dict() | _carried(point), unknown


def _failed(point: _Point, reason: str) -> tuple[Row, None]:
    lat, lon = (value if value is not None and math.isfinite(value) else None for value in (point.lat, point.lon))
    row = {"format_version": FORMAT_VERSION, "point": {"lat": lat, "lon": lon}, "line": point.line, "error": reason}
    return row | _carried(point), None


def _carried(point: _Point) -> Row:
    return {"input": point.columns} if point.columns else {}


class _Tally:
    def __init__(self, on_row: Callable[[Row], None]) -> None:
        self._on_row, self._done, self._failed = on_row, 0, 0
        self._notes: dict[str, str] = {}

    def rows(self, results: Iterable[tuple[Row, str | None]]) -> Iterator[Row]:
        for row, unknown_residents in results:
            if "error" in row:
                self._failed += 1
                self._notes.setdefault("error", f"The first point that failed: {row['error']}")
            else:
                self._done += 1
            if unknown_residents:
                self._notes.setdefault("residents", f"At one point or more: {unknown_residents}")
            self._on_row(row)
            yield row

    def summary(self) -> BatchSummary:
        return BatchSummary(self._done, self._failed, tuple(self._notes.values()))
