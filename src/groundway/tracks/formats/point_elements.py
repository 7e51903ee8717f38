"""The point elements of a well-formed document, read a field at a time from its bytes.

A tree, even one that is streamed, takes ten times as long. So the points are cut out and searched, and only what is
left around them is parsed.
"""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from groundway.core.geo.arrays import Ints
from groundway.tracks.formats.markup import PREFIX, Snippet, tags_only
from groundway.tracks.tables.texts import BLOCK, Texts

_SAMPLE_BYTES, _SAMPLES = 4000, 20


class PointElements:
    def __init__(self, data: bytes, name: str, containers: Sequence[str]) -> None:
        """`containers` are the elements that may hold a run of the points, and nothing else between them."""
        self._data, self._tags, self._name = data, tags_only(data), name
        # A document writes its own vocabulary in one way, with a prefix or without.
        found = re.search(rf"{name}[\s/>](?<=[<:]{name}.)".encode(), self._tags, re.DOTALL)
        self.prefix = self._tags[self._tags.rfind(b"<", 0, found.start()) + 1 : found.start()].decode() if found else ""
        pattern = re.compile(rf"<{re.escape(self.prefix)}{name}[\s/>]".encode())
        self.starts: Ints = np.fromiter(map(re.Match.start, pattern.finditer(self._tags) if found else ()), np.int64)
        self._runs = list(self._runs_between(containers)) if found else []

    def __len__(self) -> int:
        return len(self.starts)

    def _runs_between(self, containers: Sequence[str]) -> Iterator[tuple[int, int, int]]:
        """The first point of each run, the one after its last, and the byte at which it ends."""
        walls = re.finditer(f"</{re.escape(self.prefix)}(?:{'|'.join(containers)})\\s*>".encode(), self._tags)
        edges = np.searchsorted(self.starts, [wall.start() for wall in walls]).tolist()
        edges = sorted({0, *edges, len(self)})
        for first, stop in pairwise(edges):
            yield first, stop, Snippet(self._data, int(self.starts[stop - 1])).end

    def skeleton(self) -> bytes:
        """The document with each run of points as one element, whose `count` says how many they are."""
        parts, done = [], 0
        for first, stop, end in self._runs:
            parts += [self._data[done : self.starts[first]], f'<{self._name} count="{stop - first}"/>'.encode()]
            done = end
        return b"".join([*parts, self._data[done:]])

    def _blocks(self) -> Iterator[tuple[Ints, int]]:
        """Where each of some points begins, and where the last one ends."""
        for first, stop, end in self._runs:
            for at in range(first, stop, BLOCK):
                yield (
                    self.starts[at : min(at + BLOCK, stop)],
                    self.starts.item(at + BLOCK) if at + BLOCK < stop else end,
                )

    def attribute(self, name: str) -> Sequence[str]:
        return self._column(rf"""{name}(?<=\s{name})\s*=\s*["']([^"']*)""")

    def texts(self, tag: str) -> Sequence[str]:
        """The text of the element with this tag, prefix and all, in each point; "" where it has none."""
        return self._column(rf"<{re.escape(tag)}(?:>|\s[^>]*>)([^<]*)")

    def _column(self, pattern: str) -> Sequence[str]:
        column, field = Texts(), re.compile(pattern.encode())
        for starts, end in self._blocks():
            block = self._tags, starts.item(0), end
            found = field.findall(*block)
            if len(found) != len(starts):  # no point has a field twice, so otherwise each has it once
                owners = np.searchsorted(starts, [*map(re.Match.start, field.finditer(*block))], "right") - 1
                texts = dict(zip(owners.tolist(), found, strict=True))
                found = [texts.get(point, b"") for point in range(len(starts))]
            column.extend_raw(html.unescape(b"\0".join([*found, b""]).decode()))
        return column.compact()

    @cached_property
    def usual_tags(self) -> set[str]:
        """Those in points from all over the document."""
        samples = (self._tags[at : at + _SAMPLE_BYTES] for at in self.starts[:: len(self) // _SAMPLES + 1].tolist())
        return {tag.decode() for sample in samples for tag in re.findall(rf"<({PREFIX}[\w.-]+)[\s>]".encode(), sample)}
