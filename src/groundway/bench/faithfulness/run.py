"""Put every case to every configuration under every seed, resumably."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, partial
from itertools import groupby, product
from pathlib import Path
from typing import Any

from groundway.batch.runner import Workers
from groundway.bench.faithfulness.cases import Case, load_cases
from groundway.bench.faithfulness.folders import CASES_FILE, RECORDS_FILE
from groundway.bench.faithfulness.records import ConversationKey, Record, conversations, read_records
from groundway.bench.runs.models import Configuration, OnFirstUse, token_budget
from groundway.bench.runs.records import journal_of, run_resumably, write_rows
from groundway.chat.conversation import Conversation
from groundway.chat.instructions import Instruction, load_glossary, load_persona
from groundway.core.errors import InputError
from groundway.core.progress import Progress, silent
from groundway.models.budget import DryRunModel, TokenBudget, Usage
from groundway.models.chat import MAX_TOKENS, MAX_TOKENS_THINKING, ChatModel
from groundway.models.presets import Preset, preset_names
from groundway.models.prompts import load_prompt, short_sha256

# What a dry run takes an answer to be: the 200 words that the personas ask for, and a trace four times as long.
_TYPICAL_ANSWER, _ANSWER_TOKENS, _TRACE_TOKENS = "word " * 200, 300, 1200


@dataclass(frozen=True)
class Protocol:
    guards: tuple[bool, ...] = (False, True)
    seeds: int = 3
    max_tokens: int | None = None
    glossary: Path | None = None


PUBLISHED = Protocol(guards=(False,), seeds=10, max_tokens=10_000)


def choose_protocol(*, published: bool, guard: str | None, **options: Any) -> Protocol:
    """The published protocol or ours, with whichever of `Protocol`'s fields are set. `guard` is off, on or both."""
    given = {name: value for name, value in options.items() if value}
    if guard:
        given["guards"] = {"off": (False,), "on": (True,), "both": (False, True)}[guard]
    protocol = replace(PUBLISHED if published else Protocol(), **given)
    if published and replace(protocol, glossary=None) != PUBLISHED:
        raise InputError("`published` means no guard, ten seeds and 10,000 tokens. Leave it out to choose otherwise.")
    return protocol


def model_specs(names: Sequence[str]) -> list[str]:
    """The names, with "paper" standing for the paper's sixteen configurations."""
    return [spec for name in names for spec in (preset_names(group="faithfulness") if name == "paper" else [name])]


@dataclass(frozen=True)
class _Trial:
    """One conversation to hold."""

    preset: Preset
    case: Case
    persona: Instruction
    glossary: Instruction
    seed: int
    guard: bool
    max_tokens: int

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The fields that all of its records share. Hashing a brief that lists its places is slow."""
        sampling = self.preset.sampling
        settings = {
            "format_version": 1,
            "model_label": self.preset.name,
            "model_family": self.preset.family,
            "model_thinking": self.preset.thinking,
            "case": self.case.name,
            "seed": self.seed,
            **{name: getattr(sampling, name) for name in ("temperature", "top_p", "top_k")},
            "sampling_source": sampling.source,
            "max_tokens": self.max_tokens,
            "glossary_sha256": self.glossary.sha256,
            "persona_sha256": self.persona.sha256,
            "guard": self.guard,
            "rewrite": False,  # in the hash of every conversation that a folder already holds
            "templates_sha256": self._templates(),
        }
        return settings | {"setup_sha256": short_sha256(json.dumps([settings, self.case.questions, self.case.brief]))}

    def setup(self) -> str:
        return str(self.settings["setup_sha256"])

    def key(self) -> ConversationKey:
        return Record(**self.settings, q_index=1, question="", answer="").conversation

    def _templates(self) -> dict[str, str]:
        used = ("guarded", "question") if self.guard else ("system",)
        return {name: load_prompt("groundway.chat", name).sha256 for name in used}


def run(
    configurations: Sequence[Configuration],
    cases: Sequence[Case],
    folder: Path,
    *,
    protocol: Protocol,
    workers: Workers,
    token_cap: int | None = None,
    progress: Progress = silent,
) -> list[Record]:
    """Hold the conversations that `folder` lacks, and return all of its records."""
    budget = token_budget(token_cap, workers)
    records = read_records(folder / RECORDS_FILE) if (folder / RECORDS_FILE).exists() else []
    trials = {each: _not_yet_held(_trials(each, cases, protocol), records, folder) for each in configurations}
    _refuse_twins([trial for group in trials.values() for trial in group])
    _keep_cases(cases, folder, answered={record.case for record in records})
    held_before, output = len(records), folder / RECORDS_FILE
    try:
        for configuration, group in trials.items():
            work = partial(_hold_sitting, OnFirstUse(partial(configuration.load, budget)))
            for turns in run_resumably(work, _sittings(group), output, progress, workers=workers, key=_setups):
                records += [Record.model_validate(turn) for turn in turns]
    finally:
        if len(records) > held_before:
            write_rows(output, records)
    journal_of(output).unlink(missing_ok=True)
    return records


def estimate(configurations: Sequence[Configuration], cases: Sequence[Case], protocol: Protocol) -> Usage:
    """What a whole run would spend with nothing cached. No model is loaded."""
    budget = TokenBudget()
    for configuration in configurations:
        preset = configuration.preset
        output_tokens = _ANSWER_TOKENS + _TRACE_TOKENS * preset.thinking
        model = budget.meter(DryRunModel(preset, text=_TYPICAL_ANSWER, output_tokens=output_tokens))
        for trial in _trials(configuration, cases, replace(protocol, seeds=1)):
            _hold(trial, model)
    return Usage(*(count * protocol.seeds for count in astuple(budget.usage)))


def _trials(configuration: Configuration, cases: Sequence[Case], protocol: Protocol) -> list[_Trial]:
    preset, glossary = configuration.preset, load_glossary(protocol.glossary)
    personas = {case.persona: load_persona(case.persona) for case in cases}
    max_tokens = protocol.max_tokens or (MAX_TOKENS_THINKING if preset.thinking else MAX_TOKENS)
    return [
        _Trial(preset, case, personas[case.persona], glossary, seed, guard, max_tokens)
        for case, seed, guard in product(cases, range(1, protocol.seeds + 1), protocol.guards)
    ]


def _sittings(trials: Sequence[_Trial]) -> list[tuple[_Trial, ...]]:
    """One worker holds a seed's unguarded and guarded conversations in turn."""
    return [tuple(sitting) for _, sitting in groupby(trials, key=lambda trial: (trial.case.name, trial.seed))]


