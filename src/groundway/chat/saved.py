"""The file that a conversation is saved in."""

import json
import re
from dataclasses import asdict, dataclass
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from groundway.chat.instructions import Instruction
from groundway.core.errors import InputError
from groundway.core.files import PathLike, write_atomically
from groundway.core.json_files import first_problem
from groundway.core.text import read_text

FORMAT_VERSION = 1
MAX_FILE_BYTES = 20_000_000

_FORMAT_FIELD = re.compile(r'"format"\s*:\s*"groundway-conversation"')


@dataclass(frozen=True)
class Turn:
    """One exchange as it is replayed. `prompt` is the question with the guard's note, if it had one."""

    question: str
    prompt: str
    answer: str
    model: str | None = None


class Saved(BaseModel, frozen=True):
    format: Literal["groundway-conversation"] = "groundway-conversation"
    format_version: int = FORMAT_VERSION
    brief: dict[str, Any]
    persona: Instruction
    glossary: Instruction
    turns: tuple[Turn, ...]


def write_saved(path: PathLike, saved: Saved) -> None:
    hashed = {name: {**asdict(text), "sha256": text.sha256} for name, text in saved if isinstance(text, Instruction)}
    write_atomically(path, json.dumps(saved.model_dump() | hashed, indent=2) + "\n")


def is_saved_conversation(path: PathLike) -> bool:
    """Also true of a damaged one, so that the error is about a conversation and not about a brief."""
    return bool(_FORMAT_FIELD.search(read_text(path, "file", max_bytes=MAX_FILE_BYTES)))


def read_saved(path: PathLike) -> Saved:
    try:
        saved = Saved.model_validate_json(read_text(path, "conversation", max_bytes=MAX_FILE_BYTES))
    except ValidationError as error:
        cause = first_problem(error)
        raise InputError(f"{path} is not a saved conversation ({cause}). Give a file that `save` wrote.") from error
    if saved.format_version > FORMAT_VERSION:
        raise InputError(f"{path} was saved by a newer groundway. Upgrade to resume it.")
    return saved
