"""Ask about a brief, and check text against one."""

import asyncio
import json
import logging
import threading
from collections.abc import AsyncIterator, Callable
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from groundway.api.ask import Conversation
from groundway.api.check import check
from groundway.chat.instructions import PERSONAS
from groundway.claims.premises import premise_verdict
from groundway.core.errors import InputError, LimitError
from groundway.models.chat import OnText
from groundway.places.briefs.brief import Brief
from groundway.web import schemas
from groundway.web.problems import Json, described
from groundway.web.settings import LIMITS
from groundway.web.state import Desk, Talk, TheDesk

router = APIRouter()
_JSON_LINES = "application/x-ndjson"


class _ReaderLeft(Exception):
    """Raised into the model, to stop a reply that nobody waits for."""


@router.post("/check", response_model=schemas.CheckResult)
async def check_text(desk: TheDesk, asked: schemas.CheckRequest) -> Response:
    """The verdict of a brief on each claim of a text, and on what its questions take for granted."""
    judge = desk.settings.judge

    def work() -> Response:
        checked = check(asked.brief, asked.text, judge=judge)
        return Json(checked.to_dict() | {"premise": premise_verdict(checked.premises)})

    return await (desk.judge_lane if judge else desk.quick_lane).run(work)


@router.post("/ask", response_model=schemas.AskResult)
async def ask(desk: TheDesk, asked: schemas.AskRequest) -> Response:
    """One answer, with its claims checked. With no model, it comes from the brief's fields."""
    return Json(await _start_answer(desk, asked, None))


@router.post("/ask/stream", response_class=StreamingResponse, responses={200: {"content": {_JSON_LINES: {}}}})
async def ask_streaming(desk: TheDesk, asked: schemas.AskRequest) -> Response:
    """The same, as JSON lines: any number of `{"text": PIECE}`, then `{"answer": ...}` or `{"error": ...}`."""
    loop, left = asyncio.get_running_loop(), threading.Event()
    pieces: asyncio.Queue[str | None] = asyncio.Queue()

    def on_text(piece: str) -> None:
        if left.is_set():
            raise _ReaderLeft
        loop.call_soon_threadsafe(pieces.put_nowait, piece)

    answer = _start_answer(desk, asked, on_text)
    answer.add_done_callback(lambda _: pieces.put_nowait(None))
    return StreamingResponse(_lines(pieces, answer, left.set), media_type=_JSON_LINES)


async def _lines(
    pieces: "asyncio.Queue[str | None]", answer: "asyncio.Future[dict[str, Any]]", on_leaving: Callable[[], None]
) -> AsyncIterator[str]:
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
        on_leaving()
        answer.cancel()


def _start_answer(desk: Desk, asked: schemas.AskRequest, on_text: OnText | None) -> "asyncio.Future[dict[str, Any]]":
    # The library would take any other persona for a file's path.
    if asked.persona not in PERSONAS:
        raise InputError(f"This server has no such persona. It has: {', '.join(PERSONAS)}.")
    model, lane = desk.model_and_lane(asked.model)
    talk = _talk_so_far(desk, asked)

    def work() -> dict[str, Any]:
        judge = desk.settings.judge if asked.guard else None
        conversation = Conversation(
            talk.brief, model=model, persona=asked.persona, guard=asked.guard, judge=judge, seed=asked.seed
        )
        conversation.turns = talk.turns
        answer = conversation.ask(asked.question, on_text=on_text)
        return {"id": desk.talks.put(Talk(talk.brief, conversation.turns)), **answer.to_dict()}

    return (lane if model else desk.quick_lane).run(work)


def _talk_so_far(desk: Desk, asked: schemas.AskRequest) -> Talk:
    if asked.brief is not None and asked.after is None:
        return Talk(Brief.from_dict(asked.brief))
    if asked.brief is not None or asked.after is None:
        raise InputError("Give either a brief, to begin a conversation, or the id of an answer as `after`.")
    talk = desk.talks.get(asked.after)
    if len(talk.turns) >= LIMITS.turns:
        raise LimitError(f"The conversation has reached its limit of {LIMITS.turns} questions. Begin a new one.")
    return talk
