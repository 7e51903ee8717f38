"""The method's numbers. `benchmarks/fit_network.py` fits them and writes `parameters.json`."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from groundway.core.geo.activities import ACTIVITIES, Activity

PARAMETERS_FILE = Path(__file__).with_name("parameters.json")
# There were no recorded hikes, trains or boats to fit on, so they borrow from their nearest kin.
GROUP_OF: dict[Activity, str] = dict.fromkeys(ACTIVITIES, "foot") | {"cycling": "bicycle", "bus": "bus"}
GROUP_OF |= dict.fromkeys(("driving", "train", "boat", "flying"), "car")


@dataclass(frozen=True)
class Parameters:
    weights: dict[str, dict[str, float]]  # of each kind of evidence, by group of activities
    shape: dict[str, float]  # of the drawn line
    confidence: dict[str, float]  # a logistic regression
    sharpness: float  # turns costs into probabilities


@cache
def fitted() -> Parameters:
    return Parameters(**json.loads(PARAMETERS_FILE.read_text(encoding="utf-8")))
