"""A store as a scenario would leave it. Its rows keep their numbers: new ones come last, and some are `removed`."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import shapely

from groundway.core.errors import InputError, OutsideMapError
from groundway.core.geo.arrays import Ints
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.sphere import wrap_deg
from groundway.core.text import plain_name
from groundway.maps import themes
from groundway.maps.access import PROFILES, Tags, Trait, forward_bit
from groundway.maps.compiling.features import feature_table, measured
from groundway.maps.compiling.streets import street_runs, street_table
from groundway.maps.compiling.tag_table import TagTable
from groundway.maps.container import Arrays
from groundway.maps.scenarios.reading import FACILITY_M, Change, Scenario
from groundway.maps.scenarios.ways import JOIN_M, Piece, WayEdits
from groundway.maps.store import Bans, MapStore

_FORWARD = sum(map(forward_bit, PROFILES))


def box_of(*changes: Change, pad_m: float = 0.0) -> Box:
    lon, lat = shapely.get_coordinates([change.shape for change in changes]).T
    return Box.around(lat, lon, pad_m)


def changed_store(store: MapStore, scenario: Scenario) -> MapStore:
    frame, arrays, tag_table = Frame(box_of(*scenario.changes).centre), dict(store.arrays), TagTable()
    edits, notes, shut_rows = WayEdits(store, frame), [], []
    for change in (change for change in scenario.changes if change.closes):
        rows, note = _close(store, frame, edits, change, scenario)
        shut_rows += rows
        notes.append(note)
    added = [change for change in scenario.changes if not change.closes]
    facilities = [change for change in added if change.about == "facility"]
    for change in facilities:
        if not len(store.streets.within(box_of(change, pad_m=1000))) and not store.info.bounds.covers(box_of(change)):
            raise OutsideMapError(f"The place in {change.label} is outside the map, which covers {store.info.bounds}.")
    notes += edits.link([change for change in added if change.about == "way"])
    if pieces := edits.pieces():
        _add_pieces(arrays, store, pieces, tag_table)
    if facilities:
        _append(arrays, "pois", _facility_columns(store, facilities, tag_table))
    arrays["pois.removed"] = np.array(shut_rows, np.int64)
    tags = tag_table.columns()
    arrays["tags.offsets"] = np.append(arrays["tags.offsets"], len(arrays["tags.text"]) + tags["offsets"][1:])
    arrays["tags.text"] = np.append(arrays["tags.text"], tags["text"])
    return store.with_arrays(arrays, tuple(notes), (changed_store, (store, scenario)))


def _close(store: MapStore, frame: Frame, edits: WayEdits, change: Change, scenario: Scenario) -> tuple[list[int], str]:
    """The rows of the facilities that it closes, and a note on all that it does."""
    rows, away_m = ([], np.inf) if change.about == "way" else _facilities_at(store, frame, change, scenario)
    takes_ways = change.about == "way" or (change.about is None and change.shape.area > 0)
    if change.about is None and not takes_ways and edits.distance_m(change) < away_m:
        rows, takes_ways = [], True
    closed_m = edits.close(change) if takes_ways else 0
    names = list(dict.fromkeys(_called(store.pois.tags(row)) for row in rows))
    closed = [
        *names[:3],
        *[f"{len(names) - 3} more places"] * (len(names) > 3),
        *[f"{closed_m:,.0f} m of way"] * (closed_m > 0),
    ]
    if not closed:
        sought = f"way is within {JOIN_M}" if takes_ways else f"such place is mapped within {FACILITY_M}"
        raise InputError(
            f"The closure in {change.label} closes nothing: no {sought} m of it. Draw it on what it closes."
        )
    return rows, f"Closed by {change.label}: {', '.join(closed)}."


def _facilities_at(store: MapStore, frame: Frame, change: Change, scenario: Scenario) -> tuple[list[int], float]:
    """Those in a polygon, or the nearest to a point with its doubles on the map; and how far that is."""
    pois, wanted = store.pois, set(themes.place_tags(change.tags))

    def fits(tags: Tags) -> bool:
        if change.kind and scenario.is_of_kind:
            return scenario.is_of_kind(change.kind, tags)
        return bool(found := set(themes.place_tags(tags))) and (not wanted or not wanted.isdisjoint(found))

    rows = np.array([row for row in pois.within(box_of(change, pad_m=FACILITY_M)) if fits(pois.tags(row))], np.int64)
    if change.shape.area:
        return rows[shapely.intersects_xy(change.shape, pois.lon[rows], pois.lat[rows])].tolist(), 0.0
    shapes = frame.project(pois.geometries(rows))
    away_m = shapely.distance(shapes, frame.project(change.shape))
    if away_m.min(initial=np.inf) > FACILITY_M:
        return [], np.inf
    unnamed = [plain_name(change.tags.get("name", "")) not in themes.plain_names(pois.tags(row)) for row in rows]
    # A shop within a park or a mall is meant before what it stands in.
    is_grounds = (shapely.area(shapes) > 0) * (JOIN_M * (not wanted))
    best = np.lexsort((away_m + is_grounds, unnamed, away_m > FACILITY_M))[0]
    tags = pois.tags(rows[best])
    doubles = [
        int(row)
        for row, shape in zip(rows, shapes, strict=True)
        if set(themes.place_tags(other := pois.tags(row))) & set(themes.place_tags(tags))
        and (shape.intersects(shapes[best]) or other.get("name", 0) == tags.get("name"))
    ]
    return doubles, float((away_m + is_grounds)[best])


def _called(tags: Tags) -> str:
    return tags.get("name") or f"an unnamed {themes.place_tags(tags)[0][1].replace('_', ' ')}"


def _facility_columns(store: MapStore, facilities: list[Change], tag_table: TagTable) -> Arrays:
    shapes = np.array([change.shape for change in facilities], object)
    ids = int(store.pois.osm_id.min(initial=0)) - 1 - np.arange(len(shapes))
    tag_sets = np.array([tag_table.number(change.tags) for change in facilities])
    return feature_table([measured("pois", shapes, shapely.area(shapes) > 0, ids, tag_sets)], tag_table)


def _add_pieces(arrays: Arrays, store: MapStore, pieces: list[Piece], tag_table: TagTable) -> None:
    streets = store.streets
    tags = [piece.link.tags if piece.link else streets.tags(piece.row or 0) for piece in pieces]
    tag_sets = [tag_table.number(each) for each in tags]
    lon_lat, owner = shapely.get_coordinates([piece.line for piece in pieces], return_index=True)
    lon_lat[:, 0] = wrap_deg(lon_lat[:, 0])
    # For now each piece is a way of its own, numbered by its place, and shares no node.
    numbers, tags_of = np.arange(len(pieces)), dict(zip(tag_sets, tags, strict=True))
    runs = street_runs(numbers, np.array(tag_sets), tags_of, np.bincount(owner), np.arange(len(owner)), lon_lat)
    columns = street_table(runs, numbers[:0], tag_table)
    columns |= {name: np.zeros(len(pieces), np.uint32) for name in ("shut", "mainland")}
    parts_of: dict[int, list[int]] = defaultdict(list)
    first_id = int(streets.osm_id.min(initial=0)) - 1
    for at in np.argsort(columns["osm_id"]).tolist():
        row, _, (first, last), columns["nodes"][at], _, closed = pieces[columns["osm_id"][at]]
        if row is None:
            columns["osm_id"][at], columns["mainland"][at] = first_id - columns["osm_id"][at], 3 * _FORWARD
            columns["traits"][at] |= int(Trait.ADDED)
        else:
            parts_of[row].append(len(streets) + at)
            columns["osm_id"][at], columns["mainland"][at] = streets.osm_id[row], streets.mainland[row]
            columns["access"][at] = 0 if closed else streets.access[row]
            columns["length_m"][at] = streets.length_m[row] * (last - first)
            columns["shut"][at] = streets.shut[row] & _FORWARD * ((first == 0) + 2 * (last == 1))
    _append(arrays, "streets", columns)
    arrays["streets.removed"] = np.array(list(parts_of), np.int64)
    arrays |= {f"bans.{name}": column for name, column in vars(Bans.of(_moved_bans(store.bans, parts_of))).items()}


def _moved_bans(bans: Bans, parts_of: dict[int, list[int]]) -> Iterator[tuple[tuple[int, ...], int]]:
    def parts(arc: int) -> list[int]:
        return [2 * row + (arc & 1) for row in parts_of.get(arc >> 1, [arc >> 1])][:: -1 if arc & 1 else 1]

    flat, offsets = bans.arcs.tolist(), bans.offsets.tolist()
    for number, modes in enumerate(bans.modes.tolist()):
        first, *via, last = map(parts, flat[offsets[number] : offsets[number + 1]])
        yield (first[-1], *(arc for arcs in via for arc in arcs), last[0]), modes


def _append(arrays: Arrays, table: str, columns: Arrays) -> None:
    old = {name: arrays[f"{table}.{name}"] for name in columns}
    columns["tag_set"] = columns["tag_set"] + (len(arrays["tags.offsets"]) - 1)
    columns["name_index.row"] = columns["name_index.row"] + len(old["osm_id"])
    if "offsets" in columns:
        columns["offsets"] = columns["offsets"][1:] + len(old["points"])
    else:
        columns["wkb_span"] = columns["wkb_span"] + len(old["wkb"])
    arrays[f"{table}.added_cell"] = columns.pop("cell")
    among_names: Ints = old["name_index.code"].searchsorted(columns["name_index.code"])
    for name, column in columns.items():
        is_index = name.startswith("name_index")
        arrays[f"{table}.{name}"] = (
            np.insert(old[name], among_names, column) if is_index else np.concatenate([old[name], column])
        )
