"""Decide, sentence by sentence, what of a model's answer may be shown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from groundway.chat.guard.backing import Backing
from groundway.chat.guard.context import in_context, spelled_out
from groundway.chat.guard.sentences import Sentences, unsaid
from groundway.facts.finding import Finding
from groundway.facts.source import Source
from groundway.language.answering import Response
from groundway.language.checking.claims import check_text
from groundway.language.checking.judge import Judge
from groundway.language.checking.results import Claim
from groundway.language.writing.findings import evidence, statement
from groundway.models.chat import OnText, Reply
from groundway.places.place import Place

_LIST_MARK = re.compile(r"^(?:\d+[.)]|[-*•#]+)\s+")
_ECHO = re.compile(r'Facts:|Question:|Answer\b.* in \w+\.$|"[^"]*"?$|[^"]*"$')  # of the prompt, whose facts are quoted
_CITES_THE_PROMPT = re.compile(
    r"\b(?:(?:first|second|third|fourth|last)(?: two| three)? facts?|facts? #\d|facts? (?:listed )?above|the reader)\b",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(r"(?:it|its|they|their|this|these|that|both)\b", re.IGNORECASE)


class Guard:
    """One answer's filter. Feed it the model's text; it passes on to `on_text` only what it has checked.

    `facts` are the sentences that the model was given. `text` is all that was shown.
    """

    def __init__(
        self, source: Source, response: Response, facts: Sequence[str], judge: Judge | None, on_text: OnText | None
    ) -> None:
        self.text = ""
        self.claims: list[Claim] = []
        self.corrections: list[str] = []
        self.removed = 0
        self._source, self._response, self._judge, self._on_text = source, response, judge, on_text
        self._backing = Backing(response, " ".join([*facts, ", ".join(source.location)]), source)
        self._sentences, self._read = Sentences(), 0
        self._subject: tuple[Finding, Place] | None = None  # what "it" means
        self._is_fed = self._just_removed = self._has_answered = False

    def feed(self, piece: str) -> None:
        self._is_fed = True
        for sentence in self._sentences.add(piece):
            self._pass(sentence)

    def finish(self, reply: Reply) -> None:
        """Check the last sentence, unless it was cut off, and give code's answer if the model's did not survive."""
        if not self._is_fed:
            self.feed(reply.text)
        rest = self._sentences.rest()
        if rest.strip() and (not reply.truncated or rest.rstrip().endswith((".", "!", "?"))):
            self._pass(rest)
        if not self._has_answered:
            for answer in self._response.answers or ([] if self.text else [self._response.caveat]):
                self.say(answer)

    def say(self, text: str, space: str = " ") -> None:
        """Show text that is known to be right, unless it has been said."""
        if text := unsaid(text, self.text):
            piece = (space if self.text else "") + text
            self.text += piece
            if self._on_text:
                self._on_text(piece)

    def _pass(self, written: str) -> None:
        sentence, space = written.strip(), written[: len(written) - len(written.lstrip())]
        start, self._read = self._read + len(space), self._read + len(written)
        claims = self._claims(sentence)
        self.claims += [replace(claim, start=start + claim.start, end=start + claim.end) for claim in claims]
        if is_kept := self._may_stand(_LIST_MARK.sub("", sentence), claims):
            self._has_answered |= self._backing.is_told_by(sentence)
            self.say(sentence, space or " " * (start == 0 or self._just_removed))
        for fact in self._facts_against(claims):
            self.corrections.append(fact)
            self.say(fact, space or " ")
        self.removed += not is_kept
        self._just_removed = not is_kept

    def _claims(self, sentence: str) -> list[Claim]:
        findings = self._response.all_findings
        named = [(finding, place) for finding in findings for place in finding.named]
        finding, place = self._subject or next(iter(named), (findings[0] if findings else None, None))
        read = spelled_out(sentence, finding, place) if finding and not self._response.language else sentence
        self._subject = next((each for each in named if each[1].name and each[1].name in sentence), self._subject)
        claims = check_text(self._source, read, judge=self._judge)
        if read != sentence:
            claims = tuple(replace(claim, text=sentence, start=0, end=len(sentence)) for claim in claims)
        return [in_context(claim, findings, self._source) for claim in claims]

    def _may_stand(self, sentence: str, claims: Sequence[Claim]) -> bool:
        if _ECHO.match(sentence) or _CITES_THE_PROMPT.search(sentence):  # the reader has not seen the prompt
            return False
        is_invented = not self._response.language and any(claim.label == "H" for claim in claims)
        if is_invented or any(claim.verdict == "contradicted" for claim in claims):
            return False
        if self._just_removed and _REFERS_BACK.match(sentence):
            return False
        # What was read and can't be confirmed, such as hours that the map lacks, is the model's own idea.
        verdicts = [verdict for claim in claims for verdict in claim.verdicts]
        is_confirmed = all(verdict.outcome == "supported" for verdict in verdicts)
        return is_confirmed and self._backing.backs(sentence, map(evidence, verdicts))

    def _facts_against(self, claims: Sequence[Claim]) -> Iterator[str]:
        """What stands in a wrong sentence's place. It never repeats an invented name, even to deny it."""
        for verdict in (each for claim in claims for each in claim.verdicts if each.outcome == "contradicted"):
            finding = verdict.finding
            if finding.named or not finding.query.name:
                yield evidence(verdict) if verdict.subject else statement(finding)
