"""What is sent to each kind of server, and what is made of its faults. The servers are mocks."""

import json
import pickle
import select
import socket
import threading
import traceback
from contextlib import suppress

import pytest
from pydantic import BaseModel

from groundway.core.errors import GroundwayError, ModelError
from groundway.models.asking import ask_json
from groundway.models.budget import TokenBudget
from groundway.models.chat import Message, PhotoMessage, PromptTooLong
from groundway.models.loading import load_model
from groundway.models.servers import transport, watch
from groundway.models.waiting import Cancelled, cancel_when

from helpers.models import chat_completion
from helpers.real_models import free_port

HELLO = [Message("system", "Be brief."), Message("user", "Hello")]
SCHEMA = {"type": "object", "properties": {"a": {"type": "integer", "default": 1}}}
KEY = "sk-not-a-real-key"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(watch.Watch, "pause", lambda _, seconds: waited.append(seconds))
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
        ((401, f'{{"error": {{"message": "Bad key {KEY[:9]}***"}}}}'), "GROUNDWAY_API_KEY", 1),
        ((400, f'{{"error": "no {KEY}"}}'), r"no \[key\]", 1),
        ((200, '{"error": {"message": "upstream died"}}'), "upstream died", 1),
        ((200, "<html>a login page</html>"), "not a chat reply", 1),
        ((200, '{"choices": [{"message": {"content": 5}}]}'), "not a chat reply", 1),
        ((307, "", {"Location": "/elsewhere"}), "307", 1),
        (stream({"content": "half"}, end=None), "broke off", 1),
    ],
)
def test_a_fault_is_one_line_without_the_key(serve, monkeypatch, answer, words, attempts):
    monkeypatch.setenv("GROUNDWAY_API_KEY", KEY)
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
    model, requests = serve("ollama:qwen3:8b", answer)
    reply = model.reply([Message("user", "word " * 9000)], seed=3, max_tokens=2, schema=SCHEMA, on_text=len)
    sent = requests[0].json
    assert (reply.text, reply.thinking, reply.truncated, reply.prompt_tokens) == ("Hi", "hm", True, 9000)
    assert (requests[0].path, sent["model"], sent["format"]) == ("/api/chat", "qwen3:8b", SCHEMA)
    assert sent["truncate"] is sent["shift"] is sent["think"] is False
    assert sent["options"].pop("num_ctx") > 9002
    assert sent["options"] == {"temperature": 0.7, "top_p": 0.8, "top_k": 20, "seed": 3, "num_predict": 2}


def test_ollama_without_the_model_says_how_to_get_it(serve):
    model, _ = serve("ollama:qwen3", (404, '{"error": "model \'qwen3\' not found"}'))
    with pytest.raises(ModelError, match="ollama pull qwen3"):
        model.reply(HELLO)


VENDOR_KEYS = [f"{vendor.upper()}_API_KEY" for vendor in transport.VENDORS.values()]


@pytest.mark.parametrize("spec", ["openai:m", "GPT-4.1", "Claude-Sonnet-4", "ollama:m", "proxied", "keyed"])
def test_no_vendors_key_goes_to_another_server(serve, monkeypatch, tmp_path, spec):
    (tmp_path / "p.toml").write_text(
        '[models.proxied]\nspec = "openai:m"\nserver = "openai"\n'
        '[models.keyed]\nspec = "openai:m"\nbase_url = "https://example.org/v1"\nkey_variable = "OPENAI_API_KEY"'
    )
    monkeypatch.setenv("GROUNDWAY_PRESETS", str(tmp_path / "p.toml"))
    for variable in VENDOR_KEYS:
        monkeypatch.setenv(variable, KEY)
    model, requests = serve(spec, (400, "{}"))
    with pytest.raises(ModelError):
        model.reply(HELLO)
    assert "Authorization" not in requests[0].headers


def test_a_vendor_gets_its_own_key_and_only_over_https(monkeypatch):
    """No request is made."""
    monkeypatch.delenv("GROUNDWAY_OFFLINE")
    for variable in VENDOR_KEYS:
        monkeypatch.setenv(variable, variable)
    assert [transport.Server.at(f"https://{host}/v1", None).key for host in transport.VENDORS] == VENDOR_KEYS
    for url in ("http://api.openai.com/v1", "https://api.openai.com.example.org/v1"):
        assert transport.Server.at(url, None).key == ""


@pytest.fixture
def endless():
    """A server that sends `head`, then `again` until the client hangs up. Its URL, and an event for that."""
    listener, hung_up = socket.create_server(("127.0.0.1", 0)), threading.Event()

    def start(head, again):
        def serve():
            with listener.accept()[0] as client, suppress(OSError):
                client.recv(65536)
                client.sendall(head)
                # A blocked send would not see the hang-up, so it waits for either.
                while not select.select([client], [client] if again else [], [])[0] or client.recv(65536):
                    client.sendall(again)
            hung_up.set()

        threading.Thread(target=serve, daemon=True).start()
        return f"http://127.0.0.1:{listener.getsockname()[1]}/v1", hung_up

    with listener:
        yield start


