"""Load a judge by its spec."""

from groundway.core.errors import InputError
from groundway.language.checking.chat_judge import ChatJudge
from groundway.language.checking.entailment_judge import EntailmentJudge
from groundway.language.checking.judge import Judge
from groundway.models.loading import load_model

ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-small"


def load_judge(spec: str, base_url: str | None = None) -> Judge:
    """A model that decides the claims which the patterns leave unchecked.

    Args:
        spec: `nli` (a small entailment model), `nli:NAME_OR_FOLDER` (another such), or the spec of any chat model.
        base_url: The server of an `openai:` or `ollama:` model.

    Returns:
        A judge to give to `check`.

    Example:
        >>> check(brief, "Every restaurant has been demolished.", judge=load_judge("nli"))
    """
    name = spec.removeprefix("hf:")
    if spec == "nli" or spec.startswith("nli:") or name.startswith("cross-encoder/"):
        if base_url:
            raise InputError(f"The judge {spec} runs in this process, so `base_url` can't apply. Leave it out.")
        return EntailmentJudge(ENTAILMENT_MODEL if spec == "nli" else name.removeprefix("nli:"))
    return ChatJudge(load_model(spec, base_url=base_url))
