"""Where a map comes from: an extract on disk, or Overpass on demand."""

from pathlib import Path
from typing import Any

from groundway.core.errors import LimitError
from groundway.core.files import PathLike, readable_file, user_path
from groundway.core.geo.frame import Box
from groundway.core.progress import Progress, silent
from groundway.maps.cache import cached_store, content_hash
from groundway.maps.store import MapStore

MOST_ITEMS_WITHOUT_EXTRACT = 25


class Map:
    """A street map. Make one with `open_map`."""

    def __init__(self, path: Path | None, store: MapStore | None, overpass_url: str | None) -> None:
        self.path = path
        self.store = store  # the whole extract; None when areas are fetched on demand
        self._overpass_url = overpass_url

    def covering(self, box: Box, *, streets_only: bool = False) -> MapStore:
        """Internal: a store with all that this map has in `box`. `streets_only` keeps a request to Overpass small."""
        if self.store is not None:
            return self.store
        from groundway.maps.services.overpass import fetched_store

        return fetched_store(box, self._overpass_url, streets_only=streets_only)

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
        return _reopen, (self.path, self._overpass_url)

    def __repr__(self) -> str:
        return f"Map({str(self.path)!r})" if self.path else "Map(Overpass)"


def open_map(path: PathLike | None = None, *, overpass_url: str | None = None, progress: Progress | None = None) -> Map:
    """Open an OpenStreetMap extract, compiling it on first use. With no path, areas come from Overpass as needed.

    `progress` gets a line of text now and then while a map compiles.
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


def _reopen(path: Path | None, overpass_url: str | None) -> Map:
    return open_map(path, overpass_url=overpass_url)
