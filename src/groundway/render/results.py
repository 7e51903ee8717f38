"""The shape that every result on a map shares."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from groundway.core.extras import require
from groundway.core.files import PathLike, check_output, user_path, write_atomically


class Result(ABC):
    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The result as plain JSON values."""

    @abstractmethod
    def to_text(self) -> str:
        """The result for a person to read."""

    @abstractmethod
    def features(self) -> list[dict[str, Any]]:
        """GeoJSON features to draw, each with a `role`."""

    @abstractmethod
    def to_html(self) -> str:
        """A map page that needs no network."""

    def to_geojson(self) -> dict[str, Any]:
        """The features as one GeoJSON FeatureCollection."""
        return {"type": "FeatureCollection", "features": self.features()}

    def to_geodataframe(self) -> Any:
        """The features as a GeoDataFrame, one a row. It needs the `tables` extra."""
        return require("geopandas", extra="tables").GeoDataFrame.from_features(self.features(), crs="EPSG:4326")

    def write(self, path: PathLike) -> None:
        """Save the result, whole or not at all, in the format that the suffix names. No input is overwritten."""
        path, writers = user_path(path), self._writers()
        check_output(path, writers, self._inputs())
        writers[path.suffix.lower()](path)

    def _inputs(self) -> list[PathLike | None]:
        """The files that it was made from."""
        return []

    def _writers(self) -> Mapping[str, Callable[[Path], None]]:
        """By suffix. A result with formats of its own adds to these."""
        return {
            ".json": lambda path: write_atomically(path, json.dumps(self.to_dict(), allow_nan=False)),
            ".geojson": lambda path: write_atomically(path, json.dumps(self.to_geojson(), allow_nan=False)),
            ".html": lambda path: write_atomically(path, self.to_html()),
        }

    def _repr_html_(self) -> str:
        from groundway.render.pages import notebook_html

        return notebook_html(self.to_html())
