"""Two passes over an OSM file: its relations, then its nodes and ways."""

import struct
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import osmium

from groundway.geo.arrays import Ints
from groundway.maps import profiles, themes
from groundway.maps.compiling.features import FeatureCollector, relation_shape
from groundway.maps.compiling.ordering import original_id
from groundway.maps.compiling.streets import StreetCollector
from groundway.maps.compiling.tag_table import TagTable
from groundway.maps.grid import UNITS_PER_DEGREE

Progress = Callable[[str], None]
_REPORT_EVERY = 200_000
_WKB_LINE_HEADER = 9


class _Multipolygon(NamedTuple):
    osm_id: int
    tags: dict[str, str]
    outer: list[int]
    inner: list[int]


class Scan:
    """Everything that the store keeps, collected from one ordered file."""

    def __init__(self, scratch: Path) -> None:
        self.tag_table = TagTable()
        self.streets = StreetCollector(self.tag_table)
        self.layers = {layer: FeatureCollector(layer, self.tag_table, scratch) for layer in themes.FEATURE_LAYERS}
        self.restrictions: list[tuple[int, int, int, bool, int]] = []  # via, from, to, only, modes
        self.barriers: list[tuple[int, int]] = []  # node, modes
        self._multipolygons: list[_Multipolygon] = []
        self._member_lines: dict[int, list[bytes]] = {}
        self._clipped_members: set[int] = set()
        self._wkb = osmium.geom.WKBFactory()

    def read(self, file: osmium.io.File, progress: Progress) -> None:
        for relation in osmium.FileProcessor(file, osmium.osm.RELATION):
            self._add_relation(relation)
        wanted_nodes = osmium.filter.KeyFilter(*themes.NODE_KEYS).enable_for(osmium.osm.NODE)
        items = osmium.FileProcessor(file, osmium.osm.NODE | osmium.osm.WAY).with_locations().with_filter(wanted_nodes)
        for count, item in enumerate(items, 1):
            (self._add_way if item.is_way() else self._add_node)(item)
            if count % _REPORT_EVERY == 0:
                progress(f"{count:,} objects read")
        for multipolygon in self._multipolygons:
            self._add_multipolygon(multipolygon)
        self._member_lines.clear()

    def _add_relation(self, relation: Any) -> None:
        kind = relation.tags.get("type", "")
        if kind.startswith("restriction"):
            self._add_restriction(dict(relation.tags), [(m.role, m.type, m.ref) for m in relation.members])
        elif kind in ("multipolygon", "boundary") and themes.layers_of(tags := dict(relation.tags)):
            ways = {member.ref: member.role for member in relation.members if member.type == "w"}
            outer = [way for way, role in ways.items() if role in ("outer", "")]
            inner = [way for way, role in ways.items() if role == "inner"]
            self._multipolygons.append(_Multipolygon(original_id(relation.id), tags, outer, inner))
            self._member_lines.update((way, []) for way in ways)

    def _add_restriction(self, tags: dict[str, str], members: list[tuple[str, str, int]]) -> None:
        def ids(role: str, kind: str) -> list[int]:
            return [original_id(member[2]) for member in members if member[:2] == (role, kind)]

        self.restrictions += [
            (via, from_way, to_way, only, modes)
            for only, modes in profiles.turn_restrictions(tags).items()
            for via in ids("via", "n")
            for from_way in ids("from", "w")
            for to_way in ids("to", "w")
        ]

    def _add_node(self, node: Any) -> None:
        if not node.location.valid():
            return
        tags, osm_id = dict(node.tags), original_id(node.id)
        if "barrier" in tags and (modes := profiles.barrier_bits(tags)):
            self.barriers.append((osm_id, modes))
        for layer in themes.layers_of(tags):
            if layer != "buildings":
                self.layers[layer].add("node", osm_id, tags, struct.pack("<BIdd", 1, 1, node.lon, node.lat))

    def _add_way(self, way: Any) -> None:
        tags, way_id = dict(way.tags), way.id
        layers, is_street = themes.layers_of(tags), profiles.road_class(tags) is not None
        if not (layers or is_street or way_id in self._member_lines):
            return
        try:
            line = bytes.fromhex(self._wkb.create_linestring(way, osmium.geom.use_nodes.ALL))
        except (osmium.InvalidLocationError, RuntimeError):
            self._add_clipped_way(way, tags, layers, is_street)
            return
        if way_id in self._member_lines:
            self._member_lines[way_id] = [line]
        if is_street:
            self._add_street(way_id, tags, [node.ref for node in way.nodes], line)
        for layer in layers:
            is_ring = line[_WKB_LINE_HEADER : _WKB_LINE_HEADER + 16] == line[-16:]
            is_ring = is_ring and (layer == "buildings" or not themes.is_line(tags))
            self.layers[layer].add("way", original_id(way_id), tags, line, is_ring=is_ring)

    def _add_clipped_way(self, way: Any, tags: dict[str, str], layers: list[str], is_street: bool) -> None:
        """The extract lacks some of its nodes. What is left is kept in pieces, never joined across a hole."""
        self._clipped_members.add(way.id)
        for node_ids, line in _located_runs(way):
            if is_street:
                self._add_street(way.id, tags, node_ids, line)
            if "areas" in layers:
                self.layers["areas"].add("way", original_id(way.id), tags, line)
            if way.id in self._member_lines:
                self._member_lines[way.id].append(line)

    def _add_street(self, way_id: int, tags: dict[str, str], node_ids: list[int], line: bytes) -> None:
        lon_lat: Ints = np.rint(np.frombuffer(line, "<f8", offset=_WKB_LINE_HEADER) * UNITS_PER_DEGREE)
        self.streets.add(original_id(way_id), tags, [original_id(node) for node in node_ids], lon_lat)

    def _add_multipolygon(self, relation: _Multipolygon) -> None:
        outer, inner = ([line for way in ways for line in self._member_lines[way]] for ways in relation[2:])
        if not outer:
            return
        whole = all(
            self._member_lines[way] and way not in self._clipped_members for way in relation.outer + relation.inner
        )
        shape = relation_shape(outer, inner, whole=whole)
        for layer in themes.layers_of(relation.tags):
            if shape.area > 0 or layer in ("areas", "places"):
                self.layers[layer].add("relation", relation.osm_id, relation.tags, shape.wkb)


def _located_runs(way: Any) -> Iterator[tuple[list[int], bytes]]:
    for located, nodes in groupby(way.nodes, lambda node: node.location.valid()):
        run = [(node.ref, node.lon, node.lat) for node in nodes] if located else []
        if len(run) > 1:
            points = np.array([node[1:] for node in run], "<f8")
            yield [node[0] for node in run], struct.pack("<BII", 1, 2, len(run)) + points.tobytes()
