"""The tools. Their docstrings and field descriptions are what an agent reads."""

import threading
from collections import OrderedDict
from typing import Annotated, Any

from pydantic import Field

from groundway.api.brief import Brief, brief, read_brief
from groundway.api.check import check
from groundway.api.fill import fill
from groundway.api.maps import Map, open_heights
from groundway.api.places import importance_of
from groundway.api.query import Query
from groundway.api.query import query as query_map
from groundway.api.route import FEATURES, RouteActivity, RouteOptions, route
from groundway.core.cache import digest
from groundway.core.errors import InputError
from groundway.core.geo.activities import Activity
from groundway.mcp_server import results
from groundway.mcp_server.folders import Folders
from groundway.mcp_server.results import Cuts

_MOST_GAPS, _MOST_STREETS, _MOST_CATEGORIES, _MOST_CLAIMS, _MOST_STEPS, _MOST_NOTES = 20, 8, 40, 40, 30, 10
_MOST_PLACES, _BRIEFS_KEPT = 50, 64

Place = Annotated[str, Field(max_length=300, description='"LAT,LON", such as "60.17,24.94", or a name on the map.')]
_WISH = f'Such as "past cafés, no steps, via NAME". It can be about any kind of place, or: {", ".join(FEATURES)}.'
Output = Annotated[str | None, Field(description="A new file to write the whole result to; the suffix is its format.")]


