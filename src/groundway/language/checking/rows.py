"""Files of claims and of questions: each row comes back with what was found."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from groundway.core.errors import InputError
from groundway.core.files import PathLike
from groundway.core.json_files import json_rows
from groundway.facts.source import Source
from groundway.language.checking.claims import check_claims
from groundway.language.checking.judge import Judge
from groundway.language.checking.premises import check_question
from groundway.language.checking.results import Claim, premise_verdict

Row = dict[str, Any]
_ADDED = ("label", "verdict", "field", "evidence", "unread")


def claim_rows(source: Source, path: PathLike, judge: Judge | None, *, explain: bool) -> Iterator[Row]:
    """The rows of one `answer_id` are read together as one answer. A row without one stands alone."""
    rows, added = _rows(path, "claim"), (*_ADDED, "reading", "patterns") if explain else _ADDED
    answers = [place if row.get("answer_id") is None else repr(row["answer_id"]) for place, row in enumerate(rows)]
    places = defaultdict(list)
    for place, answer in enumerate(answers):
        places[answer].append(place)
    checked: dict[int, Claim] = {}
    for place, answer in enumerate(answers):
        if place not in checked:
            claims = check_claims(source, [rows[at]["claim"] for at in places[answer]], judge=judge)
            checked.update(zip(places[answer], claims, strict=True))
        fields = checked.pop(place).to_dict()
        yield rows[place] | {key: fields[key] for key in added}


def question_rows(source: Source, path: PathLike) -> Iterator[Row]:
    for row in _rows(path, "question"):
        premises = check_question(source, row["question"])
        yield row | {"premise": premise_verdict(premises), "premises": [premise.to_dict() for premise in premises]}


def _rows(path: PathLike, key: str) -> list[Row]:
    """Every row, once all are known to hold text under `key`."""
    remedy = f'Write one JSON object a line, such as {{"{key}": "..."}}.'
    rows = list(json_rows(path, f"{key}s file"))
    for line, row in rows:
        if not isinstance(row, dict) or not isinstance(row.get(key), str):
            raise InputError(f'{path}, line {line} has no text under "{key}". {remedy}')
    if not rows:
        raise InputError(f"{path} holds no rows. {remedy}")
    return [row for _, row in rows]
