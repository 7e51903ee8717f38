"""What a brief adds to the published counts: walks to points of interest and daily needs, and clusters."""

from dataclasses import dataclass

import numpy as np
import shapely

from groundway.core.geo.arrays import Bools, Floats, Ints, Objects
from groundway.places.briefs.options import BriefOptions, plain_number
from groundway.places.catchments.catchment import Catchment
from groundway.places.catchments.clusters import Clusters, Grid, find_clusters
from groundway.places.catchments.contents import Buildings, Pois, valid
from groundway.places.kinds import DAILY_NEEDS, importance, kinds_of
from groundway.places.nearby import Visits
from groundway.places.place import Place, PlaceList


@dataclass(frozen=True)
class Surroundings:
    """The arrays have an entry for each counted point of interest."""

    walk_m: Floats
    step_m: Floats  # NaN if nothing leads to it
    is_destination: Bools
    places: PlaceList
    nearest: dict[str, Place | None]
    grid: Grid
    clusters: dict[str, Clusters | None]


def study_surroundings(catchment: Catchment, pois: Pois, buildings: Buildings, options: BriefOptions) -> Surroundings:
    visits, grid = Visits(catchment.walk), Grid.over(catchment.area)
    leads, walk_m, step_m = visits.of_rows(pois.rows)
    is_destination = _destinations(catchment, pois, leads)
    places = visits.places(plain_number(options.distance_m))
    layers = {
        "destinations": grid.density(pois.xy[is_destination]),
        "building_coverage": grid.coverage(_footprints_inside(catchment, buildings)),
    }
    clusters = {name: find_clusters(grid, values, options.seed) for name, values in layers.items()}
    return Surroundings(walk_m, step_m, is_destination, places, _nearest(places, options), grid, clusters)


def _destinations(catchment: Catchment, pois: Pois, leads: Ints) -> Bools:
    """Whether each is open and worth a walk, and the first of the parts of its place."""
    tag_sets, which = catchment.store.pois.distinct_tags(pois.rows)
    worthwhile = np.flatnonzero(np.array([importance(kinds_of(tags)) > 0 for tags in tag_sets], bool)[which])
    return np.isin(np.arange(len(leads)), worthwhile[np.unique(leads[worthwhile], return_index=True)[1]])


def _nearest(places: PlaceList, options: BriefOptions) -> dict[str, Place | None]:
    near = [place for place in reversed(places.places) if (place.walk_m or 0) <= options.nearest_limit_m]
    by_kind = {name: place for place in near for name in place.kinds}
    return {need: by_kind.get(need) for need in DAILY_NEEDS}


def _footprints_inside(catchment: Catchment, buildings: Buildings) -> Objects:
    shapes = catchment.frame.project(catchment.store.buildings.geometries(buildings.rows))
    cut = buildings.inside_m2 < buildings.area_m2
    shapes[cut] = shapely.intersection(valid(shapes[cut]), catchment.area)
    return np.asarray(shapes)
