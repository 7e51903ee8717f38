"""Give each claim of a text its verdict."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from groundway.facts.finding import Outcome
from groundway.facts.source import Source
from groundway.language.checking.judge import Judge
from groundway.language.checking.labels import Passage, labels_for, wrong_label
from groundway.language.checking.results import Claim, Label
from groundway.language.checking.segments import claim_spans
from groundway.language.checking.testing import Tested, grounds, tested
from groundway.language.reading.languages import foreign_language
from groundway.language.reading.parsing.sentences import Sentence, read_sentences
from groundway.language.reading.stating.statement import Statement, Test
from groundway.language.reading.stating.statements import loose_ends, statements_in

Span = tuple[int, int]
_OF_A_JUDGE: dict[Label, Outcome] = {"T": "supported", "F": "contradicted", "H": "contradicted", "R": "unchecked"}


def check_text(source: Source, text: str, *, judge: Judge | None = None) -> tuple[Claim, ...]:
    """Cut `text` into claims and check each."""
    sentences, results = _read(source, text)
    return _claims(source, text, _kept_whole(claim_spans(text), results), sentences, results, judge)


def check_claims(source: Source, texts: Sequence[str], *, judge: Judge | None = None) -> tuple[Claim, ...]:
    """Check one answer's claims, in order. They are read as one text, so a fragment keeps its context."""
    starts = accumulate((len(text) + 1 for text in texts), initial=0)
    spans = [(start, start + len(text)) for start, text in zip(starts, texts, strict=False)]
    text = _joined(texts)
    return _claims(source, text, spans, *_read(source, text), judge)


def _joined(texts: Sequence[str]) -> str:
    """Claims with one character between them: a line break before a list item or after a bare sentence."""
    parts = []
    for text, following in zip(texts, [*texts[1:], ""], strict=False):
        new_sentence = following.startswith("- ") or (following[:1].isupper() and text[-1:].isalnum())
        parts += [text, "\n" if new_sentence else " "]
    return "".join(parts)


def _read(source: Source, text: str) -> tuple[list[Sentence], list[Tested]]:
    sentences = read_sentences(text, source, from_user=False)
    english = [each for each in sentences if not foreign_language(each.spelled(*each.parts))]
    return sentences, tested(statements_in(english), source)


def _kept_whole(spans: Sequence[Span], results: Sequence[Tested]) -> list[Span]:
    """ ", which is 200 m away" stays with the place that it is said of."""
    anchors = sorted(each.statement.anchor for each in results)
    reach = {each.statement.anchor: each.statement.end for each in sorted(results, key=lambda each: each.statement.end)}
    kept: list[Span] = []
    for start, end in spans:
        earlier = bisect_right(anchors, start - 1)
        has_own = bisect_right(anchors, end - 1) > earlier
        if kept and earlier and not has_own and reach[anchors[earlier - 1]] > start:
            kept[-1] = (kept[-1][0], end)
        else:
            kept.append((start, end))
    return kept


def _claims(
    source: Source,
    text: str,
    spans: Sequence[Span],
    sentences: Sequence[Sentence],
    results: Sequence[Tested],
    judge: Judge | None,
) -> tuple[Claim, ...]:
    passages, starts = [Passage() for _ in spans], [start for start, _ in spans]

    def at(position: int) -> Passage:
        place = bisect_right(starts, position) - 1
        return passages[place] if place >= 0 and position < spans[place][1] else Passage()

    for result in results:
        at(result.statement.anchor).results.append(result)
    statements = sorted((each.statement for each in results), key=lambda each: each.anchor)
    anchors = [each.anchor for each in statements]
    for sentence in sentences:
        for part in (*sentence.parts, *sentence.overlays):
            at(sentence.span(part)[0]).add(part, sentence)
        start, end = sentence.span(*sentence.parts)
        for part in loose_ends(sentence, statements[bisect_left(anchors, start) : bisect_left(anchors, end)]):
            at(sentence.span(part)[0]).unread.append(sentence.spelled(part))
    claims = [_claim(text, *each) for each in zip(spans, passages, labels_for(passages, source), strict=True)]
    return tuple(_judged(claims, source, judge) if judge else claims)


def _claim(text: str, span: Span, passage: Passage, label: Label) -> Claim:
    words = text[span[0] : span[1]]
    unread = tuple(
        dict.fromkeys([*(word for each in passage.results for word in each.statement.unread), *passage.unread])
    )
    if wrong := passage.having("contradicted"):
        # That a name is missing goes without saying where something said of it is wrong.
        wrong = [each for each in wrong if not each.statement.test.anywhere] or wrong
        return Claim(words, *span, label, "contradicted", unread=unread, **grounds(wrong))
    if passage.is_right and label == "T":
        return Claim(words, *span, label, "supported", **grounds(passage.results))
    if not passage.results and foreign_language(words):
        return Claim(words, *span, label, "unchecked", "guess", evidence="Only English is read.")
    return Claim(
        words, *span, label, "unchecked", "guess", unread if passage.results else (), **grounds(passage.results)
    )


def _read_by(judge: Judge, claim: Claim, source: Source) -> Claim:
    assertions = judge.assertions(source, claim.text) if claim.text.strip() else ()
    statements = (Statement(claim.start, claim.end, claim.start, Test.any_of(each)) for each in assertions)
    results = tested(statements, source)
    if wrong := [each for each in results if each.outcome == "contradicted"]:
        return replace(claim, label=wrong_label(wrong[0]), verdict="contradicted", by="model", **grounds(wrong))
    if results and all(each.outcome == "supported" for each in results):
        return replace(claim, label="T", verdict="supported", by="model", unread=(), **grounds(results))
    return claim


def _judged(claims: list[Claim], source: Source, judge: Judge) -> list[Claim]:
    """Where a model can write a claim as assertions, code verifies them. It labels only what is left."""
    claims = [_read_by(judge, claim, source) if claim.verdict == "unchecked" else claim for claim in claims]
    places = [place for place, claim in enumerate(claims) if claim.verdict == "unchecked" and claim.text.strip()]
    labels = judge.labels(source, [claims[place].text for place in places]) if places else []
    for place, label in zip(places, labels, strict=True):
        if label:
            claims[place] = replace(claims[place], label=label, verdict=_OF_A_JUDGE[label], by="judge")
    return claims
