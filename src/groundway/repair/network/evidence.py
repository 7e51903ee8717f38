"""Each kind of evidence as a number that counts against a path. A path's cost is their weighted sum."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from groundway.core.geo.activities import Activity
from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.segments import lengths_along, point_at
from groundway.core.kernels import kernel
from groundway.graph.matching.anchors import DISTANCE_M, HEADING_MISFIT, Anchors
from groundway.graph.matching.viterbi import misfit_of_distance
from groundway.graph.network import Network
from groundway.graph.search import Path
from groundway.maps.access import ROAD_CLASSES, Trait
from groundway.repair.network.gap_layout import GapLayout
from groundway.repair.network.parameters import GROUP_OF, fitted

Weights = Mapping[str, float]
Terms = dict[str, float]

_FASTER_CLASSES = {"motorway": 200, "trunk": 90, "primary": 60, "secondary": 50, "tertiary": 40, "unclassified": 35}
_FASTER_CLASSES |= {"residential": 25, "road": 200, "busway": 60, "unbuilt": 50, "rail": 500, "ferry": 80, "piste": 80}
_BRISK_KMH = np.array([_FASTER_CLASSES.get(name, 20) for name in ROAD_CLASSES])  # as the crow flies, stops included
_TERTIARY = ROAD_CLASSES.index("tertiary")
_ON_CLASS = [f"on_{name}" for name in ROAD_CLASSES]
_MINOR_SERVICE, _ONEWAY = int(Trait.MINOR_SERVICE), int(Trait.ONEWAY)


def scale_m(layout: GapLayout) -> float:
    """The extra travel that costs one unit. People accept longer detours on longer trips."""
    return 100 * math.sqrt(max(layout.straight_m, 200.0) / 500)


def either_way(shares: Floats) -> Floats:
    """For each arc, the greater of its share and its reverse's."""
    return np.maximum(shares[::2], shares[1::2]).repeat(2)


def cost_of(terms: Mapping[str, Any], weights: Weights) -> Any:
    """Each term is a number, or an array with one for each option."""
    first, *rest = [weights[name] * value for name, value in terms.items()] or [0.0]
    return sum(rest, first)


class StreetEvidence:
    """The evidence that lies in the network: by the metre on each arc, and by the turn.

    For each arc, `retraced` is the share that this track follows elsewhere. `offered` is the same for the user's
    history, and `crossed` for stretches that run from one end of the gap to the other, both in either direction.
    """

    def __init__(
        self,
        network: Network,
        retraced: Floats,
        offered: Floats | None = None,
        crossed: Floats | None = None,
        layout: GapLayout | None = None,
    ) -> None:
        self.network, self.retraced, self.offered, self.crossed, self.layout = (
            network,
            retraced,
            offered,
            crossed,
            layout,
        )
        guides = [1 - shares for shares in (offered, crossed) if shares is not None]
        self._unguided = math.prod(guides[1:], start=guides[0]) if guides else None
        self._either_way = either_way(retraced)
        self._unknown = (1 - self._either_way) * (1 if self._unguided is None else self._unguided)
        self._closed = ~(network.legal[::2] | network.legal[1::2])
        self._wrong_way = ~(network.legal | self._closed.repeat(2))

    def costs(self, weights: Weights) -> tuple[Floats, Floats]:
        """For a metre of each arc, and for each turn. Both are linear in the weights, which fitting relies on."""
        return self._per_metre(weights), self._per_turn(weights)

    def facts(self, path: Path) -> Terms:
        """The same evidence in units that a person or a model can read."""
        network, turns = self.network, self.network.turns
        of_arcs = (self._unknown, self._wrong_way, network.road_class)
        count, *sums = _facts(path.arcs, path.metres, *of_arcs, turns.offsets, turns.to_arc, turns.angle_deg)
        length_m, unknown_m, main_m, wrong_way_m = sums
        return {
            "turns": count,
            "share_retraced": round(1 - unknown_m / length_m, 2),
            "share_main_roads": round(main_m / length_m, 2),
            "wrong_way_m": round(wrong_way_m),
        }

    def _per_metre(self, weights: Weights) -> Floats:
        network, layout, retraced = self.network, self.layout, self.retraced
        gap = layout and layout.gap
        unpaced = 1 - layout.pace_trust if layout and not layout.gap.length_m else 0.0
        by_class = (
            np.array([weights.get(name, weights["on_path"]) for name in _ON_CLASS]) + weights["unpaced"] * unpaced
        )
        of_edge = {
            "closed": self._closed,
            "minor_service": network.traits & _MINOR_SERVICE > 0,
            "two_way": network.traits & _ONEWAY == 0,
            "short_way": self._short_way(),
            "curving": self._curving(),
        }
        # What is usual counts only where the traveller is not known to have gone.
        per_m = (by_class[network.road_class] + cost_of(of_edge, weights)).repeat(2) * self._unknown
        own = cost_of({"retraced": retraced, "retraced_back": self._either_way - retraced}, weights)
        per_m += own if self._unguided is None else own * self._unguided
        per_m += weights["wrong_way"] * self._wrong_way * (1 - retraced)
        if self.offered is not None:
            per_m += weights["offered"] * self.offered
        if self.crossed is not None:
            per_m += weights["crossed"] * self.crossed * (1 if self.offered is None else 1 - self.offered)
        # How far a way's usual top speed falls short of the least that the gap's time demands.
        needed_kmh = 3.6 * layout.straight_m / gap.duration_s if layout and gap and gap.duration_s else 0.0
        per_m += (weights["too_slow"] * np.log(np.maximum(needed_kmh / _BRISK_KMH, 1)))[network.road_class].repeat(2)
        return np.asarray(per_m)

    def _short_way(self) -> Floats:
        """Through roads are long, which shows even where a map has no road classes."""
        street = self.network.store.streets.street_code[self.network.rows].astype(np.int64)
        ways = np.where(street > 0, -street, self.network.way_id)
        way = np.sort(ways).searchsorted(ways)
        return 1 / (1 + np.bincount(way, self.network.length_m)[way] / 300)

    def _curving(self) -> Floats:
        """Right angles turned between an edge's ends, for each 100 m."""
        first, last = self.network.store.streets.headings_deg.take(self.network.rows, axis=0).T
        return np.asarray(np.abs(np.abs(last - first) - 180) * (100 / 90) / np.maximum(self.network.length_m, 10))

    def _per_turn(self, weights: Weights) -> Floats:
        network, turns = self.network, self.network.turns
        arcs, onward = turns.from_arc, turns.to_arc
        before, after, angle = arcs >> 1, onward >> 1, np.abs(turns.angle_deg).astype(float)
        at_junction = (turns.offsets[1:] - turns.offsets[:-1] > 2)[arcs] & ~turns.is_u_turn
        street = network.store.streets.street_code[network.rows]
        could_go_straight = (np.bincount(arcs, (angle < 30) & network.legal[onward]) > 0)[arcs]
        choosing = {"bend": np.minimum(angle / 45, 1), "other_way": network.way_id[before] != network.way_id[after]}
        changing = {
            "other_street": street[before] != street[after],
            "other_class": network.road_class[before] != network.road_class[after],
        }
        usual = at_junction * (weights["junction"] + cost_of(choosing, weights)) + cost_of(changing, weights)
        turning = np.minimum(np.maximum(angle - 30, 0) / 40, 1) * (
            weights["turn"] + weights["turn_off"] * could_go_straight
        )
        turning += weights["sharp_turn"] * (angle > 125)
        effort = np.where(at_junction, turning, weights["forced_turn"] / 90 * angle * ~turns.is_u_turn)
        # A turn that the traveller is known to have made counts for less.
        usual *= np.maximum(self._unknown[arcs], self._unknown[onward]) * 0.7 + 0.3
        if self._unguided is not None:
            effort *= np.maximum(self._unguided[arcs], self._unguided[onward]) * 0.8 + 0.2
        return np.asarray(usual + effort + cost_of({"u_turn": turns.is_u_turn, "banned_turn": network.banned}, weights))


