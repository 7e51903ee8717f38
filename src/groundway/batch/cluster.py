"""A batch's pool on a Dask cluster."""

import os
import pickle
import threading
import time
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext
from typing import Any

from groundway.batch.pools import ChunkDone, Pool, Work, run_chunk
from groundway.core.errors import ServiceError
from groundway.core.extras import require
from groundway.core.net import is_offline

CONNECT_TIMEOUT_S = 10
NO_WORKERS_TIMEOUT_S = 120
POLL_S = 2


class Cluster(Pool):
    chunk_limit = 32

    def __init__(self, work: Work, address: str) -> None:
        self._dask = require("distributed", extra="dask")
        self._address = address
        try:
            self._client = self._dask.Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ServiceError(f"Can't reach a Dask scheduler at {address}: {error}. Check the address.") from error
        # As a task's result it goes to each worker once, and Dask makes it again if its holders are lost.
        self._pickled_work = self._client.submit(bytes, pickle.dumps(work), pure=False)
        self._had_workers_at = time.monotonic()
        self._count_threads()

    def _count_threads(self) -> None:
        try:
            threads = sum(self._client.nthreads().values())
        except (OSError, AttributeError, CancelledError) as error:  # a client that lost its scheduler has none to ask
            raise self._scheduler_lost() from error
        self.capacity, self._counted_at = 3 * max(threads, 1), time.monotonic()
        if threads:
            self._had_workers_at = self._counted_at
        elif self._counted_at - self._had_workers_at > NO_WORKERS_TIMEOUT_S:
            raise ServiceError(
                f"The Dask scheduler at {self._address} has had no workers for {NO_WORKERS_TIMEOUT_S} s. "
                "Start some with `dask worker`, then run again to resume."
            )

    def submit(self, items: Sequence[Any]) -> Any:
        if self._client.status != "running":
            raise self._scheduler_lost()
        # Pickled here because Dask searches plain arguments for tasks, and rebuilds their containers.
        return self._client.submit(_run_on_cluster, self._pickled_work, pickle.dumps(items), is_offline(), pure=False)

    def finished(self, tickets: Collection[Any]) -> dict[Any, ChunkDone | None]:
        while True:
            if time.monotonic() - self._counted_at > POLL_S:
                self._count_threads()
            try:
                with self._client.as_current():
                    done = self._dask.wait(list(tickets), timeout=POLL_S, return_when="FIRST_COMPLETED").done
                if arrived := self._collect(done):
                    return arrived
            except TimeoutError:
                continue
            except (OSError, CancelledError) as error:
                raise self._scheduler_lost() from error

    def _collect(self, tickets: Collection[Any]) -> dict[Any, ChunkDone | None]:
        arrived: dict[Any, ChunkDone | None] = {}
        for ticket in tickets:
            try:
                arrived[ticket] = pickle.loads(ticket.result(timeout=POLL_S))
            except TimeoutError:
                continue  # its worker died with the result in hand, and Dask is computing it again
            except self._dask.KilledWorker:
                arrived[ticket] = None
            except ImportError as error:
                raise ServiceError(f"A Dask worker failed: {error}. Install this groundway on each worker.") from error
        return arrived

    def _scheduler_lost(self) -> ServiceError:
        return ServiceError(f"Lost the Dask scheduler at {self._address}. Restart it, then run again to resume.")

    def close(self) -> None:
        self._client.close()


_thread = threading.local()
_offline_lock = threading.Lock()
_offline_chunks: list[str | None] = []  # for each offline chunk that is running, the worker's own setting


def _run_on_cluster(pickled_work: bytes, chunk: bytes, offline: bool) -> bytes:
    with _kept_offline() if offline else nullcontext():
        # Each thread keeps its own copy, with the map and the model that it has opened.
        if getattr(_thread, "pickled_work", None) != pickled_work:
            _thread.work, _thread.pickled_work = pickle.loads(pickled_work), pickled_work
        return pickle.dumps(run_chunk(_thread.work, pickle.loads(chunk)))


@contextmanager
def _kept_offline() -> Iterator[None]:
    """`--offline` holds on the workers too, but only for this batch: others share the cluster."""
    with _offline_lock:
        _offline_chunks.append(_offline_chunks[0] if _offline_chunks else os.environ.get("GROUNDWAY_OFFLINE"))
        os.environ["GROUNDWAY_OFFLINE"] = "1"
    try:
        yield
    finally:
        with _offline_lock:
            own = _offline_chunks.pop()
            if not _offline_chunks:
                os.environ["GROUNDWAY_OFFLINE"] = own or ""
