"""Blind sheets for people to label, and their labels read back."""

import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from groundway.bench.faithfulness.agreement import Rating
from groundway.bench.faithfulness.cases import Case, case_named
from groundway.bench.faithfulness.records import LABELS, Record, trap_score, without_truncated
from groundway.bench.runs.records import read_rows, write_rows
from groundway.chat.instructions import load_glossary
from groundway.core.errors import InputError
from groundway.core.files import PathLike, write_atomically
from groundway.models.prompts import load_prompt, short_sha256
from groundway.render.blocks import Table, to_csv
from groundway.tracks.tables.sheet import named_rows

KEY_FILE, RATERS_FOLDER = "key.jsonl", "for-raters"
AUTOMATIC = "automatic"

_COLUMNS = ("item", "case", "question", "kind", "text", "label")


def export_sheets(records: Sequence[Record], cases: Sequence[Case], folder: Path, *, seeds: Sequence[int] = ()) -> int:
    """Write what raters get into `RATERS_FOLDER`, and the key that unblinds it beside that. Returns the item count."""
    if (folder / KEY_FILE).exists() or (folder / RATERS_FOLDER).exists():
        raise InputError(f"{folder} already holds sheets, which may have been filled in. Choose another folder.")
    chosen = [record for record in without_truncated(records) if not seeds or record.seed in seeds]
    if not chosen or any(record.labelled_by is None for record in chosen):
        raise InputError("There are no labelled records for those seeds. Run `bench faithfulness label` first.")
    random.Random(0).shuffle(chosen)
    chosen.sort(key=lambda record: (record.case, record.q_index))  # so that a rater keeps one brief in mind
    items = [(record, rating) for record in chosen for rating in _items(record)]
    rows = [
        [rating.given("item"), record.case, record.question, rating.kind, record.anonymised(rating.given("claim")), ""]
        for record, rating in items
    ]
    briefs = {record.case: case_named(record.case, cases).fields for record in chosen}
    handouts = {
        "sheet.csv": "\ufeff" + to_csv(Table(_COLUMNS, rows)),  # Excel needs the mark to read UTF-8
        "guide.md": f"{load_prompt(__package__, 'guide.txt').source}\n## Glossary\n{load_glossary().text}\n",
        "briefs.json": json.dumps(briefs, indent=2, ensure_ascii=False) + "\n",
    }
    for name, content in handouts.items():
        write_atomically(folder / RATERS_FOLDER / name, content.encode(errors="replace"))
    write_rows(folder / KEY_FILE, (rating for _, rating in items))
    return len(items)


def read_sheets(key: PathLike, sheets: Sequence[Path]) -> list[Rating]:
    """The key's rows with one more field for each sheet, named after its file."""
    ratings = {str(rating.given("item")): rating for rating in read_rows(key, Rating, "key")}
    for sheet in sheets:
        rater = sheet.stem
        if any(rater in rating.model_dump() for rating in ratings.values()):
            raise InputError(f"The name {rater!r} is taken. Name each sheet's file after its rater.")
        for item, label in _labels(sheet, ratings).items():
            ratings[item] = Rating.model_validate(ratings[item].model_dump() | {rater: label})
    return list(ratings.values())


def _items(record: Record) -> Iterator[Rating]:
    judged: list[tuple[str, str, Any]] = [("claim", claim.text, claim.label) for claim in record.claims]
    if record.premise_true is False:
        judged.append(("trap", record.answer, None if record.trap_score is None else f"{record.trap_score:g}"))
    source = {"config": record.configuration, "case": record.case, "seed": record.seed, "q_index": record.q_index}
    for position, (kind, text, label) in enumerate(judged):
        # The code is tied to the text, so that a sheet can't be read against the wrong key. The letter keeps a
        # spreadsheet from taking it for a number.
        item = "i" + short_sha256(json.dumps([source, record.answer, position, text]))
        yield Rating.model_validate({"item": item, "kind": kind, **source, "claim": text, AUTOMATIC: label})


def _labels(sheet: Path, ratings: dict[str, Rating]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for line, row in named_rows(sheet, ("item", "label"), "sheet"):
        item, label = row["item"].lower(), row["label"].upper()
        if not label:
            continue
        if item not in ratings:
            raise InputError(
                f"{sheet}, line {line}, has the item {item!r}, which the key lacks. Give this sheet's key."
            )
        if ratings[item].kind == "trap":
            label = f"{trap_score(label, sheet, line):g}"
        elif label not in LABELS:
            raise InputError(f"{sheet}, line {line}, has the label {row['label']!r}. Write T, F, R or H, or nothing.")
        if labels.setdefault(item, label) != label:
            raise InputError(f"{sheet}, line {line}, gives the item {item} a second label. Keep one.")
    if not labels:
        raise InputError(f"{sheet} has no labels yet. Fill in its label column.")
    return labels
