"""Many short texts, held in little more memory than their characters take."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import overload

import numpy as np

from groundway.core.geo.arrays import Ints

BLOCK = 4096  # texts that are separate strings at any one time


class Texts(Sequence[str]):
    """One string with a NUL after each text. A list would add 60 bytes to each of a table's millions of cells."""

    def __init__(self, texts: Sequence[str] = ()) -> None:
        self._parts: list[str] = []
        self._ends: list[Ints] = [np.zeros(1, np.uint32)]
        self._length = 0
        self.extend(texts)

    @classmethod
    def of(cls, blocks: Iterable[Sequence[str]]) -> "Texts":
        texts = cls()
        for block in blocks:
            texts.extend(block)
        return texts.finished()

    def extend(self, texts: Sequence[str]) -> None:
        if texts:
            self.extend_raw("\0".join(texts) + "\0")

    def extend_raw(self, part: str) -> None:
        """Add some texts, each with its NUL."""
        self._parts.append(part)
        codes = np.frombuffer(part.encode(), np.uint8) if part.isascii() else np.array([part]).view(np.uint32)
        self._ends.append((np.flatnonzero(codes == 0) + self._length + 1).astype(np.uint32))
        self._length += len(part)

    def finished(self) -> "Texts":
        """Ready for reading."""
        self._text, self._starts = "".join(self._parts), np.concatenate(self._ends)
        self._parts, self._ends = [], []
        return self

    def compact(self) -> Sequence[str]:
        """A few texts are quicker as a list."""
        return self if len(self.finished()) > BLOCK else self[:]

    def raw(self, start: int, stop: int) -> str:
        """Some texts, each with its NUL."""
        return self._text[self._starts.item(start) : self._starts.item(min(stop, len(self)))]

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self[start : start + BLOCK] for start in range(0, len(self), BLOCK))

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        rows, start = range(len(self))[at], self._starts.item
        if isinstance(rows, int):
            return self._text[start(rows) : start(rows + 1) - 1]
        if rows.step == 1 and rows:
            return self.raw(rows.start, rows.stop)[:-1].split("\0")
        return [self[row] for row in rows]

    def has_padding(self) -> bool:
        return bool(re.search(r"\0(?:\s|(?<=\s\0))", self._text)) or self._text[:1].isspace()


def stripped(texts: Sequence[str]) -> Sequence[str]:
    if not isinstance(texts, Texts):
        return [text.strip() for text in texts]
    blocks = (stripped(texts[start : start + BLOCK]) for start in range(0, len(texts), BLOCK))
    return Texts.of(blocks) if texts.has_padding() else texts


def taken(texts: Sequence[str], rows: Ints) -> Sequence[str]:
    """Some rows' texts, stripped."""
    in_a_row = len(rows) and (np.diff(rows) == 1).all()
    return stripped(texts[rows[0] : rows[-1] + 1] if in_a_row else [texts[row] for row in rows.tolist()])
