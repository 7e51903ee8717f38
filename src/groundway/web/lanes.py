"""Slow work runs in lanes of threads, each with its own queue, so that a slow model holds up only its own callers."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from starlette.exceptions import HTTPException

Result = TypeVar("Result")


class Lane:
    def __init__(self, name: str, *, threads: int, jobs: int) -> None:
        self._refusal = f"{name} is busy with {jobs} requests, its limit. Try again in a moment."
        self._pool = ThreadPoolExecutor(threads)
        self._places = threading.Semaphore(jobs)

    def run(self, work: Callable[[], Result]) -> "asyncio.Future[Result]":
        """Queue `work`, or refuse at once. Its place is held until it ends, even if its caller has left."""
        if not self._places.acquire(blocking=False):
            raise HTTPException(429, self._refusal, {"Retry-After": "1"})
        job = self._pool.submit(work)
        job.add_done_callback(lambda _: self._places.release())
        return asyncio.wrap_future(job)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
