"""What a recovery method is: a gap and a map in, ranked paths with their evidence out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Protocol

from groundway.core.geo.activities import Activity
from groundway.core.geo.arrays import Floats, Ints
from groundway.core.geo.sphere import LatLon, distance_m, steps_m
from groundway.maps.sources import Map
from groundway.tracks.track import Track

if TYPE_CHECKING:
    from groundway.language.wishes.preference import Preference

PathKind = Literal["network", "free", "history", "great-circle", "model"]


@dataclass(frozen=True, eq=False)
class Fixes:
    """Recorded positions in travel order. Times are Unix seconds, NaN where unknown."""

    lat: Floats
    lon: Floats
    time_s: Floats

    @classmethod
    def of(cls, track: "Track | Fixes", rows: Ints | slice) -> "Fixes":
        return cls(track.lat[rows], track.lon[rows], track.time_s[rows])


@dataclass(frozen=True, eq=False)
class Gap:
    """All that a method may know of one gap. `before` and `after` are the whole rest of the track."""

    activity: Activity
    before: Fixes
    after: Fixes
    history: tuple[Fixes, ...] = ()  # earlier tracks or a planned course that the user offered
    length_m: float | None = None  # the distance travelled, only where a sensor or a benchmark gives it
    hints: "tuple[Preference, ...]" = ()  # what the traveller remembers of it

    @cached_property
    def start(self) -> LatLon:
        return LatLon(float(self.before.lat[-1]), float(self.before.lon[-1]))

    @cached_property
    def end(self) -> LatLon:
        return LatLon(float(self.after.lat[0]), float(self.after.lon[0]))

    @cached_property
    def straight_m(self) -> float:
        return float(distance_m(*self.start, *self.end))

    @cached_property
    def duration_s(self) -> float | None:
        seconds = float(self.after.time_s[0] - self.before.time_s[-1])
        return seconds if seconds > 0 else None


@dataclass(frozen=True, eq=False)
class Candidate:
    """One way across a gap, from its start to its end, both included."""

    lat: Floats
    lon: Floats
    kind: PathKind
    confidence: float | None = None  # the chance that its dense PoT is at least 80; None if not measured
    streets: tuple[str, ...] = ()  # names in travel order
    evidence: Mapping[str, float] = field(default_factory=dict)  # turns, share_retraced, wrong_way_m and so on
    clues: Mapping[str, float] = field(default_factory=dict)  # how far it meets each thing hinted at that is near
    off_ground: tuple[tuple[float, float], ...] = ()  # bridges and tunnels, from and to, as shares of the length
    terrain_m: Floats | None = None  # at even steps along it, where heights were given

    @cached_property
    def length_m(self) -> float:
        return float(steps_m(self.lat, self.lon).sum())


@dataclass(frozen=True)
class Recovery:
    """Candidates, best first. With none, the gap stays open and `reason` says why."""

    candidates: tuple[Candidate, ...]
    reason: str
    details: Mapping[str, Any] = field(default_factory=dict)  # plain JSON values, for a benchmark's records


class Method(Protocol):
    def __call__(self, gap: Gap, street_map: Map, /) -> Recovery: ...
