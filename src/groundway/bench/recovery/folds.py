"""Training the transformer so that no region is scored by a network that has seen it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from groundway.bench.recovery.building.masks import GAP_LENGTHS_M, draw_mask, seeded
from groundway.bench.recovery.building.splits import assign_regions
from groundway.bench.recovery.cases import Case, hide, read_trace
from groundway.core.errors import InputError
from groundway.core.progress import Progress, silent
from groundway.repair.method import Fixes, Gap
from groundway.repair.methods.transformer.method import Transformer
from groundway.repair.methods.transformer.network import save_network
from groundway.repair.methods.transformer.training import train


def train_folds(
    cases: Sequence[Case],
    folder: Path,
    *,
    folds: int | None,
    examples: int,
    epochs: int,
    learning_rate: float,
    seed: int = 0,
    progress: Progress = silent,
) -> list[Path]:
    """One file of weights for each fold of regions left out; with no folds, one for the `train` split or all cases."""
    paths = []
    for name, taught in _training_sets(cases, folds, seed).items():

        def report(epoch: int, loss: float, name: str = name) -> None:
            progress(f"{name}: epoch {epoch} of {epochs}, loss {loss:.4f}")

        gaps = _examples(taught, examples, seed)
        network = train(gaps, epochs=epochs, learning_rate=learning_rate, seed=seed, on_epoch=report)
        paths.append(folder / f"{name}.npz")
        save_network(network, paths[-1], sorted({case.region for case in taught}))
    return paths


def held_out_transformer(weights: Path | None, region: str) -> Transformer:
    """From one file of weights or a folder of them, the first network that wasn't trained on `region`."""
    if weights is None:
        raise InputError("The method transformer needs `weights`. Make them with: groundway bench recovery train")
    for path in sorted(weights.glob("*.npz")) if weights.is_dir() else [weights]:
        method = _loaded(path, path.stat().st_mtime_ns if path.exists() else 0)
        if region not in method.trained_regions:
            return method
    raise InputError(f"{weights} holds no network that wasn't trained on {region}. Use `split` test, or train `folds`.")


@lru_cache(maxsize=16)
def _loaded(path: Path, modified_ns: int) -> Transformer:
    return Transformer(path)


def _training_sets(cases: Sequence[Case], folds: int | None, seed: int) -> dict[str, list[Case]]:
    if folds is None:
        return {"transformer": [case for case in cases if case.row.split in (None, "train")]}
    activities: dict[str, Counter[str]] = defaultdict(Counter)
    for case in cases:
        activities[case.region][case.row.activity] += 1
    if len(activities) < folds:
        raise InputError(f"{len(activities)} regions can't make {folds} folds. Ask for fewer, or add regions.")
    shares = {f"fold-{number}": 1 / folds for number in range(1, folds + 1)}
    fold_of = assign_regions(activities, shares, seed)
    return {name: [case for case in cases if fold_of[case.region] != name] for name in shares}


def _examples(cases: Sequence[Case], count: int, seed: int) -> list[tuple[Gap, Fixes]]:
    """About `count` fresh gaps, spread evenly over the traces and the two sizes."""
    traces, examples = {case.trace_path: case for case in cases}, []
    for path, case in traces.items():
        trace, random = read_trace(path), seeded(seed, f"{case.region}/{case.row.trace}")
        for size in list(GAP_LENGTHS_M) * max(1, round(count / len(traces) / len(GAP_LENGTHS_M))):
            if mask := draw_mask(trace, size, random):
                examples.append(hide(trace, mask[0], mask[1], case.row.activity))
    if not examples:
        raise InputError("There is no trace to train on. The set needs a train split, with traces over 400 m.")
    return examples
