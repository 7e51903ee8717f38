"""The places within a walk of an origin, and the walks to them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from groundway.core.geo.arrays import Floats, Ints
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.sphere import LatLon
from groundway.graph.snapping import MAX_MOVE_M
from groundway.graph.walk import Walk, walk_from
from groundway.graph.walkers import WALKING, Walker
from groundway.maps.sources import Map
from groundway.places.directory import Tile, locate, tiles_of
from groundway.places.entrances import MAX_STEP_M, spacing_m
from groundway.places.joining import Origin, join_unhindered, starts_of
from groundway.places.kinds import kind
from groundway.places.map_edge import map_edge_m
from groundway.places.place import Place, PlaceList


class RowWalks(NamedTuple):
    """For rows of the store's `pois`."""

    lead: Ints  # the row that stands for its place
    walk_m: Floats
    step_m: Floats  # the part that is off the network; NaN if no way in reach leads to it


class Visits:
    """The walk to every point of interest around one search. It is infinite past the search's limit."""

    def __init__(self, walk: Walk) -> None:
        self.walk, self._store = walk, walk.network.store
        tiles = tiles_of(self._store, self._store.pois.within(walk.box), walk.network.profile)
        self._under_start = self._rows_under_start()
        is_reached = np.isfinite(walk.node_m)[walk.network.arc_start].reshape(-1, 2).any(axis=1)
        self._edges = np.union1d(np.flatnonzero(is_reached), walk.start_edges)
        self._walks = {tile: self._visit(tile) for tile in tiles}

    def places(self, complete_m: float, kinds: Sequence[str] | None = None) -> PlaceList:
        """Those within `complete_m`, and past that the nearest of each kind. With `kinds`, no others."""
        within, beyond = list[Place](), list[Place]()
        for tile, (walk_m, _) in self._walks.items():
            metres = np.rint(walk_m[tile.listed])
            wanted = np.isfinite(metres) & (tile.is_of([kind(name) for name in kinds]) if kinds else True)
            order = np.flatnonzero(wanted)[np.argsort(metres[wanted], kind="stable")]
            near = metres[order] <= complete_m
            for found, numbers in ((within, order[near]), (beyond, tile.first_of_each_kind(order[~near]))):
                pairs = zip(numbers.tolist(), metres[numbers].astype(int).tolist(), strict=True)
                found += [tile.places[number].walked(walked_m) for number, walked_m in pairs]
        within.sort(key=_by_walk)
        seen = {name for place in within for name in place.kinds}
        for place in sorted(beyond, key=_by_walk):
            if not seen.issuperset(place.kinds):
                seen.update(place.kinds)
                within.append(place)
        edge_m = map_edge_m(self.walk)
        return PlaceList(tuple(within), complete_m, self.walk.limit_m, edge_m and round(edge_m), kinds and tuple(kinds))  # type: ignore[arg-type]

    def of_rows(self, rows: Ints) -> RowWalks:
        leads, walk_m, step_m = rows.copy(), np.full(len(rows), np.inf), np.full(len(rows), np.nan)
        for tile in self._walks:
            held, index = tile.find(rows)
            leads[held] = tile.leads[index]
        for tile, found in self._walks.items():
            held, index = tile.find(leads)
            walk_m[held], step_m[held] = found[0, index], found[1, index]
        return RowWalks(leads, walk_m, step_m)

    def to(self, place: Place) -> Place:
        """Anything that a name may mean, with its walk: to a place's entrance, to a street's nearest part."""
        network = self.walk.network
        found = locate(self._store, place, network.profile) if self._is_near(place) else None
        if found and found[0] in self._walks and found[1] in found[0].listed:
            tile, index = found
            place, walk_m = tile.places[tile.listed.searchsorted(index)], self._walks[tile][0][index]
        elif place.feature == "street" and len(edges := np.flatnonzero(network.values("name") == place.name)):
            ends_m = [self.walk.at(edges, share * network.length_m[edges]) for share in (0, 1)]
            walk_m = 0 if np.isin(self.walk.start_edges, edges).any() else np.min(ends_m)
        else:
            walk_m = self._to_point(place.point)
        return replace(place, walk_m=round(walk_m) if walk_m <= self.walk.limit_m else None)

    def _is_near(self, place: Place) -> bool:
        rows = self._store.pois.within(Box.around(place.lat, place.lon, 1))
        return bool(np.isin(rows, self._store.pois.within(self.walk.box)).any())

    def _to_point(self, point: LatLon) -> float:
        network = self.walk.network
        edge, along_m = join_unhindered(network, network.frame.to_xy(*point)[None])[:2]
        return float(self.walk.at(edge, along_m)[0]) if edge[0] >= 0 and self.walk.box.contains(*point) else np.inf

    def _visit(self, tile: Tile) -> Floats:
        """Two rows: the walk to each of the tile's rows, and the step off the network."""
        place, edge, along_m, step_m = tile.entrances(self.walk.network, self._edges)
        total_m, found = self.walk.at(edge, along_m) + step_m, np.full((2, len(tile.rows)), [[np.inf], [np.nan]])
        np.minimum.at(found[0], place, total_m)
        best = total_m == found[0, place]
        found[1, place[best]] = step_m[best]
        # Entrances are spaced out along a path, so a start between two of them is already there.
        here = np.flatnonzero((tile.rows[:, None] == self._under_start).any(axis=1))
        found[:, here[found[0, here] <= 2 * spacing_m(self._store.pois.area_m2[tile.rows[here]])]] = 0
        found[0, found[0] > self.walk.limit_m] = np.inf
        return found

    def _rows_under_start(self) -> Ints:
        lat, lon = self.walk.network.frame.to_lat_lon(self.walk.starts[0].xy)
        rows = self._store.pois.within(Box.around(lat, lon))
        return np.asarray(rows[shapely.intersects_xy(self._store.pois.geometries(rows), lon, lat)])


def visits_from(street_map: Map, origins: Sequence[Origin], within_m: float, walker: Walker = WALKING) -> Visits:
    """From the doors of one origin. A place that is an area is left wherever it is entered."""
    points = [origin.point if isinstance(origin, Place) else origin for origin in origins]
    lat, lon = np.transpose(points)
    store = street_map.covering(Box.around(lat, lon, within_m / walker.least_pace + MAX_MOVE_M + MAX_STEP_M))
    frame = Frame(points[0])
    starts = [start for origin in origins for start in starts_of(store, frame, origin, walker)]
    return Visits(walk_from(store, frame, starts, within_m, MAX_STEP_M, walker))


def _by_walk(place: Place) -> tuple[float, str]:
    return place.walk_m or 0, place.osm_id
