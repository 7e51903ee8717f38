"""Choosing the next token, and holding the choice to a JSON Schema."""

from typing import Any

import numpy as np

from groundway.core.errors import ModelError
from groundway.core.extras import require
from groundway.core.geo.arrays import Floats
from groundway.models.asking import closed_schema
from groundway.models.chat import Schema
from groundway.models.presets import Sampling

# One line, spaced as models are used to; free whitespace lets a weak model pad for ever.
JSON_LAYOUT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


def draw_token(logits: Floats, sampling: Sampling, random: np.random.Generator) -> int:
    """Temperature, then top-k, then top-p, as in transformers. The generator is the reply's own."""
    if not sampling.temperature:
        return int(logits.argmax())
    count = min(sampling.top_k or len(logits), len(logits))
    best = np.argpartition(-logits, count - 1)[:count]
    best = best[np.lexsort((best, -logits[best]))]
    mass = np.exp((logits[best].astype(float) - logits[best[0]]) / sampling.temperature).cumsum()
    last = np.searchsorted(mass, (sampling.top_p or 1) * mass[-1])
    return int(best[np.searchsorted(mass, random.random() * mass[last])])


class SchemaGuide:
    """Rules out, at each step, every token that can't lead to JSON of the schema."""

    def __init__(self, vocabulary: Any, schema: Schema) -> None:
        matcher = require("llguidance", extra="hf").LLMatcher
        grammar = matcher.grammar_from_json_schema(closed_schema(schema), JSON_LAYOUT)
        self._matcher = matcher(vocabulary, grammar, log_level=0)
        self._check()

    def allowed(self, logits: Floats) -> Floats:
        bits = np.frombuffer(self._matcher.compute_bitmask(), np.uint8)
        self._check()
        return np.where(np.unpackbits(bits, count=len(logits), bitorder="little"), logits, -np.inf)

    def accept(self, token: int) -> None:
        self._matcher.consume_token(token)

    def _check(self) -> None:
        if self._matcher.is_error():
            cause = self._matcher.get_error().splitlines()[0]
            raise ModelError(f"The reply can't be held to its schema: {cause}. Simplify the schema.")
