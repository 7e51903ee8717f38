"""A map's relations: turn restrictions, and areas that are made of several ways."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import shapely

from groundway.maps import access
from groundway.maps.compiling import opl
from groundway.maps.compiling.features import relation_shapes
from groundway.maps.compiling.ordering import original_id
from groundway.maps.compiling.rules import Restriction
from groundway.maps.compiling.scan import LAYER_BITS, Judge, Parts, layer_parts
from groundway.maps.container import Arrays


class _Multipolygon(NamedTuple):
    osm_id: int
    tag_set: int
    layers: int
    outer: list[int]
    inner: list[int]


class Relations:
    def __init__(self, lines: Iterable[str]) -> None:
        self.judge = Judge()
        self.restrictions: list[Restriction] = []
        self.squares: dict[int, str] = {}  # the tags of a walked area, by the ways around and within it
        self.square_ways: list[list[int]] = []  # those ways, area by area
        self._multipolygons: list[_Multipolygon] = []
        for line in lines:
            name, tags, members = line.split()
            if "type=restriction" in tags:
                self._add_restriction(opl.all_tags(tags), opl.members(members))
            elif "type=multipolygon" in tags or "type=boundary" in tags:
                self._add_area(int(name[1:]), tags, opl.members(members))

    @property
    def members(self) -> list[int]:
        return sorted({way for area in self._multipolygons for way in area.outer + area.inner})

    def area_parts(self, members: Arrays) -> Parts:
        """`members` are the unbroken runs of the ways that the extract has."""
        counts, runs_of = members["count"], defaultdict(list)
        lines = shapely.linestrings(members["lon_lat"], indices=np.arange(len(counts)).repeat(counts))
        for way, line in zip(members["way"].tolist(), lines, strict=True):
            runs_of[way].append(line)
        areas = [area for area in self._multipolygons if any(way in runs_of for way in area.outer)]
        unbroken = set(members["way"][members["whole"]].tolist())
        whole = np.array([unbroken.issuperset(area.outer + area.inner) for area in areas], bool)
        outer, inner = np.full((2, len(areas)), shapely.MultiLineString())
        for side, shapes in enumerate((outer, inner)):
            runs = [(at, line) for at, area in enumerate(areas) for way in area[3:][side] for line in runs_of[way]]
            if runs:
                shapely.multilinestrings([line for _, line in runs], indices=[at for at, _ in runs], out=shapes)
        shapes = relation_shapes(outer, inner, whole)
        ids, tag_sets, layers = np.array([area[:3] for area in areas], np.int64).reshape(-1, 3).T
        layers = np.where(shapely.area(shapes) > 0, layers, layers & (LAYER_BITS["areas"] | LAYER_BITS["places"]))
        return layer_parts(shapes, 2, ids, tag_sets, layers)

    def _add_area(self, osm_id: int, tags: str, members: list[tuple[str, int, str]]) -> None:
        (tag_set,), (bits,) = self.judge.all([tags])
        ways = {way: role for kind, way, role in members if kind == "w"}
        if bits and access.road_class(self.judge.tags[tag_set]) in access.SQUARE_CLASSES:
            self.squares |= dict.fromkeys(ways, f"{tags},area=yes")
            self.square_ways.append(list(map(original_id, ways)))
        if layers := bits & sum(LAYER_BITS.values()):
            outer = [way for way, role in ways.items() if role in ("outer", "")]
            inner = [way for way, role in ways.items() if role == "inner"]
            self._multipolygons.append(_Multipolygon(osm_id, tag_set, layers, outer, inner))

    def _add_restriction(self, tags: dict[str, str], members: list[tuple[str, int, str]]) -> None:
        def ids(role: str, kind: str) -> list[int]:
            return [member[1] for member in members if member[::2] == (kind, role)]

        self.restrictions += [
            Restriction(tuple(map(original_id, (from_way, *ids("via", "w"), to_way))), via_node, only, modes)
            for only, modes in access.turn_restrictions(tags).items()
            for via_node in ([None] if ids("via", "w") else ids("via", "n"))
            for from_way in ids("from", "w")
            for to_way in ids("to", "w")
        ]
