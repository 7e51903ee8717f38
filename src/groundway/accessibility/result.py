"""The result of a coverage study."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from groundway.accessibility import report
from groundway.accessibility.drawing import Drawing
from groundway.accessibility.figures import Homes, NeedCoverage, Site
from groundway.accessibility.needs import ALL
from groundway.accessibility.page import Tab, council_page
from groundway.core.csv_files import csv_text
from groundway.core.files import PathLike, write_atomically
from groundway.core.geo.geojson import Feature, feature, point_feature
from groundway.graph.walkers import Walker
from groundway.places.briefs.outputs import Report
from groundway.places.briefs.report import warning_blocks
from groundway.render.blocks import Block, Heading, Text
from groundway.render.geopackage import write_geopackage

FORMAT_VERSION = 1
SUFFIXES = (".html", ".csv", ".gpkg", ".geojson", ".json", ".md", ".txt")


@dataclass(frozen=True)
class Coverage(Report):
    """Who can walk to what. Amounts are residents or, where `residents` is None, metres of street.

    Attributes:
        needs: By the name that each was asked for under.
        together: For those who can reach every one of the needs.
        sites: The user's candidate sites, each on its own, the best first.
        suggested: Sites in the order in which they were chosen. Each one's gain is on top of those before it.
        scenario: The name of the file of changes.
        notes: What a reader should know before relying on the figures.
        homes: Each point that was counted, with its walks, for analyses of your own.
    """

    minutes: float
    walker: Walker
    residents: int | None
    needs: Mapping[str, NeedCoverage]
    together: NeedCoverage
    sites: tuple[Site, ...]
    suggested: tuple[Site, ...]
    scenario: str | None
    notes: tuple[str, ...]
    credits: tuple[str, ...]
    map_date: str | None
    homes: Homes = field(compare=False, repr=False)
    _drawing: Drawing = field(compare=False, repr=False)
    _files: tuple[PathLike | None, ...] = field(compare=False, repr=False)

    @property
    def title(self) -> str:
        return f"Within {self.minutes:g} minutes {self.walker.manner}"

    def to_dict(self) -> dict[str, Any]:
        heights = self.walker.heights and self.walker.heights.name
        return {
            "format_version": FORMAT_VERSION,
            "minutes": self.minutes,
            "walker": {"name": self.walker.name, "speed_m_min": self.walker.speed_m_min, "elevation": heights},
            "scenario": self.scenario,
            "unit": "street_m" if self.residents is None else "residents",
            "residents": self.residents,
            "street_length_m": self.together.tally.total if self.residents is None else None,
            "needs": {name: need.to_dict() for name, need in self.needs.items()},
            ALL: self.together.to_dict(),
            "sites": [*map(asdict, self.sites)],
            "suggested": [*map(asdict, self.suggested)],
            "notes": list(self.notes),
            "data": {"map_date": self.map_date, "credits": list(self.credits)},
        }

    def to_csv(self) -> str:
        """A row for each need, in the whole town (with no district) and in each district."""
        unit = "street_m" if self.residents is None else "residents"
        rows = [
            [name, district, self.minutes, tally.total, *tally.to_dict().values()]
            for name, need in self._shown().items()
            for district, tally in ((None, need.tally), *need.districts)
        ]
        return csv_text([["need", "district", "minutes", unit, *self.together.tally.to_dict()], *rows])

    def features(self) -> list[Feature]:
        """Streets in short stretches, then facilities, sites and districts.

        A street has `minutes_NEED` and `status_NEED` for each need, and `minutes` and `status` for all together.
        With a scenario it also has `minutes_NEED_before`.
        """
        return [*self._drawing.streets(), *self._marks(), *self._drawing.districts()]

    def bands(self, need: str) -> list[Feature]:
        """A few features to draw for one need: all the streets of each band of minutes, then its providers."""
        providers = (each for each in self._drawing.facilities() if each["properties"]["need"] == need)
        return [*self._drawing.band_lines(need)] + [
            feature(each["geometry"], role="poi", label=each["properties"]["name"] or self.needs[need].singular)
            for each in providers
            if each["properties"]["change"] != "closed"
        ]

    def to_html(self) -> str:
        """One page that needs no network: streets coloured by minutes, with a switch for each need."""
        is_people, shown = self.residents is not None, self._shown()
        tabs = {
            name: Tab(
                need.plural, [report.headline(need, self.minutes, is_people)], report.detail_blocks(need, is_people)
            )
            for name, need in shown.items()
        }
        middle: list[Block] = [report.needs_chart([*shown.values()], self.minutes)]
        middle += [report.needs_table([*shown.values()], is_people), *self._site_blocks()]
        return council_page(self.title, self._drawing, self._marks(), tabs, middle, self._last_blocks())

    def _inputs(self) -> list[PathLike | None]:
        return list(self._files)

    def _writers(self) -> Mapping[str, Callable[[Path], None]]:
        metadata = {"coverage": json.dumps(self.to_dict()), "credits": "; ".join(self.credits)}
        return {
            **super()._writers(),
            ".csv": lambda path: write_atomically(path, self.to_csv()),
            ".gpkg": lambda path: write_geopackage(path, self.features(), metadata, self.map_date),
        }

    def _shown(self) -> dict[str, NeedCoverage]:
        return {**self.needs, ALL: self.together} if len(self.needs) > 1 else dict(self.needs)

    def blocks(self) -> list[Block]:
        is_people, shown = self.residents is not None, [*self._shown().values()]
        return [
            *(report.headline(need, self.minutes, is_people) for need in shown[:-1] if need.providers == 0),
            report.headline(shown[-1], self.minutes, is_people),
            report.needs_table(shown, is_people),
            *self._site_blocks(),
            *report.detail_blocks(shown[-1], is_people),
            *self._last_blocks(),
        ]

    def _site_blocks(self) -> list[Block]:
        is_people = self.residents is not None
        return [
            *report.site_blocks("Your sites, each on its own", self.sites, is_people),
            *report.site_blocks("Suggested sites, each on top of those before", self.suggested, is_people),
        ]

    def _last_blocks(self) -> list[Block]:
        heights, changes = self.walker.heights, f", changed by {self.scenario}" if self.scenario else ""
        method = f"Walks follow mapped ways at {self.walker.speed_m_min:g} m a minute"
        method += f" on the flat, with slopes from {heights.name}." if heights else ", as if all were flat."
        sources = f"Map: {self.credits[0]}, {self.map_date or 'date unknown'}{changes}."
        return [
            *warning_blocks(self.notes, "Notes"),
            Heading("Sources"),
            Text(" ".join([method, sources, *(f"{credit}." for credit in self.credits[1:])])),
        ]

    def _marks(self) -> list[Feature]:
        return [*self._drawing.facilities()] + [
            point_feature(site.lat, site.lon, role=role, name=site.name, rank=rank, gained=site.gained)
            for role, sites in (("site", self.sites), ("suggested", self.suggested))
            for rank, site in enumerate(sites, 1)
        ]
