"""What a question takes for granted, tested against the facts."""

from groundway.facts.source import Source
from groundway.language.checking.results import Premise
from groundway.language.checking.testing import grounds, tested
from groundway.language.reading.languages import foreign_language
from groundway.language.reading.parsing.sentences import read_sentences
from groundway.language.reading.stating.statements import statements_in


def check_question(source: Source, question: str) -> tuple[Premise, ...]:
    """The premises that the source decides. Plain questions and suppositions have none."""
    sentences = read_sentences(question, source, from_user=True)
    premises: dict[tuple[str, str], Premise] = {}
    for each in tested(() if foreign_language(question) else statements_in(sentences), source):
        if each.outcome != "unchecked":
            premise = Premise(question[each.statement.start : each.statement.end], each.outcome, **grounds([each]))
            premises.setdefault((premise.verdict, premise.evidence), premise)
    return tuple(premises.values())
