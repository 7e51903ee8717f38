"""Replies kept on disk, keyed by the model, its settings, the messages and the seed."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from groundway.core.files import cache_folder, write_atomically
from groundway.models.chat import Message, ModelWrapper, OnText, Reply

FORMAT_VERSION = 1


class CachedModel(ModelWrapper):
    def reply(self, messages: Sequence[Message], *, on_text: OnText | None = None, **options: Any) -> Reply:
        path = self._path(messages, options)
        if kept := read_reply(path):
            if on_text and kept.text:
                on_text(kept.text)
            return kept
        reply = self.model.reply(messages, on_text=on_text, **options)
        write_atomically(path, json.dumps({"format_version": FORMAT_VERSION, "reply": asdict(reply)}))
        return reply

    def _path(self, messages: Sequence[Message], options: dict[str, Any]) -> Path:
        settings = asdict(replace(self.preset, name=""))
        # A schema's order of properties shapes the reply, so only the outer names are sorted.
        given = [(name, options[name]) for name in sorted(options) if options[name] is not None]
        key = json.dumps([settings, [asdict(message) for message in messages], given], default=str)
        digest = hashlib.sha256(key.encode()).hexdigest()
        return cache_folder("replies") / digest[:2] / f"{digest}.json"


def read_reply(path: Path) -> Reply | None:
    """None if the entry is missing, damaged or of another version."""
    try:
        entry = json.loads(path.read_bytes())
        return Reply(**entry["reply"] | {"cached": True}) if entry["format_version"] == FORMAT_VERSION else None
    except (OSError, ValueError, KeyError, TypeError):
        return None