class Tools:
    def __init__(self, street_map: Map, folders: Folders, population: str | None, elevation: list[str] | None) -> None:
        self._map, self._folders, self._population, self._elevation = street_map, folders, population, elevation
        self._heights = open_heights(elevation) if elevation else None
        self._briefs: OrderedDict[str, Brief] = OrderedDict()
        self._lock = threading.Lock()

    def fill(
        self,
        track: Annotated[str, Field(description="A GPX, FIT, TCX, KML, NMEA, GeoJSON or CSV file.")],
        output: Output = None,
        activity: Activity | None = None,
        clean: Annotated[bool, Field(description="Also redraw spikes, frozen fixes and drift.")] = False,
        hint: Annotated[str | None, Field(max_length=500, description="What the traveller remembers of a gap.")] = None,
    ) -> results.Filled:
        """Find the gaps in a GPS recording and fill them along the map. The input is never changed.

        Give `output` (.gpx, .fit, .tcx, .geojson or .csv) to save the filled track.
        """
        source, target = self._folders.to_read(track), output and self._folders.to_write(output)
        hints, cuts = [hint] if hint else [], Cuts()
        result = fill(source, self._map, activity=activity, clean=clean, hints=hints, elevation=self._elevation)
        if target:
            result.write(target)
        tracks = result.records()
        gaps = [results.Gap(**gap, track_id=track["track_id"]) for track in tracks for gap in track["gaps"]]
        shown = cuts.first(_MOST_GAPS, gaps, "gaps")
        for number, gap in enumerate(shown, 1):
            gap["streets"] = cuts.first(_MOST_STREETS, gap["streets"], f"gap {number}'s streets")
            gap["alternatives"] = []
        notes = [*result.recording.notes, *(f"Hint: {each['note']}" for track in tracks for each in track["hints"])]
        return results.Filled(
            output=str(target) if target else None,
            points_read=sum(len(each.track) for each in result.tracks),
            gap_count=len(gaps),
            filled_count=sum(gap.status == "filled" for gap in result.gaps),
            added_m=round(result.added_m, 1),
            increase_m=round(result.increase_m, 1),
            totals=cuts.first(_MOST_GAPS, [track["totals"] for track in tracks], "totals"),
            gaps=shown,
            notes=cuts.first(_MOST_NOTES, notes, "notes"),
            truncated=cuts,
        )

    def brief(
        self, place: Place, distance_m: float = 800, block_depth_m: float = 40, output: Output = None
    ) -> results.PlaceBrief:
        """Measure what lies within a walk of a place: streets, buildings, residents and points of interest.

        `output` may be .json, .geojson, .csv or an .html map.
        """
        target, cuts = output and self._folders.to_write(output), Cuts()
        made = self._brief_of(place, distance_m=distance_m, block_depth_m=block_depth_m)
        if target:
            made.write(target)
        fields = made.figures()
        # Where the list is cut, benches go before the hospital.
        categories = sorted(fields["poi_by_category"].items(), key=lambda pair: (-importance_of(pair[0]), -pair[1]))
        return results.PlaceBrief(
            brief_id=self._keep(made),
            output=str(target) if target else None,
            name=made.title,
            **fields["point"],
            distance_m=distance_m,
            residents=made.residents,
            **{name: fields[name] for name in ("road_length_m", "indicators", "poi_total")},
            poi_by_category=dict(cuts.first(_MOST_CATEGORIES, categories, "poi_by_category")),
            nearest_walk_m=fields["nearest"]["walk_m"],
            nearest_limit_m=fields["nearest"]["limit_m"],
            warnings=list(made.warnings),
            credits=made.credits,
            truncated=cuts,
        )

    def query(
        self,
        place: Annotated[str, Field(max_length=300, description='"LAT,LON", a name on the map, or a `brief_id`.')],
        query: Annotated[Query, Field(description='Such as {"ask": "nearest", "kinds": ["pharmacy"]}.')],
    ) -> results.Found:
        """Count, list or find named places around a place, each with its walk, street and opening hours.

        A kind is an everyday word such as "cafe" or "train station", or an OpenStreetMap tag such as "shop=tea".
        """
        around, cuts = self._briefs.get(place) or self._brief_of(place), Cuts()
        found = query_map(around, query, street_map=self._map)
        telling = set(cuts.first(_MOST_PLACES, sorted(found.places, key=lambda each: -each.importance), "places"))
        return results.Found(
            **found.to_dict() | {"places": [*filter(telling.__contains__, found.places)]}, truncated=cuts
        )

    def check(
        self,
        text: Annotated[str, Field(max_length=20_000, description="Statements or questions about the place.")],
        brief: Annotated[str, Field(description="A `brief_id` from the brief tool, or a brief's JSON file.")],
    ) -> results.Checked:
        """Test each claim of a text, and each question's premises, against a brief. Use it before you answer.

        "unchecked" means that the brief can't decide: the claim is neither confirmed nor refuted.
        """
        checked, cuts = (
            check(self._find_brief(brief), text, street_map=self._map if brief in self._briefs else None),
            Cuts(),
        )
        claims = sorted(checked.claims, key=lambda claim: claim.verdict != "contradicted")
        premises = cuts.first(_MOST_CLAIMS, checked.premises, "premises")
        return results.Checked(
            claim_count=len(claims),
            contradicted_count=len(checked.contradicted),
            claims=[results.Finding(**claim.to_dict()) for claim in cuts.first(_MOST_CLAIMS, claims, "claims")],
            premises=[results.Finding(**premise.to_dict()) for premise in premises],
            truncated=cuts,
        )

    def route(
        self,
        start: Place,
        end: Place | None = None,
        prefer: Annotated[str | None, Field(max_length=500, description=_WISH)] = None,
        activity: RouteActivity | None = None,
        max_detour: Annotated[float | None, Field(description="1.3 allows 30% more than the shortest.")] = None,
        length_m: Annotated[float | None, Field(description="Instead of an end: a round trip this long.")] = None,
        output: Output = None,
    ) -> results.Planned:
        """Plan a route that meets a wish, and compare it with the shortest. With no wish, it is the shortest.

        The line itself is not returned: give `output` (.gpx, .geojson, a .fit or .tcx course, or an .html map).
        """
        target, cuts = output and self._folders.to_write(output), Cuts()
        options = RouteOptions(prefer=prefer, activity=activity, max_detour=max_detour, length_m=length_m)
        planned = route(self._map, start, end or None, options, elevation=self._elevation)
        if target:
            planned.write(target)
        fields = planned.to_dict()["properties"]
        fields["directions"] = cuts.first(_MOST_STEPS, fields["directions"], "directions")
        return results.Planned(**fields, output=str(target) if target else None, truncated=cuts)

    def _brief_of(self, place: str, **lengths: Any) -> Brief:
        return brief(self._map, place=place, population=self._population, elevation=self._elevation, **lengths)

    def _keep(self, made: Brief) -> str:
        key = "brief-" + digest(made.figures())[:10]
        with self._lock:
            self._briefs[key] = Brief.from_dict(made.to_dict(), heights=self._heights)  # Without its geometry.
            self._briefs.move_to_end(key)
            if len(self._briefs) > _BRIEFS_KEPT:
                self._briefs.popitem(last=False)
        return key

    def _find_brief(self, name: str) -> Brief:
        if kept := self._briefs.get(name):
            return kept
        if "." not in name:
            raise InputError(f"No brief has the id {name!r}. Call the brief tool again.")
        return read_brief(self._folders.to_read(name))
