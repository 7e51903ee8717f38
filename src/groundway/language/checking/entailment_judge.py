"""A small entailment model as the judge: does what the brief holds on a claim's subject contradict it?"""

import threading
from collections.abc import Sequence

from groundway.core.errors import InputError, ModelError
from groundway.core.extras import require
from groundway.facts.source import Source
from groundway.language.checking.judge import Judge, facts_about
from groundway.language.checking.results import Label

# On the study's claims, only 7 of the 40 that the small model contradicted at 0.99 were wrong, so the bar is higher.
# Of its 21 entailments above 0.9, 19 were right.
SURE_CONTRADICTION = 0.998
SURE_ENTAILMENT = 0.9
MAX_FACTS = 3
_BATCH = 16
_MAX_TOKENS = 256


class EntailmentJudge(Judge):
    def __init__(self, name: str) -> None:
        self.name = name
        self._torch = require("torch", extra="hf")
        transformers = require("transformers", extra="hf")
        transformers.logging.disable_progress_bar()
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            self._model = transformers.AutoModelForSequenceClassification.from_pretrained(name).eval()
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise ModelError(f"Can't load the judge {name}: {cause} Check its name and the network.") from error
        self._columns = {label.lower(): column for column, label in self._model.config.id2label.items()}
        if not {"entailment", "contradiction"} <= set(self._columns):
            raise InputError(f"{name} has no entailment and contradiction labels. Give an NLI model, or just: nli")
        self._lock = threading.Lock()

    def labels(self, source: Source, claims: Sequence[str]) -> list[Label | None]:
        premises = [" ".join(facts_about(source, claim)[:MAX_FACTS]) for claim in claims]
        asked = [place for place, premise in enumerate(premises) if premise]
        labels: list[Label | None] = [None] * len(claims)
        for at in range(0, len(asked), _BATCH):
            batch = asked[at : at + _BATCH]
            scores = self._probabilities([premises[place] for place in batch], [claims[place] for place in batch])
            for place, row in zip(batch, scores, strict=True):
                labels[place] = self._label(row)
        return labels

    def _probabilities(self, premises: list[str], claims: list[str]) -> list[list[float]]:
        with self._lock, self._torch.inference_mode():
            inputs = self._tokenizer(
                premises, claims, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
            )
            rows: list[list[float]] = self._model(**inputs).logits.softmax(-1).tolist()
        return rows

    def _label(self, row: list[float]) -> Label | None:
        if row[self._columns["contradiction"]] >= SURE_CONTRADICTION:
            return "F"
        return "T" if row[self._columns["entailment"]] >= SURE_ENTAILMENT else None
