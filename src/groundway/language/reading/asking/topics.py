"""Broad questions, which name a subject and no place: "Would it suit a family?"."""

from collections.abc import Sequence
from itertools import pairwise

from groundway.facts.query import Query
from groundway.language.reading.parsing.meaning import Part
from groundway.language.reading.parsing.sentences import Sentence

_MOST_TOPICS = 2


def topics_in(sentence: Sentence) -> list[Part]:
    return [each for each in sentence.overlays if each.role == "topic"]


def summaries(sentences: Sequence[Sentence]) -> list[Query]:
    """What is asked comes before what is only said, and an overview only if there is nothing else."""
    found = [(sentence.mood(each) != "asked", each) for sentence in sentences for each in topics_in(sentence)]
    topics = list(dict.fromkeys(each.meaning["topic"] for _, each in sorted(found, key=lambda each: each[0])))
    topics = [topic for topic in topics if topic != "overview"] or topics
    return [Query(ask="summary", topic=topic) for topic in topics[:_MOST_TOPICS]]


def is_only_a_topic(part: Part, sentence: Sentence) -> bool:
    """Whether a kind is asked about broadly: "how is the nightlife"."""
    wider = (topic for topic in topics_in(sentence) if topic.end - topic.first > part.end - part.first)
    return part.role == "kind" and any(_holds(topic, part) and sentence.mood(topic) == "asked" for topic in wider)


def besides_topics(sentence: Sentence) -> list[Part]:
    """What a broad question asks beyond its topic: "is it safe for children", "are the streets lit for children"."""
    return [
        part
        for before, part in pairwise(sentence.parts)
        if sentence.mood(part) == "asked" and not any(_holds(topic, part) for topic in topics_in(sentence))
        if part.role == "unmapped" or (part.role == "unknown" and _opens_a_predicate(sentence, before))
    ]


def _opens_a_predicate(sentence: Sentence, part: Part) -> bool:
    return part.role in ("ask", "be") or sentence.words(part) in ("it", "the", "the street")


def _holds(outer: Part, inner: Part) -> bool:
    return outer.first <= inner.first and inner.end <= outer.end
