"""Score the checker: against the study's human labels, and on our own model-labelled questions and claims.

python benchmarks/checker.py [study|premises|claims|answers]... [--errors] [--judge SPEC]
"""

import argparse
import json
from collections import defaultdict
from functools import cache
from pathlib import Path

from groundway.api.check import as_judge
from groundway.facts.source import Source
from groundway.language.checking.claims import check_claims
from groundway.language.checking.premises import check_question
from groundway.language.checking.results import premise_verdict
from groundway.places.briefs.brief import read_brief

STUDY = Path(__file__).parents[2] / "shared" / "data" / "faithfulness"
OURS = Path(__file__).parent / "checker_cases"


@cache
def source_of(place):
    folder = OURS if (OURS / f"{place}.brief.json").exists() else STUDY
    return Source(read_brief(folder / f"{place}.brief.json"))


def agreement(pairs):
    """Two-class kappa, precision and recall of "wrong", from (truth is wrong, called wrong) pairs."""
    both = sum(truth and called for truth, called in pairs)
    truly, called, total = sum(truth for truth, _ in pairs), sum(called for _, called in pairs), len(pairs)
    observed = sum(truth == called for truth, called in pairs) / total
    chance = (truly * called + (total - truly) * (total - called)) / total**2
    return (observed - chance) / (1 - chance), both / max(called, 1), both / max(truly, 1)


def report_labels(name, place, answers, options):
    """`answers` are lists of (label, claim)."""
    rows = []
    for answer in answers:
        labels, texts = zip(*answer, strict=True)
        rows += zip(labels, check_claims(source_of(place), texts, judge=options.judge), strict=True)
    kappa, precision, recall = agreement([(label in "FH", ours.label in "FH") for label, ours in rows])
    _, sure, _ = agreement([(label in "FH", ours.verdict == "contradicted") for label, ours in rows])
    print(
        f"{name:<10}{len(rows):>4} claims  kappa {kappa:.2f}  precision {precision:.0%}  recall {recall:.0%}  "
        f"precision of contradicted {sure:.0%}"
    )
    for label, ours in rows if options.errors else ():
        if (label in "FH") != (ours.label in "FH"):
            print(f"  {label} ours {ours.label} {ours.by}: {ours.text} {ours.reading if ours.by == 'rules' else ''}")


def study(options):
    for city in ("chicago", "paris"):
        answers = defaultdict(list)
        for row in map(json.loads, (STUDY / f"{city}.claims.jsonl").read_text(encoding="utf-8").splitlines()):
            answers[row["answer_id"]].append((row["human"], row["claim"]))
        report_labels(city, city, answers.values(), options)


def answers(options):
    """Hanoi answers: lines of `label<TAB>fragment`, with a blank line between answers."""
    blocks = (OURS / "answers.tsv").read_text(encoding="utf-8").strip().split("\n\n")
    report_labels("hanoi", "hanoi", [[line.split("\t") for line in each.splitlines()] for each in blocks], options)


def cases(path):
    """Lines of `expected<TAB>text`, under `# place` headings."""
    place = None
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("# "):
            place = line[2:]
        elif line:
            yield place, *line.split("\t")


def report_cases(name, check, options):
    rows = [(expected, text, *check(source_of(place), text)) for place, expected, text in cases(OURS / f"{name}.tsv")]
    false = [ours == "contradicted" for expected, _, ours, _ in rows if expected == "contradicted"]
    others = [ours == "contradicted" for expected, _, ours, _ in rows if expected != "contradicted"]
    print(
        f"{name:<10}false caught {sum(false)}/{len(false)} ({sum(false) / len(false):.0%})  "
        f"others contradicted {sum(others)}/{len(others)} ({sum(others) / len(others):.1%})"
    )
    for expected, text, ours, readings in rows if options.errors else ():
        if (expected == "contradicted") != (ours == "contradicted"):
            print(f"  {expected}: {text} {readings or ''}")


def premises(options):
    def check(source, question):
        found = check_question(source, question)
        return premise_verdict(found), [each.reading for each in found if each.verdict == "contradicted"]

    report_cases("questions", check, options)


def claims(options):
    def check(source, text):
        (claim,) = check_claims(source, [text])
        return "contradicted" if claim.label in "FH" else "other", claim.reading

    report_cases("claims", check, options)


def main():
    sets = {each.__name__: each for each in (study, premises, claims, answers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", help=", ".join(sets))
    parser.add_argument("--errors", action="store_true", help="list the mistakes")
    parser.add_argument("--judge")
    parser.add_argument("--base-url")
    options = parser.parse_args()
    options.judge = as_judge(options.judge, options.base_url)
    for name in options.sets or sets:
        sets[name](options)


if __name__ == "__main__":
    main()
