"""Who can walk to what: from a map and its residents to the counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import shapely

from groundway.accessibility.changes import read_changes
from groundway.accessibility.districts import Districts, find_districts
from groundway.accessibility.drawing import Drawing, StreetWalks
from groundway.accessibility.figures import Homes, NeedCoverage, Site, Street, Tally
from groundway.accessibility.needs import ALL, NamedPoints, Need, read_named_points, unknown_kind
from groundway.accessibility.options import CoverageOptions
from groundway.accessibility.residents import read_residents, whole_numbers
from groundway.accessibility.result import Coverage
from groundway.accessibility.siting import Siting
from groundway.accessibility.town import BEYOND, UNKNOWN, WITHIN, Facility, Spots, Town, Walks
from groundway.core.errors import InputError
from groundway.core.files import readable_file
from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.frame import Box
from groundway.core.progress import Progress, counter
from groundway.graph.snapping import MAX_MOVE_M
from groundway.maps.sources import Map
from groundway.places.briefs.grid import area_named
from groundway.places.entrances import MAX_STEP_M

_STRETCH_M = 40  # streets are measured and drawn in parts of about this length
_STREET_M = 60  # from a home's way, such as a pavement, to the street that names it
_WORST_STREETS = 10
_SEARCHED_REACHES = 3  # how far past `area` providers are looked for


class Study:
    """Homes are points of population or, with none, stretches of street weighted by their length."""

    def __init__(self, street_map: Map, options: CoverageOptions, progress: Progress) -> None:
        self._options, self._progress = options, progress
        own = {need.id: read_named_points(need.file, "file of providers") for need in options.wanted if need.file}
        changes = None if options.scenario is None else read_changes(options.scenario, options.wanted, own)
        changed_map = street_map.changed(changes.on_map if changes else None)
        is_changed = bool(changes and (changes.on_map.changes or own))
        if street_map.store is None and options.area is None:
            raise InputError(
                "Coverage needs to know where. Give a `street_map`, or an `area` as SOUTH,WEST,NORTH,EAST."
            )
        self._box, self._outline = area_named(street_map, options.area or "map")
        margin_m = _SEARCHED_REACHES * options.reach_m if options.area else 0
        lon, lat = shapely.get_coordinates([each.shape for each in changes.on_map.changes] if changes else []).T
        box = Box.around([*self._box[::2], *lat], [*self._box[1::2], *lon], margin_m + MAX_MOVE_M)
        self._residents = (
            None if options.population in (None, "none") else read_residents(options.population, self._box)
        )
        self._scenario_name = changes.on_map.name if changes else None
        self._change_notes = changes.notes if changes else []
        steps = (1 + len(options.wanted)) * (1 + is_changed) + 2
        self._count, self._done = counter(progress, "steps of the search", steps), count(1)
        self._before = self._after = self._town(street_map, box, own, None)
        if changes and is_changed:
            self._after = self._town(changed_map, box, changes.own_points, self._before)
        self._inputs = [street_map.path, *options.inputs]

    def coverage(self) -> Coverage:
        options, store = self._options, self._after.network.store
        streets = self._street_walks(self._before)
        self._count(next(self._done))
        homes, amounts, lat, lon = self._homes(streets)
        self._count(next(self._done))
        districts = find_districts(options.districts, store, self._box, lat, lon, amounts)
        before = after = self._walks(self._before, homes) if self._residents else streets.walks
        if self._after is not self._before:
            after = self._walks(self._after, homes := self._after.carried(homes, self._before))
        counting = _Counting(self._after, options, amounts, districts, self._street_of(homes))
        compared = before if options.scenario is not None else {}
        needs = {need.id: counting.of(need, after[need.id], compared.get(need.id)) for need in options.wanted}
        together = counting.of(Need(ALL, "all", "all of them"), after[ALL], compared.get(ALL))
        sites, suggested = self._sites(homes, amounts, after[ALL].status != WITHIN)
        return Coverage(
            minutes=options.minutes,
            walker=options.walking,
            residents=int(amounts.sum()) if self._residents else None,
            needs=needs,
            together=together,
            sites=sites,
            suggested=suggested,
            scenario=self._scenario_name,
            notes=(
                *self._provider_notes(),
                *self._change_notes,
                *store.notes,
                *self._remarks(homes, amounts, after, sites),
            ),
            credits=tuple(filter(None, (store.info.credit, self._residents and self._residents.credit))),
            map_date=store.info.data_date,
            homes=Homes(lat, lon, amounts, {name: after[name].walk_m for name in needs}),
            _drawing=self._drawing(streets, districts, lat[amounts > 0], lon[amounts > 0]),
            _files=tuple(self._inputs),
        )

    def _town(self, street_map: Map, box: Box, own: dict[str, NamedPoints], before: Town | None) -> Town:
        options = self._options
        town = Town(street_map.covering(box), box, options.walking, options.wanted, options.reach_m, before)
        self._count(next(self._done))
        for need in options.wanted:
            town.search(need, own.get(need.id))
            self._count(next(self._done))
        return town

    def _homes(self, streets: StreetWalks) -> tuple[Spots, Ints, Floats, Floats]:
        frame = self._before.network.frame
        if self._residents is None:
            return streets.spots, whole_numbers(streets.length_m), *frame.to_lat_lon(streets.spots.xy)
        lat, lon, people = self._residents[:3]
        kept = (people > 0) & self._in_area(lat, lon)
        return self._before.joined(frame.to_xy(lat[kept], lon[kept])), whole_numbers(people[kept]), lat[kept], lon[kept]

    def _street_of(self, homes: Spots) -> Ints:
        """A named edge for each home, or -1. People by a pavement or a path live on the street that is next to it."""
        street = np.where(np.append(self._after.is_named, False)[homes.edge], homes.edge, -1)
        if self._residents and len(asked := np.flatnonzero((street < 0) & (homes.edge >= 0))):
            street[asked] = self._after.pieces.roughly_nearest(homes.xy[asked], self._after.is_named, _STREET_M)[1]
        return street

    def _street_walks(self, town: Town) -> StreetWalks:
        """From the middle of each stretch of street in the area."""
        stretches = town.pieces.stretches(_STRETCH_M)
        along_m = (stretches.from_m + stretches.to_m) / 2
        xy = town.pieces.on_edges(stretches.edge, along_m)
        kept = np.flatnonzero(self._in_area(*town.network.frame.to_lat_lon(xy)))
        spots = Spots(stretches.edge[kept], along_m[kept], xy[kept], np.zeros(len(kept)), np.zeros(len(kept)))
        length_m, lines = (stretches.to_m - stretches.from_m)[kept], stretches.lines.take(kept)
        return StreetWalks(
            spots, town.network.rows[spots.edge], length_m, lines, self._walks(town, spots), town.facilities
        )

    def _in_area(self, lat: Floats, lon: Floats) -> Bools:
        if self._options.area is None:
            return np.ones(len(lat), bool)
        return np.asarray(
            self._box.contains(lat, lon) if self._outline is None else shapely.intersects_xy(self._outline, lon, lat)
        )

    def _walks(self, town: Town, spots: Spots) -> dict[str, Walks]:
        walks = town.walks(spots)
        return walks | {ALL: Walks.to_all(list(walks.values()))}

    def _sites(self, homes: Spots, amounts: Ints, waiting: Bools) -> tuple[tuple[Site, ...], tuple[Site, ...]]:
        options = self._options
        if not (options.sites or options.suggest):
            return (), ()
        siting = Siting(self._after, homes, amounts, waiting, self._progress)
        given = options.sites and read_named_points(readable_file(options.sites, "file of sites"), "file of sites")
        return tuple(siting.ranked(given) if given else ()), tuple(
            siting.suggested(options.suggest) if options.suggest else ()
        )

    def _drawing(self, before: StreetWalks, districts: Districts, lat: Floats, lon: Floats) -> Drawing:
        network, is_changed = self._after.network, self._after is not self._before
        after = self._street_walks(self._after) if is_changed else before
        peopled = self._box.contains(lat, lon)
        return Drawing(
            store=network.store,
            frame=network.frame,
            district_names=districts.names[:-1],
            district_shapes=districts.shapes,
            focus=Box.around(lat[peopled], lon[peopled], 100) if peopled.any() else self._box,
            reach_m=self._options.reach_m,
            speed_m_min=self._options.walking.speed_m_min,
            after=after,
            before=before if is_changed else None,
            unchanged=self._walks(self._before, self._before.carried(after.spots, self._after)) if is_changed else {},
        )

    def _remarks(self, homes: Spots, amounts: Ints, walks: dict[str, Walks], sites: Sequence[Site]) -> Iterator[str]:
        if self._residents is None:
            yield "No population was given, so this counts metres of street and path, and not people. Set `population`."
        elif self._residents.note:
            yield self._residents.note
        if self._residents and (stray := int(amounts[np.isinf(homes.off_m)].sum())):
            yield f"Residents with no mapped way within {MAX_MOVE_M} m, who count as unknown: {stray:,}."
        is_unsure = [(each.status == UNKNOWN) & np.isfinite(each.walk_m) for each in walks.values()]
        if remote := int(amounts[np.any(is_unsure, axis=0) & (homes.unmapped_m > 0)].sum()):
            yield (
                f"Residents over {MAX_STEP_M} m from a mapped way count as unknown wherever that distance would decide "
                f"it: {remote:,}. So a new provider can move some from beyond to unknown."
            )
        if unplaced := [site.name for site in sites if site.gained is None]:
            yield f"Sites with no way within {MAX_MOVE_M} m, which can't be ranked: {_some(unplaced)}."
        if self._options.walking.heights and not self._after.network.has_heights.all():
            share = 1 - self._after.network.has_heights.mean()
            yield f"The heights leave out {max(share, 0.01):.0%} of the ways. Those are taken to be flat."

    def _provider_notes(self) -> Iterator[str]:
        for need in self._options.wanted:
            was, now = self._before.facilities[need.id], self._after.facilities[need.id]
            old, kept = {each.key for each in was}, {each.key for each in now}
            if need.kind and need.kind.id.startswith("*=") and not (was or now):
                raise unknown_kind(need.id)
            if stray := [_called(each) for each in now if not each.is_entered and each.key not in old]:
                raise InputError(
                    f"The scenario's new {need.singular} ({_some(stray)}) has no usable way within {MAX_MOVE_M} m. "
                    "Move it, or draw a link to it."
                )
            if not (was or now):
                yield f"The map has no {need.singular} at all. It may be unmapped here, not absent."
            if closed := [_called(each) for each in was if each.key not in kept]:
                yield f"The scenario closes {len(closed):,} of the {need.plural} ({_some(closed)})."
            if shut := [_called(each) for each in now if not each.is_entered]:
                yield f"Left out, since no usable way leads in: {len(shut):,} of the {need.plural} ({_some(shut)})."


def _called(facility: Facility) -> str:
    return facility.name or f"{facility.lat:.5f},{facility.lon:.5f}"


def _some(names: Sequence[str]) -> str:
    return "; ".join(names[:3]) + ("; …" if len(names) > 3 else "")


@dataclass(frozen=True)
class _Counting:
    """Sums the homes' amounts: in all, by district, and by the street that they are on."""

    _town: Town
    _options: CoverageOptions
    _amounts: Ints
    _districts: Districts
    _street: Ints

    def of(self, need: Need, after: Walks, before: Walks | None) -> NeedCoverage:
        by_district = self._tallies(after, before)
        named = [(name, Tally(*sums)) for name, sums in zip(self._districts.names, by_district.tolist(), strict=True)]
        return NeedCoverage(
            singular=need.singular,
            plural=need.plural,
            tally=Tally(*by_district.sum(axis=0).tolist()),
            before=before and Tally(*self._tallies(before, None).sum(axis=0).tolist()),
            providers=None if need.id == ALL else len(self._town.facilities[need.id]),
            districts=tuple(each for each in named if each[1].total) if len(named) > 1 else (),
            worst_streets=self._worst_streets(after) if np.isfinite(after.walk_m).any() else (),
        )

    def _tallies(self, after: Walks, before: Walks | None) -> Ints:
        """A row for each district, with the fields of `Tally`."""
        counted = [after.status == status for status in (WITHIN, BEYOND, UNKNOWN)]
        if before:
            counted += [counted[0] & (before.status != WITHIN), ~counted[0] & (before.status == WITHIN)]
        names, _, of_home = self._districts
        return np.array([np.bincount(of_home, self._amounts * homes, len(names)) for homes in counted], np.int64).T

    def _worst_streets(self, walks: Walks) -> tuple[Street, ...]:
        """Those with the most who are beyond the walk. A name that two districts share is two streets."""
        network, names = self._town.network, self._districts.names
        homes = np.flatnonzero((walks.status == BEYOND) & (self._street >= 0) & (self._amounts > 0))
        codes = network.store.streets.street_code[network.rows[self._street[homes]]].astype(np.int64)
        _, first, street = np.unique(codes * len(names) + self._districts.of_home[homes], True, True)
        beyond, worst = np.bincount(street, self._amounts[homes]), []
        for number in np.argsort(-beyond, kind="stable")[:_WORST_STREETS]:
            own, home = homes[street == number], homes[first[number]]
            own = own[np.isfinite(walks.walk_m[own])]
            walk_m = np.average(walks.walk_m[own], weights=self._amounts[own]) if len(own) else None
            district = names[self._districts.of_home[home]] if len(names) > 1 else None
            shown = None if walk_m is None else round(float(walk_m) / self._options.walking.speed_m_min, 1)
            worst.append(Street(network.name(self._street[home]), district, int(beyond[number]), shown))
        return tuple(worst)
