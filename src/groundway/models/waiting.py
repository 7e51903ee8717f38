"""Waiting for a model: the caller may leave, and is told when nothing comes."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from groundway.core.errors import GroundwayError

POLL_S = 0.1

has_left: ContextVar[Callable[[], bool]] = ContextVar("has_left", default=lambda: False)


class Cancelled(GroundwayError):
    """Not a ModelError, so that code which falls back when a model fails still stops for it."""


@contextmanager
def cancel_when(gone: Callable[[], bool]) -> Iterator[None]:
    """Stop any model that this thread is waiting for as soon as `gone()` is true.

    Args:
        gone: Asked ten times a second, from any thread. Once it is true, the call raises `Cancelled`.

    Returns:
        A context manager.

    Example:
        >>> stop = threading.Event()
        >>> with cancel_when(stop.is_set):  # doctest: +SKIP
        ...     conversation.ask("Is there a pharmacy?")
    """
    token = has_left.set(gone)
    try:
        yield
    finally:
        has_left.reset(token)


def stop_if_cancelled() -> None:
    if has_left.get()():
        raise Cancelled("The request was cancelled.")


@contextmanager
def turn_at(lock: threading.Lock) -> Iterator[None]:
    """Hold `lock`. A caller who leaves while queueing for it gives up their place."""
    while not lock.acquire(timeout=POLL_S):
        stop_if_cancelled()
    try:
        yield
    finally:
        lock.release()


def logged(line: str) -> None:
    """Progress for a caller who gave no callback: unless logging is set up, it goes to standard error."""
    logging.getLogger("groundway").warning(line)
