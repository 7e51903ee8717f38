"""Run every rule over a text."""

from groundway.claims.caveat import misused_caveat
from groundway.claims.comparisons import check_comparisons, check_only
from groundway.claims.facts import Facts
from groundway.claims.figures import check_figures
from groundway.claims.findings import Finding
from groundway.claims.moods import mark_moods
from groundway.claims.patterns import check_clusters
from groundway.claims.presence import check_presence
from groundway.claims.sizes import check_sizes
from groundway.claims.terms import Sentence, read_sentences
from groundway.core.errors import LimitError

MAX_CHARACTERS = 200_000  # the study's longest answers, which loop for 10,000 tokens, are a quarter of this


def read(facts: Facts, text: str, *, question: bool) -> list[tuple[Sentence, list[Finding]]]:
    """Each sentence, with what the brief says of its phrases, in the order of the text."""
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"The text has {len(text):,} characters, over {MAX_CHARACTERS:,}. Check it in parts.")
    sentences = read_sentences(text, facts.words, question=question)
    mark_moods(sentences)
    suspected = misused_caveat(sentences, facts)  # unchecked, so no premise comes of them
    return [(each, _findings(each, facts) + more) for each, more in zip(sentences, suspected, strict=True)]


def _findings(sentence: Sentence, facts: Facts) -> list[Finding]:
    settled: set[int] = set()  # things that an earlier, more exact rule has spoken for
    findings = [
        *check_comparisons(sentence, facts, settled),
        *check_only(sentence, facts),
        *check_figures(sentence, facts, settled),
        *check_presence(sentence, facts, settled),
        *check_sizes(sentence, facts),
        *check_clusters(sentence, facts),
    ]
    return sorted(findings, key=lambda finding: finding.start)
