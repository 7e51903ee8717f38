"""One runner for many items: streaming, in order and resumable, on one machine or on a cluster."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from groundway.batch.journal import Journal, open_journal
from groundway.batch.pools import Failure, Pool, Processes, Threads, Work
from groundway.core.cache import digest
from groundway.core.errors import GroundwayError, InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_AREA_WINDOW = 256  # items that are sorted by area together
_LOOK_AHEAD = 1024  # results that may wait behind a slow one
_CHUNK_S = 0.2  # long enough to hide the cost of sending a chunk, short enough to lose little to a kill
_MOST_DEATHS = 3  # one that may be another item's fault, then two with the item running alone


@dataclass(frozen=True)
class Workers:
    """Where a batch runs. `threads` suits work that waits on a server, and `work` then needn't pickle."""

    jobs: int = 1
    scheduler: str | None = None
    threads: bool = False

    def __post_init__(self) -> None:
        if self.jobs < 1:
            raise InputError(f"`jobs` is {self.jobs}. Give 1 or more.")


IN_PROCESS = Workers()


def run_batch(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    workers: Workers = IN_PROCESS,
    journal: Path | None = None,
    key: Callable[[Item], str] = repr,
    settings: str = "",
    reusable: Callable[[Item, Result], bool] | None = None,
    area: Callable[[Item], Any] | None = None,
    if_lost: Callable[[Item], Result] | None = None,
) -> Generator[Result, None, None]:
    """`work(item)` for each item, in the items' order. An error from `work` is raised in its item's turn.

    `work` is sent to each worker once, so it may keep a map or a model that it opens.

    With a `journal`, results must be plain JSON values. An item is not done again if the journal has a result
    for the same `key(item)` and `settings`, unless `reusable(item, result)` is false. The caller deletes the journal.

    `area(item)` is a sort key, such as `area_of(lat, lon)`, by which neighbours go to a worker together.
    `if_lost(item)` stands in for an item that keeps killing its worker; without it, that is an error.
    """
    with ExitStack() as resources:
        record = resources.enter_context(open_journal(journal)) if journal else None
        pool = resources.enter_context(closing(_open_pool(work, workers)))
        tasks = (
            _Task(position, item, digest(settings, key(item)) if record else "") for position, item in enumerate(items)
        )
        yield from _Run(pool, record, reusable, area, if_lost).results(tasks)


def area_of(lat: float, lon: float) -> int:
    """A sort key that keeps neighbours together: the Z-order of a grid of cells about 600 m wide."""
    if not (math.isfinite(lat) and math.isfinite(lon)):
        return -1
    row, column = int((lat + 90) / 360 * 65536), int((lon + 180) / 360 * 65536)
    return sum((row >> bit & 1) << (2 * bit + 1) | (column >> bit & 1) << (2 * bit) for bit in range(16))


def _open_pool(work: Work, workers: Workers) -> Pool:
    if workers.scheduler:
        from groundway.batch.cluster import Cluster

        return Cluster(work, workers.scheduler)
    if workers.jobs == 1:
        return Pool(work)
    return Threads(work, workers.jobs) if workers.threads else Processes(work, workers.jobs)


class _Task(NamedTuple):
    position: int
    item: Any
    key: str
    deaths: int = 0


class _Recalled(NamedTuple):
    """A result that stays in the journal until its turn, since a whole window of them may be large."""

    key: str


