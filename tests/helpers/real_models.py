"""The 135M model for real: downloaded, converted to GGUF, and behind a server."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import httpx
import pytest

from groundway.models.loading import load_model
from groundway.models.presets import find_preset

from helpers.models import TINY_MODEL


def lacking(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@cache
def tiny_folder():
    """Downloads in another process, since the tests' own can reach only loopback."""
    preset = find_preset(TINY_MODEL)
    script = (
        "import sys; from huggingface_hub import hf_hub_download as get\n"
        "for name in sys.argv[3:]: print(get(sys.argv[1], name, revision=sys.argv[2]))"
    )
    names = ["config.json", "generation_config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
    command = [sys.executable, "-c", script, preset.model_id, preset.revision, *names]
    return Path(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()[0]).parent


@cache
def tiny_model():
    tiny_folder()
    return load_model(TINY_MODEL)


@cache
def tiny_gguf():
    """The same model on llama.cpp, quantised as `local` is."""
    return load_model(f"gguf:{tiny_folder()}")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command, health_url, log_path):
    """A server process, from when it answers until the block ends."""
    with log_path.open("w") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    try:
        deadline = time.monotonic() + 240
        while not _answers(health_url):
            assert server.poll() is None and time.monotonic() < deadline, log_path.read_text()
            time.sleep(0.2)
        yield
    finally:
        server.kill()
        server.wait()


def _answers(url):
    try:
        return httpx.get(url, trust_env=False, verify=False).is_success
    except httpx.TransportError:
        return False
