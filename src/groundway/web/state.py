"""One running server's state: its settings, its lanes and its recent results."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from groundway.api.fill import FillResult
from groundway.chat.saved import Turn
from groundway.core.errors import InputError
from groundway.models.chat import ChatModel
from groundway.places.briefs.brief import Brief
from groundway.routing.result import Route
from groundway.web.queues import Lane
from groundway.web.recent import Shelf
from groundway.web.settings import LIMITS, Settings

# Map work mostly holds the interpreter's lock, so more threads would only share out the same time.
_MAP_THREADS = 3


@dataclass(frozen=True)
class Talk:
    brief: Brief
    turns: tuple[Turn, ...] = ()


class Desk:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.briefs = Shelf[Brief]("brief", 32)
        self.talks = Shelf[Talk]("conversation", 256)
        self.fills = Shelf[FillResult]("track", 2 * LIMITS.upload_bytes)
        self.routes = Shelf[Route]("route", 64)
        self.map_lane = Lane("The map", threads=_MAP_THREADS, jobs=LIMITS.map_jobs)
        # Drawing, searching and downloading stay quick while long jobs fill the map's lane.
        self.quick_lane = Lane("The server", threads=2, jobs=2 * LIMITS.map_jobs)
        self.judge_lane = Lane("The judge", threads=LIMITS.model_jobs, jobs=LIMITS.model_jobs)
        self._model_lanes = {
            name: Lane(name, threads=LIMITS.model_jobs, jobs=LIMITS.model_jobs) for name in settings.models
        }

    def model_and_lane(self, name: str | None) -> tuple[ChatModel | None, Lane]:
        if not name:
            return None, self.map_lane
        if name not in self.settings.models:
            offered = ", ".join(self.settings.models) or "none; start it with --model"
            raise InputError(f"This server has no such model. It has: {offered}.")
        return self.settings.models[name], self._model_lanes[name]


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheDesk = Annotated[Desk, Depends(_desk)]
