"""What a traveller remembers, as evidence on the edges near a gap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.frame import Box
from groundway.core.text import plain_name
from groundway.graph.network import Network

if TYPE_CHECKING:
    from groundway.language.wishes.preference import Preference

_ENOUGH_M = 60  # along a street; less is only crossing it
_ENOUGH_SHARE = {"scenery": 0.4, "condition": 0.7}  # of the path, for "along the river" and "on lit streets"
_PASSING_M = 40
# Set by judgement, and checked by benchmarks/hints.py. A path that misses a clue is 400 times less likely, so memory
# beats any ordinary preference, but not the clock.
UNMET_COST, SOUGHT_FACTOR, SHUNNED_FACTOR = 4.0, 0.5, 4.0
_SHORT_FORMS = {"st": "street", "ave": "avenue", "av": "avenida", "rd": "road", "blvd": "boulevard", "dr": "drive"}
_SHORT_FORMS |= {"n": "north", "s": "south", "e": "east", "w": "west", "ln": "lane", "r": "rua", "the": ""}
_SHORT_FORMS |= {"ne": "northeast", "nw": "northwest", "se": "southeast", "sw": "southwest"}


@dataclass(frozen=True, eq=False)
class Clue:
    """One thing that a hint names. It is met by `enough_m` metres of it plus `enough_share` of the path's length."""

    words: str
    share: Floats  # of each edge that has it
    sought: bool
    enough_m: float = 0.0
    enough_share: float = 0.0

    def met(self, edges: Ints, metres: Floats) -> float:
        """From 0 to 1."""
        part = min(float(self.share[edges] @ metres) / max(self.enough_m + self.enough_share * metres.sum(), 1.0), 1.0)
        return part if self.sought else 1 - part


def clues_on(network: Network, box: Box, hints: Sequence["Preference"]) -> list[Clue]:
    """Those that the network has anything of."""
    return [clue for hint in hints for clue in _clues(network, box, hint) if clue.share.any()]


def _clues(network: Network, box: Box, hint: "Preference") -> Iterator[Clue]:
    for name in (*hint.via, *hint.not_via):
        edges = _on_street(network, name)
        enough_m = min(_ENOUGH_M, network.length_m[edges].sum() / 2) if edges.any() else 1.0
        yield Clue(name, (edges if edges.any() else _by_place(network, box, name)) * 1.0, name in hint.via, enough_m)
    for name in (*hint.seek, *hint.avoid, *hint.exclude):
        from groundway.places.along_ways.features import feature
        from groundway.places.along_ways.surroundings import Surroundings

        share = _ENOUGH_SHARE.get(feature(name).measure, 0.0) if name != "bridges" else 0.0
        found = Surroundings(network, box).shares(name, np.arange(len(network)))
        yield Clue(name, found, name in hint.seek, 0.0 if share else 10.0, share)


def _on_street(network: Network, name: str) -> Bools:
    """The edges of that name or, since people leave words out, those whose name has all of its words."""
    wanted = _words(name)
    tag_sets, which = network.store.streets.distinct_tags(network.rows)
    names = [[_words(text) for key, text in tags.items() if "name" in key or key == "ref"] for tags in tag_sets]
    same = np.array([wanted in each for each in names], bool)
    holding = np.array([any(wanted <= words for words in each) for each in names], bool)
    return np.asarray((same if same.any() else holding & bool(wanted))[which])


def _words(name: str) -> set[str]:
    return {_SHORT_FORMS.get(word, word) for word in plain_name(name).split()} - {""}


def _by_place(network: Network, box: Box, name: str) -> Bools:
    import shapely

    store, near = network.store, np.zeros(len(network), bool)
    for table in (store.pois, store.areas, store.buildings):
        if len(rows := np.intersect1d(table.named(name), table.within(box))):
            shape = shapely.GeometryCollection(list(network.frame.project(table.geometries(rows))))
            near |= shapely.dwithin(network.lines(), shape, _PASSING_M)
    return near
