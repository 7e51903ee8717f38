"""Where one more provider would bring the most people within the walk."""

import heapq

import numpy as np

from groundway.accessibility.figures import Site
from groundway.accessibility.needs import NamedPoints
from groundway.accessibility.town import Spots, Town
from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.frame import Box
from groundway.core.progress import Progress, counter
from groundway.graph.walk import Sources, Spread
from groundway.places.entrances import MAX_STEP_M, is_ground
from groundway.places.way_pieces import pairs_within, point_tree

_SITES_PER_REACH = 8  # how many sites are tried along one walk's length
_STREET_M = 60


class Siting:
    """`waiting` are the homes that no provider serves yet."""

    def __init__(self, town: Town, homes: Spots, amounts: Ints, waiting: Bools, progress: Progress) -> None:
        self._town, self._progress = town, progress
        self._waiting = np.flatnonzero(waiting & (homes.edge >= 0) & (amounts > 0))
        self._homes, self._amounts = homes, amounts
        self._tree = point_tree(homes.xy[self._waiting])
        self._widest_m = town.reach_m / min(town.network.pace.min(), 1)

    def ranked(self, sites: NamedPoints) -> list[Site]:
        """Each site on its own, the best first. One with no way near it comes last, and its gain is unknown."""
        place, *ways_in = self._town.entrances_at(sites.lat, sites.lon)
        count, ranked = counter(self._progress, "sites", len(sites.names)), []
        for number, (name, lat, lon) in enumerate(zip(*sites[1:], strict=True)):
            sources = Sources(*(column[place == number] for column in ways_in))
            gained = int(self._amounts[self._served_from(sources)].sum()) if len(sources.edge) else None
            ranked.append(Site(name, float(lat), float(lon), gained))
            count(number + 1)
        return sorted(ranked, key=lambda site: -1 if site.gained is None else site.gained, reverse=True)

    def suggested(self, wanted: int) -> list[Site]:
        """The best site, then the best given that one, and so on. A site is measured only while it could still win."""
        edge, along_m, xy = self._candidates()
        heap = [(-bound, number) for number, bound in enumerate(self._bounds(xy).tolist()) if bound]
        heapq.heapify(heap)
        left, served, chosen = self._amounts.copy(), dict[int, Ints](), list[Site]()
        count = counter(self._progress, "sites tried")
        while heap and len(chosen) < wanted:
            _, number = heapq.heappop(heap)
            if number not in served:
                served[number] = self._served_from(Sources(edge[[number]], along_m[[number]], np.zeros(1)))
                count(len(served))
            gained = int(left[served[number]].sum())
            if heap and gained < -heap[0][0]:
                heapq.heappush(heap, (-gained, number))
            elif gained:
                left[served[number]] = 0
                chosen.append(self._site(xy[number], gained))
        return chosen

    def _site(self, xy: Floats, gained: int) -> Site:
        network = self._town.network
        (street,) = self._town.pieces.roughly_nearest(xy[None], self._town.is_named, _STREET_M)[1]
        lat, lon = (round(float(degrees), 7) for degrees in network.frame.to_lat_lon(xy))
        return Site(network.name(street) if street >= 0 else "an unnamed way", lat, lon, gained)

    def _candidates(self) -> tuple[Ints, Floats, Floats]:
        """One spot in each cell of a grid: on a named street if there is one, and else as near its middle as can be."""
        network, pieces = self._town.network, self._town.pieces
        piece = np.flatnonzero(is_ground(network)[pieces.edge] & ~self._town.is_scrap[pieces.edge])
        xy, along_m = pieces.at(piece, np.full(len(piece), 0.5))
        cells, offsets = np.divmod(xy, self._town.reach_m / _SITES_PER_REACH)
        off_middle = np.hypot(*(offsets - self._town.reach_m / _SITES_PER_REACH / 2).T)
        order = np.lexsort((off_middle, ~self._town.is_named[pieces.edge[piece]], *cells.T))
        best = order[np.diff(cells[order], axis=0, prepend=np.inf).any(axis=1)]
        return pieces.edge[piece[best]], along_m[best], xy[best]

    def _bounds(self, sites: Floats) -> Ints:
        """No site serves more than those who are in range as the crow flies. They are summed by cell."""
        cell_m = self._widest_m / _SITES_PER_REACH
        cells, which = np.unique(np.rint(self._homes.xy[self._waiting] / cell_m), axis=0, return_inverse=True)
        site, cell = pairs_within(point_tree(cells * cell_m), sites, self._widest_m + 0.71 * cell_m + 1)
        return np.bincount(site, np.bincount(which.ravel(), self._amounts[self._waiting])[cell], len(sites))

    def _served_from(self, sources: Sources) -> Ints:
        """The waiting homes within the walk of a site. Only its own neighbourhood is searched."""
        network, homes = self._town.network, self._homes
        centre = self._town.pieces.on_edges(sources.edge[:1], sources.along_m[:1])[0]
        range_m = self._widest_m + 2 * MAX_STEP_M
        edges = network.edges_meeting(Box.around(*network.frame.to_lat_lon(centre), range_m))
        near = self._waiting[self._tree.query_ball_point(centre, range_m)]
        near = near[np.isin(homes.edge[near], edges)]
        found = Spread(network.subset(edges), sources._replace(edge=edges.searchsorted(sources.edge)), range_m)
        walk_m = found.at(edges.searchsorted(homes.edge[near]), homes.along_m[near]) + homes.extra_m[near]
        return np.asarray(near[walk_m.round() + homes.unmapped_m[near] <= self._town.reach_m])
