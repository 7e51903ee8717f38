"""The figures of a coverage study. Amounts are residents or, with no population, metres of street."""

from dataclasses import asdict, dataclass
from typing import Any

from groundway.core.geo.arrays import Floats, Ints


@dataclass(frozen=True)
class Tally:
    """`within`, `beyond` and `unknown` hold everyone once. The last two fields are None with no scenario.

    Attributes:
        unknown: Off the network, or so near the map's edge that a provider past it could be in reach.
        gained: Within the walk only with the scenario.
        lost: Within the walk only without it.
    """

    within: int
    beyond: int
    unknown: int
    gained: int | None = None
    lost: int | None = None

    @property
    def total(self) -> int:
        return self.within + self.beyond + self.unknown

    def to_dict(self) -> dict[str, int]:
        return {name: amount for name, amount in asdict(self).items() if amount is not None}


@dataclass(frozen=True)
class Street:
    """`minutes` is the mean walk of those on it who are `beyond`; None if no way leads from it."""

    name: str
    district: str | None
    beyond: int
    minutes: float | None


@dataclass(frozen=True)
class Site:
    """A place for one more provider, and how many it would bring within the walk. None if no way is near it."""

    name: str
    lat: float
    lon: float
    gained: int | None


@dataclass(frozen=True)
class Homes:
    """What was counted, one by one: the points or cells that have people, or else stretches of street.

    Attributes:
        walk_m: By need. Infinite where no way leads to a provider.
    """

    lat: Floats
    lon: Floats
    amount: Ints
    walk_m: dict[str, Floats]


@dataclass(frozen=True)
class NeedCoverage:
    """One need's figures, or those of all together. With a scenario they are of the changed town.

    Attributes:
        before: The tally without the scenario, if there is one.
        providers: How many places serve it. None for all needs together.
        districts: Each district's name and tally.
        worst_streets: Those with the most who are beyond the walk.
    """

    singular: str
    plural: str
    tally: Tally
    before: Tally | None
    providers: int | None
    districts: tuple[tuple[str, Tally], ...]
    worst_streets: tuple[Street, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.tally.to_dict(),
            **({"before": self.before.to_dict()} if self.before else {}),
            "providers": self.providers,
            "districts": [{"name": name, **tally.to_dict()} for name, tally in self.districts],
            "worst_streets": [*map(asdict, self.worst_streets)],
        }
