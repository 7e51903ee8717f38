"""Slow work waits in queues, so that a slow model holds up only its own callers."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from groundway.api.models import cancel_when

Result = TypeVar("Result")


class WorkQueue:
    def __init__(self, name: str, *, threads: int, jobs: int) -> None:
        self._refusal = f"{name} is busy with {jobs} requests, its limit. Try again in a moment."
        self._places, self._turns = threading.Semaphore(jobs), threading.Semaphore(threads)

    def start(self, work: Callable[[], Result]) -> "asyncio.Future[Result]":
        """Queue `work`, or refuse at once. Cancelling the future drops work that waits, and stops a model's reply."""
        if not self._places.acquire(blocking=False):
            raise HTTPException(429, self._refusal, {"Retry-After": "1"})
        job: Future[Result] = Future()
        job.add_done_callback(lambda _: self._places.release())
        waited_for = asyncio.wrap_future(job)
        # A pool's threads are waited for at exit, so a stuck model would keep the server from stopping.
        threading.Thread(target=self._take_turn, args=(work, job, waited_for.cancelled), daemon=True).start()
        return waited_for

    async def run(self, request: Request, work: Callable[[], Result]) -> Result:
        """The result of `work`, which is given up if the caller leaves."""
        job, leaving = self.start(work), asyncio.ensure_future(_disconnection(request))
        leaving.add_done_callback(lambda _: job.cancel())
        try:
            return await job
        except asyncio.CancelledError:
            if leaving.done():
                raise ClientDisconnect from None
            raise
        finally:
            leaving.cancel()

    def _take_turn(self, work: Callable[[], Result], job: Future[Result], is_unwanted: Callable[[], bool]) -> None:
        with self._turns, cancel_when(is_unwanted):
            if job.set_running_or_notify_cancel():
                try:
                    job.set_result(work())
                except Exception as error:
                    job.set_exception(error)


async def _disconnection(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
