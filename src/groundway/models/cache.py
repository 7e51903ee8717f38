"""Replies kept on disk, keyed by the model, its settings, the messages and the seed."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, astuple, replace
from typing import Any

from groundway.core.cache import CacheEntry
from groundway.models.chat import Message, ModelWrapper, OnText, Reply


class CachedModel(ModelWrapper):
    def reply(self, messages: Sequence[Message], *, on_text: OnText | None = None, **options: Any) -> Reply:
        given = [(name, options[name]) for name in sorted(options) if options[name] is not None]
        entry = CacheEntry("replies", replace(self.preset, name=""), [astuple(each) for each in messages], given)
        reply = None
        with suppress(ValueError, TypeError):  # missing or damaged
            reply = Reply(**json.loads(entry.read() or "") | {"cached": True})
        if reply is None:
            reply = self.model.reply(messages, on_text=on_text, **options)
            if reply.text:  # an empty one tells the back end that the model thinks, so it must reach it again
                entry.write(json.dumps(asdict(reply)))
        elif on_text and reply.text:
            on_text(reply.text)
        return reply