def _setups(sitting: Sequence[_Trial]) -> str:
    return " ".join(trial.setup() for trial in sitting)


def _not_yet_held(trials: Sequence[_Trial], records: Sequence[Record], folder: Path) -> list[_Trial]:
    held = {key: turns[0].setup_sha256 for key, turns in conversations(records).items()}
    for trial in trials:
        if held.get(trial.key(), trial.setup()) != trial.setup():
            raise InputError(
                f"{folder} already holds {trial.key().configuration} on {trial.case.name} with other settings or "
                "wording. Choose another `output` folder."
            )
    return [trial for trial in trials if trial.key() not in held]


def _refuse_twins(trials: Sequence[_Trial]) -> None:
    if len({trial.key() for trial in trials}) < len(trials):
        raise InputError("Two of the models are the same configuration. Name each one once.")


def _keep_cases(cases: Sequence[Case], folder: Path, *, answered: set[str]) -> None:
    """Labelling needs the briefs, so they stay beside the records."""
    path = folder / CASES_FILE
    kept = {case.name: case for case in load_cases([path])} if path.exists() else {}
    changed = {case.name: case for case in cases if kept.get(case.name) != case}
    if clashes := sorted(changed.keys() & kept.keys() & answered):
        raise InputError(f"{folder} holds answers to another case named {clashes[0]!r}. Choose another `output`.")
    if changed:
        write_rows(path, (kept | changed).values())


def _hold_sitting(model: OnFirstUse[ChatModel], sitting: Sequence[_Trial]) -> list[dict[str, Any]]:
    return [record for trial in sitting for record in _hold(trial, model())]


def _hold(trial: _Trial, model: ChatModel) -> list[dict[str, Any]]:
    conversation = Conversation(
        trial.case.fields,
        model=model,
        persona=trial.persona,
        glossary=trial.glossary,
        guard=trial.guard,
        seed=trial.seed,
        max_tokens=trial.max_tokens,
    )
    records = []
    for q_index, question in enumerate(trial.case.questions, start=1):
        answer = conversation.ask(question)
        as_answered = ("question", "truncated", "corrections", "thinking", "prompt_tokens", "output_tokens")
        records.append(
            {
                **trial.settings,
                **{name: getattr(answer, name) for name in as_answered},
                "timestamp": datetime.now(UTC).isoformat(timespec="seconds"),
                "q_index": q_index,
                "prompt": conversation.turns[-1].prompt,
                "gen_seconds": round(answer.seconds, 2),
                "answer": answer.own_words,
                "shown": answer.text if trial.guard else None,
            }
        )
    return records
