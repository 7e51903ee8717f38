"""Map work holds the interpreter's lock, so it runs in processes. They end when idle, which returns their memory."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import TypeVar

from groundway.core.errors import ServiceError
from groundway.web.settings import MapData

Result = TypeVar("Result")

IDLE_S = 20.0
_data: MapData  # of a worker process


class Workers:
    def __init__(self, data: MapData, count: int) -> None:
        self._data, self._count = data, count
        self._pool: ProcessPoolExecutor | None = None
        self._lock, self._running = threading.RLock(), 0
        self._idle = threading.Timer(IDLE_S, self.close)

    def run(self, job: Callable[[MapData], Result]) -> Result:
        """`job` and its result must pickle."""
        with self._lock:
            self._idle.cancel()
            self._running += 1
            pool = self._pool = self._pool or self._new_pool()
        try:
            return pool.submit(_run, job).result()
        except BrokenExecutor:
            self._pool = None if self._pool is pool else self._pool
            raise ServiceError("The work was cut off, perhaps for lack of memory. Try again, or try less.") from None
        finally:
            with self._lock:
                self._running -= 1
                if not self._running:
                    self._idle = threading.Timer(IDLE_S, self.close)
                    self._idle.daemon = True
                    self._idle.start()

    def close(self) -> None:
        with self._lock:
            if self._pool and not self._running:
                self._pool.shutdown()
                self._pool = None

    def _new_pool(self) -> ProcessPoolExecutor:
        # A fork server that has the libraries loaded starts a worker in milliseconds.
        context = multiprocessing.get_context("forkserver" if hasattr(os, "fork") else "spawn")
        context.set_forkserver_preload(["groundway.web.app"])
        return ProcessPoolExecutor(self._count, context, _begin, (self._data,))


def collect_garbage_seldom() -> None:
    """A brief is thousands of small objects, and each would otherwise bring nearer a search of all that is loaded."""
    gc.freeze()
    gc.set_threshold(20_000)


def _begin(data: MapData) -> None:
    global _data
    _data = data
    collect_garbage_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    threading.Thread(target=_end_with_server, daemon=True).start()


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)


def _run(job: Callable[[MapData], Result]) -> Result:
    return job(_data)
