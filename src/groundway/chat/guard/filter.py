"""Decide, sentence by sentence, what of a model's answer may be shown."""

import re
from collections.abc import Sequence
from dataclasses import replace

from groundway.chat.guard.figures import Figure, figures_in
from groundway.chat.guard.languages import Language, language_of, languages
from groundway.chat.guard.names import unbacked_names
from groundway.chat.guard.sentences import Sentences, unsaid
from groundway.core.text import plain_name
from groundway.facts.finding import Finding, Verdict
from groundway.facts.source import Source
from groundway.facts.verdicts import verify
from groundway.language.answering import Response
from groundway.language.checking.claims import check_text
from groundway.language.checking.judge import Judge
from groundway.language.checking.results import Claim
from groundway.language.writing.findings import evidence
from groundway.models.chat import OnText, Reply

_LIST_MARK = re.compile(r"^\s*(?:\d+[.)]|[-*•#]+)\s+")
_REFERS_BACK = re.compile(r"(?:it|its|they|their|this|these|that|both)\b")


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
        self._facts = " ".join([*facts, ", ".join(source.location)])
        self._sentences, self._read = Sentences(), 0
        self._is_fed = self._just_removed = self._has_answered = False

    def feed(self, piece: str) -> None:
        self._is_fed = True
        for sentence in self._sentences.add(piece):
            self._pass(sentence)

    def finish(self, reply: Reply) -> None:
        """Check the last sentence, and give code's answer if the model's did not survive."""
        if not self._is_fed:
            self.feed(reply.text)
        rest = self._sentences.rest()
        if rest.strip() and not (reply.truncated and not rest.rstrip().endswith((".", "!", "?"))):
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
        sentence = written.strip()
        space = written[: len(written) - len(written.lstrip())]
        start, self._read = self._read + len(space), self._read + len(written)
        claims = [self._in_context(claim) for claim in check_text(self._source, sentence, judge=self._judge)]
        self.claims += [replace(claim, start=start + claim.start, end=start + claim.end) for claim in claims]
        facts = [claim.evidence for claim in claims if claim.verdict == "contradicted"]
        is_kept = not facts and self._is_backed(_LIST_MARK.sub("", sentence), claims)
        if is_kept:
            self._has_answered |= self._tells_a_finding(sentence)
            self.say(sentence, space or " " * (start == 0))
        for fact in filter(None, facts):
            # Evidence that quotes an invented name would repeat it.
            if not any(unbacked_names(fact, self._known(()), languages()["English"], bool)) or self._is_mapped(claims):
                self.corrections.append(fact)
                self.say(fact, space or " ")
        self.removed += not is_kept
        self._just_removed = not is_kept

    def _is_mapped(self, claims: Sequence[Claim]) -> bool:
        """Whether every place that the claims name is on the map."""
        selections = (
            each for claim in claims for v in claim.verdicts for each in (v.assertion.query, v.assertion.subject)
        )
        return all(self._source.knows(each.name) for each in selections if each and each.name)

    def _in_context(self, claim: Claim) -> Claim:
        """ "There are 3" answers a question about five minutes from the station, whatever lies within 800 m of here."""
        verdicts = [self._as_asked(verdict) for verdict in claim.verdicts]
        if verdicts == list(claim.verdicts):
            return claim
        wrong = [verdict for verdict in verdicts if verdict.outcome == "contradicted"]
        is_right = all(verdict.outcome == "supported" for verdict in verdicts)
        return replace(
            claim,
            verdict="contradicted" if wrong else "supported" if is_right else "unchecked",
            label="F" if wrong else "T",
            evidence=" ".join(dict.fromkeys(map(evidence, wrong or verdicts))),
            verdicts=tuple(verdicts),
        )

    def _as_asked(self, verdict: Verdict) -> Verdict:
        stated = verdict.assertion.query
        for finding in self._response.all_findings:
            asked = finding.query
            if stated.name and asked.origin and not stated.origin and stated.name != asked.origin.name:
                return verify(
                    verdict.assertion.model_copy(update={"query": stated.but(origin=asked.origin)}), self._source
                )
            if stated.kinds and set(stated.kinds) == set(asked.kinds) and not stated.name:
                shared = ["origin", "cuisine", "wheelchair", "street", "name", "osm_id"]
                shared += ["open"] * (asked.ask not in ("open", "attribute"))
                shared += ["within_m", "within_min"] * (stated.stated_m is None)
                changes = {name: getattr(asked, name) for name in shared if getattr(stated, name) is None}
                if (query := stated.but(**changes)) != stated:
                    return verify(verdict.assertion.model_copy(update={"query": query}), self._source)
        return verdict

    def _is_backed(self, sentence: str, claims: Sequence[Claim]) -> bool:
        language, known = language_of(sentence, self._response.language), self._known(claims)
        figures = list(figures_in(self._without_names(sentence), language))
        facts = list(figures_in(self._without_names(known), languages()["English"]))
        return not (
            any(claim.label == "H" for claim in claims if claim.verdict == "unchecked" and not self._response.language)
            or any(unbacked_names(sentence, known, language, self._source.knows))
            or not all(any(map(figure.matches, facts)) for figure in figures)
            or self._misplaces(sentence, figures)
            or self._gainsays(sentence, language)
            or (self._just_removed and _REFERS_BACK.match(sentence.lower()))
        )

    def _known(self, claims: Sequence[Claim]) -> str:
        """The findings, and those that bear out the sentence's own claims."""
        verdicts = (verdict for claim in claims for verdict in claim.verdicts)
        return " ".join([self._facts, *(evidence(each) for each in verdicts if each.outcome == "supported")])

    def _without_names(self, text: str) -> str:
        """The 7 of "7-Eleven" is no figure."""
        for finding in self._response.all_findings:
            for name in (name for place in finding.named for name in (place.name, place.street) if name):
                text = text.replace(name, "X") if not name.isdigit() else text
        return text

    def _misplaces(self, sentence: str, figures: Sequence[Figure]) -> bool:
        """Whether it gives one place the walk to another."""
        plain, findings = f" {plain_name(sentence)} ", list(_with_parts(self._response.all_findings))
        places = [place for finding in findings for place in finding.named]
        named = [place for place in places if place.name and f" {plain_name(place.name)} " in plain]
        if not named:
            return False
        walks = [place.walk_m for place in places if place in named or not place.name]
        allowed = [Figure(walk_m, "metres") for walk_m in (*walks, *(each.within_m for each in findings)) if walk_m]
        return any(figure.unit in ("metres", "minutes") and not any(map(figure.matches, allowed)) for figure in figures)

    def _gainsays(self, sentence: str, language: Language) -> bool:
        """Whether it says yes for no, none for some, or that the data is silent where it spoke."""
        response, english = self._response, languages()["English"]
        said, answers = language.answer_in(sentence), {english.answer_in(answer) for answer in response.answers}
        if said is not None and answers - {None} == {not said}:
            return True
        findings = list(_with_parts(response.all_findings))
        absent = [each.query.name for each in findings if each.query.name and not each.named]
        if any(plain_name(name) in plain_name(sentence) for name in absent):
            return not language.denies(sentence)
        if not findings or response.unread or any(each.unknown or each.undecided for each in findings):
            return said is not None and bool(findings) and all(each.unknown for each in findings)
        if language.pleads_ignorance(sentence):
            return True
        # English denials are read in full by the checker.
        return language is not english and language.denies(sentence) and all(each.value for each in findings)

    def _tells_a_finding(self, sentence: str) -> bool:
        language = language_of(sentence, self._response.language)
        findings = self._response.all_findings
        names = [plain_name(place.name) for finding in findings for place in finding.named if place.name]
        has_figure = any(figures_in(sentence, language))
        is_denial = language.denies(sentence) and not any(each.value for each in findings)
        return has_figure or is_denial or any(name in plain_name(sentence) for name in names)


def _with_parts(findings: Sequence[Finding]) -> list[Finding]:
    return [each for finding in findings for each in (finding, *_with_parts(finding.parts))]
