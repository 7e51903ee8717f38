import csv
from datetime import date
from types import SimpleNamespace

import pytest

from groundway.core.errors import InputError, ModelError
from groundway.models.local import transformers_model
from groundway.models.local.weights import choose_file
from groundway.models.presets import Sampling, find_preset, preset_names

# A file of format version 1, which must keep opening.
USER_FILE = """format_version = 1

[models."töölö"]
spec = "ollama:my-tune"
family = "Qwen3"
thinking = true
temperature = 0.1
cutoff = 2024-02-01
"""


@pytest.fixture
def presets_file(tmp_path, monkeypatch):
    monkeypatch.setenv("GROUNDWAY_PRESETS", str(tmp_path / "presets.toml"))
    return tmp_path / "presets.toml"


def test_the_sixteen_configurations_have_the_published_labels(shared_data):
    with (shared_data / "faithfulness" / "trap_scores.tsv").open() as file:
        published = {row["config"] for row in csv.DictReader(file, delimiter="\t")}
    assert set(preset_names(group="faithfulness")) == published


def test_the_seven_hosted_models_carry_their_cut_offs():
    hosted = [find_preset(name) for name in preset_names(group="recovery")]
    assert len(hosted) == 7 and all(preset.cutoff and preset.base_url for preset in hosted)


@pytest.mark.parametrize(
    ("spec", "thinking", "settings"),
    [
        ("Qwen3-8B_thinking", True, (0.6, 0.95, 20)),
        ("qwen3-8b_no-think", False, (0.7, 0.8, 20)),
        ("Gemma-4-12B-it_thinking", True, (1.0, 0.95, 64)),
        ("ollama:llama3.2:1b", False, (0.6, 0.9, None)),
        ("gguf:/qwen3/models/SmolLM3-3B-Q4_0.gguf", False, (0.6, 0.95, None)),
        ("openai:unheard-of", False, (None, None, None)),
    ],
)
def test_sampling_follows_the_family_and_the_mode(spec, thinking, settings):
    preset = find_preset(spec)
    assert (preset.thinking, preset.sampling) == (thinking, Sampling(*settings, preset.sampling.source))


def test_switching_thinking_gives_the_twin_configuration():
    assert find_preset("Qwen3-4B_no-think", thinking=True) == find_preset("Qwen3-4B_thinking")
    with pytest.raises(InputError, match="no thinking mode"):
        find_preset("Gemma-3-1B-it", thinking=True)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean local"):
        find_preset("locl")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_users_preset_builds_on_its_family(presets_file, encoding, newline):
    presets_file.write_text(USER_FILE, encoding=encoding, newline=newline)
    preset = find_preset("töölö")
    assert (preset.sampling, preset.cutoff) == (Sampling(0.1, 0.95, 20, "user"), date(2024, 2, 1))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("temperature", "temprature", "temprature"), ("Qwen3", "Qwen", "family"), ("[models", "models", "not TOML")],
)
def test_a_slip_in_the_users_file_is_named(presets_file, old, new, words):
    presets_file.write_text(USER_FILE.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=words):
        find_preset("local")


def test_a_gpu_gets_nf4_with_double_quantisation(monkeypatch):
    torch = SimpleNamespace(cuda=SimpleNamespace(is_available=lambda: True), bfloat16="bfloat16")
    monkeypatch.setattr(transformers_model, "require", lambda *_, **__: SimpleNamespace(BitsAndBytesConfig=dict))
    asked = transformers_model.loading_options(torch, nf4=True)["quantization_config"]
    assert (asked["bnb_4bit_quant_type"], asked["bnb_4bit_use_double_quant"]) == ("nf4", True)
    assert "quantization_config" not in transformers_model.loading_options(torch, nf4=False)


def test_a_repositorys_four_bit_file_is_preferred():
    names = ["README.md", "m-F16.gguf", "m-Q4_K_M.gguf", "m-Q8_0.gguf"]
    assert (choose_file(names, ""), choose_file(names, "Q8_0")) == ("m-Q4_K_M.gguf", "m-Q8_0.gguf")
    with pytest.raises(ModelError, match="m-F16"):
        choose_file(names, "Q2")
