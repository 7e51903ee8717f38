"""What is sent to each kind of server, and what is made of its faults. The servers are mocks."""

import json
import pickle
import traceback

import pytest

from groundway.core.errors import GroundwayError, ModelError
from groundway.models.chat import Message, PromptTooLong
from groundway.models.loading import load_model
from groundway.models.servers import transport

from helpers.models import chat_completion
from helpers.real_models import free_port

HELLO = [Message("system", "Be brief."), Message("user", "Hello")]
SCHEMA = {"type": "object", "properties": {"a": {"type": "integer", "default": 1}}}
KEY = "sk-not-a-real-key"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(transport, "sleep", waited.append)
    for variable in ("GROUNDWAY_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENROUTER_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    return waited


@pytest.fixture
def serve(http_server):
    """A model whose server gives these answers in turn, and the requests that it got."""

    def start(spec, *answers, **options):
        requests = []

        def answer(request):
            request.json = json.loads(request.body)
            requests.append(request)
            return answers[min(len(requests), len(answers)) - 1]

        return load_model(spec, base_url=http_server(answer) + "/v1", **options), requests

    return start


def stream(*deltas, end="stop"):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    if end:
        chunks += [{"choices": [{"finish_reason": end}]}, {"choices": [], "usage": {"completion_tokens": 7}}]
    events = "".join(f"data: {json.dumps(chunk, ensure_ascii=False)}\r\n\r\n" for chunk in chunks)
    return 200, f": keep-alive\n\n{events}", {"Content-Type": "text/event-stream"}


def test_a_known_family_gets_its_sampling_with_thinking_off(serve):
    model, requests = serve("openai:SmolLM3-3B", chat_completion("Hi"))
    reply = pickle.loads(pickle.dumps(model)).reply(HELLO, seed=0)
    sent = requests[0].json
    assert (reply.text, reply.prompt_tokens, reply.output_tokens) == ("Hi", 11, 3)
    assert (sent["temperature"], sent["top_p"], sent["seed"]) == (0.6, 0.95, 0)
    assert sent["chat_template_kwargs"] == {"enable_thinking": False}
    assert "Authorization" not in requests[0].headers


def test_gemma_3_gets_its_system_prompt_in_the_first_turn(serve):
    model, requests = serve("openai:gemma-3-4b-it", chat_completion("Hi"))
    model.reply(HELLO)
    assert requests[0].json["messages"] == [{"role": "user", "content": "Be brief.\n\nHello"}]


@pytest.mark.parametrize(
    "answer",
    [
        chat_completion("Hi", reasoning_content="hm"),
        chat_completion("Hi", reasoning="hm"),
        chat_completion("<think>hm</think>\nHi"),
        stream({"reasoning_content": "hm"}, {"content": "H"}, {"content": "i"}),
        stream({"content": "<|chan"}, {"content": "nel>thought\nhm<channel|>"}, {"content": "Hi"}),
    ],
)
def test_the_trace_is_split_off_and_never_replayed(serve, answer):
    model, requests = serve("openai:Qwen3-4B", answer, thinking=True)
    pieces = []
    reply = model.reply([*HELLO, Message("assistant", "<think>old</think>Yes"), HELLO[1]], on_text=pieces.append)
    assert (reply.thinking, reply.text, "".join(pieces)) == ("hm", "Hi", "Hi")
    assert b"old" not in requests[0].body


def test_a_stream_may_end_with_done_alone(serve):
    status, events, headers = stream({"content": "Hi"}, end=None)
    model, _ = serve("openai:m", (status, events + "data: [DONE]\n\n", headers))
    assert model.reply(HELLO, on_text=len).text == "Hi"


def test_a_stream_keeps_unicode_line_separators_and_reports_its_cut(serve):
    model, _ = serve("openai:m", stream({"content": "a\u2028b"}, end="length"))
    reply = model.reply(HELLO, on_text=len)
    assert (reply.text, reply.truncated, reply.output_tokens) == ("a\u2028b", True, 7)


@pytest.mark.parametrize(
    ("server", "name", "has", "lacks"),
    [
        ("openai", "gpt-4.1", {"max_completion_tokens": 2000, "seed": 1}, {"top_k", "max_tokens", "reasoning_effort"}),
        ("openai", "gpt-5", {"reasoning_effort": "none"}, {"temperature"}),
        ("openrouter", "qwen/qwen3-8b", {"top_k": 20, "reasoning": {"enabled": False}}, {"chat_template_kwargs"}),
        ("openrouter", "x", {"plugins": [{"id": "context-compression", "enabled": False}]}, {"reasoning"}),
        ("anthropic", "claude", {"thinking": {"type": "disabled"}}, {"temperature", "top_p", "seed"}),
    ],
)
def test_each_hosted_service_is_spoken_to_in_its_dialect(serve, tmp_path, monkeypatch, server, name, has, lacks):
    (tmp_path / "p.toml").write_text(f'[models.mine]\nspec = "openai:{name}"\nserver = "{server}"\ntop_k = 20')
    monkeypatch.setenv("GROUNDWAY_PRESETS", str(tmp_path / "p.toml"))
    model, requests = serve("mine", chat_completion("{}"))
    model.reply(HELLO, seed=1, max_tokens=2000, temperature=0.5, schema=SCHEMA)
    sent = requests[0].json
    assert {name: sent[name] for name in has} == has and not lacks & sent.keys()
    strict = SCHEMA | {"properties": {"a": {"type": "integer"}}, "required": ["a"], "additionalProperties": False}
    assert sent["response_format"]["json_schema"]["schema"] == strict


def test_a_field_that_the_server_does_not_know_is_dropped_once(serve):
    model, requests = serve("openai:Qwen3-4B", (422, '{"detail": "Unexpected: top_k"}'), chat_completion("Hi"))
    model.reply(HELLO)
    model.reply(HELLO)
    assert ["top_k" in request.json for request in requests] == [True, False, False]


def test_retries_back_off_and_obey_retry_after(serve, waits):
    model, _ = serve("openai:m", (503, ""), (500, ""), (429, "", {"Retry-After": 9}), chat_completion("Hi"))
    assert model.reply(HELLO).text == "Hi"
    assert waits[0] < waits[1] < 9 <= waits[2]


@pytest.mark.parametrize(
    ("answer", "words", "attempts"),
    [
        ((503, "<html><h1>Busy</h1></html>"), "503: Busy", 5),
        ((429, "", {"Retry-After": 3600}), "429", 1),
        ((402, "{}"), "credit", 1),
        ((401, f'{{"error": {{"message": "Bad key {KEY[:9]}***"}}}}'), "OPENAI_API_KEY", 1),
        ((400, f'{{"error": "no {KEY}"}}'), r"no \[key\]", 1),
        ((200, '{"error": {"message": "upstream died"}}'), "upstream died", 1),
        ((200, "<html>a login page</html>"), "not a chat reply", 1),
        ((200, '{"choices": [{"message": {"content": 5}}]}'), "not a chat reply", 1),
        ((307, "", {"Location": "/elsewhere"}), "307", 1),
        (stream({"content": "half"}, end=None), "broke off", 1),
    ],
)
def test_a_fault_is_one_line_without_the_key(serve, monkeypatch, answer, words, attempts):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    model, requests = serve("openai:m", answer)
    with pytest.raises(ModelError, match=words) as caught:
        model.reply(HELLO)
    assert len(requests) == attempts and requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert "\n" not in str(caught.value)
    assert KEY[:9] not in "".join(traceback.format_exception(caught.value)) + repr(vars(model))


@pytest.mark.parametrize(
    "answer",
    [
        (400, '{"error": {"type": "exceed_context_size_error", "message": "too long"}}'),
        (400, '{"error": {"code": "context_length_exceeded"}}'),
        (500, '{"error": "the input length exceeds the context length"}'),
        (200, json.dumps(json.loads(chat_completion("Hi")[1]) | {"system_fingerprint": "fp_ollama"})),
    ],
)
def test_an_overflow_is_an_error_and_is_not_retried(serve, answer):
    model, requests = serve("openai:m", answer)
    with pytest.raises(PromptTooLong):
        model.reply([Message("user", "word " * 100)])
    assert len(requests) == 1


def test_a_server_that_is_not_running_is_named_at_once(waits):
    url = f"http://127.0.0.1:{free_port()}/v1"
    with pytest.raises(ModelError, match=url):
        load_model("openai:m", base_url=url).reply(HELLO)
    assert not waits


@pytest.mark.parametrize(
    ("spec", "base_url", "words"),
    [
        ("GPT-4.1", None, "offline"),
        ("openai:m", "127.0.0.1:80", "not a URL"),
        ("openai:m", "http://me:secret@127.0.0.1/v1", "holds a key"),
        ("local", "http://127.0.0.1/v1", "runs in this process"),
    ],
)
def test_a_server_that_must_not_be_asked_is_refused_at_loading(spec, base_url, words):
    with pytest.raises(GroundwayError, match=words):
        load_model(spec, base_url=base_url)


def test_ollama_is_told_not_to_cut_and_given_room(serve):
    events = [
        {"message": {"thinking": "hm"}},
        {"message": {"content": "Hi"}},
        {"message": {}, "done": True, "done_reason": "length", "prompt_eval_count": 9000, "eval_count": 2},
    ]
    answer = 200, "\n".join(map(json.dumps, events)), {"Content-Type": "application/x-ndjson"}
    model, requests = serve("ollama:qwen3:4b", answer)
    reply = model.reply([Message("user", "word " * 9000)], seed=3, max_tokens=2, schema=SCHEMA, on_text=len)
    sent = requests[0].json
    assert (reply.text, reply.thinking, reply.truncated, reply.prompt_tokens) == ("Hi", "hm", True, 9000)
    assert (requests[0].path, sent["model"], sent["format"]) == ("/api/chat", "qwen3:4b", SCHEMA)
    assert sent["truncate"] is sent["shift"] is sent["think"] is False
    assert sent["options"].pop("num_ctx") > 9002
    assert sent["options"] == {"temperature": 0.7, "top_p": 0.8, "top_k": 20, "seed": 3, "num_predict": 2}


def test_ollama_without_the_model_says_how_to_get_it(serve):
    model, _ = serve("ollama:qwen3", (404, '{"error": "model \'qwen3\' not found"}'))
    with pytest.raises(ModelError, match="ollama pull qwen3"):
        model.reply(HELLO)
