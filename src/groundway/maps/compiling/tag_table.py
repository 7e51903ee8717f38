"""Gives each distinct set of tags a number, and indexes rows by name."""

import json
from array import array
from collections.abc import Iterator

import numpy as np

from groundway.core.geo.arrays import Ints, offsets_of, ranges
from groundway.maps.access import Tags
from groundway.maps.container import Arrays
from groundway.maps.themes import name_code, plain_names

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode


class TagTable:
    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}
        self._name_codes, self._name_counts = array("I"), array("q")

    def number(self, tags: Tags) -> int:
        text = _encode(tags).encode()
        if text not in self._numbers:
            self._numbers[text] = len(self._numbers)
            names = sorted(plain_names(tags))
            self._name_codes.extend(map(name_code, names))
            self._name_counts.append(len(names))
        return self._numbers[text]

    def name_index(self, tag_sets: Ints) -> Arrays:
        """For rows with these tag sets: the code of every name, sorted, and the row that has it."""
        offsets = offsets_of(np.array(self._name_counts))
        counts = np.diff(offsets)[tag_sets]
        codes = np.array(self._name_codes, np.uint32)[ranges(offsets[tag_sets], counts)]
        order = np.argsort(codes, kind="stable")
        rows = np.repeat(np.arange(len(tag_sets), dtype=np.uint32), counts)
        return {"name_index.code": codes[order], "name_index.row": rows[order]}

    def arrays(self) -> Iterator[tuple[str, Ints]]:
        yield "tags.text", np.frombuffer(b"".join(self._numbers), np.uint8)
        yield "tags.offsets", offsets_of(np.fromiter(map(len, self._numbers), np.int64))
