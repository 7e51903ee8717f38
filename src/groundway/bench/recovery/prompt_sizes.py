"""A dry run: the size of the first prompt of each way of asking, with no model called."""

from collections.abc import Callable, Sequence
from pathlib import Path

from groundway.bench.recovery.cases import Case, map_of
from groundway.bench.recovery.running import Recorder
from groundway.core.errors import InputError
from groundway.core.extras import require
from groundway.models.budget import DryRunModel
from groundway.models.chat import estimate_text_tokens
from groundway.models.presets import Preset
from groundway.planner.contexts import CONTEXTS
from groundway.render.blocks import Cell, Table
from groundway.repair.methods.registry import get_method

_WAYS = {f"two-stage, {name}": ("two-stage", name) for name in CONTEXTS} | {
    "verified": ("verified", None),
    "choose": ("choose", None),
}


def prompt_sizes(cases: Sequence[Case], *, tokenizer: str | None = None, map_path: Path | None = None) -> Table:
    """Tokens of the messages, without the chat template's few. With no `tokenizer` they are estimated."""
    count = _counter(tokenizer)
    sizes: dict[str, list[int]] = {name: [] for name in _WAYS}
    for case in cases:
        for name, (method, context) in _WAYS.items():
            recorder = Recorder(DryRunModel(Preset("dry run")))
            gap, _ = case.split_trace(with_length=method == "two-stage")
            get_method(method, model=recorder, context=context)(gap, map_of(case.map_path or map_path))
            sizes[name] += [sum(count(message["content"]) for message in call.messages) for call in recorder.calls[:1]]
    rows: list[list[Cell]] = [
        [name, len(tokens), round(sum(tokens) / len(tokens)) if tokens else None, max(tokens, default=None)]
        for name, tokens in sizes.items()
    ]
    unit = "tokens" if tokenizer else "tokens (estimated)"
    return Table(["Prompt", "Cases asked", f"Mean {unit}", f"Most {unit}"], rows)


def _counter(tokenizer: str | None) -> Callable[[str], int]:
    if tokenizer is None:
        return estimate_text_tokens
    loader = require("tokenizers", extra="hf").Tokenizer
    try:
        loaded = loader.from_file(tokenizer) if Path(tokenizer).is_file() else loader.from_pretrained(tokenizer)
    except Exception as error:  # the library raises plain Exception
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"Can't load the tokenizer {tokenizer}: {cause}. Name a model or a tokenizer.json.") from error
    return lambda text: len(loaded.encode(text, add_special_tokens=False))
