import json
from pathlib import Path

import numpy as np
import pytest

from groundway.bench.recovery.cases import Selection, read_cases
from groundway.bench.recovery.folds import held_out_transformer, train_folds
from groundway.bench.recovery.running import Solver
from groundway.core.errors import InputError
from groundway.repair.method import Fixes, Gap
from groundway.repair.methods.registry import get_method
from groundway.repair.methods.transformer.network import save_network
from groundway.repair.methods.transformer.training import train

from helpers.osm import Sketch
from helpers.planning import write_region


@pytest.fixture(scope="module")
def two_regions(tmp_path_factory):
    root = tmp_path_factory.mktemp("set")
    write_region(root / "alpha", Sketch().grid(), traces=1)
    write_region(root / "beta", Sketch(-33.9, 151.2).grid(), traces=1)
    return root


def test_it_learns_a_corner_in_one_region_and_draws_it_in_another(two_regions, tmp_path):
    taught, unseen = read_cases(two_regions)
    save_network(train([taught.split_trace()], epochs=150, learning_rate=3e-3), tmp_path / "corner.npz", ["alpha"])
    assert Solver("linear")(unseen)["scores"]["dense_pot"] < 20
    assert Solver("transformer", options={"weights": tmp_path})(unseen)["scores"]["dense_pot"] > 80


def test_no_region_is_scored_by_a_network_that_saw_it(cli, two_regions, tmp_path):
    options = ["--examples", 4, "--epochs", 1]
    assert cli("bench", "recovery", "train", two_regions, "--folds", 2, *options, "-o", tmp_path / "folds").code == 0
    assert held_out_transformer(tmp_path / "folds", "alpha").trained_regions == {"beta"}
    assert held_out_transformer(tmp_path / "folds", "beta").trained_regions == {"alpha"}
    cli("bench", "recovery", "train", two_regions, *options, "-o", tmp_path / "all")
    scoring = ["--method", "transformer", "--weights", tmp_path / "all", "-o", tmp_path / "run.jsonl"]
    assert "wasn't trained on alpha" in cli("bench", "recovery", "run", two_regions, *scoring).err


def test_a_set_with_splits_trains_on_its_train_split_alone(tmp_path):
    for name in ("train", "test"):
        listing = write_region(tmp_path / name, Sketch().grid(2), traces=1) / "cases.jsonl"
        listing.write_text(json.dumps(json.loads(listing.read_text()) | {"split": name}))
    paths = train_folds(read_cases(tmp_path), tmp_path, folds=None, examples=2, epochs=1, learning_rate=1e-4)
    assert held_out_transformer(paths[0], "test").trained_regions == {"train"}


def test_weights_of_the_first_version_fill_a_gap_between_two_untimed_points(two_regions):
    gap = read_cases(two_regions, Selection(only="alpha"))[0].split_trace()[0]
    ends = [Fixes(*np.array([[*point, np.nan]]).T) for point in (gap.start, gap.end)]
    method = get_method("transformer", weights=Path(__file__).parent / "samples" / "weights-v1.npz")
    assert method(Gap("walking", *ends), None).candidates[0].length_m == pytest.approx(gap.straight_m, rel=0.2)


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short", b"just text"])
def test_a_file_that_is_not_weights_is_named(tmp_path, content):
    (tmp_path / "weights.npz").write_bytes(content)
    with pytest.raises(InputError, match="holds no transformer weights"):
        get_method("transformer", weights=tmp_path / "weights.npz")
