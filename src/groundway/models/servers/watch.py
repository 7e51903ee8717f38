"""A watch on one request, which hangs up when the server stays silent or the caller leaves."""

import socket
import threading
import time
from contextlib import suppress
from typing import Any

from groundway.core.errors import GroundwayError, ModelError
from groundway.core.progress import Progress
from groundway.models.backend import Backend, Request
from groundway.models.chat import estimate_text_tokens
from groundway.models.waiting import POLL_S, Cancelled, has_left

_SILENCE_S = 120.0  # enough to load a large model from disk
_SLOWEST_READING_TOKENS_S = 10.0  # a 3B model on one busy core
_HIDDEN_THINKING_S = 300.0  # 8,192 tokens that a hosted service doesn't stream
_FIRST_NOTICE_S, _NOTICE_EVERY_S = 15.0, 30.0


def longest_silence_s(model: Backend, request: Request) -> float:
    prompt_tokens = sum(estimate_text_tokens(turn["content"]) for turn in request.turns)
    usual_s = _SILENCE_S + prompt_tokens / _SLOWEST_READING_TOKENS_S + _HIDDEN_THINKING_S * model.thinks
    return model.preset.timeout_s or usual_s


class Watch:
    """Only `heard` breaks a silence: keep-alive comments and empty events don't."""

    def __init__(self, name: str, silence_s: float, progress: Progress) -> None:
        self._name, self._silence_s, self._progress = name, silence_s, progress
        self._gone = has_left.get()
        self._over = threading.Event()
        self._failure: GroundwayError | None = None
        self._socket: socket.socket | None = None
        self.heard()

    def heard(self) -> None:
        self._heard_at, self._notice_s = time.monotonic(), _FIRST_NOTICE_S

    def pause(self, seconds: float) -> None:
        """Wait to try again."""
        until = time.monotonic() + seconds
        while time.monotonic() < until and not self._failure:
            time.sleep(POLL_S)
        if self._failure:
            raise self._failure

    def trace(self, event: str, info: dict[str, Any]) -> None:
        """httpx reports each new connection here."""
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = info["return_value"].get_extra_info("socket")

    def __enter__(self) -> None:
        threading.Thread(target=self._keep, daemon=True).start()

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._over.set()
        if self._failure and (kind is None or issubclass(kind, Exception)):
            raise self._failure from None

    def _keep(self) -> None:
        while not self._over.wait(POLL_S):
            self._failure = self._failure or self._reason_to_stop()
            if self._failure and self._socket:
                with suppress(OSError):  # this wakes the reader, and tells the server to stop writing
                    self._socket.shutdown(socket.SHUT_RDWR)

    def _reason_to_stop(self) -> GroundwayError | None:
        silent_s = time.monotonic() - self._heard_at
        if self._gone():
            return Cancelled("The request was cancelled.")
        if silent_s > self._silence_s:
            return ModelError(
                f"{self._name} sent nothing for {silent_s:.0f} s, so it was given up on. "
                "Check the server, or give the model a preset with a longer timeout_s."
            )
        if silent_s > self._notice_s:
            self._notice_s += _NOTICE_EVERY_S
            self._progress(f"Waiting for {self._name}: nothing for {silent_s:.0f} s.")
        return None
