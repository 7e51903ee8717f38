"""The network catchment: the streets within a walk of a point, filled into an area."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import shapely

from groundway.core.geo.arrays import Objects
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.sphere import LatLon
from groundway.graph.snapping import MAX_MOVE_M
from groundway.graph.start import find_start
from groundway.graph.walk import WHOLE_STREET_MARGINS_M, Stretches, Walk, published_reach, walk_from
from groundway.maps.sources import Map
from groundway.maps.store import MapStore
from groundway.places.briefs.options import BriefOptions
from groundway.places.catchments.filling import filled_area
from groundway.places.entrances import MAX_STEP_M


@dataclass(frozen=True)
class Catchment:
    """Shapes are in metres east and north of the point."""

    store: MapStore
    frame: Frame
    walk: Walk
    reached: Stretches
    lines: Objects
    area: Any


def find_catchment(street_map: Map, point: LatLon, entrances: Sequence[LatLon], options: BriefOptions) -> Catchment:
    frame, origins = Frame(point), [point, *entrances]
    margin_m = MAX_MOVE_M + max(WHOLE_STREET_MARGINS_M[0], options.block_depth_m)
    lats, lons = zip(*origins, strict=True)
    store = street_map.covering(Box.around(lats, lons, options.search_m + margin_m))
    starts = [find_start(store, frame, origin, on_junction=options.published) for origin in origins]
    if options.published:
        walk, reached = published_reach(store, frame, starts[0], options.distance_m)
    else:
        walk = walk_from(store, frame, starts, options.search_m, margin_m=MAX_STEP_M)
        reached = walk.reach(options.distance_m)
    lines = walk.lines(reached)
    # A way whose nodes all lie on one spot has no length to buffer.
    streets = lines if len(lines) else shapely.linestrings([[starts[0].xy, starts[0].xy + 0.01]])
    area = filled_area(streets, options.block_depth_m)
    shapely.prepare(area)
    return Catchment(store, frame, walk, reached, lines, area)
