"""Ask about a brief, and check text against one."""

import asyncio
import hashlib
import json
import logging
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from groundway.api.ask import PERSONAS, Conversation, Turn
from groundway.api.brief import Brief
from groundway.api.check import check, premise_verdict
from groundway.api.maps import Heights, Map
from groundway.api.models import OnText
from groundway.core.errors import InputError, LimitError
from groundway.web import schemas
from groundway.web.problems import Json, described
from groundway.web.queues import WorkQueue
from groundway.web.recent import Packed, new_id
from groundway.web.settings import LIMITS
from groundway.web.state import ServerState, TheCall

router = APIRouter()
_JSON_LINES = "application/x-ndjson"
_BRIEFS = "conversation's brief"
_Fields = Packed[dict[str, Any]]  # a brief's JSON


@dataclass(frozen=True)
class _Talk:
    brief_key: str  # a brief is large, so its turns share one copy
    turns: tuple[Turn, ...]


@router.post("/check", response_model=schemas.CheckResult)
async def check_text(call: TheCall, asked: schemas.CheckRequest) -> Response:
    """The verdict on each claim of a text, and on what its questions take for granted."""
    server, judge = call.server, call.server.settings.judge

    def work() -> Response:
        brief = _brief_in(Packed.of(asked.brief), server.heights)
        checked = check(brief, asked.text, street_map=_map_of(server, brief), judge=judge)
        return Json(checked.to_dict() | {"premise": premise_verdict(checked.premises)})

    return await (server.judge_queue if judge else server.quick_queue).run(call.request, work)


@router.post("/ask", response_model=schemas.AskResult)
async def ask(call: TheCall, asked: schemas.AskRequest) -> Response:
    """One answer. Code computes it; a model may word it, and each of its sentences is then checked."""
    queue, work = _answering(call.server, asked, None)
    return Json(await queue.run(call.request, work))


@router.post("/ask/stream", response_class=StreamingResponse, responses={200: {"content": {_JSON_LINES: {}}}})
async def ask_streaming(call: TheCall, asked: schemas.AskRequest) -> Response:
    """The same, as JSON lines: any number of checked `{"text": PIECE}`, then `{"answer": ...}` or `{"error": ...}`."""
    loop = asyncio.get_running_loop()
    pieces: asyncio.Queue[str | None] = asyncio.Queue()

    def on_text(piece: str) -> None:
        loop.call_soon_threadsafe(pieces.put_nowait, piece)

    queue, work = _answering(call.server, asked, on_text)
    answer = queue.start(work)
    answer.add_done_callback(lambda _: pieces.put_nowait(None))
    return StreamingResponse(_lines(pieces, answer), media_type=_JSON_LINES)


async def _lines(pieces: "asyncio.Queue[str | None]", answer: "asyncio.Future[dict[str, Any]]") -> AsyncIterator[str]:
    try:
        while (piece := await pieces.get()) is not None:
            yield json.dumps({"text": piece}) + "\n"
        yield json.dumps({"answer": await answer}) + "\n"
    except Exception as error:  # The status line has gone, so the failure must travel in the body.
        status, body = described(error)
        if status == 500:
            logging.getLogger(__name__).exception("An answer failed")
        yield json.dumps(body) + "\n"
    finally:
        answer.cancel()


def _answering(
    server: ServerState, asked: schemas.AskRequest, on_text: OnText | None
) -> tuple[WorkQueue, Callable[[], dict[str, Any]]]:
    # The library would take any other persona for a file's path.
    if asked.persona not in PERSONAS:
        raise InputError(f"This server has no such `persona`. It has: {', '.join(PERSONAS)}.")
    model, queue = server.model_and_queue(asked.model) if asked.model else (None, server.quick_queue)
    fields, turns = _talk_so_far(server, asked)
    brief = _brief_in(fields, server.heights)

    def work() -> dict[str, Any]:
        judge, street_map = server.settings.judge if asked.guard else None, _map_of(server, brief)
        settings = asked.model_dump(include={"persona", "guard", "seed"})
        conversation = Conversation(brief, street_map=street_map, model=model, judge=judge, **settings)
        conversation.turns = turns
        answer = conversation.ask(asked.question, on_text=on_text)
        return {"id": _keep(server, fields, conversation.turns), "notes": answer.notes(), **answer.to_dict()}

    return queue, work


def _talk_so_far(server: ServerState, asked: schemas.AskRequest) -> tuple[_Fields, tuple[Turn, ...]]:
    fields = None if asked.brief is None else Packed.of(asked.brief)
    if asked.after is None:
        if fields is None:
            raise InputError("Give either a `brief`, to begin a conversation, or the id of an answer as `after`.")
        return fields, ()
    talk: _Talk = server.recent["conversation"].get(asked.after).opened()
    if len(talk.turns) >= LIMITS.turns:
        raise LimitError(f"The conversation has reached its limit of {LIMITS.turns} questions.")
    return fields or server.recent[_BRIEFS].get(talk.brief_key), talk.turns


def _keep(server: ServerState, fields: _Fields, turns: tuple[Turn, ...]) -> str:
    """Gives the id that a later question may follow."""
    key, brief_key = new_id(), hashlib.sha256(fields.content).hexdigest()
    server.recent[_BRIEFS].put(brief_key, fields)
    server.recent["conversation"].put(key, Packed.of(_Talk(brief_key, turns)))
    return key


@lru_cache(maxsize=8)
def _brief_in(fields: _Fields, heights: Heights | None) -> Brief:
    """The same object for the same JSON, so that its names are indexed once, and not for every question."""
    return Brief.from_dict(fields.opened(), heights=heights)


def _map_of(server: ServerState, brief: Brief) -> Map | None:
    """The server's map, if the brief was made from it. Another's would mix two states of the world."""
    street_map = server.settings.data.street_map
    made_from = (brief.figures().get("data") or {}).get("map_hash")
    is_same = street_map.store and made_from == street_map.store.info.sha256[:12]
    return street_map if is_same and not brief.lack_on(street_map) else None
