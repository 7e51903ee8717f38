"""Each kind of evidence as a number that counts against a path. A path's cost is their weighted sum."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from groundway.core.geo.activities import Activity
from groundway.core.geo.arrays import Bools, Floats
from groundway.core.geo.lines import distances_along, points_at
from groundway.core.geo.sphere import wrap_deg
from groundway.graph.matching.anchors import Anchor, heading_at_end, misfit_of_distance
from groundway.graph.network import Network
from groundway.graph.search import Path, Search
from groundway.maps.access import ROAD_CLASSES, Trait
from groundway.repair.network.gap_layout import GapLayout
from groundway.repair.network.parameters import GROUP_OF, fitted

Weights = Mapping[str, float]
Terms = dict[str, float]

_FASTER_CLASSES = {"motorway": 200, "trunk": 90, "primary": 60, "secondary": 50, "tertiary": 40, "unclassified": 35}
_FASTER_CLASSES |= {"residential": 25, "road": 200, "busway": 60, "unbuilt": 50, "rail": 500, "ferry": 80, "piste": 80}
_BRISK_KMH = np.array([_FASTER_CLASSES.get(name, 20) for name in ROAD_CLASSES])  # as the crow flies, stops included


def scale_m(layout: GapLayout | None) -> float:
    """The extra travel that costs one unit. People accept longer detours on longer trips."""
    return 100 * math.sqrt(max(layout.straight_m, 200.0) / 500) if layout else 100.0


def either_way(shares: Floats) -> Floats:
    """For each arc, the greater of its share and its reverse's."""
    return np.repeat(np.maximum(shares[::2], shares[1::2]), 2)


def cost_of(terms: Terms, weights: Weights) -> float:
    return sum(weights[name] * value for name, value in terms.items())


@dataclass(frozen=True, eq=False)
class StreetEvidence:
    """The evidence that lies in the network: by the metre on each arc, and by the turn."""

    network: Network
    retraced: Floats  # for each arc, the share that this track follows elsewhere
    offered: Floats  # the same for the user's history, in either direction
    crossed: Floats  # the same for stretches of this track that run from one end of the gap to the other
    layout: GapLayout | None = None

    def search(self, weights: Weights) -> Search:
        per_m, per_turn = self.costs(weights)
        return Search(self.network, per_m / scale_m(self.layout), per_turn / scale_m(self.layout))

    def costs(self, weights: Weights) -> tuple[Floats, Floats]:
        """For a metre of each arc, and for each turn."""
        by_class = np.array([weights.get(f"on_{name}", weights["on_path"]) for name in ROAD_CLASSES])
        per_m = np.repeat(by_class[self.network.road_class], 2) * self._unknown
        for name, values in self._arc_terms.items():
            per_m += weights[name] * values
        per_turn = np.zeros(len(self.network.turns.to_arc))
        for name, counts in self._turn_terms.items():
            per_turn += weights[name] * counts
        return per_m, per_turn

    def terms(self, path: Path, search: Search) -> Terms:
        """What `search` adds up along a path, term by term."""
        metres, turns = path.metres / scale_m(self.layout), search.turn_indices(path.arcs[:-1], path.arcs[1:])
        by_class = np.bincount(self.network.road_class[path.edges], metres * self._unknown[path.arcs])
        return {
            **{f"on_{name}": float(value) for name, value in zip(ROAD_CLASSES, by_class, strict=False) if value},
            **{name: float(metres @ values[path.arcs]) for name, values in self._arc_terms.items()},
            **{name: float(values[turns].sum()) / scale_m(self.layout) for name, values in self._turn_terms.items()},
        }

    def facts(self, path: Path, search: Search) -> Terms:
        """The same evidence in units that a person or a model can read."""
        turns, length_m = search.turn_indices(path.arcs[:-1], path.arcs[1:]), max(path.length_m, 1e-9)
        is_major = self.network.road_class[path.edges] <= ROAD_CLASSES.index("tertiary")
        return {
            "turns": int((np.abs(self.network.turns.angle_deg[turns]) > 50).sum()),
            "share_retraced": round(1 - float(path.metres @ self._unknown[path.arcs]) / length_m, 2),
            "share_main_roads": round(float(path.metres @ is_major) / length_m, 2),
            "wrong_way_m": round(float(path.metres @ self._wrong_way[path.arcs])),
        }

    @cached_property
    def _unknown(self) -> Floats:
        return (1 - either_way(self.retraced)) * self._unguided

    @cached_property
    def _unguided(self) -> Floats:
        return (1 - self.offered) * (1 - self.crossed)

    @cached_property
    def _closed(self) -> Bools:
        return np.repeat(~(self.network.legal[::2] | self.network.legal[1::2]), 2)

    @cached_property
    def _wrong_way(self) -> Bools:
        return ~self.network.legal & ~self._closed

    @cached_property
    def _arc_terms(self) -> dict[str, Floats]:
        traits, unknown, own = np.repeat(self.network.traits, 2), self._unknown, self._unguided
        return {
            "offered": self.offered,
            "crossed": self.crossed * (1 - self.offered),
            "retraced": self.retraced * own,
            "retraced_back": (either_way(self.retraced) - self.retraced) * own,
            "wrong_way": self._wrong_way * (1 - self.retraced),
            "closed": self._closed * unknown,
            "minor_service": (traits & int(Trait.MINOR_SERVICE) > 0) * unknown,
            "two_way": (traits & int(Trait.ONEWAY) == 0) * unknown,
            "short_way": np.repeat(self._short_way(), 2) * unknown,
            "curving": np.repeat(self._curving(), 2) * unknown,
            "unpaced": (0.0 if not self.layout or self.layout.gap.length_m else 1 - self.layout.pace_trust) * unknown,
            "too_slow": np.repeat(self._too_slow(), 2),
        }

    def _short_way(self) -> Floats:
        """Through roads are long, which shows even where a map has no road classes."""
        street = self.network.store.streets.street_code[self.network.rows].astype(np.int64)
        _, way = np.unique(np.where(street > 0, -street, self.network.way_id), return_inverse=True)
        return 1 / (1 + np.bincount(way, self.network.length_m)[way] / 300)

    def _curving(self) -> Floats:
        """Right angles turned between an edge's ends, for each 100 m."""
        first, last = self.network.store.streets.headings_deg.take(self.network.rows, axis=0).T
        return np.asarray(np.abs(wrap_deg(last - first + 180)) / 90 * 100 / np.maximum(self.network.length_m, 10))

    def _too_slow(self) -> Floats:
        """How far an edge's usual top speed falls short of the least that the gap's time demands."""
        gap = self.layout and self.layout.gap
        needed_kmh = 3.6 * gap.straight_m / gap.duration_s if gap and gap.duration_s else 0.0
        return np.asarray(np.log(np.maximum(needed_kmh / _BRISK_KMH, 1))[self.network.road_class])

    @cached_property
    def _turn_terms(self) -> dict[str, Floats | Bools]:
        network, turns = self.network, self.network.turns
        before, after, angle = turns.from_arc >> 1, turns.to_arc >> 1, np.abs(turns.angle_deg)
        u_turn = turns.is_u_turn
        at_junction = (np.diff(turns.offsets) > 2)[turns.from_arc] & ~u_turn
        street = network.store.streets.street_code[network.rows]
        # A turn that the traveller is known to have made counts for less.
        unknown = np.maximum(self._unknown[turns.from_arc], self._unknown[turns.to_arc]) * 0.7 + 0.3
        chosen = at_junction * unknown
        unguided = np.maximum(self._unguided[turns.from_arc], self._unguided[turns.to_arc]) * 0.8 + 0.2
        turning = at_junction * ((angle - 30) / 40).clip(0, 1) * unguided
        could_go_straight = (np.bincount(turns.from_arc, (angle < 30) & network.legal[turns.to_arc]) > 0)[
            turns.from_arc
        ]
        return {
            "junction": chosen,
            "bend": chosen * (angle / 45).clip(max=1),
            "turn": turning,
            "forced_turn": (~at_junction & ~u_turn) * (angle / 90) * unguided,
            "turn_off": turning * could_go_straight,
            "sharp_turn": (at_junction & (angle > 125)) * unguided,
            "u_turn": u_turn,
            "banned_turn": turns.banned,
            "other_way": chosen * (network.way_id[before] != network.way_id[after]),
            "other_street": unknown * (street[before] != street[after]),
            "other_class": unknown * (network.road_class[before] != network.road_class[after]),
        }


