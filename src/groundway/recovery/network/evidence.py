"""Each kind of evidence as a number that counts against a path. A path's cost is their weighted sum."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from groundway.geo.arrays import Bools, Floats
from groundway.geo.lines import distances_along, points_at
from groundway.maps.network import Network
from groundway.maps.profiles import ROAD_CLASSES, Trait
from groundway.maps.search import Path, Search
from groundway.planning.anchors import Anchor, heading_at_end, misfit_of_distance
from groundway.recovery.network.scene import Scene

Weights = Mapping[str, float]
Terms = dict[str, float]


def scale_m(scene: Scene) -> float:
    """The extra travel that costs one unit. People accept longer detours on longer trips."""
    return float(100 * np.sqrt(max(scene.straight_m, 200.0) / 500))


def cost_of(terms: Terms, weights: Weights) -> float:
    return sum(weights[name] * value for name, value in terms.items())


@dataclass(frozen=True, eq=False)
class Streetscape:
    """The evidence that lies in the network: by the metre on each arc, and by the turn."""

    network: Network
    retraced: Floats  # for each arc, the share that this track follows elsewhere
    offered: Floats  # the same for the user's history, in either direction
    scale_m: float

    def search(self, weights: Weights) -> Search:
        by_class = np.array([weights[f"on_{name}"] for name in ROAD_CLASSES])
        per_m = np.repeat(by_class[self.network.road_class], 2) * self._unknown
        for name, values in self._arc_terms.items():
            per_m += weights[name] * values
        per_turn = np.zeros(len(self.network.turns.to_arc))
        for name, values in self._turn_terms.items():
            per_turn += weights[name] * values
        return Search(self.network, per_m / self.scale_m, per_turn / self.scale_m)

    def terms(self, path: Path, search: Search) -> Terms:
        """What `search` adds up along a path, term by term."""
        metres, turns = path.metres / self.scale_m, search.turn_indices(path.arcs[:-1], path.arcs[1:])
        by_class = np.bincount(self.network.road_class[path.edges], metres * self._unknown[path.arcs])
        return {
            **{f"on_{name}": float(value) for name, value in zip(ROAD_CLASSES, by_class, strict=False) if value},
            **{name: float(metres @ values[path.arcs]) for name, values in self._arc_terms.items()},
            **{name: float(values[turns].sum()) / self.scale_m for name, values in self._turn_terms.items()},
        }

    def facts(self, path: Path, search: Search) -> Terms:
        """The same evidence in units that a person or a model can read."""
        turns, length_m = search.turn_indices(path.arcs[:-1], path.arcs[1:]), max(path.length_m, 1e-9)
        is_major = self.network.road_class[path.edges] <= ROAD_CLASSES.index("tertiary")
        return {
            "turns": int((self._turn_terms["turn"][turns] > 0.5).sum()),
            "share_retraced": round(1 - float(path.metres @ self._unknown[path.arcs]) / length_m, 2),
            "share_main_roads": round(float(path.metres @ is_major) / length_m, 2),
            "wrong_way_m": round(float(path.metres @ self._wrong_way[path.arcs])),
        }

    @cached_property
    def _unknown(self) -> Floats:
        either_way = np.repeat(np.maximum(self.retraced[::2], self.retraced[1::2]), 2)
        return (1 - either_way) * (1 - self.offered)

    @cached_property
    def _closed(self) -> Bools:
        return np.repeat(~(self.network.legal[::2] | self.network.legal[1::2]), 2)

    @cached_property
    def _wrong_way(self) -> Bools:
        return ~self.network.legal & ~self._closed

    @cached_property
    def _arc_terms(self) -> dict[str, Floats]:
        traits, unknown, own = np.repeat(self.network.traits, 2), self._unknown, 1 - self.offered
        return {
            "offered": self.offered,
            "retraced": self.retraced * own,
            "retraced_back": own - unknown - self.retraced * own,
            "wrong_way": self._wrong_way * (1 - self.retraced),
            "closed": self._closed * unknown,
            "minor_service": (traits & int(Trait.MINOR_SERVICE) > 0) * unknown,
            "two_way": (traits & int(Trait.ONEWAY) == 0) * unknown,
        }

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
        return {
            "junction": chosen,
            "bend": chosen * (angle / 45).clip(max=1),
            "turn": at_junction * ((angle - 30) / 40).clip(0, 1),
            "sharp_turn": at_junction & (angle > 125),
            "u_turn": u_turn,
            "banned_turn": turns.banned,
            "other_way": chosen * (network.way_id[before] != network.way_id[after]),
            "other_street": unknown * (street[before] != street[after]),
            "other_class": unknown * (network.road_class[before] != network.road_class[after]),
        }


def anchor_terms(anchor: Anchor) -> Terms:
    return {
        "end_distance": misfit_of_distance(anchor.distance_m),
        "end_heading": anchor.heading_misfit,
        "lead": anchor.lead_misfit,
    }


def length_terms(scene: Scene, length_m: Floats) -> dict[str, Floats]:
    """How badly each length fits the elapsed time, or the distance that a sensor measured."""
    length_m = np.maximum(length_m, 1.0)
    if scene.gap.length_m:
        return {"odometer": np.log1p((np.log(length_m / scene.gap.length_m) / 0.04) ** 2)}
    if scene.paced_m is None:
        return {}
    ratio = np.log(length_m / max(scene.paced_m, scene.straight_m))
    # Heavy tails: a long stop in the gap must not force a detour.
    misfit = np.log1p((ratio / 0.15) ** 2)
    return {"too_long": misfit * (ratio > 0), "too_short": misfit * (ratio < 0)}


def line_terms(scene: Scene, line: Floats, name: str) -> Terms:
    """The evidence on a line that is off the network: a free one, or a stretch of another trail."""
    along = distances_along(line)
    inward = points_at(line, np.array([20.0, along[-1] - 20.0]), along) - line[[0, -1]]
    inward /= np.maximum(np.hypot(*inward.T), 1e-9)[:, None]
    heading_misfit = 0.0
    for lead, direction in zip((scene.lead_in, scene.lead_out), inward, strict=True):
        heading, _ = heading_at_end(lead)
        heading_misfit += float(heading @ heading - heading @ direction)
    return {
        name: 1.0,
        f"{name}_length": float(along[-1]) / scale_m(scene),
        f"{name}_heading": heading_misfit,
        "end_distance": sum(map(misfit_of_distance, np.hypot(*(line[[0, -1]] - scene.ends).T))),
    }
