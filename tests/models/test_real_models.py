"""Every back end that can run here, with the real 135M model."""

import json
import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Literal

import httpx
import numpy as np
import pytest
from pydantic import BaseModel, Field

from groundway.core.errors import GroundwayError, ModelError
from groundway.models.chat import Message, PhotoMessage, PromptTooLong
from groundway.models.loading import load_model
from groundway.models.local import quantising, weights
from groundway.models.presets import find_preset
from groundway.models.servers import openai_server
from groundway.models.waiting import Cancelled, cancel_when

from helpers.real_models import free_port, running, tiny_folder, tiny_gguf, tiny_model

pytestmark = pytest.mark.model

CAPITAL = [Message("system", "Answer briefly."), Message("user", "What is the capital of France?")]
STORY = [Message("user", "Tell me a story.")]


class Choice(BaseModel):
    route: Literal["harbour", "Töölö"]
    rank: int = Field(ge=7, le=9)


@pytest.fixture(scope="module")
def hf():
    return tiny_model()


@pytest.fixture(scope="module")
def gguf():
    return tiny_gguf()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    port, folder = free_port(), tiny_folder()
    program = Path(sys.executable).with_name("transformers")
    command = [program, "serve", folder, "--host", "127.0.0.1", "--port", str(port)]
    with running(command, f"http://127.0.0.1:{port}/health", tmp_path_factory.mktemp("server") / "log"):
        model = load_model(f"openai:{folder}", base_url=f"http://127.0.0.1:{port}/v1")
        model.reply(CAPITAL, temperature=0)  # its name tells no family, so its first reply is not streamed
        yield model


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
    monkeypatch.setattr(hf, "_thinks_unasked", False)  # so that the shared model forgets this trace afterwards
    reply = hf.reply(STORY, schema=Choice.model_json_schema(), temperature=0, max_tokens=60)
    assert reply.thinking == "Not JSON." and Choice.model_validate_json(reply.text)


def test_a_template_that_opens_the_trace_is_seen_to(hf, tmp_path):
    for file in tiny_folder().iterdir():
        (tmp_path / file.name).symlink_to(file)
    (tmp_path / "chat_template.jinja").write_text(hf._tokenizer.chat_template + "<think>\n")
    model, pieces = load_model(f"hf:{tmp_path}"), []
    reply = model.reply(STORY, temperature=0, max_tokens=3, on_text=pieces.append)
    assert reply.thinking and (reply.text, pieces) == ("", [])
    assert model.thinks and not hf.thinks


def test_a_shared_prefix_is_not_read_again_and_changes_nothing(hf, monkeypatch):
    italy = [CAPITAL[0], Message("user", "What is the capital of Italy?")]
    hf.reply(CAPITAL, max_tokens=2)
    read, reads = hf._read, []
    monkeypatch.setattr(hf, "_read", lambda tokens: reads.append(len(tokens)) or read(tokens))
    reply = hf.reply(italy, temperature=0, max_tokens=10)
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


@pytest.mark.parametrize(
    "spec", ["hf:{}/missing", "hf:{}", "gguf:{}", "gguf:{}/missing.gguf", "gguf:{}/text", "gguf:{}/cut"]
)
def test_unusable_weights_get_one_line(spec, tmp_path):
    (tmp_path / "text").write_text("not a model")
    (tmp_path / "cut").write_bytes(b"GGUF\x03\0\0\0")
    with pytest.raises(GroundwayError) as caught:
        load_model(spec.format(tmp_path))
    assert str(tmp_path) in str(caught.value) and "\n" not in str(caught.value)


@pytest.fixture
def reused(monkeypatch):
    """How many tokens of each prompt llama.cpp didn't have to read."""
    counts, absorb = [], openai_server._absorb

    def noting(event, done):
        if "timings" in event:
            counts.append(event["timings"]["cache_n"])
        return absorb(event, done)

    monkeypatch.setattr(openai_server, "_absorb", noting)
    return counts