@kernel
def _facts(
    arcs: Ints,
    metres: Floats,
    unknown: Floats,
    wrong_way: Bools,
    road_class: Ints,
    first_turn: Ints,
    to_arc: Ints,
    angle_deg: Floats,
) -> tuple[int, float, float, float, float]:
    count, length_m, unknown_m, main_m, wrong_way_m = 0, 1e-9, 0.0, 0.0, 0.0
    for place in range(len(arcs)):
        arc, step_m = arcs[place], metres[place]
        length_m, unknown_m = length_m + step_m, unknown_m + step_m * unknown[arc]
        main_m, wrong_way_m = (
            main_m + step_m * (road_class[arc >> 1] <= _TERTIARY),
            wrong_way_m + step_m * wrong_way[arc],
        )
        for turn in range(first_turn[arc], first_turn[arc + 1]):
            count += place + 1 < len(arcs) and to_arc[turn] == arcs[place + 1] and abs(angle_deg[turn]) > 50
    return count, length_m, unknown_m, main_m, wrong_way_m


def usual_costs(network: Network, activity: Activity) -> tuple[Floats, Floats]:
    """What a metre of each arc and each turn count against a path, with nothing known of the journey."""
    return StreetEvidence(network, np.zeros(2 * len(network))).costs(fitted().weights[GROUP_OF[activity]])


def anchor_terms(side: Anchors) -> dict[str, Floats]:
    return {
        "end_distance": misfit_of_distance(side.last[:, DISTANCE_M]),
        "end_heading": side.last[:, HEADING_MISFIT],
        "lead": side.lead_misfit,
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
    too_long = misfit * (ratio > 0)
    return {"too_long": too_long, "too_short": (misfit - too_long) * layout.pace_trust}


def line_terms(layout: GapLayout, line: Floats, name: str) -> tuple[float, Terms]:
    """The length of a line that is off the network (a free one, or a stretch of another trail), and its evidence."""
    length_m, *inner = _twenty_metres_in(line)
    heading_misfit = distance_misfit = 0.0
    tips = (line[0].tolist(), line[-1].tolist())
    for (east, north, _), (x, y), tip, end in zip(layout.headings, inner, tips, layout.ends.tolist(), strict=True):
        agreement = (east * (x - tip[0]) + north * (y - tip[1])) / max(math.dist((x, y), tip), 1e-9)
        heading_misfit += east * east + north * north - agreement
        distance_misfit += misfit_of_distance(math.dist(tip, end))
    terms = {name: 1.0, f"{name}_length": length_m / scale_m(layout), f"{name}_heading": heading_misfit}
    return length_m, terms | {"end_distance": distance_misfit} | length_terms(layout, length_m)


@kernel
def _twenty_metres_in(line: Floats) -> tuple[float, tuple[float, float], tuple[float, float]]:
    """A line's length, and its points that far from each end."""
    along = lengths_along(line, 0, len(line) - 1)
    return along[-1], point_at(line, 0, along, 20.0), point_at(line, 0, along, along[-1] - 20.0)
