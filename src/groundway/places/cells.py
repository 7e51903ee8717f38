"""How much of each cell of a grid lies inside a shape."""

import json
from typing import Any

import numpy as np
import shapely

from groundway.geo.arrays import Floats


def cell_shares(shape: Any, rows: int, columns: int) -> Floats:
    """The share of each cell inside `shape`, whose x counts columns and whose y counts rows."""
    from exactextract import exact_extract
    from exactextract.feature import JSONFeatureSource
    from exactextract.raster import NumPyRasterSource

    grid = NumPyRasterSource(np.zeros((rows, columns), np.float32), 0, 0, columns, rows)
    feature = {"type": "Feature", "properties": {}, "geometry": json.loads(shapely.to_geojson(shape))}
    found = exact_extract(grid, JSONFeatureSource([feature]), ["cell_id", "coverage"])[0]["properties"]
    shares = np.zeros(rows * columns)
    shares[np.asarray(found["cell_id"], np.int64)] = found["coverage"]
    return shares.reshape(rows, columns)[::-1]  # exactextract numbers its rows from the greatest y