EVENTS = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"


@pytest.mark.parametrize(
    ("head", "again"), [(b"", b""), (EVENTS, b": keep-alive\n\n"), (EVENTS, b'data: {"choices": []}\n\n')]
)
def test_a_server_that_says_nothing_is_given_up_on_aloud(endless, monkeypatch, head, again):
    monkeypatch.setattr(watch, "_FIRST_NOTICE_S", 0)
    url, hung_up = endless(head, again)
    lines = []
    with pytest.raises(ModelError, match="given up on"):
        load_model("openai:m", base_url=url, timeout_s=0.6, progress=lines.append).reply(HELLO)
    assert "Waiting for openai:m" in lines[0] and hung_up.wait(10)


@pytest.mark.parametrize("spec", ["openai:m", "ollama:m"])
def test_a_caller_who_leaves_hangs_up_on_a_silent_server(endless, spec):
    url, hung_up = endless(b"", b"")
    with cancel_when(iter([False, False, True]).__next__), pytest.raises(Cancelled):
        load_model(spec, base_url=url).reply(HELLO)
    assert hung_up.wait(10)


@pytest.mark.parametrize("field", [b"content", b"reasoning"])
def test_an_endless_stream_is_cut_off(endless, field):
    url, hung_up = endless(EVENTS, b'data: {"choices": [{"delta": {"%s": "la "}}]}\n\n' % field)
    reply = load_model("openai:m", base_url=url).reply(HELLO, max_tokens=50)
    assert reply.truncated and len(reply.text + reply.thinking) < 2000 and hung_up.wait(10)


@pytest.mark.parametrize("head", [EVENTS, b"HTTP/1.1 200 OK\r\n\r\n", b"HTTP/1.1 400 Bad\r\n\r\n"])
def test_an_endless_line_is_refused(endless, head):
    with pytest.raises(ModelError, match="no end"):
        load_model("openai:m", base_url=endless(head, b"x" * 65536)[0]).reply(HELLO)


class Answer(BaseModel):
    a: int


def refusal(message):
    return 400, json.dumps({"error": {"message": message}})


def thinker(sent, *, hidden=True):
    """Thinks for 500 tokens, which count against the cap."""
    shown = {} if hidden else {"reasoning_content": "hm " * 9}
    if sent.get("max_tokens", sent.get("max_completion_tokens")) < 500:
        return chat_completion("", finish_reason="length", **shown)
    return chat_completion('{"a": 1}', **shown)


def gpt_5(sent):
    if "max_tokens" in sent:
        return refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if sent.get("temperature", 1) != 1:
        return refusal("Unsupported value: 'temperature' does not support 0 with this model.")
    if sent.get("reasoning_effort") == "none":
        return refusal("Unsupported value: 'reasoning_effort' does not support 'none' with this model.")
    return thinker(sent)


def gemini(sent):
    if unknown := sent.keys() & {"seed", "top_k"}:
        return 400, json.dumps([{"error": {"message": f'Unknown name "{unknown.pop()}": Cannot find field.'}}])
    if sent.get("reasoning_effort") == "none":
        return refusal("Budget 0 is invalid. This model only works in thinking mode.")
    return thinker(sent)


def claude(sent):
    if (kind := sent.get("thinking", {}).get("type")) in ("enabled", "disabled"):
        return refusal(f'"thinking.type.{kind}" is not supported for this model. Use "thinking.type.adaptive".')
    return thinker(sent)


def deepseek(sent):
    return chat_completion('{"a": 1}') if sent.get("thinking") == {"type": "disabled"} else thinker(sent, hidden=False)


@pytest.mark.parametrize("thinking", [False, True])
@pytest.mark.parametrize("is_known", [True, False])
@pytest.mark.parametrize(
    ("service", "server"), [(gpt_5, "openai"), (gemini, "gemini"), (claude, "anthropic"), (deepseek, "deepseek")]
)
def test_a_model_that_thinks_by_default_is_heard_and_learnt_once(
    http_server, tmp_path, monkeypatch, service, server, is_known, thinking
):
    (tmp_path / "p.toml").write_text('[models.mine]\nspec = "openai:gpt-5"\n' + f'server = "{server}"' * is_known)
    monkeypatch.setenv("GROUNDWAY_PRESETS", str(tmp_path / "p.toml"))
    sent = []
    url = http_server(lambda request: sent.append(json.loads(request.body)) or service(sent[-1]))
    model = TokenBudget().meter(load_model("mine", base_url=url, thinking=thinking))
    assert ask_json(model, HELLO, Answer, SCHEMA, 30).a == 1
    sent.clear()
    assert ask_json(model, HELLO, Answer, SCHEMA, 30).a == 1 and len(sent) == 1


