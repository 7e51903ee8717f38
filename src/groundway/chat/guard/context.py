"""An answer leaves conditions unsaid: "There are 3" means within five minutes of the station, if that was asked."""

import re
from collections.abc import Sequence
from dataclasses import replace

from groundway.facts.finding import Finding, Verdict
from groundway.facts.query import Query, Selection
from groundway.facts.selecting import is_branch, is_namesake
from groundway.facts.source import Source
from groundway.facts.verdicts import verify
from groundway.language.checking.results import Claim
from groundway.language.writing.findings import evidence
from groundway.language.writing.queries import noun
from groundway.language.writing.words import nth_nearest
from groundway.places.place import Place

_IT = re.compile(
    r"(?:^|(?<=, )|(?<=and )|(?<=but ))it(?:(?P<short>['’]s)|(?= (?!takes|would|seems|looks|depends|meets)))",
    re.IGNORECASE,
)
_ONE = re.compile(
    r"(?<=est )one\b|\b(?:one|none|a few|several|many)(?= *[.,!]| (?:is|are|near|close|within|around)| *$)"
)


def spelled_out(sentence: str, finding: Finding, place: Place | None) -> str:
    """The sentence with the place in the stead of "it", and the kind after "one", so that the checker can read it."""
    query = finding.query
    if query.ask in ("summary", "figure", "cluster"):
        return sentence
    kinds = Selection(kinds=query.kinds)

    def counted(found: re.Match[str]) -> str:
        if sentence[: found.start()].endswith("est "):
            return noun(kinds)
        return f"{'no' if found[0] == 'none' else found[0]} {noun(kinds, plural=found[0] != 'one')}"

    sentence = _ONE.sub(counted, sentence) if query.kinds else sentence
    subject = place.name if place and place.name else f"the {nth_nearest(query.nth)} {noun(kinds)}"
    return _IT.sub(lambda found: subject + " is" * bool(found["short"]), sentence) if place else sentence


def in_context(claim: Claim, findings: Sequence[Finding], source: Source) -> Claim:
    """The claim, verified under the conditions of the query that it answers."""
    verdicts = tuple(_verified_as_asked(verdict, findings, source) for verdict in claim.verdicts)
    if all(new is old for new, old in zip(verdicts, claim.verdicts, strict=True)):
        return claim
    wrong = [verdict for verdict in verdicts if verdict.outcome == "contradicted"]
    is_right = not claim.unread and all(verdict.outcome == "supported" for verdict in verdicts)
    return replace(
        claim,
        verdict="contradicted" if wrong else "supported" if is_right else "unchecked",
        label="F" if wrong else "T",
        evidence=" ".join(dict.fromkeys(map(evidence, wrong or verdicts))),
        verdicts=verdicts,
    )


def _verified_as_asked(verdict: Verdict, findings: Sequence[Finding], source: Source) -> Verdict:
    stated = verdict.assertion.query
    queries = [query for each in findings if (query := _with_conditions(stated, each))]
    if not queries or set(queries) == {stated}:
        return verdict
    verdicts = [verify(verdict.assertion.model_copy(update={"query": query}), source) for query in queries]
    return next((each for each in verdicts if each.outcome == "supported"), verdicts[0])


def _with_conditions(stated: Query, finding: Finding) -> Query | None:
    """None if the two are about different things."""
    asked = finding.query
    if stated.name:
        # The bus stop that was found is meant, and not the square that it is named after.
        found = [place for place in finding.named if is_namesake(place) and is_branch(place, stated.name)]
        stated = stated.but(kinds=found[0].kinds[:1]) if found and not stated.kinds else stated
        is_the_start = asked.origin and asked.origin.name == stated.name
        return None if is_the_start else stated.but(origin=stated.origin or asked.origin)
    if not stated.kinds or set(stated.kinds) != set(asked.kinds):
        return None
    shared = ["origin", "cuisine", "wheelchair", "street"]
    shared += ["open"] * (asked.ask not in ("open", "attribute"))
    shared += ["name", "osm_id"] * (stated.ask != "count")
    shared += ["within_m", "within_min"] * (stated.stated_m is None)
    return stated.but(**{name: getattr(asked, name) for name in shared if getattr(stated, name) is None})
