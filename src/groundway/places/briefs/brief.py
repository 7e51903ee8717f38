"""The spatial brief: finished figures about one place, under the published names and nesting."""

import copy
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from groundway.core.errors import InputError, LimitError
from groundway.core.extras import require
from groundway.core.files import PathLike, readable_file
from groundway.core.geo.sphere import LatLon
from groundway.core.json_files import first_problem
from groundway.places.place import Place, PlaceList

if TYPE_CHECKING:
    from groundway.maps.sources import Map
    from groundway.places.briefs.geometry import Evidence
    from groundway.places.nearby import Origin, Visits
    from groundway.render.blocks import Block

FORMAT_VERSION = 1
MAX_FILE_BYTES = 50_000_000  # a brief of a city centre is about 1 MB

_TEXT, _NUMBER = "text", "a number, 0 or more"
# What readers of a brief rely on. A missing or null field is unknown; "*" stands for every key.
_FIELD_KINDS = {
    "retrieval_method.network_distance_m": _NUMBER,
    "retrieval_method.block_depth_m": _NUMBER,
    "location.*": _TEXT,
    "population.residents": _NUMBER,
    "road_length_m": _NUMBER,
    "poi_total": _NUMBER,
    "poi_reachable": _NUMBER,
    "poi_destinations": _NUMBER,
    "poi_by_category.*": _NUMBER,
    "indicators.*": _NUMBER,
    "nearest.limit_m": _NUMBER,
    "nearest.map_edge_m": _NUMBER,
    "nearest.walk_m.*": _NUMBER,
    "start.moved_m": _NUMBER,
    "data.map_date": _TEXT,
    "clusters.layers.*.hot_cells": _NUMBER,
    "estimates.*.count": _NUMBER,
}


@dataclass(frozen=True)
class Brief:
    """One place's figures. `to_dict()` holds all of them; null means unknown, never zero.

    A brief that was just computed also carries its geometry. One read from JSON has figures only.
    """

    _fields: Mapping[str, Any]
    places: PlaceList | None = field(default=None, repr=False)  # None in a published brief, or one of release 0.1
    _evidence: "Evidence | None" = field(default=None, compare=False, repr=False)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any], *, source: str = "This") -> "Brief":
        """A brief from its JSON, ours or the published form. `source` names it in errors."""
        fault = _fault(fields)
        if fault:
            raise InputError(f"{source} is not a usable brief: {fault}. Make one with: groundway brief LAT,LON --json")
        nearby = fields.get("nearby")
        places = None if nearby is None else _place_list(nearby, source)
        return cls(copy.deepcopy({key: value for key, value in fields.items() if key != "nearby"}), places)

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

    def _visits(self, street_map: "Map", origin: "Origin | None", within_m: float) -> "Visits":
        from groundway.places.nearby import visits_from

        entrances = [LatLon(at["lat"], at["lon"]) for at in (self._fields.get("start") or {}).get("entrances") or ()]
        return visits_from(street_map, [origin] if origin else [self.point, *entrances], within_m)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False, allow_nan=False) + "\n"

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
    def warnings(self) -> tuple[str, ...]:
        """What a reader should know before relying on the figures."""
        return tuple(self._evidence.warnings if self._evidence else self._fields.get("warnings") or ())

    def blocks(self) -> "list[Block]":
        """Internal: the report, before it becomes text or HTML."""
        from groundway.places.briefs.report import brief_blocks

        return brief_blocks(self._fields, self.warnings)

    def to_text(self) -> str:
        """A table for the terminal."""
        from groundway.render.blocks import Heading, to_text

        return to_text([Heading(self.title), *self.blocks()])

    def features(self) -> list[dict[str, Any]]:
        """GeoJSON to draw: the catchment, the plain circle, the streets in reach, points of interest and the origin."""
        from groundway.places.briefs.features import drawn_features

        return drawn_features(self._geometry())

    def basemap(self) -> list[dict[str, Any]]:
        """GeoJSON of the streets, buildings, green and water to draw under `features()`."""
        return self._geometry().basemap()

    def to_geojson(self) -> dict[str, Any]:
        """The catchment and everything that was counted, with OSM ids, so that each figure can be audited."""
        from groundway.places.briefs.features import audit_features

        features = audit_features(self._geometry())
        return {"type": "FeatureCollection", "brief": self.to_dict(), "credits": self.credits, "features": features}

    def to_geodataframe(self) -> Any:
        """The features of `to_geojson()`, as a GeoDataFrame."""
        geopandas = require("geopandas", extra="tables")
        return geopandas.GeoDataFrame.from_features(self.to_geojson()["features"], crs="EPSG:4326")

    def to_html(self) -> str:
        """A self-contained page: a map beside the figures, or the figures alone for a brief read from JSON."""
        from groundway.render.pages import map_page, report_page

        if self._evidence is None:
            return report_page(self.title, self.blocks())
        return map_page(self.title, self.features(), basemap=self.basemap(), blocks=self.blocks(), credits=self.credits)

    def write(self, path: PathLike) -> None:
        """Save as .json, .jsonl, .csv, .geojson, .gpkg, .parquet, .html, .md or .txt, by the suffix."""
        from groundway.places.briefs.export import write_brief

        write_brief(self, path, self._evidence.inputs if self._evidence else ())

    @property
    def credits(self) -> list[str]:
        recorded = (self._fields.get("data") or {}).get("credits") or ()
        return list(self._evidence.credits if self._evidence else recorded)

    def _repr_html_(self) -> str:
        from groundway.render.pages import notebook_html

        return notebook_html(self.to_html())

    def _geometry(self) -> "Evidence":
        if self._evidence is None:
            raise InputError("A brief read from JSON has figures but no geometry. Compute it again from the map.")
        return self._evidence


