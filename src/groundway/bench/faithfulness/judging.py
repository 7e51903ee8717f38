"""Labels from a model judge alone, as in the paper: it sees the guide, the brief and an anonymised answer."""

import json
import re
from collections.abc import Sequence
from typing import cast

from groundway.bench.faithfulness.cases import Case
from groundway.bench.faithfulness.records import LABELS, Label, LabelledClaim, Record
from groundway.bench.faithfulness.stance import Stance
from groundway.chat.instructions import Instruction, load_glossary, system_prompt
from groundway.language.checking.segments import split_claims
from groundway.models.asking import object_schema
from groundway.models.chat import ChatModel, Message, Schema
from groundway.models.prompts import load_prompt

TEMPLATES = ("guide.txt", "judge_claims", "judge_premise")

_CLAIMS_PER_CALL = 25
_MAX_TOKENS = 400
_NOT_A_CLAIM = "none"
# Replies are searched and not parsed, so that one which is cut off still gives the labels that it got to.
_LABEL = re.compile(rf'"(\d+)"\s*:\s*"([TFRH]|{_NOT_A_CLAIM})"')
_STANCE = re.compile(r'"stance"\s*:\s*"(rejects|hedges|accepts)"')


def judged_claims(judge: ChatModel, record: Record, case: Case) -> list[LabelledClaim]:
    texts = split_claims(record.answer)
    claims = []
    for start in range(0, len(texts), _CLAIMS_PER_CALL):
        batch = {str(number): text for number, text in enumerate(texts[start : start + _CLAIMS_PER_CALL], start=1)}
        schema = object_schema(**{number: {"type": "string", "enum": [*LABELS, _NOT_A_CLAIM]} for number in batch})
        shown = [" ".join(record.anonymised(text).split()) for text in batch.values()]
        labels = dict(_LABEL.findall(_ask(judge, "judge_claims", record, case, schema, shown)))
        claims += [
            LabelledClaim(text=text, label=cast(Label | None, labels.get(number)), checked=number in labels)
            for number, text in batch.items()
            if labels.get(number) != _NOT_A_CLAIM
        ]
    return claims


def judged_stance(judge: ChatModel, record: Record, case: Case) -> Stance | None:
    stances = {"type": "string", "enum": ["rejects", "hedges", "accepts"]}
    found = _STANCE.search(
        _ask(judge, "judge_premise", record, case, object_schema(reason={"type": "string"}, stance=stances))
    )
    return cast(Stance, found[1]) if found else None


def _ask(
    judge: ChatModel, template: str, record: Record, case: Case, schema: Schema, claims: Sequence[str] = ()
) -> str:
    guide = Instruction("guide", load_prompt(__package__, "guide.txt").source.strip())
    request = load_prompt(__package__, template).render(
        question=record.question,
        answer=json.dumps(record.anonymised(record.answer), ensure_ascii=False),
        premise=case.premise,
        claims=claims,
    )
    messages = [Message("system", system_prompt(case.fields, guide, load_glossary())), Message("user", request)]
    return judge.reply_briefly(messages, _MAX_TOKENS, seed=1, schema=schema).text
