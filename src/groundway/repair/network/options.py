"""The ways across a gap that are worth ranking, each with its cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from groundway.core.geo.arrays import Floats, Ints
from groundway.core.geo.frame import Box
from groundway.graph.candidates import diverse_paths, line_of
from groundway.graph.matching.anchors import ARC, OFFSET_M, Anchors, anchors
from groundway.graph.network import Network
from groundway.graph.search import Path
from groundway.maps.access import IS_ROAD, ROAD_CLASSES, Profile, forward_bit
from groundway.maps.grid import UNITS_PER_DEGREE
from groundway.maps.store import MapStore
from groundway.repair.network.clues import SHUNNED_FACTOR, SOUGHT_FACTOR, Clue
from groundway.repair.network.evidence import (
    StreetEvidence,
    Terms,
    Weights,
    anchor_terms,
    cost_of,
    either_way,
    length_terms,
    line_terms,
    scale_m,
)
from groundway.repair.network.gap_layout import GapLayout
from groundway.repair.network.retracing import Trail, earlier_crossings, retraced_shares

_FIT_FOR_FEET = IS_ROAD | np.isin(ROAD_CLASSES, ["ferry"])
_FIT_FOR_MOTORS = _FIT_FOR_FEET & ~np.isin(ROAD_CLASSES, ["cycleway", "path", "footway", "steps"])
_MAX_CROSSINGS = 3
_MOST_PATHS = 58  # ranking has a bit for each option


@dataclass(eq=False)
class Option:
    kind: Literal["network", "free", "history"]
    xy: Floats
    length_m: float
    cost: float
    terms: Terms | None = None  # what the cost of one off the network is made of
    path: Path | None = None
    streets: StreetEvidence | None = None
    anchors: tuple[tuple[Anchors, int], tuple[Anchors, int]] | None = None
    clues: dict[str, float] | None = None

    @cached_property
    def matches(self) -> tuple[Floats, Floats] | None:
        """Those of the fixes before the gap, and of those after it."""
        return self.anchors and (
            self.anchors[0][0].chain(self.anchors[0][1]),
            self.anchors[1][0].chain(self.anchors[1][1]),
        )


def usable_rows(store: MapStore, rows: Ints, profile: Profile) -> Ints:
    """The ways among `rows` that could physically be used. People break rules, and maps go stale."""
    usable = store.streets.access[rows] & 3 * forward_bit(profile) > 0
    if profile in ("driving", "bus"):
        usable |= _FIT_FOR_MOTORS[store.streets.road_class[rows]]
    elif profile in ("walking", "hiking", "cycling"):
        usable |= _FIT_FOR_FEET[store.streets.road_class[rows]]
    return rows[usable]


class Neighbourhood:
    """The ways near a gap, and where the track may leave and rejoin them."""

    def __init__(self, layout: GapLayout, store: MapStore, box: Box, margin_m: float, profile: Profile) -> None:
        rows = usable_rows(store, store.streets.within(box), profile)
        # The box's corners are far from any likely path; keep an ellipse around the two ends.
        west, south = store.streets.bounds.take(rows, axis=0)[:, :2].T / UNITS_PER_DEGREE
        x, y = layout.frame.to_xy(south, west).T
        by_way_m = sum(np.sqrt((x - end_x) ** 2 + (y - end_y) ** 2) for end_x, end_y in layout.ends.tolist())
        longest_m = (layout.straight_m**2 + 4 * margin_m**2) ** 0.5
        rows = rows[by_way_m <= longest_m + 3 * store.streets.length_m[rows]]
        self.layout, self.network = layout, Network(store, rows, profile, layout.frame)
        self.vertices = self.network.vertices()
        self.ends = anchors(self.network, self.vertices, layout.lead_in, layout.lead_out)

    def evidence(self, trails: list[Trail], crossings: list[Option]) -> StreetEvidence:
        own = retraced_shares(self.vertices, [trail.xy for trail in trails if not trail.offered])
        groups = ([trail.xy for trail in trails if trail.offered], [crossing.xy for crossing in crossings])
        offered, crossed = (either_way(retraced_shares(self.vertices, lines)) if lines else None for lines in groups)
        return StreetEvidence(self.network, own, offered, crossed, self.layout)

    def options(
        self, streets: StreetEvidence, weights: Weights, *, count: int, slack: float, clues: Sequence[Clue] = ()
    ) -> list[Option]:
        layout, network, (leaving, rejoining) = self.layout, self.network, self.ends
        per_m, per_turn = (costs / scale_m(layout) for costs in streets.costs(weights))
        for clue in clues:
            per_m *= 1 + ((SOUGHT_FACTOR if clue.sought else SHUNNED_FACTOR) - 1) * clue.share.repeat(2)
        starts, ends = (np.empty((len(side.last), 3)) for side in self.ends)
        for table, side in ((starts, leaving), (ends, rejoining)):
            table[:, :2], table[:, 2] = side.last[:, ARC : OFFSET_M + 1], cost_of(anchor_terms(side), weights)

        def length_cost(length_m: Floats) -> Floats:
            return np.asarray(np.zeros(len(length_m)) + cost_of(length_terms(layout, length_m), weights))

        through = [clue.share >= 0.5 for clue in clues if clue.sought]
        found = diverse_paths(
            network, (per_m, per_turn), starts, ends, count=count, slack=slack, length_cost=length_cost, through=through
        )[:_MOST_PATHS]
        options, start_m, end_m = [], starts[:, 1].tolist(), ends[:, 1].tolist()
        for way in found:
            first_m, last_m = (max(network.length_m.item(way.arcs.item(at) >> 1), 1e-9) for at in (0, -1))
            path = Path(network, way.arcs, start_m[way.start], max(last_m - end_m[way.end], 0.0))
            xy = line_of(way.arcs, *self.vertices, path.start_m / first_m, path.end_m / last_m)
            ways_in = (leaving, way.start), (rejoining, way.end)
            options.append(Option("network", xy, way.length_m, way.cost, None, path, streets, ways_in))
        return options


def free_option(layout: GapLayout, weights: Weights) -> Option:
    length_m, terms = line_terms(layout, layout.ends, "free")
    return Option("free", layout.ends, length_m, float(cost_of(terms, weights)), terms)


def history_options(layout: GapLayout, trails: list[Trail], weights: Weights) -> list[Option]:
    """The traveller's own crossings of the same ground, which need no map."""
    options = []
    for crossing, turned_round in earlier_crossings(layout, trails):
        length_m, terms = line_terms(layout, crossing.xy, "crossing")
        terms["crossing_back"] = float(turned_round)
        if crossing.offered:
            terms["offered"] = terms.pop("crossing_length")
        options.append(Option("history", crossing.xy, length_m, float(cost_of(terms, weights)), terms))
    return sorted(options, key=lambda option: option.cost)[:_MAX_CROSSINGS]
