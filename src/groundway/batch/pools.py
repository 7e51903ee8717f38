"""Where a batch's items run: in this process, in threads, in processes, or on a Dask cluster."""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from types import ModuleType
from typing import Any

Work = Callable[[Any], Any]


@dataclass(frozen=True)
class Failure:
    """What `work` raised, carried as a value so that the other results of its chunk survive."""

    error: Exception


@dataclass(frozen=True)
class ChunkDone:
    results: list[Any]
    seconds: float


def run_chunk(work: Work, items: Sequence[Any]) -> ChunkDone:
    started, results = time.perf_counter(), []
    for item in items:
        try:
            results.append(work(item))
        except Exception as error:
            results.append(Failure(error))
    return ChunkDone(results, time.perf_counter() - started)


class Pool:
    """Chunks run in this thread. Other pools start them elsewhere."""

    capacity = 1  # how many chunks to keep submitted
    chunk_limit = 1  # the most items that are worth sending together

    def __init__(self, work: Work) -> None:
        self._work = work

    def submit(self, items: Sequence[Any]) -> Any:
        """Start on a chunk, and give a ticket for it."""
        ticket: Future[ChunkDone] = Future()
        ticket.set_result(run_chunk(self._work, items))
        return ticket

    def finished(self, tickets: Collection[Any]) -> dict[Any, ChunkDone | None]:
        """Wait for at least one chunk. None means that its worker died."""
        done = wait(tickets, return_when=FIRST_COMPLETED).done
        return {ticket: None if isinstance(ticket.exception(), BrokenExecutor) else ticket.result() for ticket in done}

    def close(self) -> None:
        pass


class Threads(Pool):
    def __init__(self, work: Work, jobs: int) -> None:
        self._work, self._executor, self.capacity = work, ThreadPoolExecutor(jobs), jobs

    def submit(self, items: Sequence[Any]) -> Any:
        return self._executor.submit(run_chunk, self._work, items)

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)


class Processes(Pool):
    chunk_limit = 32

    def __init__(self, work: Work, jobs: int) -> None:
        self.capacity = 2 * jobs  # one chunk in hand and one waiting, so that no worker idles
        self._jobs, self._pickled_work = jobs, pickle.dumps(work)
        self._executor = self._start()

    def _start(self) -> Executor:
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        # A fork would copy locks that other threads hold.
        return ProcessPoolExecutor(self._jobs, get_context("spawn"), _become_worker, (self._pickled_work,))

    def submit(self, items: Sequence[Any]) -> Any:
        # Workers start on demand, so here.
        with _interrupts_held(), nullcontext() if b"__main__" in self._pickled_work else _main_script_hidden():
            try:
                return self._executor.submit(_run_in_worker, items)
            except BrokenExecutor:
                self._executor.shutdown()
                self._executor = self._start()
                return self._executor.submit(_run_in_worker, items)

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


_main_lock = threading.Lock()


@contextmanager
def _main_script_hidden() -> Iterator[None]:
    """A new worker would run the user's script again, and die in it if that has no `__main__` guard."""
    with _main_lock:
        script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            yield
        finally:
            sys.modules["__main__"] = script


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A worker inherits this, so that Ctrl-C while it starts waits for `_become_worker` and prints no traceback."""
    if sys.platform == "win32":
        yield
        return
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


_worker = threading.local()


def _become_worker(pickled_work: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, with no traceback
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _worker.pickled_work = pickled_work


def _exit_with_parent() -> None:
    """A pool's workers would wait for ever after their parent was killed."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run_in_worker(items: Sequence[Any]) -> ChunkDone:
    # Unpickled here and not at start-up, so that a failure comes back as an error and not as a dead worker.
    if not hasattr(_worker, "work"):
        _worker.work = pickle.loads(_worker.pickled_work)
    return run_chunk(_worker.work, items)
