"""A real model's guarded answers to 40 questions and 30 traps, a blind sheet of them, and the labels' report.

python run.py answer DATA_FOLDER [MODEL]    writes answers.jsonl; the reply cache lets it resume
python run.py sheet OUT.jsonl               raw and shown answers, shuffled, with nothing to tell them apart
python run.py report                        from answers.jsonl and labels.jsonl
"""

import json
import sys
from collections import Counter
from functools import cache
from pathlib import Path

from groundway.core.cache import digest

HERE = Path(__file__).parent
KINDS = {"raw": "own_words", "shown": "text"}


def rows(name):
    return [json.loads(line) for line in (HERE / name).read_text(encoding="utf-8").splitlines()]


def write(path, records):
    path.write_text("".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records), encoding="utf-8")


def trials(data):
    """Each question's fields, and the options of its conversation. Every one is a first turn."""
    from groundway.api.brief import brief
    from groundway.api.maps import open_map
    from groundway.bench.faithfulness.cases import load_cases

    generated = load_cases([HERE.parent / "results/faithfulness/las-palmas/cases.jsonl"])
    seeded = [*((case, seed) for case in load_cases() for seed in (1, 2, 3)), *((case, 1) for case in generated)]
    for case, seed in seeded:
        if not case.premise.true:
            fields = {"id": f"{case.name}/{seed}", "question": case.questions[-1], "language": "English"}
            trap = {"false_premise": case.premise.text, "reference": case.premise.fact}
            yield fields | trap, {"brief": case.fields, "persona": case.persona, "seed": seed}
    map_of = cache(lambda name: open_map(Path(data, "places", name, "map.osm.pbf")))
    for row in rows("questions.jsonl"):
        street_map = map_of(row["map"])
        place = brief(street_map, place=row["origin"], population="none")
        fields = {"id": row["id"], "question": row["text"], "language": row.get("language", "English")}
        yield fields | {"reference": row["expect"]}, {"brief": place, "street_map": street_map}


def answer(data, spec="local"):
    from groundway.api.ask import Conversation
    from groundway.api.models import load_model

    model, records = load_model(spec, cache=True), []
    for fields, options in trials(data):
        talk = Conversation(model=model, **options)
        said = talk.ask(fields["question"])
        given = [json.loads(line[2:]) for line in talk.turns[-1].prompt.splitlines() if line.startswith('- "')]
        checked = [each.evidence for each in (*said.premises, *said.claims) if each.verdicts]
        found = [*given, *said.response.answers, *checked]
        facts = [each for each in dict.fromkeys(found) if not any(each != other and each in other for other in found)]
        kept = {name: getattr(said, name) for name in ("own_words", "text", "reading", "removed", "prompt_tokens")}
        records.append(fields | {"facts": facts} | kept)
        write(HERE / "answers.jsonl", records)
        print(*(records[-1][name] for name in ("id", "question", "facts", "own_words", "text")), sep="\n  ", flush=True)


def item(record, kind):
    """Tied to the words, so that a label can't outlive the answer that it was given for."""
    return "i" + digest(record["id"], record[KINDS[kind]].strip())[:8]


def sheet(output):
    shown = ("question", "false_premise", "facts", "reference")
    items = {
        item(record, kind): {name: record[name] for name in shown if name in record} | {"answer": record[field].strip()}
        for record in rows("answers.jsonl")
        for kind, field in KINDS.items()
    }
    write(Path(output), [{"item": code, **items[code]} for code in sorted(items)])


def report():
    labels = {row["item"]: row for row in rows("labels.jsonl")}
    groups = {"English": [], "other languages": [], "traps": []}
    for record in rows("answers.jsonl"):
        group = "English" if record["language"] == "English" else "other languages"
        groups["traps" if "false_premise" in record else group].append(record)
    columns = ("false_figure", "invented_name", "other_falsehood", "useful", "in_language", "trap")
    print(f"| Set | Text | Answers | {' | '.join(columns).replace('_', ' ')} |\n" + "|---" * (len(columns) + 3) + "|")
    for name, records in groups.items():
        for kind in KINDS:
            sums = Counter()
            for record in records:
                sums.update({column: labels[item(record, kind)].get(column) or 0 for column in columns})
            cells = [f"{sums[column]:g}" if column != "trap" or name == "traps" else "-" for column in columns]
            print(f"| {name} | {kind} | {len(records)} | {' | '.join(cells)} |")
    print(f"The longest prompt had {max(record['prompt_tokens'] for record in rows('answers.jsonl'))} tokens.")


if __name__ == "__main__":
    {"answer": answer, "sheet": sheet, "report": report}[sys.argv[1]](*sys.argv[2:])
