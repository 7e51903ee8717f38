"""Who walks: how fast, on which ways, and how slopes tell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from groundway.core.errors import InputError
from groundway.core.geo.arrays import Floats
from groundway.core.geo.frame import Box, Frame
from groundway.graph.network import Network
from groundway.graph.relief import Relief
from groundway.maps.access import STEEPEST_RAMP, Profile
from groundway.maps.heights import Heights
from groundway.maps.store import MapStore

# Tobler's hiking function (1993): speed falls exponentially to either side of a gentle descent.
_EASIEST_SLOPE, _SLOWING = -0.05, 3.5
LEAST_PACE = math.exp(_SLOWING * _EASIEST_SLOPE)
_STAIRS = 0.6  # no way is steeper than a flight of stairs, whatever the cliff beside it does
_SPEEDS_M_MIN = (10, 250)


@dataclass(frozen=True)
class Walker:
    """Walks are measured in level metres: those that take as long on the flat. Without `heights` all is flat."""

    name: str
    manner: str  # as in "within ten minutes on foot"
    speed_m_min: float
    profile: Profile = "walking"
    steepest: float = math.inf  # rise over run, up or down
    heights: Heights | None = None

    @property
    def least_pace(self) -> float:
        """No metre walked counts for fewer level metres than this."""
        return LEAST_PACE if self.heights else 1.0

    def network(self, store: MapStore, box: Box, frame: Frame | None = None, *, keeping: Sequence[int] = ()) -> Network:
        """The ways in `box` that this walker can use, with their `pace`. No slope takes out a row of `keeping`."""
        network = Network.around(store, box, self.profile, frame)
        if self.heights is None or not len(network):
            return network
        relief = Relief(network, self.heights)
        if not relief.known.any():
            raise InputError(f"The heights in {self.heights.name} don't cover {box}. Give an `elevation` that does.")
        network.pace, network.has_heights = relief.mean_over_arcs(pace_on), relief.known
        too_steep = (relief.steepest > self.steepest) & ~np.isin(network.rows, keeping)
        # Someone who has seen the way knows better than a raster.
        too_steep[too_steep] = ~np.isin(
            store.streets.values(network.rows[too_steep], "wheelchair"), ["yes", "designated"]
        )
        return network.subset(~too_steep) if too_steep.any() else network


# 80 m a minute is the planners' convention. A metre a second is a usual design speed for slower pedestrians.
WALKING = Walker("walking", "on foot", 80)
WALKERS = {
    walker.name: walker
    for walker in (
        WALKING,
        Walker("older", "at an older person's pace", 60),
        Walker("wheelchair", "by wheelchair", 60, "wheelchair", STEEPEST_RAMP),
    )
}
PUBLISHED = replace(WALKING, profile="published")


def walker_named(name: str = "walking", speed_m_min: float | None = None, heights: Heights | None = None) -> Walker:
    if (walker := WALKERS.get(name.strip().lower())) is None:
        raise InputError(f"Unknown walker {name!r}. Choose one of: {', '.join(WALKERS)}.")
    slowest, fastest = _SPEEDS_M_MIN
    if speed_m_min is not None and not slowest <= speed_m_min <= fastest:
        raise InputError(
            f"{speed_m_min:g} m a minute is no walking speed. Give {slowest} to {fastest}; 80 is 4.8 km/h."
        )
    return replace(walker, speed_m_min=speed_m_min or walker.speed_m_min, heights=heights)


def pace_on(slope: Floats) -> Floats:
    """How many level metres take as long as one metre on this slope, which is rise over run."""
    return np.asarray(np.exp(_SLOWING * (np.abs(slope.clip(-_STAIRS, _STAIRS) - _EASIEST_SLOPE) + _EASIEST_SLOPE)))
