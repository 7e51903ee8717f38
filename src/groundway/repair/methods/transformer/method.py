"""The `transformer` baseline. It reads the track only, never the map."""

import os
from pathlib import Path

import numpy as np

from groundway.core.errors import InputError
from groundway.core.files import PathLike
from groundway.maps.sources import Map
from groundway.repair.method import Candidate, Gap, Recovery
from groundway.repair.methods.linear import joined
from groundway.repair.methods.transformer.features import MASKED, to_sequence
from groundway.repair.methods.transformer.network import load_network, torch


class Transformer:
    def __init__(self, weights: PathLike | None = None) -> None:
        path = weights or os.environ.get("GROUNDWAY_TRANSFORMER")
        if not path:
            raise InputError(
                "The method transformer needs weights. Train them with `groundway bench recovery train`, "
                "then set GROUNDWAY_TRANSFORMER to the file."
            )
        self._network, self.trained_regions = load_network(Path(path))

    def __call__(self, gap: Gap, street_map: Map, /) -> Recovery:
        sequence = to_sequence(gap)
        xy, time = (torch.tensor(values[None], dtype=torch.float32) for values in (sequence.xy, sequence.time))
        with torch.no_grad():
            places = self._network(xy, time, torch.ones_like(time))[0][0, MASKED].numpy().astype(float)
        points = np.column_stack(sequence.frame.to_lat_lon(places * sequence.scale_m))
        return Recovery((Candidate(*joined(gap, points), "model"),), "drawn by the transformer, without the map")
