"""Training by masking and recovering sub-trajectories, with the GlobalTrace paper's hyper-parameters."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from groundway.repair.method import Fixes, Gap
from groundway.repair.methods.transformer.features import CONTEXT_POINTS, MASKED, to_sequence, true_slots
from groundway.repair.methods.transformer.network import TrajectoryNetwork, nn, torch

EPOCHS = 20
LEARNING_RATE = 5e-5
_FINAL_LEARNING_RATE = 1e-6
_WEIGHT_DECAY = 1e-6
_BATCH = 16
_SPATIAL_WEIGHT, _TEMPORAL_WEIGHT, _TOKEN_WEIGHT = 2.0, 0.5, 0.5
_MAX_GRADIENT_NORM = 1.0
_HIDDEN_TIME_SHARE = 0.15  # of the known points, so that the temporal loss has something to recover


def train(
    examples: Sequence[tuple[Gap, Fixes]],
    *,
    epochs: int = EPOCHS,
    learning_rate: float = LEARNING_RATE,
    seed: int = 0,
    on_epoch: Callable[[int, float], None] = lambda epoch, loss: None,
) -> TrajectoryNetwork:
    """A network fitted to gaps and their hidden lines."""
    xy, time, truth = _tensors(examples)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        network = TrajectoryNetwork()
        optimizer = torch.optim.Adam(network.parameters(), lr=learning_rate, weight_decay=_WEIGHT_DECAY)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, T_max=epochs, eta_min=_FINAL_LEARNING_RATE)
        for epoch in range(1, epochs + 1):
            losses = []
            for rows in torch.randperm(len(xy)).split(_BATCH):
                loss = _loss(network, xy[rows], time[rows], truth[rows])
                optimizer.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(network.parameters(), _MAX_GRADIENT_NORM)
                optimizer.step()
                losses.append(loss.item())
            schedule.step()
            on_epoch(epoch, float(np.mean(losses)))
    network.eval()
    return network


def _tensors(examples: Sequence[tuple[Gap, Fixes]]) -> list[Any]:
    rows = []
    for gap, hidden in examples:
        sequence = to_sequence(gap)
        rows.append((sequence.xy, sequence.time, true_slots(sequence, hidden)))
    return [torch.tensor(np.array(column), dtype=torch.float32) for column in zip(*rows, strict=True)]


def _loss(network: TrajectoryNetwork, xy: Any, time: Any, truth: Any) -> Any:
    time_hidden = torch.rand(time.shape) < _HIDDEN_TIME_SHARE
    time_hidden[:, MASKED] = False
    time_hidden[:, CONTEXT_POINTS // 2] = True  # never none
    places, times, last_logits = network(xy, time, (~time_hidden).float())
    is_last = torch.zeros_like(last_logits[:, MASKED])
    is_last[:, -1] = 1
    # Distances, not their squares: the few loops whose ends nearly meet would otherwise be all that is learnt.
    spatial = torch.linalg.vector_norm(places[:, MASKED] - truth, dim=-1).mean()
    temporal = (times - time)[time_hidden].abs().mean()
    token = nn.functional.binary_cross_entropy_with_logits(last_logits[:, MASKED], is_last)
    return _SPATIAL_WEIGHT * spatial + _TEMPORAL_WEIGHT * temporal + _TOKEN_WEIGHT * token
