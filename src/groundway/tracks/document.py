"""What every reader gives: a file's logs, and all else that is needed to write it again or convert it."""

from collections.abc import Iterable, Sequence
from datetime import tzinfo
from typing import Any, NamedTuple

from numpy.typing import NDArray

from groundway.core.geo.arrays import Ints
from groundway.tracks.log import Log
from groundway.tracks.ordering import in_travel_order
from groundway.tracks.repair import Repair

# One value a record. Floats with NaN, or objects with None, where a record has none.
Readings = dict[str, NDArray[Any]]
# A file's content, end to end. A long file is written a chunk at a time, and so is never in memory twice.
Chunks = Iterable[bytes | memoryview]


class Waypoint(NamedTuple):
    lat: float
    lon: float
    name: str | None = None
    description: str | None = None


class Document:
    """A parsed file. Sensors and waypoints are read only on demand, since only a conversion needs them."""

    def __init__(self) -> None:
        self.logs: list[Log] = []
        self.rows: list[Ints] = []  # for each record of a log, its place in the file
        self.notes: list[str] = []
        self.label_columns: set[str] = set()  # readings that name the track, and so hold for new points too
        self.zone: tzinfo | None = None  # of a data frame's times

    def add(self, log: Log, rows: Ints | None = None) -> None:
        """Take one track, as the file lists it. `rows` number its records, if not from 0."""
        log, order = in_travel_order(log, self.notes)
        self.logs.append(log)
        self.rows.append(order if rows is None else rows[order])

    def readings(self) -> list[Readings]:
        """The sensor values and other columns of each log."""
        return [{} for _ in self.logs]

    def waypoints(self) -> list[Waypoint]:
        return []

    def rewrite(self, repairs: Sequence[Repair]) -> Chunks | None:
        """The file with one repair for each log, and otherwise as it was. None if this format can't do that."""
        return None
