"""Tell a model's reasoning trace from its answer, in a whole reply or while it streams."""

from groundway.models.chat import OnText

# Qwen, SmolLM3 and Granite; Gemma 4.
TRACE_MARKERS = (("<think>", "</think>"), ("<|channel>thought", "<channel|>"))
_ANSWER_OPEN, _ANSWER_CLOSE = "<response>", "</response>"


def has_unopened_trace(text: str) -> bool:
    """Some templates write the opening marker themselves, so that only the closing one is generated."""
    return any(closing in text and opening not in text for opening, closing in TRACE_MARKERS)


def split_thinking(text: str) -> tuple[str, str]:
    """The trace and the answer. A trace that never closes leaves no answer."""
    text = text.lstrip()
    for opening, closing in TRACE_MARKERS:
        if text.startswith(opening) or (closing in text and opening not in text):
            trace, _, answer = text.removeprefix(opening).partition(closing)
            return trace.strip(), _unwrapped(answer)
    return "", _unwrapped(text)


def _unwrapped(answer: str) -> str:
    answer = answer.strip()
    if answer.startswith(_ANSWER_OPEN):
        return answer.removeprefix(_ANSWER_OPEN).removesuffix(_ANSWER_CLOSE).strip()
    return answer


class AnswerStream:
    """Takes a reply's raw pieces and passes on those of the answer. While `in_trace`, none is yet."""

    def __init__(self, on_text: OnText, *, in_trace: bool = False) -> None:
        self._on_text = on_text
        self.in_trace = in_trace
        self._raw = ""
        self._sent = ""

    def add(self, piece: str) -> None:
        self._raw += piece
        self.in_trace = self.in_trace and not any(closing in self._raw for _, closing in TRACE_MARKERS)
        if not self.in_trace:
            self._send(split_thinking(_without_half_marker(self._raw))[1])

    def finish(self, answer: str) -> None:
        self._send(answer)

    def _send(self, answer: str) -> None:
        if not answer.startswith(self._sent):
            self._sent = ""  # What went before proved to be a trace without its opening marker.
        if unsent := answer[len(self._sent) :]:
            self._sent = answer
            self._on_text(unsent)


def _without_half_marker(text: str) -> str:
    start = text.rfind("<")
    markers = (_ANSWER_OPEN, _ANSWER_CLOSE, *(marker for pair in TRACE_MARKERS for marker in pair))
    if start >= 0 and any(marker.startswith(text[start:]) and marker != text[start:] for marker in markers):
        return text[:start]
    return text
