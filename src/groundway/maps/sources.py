"""Where a map comes from: an extract on disk, or Overpass on demand."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from groundway.core.errors import InputError, LimitError
from groundway.core.files import PathLike, readable_file, user_path
from groundway.core.geo.frame import Box
from groundway.core.progress import Progress, silent
from groundway.maps.cache import cached_store, content_hash
from groundway.maps.store import MapStore

if TYPE_CHECKING:
    from groundway.maps.scenarios.reading import Scenario

MOST_ITEMS_WITHOUT_EXTRACT = 25


class Map:
    """A street map. Make one with `open_map`."""

    def __init__(self, path: Path | None, store: MapStore | None, overpass_url: str | None) -> None:
        self.path = path
        self.store = store  # the whole extract; None when areas are fetched on demand
        self._overpass_url = overpass_url
        self.scenario: Scenario | None = None

    def changed(self, scenario: "Scenario | None") -> "Map":
        """This map with a scenario's facilities and links added or closed. The map itself stays as it is.

        Args:
            scenario: As read from its file. None, or one with no changes, changes nothing.

        Returns:
            A map that serves briefs, routes and coverage like any other. `store.notes` says what was closed.
        """
        if scenario is None or not scenario.changes:
            return self
        if self.scenario:
            raise InputError("The map already has a `scenario`. Put all the changes in one file.")
        from groundway.maps.scenarios.applying import changed_store

        changed = Map(self.path, self.store and changed_store(self.store, scenario), self._overpass_url)
        changed.scenario = scenario
        return changed

    def covering(self, box: Box, *, streets_only: bool = False) -> MapStore:
        """Internal: a store with all that this map has in `box`. `streets_only` keeps a request to Overpass small."""
        if self.store is not None:
            return self.store
        from groundway.maps.services.overpass import fetched_store

        if self.scenario is None:
            return fetched_store(box, self._overpass_url, streets_only=streets_only)
        from groundway.maps.scenarios.applying import box_of, changed_store

        corners = np.reshape([box, box_of(*self.scenario.changes, pad_m=100)], (4, 2))
        store = fetched_store(Box.around(*corners.T), self._overpass_url, streets_only=False)
        return changed_store(store, self.scenario)

    def refuse_bulk(self, count: int, items: str, *, parallel: bool = False) -> None:
        """Internal: raise if a batch of this many `items` would go to Overpass, whose public servers forbid that."""
        remedy = "Get an extract with `groundway map download NAME`, and pass it as `street_map`."
        if self.store is None and count > MOST_ITEMS_WITHOUT_EXTRACT:
            raise LimitError(
                f"More than {MOST_ITEMS_WITHOUT_EXTRACT} {items} need a map file, because public Overpass servers "
                f"forbid bulk use. {remedy}"
            )
        if self.store is None and parallel:
            raise LimitError(f"Public Overpass servers forbid parallel requests, so use one job. Or: {remedy}")

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker maps the same compiled file, so only the path travels.
        return _reopen, (self.path, self._overpass_url, self.scenario)

    def __repr__(self) -> str:
        return f"Map({str(self.path)!r})" if self.path else "Map(Overpass)"


def open_map(path: PathLike | None = None, *, overpass_url: str | None = None, progress: Progress | None = None) -> Map:
    """Open an OpenStreetMap extract, compiling it on first use.

    Args:
        path: An .osm.pbf, .osm, .osm.gz or .osm.bz2 file. With none, areas come from Overpass as they are needed.
        overpass_url: Your own Overpass interpreter, for a map with no path.
        progress: Gets a line of text now and then while the map compiles.

    Returns:
        The map that every job takes, as in `gw.route(gw.open_map("monaco.osm.pbf"), start, end)`.
    """
    if path is None:
        return Map(None, None, overpass_url)
    return Map(user_path(path).absolute(), open_store(path, progress=progress or silent), None)


def open_store(path: PathLike, *, progress: Progress = silent) -> MapStore:
    source = readable_file(path, "map")
    sha256 = content_hash(source)

    def report(step: str) -> None:
        progress(f"Compiling {source.name} (once): {step}")

    def build(target: Path) -> None:
        from groundway.maps.compiling.builder import compile_store

        report("reading")
        compile_store(source, target, {"source": source.name, "sha256": sha256}, report)

    return cached_store(sha256[:32], build)


def _reopen(path: Path | None, overpass_url: str | None, scenario: "Scenario | None") -> Map:
    return open_map(path, overpass_url=overpass_url).changed(scenario)
