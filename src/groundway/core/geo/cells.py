"""How much of each cell of a grid lies inside a shape."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from exactextract import exact_extract
from exactextract.feature import JSONFeature, JSONFeatureSource
from exactextract.raster import NumPyRasterSource

from groundway.core.geo.arrays import Floats


class _Shape(JSONFeature):  # type: ignore[misc]
    """Handed over as WKB, which spares a district's footprints a round trip through JSON."""

    def __init__(self, shape: Any) -> None:
        super().__init__()
        self._wkb: bytes = shapely.to_wkb(shape)

    def geometry(self) -> bytes:
        return self._wkb


class _Shapes(JSONFeatureSource):  # type: ignore[misc]
    def __iter__(self) -> Iterator[_Shape]:
        yield from self.src


def cell_shares(shape: Any, rows: int, columns: int) -> Floats:
    """The share of each cell inside `shape`, whose x counts columns and whose y counts rows."""
    grid = NumPyRasterSource(np.zeros((rows, columns), np.float32), 0, 0, columns, rows)
    found = exact_extract(grid, _Shapes([_Shape(shape)]), ["cell_id", "coverage"])[0]["properties"]
    shares = np.zeros(rows * columns)
    shares[np.asarray(found["cell_id"], np.int64)] = found["coverage"]
    return shares.reshape(rows, columns)[::-1]  # exactextract numbers its rows from the greatest y
