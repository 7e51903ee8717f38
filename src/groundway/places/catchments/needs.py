"""The walk to the nearest of each daily need."""

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.graph.walk import Walk
from groundway.maps.access import Tags
from groundway.places.catchments.contents import plane_bounds
from groundway.places.catchments.last_step import Access

NEEDS = {
    "supermarket": ("shop=supermarket",),
    "convenience": ("shop=convenience",),
    "bakery": ("shop=bakery",),
    "pharmacy": ("amenity=pharmacy", "healthcare=pharmacy"),
    "doctor": ("amenity=doctors", "amenity=clinic", "healthcare=doctor", "healthcare=clinic", "healthcare=centre"),
    "school": ("amenity=school",),
    "kindergarten": ("amenity=kindergarten", "amenity=childcare"),
    "park": ("leisure=park",),
    "playground": ("leisure=playground",),
    "transit_stop": (
        *("highway=bus_stop", "public_transport=platform", "public_transport=station"),
        *("railway=station", "railway=halt", "railway=tram_stop", "railway=subway_entrance"),
        *("amenity=bus_station", "amenity=ferry_terminal"),
    ),
    "post_office": ("amenity=post_office",),
    "bank": ("amenity=bank",),
    "library": ("amenity=library",),
    "cafe": ("amenity=cafe",),
    "restaurant": ("amenity=restaurant",),
}
_BIT_OF_TAG = {tuple(tag.split("=")): 1 << place for place, tags in enumerate(NEEDS.values()) for tag in tags}
_PUBLIC_ONLY = _BIT_OF_TAG["leisure", "park"] | _BIT_OF_TAG["leisure", "playground"]
_FIRST_TRIED = 3


def nearest_needs(walk: Walk, access: Access, limit_m: float) -> dict[str, tuple[int, float] | None]:
    """For each need, its nearest row in the store's `pois` and the walk there; None if none is within `limit_m`."""
    rows, serves = _candidates(walk)
    least_m = _straight_m(walk, rows)
    order = np.argsort(least_m, kind="stable")
    rows, serves, least_m = rows[order], serves[order], least_m[order]
    # The few that are nearest in a straight line set a bar, and only those that might beat it are tried as well.
    walk_m = np.full(len(rows), np.inf)
    first = (serves & (serves.cumsum(axis=0) <= _FIRST_TRIED)).any(axis=1) & (least_m <= limit_m)
    walk_m[first] = access.visit(rows[first]).walk_m
    bar_m = np.where(serves, walk_m[:, None], np.inf).min(axis=0, initial=limit_m)
    others = (serves & (least_m[:, None] <= bar_m)).any(axis=1) & ~first
    walk_m[others] = access.visit(rows[others]).walk_m
    nearest: dict[str, tuple[int, float] | None] = dict.fromkeys(NEEDS)
    for need, serving in zip(NEEDS, serves.T, strict=True):
        found = np.flatnonzero(serving & (walk_m <= limit_m))
        if len(found):
            best = found[walk_m[found].argmin()]
            nearest[need] = int(rows[best]), float(walk_m[best])
    return nearest


def _candidates(walk: Walk) -> tuple[Ints, Bools]:
    """The rows that serve any need, and a table of which needs each serves."""
    pois = walk.network.store.pois
    rows = pois.within(walk.box)
    tag_sets, which = pois.distinct_tags(rows)
    bits = np.array([_need_bits(tags) for tags in tag_sets], np.int64)[which]
    return rows[bits > 0], (bits[bits > 0, None] >> np.arange(len(NEEDS)) & 1).astype(bool)


def _need_bits(tags: Tags) -> int:
    bits = 0
    for tag in tags.items():
        bits |= _BIT_OF_TAG.get(tag, 0)
    return bits & ~_PUBLIC_ONLY if tags.get("access") in ("private", "no", "customers") else bits


def _straight_m(walk: Walk, rows: Ints) -> Floats:
    """A bound that no walk to each row can beat."""
    bounds = plane_bounds(walk.network.store.pois, rows, walk.network.frame)
    gaps = [np.maximum(np.maximum(bounds[:, :2] - start.xy, start.xy - bounds[:, 2:]), 0) for start in walk.starts]
    return np.asarray(np.min([np.hypot(*gap.T) for gap in gaps], axis=0))
