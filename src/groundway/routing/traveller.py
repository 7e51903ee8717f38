"""Who travels: on which ways, and how long they take."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from groundway.core.errors import InputError
from groundway.core.geo.activities import checked_activity
from groundway.core.geo.arrays import Floats
from groundway.core.geo.frame import Box
from groundway.graph.network import Network
from groundway.graph.search import Path
from groundway.graph.walkers import Walker, pace_on, walker_named
from groundway.maps.access import ROAD_CLASSES, Profile, profile_for
from groundway.maps.heights import Heights
from groundway.maps.store import MapStore

RouteActivity = Literal["walking", "running", "hiking", "cycling", "driving", "bus"]
ROUTE_ACTIVITIES: tuple[RouteActivity, ...] = get_args(RouteActivity)

# On the level: a jog of six minutes a kilometre, an unhurried ride, and what a vehicle makes of a town's streets.
_USUAL_KMH = {"running": 10.0, "cycling": 16.0, "driving": 30.0, "bus": 25.0}
_SPEEDS_M_MIN = (10, 3000)
# A rider who does 16 km/h on the level gains about 500 m of height an hour, and brakes at twice that speed.
_LEVEL_M_PER_M_CLIMBED, _FASTEST_DESCENT = 32, 0.5
_LIMIT_KMH = {"motorway": 110, "trunk": 80, "primary": 60, "secondary": 50, "tertiary": 45, "unclassified": 40}
_LIMIT_KMH |= {"residential": 30, "road": 30, "busway": 40}
_LIMIT_KMH_BY_CLASS = np.array([_LIMIT_KMH.get(name, 15) for name in ROAD_CLASSES])  # where none is tagged
_SHARE_OF_LIMIT = {"driving": 0.8, "bus": 0.7}  # the rest goes to junctions and bends


@dataclass(frozen=True)
class Traveller:
    """Only someone who walks or hikes has a `walker`. With no `speed_m_s` of its own, a vehicle goes by each road."""

    activity: RouteActivity
    walker: Walker | None
    speed_m_s: float | None
    heights: Heights | None

    @property
    def profile(self) -> Profile:
        if self.walker and self.walker.profile != "walking":
            return self.walker.profile
        return profile_for(self.activity) or "walking"

    @property
    def level_m_s(self) -> float:
        return self.speed_m_s or _USUAL_KMH[self.activity] / 3.6

    def on_any_slope(self) -> "Traveller | None":
        """The same traveller with no way closed by its slope. None if none is."""
        if self.heights and self.walker and self.walker.steepest < np.inf:
            return replace(self, walker=replace(self.walker, steepest=np.inf))
        return None

    def network(self, store: MapStore, box: Box) -> Network:
        if self.walker and self.walker.steepest < np.inf:
            return self.walker.network(store, box)
        return Network.around(store, box, self.profile)

    def elapsed_s(self, path: Path, at_m: Floats, height_m: Floats) -> Floats:
        """The time to each of these distances along a path, given the heights there. An unknown slope is level."""
        if self.activity in _SHARE_OF_LIMIT:
            arcs_s = np.append(0, np.cumsum(path.metres / self._road_speeds_m_s(path)))
            return np.asarray(np.interp(at_m, np.append(0, np.cumsum(path.metres)), arcs_s))
        run_m = np.diff(at_m)
        slope = np.nan_to_num(np.diff(height_m)) / np.maximum(run_m, 1e-3)
        pace = _cycling_pace(slope) if self.activity == "cycling" else pace_on(slope)
        return np.append(0, np.cumsum(run_m * pace / self.level_m_s))

    def _road_speeds_m_s(self, path: Path) -> Floats | float:
        network = path.network
        tagged = network.store.streets.max_speed_kmh[network.rows[path.edges]]
        limit_kmh = np.where(tagged > 0, tagged, _LIMIT_KMH_BY_CLASS[network.road_class[path.edges]])
        return self.speed_m_s or limit_kmh * _SHARE_OF_LIMIT[self.activity] / 3.6


def traveller_for(activity: str, walker: str | None, speed_m_min: float | None, heights: Heights | None) -> Traveller:
    checked = checked_activity(activity)
    if checked not in ROUTE_ACTIVITIES:
        raise InputError(f"Routes follow streets, which {checked} does not. Choose {', '.join(ROUTE_ACTIVITIES)}.")
    if checked in ("walking", "hiking"):
        on_foot = walker_named(walker or "walking", speed_m_min, heights)
        return Traveller(checked, on_foot, on_foot.speed_m_min / 60, heights)
    if walker not in (None, "walking"):
        raise InputError(f"`walker` is for walking and hiking, not for {checked}. Leave it out.")
    slowest, fastest = _SPEEDS_M_MIN
    if speed_m_min is not None and not slowest <= speed_m_min <= fastest:
        raise InputError(f"`speed_m_min` is {speed_m_min:g}. Give {slowest} to {fastest} m a minute; 250 is 15 km/h.")
    return Traveller(checked, None, speed_m_min and speed_m_min / 60, heights)


def _cycling_pace(slope: Floats) -> Floats:
    """How many level metres take as long as one metre on this slope."""
    effort = 1 + _LEVEL_M_PER_M_CLIMBED * np.abs(slope)
    return np.asarray(np.where(slope > 0, effort, np.maximum(effort**-0.5, _FASTEST_DESCENT)))
