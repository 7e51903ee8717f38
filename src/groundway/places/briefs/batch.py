"""Briefs of many points: a table of them, or a grid over an area."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from groundway.batch.runner import Workers, area_of, run_batch
from groundway.core import VERSION
from groundway.core.errors import GroundwayError
from groundway.core.files import PathLike, check_output, user_path
from groundway.core.geo.sphere import checked_point
from groundway.core.net import is_offline
from groundway.maps.sources import MOST_ITEMS_WITHOUT_EXTRACT, Map
from groundway.places.briefs.brief import Brief
from groundway.places.briefs.fields import FORMAT_VERSION
from groundway.places.briefs.grid import PointGrid
from groundway.places.briefs.options import BriefOptions
from groundway.places.briefs.outputs import files_of
from groundway.places.briefs.survey import Survey
from groundway.places.briefs.tables import TABLE_SUFFIXES, table_columns, write_table
from groundway.places.briefs.warnings import UNKNOWN_RESIDENTS
from groundway.tracks.options import ReadOptions
from groundway.tracks.points import PointRow, read_points

Row = dict[str, Any]
Notes = dict[str, str]  # by subject: a run reports the first on each


@dataclass
class BatchSummary:
    done: int = 0
    failed: int = 0
    _notes: Notes = field(default_factory=dict)

    @property
    def notes(self) -> tuple[str, ...]:
        """Such as the first failure, and the first reason for unknown residents."""
        return tuple(self._notes.values())

    def counting(self, results: Iterable[tuple[Row, Notes]], on_row: Callable[[Row], None]) -> Iterator[Row]:
        """Internal: the rows, as they pass."""
        for row, notes in results:
            self.failed += "error" in row
            self.done += "error" not in row
            self._notes |= {subject: note for subject, note in notes.items() if subject not in self._notes}
            on_row(row)
            yield row


@dataclass(frozen=True)
class BriefBatch:
    """Iterate for one row a point, in order: a brief's JSON, or `point` and `error`. Nothing runs until then."""

    _street_map: Map
    _source: Path | PointGrid | Iterable[tuple[float, float] | PointRow]
    _options: BriefOptions
    _workers: Workers
    _read_options: ReadOptions | None

    def within_limits(self) -> "BriefBatch":
        """Internal: itself, unless it would send Overpass a bulk of requests."""
        if self._street_map.store is not None:
            return self
        first = list(islice(self._points(), MOST_ITEMS_WITHOUT_EXTRACT + 1))
        parallel = self._workers.jobs > 1 or bool(self._workers.scheduler)
        self._street_map.refuse_bulk(len(first), "points", parallel=parallel)
        return replace(self, _source=first) if self.count() is None else self

    def __iter__(self) -> Iterator[Row]:
        return (row for row, _ in self._results(journal=None))

    def count(self) -> int | None:
        """How many points there are; None if they can be read only once."""
        repeatable = (
            self._source.is_file() if isinstance(self._source, Path) else not isinstance(self._source, Iterator)
        )
        return sum(1 for _ in self._points()) if repeatable else None

    def run(self, on_row: Callable[[Row], None]) -> BatchSummary:
        summary = BatchSummary()
        deque(summary.counting(self._results(journal=None), on_row), maxlen=0)
        return summary

    def write(self, path: PathLike, *, on_row: Callable[[Row], None] = lambda row: None) -> BatchSummary:
        """Save as .jsonl, .csv or .parquet. If the run is cut short, the same call takes up where it stopped."""
        path = user_path(path)
        table = self._source if isinstance(self._source, Path) else None
        check_output(path, TABLE_SUFFIXES, [*files_of(self._street_map), table, *self._options.sources])
        journal, summary = path.with_name(f".{path.name}.journal"), BatchSummary()
        layer_names = [layer.name for layer in self._options.layers]
        columns = table_columns(published=self._options.published, layer_names=layer_names)
        with closing(self._results(journal)) as results:
            write_table(path, summary.counting(results, on_row), columns)
        journal.unlink(missing_ok=True)
        return summary

    def _results(self, journal: Path | None) -> Any:
        # Residents that a failing service left unknown are worth another try; offline, they are not.
        retry_unknown = self._street_map.store is None and not is_offline()
        return run_batch(
            partial(_row_for, self._street_map, self._options),
            self._points(),
            workers=self._workers,
            journal=journal,
            settings=self._settings(),
            reusable=lambda _, result: "error" not in result[0] and not (retry_unknown and "residents" in result[1]),
            area=lambda point: -1 if point.lat is None or point.lon is None else area_of(point.lat, point.lon),
            if_lost=lambda point: _failed(point, "Its worker kept dying, perhaps for lack of memory."),
        )

    def _points(self) -> Iterator[PointRow]:
        if not isinstance(self._source, Path):
            return (
                at if isinstance(at, PointRow) else PointRow(0, float(at[0]), float(at[1]), None, {})
                for at in self._source
            )
        return read_points(self._source, self._read_options)

    def _settings(self) -> str:
        """All that changes a point's brief, so that a journal of another run is not believed."""
        versions = []
        for source in self._options.sources:
            with suppress(OSError):  # a URL has no such version
                status = Path(source).stat()
                versions.append((status.st_size, status.st_mtime_ns))
        store, scenario = self._street_map.store, self._street_map.scenario
        changes = scenario and [(change, change.shape.wkb) for change in scenario.changes]
        return repr((VERSION, store and store.info.sha256, changes, self._options, versions, is_offline()))


def _row_for(street_map: Map, options: BriefOptions, point: PointRow) -> tuple[Row, Notes]:
    """A worker's job: a point's row, and what to say of it."""
    if point.error or point.lat is None or point.lon is None:
        return _failed(point, point.error or "The row has no position.")
    try:
        own = options if point.distance_m is None else replace(options, distance_m=point.distance_m, minutes=None)
        brief = Brief.from_survey(Survey(street_map, checked_point(point.lat, point.lon), own))
    except GroundwayError as error:
        return _failed(point, str(error))
    except Exception as error:  # one odd geometry mustn't end a city's batch at the same point on every resume
        return _failed(point, f"A fault in groundway ({type(error).__name__}: {error}).")
    unknown = [warning for warning in brief.warnings if warning.startswith(UNKNOWN_RESIDENTS)]
    notes = {"residents": f"At one point or more: {unknown[0]}"} if unknown else {}
    if own.reach_m != options.reach_m:
        notes["distance"] = "The table's column distance_m sets the walk, in the rows that fill it."
    return brief.to_dict() | _carried(point), notes


def _failed(point: PointRow, reason: str) -> tuple[Row, Notes]:
    lat, lon = (value if value is not None and math.isfinite(value) else None for value in (point.lat, point.lon))
    row = {
        "format_version": FORMAT_VERSION,
        "point": {"lat": lat, "lon": lon},
        "line": point.line or None,
        "error": reason,
    }
    return row | _carried(point), {"error": f"The first point that failed: {reason}"}


def _carried(point: PointRow) -> Row:
    return {"input": point.columns} if point.columns else {}
