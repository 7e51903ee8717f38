"""Reads a stretch of OPL lines into arrays. The stretches of a large map are read side by side, each by a process."""

import gc
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from groundway.core.geo.arrays import Bools, Ints, Objects, offsets_of, ranges
from groundway.maps import access, themes
from groundway.maps.compiling import opl
from groundway.maps.compiling.features import measured, polygons
from groundway.maps.compiling.ordering import original_id
from groundway.maps.compiling.streets import street_runs
from groundway.maps.compiling.tag_table import TagTable
from groundway.maps.container import Arrays, write_container

_LINES_AT_ONCE = 20_000  # bounds the memory that shapes take
_STREET, _LINE, _BARRIER = (1 << len(themes.FEATURE_LAYERS) + place for place in range(3))
LAYER_BITS = {layer: 1 << place for place, layer in enumerate(themes.FEATURE_LAYERS)}

Parts = Iterator[tuple[str, Arrays]]  # the table that each is part of, and its columns


class Job(NamedTuple):
    source: str
    start: int
    end: int
    target: str
    members: list[int]  # the ways that multipolygons are made of
    squares: list[tuple[int, str]]  # the ways around and within areas that are walked, and those areas' tags


class Judge:
    """What follows from a set of tags. Most objects repeat a set, so it is worked out once."""

    def __init__(self) -> None:
        self.tag_table = TagTable()
        self.tags: dict[int, access.Tags] = {}
        self._by_field: dict[str, tuple[int, int]] = {}
        self._by_pairs: dict[opl.Pairs, tuple[int, int]] = {}

    def all(self, fields: list[str]) -> tuple[Ints, Ints]:
        """For each object's tags, their number in the table, and a bit for each layer or role that they give it."""
        known = self._by_field
        found = np.array([known.get(field) or self._judged(field) for field in fields], np.int64).reshape(-1, 2)
        return found[:, 0], found[:, 1]

    def _judged(self, field: str) -> tuple[int, int]:
        if (pairs := opl.kept_tags(field)) not in self._by_pairs:
            tags = dict(pairs)
            bits = sum(LAYER_BITS[layer] for layer in themes.layers_of(tags))
            bits += _STREET * (access.road_class(tags) is not None)
            bits += _BARRIER * (not tags.keys().isdisjoint(access.NODE_KEYS))
            number = self.tag_table.number(tags) if bits else 0
            if bits:
                self.tags[number] = tags
            self._by_pairs[pairs] = number, bits + _LINE * (bits > 0 and themes.is_line(tags))
        return self._by_field.setdefault(field, self._by_pairs[pairs])


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """Compiling makes millions of objects and no cycles. Looking for some would take a tenth of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@without_cycle_collection()
def run(job: Job) -> None:
    with Path(job.source).open("rb") as file:
        file.seek(job.start)
        lines = file.read(job.end - job.start).decode(errors="replace").split("\n")
    judge = Judge()

    def parts() -> Parts:
        for start in range(0, len(lines), _LINES_AT_ONCE):
            batch = lines[start : start + _LINES_AT_ONCE]
            yield from _node_parts([line.split(" ", 2) for line in batch if line[:1] == "n"], judge)
            yield from _way_parts([line.split(" ", 2) for line in batch if line[:1] == "w"], judge, job)

    write_parts(Path(job.target), parts(), judge.tag_table)


def write_parts(target: Path, parts: Parts, tag_table: TagTable) -> None:
    def arrays() -> Iterator[tuple[str, Any]]:
        for number, (table, columns) in zip(count(), parts):
            yield from ((f"{table} {number} {name}", column) for name, column in columns.items())
        yield from ((f"tags 0 {name}", column) for name, column in tag_table.columns().items())

    write_container(target, arrays(), {}, durable=False)


def layer_parts(shapes: Objects, osm_type: int, ids: Ints, tag_sets: Ints, bits: Ints) -> Parts:
    for layer, bit in LAYER_BITS.items():
        rows = np.flatnonzero(bits & bit)
        yield layer, measured(layer, shapes[rows], np.full(len(rows), osm_type), original_id(ids[rows]), tag_sets[rows])


def _node_parts(rows: list[list[str]], judge: Judge) -> Parts:
    ids, lon_lat = np.array([int(row[0][1:]) for row in rows], np.int64), opl.positions([row[2] for row in rows])
    tag_sets, bits = judge.all([row[1] for row in rows])
    bits = bits * opl.is_on_earth(lon_lat)
    yield from layer_parts(shapely.points(lon_lat), 0, ids, tag_sets, bits)
    ruled = np.flatnonzero(bits & _BARRIER)
    numbers, which = np.unique(tag_sets[ruled], return_inverse=True)
    rules = [
        (access.barrier_bits(tags), access.binds_only_paths(tags)) for tags in map(judge.tags.__getitem__, numbers)
    ]
    modes, only_paths = np.array(rules, np.int64).reshape(-1, 2)[which].T
    yield "stops", {"node": ids[ruled][modes > 0], "modes": modes[modes > 0], "only_paths": only_paths[modes > 0]}


def _way_parts(rows: list[list[str]], judge: Judge, job: Job) -> Parts:
    ids = np.array([int(row[0][1:]) for row in rows], np.int64)
    tag_sets, bits = judge.all([row[1] for row in rows])
    squares, is_member = dict(job.squares), np.isin(ids, job.members)
    outlines = np.isin(ids, list(squares)) & (bits & _STREET == 0)
    street_tag_sets, is_street = tag_sets.copy(), outlines | (bits & _STREET > 0)
    street_tag_sets[outlines] = judge.all([squares[way] for way in ids[outlines].tolist()])[0]
    wanted = is_street | is_member | (bits & _STREET - 1 > 0)
    vertices = opl.vertices([row[2] if is_wanted else "" for row, is_wanted in zip(rows, wanted.tolist(), strict=True)])
    way, first, counts = _located_runs(vertices)
    whole = counts == vertices.counts[way]

    def taken(runs: Bools) -> Ints:
        return ranges(first[runs], counts[runs])

    runs = is_street[way]
    way_ids, at = original_id(ids[way[runs]]), taken(runs)
    yield (
        "streets",
        street_runs(
            way_ids, street_tag_sets[way[runs]], judge.tags, counts[runs], vertices.node_ids[at], vertices.lon_lat[at]
        ),
    )
    starts, last = offsets_of(vertices.counts), first + counts - 1
    cuts = np.append(first[runs & (first > starts[way])], last[runs & (last < starts[way + 1] - 1)])
    yield "cuts", {"node": vertices.node_ids[cuts]}
    runs = is_member[way]
    yield (
        "members",
        {"way": ids[way[runs]], "whole": whole[runs], "count": counts[runs], "lon_lat": vertices.lon_lat[taken(runs)]},
    )
    # Of a clipped outline only the line of a shore or a park's edge is of use.
    layers = bits[way] & np.where(whole, _STREET - 1, LAYER_BITS["areas"] | LAYER_BITS["barriers"])
    is_closed = (vertices.lon_lat[first] == vertices.lon_lat[last]).all(axis=1) & (counts >= 4)
    rings = (layers > 0) & whole & is_closed & (bits[way] & _LINE == 0)
    lines, shapes = (layers > 0) & ~rings, np.full(len(way), None)
    shapes[rings] = polygons(vertices.lon_lat[taken(rings)], counts[rings])
    shapes[lines] = shapely.linestrings(
        vertices.lon_lat[taken(lines)], indices=np.arange(lines.sum()).repeat(counts[lines])
    )
    yield from layer_parts(shapes, 1, ids[way], tag_sets[way], layers)


def _located_runs(vertices: opl.Vertices) -> tuple[Ints, Ints, Ints]:
    """The way, first vertex and length of each run of two or more. A way is never joined across nodes that it lacks."""
    way, located = np.arange(len(vertices.counts)).repeat(vertices.counts), vertices.located
    goes_on = located[:-1] & located[1:] & (way[:-1] == way[1:])
    first, last = np.flatnonzero(np.diff(goes_on, prepend=False, append=False)).reshape(-1, 2).T
    return way[first], first, last - first + 1


if __name__ == "__main__":
    run(Job(*json.load(sys.stdin)))
