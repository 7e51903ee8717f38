"""Two passes over an OSM file: its relations, then its nodes and ways."""

import struct
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import osmium

from groundway.maps import access as profiles
from groundway.maps import themes
from groundway.maps.compiling.features import FeatureCollector, relation_shape
from groundway.maps.compiling.ordering import original_id
from groundway.maps.compiling.rules import Barrier, Restriction
from groundway.maps.compiling.streets import StreetCollector
from groundway.maps.compiling.tag_table import TagTable

Progress = Callable[[str], None]
_REPORT_EVERY = 200_000
_WKB_LINE_HEADER = 9


class _Theme(NamedTuple):
    """What follows from a set of tags. Most objects repeat a set, so it is worked out once."""

    tags: dict[str, str]
    tag_set: int
    layers: list[str]
    is_street: bool
    is_line: bool


class _Multipolygon(NamedTuple):
    osm_id: int
    theme: _Theme
    outer: list[int]
    inner: list[int]


class Scan:
    """Everything that the store keeps, collected from one ordered file."""

    def __init__(self, scratch: Path) -> None:
        self.tag_table = TagTable()
        self.streets = StreetCollector(self.tag_table)
        self.layers = {layer: FeatureCollector(layer, self.tag_table, scratch) for layer in themes.FEATURE_LAYERS}
        self.restrictions: list[Restriction] = []
        self.barriers: list[Barrier] = []
        self.cut_nodes: set[int] = set()
        self._multipolygons: list[_Multipolygon] = []
        self._member_lines: dict[int, list[bytes]] = {}
        self._squares: dict[int, _Theme] = {}  # by the ways around and within them
        self._clipped_members: set[int] = set()
        self._wkb = osmium.geom.WKBFactory()
        self._theme_of = lru_cache(maxsize=50_000)(self._judge)

    def read(self, file: osmium.io.File, progress: Progress) -> None:
        for relation in osmium.FileProcessor(file, osmium.osm.RELATION):
            self._add_relation(relation)
        wanted_nodes = osmium.filter.KeyFilter(*themes.NODE_KEYS, *profiles.NODE_KEYS)
        wanted_nodes.enable_for(osmium.osm.NODE)
        items = osmium.FileProcessor(file, osmium.osm.NODE | osmium.osm.WAY).with_locations().with_filter(wanted_nodes)
        for count, item in enumerate(items, 1):
            (self._add_way if isinstance(item, osmium.osm.Way) else self._add_node)(item)
            if count % _REPORT_EVERY == 0:
                progress(f"{count:,} objects read")
        for multipolygon in self._multipolygons:
            self._add_multipolygon(multipolygon)
        self._member_lines.clear()

    def _add_relation(self, relation: Any) -> None:
        kind = relation.tags.get("type", "")
        if kind.startswith("restriction"):
            self._add_restriction(dict(relation.tags), [(m.role, m.type, m.ref) for m in relation.members])
        elif kind in ("multipolygon", "boundary"):
            theme = self._theme_of(_kept_tags(relation))
            ways = {member.ref: member.role for member in relation.members if member.type == "w"}
            if profiles.road_class(theme.tags) in ("pedestrian", "footway", "path", "living_street"):
                square = self._theme_of(tuple((theme.tags | {"area": "yes"}).items()))
                self._squares.update((way, square) for way in ways)
            if not theme.layers:
                return
            outer = [way for way, role in ways.items() if role in ("outer", "")]
            inner = [way for way, role in ways.items() if role == "inner"]
            self._multipolygons.append(_Multipolygon(original_id(relation.id), theme, outer, inner))
            self._member_lines.update((way, []) for way in ways)

    def _add_restriction(self, tags: dict[str, str], members: list[tuple[str, str, int]]) -> None:
        def ids(role: str, kind: str) -> list[int]:
            return [member[2] for member in members if member[:2] == (role, kind)]

        self.restrictions += [
            Restriction(tuple(map(original_id, (from_way, *ids("via", "w"), to_way))), via_node, only, modes)
            for only, modes in profiles.turn_restrictions(tags).items()
            for via_node in ([None] if ids("via", "w") else ids("via", "n"))
            for from_way in ids("from", "w")
            for to_way in ids("to", "w")
        ]

    def _add_node(self, node: Any) -> None:
        theme, place = self._theme_of(_kept_tags(node)), node.location
        if not place.valid():
            return
        if not theme.tags.keys().isdisjoint(profiles.NODE_KEYS) and (modes := profiles.barrier_bits(theme.tags)):
            self.barriers.append(Barrier(node.id, modes, profiles.binds_only_paths(theme.tags)))
        for layer in theme.layers:
            if layer != "buildings":
                point = struct.pack("<BIdd", 1, 1, place.lon, place.lat)
                self.layers[layer].add("node", original_id(node.id), theme.tag_set, point)

    def _add_way(self, way: Any) -> None:
        theme, way_id = self._theme_of(_kept_tags(way)), way.id
        if not (theme.layers or theme.is_street or way_id in self._member_lines or way_id in self._squares):
            return
        try:
            line = bytes.fromhex(self._wkb.create_linestring(way, osmium.geom.use_nodes.ALL))
        except (osmium.InvalidLocationError, RuntimeError):
            self._add_clipped_way(way, theme)
            return
        if way_id in self._member_lines:
            self._member_lines[way_id] = [line]
        if theme.is_street or way_id in self._squares:
            self._add_street(way_id, theme, [node.ref for node in way.nodes], line)
        closed = line[_WKB_LINE_HEADER : _WKB_LINE_HEADER + 16] == line[-16:]
        for layer in theme.layers:
            self.layers[layer].add(
                "way", original_id(way_id), theme.tag_set, line, is_ring=closed and not theme.is_line
            )

    def _add_clipped_way(self, way: Any, theme: _Theme) -> None:
        """The extract lacks some of its nodes. What is left is kept in pieces, never joined across a hole."""
        self._clipped_members.add(way.id)
        for node_ids, line in _located_runs(way):
            if theme.is_street or way.id in self._squares:
                self._add_street(way.id, theme, node_ids, line)
                self.cut_nodes |= {node_ids[0], node_ids[-1]} - {way.nodes[0].ref, way.nodes[len(way.nodes) - 1].ref}
            if "areas" in theme.layers:
                self.layers["areas"].add("way", original_id(way.id), theme.tag_set, line)
            if way.id in self._member_lines:
                self._member_lines[way.id].append(line)

    def _add_street(self, way_id: int, theme: _Theme, node_ids: list[int], line: bytes) -> None:
        if not theme.is_street:
            theme = self._squares[way_id]
        lon_lat = np.frombuffer(line, "<f8", offset=_WKB_LINE_HEADER)
        self.streets.add(original_id(way_id), theme.tag_set, theme.tags, node_ids, lon_lat)

    def _add_multipolygon(self, relation: _Multipolygon) -> None:
        outer, inner = ([line for way in ways for line in self._member_lines[way]] for ways in relation[2:])
        if not outer:
            return
        whole = all(
            self._member_lines[way] and way not in self._clipped_members for way in relation.outer + relation.inner
        )
        shape = relation_shape(outer, inner, whole=whole)
        for layer in relation.theme.layers:
            if shape.area > 0 or layer in ("areas", "places"):
                self.layers[layer].add("relation", relation.osm_id, relation.theme.tag_set, shape.wkb)

    def _judge(self, pairs: tuple[tuple[str, str], ...]) -> _Theme:
        tags = dict(pairs)
        layers, is_street = themes.layers_of(tags), profiles.road_class(tags) is not None
        tag_set = self.tag_table.number(tags) if layers or is_street else 0
        return _Theme(tags, tag_set, layers, is_street, themes.is_line(tags))


def _kept_tags(item: Any) -> tuple[tuple[str, str], ...]:
    # Stopping by count spares a C++ exception for each object, a fifth of the whole read.
    return tuple([tag for tag in islice(item.tags, len(item.tags)) if _is_kept(tag[0])])


@cache
def _is_kept(key: str) -> bool:
    return themes.is_kept(key) or key in profiles.WAY_KEYS or key == "piste:type"


def _located_runs(way: Any) -> Iterator[tuple[list[int], bytes]]:
    for located, nodes in groupby(way.nodes, lambda node: node.location.valid()):
        run = [(node.ref, node.lon, node.lat) for node in nodes] if located else []
        if len(run) > 1:
            points = np.array([node[1:] for node in run], "<f8")
            yield [node[0] for node in run], struct.pack("<BII", 1, 2, len(run)) + points.tobytes()
