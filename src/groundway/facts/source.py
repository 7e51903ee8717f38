"""Where answers come from: the map where one is open, and otherwise the brief's own list of places."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from groundway.core.text import plain_name
from groundway.facts.query import Query, Selection
from groundway.facts.selecting import called, is_branch, is_namesake, kinds_in, select
from groundway.places.briefs.brief import Brief
from groundway.places.directory import kinds_near
from groundway.places.kinds import kind
from groundway.places.names.on_map import find_named, find_similar
from groundway.places.place import Place, PlaceList

if TYPE_CHECKING:
    from groundway.maps.sources import Map

# A search on the map widens by these steps. The last is over two hours on foot.
SEARCHES_M = (2_000.0, 5_000.0, 10_000.0)
DEFAULT_WALK_M = 800.0
_SAME_WALK = 1.01  # a brief of 800 m answers for half a mile, which is 805 m
_MOST_OF_ONE_NAME = 20
SOURCES_KEPT = 8
_recent: "deque[Source]" = deque(maxlen=SOURCES_KEPT)


@dataclass(frozen=True)
class Matches:
    """The places that a selection means, nearest first. None is missing within `known_m`."""

    places: list[Place]
    undecided: list[Place]
    known_m: float
    map_edge_m: float | None = None

    def within(self, walk_m: float) -> list[Place]:
        return within(self.places, walk_m)


def within(places: list[Place], walk_m: float) -> list[Place]:
    return [place for place in places if place.walk_m is not None and place.walk_m <= walk_m]


class Source:
    """One place's facts. With a `street_map`, anything on it can be asked for, and from any other origin."""

    def __init__(self, brief: Brief, street_map: "Map | None" = None) -> None:
        self.brief, self.street_map = brief, street_map
        self.fields: Mapping[str, Any] = brief.figures()
        self.walk_m: float = self.fields["retrieval_method"].get("network_distance_m") or DEFAULT_WALK_M
        self.speed_m_min: float = brief.speed_m_min
        # A public server is asked for no more than a brief needs.
        self._searches_m = SEARCHES_M if street_map and street_map.store else SEARCHES_M[:1]
        self._near = lru_cache(maxsize=16)(self._places_near)
        self._named = lru_cache(maxsize=256)(self._find_named)

    @staticmethod
    def of(brief: Brief, street_map: "Map | None") -> "Source":
        """The source that lately served this very brief and map, with its indexes and searches, or else a new one."""
        for source in _recent.copy():
            if source.brief is brief and source.street_map is street_map:
                return source
        _recent.append(source := Source(brief, street_map))
        return source

    @cached_property
    def listed(self) -> PlaceList | None:
        """The places in reach. None for a brief of totals alone, with no map."""
        if self.brief.places is None and self.street_map:
            return self._near(None, self.walk_m, None)
        return self.brief.places

    @cached_property
    def names(self) -> frozenset[str]:
        """The plain names and brands of the listed places."""
        return frozenset(plain_name(name) for place in self._all_listed for name in place.names)

    @cached_property
    def streets(self) -> frozenset[str]:
        return frozenset(plain_name(place.street) for place in self._all_listed if place.street)

    @cached_property
    def kinds(self) -> frozenset[str]:
        """The ids of all kinds that occur here, those outside the table of kinds too."""
        if self.street_map and self.street_map.store:
            return frozenset(kinds_near(self.street_map, self.brief.point, SEARCHES_M[-1]))
        listed = {name for place in self._all_listed for name in place.kinds}
        return frozenset(listed or (kind(name).id for name in self.fields["poi_by_category"] if plain_name(name)))

    @property
    def layers(self) -> tuple[str, ...]:
        return tuple(self.fields.get("estimates") or ())

    @property
    def location(self) -> tuple[str, ...]:
        """From the neighbourhood to the country, as far as they are known."""
        levels = self.fields.get("location") or {}
        return tuple(dict.fromkeys(filter(None, map(levels.get, ("neighbourhood", "city", "region", "country")))))

    def limit_m(self, query: Query) -> float:
        """The longest walk that a query means."""
        limit_m = query.within_min * self.speed_m_min if query.within_min else query.within_m or self.walk_m
        is_the_briefs = self.street_map is None and self.walk_m < limit_m <= self.walk_m * _SAME_WALK
        return self.walk_m if is_the_briefs else limit_m

    def knows(self, name: str) -> bool:
        """Whether a place, a street or a town has just this name, here or anywhere on the open map."""
        plain = plain_name(name)
        is_listed = plain in self.names or plain in self.streets or plain in map(plain_name, self.location)
        return is_listed or bool(self._named(name))

    def matches(self, selection: Selection, origin: Place | None, *, reach_m: float = 0, wanted: int = 1) -> Matches:
        """All matches within `reach_m`, and beyond it until `wanted` are found, as far as this source can tell."""
        found = Matches([], [], 0.0)
        for listed in self._widening(selection, origin, reach_m):
            others = [place for place in listed.places if not origin or place.osm_id != origin.osm_id]
            kinds = [] if selection.name else kinds_in(selection)
            known_m = min(map(listed.known_m, kinds), default=listed.complete_m)
            found = Matches(*select(others, selection), known_m, listed.map_edge_m)
            if selection.name and (elsewhere := self._better_named(selection, found, origin)):
                found = Matches(elsewhere, [], max(known_m, elsewhere[0].walk_m or 0), listed.map_edge_m)
            if found.known_m >= reach_m and len(found.within(found.known_m)) >= wanted:
                break
        return found

    def origin(self, selection: Selection) -> Place | None:
        """The place that a walk is to start from: the nearest that fits."""
        found = self.matches(selection, None).places
        return found[0] if found else None

    @property
    def _all_listed(self) -> tuple[Place, ...]:
        return tuple(self.listed.places) if self.listed else ()

    def _widening(self, selection: Selection, origin: Place | None, reach_m: float) -> Iterator[PlaceList]:
        if origin is None and self.listed:
            yield self.listed
        if self.street_map is None:
            return
        kinds = tuple(each.id for each in kinds_in(selection)) or None
        # A walk to places of every kind is costly, and a far name is found by the map's index.
        steps = self._searches_m if kinds else self._searches_m[:1]
        first_m = min(max(reach_m, self.walk_m if origin else steps[0]), self._searches_m[-1])
        for step_m in (first_m, *(step for step in steps if step > first_m)):
            yield self._near(origin, step_m, kinds)

    def _better_named(self, selection: Selection, found: Matches, origin: Place | None) -> list[Place]:
        """What bears the name elsewhere on the map, where `found` has only what is named after it: a stop, a bar."""
        name = selection.name or ""
        is_found = any(is_branch(place, name) and not is_namesake(place) for place in found.places)
        if self.street_map is None or self.street_map.store is None or is_found:
            return []
        named = list(self._named(name))
        if not named and not found.places:
            named = called(find_similar(self.street_map.store, name), name)
        named = [place for place in named if not (found.places and is_namesake(place))]
        named = select(named, selection.but(name=None), any_place=True)[0][:_MOST_OF_ONE_NAME]
        if not named:
            return []
        walked = self.brief.walks_to(self.street_map, named, origin=origin, within_m=self._searches_m[-1])
        return sorted(walked, key=lambda place: (place.walk_m is None, place.walk_m))

    def _places_near(self, origin: Place | None, within_m: float, kinds: tuple[str, ...] | None) -> PlaceList:
        assert self.street_map is not None
        return self.brief.places_near(self.street_map, within_m, origin=origin, kinds=kinds)

    def _find_named(self, name: str) -> tuple[Place, ...]:
        return tuple(find_named(self.street_map, name, near=self.brief.point)) if self.street_map else ()
