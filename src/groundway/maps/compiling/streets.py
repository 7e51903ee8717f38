"""The table of streets: travelled ways, split into edges at their junctions."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from groundway.core.geo.arrays import Floats, Ints, offsets_of, ranges
from groundway.core.geo.frame import metres_per_degree
from groundway.core.geo.lines import headings_deg
from groundway.core.geo.sphere import wrap_deg
from groundway.core.text import plain_name
from groundway.maps import access as profiles
from groundway.maps.compiling.tag_table import TagTable
from groundway.maps.container import Arrays
from groundway.maps.grid import UNITS_PER_DEGREE, cell_keys
from groundway.maps.themes import name_code

_HEADING_SPAN_M = 12.0  # long enough to look past the little kink that many ways have at a junction
_EDGES_AT_ONCE = 200_000
_HALF_TURN = 180 * UNITS_PER_DEGREE
_TAG_COLUMNS = {
    "access": np.uint32,
    "road_class": np.uint8,
    "traits": np.uint16,
    "max_speed_kmh": np.uint8,
    "street_code": np.uint32,
}


def street_runs(
    way_ids: Ints, tag_sets: Ints, tags: Mapping[int, profiles.Tags], counts: Ints, node_ids: Ints, lon_lat: Floats
) -> Arrays:
    """The columns of some unbroken runs of ways, whose vertices are end to end."""
    numbers, which = np.unique(tag_sets, return_inverse=True)
    facts = np.array([_tag_facts(tags[number]) for number in numbers.tolist()], np.uint32).reshape(
        -1, len(_TAG_COLUMNS)
    )
    return {
        **{name: facts[which, place].astype(kind) for place, (name, kind) in enumerate(_TAG_COLUMNS.items())},
        "osm_id": way_ids,
        "tag_set": tag_sets.astype(np.uint32),
        "count": counts,
        "node_ids": node_ids,
        "points": np.rint(lon_lat * UNITS_PER_DEGREE).astype(np.int32),
    }


def street_table(runs: Arrays, barrier_ids: Ints, tag_table: TagTable) -> Arrays:
    """All the runs as edges, sorted by place."""
    node_ids, points = runs.pop("node_ids"), runs.pop("points")
    first, last, way = _split(node_ids, offsets_of(runs.pop("count")), barrier_ids)
    blocks = [slice(start, start + _EDGES_AT_ONCE) for start in range(0, max(len(first), 1), _EDGES_AT_ONCE)]
    shapes = [_measure(points, first[block], last[block]) for block in blocks]
    columns = {name: np.concatenate([shape[name] for shape in shapes]) for name in shapes[0]}
    columns["cell"] = cell_keys(columns["bounds"])
    order = np.argsort(columns["cell"], kind="stable")
    first, last, way = first[order], last[order], way[order]
    counts = last - first + 1
    return {
        **{name: column[order] for name, column in columns.items()},
        **{name: column[way] for name, column in runs.items()},
        **tag_table.name_index(runs["tag_set"][way]),
        "nodes": np.column_stack([node_ids[first], node_ids[last]]),
        "offsets": offsets_of(counts),
        "points": np.concatenate([points[ranges(first[block], counts[block])] for block in blocks]),
    }


def _tag_facts(tags: profiles.Tags) -> tuple[int, ...]:
    """The values of `_TAG_COLUMNS`."""
    name = tags.get("name") or tags.get("ref")
    for_travel = frozenset(tag for tag in tags.items() if tag[0].partition(":")[0] in profiles.WAY_KEYS)
    return (*_travel_facts(for_travel), name_code(plain_name(name)) if name else 0)


@lru_cache(maxsize=50_000)
def _travel_facts(pairs: frozenset[tuple[str, str]]) -> tuple[int, ...]:
    tags = dict(pairs)
    kind = profiles.ROAD_CLASSES.index(profiles.road_class(tags) or "other")
    return profiles.access_bits(tags), kind, profiles.traits(tags), profiles.max_speed_kmh(tags)


def _split(node_ids: Ints, way_offsets: Ints, barrier_ids: Ints) -> tuple[Ints, Ints, Ints]:
    """Each edge's first and last vertex, and its way."""
    in_order = np.sort(node_ids)
    junctions = np.union1d(in_order[1:][in_order[1:] == in_order[:-1]], barrier_ids)
    is_cut = np.isin(node_ids, junctions)
    is_cut[way_offsets[:-1]] = is_cut[way_offsets[1:] - 1] = True
    cuts = np.flatnonzero(is_cut)
    way = np.searchsorted(way_offsets, cuts, side="right") - 1
    same_way = way[:-1] == way[1:]
    return cuts[:-1][same_way], cuts[1:][same_way], way[1:][same_way]


def _measure(all_points: Ints, first: Ints, last: Ints) -> Arrays:
    if not len(first):  # open sea, fetched from Overpass
        return {"length_m": np.zeros(0), "headings_deg": np.zeros((0, 2)), "bounds": np.zeros((0, 4), np.int32)}
    points = all_points[ranges(first, last - first + 1)]
    offsets = offsets_of(last - first + 1)
    starts, ends = offsets[:-1], offsets[1:] - 1
    steps = _steps_m(points / UNITS_PER_DEGREE)
    steps[ends[:-1]] = 0  # from one edge to the next is no travel
    xy = np.vstack([[0, 0], np.cumsum(steps, axis=0)])
    along = np.concatenate([[0], np.cumsum(np.hypot(*steps.T))])
    length = along[ends] - along[starts]
    span = np.minimum(length, _HEADING_SPAN_M)

    def heading(vertex: Ints, towards_m: Floats) -> Floats:
        return headings_deg(np.column_stack([np.interp(towards_m, along, axis) for axis in xy.T]) - xy[vertex])

    headings = [heading(starts, along[starts] + span), heading(ends, along[ends] - span)]
    return {
        "length_m": length.astype(np.float32),
        "headings_deg": np.column_stack(headings).astype(np.float32),
        "bounds": _bounds(points, starts),
    }


def _bounds(points: Ints, starts: Ints) -> Ints:
    bounds = np.hstack([np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)])
    # An edge across the antimeridian is filed by its part to the west of it, not as a belt around the world.
    crossing = bounds[:, 2].astype(np.int64) - bounds[:, 0] > _HALF_TURN
    if crossing.any():
        bounds[crossing, 0] = np.minimum.reduceat(np.where(points[:, 0] > 0, points[:, 0], _HALF_TURN), starts)[
            crossing
        ]
        bounds[crossing, 2] = _HALF_TURN
    return bounds


def _steps_m(lon_lat: Floats) -> Floats:
    east_m, north_m = metres_per_degree((lon_lat[:-1, 1] + lon_lat[1:, 1]) / 2)
    return np.column_stack([wrap_deg(np.diff(lon_lat[:, 0])) * east_m, np.diff(lon_lat[:, 1]) * north_m])
