"""The user's own points or rasters, such as street-scene scores, summed up over a catchment as estimates."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from groundway.core.errors import InputError
from groundway.core.files import PathLike, user_path
from groundway.core.geo.arrays import Floats
from groundway.maps.rasters import is_url, open_raster, read_cells, short_name
from groundway.places.overlays.layer_points import POINT_SUFFIXES, load_points

STATISTICS = ("mean", "median", "sum", "min", "max", "count")
_NAME = re.compile(r"\w[\w -]{0,39}")
_SPEC_OPTION = re.compile(r",(column|statistic)=([^,]*)$")


@dataclass(frozen=True)
class Layer:
    """Your own data, to be summed up over a brief's area, as in `Layer("greenery", "scenes.csv", column="green")`.

    Attributes:
        name: What it is called under the brief's `estimates`.
        source: A raster's file or URL, or a file of points. Cells are weighted by their share inside the area.
        column: The points' numbers. By default the one that has the layer's name, or their only one.
        statistic: "mean", "median", "sum", "min", "max" or "count".
    """

    name: str
    source: PathLike
    column: str | None = None
    statistic: str = "mean"

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name):
            raise InputError(f"{self.name!r} can't name a layer. Use up to 40 letters, digits, spaces, - and _.")
        if self.statistic not in STATISTICS:
            raise InputError(f"Unknown statistic {self.statistic!r}. Choose one of: {', '.join(STATISTICS)}.")
        if not is_url(os.fspath(self.source)):  # workers may run in another folder
            object.__setattr__(self, "source", user_path(self.source).absolute())
        if self.column and not _has_points(self):
            raise InputError(f"The layer {self.name} is read as a raster, which has no columns. Leave the column out.")


def parse_layer(spec: str) -> Layer:
    """From NAME=SOURCE[,column=COLUMN][,statistic=STATISTIC]."""
    name, _, source = spec.partition("=")
    options = {}
    while option := _SPEC_OPTION.search(source):
        options[option[1]], source = option[2], source[: option.start()]
    if not source:
        raise InputError(f"{spec!r} is not a layer. Write NAME=FILE, then ,column=C or ,statistic=S if needed.")
    return Layer(name.strip(), source, **options)


def check_layer(layer: Layer) -> None:
    if _has_points(layer):
        _points(layer)
        return
    with open_raster(os.fspath(layer.source)):
        pass


def estimate(layer: Layer, area: Any) -> dict[str, Any]:
    """The brief's entry for an area in degrees. The value is null where the layer has nothing to say."""
    weights: Floats
    location = os.fspath(layer.source)
    if _has_points(layer):
        points = _points(layer)
        values = points.values_in(area)
        weights, covered = np.ones(len(values)), points.extent_meets(area)
    else:
        values, weights, _ = read_cells(location, area)
        covered = False
    known = np.isfinite(values)
    # No points is a true zero only where the layer has data around; otherwise nobody looked here.
    is_zero = covered and not len(values) and layer.statistic in ("sum", "count")
    value = _statistic(layer.statistic, values[known], weights[known]) if known.any() else 0 if is_zero else None
    return {"value": value, "statistic": layer.statistic, "count": int(known.sum()), "source": short_name(location)}


def _has_points(layer: Layer) -> bool:
    location = os.fspath(layer.source)
    return not is_url(location) and Path(location).suffix.lower() in POINT_SUFFIXES


def _points(layer: Layer) -> Any:
    return load_points(Path(layer.source), layer.column, layer.name, counting=layer.statistic == "count")


def _statistic(name: str, values: Floats, weights: Floats) -> float:
    order = np.argsort(values, kind="stable")
    values, weights = values[order], weights[order]
    middle = [np.searchsorted(weights.cumsum(), weights.sum() / 2, side=side) for side in ("left", "right")]
    value = {
        "mean": values @ weights / weights.sum(),
        "median": values[np.minimum(middle, len(values) - 1)].mean(),
        "sum": values @ weights,
        "min": values[0],
        "max": values[-1],
        "count": len(values),
    }[name]
    rounded = float(round(value)) if abs(value) >= 1e4 else float(f"{value:.4g}")
    return int(rounded) if rounded.is_integer() else rounded
