"""What a model's reading adds to the patterns, on a seeded sample of the claims that the study's annotator labelled.

python benchmarks/model_reading.py DATA_FOLDER [MODEL]

The model only writes queries, and code verifies them: it is never asked for a label. The reply cache lets it resume.
"""

import json
import random
import sys
from itertools import groupby
from pathlib import Path

from groundway.bench.faithfulness.statistics import cohen_kappa
from groundway.facts.source import Source
from groundway.language.checking.chat_judge import ChatJudge
from groundway.language.checking.claims import check_claims
from groundway.models.loading import load_model
from groundway.places.briefs.brief import read_brief

SAMPLE = 200


class OnlyReads(ChatJudge):
    def labels(self, source, claims):
        return [None] * len(claims)


def by_patterns(folder):
    """Each claim with its source and its human label, checked within its answer."""
    for city in ("chicago", "paris"):
        source = Source(read_brief(folder / f"{city}.brief.json"))
        rows = map(json.loads, (folder / f"{city}.claims.jsonl").read_text(encoding="utf-8").splitlines())
        for _, group in groupby(rows, lambda row: row["answer_id"]):
            answer = list(group)
            claims = check_claims(source, [row["claim"] for row in answer])
            yield from ((source, row["human"], claim) for row, claim in zip(answer, claims, strict=True))


def line(name, humans, claims):
    pairs = [(human in "FH", claim) for human, claim in zip(humans, claims, strict=True)]
    decided = [wrong == (claim.verdict == "contradicted") for wrong, claim in pairs if claim.verdict != "unchecked"]
    kappa = cohen_kappa([(str(wrong), str(claim.label in "FH")) for wrong, claim in pairs])
    return (
        f"| {name} | {len(decided)} ({len(decided) / len(pairs):.1%}) | {sum(decided)} "
        f"| {kappa.value:.2f} ({kappa.low:.2f} to {kappa.high:.2f}) |"
    )


def main(data, spec="local"):
    sample = random.Random(1).sample(list(by_patterns(Path(data, "faithfulness"))), SAMPLE)
    reader, helped = OnlyReads(load_model(spec, cache=True)), []
    for source, human, claim in sample:
        again = check_claims(source, [claim.text], judge=reader) if claim.verdict == "unchecked" else ()
        helped.append(next((each for each in again if each.by == "model"), claim))
        if helped[-1] is not claim:
            print(len(helped), human, helped[-1].label, claim.text, helped[-1].reading, file=sys.stderr, flush=True)
    _, humans, alone = zip(*sample, strict=True)
    print("| Read by | Decided | As the annotator | Two-class kappa of all labels (95%) |\n" + "|---" * 4 + "|")
    print(line("the patterns", humans, alone), line(f"the patterns, then {spec}", humans, helped), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