class _Run:
    """Each task moves from `waiting` to `running` to `ready`, and by way of `suspects` if its worker dies."""

    def __init__(
        self,
        pool: Pool,
        journal: Journal | None,
        reusable: Callable[[Any, Any], bool] | None,
        area: Callable[[Any], Any] | None,
        if_lost: Callable[[Any], Any] | None,
    ) -> None:
        self.pool, self.journal, self.reusable, self.area, self.if_lost = pool, journal, reusable, area, if_lost
        self.waiting: deque[_Task] = deque()
        self.suspects: deque[_Task] = deque()
        self.running: dict[Any, list[_Task]] = {}
        self.ready: dict[int, Any] = {}
        self.admitted = self.delivered = 0
        self.chunk_size = 1
        self.exhausted = False
        self.failed_at = math.inf

    def results(self, tasks: Iterator[_Task]) -> Iterator[Any]:
        while not self.exhausted or self.delivered < self.admitted:
            self._admit(tasks)
            self._submit()
            if self.running and self.delivered not in self.ready:
                self._collect()
            while self.delivered in self.ready:
                result = self.ready.pop(self.delivered)
                if isinstance(result, Failure):
                    raise result.error
                if isinstance(result, _Recalled) and self.journal:
                    result = (self.journal.find(result.key) or {})["result"]
                self.delivered += 1
                yield result

    def _admit(self, tasks: Iterator[_Task]) -> None:
        wanted = (self.pool.capacity - len(self.running)) * self.chunk_size
        look_ahead = max(_LOOK_AHEAD, 2 * self.pool.capacity * self.chunk_size)
        while not self.exhausted and len(self.waiting) < wanted and self.admitted - self.delivered < look_ahead:
            fresh = [task for task in self._read(tasks, _AREA_WINDOW if self.area else 1) if not self._recall(task)]
            if area := self.area:
                fresh.sort(key=lambda task: area(task.item))
            self.waiting.extend(fresh)

    def _read(self, tasks: Iterator[_Task], count: int) -> list[_Task]:
        window: list[_Task] = []
        try:
            window.extend(islice(tasks, count))
        except GroundwayError as error:  # the items before an unreadable one still get their results
            self.ready[self.admitted + len(window)] = Failure(error)
            self.admitted += 1
        self.admitted += len(window)
        self.exhausted = len(window) < count
        return window

    def _recall(self, task: _Task) -> bool:
        record = self.journal.find(task.key) if self.journal else None
        if record is None or (self.reusable and not self.reusable(task.item, record["result"])):
            return False
        self.ready[task.position] = _Recalled(task.key)
        return True

    def _submit(self) -> None:
        if self.suspects or any(chunk[0].deaths for chunk in self.running.values()):
            if not self.running:  # alone, so that a second death has only one possible cause
                self._start([self.suspects.popleft()])
            return
        while self.waiting and len(self.running) < self.pool.capacity:
            # Chunks shrink towards the end, so that the workers finish together.
            share = len(self.waiting) // self.pool.capacity if self.exhausted else len(self.waiting)
            self._start([self.waiting.popleft() for _ in range(max(1, min(self.chunk_size, share)))])

    def _start(self, chunk: list[_Task]) -> None:
        # Results after a failure will never be delivered.
        if chunk := [task for task in chunk if task.position < self.failed_at]:
            self.running[self.pool.submit([task.item for task in chunk])] = chunk

    def _collect(self) -> None:
        for ticket, done in self.pool.finished(self.running).items():
            chunk = self.running.pop(ticket)
            if done is None:
                for task in chunk:
                    self._lose(task._replace(deaths=task.deaths + 1))
                continue
            fitting = int(_CHUNK_S * len(chunk) / max(done.seconds, 1e-6))
            self.chunk_size = max(1, min(fitting, 2 * self.chunk_size, self.pool.chunk_limit))
            for task, result in zip(chunk, done.results, strict=True):
                self._finish(task, result)

    def _finish(self, task: _Task, result: Any) -> None:
        if isinstance(result, Failure):
            self.failed_at = min(self.failed_at, task.position)
        elif self.journal:
            self.journal.add(task.key, result)
        self.ready[task.position] = result

    def _lose(self, task: _Task) -> None:
        if task.deaths < _MOST_DEATHS:
            self.suspects.append(task)
        elif self.if_lost:
            self.ready[task.position] = self.if_lost(task.item)
        else:
            message = (
                f"A worker died each time that it took item {task.position + 1}, perhaps for lack of memory. "
                "Try fewer `jobs`, or leave that item out."
            )
            self._finish(task, Failure(GroundwayError(message)))
