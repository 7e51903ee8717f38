"""Score the claim checker: against the study's human labels, and on our own model-labelled questions and claims.

python benchmarks/checker.py [--judge SPEC] [--errors development|questions|claims|answers]
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from groundway.api.check import as_judge
from groundway.claims.checker import check_claims
from groundway.claims.premises import check_question, premise_verdict

STUDY = Path(__file__).parents[2] / "shared" / "data" / "faithfulness"
OURS = Path(__file__).parent / "checker_cases"


def brief_of(place):
    folder = OURS if (OURS / f"{place}.brief.json").exists() else STUDY
    return json.loads((folder / f"{place}.brief.json").read_text(encoding="utf-8"))


def agreement(pairs):
    """Two-class kappa, precision and recall of "wrong", from (truth is wrong, called wrong) pairs."""
    both = sum(truth and called for truth, called in pairs)
    truly, called, total = sum(truth for truth, _ in pairs), sum(called for _, called in pairs), len(pairs)
    observed = sum(truth == called for truth, called in pairs) / total
    chance = (truly * called + (total - truly) * (total - called)) / total**2
    return (observed - chance) / (1 - chance), both / max(called, 1), both / max(truly, 1)


def checked_study(city, judge=None):
    """The study's rows for a city, each with our claim and whether its configuration is held out."""
    rows = [json.loads(line) for line in (STUDY / f"{city}.claims.jsonl").read_text(encoding="utf-8").splitlines()]
    held_out = sorted({row["config"] for row in rows})[2::3]
    answers = defaultdict(list)
    for row in rows:
        answers[row["answer_id"]].append(row)
    for answer in answers.values():
        claims = check_claims(brief_of(city), [row["claim"] for row in answer], judge=judge)
        for row, claim in zip(answer, claims, strict=True):
            row.update(ours=claim, held_out=row["config"] in held_out)
    return rows


def study_line(name, rows):
    kappa, precision, recall = agreement([(row["human"] in "FH", row["ours"].label in "FH") for row in rows])
    _, sure, _ = agreement([(row["human"] in "FH", row["ours"].verdict == "contradicted") for row in rows])
    same = sum(row["human"] == row["ours"].label for row in rows) / len(rows)
    return (
        f"{name:<24}{len(rows):>4} claims  kappa {kappa:.2f}  precision {precision:.0%}  recall {recall:.0%}  "
        f"precision of contradicted {sure:.0%}  same of four labels {same:.0%}"
    )


def report_study(judge, parts, errors):
    for city in ("chicago", "paris"):
        rows = checked_study(city, judge)
        development = [row for row in rows if not row["held_out"]]
        subsets = {"development": development, "once held out": [row for row in rows if row["held_out"]], "whole": rows}
        for part in parts:
            print(study_line(f"{city}, {part}", subsets[part]))
        if errors:
            print_mistakes(rows)


def read_cases(path):
    """Lines of `expected<TAB>text`, under `# place` headings."""
    place = None
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("# "):
            place = line[2:]
        elif line:
            yield place, *line.split("\t")


def question_results(path):
    for place, expected, question in read_cases(path):
        premises = check_question(brief_of(place), question)
        yield expected, premise_verdict(premises), f"{place}: {question} {[premise.evidence for premise in premises]}"


def claim_results(path):
    for place, expected, text in read_cases(path):
        (claim,) = check_claims(brief_of(place), [text])
        yield expected, "contradicted" if claim.label in "FH" else "other", f"{place}: {text} [{claim.evidence}]"


def checked_answers(path):
    """Like the study's rows, from Hanoi answers: lines of `label<TAB>fragment`, a blank line between answers."""
    for answer in path.read_text(encoding="utf-8").removeprefix("# hanoi\n").strip().split("\n\n"):
        labels, texts = zip(*(line.split("\t") for line in answer.splitlines()), strict=True)
        for label, claim in zip(labels, check_claims(brief_of("hanoi"), texts), strict=True):
            yield {"human": label, "ours": claim}


def report_answers(path, errors):
    rows = list(checked_answers(path))
    print(study_line(path.stem, rows))
    if errors:
        print_mistakes(rows)


def print_mistakes(rows):
    for row in rows:
        ours = row["ours"]
        if (row["human"] in "FH") != (ours.label in "FH"):
            theirs = row["human"] + row.get("judge", "").lower()
            print(f"  {theirs} ours {ours.label} {ours.by}: {ours.text} <{ours.field}>")


def report_cases(path, results, errors):
    false = [ours == "contradicted" for expected, ours, _ in results if expected == "contradicted"]
    others = [ours == "contradicted" for expected, ours, _ in results if expected != "contradicted"]
    true = [ours == "supported" for expected, ours, _ in results if expected == "supported"]
    print(
        f"{path.stem:<14}false caught {sum(false)}/{len(false)} ({sum(false) / len(false):.0%})  "
        f"others contradicted {sum(others)}/{len(others)} ({sum(others) / len(others):.1%})"
        + (f"  true premises supported {sum(true)}/{len(true)}" if true else "")
    )
    for expected, ours, case in results if errors else ():
        if expected != ours:
            print(f"  {expected}, ours {ours}: {case}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judge")
    parser.add_argument("--base-url")
    parser.add_argument(
        "--errors", choices=["development", "questions", "claims", "answers"], help="list one set's mistakes"
    )
    options = parser.parse_args()
    if options.errors in (None, "development"):
        parts = ["development"] if options.errors else ["development", "once held out", "whole"]
        report_study(as_judge(options.judge, options.base_url), parts, options.errors)
    for kind, results in (("questions", question_results), ("claims", claim_results)):
        for path in sorted(OURS.glob(f"{kind}-*.tsv")) if options.errors in (None, kind) else ():
            report_cases(path, list(results(path)), options.errors)
    for path in sorted(OURS.glob("answers-*.tsv")) if options.errors in (None, "answers") else ():
        report_answers(path, options.errors)


if __name__ == "__main__":
    main()
