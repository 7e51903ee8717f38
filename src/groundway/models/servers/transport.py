"""HTTP for every model server: retries with back-off, streamed or whole replies, and errors that hold no key."""

import json
import os
import random
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from time import time
from typing import Any
from urllib.parse import urlsplit

import httpx

from groundway.core.errors import InputError, ModelError, ServiceError
from groundway.core.net import USER_AGENT, ensure_allowed, is_loopback
from groundway.models.chat import PromptTooLong
from groundway.models.servers.watch import Watch

BACK_OFF_S = (0.5, 1.0, 2.0, 4.0)
LONGEST_WAIT_S = 60.0
# Each vendor's host, and its name. Its key, in NAME_API_KEY, is sent to that host alone.
VENDORS = {
    "api.openai.com": "openai",
    "openrouter.ai": "openrouter",
    "api.anthropic.com": "anthropic",
    "generativelanguage.googleapis.com": "gemini",
    "api.deepseek.com": "deepseek",
    "ollama.com": "ollama",
}

_LONGEST_LINE = 2_000_000  # characters: ten times a whole reply of 32,000 tokens
_OVERFLOW = re.compile(r"context[_ ](length|size|window)|prompt is too long|max.model.len", re.IGNORECASE)


class Refused(ModelError):
    """The server answered with an error. `said` is its own text."""

    def __init__(self, message: str, status: int = 0, said: str = "") -> None:
        super().__init__(message)
        self.status, self.said = status, said


