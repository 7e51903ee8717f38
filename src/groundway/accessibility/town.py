"""A town's walking network, as it is or as a scenario leaves it, and the walks on it to each need."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from groundway.accessibility.needs import NamedPoints, Need, find_providers
from groundway.core.errors import InputError
from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.frame import Box, Frame
from groundway.graph.network import Network
from groundway.graph.snapping import MAX_MOVE_M, join
from groundway.graph.walk import Sources, Spread
from groundway.graph.walkers import Walker
from groundway.maps.access import Trait
from groundway.maps.grid import UNITS_PER_DEGREE
from groundway.maps.store import MapStore
from groundway.places.entrances import MAX_STEP_M, Entrances, find_entrances, point_entrances
from groundway.places.joining import join_unhindered
from groundway.places.map_edge import is_cut, is_outside
from groundway.places.way_pieces import WayPieces

WITHIN, BEYOND, UNKNOWN = range(3)
STATUSES = ("within", "beyond", "unknown")
_SCRAP_M = 400  # an unconnected piece of path this short is the map's fault, and says nothing of who lives by it
_SAME_SPOT_M = 0.5


class Spots(NamedTuple):
    """Points on the network. `edge` is -1 for one that is off it, and then `off_m` is infinite if no way is near."""

    edge: Ints
    along_m: Floats
    xy: Floats
    off_m: Floats  # from the home to the network; not part of a walk, as in a brief
    extra_m: Floats  # from a street that a scenario closes to one that is open

    @property
    def unmapped_m(self) -> Floats:
        """From a home that is far off the network. Its walk is sure to be short enough only with this added."""
        return np.where(self.off_m > MAX_STEP_M, self.off_m, 0)


class Walks(NamedTuple):
    """For each spot."""

    walk_m: Floats
    status: Ints

    @classmethod
    def to_all(cls, walks: Sequence["Walks"]) -> "Walks":
        """One need that is surely out of reach settles it, whatever is unknown of the others."""
        statuses = np.array([each.status for each in walks])
        status = np.where((statuses == BEYOND).any(axis=0), BEYOND, statuses.max(axis=0))
        return cls(np.max([each.walk_m for each in walks], axis=0), status)


class Facility(NamedTuple):
    key: str
    name: str | None
    lat: float
    lon: float
    is_entered: bool


class Town:
    """With `before`, the same town without the scenario: what that doesn't touch stays exactly as it was there."""

    def __init__(
        self, store: MapStore, box: Box, walker: Walker, needs: Sequence[Need], reach_m: float, before: "Town | None"
    ) -> None:
        self.network, self.reach_m, self._before = walker.network(store, box, Frame(box.centre)), reach_m, before
        if not len(self.network):
            raise InputError(f"The map has no way to walk on in {box}. Check the map, and `area`.")
        self.pieces = WayPieces(self.network)
        # A place on a street that is too steep is not entered from another instead.
        is_thinned = walker.heights and np.isfinite(walker.steepest)
        self._ways = Network.around(store, box, walker.profile, self.network.frame) if is_thinned else self.network
        self._way_pieces = WayPieces(self._ways) if is_thinned else self.pieces
        self._providers = find_providers(store, box, self.network.frame, needs)
        self._entrances = self._find_entrances()
        self.facilities: dict[str, list[Facility]] = {}
        self._spreads: dict[str, Spread] = {}

    def search(self, need: Need, own: NamedPoints | None) -> None:
        """One search, from all of its providers at once: the user's `own`, or else the map's."""
        sources, self.facilities[need.id] = self._own_points(own) if own else self._mapped(need)
        self._spreads[need.id] = Spread(self.network, sources)

    def joined(self, xy: Floats) -> Spots:
        """Where homes join the network, as a brief's start does. One among ways that bar the walker joins none."""
        edge, along_m, moved_m, feet = join_unhindered(self.network, xy)[:4]
        far, store, frame = np.flatnonzero(moved_m > MAX_STEP_M), self.network.store, self.network.frame
        if self.network.profile != "walking" and len(far):
            on_foot = Network.around(store, Box.around(*frame.to_lat_lon(xy[far]), MAX_MOVE_M), "walking", frame)
            on_foot_m = join(on_foot, xy[far]).moved_m
            barred = on_foot_m + MAX_STEP_M < moved_m[far]
            edge[far[barred]], moved_m[far[barred]], feet[far[barred]] = -1, on_foot_m[barred], xy[far[barred]]
        return Spots(edge, along_m, feet, moved_m, np.zeros(len(xy)))

    def carried(self, spots: Spots, other: "Town") -> Spots:
        """Spots of the other town, on this network. One on a street that it lacks goes to the nearest that it has."""
        edge, along_m, apart_m = self._same_spots(other, spots.edge, spots.along_m, spots.xy, MAX_MOVE_M)
        off_m, stray = spots.off_m.copy(), np.flatnonzero(spots.edge < 0)
        edge[stray], along_m[stray], _, off_m[stray], apart_m[stray] = self.joined(spots.xy[stray])
        return Spots(edge, along_m, spots.xy, off_m, np.where(apart_m > _SAME_SPOT_M, apart_m, 0))

    def walks(self, spots: Spots) -> dict[str, Walks]:
        """To the nearest provider of each need."""
        on_network = spots.edge >= 0
        edge = np.where(on_network, spots.edge, 0)
        near_edge = self._to_map_edge.at(edge, spots.along_m) <= self.reach_m
        found, unmapped_m = {}, spots.unmapped_m
        for name, to_need in self._spreads.items():
            walk_m = np.where(on_network, to_need.at(edge, spots.along_m) + spots.extra_m, np.inf)
            is_lost = (~on_network & np.isinf(spots.off_m)) | (np.isinf(walk_m) & self.is_scrap[edge] & on_network)
            unsure = (near_edge & on_network) | is_lost | (walk_m.round() <= self.reach_m)
            status = np.select([walk_m.round() + unmapped_m <= self.reach_m, unsure], [WITHIN, UNKNOWN], BEYOND)
            found[name] = Walks(walk_m, status)
        return found

    def entrances_at(self, lat: Floats, lon: Floats) -> Entrances:
        """Of the user's own points, as of a mapped place. Where nothing leads in, from the nearest way in reach."""
        xy = self.network.frame.to_xy(lat, lon)
        found = point_entrances(self._ways, self._way_pieces, xy)
        shut_in = np.setdiff1d(np.arange(len(xy)), found.place)
        edge, along_m, moved_m = join(self._ways, xy[shut_in])[:3]
        others = (column[edge >= 0] for column in (shut_in, edge, along_m, moved_m))
        return self._usable(Entrances._make(map(np.append, found, others)))

    def _mapped(self, need: Need) -> tuple[Sources, list[Facility]]:
        pois, (_, leads, serves), entrances = self.network.store.pois, self._providers, self._entrances
        own = serves[need.id][entrances.place]
        rows = np.unique(leads[serves[need.id]])
        columns = (pois.values(rows, "name"), pois.lat[rows].tolist(), pois.lon[rows].tolist())
        entered = np.isin(rows, leads[entrances.place[own]]).tolist()
        facilities = [*map(Facility, pois.osm_ids(rows), *columns, entered)]
        return Sources(entrances.edge[own], entrances.along_m[own], entrances.step_m[own]), facilities

    def _own_points(self, points: NamedPoints) -> tuple[Sources, list[Facility]]:
        place, edge, along_m, step_m = self.entrances_at(points.lat, points.lon)
        entered = np.isin(np.arange(len(points.names)), place).tolist()
        facilities = map(Facility, points.keys, points.names, points.lat.tolist(), points.lon.tolist(), entered)
        return Sources(edge, along_m, step_m), list(facilities)

    def _find_entrances(self) -> Entrances:
        rows = self._providers.rows
        found = self._usable(find_entrances(self._ways, self._way_pieces, rows))
        if self._before is None:
            return found
        # A new facility that nothing leads to is joined as a candidate site is.
        new = np.flatnonzero(rows >= len(self._before.network.store.pois))
        if len(stray := np.setdiff1d(new, found.place)):
            pois = self.network.store.pois
            joined = self.entrances_at(pois.lat[rows[stray]], pois.lon[rows[stray]])
            found = Entrances._make(map(np.append, found, joined._replace(place=stray[joined.place])))
        place, edge, along_m, step_m = self._before._entrances
        old_rows = self._before._providers.rows[place]
        xy = self._before.pieces.on_edges(edge, along_m)
        edge, along_m, _ = self._same_spots(self._before, edge, along_m, xy, _SAME_SPOT_M)
        kept = (edge >= 0) & np.isin(old_rows, rows)
        old = (rows.searchsorted(old_rows[kept]), edge[kept], along_m[kept], step_m[kept])
        is_new = ~np.isin(found.place, old[0]) | (self.network.traits[found.edge] & Trait.ADDED > 0)
        return Entrances(*(np.append(before, now[is_new]) for before, now in zip(old, found, strict=True)))

    def _usable(self, entrances: Entrances) -> Entrances:
        edge = self._edges_of(self._ways.rows[entrances.edge])
        return Entrances._make(column[edge >= 0] for column in entrances._replace(edge=edge))

    def _edges_of(self, rows: Ints) -> Ints:
        """For rows of the store's streets; -1 where the network lacks one."""
        edge = self.network.rows.searchsorted(rows).clip(max=len(self.network) - 1)
        return np.where(self.network.rows[edge] == rows, edge, -1)

    def _same_spots(
        self, other: "Town", edge: Ints, along_m: Floats, xy: Floats, max_m: float
    ) -> tuple[Ints, Floats, Floats]:
        """An edge that a link splits, or that is partly closed, has new rows."""
        same = self._edges_of(np.append(other.network.rows, -1)[edge])
        along_m, apart_m, lost = along_m.copy(), np.zeros(len(edge)), np.flatnonzero((same < 0) & (edge >= 0))
        if len(lost):
            mapped = self.network.traits & Trait.ADDED == 0
            same[lost], along_m[lost], apart_m[lost], _ = self.network.nearest(xy[lost], max_m, mapped)
        return same, along_m, apart_m

    @cached_property
    def is_named(self) -> Bools:
        return np.asarray(self.network.store.streets.street_code[self.network.rows] != 0)

    @cached_property
    def is_scrap(self) -> Bools:
        network = self.network
        return np.asarray(
            network.on_island & (np.bincount(network.component, network.length_m) < _SCRAP_M)[network.component]
        )

    @cached_property
    def _to_map_edge(self) -> Spread:
        network = self.network
        at_edge = is_cut(network) | (is_outside(network) & _states_its_bounds((self._before or self).network.store))
        arcs = np.flatnonzero(at_edge[network.arc_start])
        return Spread(network, Sources(arcs >> 1, (arcs & 1) * network.length_m[arcs >> 1], 0.0 * arcs), self.reach_m)


def _states_its_bounds(store: MapStore) -> bool:
    """A file that gives none is bounded by its outermost streets, and those are no sign that it was cut there."""
    south, _, north, _ = store.info.bounds
    extent = np.array([store.streets.bounds[:, 1].min(), store.streets.bounds[:, 3].max()]) / UNITS_PER_DEGREE
    return not np.allclose(extent, [south, north], rtol=0, atol=1e-9)
