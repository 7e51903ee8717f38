"""Rewrites OSM data in the order that a streaming read needs: nodes, then ways, then relations, each by id.

Overpass replies come in other orders, and editors give new objects negative ids.
"""

import bz2
import gzip
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.parsers import expat

import osmium
from osmium.osm import mutable

Element = dict[str, Any]  # as in Overpass's JSON
_NEGATIVE_FROM = 2**52  # osmium keeps no positions for negative ids, so they are moved up here
_TYPES = {"n": "node", "w": "way", "r": "relation"}


def original_id(osm_id: Any) -> Any:
    """Of a number, or of an array."""
    return osm_id + (osm_id >= _NEGATIVE_FROM) * (_NEGATIVE_FROM - 2 * osm_id)


def _stored_id(osm_id: int) -> int:
    return osm_id if osm_id >= 0 else _NEGATIVE_FROM - osm_id


def deleted_in_editor(source: Path, form: str) -> set[tuple[str, int]]:
    """The type and id of each object that an XML file holds only to say that it is gone. Osmium reads them as live."""
    deleted: set[tuple[str, int]] = set()

    def note(name: str, attributes: dict[str, str]) -> None:
        if attributes.get("action") == "delete" or attributes.get("visible") == "false":
            deleted.add((name, int(attributes.get("id", 0))))

    if form != "pbf":
        parser = expat.ParserCreate()
        parser.StartElementHandler = note
        opened: Any = {"osm.gz": gzip.open, "osm.bz2": bz2.open}.get(form, open)
        try:
            with opened(source, "rb") as file:
                parser.ParseFile(file)
        except (expat.ExpatError, EOFError, OSError, zlib.error) as error:
            raise ValueError(error) from error
    return deleted


def is_ordered(file: osmium.io.File) -> bool:
    previous = (0, -1)
    for item in osmium.FileProcessor(file, osmium.osm.OBJECT):
        current = ("nwr".find(item.type_str()), item.id)
        if current <= previous or item.id < 0:
            return False
        previous = current
    return True


def read_elements(file: osmium.io.File) -> Iterator[Element]:
    item: Any
    for item in osmium.FileProcessor(file, osmium.osm.NODE | osmium.osm.WAY | osmium.osm.RELATION):
        element = {"type": _TYPES[item.type_str()], "id": item.id, "tags": dict(item.tags)}
        if item.is_way():
            yield element | {"nodes": [node.ref for node in item.nodes]}
        elif item.is_relation():
            yield element | {"members": [{"type": _TYPES[m.type], "ref": m.ref, "role": m.role} for m in item.members]}
        elif item.location.valid():
            yield element | {"lat": item.lat, "lon": item.lon}


def write_in_order(elements: Iterable[Element], target: Path) -> None:
    by_type: dict[str, dict[int, Element]] = {name: {} for name in _TYPES.values()}
    for element in elements:
        # Overpass may send an object twice, once without its tags.
        by_type.get(element["type"], {}).setdefault(_stored_id(element["id"]), {}).update(element)
    for way in by_type["way"].values():
        for node_id, position in zip(way.get("nodes", ()), way.get("geometry", ()), strict=False):
            if position:
                by_type["node"].setdefault(_stored_id(node_id), position)
    with osmium.SimpleWriter(target) as writer:
        for osm_id, node in sorted(by_type["node"].items()):
            writer.add_node(mutable.Node(id=osm_id, location=(node["lon"], node["lat"]), tags=node.get("tags", {})))
        for osm_id, way in sorted(by_type["way"].items()):
            nodes = [_stored_id(node_id) for node_id in way.get("nodes", ())]
            writer.add_way(mutable.Way(id=osm_id, nodes=nodes, tags=way.get("tags", {})))
        for osm_id, relation in sorted(by_type["relation"].items()):
            members = [(m["type"][0], _stored_id(m["ref"]), m.get("role", "")) for m in relation.get("members", ())]
            writer.add_relation(mutable.Relation(id=osm_id, members=members, tags=relation.get("tags", {})))
