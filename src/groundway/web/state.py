"""One running server's state, and one request's use of it."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request, Response

from groundway.api.maps import open_heights
from groundway.api.models import ChatModel
from groundway.core.errors import InputError
from groundway.web.problems import Json
from groundway.web.queues import WorkQueue
from groundway.web.recent import Packed, Recent, new_id
from groundway.web.settings import KEPT_MB, LIMITS, MapData, Settings
from groundway.web.workers import Workers

Result = TypeVar("Result")
# It gives the fields of the response, and what to keep under the response's `id`.
Job = Callable[..., tuple[dict[str, Any], Any]]

_MOST_WORKERS = 8


class ServerState:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.heights = open_heights(settings.data.elevation) if settings.data.elevation else None
        self.recent = {what: Recent[Any](what, size * 10**6) for what, size in KEPT_MB.items()}
        self.choosing = asyncio.Lock()
        cores = min(os.cpu_count() or 1, _MOST_WORKERS)
        self.workers = Workers(settings.data, cores)
        # One more than the workers, so that none idles while its last result travels.
        self.map_queue = WorkQueue("The map", threads=cores + 1, jobs=LIMITS.map_jobs)
        # Drawing, searching and answering stay quick while long jobs fill the map's queue.
        self.quick_queue = WorkQueue("The server", threads=2, jobs=2 * LIMITS.map_jobs)
        self.judge_queue = WorkQueue("The judge", threads=LIMITS.model_jobs, jobs=LIMITS.model_jobs)
        self._model_queues = {
            name: WorkQueue(name, threads=LIMITS.model_jobs, jobs=LIMITS.model_jobs) for name in settings.models
        }

    def model_and_queue(self, name: str) -> tuple[ChatModel, WorkQueue]:
        if name not in self.settings.models:
            raise InputError(f"This server has no such `model`. It has: {', '.join(self.settings.models) or 'none'}.")
        return self.settings.models[name], self._model_queues[name]


@dataclass(frozen=True)
class Call:
    server: ServerState
    request: Request

    async def quickly(self, work: Callable[[], Result]) -> Result:
        return await self.server.quick_queue.run(self.request, work)

    async def on_map(self, job: Callable[[MapData], Result]) -> Result:
        """In a worker process."""
        return await self.server.map_queue.run(self.request, partial(self.server.workers.run, job))

    async def making(self, what: str, job: Job, *, model: str | None = None, key: str | None = None) -> Response:
        """Run `job(data)` and keep what it makes. With a `model`, which lives in this process, it runs in a thread."""
        key = key or new_id()
        if model:
            loaded, queue = self.server.model_and_queue(model)
            work = partial(_packing, key, partial(job, model=loaded), self.server.settings.data)
            response, packed = await queue.run(self.request, work)
        else:
            response, packed = await self.on_map(partial(_packing, key, job))
        self.server.recent[what].put(key, packed)
        return response

    def kept(self, what: str, key: str) -> Packed[Any]:
        return self.server.recent[what].get(key)


def _packing(key: str, job: Job, data: MapData) -> tuple[Response, Packed[Any]]:
    fields, result = job(data)
    return Json({"id": key, **fields}), Packed.of(result)


async def _call(request: Request) -> Call:
    return Call(request.app.state.server, request)


TheCall = Annotated[Call, Depends(_call)]