def usual_costs(network: Network, activity: Activity) -> tuple[Floats, Floats]:
    """What a metre of each arc and each turn count against a path, with nothing known of the journey."""
    nothing = np.zeros(2 * len(network))
    return StreetEvidence(network, nothing, nothing, nothing).costs(fitted().weights[GROUP_OF[activity]])


def anchor_terms(anchor: Anchor) -> Terms:
    return {
        "end_distance": misfit_of_distance(anchor.distance_m),
        "end_heading": anchor.heading_misfit,
        "lead": anchor.lead_misfit,
    }


def length_terms(layout: GapLayout, length_m: Floats | float) -> dict[str, Any]:
    """How badly each length fits the elapsed time, or the distance that a sensor measured."""
    length_m = np.maximum(length_m, 1.0)
    if layout.gap.length_m:
        return {"odometer": np.log1p((np.log(length_m / layout.gap.length_m) / 0.04) ** 2)}
    if layout.paced_m is None:
        return {}
    ratio = np.log(length_m / max(layout.paced_m, layout.straight_m))
    misfit = np.log1p((ratio / layout.pace_spread) ** 2)
    return {"too_long": misfit * (ratio > 0), "too_short": misfit * (ratio < 0) * layout.pace_trust}


def line_terms(layout: GapLayout, line: Floats, name: str) -> Terms:
    """The evidence on a line that is off the network: a free one, or a stretch of another trail."""
    along = distances_along(line)
    inward = points_at(line, np.array([20.0, along[-1] - 20.0]), along) - line[[0, -1]]
    inward /= np.maximum(np.hypot(*inward.T), 1e-9)[:, None]
    heading_misfit = 0.0
    for lead, direction in zip((layout.lead_in, layout.lead_out), inward, strict=True):
        heading, _ = heading_at_end(lead)
        heading_misfit += float(heading @ heading - heading @ direction)
    return {
        name: 1.0,
        f"{name}_length": float(along[-1]) / scale_m(layout),
        f"{name}_heading": heading_misfit,
        "end_distance": sum(map(misfit_of_distance, np.hypot(*(line[[0, -1]] - layout.ends).T))),
    }
