"""The ways across a gap that are worth ranking, each with its cost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from groundway.core.geo.arrays import Floats, Ints
from groundway.core.geo.frame import Box
from groundway.core.geo.lines import distances_along
from groundway.graph.candidates import diverse_paths
from groundway.graph.matching.anchors import Anchor, anchors
from groundway.graph.network import Network
from groundway.graph.search import Path, Search, Terminal
from groundway.maps.access import ROAD_CLASSES, Profile, forward_bit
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
)
from groundway.repair.network.gap_layout import GapLayout
from groundway.repair.network.retracing import Trail, earlier_crossings, retraced_shares

_FIT_FOR_FEET = ~np.isin(ROAD_CLASSES, ["rail", "lift", "piste"])
_FIT_FOR_MOTORS = _FIT_FOR_FEET & ~np.isin(ROAD_CLASSES, ["cycleway", "path", "footway", "steps"])
_MAX_CROSSINGS = 3


@dataclass(frozen=True, eq=False)
class Option:
    kind: Literal["network", "free", "history"]
    xy: Floats
    cost: float
    terms: Callable[[], Terms]  # what the cost is made of; only fitting needs it
    facts: Callable[[], Terms] = dict
    path: Path | None = None
    anchors: tuple[Anchor, Anchor] | None = None
    clues: dict[str, float] | None = None


def usable_rows(store: MapStore, rows: Ints, profile: Profile) -> Ints:
    """The ways among `rows` that could physically be used. People break rules, and maps go stale."""
    usable = store.streets.access[rows] & 3 * forward_bit(profile) > 0
    if profile in ("driving", "bus"):
        usable |= _FIT_FOR_MOTORS[store.streets.road_class[rows]]
    elif profile in ("walking", "hiking", "cycling"):
        usable |= _FIT_FOR_FEET[store.streets.road_class[rows]]
    return rows[usable]


def travelled_network(layout: GapLayout, store: MapStore, box: Box, margin_m: float, profile: Profile) -> Network:
    rows = usable_rows(store, store.streets.within(box), profile)
    # The box's corners are far from any likely path; keep an ellipse around the two ends.
    west, south = store.streets.bounds.take(rows, axis=0)[:, :2].T / UNITS_PER_DEGREE
    x, y = layout.frame.to_xy(south, west).T
    by_way_m = sum(np.sqrt((x - end[0]) ** 2 + (y - end[1]) ** 2) for end in layout.ends)
    longest_m = np.hypot(layout.straight_m, 2 * margin_m)
    return Network(store, rows[by_way_m <= longest_m + 3 * store.streets.length_m[rows]], profile, layout.frame)


def street_evidence(
    layout: GapLayout, network: Network, trails: list[Trail], crossings: list[Option]
) -> StreetEvidence:
    own, offered, crossed = retraced_shares(
        network,
        [trail.xy for trail in trails if not trail.offered],
        [trail.xy for trail in trails if trail.offered],
        [crossing.xy for crossing in crossings],
    )
    return StreetEvidence(network, own, either_way(offered), either_way(crossed), layout)


def network_options(
    streets: StreetEvidence,
    ends: tuple[list[Anchor], list[Anchor]],
    weights: Weights,
    *,
    count: int,
    slack: float,
    clues: Sequence[Clue] = (),
) -> list[Option]:
    assert streets.layout
    layout, network, search = streets.layout, streets.network, streets.search(weights)
    if clues:
        factor = np.prod(
            [1 + ((SOUGHT_FACTOR if clue.sought else SHUNNED_FACTOR) - 1) * clue.share for clue in clues], axis=0
        )
        search = Search(network, search.cost_per_m * np.repeat(factor, 2), search.turn_cost)
    departures, arrivals = {anchor.arc: anchor for anchor in ends[0]}, {anchor.arc ^ 1: anchor for anchor in ends[1]}
    starts = [Terminal(arc, a.offset_m, cost_of(anchor_terms(a), weights)) for arc, a in departures.items()]
    goals = [
        Terminal(arc, max(network.length_m[arc >> 1] - a.offset_m, 0.0), cost_of(anchor_terms(a), weights))
        for arc, a in arrivals.items()
    ]
    paths = diverse_paths(
        search,
        starts,
        goals,
        count=count,
        slack=slack,
        length_cost=lambda metres: _length_cost(layout, metres, weights),
        through=[clue.share >= 0.5 for clue in clues if clue.sought],
    )
    return [
        _on_network(layout, streets, search, path, (departures[path.arcs[0]], arrivals[path.arcs[-1]]), weights)
        for path in paths
    ]


def both_anchors(layout: GapLayout, network: Network) -> tuple[list[Anchor], list[Anchor]]:
    return anchors(network, layout.lead_in), anchors(network, layout.lead_out, backwards=True)


def free_option(layout: GapLayout, weights: Weights) -> Option:
    return _off_network(layout, "free", layout.ends, line_terms(layout, layout.ends, "free"), weights)


def history_options(layout: GapLayout, trails: list[Trail], weights: Weights) -> list[Option]:
    """The traveller's own crossings of the same ground, which need no map."""
    options = []
    for crossing, turned_round in earlier_crossings(layout, trails):
        if distances_along(crossing.xy)[-1] > 1.2 * layout.longest_m():
            continue  # it went somewhere else on the way
        terms = line_terms(layout, crossing.xy, "crossing") | {"crossing_back": float(turned_round)}
        if crossing.offered:
            terms["offered"] = terms.pop("crossing_length")
        options.append(_off_network(layout, "history", crossing.xy, terms, weights))
    return sorted(options, key=lambda option: option.cost)[:_MAX_CROSSINGS]


def _length_cost(layout: GapLayout, length_m: Floats, weights: Weights) -> Floats:
    return sum(
        (weights[name] * value for name, value in length_terms(layout, length_m).items()), np.zeros(len(length_m))
    )


def _whole_length_terms(layout: GapLayout, length_m: float) -> Terms:
    return {name: float(value) for name, value in length_terms(layout, length_m).items()}


def _off_network(
    layout: GapLayout, kind: Literal["free", "history"], xy: Floats, terms: Terms, weights: Weights
) -> Option:
    terms = terms | _whole_length_terms(layout, distances_along(xy)[-1])
    return Option(kind, xy, cost_of(terms, weights), lambda: terms)


def _on_network(
    layout: GapLayout,
    streets: StreetEvidence,
    search: Search,
    path: Path,
    ends: tuple[Anchor, Anchor],
    weights: Weights,
) -> Option:
    first, last = map(anchor_terms, ends)
    terms = {name: first[name] + last[name] for name in first} | _whole_length_terms(layout, path.length_m)
    turns = search.turn_indices(path.arcs[:-1], path.arcs[1:])
    cost = float(path.metres @ search.cost_per_m[path.arcs] + search.turn_cost[turns].sum()) + cost_of(terms, weights)
    return Option(
        "network",
        path.xy,
        cost,
        lambda: terms | streets.terms(path, search),
        lambda: streets.facts(path, search),
        path,
        ends,
    )