def ollama_stream(*texts, reason="stop"):
    events = [*({"message": {"content": text}} for text in texts), {"message": {}, "done": True, "done_reason": reason}]
    return 200, "\n".join(map(json.dumps, events)), {"Content-Type": "application/x-ndjson"}


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        (ollama_stream("Okay, the user greets. ", "</th", "ink>\n", "Hi"), "Hi"),
        (ollama_stream("Okay, the user greets. ", reason="length"), ""),
        (ollama_stream("Hi"), "Hi"),
    ],
)
def test_a_trace_with_no_opening_tag_is_never_shown(serve, answer, text):
    model, requests = serve("ollama:qwen3:4b", answer)
    pieces = []
    assert model.reply_briefly(HELLO, 30, on_text=pieces.append).text == "".join(pieces) == text
    assert requests[0].json["think"] is True and requests[0].json["options"]["num_predict"] > 1000


def test_an_unknown_model_is_found_to_open_no_trace(serve):
    model, _ = serve("ollama:mine", ollama_stream("Okay. ", "</think>", "Hi"))
    pieces = []
    assert model.reply(HELLO).text == model.reply(HELLO, on_text=pieces.append).text == "".join(pieces) == "Hi"


@pytest.mark.parametrize(("name", "think"), [("gpt-oss:20b", "low"), ("qwen3:4b-instruct", False)])
def test_ollama_is_asked_for_as_little_thought_as_a_model_allows(serve, name, think):
    model, requests = serve(f"ollama:{name}", ollama_stream("Hi"))
    assert model.reply(HELLO).text == "Hi" and requests[0].json["think"] == think


@pytest.mark.parametrize("host", [":11434", "", "0.0.0.0", "127.0.0.1:11434", "http://127.0.0.1:11434"])
def test_ollama_host_may_be_written_in_any_of_its_forms(monkeypatch, host):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert load_model("ollama:m").preset.base_url == "http://127.0.0.1:11434"


def test_a_photo_is_sent_in_each_servers_form(serve):
    photo = [PhotoMessage("user", "Trees?", b"abc")]
    model, requests = serve("openai:m", chat_completion("Yes"))
    model.reply(photo)
    assert requests[0].json["messages"][0]["content"] == [
        {"type": "image_url", "image_url": {"url": "data:image/jpeg;base64,YWJj"}},
        {"type": "text", "text": "Trees?"},
    ]
    model, requests = serve("ollama:m", ollama_stream("Yes"))
    model.reply(photo)
    assert requests[0].json["messages"] == [{"role": "user", "content": "Trees?", "images": ["YWJj"]}]


def long_thinker(request):
    """Its template opens the trace, which outlasts a brief answer's room."""
    if json.loads(request.body)["max_tokens"] < 1000:
        return stream({"content": "Okay, the user "}, {"content": "greets me. " * 20}, end="length")
    return stream({"content": "Okay, the user greets me. "}, {"content": "</think>"}, {"content": "Hi"})


@pytest.mark.parametrize(("spec", "thinking"), [("ollama:mine", None), ("ollama:qwen3.5:9b", True)])
def test_a_trace_with_no_opening_tag_is_kept_from_the_first_stream_too(serve, spec, thinking):
    model, _ = serve(spec, ollama_stream("Okay. ", "</think>", "Hi"), thinking=thinking)
    pieces = []
    assert model.reply(HELLO, on_text=pieces.append).text == "".join(pieces) == "Hi"


@pytest.mark.parametrize("is_streamed", [True, False])
def test_the_start_of_a_long_trace_is_not_taken_for_a_brief_answer(http_server, is_streamed):
    model, pieces = TokenBudget().meter(load_model("openai:mine", base_url=http_server(long_thinker))), []
    reply = model.reply_briefly(HELLO, 30, on_text=pieces.append if is_streamed else None)
    assert (reply.text, reply.thinking, pieces) == ("Hi", "Okay, the user greets me.", ["Hi"] * is_streamed)


def test_a_reply_that_a_schema_bound_says_nothing_of_traces(serve):
    model, _ = serve("ollama:mine", ollama_stream('{"a": 1}'), ollama_stream("Okay. ", "</think>", "Hi"))
    pieces = []
    model.reply(HELLO, schema=SCHEMA)
    assert model.reply(HELLO, on_text=pieces.append).text == "".join(pieces) == "Hi"


@pytest.mark.parametrize(("spec", "first"), [("ollama:mine", ["Hi there"]), ("ollama:llama3.2", ["Hi", " there"])])
def test_only_an_unknown_models_first_reply_comes_whole(serve, spec, first):
    model, requests = serve(spec, ollama_stream("Hi", " there"))
    pieces = []
    for _ in range(2):
        model.reply_briefly(HELLO, 30, on_text=pieces.append)
    assert pieces == [*first, "Hi", " there"] and len(requests) == 2


@pytest.mark.parametrize("roomy", [ollama_stream("on and " * 9000, reason="length"), (400, "context length exceeded")])
def test_an_unknown_model_that_merely_rambles_keeps_its_brief_answer(serve, roomy):
    model, _ = serve("ollama:mine", ollama_stream("Hi. " * 30, reason="length"), roomy)
    pieces = []
    assert model.reply_briefly(HELLO, 30, on_text=pieces.append).text == "".join(pieces) == ("Hi. " * 30).strip()