def test_llama_cpp_keeps_a_conversation_while_it_reads_another_prompt(gguf, reused):
    talk = [Message("system", "You know Europe well. " * 12), CAPITAL[1]]
    first = gguf.reply(talk, temperature=0, max_tokens=10)
    gguf.reply([Message("system", "Write JSON."), *STORY], max_tokens=1)
    gguf.reply([*talk, Message("assistant", first.text), Message("user", "And of Italy?")], max_tokens=1)
    assert reused[-1] >= first.prompt_tokens == gguf.count_tokens(talk)


def test_a_fixed_opening_is_read_once_for_every_later_process(gguf, reused):
    opening = [Message("system", "You know Asia well. " * 12)]
    gguf.keep_opening(opening)
    later = load_model(gguf.preset.spec)
    later.keep_opening(opening)
    assert "Paris" in later.reply([*opening, CAPITAL[1]], temperature=0, max_tokens=10).text
    assert len(reused) == 2 and reused[-1] > 60


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/completion", "/tokenize", "/slots/0"])
def test_llama_cpps_port_refuses_a_caller_without_the_key(gguf, path):
    address = gguf._llama.listening_address
    assert address.startswith("http://127.0.0.1:")
    assert httpx.post(address + path, json={"prompt": "Hi"}, trust_env=False).status_code == 401


def test_a_caller_who_leaves_frees_the_model(in_process):
    pieces = []
    with cancel_when(lambda: len(pieces) > 1), pytest.raises(Cancelled):
        in_process.reply(STORY, temperature=0, on_text=pieces.append)
    assert len(pieces) == 2 and "Paris" in in_process.reply(CAPITAL, temperature=0, max_tokens=10).text


def test_a_text_model_says_that_it_is_blind(in_process):
    with pytest.raises(ModelError, match="can't see"):
        in_process.reply([PhotoMessage("user", "What is this?", b"")])


def test_an_interrupted_quantising_goes_on_where_it_stopped(gguf, tmp_path, monkeypatch):
    whole = weights.gguf_files(gguf._asked_for, print).model
    target, begun, pieces = tmp_path / "model.gguf", [], quantising._Tensor.pieces

    def interrupted_once(tensor):
        begun.append(tensor.name)
        yield from pieces(tensor)
        if len(begun) == 200:
            raise KeyboardInterrupt

    monkeypatch.setattr(quantising._Tensor, "pieces", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        quantising.quantise(tiny_folder(), target, tmp_path / "eyes", print)
    assert not target.exists()
    quantising.quantise(tiny_folder(), target, tmp_path / "eyes", print)
    assert target.read_bytes() == whole.read_bytes() and len(begun) <= len(set(begun)) + 1
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize("published", [True, False])
def test_the_publishers_file_is_preferred_and_the_checkpoint_does_without(published, tmp_path, monkeypatch):
    """The hub is a mock: no GGUF repository could be reached from where this was written."""
    import huggingface_hub as hub

    def list_files(repo, revision):
        if not published:
            raise OSError("403")
        return ["m-F16.gguf", "m-Q4_K_M.gguf"]

    folder, made = tiny_folder(), []
    monkeypatch.setenv("GROUNDWAY_CACHE", str(tmp_path))
    monkeypatch.setattr(hub, "list_repo_files", list_files)
    monkeypatch.setattr(hub, "hf_hub_download", lambda repo, name, revision: f"/hub/{revision or 'abc'}/{name}")
    monkeypatch.setattr(hub, "snapshot_download", lambda *_, **__: folder)
    monkeypatch.setattr(quantising, "quantise", lambda _, target, *__: made.append(target.write_bytes(b"GGUF")))
    first, again = (weights.gguf_files(find_preset("local"), print) for _ in range(2))
    assert first == again and len(made) == (not published)
    assert (first.model == Path("/hub/abc/m-Q4_K_M.gguf")) == published
