"""The file that a conversation is saved in."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from groundway.chat.instructions import Instruction
from groundway.core.cache import digest
from groundway.core.errors import InputError
from groundway.core.files import PathLike, cache_folder, user_path, write_atomically
from groundway.core.json_files import first_problem
from groundway.core.text import read_text
from groundway.language.answering import Subject

FORMAT_VERSION = 1
MAX_FILE_BYTES = 20_000_000

_FORMAT_FIELD = re.compile(r'"format"\s*:\s*"groundway-conversation"')


@dataclass(frozen=True)
class Turn:
    """One exchange as it is replayed. `prompt` is the question with its facts, and `answer` what was shown."""

    question: str
    prompt: str
    answer: str
    model: str | None = None
    checked: bool = False
    subject: Subject | None = None
    id: str | None = None  # tells two terminals' like turns apart


class Saved(BaseModel, frozen=True):
    format: Literal["groundway-conversation"] = "groundway-conversation"
    format_version: int = FORMAT_VERSION
    brief: dict[str, Any]
    persona: Instruction
    glossary: Instruction
    turns: tuple[Turn, ...]


def write_saved(path: PathLike, saved: Saved, *, replace_other: bool) -> None:
    """Add to the turns that the file holds of the same brief. Under a lock, so that two writers lose none."""
    path = user_path(path)
    with FileLock(cache_folder("locks") / f"{digest(str(path.resolve()))}.lock"):
        stored = _stored(path)
        if stored and stored.brief == saved.brief:
            known = {turn.id for turn in stored.turns}
            new = (turn for turn in saved.turns if (turn.id not in known if turn.id else turn not in stored.turns))
            saved = saved.model_copy(update={"turns": (*stored.turns, *new)})
        elif path.exists() and not replace_other:
            raise InputError(f"{path} now holds something else than this conversation. Choose another `save`.")
        texts = {name: text for name, text in saved if isinstance(text, Instruction)}
        fields = saved.model_dump(mode="json") | {name: asdict(t) | {"sha256": t.sha256} for name, t in texts.items()}
        write_atomically(path, json.dumps(fields, indent=2) + "\n")


def _stored(path: Path) -> Saved | None:
    try:
        return read_saved(path)
    except InputError:
        return None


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
