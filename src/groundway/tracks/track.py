"""A track as arrays, whatever file it came from, and the points to be put into it."""

from dataclasses import dataclass, field

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Track:
    """The records with a position, in travel order. All arrays have one length; NaN means unknown."""

    lat: Floats
    lon: Floats
    time_s: Floats  # Unix seconds
    elevation_m: Floats
    odometer_m: Floats  # the file's own cumulative distance, where it has one
    segment: Ints  # rises at each deliberate break: a new GPX segment, a stopped timer
    filled: Bools  # inferred by an earlier run, not recorded
    track_id: str | None = None
    name: str | None = None
    sport: str | None = None  # the file's own word for the activity, as written
    # The file's own rating of each fix: its likely error, and infinity where the file calls it invalid.
    accuracy_m: Floats = field(default_factory=lambda: np.empty(0))

    def __post_init__(self) -> None:
        if not len(self.accuracy_m):
            object.__setattr__(self, "accuracy_m", np.full(len(self), np.nan))

    def __len__(self) -> int:
        return len(self.lat)


@dataclass(frozen=True, eq=False)
class Insertion:
    """Inferred points that go between the track's points `start` and `end`, both of which stay.

    Recorded points strictly between the two are replaced; there are none unless the user asked for that.
    With a `start` of -1, or an `end` of the track's length, they move to the one end that there is.
    """

    start: int
    end: int
    lat: Floats
    lon: Floats
    time_s: Floats
    elevation_m: Floats
    add_points: bool = True  # False to move the records in between onto this path, and add none
