"""Compile an OSM file into a store."""

import json
import mmap
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import osmium

from groundway.core.errors import InputError
from groundway.core.geo.arrays import Ints
from groundway.core.geo.frame import Box
from groundway.core.progress import Progress, counter, silent
from groundway.maps.compiling import scan
from groundway.maps.compiling.features import feature_table
from groundway.maps.compiling.opl import write_opl
from groundway.maps.compiling.ordering import deleted_in_editor, is_ordered, read_elements, write_in_order
from groundway.maps.compiling.relations import Relations
from groundway.maps.compiling.rules import add_travel_rules
from groundway.maps.compiling.squares import with_ways_across
from groundway.maps.compiling.streets import street_table
from groundway.maps.compiling.tag_table import TagTable
from groundway.maps.container import Arrays, read_container, write_container
from groundway.maps.grid import UNITS_PER_DEGREE
from groundway.maps.themes import FEATURE_LAYERS

_FORMAT_BY_START = {b"\x1f\x8b": "osm.gz", b"BZh": "osm.bz2", b"\x00\x00": "pbf"}
_SHARE_BYTES = 32_000_000  # of text: seconds of work, so worth a process, and little memory
_MOST_PROCESSES = 4


class _Parts:
    """What the shares of a file gave, by table, with their tags numbered in one table."""

    def __init__(self) -> None:
        self.tag_table = TagTable()
        self.of: defaultdict[str, list[Arrays]] = defaultdict(list)

    def read(self, path: Path) -> None:
        parts: defaultdict[tuple[str, str], Arrays] = defaultdict(dict)
        for key, array in read_container(path)[0].items():
            table, number, column = key.split()
            parts[table, number][column] = array
        numbers = self.tag_table.absorb(parts.pop(("tags", "0")))
        for (table, _), columns in parts.items():
            self.of[table].append(columns | ({"tag_set": numbers[columns["tag_set"]]} if "tag_set" in columns else {}))

    def joined(self, table: str) -> Arrays:
        parts = self.of.pop(table)
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


@scan.without_cycle_collection()
def compile_store(source: Path, target: Path, facts: dict[str, Any], progress: Progress) -> None:
    """`facts` are those of `MapInfo` that the caller knows; the file supplies the rest."""
    with TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        try:
            facts = _transcribe(source, scratch / "map.opl", progress) | facts
        except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
            raise InputError(
                f"{source} is not a whole OpenStreetMap file ({error}). "
                "Download it again; .osm.pbf, .osm, .osm.gz and .osm.bz2 are read."
            ) from error
        parts, relations = _scan(scratch / "map.opl", progress)
        if not any(len(part["osm_id"]) for part in parts.of["streets"]) and facts["source"] != "Overpass":
            raise InputError(
                f"{source} holds no streets, paths, rails or ferry ways. Use a full OpenStreetMap extract."
            )
        progress("indexing")
        write_container(target, _arrays(parts, relations, facts, scratch), facts)


def _transcribe(source: Path, target: Path, progress: Progress) -> dict[str, Any]:
    """Writes the file as OPL, in order, and returns the facts in its header."""
    form = _format_of(source)
    file = osmium.io.File(str(source.resolve()), form)
    facts, deleted = _header_facts(file), deleted_in_editor(source, form)
    if deleted or not (facts["sorted"] or is_ordered(file)):
        progress("sorting")
        kept = (element for element in read_elements(file) if (element["type"], element["id"]) not in deleted)
        write_in_order(kept, target.with_suffix(".osm.pbf"))
        file = osmium.io.File(str(target.with_suffix(".osm.pbf")))
    write_opl(file, target)
    return facts


def _format_of(source: Path) -> str:
    """By content, since downloads get renamed."""
    with source.open("rb") as file:
        start = file.read(4)
    return next((form for mark, form in _FORMAT_BY_START.items() if start.startswith(mark)), "osm")


