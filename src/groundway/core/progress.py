"""Long work tells of itself in lines of words, through one kind of callback."""

import time
from collections.abc import Callable

Progress = Callable[[str], None]

_EVERY_S = 2.0


def silent(line: str) -> None:
    """The callback of a caller who doesn't listen."""


def counter(progress: Progress, what: str, total: int | None = None) -> Callable[[int], None]:
    """A function to call with the number done. It says "12 of 40 tracks" every few seconds, so short work is quiet."""
    last = time.monotonic()

    def count(done: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _EVERY_S:
            last = time.monotonic()
            progress(f"{done:,} of {total:,} {what}" if total else f"{done:,} {what}")

    return count
