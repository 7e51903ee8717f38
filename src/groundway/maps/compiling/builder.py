"""Compile an OSM file into a store."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import osmium

from groundway.core.errors import InputError
from groundway.core.geo.arrays import Ints
from groundway.core.geo.frame import Box
from groundway.maps.compiling.ordering import deleted_in_editor, is_ordered, read_elements, write_in_order
from groundway.maps.compiling.rules import add_travel_rules
from groundway.maps.compiling.scan import Progress, Scan
from groundway.maps.container import Arrays, write_container
from groundway.maps.grid import UNITS_PER_DEGREE

_FORMAT_BY_START = {b"\x1f\x8b": "osm.gz", b"BZh": "osm.bz2", b"\x00\x00": "pbf"}


def compile_store(source: Path, target: Path, facts: dict[str, Any], progress: Progress) -> None:
    """`facts` are those of `MapInfo` that the caller knows; the file supplies the rest."""
    with TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as scratch:
        try:
            form = _format_of(source)
            file = osmium.io.File(str(source.resolve()), form)
            facts = _header_facts(file) | facts
            scan = _scan(file, deleted_in_editor(source, form), Path(scratch), progress)
        except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
            raise InputError(
                f"{source} is not a whole OpenStreetMap file ({error}). "
                "Download it again; .osm.pbf, .osm, .osm.gz and .osm.bz2 are read."
            ) from error
        if not scan.streets and facts["source"] != "Overpass":
            raise InputError(
                f"{source} holds no streets, paths, rails or ferry ways. Use a full OpenStreetMap extract."
            )
        progress("indexing")
        write_container(target, _arrays(scan, facts), facts)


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


def _scan(file: osmium.io.File, deleted: set[tuple[str, int]], scratch: Path, progress: Progress) -> Scan:
    if deleted or not (_header_facts(file)["sorted"] or is_ordered(file)):
        progress("sorting")
        kept = (element for element in read_elements(file) if (element["type"], element["id"]) not in deleted)
        write_in_order(kept, scratch / "sorted.osm.pbf")
        file = osmium.io.File(str(scratch / "sorted.osm.pbf"))
    scan = Scan(scratch)
    scan.read(file, progress)
    return scan


def _arrays(scan: Scan, facts: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Table by table, so that each is freed before the next is built. Adds what it learns to `facts`."""
    facts["counts"] = {"turn_restrictions": len(scan.restrictions)}

    def table(name: str, columns: Arrays) -> Iterator[tuple[str, Any]]:
        facts["counts"][name] = len(columns["osm_id"])
        if name == "streets" and len(columns["osm_id"]):
            facts["bounds"] = facts["bounds"] or _extent(columns["bounds"])
        while columns:
            column, array = columns.popitem()
            yield f"{name}.{column}", array

    streets = scan.streets.finish(np.array([barrier.node for barrier in scan.barriers], np.int64))
    bans = add_travel_rules(streets, scan.barriers, scan.restrictions)
    yield from ((f"bans.{name}", column) for name, column in vars(bans).items())
    yield from table("streets", streets)
    for layer, collector in scan.layers.items():
        yield from table(layer, collector.finish())
    yield from scan.tag_table.arrays()
    yield "cut_nodes", np.array(sorted(scan.cut_nodes), np.int64)


def _extent(bounds: Ints) -> Box:
    lon = bounds[:, ::2] / UNITS_PER_DEGREE
    if np.ptp(lon % 360) < np.ptp(lon) - 1:  # the map lies across the antimeridian
        lon %= 360
    south, north = bounds[:, 1].min() / UNITS_PER_DEGREE, bounds[:, 3].max() / UNITS_PER_DEGREE
    return Box(float(south), float(lon.min()), float(north), float(lon.max()))
