"""A model that says what a test tells it to."""

import json
import re
import threading
from dataclasses import dataclass

from groundway.models.chat import ChatModel, Reply, estimate_text_tokens, estimate_tokens
from groundway.models.presets import Preset

TINY_MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"


@dataclass
class Call:
    messages: list
    seed: int | None = None
    max_tokens: int | None = None
    temperature: float | None = None
    schema: dict | None = None

    @property
    def text(self):
        return "\n".join(message.content for message in self.messages)


class ScriptedModel(ChatModel):
    """Replies from a list, whose last entry repeats, or from `function(messages)`. `.calls` holds what it was asked.

    A reply is a string, a dict (sent as JSON), a Reply, or an exception to raise.
    """

    _lock = threading.Lock()

    def __init__(self, replies, *, name="scripted"):
        self.preset = Preset(name)
        self.calls = []
        self._script = [replies] if isinstance(replies, str | dict) else replies

    def reply(self, messages, *, on_text=None, **options):
        with self._lock:
            turn = len(self.calls)
            self.calls.append(Call(list(messages), **options))
        script = self._script
        reply = script(list(messages)) if callable(script) else script[min(turn, len(script) - 1)]
        if isinstance(reply, BaseException):
            raise reply
        if not isinstance(reply, Reply):
            text = reply if isinstance(reply, str) else json.dumps(reply)
            reply = Reply(text, prompt_tokens=estimate_tokens(messages), output_tokens=estimate_text_tokens(text))
        if on_text:
            for piece in re.findall(r"\s*\S+|\s+", reply.text):
                on_text(piece)
        return reply


def chat_completion(text, *, finish_reason="stop", **message):
    """An OpenAI-style reply for the `http_server` fixture."""
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish_reason}
    return 200, json.dumps({"choices": [choice], "usage": {"prompt_tokens": 11, "completion_tokens": 3}})
