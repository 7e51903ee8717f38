"""Gives each distinct set of tags a number, and indexes rows by name."""

from array import array
from collections.abc import Iterable
from itertools import chain, pairwise

import numpy as np

from groundway.core.geo.arrays import Ints, offsets_of, ranges
from groundway.maps.access import Tags
from groundway.maps.container import Arrays
from groundway.maps.themes import name_code, plain_names


class TagTable:
    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}
        self._name_codes, self._name_counts = array("I"), array("q")

    def number(self, tags: Tags) -> int:
        text = "\0".join(chain.from_iterable(sorted(tags.items()))).encode(errors="replace")
        return self._numbers[text] if text in self._numbers else self._add(text, map(name_code, plain_names(tags)))

    def columns(self) -> Arrays:
        """All that `absorb` needs, of which a store keeps `text` and `offsets`."""
        return {
            "text": np.frombuffer(b"".join(self._numbers), np.uint8),
            "offsets": offsets_of(np.fromiter(map(len, self._numbers), np.int64)),
            "name_codes": np.array(self._name_codes, np.uint32),
            "name_offsets": offsets_of(np.array(self._name_counts)),
        }

    def absorb(self, other: Arrays) -> Ints:
        """Takes in another table's `columns`, and returns what its numbers have become."""
        text, codes, numbers = other["text"].tobytes(), other["name_codes"].tolist(), []
        for span, names in zip(
            pairwise(other["offsets"].tolist()), pairwise(other["name_offsets"].tolist()), strict=True
        ):
            known = self._numbers.get(tags := text[slice(*span)])
            numbers.append(self._add(tags, codes[slice(*names)]) if known is None else known)
        return np.array(numbers, np.uint32)

    def name_index(self, tag_sets: Ints) -> Arrays:
        """For rows with these tag sets: the code of every name, sorted, and the row that has it."""
        offsets = offsets_of(np.array(self._name_counts))
        counts = np.diff(offsets)[tag_sets]
        codes = np.array(self._name_codes, np.uint32)[ranges(offsets[tag_sets], counts)]
        order = np.argsort(codes, kind="stable")
        rows = np.repeat(np.arange(len(tag_sets), dtype=np.uint32), counts)
        return {"name_index.code": codes[order], "name_index.row": rows[order]}

    def _add(self, text: bytes, name_codes: Iterable[int]) -> int:
        codes = sorted(name_codes)
        self._name_codes.extend(codes)
        self._name_counts.append(len(codes))
        return self._numbers.setdefault(text, len(self._numbers))
