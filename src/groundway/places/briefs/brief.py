"""The spatial brief: finished figures about one place, under the published names and nesting."""

import copy
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from groundway.core.errors import InputError
from groundway.core.extras import require
from groundway.core.files import PathLike
from groundway.core.geo.sphere import LatLon
from groundway.core.json_files import json_values
from groundway.places.briefs.outputs import Report, files_of, table_writers
from groundway.places.briefs.report import brief_blocks
from groundway.places.place import Place, PlaceList
from groundway.render.blocks import Block
from groundway.render.geopackage import write_geopackage
from groundway.render.pages import map_page, report_page

if TYPE_CHECKING:  # these load the geometry libraries, which a brief that is read from a file doesn't need
    from groundway.maps.heights import Heights
    from groundway.maps.sources import Map
    from groundway.places.briefs.survey import Survey
    from groundway.places.joining import Origin
    from groundway.places.nearby import Visits

MAX_FILE_BYTES = 50_000_000  # a brief of a city centre is about 1 MB
_REMEDY = "Make one with: groundway brief LAT,LON --json"


@dataclass(frozen=True)
class Brief(Report):
    """One place's figures. `to_dict()` holds all of them; null means unknown, never zero.

    A brief that was just computed also carries its geometry. One read from JSON has figures and places only.

    Attributes:
        places: Every place within the walk, and the nearest of each kind beyond it. None in a published brief,
            or in one that release 0.1.0 saved.
        warnings: What a reader should know before relying on the figures.
    """

    _fields: Mapping[str, Any]
    places: PlaceList | None = field(default=None, repr=False)
    warnings: tuple[str, ...] = ()
    _survey: "Survey | None" = field(default=None, compare=False, repr=False)
    _heights: "Heights | None" = field(default=None, compare=False, repr=False)

    @classmethod
    def from_survey(cls, survey: "Survey") -> "Brief":
        """Internal: the brief of what was measured."""
        from groundway.places.briefs.fields import brief_fields
        from groundway.places.briefs.warnings import warnings_for

        warnings, places = warnings_for(survey), None if survey.options.published else survey.places
        return cls(brief_fields(survey, warnings), places, tuple(warnings), survey)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any], *, source: str = "This", heights: "Heights | None" = None) -> "Brief":
        """A brief from its JSON, ours or the published form.

        Args:
            fields: As `to_dict` gives them.
            source: Names it in errors.
            heights: A server's own. If the brief was made with these, further walks on its map count the climbs too.
        """
        from groundway.places.briefs.schema import fault_in

        if fault := fault_in(fields):
            raise InputError(f"{source} is not a usable brief: {fault}. {_REMEDY}")
        figures = copy.deepcopy({key: value for key, value in fields.items() if key != "nearby"})
        places = fields.get("nearby") and PlaceList.from_dict(fields["nearby"])
        own_heights = heights if heights and heights.name == _heights_name(fields) else None
        return cls(figures, places, tuple(fields.get("warnings") or ()), _heights=own_heights)

    def to_dict(self) -> dict[str, Any]:
        """The brief's JSON: its figures, and its places under `nearby`."""
        return self.figures() | ({"nearby": self.places.to_dict()} if self.places else {})

    def figures(self) -> dict[str, Any]:
        """The brief's JSON without its long list of places."""
        return copy.deepcopy(dict(self._fields))

    def places_near(
        self, street_map: "Map", within_m: float, origin: "Origin | None" = None, kinds: Sequence[str] | None = None
    ) -> PlaceList:
        """Every place within a walk, by this brief's rules: from its own start, or from another origin."""
        return self._visits(street_map, origin, within_m).places(within_m, kinds)

    def walks_to(
        self, street_map: "Map", places: Sequence[Place], origin: "Origin | None" = None, within_m: float = 5000
    ) -> list[Place]:
        """These places, streets or addresses, in order, each with its walk if that is within `within_m`."""
        return [*map(self._visits(street_map, origin, within_m).to, places)]

    def lack_on(self, street_map: "Map") -> str | None:
        """Internal: why new walks on this map would not follow the rules of the brief's own, if they wouldn't."""
        if self._survey:
            return None
        if (heights := _heights_name(self._fields)) and not self._heights:
            return (
                f"This brief was made with the heights of {heights}, which its file doesn't hold. "
                "Ask it without `street_map`, or make it again."
            )
        if (scenario := self._fields.get("scenario")) and not street_map.scenario:
            return f"This brief is of the map as {scenario} changes it. Ask it without `street_map`."
        return None

    @property
    def point(self) -> LatLon:
        return LatLon(self._fields["point"]["lat"], self._fields["point"]["lon"])

    @property
    def title(self) -> str:
        """The place's name as far as it is known, else its coordinates."""
        location = self._fields.get("location") or {}
        names = [location.get(key) for key in ("neighbourhood", "city", "country")]
        point = self._fields["point"]
        return ", ".join(dict.fromkeys(filter(None, names))) or f"{point['lat']},{point['lon']}"

    @property
    def residents(self) -> int | None:
        residents: int | None = (self._fields.get("population") or {}).get("residents")
        return residents

    @property
    def nearest(self) -> dict[str, Place | None]:
        """The nearest place for each daily need; None where none was found. Empty if the brief lists no places."""
        limit_m = (self._fields.get("nearest") or {}).get("limit_m")
        return self.places.daily_needs(limit_m or self.places.searched_m) if self.places else {}

    @property
    def speed_m_min(self) -> float:
        """The walker's speed, which turns the brief's metres into minutes."""
        return float((self._fields.get("walker") or {}).get("speed_m_min") or 80)

    @property
    def credits(self) -> list[str]:
        return self._survey.credits if self._survey else list((self._fields.get("data") or {}).get("credits") or ())

    def blocks(self) -> list[Block]:
        return brief_blocks(self._fields, self.places, self.warnings)

    def features(self) -> list[dict[str, Any]]:
        """GeoJSON to draw: the catchment, the plain circle, the streets in reach, points of interest and the origin."""
        from groundway.places.briefs.features import drawn_features

        return drawn_features(self._measured())

    def basemap(self) -> list[dict[str, Any]]:
        """GeoJSON of the streets, buildings, green and water to draw under `features()`."""
        from groundway.places.briefs.features import drawn_basemap

        return drawn_basemap(self._measured())

    def to_geojson(self) -> dict[str, Any]:
        """The catchment and everything that was counted, with OSM ids, so that each figure can be audited."""
        from groundway.places.briefs.features import audit_features

        features = audit_features(self._measured())
        return {"type": "FeatureCollection", "brief": self.to_dict(), "credits": self.credits, "features": features}

    def to_geodataframe(self) -> Any:
        """The features of `to_geojson()`, as a GeoDataFrame."""
        geopandas = require("geopandas", extra="tables")
        return geopandas.GeoDataFrame.from_features(self.to_geojson()["features"], crs="EPSG:4326")

    def to_html(self) -> str:
        """A self-contained page: a map beside the figures, or the figures alone for a brief read from JSON."""
        if self._survey is None:
            return report_page(self.title, self.blocks())
        return map_page(self.title, self.features(), basemap=self.basemap(), blocks=self.blocks(), credits=self.credits)

    def _inputs(self) -> list[PathLike | None]:
        return [*files_of(self._survey.street_map), *self._survey.options.sources] if self._survey else []

    def _writers(self) -> Mapping[str, Callable[[Path], None]]:
        return {**super()._writers(), **table_writers(lambda: [self.to_dict()]), ".gpkg": self._write_geopackage}

    def _write_geopackage(self, path: Path) -> None:
        metadata = {"brief": json.dumps(self.to_dict()), "credits": "; ".join(self.credits)}
        write_geopackage(path, self.to_geojson()["features"], metadata, self._measured().store.info.data_date)

    def _measured(self) -> "Survey":
        if self._survey is None:
            raise InputError("A brief read from JSON has figures but no geometry. Compute it again from the map.")
        return self._survey

    def _visits(self, street_map: "Map", origin: "Origin | None", within_m: float) -> "Visits":
        from groundway.graph.walkers import walker_named
        from groundway.places.nearby import visits_from

        if lack := self.lack_on(street_map):
            raise InputError(lack)
        name = (self._fields.get("walker") or {}).get("name") or "walking"
        walker = self._survey.options.walking if self._survey else walker_named(name, heights=self._heights)
        if self._survey and self._survey.street_map.scenario:
            street_map = self._survey.street_map
        entrances = [LatLon(at["lat"], at["lon"]) for at in (self._fields.get("start") or {}).get("entrances") or ()]
        return visits_from(street_map, [origin] if origin else [self.point, *entrances], within_m, walker)


def _heights_name(fields: Mapping[str, Any]) -> str | None:
    name: str | None = (fields.get("walker") or {}).get("elevation")
    return name


def read_brief(path: PathLike) -> Brief:
    """Open a saved brief.

    Args:
        path: A JSON file with one brief, ours or a published one.

    Returns:
        Its figures and places, without geometry.

    Example:
        >>> read_brief("brief.json").title
        'Monte-Carlo, Monaco'
    """
    values = [fields for _, fields in islice(json_values(path, "brief", max_bytes=MAX_FILE_BYTES), 2)]
    if len(values) != 1:
        raise InputError(f"{path} is not one JSON brief. {'Give a file with a single one.' if values else _REMEDY}")
    return Brief.from_dict(values[0], source=str(path))


def as_brief(given: Brief | Mapping[str, Any] | PathLike) -> Brief:
    if isinstance(given, Brief):
        return given
    return Brief.from_dict(given) if isinstance(given, Mapping) else read_brief(given)
