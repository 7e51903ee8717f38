"""The neural network and its file. Importing this module needs torch."""

import json
import math
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from groundway.core.errors import InputError
from groundway.core.extras import require
from groundway.core.files import atomic_path, readable_file
from groundway.repair.methods.transformer.features import MASKED

torch = require("torch", extra="hf")
nn = torch.nn

FORMAT_VERSION = 1
_WIDTH, _HEADS, _LAYERS, _FREQUENCIES = 64, 4, 2, 8


class _Layer(nn.Module):  # type: ignore[misc, name-defined]
    """Self-attention whose queries and keys are rotated by each point's coordinates, then a feed-forward block."""

    def __init__(self) -> None:
        super().__init__()
        self.norm, self.project, self.merge = nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 3 * _WIDTH), _square()
        self.angles = nn.Linear(2, _WIDTH // _HEADS // 2, bias=False)
        self.feed = nn.Sequential(nn.LayerNorm(_WIDTH), _square(), nn.GELU(), _square())

    def forward(self, state: Any, xy: Any) -> Any:
        query, key, value = self.project(self.norm(state)).unflatten(-1, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        angles = math.tau * self.angles(xy)[:, None]
        mixed = nn.functional.scaled_dot_product_attention(_rotated(query, angles), _rotated(key, angles), value)
        state = state + self.merge(mixed.transpose(1, 2).flatten(2))
        return state + self.feed(state)


class TrajectoryNetwork(nn.Module):  # type: ignore[misc, name-defined]
    def __init__(self) -> None:
        super().__init__()
        self.place, self.clock = nn.Linear(2, _WIDTH), nn.Linear(2 * _FREQUENCIES, _WIDTH)
        self.masked = nn.Embedding(2, _WIDTH)
        self.layers = nn.ModuleList(_Layer() for _ in range(_LAYERS))
        self.head = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 4))
        # Untrained, the network draws the straight line; it learns departures from that.
        nn.init.zeros_(self.head[1].weight)
        nn.init.zeros_(self.head[1].bias)

    def forward(self, xy: Any, time: Any, time_known: Any) -> tuple[Any, Any, Any]:
        """For every point: its position, its time, and the logit of its being the last one of the gap."""
        is_masked = torch.zeros(xy.shape[1], dtype=torch.long)
        is_masked[MASKED] = 1
        phases = time[..., None] * (math.pi / 8) * 2.0 ** torch.arange(_FREQUENCIES)
        clock = self.clock(torch.cat([phases.sin(), phases.cos()], dim=-1)) * time_known[..., None]
        state = self.place(xy) + clock + self.masked(is_masked)
        for layer in self.layers:
            state = layer(state, xy)
        output = self.head(state)
        return xy + output[..., :2], output[..., 2], output[..., 3]


def save_network(network: TrajectoryNetwork, path: Path, regions: Sequence[str]) -> None:
    """Plain arrays, so that opening somebody else's file runs no code."""
    about = json.dumps({"format_version": FORMAT_VERSION, "regions": sorted(regions)})
    arrays = {name: weights.numpy() for name, weights in network.state_dict().items()}
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.savez(file, about=np.array(about), **arrays)


def load_network(path: Path) -> tuple[TrajectoryNetwork, frozenset[str]]:
    """The network, and the regions that it was trained on."""
    network = TrajectoryNetwork()
    try:
        with np.load(readable_file(path, "weights"), allow_pickle=False) as arrays:
            about = json.loads(str(arrays["about"]))
            if about["format_version"] != FORMAT_VERSION:
                raise ValueError("another version")
            network.load_state_dict({name: torch.from_numpy(arrays[name]) for name in arrays if name != "about"})
        return network.eval(), frozenset(about["regions"])
    except (ValueError, KeyError, TypeError, RuntimeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path} holds no transformer weights of version {FORMAT_VERSION}. "
            "Make them with: groundway bench recovery train"
        ) from error


def _square() -> Any:
    return nn.Linear(_WIDTH, _WIDTH)


def _rotated(vectors: Any, angles: Any) -> Any:
    first, second = vectors.chunk(2, dim=-1)
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([first * cos - second * sin, first * sin + second * cos], dim=-1)