def read_brief(path: PathLike) -> Brief:
    """The brief in a JSON file, ours or a published one, in UTF-8, UTF-16 or UTF-32."""
    file = readable_file(path, "brief")
    with file.open("rb") as stream:
        content = stream.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise LimitError(f"{file} is over {MAX_FILE_BYTES // 10**6} MB, too large for one brief. Give a single brief.")
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError) as error:
        several = isinstance(error, json.JSONDecodeError) and error.msg == "Extra data"
        remedy = "Give a file with a single brief." if several else "Make one with: groundway brief LAT,LON --json"
        raise InputError(f"{file} is not one JSON brief ({error}). {remedy}") from error
    return Brief.from_dict(fields, source=str(file))


def schema_text() -> str:
    """The JSON Schema that every brief meets, the published ones included."""
    return (files("groundway.places.briefs") / "brief.schema.json").read_text(encoding="utf-8")


def _place_list(nearby: Any, source: str) -> PlaceList:
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(PlaceList).validate_python(nearby)
    except ValidationError as error:
        raise InputError(f"{source} is not a usable brief: nearby.{first_problem(error)}. Make it again.") from error


def _fault(fields: Any) -> str | None:
    """Why `fields` can't serve as a brief, if it can't."""
    if not isinstance(fields, Mapping):
        return "it is not a JSON object"
    if "error" in fields and "indicators" not in fields:
        return f"it records a point that failed ({fields['error']})"
    version = fields.get("format_version", FORMAT_VERSION)
    if not _is_number(version) or version > FORMAT_VERSION:
        return f"its format_version is {version!r}, and this groundway reads up to {FORMAT_VERSION}"
    for section in ("retrieval_method", "point", "poi_by_category", "indicators"):
        if not isinstance(fields.get(section), Mapping):
            return f"it has no {section} section"
    lat, lon = fields["point"].get("lat"), fields["point"].get("lon")
    if not (_is_number(lat) and _is_number(lon) and abs(lat) <= 90 and abs(lon) <= 180):
        return "its point is not a latitude and a longitude"
    warnings = fields.get("warnings") or []
    if not (isinstance(warnings, list) and all(isinstance(warning, str) for warning in warnings)):
        return "its warnings are not a list of texts"
    faults = (_field_fault(fields, path.split("."), kind) for path, kind in _FIELD_KINDS.items())
    return next(filter(None, faults), None)


def _field_fault(value: Any, keys: list[str], kind: str, name: str = "") -> str | None:
    if value is None:
        return None
    if not keys:
        fits = isinstance(value, str) if kind == _TEXT else _is_number(value) and value >= 0
        return None if fits else f"{name} should be {kind}"
    if not isinstance(value, Mapping):
        return f"{name} should be a JSON object"
    children = value if keys[0] == "*" else keys[:1]
    faults = (_field_fault(value.get(key), keys[1:], kind, f"{name}.{key}".lstrip(".")) for key in children)
    return next(filter(None, faults), None)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and -1e300 < value < math.inf
