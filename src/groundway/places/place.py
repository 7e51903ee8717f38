"""A named place, and the walk to it."""

from dataclasses import dataclass

from groundway.core.geo.sphere import LatLon
from groundway.places.kinds import Kind, importance, kind


@dataclass(frozen=True)
class Place:
    """One place on the map. None means that the map doesn't say.

    Attributes:
        osm_id: Such as "node/123".
        kinds: Ids of kinds of place, the most telling first. Empty for a street, a district or a bare address.
        lat: With `lon`, a point on it.
        walk_m: From the origin to its entrance. None if no walk was found, or none was sought.
        street: From its address, else the named street that it stands on.
        opening_hours: In OSM's own notation.
        wheelchair: "yes", "limited", "no" or "designated".
        other_names: Its English, official, short and alternative names.
    """

    osm_id: str
    name: str | None
    kinds: tuple[str, ...]
    lat: float
    lon: float
    walk_m: float | None = None
    street: str | None = None
    house_number: str | None = None
    opening_hours: str | None = None
    cuisine: tuple[str, ...] = ()
    wheelchair: str | None = None
    brand: str | None = None
    other_names: tuple[str, ...] = ()

    @property
    def point(self) -> LatLon:
        return LatLon(self.lat, self.lon)

    @property
    def what(self) -> str:
        """In plain words: "pharmacy"."""
        return kind(self.kinds[0]).singular if self.kinds else "place"

    @property
    def importance(self) -> int:
        """From 3, such as a hospital, to 0, such as a bench."""
        return importance(self.kinds)

    @property
    def names(self) -> tuple[str, ...]:
        """All that it may be called."""
        return tuple(name for name in (self.name, *self.other_names, self.brand) if name)

    def is_a(self, wanted: Kind | str) -> bool:
        """Whether it is of this kind, or in this group."""
        return (kind(wanted) if isinstance(wanted, str) else wanted).covers(self.kinds)
