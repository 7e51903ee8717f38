"""A finding as a result: its sentence, its JSON and its map."""

from dataclasses import dataclass
from typing import Any

from groundway.core.geo.geojson import point_feature
from groundway.facts.finding import Finding
from groundway.language.writing.findings import sentence
from groundway.language.writing.queries import described, label
from groundway.places.place import Place
from groundway.render.blocks import Text
from groundway.render.pages import map_page
from groundway.render.results import Result


def place_fields(place: Place, finding: Finding) -> dict[str, Any]:
    return place.to_dict() | {
        "kind": place.what,
        "walk_min": None if place.walk_m is None else finding.minutes(place.walk_m),
    }


def finding_fields(finding: Finding) -> dict[str, Any]:
    return {
        "query": finding.query.model_dump(mode="json", exclude_defaults=True) | {"ask": finding.query.ask},
        "value": finding.value,
        "holds": finding.holds,
        "attribute": finding.text,
        "unknown": finding.unknown,
        "within_m": finding.within_m,
        "map_edge_m": finding.map_edge_m,
        "origin": finding.origin and place_fields(finding.origin, finding),
        "places": [place_fields(place, finding) for place in finding.places],
        "beyond": finding.beyond and place_fields(finding.beyond, finding),
        "undecided": len(finding.undecided),
        "parts": [finding_fields(part) for part in finding.parts],
    }


@dataclass(frozen=True)
class QueryResult(Result):
    """What a typed query found. `finding` has the details."""

    finding: Finding
    credits: tuple[str, ...] = ()

    @property
    def value(self) -> float | None:
        """A count, a walk in metres or a figure. None is unknown, never zero."""
        return self.finding.value

    @property
    def holds(self) -> bool | None:
        """The yes or no of `exists`, `open` and `nearer`."""
        return self.finding.holds

    @property
    def places(self) -> tuple[Place, ...]:
        """The places that answer the query, nearest first, each with `walk_m`."""
        return self.finding.places or tuple(place for part in self.finding.parts for place in part.places)

    def to_text(self) -> str:
        return sentence(self.finding)

    def to_dict(self) -> dict[str, Any]:
        words = {"text": self.to_text(), "reading": described(self.finding.query)}
        return words | finding_fields(self.finding) | {"credits": list(self.credits)}

    def features(self) -> list[dict[str, Any]]:
        points = [
            (place.point, {"role": "poi", "label": label(place), **place_fields(place, self.finding)})
            for place in self.finding.named
        ]
        points += [(self.finding.start, {"role": "origin"})] if self.finding.start else []
        return [point_feature(*point, **properties) for point, properties in points]

    def to_html(self) -> str:
        title = described(self.finding.query)
        return map_page(title, self.features(), blocks=[Text(self.to_text())], credits=self.credits)
