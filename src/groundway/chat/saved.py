"""The file that a conversation is saved in."""

import json
import re
from dataclasses import asdict, dataclass
from typing import Any

from groundway.chat.instructions import Instruction
from groundway.chat.text_files import read_text
from groundway.core.errors import InputError
from groundway.core.files import PathLike, write_atomically
from groundway.places.briefs.brief import Brief

FORMAT = "groundway-conversation"
FORMAT_VERSION = 1
MAX_FILE_BYTES = 20_000_000

_FORMAT_FIELD = re.compile(rf'"format"\s*:\s*"{FORMAT}"')


@dataclass(frozen=True)
class Turn:
    """One exchange as it is replayed. `prompt` is the question with the guard's note, if it had one."""

    question: str
    prompt: str
    answer: str
    model: str | None = None


@dataclass(frozen=True)
class Saved:
    brief: Brief
    persona: Instruction
    glossary: Instruction
    turns: tuple[Turn, ...]


def write_saved(path: PathLike, saved: Saved) -> None:
    fields = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "brief": saved.brief.to_dict(),
        "persona": {**asdict(saved.persona), "sha256": saved.persona.sha256},
        "glossary": {**asdict(saved.glossary), "sha256": saved.glossary.sha256},
        "turns": [asdict(turn) for turn in saved.turns],
    }
    write_atomically(path, json.dumps(fields, indent=2) + "\n")


def is_saved_conversation(path: PathLike) -> bool:
    """Also true of a damaged one, so that the error is about a conversation and not about a brief."""
    return bool(_FORMAT_FIELD.search(read_text(path, "file", max_bytes=MAX_FILE_BYTES)))


def read_saved(path: PathLike) -> Saved:
    text = read_text(path, "conversation", max_bytes=MAX_FILE_BYTES)
    try:
        fields = json.loads(text)
        if not isinstance(fields, dict) or fields.get("format") != FORMAT:
            raise ValueError(f'its format is not "{FORMAT}"')
        if fields["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path} was saved by a newer groundway. Upgrade to resume it.")
        return Saved(
            Brief.from_dict(fields["brief"], source=f"The brief in {path}"),
            Instruction(*_texts(fields["persona"], "name", "text")),
            Instruction(*_texts(fields["glossary"], "name", "text")),
            tuple(_turn(turn) for turn in fields["turns"]),
        )
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not a saved conversation: {cause}. Give a file that --save wrote.") from error


def _turn(fields: Any) -> Turn:
    question, prompt, answer = _texts(fields, "question", "prompt", "answer")
    return Turn(question, prompt, answer, fields.get("model"))


def _texts(fields: Any, *names: str) -> list[str]:
    for name in names:
        if not isinstance(fields[name], str):
            raise TypeError(f"its {name} is not text")
    return [fields[name] for name in names]
