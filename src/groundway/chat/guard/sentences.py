"""Cut a stream of text into sentences, as soon as each is whole."""

import re
from collections.abc import Iterable, Iterator

_END = re.compile(r"""[.!?…]+["”»)*]*(?=\s+\S)|[。！？؟।]+|(?=\n)""")
_ABBREVIATED = re.compile(
    r"(?:\b(?:[A-Z]|Dra?|Mr?s?|Mme|Mt|Prof|Ste?a?|Av|Avda?|Bd|Pl|Nr|Sra?|approx|aprox|ca|sq|vs|e\.g|i\.e)|^\s*\d+)\.$"
)


class Sentences:
    def __init__(self) -> None:
        self._text = ""

    def add(self, piece: str) -> Iterator[str]:
        """The sentences that this piece completes, each with the white space before it."""
        self._text += piece
        while end := self._first_end():
            sentence, self._text = self._text[:end], self._text[end:]
            yield sentence

    def rest(self) -> str:
        rest, self._text = self._text, ""
        return rest

    def _first_end(self) -> int | None:
        for found in _END.finditer(self._text):
            before, after = self._text[: found.end()], self._text[found.end() :]
            goes_on = not after.startswith("\n") and (_ABBREVIATED.search(before) or after.lstrip()[:1].islower())
            if before.strip() and not (found[0].startswith(".") and goes_on):
                return found.end()
        return None


def split(text: str) -> list[str]:
    sentences = Sentences()
    return [*sentences.add(text), sentences.rest()]


def unsaid(text: str, said: str) -> str:
    """`text` without the sentences that `said` has. A yes or a no goes with the sentence after it."""
    sentences, known = split(text), {sentence.strip() for sentence in split(said)} - {"Yes.", "No."}
    if len(sentences) > 1 and sentences[0] in ("Yes.", "No.") and sentences[1].strip() in known:
        del sentences[0]
    return "".join(sentence for sentence in sentences if sentence.strip() not in known).strip()


def said_once(texts: Iterable[str]) -> str:
    """The texts in one, where none repeats a sentence of an earlier one."""
    said = ""
    for text in texts:
        said = f"{said} {unsaid(text, said)}".strip()
    return said
