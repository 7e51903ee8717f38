import numpy as np
import pytest
import shapely

from groundway.core.geo.overlaps import shares_inside


@pytest.mark.parametrize("on_grid", [False, True], ids=["anywhere", "with shared sides and corners"])
def test_shares_agree_with_clipping(on_grid):
    random = np.random.default_rng(0)

    def blob(count, spread, size):
        xy = random.uniform(-spread, spread, (count, 2)) + random.uniform(-50, 50, 2)
        if on_grid:
            return shapely.union_all(shapely.box(*xy.round().T, *(xy.round() + size).T))
        return shapely.union_all(shapely.buffer(shapely.points(xy), size / 2, quad_segs=2))

    area, shapes = blob(200, 60, 9), np.array([blob(6, 6, 5) for _ in range(300)])
    shapes[0] = shapely.GeometryCollection([shapes[0], shapely.LineString([(0, 0), (9, 9)])])
    expected = shapely.area(shapely.intersection(shapes, area)) / shapely.area(shapes)
    assert shares_inside(shapes, area) == pytest.approx(expected, abs=1e-6)
    assert ((shares_inside(shapes, area) > 0) == (expected > 1e-7)).all()
    assert not len(shares_inside(shapes[:0], area))