@dataclass(frozen=True)
class Server:
    url: str
    key: str = field(default="", repr=False)
    key_variable: str = ""
    remedy: str = "Check that it is running, and `base_url`."

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise InputError("The model server's address is not a URL. Write it like http://127.0.0.1:8080/v1.")
        if parts.username or parts.password or parts.query:
            raise InputError("The model server's address holds a key or a query. Put keys in GROUNDWAY_API_KEY.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise InputError(f"{self.key_variable} holds characters that no key has. Set it again.")
        self._ensure_allowed()

    @classmethod
    def at(cls, url: str, key_variable: str | None, **more: str) -> "Server":
        """The server, with the key that is meant for it."""
        vendor = cls(url).vendor
        variable = key_variable or f"{vendor or 'groundway'}_API_KEY".upper()
        key = os.environ.get(variable, "").strip()
        if (vendor or key_variable) and not key:
            raise ModelError(f"The model server at {url} needs a key. Set {variable}, or give another `base_url`.")
        return cls(url, key, variable, **more)

    @property
    def vendor(self) -> str | None:
        parts = urlsplit(self.url)
        return VENDORS.get(parts.hostname or "") if parts.scheme == "https" else None

    def post(self, path: str, body: dict[str, Any], watch: Watch) -> Iterator[dict[str, Any]]:
        """The reply's JSON objects: one if it is whole, many if it streams."""
        with self._client() as client, watch:
            request = client.build_request("POST", self.url + path, json=body, extensions={"trace": watch.trace})
            response = self._send(client, request, watch)
            try:
                for text in _json_texts(response):
                    yield self._event(text)
            finally:
                response.close()

    def _ensure_allowed(self) -> None:
        try:
            ensure_allowed(self.url, "the model server", "Use a model on this machine, or go online.")
        except ServiceError as error:
            raise ModelError(str(error)) from None

    @contextmanager
    def _client(self) -> Iterator[httpx.Client]:
        self._ensure_allowed()
        parts = urlsplit(self.url)
        local = is_loopback(parts.hostname)
        try:
            with httpx.Client(
                headers={"User-Agent": USER_AGENT} | ({"Authorization": f"Bearer {self.key}"} if self.key else {}),
                timeout=httpx.Timeout(None, connect=15),  # the watch ends a silence
                trust_env=not local,
                # Plain HTTP on loopback needs no certificates, and loading them costs more than the request.
                verify=parts.scheme == "https" or not local,
            ) as client:
                yield client
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = self._without_key(str(error) or type(error).__name__).rstrip(".")
            raise ModelError(f"Can't reach the model server at {self.url}: {cause}. {self.remedy}") from None

    def _send(self, client: httpx.Client, request: httpx.Request, watch: Watch) -> httpx.Response:
        waits = iter(BACK_OFF_S)
        while True:
            wait_s = next(waits, None)
            try:
                response = client.send(request, stream=True)
            except (httpx.NetworkError, httpx.RemoteProtocolError) as error:
                nobody_listens = isinstance(error, httpx.ConnectError) and is_loopback(request.url.host)
                if wait_s is None or nobody_listens:
                    raise
            else:
                if response.is_success:
                    return response
                refusal = self._refusal(response.status_code, next(_parts(response, None)))
                asked_s = _retry_after_s(response.headers)
                passing = response.status_code in (408, 409, 429) or response.is_server_error
                if wait_s is None or not passing or isinstance(refusal, PromptTooLong) or asked_s > LONGEST_WAIT_S:
                    raise refusal
                wait_s = max(wait_s, asked_s)
            watch.pause(wait_s * random.uniform(1, 1.25))

    def _event(self, text: str) -> dict[str, Any]:
        try:
            event = json.loads(text)
        except ValueError:
            event = None
        if not isinstance(event, dict):
            raise self.not_a_chat_reply()
        if event.get("error"):
            raise self._refusal(200, text)
        return event

    def not_a_chat_reply(self) -> ModelError:
        return ModelError(f"The server at {self.url} sent something that is not a chat reply. Check `base_url`.")

    def _refusal(self, status: int, body: str) -> ModelError:
        body = self._without_key(body)
        said = " ".join(_error_message(body).replace("`", "'").split())[:300].rstrip(".")
        if _OVERFLOW.search(body):
            return PromptTooLong(f"The prompt is too long for the model ({said}). Shorten it, or enlarge the context.")
        if status in (401, 403):
            # The server's own words may quote part of the key.
            return Refused(f"{self.url} refused the key (HTTP {status}). Check {self.key_variable}.", status)
        remedy = {402: "Add credit to the account.", 404: "Check the model's name and `base_url`."}.get(
            status, "Try again later." if status in (200, 429) or status >= 500 else "Check the model's settings."
        )
        return Refused(f"The model server at {self.url} answered HTTP {status}: {said}. {remedy}", status, body)

    def _without_key(self, text: str) -> str:
        return text.replace(self.key, "[key]") if self.key else text


def _json_texts(response: httpx.Response) -> Iterator[str]:
    kind = response.headers.get("content-type", "")
    if "event-stream" in kind:
        data = (line[5:].strip() for line in _parts(response, "\n") if line.startswith("data:"))
        yield from ('{"done": true}' if text == "[DONE]" else text for text in data if text)
    else:
        yield from filter(str.strip, _parts(response, "\n" if "ndjson" in kind else None))


def _parts(response: httpx.Response, separator: str | None) -> Iterator[str]:
    """The body's lines, or all of it. httpx's own lines also break at U+2028, which JSON strings may hold."""
    pending = ""
    for text in response.iter_text():
        *lines, pending = (pending + text).split(separator) if separator else [pending + text]
        yield from lines
        if len(pending) > _LONGEST_LINE:
            raise ModelError(f"The model server at {response.url.host} sent a reply with no end. Check `base_url`.")
    yield pending


def _error_message(body: str) -> str:
    with suppress(ValueError, AttributeError, IndexError):
        parsed = json.loads(body)
        parsed = parsed[0] if isinstance(parsed, list) else parsed  # as Gemini sends it
        error = parsed.get("error") or parsed.get("detail") or parsed
        return str(error.get("message", error) if isinstance(error, dict) else error)
    return re.sub(r"<[^>]*>", " ", body) or "no reason given"


def _retry_after_s(headers: httpx.Headers) -> float:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time()
    return 0.0
