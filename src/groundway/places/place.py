"""A place with the walk to it, and a list of them that knows how far it is complete."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from groundway.core.geo.sphere import LatLon
from groundway.maps.access import Tags
from groundway.maps.themes import names, street_of
from groundway.places.kinds import DAILY_NEEDS, Kind, importance, kind

_DIETS = ("vegan", "vegetarian", "halal", "kosher", "gluten_free")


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
        cuisine: With the diets that it caters for, such as "vegan".
        wheelchair: "yes", "limited", "no" or "designated".
        other_names: Its translated, official, short and alternative names.
        feature: What it is, if it has no kinds: "street", "address", "town", "building" and so on.
    """

    osm_id: str
    name: str | None
    kinds: tuple[str, ...]
    lat: float
    lon: float
    walk_m: int | None = None
    street: str | None = None
    house_number: str | None = None
    opening_hours: str | None = None
    cuisine: tuple[str, ...] = ()
    wheelchair: str | None = None
    brand: str | None = None
    other_names: tuple[str, ...] = ()
    feature: str | None = None

    @classmethod
    def from_dict(cls, entry: Mapping[str, Any]) -> "Place":
        """The inverse of `to_dict`."""
        values: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value for key, value in entry.items() if key in _FIELDS
        }
        return cls(**{"name": None, "kinds": (), **values})

    def to_dict(self) -> dict[str, Any]:
        """As plain JSON values. Past the walk, what the map doesn't say is left out."""
        return {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in vars(self).items()
            if value or key in _ALWAYS_WRITTEN
        }

    @property
    def point(self) -> LatLon:
        return LatLon(self.lat, self.lon)

    @property
    def what(self) -> str:
        """In plain words: "pharmacy"."""
        return kind(self.kinds[0]).singular if self.kinds else self.feature or "place"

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

    def walked(self, walk_m: int | None) -> "Place":
        """With this walk. A brief makes thousands, and this is several times as quick as `replace`."""
        place = object.__new__(Place)
        vars(place).update(vars(self), walk_m=walk_m)
        return place


_FIELDS = frozenset(field.name for field in fields(Place))
_ALWAYS_WRITTEN = frozenset(("name", "kinds", "lat", "lon", "walk_m"))


@dataclass(frozen=True)
class PlaceList:
    """The places around an origin, the nearest first.

    Attributes:
        complete_m: Every place within this walk is listed.
        searched_m: Past `complete_m` and up to this walk, the nearest of each kind is.
        map_edge_m: The walk at which the map ends, if the search met its edge. Longer walks may be too long.
        only: The kinds that were looked for, if not all.
    """

    places: tuple[Place, ...]
    complete_m: float
    searched_m: float
    map_edge_m: int | None = None
    only: tuple[str, ...] | None = None

    @classmethod
    def from_dict(cls, entry: Mapping[str, Any]) -> "PlaceList":
        """The inverse of `to_dict`."""
        places = tuple(map(Place.from_dict, entry["places"]))
        return cls(places, entry["complete_m"], entry["searched_m"], entry.get("map_edge_m"))

    def to_dict(self) -> dict[str, Any]:
        """As plain JSON values."""
        extent = {"complete_m": self.complete_m, "searched_m": self.searched_m, "map_edge_m": self.map_edge_m}
        return extent | {"places": [place.to_dict() for place in self.places]}

    @property
    def within(self) -> tuple[Place, ...]:
        """Those within `complete_m`."""
        return tuple(place for place in self.places if (place.walk_m or 0) <= self.complete_m)

    def of(self, wanted: Kind | str) -> tuple[Place, ...]:
        """Those of this kind, or in this group."""
        return tuple(of_kinds(self.places, [kind(wanted) if isinstance(wanted, str) else wanted]))

    def daily_needs(self, within_m: float) -> dict[str, Place | None]:
        """The nearest place for each, if one is within this walk."""
        near = [place for place in reversed(self.places) if (place.walk_m or 0) <= within_m]
        by_kind = {name: place for place in near for name in place.kinds}
        return {need: by_kind.get(need) for need in DAILY_NEEDS}

    def known_m(self, wanted: Kind | str) -> float:
        """The walk within which the list holds every place of this kind. Past it, their number is unknown."""
        name = (kind(wanted) if isinstance(wanted, str) else wanted).id
        if self.only is not None and not any(kind(each).id == name or kind(each).covers([name]) for each in self.only):
            return 0
        found = self.of(wanted)
        return max(self.complete_m, found[0].walk_m or 0) if found else self.searched_m


def of_kinds(places: Sequence[Place], wanted: Sequence[Kind]) -> list[Place]:
    """Those of any of these kinds. Thousands of places share a few hundred sets of kinds, which are tested once."""
    matching = {kinds for kinds in {place.kinds for place in places} if any(each.covers(kinds) for each in wanted)}
    return [place for place in places if place.kinds in matching]


def place_from_tags(osm_id: str, tags: Tags, point: LatLon, kinds: tuple[str, ...], street: str | None = None) -> Place:
    """`street` serves where the tags give none."""
    name, *other_names = names(tags) or [tags.get("brand", "")]
    cuisine = [value.strip().lower() for value in tags.get("cuisine", "").split(";")]
    cuisine += [diet for diet in _DIETS if tags.get(f"diet:{diet}") in ("yes", "only")]
    return Place(
        osm_id,
        name or None,
        kinds,
        round(point.lat, 7),
        round(point.lon, 7),
        street=street_of(tags) or street,
        house_number=tags.get("addr:housenumber"),
        opening_hours=tags.get("opening_hours"),
        cuisine=tuple(dict.fromkeys(filter(None, cuisine))),
        wheelchair=tags.get("wheelchair"),
        brand=tags.get("brand"),
        other_names=tuple(other_names),
    )
