import numpy as np
import pytest
import shapely

from groundway.places.catchments.clusters import Grid, find_clusters
from groundway.places.catchments.moran import local_moran

from helpers.osm import Sketch
from helpers.places import audited, brief_at


def test_local_moran_agrees_with_its_definition():
    random = np.random.default_rng(1)
    rows, columns = np.indices((9, 8))
    grid, used = random.normal(size=(9, 8)) + 3 * (rows + columns < 5), (rows - 4) ** 2 + (columns - 3) ** 2 < 22
    cells, z = np.argwhere(used), (grid[used] - grid[used].mean()) / grid[used].std()
    touching = np.abs(cells[:, None] - cells).max(axis=2) == 1
    lag = touching @ z / touching.sum(axis=1)
    ours = local_moran(grid, used, permutations=9999, seed=1)
    assert ours.local == pytest.approx((len(z) - 1) * z * lag / (z @ z))
    assert ours.overall == pytest.approx(z @ lag / (z @ z))
    assert np.array_equal(ours.high, z > 0) and np.array_equal(ours.among_high, lag > 0)
    for cell in range(0, len(z), 3):
        shuffled = random.permuted(np.tile(np.delete(z, cell), (5000, 1)), axis=1)
        above = (shuffled[:, : touching[cell].sum()].mean(axis=1) >= lag[cell]).mean()
        assert ours.p_value[cell] == pytest.approx(min(above, 1 - above), abs=0.025)


def test_random_points_give_no_hot_spots():
    grid, random = Grid.over(shapely.Point(0, 0).buffer(600)), np.random.default_rng(0)
    scatters = (random.uniform(-600, 600, (count, 2)) for count in (30, 100, 300, 1000) * 10)
    layers = (grid.density(xy[np.hypot(*xy.T) < 599]) for xy in scatters)
    assert sum(find_clusters(grid, values, seed=0).hot.any() for values in layers) <= 1


def test_empty_cells_among_empty_cells_are_no_finding():
    grid = np.zeros((20, 20))
    grid[3, 3] = 1
    moran = local_moran(grid, np.ones((20, 20), bool), permutations=999, seed=0)
    assert moran.p_value.reshape(20, 20)[10:, 10:].min() > 0.9


def test_a_building_is_shared_among_the_cells_under_it():
    grid = Grid.over(shapely.box(0, 0, 99, 99) | shapely.box(0, 0, 100, 50))
    covered = grid.coverage(np.array([[25.0, 0, 100, 25]]), np.array([75 * 25]))
    assert covered[:2, :2] == pytest.approx(np.array([[0.25, 0.5], [0, 0]]), abs=1e-6)


def test_a_shopping_corner_is_found_in_its_direction_and_the_seed_fixes_it(tmp_path):
    sketch = Sketch().grid(count=15, block_m=50)
    for x in range(455, 600, 15):
        for y in range(160, 300, 30):
            sketch.node((x, y), shop="clothes")
    first, again, other = (brief_at(sketch, tmp_path, 350, 400, distance_m=500, seed=seed) for seed in (7, 7, 8))
    layer = first.to_dict()["clusters"]["layers"]["destinations"]
    assert layer["hot_direction"] == "southeast" and layer["hot_distance_m"] == pytest.approx(247, abs=25)
    assert layer["morans_i"] > 0.3 and 4 <= layer["hot_cells"] <= 9
    assert sum(cell["kind"] == "hot" for cell in audited(first, "cluster")) == layer["hot_cells"]
    assert first.to_json() == again.to_json() and other.to_dict()["clusters"]["seed"] == 8
