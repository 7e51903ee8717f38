"""What a reader should know before relying on a brief's figures. Each check gives a sentence, or nothing."""

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.graph.snapping import is_below
from groundway.places.briefs.survey import Survey
from groundway.places.catchments.contents import box_of
from groundway.places.kinds import kind
from groundway.places.map_edge import map_edge_m

UNKNOWN_RESIDENTS = "Residents are unknown."
FAR_MOVE_M = 50
_RIVAL_SLACK_M, _RIVAL_WALK_M = 15, 200
_LEAST_RASTER_SHARE = 0.9
_NOTABLE_CUT_OFF = 0.05  # most towns have a few walled yards
# Streets with homes or shops along them leave far more than 5% under roofs: the paper's sparsest case has 20%.
_SPARSE_COVERAGE, _SETTLED_PER_KM2, _SETTLED_DESTINATIONS = 0.05, 2000, 10


def warnings_for(survey: Survey) -> list[str]:
    found = [
        _map_edge(survey),
        *_moved_starts(survey),
        _island(survey),
        _unmapped_buildings(survey),
        None if len(survey.store.pois) else "The map has no points of interest at all, so their count says nothing.",
        _population(survey),
    ]
    if not survey.options.published:
        found += [_rival_start(survey), _unknown_heights(survey), _cut_off(survey), _short_search(survey)]
    return [warning for warning in (*found, survey.naming_fault, *survey.store.notes) if warning]


def _map_edge(survey: Survey) -> str | None:
    inside = survey.store.info.bounds.covers(box_of(survey.area, survey.frame))
    if inside and map_edge_m(survey.walk, survey.options.reach_m) is None:
        return None
    return "The catchment touches the edge of the map, so its figures may be too low. A larger map would mend that."


def _moved_starts(survey: Survey) -> list[str]:
    notes = []
    for number, (start, *other_doors) in enumerate(survey.doors):
        note = start.note or f"The start was moved {start.moved_m:.0f} m, to the nearest way that can be walked."
        if start.note or (start.moved_m > FAR_MOVE_M and not other_doors):
            notes.append(
                f"{note.replace('The start', 'An entrance') if number else note} Walks are measured from there."
            )
    return notes


def _island(survey: Survey) -> str | None:
    network, edges = survey.walk.network, survey.walk.start_edges
    piece = np.isin(network.component, network.component[edges]) if network.on_island[edges].all() else edges
    if not network.on_island[piece].all():
        return None
    length_m = network.length_m[piece].sum()
    return f"The start is on {length_m:,.0f} m of path that the map connects to nothing else."


def _unknown_heights(survey: Survey) -> str | None:
    if survey.options.walking.heights is None or survey.walk.network.has_heights[survey.reached.edge].all():
        return None
    return "The heights don't cover all of the streets in reach. The others are taken to be flat."


def _rival_start(survey: Survey) -> str | None:
    """A way that is almost as near as the chosen one, but far from it on foot, would give another catchment."""
    walk, moved_m = survey.walk, survey.starts[0].moved_m
    snaps = walk.network.snaps(np.zeros(2), moved_m + min(moved_m, _RIVAL_SLACK_M))
    island = walk.network.on_island
    snaps = [snap for snap in snaps if not (island[snap.edge] or is_below(walk.network, snap))]
    edges, along_m = np.array([snap.edge for snap in snaps], int), np.array([snap.along_m for snap in snaps])
    walks_m: Floats = walk.at(edges, along_m)
    for snap, walk_m in zip(snaps, walks_m, strict=True):
        if walk_m > _RIVAL_WALK_M + 2 * moved_m:
            lat, lon = survey.frame.to_lat_lon(snap.xy)
            return (
                f"Another way is almost as near as the start, but over {_RIVAL_WALK_M} m from it on foot. "
                f"If the place opens onto both, add {lat:.6f},{lon:.6f} to `entrances`."
            )
    return None


def _unmapped_buildings(survey: Survey) -> str | None:
    if not len(survey.buildings.rows):
        return "No building is mapped in the catchment. Buildings may be unmapped here, not absent."
    area_m2 = survey.area.area
    coverage = survey.buildings.inside_m2.sum() / area_m2
    if coverage >= _SPARSE_COVERAGE:
        return None
    network, (edges, from_m, to_m) = survey.walk.network, survey.reached
    residential = network.store.streets.values(network.rows[edges], "highway") == "residential"
    destinations = sum(kind(f"*={each[0]}").importance > 0 for each in survey.pois.categories)
    looks_settled = (
        (survey.residents.count or 0) / area_m2 * 1e6 > _SETTLED_PER_KM2
        or destinations > max(_SETTLED_DESTINATIONS, survey.buildings.counted.sum())
        or (to_m - from_m)[residential].sum() > survey.reached.length_m / 2
    )
    if not looks_settled:
        return None
    return f"Buildings cover only {coverage:.1%} of a catchment that looks settled. Many may be unmapped."


def _population(survey: Survey) -> str | None:
    count, share, reason = survey.residents.count, survey.residents.coverage_ratio or 0, survey.residents.reason
    if count is None:
        return f"{UNKNOWN_RESIDENTS} {reason}" if survey.options.residents_from.name else None
    if share >= _LEAST_RASTER_SHARE:
        return None
    return f"The population raster covers {share:.0%} of the catchment; only that part is counted."


def _cut_off(survey: Survey) -> str | None:
    """Every filled area has a fringe just past the walk's end. Only what is farther than that calls for a warning."""
    cut_off, total = int((survey.poi_walks.walk_m > survey.options.detour_m).sum()), len(survey.pois.rows)
    if cut_off <= _NOTABLE_CUT_OFF * total:
        return None
    return (
        f"Of the {total:,} points of interest in the area, {cut_off:,} can't be walked to within the distance: "
        "water, a railway, a wall or a long detour lies between. They are not among the places within the walk."
    )


def _short_search(survey: Survey) -> str | None:
    edge_m = map_edge_m(survey.walk, survey.options.nearest_limit_m)
    if edge_m is None:
        return None
    unsure = [
        kind(need).singular for need, place in survey.nearest.items() if not place or (place.walk_m or 0) > edge_m
    ]
    which = " or ".join(unsure) if len(unsure) <= 2 else f"{unsure[0]}, {unsure[1]} or other daily need"
    return f"The map ends {edge_m:,.0f} m away on foot, so it may lack a nearer {which}." if unsure else None
