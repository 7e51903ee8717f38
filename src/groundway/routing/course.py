"""Heights and times along a route."""

from dataclasses import dataclass

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.graph.relief import Relief
from groundway.graph.search import Path
from groundway.routing.traveller import Traveller

_LEAST_KNOWN = 0.95  # of the route's length; with less, a total would pass for the whole climb
_MOST_PROFILE_POINTS = 300


@dataclass(frozen=True, eq=False)
class Course:
    """At each of some distances from the start. A height is NaN where it is unknown."""

    at_m: Floats
    height_m: Floats
    elapsed_s: Floats

    @classmethod
    def of(cls, path: Path, traveller: Traveller, relief: Relief | None) -> "Course":
        at_m = np.append(0, np.cumsum(path.metres))
        at_m, height_m = relief.along(path) if relief else (at_m, np.full(len(at_m), np.nan))
        return cls(at_m, height_m, traveller.elapsed_s(path, at_m, height_m))

    @property
    def ascent_m(self) -> float | None:
        return self._total(np.diff(self.height_m))

    @property
    def descent_m(self) -> float | None:
        return self._total(-np.diff(self.height_m))

    @property
    def profile(self) -> tuple[tuple[float, float | None], ...]:
        """Distances and heights, thinned on a long route. Empty if no height is known."""
        kept = np.unique(np.linspace(0, len(self.at_m) - 1, _MOST_PROFILE_POINTS).round().astype(int))
        pairs = zip(self.at_m[kept].round(1).tolist(), self.height_m[kept].round(1).tolist(), strict=True)
        profile = tuple((at_m, None if np.isnan(height_m) else height_m) for at_m, height_m in pairs)
        return profile if np.isfinite(self.height_m[kept]).any() else ()

    def _total(self, rise_m: Floats) -> float | None:
        known = np.isfinite(rise_m)
        if not known.any() or np.diff(self.at_m) @ known < _LEAST_KNOWN * self.at_m[-1]:
            return None
        return round(float(rise_m[known].clip(0).sum()), 1)