def _header_facts(file: osmium.io.File) -> dict[str, Any]:
    with osmium.io.Reader(file, osmium.osm.NOTHING) as reader:
        header = reader.header()
    low, high = header.box().bottom_left, header.box().top_right
    bounds = Box(low.lat, low.lon, high.lat, high.lon) if header.box().valid() else None
    date = header.get("osmosis_replication_timestamp") or header.get("timestamp")
    return {"bounds": bounds, "data_date": date[:10] or None, "sorted": header.get("sorting") == "Type_then_ID"}


def _scan(text: Path, progress: Progress) -> tuple[_Parts, Relations]:
    with text.open("r+b") as file:
        file.seek(0, os.SEEK_END)
        file.write(b"\n")  # an empty file can't be mapped
        file.flush()
        with mmap.mmap(file.fileno(), 0) as content:
            end = 0 if content[:1] == b"r" else content.find(b"\nr") + 1 or len(content)
            cuts = np.linspace(0, end, 2 + end // _SHARE_BYTES).astype(int).tolist()
            cuts = [content.rfind(b"\n", 0, cut) + 1 for cut in cuts]
        file.seek(end)
        relations = Relations(line.decode(errors="replace") for line in file if line.strip())
    wanted = relations.members, list(relations.squares.items())
    jobs = [
        scan.Job(str(text), start, end, f"{text}.{number}", *wanted)
        for number, (start, end) in enumerate(pairwise(cuts))
    ]
    parts, count = _Parts(), counter(progress if len(jobs) > 1 else silent, "parts read", len(jobs))
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_PROCESSES))
    try:
        for done, (job, is_done) in enumerate(
            zip(jobs, pool.map(_run_apart, jobs) if len(jobs) > 1 else [False], strict=True), 1
        ):
            if not is_done:
                scan.run(job)
            parts.read(Path(job.target))
            count(done)
    finally:
        pool.shutdown(cancel_futures=True)
    text.unlink()
    scan.write_parts(text, relations.area_parts(parts.joined("members")), relations.judge.tag_table)
    parts.read(text)
    return parts, relations


def _run_apart(job: scan.Job) -> bool:
    """In a fresh interpreter, which unlike a pool's asks nothing of the calling program. False if that failed."""
    command, paths = (
        [sys.executable, "-P", "-m", scan.__name__],
        {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
    try:
        subprocess.run(command, input=json.dumps(job).encode(), env=os.environ | paths, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return False
    return True


def _arrays(parts: _Parts, relations: Relations, facts: dict[str, Any], scratch: Path) -> Iterator[tuple[str, Any]]:
    """Table by table, so that each is freed before the next is built. Adds what it learns to `facts`."""
    facts["counts"] = {"turn_restrictions": len(relations.restrictions)}

    def table(name: str, columns: Arrays) -> Iterator[tuple[str, Any]]:
        facts["counts"][name] = len(columns["osm_id"])
        while columns:
            column, array = columns.popitem()
            yield f"{name}.{column}", array

    stops = parts.joined("stops")
    runs = with_ways_across(
        parts.joined("streets"), relations.square_ways, parts.of["buildings"] + parts.of["barriers"]
    )
    streets = street_table(runs, stops["node"], parts.tag_table)
    bans = add_travel_rules(streets, stops, relations.restrictions)
    facts["bounds"] = facts["bounds"] or _extent(streets["bounds"])
    yield from ((f"bans.{name}", column) for name, column in vars(bans).items())
    yield from table("streets", streets)
    for layer in FEATURE_LAYERS:
        yield from table(layer, feature_table(parts.of.pop(layer), parts.tag_table, scratch / layer))
    tags = parts.tag_table.columns()
    yield from ((f"tags.{name}", tags[name]) for name in ("text", "offsets"))
    yield "cut_nodes", np.unique(parts.joined("cuts")["node"])


def _extent(bounds: Ints) -> Box:
    lon = bounds[:, ::2] / UNITS_PER_DEGREE
    if np.ptp(lon % 360) < np.ptp(lon) - 1:  # the map lies across the antimeridian
        lon %= 360
    south, north = bounds[:, 1].min() / UNITS_PER_DEGREE, bounds[:, 3].max() / UNITS_PER_DEGREE
    return Box(float(south), float(lon.min()), float(north), float(lon.max()))
