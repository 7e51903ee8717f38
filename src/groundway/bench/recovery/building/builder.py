"""A GlobalTrace-style set: filtered traces, a small and a large gap in each, and splits by region."""

import math
import re
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import numpy as np

from groundway.bench.recovery.building.activities import label_activity
from groundway.bench.recovery.building.masks import GAP_LENGTHS_M, draw_mask, seeded
from groundway.bench.recovery.building.recordings import Found, longest_unbroken
from groundway.bench.recovery.building.splits import SPLIT_SHARES, assign_regions
from groundway.bench.recovery.cases import CASES_FILE, MAP_FILE, recorded_on
from groundway.bench.recovery.world_regions import world_region
from groundway.core.errors import InputError
from groundway.core.geo.sphere import steps_m
from groundway.core.json_files import to_lines
from groundway.models.chat import ChatModel
from groundway.render.blocks import Block, Cell, Table, Text
from groundway.repair.method import Fixes

_DUPLICATE_SHARE = 0.5  # of a trace's positions that an earlier trace holds too
_KEY_THINNING = 4


@dataclass(frozen=True)
class Rules:
    """The defaults are the paper's. With no `since`, any date will do."""

    since: date | None = date(2024, 1, 1)
    min_length_m: float = 500.0
    max_length_m: float = 30_000.0
    seed: int = 0


def build_set(
    recordings: Iterable[Found], output: Path, rules: Rules, *, model: ChatModel | None = None
) -> list[Block]:
    """Write the set into a new folder, whole or not at all, and describe it."""
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output} already exists. Name a new or empty `output` folder.")
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".part-", dir=output.parent) as scratch:
        draft = _Draft(Path(scratch) / "set", rules, model)
        for found in recordings:
            draft.add(found)
        if not draft.cases:
            raise InputError(f"No recording makes a case ({draft.dropped_text}). See `any_date` and `min_length`.")
        draft.write_cases()
        draft.folder.replace(output)
    return [_counts(draft.cases), Text(f"Left out: {draft.dropped_text}.")]


@dataclass
class _Draft:
    folder: Path
    rules: Rules
    model: ChatModel | None
    cases: dict[str, list[dict[str, Any]]] = field(default_factory=lambda: defaultdict(list))
    dropped: Counter[str] = field(default_factory=Counter)
    positions: set[int] = field(default_factory=set)

    @property
    def dropped_text(self) -> str:
        return ", ".join(f"{count} {why}" for why, count in self.dropped.most_common()) or "none"

    def add(self, found: Found) -> None:
        fixes = _as_stored(longest_unbroken(found))
        if why := self._why_not(fixes):
            self.dropped[why] += 1
            return
        region = _file_name(found.region)
        name = self._free_name(region, _file_name(found.name))
        masks = {
            size: draw_mask(fixes, size, seeded(self.rules.seed, f"{region}/{name}/{size}")) for size in GAP_LENGTHS_M
        }
        if not any(masks.values()):
            self.dropped["with no room for a gap"] += 1
            return
        self.positions |= _position_keys(fixes)
        self._write_trace(found, fixes, self.folder / region / "traces" / f"{name}.csv")
        activity, labelled_by = label_activity(found, fixes, self.model)
        about = {"format_version": 1, "trace": f"traces/{name}.csv", "source": found.source, "activity": activity}
        about |= {"activity_from": labelled_by, "world_region": world_region(fixes.lat[0], fixes.lon[0])}
        for size, mask in masks.items():
            if mask:
                gap = {"gap": size, "start": mask[0], "end": mask[1], "masked_length_m": round(mask[2])}
                self.cases[region].append({"id": f"{region}/{name}/{size}", **about, **gap})

    def write_cases(self) -> None:
        strata = {
            region: Counter(case[key] for case in cases for key in ("activity", "world_region"))
            for region, cases in self.cases.items()
        }
        for region, split in assign_regions(strata, SPLIT_SHARES, self.rules.seed).items():
            for case in self.cases[region]:
                case["split"] = split
            (self.folder / region / CASES_FILE).write_text(to_lines(self.cases[region]))

    def _why_not(self, fixes: Fixes) -> str | None:
        length_m, day, keys = steps_m(fixes.lat, fixes.lon).sum(), recorded_on(fixes), _position_keys(fixes)
        if length_m < self.rules.min_length_m:
            return "too short"
        if length_m > self.rules.max_length_m:
            return "too long"
        if self.rules.since and (day is None or day < self.rules.since):
            return "too old" if day else "undated"
        return "duplicated" if len(keys & self.positions) > _DUPLICATE_SHARE * len(keys) else None

    def _free_name(self, region: str, wanted: str) -> str:
        name, number = wanted, 1
        while (self.folder / region / "traces" / f"{name}.csv").exists():
            number += 1
            name = f"{wanted}-{number}"
        return name

    def _write_trace(self, found: Found, fixes: Fixes, path: Path) -> None:
        if not path.parent.exists():
            path.parent.mkdir(parents=True)
            if found.map_path:
                shutil.copyfile(found.map_path, path.parent.parent / MAP_FILE)
        is_timed = np.isfinite(fixes.time_s).all()
        lines = ["time,lat,lon" if is_timed else "lat,lon"]
        for time_s, lat, lon in zip(fixes.time_s.tolist(), fixes.lat, fixes.lon, strict=True):
            lines.append(f"{_stamp(time_s) + ',' if is_timed else ''}{lat:.7f},{lon:.7f}")
        path.write_text("\n".join(lines) + "\n")


def _as_stored(fixes: Fixes) -> Fixes:
    """With rising times or none, so that the rows read back in the order that the cases count them."""
    time_s = fixes.time_s.round(3)
    if not np.isfinite(time_s).all() or np.ptp(time_s) == 0:
        return Fixes(fixes.lat, fixes.lon, np.full(len(time_s), math.nan))
    kept = np.diff(time_s, prepend=-math.inf) > 0
    return Fixes(fixes.lat[kept], fixes.lon[kept], time_s[kept])


def _position_keys(fixes: Fixes) -> set[int]:
    """Positions to about 10 cm, which a copy shares, even trimmed or thinned, and another trip on that road doesn't."""
    keys = np.rint(fixes.lat * 1e6).astype(np.int64) * 1_000_000_007 + np.rint(fixes.lon * 1e6).astype(np.int64)
    # Keeping some keys by their value saves memory, and keeps the same ones of every copy.
    return set(keys[keys % _KEY_THINNING == 0].tolist())


def _stamp(time_s: float) -> str:
    return datetime.fromtimestamp(time_s, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _file_name(text: str) -> str:
    return re.sub(r"[^\w-]+", "-", text).strip("-")[:60] or "unnamed"


def _counts(regions: dict[str, list[dict[str, Any]]]) -> Table:
    cases = [case for listed in regions.values() for case in listed]
    rows: list[list[Cell]] = []
    for key in ("activity", "world_region"):
        for label in sorted({case[key] for case in cases}):
            counts = Counter(case["split"] for case in cases if case[key] == label)
            rows.append([label, *(counts[split] for split in SPLIT_SHARES), counts.total()])
    return Table(["Cases", *SPLIT_SHARES, "all"], rows)
