"""The geometry behind a computed brief, kept so that it can be drawn and audited."""

from dataclasses import dataclass
from typing import Any

import shapely

from groundway.core.geo.arrays import Floats, Ints, Objects
from groundway.core.geo.frame import Frame
from groundway.graph.start import Start
from groundway.maps.store import MapStore
from groundway.places.briefs.surroundings import Surroundings
from groundway.places.catchments.contents import Buildings, Pois, box_of


@dataclass(frozen=True)
class Evidence:
    """Shapes are in `frame`. Rows are those of `store`."""

    store: MapStore
    frame: Frame
    distance_m: float
    starts: tuple[Start, ...]
    area: Any
    street_lines: Objects
    street_way_ids: Ints
    street_lengths_m: Floats
    pois: Pois
    buildings: Buildings
    surroundings: Surroundings | None  # None for a published brief
    warnings: tuple[str, ...]
    credits: tuple[str, ...]
    inputs: tuple[str, ...]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"store": self.store.path}  # another process maps the same file

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, store=MapStore(state["store"]))

    def basemap(self) -> list[dict[str, Any]]:
        from groundway.maps.basemap import basemap

        circle = shapely.Point(self.starts[0].xy).buffer(self.distance_m)
        # A picture is wider than it is high, and has a margin.
        return basemap(self.store, box_of(self.area | circle, self.frame, pad_m=0.7 * self.distance_m + 150))
