"""Every back end that can run here, with the real 135M model."""

import json
import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import numpy as np
import pytest
from pydantic import BaseModel, Field

from groundway.core.errors import GroundwayError, ModelError
from groundway.models.chat import Message, PromptTooLong
from groundway.models.loading import load_model

from helpers.real_models import free_port, lacking, running, tiny_folder, tiny_model, write_tiny_gguf

pytestmark = [pytest.mark.model, pytest.mark.filterwarnings("ignore:llama_token_get_attr")]

CAPITAL = [Message("system", "Answer briefly."), Message("user", "What is the capital of France?")]
STORY = [Message("user", "Tell me a story.")]


class Choice(BaseModel):
    route: Literal["harbour", "Töölö"]
    rank: int = Field(ge=7, le=9)


@pytest.fixture(scope="module")
def hf():
    return tiny_model()


@pytest.fixture(scope="module")
def gguf(tmp_path_factory):
    if not find_spec("llama_cpp"):
        lacking("the gguf extra is not installed")
    path = tmp_path_factory.mktemp("gguf") / "SmolLM2-135M.gguf"
    write_tiny_gguf(path)
    yield load_model(f"gguf:{path}")
    path.unlink()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    port, folder = free_port(), tiny_folder()
    program = Path(sys.executable).with_name("transformers")
    command = [program, "serve", folder, "--host", "127.0.0.1", "--port", str(port)]
    with running(command, f"http://127.0.0.1:{port}/health", tmp_path_factory.mktemp("server") / "log"):
        yield load_model(f"openai:{folder}", base_url=f"http://127.0.0.1:{port}/v1")


@pytest.fixture(params=["hf", "gguf", "served"])
def model(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["hf", "gguf"])
def in_process(request):
    return request.getfixturevalue(request.param)


def test_streams_an_answer_and_counts_its_tokens(model, hf):
    pieces = []
    reply = model.reply(CAPITAL, temperature=0, max_tokens=30, on_text=pieces.append)
    assert "Paris" in reply.text and not reply.truncated
    assert len(pieces) > 1 and "".join(pieces) == reply.text
    assert reply.prompt_tokens == hf.count_tokens(CAPITAL)


def test_says_when_it_stopped_at_the_limit(model):
    reply = model.reply(STORY, max_tokens=3, temperature=0)
    assert (reply.truncated, reply.output_tokens) == (True, 3)


def test_a_seed_fixes_the_reply_even_across_threads(in_process):
    with ThreadPoolExecutor(3) as pool:
        replies = pool.map(lambda seed: in_process.reply(STORY, seed=seed, temperature=1.5, max_tokens=6), [1, 2, 1])
        first, other, again = (reply.text for reply in replies)
    assert first == again != other


def test_a_schema_binds_a_model_that_was_not_told_of_it(in_process):
    reply = in_process.reply(STORY, schema=Choice.model_json_schema(), seed=0, max_tokens=60)
    assert Choice.model_validate(json.loads(reply.text)) and not reply.truncated


def test_a_schema_binds_only_what_follows_the_trace(hf, monkeypatch):
    """This model can't think, so a trace is put in its mouth."""
    trace, real_logits = hf._tokenizer.encode("<think>Not JSON.</think>"), hf._logits_after

    def logits_after(tokens):
        return np.eye(1, len(hf._tokenizer), trace.pop(0))[0] if trace else real_logits(tokens)

    monkeypatch.setattr(hf, "_logits_after", logits_after)
    monkeypatch.setattr(hf, "preset", replace(hf.preset, thinking=True))
    reply = hf.reply(STORY, schema=Choice.model_json_schema(), temperature=0, max_tokens=60)
    assert reply.thinking == "Not JSON." and Choice.model_validate_json(reply.text)


def test_a_shared_prefix_is_not_read_again_and_changes_nothing(in_process, monkeypatch):
    italy = [CAPITAL[0], Message("user", "What is the capital of Italy?")]
    in_process.reply(CAPITAL, max_tokens=2)
    read, reads = in_process._read, []
    monkeypatch.setattr(in_process, "_read", lambda tokens: reads.append(len(tokens)) or read(tokens))
    reply = in_process.reply(italy, temperature=0, max_tokens=10)
    assert "Rome" in reply.text
    assert reads[0] < reply.prompt_tokens / 2


def test_a_reply_stopped_by_its_reader_leaves_the_model_usable(in_process):
    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        in_process.reply(STORY, on_text=stop)
    assert "Paris" in in_process.reply(CAPITAL, temperature=0, max_tokens=10).text


def test_a_prompt_past_the_context_is_refused(model):
    with pytest.raises(PromptTooLong):
        model.reply([Message("user", "word " * 9000)], max_tokens=1)


def test_an_impossible_schema_is_a_model_error(hf):
    with pytest.raises(ModelError, match="schema"):
        hf.reply(STORY, schema={"type": "integer", "minimum": 2, "maximum": 1})


def test_greedy_decoding_matches_the_transformers_library(hf):
    turns = [{"role": message.role, "content": message.content} for message in STORY]
    prompt = hf._tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_tensors="pt")
    tokens = hf._model.generate(**prompt, max_new_tokens=6, do_sample=False)[0, -6:]
    hf._remembered = []
    assert hf.reply(STORY, temperature=0, max_tokens=6).text == hf._tokenizer.decode(tokens).strip()


@pytest.mark.parametrize(
    ("architecture", "options"), [("SmolLM3", {}), ("Qwen3", {}), ("Gemma3Text", {"sliding_window": 8})]
)
def test_other_architectures_read_a_changed_prompt_as_a_fresh_one(architecture, options, tmp_path):
    """Their weights are random and tiny. Gemma's window has moved on, so its cache can't be rewound."""
    import torch
    import transformers

    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "head_dim": 16, "vocab_size": 49152}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 1}
    tokens = {"pad_token_id": 2, "bos_token_id": 1, "eos_token_id": 2}
    config = getattr(transformers, f"{architecture}Config")(**sizes, **heads, **tokens, **options)
    torch.manual_seed(0)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(tiny_folder() / name, tmp_path)
    model = load_model(f"hf:{tmp_path}")
    prompt = list(range(100, 700))
    model._logits_after([*prompt[:550], 7, 8, 9])
    expected = model._model(torch.tensor([prompt])).logits[0, -1].detach().numpy()
    assert model._logits_after(prompt) == pytest.approx(expected, abs=1e-4)


def test_records_its_revision_and_pickles_without_its_weights(hf, gguf):
    assert hf.preset.revision == tiny_folder().name
    assert gguf.preset.revision.startswith("files-")
    assert len(pickle.dumps(hf)) < 2000
    assert pickle.loads(pickle.dumps(gguf)).preset == gguf.preset


@pytest.mark.parametrize("spec", ["hf:{}/missing", "hf:{}", "gguf:{}/missing.gguf", "gguf:{}/text", "gguf:{}/cut"])
def test_unusable_weights_get_one_line(spec, tmp_path):
    if spec.endswith("cut") and not find_spec("llama_cpp"):
        lacking("the gguf extra is not installed")
    (tmp_path / "text").write_text("not a model")
    (tmp_path / "cut").write_bytes(b"GGUF\x03\0\0\0")
    with pytest.raises(GroundwayError) as caught:
        load_model(spec.format(tmp_path))
    assert str(tmp_path) in str(caught.value) and "\n" not in str(caught.value)
