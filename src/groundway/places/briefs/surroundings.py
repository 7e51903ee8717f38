"""What a brief adds to the published counts: walks to points of interest and daily needs, and clusters."""

from dataclasses import dataclass

import numpy as np
import shapely

from groundway.core.geo.arrays import Objects
from groundway.places.briefs.options import BriefOptions
from groundway.places.catchments.catchment import Catchment
from groundway.places.catchments.clusters import Clusters, Grid, find_clusters
from groundway.places.catchments.contents import Buildings, Pois, valid
from groundway.places.catchments.last_step import Access, Visits
from groundway.places.catchments.needs import nearest_needs


@dataclass(frozen=True)
class Surroundings:
    visits: Visits  # one for each counted point of interest
    nearest: dict[str, tuple[int, float] | None]
    grid: Grid
    clusters: dict[str, Clusters | None]


def study_surroundings(catchment: Catchment, pois: Pois, buildings: Buildings, options: BriefOptions) -> Surroundings:
    access, grid = Access(catchment.walk), Grid.over(catchment.area)
    layers = {
        "destinations": grid.density(pois.xy[pois.is_destination]),
        "building_coverage": grid.coverage(_footprints_inside(catchment, buildings)),
    }
    return Surroundings(
        access.visit(pois.rows),
        nearest_needs(catchment.walk, access, options.nearest_limit_m),
        grid,
        {name: find_clusters(grid, values, options.seed) for name, values in layers.items()},
    )


def _footprints_inside(catchment: Catchment, buildings: Buildings) -> Objects:
    shapes = catchment.frame.project(catchment.store.buildings.geometries(buildings.rows))
    cut = buildings.inside_m2 < buildings.area_m2
    shapes[cut] = shapely.intersection(valid(shapes[cut]), catchment.area)
    return np.asarray(shapes)
