"""A page for each case, with the truth and every run's path, and an index of those pages."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from groundway.bench.recovery.cases import map_of
from groundway.bench.recovery.records import Record
from groundway.core.geo.frame import Box
from groundway.core.geo.geojson import line_feature
from groundway.maps.basemap import basemap
from groundway.render.blocks import Block, Heading, Table, Text, cell_text
from groundway.render.markup import escape
from groundway.render.pages import map_page, report_page

_PAD_M = 400.0
_MOST_FEATURES = 3_000


def case_page(records: Mapping[str, Record], map_path: Path | None) -> str:
    """`records` are one case's, by run. The first run's path is drawn as inferred, the rest as alternatives."""
    first = next(iter(records.values()))
    features = [_line(first.truth, "truth", "The hidden points")]
    blocks: list[Block] = [
        Text(f"{first.activity.capitalize()}, {first.gap} gap, {first.world_region}."),
        Table(["Method", "Dense PoT"], [[label, record.scores.dense_pot] for label, record in records.items()]),
    ]
    for label, record in records.items():
        role = "open" if not record.path else "inferred" if record is first else "alternative"
        path = record.path or [first.truth[0], first.truth[-1]]
        features.append(_line(path, role, f"{label}: {record.scores.dense_pot:.0f}"))
        blocks += [Heading(label, level=3), Text(f"{record.status.capitalize()}: {record.reason}")]
    box = Box.around([lat for lat, _ in first.truth], [lon for _, lon in first.truth], _PAD_M)
    streets = basemap(map_of(map_path).covering(box), box, max_features=_MOST_FEATURES) if map_path else []
    return map_page(first.id, features, basemap=streets, blocks=blocks)


def index_page(file_names: Mapping[str, str], scores: Table) -> str:
    """`scores` has a case's id at the start of each row, which becomes a link."""
    page = report_page("Dense PoT and a map of each case", [scores])
    for row in scores.rows:
        # Blocks hold plain text only, so the links are put in afterwards.
        shown, target = escape(cell_text(row[0])), escape(file_names[str(row[0])])
        page = page.replace(f"<tr><td>{shown}</td>", f'<tr><td><a href="{target}">{shown}</a></td>', 1)
    return page


def _line(points: Sequence[tuple[float, float]], role: str, label: str) -> dict[str, Any]:
    return line_feature([lat for lat, _ in points], [lon for _, lon in points], role=role, label=label)
