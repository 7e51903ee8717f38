"""Slow work runs in lanes of threads, each with its own queue, so that a slow model holds up only its own callers."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from starlette.exceptions import HTTPException

Result = TypeVar("Result")


class Lane:
    def __init__(self, name: str, *, threads: int, jobs: int) -> None:
        self._refusal = f"{name} is busy with {jobs} requests, its limit. Try again in a moment."
        self._places, self._turns = threading.Semaphore(jobs), threading.Semaphore(threads)

    def run(self, work: Callable[[], Result]) -> "asyncio.Future[Result]":
        """Queue `work`, or refuse at once. Its place is held until it ends, even if its caller has left."""
        if not self._places.acquire(blocking=False):
            raise HTTPException(429, self._refusal, {"Retry-After": "1"})
        job: Future[Result] = Future()
        job.add_done_callback(lambda _: self._places.release())
        # A pool's threads are waited for at exit, so a stuck model would keep the server from stopping.
        threading.Thread(target=self._take_turn, args=(work, job), daemon=True).start()
        return asyncio.wrap_future(job)

    def _take_turn(self, work: Callable[[], Result], job: Future[Result]) -> None:
        with self._turns:
            if job.set_running_or_notify_cancel():
                try:
                    job.set_result(work())
                except Exception as error:
                    job.set_exception(error)
