"""All that is measured for one brief: the catchment, what it holds, and the walks to places."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import shapely

from groundway.core.errors import InputError, LimitError
from groundway.core.geo.arrays import Bools
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.sphere import LatLon, distance_m
from groundway.graph.snapping import MAX_MOVE_M
from groundway.graph.start import published_start
from groundway.graph.walk import WHOLE_STREET_MARGINS_M, published_reach, walk_from
from groundway.maps.sources import Map
from groundway.places.briefs.options import BriefOptions
from groundway.places.catchments.clusters import Clusters, Grid, find_clusters
from groundway.places.catchments.contents import buildings_in, plane_bounds, pois_in
from groundway.places.catchments.filling import filled_area
from groundway.places.entrances import MAX_STEP_M
from groundway.places.joining import starts_of
from groundway.places.kinds import importance, kinds_of
from groundway.places.memo import remembered
from groundway.places.names import nominatim
from groundway.places.names.location import locate
from groundway.places.nearby import RowWalks, Visits
from groundway.places.place import Place, PlaceList

MAX_ENTRANCES, MAX_ENTRANCE_M = 50, 1000


class Survey:
    """Shapes are in metres east and north of the point. What a published brief lacks is worked out on demand."""

    def __init__(self, street_map: Map, point: LatLon, options: BriefOptions, entrances: Sequence[LatLon] = ()) -> None:
        _check_entrances(point, entrances, options)
        self.street_map, self.options, self.frame = street_map, options, Frame(point)
        margin_m = MAX_MOVE_M + max(WHOLE_STREET_MARGINS_M[0], options.block_depth_m)
        lat, lon = np.transpose([point, *entrances])
        store = street_map.covering(Box.around(lat, lon, options.search_m / options.walking.least_pace + margin_m))
        self.doors = [
            [published_start(store, self.frame, at)]
            if options.published
            else starts_of(store, self.frame, at, options.walking)
            for at in (point, *entrances)
        ]
        starts = [doors[0] for doors in self.doors]
        if options.published:
            self.walk, self.reached = published_reach(store, self.frame, starts[0], options.reach_m)
        else:
            self.walk = walk_from(
                store, self.frame, [*chain(*self.doors)], options.search_m, MAX_STEP_M, options.walking
            )
            self.reached = self.walk.reach(options.reach_m)
        self.store, self.starts, self.lines = store, starts, self.walk.lines(self.reached)
        self.way_ids = self.walk.network.way_id[self.reached.edge]
        # A way whose nodes all lie on one spot has no length to buffer.
        streets = self.lines if len(self.lines) else shapely.linestrings([[starts[0].xy, starts[0].xy + 0.01]])
        self.area = filled_area(streets, options.block_depth_m)
        shapely.prepare(self.area)
        self.pois = pois_in(store, self.frame, self.area, published=options.published)
        self.buildings = buildings_in(store, self.frame, self.area)
        is_private = street_map.store is not None
        self.residents = options.residents_from.residents(self.frame.unproject(self.area), private=is_private)
        self.location, self.naming_fault = locate(store, point, nominatim.endpoint(options.nominatim_url, street_map))

    def __getstate__(self) -> dict[str, Any]:
        """What was measured travels between processes; the search behind it need not."""
        return {name: value for name, value in vars(self).items() if name not in ("walk", "_visits")}

    @property
    def credits(self) -> list[str]:
        population = self.options.residents_from.credit if self.residents.count is not None else None
        naming = nominatim.CREDIT if self.location["source"] == "Nominatim" else None
        return [credit for credit in (self.store.info.credit, population, naming) if credit]

    @cached_property
    def _visits(self) -> Visits:
        return Visits(self.walk)

    @cached_property
    def places(self) -> PlaceList:
        return self._visits.places(self.options.reach_m)

    @cached_property
    def poi_walks(self) -> RowWalks:
        return self._visits.of_rows(self.pois.rows)

    @cached_property
    def is_destination(self) -> Bools:
        """For each point of interest, whether it is open and worth a walk, and the first part of its place."""
        tags, rows = self.store.pois.tags, self.pois.rows.tolist()
        worthwhile = np.flatnonzero(
            remembered(self.store, "importance", rows, lambda row: importance(kinds_of(tags(row))))
        )
        _, firsts = np.unique(self.poi_walks.lead[worthwhile], return_index=True)
        return np.isin(np.arange(len(rows)), worthwhile[firsts])

    @cached_property
    def nearest(self) -> dict[str, Place | None]:
        return self.places.daily_needs(self.options.nearest_limit_m)

    @cached_property
    def grid(self) -> Grid:
        return Grid.over(self.area)

    @cached_property
    def clusters(self) -> dict[str, Clusters | None]:
        layers = {
            "destinations": self.grid.density(self.pois.xy[self.is_destination]),
            "building_coverage": self.grid.coverage(
                plane_bounds(self.store.buildings, self.buildings.rows, self.frame), self.buildings.inside_m2
            ),
        }
        return {name: find_clusters(self.grid, values, self.options.seed) for name, values in layers.items()}


def _check_entrances(point: LatLon, entrances: Sequence[LatLon], options: BriefOptions) -> None:
    if entrances and options.published:
        raise InputError("The published brief has one start. Leave out `published` or `entrances`.")
    if len(entrances) > MAX_ENTRANCES:
        raise LimitError(f"{len(entrances)} entrances are more than {MAX_ENTRANCES}. Give fewer.")
    for entrance in entrances:
        if distance_m(*point, *entrance) > MAX_ENTRANCE_M:
            raise LimitError(
                f"The entrance {entrance.lat},{entrance.lon} is over {MAX_ENTRANCE_M} m from the point. "
                "Give entrances of the same place."
            )
